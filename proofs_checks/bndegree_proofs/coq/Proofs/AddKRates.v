(* The add-K estimator for any K, from the joint concentration of all counts. *)
From BnDegree.Library Require Export CountMixtures Enclosures.
From BnDegree.Proofs Require Export LearnerEvents.
From BnDegree.Statements Require Export Estimator.

Lemma success_of_failure {A} (space : list A) p m error bound delta :
  is_distribution space p ->
  probability space p m (fun sample => Rltb bound (error sample)) <= delta ->
  1 - delta <= probability space p m (fun sample => Rleb (error sample) bound).
Proof.
  intros Hp H.
  rewrite (probability_ext _ _ _ _ _ (fun sample _ => Rleb_negb_Rltb _ _)), probability_negb
    by easy.
  lra.
Qed.

Lemma residual_le_deviation mean T K :
  0 <= mean -> 0 <= T -> 0 < K ->
  (mean - T - K) ^ 2 / (T + K) <= (K + root_deviation mean T) ^ 2 / K.
Proof.
  intros Hmean HT HK. apply div_le_iff; [lra|]. unfold root_deviation.
  generalize (pow2_sqrt _ Hmean) (pow2_sqrt _ HT). generalize (sqrt T) (sqrt mean).
  intros x m <- <-.
  pose proof (div_nonneg _ K (pow2_ge_0 (2 * (m - x) * K - x * ((m - x) ^ 2 - K))) ltac:(lra)) as H.
  apply (Rplus_le_compat_l ((m ^ 2 - x ^ 2 - K) ^ 2)) in H. rewrite Rplus_0_r in H.
  apply (Rle_trans _ _ _ H). right. field. lra.
Qed.

Lemma sum_shifted_squares s (f : nat -> R) K norm :
  0 <= K -> 0 <= norm -> sum (seq 0 s) (fun i => f i ^ 2) <= norm ^ 2 ->
  sum (seq 0 s) (fun i => (K + f i) ^ 2) <= (K * sqrt (INR s) + norm) ^ 2.
Proof.
  intros HK Hnorm H%sqrt_le_of_le_square; [|easy].
  rewrite <- (pow2_sqrt (sum _ _)) by apply sum_squares_nonneg.
  apply pow_incr. split; [apply sqrt_pos|].
  eapply Rle_trans; [apply (minkowski _ (fun _ => K) f) | apply Rplus_le_compat; [|easy]].
  rewrite sum_const, seq_length, sqrt_mult, sqrt_pow2 by auto using pos_INR, pow2_ge_0. lra.
Qed.

Lemma mean_le_deviation mean T : 0 <= mean -> 0 <= T -> mean <= 2 * (T + root_deviation mean T).
Proof.
  intros Hmean%pow2_sqrt HT%pow2_sqrt. unfold root_deviation.
  generalize (pow2_ge_0 (2 * sqrt T - sqrt mean)). lra.
Qed.

