(* The claims of section 4.1. *)
From BnDegree Require Import Constants.
From BnDegree.Proofs Require Import LaplaceRate TwoBits.
From BnDegree.Statements Require Export Estimator.

Theorem eq_4_1_general floor : floor <= 1 -> eq_4_1_statement floor.
Proof.
  intros Hfloor s K sample Hs HK Hsample. split; [now apply add_k_is_distribution|]. intro i.
  apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat, add_k_denominator_pos|].
  generalize (count_nonneg (fun state => Nat.eqb state i) sample). nra.
Qed.

Theorem eq_4_1_holds : eq_4_1_statement eq_4_1_floor.
Proof. apply eq_4_1_general. autounfold with constants. lra. Qed.

Lemma deviation_le_printed_bound p x unit :
  0 <= p -> 0 < unit -> (x - p) ^ 2 <= unit * (2 * p + x) ->
  Rabs (p - x) <= sqrt (3 * p * unit) + 3 * unit.
Proof.
  intros Hp Hunit H. assert (Hradicand : 0 <= 3 * p * unit) by nra.
  generalize (sqrt_pos (3 * p * unit)) (pow2_sqrt _ Hradicand). generalize (sqrt (3 * p * unit)).
  intros root Hroot Hsquare. apply Rnot_lt_le. unfold Rabs. destruct Rcase_abs; nra.
Qed.

Theorem count_deviation_general factor : 2 <= factor <= 3 -> count_deviation_statement factor.
Proof.
  intros Hfactor A space source event N K Hsource HN%le_INR HK p is_typical. simpl in HN.
  assert (Hp : 0 <= p <= 1) by (split; [now apply mass_nonneg | now apply mass_le_1]).
  assert (HKN : 0 < K * INR N) by (apply Rmult_lt_0_compat; lra). split.
  - pose proof (probability_deviating space source N K Hsource ltac:(lra) HK event) as H.
    eapply Rle_trans; [apply Rplus_le_compat_l, Ropp_le_contravar, H|].
    eapply Rle_trans; [right; symmetry; now apply probability_negb|].
    apply probability_le; [easy|]. intros sample _ Hsmall%negb_true_iff%Rltb_false.
    apply Rleb_true. fold p in Hsmall. revert Hsmall.
    generalize (pow2_ge_0 (count event sample - INR N * p)).
    generalize ((count event sample - INR N * p) ^ 2) ((2 * p + count event sample / INR N) / 3).
    intros square y Hsign Hsmall. assert (Hvariance : 0 <= K * INR N * y * (1 - y)) by lra.
    apply (Rmult_le_compat_r _ 2 factor) in Hvariance; lra.
  - intros sample H%Rleb_true. unfold Rdiv at 2 3. rewrite (Rmult_assoc _ K), (Rmult_assoc 3 K).
    apply deviation_le_printed_bound; [easy | apply Rdiv_lt_0_compat; lra|].
    assert (Hx : 0 <= count event sample / INR N) by (apply div_nonneg; [apply count_nonneg | lra]).
    set (y := (2 * p + count event sample / INR N) / 3) in H.
    assert (Hy : factor * (y * (1 - y)) <= 3 * y).
    { assert (Hsign : 0 <= y) by (unfold y; lra). clearbody y. clear - Hsign Hfactor. nra. }
    apply (Rmult_le_compat_l _ _ _ (Rlt_le _ _ HKN)) in Hy.
    apply Rmult_le_reg_r with (INR N ^ 2); [apply pow_lt; lra|].
    apply Rle_trans with ((count event sample - INR N * p) ^ 2); [right; field; lra|].
    apply Rle_trans with (K * INR N * (3 * y)); [lra | right; unfold y; field; lra].
Qed.

Theorem count_deviation_holds : count_deviation_statement count_deviation_factor.
Proof. apply count_deviation_general. autounfold with constants. lra. Qed.

Theorem proposition_4_1_general factor : 19 / 8 <= factor -> proposition_4_1_statement factor.
Proof.
  intros Hfactor s N p delta K Hp Hs HN%le_INR Hdelta Hlog.
  pose proof (le_INR _ _ Hs) as Hs_real. simpl in HN, Hs_real.
  assert (HK : 0 < K) by (generalize (ln_ratio_pos (2 * INR s) delta); lra).
  split; [auto using add_k_pos|].
  apply exp_opp_le_ratio, le_div_iff in Hlog; try lra.
  unshelve epose proof (add_k_tail s N p K (factor * (INR s - 1) * K / INR N) Hp Hs _ HK _) as H.
  - lra.
  - repeat apply Rmult_le_compat_r; try lra. apply Rlt_le, Rinv_0_lt_compat. lra.
  - apply success_of_failure; [easy | lra].
Qed.

Theorem proposition_4_1_holds : proposition_4_1_statement add_k_factor.
Proof. apply proposition_4_1_general. autounfold with constants. lra. Qed.

Example proposition_4_1_instance :
  exists s N p delta K,
    is_distribution (seq 0 s) p /\ (1 <= s)%nat /\ (1 <= N)%nat /\ 0 < delta <= 1 /\
    ln (2 * INR s / delta) <= K.
