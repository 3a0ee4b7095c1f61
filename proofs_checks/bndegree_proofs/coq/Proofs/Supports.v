(* The claims of sections 4.2 and 4.3. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Enclosures.
From BnDegree.Proofs Require Import LearnerEvents TwoBits.
From BnDegree.Statements Require Export Supports.

Theorem eq_4_4_general factor : 1 <= factor -> eq_4_4_statement factor.
Proof.
  intros Hfactor arities graph W p tau Hdag Hp Htau HW.
  unshelve epose proof (support_mass_bound arities graph p Hp W (threshold_mask arities graph p tau)
                          tau Hdag Htau HW _) as H.
  - intros v a b _ _ _ H%Rleb_false. lra.
  - assert (Hunit : 0 <= INR (length arities) * INR W * tau) by auto using Rmult_le_pos, pos_INR.
    apply (Rmult_le_compat_r _ _ _ Hunit) in Hfactor. lra.
Qed.

Theorem eq_4_4_holds : eq_4_4_statement eq_4_4_factor.
Proof. apply eq_4_4_general. autounfold with constants. lra. Qed.

Lemma partial_ratio_le_product arities graph p q worst vars :
  is_network_pair arities graph p q ->
  (forall v, (v < length arities)%nat ->
     0 <= worst v /\
     forall a, In a (configurations arities graph v) -> row_chi2 arities p q v a <= worst v) ->
  is_initial_segment (length arities) graph vars ->
  sum (assignments arities vars) (fun x =>
    partial_joint vars graph p x ^ 2 / partial_joint vars graph q x)
  <= product vars (fun v => 1 + worst v).
Proof.
  intros (Hdag & Hp & Hq & Hq_pos) Hworst. induction vars as [|v earlier IH]; [cbn; lra|].
  intro Hsegment. pose proof (initial_segment_cons _ _ _ _ Hsegment) as (Hearlier & Hv & _).
  destruct (Hworst v Hv) as [Hsign Hrows]. cbn [product].
  eapply Rle_trans; [|apply Rmult_le_compat_l, IH; [lra | easy]].
  rewrite sum_assignments_cons, <- sum_scale. apply sum_le. intros x Hx.
  pose proof (segment_configuration _ _ v earlier x Hsegment Hx) as Ha.
  eapply Rle_trans; [|apply Rmult_le_compat_r, Rplus_le_compat_l, (Hrows _ Ha)].
  2: apply div_nonneg; [apply pow2_ge_0 | now apply (partial_joint_nonneg arities)].
  unfold row_chi2, states.
  rewrite row_chi2_expansion; [|now apply Hp | now apply Hq | intros; now apply Hq_pos].
  rewrite Rplus_minus, <- sum_scale_r. right. apply sum_ext. intros b _.
  rewrite !(partial_joint_update arities) by easy. unfold Rdiv. rewrite Rinv_mult. ring.
Qed.

Theorem product_bound_general factor : 1 <= factor -> product_bound_statement factor.
Proof.
  intros Hfactor arities graph p q worst Hpair Hworst.
  pose proof Hpair as (Hdag & Hp & Hq & Hq_pos). pose proof Hdag as (_ & order & Horder).
  rewrite chi2_expansion, (proj2 (joint_is_distribution _ _ _ Hp Hdag)),
    (proj2 (joint_is_distribution _ _ _ Hq Hdag)).
  2: { apply is_dominated_of_pos. intros x Hx. apply product_pos. intros v Hv%in_variables.
       apply Hq_pos; auto using project_in_configurations, value_in_states. }
  apply Rle_trans with (product order (fun v => 1 + worst v)).
  - eapply Rle_trans; [|apply (partial_ratio_le_product _ _ _ _ _ _ Hpair Hworst); now exists []].
    rewrite (sum_assignments_order _ graph) by easy.
    rewrite (sum_ext _ (fun x => partial_joint _ _ _ _ ^ 2 / _)
               (fun x => joint arities graph p x ^ 2 / joint arities graph q x)); [lra|].
    intros. now rewrite !(partial_joint_order arities).
  - rewrite (product_permutation _ _ _ (topological_order_permutation _ _ _ Horder)).
    apply product_le. intros v [Hsign _]%in_variables%Hworst. nra.
Qed.

Theorem product_bound_holds : product_bound_statement product_bound_factor.
Proof. apply product_bound_general. autounfold with constants. lra. Qed.

Example product_bound_instance :
  exists arities graph p q worst,
    is_network_pair arities graph p q /\
    forall v, (v < length arities)%nat ->
      0 <= worst v /\
      forall a, In a (configurations arities graph v) -> row_chi2 arities p q v a <= worst v.
Proof.
  exists two_bits, one_arc, (arc_cpts (1 / 2) (1 / 4) (3 / 4)), (arc_cpts (1 / 2) (1 / 2) (1 / 2)),
    (fun _ => 1 / 4).
  split; [apply arc_network_pair; [apply arc_cpts_are_cpts|..]; lra|]. intros v Hv.
  split; [lra|]. intros a Ha. destruct_row v Hv Ha; evaluate_reals; lra.
Qed.

Lemma exp_le_chord t : 0 <= t <= 1 -> exp t <= 1 + (exp 1 - 1) * t.
Proof.
  intro Ht.
  assert (Htangent : forall x, exp t * (1 + (x - t)) <= exp x).
  { intro x. replace x with (t + (x - t)) at 2 by ring. rewrite exp_plus.
    apply Rmult_le_compat_l; [left; apply exp_pos | apply exp_ineq1_le]. }
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (Htangent 0)) as Hleft.
  pose proof (Rmult_le_compat_l t _ _ ltac:(lra) (Htangent 1)). rewrite exp_0 in Hleft. lra.
