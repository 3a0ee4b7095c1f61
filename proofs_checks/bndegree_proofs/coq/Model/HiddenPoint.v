(** Definition 4.1: the hard instances for learning a network in χ². Variable 0 is the paper's X1,
    and [rare] is its ε₀. *)
From BnDegree.Library Require Export Networks.

(** The set {0, 1}ⁿ. *)
Definition binary_cells (n : nat) : list (list nat) := cells (repeat 2%nat n).

(** The graph on n ≥ 1 variables in which X1 is the only parent of every other variable. *)
Definition star_graph (n : nat) : list (list nat) := [] :: repeat [0%nat] (n - 1).

(** X1 is 1 with probability ε₀. Given X1 = 1 the other variables equal the bits of [hidden], and
    given X1 = 0 they are fair bits. *)
Definition hidden_point_cpts (hidden : list nat) (rare : R) : cpt_family :=
  fun v a b =>
    match v, a with
    | O, _ => if (b =? 1)%nat then rare else 1 - rare
    | S i, [1%nat] => indicator (b =? value hidden i)%nat
    | S _, _ => 1 / 2
    end.

(** The distribution on {0, 1}ⁿ of the network with [star_graph] and [hidden_point_cpts]. *)
Definition hidden_point_network (n : nat) (hidden : list nat) (rare : R) : list nat -> R :=
  joint (repeat 2%nat n) (star_graph n) (hidden_point_cpts hidden rare).

(** The mean of f over a uniformly random hidden point in {0, 1}^(n−1). *)
Definition hidden_point_mean (n : nat) (f : list nat -> R) : R :=
  sum (binary_cells (n - 1)) f / 2 ^ (n - 1).

(** The cell x has X1 = 0. *)
Definition is_common (x : list nat) : bool := (value x 0 =? 0)%nat.

(** The distribution δ that puts all of its mass on [hidden]. *)
Definition hidden_point_mass (hidden x : list nat) : R :=
  indicator (if list_eq_dec Nat.eq_dec x hidden then true else false).

(** (1 − ε₀)^m·((1 + ε₀·(2^((n−1)/2) − 1))² − 1), the Bayes risk in χ² from m draws. *)
Definition hidden_point_risk (n : nat) (rare : R) (m : nat) : R :=
  (1 - rare) ^ m * ((1 + rare * (sqrt (2 ^ (n - 1)) - 1)) ^ 2 - 1).
