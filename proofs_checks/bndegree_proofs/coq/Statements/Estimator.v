(* Section 4.1: learning in χ² with high probability. *)
From BnDegree.Library Require Export Divergences.
From BnDegree.Model Require Export Learner.

(** Equation 4.1. For s ≥ 1 states, K > 0 and any sample of N states, the add-K estimate is a
    distribution, and gives each state at least floor·K/(N + sK). *)
Definition eq_4_1_statement (floor : R) : Prop :=
  forall (s : nat) (K : R) (sample : list nat),
    (1 <= s)%nat -> 0 < K -> incl sample (seq 0 s) ->
    is_distribution (seq 0 s) (add_k s K sample) /\
    forall i, floor * K / (INR (length sample) + INR s * K) <= add_k s K sample i.

(** Let T count an event of probability p in N ≥ 1 independent draws, let y = (2p + T/N)/3, and let
    K > 0. Then (T − Np)² ≤ factor·K·N·y(1 − y) except with probability 2e^(−K). Every sample that
    satisfies this also has |p − T/N| ≤ √(3pK/N) + 3K/N, which is the paper's bound. *)
Definition count_deviation_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) (source : A -> R) (event : A -> bool) (N : nat) (K : R),
    is_distribution space source -> (1 <= N)%nat -> 0 < K ->
    let p := mass space source event in
    let is_typical sample :=
      let y := (2 * p + count event sample / INR N) / 3 in
      Rleb ((count event sample - INR N * p) ^ 2) (factor * K * INR N * y * (1 - y)) in
    1 - 2 * exp (- K) <= probability space source N is_typical /\
    forall sample, is_typical sample = true ->
      Rabs (p - count event sample / INR N) <= sqrt (3 * p * K / INR N) + 3 * K / INR N.

(** Proposition 4.1. For every distribution P on s ≥ 1 states, N ≥ 1, 0 < δ ≤ 1 and K ≥ ln(2s/δ),
    the add-K estimate from N draws is positive, and has χ²(P, estimate) ≤ add_k_factor·(s − 1)·K/N
    with probability at least 1 − δ. The paper has K = Θ(ln(1/δ)) and no explicit constant. *)
Definition proposition_4_1_statement (add_k_factor : R) : Prop :=
  forall (s N : nat) (p : nat -> R) (delta K : R),
    is_distribution (seq 0 s) p -> (1 <= s)%nat -> (1 <= N)%nat ->
    0 < delta <= 1 -> ln (2 * INR s / delta) <= K ->
    (forall sample i, 0 < add_k s K sample i) /\
    1 - delta <=
    probability (seq 0 s) p N (fun sample =>
      Rleb (chi2 (seq 0 s) p (add_k s K sample)) (add_k_factor * (INR s - 1) * K / INR N)).

(** Proposition 4.1 as printed: there are constants c and C, and a choice of K(δ) with
    0 < K(δ) ≤ c·ln(1/δ), such that for all P, N ≥ 1 and 0 < δ < 1 the add-K estimate has
    χ² ≤ C·s·ln(s/δ)/N with probability at least 1 − δ. *)
Definition proposition_4_1_printed_statement : Prop :=
  exists (c C : R) (K : R -> R), forall delta, 0 < delta < 1 ->
    0 < K delta <= c * ln (1 / delta) /\
    forall (s N : nat) (p : nat -> R), is_distribution (seq 0 s) p -> (1 <= N)%nat ->
      1 - delta <=
      probability (seq 0 s) p N (fun sample =>
        Rleb (chi2 (seq 0 s) p (add_k s (K delta) sample))
          (C * INR s * ln (INR s / delta) / INR N)).

(** For every distribution P on s ≥ 1 states, N ≥ 1 and 0 < δ ≤ 1, the add-1 estimate from N draws
    has χ² ≤ factor·s·⌈ln(2s/δ)⌉²/N with probability at least 1 − δ. The paper states this rate up
    to a constant, without a proof. *)
Definition laplace_rate_statement (factor : R) : Prop :=
  forall (s N : nat) (p : nat -> R) (delta : R),
    is_distribution (seq 0 s) p -> (1 <= s)%nat -> (1 <= N)%nat -> 0 < delta <= 1 ->
    let L := INR (ceiling (ln (2 * INR s / delta))) in
    1 - delta <=
    probability (seq 0 s) p N (fun sample =>
      Rleb (chi2 (seq 0 s) p (add_k s 1 sample)) (factor * INR s * L ^ 2 / INR N)).

(** Proposition 4.1 with the printed K = Θ(ln(1/δ)), for δ ≤ 1/2. Let ℓ = ln(1/δ), c ≥ 1 and
    ℓ/c ≤ K ≤ c·ℓ. For every distribution P on s ≥ 1 states and every N ≥ 1, the add-K estimate has
    χ² ≤ factor·c·s·ln(s/δ)/N with probability at least 1 − δ. For 0 < ε ≤ 1, it has χ² ≤ ε with
    that probability once N ≥ factor·c·s·ℓ/ε, which is the rate of Section 3, without ln s. *)
Definition add_k_printed_smoothing_statement (factor : R) : Prop :=
  forall (s N : nat) (p : nat -> R) (delta c K : R),
    let l := ln (1 / delta) in
    let success bound :=
      probability (seq 0 s) p N (fun sample => Rleb (chi2 (seq 0 s) p (add_k s K sample)) bound) in
    is_distribution (seq 0 s) p -> (1 <= s)%nat -> (1 <= N)%nat -> 0 < delta <= 1 / 2 ->
    1 <= c -> l / c <= K <= c * l ->
    1 - delta <= success (factor * c * INR s * ln (INR s / delta) / INR N) /\
    forall epsilon, 0 < epsilon <= 1 -> factor * c * INR s * l / epsilon <= INR N ->
      1 - delta <= success epsilon.

(** Let ℓ = ln(1/δ) for 0 < δ ≤ 1, and K = max(1, ℓ/√s). For every distribution P on s ≥ 1 states
    and 0 < ε ≤ 1, the add-K estimate from N ≥ factor·(s + √s·ℓ)/ε draws has χ² ≤ ε with probability
    at least 1 − δ. The factor is not optimised. *)
Definition chi2_minimax_upper_bound_statement (factor : R) : Prop :=
  forall (s N : nat) (p : nat -> R) (delta epsilon : R),
    let l := ln (1 / delta) in
    let K := Rmax 1 (l / sqrt (INR s)) in
    is_distribution (seq 0 s) p -> (1 <= s)%nat -> 0 < delta <= 1 -> 0 < epsilon <= 1 ->
    factor * (INR s + sqrt (INR s) * l) / epsilon <= INR N ->
    1 - delta <=
    probability (seq 0 s) p N (fun sample => Rleb (chi2 (seq 0 s) p (add_k s K sample)) epsilon).
