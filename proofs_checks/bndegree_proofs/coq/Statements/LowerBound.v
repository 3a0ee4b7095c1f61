(** Section 4.6: learning a network of in-degree 1 in χ² takes Ω(2^(n/2)/ε) draws. *)
From BnDegree.Library Require Import Risk.
From BnDegree.Model Require Import HiddenPoint.

(** For all n ≥ 1, every hidden point in {0, 1}^(n−1) and every ε₀ in [0, 1], the hard instance is a
    Bayesian network of in-degree at most 1. Each cell with X1 = 0 has mass (1 − ε₀)/2^(n−1). Among
    the cells with X1 = 1, the hidden point has mass spike·ε₀ and all others have none. *)
Definition definition_4_1_statement (spike : R) : Prop :=
  forall (n : nat) (hidden : list nat) (rare : R),
    (1 <= n)%nat -> In hidden (binary_cells (n - 1)) -> 0 <= rare <= 1 ->
    let p := hidden_point_network n hidden rare in
    is_bayes_net (repeat 2%nat n) 1 p /\
    forall y, In y (binary_cells (n - 1)) ->
      p (0%nat :: y) = (1 - rare) / 2 ^ (n - 1) /\
      p (1%nat :: y) = spike * rare * hidden_point_mass hidden y.

(** For all a ≥ 0 on a finite set, and all q ≥ 0 with Σ q ≤ 1: Σ a/q ≥ factor·(Σ √a)², and
    q = √a/Σ √a gives equality. A term 0/0 counts as 0; q must be positive where a is, since
    the sum is infinite otherwise. *)
Definition fact_4_1_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) (a : A -> R),
    is_nonneg space a ->
    let root_sum := sum space (fun x => sqrt (a x)) in
    (forall q, is_nonneg space q -> sum space q <= 1 -> is_dominated space a q ->
       factor * root_sum ^ 2 <= sum space (fun x => a x / q x)) /\
    sum space (fun x => a x / (sqrt (a x) / root_sum)) = factor * root_sum ^ 2.

(** For every positive distribution Q on k points, the mean of 1/√Q is at least factor·√k. *)
Definition fact_4_2_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) (q : A -> R),
    is_distribution space q -> (forall x, In x space -> 0 < q x) ->
    factor * sqrt (INR (length space)) <= sum space (fun x => 1 / sqrt (q x)) / INR (length space).

(** Take any finite family of distributions with a prior, any nonnegative loss of m draws, and any
    event S. Every upper bound [worst] on the expected loss of all members is at least [factor]
    times the prior mean of the expected loss that counts only the samples in S. *)
Definition eq_4_16_statement (factor : R) : Prop :=
  forall (I A : Type) (family : list I) (prior : I -> R) (space : list A) (p : I -> A -> R)
         (m : nat) (loss : I -> list A -> R) (event : list A -> bool) (worst : R),
    is_distribution family prior -> (forall i, In i family -> is_distribution space (p i)) ->
    (forall i sample, 0 <= loss i sample) ->
    (forall i, In i family -> expectation space (p i) m (loss i) <= worst) ->
    factor * sum family (fun i =>
      prior i * expectation space (p i) m (fun sample => indicator (event sample) * loss i sample))
    <= worst.

(** For all ε₀ and g, and 0 < q < 1: (1 − ε₀)²/(1 − q) + ε₀²·g²/q ≥ factor·(1 − ε₀ + ε₀·g)². *)
Definition eq_4_17_statement (factor : R) : Prop :=
  forall rare q g : R,
    0 < q < 1 ->
    factor * (1 - rare + rare * g) ^ 2 <= (1 - rare) ^ 2 / (1 - q) + rare ^ 2 * g ^ 2 / q.

(** Let P be (1 − ε₀)·P₀ where X1 = 0 and ε₀·P₁ where X1 = 1, and Q likewise with q, Q₀ and Q₁, for
    any distributions P₀, P₁, Q₀, Q₁ with finite χ², ε₀ in [0, 1] and 0 < q < 1. Then χ²(P, Q), the
    sum over both sides, is at least factor·ε₀·(g − 1), where g = √(1 + χ²(P₁, Q₁)). *)
Definition eq_4_19_statement (factor : R) : Prop :=
  forall (A : Type) (space : list A) (p0 p1 q0 q1 : A -> R) (rare q : R),
    is_distribution space p0 -> is_distribution space p1 ->
    is_distribution space q0 -> is_distribution space q1 ->
    is_dominated space p0 q0 -> is_dominated space p1 q1 -> 0 <= rare <= 1 -> 0 < q < 1 ->
    factor * rare * (sqrt (1 + chi2 space p1 q1) - 1) <=
    chi2 space (fun x => (1 - rare) * p0 x) (fun x => (1 - q) * q0 x) +
    chi2 space (fun x => rare * p1 x) (fun x => q * q1 x).

(** Take n ≥ 1, ε₀ in [0, 1], and any learner that maps m draws to a positive distribution Q₁ on the
    k = 2^(n−1) possible hidden points. Let g = √(1 + χ²(δ, Q₁)), where δ is the point mass on the
    hidden point, and let S be the event that all draws have X1 = 0. Over a uniform hidden point and
    the draws, the mean of 2ε₀·(g − 1) on S is at least Pr(S)·factor·ε₀·(√k − 1), where
    Pr(S) = (1 − ε₀)^m. *)
