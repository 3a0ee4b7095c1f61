(** The lower bound for learning in χ² with high probability.

    Let Q be the estimate on N copies of state 0. Either Q is far from the point mass on 0, or it
    gives little mass to some other state j, and is then far from a P with mass t on j. *)
From BnDegree Require Import Constants.
From BnDegree.Library Require Import Ceiling Risk.
From BnDegree.Statements Require Import Minimax.

Definition two_point (j : nat) (t : R) (x : nat) : R :=
  (1 - t) * point_mass 0 x + t * point_mass j x.

Lemma two_point_distribution s j t :
  (j < s)%nat -> 0 <= t <= 1 -> is_distribution (seq 0 s) (two_point j t).
Proof.
  intros Hj Ht. unfold two_point. split.
  - intros x _. unfold point_mass. destruct (x =? 0)%nat, (x =? j)%nat; simpl; lra.
  - rewrite sum_plus, !sum_scale, !sum_point_mass by lia. ring.
Qed.

Lemma probability_ge_constant_sample s p N event :
  (0 < s)%nat -> is_distribution (seq 0 s) p -> event (repeat O N) = true ->
  p O ^ N <= probability (seq 0 s) p N event.
Proof.
  intros Hs Hp Hevent. rewrite <- (sum_select_nat s 0 p Hs).
  change (mass (seq 0 s) p (fun x => (x =? 0)%nat) ^ N <= probability (seq 0 s) p N event).
  rewrite <- probability_all. apply probability_le; [easy|]. intros sample [<- _] Hzeros.
  rewrite <- Hevent. f_equal. clear Hevent. induction sample as [|[|x] tail IH]; [easy| |easy].
  simpl. f_equal. now apply IH.
Qed.

Lemma chi2_ge_tangent {A} (space : list A) p q x u :
  is_nonneg space q -> is_dominated space p q -> In x space ->
  2 * u * (p x - q x) - u ^ 2 * q x <= chi2 space p q.
Proof.
  intros Hq Hdominated Hx. apply Rle_trans with ((p x - q x) ^ 2 / q x).
  - apply square_div_tangent_nonneg; [auto|]. intro Hzero. rewrite Hdominated by easy. lra.
  - apply (term_le_sum space (fun y => (p y - q y) ^ 2 / q y)); [|easy].
    intros. apply div_nonneg; auto using pow2_ge_0.
Qed.

Lemma chi2_point_mass_ge s q :
  (0 < s)%nat -> is_distribution (seq 0 s) q -> is_dominated (seq 0 s) (two_point 0 0) q ->
  1 - q O <= chi2 (seq 0 s) (two_point 0 0) q.
Proof.
  intros Hs [Hq Hq1] Hdominated.
  rewrite <- (sum_select_nat s 0 q Hs), <- Hq1, <- sum_minus. apply sum_le. intros x Hx.
  specialize (Hq x Hx). unfold two_point, point_mass. destruct (x =? 0)%nat; cbn [indicator].
  - eapply Rle_trans; [|apply div_nonneg; auto using pow2_ge_0]. lra.
  - destruct Hq as [Hpos| <-]; [right; field|]; lra.
Qed.

Lemma exists_hard_distribution s q t :
  (2 <= s)%nat -> is_distribution (seq 0 s) q -> 0 <= t <= 1 ->
  exists p,
    is_distribution (seq 0 s) p /\ 1 - t <= p O /\
    (is_dominated (seq 0 s) p q -> (sqrt (INR s) - 1) * t <= chi2 (seq 0 s) p q).
Proof.
  intros Hs Hq Ht. destruct (Rle_dec ((sqrt (INR s) - 1) * t) (1 - q O)) as [Hlarge|Hsmall].
  { exists (two_point 0 0). split; [apply two_point_distribution; (lia || lra)|].
    split; [unfold two_point, point_mass; simpl; lra|].
    intros Hdominated%chi2_point_mass_ge; (lia || lra || easy). }
  pose proof (pow2_sqrt _ (pos_INR s)) as Hsquare. pose proof (sqrt_pos (INR s)) as Hroot.
  set (u := sqrt (INR s)) in *. destruct Hq as [Hq Hq1].
  destruct (exists_ge_mean (seq 1 (s - 1)) (fun x => - q x) (- (t / (u + 1)))) as (j & Hj & Hrare).
  { now destruct s as [|[|s]]; try lia. }
  { rewrite seq_length, minus_INR, sum_opp, <- Hsquare by lia.
    replace s with (S (s - 1)) in Hq1 by lia. cbn [seq sum] in Hq1.
    replace ((u ^ 2 - INR 1) * - (t / (u + 1))) with (- ((u - 1) * t)) by (simpl; field; lra).
    lra. }
  apply in_seq in Hj. assert (Hin : In j (seq 0 s)) by (apply in_seq; lia).
  exists (two_point j t). split; [apply two_point_distribution; (lia || lra)|].
  assert (Hvalues : two_point j t O = 1 - t /\ two_point j t j = t).
  { unfold two_point, point_mass. rewrite !Nat.eqb_refl. destruct j; [lia|]. simpl. lra. }
  split; [lra|]. intro Hdominated.
  eapply Rle_trans; [|apply (chi2_ge_tangent _ _ _ j u); easy]. rewrite (proj2 Hvalues).
  assert (Hbound : q j * (u + 1) <= t) by (apply le_div_iff; lra).
  specialize (Hq j Hin). clear - Hbound Hq Hroot. nra.
Qed.

