(* One run of Algorithm 3, and the test over all DAGs, for every plan that meets the side
   conditions. *)
From BnDegree.Library Require Import Enclosures.
From BnDegree.Statements Require Import Learner Testers.
From BnDegree.Proofs Require Import Dags Learner IdentitySoundness IdentityCompleteness.
From BnDegree.Proofs Require Import IdentitySampleSize TesterCombinators.

Section Run.
  Variables (arities : list nat) (plan : test_plan) (p : list nat -> R).
  Hypothesis Hp : is_distribution (cells arities) p.
  Notation test_probability :=
    (poisson_probability (cells arities) p (INR (test_row_count (plan_of_tester plan)))).

  Lemma run_is_experiment : is_experiment (draw_run arities plan p).
  Proof.
    unfold draw_run.
    apply (experiment_bind (expectation _ _ _)); [now apply sample_is_experiment | intro first].
    apply (experiment_bind (expectation _ _ _)); [now apply sample_is_experiment | intro second].
    apply (experiment_map (draw_poisson_sample _ _ _)), poisson_sample_is_experiment;
      auto using pos_INR.
  Qed.

  Lemma run_probability_le event bound :
    (forall first second, incl second (cells arities) ->
       test_probability (fun third => event (Build_run_samples first second third)) <= bound) ->
    event_probability (draw_run arities plan p) event <= bound.
  Proof.
    intro Hbound. apply expectation_le_const; [easy|]. intros first _.
    apply expectation_le_const; [easy|]. intros second [_ Hsecond]. now apply Hbound.
  Qed.

  Lemma run_probability_ge event is_learned learner_success error :
    learner_success <= learner_probability arities p (plan_of_learner plan) is_learned ->
    0 <= error ->
    (forall first second, incl second (cells arities) -> is_learned first second = true ->
       1 - error <= test_probability (fun third => event (Build_run_samples first second third))) ->
    learner_success - error <= event_probability (draw_run arities plan p) event.
  Proof.
    intros Hlearner Herror Htester. eapply Rle_trans; [apply Rplus_le_compat_r, Hlearner|].
    unfold learner_probability, probability.
    erewrite <- (expectation_const _ _ Hp _ (- error)), <- expectation_plus.
    apply expectation_le; [easy|]. intros first _.
    erewrite <- (expectation_const _ _ Hp _ (- error)), <- expectation_plus.
    apply expectation_le; [easy|]. intros second [_ Hsecond].
    change (indicator (is_learned first second) + - error <=
            test_probability (fun third => event (Build_run_samples first second third))).
    specialize (Htester first second Hsecond).
    pose proof (poisson_probability_range _ _ _ Hp (pos_INR (test_row_count (plan_of_tester plan)))
      (fun third => event (Build_run_samples first second third))).
    destruct (is_learned first second); simpl; [specialize (Htester eq_refl)|]; lra.
  Qed.
End Run.

Lemma learn_shifted_is_network arities graph s W plan first second :
  is_bounded_dag arities graph s W -> 0 < plan_smoothing plan ->
  let q := learn_shifted arities graph plan first second in
  is_distribution (cells arities) q /\ is_markov arities graph q.
Proof.
  intros Hgraph HK q. enough (Hmarkov : is_markov arities graph q)
    by (split; [exact (markov_is_distribution _ _ _ (proj1 Hgraph) Hmarkov) | easy]).
  apply joint_is_markov, shift_mass_are_cpts; [apply (bounded_dag_arity _ _ _ _ Hgraph)|].
  intros v a b Hv Ha Hb. now apply Rlt_le, add_k_cpts_pos.
Qed.

