(** The log-likelihood score is monotone in the set of arcs.

    By ln x ≤ x − 1, it suffices that the ratios of the two conditional frequencies sum to at most
    the number of rows. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Divergences.
From BnDegree.Model Require Import Notes.
From BnDegree.Statements Require Import Notes.

Lemma agree_on_spec variables row other :
  agree_on variables row other = true <-> forall v, In v variables -> nth v row O = nth v other O.
Proof. unfold agree_on. rewrite forallb_forall. now setoid_rewrite Nat.eqb_eq. Qed.

Lemma agree_on_sym variables row other :
  agree_on variables row other = agree_on variables other row.
Proof. apply eq_true_iff_eq. rewrite !agree_on_spec. split; intros; symmetry; auto. Qed.

Lemma agree_on_class variables larger row other :
  incl variables larger -> agree_on larger row other = true ->
  forall third, agree_on variables row third = agree_on variables other third.
Proof.
  intros Hincl Hagree third. apply eq_true_iff_eq. rewrite !agree_on_spec in *.
  split; intros Hthird v Hv; rewrite <- Hthird by easy; [symmetry|]; auto.
Qed.

Section Family.
  Context (data : list (list nat)) (child : nat) (smaller larger : list nat).
  Hypothesis Hincl : incl smaller larger.

  Local Notation size variables row := (count (agree_on variables row) data).

  Lemma class_size_pos variables row : In row data -> 0 < size variables row.
  Proof.
    intro Hrow. eapply Rlt_le_trans; [|apply (term_le_sum _ _ row); auto using indicator_nonneg].
    cbv beta. rewrite (proj2 (agree_on_spec _ _ _)) by easy. simpl. lra.
  Qed.

  (** The reciprocals of the class sizes sum to at most 1 over any one class. *)
  Lemma sum_inverse_class_size variables (event : list nat -> bool) :
    (forall row other, event row = true -> agree_on variables row other = event other) ->
    sum data (fun row => indicator (event row) / size variables row) <= 1.
  Proof.
    intro Hclass. rewrite (sum_ext _ _ (fun row => indicator (event row) / count event data)).
    - rewrite sum_div. fold (count event data).
      destruct (count_nonneg event data) as [| <-]; [right; field|]; lra.
    - intros row _. destruct (event row) eqn:Hrow; [|simpl; lra].
      f_equal. apply sum_ext. intros other _. now rewrite Hclass.
  Qed.

  Let term (row u v : list nat) : R :=
    indicator (agree_on smaller u v) / size smaller u *
    (indicator (agree_on [child] v row && agree_on larger u row) / size (child :: larger) row).

  Lemma frequency_ratio_expansion row :
    In row data ->
    conditional_frequency data child smaller row / conditional_frequency data child larger row =
    sum data (fun u => sum data (term row u)).
  Proof.
    intro Hrow. pose proof (fun variables => class_size_pos variables row Hrow) as Hpos.
    transitivity (size larger row *
      (size (child :: smaller) row / size smaller row / size (child :: larger) row)).
    { unfold conditional_frequency. field. repeat split; apply Rgt_not_eq, Hpos. }
    unfold count at 1 2. rewrite <- sum_scale_r. apply sum_ext. intros u _.
    rewrite <- !sum_div, <- sum_scale. apply sum_ext. intros v _. unfold term.
    rewrite (agree_on_sym larger u), (agree_on_sym [child] v), indicator_and.
    destruct (agree_on larger row u) eqn:Hu; [|cbn [indicator]; lra].
    pose proof (agree_on_class smaller larger row u Hincl Hu) as Hclass.
    replace (size smaller u) with (size smaller row) by (apply sum_ext; intros; now rewrite Hclass).
    replace (agree_on (child :: smaller) row v)
      with (agree_on [child] row v && agree_on smaller row v)
      by (simpl; now rewrite andb_true_r).
    rewrite <- Hclass, indicator_and. cbn [indicator]. lra.
  Qed.

  Lemma sum_terms_le u : sum data (fun v => sum data (fun row => term row u v)) <= 1.
  Proof.
    apply Rle_trans with (sum data (fun v => indicator (agree_on smaller u v) / size smaller u)).
    - apply sum_le. intros v _. unfold term. rewrite sum_scale, <- Rmult_1_r.
      apply Rmult_le_compat_l; [apply div_nonneg; [apply indicator_nonneg|apply count_nonneg]|].
      apply sum_inverse_class_size. intros row other [Hchild Hparents]%andb_true_iff.
      rewrite (agree_on_class _ _ _ _ (incl_refl _) Hchild).
      rewrite (agree_on_class _ _ _ _ (incl_refl _) Hparents). simpl. now rewrite andb_true_r.
    - rewrite sum_div. fold (count (agree_on smaller u) data).
      destruct (count_nonneg (agree_on smaller u) data) as [| <-]; [right; field|]; lra.
  Qed.

  Lemma family_score_monotone :
    sum data (fun row => ln (conditional_frequency data child smaller row)) <=
    sum data (fun row => ln (conditional_frequency data child larger row)).
  Proof.
    apply Rminus_le. rewrite <- sum_minus.
    apply Rle_trans with (sum data (fun row => sum data (fun u => sum data (term row u)) - 1)).
    - apply sum_le. intros row Hrow.
      assert (forall parents, 0 < conditional_frequency data child parents row)
        by (intro; apply Rdiv_lt_0_compat; now apply class_size_pos).
      rewrite <- frequency_ratio_expansion, <- ln_quotient by easy.
      now apply ln_le_minus_1, Rdiv_lt_0_compat.
    - rewrite sum_minus, sum_swap. apply Rle_minus, sum_le. intros u _.
      rewrite sum_swap. apply sum_terms_le.
  Qed.
End Family.

Lemma notes_likelihood_score_general factor :
  1 <= factor -> notes_likelihood_score_statement factor.
Proof.
  intros Hfactor n smaller larger data Hincl. pose proof (exp_pos (likelihood_score n larger data)).
  apply Rle_trans with (exp (likelihood_score n larger data)); [|nra].
  apply exp_monotone, sum_le. intros child Hchild%in_seq. apply family_score_monotone, Hincl. lia.
Qed.

Theorem notes_likelihood_score_holds :
  notes_likelihood_score_statement notes_likelihood_score_factor.
Proof. apply notes_likelihood_score_general. autounfold with constants. lra. Qed.
