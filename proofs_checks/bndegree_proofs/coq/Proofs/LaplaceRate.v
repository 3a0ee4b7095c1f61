(* The rate of the add-1 estimator. With L = ⌈ln(2s/δ)⌉, Markov's inequality covers L ≤ 5, and a
   bound on each count covers L ≥ 6. *)
From BnDegree.Proofs Require Export AddKRates.

Lemma expectation_size_biased {A} (space : list A) p event m :
  is_distribution space p ->
  forall g,
    expectation space p (S m) (fun sample => count event sample * g (count event sample)) =
    INR (S m) * mass space p event *
    expectation space p m (fun sample => g (count event sample + 1)).
Proof.
  intro Hp.
  assert (Hstep : forall k f,
    expectation space p (S k) (fun sample => f (count event sample)) =
    mass space p event * expectation space p k (fun sample => f (count event sample + 1))
    + (1 - mass space p event) * expectation space p k (fun sample => f (count event sample))).
  { intros k f. rewrite <- mass_negb by easy. unfold mass. rewrite <- !sum_scale_r, <- sum_plus.
    apply sum_ext. intros x _. unfold count. cbn [sum]. destruct (event x); cbn [indicator negb].
    - rewrite (expectation_ext _ _ _ _ _ (fun sample => f_equal f (Rplus_comm 1 _))). ring.
    - rewrite (expectation_ext _ _ _ _ _ (fun sample => f_equal f (Rplus_0_l _))). ring. }
  induction m as [|m IH]; intro g; rewrite (Hstep _ (fun T => T * g T)); [cbn; ring|].
  rewrite (expectation_ext _ _ _ _ (fun sample =>
    count event sample * g (count event sample + 1) + g (count event sample + 1))) by (intro; ring).
  rewrite expectation_plus, (IH (fun T => g (T + 1))), IH, (Hstep m (fun T => g (T + 1))), !S_INR.
  ring.
Qed.

Lemma laplace_risk s N p :
  is_distribution (seq 0 s) p -> 1 <= INR s -> 0 < INR N ->
  expectation (seq 0 s) p N (fun sample => chi2 (seq 0 s) p (add_k s 1 sample))
  <= (INR s - 1) / (INR N + 1).
Proof.
  intros Hp Hs HN.
  rewrite (expectation_ext_in _ _ _ _ _ (add_k_error_ratio s N p 1 Hp Hs HN Rlt_0_1)).
  rewrite expectation_minus, expectation_const, expectation_scale by easy.
  apply Rle_trans with ((INR N + INR s * 1) / INR N ^ 2 * (INR N ^ 2 / (INR N + 1) * 1) - 1);
    [|right; field; lra].
  apply Rplus_le_compat_r, Rmult_le_compat_l; [apply div_nonneg; [lra | apply pow2_ge_0]|].
  replace (_ * 1) with (sum (seq 0 s) (fun i => INR N ^ 2 / (INR N + 1) * p i * 1))
    by (rewrite sum_scale_r, sum_scale, (proj2 Hp); ring).
  unfold ratio_sum. rewrite expectation_sum. apply sum_le. intros i Hi.
  pose proof (expectation_size_biased _ p (fun state => Nat.eqb state i) N Hp Rinv) as H.
  rewrite mass_state, S_INR in H by easy. unfold Rdiv at 1. rewrite expectation_scale.
  eapply Rle_trans; [|apply Rmult_le_compat_l].
  3: { apply (expectation_le_const _ p Hp (S N) (fun sample =>
                let T := count (fun state => Nat.eqb state i) sample in T * / T)).
       intros sample _. cbv zeta.
       destruct (count_nonneg (fun state => Nat.eqb state i) sample) as [Hpos | <-];
         [rewrite Rinv_r|]; lra. }
  - cbv zeta. rewrite H. right. unfold state_count. field. lra.
  - apply Rmult_le_pos; [apply div_nonneg; [apply pow2_ge_0 | lra] | now apply Hp].
Qed.

Lemma large_count_residual L T excess :
  6 <= L -> 2 <= T -> 0 <= excess ->
  3 * (excess + 1) ^ 2 <= L * (2 * (3 * T + 2 * excess + 2)) -> excess ^ 2 <= (L ^ 2 - L) * (T + 1).
