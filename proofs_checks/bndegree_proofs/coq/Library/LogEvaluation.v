(* Exact evaluation of closed terms with logarithms and square roots of rationals. The links to the
   Python reference use these tactics. *)
From Coq Require Import QArith.
From BnDegree.Library Require Import Sums Elementary Enclosures.
Open Scope R_scope.

(* An atom for [lra]. Distinct primes have linearly independent logarithms. *)
Definition log_prime (p : positive) : R := ln (IZR (Zpos p)).

Fixpoint prime_factors (fuel : nat) (divisor n : positive) : list positive :=
  match fuel, n with
  | _, xH => []
  | O, _ => [n]
  | S rest, _ =>
      match Z.div_eucl (Zpos n) (Zpos divisor) with
      | (Zpos quotient, Z0) => divisor :: prime_factors rest divisor quotient
      | _ => prime_factors rest (Pos.succ divisor) n
      end
  end.

Lemma ln_factors factors : ln (IZR (Zpos (fold_right Pos.mul xH factors))) = sum factors log_prime.
Proof.
  induction factors as [|p rest IH]; [apply ln_1|]. cbn [fold_right sum].
  rewrite Pos2Z.inj_mul, mult_IZR, ln_mult, IH; try easy; now apply IZR_lt.
Qed.

Lemma ln_rational x a b numerator denominator :
  x = IZR (Zpos a) / IZR (Zpos b) ->
  a = fold_right Pos.mul xH numerator -> b = fold_right Pos.mul xH denominator ->
  ln x = sum numerator log_prime - sum denominator log_prime.
Proof. intros -> -> ->. rewrite ln_quotient, !ln_factors; try easy; now apply IZR_lt. Qed.

Ltac rational_value x := let e := reify_rational x in eval vm_compute in (Qred e).

Ltac expand_logarithm :=
  match goal with
  | |- context [ln ?x] =>
      lazymatch rational_value x with
      | Qmake (Zpos ?a) ?b =>
          let numerator := eval vm_compute in (prime_factors 2000 2 a) in
          let denominator := eval vm_compute in (prime_factors 2000 2 b) in
          rewrite (ln_rational x a b numerator denominator ltac:(field; lra) eq_refl eq_refl);
          cbn [sum]
      end
  end.

Ltac extract_root :=
  match goal with
  | |- context [sqrt ?x] =>
      lazymatch rational_value x with
      | Qmake ?a ?b =>
          let numerator := eval vm_compute in (Z.sqrt a) in
          let denominator := eval vm_compute in (Z.sqrt (Zpos b)) in
          rewrite (sqrt_lem_1 x (IZR numerator / IZR denominator)) by lra
      end
  end.

Ltac resolve_order :=
  match goal with
  | |- context [Rltb ?x ?y] =>
      first [rewrite (proj2 (Rltb_true x y)) by lra | rewrite (proj2 (Rltb_false x y)) by lra];
      cbv beta iota
  | |- context [Rmax ?x ?y] =>
    first [rewrite (Rmax_left x y) by lra | rewrite (Rmax_right x y) by lra]
  | |- context [Rmin ?x ?y] =>
    first [rewrite (Rmin_left x y) by lra | rewrite (Rmin_right x y) by lra]
  end.

Ltac unfold_to_logarithms :=
  cbv - [Rplus Rminus Rmult Rdiv Ropp Rinv IZR Rltb Rmax Rmin pow sqrt exp ln log_prime].

(* Rewrites some exponential in the goal to the rational [value]. *)
Ltac rewrite_exponential value :=
  match goal with
  | |- context [exp ?x] =>
      replace (exp x) with value
        by (rewrite <- (exp_ln value) at 1 by lra; f_equal; repeat expand_logarithm; lra)
  end.

(* The value of exp x, for an integer combination x of logarithms of primes. *)
Ltac reify_exponential x :=
  lazymatch x with
  | log_prime ?p => constr:(inject_Z (Zpos p))
  | 0 => constr:(1%Q)
  | ?a + ?b => let a := reify_exponential a in let b := reify_exponential b in constr:(Qmult a b)
  | ?a - ?b => let a := reify_exponential a in let b := reify_exponential b in constr:(Qdiv a b)
  | IZR ?k * ?a => let a := reify_exponential a in constr:(Qpower a k)
  end.

Ltac evaluate_exponential :=
  match goal with
  | |- context [exp ?x] =>
      let value := reify_exponential x in
      lazymatch eval vm_compute in (Qred value) with
      | Qmake ?a ?b => rewrite_exponential (IZR a / IZR (Zpos b))
      end
  end.

Ltac simplify_reals := repeat first [resolve_order | expand_logarithm | extract_root].
