(** The majority vote and the union bound in the proof of Theorem 5.1. *)
From BnDegree.Library Require Import Sampling Majority.
From BnDegree.Model Require Import Dags.

(** Take any finite distribution of a run's outcome under which the run errs with probability at
    most [failure], and any odd number R of independent runs. More than half of them err with
    probability at most the binomial tail [majority_failure], which is at most
    exp(−R/runs_per_log). *)
Definition amplification_statement (failure runs_per_log : R) : Prop :=
  forall (A : Type) (outcomes : list A) (p : A -> R) (is_wrong : A -> bool) (runs : nat),
    Nat.Odd runs -> is_distribution outcomes p -> mass outcomes p is_wrong <= failure ->
    probability outcomes p runs (fun sample => Rltb (INR runs) (2 * count is_wrong sample)) <=
    majority_failure runs failure <= exp (- INR runs / runs_per_log).

(** For all n ≥ 1 and d, the list [all_dags n d] holds only DAGs on n variables with in-degree at
    most d, and holds each of them, up to the order of parents. It has at most n^(factor·d·n)
    elements, so failure probabilities of 1/(3·n^(dn)) for each sum to at most 1/3. *)
Definition dag_count_statement (factor : R) : Prop :=
  forall n d : nat,
    (1 <= n)%nat ->
    (forall graph, In graph (all_dags n d) -> is_dag n graph /\ has_in_degree graph d) /\
    (forall graph, is_dag n graph -> has_in_degree graph d ->
       exists listed,
         In listed (all_dags n d) /\ is_subgraph graph listed /\ is_subgraph listed graph) /\
    INR (length (all_dags n d)) <= Rpower (INR n) (factor * INR d * INR n) /\
    sum (all_dags n d) (fun _ => 1 / (3 * INR n ^ (d * n))) <= 1 / 3.

(** As printed, for all n > d ≥ 1: failure probabilities of 1/n^(dn) for each DAG sum to at most
    1/3. *)
Definition dag_count_printed_statement : Prop :=
  forall n d : nat, (1 <= d < n)%nat -> sum (all_dags n d) (fun _ => 1 / INR n ^ (d * n)) <= 1 / 3.
