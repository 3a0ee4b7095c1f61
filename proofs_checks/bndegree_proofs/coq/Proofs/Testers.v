(* Algorithm 3, Theorems 5.1 and 1.1, and the test over all DAGs without repetition. *)
From BnDegree.Library Require Import Enclosures.
From BnDegree.Statements Require Import Testers.
From BnDegree.Proofs Require Import DagCount Dags LibraryPlan LibraryTester.
From BnDegree.Proofs Require Import TesterCombinators TesterRun.
From BnDegree Require Import Constants.

Theorem algorithm_3_holds : algorithm_3_statement library_constants.
Proof. intros arities graph s W epsilon Hgraph Hepsilon. now apply library_graph_tester. Qed.

Lemma graph_count_le n d : INR (length (maximal_dags n d)) <= INR n ^ (d * n).
Proof. rewrite <- pow_INR. apply le_INR, maximal_dags_length. Qed.

Lemma graph_count_bound_ge_1 n d : (1 <= n)%nat -> 1 <= INR n ^ (d * n).
Proof. intro Hn. now apply pow_R1_Rle, (le_INR 1). Qed.

Lemma graph_count_ge_1 n d : 1 <= INR (length (maximal_dags n d)).
Proof.
  assert (Hparents : forall v, parents (repeat [] n) v = []) by (intro; apply nth_repeat).
  destruct (maximal_dags_complete n d (repeat [] n)) as (graph & Hgraph & _).
  - split; [apply repeat_length|]. exists (seq 0 n). split; [|intro v; rewrite in_seq; lia].
    induction (seq_NoDup n 0); simpl; now rewrite ?Hparents.
  - intro v. rewrite Hparents. apply Nat.le_0_l.
  - apply (le_INR 1). destruct (maximal_dags n d); [easy | simpl; lia].
Qed.

Lemma odd_number_exists x : 0 <= x -> exists k, Nat.Odd k /\ x <= INR k <= x + 2.
Proof.
  intro Hx. pose proof (ceiling_bounds x ltac:(lra)) as Hceiling.
  destruct (Nat.Even_or_Odd (ceiling x)) as [Heven | Hodd].
  - exists (S (ceiling x)). split; [now apply Nat.Odd_succ | rewrite S_INR; lra].
  - exists (ceiling x). split; [easy | lra].
Qed.

Lemma enough_runs_exist n d :
  (1 <= n)%nat ->
  exists run_count,
    (Nat.Odd run_count /\
     INR (length (maximal_dags n d)) * majority_failure run_count failure <= 1 / 3) /\
    INR run_count <= theorem_5_1_runs_per_log * ln (3 * INR n ^ (d * n)) + 2.
Proof.
  intro Hn. pose proof (graph_count_bound_ge_1 n d Hn) as Hbound.
  pose proof (graph_count_le n d) as Hcount. set (bound := INR n ^ (d * n)) in *.
  pose proof (ln_nonneg (3 * bound) ltac:(lra)).
  destruct (odd_number_exists (theorem_5_1_runs_per_log * ln (3 * bound)))
    as (run_count & Hodd & Hlower & Hupper); [unfold_constants; lra|].
  exists run_count. repeat split; try easy.
  assert (Hfailure : majority_failure run_count failure <= exp (- ln (3 * bound))).
  { eapply Rle_trans; [apply (majority_failure_le_exp _ _ (1 / theorem_5_1_runs_per_log))|];
      unfold_constants; [lra | | apply exp_monotone; lra].
    match goal with |- _ <= exp ?x => enclose_exp x end. lra. }
  rewrite exp_Ropp, exp_ln in Hfailure by lra.
  eapply Rle_trans; [apply Rmult_le_compat_l; [apply pos_INR | exact Hfailure]|].
  apply div_le_iff; lra.
Qed.

Lemma binary_graph_tester kind n d epsilon graph :
  (1 <= n)%nat -> 0 < epsilon <= 1 -> is_dag n graph -> has_in_degree graph d ->
  let arities := binary_arities n in
  let plan := plan_test library_constants kind arities 2 (2 ^ (d + 1)) epsilon in
  is_tester kind arities (is_markov arities graph) epsilon failure
    (draw_run arities plan) (accepts_graph arities plan graph).
Proof.
  intros Hn Hepsilon Hdag Hdegree. apply library_graph_tester; auto using binary_dag_bounded.
  intros _. apply INR_le. rewrite binary_cell_count. now apply two_le_pow.
Qed.

