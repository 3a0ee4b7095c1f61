(** Inequalities between distances that the paper and the distance bound use. *)
From BnDegree.Library Require Import Divergences.

(** For all nonnegative masses P and Q on any finite set of cells, with each sum taken over that
    set: H²(P, Q) ≤ TV(P, Q) ≤ factor·(Σ P + Σ Q). *)
Definition hellinger_split_statement (factor : R) : Prop :=
  forall (A : Type) (cells : list A) (p q : A -> R),
    is_nonneg cells p -> is_nonneg cells q ->
    hellinger_squared cells p q <= total_variation cells p q <=
    factor * (sum cells p + sum cells q).

(** For all distributions P and Q on a finite set, every subset S and every ε: if TV(P, Q) ≥ 10ε
    and P(S) ≥ 1 − ε, then ½ Σ over S of |P − Q| is at least factor·ε. *)
Definition section_5_1_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) (p q : A -> R) (subset : A -> bool) (epsilon : R),
    is_distribution space p -> is_distribution space q ->
    10 * epsilon <= total_variation space p q -> 1 - epsilon <= mass space p subset ->
    factor * epsilon <= total_variation (filter subset space) p q.

(** For all distributions P and Q on a finite set and every h: if H(P, Q) ≤ h ≤ 1, then
    TV(P, Q) ≤ h·√(two − h²). *)
Definition hellinger_to_tv_statement (two : R) : Prop :=
  forall (A : Type) (space : list A) (p q : A -> R) (h : R),
    is_distribution space p -> is_distribution space q -> hellinger space p q <= h <= 1 ->
    total_variation space p q <= h * sqrt (two - h ^ 2).
