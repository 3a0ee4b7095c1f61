(* Algorithm 3 as printed accepts a far distribution with probability at least 2/3. The printed Q̃
   loses exactly the cells that show the distribution to be far. *)
From BnDegree.Library Require Import Chernoff Enclosures Evaluation.
From BnDegree.Statements Require Import Testers.
From BnDegree.Proofs Require Import ColliderExample IdentityCompleteness Learner.
From BnDegree.Proofs Require Import LibraryPlan LibraryTester TesterRun.
From BnDegree Require Import Constants.

Local Notation arities := (binary_arities 3).
Local Notation space := (cells arities).
Local Notation Hp := exclusive_bits_distribution.

(* The count of the entry b of the root v is off by at least a thousandth of its mean. *)
Definition is_miscounted (m v b : nat) (sample : list (list nat)) : bool :=
  let mean := INR m * family_mass arities collider exclusive_bits v [] b in
  Rleb (1001 / 1000 * mean) (count (has_family collider v [] b) sample) ||
  Rleb (count (has_family collider v [] b) sample) (999 / 1000 * mean).

Definition has_miscounted_root (m : nat) (sample : list (list nat)) : bool :=
  existsb (fun v => existsb (fun b => is_miscounted m v b sample) [0; 1]%nat) [0; 1]%nat.

Lemma root_family_mass v b :
  In v [0; 1]%nat -> In b [0; 1]%nat ->
  family_mass arities collider exclusive_bits v [] b =
  if (b =? 0)%nat then 999 / 1000 else 1 / 1000.
Proof. intros [<- | [<- | []]] [<- | [<- | []]]; unfold_to_reals; lra. Qed.

Lemma miscounted_root_probability m :
  2 * 10 ^ 10 <= INR m -> probability space exclusive_bits m (has_miscounted_root m) <= 1 / 100.
Proof.
  intro Hm. apply Rle_trans with (INR 2 * (INR 2 * (2 * exp (-9))));
    [|enclose_exp (-9); simpl; lra].
  eapply Rle_trans; [apply (union_bound _ _ Hp) | apply (sum_le_const [0; 1]%nat); intros v Hv].
  eapply Rle_trans; [apply (union_bound _ _ Hp) | apply (sum_le_const [0; 1]%nat); intros b Hb].
  unfold is_miscounted. set (mean := INR m * _).
  assert (Hmean : 2 * 10 ^ 7 <= mean).
  { unfold mean. rewrite root_family_mass by easy. destruct (b =? 0)%nat; lra. }
  eapply Rle_trans; [apply (probability_or _ _ Hp)|]. rewrite double. apply Rplus_le_compat.
  - eapply Rle_trans.
    + apply (chernoff_upper _ _ Hp (has_family collider v [] b) m mean (1001 / 1000 * mean));
        [split; [apply Rle_refl | lra] | intros sample _; apply Rleb_true].
    + apply exp_monotone. replace (bernstein_rate _ _) with (3 / 6002000 * mean); [lra|].
      unfold bernstein_rate. field. lra.
  - eapply Rle_trans.
    + apply (chernoff_lower _ _ Hp (has_family collider v [] b) m mean (999 / 1000 * mean));
        [lra | apply Rle_refl | intros sample _; apply Rleb_true].
    + apply exp_monotone. replace (bernstein_rate _ _) with (3 / 5998000 * mean); [lra|].
      unfold bernstein_rate. field. lra.
Qed.

(* The printed Q̃, when the two roots have the probabilities u and v. *)
Definition leaking_network (u v : R) (x : list nat) : R :=
  match x with
  | [0; 0; 0]%nat => (1 - u) * (1 - v)
  | [1; 0; 0]%nat => u * (1 - v)
  | [0; 1; 0]%nat => (1 - u) * v
  | _ => 0
  end.

Definition is_near_thousandth (u : R) : Prop := 997 / 10 ^ 6 <= u <= 1003 / 10 ^ 6.

