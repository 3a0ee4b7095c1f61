(* A distribution that is far from the collider X0 → X2 ← X1, although it equals a network on that
   graph up to the cells with X0 = X1 = 1, which it never takes. *)
From BnDegree.Library Require Import Evaluation NetworkMarginals.
From BnDegree.Model Require Import Testers.

Definition collider : list (list nat) := [[]; []; [0; 1]]%nat.

Definition exclusive_bits (x : list nat) : R :=
  match x with
  | [0; 0; 0]%nat => 998 / 1000
  | [1; 0; 0]%nat | [0; 1; 0]%nat => 1 / 1000
  | _ => 0
  end.

Lemma collider_is_dag : is_dag 3 collider.
Proof.
  split; [easy|]. exists [2; 1; 0]%nat. split; [|simpl; lia].
  cbn. unfold incl. simpl. intuition lia.
Qed.

Lemma collider_in_degree : has_in_degree collider 2.
Proof. intros [|[|[|[|v]]]]; cbn; lia. Qed.

Lemma exclusive_bits_distribution : is_distribution (cells (binary_arities 3)) exclusive_bits.
Proof.
  split; [|unfold_to_reals; lra]. intros x Hx. simpl in Hx.
  repeat destruct Hx as [<- | Hx]; simpl; (lra || easy).
Qed.

(* An upper bound on the largest singular value of the matrix of the roots of P(x0, x1). *)
Lemma singular_value_bound u0 u1 v0 v1 :
  u0 ^ 2 + u1 ^ 2 = 1 -> v0 ^ 2 + v1 ^ 2 = 1 ->
  9989994995 / 10 ^ 10 * (u0 * v0) + 316227767 / 10 ^ 10 * (u0 * v1 + u1 * v0)
  <= 1 - (7 / 10000) ^ 2.
Proof.
  intros Hu Hv.
  pose proof (pow2_ge_0 ((1 - (7 / 10000) ^ 2) * (u1 + v1) - 316227767 / 10 ^ 10 * (u0 + v0))).
  pose proof (pow2_ge_0 (u0 + v0)). pose proof (pow2_ge_0 (u0 - v0 + (u1 - v1))).
  pose proof (pow2_ge_0 (u0 - v0)). pose proof (pow2_ge_0 (u1 - v1)). lra.
Qed.

Lemma binary_row row :
  is_distribution [0; 1]%nat row -> 0 <= row 0%nat /\ 0 <= row 1%nat /\ row 0%nat + row 1%nat = 1.
Proof. intros [Hsign Htotal]. simpl in *. repeat split; auto. lra. Qed.

Lemma affinity_term_le p root a b c :
  0 <= root -> p <= root ^ 2 -> 0 <= a -> 0 <= b -> c <= 1 ->
  sqrt p * sqrt (a * (b * (c * 1))) <= root * (sqrt a * sqrt b).
Proof.
  intros Hroot Hp Ha Hb Hc. apply Rmult_le_compat; try apply sqrt_pos.
  - now apply sqrt_le_of_le_square.
  - rewrite <- sqrt_mult by easy. apply sqrt_le_1_alt, Rmult_le_compat_l; [easy | nra].
Qed.

Lemma exclusive_bits_far q :
  is_markov (binary_arities 3) collider q ->
  7 / 10000 <= hellinger (cells (binary_arities 3)) exclusive_bits q.
Proof.
  intro Hmarkov. apply le_sqrt_of_square_le.
  rewrite hellinger_squared_affinity;
    [| apply exclusive_bits_distribution
     | now apply (markov_is_distribution _ collider); [apply collider_is_dag|]].
  destruct Hmarkov as (cpts & Hcpts & Hq).
  destruct (binary_row (cpts 0%nat [])) as (Hu0 & Hu1 & Hu); [apply (Hcpts 0%nat); simpl; auto|].
  destruct (binary_row (cpts 1%nat [])) as (Hv0 & Hv1 & Hv); [apply (Hcpts 1%nat); simpl; auto|].
  assert (Hchild : forall a, In a (cells [2; 2]%nat) -> cpts 2%nat a 0%nat <= 1).
  { intros a Ha. destruct (binary_row (cpts 2%nat a)); [apply (Hcpts 2%nat); auto | lra]. }
  unfold affinity. erewrite sum_ext by (intros x Hx; rewrite (Hq x Hx); reflexivity).
  unfold_to_reals. rewrite sqrt_0.
  pose proof (singular_value_bound (sqrt (cpts 0%nat [] 0%nat)) (sqrt (cpts 0%nat [] 1%nat))
    (sqrt (cpts 1%nat [] 0%nat)) (sqrt (cpts 1%nat [] 1%nat))
    ltac:(now rewrite !pow2_sqrt) ltac:(now rewrite !pow2_sqrt)).
  pose proof (affinity_term_le (998 / 1000) (9989994995 / 10 ^ 10) _ _ _ ltac:(lra) ltac:(lra)
    Hu0 Hv0 (Hchild [0; 0]%nat ltac:(simpl; auto))).
  pose proof (affinity_term_le (1 / 1000) (316227767 / 10 ^ 10) _ _ _ ltac:(lra) ltac:(lra)
    Hu0 Hv1 (Hchild [0; 1]%nat ltac:(simpl; auto))).
  pose proof (affinity_term_le (1 / 1000) (316227767 / 10 ^ 10) _ _ _ ltac:(lra) ltac:(lra)
    Hu1 Hv0 (Hchild [1; 0]%nat ltac:(simpl; auto))).
  lra.
Qed.
