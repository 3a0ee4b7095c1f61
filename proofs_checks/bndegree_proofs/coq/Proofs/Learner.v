(* Theorem 4.1, and the learner without the mass shift, for all valid constants. *)
From BnDegree.Proofs Require Export CompoundGrowth LearnerEvents.
From BnDegree.Statements Require Export Learner.

Lemma plan_learner_sufficient add_k_factor support_factor support_failure learning_failure s F tau
    beta :
  0 <= support_factor -> 0 < tau -> 0 < beta ->
  is_sufficient_plan add_k_factor support_factor support_failure learning_failure s F
    (plan_learner add_k_factor support_factor support_failure learning_failure s F tau beta).
Proof.
  intros Hfactor Htau Hbeta. repeat split; simpl; auto using le_ceiling.
  - eapply Rle_trans; [apply Rmult_le_compat_l, le_ceiling; easy|].
    apply div_le_iff, le_ceiling. easy.
  - apply div_le_iff, le_ceiling. easy.
Qed.

Lemma growth_le rate tau beta chi :
  0 < tau -> beta <= rate * tau -> 0 <= chi -> (1 + beta / tau) * chi <= (1 + rate) * chi.
Proof. intros Htau Hrate%div_le_iff Hchi; [apply Rmult_le_compat_r; lra | easy]. Qed.

Lemma is_positive_joint arities graph q x :
  is_dag (length arities) graph -> are_cpts arities graph q -> In x (cells arities) ->
  is_positive (joint arities graph q) x = in_support (variables arities) graph (nonzero_mask q) x.
Proof.
  intros Hdag Hq Hx. apply eq_true_iff_eq. unfold is_positive, in_support, nonzero_mask.
  rewrite Rltb_true, forallb_forall. split.
  - intros Hpos v Hv. apply Rltb_true. pose proof (proj1 (in_variables _ _) Hv) as Hlt.
    destruct (proj1 (Hq v _ Hlt (project_in_configurations _ _ v x Hdag Hx)) _
                (value_in_states _ x v Hx Hlt)) as [H | Hzero]; [easy|].
    unfold joint, partial_joint in Hpos. rewrite (product_zero _ _ v) in Hpos by easy. lra.
  - intro H. apply product_pos. intros v Hv. now apply Rltb_true, H.
Qed.

Lemma is_close_on_ext arities p1 p2 q support1 support2 missing_mass error :
  (forall x, In x (cells arities) -> p1 x = p2 x) ->
  (forall x, In x (cells arities) -> support1 x = support2 x) ->
  is_close_on arities p1 q support1 missing_mass error =
  is_close_on arities p2 q support2 missing_mass error.
Proof.
  intros Hp Hsupport. unfold is_close_on, mass, chi2. rewrite !sum_filter.
  do 2 f_equal; apply sum_ext; intros x Hx; now rewrite Hp, Hsupport.
Qed.

