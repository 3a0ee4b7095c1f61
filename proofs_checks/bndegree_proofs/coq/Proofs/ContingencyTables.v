(* Each row of a table but the last adds one multinomial moment to that of G. *)
From Coq Require Import Permutation.
From BnDegree.Library Require Import Sampling Elementary Jensen Grouping Urns MultinomialMoment.
From BnDegree.Model Require Import ContingencyTables.
From BnDegree.Statements Require Import ContingencyTables.

Notation N s c := (INR (count_occ Nat.eq_dec s c)).

Lemma ln_zero : ln 0 = 0.
Proof. unfold ln. destruct (Rlt_dec 0 0); [exfalso; lra | easy]. Qed.

Lemma entropy_term_convex a u v :
  0 <= a -> 0 <= u -> 0 <= v -> (u + v) * ln ((u + v) / 2 / a) <= u * ln (u / a) + v * ln (v / a).
Proof.
  intros [Ha| <-] Hu Hv; [|unfold Rdiv; rewrite Rinv_0, !Rmult_0_r, ln_zero; lra].
  set (middle := (u + v) / 2).
  assert (Htangent : forall w, 0 <= w <= u + v ->
  w * ln (middle / a) + w - middle <= w * ln (w / a)).
  { intros w [[Hw| <-] Hsum]; [|unfold middle; lra].
    assert (Hmiddle : 0 < middle) by (unfold middle; lra).
    pose proof (ln_le_minus_1 (middle / w) (Rdiv_lt_0_compat _ _ Hmiddle Hw)) as Hlog.
    rewrite !ln_quotient in * by easy. apply (Rmult_le_compat_l w) in Hlog; [|lra].
    replace (w * (middle / w - 1)) with (middle - w) in Hlog by (field; lra). lra. }
  generalize (Htangent u ltac:(lra)) (Htangent v ltac:(lra)). unfold middle. lra.
Qed.

Lemma divergence_count_convex columns p t :
  0 <= t -> (forall c, In c columns -> 0 <= p c) ->
  is_count_convex (fun s => exp (t * sample_divergence Nat.eq_dec columns p s)).
