(* The tail bounds from which the degree test computes p-values and confidence bounds. *)
From BnDegree.Library Require Import Sampling.

(** [log_tail_bound x j] is ln(e^(−x)·(e·x/j)^j) = j − x + j·ln(x/j) if x > j > 0, and otherwise
    0. *)
Definition log_tail_bound (x j : R) : R :=
  if Rltb 0 j && Rltb j x then j - x + j * ln (x / j) else 0.

(** [cantelli_tail excess variance] is V/(V + excess²) if the excess and the variance V are
    positive, and otherwise 1. *)
Definition cantelli_tail (excess variance : R) : R :=
  if Rltb 0 excess && Rltb 0 variance then variance / (variance + excess ^ 2) else 1.

(** [binary_divergence a u] is KL(a ‖ u) = a·ln(a/u) + (1 − a)·ln((1 − a)/(1 − u)), for 0 ≤ a < 1
    and 0 < u < 1. At a = 0 the first term is 0. *)
Definition binary_divergence (a u : R) : R := a * ln (a / u) + (1 - a) * ln ((1 - a) / (1 - u)).

(** [is_mean_upper_bound n delta mean u]: u ≥ 1, or n·KL(a ‖ u) ≥ ln(1/δ) for some a with
    mean ≤ a < u. The code finds such a u by bisection, where a is the mean rounded up. *)
Definition is_mean_upper_bound (n : nat) (delta mean u : R) : Prop :=
  1 <= u \/ exists a, mean <= a < u /\ ln (1 / delta) <= INR n * binary_divergence a u.

(** [sequential_p_value own h done matches outcomes] is the Besag–Clifford p-value. [outcomes] says
    of each remaining permutation whether its statistic reaches the observed one; [done]
    permutations with [matches] such outcomes came before (both are 0 at the start). At the h-th
    match, after l permutations, the p-value is h/l. If all B permutations give fewer matches, it is
    (own + matches)/(own + B). The code has own = 1. *)
Fixpoint sequential_p_value (own : R) (h done matches : nat) (outcomes : list bool) : R :=
  match outcomes with
  | [] => (own + INR matches) / (own + INR done)
  | false :: rest => sequential_p_value own h (S done) matches rest
  | true :: rest =>
      if Nat.leb h (S matches) then INR h / INR (S done)
      else sequential_p_value own h (S done) (S matches) rest
  end.

(** [stopped_p_value h done matches outcomes] is the same p-value with no limit B. If the
    permutations end after t of them with L < h matches, it is h/(t + h − L), the largest value that
    further permutations could give. *)
Fixpoint stopped_p_value (h done matches : nat) (outcomes : list bool) : R :=
  match outcomes with
  | [] => INR h / (INR done + INR h - INR matches)
  | false :: rest => stopped_p_value h (S done) matches rest
  | true :: rest =>
      if Nat.leb h (S matches) then INR h / INR (S done)
      else stopped_p_value h (S done) (S matches) rest
  end.