Section Rates.
  Variables (s N : nat) (p : nat -> R) (K : R).
  Hypotheses (Hp : is_distribution (seq 0 s) p) (Hs : 1 <= INR s) (HN : 0 < INR N) (HK : 0 < K).
  Notation Pr := (probability (seq 0 s) p N).
  Notation error sample := (chi2 (seq 0 s) p (add_k s K sample)).

  Definition ratio_sum sample : R :=
    sum (seq 0 s) (fun i => (INR N * p i) ^ 2 / (state_count sample i + K)).

  Definition residual_sum sample : R :=
    sum (seq 0 s) (fun i =>
      (INR N * p i - state_count sample i - K) ^ 2 / (state_count sample i + K)).

  Let HsK : 0 < INR s * K.
  Proof. apply Rmult_lt_0_compat; lra. Qed.

  Lemma add_k_error_ratio sample :
    is_sample (seq 0 s) N sample ->
    error sample = (INR N + INR s * K) / INR N ^ 2 * ratio_sum sample - 1.
  Proof.
    intros [Hlength Hincl]. assert (Hs_nat : (1 <= s)%nat) by now apply INR_le.
    rewrite row_chi2_expansion by auto using add_k_is_distribution, add_k_pos.
    unfold ratio_sum. rewrite <- sum_scale. f_equal. apply sum_ext. intros i _.
    unfold add_k, state_count. rewrite Hlength. field.
    generalize (count_nonneg (fun state => Nat.eqb state i) sample). lra.
  Qed.

  Lemma ratio_sum_residual sample :
    is_sample (seq 0 s) N sample -> ratio_sum sample = residual_sum sample + INR N - INR s * K.
  Proof.
    intros [Hlength Hincl]. unfold ratio_sum, residual_sum.
    rewrite (sum_ext _ _ (fun i =>
      (INR N * p i - state_count sample i - K) ^ 2 / (state_count sample i + K)
      + (2 * INR N * p i - state_count sample i - K))).
    - rewrite sum_plus, !sum_minus, sum_scale, (proj2 Hp), sum_const, seq_length.
      replace (sum _ (state_count sample)) with (INR N); [ring|].
      rewrite <- Hlength. symmetry. now apply sum_state_counts.
    - intros i _. field. generalize (count_nonneg (fun state => Nat.eqb state i) sample).
      unfold state_count. lra.
  Qed.

  Lemma add_k_error_le sample total :
    is_sample (seq 0 s) N sample -> residual_sum sample <= total ->
    error sample <= (1 + INR s * K / INR N) * total / INR N.
  Proof.
    intros Hsample Hresidual. rewrite add_k_error_ratio, ratio_sum_residual by easy.
    apply Rle_trans with ((INR N + INR s * K) / INR N ^ 2 * (total + INR N - INR s * K) - 1).
    - apply Rplus_le_compat_r, Rmult_le_compat_l; [apply div_nonneg; [lra | apply pow2_ge_0] | lra].
    - apply Rle_trans with ((1 + INR s * K / INR N) * total / INR N - (INR s * K / INR N) ^ 2).
      + right. field. lra.
      + generalize (pow2_ge_0 (INR s * K / INR N)). lra.
  Qed.

  Lemma squared_deviations_tail delta :
    0 < delta <= 1 ->
    Pr (fun sample => Rltb ((24 / 5 * sqrt (INR s) + 2 * ln (1 / delta)) ^ 2)
          (sum (seq 0 s) (fun i => root_deviation (INR N * p i) (state_count sample i) ^ 2)))
    <= delta.
  Proof.
    intro Hdelta. pose proof (ln_ratio_pos (2 * 2 * INR s) delta ltac:(lra)) as Hlog.
    pose proof (ceiling_bounds (ln (2 * 2 * INR s / delta)) ltac:(lra)) as [Hlower Hupper].
    set (cutoff := ceiling _) in *.
    eapply Rle_trans;
      [apply (probability_squared_deviations s N p Hp cutoff (ln (2 / delta))); [lra|]|].
    - pose proof (ln_ratio_pos 2 delta ltac:(lra)) as Hlevel.
      pose proof (pow2_sqrt (INR s) ltac:(lra)) as Hsquare.
      pose proof (le_sqrt_of_square_le 1 (INR s) ltac:(lra)) as Hroot. set (root := sqrt _) in *.
      assert (Hln_s : ln (INR s) <= 2 * root - 2).
      { replace (INR s) with (root * root) by lra. rewrite ln_mult by lra.
        generalize (ln_le_minus_1 root). lra. }
      pose proof ln_2_bounds as Hln_2. rewrite !ln_quotient, ?ln_1 in * by lra.
      rewrite !ln_mult in Hupper by lra.
      assert (H : INR cutoff * (ln 2 - ln delta)
        <= (12 / 5 * root - ln delta) * (7 / 10 * root - ln delta))
        by (apply Rmult_le_compat; lra).
      assert (0 <= root * - ln delta).
      { apply Rmult_le_pos; [|generalize (ln_le_minus_1 delta)]; lra. }
      lra.
    - apply exp_opp_le_ratio, le_div_iff in Hlower; try lra.
      generalize (exp_opp_le_ratio _ delta 2 ltac:(lra) ltac:(lra) (Rle_refl _)). lra.
  Qed.

  Theorem add_k_general_tail delta bound :
    0 < delta <= 1 ->
    (1 + INR s * K / INR N) * (((K + 24 / 5) * sqrt (INR s) + 2 * ln (1 / delta)) ^ 2 / K)
      <= bound * INR N ->
    1 - delta <= Pr (fun sample => Rleb (error sample) bound).
  Proof.
    intros Hdelta Hbound%div_le_iff; [|easy]. apply success_of_failure; [easy|].
    eapply Rle_trans; [|apply (squared_deviations_tail delta Hdelta)].
    apply probability_le; [easy|]. intros sample Hsample Hlarge%Rltb_true.
    apply not_false_is_true. intros Hsmall%Rltb_false. apply (Rlt_not_le _ _ Hlarge).
    eapply Rle_trans; [|exact Hbound]. set (total := _ ^ 2 / K).
    assert (Hresidual : residual_sum sample <= total).
    { eapply Rle_trans.
      - apply sum_le. intros i Hi. apply residual_le_deviation; [|apply count_nonneg | easy].
        now apply (state_mean_nonneg s).
      - rewrite sum_div. apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat|].
        apply (sum_shifted_squares s _ K) in Hsmall; [lra | lra|].
        generalize (sqrt_pos (INR s)) (ln_nonneg (1 / delta) ltac:(apply le_div_iff; lra)). lra. }
    now apply add_k_error_le.
  Qed.

  Lemma ratio_sum_le sample limit :
    (forall i, In i (seq 0 s) -> INR N * p i <= limit * (state_count sample i + K)) ->
    ratio_sum sample <= limit * INR N.
  Proof.
    intro H. rewrite <- Rmult_1_r, <- (proj2 Hp), <- sum_scale. apply sum_le. intros i Hi.
    pose proof (count_nonneg _ _ : 0 <= state_count sample i).
    apply div_le_iff; [lra|].
    generalize (Rmult_le_compat_l _ _ _ (state_mean_nonneg s N p Hp i Hi) (H i Hi)). lra.
  Qed.

  (* For few draws, where the smoothing outweighs the sample. *)
  Theorem add_k_small_sample_tail delta level :
    0 < delta <= 1 -> INR N <= INR s * K -> K <= level -> ln (2 * INR s / delta) <= level ->
    1 - delta <= Pr (fun sample => Rleb (error sample) (4 * INR s * level / INR N)).
  Proof.
    intros Hdelta Hfew Hlevel Hlog. apply success_of_failure; [easy|].
    apply exp_opp_le_ratio, le_div_iff in Hlog; try lra.
    apply Rle_trans with (INR s * (2 * exp (- level))); [|lra].
    eapply Rle_trans; [|apply (probability_large_deviation s N p Hp); lra].
    apply probability_le; [easy|]. intros sample Hsample Hlarge%Rltb_true.
    apply not_false_is_true. intro Hnone. apply (Rlt_not_le _ _ Hlarge).
    assert (Hratio : 1 <= level / K) by (apply le_div_iff; lra).
    assert (Hsum : ratio_sum sample <= 2 * (level / K) * INR N).
    { apply ratio_sum_le. intros i Hi. pose proof (existsb_false _ _ Hnone i Hi) as H%Rltb_false.
      pose proof (count_nonneg _ _ : 0 <= state_count sample i) as Hcount.
      pose proof (mean_le_deviation _ _ (state_mean_nonneg s N p Hp i Hi) Hcount).
      apply (Rmult_le_compat_r _ _ _ Hcount) in Hratio.
      assert (level / K * K = level) by (field; lra). lra. }
    rewrite add_k_error_ratio by easy.
    apply Rle_trans with (2 * (INR s * K) / INR N ^ 2 * (2 * (level / K) * INR N));
      [|right; field; lra].
    enough ((INR N + INR s * K) / INR N ^ 2 * ratio_sum sample
            <= 2 * (INR s * K) / INR N ^ 2 * (2 * (level / K) * INR N)) by lra.
    eapply Rle_trans; [apply Rmult_le_compat_l, Hsum; apply div_nonneg; [lra | apply pow2_ge_0]|].
    apply Rmult_le_compat_r; [apply Rmult_le_pos; lra|].
    apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat, pow_lt | lra].
  Qed.
