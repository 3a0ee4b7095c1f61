(* Sums over S_k in terms of sums over S_(k−1), and the two bounds that every recurrence uses. *)
From BnDegree.Proofs Require Export MassShift.

Lemma in_support_ext graph mask vars :
  is_ancestral graph vars -> depends_only_on vars (in_support vars graph mask).
Proof.
  intros Hvars x y H. apply eq_true_iff_eq. unfold in_support. rewrite !forallb_forall.
  assert (Hparents : forall v, In v vars ->
    project (parents graph v) x = project (parents graph v) y).
  { intros v Hv. apply project_ext. intros u Hu. now apply H, (ancestral_parents graph vars v). }
  split; intros Hall v Hv; generalize (Hall v Hv); now rewrite Hparents, H.
Qed.

Lemma in_support_update arities graph mask v earlier x b :
  is_initial_segment (length arities) graph (v :: earlier) -> In x (assignments arities earlier) ->
  in_support (v :: earlier) graph mask (update x v b) =
  in_support earlier graph mask x && mask v (project (parents graph v) x) b.
Proof.
  intros Hsegment Hx. unfold in_support at 1. simpl.
  destruct (segment_update _ _ v earlier x b Hsegment Hx) as [-> ->]. rewrite andb_comm. f_equal.
  apply initial_segment_ancestral in Hsegment as (Hnew & _ & Hearlier).
  apply (depends_only_on_update earlier (in_support earlier graph mask)); auto using in_support_ext.
Qed.

