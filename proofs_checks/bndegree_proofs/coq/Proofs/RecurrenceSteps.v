(* One step of the recurrence, for Q and for the shifted Q̃. *)
From BnDegree.Proofs Require Export AddK RecurrenceSums.

Lemma family_mass_le_parent_mass arities graph p v a b :
  is_distribution (cells arities) p ->
  family_mass arities graph p v a b <= parent_mass arities graph p v a.
Proof. intro Hp. apply mass_le; [easy|]. now intros x _ [H _]%andb_prop. Qed.

(* A variable with one state is learned exactly. *)
Lemma row_chi2_cases arities graph p q v a :
  are_cpts arities graph p -> are_cpts arities graph q ->
  (v < length arities)%nat -> In a (configurations arities graph v) ->
  row_chi2 arities p q v a = 0 \/ (2 <= value arities v)%nat.
Proof.
  intros Hp Hq Hv Ha. generalize (Hp v a Hv Ha) (Hq v a Hv Ha). unfold row_chi2, states.
  destruct (value arities v) as [|[|s]];
    [now left | left; now apply chi2_single_state | right; lia].
Qed.

Lemma shift_mass_are_cpts arities graph q mask :
  (forall v, (v < length arities)%nat -> (1 <= value arities v)%nat) ->
  for_all_entries arities graph (fun v a b => 0 <= q v a b) ->
  are_cpts arities graph (shift_mass arities q mask).
Proof. intros Harities Hq v a Hv Ha. apply shift_row_is_distribution; auto. Qed.

Lemma are_cpts_arity_pos arities graph p v a :
  are_cpts arities graph p -> (v < length arities)%nat -> In a (configurations arities graph v) ->
  (1 <= value arities v)%nat.
Proof.
  intros Hp Hv Ha. destruct (Hp v a Hv Ha) as [_ Htotal]. unfold states in Htotal.
  destruct (value arities v); [simpl in Htotal; lra | lia].
Qed.

Definition nonzero_mask (q : cpt_family) : support_mask := fun v a b => Rltb 0 (q v a b).

