(* The cell inequality with a constant that tends to 1 as the expected count grows. *)
From Coq Require Import Reals Lra Lia Psatz.
From BnDegree.Library Require Import Elementary Poisson.
From BnDegree.Model Require Import CellStatistic.
From BnDegree.Proofs Require Import CellInequality.
Open Scope R_scope.

(* The Padé bound coth(c/2) ≤ 2/c + c/6. *)
Lemma inverse_gap_pade c : 0 < c -> 1 <= (1 / c + 1 / 2 + c / 12) * (1 - exp (- c)).
Proof.
  intro Hc.
  assert (Hpade : c ^ 2 + 6 * c + 12 <= exp c * (c ^ 2 - 6 * c + 12)).
  { assert (Hdenominator : 0 <= c ^ 2 - 6 * c + 12) by (pose proof (pow2_ge_0 (c - 3)); lra).
    eapply Rle_trans; [|apply Rmult_le_compat_r, (exp_taylor_le 6 c); lra].
    pose proof (pow_le c 5 ltac:(lra)) as Hpower.
    pose proof (Rmult_le_pos _ _ Hpower (pow2_ge_0 (c - 1 / 2))). simpl in *. lra. }
  apply (Rmult_le_compat_l (exp (- c))) in Hpade; [|apply Rlt_le, exp_pos].
  rewrite <- Rmult_assoc, (Rmult_comm _ (exp c)), exp_mult_opp in Hpade.
  replace (_ * _) with ((c ^ 2 + 6 * c + 12) * (1 - exp (- c)) / (12 * c)) by (field; lra).
  apply le_div_iff; lra.
Qed.

Lemma quadratic_nonneg a b c x : 0 < a -> b ^ 2 <= 4 * a * c -> 0 <= a * x ^ 2 + b * x + c.
Proof.
  intros Ha Hdiscriminant. apply Rmult_le_reg_l with a; [easy|].
  pose proof (pow2_ge_0 (2 * a * x + b)). lra.
Qed.

