(** The paper's second open problem: a lower bound for learning in χ² with high probability. *)
From BnDegree.Library Require Import Risk.

(** For every number of states s ≥ 2, sample size N ≥ 1, δ in (0, 1) and deterministic estimator,
    there is a distribution P such that, with probability at least δ over N draws from P,
    χ²(P, estimate) is infinite or at least factor·(√s − 1)·(1 − δ^(1/N)). *)
Definition chi2_quantile_lower_bound (factor : R) : Prop :=
  forall (s N : nat) (delta : R) (estimator : list nat -> nat -> R),
    (2 <= s)%nat -> (1 <= N)%nat -> 0 < delta < 1 -> is_estimator (seq 0 s) N estimator ->
    exists p,
      is_distribution (seq 0 s) p /\
      delta <= probability (seq 0 s) p N (fun sample =>
        is_chi2_at_least (seq 0 s) p (estimator sample)
          (factor * (sqrt (INR s) - 1) * (1 - Rpower delta (1 / INR N)))).

(** O((s + ln(1/δ))/ε) draws do not suffice. For every C and every ε in (0, 1], there are s ≥ 2,
    δ in (0, 1) and N ≥ C·(s + ln(1/δ))/ε such that every deterministic estimator has, for some P,
    a χ² that is infinite or above ε with probability greater than δ. *)
Definition additive_rate_is_impossible : Prop :=
  forall C epsilon : R,
    0 < epsilon <= 1 ->
    exists (s N : nat) (delta : R),
      (2 <= s)%nat /\ 0 < delta < 1 /\ C * (INR s + ln (1 / delta)) / epsilon <= INR N /\
      forall estimator,
        is_estimator (seq 0 s) N estimator ->
        exists p,
          is_distribution (seq 0 s) p /\
          delta < probability (seq 0 s) p N (fun sample =>
            is_chi2_above (seq 0 s) p (estimator sample) epsilon).

(** For all s ≥ 2, N ≥ 1 and δ in (0, 1), every deterministic estimator from N draws on s states
    has, for some P and with probability at least δ, a χ² that is infinite or at least
    factor·(√s − 1)·(1 − δ^(1/N)). And for no constant C and no ε in (0, 1] do C·(s + ln(1/δ))/ε
    draws always give χ² ≤ ε with probability 1 − δ. *)
Definition chi2_minimax_lower_bound_statement (factor : R) : Prop :=
  chi2_quantile_lower_bound factor /\ additive_rate_is_impossible.