Section Step.
  Variables (arities : list nat) (graph : list (list nat)) (p q : cpt_family).
  Variables (mask : support_mask) (v : nat) (earlier : list nat).
  Hypothesis Hdag : is_dag (length arities) graph.
  Hypotheses (Hp : are_cpts arities graph p) (Hq : are_cpts arities graph q).
  Hypothesis Hq_pos : for_all_entries arities graph (fun v a b => 0 < q v a b).
  Hypothesis Hsegment : is_initial_segment (length arities) graph (v :: earlier).
  Notation chi := (partial_chi2 arities graph p q mask).
  Notation entry_mass := (family_mass arities graph (joint arities graph p)).
  Notation row_mass := (parent_mass arities graph (joint arities graph p) v).

  Let Hv : (v < length arities)%nat := proj1 (proj2 (initial_segment_cons _ _ _ _ Hsegment)).

  Let Hkept_pos : for_all_entries arities graph (fun v a b => mask v a b = true -> 0 < q v a b).
  Proof. intros u a b Hu Ha Hb _. now apply Hq_pos. Qed.

  Let Hcell := support_cell arities graph p q mask Hkept_pos Hp v earlier Hsegment.

  Local Lemma empty_row_sum a f :
    has_kept_state arities mask v a = false ->
    sum (states arities v) (fun b => indicator (mask v a b) * f b) = 0.
  Proof. intro H. apply sum_zero. intros b Hb. rewrite (existsb_false _ _ H b Hb). simpl. ring. Qed.

  Lemma recurrence_split :
    chi (v :: earlier) <=
    chi earlier + row_term arities graph p q mask v earlier
    + mass_term arities graph p q mask v earlier.
  Proof.
    rewrite partial_chi2_cons, mass_term_as_sum by easy.
    unfold partial_chi2, chi2, row_term, row_term_over. rewrite <- !sum_plus.
    apply sum_le. intros x (HP & HQ & _)%Hcell. cbv zeta.
    destruct has_kept_state eqn:Hrow; cbn [indicator]; [right; field; lra|].
    unfold kept_ratio, mass. fold (states arities v). rewrite !empty_row_sum by easy.
    revert HQ. generalize (partial_joint earlier graph p x) (partial_joint earlier graph q x).
    clear. intros P Q HQ. replace ((P - Q) ^ 2 / Q) with (P ^ 2 / Q - 2 * P + Q) by (field; lra).
    generalize (div_nonneg _ _ (pow2_ge_0 P) (Rlt_le _ _ HQ)). lra.
  Qed.

  Variable W : nat.
  Hypothesis HW : (cpt_size arities graph v <= W)%nat.

  Lemma mass_term_bound tau :
    0 <= tau ->
    for_all_entries arities graph (fun v a b => mask v a b = false -> entry_mass v a b <= tau) ->
    mass_term arities graph p q mask v earlier <= 2 * INR W * tau.
  Proof.
    intros Htau Hdropped. rewrite mass_term_as_sum, Rmult_assoc by easy.
    eapply Rle_trans; [|apply Rmult_le_compat_l; [lra|]].
    2: now apply (dropped_mass_bound arities graph p mask Hdag Hp v earlier).
    rewrite <- sum_scale. apply sum_le. intros x (_ & HQ & Ha)%Hcell.
    generalize (mass_le_1 _ _ (Hq v _ Hv Ha) (mask v (project (parents graph v) x))).
    clear - HQ. nra.
  Qed.

  Variables tau beta : R.
  Hypotheses (Htau : 0 < tau) (Hbeta : 0 <= beta).
  Hypothesis Hkept :
    for_all_entries arities graph (fun v a b => mask v a b = true -> tau <= entry_mass v a b).

  Section Unshifted.
    Hypothesis Haccurate : are_kept_rows_accurate arities graph p q mask beta.

    Local Lemma kept_rows_bound excess :
      (forall a, In a (configurations arities graph v) -> excess a <= row_chi2 arities p q v a) ->
      sum (partial_support arities graph mask earlier) (fun x =>
        let a := project (parents graph v) x in
        partial_joint earlier graph p x ^ 2 / partial_joint earlier graph q x *
        (indicator (has_kept_state arities mask v a) * excess a))
      <= beta / tau * chi earlier + INR W * beta.
    Proof.
      intro Hexcess.
      apply (excess_bound arities graph p q mask Hkept_pos Hdag Hp v earlier Hsegment W HW tau beta
               (fun a => indicator (has_kept_state arities mask v a) * excess a)); try easy.
      intros a Ha. specialize (Hexcess a Ha).
      destruct has_kept_state eqn:Hrow; cbn [indicator]; [|left; lra].
      destruct (row_chi2_cases arities graph p q v a) as [Hzero | Harity]; try easy; [left; lra|].
      pose proof (Haccurate v a Hv Ha Hrow) as Hbound%Rleb_true.
      apply existsb_exists in Hrow as (b & Hb & Hmask). right. repeat split; [easy | | lra].
      eapply Rle_trans; [now apply (Hkept v a b)|].
      now apply family_mass_le_parent_mass, joint_is_distribution.
    Qed.

    Lemma row_term_bound :
      row_term arities graph p q mask v earlier <= beta / tau * chi earlier + INR W * beta.
    Proof.
      apply (kept_rows_bound (fun a =>
        -1 + kept_ratio (value arities v) (p v a) (q v a) (mask v a))).
      intros a Ha. rewrite Rplus_comm.
      apply kept_ratio_le_chi2; [now apply Hp | now apply Hq | intros; now apply Hq_pos].
    Qed.

    (* The kept states of a row contribute no more than all of its states. *)
    Lemma kept_row_step : chi (v :: earlier) <= (1 + beta / tau) * chi earlier + INR W * beta.
    Proof.
      rewrite Rmult_plus_distr_r, Rmult_1_l, Rplus_assoc.
      eapply Rle_trans;
        [|apply Rplus_le_compat_l, (kept_rows_bound (row_chi2 arities p q v)); intros; lra].
      unfold partial_chi2, chi2.
      rewrite (sum_support_cons _ _ _ _ _ _ _ (fun p q => (p - q) ^ 2 / q)), <- sum_plus by easy.
      apply sum_le. intros x (_ & HQ & Ha)%Hcell. cbv zeta. revert HQ Ha.
      generalize (partial_joint earlier graph p x) (partial_joint earlier graph q x)
        (project (parents graph v) x).
      intros P Q a HQ Ha. destruct has_kept_state eqn:Hrow; cbn [indicator].
      - apply Rle_trans with (sum (states arities v) (fun b =>
          P ^ 2 / Q * (p v a b ^ 2 / q v a b) - 2 * P * p v a b + Q * q v a b)).
        + apply sum_le. intros b Hb. pose proof (Hq_pos v a b Hv Ha Hb) as Hentry.
          cbv beta in Hentry.
          replace (P ^ 2 / Q * _ - _ + _) with ((P * p v a b - Q * q v a b) ^ 2 / (Q * q v a b))
            by (field; lra).
          rewrite <- Rmult_1_l. apply Rmult_le_compat_r; [|apply indicator_range].
          auto using div_nonneg, pow2_ge_0, Rlt_le, Rmult_lt_0_compat.
        + rewrite sum_plus, sum_minus, !sum_scale, (proj2 (Hp v a Hv Ha)), (proj2 (Hq v a Hv Ha)).
          unfold row_chi2, states. rewrite row_chi2_expansion;
            [right; field; lra | now apply Hp | now apply Hq | intros; now apply Hq_pos].
      - rewrite empty_row_sum by easy.
        generalize (div_nonneg _ _ (pow2_ge_0 (P - Q)) (Rlt_le _ _ HQ)). lra.
    Qed.
  End Unshifted.

  Let shifted := shift_mass arities q mask.

  Lemma shifted_dropped limit :
    for_all_entries arities graph (fun v a b => mask v a b = false -> entry_mass v a b <= limit) ->
    for_all_entries arities graph (fun v a b =>
      nonzero_mask shifted v a b = false -> entry_mass v a b <= limit).
  Proof.
    intros Hdropped u a b Hu Ha Hb Hzero%Rltb_false. apply Hdropped; try easy.
    apply not_true_is_false. intro Hmask. apply (Rle_not_lt _ _ Hzero).
    apply Rlt_le_trans with (q u a b); [now apply Hq_pos|].
    apply shift_row_kept; [now apply Hq | intros; now apply Hq_pos | easy | easy].
  Qed.

  (* A row with two kept states has P(a) ≥ 2τ and is accurate; any other is a point mass. *)
  Lemma shifted_step limit :
    0 <= limit ->
    for_all_entries arities graph (fun v a b => mask v a b = false -> entry_mass v a b <= limit) ->
    (forall a, In a (configurations arities graph v) -> 2 * tau <= row_mass a ->
       is_row_accurate arities graph p q beta v a = true) ->
    let chi := partial_chi2 arities graph p shifted (nonzero_mask shifted) in
    chi (v :: earlier) <= (1 + beta / (2 * tau)) * chi earlier + INR W * (beta + 2 * limit).
  Proof.
    intros Hlimit Hdropped%shifted_dropped Haccurate. cbv zeta.
    set (kept := nonzero_mask shifted) in *.
    assert (Hpos :
      for_all_entries arities graph (fun v a b => kept v a b = true -> 0 < shifted v a b))
      by now intros u a b _ _ _ H%Rltb_true.
    set (excess a := kept_ratio (value arities v) (p v a) (shifted v a) (kept v a) - 1).
    pose proof (dropped_mass_bound arities graph p kept Hdag Hp v earlier Hsegment W HW limit
                  Hlimit Hdropped) as Hlost.
    unshelve epose proof (excess_bound arities graph p shifted kept Hpos Hdag Hp v earlier Hsegment
                            W HW (2 * tau) beta excess ltac:(lra) Hbeta _) as Hrows.
    - intros a Ha.
      destruct (shifted_ratio_cases (value arities v) (p v a) (q v a) (mask v a))
        as [Hpoint | (Hratio & b & c & Hb & Hc & Hne & Hb_kept & Hc_kept)];
        [now apply Hp | now apply Hq | intros; now apply Hq_pos
        | left; now apply Rle_minus | right].
      assert (Hmass : 2 * tau <= row_mass a).
      { rewrite <- parent_mass_sum by easy.
        eapply Rle_trans; [|apply (two_terms_le_sum _ _ b c); try easy].
        - generalize (Hkept v a b Hv Ha Hb Hb_kept) (Hkept v a c Hv Ha Hc Hc_kept). lra.
        - intros. now apply mass_nonneg, joint_is_distribution. }
      repeat split; [apply in_seq in Hb, Hc; lia | easy|].
      eapply Rle_trans; [exact Hratio | now apply Rleb_true, Haccurate].
    - match type of Hrows with ?rows <= _ => match type of Hlost with ?lost <= _ =>
        replace (partial_chi2 arities graph p shifted kept (v :: earlier))
          with (partial_chi2 arities graph p shifted kept earlier + rows + 2 * lost); [lra|]
      end end.
      rewrite partial_chi2_cons by easy. unfold partial_chi2, chi2.
      rewrite <- sum_scale, <- !sum_plus. apply sum_ext.
      intros x (_ & HQ & Ha)%(support_cell arities graph p shifted kept Hpos Hp v earlier Hsegment).
      replace (mass _ (shifted _ _) _) with 1; [unfold excess; field; lra|].
      symmetry. apply mass_positive_part, shift_row_is_distribution; [|now apply Hq].
      eapply are_cpts_arity_pos; eauto.
  Qed.
End Step.