Section Deterministic.
  Variables (arities : list nat) (graph : list (list nat)) (s W : nat) (p q : cpt_family).
  Variables (mask : support_mask) (tau beta : R).
  Notation n := (INR (length arities)).
  Hypothesis Hgraph : is_bounded_dag arities graph s W.
  Hypotheses (Hp : are_cpts arities graph p) (Hq : are_cpts arities graph q).
  Hypothesis Hq_pos : for_all_entries arities graph (fun v a b => 0 < q v a b).
  Hypotheses (Htau : 0 < tau) (Hbeta : 0 <= beta).
  Hypothesis Hmask : is_sandwiched arities graph (joint arities graph p) tau mask.

  Let Hdag : is_dag (length arities) graph := proj1 Hgraph.
  Let Hjoint := joint_is_distribution _ _ _ Hp Hdag.
  Let Hsize := bounded_dag_size _ _ _ _ Hgraph.
  Let Hcounts := bounded_dag_counts _ _ _ _ Hgraph.
  Let Hdropped := sandwiched_dropped _ _ _ _ _ Hmask.

  Let Hkept : for_all_entries arities graph (fun v a b =>
    mask v a b = true -> tau <= family_mass arities graph (joint arities graph p) v a b).
  Proof. intros v a b Hv Ha Hb. now apply Hmask. Qed.

  Lemma kept_rows_accurate :
    has_inaccurate_row arities graph p q tau beta = false ->
    are_kept_rows_accurate arities graph p q mask beta.
  Proof.
    intros Hrows v a Hv Ha (b & Hb & Hentry)%existsb_exists.
    apply (accurate_row _ _ _ _ _ _ _ _ Hrows Hv Ha).
    generalize (Hkept v a b Hv Ha Hb Hentry) (family_mass_le_parent_mass _ graph _ v a b Hjoint).
    lra.
  Qed.

  Lemma unshifted_is_close :
    beta <= tau / n -> has_inaccurate_row arities graph p q tau beta = false ->
    is_close_on arities (joint arities graph p) (joint arities graph q)
      (in_support (variables arities) graph mask)
      (4 * (INR W * n) * tau) ((exp 1 - 1) * (INR W * n) * beta) = true.
  Proof.
    intros Hsmall Hrows. apply andb_true_intro. split; apply Rleb_true.
    { eapply Rle_trans; [|apply (support_mass_bound _ _ _ Hjoint W mask (4 * tau)); auto]; lra. }
    destruct (proj2 Hdag) as [order Horder]. rewrite <- (partial_chi2_order _ _ _ _ _ order Horder).
    eapply Rle_trans.
    - apply (solve_recurrence (length arities) graph _ (1 / n) (INR W * n * beta));
        [apply div_nonneg; lra | apply partial_chi2_nil | | easy].
      intros v earlier Hsegment. destruct (initial_segment_cons _ _ _ _ Hsegment) as (? & Hv & _).
      eapply Rle_trans.
      + apply (kept_row_step _ _ _ _ _ _ _ Hdag Hp Hq Hq_pos Hsegment W (Hsize v Hv) tau beta Htau
                 Hbeta Hkept (kept_rows_accurate Hrows)).
      + apply Rplus_le_compat; [|right; field; lra].
        apply growth_le; [easy | lra|].
        apply partial_chi2_nonneg; [|easy]. intros u a b Hu Ha Hb _. now apply Hq_pos.
    - rewrite (Rmult_assoc (exp 1 - 1)), (Rmult_comm (exp 1 - 1)).
      apply Rmult_le_compat_l; [repeat apply Rmult_le_pos; lra|].
      apply Rplus_le_compat_r, compound_growth_le_e. lra.
  Qed.

  Lemma shifted_is_close g :
    0 < g -> beta <= 2 * g * tau / n ->
    has_inaccurate_row arities graph p q (2 * tau) beta = false ->
    let shifted := joint arities graph (shift_mass arities q mask) in
    is_close_on arities (joint arities graph p) shifted (is_positive shifted)
      (4 * (INR W * n * tau))
      (((1 + g / n) ^ length arities - 1) / g * (8 + 2 * g / n) * (INR W * n * tau)) = true.
  Proof.
    intros Hg Hsmall Hrows. cbv zeta. set (shifted := shift_mass arities q mask).
    assert (Hshifted : are_cpts arities graph shifted).
    { apply shift_mass_are_cpts; [apply (bounded_dag_arity _ _ _ _ Hgraph)|].
      intros v a b Hv Ha Hb. now apply Hq. }
    rewrite (is_close_on_ext _ _ (joint arities graph p) _ _ _ _ _ (fun _ _ => eq_refl)
               (fun x => is_positive_joint _ _ _ x Hdag Hshifted)).
    apply andb_true_intro. split; apply Rleb_true.
    { eapply Rle_trans; [|apply (support_mass_bound _ _ _ Hjoint W _ (4 * tau)); auto]; try lra.
      now apply shifted_dropped. }
    destruct (proj2 Hdag) as [order Horder]. rewrite <- (partial_chi2_order _ _ _ _ _ order Horder).
    eapply Rle_trans.
    - apply (solve_recurrence (length arities) graph _ (g / n)
               (INR W * n * tau * (8 + 2 * g / n) / g));
        [apply div_nonneg; lra | apply partial_chi2_nil | | easy].
      intros v earlier Hsegment. destruct (initial_segment_cons _ _ _ _ Hsegment) as (? & Hv & _).
      eapply Rle_trans.
      + apply (shifted_step _ _ _ _ _ _ _ Hdag Hp Hq Hq_pos Hsegment W (Hsize v Hv) tau beta Htau
                 Hbeta Hkept (4 * tau)); [lra | easy|].
        intros a Ha. apply (accurate_row _ _ _ _ _ _ _ _ Hrows Hv Ha).
      + apply Rplus_le_compat.
        * apply growth_le; [lra | lra|].
          apply partial_chi2_nonneg; [|easy]. now intros u a b _ _ _ Hpos%Rltb_true.
        * apply Rle_trans with (INR W * (2 * g * tau / n + 8 * tau)); [|right; field; lra].
          apply Rmult_le_compat_l; lra.
    - lra.
  Qed.
End Deterministic.