Section SufficientPlan.
  Variables add_k_factor support_factor at_zero slope : R.
  Hypotheses (Hadd_k : 19 / 8 <= add_k_factor) (Hsupport : 3 <= support_factor).
  Hypotheses (Hzero : 9 / 2 <= at_zero) (Hslope : 5 / 2 <= slope).
  Variables (arities : list nat) (s W : nat) (epsilon : R) (plan : test_plan).
  Variables false_acceptance false_rejection : R.
  Hypothesis Hplan : is_sufficient_test_plan add_k_factor support_factor at_zero slope
    arities s W epsilon plan false_acceptance false_rejection.

  Theorem graph_error_bounds graph :
    is_bounded_dag arities graph s W ->
    has_error_bounds (plan_distance plan) arities epsilon (draw_run arities plan)
      (is_markov arities graph) (accepts_graph arities plan graph) false_acceptance false_rejection.
  Proof.
    intros Hgraph p Hp.
    destruct Hplan as (Hepsilon & Hvalid & Hfar & sf & lf & a & Hsf & Hlf & Hlearner & Hnear).
    destruct (bounded_dag_counts _ _ _ _ Hgraph) as (Hn & HW & _).
    pose proof (cell_count_ge_1 _ _ Hp) as HD. pose proof (NoDup_cells arities) as Hunique.
    pose proof Hvalid as (_ & He & _). pose proof Hlearner as (Htau & Hbeta & _).
    set (F := INR W * INR (length arities)) in *.
    assert (HF : 0 < F) by (apply Rmult_lt_0_compat; lra).
    assert (Hconstants : are_valid_learner_constants add_k_factor support_factor sf lf)
      by (unfold are_valid_learner_constants; tauto).
    assert (Hsign : forall x bound, 0 < bound -> bound <= x * plan_accuracy (plan_of_tester plan) ->
                                    0 <= x) by (clear - He; intros; nra).
    pose proof exp_1_bounds as Hexp. unfold accepts_graph. destruct (plan_distance plan).
    - destruct Hnear as (Haccuracy & Hmean & g & o & Hg & Hrow & Ha & Ho & Hnear).
      pose proof (shifted_learner_general _ _ _ _ Hconstants
        arities graph s W g _ Hgraph Hlearner Hg Hrow Hmean) as Hsuccess.
      cbv zeta in Hsuccess. fold F in Hsuccess.
      pose proof (fun first second => learn_shifted_is_network _ _ _ _ _ first second Hgraph
        (plan_smoothing_pos _ _ _ _ Hconstants _ _ _ (bounded_dag_entry_count _ _ _ _ Hgraph)
           Hlearner)) as Halways.
      assert (Hstep : 0 < g / INR (length arities)) by (apply Rdiv_lt_0_compat; lra).
      pose proof (Rlt_pow_R1 (1 + g / INR (length arities)) (length arities) ltac:(lra)
        ltac:(apply Hgraph)) as Hgrowth.
      split.
      + intro Hmarkov.
        replace (1 - false_rejection) with (1 - sf - lf - (false_rejection - sf - lf)) by ring.
        apply (run_probability_ge _ _ _ Hp _ _ _ _ (Hsuccess p Hmarkov)).
        * apply (false_rejection_nonneg _ _ HD a o _ Hvalid); [| |easy];
            (eapply Hsign; [|eassumption]);
            repeat (lra || apply Rdiv_lt_0_compat || apply Rmult_lt_0_compat).
        * intros first second _ [Hmass%Rleb_true Hchi2%Rleb_true]%andb_prop.
          cbn [run_support_sample run_learning_sample run_test_sample].
          destruct (Halways first second) as [[Hq _] _].
          set (q := learn_shifted _ _ _ _ _) in *.
          apply (hellinger_tester_completeness _ _ _ p q (is_positive q) a) with (o := o);
            try easy; try lra.
          -- intros x _. apply Rltb_true.
          -- intros x Hx Hnonpositive%Rltb_false. specialize (Hq x Hx). lra.
      + intro Hdistance. apply (run_probability_le _ _ _ Hp). intros first second _.
        destruct (Halways first second) as [Hq Hmarkov].
        cbn [run_support_sample run_learning_sample run_test_sample].
        apply (hellinger_tester_soundness _ _ _ _ _ at_zero slope); try easy.
        rewrite <- hellinger_pow2. apply (Rle_trans _ _ _ Haccuracy), pow_incr.
        split; [lra | exact (Hdistance _ Hmarkov)].
    - destruct Hnear as (Hlow & Hrow & Ha & count_error & Hhigh & Hnear).
      destruct (unshifted_learner_general add_k_factor support_factor sf lf Hconstants
        arities graph s W _ Hgraph Hlearner Hrow) as [Halways Hsuccess].
      fold F in Hsuccess. split.
      + intro Hmarkov.
        replace (1 - false_rejection) with (1 - sf - lf - (false_rejection - sf - lf)) by ring.
        apply (run_probability_ge _ _ _ Hp _ _ _ _ (Hsuccess p Hmarkov)).
        * pose proof (Rlt_le_trans _ _ _ (exp_pos _) (proj2 Hhigh)).
          apply false_rejection_nonneg in Hnear; try easy; try lra.
          eapply Hsign; [|eassumption]. repeat apply Rmult_lt_0_compat; lra.
        * intros first second Hsecond [Hmass%Rleb_true Hchi2%Rleb_true]%andb_prop.
          destruct (Halways second Hsecond) as (_ & _ & Hpositive).
          cbn [run_support_sample run_learning_sample run_test_sample].
          replace (1 - _) with (1 - (false_rejection - sf - lf - count_error) - count_error)
            by ring.
          eapply tv_tester_completeness with (a := a); eauto.
          exact (Rle_trans _ _ _ Hchi2 Ha).
      + intro Hdistance. apply (run_probability_le _ _ _ Hp). intros first second Hsecond.
        destruct (Halways second Hsecond) as (Hq & Hmarkov & _).
        cbn [run_support_sample run_learning_sample run_test_sample].
        apply (tv_tester_soundness _ _ _ _ _ at_zero slope) with (epsilon := epsilon); try easy.
        exact (Hdistance _ Hmarkov).
  Qed.

  Theorem all_dags_error_bounds d :
    let graphs := maximal_dags (length arities) d in
    (forall graph, In graph graphs -> is_bounded_dag arities graph s W) ->
    has_error_bounds (plan_distance plan) arities epsilon (draw_run arities plan)
      (is_bayes_net arities d) (accepts_some_graph arities plan graphs)
      (INR (length graphs) * false_acceptance) false_rejection.
  Proof.
    intros graphs Hgraphs.
    apply (union_error_bounds _ _ _ _ (run_is_experiment arities plan) graphs (is_markov arities)).
    - apply bayes_net_iff_maximal_dag.
    - auto using graph_error_bounds.
  Qed.
End SufficientPlan.
