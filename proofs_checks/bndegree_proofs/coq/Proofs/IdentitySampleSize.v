(* Sample sizes at which the side conditions of the identity tester hold. *)
From BnDegree.Library Require Import Elementary.
From BnDegree.Model Require Import IdentityTester.

Lemma light_weight_sufficient lambda s :
  3 / 2 <= lambda -> 0 < s <= 1 / 2 -> 1 <= (1 - s) * (1 + lambda * s + (lambda * s) ^ 2 / 2).
Proof.
  intros Hlambda Hs. assert (Hlinear : 0 <= 3 / 2 * s <= lambda * s) by nra.
  pose proof (pow_incr _ _ 2 Hlinear).
  apply Rle_trans with ((1 - s) * (1 + 3 / 2 * s + (3 / 2 * s) ^ 2 / 2)).
  - pose proof (Rmult_le_pos s (4 - 3 * s - 9 * s ^ 2) ltac:(lra) ltac:(clear - Hs; nra)). lra.
  - apply Rmult_le_compat_l; lra.
Qed.

Section SampleSize.
  Variables (plan : identity_plan) (D : R).
  Hypothesis HD : 1 <= D.
  Notation T := (INR (test_row_count plan) * plan_accuracy plan).
  Notation f := (plan_floor_factor plan).
  Notation lambda := (plan_light_weight plan).
  Notation theta := (plan_threshold_factor plan).

  (* The tilt is 2L/((2 − θ)·T). *)
  Lemma false_acceptance_of_size at_zero slope L error :
    3 / 2 <= lambda -> 0 <= slope -> 0 < L -> exp (- L) <= error ->
    4 * L <= (2 - theta) * T -> 4 * (at_zero + slope / 2) * D * L <= ((2 - theta) * T) ^ 2 ->
    bounds_false_acceptance plan D at_zero slope error.
  Proof.
    intros Hlambda Hslope HL Herror Hlinear Hquadratic.
    remember ((2 - theta) * T) as X eqn:HX. remember (2 * L / X) as s eqn:Hs_eq.
    assert (Hs : 0 < s <= 1 / 2).
    { rewrite Hs_eq. split; [apply Rdiv_lt_0_compat | apply div_le_iff]; lra. }
    exists s. split; [easy|]. split; [now apply light_weight_sufficient|].
    eapply Rle_trans; [apply exp_monotone | exact Herror].
    replace ((2 - theta) * s * T) with (s * X) by (rewrite HX; ring).
    replace (s * X) with (2 * L) by (rewrite Hs_eq; field; lra).
    assert (Hcost : (at_zero + slope / 2) * (s ^ 2 * D) <= L).
    { replace (_ * (s ^ 2 * D)) with (L * (4 * (at_zero + slope / 2) * D * L) / X ^ 2)
        by (rewrite Hs_eq; field; lra).
      apply div_le_iff; [apply pow_lt; lra | apply Rmult_le_compat_l; lra]. }
    pose proof (Rmult_le_pos (slope * (1 / 2 - s)) (s ^ 2 * D)
      ltac:(apply Rmult_le_pos; lra) ltac:(apply Rmult_le_pos; [apply pow2_ge_0 | lra])).
    lra.
  Qed.

  (* Cantelli's bound is largest at the least sample size, T = M·√D. *)
  Lemma false_rejection_of_size M a o error :
    let mu := a + (1 + lambda / 2) ^ 2 * f + lambda * o in
    let r := (a / f + 1) / 2 in
    0 < f -> 0 <= lambda -> 0 < a -> 0 <= o -> 0 < M -> M * sqrt D <= T -> mu < theta ->
    0 <= error <= 1 ->
    (1 - error) * (2 * (1 + r) ^ 2 + M * (4 * a * (1 + r) + lambda * mu))
      <= error * (M * (theta - mu)) ^ 2 ->
    bounds_false_rejection plan D a o error.
  Proof.
    intros mu r Hf Hlambda Ha Ho HM HT Hmu Herror Hbound. split; [easy|]. exists r. fold mu.
    assert (Hr : 0 < r) by (pose proof (Rdiv_lt_0_compat a f Ha Hf); unfold r; lra).
    split; [easy|]. split.
    { apply div_le_iff; [easy|]. pose proof (pow2_ge_0 (a / f - 1)). unfold r. lra. }
    assert (Hpenalty : 0 <= lambda * mu).
    { pose proof (Rmult_le_pos _ f (pow2_ge_0 (1 + lambda / 2)) ltac:(lra)).
      pose proof (Rmult_le_pos _ _ Hlambda Ho). apply Rmult_le_pos; unfold mu; lra. }
    assert (Hroot : 1 <= sqrt D) by (apply le_sqrt_of_square_le; lra).
    assert (exists t, sqrt D <= t /\ T = M * t) as (t & Ht & ->).
    { exists (T / M). split; [apply le_div_iff | field]; lra. }
    assert (Hsquare : D <= t ^ 2) by (rewrite <- (pow2_sqrt D) by lra; apply pow_incr; lra).
    clearbody r mu. cbv zeta. set (V := 2 * (1 + r) ^ 2 * D + _).
    assert (HV : 0 < V <= t ^ 2 * (2 * (1 + r) ^ 2 + M * (4 * a * (1 + r) + lambda * mu))).
    { assert (Hcubic : 0 <= 4 * a * (1 + r * sqrt D) + lambda * mu
                         <= t * (4 * a * (1 + r) + lambda * mu)).
      { assert (0 <= 1 + r * sqrt D <= t * (1 + r)) by (clear - Hr Hroot Ht; nra).
        generalize dependent (lambda * mu). intros penalty. clear - H Ha Hroot Ht. intros. nra. }
      assert (HMt : 0 <= M * t) by (apply Rmult_le_pos; lra).
      pose proof (Rmult_le_compat_l _ _ _ HMt (proj2 Hcubic)).
      pose proof (Rmult_le_pos _ _ HMt (proj1 Hcubic)).
      pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 (1 + r)) Hsquare).
      pose proof (Rmult_lt_0_compat _ D (pow_lt (1 + r) 2 ltac:(lra)) ltac:(lra)).
      unfold V. lra. }
    clearbody V. apply div_le_iff; [pose proof (pow2_ge_0 (M * t * (theta - mu))); lra|].
    apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 t)) in Hbound.
    pose proof (Rmult_le_compat_l (1 - error) _ _ ltac:(lra) (proj2 HV)). lra.
  Qed.

  Lemma false_rejection_nonneg a o error :
    is_valid_identity_plan plan -> 0 <= a -> 0 <= o -> bounds_false_rejection plan D a o error ->
    0 <= error.
  Proof.
    intros (Hm & He & Hf & Hlambda) Ha Ho (_ & r & Hr & _ & Hbound).
    eapply Rle_trans; [|exact Hbound]. pose proof (sqrt_pos D).
    apply div_nonneg;
      repeat (apply pow2_ge_0 || apply Rplus_le_le_0_compat || apply Rmult_le_pos); lra.
  Qed.
End SampleSize.