Definition eq_4_27_statement (factor : R) : Prop :=
  forall (n m : nat) (rare : R) (learner : list (list nat) -> list nat -> R),
    let points := binary_cells (n - 1) in
    (1 <= n)%nat -> 0 <= rare <= 1 ->
    (forall sample,
       is_distribution points (learner sample) /\ forall y, In y points -> 0 < learner sample y) ->
    (1 - rare) ^ m * (factor * rare * (sqrt (2 ^ (n - 1)) - 1)) <=
    hidden_point_mean n (fun hidden =>
      expectation (binary_cells n) (hidden_point_network n hidden rare) m (fun sample =>
        indicator (forallb is_common sample) *
        (2 * rare * (sqrt (1 + chi2 points (hidden_point_mass hidden) (learner sample)) - 1)))).

(** For every hard instance and every m, all of m draws have X1 = 0 with probability (1 − ε₀)^m,
    and that is at least 1 − factor·ε₀·m. *)
Definition unseen_chance_statement (factor : R) : Prop :=
  forall (n m : nat) (hidden : list nat) (rare : R),
    (1 <= n)%nat -> In hidden (binary_cells (n - 1)) -> 0 <= rare <= 1 ->
    probability (binary_cells n) (hidden_point_network n hidden rare) m (forallb is_common) =
      (1 - rare) ^ m /\
    1 - factor * rare * INR m <= (1 - rare) ^ m.

(** As printed, for all ε₀ in (0, 1) and all m: (1 − ε₀)^m ≥ exp(−ε₀·m/2). *)
Definition unseen_chance_printed_statement : Prop :=
  forall (rare : R) (m : nat), 0 < rare < 1 -> exp (- rare * INR m / 2) <= (1 - rare) ^ m.

(** With [root] for 2^(n/2): for all ε > 0 and m ≤ root/(divisor·ε), ε₀ = 2ε/root gives
    2ε₀·(root/√2 − 1)·(1 − ε₀·m) ≥ ε. *)
Definition closing_inequality (divisor root : R) : Prop :=
  forall (epsilon : R) (m : nat),
    0 < epsilon -> INR m <= root / (divisor * epsilon) ->
    let rare := 2 * epsilon / root in
    epsilon <= 2 * rare * (root / sqrt 2 - 1) * (1 - rare * INR m).

(** For all 2^(n/2) ≥ 5, that is n ≥ 5, all ε > 0 and all m ≤ 2^(n/2)/(divisor·ε):
    ε₀ = 2ε/2^(n/2) gives 2ε₀·(2^((n−1)/2) − 1)·(1 − ε₀·m) ≥ ε. *)
Definition closing_steps_statement (divisor : R) : Prop :=
  forall root : R, 5 <= root -> closing_inequality divisor root.

(** As printed, the same inequality holds for all n ≥ 2 and m ≤ 2^(n/2)/(4ε). *)
Definition closing_steps_printed_statement : Prop :=
  forall n : nat, (2 <= n)%nat -> closing_inequality 4 (sqrt (2 ^ n)).

(** For all n ≥ 5, ε in (0, 1] and m ≤ 2^(n/2)/(divisor·ε), and every learner that maps m draws to
    any distribution on {0, 1}ⁿ, there is a Bayesian network P of in-degree at most 1 on which the
    expectation of χ²(P, estimate) is infinite or at least ε. As in the paper, learners are
    deterministic. *)
Definition proposition_4_2_statement (divisor : R) : Prop :=
  forall (n m : nat) (epsilon : R) (learner : list (list nat) -> list nat -> R),
    (5 <= n)%nat -> 0 < epsilon <= 1 -> INR m <= sqrt (2 ^ n) / (divisor * epsilon) ->
    is_estimator (binary_cells n) m learner ->
    exists p,
      is_bayes_net (repeat 2%nat n) 1 p /\
      (~ has_finite_risk (binary_cells n) p m learner \/
       epsilon <= chi2_risk (binary_cells n) p m learner).

(** For all n ≥ 1, m and ε₀ in [0, 1], the Bayes risk of the hard family under a uniform hidden
    point is exactly factor·(1 − ε₀)^m·((1 + ε₀·(2^((n−1)/2) − 1))² − 1). Every learner whose
    expected χ² is finite on the whole family has at least that mean, and one learner attains it. *)
Definition bayes_risk_statement (factor : R) : Prop :=
  forall (n m : nat) (rare : R),
    (1 <= n)%nat -> 0 <= rare <= 1 ->
    let p hidden := hidden_point_network n hidden rare in
    let is_finite_learner learner :=
      is_estimator (binary_cells n) m learner /\
      forall hidden,
        In hidden (binary_cells (n - 1)) -> has_finite_risk (binary_cells n) (p hidden) m learner in
    let mean_risk learner :=
      hidden_point_mean n (fun hidden => chi2_risk (binary_cells n) (p hidden) m learner) in
    (forall learner,
       is_finite_learner learner -> factor * hidden_point_risk n rare m <= mean_risk learner) /\
    exists learner,
      is_finite_learner learner /\ mean_risk learner = factor * hidden_point_risk n rare m.
