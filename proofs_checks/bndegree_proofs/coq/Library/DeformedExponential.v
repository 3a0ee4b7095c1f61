(* The deformed exponential φ(x) = Σ q^(n(n−1)/2)·xⁿ/n! for q = e^(−rate), and an upper bound on
   ln φ. The Laplace transform of a quadratic function of a Poisson count is a value of φ. *)
From Coq Require Import Reals Lra Lia Psatz.
Local Set Warnings "-ambiguous-paths". (* Raised by the coercions of Coquelicot.Rbar. *)
From Coquelicot Require Import Rbar Lub Hierarchy Series PSeries Derive AutoDerive.
From BnDegree.Library Require Import Elementary RealSeries.
Open Scope R_scope.

Lemma le_of_nonneg_derive (f f' : R -> R) a b :
  a <= b -> (forall x, a <= x <= b -> is_derive f x (f' x) /\ 0 <= f' x) -> f a <= f b.
Proof.
  intros Hab H. apply (le_of_nonneg_derivative f f'); [easy | |]; intros x Hx.
  - now apply is_derive_Reals, H.
  - now apply H.
Qed.

Section DeformedExponential.
  Variable rate : R.
  Hypothesis Hrate : 0 < rate.
  Let q := exp (- rate).

  Definition deformed_coefficient (n : nat) : R :=
    exp (- rate * (INR n * (INR n - 1) / 2)) / INR (fact n).

  Definition deformed_exp : R -> R := PSeries deformed_coefficient.

  Notation coefficient := deformed_coefficient.
  Notation phi := deformed_exp.

  Local Lemma q_range : 0 < q < 1.
  Proof. split; [apply exp_pos|]. rewrite <- exp_0. apply exp_increasing. lra. Qed.

  Local Lemma first_coefficient : coefficient 0 = 1.
  Proof. unfold coefficient. simpl. replace (- rate * _) with 0 by lra. rewrite exp_0. lra. Qed.

  Local Lemma term_nonneg x n : 0 <= x -> 0 <= coefficient n * x ^ n.
  Proof.
    intro Hx. apply Rmult_le_pos; [|now apply pow_le].
    apply div_nonneg; [apply Rlt_le, exp_pos | apply pos_INR].
  Qed.

  Local Lemma coefficient_succ n x :
    INR (S n) * coefficient (S n) * x ^ n = coefficient n * (q * x) ^ n.
  Proof.
    unfold coefficient, q. rewrite Rpow_mult_distr, exp_pow, fact_simpl, mult_INR, S_INR.
    replace (- rate * ((INR n + 1) * _ / 2))
      with (INR n * - rate + - rate * (INR n * (INR n - 1) / 2)) by lra.
    rewrite exp_plus. field. pose proof (pos_INR n). pose proof (INR_fact_lt_0 n). lra.
  Qed.

  Local Lemma radius_infinite x : Rbar_lt (Rabs x) (CV_radius coefficient).
  Proof.
    set (y := Rabs x + 1). assert (Hy : 0 <= y) by (pose proof (Rabs_pos x); unfold y; lra).
    apply Rbar_lt_le_trans with y; [unfold y; simpl; lra|].
    apply Lub_Rbar_correct. eexists. apply (series_dominated _ _ _ (exp_series y)). intro n.
    rewrite Rabs_Rabsolu, Rabs_pos_eq by now apply term_nonneg.
    assert (Hpairs : 0 <= INR n * (INR n - 1)).
    { destruct n as [|n]; [simpl; lra|]. rewrite S_INR. pose proof (pos_INR n). nra. }
    pose proof (exp_le_1 (- rate * (INR n * (INR n - 1) / 2)) ltac:(nra)).
    pose proof (exp_series_term_nonneg y n Hy). unfold coefficient, Rdiv in *. nra.
  Qed.

  Lemma deformed_exp_series x : is_series (fun n => coefficient n * x ^ n) (phi x).
  Proof.
    exact (proj1 (is_pseries_R _ _ _)
      (PSeries_correct _ _ (CV_radius_inside _ _ (radius_infinite x)))).
  Qed.

  Local Lemma first_moment_series x :
    is_series (fun n => INR n * (coefficient n * x ^ n)) (x * phi (q * x)).
  Proof.
    apply series_shift; [simpl; ring|].
    apply (series_ext _ _ _ _ (series_scale x _ _ (deformed_exp_series (q * x)))); [|easy].
    intro n. rewrite <- coefficient_succ. cbn [pow]. ring.
  Qed.

  Local Lemma phi_derivative x : is_derive phi x (phi (q * x)).
  Proof.
    replace (phi (q * x)) with (PSeries (PS_derive coefficient) x).
    - apply is_derive_PSeries, radius_infinite.
    - apply Series_ext. intro n. apply coefficient_succ.
  Qed.

  Local Lemma phi_pos x : 0 <= x -> 0 < phi x.
  Proof.
    intro Hx. pose proof (head_le_series _ _ (deformed_exp_series x) (fun n => term_nonneg x n Hx))
      as Hhead.
    cbv beta in Hhead. rewrite first_coefficient in Hhead. lra.
  Qed.

  (* Differentiates an expression in φ, given that its denominators are positive. *)
  Local Ltac differentiate :=
    auto_derive;
    [ repeat split; try (eexists; apply phi_derivative); lra
    | rewrite ?(fun x => is_derive_unique (fun y : R => phi y) x _ (phi_derivative x));
      field; lra ].

  (* N and q^N have a nonpositive covariance under the distribution of the terms of φ. *)
  Local Lemma phi_log_concave x : 0 < x -> q * phi (q * (q * x)) * phi x <= phi (q * x) ^ 2.
  Proof.
    intro Hx. pose proof (phi_pos x (Rlt_le _ _ Hx)) as Hphi.
    set (mean := x * phi (q * x) / phi x). set (pivot := exp (mean * - rate)).
    pose proof (fun y => series_plus _ _ _ _
      (first_moment_series y) (series_scale (- mean) _ _ (deformed_exp_series y))) as centered.
    assert (Hcovariance : 0 <= x / phi x * (phi (q * x) ^ 2 - q * phi (q * (q * x)) * phi x)).
    { apply (series_nonneg (fun n => coefficient n * x ^ n * ((INR n - mean) * (pivot - q ^ n)))).
      - apply (series_ext _ _ _ _ (series_plus _ _ _ _
          (series_scale pivot _ _ (centered x)) (series_scale (-1) _ _ (centered (q * x))))).
        + intro n. rewrite Rpow_mult_distr. ring.
        + unfold mean. field. lra.
      - intro n. apply Rmult_le_pos; [apply term_nonneg; lra|]. unfold q. rewrite exp_pow.
        destruct (Rle_lt_dec mean (INR n)).
        + assert (exp (INR n * - rate) <= pivot) by (apply exp_monotone; nra). nra.
        + assert (pivot <= exp (INR n * - rate)) by (apply exp_monotone; nra). nra. }
    rewrite <- (Rmult_0_r (x / phi x)) in Hcovariance.
    apply Rmult_le_reg_l in Hcovariance; [lra | now apply Rdiv_lt_0_compat].
  Qed.

  Let log_derivative x := phi (q * x) / phi x.

  Local Lemma log_derivative_antitone x y : 0 < x <= y -> log_derivative y <= log_derivative x.
  Proof.
    intro Hxy. apply Ropp_le_cancel.
    apply (le_of_nonneg_derive (fun t => - log_derivative t)
      (fun t => (phi (q * t) ^ 2 - q * phi (q * (q * t)) * phi t) / phi t ^ 2)); [lra|].
    intros t Ht. pose proof (phi_pos t ltac:(lra)). split.
    - unfold log_derivative. differentiate.
    - apply div_nonneg; [|apply pow2_ge_0]. pose proof (phi_log_concave t). lra.
  Qed.

  (* ln φ is concave, so its value at q·x lies below its tangent at x. *)
  Local Lemma log_derivative_le_exp x :
    0 < x -> log_derivative x <= exp (- ((1 - q) * x * log_derivative x)).
  Proof.
    intro Hx. pose proof q_range as Hq.
    assert (Htangent :
      ln (phi (q * x)) - log_derivative x * (q * x) <= ln (phi x) - log_derivative x * x).
    { remember (log_derivative x) as g eqn:Hg.
      apply (le_of_nonneg_derive (fun t => ln (phi t) - g * t) (fun t => log_derivative t - g));
        [nra|].
      intros t Ht. pose proof (phi_pos t ltac:(nra)). split.
      - unfold log_derivative. differentiate.
      - pose proof (log_derivative_antitone t x ltac:(nra)). lra. }
    pose proof (phi_pos x ltac:(lra)). pose proof (phi_pos (q * x) ltac:(nra)).
    apply ln_le_iff; [now apply Rdiv_lt_0_compat|].
    unfold log_derivative at 1. rewrite ln_quotient by easy. lra.
  Qed.

  Local Lemma log_derivative_bound w :
    0 <= w -> log_derivative (w * exp w / (1 - q)) * exp w <= 1.
  Proof.
    pose proof q_range as Hq. intros [Hw | <-].
    - pose proof (exp_pos w) as Hexp.
      pose proof (log_derivative_le_exp (w * exp w / (1 - q))
        ltac:(apply Rdiv_lt_0_compat; nra)) as Hfixed.
      set (g := log_derivative _) in *. apply Rnot_lt_le. intro Hlarge.
      replace ((1 - q) * _ * g) with (w * (g * exp w)) in Hfixed by (field; lra).
      pose proof (exp_monotone (- (w * (g * exp w))) (- w) ltac:(nra)).
      pose proof (exp_mult_opp w). nra.
    - unfold log_derivative, Rdiv. rewrite exp_0, !Rmult_0_l, Rmult_0_r, Rinv_r; [lra|].
      apply Rgt_not_eq, phi_pos, Rle_refl.
  Qed.

  Local Lemma ln_phi_bound w :
    0 <= w -> ln (phi (w * exp w / (1 - q))) <= (w + w ^ 2 / 2) / (1 - q).
  Proof.
    intro Hw. pose proof q_range as Hq.
    set (gap t := (t + t ^ 2 / 2) / (1 - q) - ln (phi (t * exp t / (1 - q)))).
    assert (Hzero : gap 0 = 0).
    { unfold gap, phi, Rdiv. rewrite !Rmult_0_l, PSeries_0, first_coefficient, ln_1. ring. }
    enough (Hgap : gap 0 <= gap w) by (rewrite Hzero in Hgap; unfold gap in Hgap; lra).
    apply (le_of_nonneg_derive gap
      (fun t => (1 - log_derivative (t * exp t / (1 - q)) * exp t) * ((1 + t) / (1 - q))) _ _ Hw).
    intros t Ht. split.
    - assert (0 < phi (t * exp t / (1 - q))).
      { apply phi_pos, div_nonneg; [pose proof (exp_pos t); nra | lra]. }
      unfold gap, log_derivative, Rdiv in *. differentiate.
    - apply Rmult_le_pos; [pose proof (log_derivative_bound t) | apply div_nonneg]; lra.
  Qed.

  Theorem deformed_exp_bound x z :
    0 <= x -> phi x <= exp (x * exp (- z) + z ^ 2 / 2 / (1 - q)).
  Proof.
    intro Hx. pose proof q_range as Hq.
    remember ((1 - q) * x) as y eqn:Hy. assert (Hsign : 0 <= y) by nra.
    destruct (IVT_cor (fun w => w * exp w - y) 0 y) as (w & Hw & Hroot); [reg | easy | |].
    { assert (0 <= y * exp y - y) by (pose proof (exp_ge_1 y Hsign); nra). nra. }
    apply ln_le_iff; [now apply phi_pos|].
    replace x with (w * exp w / (1 - q))
      by (replace (w * exp w) with ((1 - q) * x) by lra; field; lra).
    eapply Rle_trans; [now apply ln_phi_bound|]. apply div_le_iff; [lra|].
    replace (_ * (1 - q)) with (w * exp (w + - z) + z ^ 2 / 2) by (rewrite exp_plus; field; lra).
    pose proof (Rmult_le_compat_l w _ _ (proj1 Hw) (exp_ineq1_le (w + - z))).
    pose proof (pow2_ge_0 (w - z)). lra.
  Qed.
End DeformedExponential.
