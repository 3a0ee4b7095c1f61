(** Elementary inequalities of exp, ln, sqrt and powers. *)
From Coq Require Import Reals Lra Lia Psatz.
Open Scope R_scope.

(** * Division *)

Lemma div_nonneg x y : 0 <= x -> 0 <= y -> 0 <= x / y.
Proof.
  intros Hx [Hy| <-].
  - apply Rmult_le_pos; [easy|]. now apply Rlt_le, Rinv_0_lt_compat.
  - unfold Rdiv. rewrite Rinv_0. lra.
Qed.

Lemma div_le_iff x y z : 0 < y -> x / y <= z <-> x <= z * y.
Proof.
  intro Hy. assert (x = x / y * y) by (field; lra). split; intro; nra.
Qed.

Lemma le_div_iff x y z : 0 < y -> z <= x / y <-> z * y <= x.
Proof.
  intro Hy. assert (x = x / y * y) by (field; lra). split; intro; nra.
Qed.

(** The convex function (a, q) |-> a^2 / q lies above each of its tangent planes. *)
Lemma square_div_tangent a q t : 0 < q -> 2 * t * a - t ^ 2 * q <= a ^ 2 / q.
Proof.
  intro Hq. apply le_div_iff; [easy|]. pose proof (pow2_ge_0 (a - t * q)). lra.
Qed.

(** * Exponential *)

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof.
  intros [Hlt| ->]; [now apply Rlt_le, exp_increasing|lra].
Qed.

Lemma exp_ge_1 x : 0 <= x -> 1 <= exp x.
Proof. pose proof (exp_ineq1_le x). lra. Qed.

Lemma exp_le_1 x : x <= 0 -> exp x <= 1.
Proof. rewrite <- exp_0. apply exp_monotone. Qed.

Lemma exp_mult_opp x : exp x * exp (- x) = 1.
Proof. now rewrite <- exp_plus, Rplus_opp_r, exp_0. Qed.

Lemma exp_pow x n : exp x ^ n = exp (INR n * x).
Proof.
  induction n as [|n IH].
  - simpl. now rewrite Rmult_0_l, exp_0.
  - rewrite S_INR, <- tech_pow_Rmult, IH, <- exp_plus. f_equal. ring.
Qed.

Lemma pow_le_exp x n : -1 <= x -> (1 + x) ^ n <= exp (INR n * x).
Proof.
  intro Hx. rewrite <- exp_pow. apply pow_incr. split; [lra|apply exp_ineq1_le].
Qed.

Lemma exp_le_inverse x : x < 1 -> exp x <= 1 / (1 - x).
Proof.
  intro Hx. apply le_div_iff; [lra|].
  pose proof (exp_ineq1_le (- x)). pose proof (exp_mult_opp x). pose proof (exp_pos x). nra.
Qed.

Lemma bernoulli_inequality x n : -1 <= x -> 1 + INR n * x <= (1 + x) ^ n.
Proof.
  intro Hx. induction n as [|n IH]; [simpl; lra|].
  rewrite S_INR, <- tech_pow_Rmult. pose proof (pos_INR n). pose proof (pow2_ge_0 x). nra.
Qed.

(** * Logarithm *)

Lemma ln_monotone x y : 0 < x -> x <= y -> ln x <= ln y.
Proof.
  intros Hx [Hlt| ->]; [now apply Rlt_le, ln_increasing|lra].
Qed.

Lemma ln_le_iff x y : 0 < x -> ln x <= y <-> x <= exp y.
Proof.
  intro Hx. split; intro Hle.
  - rewrite <- (exp_ln x) by easy. now apply exp_monotone.
  - rewrite <- (ln_exp y). now apply ln_monotone.
Qed.

Lemma le_ln_iff x y : 0 < x -> y <= ln x <-> exp y <= x.
Proof.
  intro Hx. split; intro Hle.
  - rewrite <- (exp_ln x) by easy. now apply exp_monotone.
  - rewrite <- (ln_exp y). apply ln_monotone; [apply exp_pos|easy].