Section Polynomial.
  Variables s r : R.
  Hypothesis Hs : 0 < s <= 1 / 2.
  Hypothesis Hr : 0 <= r.
  Let delta := r - 1.
  Let u := r * (r + 1).
  Let curvature := r + u * (1 - 2 * s) + s * (1 - s) * u ^ 2.
  Let drift := 1 + s * u.

  Local Lemma curvature_ge : r <= curvature.
  Proof.
    assert (0 <= u * (1 - 2 * s)) by (apply Rmult_le_pos; unfold u; nra).
    pose proof (Rmult_le_pos (s * (1 - s)) _ ltac:(nra) (pow2_ge_0 u)). unfold curvature. lra.
  Qed.

  Local Lemma leading_terms_bound :
    1 <= r -> 8 / 5 * delta - 1 / 5 <= curvature * (2 / 5 + 3 * s) - drift ^ 2.
  Proof.
    intro Hlarge.
    assert (Hsquare : 0 <= s ^ 2 <= s / 2) by (clear - Hs; nra).
    pose proof (Rmult_le_compat_l (s ^ 2) _ _ (pow2_ge_0 s) (proj2 Hs)) as Hcube.
    set (c1 := 2 / 5 + 9 / 5 * s + 2 / 5 * s ^ 2 - 12 * s ^ 3).
    set (c2 := 2 / 5 * s + 8 / 5 * s ^ 2 - 3 * s ^ 3).
    assert (Hdelta : forall k c, 0 <= c -> 0 <= delta ^ k * c).
    { intros. apply Rmult_le_pos; [apply pow_le; unfold delta; lra | easy]. }
    pose proof (Hdelta 1%nat (3 * c1 + 3 * s - 6 / 5) ltac:(unfold c1; lra)) as Hfirst.
    pose proof (Hdelta 2%nat (c1 + 9 * c2) ltac:(unfold c1, c2; lra)) as Hsecond.
    pose proof (Hdelta 3%nat c2 ltac:(unfold c2; lra)) as Hthird.
    pose proof (Hdelta 4%nat c2 ltac:(unfold c2; lra)) as Hfourth.
    clear Hdelta. unfold curvature, drift, u, delta, c1, c2 in *. lra.
  Qed.

  Local Lemma discriminant_bound :
    1 <= r -> 0 <= 4 * (curvature * (2 / 5 + 3 * s) - drift ^ 2) + (drift - curvature * delta) ^ 2.
  Proof.
    intro Hlarge. pose proof (leading_terms_bound Hlarge) as Hleading.
    destruct (Rle_lt_dec (1 / 8) delta) as [Hfar | Hnear].
    - pose proof (pow2_ge_0 (drift - curvature * delta)). lra.
    - assert (Hdelta : 0 <= delta < 1 / 8) by (unfold delta in *; lra).
      assert (Hu : 2 <= u <= 153 / 64) by (clear Hleading; unfold u, delta in *; nra).
      assert (Hcurvature : curvature <= 4).
      { assert (0 <= u * (u - 2) <= 95 / 100) by (clear - Hu; nra).
        assert (s * (u * (u - 2)) <= 1 / 2 * (95 / 100)) by (apply Rmult_le_compat; lra).
        pose proof (pow2_ge_0 (s * u)). clear Hleading. unfold curvature, delta in *. lra. }
      assert (Hdrift : 1 <= drift) by (clear - Hs Hu; unfold drift; nra).
      assert ((1 - 4 * delta) ^ 2 <= (drift - curvature * delta) ^ 2).
      { apply pow_incr. clear - Hdelta Hcurvature Hdrift. clearbody curvature drift delta. nra. }
      pose proof (pow2_ge_0 (delta - 1 / 20)). lra.
  Qed.

  Lemma refined_polynomial_bound y :
    0 < y ->
    let m := 1 + s * (r ^ 2 - 1) in
    (y ^ 2 + y + 1 / 3) * r ^ 2 * (1 + s * r ^ 2 - (1 - s) * m ^ 2) - s * r * m * (2 * y + 1) * y
    <= s * (y + 4 / 5 + s).
  Proof.
    intros Hy m. pose proof curvature_ge as Hcurvature.
    enough (Hquadratic : 0 <= curvature * (delta * y) ^ 2
      + (curvature * delta - drift) * (delta * y)
      + (2 / 15 + s - 2 / 3 * delta * drift + curvature * delta ^ 2 / 3)).
    { apply (Rmult_le_pos s) in Hquadratic; [|lra].
      clear Hcurvature. unfold m, curvature, drift, u, delta in *. lra. }
    destruct (Rle_lt_dec 1 r) as [Hlarge | Hsmall].
    - apply quadratic_nonneg; [lra|]. pose proof (discriminant_bound Hlarge). lra.
    - assert (Hdrift : 0 <= drift) by (assert (0 <= u) by (unfold u; nra); unfold drift; nra).
      assert (0 <= curvature * delta ^ 2 * (y ^ 2 + y + 1 / 3)).
      { apply Rmult_le_pos; [apply Rmult_le_pos; [lra | apply pow2_ge_0] | clear - Hy; nra]. }
      assert (0 <= - delta * drift * (y + 2 / 3)).
      { repeat apply Rmult_le_pos; unfold delta; lra. }
      lra.
  Qed.
End Polynomial.

Lemma refined_parameter_exists s target :
  0 < s <= 1 / 2 -> 0 <= target -> exists r, 0 <= r /\ target = (r * (1 + s * (r ^ 2 - 1))) ^ 2.
Proof.
  intros Hs Htarget. pose proof (sqrt_pos target) as Hroot. set (root := sqrt target) in *.
  destruct (IVT_cor (fun r => r * (1 + s * (r ^ 2 - 1)) - root) 0 (2 * root))
    as (r & Hr & Hvalue); [reg | lra | |].
  - assert (0 <= root * (1 - 2 * s)) by nra. assert (0 <= s * root ^ 3).
    { apply Rmult_le_pos; [lra | now apply pow_le]. }
    pose proof (Rmult_le_pos root (root * (1 - 2 * s) + 8 * (s * root ^ 3)) Hroot ltac:(lra)). lra.
  - exists r. split; [easy|]. rewrite <- (pow2_sqrt target) by easy. fold root. f_equal. lra.
Qed.

