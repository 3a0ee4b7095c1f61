(* The solution of the recurrence χ_k ≤ (1 + 1/n)·χ_(k−1) + b/n. *)
From Coquelicot Require Import Hierarchy Derive AutoDerive.
From BnDegree.Library Require Import Elementary Enclosures.
From BnDegree.Library Require Export NetworkMarginals.

Lemma ln_le_trapezoid t : 0 <= t -> ln (1 + t) <= t * (2 + t) / (2 + 2 * t).
Proof.
  intro Ht. set (gap t := t * (2 + t) / (2 + 2 * t) - ln (1 + t)).
  enough (H : gap 0 <= gap t) by (unfold gap in H; rewrite !Rplus_0_r, ln_1 in H; lra).
  apply (le_of_nonneg_derivative gap (fun t => (t / (1 + t)) ^ 2 / 2)); [easy | |].
  - intros x Hx. apply is_derive_Reals. unfold gap. auto_derive; [repeat split; lra | field; lra].
  - intros x _. generalize (pow2_ge_0 (x / (1 + x))). lra.
Qed.

Lemma compound_growth_le (n : nat) :
  1 <= INR n -> (1 + 1 / INR n) ^ n <= exp 1 * (1 - 1 / (2 * INR n + 3)).
Proof.
  intro Hn. assert (Hstep : 0 <= 1 / INR n) by (apply div_nonneg; lra).
  rewrite <- (exp_ln (1 + 1 / INR n)), exp_pow by lra.
  apply Rle_trans with (exp (1 + - (1 / (2 * INR n + 2)))).
  - apply exp_monotone.
    eapply Rle_trans; [apply Rmult_le_compat_l, ln_le_trapezoid; lra | right; field; lra].
  - rewrite exp_plus. apply Rmult_le_compat_l; [left; apply exp_pos|].
    eapply Rle_trans; [apply exp_le_inverse | right; field; lra].
    generalize (div_nonneg 1 (2 * INR n + 2)). lra.
Qed.

Lemma compound_growth_ge_1 (n : nat) : 1 <= INR n -> 1 <= (1 + 1 / INR n) ^ n.
Proof. intro Hn. apply pow_R1_Rle. generalize (div_nonneg 1 (INR n)). lra. Qed.

Lemma compound_growth_le_e (n : nat) : 1 <= INR n -> (1 + 1 / INR n) ^ n <= exp 1.
Proof.
  intro Hn. eapply Rle_trans; [apply pow_le_exp; generalize (div_nonneg 1 (INR n)); lra|].
  right. f_equal. field. lra.
Qed.

Lemma compound_growth_weighted (n : nat) weight bound :
  1 <= INR n -> 0 <= weight ->
  (forall x, 1 <= x -> (weight * x + 1) * (exp 1 * (2 * x + 2) - (2 * x + 3))
                       <= bound * (x * (2 * x + 3))) ->
  (weight + 1 / INR n) * ((1 + 1 / INR n) ^ n - 1) <= bound.
Proof.
  intros Hn Hweight H. eapply Rle_trans.
  - apply Rmult_le_compat_l; [generalize (div_nonneg 1 (INR n)); lra|].
    apply Rplus_le_compat_r, compound_growth_le, Hn.
  - specialize (H _ Hn). apply div_le_iff in H; [|nra].
    eapply Rle_trans; [right | exact H]. field. lra.
Qed.

Lemma compound_growth_shifted (n : nat) :
  1 <= INR n -> (4 + 1 / INR n) * ((1 + 1 / INR n) ^ n - 1) <= 4 * (exp 1 - 1).
Proof.
  intro Hn. apply compound_growth_weighted; [easy | lra|]. intros x Hx.
  generalize exp_1_bounds. nra.
Qed.

Lemma compound_growth_unshifted (n : nat) :
  1 <= INR n -> (2 + 1 / INR n) * ((1 + 1 / INR n) ^ n - 1) <= 18 / 5.
Proof.
  intro Hn. apply compound_growth_weighted; [easy | lra|]. intros x Hx.
  apply Rle_trans with ((2 * x + 1) * (68 / 25 * (2 * x + 2) - (2 * x + 3))); [|nra].
  apply Rmult_le_compat_l; [lra|]. generalize exp_1_bounds. nra.
Qed.

Lemma solve_recurrence n graph (chi : list nat -> R) rate scale order :
  0 <= rate -> chi [] = 0 ->
  (forall v earlier, is_initial_segment n graph (v :: earlier) ->
     chi (v :: earlier) <= (1 + rate) * chi earlier + scale * rate) ->
  is_topological_order n graph order -> chi order <= scale * ((1 + rate) ^ n - 1).
Proof.
  intros Hrate Hstart Hstep Horder.
  assert (Hsegment : is_initial_segment n graph order) by now exists [].
  apply topological_order_permutation, Permutation_length in Horder. rewrite seq_length in Horder.
  rewrite <- Horder. clear Horder. induction order as [|v earlier IH]; [simpl; lra|].
  eapply Rle_trans; [now apply Hstep|]. apply initial_segment_cons in Hsegment as [Hbound%IH _].
  apply (Rmult_le_compat_l (1 + rate)) in Hbound; simpl; lra.
Qed.
