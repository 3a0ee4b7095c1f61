(* Lower confidence bounds on the affinity of P and Q. *)
From BnDegree.Library Require Import Sums.

(** [cell_cost k s nu t] is t²·(1 + k·s·t³/ν). *)
Definition cell_cost (k s nu t : R) : R := t ^ 2 * (1 + k * s * t ^ 3 / nu).

(** [cell_weight s nu] is the t in [0, 1] that solves 3ν(1 − t²) = 2st. *)
Definition cell_weight (s nu : R) : R := (sqrt (s ^ 2 + 9 * nu ^ 2) - s) / (3 * nu).

(** [cell_spread k t] is t(1 − t²)·(1 + (3/2)·k·t²(1 − t²)). *)
Definition cell_spread (k t : R) : R := t * (1 - t ^ 2) * (1 + 3 / 2 * k * t ^ 2 * (1 - t ^ 2)).

(** [poisson_affinity] is (λ·mean_weight + Σ (2tN − t³·N(N − 1)/ν) − s·effective_cells − ln(1/δ)/s)
    /(2λ), where a cell has the count N, the expected count ν and the weight t. *)
Definition poisson_affinity {A} (cells : list A) (counts : A -> nat) (expected weight : A -> R)
    (rate s mean_weight effective_cells delta : R) : R :=
  (rate * mean_weight
   + sum cells (fun x =>
       2 * weight x * INR (counts x)
       - weight x ^ 3 * INR (counts x) * (INR (counts x) - 1) / expected x)
   - s * effective_cells - ln (1 / delta) / s) / (2 * rate).

(** [cosine_of_sum a b] is cos(arccos a + arccos b) = ab − √((1 − a²)(1 − b²)). *)
Definition cosine_of_sum (a b : R) : R := a * b - sqrt ((1 - a ^ 2) * (1 - b ^ 2)).

(** [well_filled_affinity cells counts q m x] is √Q(A)·max(0, cos(θ + arccos e^(−x/2m))), for the
    list A = [cells]. Here cos θ = Σ √(N/m)·√Q/√Q(A), over A. It is 0 if Q(A) = 0. *)
Definition well_filled_affinity {A} (cells : list A) (counts : A -> nat) (q : A -> R)
    (m : nat) (x : R) : R :=
  let norm := sqrt (sum cells q) in
  let observed := sum cells (fun c => sqrt (INR (counts c) / INR m) * sqrt (q c)) / norm in
  norm * Rmax (cosine_of_sum observed (exp (- x / (2 * INR m)))) 0.
