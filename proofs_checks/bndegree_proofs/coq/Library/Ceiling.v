(* Rounding up to a natural number, for sample sizes. *)
From Coq Require Import Reals Lra Lia.
Open Scope R_scope.

(** [ceiling x] is ⌈x⌉, or 0 if that is negative. *)
Definition ceiling (x : R) : nat := Z.to_nat (1 - up (- x)).

Lemma ceiling_bounds x : -1 < x -> x <= INR (ceiling x) < x + 1.
Proof.
  intro Hx. unfold ceiling. destruct (archimed (- x)) as [Hlower Hupper].
  assert (up (- x) < 2)%Z by (apply lt_IZR; lra).
  rewrite INR_IZR_INZ, Z2Nat.id, minus_IZR by lia. lra.
Qed.

Lemma le_ceiling x : x <= INR (ceiling x).
Proof.
  destruct (Rlt_dec (-1) x); [now apply ceiling_bounds | generalize (pos_INR (ceiling x)); lra].
Qed.

Lemma ceiling_lt x : 0 <= x -> INR (ceiling x) < x + 1.
Proof. intro. apply ceiling_bounds. lra. Qed.

Lemma ceiling_eq x k : (0 <= k)%Z -> IZR k - 1 < x <= IZR k -> INR (ceiling x) = IZR k.
Proof.
  intros Hk Hx. unfold ceiling. rewrite <- (tech_up (- x) (1 - k)) by (rewrite minus_IZR; lra).
  rewrite INR_IZR_INZ. f_equal. lia.
Qed.