Proof.
  intros Ht Hp. split.
  - intros s s' H. do 2 f_equal. apply sum_ext. intros c _.
    now rewrite (Permutation_length H), (proj1 (Permutation_count_occ Nat.eq_dec s s') H).
  - intros x y s. set (divergence := sample_divergence Nat.eq_dec columns p).
    assert (Hconvex : 2 * divergence (x :: y :: s) <=
      divergence (x :: x :: s) + divergence (y :: y :: s)).
    { unfold divergence, sample_divergence. rewrite <- sum_scale, <- sum_plus. apply sum_le.
      intros c Hc%Hp. cbn [length].
      eapply Rle_trans; [|apply entropy_term_convex; auto using Rmult_le_pos, pos_INR].
      replace (N (x :: y :: s) c) with ((N (x :: x :: s) c + N (y :: y :: s) c) / 2); [lra|].
      cbn [count_occ]. destruct (Nat.eq_dec x c), (Nat.eq_dec y c); rewrite ?S_INR; lra. }
    pose proof (exp_convex (1 / 2) (t * divergence (x :: x :: s)) (t * divergence (y :: y :: s))
                  ltac:(lra)) as Hmean.
    eapply Rle_trans in Hmean; [|apply (exp_monotone (t * divergence (x :: y :: s))); nra]. lra.
Qed.

Lemma table_scale {A} row_sizes c :
  forall (urn : list A) f g, (forall rows, f rows = c * g rows) ->
  table_expectation row_sizes urn f = c * table_expectation row_sizes urn g.
Proof.
  induction row_sizes as [|size later IH]; simpl; intros urn f g H; [easy|].
  rewrite <- urn_scale. apply urn_ext. intros. now apply IH.
Qed.

Section Table.
  Variables (columns : list nat) (t : R).
  Hypotheses (Hcolumns : NoDup columns) (Ht : 0 <= t < 1).
  Let frequency urn c := N urn c / INR (length urn).
  Let divergence urn := sample_divergence Nat.eq_dec columns (frequency urn).
  Let row_bound := 1 / (1 - t) ^ (length columns - 1).
  Notation likelihood := (max_log_likelihood columns).

  Lemma urn_divergence_moment urn n :
    incl urn columns -> (n <= length urn)%nat -> (0 < length urn)%nat ->
    urn_expectation n urn (fun drawn _ => exp (t * divergence urn drawn)) <= row_bound.
  Proof.
    intros Hincl Hn Hsize%lt_0_INR. assert (Hp : is_distribution columns (frequency urn)).
    { split; [intros; apply div_nonneg; apply pos_INR|]. unfold frequency.
      rewrite sum_div, sum_count_occ by easy. field. lra. }
    eapply Rle_trans;
      [apply (hoeffding_comparison urn n Hn (fun s => exp (t * divergence urn s)))|].
    { apply divergence_count_convex; [lra | apply Hp]. }
    eapply Rle_trans; [|apply (multinomial_moment Nat.eq_dec columns _ n t Hcolumns Hp Ht)]. right.
    rewrite <- (expectation_map urn (fun _ => / INR (length urn)) columns (frequency urn)
      (fun c => c)).
    - apply expectation_ext. intro. now rewrite map_id.
    - intro g. rewrite (sum_by_count Nat.eq_dec columns urn) by easy. apply sum_ext. intros.
      symmetry. apply Rmult_assoc.
  Qed.

  Lemma divergence_expansion urn row :
    incl urn columns -> incl row urn ->
    divergence urn row = likelihood row - sum columns (fun c => N row c * ln (frequency urn c)).
  Proof.
    intros Hurn Hrow. unfold max_log_likelihood.
    rewrite <- (sum_count_occ Nat.eq_dec columns row) at 1 by eauto using incl_tran.
    rewrite <- sum_scale_r, <- !sum_minus. apply sum_ext. intros c _.
    destruct (in_dec Nat.eq_dec c row) as [Hc| ->%(count_occ_not_In Nat.eq_dec)]; [|simpl; ring].
    assert (Hpositive : forall s, In c s -> 0 < N s c /\ 0 < INR (length s)).
    { intros s Hs.
      split; apply lt_0_INR; [now apply count_occ_In | destruct s; [easy | simpl; lia]]. }
    destruct (Hpositive row Hc), (Hpositive urn (Hrow c Hc)).
    assert (0 < frequency urn c) by now apply Rdiv_lt_0_compat.
    rewrite ln_quotient, ln_mult by nra. ring.
  Qed.

  Lemma likelihood_split urn row rest :
    incl urn columns -> Permutation urn (row ++ rest) ->
    likelihood row + likelihood rest - likelihood urn = divergence urn row + divergence urn rest.
  Proof.
    intros Hincl Hurn. assert (Hself : divergence urn urn = 0).
    { apply sum_zero. intros c _. unfold frequency. destruct (pos_INR (count_occ Nat.eq_dec urn c))
        as [Hcount| <-]; [|ring].
      assert (0 < INR (length urn))
        by (destruct urn; [simpl in *; lra | apply lt_0_INR; simpl; lia]).
      replace (N urn c / _) with 1 by (field; lra). rewrite ln_1. ring. }
    rewrite divergence_expansion in Hself by easy.
    rewrite !divergence_expansion; try easy;
      try (intros c Hc; rewrite Hurn; auto with datatypes).
    rewrite (sum_ext _ _
      (fun c => N row c * ln (frequency urn c) + N rest c * ln (frequency urn c))),
      sum_plus in Hself; [lra|].
    intros c _. rewrite (proj1 (Permutation_count_occ Nat.eq_dec _ _) Hurn), count_occ_app,
      plus_INR.
    ring.
  Qed.

  Lemma first_row_moment urn size :
    incl urn columns -> (0 < size <= length urn)%nat ->
    urn_expectation size urn (fun row rest =>
      exp (t / 2 * (likelihood row + likelihood rest - likelihood urn))) <= row_bound.
  Proof.
    intros Hincl Hsize. apply Rle_trans with (urn_expectation size urn (fun row rest =>
      1 / 2 * exp (t * divergence urn row) + (1 - 1 / 2) * exp (t * divergence urn rest))).
    - apply urn_le. intros row rest _ Hurn. rewrite likelihood_split by easy.
      eapply Rle_trans; [|apply exp_convex; lra]. apply exp_monotone. lra.
    - rewrite urn_plus, !urn_scale.
      rewrite (urn_complement (fun s => exp (t * divergence urn s)) (length urn - size)); [| |lia].
      + generalize (urn_divergence_moment urn size Hincl ltac:(lia) ltac:(lia))
          (urn_divergence_moment urn (length urn - size) Hincl ltac:(lia) ltac:(lia)). lra.
      + apply divergence_count_convex; [lra|]. intros. apply div_nonneg; apply pos_INR.
  Qed.

  Lemma table_moment row_sizes :
    forall urn, incl urn columns -> (forall size, In size row_sizes -> (0 < size)%nat) ->
    list_sum row_sizes = length urn ->
    table_expectation row_sizes urn
      (fun rows => exp (t / 2 * (sum rows likelihood - likelihood urn)))
    <= row_bound ^ (length row_sizes - 1).
  Proof.
    assert (Hempty : likelihood [] = 0)
      by (unfold max_log_likelihood; rewrite sum_zero; intros; simpl; ring).
    induction row_sizes as [|size later IH]; intros urn Hincl Hsizes Htotal.
    { destruct urn; [|easy]. simpl. rewrite Hempty. apply exp_le_1. lra. }
    change (size + list_sum later = length urn)%nat in Htotal. cbn [table_expectation].
    pose proof (Hsizes size (or_introl eq_refl)) as Hsize.
    apply Rle_trans with (row_bound ^ (length later - 1) * urn_expectation size urn (fun row rest =>
      exp (t / 2 * (likelihood row + likelihood rest - likelihood urn)))).
    - rewrite <- urn_scale. apply urn_le. intros row rest Hrow Hurn. rewrite Rmult_comm.
      eapply Rle_trans; [|apply Rmult_le_compat_l; [apply Rlt_le, exp_pos | apply (IH rest)]].
      + right. apply table_scale. intro rows. rewrite <- exp_plus. f_equal. simpl. ring.
      + intros c Hc. apply Hincl. rewrite Hurn. auto with datatypes.
      + auto with datatypes.
      + apply Permutation_length in Hurn. rewrite app_length in Hurn. lia.
    - destruct later as [|second later]; cbn [length Nat.sub pow].
      + rewrite Rmult_1_l, <- (urn_const size 1 urn) by lia. apply urn_le.
        intros row rest Hrow Hurn.
        pose proof (Permutation_length Hurn) as Hlength. rewrite app_length in Hlength.
        destruct rest; [|simpl in *; lia]. rewrite app_nil_r in Hurn. rewrite Hempty.
        replace (likelihood urn) with (likelihood row); [apply exp_le_1; lra|].
        unfold max_log_likelihood. rewrite (Permutation_length Hurn). f_equal. apply sum_ext.
        intros. now rewrite (proj1 (Permutation_count_occ Nat.eq_dec _ _) Hurn).
      + rewrite Nat.sub_0_r, Rmult_comm. apply Rmult_le_compat_r.
        * apply pow_le, div_nonneg; [|apply pow_le]; lra.
        * apply first_row_moment; [easy | lia].
  Qed.
End Table.

Lemma permutation_g_general divisor : divisor = 4 -> permutation_g_statement divisor.
Proof.
  intros -> columns urn row_sizes t Hcolumns Hincl Hsizes Htotal Ht.
  eapply Rle_trans;
    [|eapply Rle_trans; [now apply (table_moment columns t Hcolumns Ht row_sizes urn)|]];
    right.
  - rewrite <- Rmult_1_l. apply table_scale. intro rows. rewrite Rmult_1_l. f_equal.
    unfold g_statistic. field.
  - unfold Rdiv. now rewrite !Rmult_1_l, Nat.mul_comm, pow_mult, pow_inv.
Qed.
