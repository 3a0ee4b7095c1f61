(* The two lower confidence bounds on the affinity, from which the distance bound is computed. *)
From BnDegree.Library Require Import Divergences PoissonSampling.
From BnDegree.Model Require Import TailBounds Affinity.

(** Fix Q ≥ 0, a weight t in [0, 1] for each cell, with t = 0 where Q = 0, and a tilt
    0 < s ≤ [max_tilt]. Draw Poisson(λ) rows from any P; let ν = λ·Q(x) and
    k = [intercept] + [slope]·s. Except with probability δ,
    2λ·Σ √(PQ) ≥ Σ (2t·N − t³·N(N − 1)/ν) + λ·E_P[t] − s·Σ t²(1 + k·s·t³/ν) − ln(1/δ)/s.

    Secondly, take the code's weight t for ν > 0. It lies in [0, 1]. Its cost t²(1 + k·s·t³/ν) is at
    most [max_cost], and equals 3ν/(2s) times a spread in [0, [max_spread]] that depends on t alone.
    Any lower weight costs no more. *)
Definition affinity_bound_statement (intercept slope max_tilt max_cost max_spread : R) : Prop :=
  forall s, 0 < s <= max_tilt ->
    let k := intercept + slope * s in
    (forall (A : Type) eq_dec (space : list A) p q weight rate delta,
       NoDup space -> is_distribution space p -> is_nonneg space q ->
       (forall x, In x space -> 0 <= weight x <= 1 /\ (q x = 0 -> weight x = 0)) ->
       0 < rate -> 0 < delta ->
       poisson_probability space p rate (fun sample =>
         Rltb (affinity space p q)
           (poisson_affinity space (count_occ eq_dec sample) (fun x => rate * q x) weight rate s
              (sum space (fun x => p x * weight x))
              (sum space (fun x => cell_cost k s (rate * q x) (weight x))) delta))
       <= delta)
    /\
    forall nu, 0 < nu ->
      let t := cell_weight s nu in
      0 <= t <= 1 /\ cell_cost k s nu t <= max_cost /\
      cell_cost k s nu t = 3 * nu / (2 * s) * cell_spread k t /\
      0 <= cell_spread k t <= max_spread /\
      forall lower, 0 <= lower <= t -> cell_cost k s nu lower <= cell_cost k s nu t.

(** Fix Q ≥ 0 and a list A of j cells, and draw M ≥ 1 rows from any P. Let x > j > 0 satisfy
    e^(−x)·(e·x/j)^j ≤ δ < 1. Except with probability [factor]·δ, where [factor] = 1,
    Σ √(PQ) ≥ √Q(A)·cos(θ + arccos e^(−x/2M)), where θ is the angle from √Q on A to the root of the
    frequencies. The last clause says that [cosine_of_sum] is that cosine. *)
Definition well_filled_bound_statement (factor : R) : Prop :=
  (forall (A : Type) eq_dec (space inside : list A) p q m x delta,
     NoDup space -> NoDup inside -> incl inside space ->
     is_distribution space p -> is_nonneg space q -> (0 < m)%nat ->
     0 < delta < 1 -> log_tail_bound x (INR (length inside)) <= ln delta ->
     probability space p m (fun sample =>
       Rltb (affinity space p q) (well_filled_affinity inside (count_occ eq_dec sample) q m x))
     <= factor * delta)
  /\ forall a b, 0 <= a <= 1 -> 0 <= b <= 1 -> cosine_of_sum a b = cos (acos a + acos b).
