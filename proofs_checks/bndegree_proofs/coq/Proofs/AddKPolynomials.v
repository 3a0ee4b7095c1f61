(* The two polynomial inequalities behind the constant 19/8 of Proposition 4.1.
   In AddK.v, u is a state's mean count over its smoothed count, and l is N/(N + sK). *)
From Coq Require Import Reals Lra.
Open Scope R_scope.

(* The multipliers of a state's deviation and of its weighted count, from a linear program. *)
Definition deviation_multiplier (l : R) : R := (1 - l) * (3 * l / 4 + 4 * (1 - l) / 3).
Definition weight_multiplier (l : R) : R := 5 * (1 - l) ^ 2 / 4.

(* The coefficients of the linear inequality that each state must satisfy. *)
Definition deviation_coefficient (u l : R) : R :=
  2 * (1 - u) - 2 * (1 - u) ^ 2 / 3 - deviation_multiplier l.
Definition weight_coefficient (u l : R) : R := (1 - u) ^ 2 + weight_multiplier l.
Definition constant_coefficient (u l : R) : R := u ^ 2 + l / 8 + 5 * l ^ 2 / 4.

Local Lemma basis_nonneg a b c d :
  0 <= a -> 0 <= b -> 0 <= c -> 0 <= d -> forall i j k m, 0 <= a ^ i * b ^ j * (c ^ k * d ^ m).
Proof. intros. repeat apply Rmult_le_pos; now apply pow_le. Qed.

Local Ltac for_each_exponent_pair degree action :=
  let rec loop i j :=
    action i j; lazymatch i with S ?previous => loop previous (S j) | O => idtac end
  in loop degree O.

(* On the box a, b, c, d ≥ 0, the goal is a nonnegative combination of the Bernstein basis of degree
   (4, degree) and of the square in the context. For an unbounded box, b is 1. *)
Local Ltac prove_on_box degree a b c d :=
  let H := fresh in
  pose proof (basis_nonneg a b c d ltac:(lra) ltac:(lra) ltac:(lra) ltac:(lra)) as H;
  repeat match goal with
         | Hbound : _ <= ?x |- _ => is_var x; clear Hbound
         | Hbound : ?x <= _ |- _ => is_var x; clear Hbound
         end;
  for_each_exponent_pair 4%nat
    ltac:(fun i j => for_each_exponent_pair degree ltac:(fun k m => pose proof (H i j k m)));
  clear H; lra.

(* Proves the goal for u in [u0, u1] and l in [l0, l1], using the tightest bounds in the context. *)
Local Ltac prove_on_current_box degree u l :=
  lazymatch goal with _ : ?u0 <= u, _ : ?l0 <= l, _ : l <= ?l1 |- _ =>
    lazymatch goal with
    | _ : u <= ?u1 |- _ => prove_on_box degree (u - u0) (u1 - u) (l - l0) (l1 - l)
    | _ => prove_on_box degree (u - u0) 1 (l - l0) (l1 - l)
    end
  end.

Local Ltac split_at x midpoint :=
  let H := fresh in
  destruct (Rle_dec x midpoint) as [H | H%Rnot_le_lt%Rlt_le];
  [ try match goal with Hold : x <= _ |- _ => tryif constr_eq Hold H then fail else clear Hold end
  | match goal with Hold : _ <= x |- _ => tryif constr_eq Hold H then fail else clear Hold end ].

Lemma tangent_condition u l :
  0 <= u -> 0 <= l -> l <= 1 ->
  deviation_coefficient u l ^ 2 <= 2 * constant_coefficient u l * weight_coefficient u l.
Proof.
  unfold deviation_coefficient, weight_coefficient, constant_coefficient, deviation_multiplier,
    weight_multiplier.
  intros. pose proof (pow2_ge_0 (1 - u + 5 * (1 - l) / 2)).
  split_at u 1; [split_at u (1 / 2); [split_at u (1 / 4)|]|].
  4: split_at u 2; [split_at u (3 / 2); split_at l (1 / 2)|].
  5: split_at u (5 / 4); split_at l (3 / 4).
  6: split_at l (7 / 8).
  all: prove_on_current_box 4%nat u l.
Qed.

Lemma corrected_tangent_condition u l :
  0 <= u -> 0 <= l -> l <= 1 ->
  constant_coefficient u l * (19 * l / 8 - constant_coefficient u l) * (1 - l) <=
  l * (2 * constant_coefficient u l * weight_coefficient u l - deviation_coefficient u l ^ 2).
Proof.
  unfold deviation_coefficient, weight_coefficient, constant_coefficient, deviation_multiplier,
    weight_multiplier.
  intros. pose proof (pow2_ge_0 (1 - u - 2 * (1 - l))).
  split_at u 1; [split_at u (1 / 2); [split_at u (1 / 4)|]; split_at l (1 / 2)|].
  6: split_at l (3 / 4); [|split_at u (3 / 4)].
  4: split_at l (3 / 4).
  2: split_at l (3 / 4).
  1, 2: split_at u (1 / 8).
  1: split_at l (1 / 4).
  all: prove_on_current_box 5%nat u l.
Qed.