Section LearnedNetwork.
  Variables (K tau : R) (m : nat) (mask : support_mask) (sample : list (list nat)).
  Hypotheses (HK : 0 < K <= INR m / 10 ^ 7) (Htau : 0 < tau <= 1 / 4000).
  Hypothesis Hmask : is_sandwiched arities collider exclusive_bits tau mask.
  Hypothesis Hcounts : has_miscounted_root m sample = false.
  Let cpts : cpt_family := fun v a =>
    condition_row (value arities v) (add_k_cpts arities collider K sample v a) (mask v a).

  Local Lemma root_row v :
    In v [0; 1]%nat ->
    cpts v [] 0%nat = 1 - cpts v [] 1%nat /\ is_near_thousandth (cpts v [] 1%nat).
  Proof.
    intro Hv.
    assert (Harity : value arities v = 2%nat) by now destruct Hv as [<- | [<- | []]].
    assert (Hentries : forall b, In b [0; 1]%nat ->
      mask v [] b = true /\ is_miscounted m v b sample = false).
    { intros b Hb. split.
      - apply Hmask; [| | | rewrite root_family_mass by easy; destruct (b =? 0)%nat; lra];
          destruct Hv as [<- | [<- | []]]; simpl; auto.
      - apply not_true_is_false. intro Hwrong. apply (eq_true_false_abs _ ) with (2 := Hcounts).
        apply existsb_exists. exists v. split; [easy|]. apply existsb_exists. eauto. }
    destruct (Hentries 0%nat) as [Hkept0 [Hupper0%Rleb_false Hlower0%Rleb_false]%orb_false_elim];
      [simpl; auto|].
    destruct (Hentries 1%nat) as [Hkept1 [Hupper1%Rleb_false Hlower1%Rleb_false]%orb_false_elim];
      [simpl; auto|].
    rewrite root_family_mass in * by (simpl; auto). cbn [Nat.eqb] in *.
    unfold cpts, condition_row, mass, add_k_cpts. rewrite Harity. cbn [seq sum].
    rewrite Hkept0, Hkept1. cbn [indicator INR].
    pose proof (count_nonneg (has_values (parents collider v) []) sample).
    set (zeros := count (has_family _ _ _ 0) _) in *.
    set (ones := count (has_family _ _ _ 1) _) in *.
    split; [field; lra|].
    replace (_ / _) with ((ones + K) / (zeros + ones + 2 * K)) by (field; lra).
    split; [apply le_div_iff | apply div_le_iff]; lra.
  Qed.

  Local Lemma child_row a b :
    In a (cells [2; 2]%nat) -> In b [0; 1]%nat ->
    cpts 2%nat a b = if (b =? 0)%nat && negb (list_sum a =? 2)%nat then 1 else 0.
  Proof.
    intros Ha Hb.
    assert (Hkept : forall b, In b [0; 1]%nat ->
      mask 2%nat a b = (b =? 0)%nat && negb (list_sum a =? 2)%nat).
    { clear b Hb. intros b Hb. destruct (Hmask 2%nat a b ltac:(simpl; lia) Ha Hb) as [Hlow Hhigh].
      revert Hlow Hhigh. destruct (mask 2%nat a b);
        destruct Ha as [<- | [<- | [<- | [<- | []]]]], Hb as [<- | [<- | []]]; try easy;
        unfold_to_reals; intros Hlow Hhigh; (apply Hhigh || (specialize (Hlow eq_refl))); lra. }
    pose proof (add_k_cpts_pos arities collider K sample (proj1 HK) 2%nat a 0%nat
      ltac:(simpl; lia) Ha ltac:(simpl; auto)).
    unfold cpts, condition_row, mass. change (value arities 2) with 2%nat. cbn [seq sum].
    rewrite !Hkept by (easy || simpl; auto).
    destruct Hb as [<- | [<- | []]], (list_sum a =? 2)%nat; cbn [Nat.eqb andb negb indicator];
      try lra.
    field. lra.
  Qed.

  Lemma printed_network_shape :
    exists u v, is_near_thousandth u /\ is_near_thousandth v /\
      forall x, In x space -> joint arities collider cpts x = leaking_network u v x.
  Proof.
    destruct (root_row 0) as [Hu Hu_near]; [simpl; auto|].
    destruct (root_row 1) as [Hv Hv_near]; [simpl; auto|].
    exists (cpts 0%nat [] 1%nat), (cpts 1%nat [] 1%nat). do 2 (split; [easy|]).
    pose proof child_row as Hchild. clearbody cpts. intros x Hx. simpl in Hx.
    repeat destruct Hx as [<- | Hx]; try easy; unfold_to_reals;
      rewrite Hchild, ?Hu, ?Hv by (simpl; auto); simpl; ring.
  Qed.
End LearnedNetwork.