End Rates.

Lemma success_monotone {A} (space : list A) p m error small large delta :
  is_distribution space p -> small <= large ->
  1 - delta <= probability space p m (fun sample => Rleb (error sample) small) ->
  1 - delta <= probability space p m (fun sample => Rleb (error sample) large).
Proof.
  intros Hp Hle H. apply (Rle_trans _ _ _ H), probability_le; [easy|]. intros sample _.
  rewrite !Rleb_true. lra.
Qed.

Lemma printed_smoothing_total s l c K :
  1 <= s -> 69 / 100 <= l -> 1 <= c -> 0 < K -> l <= K * c -> K <= c * l ->
  0 <= ((K + 24 / 5) * sqrt s + 2 * l) ^ 2 / K <= 100 * (c * s * l).
Proof.
  intros Hs Hl Hc HK Hlower Hupper. split; [apply div_nonneg; [apply pow2_ge_0 | lra]|].
  apply div_le_iff; [easy|]. pose proof (le_sqrt_of_square_le 1 s ltac:(lra)) as Hroot.
  apply Rle_trans with ((sqrt s * (K + 9 * l)) ^ 2).
  { apply pow_incr. clear - Hroot Hl HK. nra. }
  rewrite Rpow_mult_distr, pow2_sqrt by lra.
  apply Rle_trans with (s * (100 * c * l * K)); [apply Rmult_le_compat_l|]; try lra.
  apply (Rmult_le_compat_l K) in Hupper; [|lra]. apply (Rmult_le_compat_l l) in Hlower; [|lra].
  apply (Rmult_le_compat_l (l * K)) in Hc; [|apply Rmult_le_pos]; lra.