Qed.

Lemma ln_nonneg x : 1 <= x -> 0 <= ln x.
Proof. intro. rewrite <- ln_1. apply ln_monotone; lra. Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof.
  intros Hx Hy. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat.
Qed.

Lemma ln_le_minus_1 x : 0 < x -> ln x <= x - 1.
Proof.
  intro Hx. apply ln_le_iff; [easy|]. pose proof (exp_ineq1_le (x - 1)). lra.
Qed.

Lemma ln_ge_1_minus_inverse x : 0 < x -> 1 - 1 / x <= ln x.
Proof.
  intro Hx. pose proof (ln_le_minus_1 (/ x) (Rinv_0_lt_compat x Hx)) as Hinverse.
  rewrite ln_Rinv in Hinverse by easy. lra.
Qed.

(** * Square root *)

Lemma le_of_square_le x y : 0 <= y -> x ^ 2 <= y ^ 2 -> x <= y.
Proof. intros. nra. Qed.

Lemma le_sqrt_of_square_le x y : x ^ 2 <= y -> x <= sqrt y.
Proof.
  intro Hle. apply le_of_square_le; [apply sqrt_pos|]. rewrite pow2_sqrt; nra.
Qed.

Lemma sqrt_le_of_le_square x y : 0 <= y -> x <= y ^ 2 -> sqrt x <= y.
Proof.
  intros Hy Hle. rewrite <- (sqrt_pow2 y) by easy. now apply sqrt_le_1_alt.
Qed.

Lemma sqrt_subadditive x y : 0 <= x -> 0 <= y -> sqrt (x + y) <= sqrt x + sqrt y.
Proof.
  intros Hx Hy. pose proof (sqrt_pos x). pose proof (sqrt_pos y).
  pose proof (pow2_sqrt x Hx). pose proof (pow2_sqrt y Hy).
  apply sqrt_le_of_le_square; nra.
Qed.

Lemma sqrt_pow_comm x n : 0 <= x -> sqrt (x ^ n) = sqrt x ^ n.
Proof.
  intro Hx. induction n as [|n IH]; simpl; [apply sqrt_1|].
  now rewrite sqrt_mult_alt, IH.
Qed.

Lemma sqrt_exp x : sqrt (exp x) = exp (x / 2).
Proof.
  apply sqrt_lem_1; try apply Rlt_le, exp_pos. rewrite <- exp_plus. f_equal. lra.
Qed.

(** * Taylor polynomials of exp *)

