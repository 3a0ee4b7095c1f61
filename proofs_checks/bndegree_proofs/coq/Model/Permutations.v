(* Permuting the child within each state of the parents, and the e-value that this gives. *)
From BnDegree.Library Require Import Sampling Grouping LabelledSampling Urns.
From BnDegree.Library Require Import ConditionalIndependence.
From BnDegree.Model Require Import Witness.

(** [margin_cells sample] lists, for each observation, the child's state and those of Π. *)
Definition margin_cells (sample : list observation) : list (list nat) :=
  map (fun o => snd o :: fst (fst o)) sample.

(** [has_same_margins a b]: each joint state of the child and Π occurs as often in a as in b. *)
Definition has_same_margins (a b : list observation) : bool :=
  forallb (fun cell =>
    Nat.eqb (count_occ cell_dec (margin_cells a) cell) (count_occ cell_dec (margin_cells b) cell))
    (margin_cells a ++ margin_cells b).

(** [arrangements r sample] lists every distinct result of permuting the child's values, which are
    below r, within each state of Π. *)
Definition arrangements (state_count : nat) (sample : list observation) : list (list observation) :=
  filter (has_same_margins sample) (labelled_samples (fun _ => seq 0 state_count) (map fst sample)).

(** [permutation_mean f values] is the mean of f over all permutations of the list [values]. *)
Definition permutation_mean {A} (f : list A -> R) (values : list A) : R :=
  urn_expectation (length values) values (fun permuted _ => f permuted).

(** [stratified_e_value weight sample] is a product over the states of Π that occur. Each factor is
    weight(others, child), for the observations with that state, over its mean when the child's
    values are permuted among them. *)
Definition stratified_e_value (weight : list (list nat) -> list nat -> R)
    (sample : list observation) : R :=
  product (nodup cell_dec (map fst (map fst sample))) (fun stratum =>
    let rows := filter (fun o => equals cell_dec (fst (fst o)) stratum) sample in
    let others := map (fun o => snd (fst o)) rows in
    weight others (map snd rows) / permutation_mean (weight others) (map snd rows)).

(** [conditional_e_value weight k rows] multiplies [stratified_e_value] over k digits of the child.
    A row is (the k digits followed by the states of Π, the states of the others). Each digit in
    turn is the child, and the digits after it in the list join Π. *)
Fixpoint conditional_e_value weight (digit_count : nat) (rows : list (list nat * list nat)) : R :=
  match digit_count with
  | O => 1
  | S rest =>
      let sample := map (fun row => (tl (fst row), snd row, hd 0%nat (fst row))) rows in
      conditional_e_value weight rest (map fst sample) * stratified_e_value weight sample
  end.

(** [tilted_likelihood_ratio s others child] is exp(s·T), where T is the log-likelihood ratio of the
    table of one stratum. *)
Definition tilted_likelihood_ratio (tilt : R) (others : list (list nat)) (child : list nat) : R :=
  exp (tilt * log_likelihood_ratio (combine (map (pair []) others) child)).
