(* Confidence bounds on the divergence from P to a class, and to one network under a promise. *)
From BnDegree.Library Require Import Sampling Divergences Networks Coarsening.
From BnDegree.Library Require Import ConditionalIndependence.
From BnDegree.Model Require Import TailBounds Likelihood DivergenceBounds.

(** Take any class of distributions, and a p-value p > 0 of m ≥ 1 rows and a random seed that is
    valid for every Q of the class. Draw the rows from any P. Except with probability δ,
    ln(1 + χ²(P, Q)) ≥ (ln(1/p) − [two]·ln(1/δ))/m for every Q of the class at once, where
    [two] = 2. "Every Q at once" is stated as: for each rule [choice] that picks a Q of the class
    after seeing the seed and the rows. A Q with infinite χ² needs no bound and is left out. The
    likelihood test's p = 1/E and the witness test's p-values are such p-values. *)
Definition misfit_lower_bound_statement (two : R) : Prop :=
  forall (Seed A : Type) (seeds : list Seed) u (space : list A) (in_class : (A -> R) ->
  Prop) p m delta
      (log_p : Seed -> list A -> R) (choice : Seed -> list A -> A -> R),
    is_distribution seeds u -> is_distribution space p -> (0 < m)%nat -> 0 < delta < 1 ->
    (forall q, in_class q ->
       is_distribution space q /\
       forall alpha, 0 < alpha < 1 ->
         seeded_probability seeds u space q m (fun seed sample =>
           Rleb (log_p seed sample) (ln alpha)) <= alpha) ->
    (forall seed sample,
       in_class (choice seed sample) /\ is_dominated space p (choice seed sample)) ->
    seeded_probability seeds u space p m (fun seed sample =>
      Rltb (ln (1 + chi2 space p (choice seed sample)))
           (renyi_lower_bound two (log_p seed sample) m delta))
    <= delta.

(** Assume that P is Markov to a DAG of a class, such as those of in-degree at most k. Fix any
    distribution Q whose support is the set S, and draw m ≥ 1 rows. Let r be ln Q of the rows inside
    S, less a bound on their log-likelihood over the class. Let u be the bound of `bounded-mean` on
    P(not S), at the level δ′. Except with probability δ + δ′,
    1 − H²(P, Q) ≥ min(exp((ln δ + r/[two])/m), 1) − u, where [two] = 2. *)
Definition promise_bound_statement (two : R) : Prop :=
  forall arities graphs p q inside m delta outside_delta bound outside_mass,
    let space := cells arities in
    let is_kept := is_inside cell_dec inside in
    is_in_class arities graphs p -> is_distribution space q ->
    (forall x, In x space -> (0 < q x <-> In x inside)) ->
    (0 < m)%nat -> 0 < delta -> 0 < outside_delta ->
    (forall sample, is_sample space m sample ->
       is_likelihood_bound (length arities) graphs (filter is_kept sample) (fun _ => 1)
         (bound sample) /\
       is_mean_upper_bound m outside_delta (count (fun x => negb (is_kept x)) sample / INR m)
         (outside_mass sample)) ->
    probability space p m (fun sample =>
      let log_ratio := sum (filter is_kept sample) (fun x => ln (q x)) - bound sample in
      Rltb (1 - hellinger_squared space p q)
           (promised_affinity two log_ratio m (outside_mass sample) delta))
    <= delta + outside_delta.