Qed.

Theorem add_k_printed_smoothing_general factor :
  200 <= factor -> add_k_printed_smoothing_statement factor.
Proof.
  intros Hfactor s N p delta c K l success Hp Hs%le_INR HN%le_INR Hdelta Hc [Hlower Hupper].
  simpl in Hs, HN. pose proof ln_2_bounds as Hln_2.
  assert (Hl : ln 2 <= l) by (apply ln_monotone; [|apply le_div_iff]; lra).
  assert (HK : 0 < K) by (eapply Rlt_le_trans; [apply Rdiv_lt_0_compat | exact Hlower]; lra).
  apply div_le_iff in Hlower; [|lra].
  assert (Hunit : 0 < c * INR s * l) by (repeat apply Rmult_lt_0_compat; lra).
  assert (Hmany : forall bound, INR s * K <= INR N -> 200 * (c * INR s * l) <= bound * INR N ->
                    1 - delta <= success bound).
  { intros bound Hsize Hbound. apply add_k_general_tail; try (easy || lra). fold l.
    pose proof (printed_smoothing_total (INR s) l c K Hs ltac:(lra) Hc HK Hlower Hupper).
    apply Rle_trans with (2 * (100 * (c * INR s * l))); [|lra].
    assert (0 <= INR s * K / INR N <= 1); [|apply Rmult_le_compat; lra].
    split; [apply div_nonneg; [apply Rmult_le_pos|] | apply div_le_iff]; lra. }
  split.
  - assert (Hlog : ln (INR s / delta) = ln (INR s) + l)
      by (unfold l; rewrite !ln_quotient, ln_1 by lra; ring).
    pose proof (ln_nonneg _ Hs) as Hln_s. set (L := ln (INR s / delta)) in *.
    assert (HL : c * l <= c * L /\ L <= c * L) by (clear - Hlog Hln_s Hc Hl Hln_2; nra).
    assert (Hscale : 200 * (INR s * (c * L)) <= factor * c * INR s * L).
    { apply (Rmult_le_compat_r (INR s * (c * L))) in Hfactor; [lra | apply Rmult_le_pos; lra]. }
    pose proof (Rmult_le_compat_l (INR s) _ _ ltac:(lra) (proj1 HL)).
    destruct (Rle_dec (INR s * K) (INR N)) as [Hsize | Hsize].
    + apply Hmany; [easy|]. unfold Rdiv. rewrite (Rmult_assoc _ (/ _)), Rinv_l; lra.
    + apply (success_monotone _ _ _ _ (4 * INR s * (2 * (c * L)) / INR N)); [easy | |].
      * apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat|]; lra.
      * apply add_k_small_sample_tail; try (easy || lra).
        unfold Rdiv. rewrite Rmult_assoc, ln_mult; [fold (INR s / delta) L; lra | lra|].
        apply Rdiv_lt_0_compat; lra.
  - intros epsilon Hepsilon Hsize%div_le_iff; [|easy].
    apply (Rmult_le_compat_r _ _ _ (Rlt_le _ _ Hunit)) in Hfactor. apply Hmany; [|lra].
    apply (Rmult_le_compat_l (INR s)) in Hupper; [|lra].
    generalize (Rmult_le_compat_l (INR N) _ _ ltac:(lra) (proj2 Hepsilon)). lra.
