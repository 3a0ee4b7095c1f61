(* The exact test of independence. *)
From BnDegree.Library Require Import Sampling.
From BnDegree.Model Require Import ContingencyTables.

(** Fix the margins of an r × c table with no empty row, and draw the table as independence implies.
    For 0 ≤ t < 1, E exp(t·G/[divisor]) ≤ (1 − t)^(−(r − 1)(c − 1)), where [divisor] = 4. The list
    [columns] need hold only the columns that occur. *)
Definition permutation_g_statement (divisor : R) : Prop :=
  forall columns urn row_sizes t,
    NoDup columns -> incl urn columns -> (forall size, In size row_sizes -> (0 < size)%nat) ->
    list_sum row_sizes = length urn -> 0 <= t < 1 ->
    table_expectation row_sizes urn (fun rows => exp (t * g_statistic columns urn rows / divisor))
    <= 1 / (1 - t) ^ ((length row_sizes - 1) * (length columns - 1)).
