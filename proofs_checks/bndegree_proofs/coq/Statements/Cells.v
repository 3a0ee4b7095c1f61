(* The moments and the Laplace transform of one cell's statistic. *)
From Coq Require Import Reals.
From BnDegree.Library Require Import Poisson.
From BnDegree.Model Require Import CellStatistic.
Open Scope R_scope.

(** For all μ ≥ 0, ν > 0 and 0 < s ≤ max_tilt, with N ~ Poisson(μ) and Z = ((N − ν)² − N)/ν:
    E exp(−s·Z) is finite and positive, and
    ln E exp(−s·Z) ≤ (at_zero + slope·s)·s² − s·(√μ − √ν)². *)
Definition cell_inequality_statement (at_zero slope max_tilt : R) : Prop :=
  forall mu nu s, 0 <= mu -> 0 < nu -> 0 < s <= max_tilt ->
  exists value,
    is_poisson_expectation mu (fun n => exp (- s * cell_statistic nu n)) value /\
    0 < value /\
    ln value <= (at_zero + slope * s) * s ^ 2 - s * (sqrt mu - sqrt nu) ^ 2.

(** For all μ ≥ 0, ν > 0 and 0 < s ≤ max_tilt, with N ~ Poisson(μ) and Z = ((N − ν)² − N)/ν:
    E exp(−s·Z) is finite and positive, and
    ln E exp(−s·Z) ≤ (1 + k·s/ν)·s² − s·(√μ − √ν)², where k = at_zero + slope·s. *)
Definition refined_cell_inequality_statement (at_zero slope max_tilt : R) : Prop :=
  forall mu nu s, 0 <= mu -> 0 < nu -> 0 < s <= max_tilt ->
  exists value,
    is_poisson_expectation mu (fun n => exp (- s * cell_statistic nu n)) value /\
    0 < value /\
    ln value <= (1 + (at_zero + slope * s) * s / nu) * s ^ 2 - s * (sqrt mu - sqrt nu) ^ 2.

(** For all μ ≥ 0 and ν > 0, with N ~ Poisson(μ): Z = ((N − ν)² − N)/ν has mean (μ − ν)²/ν and
    variance (two·μ² + 4μ·(μ − ν)²)/ν². Both series converge. *)
Definition identity_moments_statement (two : R) : Prop :=
  forall mu nu, 0 <= mu -> 0 < nu ->
  has_poisson_moments mu (cell_statistic nu)
    ((mu - nu) ^ 2 / nu) ((two * mu ^ 2 + 4 * mu * (mu - nu) ^ 2) / nu ^ 2).
