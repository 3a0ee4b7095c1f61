(* The collision statistic, and its lower bound over a class of networks. *)
From BnDegree.Library Require Import Sampling.

Section Collisions.
  Context {A : Type} (eq_dec : forall x y : A, {x = y} + {x <> y}).

  (** [collision_weight eq_dec sample x] is w_x = N(N − 1)/(m(m − 1)), where N of the sample's m
      rows equal x. *)
  Definition collision_weight (sample : list A) (x : A) : R :=
    INR (count_occ eq_dec sample x) * (INR (count_occ eq_dec sample x) - 1)
    / (INR (length sample) * (INR (length sample) - 1)).

  (** [collision_statistic eq_dec cells q sample] is U(Q) = Σ w_x/Q(x) over the list [cells]. *)
  Definition collision_statistic (cells : list A) (q : A -> R) (sample : list A) : R :=
    sum cells (fun x => collision_weight sample x / q x).
End Collisions.

(** [collision_variance k m] is V = 2k/(m(m − 1)), for k cells in S and m rows. *)
Definition collision_variance (cell_count m : nat) : R :=
  2 * INR cell_count / (INR m * (INR m - 1)).

(** [log_least_statistic cells weight mixture bound] is ln u = Σ r·ln(w/r) − bound/T, where T is the
    total of [mixture] and r = mixture/T. A cell with r = 0 adds 0. *)
Definition log_least_statistic {A} (cells : list A) (weight mixture : A -> R) (bound : R) : R :=
  let total := sum cells mixture in
  sum cells (fun x => mixture x / total * ln (weight x / (mixture x / total))) - bound / total.
