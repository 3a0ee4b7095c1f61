(* The split likelihood ratio test, and the bound on the likelihood of all DAGs. *)
From BnDegree.Library Require Import Sampling Networks Coarsening ConditionalIndependence.
From BnDegree.Model Require Import Likelihood.

(** Let P be Markov to a DAG of the class, on any finite alphabets. Fix a set S of cells and a
    predictive distribution R for m test rows, with all rows outside S as one outcome. Both may
    come from the training sample, which is independent of the test rows. Let L be any function of
    the test rows that is at least the maximum log-likelihood of those inside S, on every DAG of the
    class. Then E = R(test rows)/exp L has mean at most 1, and 1/E ≤ α has probability at most α.

    Secondly, the R of the code is such a predictive distribution, for every training sample, DAG
    and list of positive concentrations. Its urns gain [added] = 1 ball for each row. Here the
    states in S are numbered first, so that S is the set of cells of the arities [known]. *)
Definition split_likelihood_statement (added : R) : Prop :=
  (forall arities graphs p inside predictive m (bound : list (list nat) -> R),
     is_in_class arities graphs p -> NoDup inside -> incl inside (cells arities) ->
     is_predictive (coarse_outcomes inside) predictive ->
     (forall sample, is_sample (cells arities) m sample ->
        is_likelihood_bound (length arities) graphs
          (filter (is_inside cell_dec inside) sample) (fun _ => 1) (bound sample)) ->
     let ratio sample := split_likelihood_ratio inside predictive (bound sample) sample in
     expectation (cells arities) p m ratio <= 1 /\
     forall alpha, 0 < alpha ->
       probability (cells arities) p m (fun sample => Rleb (1 / alpha) (ratio sample)) <= alpha)
  /\
  (forall known graph concentrations training,
     is_dag (length known) graph -> (forall v, (v < length known -> 0 < value known v)%nat) ->
     incl training (cells known) -> (forall k, In k concentrations -> 0 < k) ->
     is_predictive (coarse_outcomes (cells known))
       (with_outside (mixture_predictive added known graph concentrations training))).

(** [is_loaded cluster k v family]: v is in [cluster], and so are k or more of the distinct
    variables in [family]. *)
Definition is_loaded (cluster : list nat) (k v : nat) (family : list nat) : bool :=
  is_inside Nat.eq_dec cluster v
  && Nat.leb k (length (filter (is_inside Nat.eq_dec family) cluster)).

(** In any DAG, at most |C| − [factor]·k members of a set C have k or more parents in C, for
    k ≤ |C| and [factor] = 1. Now take any list of such constraints (C, k), each with a price
    λ ≥ 0, and any score of families. Charge a family the prices of the constraints for which it
    counts. If top(v) is at least the score less the charges of the DAG's family of v, as the best
    such value over all candidate families is, then the DAG's score is at most
    Σ λ·(|C| − k) + Σ top(v). *)
Definition cluster_bound_statement (factor : R) : Prop :=
  forall n graph, is_dag n graph ->
    let is_constraint cluster k :=
      NoDup cluster /\ incl cluster (seq 0 n) /\ (k <= length cluster)%nat in
    let capacity (cluster : list nat) k := INR (length cluster) - factor * INR k in
    (forall cluster k, is_constraint cluster k ->
       count (fun v => is_loaded cluster k v (parents graph v)) (seq 0 n) <= capacity cluster k)
    /\
    forall (I : Type) (constraints : list I) cluster level price score top,
      (forall i, In i constraints -> is_constraint (cluster i) (level i) /\ 0 <= price i) ->
      (forall v, (v < n)%nat ->
         score v (parents graph v)
         - sum constraints (fun i =>
             price i * indicator (is_loaded (cluster i) (level i) v (parents graph v)))
         <= top v) ->
      sum (seq 0 n) (fun v => score v (parents graph v)) <=
      sum constraints (fun i => price i * capacity (cluster i) (level i)) + sum (seq 0 n) top.
