(* Sections 4.4 and 4.5 of the paper: the events on the rows, and the terms of the recurrence.
   P and Q are networks on one graph, and the list v :: earlier is X_k, X_(k−1), ..., X_1. *)
From BnDegree.Library Require Export Divergences NetworkMarginals.
From BnDegree.Model Require Export Learner.

(** [for_all_entries arities graph claim] says that [claim v a b] holds for every variable v, all
    states a of its parents, and each of its states b. *)
Definition for_all_entries arities graph (claim : nat -> list nat -> nat -> Prop) : Prop :=
  forall v a b, (v < length arities)%nat -> In a (configurations arities graph v) ->
    In b (states arities v) -> claim v a b.

(** The mask keeps only entries with P(a, b) ≥ τ, and all entries with P(a, b) ≥ 4τ. *)
Definition is_sandwiched arities graph (p : list nat -> R) (tau : R) (mask : support_mask) : Prop :=
  for_all_entries arities graph (fun v a b =>
    (mask v a b = true -> tau <= family_mass arities graph p v a b) /\
    (4 * tau <= family_mass arities graph p v a b -> mask v a b = true)).

(** [row_sample graph v a sample] lists the states of v in the draws in which its parents have the
    states a. *)
Definition row_sample graph v a (sample : list (list nat)) : list nat :=
  map (fun x => value x v) (filter (has_values (parents graph v) a) sample).

(** [row_chi2 arities p q v a] is χ²(P(· | a), Q(· | a)) for one row of the table of v. *)
Definition row_chi2 arities (p q : cpt_family) v a : R := chi2 (states arities v) (p v a) (q v a).

(** Equation 4.6 for one row: χ²(P(· | a), Q(· | a)) ≤ β/P(a). *)
Definition is_row_accurate arities graph (p q : cpt_family) (beta : R) v a : bool :=
  Rleb (row_chi2 arities p q v a) (beta / parent_mass arities graph (joint arities graph p) v a).

(** [exists_row arities graph event] says that [event v a] holds for some row a of the table of some
    variable v. *)
Definition exists_row arities graph (event : nat -> list nat -> bool) : bool :=
  existsb (fun v => existsb (event v) (configurations arities graph v)) (variables arities).

(** Some row with P(a) ≥ [minimum_mass] violates equation 4.6. *)
Definition has_inaccurate_row arities graph (p q : cpt_family) (minimum_mass beta : R) : bool :=
  exists_row arities graph (fun v a =>
    Rleb minimum_mass (parent_mass arities graph (joint arities graph p) v a) &&
    negb (is_row_accurate arities graph p q beta v a)).

(** The entry has P(a, b) < τ and a frequency of at least 2τ in the sample, or P(a, b) ≥ 4τ and a
    frequency of at most 2τ. So a frequency of exactly 2τ counts as an error on both sides. *)
Definition is_misclassified arities graph p (tau : R) (sample : list (list nat)) v a b : bool :=
  let entry_mass := family_mass arities graph p v a b in
  let entry_count := count (has_family graph v a b) sample in
  let cutoff := 2 * tau * INR (length sample) in
  Rltb entry_mass tau && Rleb cutoff entry_count
  || Rleb (4 * tau) entry_mass && Rleb entry_count cutoff.

(** Some entry of some table is misclassified. *)
Definition has_misclassified_entry arities graph p (tau : R) (sample : list (list nat)) : bool :=
  exists_row arities graph (fun v a =>
    existsb (is_misclassified arities graph p tau sample v a) (states arities v)).

(** [kept_ratio s p q is_kept] is the sum of p(b)²/q(b) over the kept states b < s. *)
Definition kept_ratio (s : nat) (p q : nat -> R) (is_kept : nat -> bool) : R :=
  sum (seq 0 s) (fun b => indicator (is_kept b) * (p b ^ 2 / q b)).

(** The repaired set A: the rows in which the mask keeps some state. *)
Definition has_kept_state arities (mask : support_mask) v a : bool :=
  existsb (mask v a) (states arities v).

(** Every row of A satisfies equation 4.6. *)
Definition are_kept_rows_accurate arities graph (p q : cpt_family) mask (beta : R) : Prop :=
  forall v a, (v < length arities)%nat -> In a (configurations arities graph v) ->
    has_kept_state arities mask v a = true -> is_row_accurate arities graph p q beta v a = true.

(** P and Q are Bayesian networks on the DAG [graph], and every table entry of Q is positive, as
    those of Algorithm 2 are. *)
Definition is_network_pair arities graph (p q : cpt_family) : Prop :=
  is_dag (length arities) graph /\ are_cpts arities graph p /\ are_cpts arities graph q /\
  for_all_entries arities graph (fun v a b => 0 < q v a b).

Section Terms.
  Variables (arities : list nat) (graph : list (list nat)) (p q : cpt_family).
  Variable mask : support_mask.

  (** S_k: the joint states of the variables [vars] whose table entries are all kept. *)
  Definition partial_support (vars : list nat) : list (list nat) :=
    filter (in_support vars graph mask) (assignments arities vars).

  (** χ_k: the sum of (P − Q)²/Q over S_k, for the marginals of P and Q on [vars]. *)
  Definition partial_chi2 (vars : list nat) : R :=
    chi2 (partial_support vars) (partial_joint vars graph p) (partial_joint vars graph q).

  (** The row term, which equation 4.11 has in braces: the sum, over the x in S_(k−1) whose row a is
      in [rows], of P(x)²/Q(x)·(−1 + the sum of P(b | a)²/Q(b | a) over the kept states b). *)
  Definition row_term_over (rows : list nat -> bool) (v : nat) (earlier : list nat) : R :=
    sum (partial_support earlier) (fun x =>
      let a := project (parents graph v) x in
      partial_joint earlier graph p x ^ 2 / partial_joint earlier graph q x *
      (indicator (rows a) * (-1 + kept_ratio (value arities v) (p v a) (q v a) (mask v a)))).

  (** The row term over the repaired set A. *)
  Definition row_term (v : nat) (earlier : list nat) : R :=
    row_term_over (has_kept_state arities mask v) v earlier.

  (** 2·P(S_k) − Q(S_k). *)
  Definition mass_balance (vars : list nat) : R :=
    2 * sum (partial_support vars) (partial_joint vars graph p)
    - sum (partial_support vars) (partial_joint vars graph q).

  (** The mass term: the decrease of 2·P(S) − Q(S) from S_(k−1) to S_k. *)
  Definition mass_term (v : nat) (earlier : list nat) : R :=
    mass_balance earlier - mass_balance (v :: earlier).
End Terms.