Proof.
  intros HL HT Hexcess H.
  assert (Hscale : 0 <= (L ^ 2 - 3 * L) * (T - 2)) by (apply Rmult_le_pos; nra).
  destruct (Rle_dec excess ((12 * L - 6) / 7)) as [Hsmall | Hlarge].
  - assert (excess ^ 2 <= ((12 * L - 6) / 7) ^ 2) by now apply pow_incr.
    assert (0 <= L * (T - 2)) by (apply Rmult_le_pos; lra). clear H. nra.
  - (* With T = 2 the hypothesis fails here; each further count adds only 2L. *)
    set (x := excess - (12 * L - 6) / 7). assert (Hx : 0 <= x) by (unfold x; lra).
    replace excess with (x + (12 * L - 6) / 7) in * by (unfold x; ring). clearbody x.
    apply (Rmult_le_compat_l (L - 1)) in H; [|lra].
    assert (Hy : 0 <= L - 6) by lra.
    pose proof (Rmult_le_pos _ _ Hy Hy) as Hyy. pose proof (Rmult_le_pos _ _ Hx Hx) as Hxx.
    generalize (Rmult_le_pos _ _ Hx Hy) (Rmult_le_pos _ _ Hx Hyy) (Rmult_le_pos _ _ Hxx Hy)
      (Rmult_le_pos _ _ Hy Hyy).
    lra.
Qed.

Lemma laplace_residual mean L k :
  0 <= mean -> 6 <= L -> is_within mean L (INR k) ->
  (mean - INR k - 1) ^ 2 <= (L ^ 2 - L) * (INR k + 1).
Proof.
  intros Hmean HL H. destruct k as [|k].
  { apply within_zero in H. simpl. nra. }
  assert (HT : 1 <= INR (S k)) by (apply (le_INR 1); lia).
  pose proof (within_bernstein_rate _ _ _ Hmean (pos_INR _) H) as Hrate%div_le_iff; [|lra].
  destruct (Rle_dec mean (INR (S k) + 1)) as [Hbelow | Habove].
  - clear H. set (T := INR (S k)) in *. clearbody T.
    apply Rle_trans with ((2 * L + 1) * (T + 1)); [|apply Rmult_le_compat_r; nra].
    destruct (Rle_dec mean T); nra.
  - destruct k as [|k].
    + specialize (H (- (ln 2 + ln 2 + ln 2))). unfold log_ratio in H.
      rewrite exp_Ropp, !exp_plus, exp_ln in H by lra. simpl in H, Habove |- *.
      assert (Hsmall : (mean - 2) ^ 2 <= (8 / 7 * L + 2 / 5) ^ 2)
        by (apply pow_incr; generalize ln_2_bounds; lra).
      clear - Hsmall HL. nra.
    + apply large_count_residual; try lra. apply (le_INR 2). lia.
Qed.

Lemma laplace_mean_le mean L T :
  0 <= T -> 1 <= L -> (mean - T - 1) ^ 2 <= (L ^ 2 - L) * (T + 1) -> mean <= (L + 1) * (T + 1).
Proof.
  intros HT HL H. enough (mean - T - 1 <= L * (T + 1)) by lra.
  apply le_of_square_le; [apply Rmult_le_pos; lra|]. apply (Rle_trans _ _ _ H).
  replace ((L * (T + 1)) ^ 2) with (L ^ 2 * (T + 1) * (T + 1)) by ring.
  apply Rmult_le_compat_r; [lra|]. generalize (Rmult_le_pos _ _ (pow2_ge_0 L) HT). lra.
Qed.

