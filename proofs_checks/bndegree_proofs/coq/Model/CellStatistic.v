(* The contribution of one cell to the χ²-type statistic of the identity tester. *)
From Coq Require Import Reals.
Open Scope R_scope.

(** [cell_statistic nu n] is Z = ((n − ν)² − n)/ν, for a cell with count n and expected count ν
    under the hypothesis. *)
Definition cell_statistic (nu : R) (n : nat) : R := ((INR n - nu) ^ 2 - INR n) / nu.
