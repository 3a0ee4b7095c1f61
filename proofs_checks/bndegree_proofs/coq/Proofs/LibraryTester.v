(* The identity tester's side conditions hold at the library's constants. *)
From BnDegree.Library Require Import Enclosures.
From BnDegree.Model Require Import Testers.
From BnDegree.Proofs Require Import IdentitySampleSize.
From BnDegree Require Import Constants.

Notation library_constants :=
  (PaperConstants.make add_k_factor mass_factor support_factor support_failure learning_failure
     chi2_factor cell_floor light_weight test_factor test_cut tv_accuracy tv_row_factor tv_mass_cut
     failure row_error_factor) (only parsing).

(* What the two learning stages leave of one run's error probability. *)
Notation tester_failure := (failure - support_failure - learning_failure) (only parsing).

Ltac unfold_projections :=
  cbn [PaperConstants.add_k_factor PaperConstants.mass_factor PaperConstants.support_factor
       PaperConstants.support_failure PaperConstants.learning_failure PaperConstants.chi2_factor
       PaperConstants.cell_floor PaperConstants.light_weight PaperConstants.test_factor
       PaperConstants.test_cut PaperConstants.tv_accuracy PaperConstants.tv_row_factor
       PaperConstants.tv_mass_cut PaperConstants.failure PaperConstants.row_error_factor
       tester_accuracy plan_identity test_row_count plan_accuracy plan_floor_factor
       plan_light_weight plan_threshold_factor] in *.

Ltac unfold_constants := unfold_projections; autounfold with constants in *.

(* T = m·e suffices for D cells and a false acceptance probability of exp(−L). *)
Definition is_sufficient_size (D L T : R) : Prop :=
  0 < L /\ test_factor * sqrt D <= T /\ 4 * L <= (2 - test_cut) * T /\
  4 * (cell_constant_at_zero + cell_constant_slope / 2) * D * L <= ((2 - test_cut) * T) ^ 2.

Lemma one_graph_size D T :
  1 <= D -> test_factor * sqrt D <= T ->
  exists L, is_sufficient_size D L T /\ exp (- L) <= tester_failure.
Proof.
  intros HD HT. assert (Hroot : 1 <= sqrt D) by (apply le_sqrt_of_square_le; lra).
  exists ((test_factor * (2 - test_cut)) ^ 2 /
          (4 * (cell_constant_at_zero + cell_constant_slope / 2))).
  assert (Hsquare : (test_factor * sqrt D) ^ 2 <= T ^ 2) by (apply pow_incr; unfold_constants; lra).
  rewrite Rpow_mult_distr, pow2_sqrt in Hsquare by lra. unfold is_sufficient_size. unfold_constants.
  split; [lra|]. match goal with |- exp ?x <= _ => enclose_exp x end. lra.
Qed.

Lemma tester_accuracy_range kind epsilon :
  0 < epsilon <= 1 -> 0 < tester_accuracy library_constants kind epsilon <= epsilon ^ 2.
Proof. intro Hepsilon. destruct kind; unfold_constants; nra. Qed.

Section LibraryTester.
  Variables (D L e : R) (m : nat).
  Hypotheses (HD : 1 <= D) (He : 0 < e) (Hsize : is_sufficient_size D L (INR m * e)).
  Notation plan := (plan_identity library_constants e m).

  Lemma library_tester_valid : is_valid_identity_plan plan.
  Proof.
    destruct Hsize as (HL & _ & Hlinear & _). unfold is_valid_identity_plan. unfold_constants.
    repeat split; nra.
  Qed.

  Lemma library_false_acceptance error :
    exp (- L) <= error ->
    bounds_false_acceptance plan D cell_constant_at_zero cell_constant_slope error.
  Proof.
    intro Herror. destruct Hsize as (HL & _ & Hlinear & Hquadratic).
    apply (false_acceptance_of_size plan D HD _ _ L); try easy; unfold_constants; lra.
  Qed.

  Lemma library_false_rejection :
    bounds_false_rejection plan D (chi2_factor * mass_factor) (4 * mass_factor) tester_failure.
  Proof.
    destruct Hsize as (_ & Hrows & _).
    apply (false_rejection_of_size plan D HD test_factor); unfold_constants; lra.
  Qed.

  (* In total variation, a tenth of the error goes to the count of rows outside of the support. *)
  Lemma library_tv_false_rejection :
    bounds_false_rejection plan D (chi2_factor * mass_factor) 0
      (tester_failure - tester_failure / 10).
  Proof.
    destruct Hsize as (_ & Hrows & _).
    apply (false_rejection_of_size plan D HD test_factor); unfold_constants; lra.
  Qed.
End LibraryTester.

Section OutsideCount.
  Variables (D L epsilon : R) (m : nat).
  Hypotheses (HD : 2 <= D) (Hepsilon : 0 < epsilon <= 1).
  Hypothesis Hsize : is_sufficient_size D L (INR m * (tv_accuracy * epsilon ^ 2)).
  Notation plan := (plan_identity library_constants (tv_accuracy * epsilon ^ 2) m).

  Local Lemma square_le_linear : INR m * epsilon ^ 2 <= INR m * epsilon.
  Proof. apply Rmult_le_compat_l; [apply pos_INR | clear - Hepsilon; nra]. Qed.

  Lemma library_low_outside_count error :
    exp (- L) <= error -> bounds_low_outside_count plan epsilon (tv_mass_cut * epsilon) error.
  Proof.
    intro Herror. destruct Hsize as (HL & _ & Hlinear & _). pose proof square_le_linear.
    pose proof (pow2_ge_0 epsilon). exists (2 * tv_mass_cut * epsilon). unfold_projections.
    replace (INR m * _ / _) with (INR m * epsilon * tv_mass_cut / 4)
      by (unfold_constants; field; lra).
    unfold_constants. repeat split; try lra.
    eapply Rle_trans; [apply exp_monotone | exact Herror]. lra.
  Qed.

  Lemma library_high_outside_count :
    bounds_high_outside_count plan (4 * mass_factor * epsilon) (tv_mass_cut * epsilon)
      (tester_failure / 10).
  Proof.
    destruct Hsize as (_ & Hrows & _). pose proof square_le_linear.
    assert (Hroot : 7 / 5 <= sqrt D) by (apply le_sqrt_of_square_le; lra).
    split; [unfold_constants; lra|]. unfold_projections.
    pose (rate := (tv_mass_cut - 4 * mass_factor) ^ 2 / (tv_mass_cut + 4 * mass_factor)).
    replace (INR m * _ / _) with (INR m * epsilon * rate)
      by (unfold rate; unfold_constants; field; lra).
    apply Rle_trans with (exp (- (test_factor * (7 / 5) / tv_accuracy * rate)));
      unfold rate; clear rate; unfold_constants; [apply exp_monotone; lra|].
    match goal with |- exp ?x <= _ => enclose_exp x end. lra.
  Qed.
End OutsideCount.
