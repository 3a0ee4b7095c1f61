(* The claims of section 4.5, and Theorem 4.1 for the library's constants. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Enclosures.
From BnDegree.Proofs Require Import Learner TwoBits.
From BnDegree.Statements Require Export Recurrence.

Theorem chi2_expansion_holds : chi2_expansion_statement chi2_expansion_two.
Proof.
  intros A space p q support Hq. rewrite chi2_expansion.
  - unfold mass. rewrite <- !sum_filter. autounfold with constants. lra.
  - apply is_dominated_of_pos. intros x [Hx Hsupport]%filter_In. auto.
Qed.

Theorem eq_4_11_holds : eq_4_11_statement eq_4_11_factor.
Proof.
  intros arities graph p q tau W v earlier ((Hdag & Hp & Hq & Hq_pos) & _ & Hsegment & _) mask chi.
  eapply Rle_trans; [now apply recurrence_split | unfold chi; autounfold with constants; lra].
Qed.

Lemma arc_recurrence_step p root given_zero given_one :
  are_cpts two_bits one_arc p -> 0 < root < 1 -> 0 < given_zero < 1 -> 0 < given_one < 1 ->
  is_recurrence_step two_bits one_arc p (arc_cpts root given_zero given_one) (1 / 32) 4 1 [0%nat].
Proof.
  intros. split; [now apply arc_network_pair|]. split; [lra|].
  split; [exists []; apply one_arc_order | cbn; lia].
Qed.

(* P(X_0 = 1) = τ, X_1 = 1 whenever X_0 = 1, and Q = P but for Q(1 | 1) = 1/4. *)
Theorem eq_4_11_printed_is_false : ~ eq_4_11_printed_statement.
Proof.
  intro H.
  unshelve epose proof (H _ _ _ _ _ _ _ _
    (arc_recurrence_step (arc_cpts (1 / 32) (1 / 2) 1) (1 / 32) (1 / 2) (1 / 4) _ _ _ _)) as Hsplit;
    [apply arc_cpts_are_cpts; lra | lra | lra | lra|].
  revert Hsplit. cbv zeta.
  unfold partial_chi2, chi2, row_term_over, mass_term, mass_balance, partial_support.
  rewrite !sum_filter. evaluate_reals. lra.
Qed.

Theorem lemma_4_3_general factor : 2 <= factor -> lemma_4_3_statement factor.
Proof.
  intros Hfactor arities graph p q tau W v earlier
    ((Hdag & Hp & Hq & Hq_pos) & Htau & Hsegment & HW).
  apply Rle_trans with (2 * INR W * tau); [|auto using Rmult_le_compat_r, pos_INR, Rlt_le].
  apply mass_term_bound; auto using Rlt_le. intros u a b _ _ _ H%Rleb_false. lra.
Qed.

Theorem lemma_4_3_holds : lemma_4_3_statement lemma_4_3_factor.
Proof. apply lemma_4_3_general. autounfold with constants. lra. Qed.

Lemma threshold_mask_kept arities graph p tau :
  for_all_entries arities graph (fun v a b =>
    threshold_mask arities graph p tau v a b = true -> tau <= family_mass arities graph p v a b).
Proof. intros v a b _ _ _. apply Rleb_true. Qed.

Lemma le_scaled factor W x : 1 <= factor -> 0 <= x -> INR W * x <= factor * INR W * x.
Proof. intros Hfactor Hx. generalize (Rmult_le_pos _ _ (pos_INR W) Hx). nra. Qed.

Theorem lemma_4_4_general factor : 1 <= factor -> lemma_4_4_statement factor.
Proof.
  intros Hfactor arities graph p q tau beta W v earlier
    ((Hdag & Hp & Hq & Hq_pos) & Htau & Hsegment & HW) Hbeta mask Hrows.
  eapply Rle_trans; [|now apply Rplus_le_compat_l, le_scaled].
  apply row_term_bound; try easy. apply threshold_mask_kept.
Qed.

Theorem lemma_4_4_holds : lemma_4_4_statement lemma_4_4_factor.
Proof. apply lemma_4_4_general. autounfold with constants. lra. Qed.

(* The paper's argument: equation 4.11 with Lemmas 4.3 and 4.4. *)
Theorem eq_4_12_general factor : 1 <= factor -> eq_4_12_statement factor.
Proof.
  intros Hfactor arities graph p q tau beta W v earlier Hstep Hbeta mask chi Hrows.
  pose proof (lemma_4_3_general 2 (Rle_refl _) _ _ _ _ _ _ _ _ Hstep) as Hmass_term.
  pose proof (lemma_4_4_general 1 (Rle_refl _) _ _ _ _ _ _ _ _ _ Hstep Hbeta Hrows) as Hrow_term.
  destruct Hstep as ((Hdag & Hp & Hq & Hq_pos) & Htau & Hsegment & _).
  pose proof (le_scaled factor W (beta + 2 * tau) Hfactor ltac:(lra)).
  eapply Rle_trans; [now apply recurrence_split|]. unfold chi, mask. cbv zeta in Hmass_term. lra.
Qed.

Theorem eq_4_12_holds : eq_4_12_statement eq_4_12_factor.
Proof. apply eq_4_12_general. autounfold with constants. lra. Qed.

Theorem kept_row_recurrence_general factor : 1 <= factor -> kept_row_recurrence_statement factor.
Proof.
  intros Hfactor arities graph p q tau beta W v earlier
    ((Hdag & Hp & Hq & Hq_pos) & Htau & Hsegment & HW) Hbeta mask chi Hrows.
  eapply Rle_trans; [|now apply Rplus_le_compat_l, le_scaled].
  apply kept_row_step; try easy. apply threshold_mask_kept.
Qed.

Theorem kept_row_recurrence_holds : kept_row_recurrence_statement kept_row_recurrence_factor.
Proof. apply kept_row_recurrence_general. autounfold with constants. lra. Qed.

(* Q differs from P, every entry is kept, and β = τ/n. *)
Example recurrence_instance :
  exists arities graph p q tau W v earlier,
    is_recurrence_step arities graph p q tau W v earlier /\
    are_kept_rows_accurate arities graph p q
      (threshold_mask arities graph (joint arities graph p) tau) (tau / INR (length arities)).
Proof.
  exists two_bits, one_arc, (arc_cpts (1 / 2) (1 / 4) (3 / 4)),
    (arc_cpts (1 / 2) (3 / 10) (7 / 10)),
    (1 / 32), 4%nat, 1%nat, [0%nat].
  split; [apply arc_recurrence_step; [apply arc_cpts_are_cpts|..]; lra|].
  intros v a Hv Ha _. destruct_row v Hv Ha; now evaluate_reals.
Qed.

Theorem learning_rows_general factor : 4 <= factor -> learning_rows_statement factor.
Proof.
  intros Hfactor d n c c' epsilon L m Hn Hc Hc' Hepsilon HL Hm.
  assert (Hpower : 0 < 2 ^ d) by (apply pow_lt; lra).
  set (unit := c' / c * 2 ^ d * n ^ 2 * L / epsilon ^ 2) in Hm.
  assert (Hunit : 0 < unit).
  { apply Rdiv_lt_0_compat; [|now apply pow_lt].
    auto 6 using Rmult_lt_0_compat, Rdiv_lt_0_compat, pow_lt. }
  assert (Hrows : 4 * unit <= m) by (clear - Hm Hunit Hfactor; nra).
  apply Rle_trans with (4 * unit / m / n).
  - right. rewrite pow_add. assert (0 < m) by lra. unfold unit. field. lra.
  - apply Rmult_le_compat_r; [auto using Rlt_le, Rinv_0_lt_compat | apply div_le_iff; lra].
Qed.

Theorem learning_rows_holds : learning_rows_statement learning_rows_factor.
Proof. apply learning_rows_general. autounfold with constants. lra. Qed.

Lemma lemma_4_1_deterministic arities graph s W p q tau :
  let n := INR (length arities) in
  let mask := threshold_mask arities graph (joint arities graph p) tau in
  let chi := partial_chi2 arities graph p q mask in
  is_bounded_dag arities graph s W -> 0 < tau -> is_network_pair arities graph p q ->
  are_kept_rows_accurate arities graph p q mask (tau / n) ->
  (forall v earlier, is_initial_segment (length arities) graph (v :: earlier) ->
     chi (v :: earlier) <= (1 + 1 / n) * chi earlier + 3 * (INR W * n * tau) / n) /\
  chi2 (filter (in_support (variables arities) graph mask) (cells arities))
    (joint arities graph p) (joint arities graph q) <= 18 / 5 * (INR W * n * tau).
Proof.
  intros n mask chi Hgraph Htau Hpair Hrows.
  pose proof (bounded_dag_counts _ _ _ _ Hgraph) as (Hn & HW & _). fold n in Hn.
  assert (Hunit : 0 <= INR W * n * tau) by (repeat apply Rmult_le_pos; lra).
  assert (Hrate : 0 <= 1 / n <= 1) by (split; [apply div_nonneg | apply div_le_iff]; lra).
  assert (Hstep : forall v earlier, is_initial_segment (length arities) graph (v :: earlier) ->
    chi (v :: earlier) <= (1 + 1 / n) * chi earlier + INR W * n * tau * (2 + 1 / n) * (1 / n)).
  { intros v earlier Hsegment. pose proof (initial_segment_cons _ _ _ _ Hsegment) as (_ & Hv & _).
    eapply Rle_trans.
    - apply (eq_4_12_general 1 (Rle_refl _) arities graph p q tau (tau / n) W v earlier);
        [|apply div_nonneg; lra | easy].
      do 3 (split; [easy|]). now apply Hgraph.
    - right. fold mask chi. field. lra. }
  split.
  - intros v earlier H%Hstep. eapply Rle_trans; [exact H | apply Rplus_le_compat_l].
    apply Rle_trans with (INR W * n * tau * 3 * (1 / n)); [|lra].
    apply Rmult_le_compat_r, Rmult_le_compat_l; lra.
  - destruct (proj2 (proj1 Hgraph)) as [order Horder].
    rewrite <- (partial_chi2_order _ _ _ _ _ order Horder).
    eapply Rle_trans;
      [apply (solve_recurrence _ _ chi _ _ _ (proj1 Hrate) (partial_chi2_nil _ _ _ _ _) Hstep
        Horder)|].
    generalize (Rmult_le_compat_r _ _ _ Hunit (compound_growth_unshifted _ Hn)). fold n. lra.
Qed.

Theorem lemma_4_1_general factor add_k failure :
  18 / 5 <= factor -> 19 / 8 <= add_k -> 0 < failure <= 1 ->
  lemma_4_1_statement factor add_k failure.
Proof.
  intros Hfactor Hadd_k Hfailure arities graph s W cpts tau n p mask unit error Hgraph Hcpts Htau.
  pose proof (bounded_dag_counts _ _ _ _ Hgraph) as (Hn & HW & Hs). fold n in Hn.
  apply (Rmult_le_compat_r unit) in Hfactor; [|repeat apply Rmult_le_pos; lra].
  pose proof (fun q => lemma_4_1_deterministic _ _ _ _ cpts q tau Hgraph Htau) as Hbound. split.
  - intros q Hpair Hrows. destruct (Hbound q Hpair Hrows) as [Hstep Hfinal].
    split; [easy | now apply (Rle_trans _ _ _ Hfinal)].
  - intros m K Hlog Hm. pose proof (proj1 Hgraph) as Hdag.
    pose proof (joint_is_distribution _ _ _ Hcpts Hdag) as Hp.
    assert (HK : 0 < K).
    { eapply Rlt_le_trans; [apply ln_ratio_pos | exact Hlog].
      generalize (bounded_dag_entry_count _ _ _ _ Hgraph). fold n. lra. }
    assert (Hbeta : 0 < tau / n) by (apply Rdiv_lt_0_compat; lra).
    pose proof (learning_failure_bound _ _ _ Hdag Hcpts s W m K (tau / n) tau add_k failure Hgraph
      Hadd_k Hfailure Hbeta Hlog Hm Htau
      (heavy_row_mean _ _ n _ _ _ tau Hadd_k Hs HK Hm ltac:(right; field; lra))) as Hrows.
    eapply Rle_trans; [apply Rplus_le_compat_l, Ropp_le_contravar, Hrows|].
    fold (Rminus 1). eapply Rle_trans; [right; symmetry; now apply probability_negb|].
    apply probability_le; [easy|]. intros sample [_ Hsample] Hnone%negb_true_iff.
    apply Rleb_true. eapply Rle_trans; [apply Hbound | exact Hfactor].
    + do 2 (split; [easy|]). split; [|now apply add_k_cpts_pos].
      apply add_k_are_cpts; [easy | apply (bounded_dag_arity _ _ _ _ Hgraph) | easy].
    + intros v a Hv Ha (b & _ & Hentry%Rleb_true)%existsb_exists.
      apply (accurate_row _ _ _ _ _ _ _ _ Hnone Hv Ha), (Rle_trans _ _ _ Hentry).
      now apply family_mass_le_parent_mass.
Qed.

Theorem lemma_4_1_holds : lemma_4_1_statement lemma_4_1_factor add_k_factor learning_failure.
Proof. apply lemma_4_1_general; autounfold with constants; lra. Qed.

Example lemma_4_1_instance :
  exists arities graph s W cpts tau m K,
    let n := INR (length arities) in
    is_bounded_dag arities graph s W /\ are_cpts arities graph cpts /\ 0 < tau /\
    ln (3 * (INR W * n) / learning_failure) <= K /\
    2 * add_k_factor * (INR s - 1) * K <= INR m * (tau / n).
Proof.
  exists two_bits, one_arc, 2%nat, 4%nat, (arc_cpts (1 / 2) (1 / 4) (3 / 4)), (1 / 32).
  eexists (ceiling (_ / _)), _. split; [apply one_arc_is_bounded|].
  split; [apply arc_cpts_are_cpts; lra|]. split; [lra|]. split; [apply Rle_refl|].
  apply div_le_iff, le_ceiling. simpl. lra.
Qed.

Lemma library_learner_constants :
  are_valid_learner_constants add_k_factor support_factor support_failure learning_failure.
Proof. unfold are_valid_learner_constants. autounfold with constants. lra. Qed.

Theorem theorem_4_1_holds :
  theorem_4_1_statement add_k_factor mass_factor support_factor support_failure learning_failure
    chi2_factor.
Proof.
  apply theorem_4_1_general; [apply library_learner_constants|].
  autounfold with constants. generalize exp_1_bounds. lra.
Qed.

(* The library's own plan meets the hypotheses. *)
Example theorem_4_1_instance :
  exists arities graph s W epsilon plan p,
    let n := INR (length arities) in
    is_bounded_dag arities graph s W /\
    is_sufficient_plan add_k_factor support_factor support_failure learning_failure
      s (INR W * n) plan /\
    plan_threshold plan = mass_factor * epsilon ^ 2 / (INR W * n) /\
    plan_row_error plan <= 2 * plan_threshold plan / n /\ is_markov arities graph p.
Proof.
  set (tau := mass_factor * (1 / 2) ^ 2 / (INR 4 * INR 2)).
  exists two_bits, one_arc, 2%nat, 4%nat, (1 / 2),
    (plan_learner add_k_factor support_factor support_failure learning_failure 2 (INR 4 * INR 2)
       tau (2 * tau / INR 2)),
    (joint two_bits one_arc (arc_cpts (1 / 2) (1 / 4) (3 / 4))).
  split; [apply one_arc_is_bounded|].
  split; [apply plan_learner_sufficient; unfold tau; autounfold with constants; simpl; lra|].
  split; [easy|]. split; [now right | apply joint_is_markov, arc_cpts_are_cpts; lra].
Qed.