Proof.
  exists 2%nat, 100%nat, (bernoulli_row (1 / 4)), (1 / 10). eexists.
  split; [apply bernoulli_row_is_distribution; lra|]. do 2 (split; [lia|]).
  split; [lra | apply Rle_refl].
Qed.

Theorem laplace_rate_holds : laplace_rate_statement laplace_rate_factor.
Proof. apply laplace_rate_general. autounfold with constants. lra. Qed.

Theorem add_k_printed_smoothing_holds :
  add_k_printed_smoothing_statement add_k_printed_smoothing_factor.
Proof. apply add_k_printed_smoothing_general. autounfold with constants. lra. Qed.

Example add_k_printed_smoothing_instance :
  exists s N p delta c K epsilon,
    let l := ln (1 / delta) in
    is_distribution (seq 0 s) p /\ (1 <= s)%nat /\ (1 <= N)%nat /\ 0 < delta <= 1 / 2 /\
    1 <= c /\ l / c <= K <= c * l /\ 0 < epsilon <= 1 /\
    add_k_printed_smoothing_factor * c * INR s * l / epsilon <= INR N.
Proof.
  exists 2%nat. eexists (S (ceiling _)).
  exists (bernoulli_row (1 / 4)), (1 / 10), 1, (ln (1 / (1 / 10))), (1 / 2).
  split; [apply bernoulli_row_is_distribution; lra|]. do 2 (split; [lia|]). do 4 (split; [lra|]).
  eapply Rle_trans; [apply le_ceiling | apply le_INR, Nat.le_succ_diag_r].
Qed.

Theorem chi2_minimax_upper_bound_holds :
  chi2_minimax_upper_bound_statement chi2_minimax_upper_bound_factor.
Proof. apply chi2_minimax_upper_bound_general. autounfold with constants. lra. Qed.

Example chi2_minimax_upper_bound_instance :
  exists s N p delta epsilon,
    is_distribution (seq 0 s) p /\ (1 <= s)%nat /\ 0 < delta <= 1 /\ 0 < epsilon <= 1 /\
    chi2_minimax_upper_bound_factor * (INR s + sqrt (INR s) * ln (1 / delta)) / epsilon <= INR N.
Proof.
  exists 2%nat. eexists (ceiling _). exists (bernoulli_row (1 / 4)), (1 / 10), (1 / 2).
  split; [apply bernoulli_row_is_distribution; lra|]. split; [lia|]. do 2 (split; [lra|]).
  apply le_ceiling.
Qed.

(* One draw of a fair bit gives χ² = 1/(4K(K + 1)), which is unbounded as δ → 1. *)
Theorem proposition_4_1_printed_is_false : ~ proposition_4_1_printed_statement.
Proof.
  intros (c & C & smoothing & H).
  pose proof (Rabs_pos c). pose proof (Rabs_pos C). pose proof (Rle_abs c). pose proof (Rle_abs C).
  set (K_max := 1 / (32 * (Rabs C + 1))). set (t := K_max / (Rabs c + 1)).
  assert (HK_max : 0 < K_max <= 1) by (split; [apply Rdiv_lt_0_compat | apply div_le_iff]; lra).
  assert (Ht : 0 < t <= 1) by (split; [apply Rdiv_lt_0_compat | apply div_le_iff]; lra).
  assert (Hdelta : 0 < exp (- t) < 1).
  { split; [apply exp_pos | rewrite <- exp_0; apply exp_increasing; lra]. }
  destruct (H _ Hdelta) as [HK Hbound]. clear H.
  specialize (Hbound 2%nat 1%nat _ (bernoulli_row_is_distribution (1 / 2) ltac:(lra)) (le_n _)).
  rewrite ln_quotient, ln_exp, ln_1 in HK by lra. set (K := smoothing _) in *.
  assert (Hsmall : K <= K_max).
  { replace K_max with ((Rabs c + 1) * t) by (unfold t; field; lra). clearbody t K. nra. }
  rewrite probability_zero in Hbound; [lra|].
  intros [|b [|? ?]] [Hlength Hincl]; try easy. apply Rleb_false.
  replace (chi2 _ _ _) with (/ (4 * K * (K + 1))).
  2: { destruct (Hincl b (or_introl eq_refl)) as [<- | [<- | []]]; clearbody K;
         evaluate_reals; field; lra. }
  apply Rlt_le_trans with (/ (8 * K_max)).
  - replace (/ (8 * K_max)) with (4 * (Rabs C + 1)) by (unfold K_max; field; lra).
    rewrite ln_quotient, ln_exp by (simpl; lra). simpl.
    assert (Hlog : 0 <= ln (1 + 1) - - t <= 2).
    { generalize (ln_nonneg (1 + 1)) (ln_le_minus_1 (1 + 1)). lra. }
    clearbody t K K_max. clear Hbound. nra.
  - clearbody K K_max. clear - HK Hsmall HK_max. apply Rinv_le_contravar; nra.
Qed.