Theorem refined_cell_log_mgf_bound at_zero slope mu nu s :
  4 / 5 <= at_zero -> 1 <= slope -> 0 <= mu -> 0 < nu -> 0 < s <= 1 / 2 ->
  has_log_mgf_bound mu (fun n => - s * cell_statistic nu n)
    ((1 + (at_zero + slope * s) * s / nu) * s ^ 2 - s * (sqrt mu - sqrt nu) ^ 2).
Proof.
  intros Hzero Hslope Hmu Hnu Hs.
  assert (exists y, 0 < y /\ nu = y * s) as (y & Hy & Hnu_eq).
  { exists (nu / s). split; [now apply Rdiv_lt_0_compat | field; lra]. }
  set (K := y + 1 + 1 / (3 * y)).
  assert (HK : 0 < K) by (pose proof (Rdiv_lt_0_compat 1 (3 * y)); unfold K; lra).
  destruct (refined_parameter_exists s (mu / (K * s)) Hs) as (r & Hr & Hratio).
  { apply div_nonneg; nra. }
  pose proof (refined_polynomial_bound s r Hs Hr y Hy) as Hpolynomial. cbv zeta in Hpolynomial.
  set (m := 1 + s * (r ^ 2 - 1)) in *.
  assert (Hm : 0 <= m) by (clear - Hs; pose proof (pow2_ge_0 r); unfold m; nra).
  assert (Hmu_eq : mu = K * s * (r * m) ^ 2) by (rewrite <- Hratio; field; lra).
  apply cell_log_mgf_parametric with (z := 2 * s * r ^ 2) (inverse_gap := K / 2); try easy.
  { eapply Rle_trans; [apply (inverse_gap_pade (2 * s / nu)), Rdiv_lt_0_compat; lra|].
    right. f_equal. rewrite Hnu_eq. unfold K. field. lra. }
  assert (Hdamping : exp (2 * s - 2 * s * r ^ 2) * m ^ 2 <= 1).
  { replace (2 * s - _) with (- (INR 2 * (m - 1))) by (unfold m; simpl; ring).
    apply exp_opp_mult_le_1. rewrite <- exp_pow. apply pow_incr.
    pose proof (exp_ineq1_le (m - 1)) as Htangent. clear - Hm Htangent. lra. }
  assert (Hroot : s * r * m * (y + 1 / 2) <= sqrt mu * sqrt nu).
  { rewrite <- sqrt_mult by lra. apply le_sqrt_of_square_le.
    replace (mu * nu) with ((s * r * m) ^ 2 * (y ^ 2 + y + 1 / 3))
      by (rewrite Hmu_eq, Hnu_eq; unfold K; field; lra).
    pose proof (pow2_ge_0 (s * r * m)) as Hsquare. clear - Hsquare. clearbody m. lra. }
  replace ((sqrt mu - sqrt nu) ^ 2) with (sqrt mu ^ 2 + sqrt nu ^ 2 - 2 * (sqrt mu * sqrt nu))
    by ring.
  rewrite !pow2_sqrt by lra.
  assert (Hscaled : K * s * r ^ 2 * (1 + s * r ^ 2 - (1 - s) * m ^ 2) - s ^ 2 * r * m * (2 * y + 1)
    <= (1 + (at_zero + slope * s) * s / nu) * s ^ 2).
  { apply Rmult_le_reg_r with (y / s); [now apply Rdiv_lt_0_compat|].
    eapply Rle_trans; [|eapply Rle_trans; [apply Hpolynomial|]].
    - right. unfold K. field. lra.
    - replace (_ * (y / s)) with (s * (y + at_zero + slope * s)) by (rewrite Hnu_eq; field; lra).
      clear - Hs Hzero Hslope. apply Rmult_le_compat_l; nra. }
  apply (Rmult_le_compat_l (K * s * r ^ 2)) in Hdamping;
    [|apply Rmult_le_pos; [clear - HK Hs; nra | apply pow2_ge_0]].
  apply (Rmult_le_compat_l s) in Hroot; [|lra].
  revert Hscaled Hdamping Hroot. generalize (sqrt mu * sqrt nu). rewrite Hmu_eq.
  clear. clearbody K m. intros. lra.
Qed.
