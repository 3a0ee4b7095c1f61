(** The notes' parameter count, maximum likelihood, Pearson statistic and mutual information. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Divergences.
From BnDegree.Model Require Import Notes.
From BnDegree.Statements Require Import Notes.

Lemma notes_parameter_count_general spare : spare = 1 -> notes_parameter_count_statement spare.
Proof.
  intros -> k n. induction n as [|n IH]; [simpl; lra|]. rewrite seq_S, sum_app, IH. simpl. ring.
Qed.

Theorem notes_parameter_count_holds : notes_parameter_count_statement notes_parameter_count_spare.
Proof. apply notes_parameter_count_general. autounfold with constants. lra. Qed.

Lemma notes_maximum_likelihood_general pseudocount :
  pseudocount = 0 -> notes_maximum_likelihood_statement pseudocount.
Proof.
  intros -> A states counts q total [Hq Hq1] _.
  eapply Rle_trans; [apply likelihood_le_empirical; [exact Hq|lra]|].
  right. apply product_ext. intros. now rewrite Rmult_0_l, !Rplus_0_r.
Qed.

Theorem notes_maximum_likelihood_holds :
  notes_maximum_likelihood_statement notes_maximum_likelihood_pseudocount.
Proof. apply notes_maximum_likelihood_general. autounfold with constants. lra. Qed.

Example notes_maximum_likelihood_instance :
  exists (counts : bool -> nat) (q : bool -> R),
    is_distribution [true; false] q /\ 0 < sum [true; false] (fun x => INR (counts x)).
Proof. exists (fun _ => 1%nat), (fun _ => 1 / 2). repeat split; intros; simpl; lra. Qed.

Lemma sum_list_prod {X Y} (xs : list X) (ys : list Y) f :
  sum (list_prod xs ys) f = sum xs (fun x => sum ys (fun y => f (x, y))).
Proof. induction xs as [|x xs IH]; simpl; now rewrite ?sum_app, ?sum_map, ?IH. Qed.

Lemma product_distribution {X Y} (xs : list X) (ys : list Y) p q :
  is_distribution xs p -> is_distribution ys q ->
  is_distribution (list_prod xs ys) (fun cell => p (fst cell) * q (snd cell)).
Proof.
  intros [Hp Hp1] [Hq Hq1]. split.
  - intros [x y] [Hx Hy]%in_prod_iff. apply Rmult_le_pos; auto.
  - rewrite sum_list_prod, <- Hp1. apply sum_ext. intros. simpl. rewrite sum_scale, Hq1. ring.
Qed.

Section Table.
  Context {X Y : Type} (xs : list X) (ys : list Y) (counts : X -> Y -> R).
  Hypothesis Htable : is_contingency_table xs ys counts.

  Let cells := list_prod xs ys.
  Local Notation M := (table_total xs ys counts).
  Local Notation frequency := (table_frequency xs ys counts).
  Local Notation margins := (margin_product xs ys counts).

  Lemma table_frequency_distribution : is_distribution cells frequency.
  Proof.
    destruct Htable as [Hcounts HM]. unfold table_frequency, cells. split.
    - intros. apply div_nonneg; [apply Hcounts|lra].
    - rewrite sum_div, sum_list_prod. change (M / M = 1). field. lra.
  Qed.

  Lemma margin_product_distribution : is_distribution cells margins.
  Proof.
    destruct Htable as [Hcounts HM].
    apply (product_distribution xs ys (fun x => row_total ys counts x / M)
             (fun y => column_total xs counts y / M)); split.
    - intros. apply div_nonneg; [now apply sum_nonneg|lra].
    - rewrite sum_div. change (M / M = 1). field. lra.
    - intros. apply div_nonneg; [now apply sum_nonneg|lra].
    - rewrite sum_div. unfold column_total. rewrite <- sum_swap. change (M / M = 1). field. lra.
  Qed.

  Lemma count_le_margins x y :
    In (x, y) cells ->
    0 <= counts x y <= row_total ys counts x /\ counts x y <= column_total xs counts y.
  Proof.
    destruct Htable as [Hcounts _]. intros [Hx Hy]%in_prod_iff. repeat split; [easy|..].
    - now apply term_le_sum.
    - now apply (term_le_sum xs (fun x => counts x y)).
  Qed.

  Lemma table_frequency_dominated : is_dominated cells frequency margins.
  Proof.
    destruct Htable as [_ HM]. intros [x y] Hbounds%count_le_margins.
    unfold table_frequency, margin_product. simpl. intro Hzero.
    destruct (Req_dec (counts x y) 0) as [->|]; [lra|].
    enough (0 < row_total ys counts x / M * (column_total xs counts y / M)) by lra.
    apply Rmult_lt_0_compat; apply Rdiv_lt_0_compat; lra.
  Qed.

  Lemma pearson_statistic_chi2 : pearson_statistic xs ys counts = M * chi2 cells frequency margins.
  Proof.
    destruct Htable as [_ HM]. unfold chi2. rewrite <- sum_scale. apply sum_ext. intros cell _.
    unfold table_frequency. cbv zeta. destruct (Req_dec (margins cell) 0) as [->|]; [|field; lra].
    unfold Rdiv. rewrite Rmult_0_r, Rinv_0. ring.
  Qed.

  Lemma mutual_information_kl : mutual_information xs ys counts 1 = kl cells frequency margins.
  Proof.
    destruct Htable as [_ HM]. unfold mutual_information. rewrite <- sum_div, Rpower_1 by easy.
    apply sum_ext. intros [x y] Hbounds%count_le_margins. unfold table_frequency, margin_product.
    cbn [fst snd]. destruct (Req_dec (counts x y) 0) as [->|]; [lra|].
    set (row := row_total ys counts x) in *. set (column := column_total xs counts y) in *.
    replace (counts x y / M / (row / M * (column / M))) with (M * counts x y / (row * column))
      by (field; lra).
    lra.
  Qed.
End Table.

Lemma notes_pearson_general factor : factor <= 4 -> notes_pearson_statement factor.
Proof.
  intros Hfactor X Y xs ys counts Htable. rewrite pearson_statistic_chi2 by easy.
  pose proof (total_variation_le_chi2 _ _ _ (margin_product_distribution xs ys counts Htable)
                (table_frequency_dominated xs ys counts Htable)) as Hchi2.
  rewrite (Rmult_comm factor), Rmult_assoc. apply Rmult_le_compat_l; [apply Rlt_le, Htable|].
  eapply Rle_trans; [|exact Hchi2]. apply Rmult_le_compat_r; [apply pow2_ge_0|easy].
Qed.

Theorem notes_pearson_holds : notes_pearson_statement notes_pearson_factor.
Proof. apply notes_pearson_general. autounfold with constants. lra. Qed.

Lemma notes_mutual_information_general power :
  power = 1 -> notes_mutual_information_statement power.
Proof.
  intros -> X Y xs ys counts Htable. rewrite mutual_information_kl, pearson_statistic_chi2 by easy.
  pose proof (table_frequency_distribution xs ys counts Htable) as Hp.
  pose proof (margin_product_distribution xs ys counts Htable) as Hq.
  pose proof (table_frequency_dominated xs ys counts Htable) as Hdominated.
  pose proof (gibbs_inequality _ _ _ Hp Hq Hdominated) as Hlower.
  pose proof (kl_le_chi2 _ _ _ Hp Hq Hdominated) as Hupper.
  repeat split; [easy|apply le_div_iff; [apply Htable|destruct Htable; nra]|].
  intro Hindependent. apply Rle_antisym; [|easy]. apply (Rle_trans _ _ _ Hupper).
  right. apply sum_zero. intros cell ->%Hindependent. unfold Rdiv. ring.
Qed.

Theorem notes_mutual_information_holds :
  notes_mutual_information_statement notes_mutual_information_power.
Proof. apply notes_mutual_information_general. autounfold with constants. lra. Qed.

Example contingency_table_instance :
  exists counts : bool -> bool -> R, is_contingency_table [true; false] [true; false] counts.
Proof.
  exists (fun _ _ => 1). unfold is_contingency_table, table_total, row_total. simpl.
  split; intros; lra.
Qed.

(** With one observation in each cell of a 2 × 2 table, the printed formula gives −ln 4. *)
Theorem notes_mutual_information_printed_is_false : ~ notes_mutual_information_printed_statement.
Proof.
  intro Hprinted.
  destruct (Hprinted bool bool [true; false] [true; false] (fun _ _ => 1)) as [[Hnonneg _] _].
  { unfold is_contingency_table, table_total, row_total. simpl. split; intros; lra. }
  unfold mutual_information, table_total, row_total, column_total in Hnonneg. simpl in Hnonneg.
  rewrite Rpower_O in Hnonneg by lra.
  pose proof (ln_le_minus_1 (1 * 1 / ((1 + (1 + 0)) * (1 + (1 + 0))))). lra.
Qed.
