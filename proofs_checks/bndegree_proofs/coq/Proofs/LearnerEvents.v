(* The probabilities of the two events on which the learner fails. *)
From BnDegree.Library Require Import Subsampling.
From BnDegree.Proofs Require Export RecurrenceSteps.

(* The side conditions under which the learner's theorems hold. *)
Definition are_valid_learner_constants (add_k_factor support_factor support_failure
    learning_failure : R) : Prop :=
  19 / 8 <= add_k_factor /\ 3 <= support_factor /\
  0 < support_failure <= 1 /\ 0 < learning_failure <= 1.

Lemma exp_opp_le_ratio x numerator denominator :
  0 < numerator -> 0 < denominator -> ln (denominator / numerator) <= x ->
  exp (- x) <= numerator / denominator.
Proof.
  intros Hnumerator Hdenominator H. apply le_ln_iff; [now apply Rdiv_lt_0_compat|].
  rewrite ln_quotient in * by easy. lra.
Qed.

Lemma ln_ratio_pos numerator denominator :
  0 < denominator < numerator -> 0 < ln (numerator / denominator).
Proof.
  intro H. rewrite ln_quotient by lra. generalize (ln_increasing denominator numerator). lra.
Qed.

Lemma exists_row_false arities graph event v a :
  exists_row arities graph event = false ->
  (v < length arities)%nat -> In a (configurations arities graph v) -> event v a = false.
Proof.
  intros H Hv%in_variables. apply existsb_false. apply (existsb_false _ _ H v Hv).
Qed.

Lemma sum_over_rows_le arities graph W (f : nat -> list nat -> R) bound :
  0 <= bound -> (forall v, (v < length arities)%nat -> (cpt_size arities graph v <= W)%nat) ->
  (forall v a, (v < length arities)%nat -> In a (configurations arities graph v) ->
     f v a <= INR (value arities v) * bound) ->
  sum (variables arities) (fun v => sum (configurations arities graph v) (f v))
  <= INR W * INR (length arities) * bound.
Proof.
  intros Hbound HW Hf. eapply Rle_trans; [apply (sum_le_const _ _ (INR W * bound))|].
  - intros v Hv%in_variables. eapply Rle_trans; [apply sum_le_const; intro; now apply Hf|].
    rewrite <- Rmult_assoc, <- mult_INR. now apply Rmult_le_compat_r, le_INR, HW.
  - unfold variables. rewrite seq_length. lra.
Qed.

Lemma union_bound_rows {A} (space : list A) p m arities graph W event bound :
  is_distribution space p -> 0 <= bound ->
  (forall v, (v < length arities)%nat -> (cpt_size arities graph v <= W)%nat) ->
  (forall v a, (v < length arities)%nat -> In a (configurations arities graph v) ->
     probability space p m (fun sample => event sample v a) <= INR (value arities v) * bound) ->
  probability space p m (fun sample => exists_row arities graph (event sample))
  <= INR W * INR (length arities) * bound.
Proof.
  intros Hp Hbound HW Hevent.
  eapply Rle_trans; [|apply (sum_over_rows_le arities graph W _ bound Hbound HW Hevent)].
  eapply Rle_trans; [apply (union_bound _ _ Hp m (variables arities))|].
  apply sum_le. intros v _. apply (union_bound _ _ Hp m _ (fun a sample => event sample v a)).
Qed.

Section BoundedDag.
  Variables (arities : list nat) (graph : list (list nat)) (s W : nat).
  Hypothesis Hgraph : is_bounded_dag arities graph s W.

  Lemma bounded_dag_size v : (v < length arities)%nat -> (cpt_size arities graph v <= W)%nat.
  Proof. apply Hgraph. Qed.

  Lemma bounded_dag_arity v : (v < length arities)%nat -> (1 <= value arities v)%nat.
  Proof. apply Hgraph. Qed.

  Lemma bounded_dag_counts : 1 <= INR (length arities) /\ 1 <= INR W /\ 2 <= INR s.
  Proof.
    destruct Hgraph as (Hdag & Hn & Hs & _).
    repeat split; [now apply (le_INR 1) | apply (le_INR 1) | now apply (le_INR 2)].
    generalize (bounded_dag_size 0 Hn) (bounded_dag_arity 0 Hn). unfold cpt_size.
    assert (H : In (project (parents graph 0) []) (configurations arities graph 0)).
    { apply project_in_cells. intros u [Hu%bounded_dag_arity _]%(dag_parents _ _ _ _ Hdag).
      now destruct u. }
    destruct configurations; [easy | simpl; lia].
  Qed.

  Lemma bounded_dag_entry_count : 1 <= INR W * INR (length arities).
  Proof. generalize bounded_dag_counts. nra. Qed.
End BoundedDag.

Section Support.
  Variables (arities : list nat) (graph : list (list nat)) (p : list nat -> R).
  Hypothesis Hp : is_distribution (cells arities) p.

  Lemma probability_misclassified m tau v a b :
    0 < tau ->
    probability (cells arities) p m (fun sample =>
      is_misclassified arities graph p tau sample v a b)
    <= exp (- (INR m * tau / 3)).
  Proof.
    intro Htau. destruct (pos_INR m) as [Hm | Hm].
    2: { eapply Rle_trans; [now apply probability_range | apply exp_ge_1; rewrite <- Hm; lra]. }
    assert (Hmean : 0 < INR m * tau) by now apply Rmult_lt_0_compat.
    unfold is_misclassified, family_mass.
    destruct (Rltb_spec (mass (cells arities) p (has_family graph v a b)) tau) as [Hlow | Hlow],
      (Rleb_spec (4 * tau) (mass (cells arities) p (has_family graph v a b))) as [Hhigh | Hhigh];
      simpl; [lra | | |].
    - apply (chernoff_double _ _ Hp (has_family graph v a b)); [easy | nra|].
      intros sample [-> _]. rewrite orb_false_r, Rleb_true. lra.
    - eapply Rle_trans; [|apply (exp_monotone (- (4 * (INR m * tau) / 8))); lra].
      apply (chernoff_half _ _ Hp (has_family graph v a b)); [lra | nra|].
      intros sample [-> _]. rewrite Rleb_true. lra.
    - rewrite probability_zero by easy. left. apply exp_pos.
  Qed.

  Lemma misclassified_bound m tau F support_factor support_failure v a b :
    0 < tau -> 1 <= F -> 3 <= support_factor -> 0 < support_failure <= 1 ->
    support_factor * ln (F / support_failure) <= INR m * tau ->
    probability (cells arities) p m (fun sample =>
      is_misclassified arities graph p tau sample v a b)
    <= support_failure / F.
  Proof.
    intros Htau HF Hfactor Hfailure Hrows.
    eapply Rle_trans; [now apply probability_misclassified | apply exp_opp_le_ratio; try lra].
    assert (0 <= ln (F / support_failure)) by (apply ln_nonneg, le_div_iff; lra). nra.
  Qed.

  Theorem support_failure_bound s W m tau support_factor support_failure :
    is_bounded_dag arities graph s W -> 0 < tau -> 3 <= support_factor ->
    0 < support_failure <= 1 ->
    support_factor * ln (INR W * INR (length arities) / support_failure) <= INR m * tau ->
    probability (cells arities) p m (has_misclassified_entry arities graph p tau)
    <= support_failure.
  Proof.
    intros Hgraph Htau Hfactor Hfailure Hrows.
    pose proof (bounded_dag_entry_count _ _ _ _ Hgraph) as HF.
    set (F := INR W * INR (length arities)) in *.
    replace support_failure with (F * (support_failure / F)) by (field; lra).
    apply union_bound_rows;
      [easy | apply div_nonneg; lra | apply (bounded_dag_size _ _ _ _ Hgraph)|].
    intros v a _ _. eapply Rle_trans.
    - apply (union_bound _ _ Hp m _ (fun b sample => is_misclassified _ _ p tau sample v a b)).
    - rewrite <- (seq_length (value arities v) 0). apply sum_le_const. intros b _.
      now apply (misclassified_bound m tau F support_factor).
  Qed.

  (* Any rule that keeps the frequencies above 2τ and drops those below it. *)
  Lemma cutoff_rule_sandwiched tau sample (mask : support_mask) :
    has_misclassified_entry arities graph p tau sample = false ->
    for_all_entries arities graph (fun v a b =>
      let excess := count (has_family graph v a b) sample - 2 * tau * INR (length sample) in
      if mask v a b then 0 <= excess else excess <= 0) ->
    is_sandwiched arities graph p tau mask.
  Proof.
    intros Hnone Hrule v a b Hv Ha Hb. specialize (Hrule v a b Hv Ha Hb).
    pose proof (existsb_false _ _ (exists_row_false _ _ _ v a Hnone Hv Ha) b Hb) as H.
    unfold is_misclassified in H.
    rewrite orb_false_iff, !andb_false_iff, Rltb_false, !Rleb_false in H. cbv beta zeta in Hrule.
    destruct (mask v a b); split; intros; (easy || lra).
  Qed.

  Lemma frequent_mask_sandwiched tau sample :
    has_misclassified_entry arities graph p tau sample = false ->
    is_sandwiched arities graph p tau (frequent_mask graph tau sample).
  Proof.
    intro H. apply (cutoff_rule_sandwiched tau sample _ H). intros v a b _ _ _. cbv zeta.
    destruct frequent_mask eqn:Hcase; [apply Rltb_true in Hcase | apply Rltb_false in Hcase]; lra.
  Qed.

  Lemma sandwiched_dropped tau mask :
    is_sandwiched arities graph p tau mask ->
    for_all_entries arities graph (fun v a b =>
      mask v a b = false -> family_mass arities graph p v a b <= 4 * tau).
  Proof.
    intros H v a b Hv Ha Hb Hmask. apply Rlt_le, Rnot_le_lt.
    intros Hkept%(H v a b Hv Ha Hb). congruence.
  Qed.

  (* Equation 4.4: a cell outside of the support has a dropped entry. *)
  Theorem support_mass_bound W mask limit :
    is_dag (length arities) graph -> 0 <= limit ->
    (forall v, (v < length arities)%nat -> (cpt_size arities graph v <= W)%nat) ->
    for_all_entries arities graph (fun v a b =>
      mask v a b = false -> family_mass arities graph p v a b <= limit) ->
    1 - INR W * INR (length arities) * limit <=
    mass (cells arities) p (in_support (variables arities) graph mask).
  Proof.
    intros Hdag Hlimit HW Hdropped.
    enough (H : mass (cells arities) p (fun x => negb (in_support (variables arities) graph mask x))
                <= INR W * INR (length arities) * limit) by (rewrite mass_negb in H by easy; lra).
    eapply Rle_trans; [|apply (sum_over_rows_le arities graph W (fun v a =>
      sum (states arities v) (fun b =>
        family_mass arities graph p v a b * indicator (negb (mask v a b))))); try easy].
    - rewrite (sum_ext _ _ _ (fun v Hv => eq_sym (sum_by_entry arities graph p Hdag v _
                                (proj1 (in_variables _ _) Hv)))), sum_swap.
      apply sum_le. intros x Hx. rewrite sum_scale, Rmult_comm.
      apply Rmult_le_compat_l; [now apply Hp|]. eapply Rle_trans; [|apply indicator_existsb].
      right. f_equal. unfold in_support.
      induction (variables arities) as [|v vars IH]; simpl; [easy | now rewrite negb_andb, IH].
    - intros v a Hv Ha. rewrite <- (seq_length (value arities v) 0). apply sum_le_const.
      intros b Hb.
      generalize (Hdropped v a b Hv Ha Hb). cbv beta.
      destruct (mask v a b); simpl; intro H; [|specialize (H eq_refl)]; lra.
  Qed.
End Support.

Lemma add_k_cpts_row arities graph K sample v a b :
  add_k_cpts arities graph K sample v a b =
  add_k (value arities v) K (row_sample graph v a sample) b.
Proof.
  unfold add_k_cpts, add_k, row_sample. rewrite map_length, <- count_filter. do 2 f_equal.
  unfold count. rewrite sum_map, sum_filter. apply sum_ext. intros. apply indicator_and.
Qed.

Section AddKNetwork.
  Variables (arities : list nat) (graph : list (list nat)) (K : R) (sample : list (list nat)).
  Hypothesis HK : 0 < K.

  Lemma add_k_cpts_pos :
    for_all_entries arities graph (fun v a b => 0 < add_k_cpts arities graph K sample v a b).
  Proof. intros v a b _ _ Hb%in_states. rewrite add_k_cpts_row. apply add_k_pos; [lia | easy]. Qed.

  Lemma add_k_are_cpts :
    (forall v, (v < length arities)%nat -> (1 <= value arities v)%nat) ->
    incl sample (cells arities) -> are_cpts arities graph (add_k_cpts arities graph K sample).
  Proof.
    intros Harities Hsample v a Hv _. split.
    - intros b _. rewrite add_k_cpts_row. auto using Rlt_le, add_k_pos.
    - rewrite (sum_ext _ _ _ (fun b _ => add_k_cpts_row arities graph K sample v a b)).
      apply add_k_is_distribution; auto.
      intros b (x & <- & [Hx _]%filter_In)%in_map_iff. apply value_in_states; auto.
  Qed.
End AddKNetwork.

Section Rows.
  Variables (arities : list nat) (graph : list (list nat)) (cpts : cpt_family).
  Hypotheses (Hdag : is_dag (length arities) graph) (Hcpts : are_cpts arities graph cpts).
  Notation p := (joint arities graph cpts).
  Let Hp := joint_is_distribution _ _ _ Hcpts Hdag.

  (* The row of a root gets every draw, and any other variable implies n ≥ 2. *)
  Lemma probability_undersampled m K v a :
    (v < length arities)%nat -> In a (configurations arities graph v) -> 0 < K ->
    let mean := INR m * parent_mass arities graph p v a in
    (2 <= INR (length arities) -> 8 * K <= mean) ->
    probability (cells arities) p m (fun sample =>
      Rltb (count (has_values (parents graph v) a) sample) (mean / 2)) <= exp (- K).
  Proof.
    intros Hv Ha HK mean Hmean. destruct (parents graph v) as [|u others] eqn:Hparents.
    - unfold configurations in Ha. rewrite Hparents in Ha. destruct Ha as [<- | []].
      rewrite probability_zero; [left; apply exp_pos|]. intros sample [Hlength _].
      apply Rltb_false. unfold count.
      rewrite (sum_ext _ _ (fun _ => 1)), sum_const, Hlength by easy.
      unfold mean, parent_mass.
      generalize (pos_INR m) (mass_le_1 _ _ Hp (has_values (parents graph v) [])). nra.
    - assert (Hn : 2 <= INR (length arities)).
      { apply (le_INR 2). destruct (dag_parents _ _ v u Hdag); [rewrite Hparents; now left | lia]. }
      specialize (Hmean Hn). rewrite <- Hparents.
      eapply Rle_trans; [|apply (exp_monotone (- (mean / 8))); lra].
      apply (chernoff_half _ _ Hp (has_values (parents graph v) a)); [lra | now right|].
      intros sample _ H%Rltb_true. lra.
  Qed.

  Theorem probability_row_inaccurate s m K beta add_k_factor v a :
    (v < length arities)%nat -> In a (configurations arities graph v) ->
    (value arities v <= s)%nat -> 2 <= INR s -> 19 / 8 <= add_k_factor -> 0 < K -> 0 < beta ->
    2 * add_k_factor * (INR s - 1) * K <= INR m * beta ->
    0 < parent_mass arities graph p v a ->
    (2 <= INR (length arities) -> 8 * K <= INR m * parent_mass arities graph p v a) ->
    probability (cells arities) p m (fun sample =>
      negb (is_row_accurate arities graph cpts (add_k_cpts arities graph K sample) beta v a))
    <= (2 * INR (value arities v) + 1) * exp (- K).
  Proof.
    intros Hv Ha Harity%le_INR Hs Hfactor HK Hbeta Hrows Hrow_mass Hmean.
    pose proof (are_cpts_arity_pos _ _ _ _ _ Hcpts Hv Ha) as Harity_pos.
    assert (Hweak : 19 / 4 * ((INR s - 1) * K) <= INR m * beta).
    { assert (0 <= (INR s - 1) * K) by (apply Rmult_le_pos; lra). clear - H Hrows Hfactor. nra. }
    pose proof (probability_undersampled m K v a Hv Ha HK) as Hfew. cbv zeta in Hfew.
    set (row_mass := parent_mass arities graph p v a) in *.
    assert (Hm : 0 < INR m).
    { assert (H : 0 < INR m * beta) by (clear - Hweak Hs HK; nra). clear - H Hbeta. nra. }
    set (is_inaccurate states :=
      Rltb (beta / row_mass) (chi2 (seq 0 (value arities v)) (cpts v a)
                                (add_k (value arities v) K states))).
    rewrite (probability_ext _ _ _ _ (fun sample => is_inaccurate (row_sample graph v a sample))).
    2: { intros sample _. apply eq_true_iff_eq.
         unfold is_row_accurate, is_inaccurate, row_chi2, chi2.
         rewrite negb_true_iff, Rleb_false, Rltb_true.
         erewrite (sum_ext (states _ _)); [reflexivity|]. intros. cbv beta.
         now rewrite add_k_cpts_row. }
    unfold probability, row_sample.
    rewrite (expectation_subsample _ _ _ (states arities v) (cpts v a) (fun x => value x v)
               (fun g => sum_joint_family _ _ _ Hcpts Hdag v a g Hv) m
               (fun states => indicator (is_inaccurate states))).
    replace (_ * exp (- K)) with (exp (- K) + 2 * INR (value arities v) * exp (- K)) by ring.
    eapply Rle_trans; [|apply Rplus_le_compat_r, (Hfew Hmean)].
    apply expectation_le_failure; [easy | | |].
    - generalize (pos_INR (value arities v)) (exp_pos (- K)). clear. nra.
    - intros. now apply probability_range, Hcpts.
    - intros sample _ Henough%Rltb_false. rewrite count_filter in Henough.
      set (N := length (filter _ sample)) in *.
      assert (HN : 0 < INR N) by (clear - Henough Hm Hrow_mass; nra).
      apply add_k_tail; auto; [now apply Hcpts|].
      apply div_le_iff; [easy|].
      apply Rle_trans with (beta / row_mass * (INR m * row_mass / 2)).
      + replace (beta / row_mass * _) with (INR m * beta / 2) by (field; lra).
        clear - Hweak Harity HK. nra.
      + apply Rmult_le_compat_l; [apply div_nonneg; lra | easy].
  Qed.

  Theorem learning_failure_bound s W m K beta minimum_mass add_k_factor learning_failure :
    let n := INR (length arities) in
    is_bounded_dag arities graph s W -> 19 / 8 <= add_k_factor -> 0 < learning_failure <= 1 ->
    0 < beta -> ln (3 * (INR W * n) / learning_failure) <= K ->
    2 * add_k_factor * (INR s - 1) * K <= INR m * beta ->
    0 < minimum_mass -> (2 <= n -> 8 * K <= INR m * minimum_mass) ->
    probability (cells arities) p m (fun sample =>
      has_inaccurate_row arities graph cpts (add_k_cpts arities graph K sample) minimum_mass beta)
    <= learning_failure.
  Proof.
    intros n Hgraph Hfactor Hfailure Hbeta HK Hrows Hminimum Hmean.
    pose proof (bounded_dag_entry_count _ _ _ _ Hgraph) as HF. fold n in HF.
    set (F := INR W * n) in *. pose proof (exp_pos (- K)) as Hexp.
    pose proof (ln_ratio_pos (3 * F) learning_failure ltac:(lra)) as Hlog.
    apply Rle_trans with (F * (3 * exp (- K))).
    2: { apply exp_opp_le_ratio, le_div_iff in HK; lra. }
    apply union_bound_rows; [easy | lra | apply (bounded_dag_size _ _ _ _ Hgraph)|].
    intros v a Hv Ha. pose proof (le_INR _ _ (bounded_dag_arity _ _ _ _ Hgraph v Hv)) as Harity.
    simpl in Harity.
    destruct (Rleb_spec minimum_mass (parent_mass arities graph p v a)); cbn [andb].
    - eapply Rle_trans; [apply (probability_row_inaccurate s m K beta add_k_factor); auto|].
      + now apply Hgraph.
      + apply (bounded_dag_counts _ _ _ _ Hgraph).
      + lra.
      + lra.
      + intros Hn%Hmean. eapply Rle_trans; [exact Hn | apply Rmult_le_compat_l; auto using pos_INR].
      + clear - Harity Hexp. nra.
    - rewrite probability_zero by easy. clear - Harity Hexp. nra.
  Qed.
End Rows.

(* With the planned sample size, a row with P(a) ≥ n·β expects 8K draws. *)
Lemma heavy_row_mean add_k_factor s n m K beta minimum_mass :
  19 / 8 <= add_k_factor -> 2 <= s -> 0 < K -> 2 * add_k_factor * (s - 1) * K <= INR m * beta ->
  n * beta <= minimum_mass -> 2 <= n -> 8 * K <= INR m * minimum_mass.
Proof.
  intros Hfactor Hs HK Hrows Hmass%(Rmult_le_compat_l (INR m)) Hn; [|apply pos_INR].
  assert (H : 2 <= add_k_factor * (s - 1)) by (clear - Hfactor Hs; nra).
  assert (Hweak : 4 * K <= INR m * beta) by (clear - H Hrows HK; nra). clear - Hweak Hmass Hn HK.
  nra.
Qed.

Lemma accurate_row arities graph p q minimum_mass beta v a :
  has_inaccurate_row arities graph p q minimum_mass beta = false ->
  (v < length arities)%nat -> In a (configurations arities graph v) ->
  minimum_mass <= parent_mass arities graph (joint arities graph p) v a ->
  is_row_accurate arities graph p q beta v a = true.
Proof.
  intros Hnone Hv Ha Hmass%Rleb_true. generalize (exists_row_false _ _ _ v a Hnone Hv Ha).
  rewrite Hmass. apply negb_false_iff.
Qed.