Theorem theorem_5_1_holds : theorem_5_1_statement library_constants theorem_5_1_runs_per_log.
Proof.
  intros kind n d epsilon Hn Hepsilon arities plan graphs is_enough. split; [|split; [|split]].
  - unfold plan, plan_test, arities. rewrite binary_cell_count.
    apply library_row_count_le; try easy. pose proof (sqrt_pos (2 ^ n)). unfold_constants. lra.
  - intros graph Hdag Hdegree.
    apply (tester_of_error_bounds _ _ _ _ _ _ failure failure); try (unfold_constants; lra).
    now apply binary_graph_tester.
  - now apply enough_runs_exist.
  - intros run_count [Hodd Henough]. pose proof (graph_count_ge_1 n d) as Hcount.
    fold graphs in Hcount. unfold_projections. set (error := majority_failure _ _) in Henough.
    apply (tester_of_error_bounds _ _ _ _ _ _ (INR (length graphs) * error) error);
      [|easy | clear - Hcount Henough; nra].
    apply union_error_bounds with (is_in_class := is_markov arities).
    + intros p Hp. now apply repeat_is_experiment, run_is_experiment.
    + intro p. rewrite bayes_net_iff_maximal_dag. unfold arities. now rewrite length_binary_arities.
    + intros graph [Hdag Hdegree]%maximal_dags_sound.
      apply (majority_tester kind arities _ epsilon failure (draw_run arities plan));
        [apply run_is_experiment | easy | unfold_constants; lra | now apply binary_graph_tester].
Qed.

Lemma learner_row_bound_le n d :
  (30 <= n)%nat -> 4 ^ d * INR n ^ 6 <= 2 ^ n ->
  test_factor * sqrt (2 ^ n) + learner_row_bound library_constants n d + 1
  <= theorem_1_1_factor * sqrt (2 ^ n).
Proof.
  intros Hn%le_INR Hdegree. rewrite INR_IZR_INZ in Hn. simpl in Hn. unfold learner_row_bound.
  assert (Hroot : 2 ^ d * INR n ^ 3 <= sqrt (2 ^ n)).
  { apply le_sqrt_of_square_le. replace 4 with (2 * 2) in Hdegree by lra.
    rewrite Rpow_mult_distr in Hdegree. lra. }
  assert (Hlog_root : ln (sqrt (2 ^ n)) = INR n * ln 2 / 2).
  { rewrite <- (exp_ln 2) at 1 by lra. now rewrite exp_pow, sqrt_exp, ln_exp. }
  pose proof (pow_R1_Rle 2 d ltac:(lra)) as Hpower. clear Hdegree.
  set (power := 2 ^ d) in *. set (root := sqrt _) in *. set (size := INR n) in *.
  clearbody power root size.
  assert (Hlinear : 30 <= power * size) by (clear - Hn Hpower; nra).
  pose proof (Rmult_le_compat_l (power * size) _ _ ltac:(lra) Hn) as Hquadratic.
  pose proof (Rmult_le_compat_l (power * size * size) _ _ ltac:(lra) Hn) as Hcubic.
  assert (Hlog : ln (1000 * power * size) <= 3 / 5 * size).
  { eapply Rle_trans; [apply (ln_monotone _ (1000 * root)); lra|].
    rewrite ln_mult, Hlog_root by lra.
    assert (ln 1000 <= 7) by (apply ln_le_iff; [lra | enclose_exp 7; lra]).
    pose proof (Rmult_le_compat_l size _ _ ltac:(lra) (proj2 ln_2_bounds)). lra. }
  pose proof (Rmult_le_compat_l (power * size) _ _ ltac:(lra) Hlog).
  pose proof (Rmult_le_compat_l (power * size * size) _ _ ltac:(lra) Hlog).
  unfold_constants. lra.
Qed.

Theorem theorem_1_1_holds :
  theorem_1_1_statement library_constants theorem_5_1_runs_per_log theorem_1_1_factor.
Proof.
  intros kind n d epsilon Hn Hdegree Hepsilon arities plan.
  destruct (theorem_5_1_holds kind n d epsilon ltac:(lia) Hepsilon)
    as (Hrows & _ & (run_count & Henough & Hruns) & Htester).
  split.
  - apply (Rle_trans _ _ _ Hrows), Rmult_le_compat_r; [|now apply learner_row_bound_le].
    now apply Rlt_le, Rinv_0_lt_compat, tester_accuracy_range.
  - exists run_count. split; [|now apply Htester]. pose proof (lt_0_INR n ltac:(lia)).
    rewrite ln_mult, ln_pow, mult_INR in Hruns by (auto using pow_lt; lra). lra.
