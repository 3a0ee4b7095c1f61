(* The witness test. *)
From BnDegree.Library Require Import Sampling Networks ConditionalIndependence.
From BnDegree.Model Require Import Witness.

(** Let P be a Bayesian network of in-degree at most d, on any DAG and any finite alphabets, with
    zero probabilities allowed. Let W have more than d variables. Then some v in W is independent of
    the rest of W given some set Π of exactly d − [missing] other variables, where [missing] = 0.

    So the largest p-value over all pairs (v, Π) needs no correction. Suppose that the test of each
    pair rejects with probability at most α if its independence holds, and that W is rejected only
    if every pair is. Then W is rejected with probability at most α. *)
Definition last_variable_statement (missing : R) : Prop :=
  forall arities d p witness,
    is_bayes_net arities d p -> is_witness (length arities) d witness ->
    let is_pair := is_query (length arities) (INR d - missing) witness in
    (exists v separator, is_pair v separator /\ is_separated arities p witness v separator)
    /\
    forall m alpha rejects_pair rejects,
      (forall v separator, is_pair v separator -> is_separated arities p witness v separator ->
         probability (cells arities) p m (rejects_pair v separator) <= alpha) ->
      (forall sample v separator,
         rejects sample = true -> is_pair v separator -> rejects_pair v separator sample = true) ->
      probability (cells arities) p m rejects <= alpha.

(** Let a variable v be independent of some others given Π, and draw m rows. Merge the states of v
    into r states by any rule [merge], and replace the others by any function [summarize] of them,
    such as their parity; both are fixed in advance. That keeps the independence. Let x be the gain
    in the maximum log-likelihood of v from adding the others to Π. Let j be [freedom] = 1 times
    (r − 1) times the number of joint states of Π and the others that occur in the sample. Then
    e^(−x)·(e·x/j)^j, or 1 unless x > j > 0, is a p-value: it is at most α with probability at most
    α, for each α in (0, 1). *)
Definition witness_closed_form_statement (freedom : R) : Prop :=
  forall (A : Type) (space : list A) p child others given merge summarize state_count m alpha,
    is_distribution space p -> is_conditionally_independent space p child others given ->
    (forall x, In x space -> (merge (child x) < state_count)%nat) -> 0 < alpha < 1 ->
    let merged x := merge (child x) in
    let summary x := summarize (others x) in
    is_conditionally_independent space p merged summary given /\
    probability space p m (fun sample =>
      Rleb (closed_form_log_p freedom state_count (map (observe merged summary given) sample))
           (ln alpha))
    <= alpha.