Lemma le_of_nonneg_derivative (f f' : R -> R) a b :
  a <= b ->
  (forall x, a <= x <= b -> derivable_pt_lim f x (f' x)) ->
  (forall x, a <= x <= b -> 0 <= f' x) ->
  f a <= f b.
Proof.
  intros [Hlt| ->] Hderivative Hsign; [|lra].
  destruct (MVT_cor2 f f' a b Hlt Hderivative) as (c & Hmean & Hc).
  assert (0 <= f' c) by (apply Hsign; lra). nra.
Qed.

(** The term x^n / n! of the exponential series. *)
Fixpoint exp_term (n : nat) (x : R) : R :=
  match n with O => 1 | S k => exp_term k x * x / INR (S k) end.

(** The sum of the first n terms of the exponential series. *)
Fixpoint exp_taylor (n : nat) (x : R) : R :=
  match n with O => 0 | S k => exp_taylor k x + exp_term k x end.

Lemma exp_term_nonneg n x : 0 <= x -> 0 <= exp_term n x.
Proof.
  intro Hx. induction n; cbn [exp_term]; [lra|]. apply div_nonneg; [nra|apply pos_INR].
Qed.

Lemma exp_term_closed_form n x : exp_term n x = x ^ n / INR (fact n).
Proof.
  induction n as [|n IH]; [simpl; lra|]. cbn [exp_term pow].
  rewrite IH, fact_simpl, mult_INR. field. split; [apply INR_fact_neq_0|now apply not_0_INR].
Qed.

Lemma exp_term_derivative n x : derivable_pt_lim (exp_term (S n)) x (exp_term n x).
Proof.
  apply (derivable_pt_lim_ext (mult_real_fct (/ INR (fact (S n))) (fun y => y ^ S n))).
  - intro y. rewrite exp_term_closed_form. apply Rmult_comm.
  - replace (exp_term n x) with (/ INR (fact (S n)) * (INR (S n) * x ^ n)).
    + apply derivable_pt_lim_scal, (derivable_pt_lim_pow x (S n)).
    + rewrite exp_term_closed_form, fact_simpl, mult_INR.
      field. split; [apply INR_fact_neq_0|now apply not_0_INR].
Qed.

Lemma exp_taylor_derivative n x : derivable_pt_lim (exp_taylor (S n)) x (exp_taylor n x).
Proof.
  induction n as [|n IH]; [apply (derivable_pt_lim_const (0 + 1))|].
  apply (derivable_pt_lim_plus (exp_taylor (S n)) (exp_term (S n))); [easy|].
  apply exp_term_derivative.
Qed.

Lemma exp_taylor_at_0 n : exp_taylor (S n) 0 = 1.
Proof. induction n; cbn [exp_taylor exp_term] in *; lra. Qed.

Lemma exp_taylor_le n x : 0 <= x -> exp_taylor n x <= exp x.
Proof.
  revert x. induction n as [|n IH]; intros x Hx; [apply Rlt_le, exp_pos|].
  enough (Hgap : exp 0 - exp_taylor (S n) 0 <= exp x - exp_taylor (S n) x)
    by (rewrite exp_0, exp_taylor_at_0 in Hgap; lra).
  apply (le_of_nonneg_derivative (exp - exp_taylor (S n))%F (exp - exp_taylor n)%F); [easy|..].
  - intros. apply derivable_pt_lim_minus; [apply derivable_pt_lim_exp|apply exp_taylor_derivative].
  - intros y [Hy _]. specialize (IH y Hy). unfold minus_fct. lra.
Qed.

(** Lagrange's bound on the remainder, on the interval from 0 to b. *)
Lemma exp_le_taylor n x b : 0 <= x <= b -> exp x <= exp_taylor n x + exp b * exp_term n x.
Proof.
  revert x. induction n as [|n IH]; intros x Hx.
  { simpl. pose proof (exp_monotone x b). lra. }
  pose (gap k := (exp_taylor k + mult_real_fct (exp b) (exp_term k) - exp)%F).
  enough (Hgap : gap (S n) 0 <= gap (S n) x).
  { unfold gap, plus_fct, minus_fct, mult_real_fct in Hgap.
    rewrite exp_0, exp_taylor_at_0 in Hgap. cbn [exp_term] in *. lra. }
  apply (le_of_nonneg_derivative _ (gap n)); [easy|..].
  - intros. apply derivable_pt_lim_minus; [|apply derivable_pt_lim_exp].
    apply derivable_pt_lim_plus; [apply exp_taylor_derivative|].
    apply derivable_pt_lim_scal, exp_term_derivative.
  - intros y Hy. specialize (IH y). unfold gap, plus_fct, minus_fct, mult_real_fct. lra.
Qed.

Lemma exp_ge_quadratic x : 0 <= x -> 1 + x + x ^ 2 / 2 <= exp x.
Proof. intro Hx. pose proof (exp_taylor_le 3 x Hx). simpl in *. lra. Qed.

Lemma exp_opp_le_quadratic x : 0 <= x -> exp (- x) <= 1 - x + x ^ 2 / 2.
Proof.
  intro Hx. pose proof (exp_ge_quadratic x Hx). pose proof (exp_mult_opp x).
  apply (Rmult_le_reg_l (exp x)); [apply exp_pos|].
  assert (0 <= 1 - x + x ^ 2 / 2) by nra. pose proof (pow_le x 4 Hx). nra.
Qed.