Qed.

Lemma all_dags_size D L T :
  let least := Rmax (test_factor * sqrt D)
    (Rmax (2 * sqrt ((cell_constant_at_zero + cell_constant_slope / 2) * D * L)) (4 * L) /
     (2 - test_cut)) in
  0 <= D -> 0 < L -> least <= T -> is_sufficient_size D L T.
Proof.
  intros least HD HL HT. pose proof (Rle_trans _ _ _ (Rmax_l _ _) HT) as Hnear.
  pose proof (Rle_trans _ _ _ (Rmax_r _ _) HT) as Hfar. clear HT least.
  apply div_le_iff in Hfar; [|unfold_constants; lra].
  pose proof (Rle_trans _ _ _ (Rmax_l _ _) Hfar) as Hquadratic.
  pose proof (Rle_trans _ _ _ (Rmax_r _ _) Hfar) as Hlinear. repeat split; try lra.
  set (product := _ * D * L) in Hquadratic. pose proof (sqrt_pos product).
  pose proof (pow_incr (2 * sqrt product) (T * (2 - test_cut)) 2 ltac:(lra)) as Hsquare.
  rewrite Rpow_mult_distr, pow2_sqrt in Hsquare; unfold product in *; [lra|].
  repeat apply Rmult_le_pos; unfold_constants; lra.
Qed.

Theorem all_dags_tester_holds :
  all_dags_tester_statement library_constants cell_constant_at_zero cell_constant_slope.
Proof.
  assert (Hconstants : 19 / 8 <= add_k_factor /\ 3 <= support_factor /\
    9 / 2 <= cell_constant_at_zero /\ 5 / 2 <= cell_constant_slope) by (unfold_constants; lra).
  destruct Hconstants as (Hadd_k & Hsupport & Hzero & Hslope).
  pose proof (all_dags_error_bounds _ _ _ _ Hadd_k Hsupport Hzero Hslope) as Hall_dags.
  split; [|split; [exact maximal_dags_count_bound | split]].
  - intros arities graph s W epsilon delta plan Hgraph Hdelta Hplan.
    pose proof (graph_error_bounds _ _ _ _ Hadd_k Hsupport Hzero Hslope
      _ _ _ _ _ _ _ Hplan graph Hgraph) as Htester.
    split; [exact Htester|]. intros run_count Hodd.
    apply majority_tester; auto using run_is_experiment.
  - intros arities d s W epsilon delta false_acceptance plan graphs Hgraphs [Hunion Hdelta] Hplan.
    pose proof (tester_of_error_bounds _ _ _ _ _ _ _ _ delta
      (Hall_dags _ _ _ _ _ _ _ Hplan d Hgraphs) Hunion (Rle_refl _)) as Htester.
    split; [exact Htester|]. intros run_count Hodd.
    apply majority_tester; auto using run_is_experiment.
  - intros kind n d epsilon Hn Hepsilon arities e L T plan.
    pose proof (graph_count_bound_ge_1 n d Hn) as Hbound. pose proof (two_le_pow n Hn) as HD.
    assert (HL : 0 < L).
    { rewrite <- ln_1. apply ln_increasing; [lra|]. clear - Hbound. unfold_constants. lra. }
    split.
    { apply library_row_count_le; try easy. eapply Rle_trans; [|apply Rmax_l].
      clear. pose proof (sqrt_pos (2 ^ n)). unfold_constants. lra. }
    assert (Hplan : is_sufficient_library_plan arities 2 (2 ^ (d + 1)) epsilon plan
      (exp (- L)) failure).
    { apply library_plan_sufficient; unfold arities;
        rewrite ?binary_cell_count, ?length_binary_arities; try (easy || lra).
      - rewrite pow_INR. apply pow_R1_Rle. simpl. lra.
      - now apply (le_INR 1).
      - apply all_dags_size; [lra | easy|]. now apply le_ceiling_mult, tester_accuracy_range. }
    specialize (Hall_dags _ _ _ _ _ _ _ Hplan d). cbv zeta in Hall_dags.
    replace (length arities) with n in Hall_dags by (symmetry; apply length_binary_arities).
    eapply tester_of_error_bounds; [apply Hall_dags | | apply Rle_refl].
    + intros graph [Hdag Hdegree]%maximal_dags_sound. now apply binary_dag_bounded.
    + unfold L. clear - Hbound. pose proof (graph_count_le n d).
      rewrite exp_Ropp, exp_ln by (unfold_constants; lra). apply div_le_iff; unfold_constants; lra.
Qed.
