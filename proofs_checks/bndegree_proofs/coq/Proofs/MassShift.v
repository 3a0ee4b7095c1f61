(* One row of a table: bounds on its kept part, before and after the mass shift. *)
From BnDegree.Model Require Export Recurrence.

Lemma first_mode_lt s row : (1 <= s)%nat -> (first_mode s row < s)%nat.
Proof.
  induction s as [|s IH]; [easy|]. intros _. cbn [first_mode]. destruct Rltb; [lia|].
  destruct s; [simpl|]; lia.
Qed.

Lemma first_mode_is_maximum s row b : (b < s)%nat -> row b <= row (first_mode s row).
Proof.
  induction s as [|s IH]; [easy|]. intro Hb. cbn [first_mode].
  destruct (Nat.eq_dec b s) as [-> | Hne]; [|specialize (IH ltac:(lia))];
    destruct (Rltb_spec (row (first_mode s row)) (row s)); lra.
Qed.

Lemma shift_row_is_distribution s row is_kept :
  (1 <= s)%nat -> (forall b, In b (seq 0 s) -> 0 <= row b) ->
  is_distribution (seq 0 s) (shift_row s row is_kept).
Proof.
  intros Hs Hrow. unfold shift_row, condition_row.
  destruct (Rltb_spec 0 (mass (seq 0 s) row is_kept)) as [Hmass | _]; split.
  - intros b Hb. apply div_nonneg; [apply Rmult_le_pos; auto using indicator_nonneg | lra].
  - rewrite sum_div. apply Rinv_r. fold (mass (seq 0 s) row is_kept). lra.
  - intros. apply indicator_nonneg.
  - rewrite <- (sum_select_nat s (first_mode s row) (fun _ => 1)) by now apply first_mode_lt.
    apply sum_ext. intros. ring.
Qed.

Lemma mass_positive_part {A} (space : list A) q :
  is_distribution space q -> mass space q (fun x => Rltb 0 (q x)) = 1.
Proof.
  intros [Hsign <-]. apply sum_ext. intros x Hx%Hsign. destruct (Rltb_spec 0 (q x)); simpl; lra.
Qed.

