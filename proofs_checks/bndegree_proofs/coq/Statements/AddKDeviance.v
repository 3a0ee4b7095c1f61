(* A sharper explicit bound on the χ² error of the add-K estimator, for every K. *)
From BnDegree.Library Require Export Divergences Majority.
From BnDegree.Model Require Export Learner.

(** [rank_deviance s L j] is t_j = (ln(C(s, j)·j·(j + 1)) + L)/j. *)
Definition rank_deviance (s : nat) (L : R) (j : nat) : R :=
  (ln (choose s j * INR j * (INR j + 1)) + L) / INR j.

(** [add_k_deviance_limit s N K δ] is (1 + sK/N)·(2x + (t_1² + ... + t_s²)/K + sK)/N, where
    L = ln(2/δ) and x = s − 1 + √(2(s − 1)L) + L. *)
Definition add_k_deviance_limit (s N : nat) (K delta : R) : R :=
  let L := ln (2 / delta) in
  let x := INR s - 1 + sqrt (2 * (INR s - 1) * L) + L in
  (1 + INR s * K / INR N) *
  (2 * x + sum (seq 1 s) (fun j => rank_deviance s L j ^ 2) / K + INR s * K) / INR N.

(** Let L = ln(2/δ) for 0 < δ ≤ 1, x = s − 1 + √(2(s − 1)L) + L, and
    t_j = (ln(C(s, j)·j·(j + 1)) + L)/j. For every distribution P on s ≥ 1 states, N ≥ 1 and K > 0,
    the add-K estimate from N draws has χ² ≤ factor·(1 + sK/N)·(2x + (t_1² + ... + t_s²)/K + sK)/N
    with probability at least 1 − δ. *)
Definition add_k_deviance_bound_statement (factor : R) : Prop :=
  forall (s N : nat) (p : nat -> R) (delta K : R),
    is_distribution (seq 0 s) p -> (1 <= s)%nat -> (1 <= N)%nat -> 0 < delta <= 1 -> 0 < K ->
    1 - delta <=
    probability (seq 0 s) p N (fun sample =>
      Rleb (chi2 (seq 0 s) p (add_k s K sample)) (factor * add_k_deviance_limit s N K delta)).