Section Probability.
  Variables add_k_factor support_factor support_failure learning_failure : R.
  Hypothesis Hconstants :
    are_valid_learner_constants add_k_factor support_factor support_failure learning_failure.
  Notation is_sufficient :=
    (is_sufficient_plan add_k_factor support_factor support_failure learning_failure).

  Lemma plan_smoothing_pos s F plan : 1 <= F -> is_sufficient s F plan -> 0 < plan_smoothing plan.
  Proof.
    intros HF (_ & _ & HK & _). destruct Hconstants as (_ & _ & _ & Hfailure).
    eapply Rlt_le_trans; [apply ln_ratio_pos | exact HK]. lra.
  Qed.

  (* The two samples are independent, so their failure probabilities add. *)
  Lemma learner_succeeds arities graph s W plan cpts p minimum_mass event :
    let n := INR (length arities) in
    is_bounded_dag arities graph s W -> is_sufficient s (INR W * n) plan ->
    are_cpts arities graph cpts ->
    (forall x, In x (cells arities) -> p x = joint arities graph cpts x) ->
    0 < minimum_mass ->
    (2 <= n -> 8 * plan_smoothing plan <= INR (learning_row_count plan) * minimum_mass) ->
    (forall support_sample learning_sample,
       let q := add_k_cpts arities graph (plan_smoothing plan) learning_sample in
       are_cpts arities graph q -> for_all_entries arities graph (fun v a b => 0 < q v a b) ->
       is_sandwiched arities graph (joint arities graph cpts) (plan_threshold plan)
         (frequent_mask graph (plan_threshold plan) support_sample) ->
       has_inaccurate_row arities graph cpts q minimum_mass (plan_row_error plan) = false ->
       event support_sample learning_sample = true) ->
    1 - support_failure - learning_failure <= learner_probability arities p plan event.
  Proof.
    intros n Hgraph Hplan Hcpts Hp Hminimum Hmean Hevent.
    pose proof (plan_smoothing_pos _ _ _ (bounded_dag_entry_count _ _ _ _ Hgraph) Hplan) as HK.
    destruct Hconstants as (Hadd_k & Hfactor & Hsupport & Hlearning).
    destruct Hplan as (Htau & Hbeta & Hsmoothing & Hsupport_rows & Hlearning_rows).
    pose proof (joint_is_distribution _ _ _ Hcpts (proj1 Hgraph)) as Hjoint.
    unfold learner_probability. rewrite (expectation_ext_distribution _ _ _ _ Hp).
    set (P := joint arities graph cpts) in *.
    rewrite (expectation_ext _ _ _ _ (fun first => 1 - probability (cells arities) P
               (learning_row_count plan) (fun second => negb (event first second)))).
    2: { intro. rewrite probability_negb by easy. unfold probability.
         rewrite (expectation_ext_distribution _ _ _ _ Hp). ring. }
    rewrite expectation_minus, expectation_const by easy.
    match goal with |- _ <= 1 - ?failure =>
      enough (failure <= support_failure + learning_failure) by lra end.
    eapply Rle_trans; [|apply Rplus_le_compat_r, (support_failure_bound _ graph _ Hjoint s W _ _ _ _
                                                   Hgraph Htau Hfactor Hsupport Hsupport_rows)].
    apply expectation_le_failure; [easy | lra | intros; now apply probability_range|].
    intros first _ Hmask%frequent_mask_sandwiched.
    eapply Rle_trans;
      [|apply (learning_failure_bound _ _ _ (proj1 Hgraph) Hcpts s W _ _ _ _ _ _ Hgraph
                                 Hadd_k Hlearning Hbeta Hsmoothing Hlearning_rows Hminimum Hmean)].
    apply probability_le; [easy|]. intros second [_ Hsecond] Hfailed.
    apply not_false_is_true. intro Hrows. rewrite Hevent in Hfailed; try easy.
    - apply add_k_are_cpts; [easy | apply (bounded_dag_arity _ _ _ _ Hgraph) | easy].
    - now apply add_k_cpts_pos.
  Qed.

  Lemma plan_heavy_row_mean arities graph s W plan minimum_mass :
    let n := INR (length arities) in
    is_bounded_dag arities graph s W -> is_sufficient s (INR W * n) plan ->
    plan_row_error plan <= minimum_mass / n ->
    2 <= n -> 8 * plan_smoothing plan <= INR (learning_row_count plan) * minimum_mass.
  Proof.
    intros n Hgraph Hplan Hbeta Hn. apply le_div_iff in Hbeta; [|lra].
    apply (heavy_row_mean add_k_factor (INR s) n _ _ (plan_row_error plan)); try lra.
    - apply Hconstants.
    - apply (bounded_dag_counts _ _ _ _ Hgraph).
    - apply (plan_smoothing_pos _ _ _ (bounded_dag_entry_count _ _ _ _ Hgraph) Hplan).
    - apply Hplan.
  Qed.

  Theorem shifted_learner_general :
    shifted_learner_statement add_k_factor support_factor support_failure learning_failure.
  Proof.
    intros arities graph s W g plan n unit Hgraph Hplan Hg Hbeta Hmean p (cpts & Hcpts & Hp).
    pose proof Hplan as (Htau & Hbeta_pos & _).
    apply (learner_succeeds _ graph s W plan cpts p (2 * plan_threshold plan));
      try easy; [lra | intros H%Hmean; lra|].
    intros first second q Hq Hq_pos Hmask Hrows. cbv zeta.
    rewrite (is_close_on_ext _ _ _ _ _ _ _ _ Hp (fun _ _ => eq_refl)).
    apply (shifted_is_close _ _ s W cpts q _ _ (plan_row_error plan)); auto using Rlt_le.
  Qed.

  Theorem theorem_4_1_general mass_factor chi2_factor :
    8 * (exp 1 - 1) <= chi2_factor ->
    theorem_4_1_statement add_k_factor mass_factor support_factor support_failure learning_failure
      chi2_factor.
  Proof.
    intros Hfactor arities graph s W epsilon plan n Hgraph Hplan Htau Hbeta.
    pose proof (plan_smoothing_pos _ _ _ (bounded_dag_entry_count _ _ _ _ Hgraph) Hplan) as HK.
    split.
    - intros first second q. unfold learn_shifted in q. set (shifted := shift_mass _ _ _) in q.
      assert (Hshifted : are_cpts arities graph shifted).
      { apply shift_mass_are_cpts; [apply (bounded_dag_arity _ _ _ _ Hgraph)|].
        intros v a b Hv Ha Hb. now apply Rlt_le, add_k_cpts_pos. }
      pose proof (joint_is_distribution _ _ _ Hshifted (proj1 Hgraph)) as Hq.
      split; [easy|]. split; [now apply joint_is_markov | now apply mass_positive_part].
    - intros p Hmarkov. pose proof (markov_is_distribution _ _ _ (proj1 Hgraph) Hmarkov) as Hp.
      pose proof (bounded_dag_counts _ _ _ _ Hgraph) as Hcounts. fold n in Hcounts.
      eapply Rle_trans.
      { unshelve eapply (shifted_learner_general arities graph s W 1 plan Hgraph Hplan Rlt_0_1 _ _ p
                          Hmarkov); fold n; [lra|].
        intros H%(plan_heavy_row_mean _ _ _ _ _ _ Hgraph Hplan Hbeta). lra. }
      apply expectation_le; [easy|]. intros first _. apply probability_le; [easy|]. intros second _.
      unfold is_close_on. fold n. rewrite !andb_true_iff, !Rleb_true.
      assert (Hunit : 0 <= INR W * n * plan_threshold plan).
      { generalize (proj1 Hplan). intro. repeat apply Rmult_le_pos; lra. }
      pose proof (compound_growth_shifted (length arities) (proj1 Hcounts)) as Hgrowth.
      apply (Rmult_le_compat_r _ _ _ Hunit) in Hgrowth, Hfactor. fold n in Hgrowth.
      replace (INR W * n * plan_threshold plan) with (mass_factor * epsilon ^ 2) in *
        by (rewrite Htau; field; lra).
      lra.
  Qed.

  Theorem unshifted_learner_general :
    unshifted_learner_statement add_k_factor support_factor support_failure learning_failure.
  Proof.
    intros arities graph s W plan n Hgraph Hplan Hbeta.
    pose proof (plan_smoothing_pos _ _ _ (bounded_dag_entry_count _ _ _ _ Hgraph) Hplan) as HK.
    split.
    - intros sample Hsample q. pose proof (proj1 Hgraph) as Hdag.
      pose proof (add_k_are_cpts _ graph _ _ HK (bounded_dag_arity _ _ _ _ Hgraph) Hsample) as Hq.
      split; [now apply joint_is_distribution|]. split; [now apply joint_is_markov|].
      intros x Hx. apply product_pos. intros v Hv%in_variables.
      apply add_k_cpts_pos; auto using project_in_configurations, value_in_states.
    - intros p (cpts & Hcpts & Hp).
      apply (learner_succeeds _ graph s W plan cpts p (plan_threshold plan));
        try easy; [apply Hplan | now apply (plan_heavy_row_mean _ graph s W)|].
      intros first second q Hq Hq_pos Hmask Hrows.
      rewrite (is_close_on_ext _ _ _ _ _ _ _ _ Hp (fun _ _ => eq_refl)).
      destruct Hplan as (? & ? & _). apply (unshifted_is_close _ _ s W cpts q); auto using Rlt_le.
  Qed.
End Probability.
