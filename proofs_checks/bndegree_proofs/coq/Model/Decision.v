(* How the degree test combines p-values, and how the scan chooses a degree. *)
From BnDegree.Library Require Import Sums.

(** [is_outer_probability Pr]: Pr gives the impossible event at most 0, grows with the event, and
    gives a union at most the sum. Every probability has these properties, so a statement for all
    such Pr covers the rows together with the split, the permutations and the Poisson draw. *)
Definition is_outer_probability {Outcome} (Pr : (Outcome -> bool) -> R) : Prop :=
  Pr (fun _ => false) <= 0 /\
  (forall a b, (forall w, a w = true -> b w = true) -> Pr a <= Pr b) /\
  (forall a b, Pr (fun w => a w || b w) <= Pr a + Pr b).

(** [is_p_value Pr p]: p ≤ α has probability at most α, for every α > 0. *)
Definition is_p_value {Outcome} (Pr : (Outcome -> bool) -> R) (p : Outcome -> R) : Prop :=
  forall alpha, 0 < alpha -> Pr (fun w => Rleb (p w) alpha) <= alpha.

(** [bonferroni_p_value tests] is the least of 1 and each p/weight, over the pairs (weight, p). *)
Fixpoint bonferroni_p_value (tests : list (R * R)) : R :=
  match tests with
  | [] => 1
  | (weight, p) :: rest => Rmin (p / weight) (bonferroni_p_value rest)
  end.

(** [first_not_rejected is_rejected d count] is the first of the degrees d, ..., d + count − 1 that
    is not rejected, or d + count if all are. *)
Fixpoint first_not_rejected (is_rejected : nat -> bool) (d count : nat) : nat :=
  match count with
  | O => d
  | S rest => if is_rejected d then first_not_rejected is_rejected (S d) rest else d
  end.