Section Support.
  Variables (arities : list nat) (graph : list (list nat)) (p q : cpt_family).
  Variable mask : support_mask.
  Notation is_segment := (is_initial_segment (length arities) graph).
  Notation support := (partial_support arities graph mask).
  Notation P vars := (partial_joint vars graph p).
  Notation Q vars := (partial_joint vars graph q).

  Lemma sum_support_cons v earlier (f : R -> R -> R) :
    is_segment (v :: earlier) ->
    sum (support (v :: earlier)) (fun y => f (P (v :: earlier) y) (Q (v :: earlier) y)) =
    sum (support earlier) (fun x =>
      let a := project (parents graph v) x in
      sum (states arities v) (fun b =>
        indicator (mask v a b) * f (P earlier x * p v a b) (Q earlier x * q v a b))).
  Proof.
    intro Hsegment. unfold partial_support. rewrite !sum_filter, sum_assignments_cons.
    apply sum_ext. intros x Hx. rewrite <- sum_scale. apply sum_ext. intros b _.
    rewrite (in_support_update arities), !(partial_joint_update arities), indicator_and by easy.
    ring.
  Qed.

  Lemma partial_chi2_nil : partial_chi2 arities graph p q mask [] = 0.
  Proof. cbn. field. Qed.

  Lemma partial_chi2_order order :
    is_topological_order (length arities) graph order ->
    partial_chi2 arities graph p q mask order =
    chi2 (filter (in_support (variables arities) graph mask) (cells arities))
      (joint arities graph p) (joint arities graph q).
  Proof.
    intro Horder. unfold partial_chi2, partial_support, chi2.
    rewrite !sum_filter, (sum_assignments_order _ graph) by easy. apply sum_ext. intros x _.
    rewrite !(partial_joint_order arities) by easy. f_equal. unfold in_support.
    rewrite !indicator_forallb.
    now apply product_permutation, (topological_order_permutation _ graph).
  Qed.

  Hypothesis Hq_pos : for_all_entries arities graph (fun v a b => mask v a b = true -> 0 < q v a b).

  Lemma partial_joint_pos vars x : is_segment vars -> In x (support vars) -> 0 < Q vars x.
  Proof.
    intros Hvars [[_ Hx]%(segment_assignment _ graph) Hkept]%filter_In; [|easy].
    apply product_pos. intros v Hv. apply Hq_pos.
    - now apply in_variables, (initial_segment_incl _ graph vars).
    - apply project_in_cells. intros u Hu.
      apply Hx, (ancestral_parents graph vars v); eauto using initial_segment_ancestral.
    - now apply in_states, Hx.
    - now apply (proj1 (forallb_forall _ _) Hkept).
  Qed.

  Lemma partial_chi2_nonneg vars : is_segment vars -> 0 <= partial_chi2 arities graph p q mask vars.
  Proof. intro Hvars. apply chi2_nonneg. intros x Hx. now apply Rlt_le, partial_joint_pos. Qed.

  Hypotheses (Hdag : is_dag (length arities) graph) (Hp : are_cpts arities graph p).
  Variables (v : nat) (earlier : list nat).
  Hypothesis Hsegment : is_segment (v :: earlier).
  Notation row x := (project (parents graph v) x).
  Notation row_mass := (parent_mass arities graph (joint arities graph p) v).

  Let Hearlier : is_segment earlier := proj1 (initial_segment_cons _ _ _ _ Hsegment).
  Let Hv : (v < length arities)%nat := proj1 (proj2 (initial_segment_cons _ _ _ _ Hsegment)).

  Lemma support_cell x :
    In x (support earlier) ->
    0 <= P earlier x /\ 0 < Q earlier x /\ In (row x) (configurations arities graph v).
  Proof.
    intro Hx. pose proof (proj1 (proj1 (filter_In _ _ _) Hx)). repeat split.
    - now apply (partial_joint_nonneg arities).
    - now apply partial_joint_pos.
    - now apply (segment_configuration _ _ v earlier).
  Qed.

  Lemma partial_chi2_cons :
    partial_chi2 arities graph p q mask (v :: earlier) =
    sum (support earlier) (fun x =>
      P earlier x ^ 2 / Q earlier x *
        kept_ratio (value arities v) (p v (row x)) (q v (row x)) (mask v (row x))
      - 2 * P earlier x * mass (states arities v) (p v (row x)) (mask v (row x))
      + Q earlier x * mass (states arities v) (q v (row x)) (mask v (row x))).
  Proof.
    unfold partial_chi2, chi2. rewrite (sum_support_cons _ _ (fun p q => (p - q) ^ 2 / q)) by easy.
    apply sum_ext. intros x (_ & HQ & Ha)%support_cell. unfold kept_ratio, mass. cbv zeta.
    rewrite <- !sum_scale, <- sum_minus, <- sum_plus. apply sum_ext. intros b Hb.
    generalize (Hq_pos v (row x) b Hv Ha Hb). cbv beta.
    destruct (mask v (row x) b); cbn [indicator]; intro H;
      [specialize (H eq_refl); field; lra | ring].
  Qed.

  Lemma mass_term_as_sum :
    mass_term arities graph p q mask v earlier =
    sum (support earlier) (fun x =>
      2 * P earlier x * (1 - mass (states arities v) (p v (row x)) (mask v (row x)))
      - Q earlier x * (1 - mass (states arities v) (q v (row x)) (mask v (row x)))).
  Proof.
    unfold mass_term, mass_balance. rewrite <- !sum_scale, <- !(sum_minus (support _)).
    rewrite (sum_support_cons _ _ (fun p q => 2 * p - q)), <- sum_minus by easy.
    apply sum_ext. intros x _. cbv zeta.
    rewrite (sum_ext _ _ (fun b =>
      2 * P earlier x * (indicator (mask v (row x) b) * p v (row x) b)
      - Q earlier x * (indicator (mask v (row x) b) * q v (row x) b))) by (intros; ring).
    rewrite sum_minus, !sum_scale. unfold mass. ring.
  Qed.

  (* The cells of S_(k−1) in the row a have a mass of at most P(a). *)
  Lemma sum_support_by_row g :
    (forall a, In a (configurations arities graph v) -> 0 <= g a) ->
    sum (support earlier) (fun x => P earlier x * g (row x)) <=
    sum (configurations arities graph v) (fun a => row_mass a * g a).
  Proof.
    intro Hg. rewrite <- sum_by_configuration, (sum_joint_segment _ _ _ Hp earlier); try easy.
    - unfold partial_support. rewrite sum_filter. apply sum_le. intros x Hx.
      assert (0 <= P earlier x * g (row x)).
      { apply Rmult_le_pos; [now apply (partial_joint_nonneg arities)|].
        now apply Hg, (segment_configuration _ _ v earlier). }
      destruct in_support; cbn [indicator]; lra.
    - pose proof (initial_segment_cons _ _ _ _ Hsegment) as (_ & _ & _ & Hparents).
      intros x y H. f_equal. apply project_ext. auto.
  Qed.

  Variable W : nat.
  Hypothesis HW : (cpt_size arities graph v <= W)%nat.

  Let Hsize : INR (length (configurations arities graph v)) * INR (value arities v) <= INR W.
  Proof. rewrite <- mult_INR. now apply le_INR. Qed.

  (* The mass of P that one step drops, if every dropped entry has P(a, b) ≤ limit. *)
  Lemma dropped_mass_bound limit :
    0 <= limit ->
    for_all_entries arities graph (fun v a b =>
      mask v a b = false -> family_mass arities graph (joint arities graph p) v a b <= limit) ->
    sum (support earlier) (fun x =>
      P earlier x * (1 - mass (states arities v) (p v (row x)) (mask v (row x)))) <= INR W * limit.
  Proof.
    intros Hlimit Hdropped. eapply Rle_trans.
    { apply (sum_support_by_row (fun a => 1 - mass (states arities v) (p v a) (mask v a))).
      intros a Ha. generalize (mass_le_1 _ _ (Hp v a Hv Ha) (mask v a)). lra. }
    eapply Rle_trans; [|apply Rmult_le_compat_r, Hsize; easy].
    rewrite Rmult_assoc. apply sum_le_const. intros a Ha.
    rewrite <- mass_negb by now apply Hp. unfold mass. rewrite <- sum_scale.
    rewrite <- (seq_length (value arities v) 0). apply sum_le_const. intros b Hb.
    generalize (Hdropped v a b Hv Ha Hb). cbv beta. rewrite family_mass_factorizes by easy.
    destruct (mask v a b); simpl; intro H; [|specialize (H eq_refl)]; lra.
  Qed.

  (* Lemma 4.4, for any bound [excess] on the rows' contributions. *)
  Lemma excess_bound tau beta excess :
    0 < tau -> 0 <= beta ->
    (forall a, In a (configurations arities graph v) ->
       excess a <= 0 \/
       (2 <= value arities v)%nat /\ tau <= row_mass a /\ excess a <= beta / row_mass a) ->
    sum (support earlier) (fun x => P earlier x ^ 2 / Q earlier x * excess (row x)) <=
    beta / tau * partial_chi2 arities graph p q mask earlier + INR W * beta.
  Proof.
    intros Htau Hbeta Hexcess. set (g a := Rmax 0 (excess a)).
    assert (Hg : forall a, In a (configurations arities graph v) ->
      g a <= beta / tau /\ 2 * (row_mass a * g a) <= INR (value arities v) * beta).
    { intros a Ha. unfold g. destruct (Rle_dec (excess a) 0) as [Hsign | Hsign].
      - rewrite Rmax_left, !Rmult_0_r by easy.
        split; [apply div_nonneg; lra | apply Rmult_le_pos; auto using pos_INR].
      - destruct (Hexcess a Ha) as [? | (Harity%le_INR & Hmass & Hbound%le_div_iff)]; try lra.
        rewrite Rmax_right, le_div_iff by lra. simpl in Harity.
        clear - Harity Hmass Hbound Hsign Hbeta. split; nra. }
    apply Rle_trans with (sum (support earlier) (fun x =>
      beta / tau * ((P earlier x - Q earlier x) ^ 2 / Q earlier x)
      + 2 * (P earlier x * g (row x)))).
    - apply sum_le. intros x (HP & HQ & [Hratio _]%Hg)%support_cell.
      pose proof (Rmax_l 0 (excess (row x)) : 0 <= g (row x)) as Hsign.
      eapply Rle_trans;
        [apply Rmult_le_compat_l, (Rmax_r 0); auto using div_nonneg, pow2_ge_0, Rlt_le|].
      fold (g (row x)). revert Hratio Hsign HP HQ.
      generalize (g (row x)) (P earlier x) (Q earlier x) (beta / tau). clear.
      intros e P Q ratio Hratio Hsign HP HQ.
      replace (P ^ 2 / Q) with ((P - Q) ^ 2 / Q + 2 * P - Q) by (field; lra).
      generalize (div_nonneg _ _ (pow2_ge_0 (P - Q)) (Rlt_le _ _ HQ)).
      generalize ((P - Q) ^ 2 / Q). intros. nra.
    - rewrite sum_plus, !sum_scale. apply Rplus_le_compat_l. eapply Rle_trans.
      { apply Rmult_le_compat_l, sum_support_by_row; [lra | intros; apply Rmax_l]. }
      eapply Rle_trans; [|apply Rmult_le_compat_r, Hsize; easy].
      rewrite <- sum_scale, Rmult_assoc. apply sum_le_const. apply Hg.
  Qed.
End Support.