Lemma chi2_lower_bound_at s N t estimator bound :
  (2 <= s)%nat -> 0 <= t <= 1 -> is_estimator (seq 0 s) N estimator ->
  bound <= (sqrt (INR s) - 1) * t ->
  exists p,
    is_distribution (seq 0 s) p /\
    (1 - t) ^ N <= probability (seq 0 s) p N (fun sample =>
      is_chi2_at_least (seq 0 s) p (estimator sample) bound).
Proof.
  intros Hs Ht Hestimator Hbound.
  destruct (exists_hard_distribution s (estimator (repeat O N)) t) as (p & Hp & Hmass & Hfar); auto.
  { apply Hestimator. split; [apply repeat_length|]. intros x ->%repeat_spec. apply in_seq. lia. }
  exists p. split; [easy|]. apply Rle_trans with (p O ^ N); [apply pow_incr; lra|].
  apply probability_ge_constant_sample; [lia|easy|].
  apply is_chi2_at_least_intro; [exact (proj1 Hp)|]. intros Hdominated%Hfar. lra.
Qed.

Lemma chi2_quantile_lower_bound_general factor : factor <= 1 -> chi2_quantile_lower_bound factor.
Proof.
  intros Hfactor s N delta estimator Hs HN Hdelta Hestimator.
  assert (0 < INR N) by (apply lt_0_INR; lia). set (root := Rpower delta (1 / INR N)).
  assert (Hroot : 0 < root <= 1).
  { split; [apply exp_pos|]. apply exp_le_1.
    assert (ln delta <= 0) by (apply ln_le_iff; rewrite ?exp_0; lra).
    assert (0 <= 1 / INR N) by (apply div_nonneg; lra). nra. }
  replace delta with ((1 - (1 - root)) ^ N).
  - apply chi2_lower_bound_at; [easy|lra|easy|].
    assert (1 <= sqrt (INR s)) by (apply le_sqrt_of_square_le; apply le_INR in Hs; simpl in *; lra).
    apply Rmult_le_compat_r; nra.
  - replace (1 - (1 - root)) with root by ring. unfold root, Rpower. rewrite exp_pow.
    rewrite <- (exp_ln delta) at 2 by lra. f_equal. field. lra.
Qed.

(** Take N = K·s, δ = exp(−2s) and t = 1 − exp(−1/K), with √s large against 1/t. *)
Lemma additive_rate_is_impossible_holds : additive_rate_is_impossible.
Proof.
  intros C epsilon Hepsilon.
  pose proof (le_ceiling (Rmax 1 (3 * C / epsilon))) as HK. set (K := ceiling _) in HK.
  pose proof (Rmax_l 1 (3 * C / epsilon)). pose proof (Rmax_r 1 (3 * C / epsilon)).
  set (t := 1 - exp (- / INR K)).
  assert (Ht : 0 < t < 1).
  { pose proof (exp_pos (- / INR K)). assert (0 < / INR K) by (apply Rinv_0_lt_compat; lra).
    pose proof (exp_increasing (- / INR K) 0) as Hless. rewrite exp_0 in Hless. unfold t. lra. }
  pose proof (le_ceiling (4 / t)) as Hroot. set (root := ceiling (4 / t)) in Hroot.
  apply div_le_iff in Hroot; [|lra].
  assert (Hlarge : 3 < INR root) by (pose proof (pos_INR root); nra).
  set (s := (root * root)%nat). assert (Hsize : 2 < INR s) by (unfold s; rewrite mult_INR; nra).
  assert (Hs : (2 <= s)%nat) by (apply INR_le; simpl; lra).
  exists s, (K * s)%nat, (exp (- (2 * INR s))). repeat split; [easy|apply exp_pos|..].
  - rewrite <- exp_0. apply exp_increasing. lra.
  - rewrite ln_quotient, ln_1, ln_exp, mult_INR by (lra || apply exp_pos).
    apply Rle_trans with (3 * C / epsilon * INR s); [lra|apply Rmult_le_compat_r; lra].
  - intros estimator Hestimator.
    destruct (chi2_lower_bound_at s (K * s) t estimator 2) as (p & Hp & Hprobability);
      [easy|lra|easy|unfold s; rewrite mult_INR, sqrt_square; lra|].
    exists p. split; [easy|]. apply Rlt_le_trans with ((1 - t) ^ (K * s)).
    + replace (1 - t) with (exp (- / INR K)) by (unfold t; ring). rewrite exp_pow, mult_INR.
      apply exp_increasing. replace (INR K * INR s * - / INR K) with (- INR s) by (field; lra). lra.
    + apply (Rle_trans _ _ _ Hprobability), probability_le; [easy|]. intros sample _.
      unfold is_chi2_at_least, is_chi2_above. rewrite !orb_true_iff, Rleb_true, Rltb_true.
      intros [|]; [now left|right; lra].
Qed.

Lemma chi2_minimax_lower_bound_general factor :
  factor <= 1 -> chi2_minimax_lower_bound_statement factor.
Proof.
  split; [now apply chi2_quantile_lower_bound_general|apply additive_rate_is_impossible_holds].
Qed.

Theorem chi2_minimax_lower_bound_holds :
  chi2_minimax_lower_bound_statement chi2_minimax_lower_bound_factor.
Proof. apply chi2_minimax_lower_bound_general. autounfold with constants. lra. Qed.

Example chi2_minimax_lower_bound_instance :
  exists (s N : nat) (delta : R) estimator,
    (2 <= s)%nat /\ (1 <= N)%nat /\ 0 < delta < 1 /\ is_estimator (seq 0 s) N estimator.
Proof.
  exists 2%nat, 1%nat, (1 / 2), (fun _ _ => 1 / 2). repeat split; intros; simpl; (lia || lra).
Qed.
