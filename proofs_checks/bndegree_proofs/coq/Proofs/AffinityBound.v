(* The weighted cell inequality, summed over the cells. *)
From BnDegree.Library Require Import Divergences PoissonTails.
From BnDegree.Model Require Import CellStatistic Affinity.
From BnDegree.Statements Require Import Affinity.
From BnDegree.Proofs Require Import RefinedCellInequality.

(* The refined cell inequality for the expected count nu / t^2, at the tilt s * t. *)
Lemma weighted_cell_bound k s mu nu t :
  0 < s <= 1 / 2 -> 4 / 5 + s <= k -> 0 <= mu -> 0 <= nu -> 0 <= t <= 1 -> (nu = 0 -> t = 0) ->
  has_log_mgf_bound mu (fun n => s * (2 * t * INR n - t ^ 3 * INR n * (INR n - 1) / nu))
    (s * (s * cell_cost k s nu t + 2 * (sqrt mu * sqrt nu) - mu * t)).
Proof.
  intros Hs Hk Hmu Hnu [[Ht| <-] Hone] Hzero; unfold cell_cost.
  2: { apply (linear_log_mgf_bound _ 0 0); [intro; unfold Rdiv; ring|]. rewrite exp_0.
       pose proof (Rmult_le_pos _ _ (sqrt_pos mu) (sqrt_pos nu)). nra. }
  assert (Hpositive : 0 < nu) by lra. eapply (log_mgf_bound_weaken _ _ _ _ _ (s * nu / t)).
  - apply (refined_cell_log_mgf_bound (4 / 5) 1 mu (nu / t ^ 2) (s * t)); try nra.
    apply Rdiv_lt_0_compat; nra.
  - intro n. unfold cell_statistic. field. lra.
  - rewrite sqrt_div_alt, sqrt_pow2 by nra.
    assert (Hexcess : 0 <= (k - (4 / 5 + s * t)) * (s ^ 3 * t ^ 5 / nu)).
    { apply Rmult_le_pos; [nra|]. apply div_nonneg; [apply Rmult_le_pos; apply pow_le|]; lra. }
    apply Rminus_le, Ropp_le_cancel. rewrite Ropp_0. eapply Rle_trans; [apply Hexcess|]. right.
    generalize (pow2_sqrt mu Hmu) (pow2_sqrt nu Hnu) (sqrt_lt_R0 nu Hpositive).
    generalize (sqrt mu) (sqrt nu). intros a b <- <- Hb. field. lra.
Qed.

Lemma poisson_affinity_tail {A} eq_dec (space : list A) p q weight rate delta k s :
  0 < s <= 1 / 2 -> 4 / 5 + s <= k ->
  NoDup space -> is_distribution space p -> is_nonneg space q ->
  (forall x, In x space -> 0 <= weight x <= 1 /\ (q x = 0 -> weight x = 0)) ->
  0 < rate -> 0 < delta ->
  poisson_probability space p rate (fun sample =>
    Rltb (affinity space p q)
      (poisson_affinity space (count_occ eq_dec sample) (fun x => rate * q x) weight rate s
         (sum space (fun x => p x * weight x))
         (sum space (fun x => cell_cost k s (rate * q x) (weight x))) delta))
  <= delta.
Proof.
  intros Hs Hk Hspace Hp Hq Hweight Hrate Hdelta.
  pose (bound x := s * (s * cell_cost k s (rate * q x) (weight x)
                        + 2 * rate * (sqrt (p x) * sqrt (q x)) - rate * (p x * weight x))).
  eapply Rle_trans.
  - apply (poisson_chernoff eq_dec space p rate Hspace Hp ltac:(lra)
      (fun x n => s * (2 * weight x * INR n - weight x ^ 3 * INR n * (INR n - 1) / (rate * q x)))
      bound (sum space bound + ln (1 / delta))).
    + intros x Hx. pose proof (proj1 Hp x Hx). specialize (Hq x Hx).
      destruct (Hweight x Hx) as [Hrange Hzero]. eapply (log_mgf_bound_weaken _ _ _ _ _ 0).
      * apply (weighted_cell_bound k s (rate * p x) (rate * q x) (weight x)); try nra.
      * intro. cbv beta. ring.
      * unfold bound. rewrite !sqrt_mult by lra. pose proof (pow2_sqrt rate ltac:(lra)) as Hroot.
        replace (2 * rate) with (2 * sqrt rate ^ 2) by lra. lra.
    + intros sample _ Hevent%Rltb_true%Rlt_le%le_div_iff; [|lra].
      unfold additive_statistic, bound. rewrite !sum_scale, sum_minus, sum_plus, !sum_scale.
      fold (affinity space p q).
      replace (ln (1 / delta)) with (s * (ln (1 / delta) / s)) by (field; lra).
      rewrite <- Rmult_plus_distr_l. apply Rmult_le_compat_l; lra.
  - apply le_ln_iff; [easy|]. rewrite ln_quotient, ln_1; lra.
Qed.

