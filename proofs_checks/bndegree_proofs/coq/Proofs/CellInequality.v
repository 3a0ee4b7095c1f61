(* The moments of one cell's statistic, and the cell inequality. *)
From Coq Require Import Reals Lra Lia Psatz.
From BnDegree.Library Require Import Elementary RealSeries Poisson DeformedExponential.
From BnDegree.Model Require Import CellStatistic.
Open Scope R_scope.

Lemma cell_moments mu nu :
  0 < nu ->
  has_poisson_moments mu (cell_statistic nu)
    ((mu - nu) ^ 2 / nu) ((2 * mu ^ 2 + 4 * mu * (mu - nu) ^ 2) / nu ^ 2).
Proof.
  intro Hnu. apply (poisson_quadratic_moments mu (1 / nu) (-2) nu);
    intros; unfold cell_statistic; field; lra.
Qed.

(* Both cell inequalities follow from this one by a choice of z. *)
Lemma cell_log_mgf_parametric mu nu s z inverse_gap bound :
  0 <= mu -> 0 < nu -> 0 < s -> 1 <= inverse_gap * (1 - exp (- (2 * s / nu))) ->
  mu * exp (2 * s - z) + z ^ 2 / 2 * inverse_gap - mu - s * nu <= bound ->
  has_log_mgf_bound mu (fun n => - s * cell_statistic nu n) bound.
Proof.
  intros Hmu Hnu Hs Hgap Hbound. set (rate := 2 * s / nu) in *.
  assert (Hrate : 0 < rate) by (apply Rdiv_lt_0_compat; lra).
  exists (exp (- mu + - s * nu) * deformed_exp rate (mu * exp (2 * s))). split.
  - eapply series_ext; [apply series_scale, (deformed_exp_series rate Hrate) | | reflexivity].
    intro n. unfold deformed_coefficient, poisson_pmf.
    replace (- s * cell_statistic nu n)
      with (- s * nu + INR n * (2 * s) + - rate * (INR n * (INR n - 1) / 2))
      by (unfold cell_statistic, rate; field; lra).
    cbv beta. rewrite Rpow_mult_distr, exp_pow, !exp_plus. unfold Rdiv. ring.
  - eapply Rle_trans.
    { apply Rmult_le_compat_l; [apply Rlt_le, exp_pos|].
      apply (deformed_exp_bound rate Hrate _ z). pose proof (exp_pos (2 * s)). nra. }
    rewrite <- exp_plus, (Rmult_assoc mu), <- exp_plus. apply exp_monotone.
    assert (exp (- rate) < 1) by (rewrite <- exp_0; apply exp_increasing; lra).
    enough (z ^ 2 / 2 / (1 - exp (- rate)) <= z ^ 2 / 2 * inverse_gap)
      by (unfold Rminus in *; lra).
    apply div_le_iff; [lra|]. pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 z) Hgap). lra.
Qed.

Lemma exp_opp_mult_le_1 x lower : lower <= exp x -> exp (- x) * lower <= 1.
Proof. intro H. pose proof (exp_mult_opp x). pose proof (exp_pos (- x)). nra. Qed.

Lemma exp_opp_le_1_minus s : 0 < s <= 1 / 2 -> exp (- (s + 39 / 50 * s ^ 2)) <= 1 - s.
Proof.
  intro Hs. set (k := 1 + 39 / 50 * s). replace (s + _) with (s * k) by (unfold k; ring).
  set (taylor := 1 + s * k + (s * k) ^ 2 / 2 + (s * k) ^ 3 / 6 + (s * k) ^ 4 / 24).
  assert (Htaylor : taylor <= exp (s * k)).
  { eapply Rle_trans; [|apply (exp_taylor_le 5); unfold k; nra]. unfold taylor. simpl. lra. }
  assert (Hremainder :
    0 <= - 11 / 50 - 39 / 50 * s + (1 - s) * (k ^ 2 / 2 + s * k ^ 3 / 6 + s ^ 2 * k ^ 4 / 24)).
  { pose proof (fun n => pow_incr s (1 / 2) n ltac:(lra)) as Hpower. unfold k.
    generalize (Hpower 2%nat) (Hpower 3%nat) (Hpower 4%nat) (Hpower 5%nat) (Hpower 6%nat)
      (Hpower 7%nat). lra. }
  assert (Hproduct : 1 <= (1 - s) * taylor).
  { pose proof (Rmult_le_pos _ _ (pow2_ge_0 s) Hremainder). unfold taylor, k in *. lra. }
  apply exp_opp_mult_le_1 in Htaylor. clear Hremainder. clearbody taylor.
  apply Rmult_le_reg_r with taylor; [nra | lra].