Lemma chi2_term_le p q gap least :
  0 < least <= q -> - gap <= p - q <= gap -> (p - q) ^ 2 / q <= gap ^ 2 / least.
Proof.
  intros Hq Hgap. apply Rmult_le_compat; [apply pow2_ge_0 | | nra | apply Rinv_le_contravar; lra].
  apply Rlt_le, Rinv_0_lt_compat. lra.
Qed.

Lemma leaking_network_close u v q :
  is_near_thousandth u -> is_near_thousandth v ->
  (forall x, In x space -> q x = leaking_network u v x) ->
  chi2 (filter (is_positive q) space) exclusive_bits q <= 4 / 10 ^ 8 /\
  forall x, In x space -> is_positive q x = true -> 9 / 10000 <= q x.
Proof.
  unfold is_near_thousandth. intros Hu Hv Hq.
  assert (Hproduct : 0 <= u * v <= 11 / 10 ^ 7) by nra. split.
  - unfold chi2. rewrite sum_filter. unfold is_positive.
    erewrite sum_ext by (intros x Hx; rewrite (Hq x Hx); reflexivity).
    cbv - [Rplus Rminus Rmult Rdiv Rle IZR pow Rltb indicator].
    rewrite (proj2 (Rltb_false 0 0)), !(proj2 (Rltb_true 0 _)) by lra. cbn [indicator].
    pose proof (chi2_term_le (998 / 1000) ((1 - u) * (1 - v)) (1 / 10 ^ 5) (1 / 2)
      ltac:(lra) ltac:(lra)).
    pose proof (fun q => chi2_term_le (1 / 1000) q (41 / 10 ^ 7) (9 / 10000)) as Hrare.
    pose proof (Hrare (u * (1 - v)) ltac:(lra) ltac:(lra)).
    pose proof (Hrare ((1 - u) * v) ltac:(lra) ltac:(lra)). lra.
  - intros x Hx Hpositive%Rltb_true. revert Hpositive. rewrite (Hq x Hx). simpl in Hx.
    repeat destruct Hx as [<- | Hx]; try easy; cbn [leaking_network]; lra.
Qed.

Local Notation epsilon := (7 / 10000).
Local Notation plan := (plan_test library_constants Hellinger arities 2 (2 ^ (2 + 1)) epsilon).

Lemma printed_tester_accepts first second u v :
  is_near_thousandth u -> is_near_thousandth v ->
  (forall x, In x space ->
     learn_printed arities collider (plan_of_learner plan) first second x =
       leaking_network u v x) ->
  1 - tester_failure <=
  poisson_probability space exclusive_bits (INR (test_row_count (plan_of_tester plan)))
    (fun third => printed_accepts_graph arities plan collider
      (Build_run_samples first second third)).
Proof.
  intros Hu Hv Hq. destruct (leaking_network_close _ _ _ Hu Hv Hq) as [Hchi2 Hheavy]. clear Hq.
  unfold printed_accepts_graph. cbn [run_support_sample run_learning_sample run_test_sample].
  set (q := learn_printed _ _ _ _ _) in *. clearbody q.
  pose proof (cell_count_ge_1 _ _ Hp) as HD. assert (He : 0 < epsilon ^ 2) by lra.
  destruct (one_graph_size _ _ HD (le_ceiling_mult _ _ He)) as (L & Hsize & _).
  set (m := ceiling _) in Hsize.
  change (plan_of_tester plan) with (plan_identity library_constants (epsilon ^ 2) m). clearbody m.
  set (tester := plan_identity _ _ m).
  rewrite (poisson_probability_ext _ _ _ _
    (is_below_threshold (list_eq_dec Nat.eq_dec) space tester q (is_positive q))).
  - enough (Htail : poisson_probability space exclusive_bits (INR (test_row_count tester))
      (fun third => negb (is_below_threshold (list_eq_dec Nat.eq_dec) space tester q
                            (is_positive q) third)) <= tester_failure)
      by (rewrite (poisson_probability_negb _ _ _ Hp (pos_INR _)) in Htail; lra).
    apply (statistic_upper_tail _ _ tester _ q (is_positive q) (chi2_factor * mass_factor)
      (NoDup_cells _) Hp (library_tester_valid _ _ _ _ He Hsize)) with (o := 4 * mass_factor).
    + intros x _. apply Rltb_true.
    + unfold tester. unfold_constants. lra.
    + congruence.
    + unfold mass. rewrite sum_zero; [unfold tester; unfold_constants; lra|].
      intros x _. destruct (is_positive q x); simpl; ring.
    + exact (library_false_rejection _ _ _ _ HD Hsize).
  - intro third. unfold is_below_threshold. f_equal. apply sum_ext. intros x Hx.
    specialize (Hheavy x Hx). destruct (is_positive q x); [|now rewrite !Rmult_0_l].
    specialize (Hheavy eq_refl). unfold cell_term, is_heavy. rewrite binary_cell_count.
    rewrite !(proj2 (Rleb_true _ (q x))); [easy | |]; unfold tester; unfold_constants; lra.