Lemma cell_weight_equation s nu :
  0 < s -> 0 < nu ->
  let t := cell_weight s nu in 0 < t < 1 /\ 3 * nu * (1 - t ^ 2) = 2 * s * t.
Proof.
  intros Hs Hnu t. assert (Hroot : sqrt (s ^ 2 + 9 * nu ^ 2) = 3 * nu * t + s)
    by (unfold t, cell_weight; field; lra).
  pose proof (pow2_sqrt (s ^ 2 + 9 * nu ^ 2) ltac:(nra)) as Hsquare.
  pose proof (sqrt_pos (s ^ 2 + 9 * nu ^ 2)) as Hsign. rewrite Hroot in *. clear Hroot. clearbody t.
  assert (Hequation : 3 * nu * (1 - t ^ 2) = 2 * s * t) by (apply Rmult_eq_reg_l with nu; lra).
  assert (0 < nu * t) by nra. assert (0 < t) by nra. assert (t ^ 2 < 1) by nra.
  repeat split; nra.
Qed.

Lemma cost_polynomial_bound k u : 0 <= k <= 13 / 10 -> 0 <= u <= 1 ->
  u * (1 + 3 / 2 * k * u * (1 - u)) <= 16 / 15.
Proof.
  intros Hk Hu. assert (0 <= (13 / 10 - k) * (u ^ 2 * (1 - u))) by (apply Rmult_le_pos; nra).
  pose proof (Rmult_le_pos _ (u + 73 / 100) (pow2_ge_0 (u - 173 / 200)) ltac:(lra)). lra.
Qed.

Lemma cell_spread_range k t : 0 <= k <= 13 / 10 -> 0 <= t <= 1 -> 0 <= cell_spread k t <= 3 / 5.
Proof.
  intros Hk Ht. unfold cell_spread. assert (Hfirst : 0 <= t * (1 - t ^ 2) <= 2 / 5).
  { pose proof (Rmult_le_pos _ (t + 6 / 5) (pow2_ge_0 (t - 3 / 5)) ltac:(lra)).
    split; [apply Rmult_le_pos; nra|].
    pose proof (Rmult_le_pos _ (t + 29 / 25) (pow2_ge_0 (t - 29 / 50)) ltac:(lra)). lra. }
  assert (Hsecond : 0 <= t ^ 2 * (1 - t ^ 2) <= 1 / 4).
  { pose proof (pow2_ge_0 (t ^ 2 - 1 / 2)). split; [apply Rmult_le_pos; nra | lra]. }
  rewrite (Rmult_assoc (3 / 2 * k)). revert Hfirst Hsecond.
  generalize (t * (1 - t ^ 2)) (t ^ 2 * (1 - t ^ 2)). intros a b Ha Hb.
  assert (0 <= k * b <= 1 / 3) by nra. nra.
Qed.

Lemma cell_cost_monotone k s nu lower t :
  0 <= k -> 0 < s -> 0 < nu -> 0 <= lower <= t -> cell_cost k s nu lower <= cell_cost k s nu t.
Proof.
  intros Hk Hs Hnu Hlower. assert (Hfactor : 0 <= k * s / nu) by (apply div_nonneg; nra).
  pose proof (pow_incr _ _ 2 Hlower).
  pose proof (Rmult_le_compat_l _ _ _ Hfactor (pow_incr _ _ 5 Hlower)).
  unfold cell_cost, Rdiv in *. lra.
Qed.

Lemma affinity_bound_general intercept slope max_tilt max_cost max_spread :
  4 / 5 <= intercept -> 1 <= slope -> max_tilt <= 1 / 2 ->
  intercept + slope * max_tilt <= 13 / 10 ->
  16 / 15 <= max_cost -> 3 / 5 <= max_spread ->
  affinity_bound_statement intercept slope max_tilt max_cost max_spread.
Proof.
  intros Hintercept Hslope Htilt Hlargest Hcost Hspread s Hs k.
  assert (Hk : 4 / 5 + s <= k <= 13 / 10) by (unfold k; nra). clearbody k. split.
  - intros. apply poisson_affinity_tail; auto; lra.
  - intros nu Hnu t. destruct (cell_weight_equation s nu) as [Ht Hequation]; try lra.
    fold t in Ht, Hequation. clearbody t.
    assert (Htilt_value : s = 3 * nu * (1 - t ^ 2) / (2 * t)) by (rewrite Hequation; field; lra).
    assert (Hsquare : 0 <= t ^ 2 < 1) by (clear - Ht; nra).
    pose proof (cell_spread_range k t ltac:(lra) ltac:(lra)).
    repeat split; try lra; [| |intros; apply cell_cost_monotone; lra].
    + eapply Rle_trans; [|apply Hcost].
      eapply Rle_trans; [|apply (cost_polynomial_bound k (t ^ 2)); lra].
      right. unfold cell_cost. rewrite Htilt_value. field. lra.
    + unfold cell_cost, cell_spread. rewrite Htilt_value. field. lra.
Qed.