Qed.

Lemma minimax_smoothing_total root l :
  0 < root -> 0 <= l ->
  let K := Rmax 1 (l / root) in
  0 <= ((K + 24 / 5) * root + 2 * l) ^ 2 / K <= 34 * (root ^ 2 + root * l).
Proof.
  intros Hroot Hl K. pose proof (Rmax_l 1 (l / root) : 1 <= K) as HK.
  split; [apply div_nonneg; [apply pow2_ge_0 | lra]|]. apply div_le_iff; [lra|]. clear HK.
  unfold K. apply Rmax_case_strong.
  - intros H%div_le_iff; [nra | easy].
  - replace l with (l / root * root) at 3 4 by (field; lra). generalize (l / root). intros x Hx.
    assert (H : (3 * x + 24 / 5) ^ 2 <= 34 * (1 + x) * x) by nra.
    apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 root)) in H. lra.
Qed.

Theorem chi2_minimax_upper_bound_general factor :
  35 <= factor -> chi2_minimax_upper_bound_statement factor.
Proof.
  intros Hfactor s N p delta epsilon l K Hp Hs%le_INR Hdelta Hepsilon Hsize%div_le_iff; [|easy].
  simpl in Hs. assert (Hl : 0 <= l) by (apply ln_nonneg, le_div_iff; lra).
  pose proof (pow2_sqrt (INR s) ltac:(lra)) as Hsquare.
  pose proof (le_sqrt_of_square_le 1 (INR s) ltac:(lra)) as Hroot. set (root := sqrt _) in *.
  assert (Hproduct : 0 <= root * l) by (apply Rmult_le_pos; lra).
  assert (HK : 1 <= K) by apply Rmax_l.
  assert (HK_upper : INR s * K <= INR s + root * l).
  { apply Rmax_case; [lra|].
    replace (INR s * (l / root)) with (root * l) by (rewrite <- Hsquare; field; lra). lra. }
  apply (Rmult_le_compat_r (INR s + root * l)) in Hfactor; [|lra].
  pose proof (Rmult_le_compat_l (INR N) _ _ (pos_INR N) (proj2 Hepsilon)) as HN.
  pose proof (minimax_smoothing_total root l ltac:(lra) Hl) as Htotal. cbv zeta in Htotal.
  fold K in Htotal. apply add_k_general_tail; try (easy || lra). fold l root. clearbody K root l.
  assert (HsK : INR s <= INR s * K) by (clear - Hs HK; nra).
  assert (0 <= INR s * K / INR N <= 1 / 35) by (split; [apply div_nonneg | apply div_le_iff]; lra).
  apply Rle_trans with ((1 + 1 / 35) * (34 * (INR s + root * l))); [apply Rmult_le_compat|]; lra.
Qed.