Section Row.
  Variables (s : nat) (p q : nat -> R) (is_kept : nat -> bool).
  Hypotheses (Hp : is_distribution (seq 0 s) p) (Hq : is_distribution (seq 0 s) q).
  Hypothesis Hq_pos : forall b, In b (seq 0 s) -> 0 < q b.

  Lemma row_chi2_expansion : chi2 (seq 0 s) p q = sum (seq 0 s) (fun b => p b ^ 2 / q b) - 1.
  Proof.
    rewrite chi2_expansion, (proj2 Hp), (proj2 Hq) by now apply is_dominated_of_pos. ring.
  Qed.

  Lemma kept_ratio_le_chi2 : kept_ratio s p q is_kept - 1 <= chi2 (seq 0 s) p q.
  Proof.
    rewrite row_chi2_expansion. apply Rplus_le_compat_r, sum_le. intros b Hb%Hq_pos.
    pose proof (div_nonneg _ _ (pow2_ge_0 (p b)) (Rlt_le _ _ Hb)).
    destruct (is_kept b); cbn [indicator]; lra.
  Qed.

  Lemma kept_mass_pos b : In b (seq 0 s) -> is_kept b = true -> 0 < mass (seq 0 s) q is_kept.
  Proof.
    intros Hb Hkept. apply Rlt_le_trans with (indicator (is_kept b) * q b).
    - rewrite Hkept. simpl. generalize (Hq_pos b Hb). lra.
    - apply (term_le_sum _ (fun b => indicator (is_kept b) * q b)); [|easy].
      auto using Rmult_le_pos, indicator_nonneg, Rlt_le.
  Qed.

  Lemma shift_row_kept b :
    In b (seq 0 s) -> is_kept b = true -> q b <= shift_row s q is_kept b.
  Proof.
    intros Hb Hkept. pose proof (kept_mass_pos b Hb Hkept) as Hmass.
    unfold shift_row, condition_row. rewrite (proj2 (Rltb_true _ _) Hmass), Hkept. simpl.
    apply le_div_iff; [easy|]. generalize (mass_le_1 _ _ Hq is_kept) (Hq_pos b Hb). nra.
  Qed.

  Lemma shifted_term_le b :
    In b (seq 0 s) -> is_kept b = true -> p b ^ 2 / shift_row s q is_kept b <= p b ^ 2 / q b.
  Proof.
    intros. apply Rmult_le_compat_l; [apply pow2_ge_0|].
    apply Rinv_le_contravar; auto using shift_row_kept.
  Qed.

  Lemma shifted_ratio_le :
    kept_ratio s p (shift_row s q is_kept) is_kept <= kept_ratio s p q is_kept.
  Proof.
    apply sum_le. intros b Hb. generalize (shifted_term_le b Hb).
    destruct (is_kept b); cbn [indicator]; intro H; [specialize (H eq_refl)|]; lra.
  Qed.

  Let shifted := shift_row s q is_kept.
  Let shifted_ratio := kept_ratio s p shifted (fun b => Rltb 0 (shifted b)).

  Local Lemma point_mass_ratio :
    (forall b, In b (seq 0 s) -> 0 < shifted b -> shifted b = 1) -> shifted_ratio <= 1.
  Proof.
    intro Hpoint. rewrite <- (proj2 Hp). apply sum_le. intros b Hb.
    pose proof (proj1 Hp b Hb) as Hsign. pose proof (distribution_le_1 _ _ Hp b Hb) as Hone.
    destruct (Rltb_spec 0 (shifted b)); cbn [indicator]; [|lra].
    rewrite Hpoint by easy. clear - Hsign Hone. nra.
  Qed.

  (* A shifted row is a point mass unless it has two kept states. *)
  Lemma shifted_ratio_cases :
    shifted_ratio <= 1 \/
    shifted_ratio - 1 <= chi2 (seq 0 s) p q /\
    exists b c, In b (seq 0 s) /\ In c (seq 0 s) /\ c <> b /\ is_kept b = true /\ is_kept c = true.
  Proof.
    destruct (Rltb 0 (mass (seq 0 s) q is_kept)) eqn:Hmass.
    2: { left. apply point_mass_ratio. intros b _. unfold shifted, shift_row. rewrite Hmass.
         destruct Nat.eqb; simpl; lra. }
    assert (Hkept : forall b, 0 < shifted b -> is_kept b = true).
    { intro b. unfold shifted, shift_row, condition_row, Rdiv. rewrite Hmass.
      destruct (is_kept b); [easy | simpl; lra]. }
    assert (Hunique : NoDup (filter is_kept (seq 0 s))) by apply NoDup_filter, seq_NoDup.
    pose proof (fun b => filter_In is_kept b (seq 0 s)) as Hfilter.
    pose proof (sum_filter (seq 0 s) is_kept q) as Htotal.
    destruct (filter is_kept (seq 0 s)) as [|b [|c rest]].
    - left. apply point_mass_ratio. intros b Hb H%Hkept. now destruct (proj2 (Hfilter b)).
    - left. apply point_mass_ratio. intros c Hc H%Hkept.
      destruct (proj2 (Hfilter c)) as [-> | []]; [easy|].
      unfold shifted, shift_row, condition_row. rewrite Hmass, H. unfold mass. rewrite <- Htotal.
      simpl. field. generalize (Hq_pos c Hc). lra.
    - right. split.
      + eapply Rle_trans; [apply Rplus_le_compat_r | apply kept_ratio_le_chi2].
        apply sum_le. intros d Hd. destruct (Rltb_spec 0 (shifted d)) as [H%Hkept | _].
        * rewrite H. apply Rmult_le_compat_l; auto using indicator_nonneg, shifted_term_le.
        * cbn [indicator]. rewrite Rmult_0_l.
          auto using Rmult_le_pos, indicator_nonneg, div_nonneg, pow2_ge_0, Rlt_le.
      + exists b, c. pose proof (proj1 (Hfilter b)). pose proof (proj1 (Hfilter c)).
        inversion_clear Hunique. simpl in *. tauto.
  Qed.
End Row.

Lemma two_terms_le_sum {A} (l : list A) f x y :
  (forall z, In z l -> 0 <= f z) -> In x l -> In y l -> y <> x -> f x + f y <= sum l f.
Proof.
  intros Hsign (before & after & ->)%in_split Hy Hne.
  rewrite (sum_permutation _ _ _ (Permutation_sym (Permutation_middle _ _ _))).
  apply Rplus_le_compat_l, term_le_sum.
  - intros z [Hz | Hz]%in_app_or; auto with datatypes.
  - apply in_elt_inv in Hy as [Heq | Hy]; easy.
Qed.
