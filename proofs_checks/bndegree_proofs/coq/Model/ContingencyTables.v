(* The G statistic of a contingency table, and its distribution given the margins. *)
From BnDegree.Library Require Import Sampling Urns.

(** [table_expectation row_sizes urn f] is the expectation of f over the tables with given margins,
    under independence. [urn] lists the column of each observation. Each row in turn draws its
    observations from the urn without replacement, and f takes the list of rows. *)
Fixpoint table_expectation {A} (row_sizes : list nat) (urn : list A) (f : list (list A) -> R) : R :=
  match row_sizes with
  | [] => f []
  | size :: later =>
      urn_expectation size urn (fun row rest =>
        table_expectation later rest (fun rows => f (row :: rows)))
  end.

(** [max_log_likelihood columns row] is Σ N·ln N − n·ln n, where the row has n observations, N of
    them in each of the [columns]. *)
Definition max_log_likelihood (columns row : list nat) : R :=
  sum columns (fun c => INR (count_occ Nat.eq_dec row c) * ln (INR (count_occ Nat.eq_dec row c)))
  - INR (length row) * ln (INR (length row)).

(** [g_statistic columns urn rows] is G = 2·Σ N·ln(N·T/(R·C)), for the table with the cells N, the
    row totals R, the column totals C and T observations. *)
Definition g_statistic (columns urn : list nat) (rows : list (list nat)) : R :=
  2 * (sum rows (max_log_likelihood columns) - max_log_likelihood columns urn).
