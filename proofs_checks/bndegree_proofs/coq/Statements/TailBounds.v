(* The tail bounds of the degree test. *)
From BnDegree.Library Require Import Sampling MultinomialMoment LabelledSampling.
From BnDegree.Model Require Import TailBounds.

(** For n independent draws from any distribution p on r states, with frequencies p̂, and for
    0 ≤ t < 1, E exp(t·n·KL(p̂ ‖ p)) ≤ (1 − t)^(−(r − 1)). The result is R. Agrawal's. Here it is
    proved, not assumed; n and entries of p may be 0. *)
Definition agrawal_moment_statement : Prop :=
  forall (A : Type) eq_dec (space : list A) p n t,
    NoDup space -> is_distribution space p -> 0 <= t < 1 ->
    expectation space p n (fun sample => exp (t * sample_divergence eq_dec space p sample)) <=
    1 / (1 - t) ^ (length space - 1).

(** Take independent multinomial samples, one for each element c of [groups]: as many draws from
    p(c) as c occurs in [labels]. Let j > 0 be at least their number of free parameters,
    Σ (states − 1), times [freedom] = 1. Then Σ n·KL(p̂ ‖ p) reaches any x > j with probability at
    most e^(−x)·(e·x/j)^j. *)
Definition multinomial_kl_statement (freedom : R) : Prop :=
  forall (C B : Type) label_dec state_dec (states : C -> list B) p groups labels j x,
    NoDup groups -> incl labels groups ->
    (forall c, In c groups -> NoDup (states c) /\ is_distribution (states c) (p c)) ->
    freedom * sum groups (fun c => INR (length (states c) - 1)) <= j -> 0 < j < x ->
    labelled_expectation states p labels (fun sample => indicator (Rleb x
      (sum groups (fun c =>
         sample_divergence state_dec (states c) (p c) (draws_with_label label_dec c sample)))))
    <= exp (- x) * Rpower (exp 1 * x / j) j.

(** Draw n ≥ 1 independent values in [0, 1], with mean x̄, which may be 0. Let the bound u be any
    function of the sample with u ≥ 1, or with n·KL(a ‖ u) ≥ ln(1/δ) for some a in [x̄, u). Then u
    is below the values' expectation with probability at most [factor]·δ, where [factor] = 1. *)
Definition bounded_mean_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) p value n delta (bound : list A -> R),
    is_distribution space p -> (forall x, In x space -> 0 <= value x <= 1) ->
    (0 < n)%nat -> 0 < delta ->
    (forall sample, is_sample space n sample ->
       is_mean_upper_bound n delta (sum sample value / INR n) (bound sample)) ->
    probability space p n (fun sample => Rltb (bound sample) (sum space (fun x => p x * value x)))
    <= factor * delta.