Qed.

(* With r = √(μ/ν) and z = s·u, the coefficient of ν in the parametric bound is nonpositive. *)
Lemma cell_multiplier_exists s r :
  0 < s <= 1 / 2 -> 0 <= r ->
  exists u, u ^ 2 <= 9 + 5 * s /\
            r ^ 2 * (exp (2 * s - s * u) - 1 + s) - 2 * s * r + s * u ^ 2 / 4 <= 0.
Proof.
  intros Hs Hr. destruct (Rle_lt_dec r (3 / 2)) as [Hsmall | Hlarge].
  - exists (2 * r). split; [nra|]. destruct Hr as [Hr | <-]; [|lra].
    set (y := 2 * s * (r - 1)). replace (2 * s - s * (2 * r)) with (- y) by (unfold y; ring).
    assert (Hfactor : r * (exp (- y) - 1) + y <= 0).
    { apply Rmult_le_reg_r with (1 + y); [unfold y; nra|].
      pose proof (Rmult_le_compat_l r _ _ (Rlt_le _ _ Hr)
        (exp_opp_mult_le_1 y _ (exp_ineq1_le y))).
      pose proof (Rmult_le_pos (s * (1 - 2 * s)) _ ltac:(nra) (pow2_ge_0 (r - 1))).
      unfold y in *. lra. }
    pose proof (Rmult_le_compat_l r _ _ (Rlt_le _ _ Hr) Hfactor). unfold y in *. lra.
  - exists (3 + 39 / 50 * s). assert (Hu : (3 + 39 / 50 * s) ^ 2 <= 9 + 5 * s) by nra.
    split; [easy|]. replace (2 * s - s * _) with (- (s + 39 / 50 * s ^ 2)) by ring.
    pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 r) (exp_opp_le_1_minus s Hs)).
    assert (s * (3 + 39 / 50 * s) ^ 2 <= s * (8 * r)) by (apply Rmult_le_compat_l; lra). lra.
Qed.

Theorem cell_log_mgf_bound at_zero slope mu nu s :
  9 / 2 <= at_zero -> 5 / 2 <= slope -> 0 <= mu -> 0 < nu -> 0 < s <= 1 / 2 ->
  has_log_mgf_bound mu (fun n => - s * cell_statistic nu n)
    ((at_zero + slope * s) * s ^ 2 - s * (sqrt mu - sqrt nu) ^ 2).
Proof.
  intros Hzero Hslope Hmu Hnu Hs. pose proof (sqrt_lt_R0 nu Hnu) as Hroot.
  set (r := sqrt mu / sqrt nu).
  destruct (cell_multiplier_exists s r Hs) as (u & Hu & Hcoefficient).
  { apply div_nonneg; apply sqrt_pos. }
  apply cell_log_mgf_parametric with (z := s * u) (inverse_gap := 1 + nu / (2 * s)); try easy.
  - set (rate := 2 * s / nu). assert (Hrate : 0 < rate) by (apply Rdiv_lt_0_compat; lra).
    replace (_ * _) with ((1 + rate) * (1 - exp (- rate)) / rate)
      by (generalize (exp (- rate)); intro; unfold rate; field; lra).
    apply le_div_iff; [easy|]. pose proof (exp_opp_mult_le_1 rate _ (exp_ineq1_le rate)). lra.
  - replace ((sqrt mu - sqrt nu) ^ 2) with (sqrt nu ^ 2 * (r - 1) ^ 2) by (unfold r; field; lra).
    assert (Hratio : sqrt mu ^ 2 = sqrt nu ^ 2 * r ^ 2) by (unfold r; field; lra).
    rewrite !pow2_sqrt in * by lra. clearbody r. subst mu.
    replace ((s * u) ^ 2 / 2 * _) with (s ^ 2 * u ^ 2 / 2 + nu * s * u ^ 2 / 4) by (field; lra).
    pose proof (Rmult_le_compat_l nu _ _ (Rlt_le _ _ Hnu) Hcoefficient).
    pose proof (Rmult_le_compat_l _ (u ^ 2 / 2) (at_zero + slope * s) (pow2_ge_0 s)
      ltac:(clear - Hu Hzero Hslope Hs; nra)).
    lra.
Qed.
