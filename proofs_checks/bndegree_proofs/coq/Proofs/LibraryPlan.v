(* The library's plans meet the side conditions of Algorithm 3, and their sample sizes. *)
From BnDegree.Library Require Import Enclosures.
From BnDegree.Statements Require Import Testers.
From BnDegree.Proofs Require Import Learner LibraryTester TesterCombinators TesterRun.
From BnDegree Require Import Constants.

Notation is_sufficient_library_plan :=
  (is_sufficient_test_plan add_k_factor support_factor cell_constant_at_zero cell_constant_slope).

Lemma conj_with_first (P Q : Prop) : P -> (P -> Q) -> P /\ Q.
Proof. tauto. Qed.

Lemma heavy_rows_of_row_error factor s K m tau n :
  2 <= factor -> 2 <= s -> 0 <= K -> 0 <= m -> 0 < tau ->
  2 * factor * (s - 1) * K <= m * (2 * tau / n) -> 2 <= n -> 4 * K <= m * tau.
Proof.
  intros Hfactor Hs HK Hm Htau Hrows Hn.
  assert (m * (2 * tau / n) <= m * tau) by (apply Rmult_le_compat_l, div_le_iff; nra).
  assert (4 * K <= 2 * factor * (s - 1) * K) by (apply Rmult_le_compat_r; nra). lra.
Qed.

Lemma library_plan_sufficient kind arities (s W m : nat) epsilon L :
  let D := INR (length (cells arities)) in
  1 <= INR W -> 1 <= INR (length arities) -> (2 <= s)%nat -> 0 < epsilon <= 1 ->
  1 <= D -> (kind = TotalVariation -> 2 <= D) ->
  is_sufficient_size D L (INR m * tester_accuracy library_constants kind epsilon) ->
  is_sufficient_library_plan arities s W epsilon
    (plan_test_with_rows library_constants kind arities s W epsilon m) (exp (- L)) failure.
Proof.
  intros D HW Hn Hs Hepsilon HD Htwo Hsize.
  destruct (tester_accuracy_range kind epsilon Hepsilon) as [He _].
  split; [easy|]. split; [exact (library_tester_valid _ _ _ _ He Hsize)|].
  split; [exact (library_false_acceptance _ _ _ _ HD Hsize _ (Rle_refl _))|].
  exists support_failure, learning_failure, (chi2_factor * mass_factor).
  do 2 (split; [unfold_constants; lra|]).
  unfold plan_test_with_rows.
  cbn [plan_distance plan_of_learner plan_of_tester max_outside_fraction].
  set (n := INR (length arities)) in *. set (F := INR W * n).
  assert (HF : 1 <= F) by (clear - HW Hn; unfold F; nra).
  pose proof (pow_lt _ 2 (proj1 Hepsilon)) as Hsquare. pose proof exp_1_bounds as Hexp.
  apply conj_with_first.
  - apply plan_learner_sufficient; destruct kind; unfold_constants;
      repeat (lra || apply Rmin_pos || apply Rdiv_lt_0_compat || apply Rmult_lt_0_compat).
  - intros (Htau & _ & _ & _ & Hrows).
    cbn [plan_learner plan_threshold plan_row_error plan_smoothing] in *.
    destruct kind; unfold_projections.
    + unfold row_error_factor in *. rewrite Rmult_1_r in *. split; [lra|]. split.
      { apply (heavy_rows_of_row_error add_k_factor (INR s)); auto using pos_INR;
          [unfold_constants; lra | now apply (le_INR 2)]. }
      exists 1, (4 * mass_factor). do 2 (split; [lra|]). split; [|split].
      * replace (F * (_ / F)) with (mass_factor * epsilon ^ 2) by (field; lra).
        rewrite <- Rmult_assoc. apply Rmult_le_compat_r; [lra|].
        pose proof (compound_growth_shifted _ Hn) as Hgrowth. fold n in Hgrowth.
        clear - Hgrowth Hexp. unfold_constants. lra.
      * right. field. lra.
      * exact (library_false_rejection _ _ _ _ HD Hsize).
    + split; [exact (library_low_outside_count _ _ _ _ Hepsilon Hsize _ (Rle_refl _))|].
      split; [apply Rmin_l|]. split.
      * eapply Rle_trans; [apply Rmult_le_compat_l; [apply Rmult_le_pos; lra | apply Rmin_r]|].
        replace (_ * (_ / F))
          with ((exp 1 - 1) * tv_row_factor * mass_factor * (tv_accuracy * epsilon ^ 2))
          by (field; lra).
        apply Rmult_le_compat_r; unfold_constants; lra.
      * exists (tester_failure / 10). split.
        -- replace (4 * F * _) with (4 * mass_factor * epsilon) by (field; lra).
           exact (library_high_outside_count _ _ _ _ (Htwo eq_refl) Hepsilon Hsize).
        -- exact (library_tv_false_rejection _ _ _ _ HD Hsize).
Qed.

Lemma le_ceiling_mult x e : 0 < e -> x <= INR (ceiling (x / e)) * e.
Proof. intro He. apply div_le_iff, le_ceiling. easy. Qed.

Theorem library_graph_tester kind arities graph (s W : nat) epsilon :
  is_bounded_dag arities graph s W -> 0 < epsilon <= 1 ->
  (kind = TotalVariation -> (2 <= length (cells arities))%nat) ->
  let plan := plan_test library_constants kind arities s W epsilon in
  is_tester kind arities (is_markov arities graph) epsilon failure
    (draw_run arities plan) (accepts_graph arities plan graph).
Proof.
  intros Hgraph Hepsilon Htwo plan p Hp.
  pose proof (IdentityCompleteness.cell_count_ge_1 _ _ Hp) as HD. revert p Hp.
  destruct (bounded_dag_counts _ _ _ _ Hgraph) as (Hn & HW & _).
  destruct (tester_accuracy_range kind epsilon Hepsilon) as [He _].
  destruct (one_graph_size _ _ HD (le_ceiling_mult _ _ He)) as (L & Hsize & Herror).
  apply (tester_of_error_bounds _ _ _ _ _ _ (exp (- L)) failure); [|unfold_constants; lra | lra].
  apply (graph_error_bounds add_k_factor support_factor cell_constant_at_zero cell_constant_slope)
    with (plan := plan) (s := s) (W := W); try (unfold_constants; lra); [|easy].
  apply library_plan_sufficient; try easy; [apply Hgraph|].
  intro Hkind. now apply (le_INR 2), Htwo.
Qed.

(** * Binary variables *)

Lemma length_binary_arities n : length (binary_arities n) = n.
Proof. apply repeat_length. Qed.

Lemma binary_cell_count n : INR (length (cells (binary_arities n))) = 2 ^ n.
Proof.
  rewrite length_cells. induction n as [|n IH]; [easy|].
  cbn [binary_arities repeat fold_right pow]. rewrite mult_INR, <- IH. reflexivity.
Qed.

Lemma two_le_pow n : (1 <= n)%nat -> 2 <= 2 ^ n.
Proof. intro Hn. pose proof (Rle_pow 2 1 n ltac:(lra) Hn). lra. Qed.

Lemma binary_dag_bounded n d graph :
  (1 <= n)%nat -> is_dag n graph -> has_in_degree graph d ->
  is_bounded_dag (binary_arities n) graph 2 (2 ^ (d + 1)).
Proof.
  intros Hn Hdag Hdegree. unfold is_bounded_dag. rewrite length_binary_arities.
  assert (Harity : forall k v, value (binary_arities k) v = if (v <? k)%nat then 2%nat else 0%nat).
  { induction k as [|k IH]; intros [|v]; try easy. apply IH. }
  do 3 (split; [easy|]). intros v Hv%Nat.ltb_lt. split; [rewrite Harity, Hv; lia|].
  apply cpt_size_le; [lia | | easy]. intro u. rewrite Harity. destruct (u <? n)%nat; lia.
Qed.

(** * Sample sizes *)

Lemma ceiling_ln_le x y : 1 <= x -> exp 1 * x <= y -> INR (ceiling (ln x)) <= ln y.
Proof.
  intros Hx Hy. pose proof (ceiling_lt _ (ln_nonneg x Hx)). pose proof (exp_pos 1).
  apply ln_monotone in Hy; [|apply Rmult_lt_0_compat; lra]. rewrite ln_mult, ln_exp in Hy; lra.
Qed.

Lemma ceiling_mult_le x y e bound :
  0 <= x -> 0 < y -> 0 < e <= 1 -> x * e <= bound * y -> INR (ceiling (x / y)) * e <= bound + 1.
Proof.
  intros Hx Hy He Hbound. pose proof (ceiling_lt (x / y) ltac:(apply div_nonneg; lra)) as Hceiling.
  apply div_le_iff in Hbound; [|easy]. apply Rlt_le, (Rmult_le_compat_r e) in Hceiling; lra.
Qed.

Lemma learner_row_count_le n d e tau beta :
  let F := 2 * 2 ^ d * INR n in
  let plan :=
    plan_learner add_k_factor support_factor support_failure learning_failure 2 F tau beta in
  (1 <= n)%nat -> 0 < e <= 1 ->
  mass_factor * e <= tau * F -> 2 * mass_factor * e <= beta * (F * INR n) ->
  (INR (support_row_count plan) + INR (learning_row_count plan)) * e
  <= learner_row_bound library_constants n d.
Proof.
  intros F plan Hn%le_INR He Htau Hbeta. change (INR 1) with 1 in Hn.
  assert (HF : 2 <= F) by (pose proof (pow_R1_Rle 2 d ltac:(lra)); clear - H Hn; unfold F; nra).
  assert (HFn : 0 < F * INR n) by (apply Rmult_lt_0_compat; lra).
  unfold learner_row_bound, plan. cbn [plan_learner support_row_count learning_row_count].
  replace (1000 * 2 ^ d * INR n) with (500 * F) by (unfold F; ring).
  assert (Hexp : exp 1 * F <= 2718282 / 1000000 * F)
    by (apply Rmult_le_compat_r; [lra | apply exp_1_bounds]).
  pose proof (ceiling_ln_le (F / support_failure) (500 * F)
    ltac:(unfold_constants; lra) ltac:(unfold_constants; lra)) as Hfirst.
  pose proof (ceiling_ln_le (3 * F / learning_failure) (500 * F)
    ltac:(unfold_constants; lra) ltac:(unfold_constants; lra)) as Hsecond.
  pose proof (pos_INR (ceiling (ln (F / support_failure)))) as Hfirst_sign.
  pose proof (pos_INR (ceiling (ln (3 * F / learning_failure)))) as Hsecond_sign.
  set (first := INR (ceiling (ln (F / _)))) in *. set (K := INR (ceiling (ln (3 * F / _)))) in *.
  set (L := ln (500 * F)) in *. change (INR 2) with 2. rewrite Rmult_plus_distr_r.
  pose proof (Rmult_le_compat _ _ (mass_factor * e) _ Hfirst_sign
    ltac:(unfold_constants; lra) Hfirst Htau).
  pose proof (Rmult_le_compat _ _ (2 * mass_factor * e) _ Hsecond_sign
    ltac:(unfold_constants; lra) Hsecond Hbeta).
  eapply Rle_trans; [apply Rplus_le_compat|].
  - apply (ceiling_mult_le _ _ _ (support_factor * L * F / mass_factor)); unfold_constants; try lra.
    apply Rmult_lt_reg_r with F; lra.
  - apply (ceiling_mult_le _ _ _ (add_k_factor * L * F * INR n / mass_factor));
      unfold_constants; try lra.
    apply Rmult_lt_reg_r with (F * INR n); lra.
  - unfold F. unfold_constants. lra.
Qed.

Theorem library_row_count_le kind n d epsilon T :
  let e := tester_accuracy library_constants kind epsilon in
  (1 <= n)%nat -> 0 < epsilon <= 1 -> 0 <= T ->
  expected_row_count
    (plan_test_with_rows library_constants kind (binary_arities n) 2 (2 ^ (d + 1)) epsilon
       (ceiling (T / e)))
  <= (T + learner_row_bound library_constants n d + 1) / e.
Proof.
  intros e Hn Hepsilon HT. pose proof (tester_accuracy_range kind epsilon Hepsilon) as He.
  fold e in He. assert (Hsquare : epsilon ^ 2 <= epsilon) by (clear - Hepsilon; nra).
  apply le_div_iff; [easy|]. unfold expected_row_count, plan_test_with_rows.
  cbn [plan_of_learner plan_of_tester plan_identity test_row_count].
  rewrite length_binary_arities, Rmult_plus_distr_r.
  replace (INR (2 ^ (d + 1))) with (2 * 2 ^ d) by (rewrite Nat.add_1_r, pow_INR; reflexivity).
  replace (T + _ + 1) with (learner_row_bound library_constants n d + (T + 1)) by ring.
  apply Rplus_le_compat; [|apply ceiling_mult_le; lra].
  pose proof (le_INR _ _ Hn) as Hcount. change (INR 1) with 1 in Hcount.
  pose proof (pow_lt 2 d ltac:(lra)) as Hpower.
  apply learner_row_count_le; [easy | lra | |]; unfold e in *; clear e; destruct kind;
    unfold_projections.
  - right. field. lra.
  - replace (_ / _ * _) with (mass_factor * epsilon) by (field; lra). unfold_constants. lra.
  - right. unfold row_error_factor. field. lra.
  - apply Rmin_case.
    + replace (_ / _ * _) with (mass_factor * epsilon) by (field; lra). unfold_constants. lra.
    + replace (_ / _ * _) with (tv_row_factor * mass_factor * (tv_accuracy * epsilon ^ 2) * INR n)
        by (field; lra).
      pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 epsilon) Hcount). unfold_constants. lra.
Qed.