Qed.

Lemma printed_algorithm_accepts :
  2 / 3 <=
  event_probability (draw_run arities plan exclusive_bits)
    (printed_accepts_graph arities plan collider).
Proof.
  pose proof (binary_dag_bounded 3 2 collider ltac:(lia) collider_is_dag collider_in_degree)
    as Hgraph.
  set (learner := plan_of_learner plan).
  assert (Htau : plan_threshold learner = mass_factor * epsilon ^ 2 / 24) by (simpl; field).
  assert (Hbeta : plan_row_error learner = mass_factor * epsilon ^ 2 / 36)
    by (simpl; unfold row_error_factor; field).
  assert (Hplan : is_sufficient_plan add_k_factor support_factor support_failure learning_failure
                    2 (INR 8 * INR 3) learner).
  { apply plan_learner_sufficient; unfold_constants; simpl;
      repeat (lra || apply Rdiv_lt_0_compat || apply Rmult_lt_0_compat). }
  destruct Hplan as (Htau_pos & _ & Hsmoothing & Hsupport & Hrows).
  assert (HK : 1 <= plan_smoothing learner).
  { eapply Rle_trans; [|exact Hsmoothing]. pose proof exp_1_bounds.
    apply le_ln_iff; autounfold with constants; simpl; lra. }
  rewrite Hbeta in Hrows. change (INR 2) with 2 in Hrows.
  pose proof (support_failure_bound _ _ _ Hp _ _ _ _ support_factor support_failure Hgraph Htau_pos
    ltac:(autounfold with constants; lra) ltac:(autounfold with constants; lra) Hsupport) as Hfirst.
  pose proof (miscounted_root_probability (learning_row_count learner)
    ltac:(autounfold with constants in Hrows; lra)) as Hsecond.
  set (is_misclassified := has_misclassified_entry _ _ _ _) in Hfirst.
  apply Rle_trans with ((1 - support_failure) * (1 - 1 / 100) - tester_failure);
    [autounfold with constants; lra|].
  apply (run_probability_ge _ _ _ Hp _ (fun first second =>
    negb (is_misclassified first) &&
    negb (has_miscounted_root (learning_row_count learner) second))).
  - unfold learner_probability, probability. fold learner.
    erewrite expectation_ext by (intro; apply expectation_ext; intro; apply indicator_and).
    rewrite expectation_independent.
    change (expectation ?s ?p ?m (fun x => indicator (negb (?e x))))
      with (probability s p m (fun x => negb (e x))).
    rewrite !(probability_negb _ _ Hp). autounfold with constants in Hfirst |- *.
    apply Rmult_le_compat; lra.
  - autounfold with constants. lra.
  - intros first second _ [Hmask%negb_true_iff Hcounts%negb_true_iff]%andb_prop.
    apply frequent_mask_sandwiched in Hmask.
    edestruct (printed_network_shape (plan_smoothing learner)) as (u & v & Hu & Hv & Hshape);
      [| | exact Hmask | exact Hcounts | exact (printed_tester_accepts _ _ u v Hu Hv Hshape)].
    + autounfold with constants in Hrows. lra.
    + rewrite Htau. autounfold with constants. lra.
Qed.

Theorem algorithm_3_printed_is_false : ~ algorithm_3_printed_statement library_constants.
Proof.
  intro Hprinted.
  destruct (Hprinted 3%nat 2%nat collider epsilon ltac:(lia) collider_is_dag collider_in_degree
    ltac:(lra) exclusive_bits Hp) as [_ Hfar].
  pose proof (Rle_trans _ _ _ printed_algorithm_accepts (Hfar exclusive_bits_far))
    as Hcontradiction.
  unfold_constants. lra.
Qed.