Section Laplace.
  Variables (s N : nat) (p : nat -> R).
  Hypotheses (Hp : is_distribution (seq 0 s) p) (Hs : 1 <= INR s) (HN : 0 < INR N).
  Notation failure L := (probability (seq 0 s) p N (fun sample =>
    Rltb (INR s * L ^ 2 / INR N) (chi2 (seq 0 s) p (add_k s 1 sample)))).

  Lemma laplace_tail_small L : 0 < L -> exp L <= 8 * L ^ 2 -> failure L <= INR s * (2 * exp (- L)).
  Proof.
    intros HL Hexp. pose proof (pow_lt _ 2 HL) as Hsquare.
    assert (Hbound : 0 < INR s * L ^ 2 / INR N)
      by (apply Rdiv_lt_0_compat; [apply Rmult_lt_0_compat|]; lra).
    eapply Rle_trans.
    { apply (markov_inequality _ _ Hp N
               (fun sample => chi2 (seq 0 s) p (add_k s 1 sample)) _ _ Hbound).
      - intros. apply chi2_nonneg. intros i _. apply Rlt_le, add_k_pos; [now apply INR_le | lra].
      - intros sample _ H%Rltb_true. lra. }
    apply div_le_iff; [easy|]. eapply Rle_trans; [now apply laplace_risk|].
    apply Rle_trans with ((INR s - 1) / INR N).
    { apply Rmult_le_compat_l; [|apply Rinv_le_contravar]; lra. }
    unfold Rdiv. rewrite <- Rmult_assoc.
    apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat|].
    apply (Rmult_le_compat_r _ _ _ (Rlt_le _ _ (exp_pos (- L)))) in Hexp.
    rewrite exp_mult_opp in Hexp. apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 (INR s))) in Hexp.
    generalize (pow2_ge_0 (INR s - 2)). lra.
  Qed.

  Lemma laplace_tail_large L : 6 <= L -> failure L <= INR s * (2 * exp (- L)).
  Proof.
    intro HL. eapply Rle_trans; [|apply (probability_some_count_outside s N p Hp L
      (fun i T => Rltb ((L ^ 2 - L) * (T + 1)) ((INR N * p i - T - 1) ^ 2))); [lra|]].
    2: { intros i k Hi H. apply Rltb_false, laplace_residual; try easy.
         now apply (state_mean_nonneg s). }
    apply probability_le; [easy|]. intros sample Hsample Hlarge%Rltb_true.
    apply not_false_is_true. intro Hnone. apply (Rlt_not_le _ _ Hlarge).
    pose proof (fun i Hi => proj1 (Rltb_false _ _) (existsb_false _ _ Hnone i Hi)) as Hstates.
    assert (Hratio : ratio_sum s N p 1 sample <= (L + 1) * INR N).
    { apply ratio_sum_le; try (easy || lra). intros i Hi.
      apply laplace_mean_le; [apply count_nonneg | lra | auto]. }
    assert (Hresidual : residual_sum s N p 1 sample <= INR (length (seq 0 s)) * (L ^ 2 - L)).
    { apply sum_le_const. intros i Hi. apply div_le_iff; [|auto].
      pose proof (count_nonneg _ _ : 0 <= state_count sample i). lra. }
    rewrite seq_length in Hresidual. rewrite (add_k_error_ratio s N) by (easy || lra).
    assert (Hsum : ratio_sum s N p 1 sample <= INR s * (L ^ 2 - L) + INR N - INR s)
      by (rewrite ratio_sum_residual by (easy || lra); lra).
    revert Hratio Hsum. generalize (ratio_sum s N p 1 sample). intros total Hratio Hsum.
    apply (Rmult_le_compat_l (INR s)) in Hratio; [|lra].
    apply (Rmult_le_compat_l (INR N)) in Hsum; [|lra].
    apply Rle_trans with (((INR N + INR s) * total - INR N ^ 2) / INR N ^ 2); [right; field; lra|].
    apply div_le_iff; [now apply pow_lt|].
    replace (_ / INR N * INR N ^ 2) with (INR s * L ^ 2 * INR N) by (field; lra). lra.
  Qed.
End Laplace.

Theorem laplace_rate_general factor : 1 <= factor -> laplace_rate_statement factor.
Proof.
  intros Hfactor s N p delta Hp Hs%le_INR HN%le_INR Hdelta. simpl in Hs, HN.
  pose proof (le_ceiling (ln (2 * INR s / delta))) as Hlog.
  pose proof (ln_ratio_pos (2 * INR s) delta ltac:(lra)) as Hsign.
  set (level := ceiling _) in *. cbv zeta. assert (HL : 0 < INR level) by lra.
  apply (success_monotone _ _ _ _ (INR s * INR level ^ 2 / INR N)); [easy | |].
  { apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat; lra|].
    apply Rmult_le_compat_r; [apply pow2_ge_0 | clear - Hfactor Hs; nra]. }
  apply success_of_failure; [easy|]. apply exp_opp_le_ratio, le_div_iff in Hlog; try lra.
  apply Rle_trans with (INR s * (2 * exp (- INR level))); [|lra].
  destruct (Nat.le_gt_cases 6 level) as [Hlarge%le_INR | Hsmall].
  - apply laplace_tail_large; try (easy || lra). simpl in Hlarge. lra.
  - apply laplace_tail_small; try (easy || lra). clearbody level. clear - Hsmall HL.
    rewrite <- (Rmult_1_r (INR level)) at 1. rewrite <- exp_pow.
    apply Rle_trans with ((68 / 25) ^ level); [apply pow_incr; generalize exp_1_bounds; lra|].
    destruct level as [|[|[|[|[|[|level]]]]]]; (lia || simpl in *; lra).
Qed.
