(* Jensen's inequality for exp and ln over finite distributions. *)
From BnDegree.Library Require Import Sums Elementary.

Lemma exp_tangent center x : exp center * (1 + (x - center)) <= exp x.
Proof.
  replace (exp x) with (exp center * exp (x - center)) by (rewrite <- exp_plus; f_equal; ring).
  apply Rmult_le_compat_l; [apply Rlt_le, exp_pos | apply exp_ineq1_le].
Qed.

Lemma exp_convex t x y : 0 <= t <= 1 -> exp (t * x + (1 - t) * y) <= t * exp x + (1 - t) * exp y.
Proof.
  intro Ht. set (center := t * x + (1 - t) * y).
  apply Rle_trans with
    (t * (exp center * (1 + (x - center))) + (1 - t) * (exp center * (1 + (y - center)))).
  - right. unfold center. ring.
  - apply Rplus_le_compat; apply Rmult_le_compat_l; (lra || apply exp_tangent).
Qed.

Lemma jensen_exp {A} (space : list A) p f :
  is_distribution space p ->
  exp (sum space (fun x => p x * f x)) <= sum space (fun x => p x * exp (f x)).
Proof.
  intros [Hsign Htotal]. set (center := sum space (fun x => p x * f x)).
  apply Rle_trans with (sum space (fun x => exp center * (p x * f x + p x * (1 - center)))).
  - rewrite sum_scale, sum_plus, sum_scale_r, Htotal. fold center. lra.
  - apply sum_le. intros x Hx. generalize (exp_tangent center (f x)) (Hsign x Hx). nra.
Qed.

(* The terms with r x = 0 vanish on the left, so f may be 0 there. *)
Lemma exp_mean_log_ratio_le {A} (space : list A) r f :
  is_distribution space r ->
  (forall x, In x space -> 0 <= f x /\ (0 < r x -> 0 < f x)) ->
  exp (sum space (fun x => r x * ln (f x / r x))) <= sum space f.
Proof.
  intros Hr Hf. eapply Rle_trans; [now apply jensen_exp|]. apply sum_le. intros x Hx.
  destruct (Hf x Hx) as [Hsign Hpositive], (proj1 Hr x Hx) as [Hrx| <-]; [|lra].
  rewrite exp_ln by (apply Rdiv_lt_0_compat; auto). right. field. lra.
Qed.