Qed.

Theorem compound_growth_general factor : exp 1 - 1 <= factor -> compound_growth_statement factor.
Proof.
  intros Hfactor n t Hn%le_INR Ht. simpl in Hn.
  eapply Rle_trans; [apply pow_le_exp; generalize (div_nonneg t (INR n)); lra|].
  replace (INR n * (t / INR n)) with t by (field; lra).
  eapply Rle_trans; [apply exp_le_chord; lra | nra].
Qed.

Theorem compound_growth_holds : compound_growth_statement compound_growth_factor.
Proof.
  apply compound_growth_general. autounfold with constants. generalize exp_1_bounds. lra.
Qed.

Theorem compound_growth_printed_is_false : ~ compound_growth_printed_statement.
Proof. intro H. specialize (H 2%nat 1 ltac:(lia) ltac:(lra)). simpl in H. lra. Qed.

Lemma sandwiched_nested_supports arities graph p tau upper mask :
  is_dag (length arities) graph -> 4 * tau <= upper -> is_sandwiched arities graph p tau mask ->
  has_nested_supports arities graph p tau upper mask.
Proof.
  intros Hdag Hupper Hmask vars x Hvars Hx. unfold in_support, threshold_mask.
  rewrite !forallb_forall.
  split; intros H v Hv; specialize (H v Hv); apply Hvars, in_variables in Hv;
    destruct (Hmask v _ _ Hv (project_in_configurations _ _ v x Hdag Hx)
      (value_in_states _ x v Hx Hv))
      as [Hkept Hheavy].
  - apply Rleb_true in H. apply Hheavy. lra.
  - now apply Rleb_true, Hkept.
Qed.

Theorem algorithm_1_general gap : 4 <= gap -> algorithm_1_statement gap.
Proof.
  intros Hgap arities graph p tau sample Hdag Htau H%frequent_mask_sandwiched.
  apply sandwiched_nested_supports; [easy | nra | easy].
Qed.

Theorem algorithm_1_holds : algorithm_1_statement algorithm_1_gap.
Proof. apply algorithm_1_general. autounfold with constants. lra. Qed.

Example algorithm_1_instance :
  exists arities graph p tau sample,
    is_dag (length arities) graph /\ 0 < tau /\ is_distribution (cells arities) p /\
    has_misclassified_entry arities graph p tau sample = false.
Proof.
  exists two_bits, one_arc, (joint two_bits one_arc (arc_cpts 0 (1 / 2) 0)), (1 / 8),
    [[0; 0]; [0; 1]]%nat.
  split; [apply one_arc_is_dag|]. split; [lra|]. split; [|now evaluate_reals].
  apply joint_is_distribution; [apply arc_cpts_are_cpts; lra | apply one_arc_is_dag].
Qed.

Theorem lemma_4_2_general factor failure :
  3 <= factor -> 0 < failure <= 1 -> lemma_4_2_statement factor failure.
Proof.
  intros Hfactor Hfailure arities graph s W m p tau F Hgraph Hp Htau Hrows. split; [|split].
  - intros. apply (misclassified_bound _ _ _ Hp m tau F factor); try easy.
    apply (bounded_dag_entry_count _ _ _ _ Hgraph).
  - now apply (support_failure_bound _ _ _ Hp s W m tau factor).
  - intros sample mask Hnone Hrule. apply sandwiched_nested_supports; [apply Hgraph | lra|].
    now apply (cutoff_rule_sandwiched _ _ _ tau sample).
Qed.

Theorem lemma_4_2_holds : lemma_4_2_statement support_factor support_failure.
Proof. apply lemma_4_2_general; autounfold with constants; lra. Qed.

Example lemma_4_2_instance :
  exists arities graph s W m p tau,
    is_bounded_dag arities graph s W /\ is_distribution (cells arities) p /\ 0 < tau /\
    support_factor * ln (INR W * INR (length arities) / support_failure) <= INR m * tau.
Proof.
  exists two_bits, one_arc, 2%nat, 4%nat. eexists (ceiling (_ / (1 / 32))).
  exists (joint two_bits one_arc (arc_cpts (1 / 2) (1 / 4) (3 / 4))), (1 / 32).
  split; [apply one_arc_is_bounded|]. split; [|split; [lra | apply div_le_iff, le_ceiling; lra]].
  apply joint_is_distribution; [apply arc_cpts_are_cpts; lra | apply one_arc_is_dag].
Qed.

Theorem algorithm_2_holds : algorithm_2_statement algorithm_2_copies.
Proof.
  intros arities graph K sample Hdag Harities HK Hsample q.
  pose proof (add_k_are_cpts _ graph _ _ HK Harities Hsample) as Hq.
  split; [easy|]. split; [now apply joint_is_distribution|]. intros v a b.
  split; [apply add_k_cpts_row|]. unfold q, add_k_cpts. intros ->. autounfold with constants.
  simpl. f_equal; lra.
Qed.
