(* Sections 4.2 and 4.5: what Algorithms 1 and 2 achieve together. *)
From BnDegree.Library Require Export Divergences.
From BnDegree.Model Require Export Learner.

(** Q is close to P on the set S: P(S) ≥ 1 − [missing_mass], and χ²(P, Q, S) ≤ [error], where
    χ²(P, Q, S) sums (P − Q)²/Q over the cells of S. *)
Definition is_close_on arities (p q : list nat -> R) (support : list nat -> bool)
    (missing_mass error : R) : bool :=
  Rleb (1 - missing_mass) (mass (cells arities) p support) &&
  Rleb (chi2 (filter support (cells arities)) p q) error.

(** Theorem 4.1, with the repaired mass shift. Take any DAG on n ≥ 1 variables of at most s states
    whose tables have at most W entries, any ε, and any sufficient plan with τ = cε²/(W·n) and
    β ≤ 2τ/n. Let Q̃ be the output of Algorithm 2, and S̃ the set on which Q̃ > 0.
    Whatever the samples are, Q̃ is a distribution that is Markov to the graph, and Q̃(S̃) = 1.
    If P is Markov to the graph, then with probability at least
    1 − support_failure − learning_failure both P(S̃) ≥ 1 − 4cε² and
    χ²(P, Q̃, S̃) ≤ chi2_factor·cε². The paper has binary variables and unstated constants. *)
Definition theorem_4_1_statement (add_k_factor mass_factor support_factor support_failure
    learning_failure chi2_factor : R) : Prop :=
  forall arities graph (s W : nat) (epsilon : R) (plan : learner_plan),
    let n := INR (length arities) in
    is_bounded_dag arities graph s W ->
    is_sufficient_plan add_k_factor support_factor support_failure learning_failure
      s (INR W * n) plan ->
    plan_threshold plan = mass_factor * epsilon ^ 2 / (INR W * n) ->
    plan_row_error plan <= 2 * plan_threshold plan / n ->
    (forall support_sample learning_sample,
       let q := learn_shifted arities graph plan support_sample learning_sample in
       is_distribution (cells arities) q /\ is_markov arities graph q /\
       mass (cells arities) q (is_positive q) = 1) /\
    forall p, is_markov arities graph p ->
      1 - support_failure - learning_failure <=
      learner_probability arities p plan (fun support_sample learning_sample =>
        let q := learn_shifted arities graph plan support_sample learning_sample in
        is_close_on arities p q (is_positive q)
          (4 * mass_factor * epsilon ^ 2) (chi2_factor * mass_factor * epsilon ^ 2)).

(** Theorem 4.1 with the bound that holds at each n, from which the library chooses its constants.
    Take a DAG as above, F = W·n, any g > 0, and any sufficient plan with β ≤ 2gτ/n whose learning
    sample has m·τ ≥ 4K if n ≥ 2. If P is Markov to the graph, then with probability at least
    1 − support_failure − learning_failure both P(S̃) ≥ 1 − 4Fτ and
    χ²(P, Q̃, S̃) ≤ ((1 + g/n)ⁿ − 1)/g·(8 + 2g/n)·Fτ. *)
Definition shifted_learner_statement (add_k_factor support_factor support_failure
    learning_failure : R) : Prop :=
  forall arities graph (s W : nat) (g : R) (plan : learner_plan),
    let n := INR (length arities) in
    let unit := INR W * n * plan_threshold plan in
    is_bounded_dag arities graph s W ->
    is_sufficient_plan add_k_factor support_factor support_failure learning_failure
      s (INR W * n) plan ->
    0 < g -> plan_row_error plan <= 2 * g * plan_threshold plan / n ->
    (2 <= n -> 4 * plan_smoothing plan <= INR (learning_row_count plan) * plan_threshold plan) ->
    forall p, is_markov arities graph p ->
      1 - support_failure - learning_failure <=
      learner_probability arities p plan (fun support_sample learning_sample =>
        let q := learn_shifted arities graph plan support_sample learning_sample in
        is_close_on arities p q (is_positive q)
          (4 * unit) (((1 + g / n) ^ length arities - 1) / g * (8 + 2 * g / n) * unit)).

(** The learner without the mass shift, for the test in total variation. Take a DAG as above,
    F = W·n, and any sufficient plan with β ≤ τ/n. Let Q be the add-K network and S̃ the output of
    Algorithm 1. Whatever the samples are, Q is a positive distribution that is Markov to the graph.
    If P is Markov to the graph, then with probability at least
    1 − support_failure − learning_failure both P(S̃) ≥ 1 − 4Fτ and χ²(P, Q, S̃) ≤ (e − 1)·F·β. *)
Definition unshifted_learner_statement (add_k_factor support_factor support_failure
    learning_failure : R) : Prop :=
  forall arities graph (s W : nat) (plan : learner_plan),
    let n := INR (length arities) in
    is_bounded_dag arities graph s W ->
    is_sufficient_plan add_k_factor support_factor support_failure learning_failure
      s (INR W * n) plan ->
    plan_row_error plan <= plan_threshold plan / n ->
    (forall learning_sample, incl learning_sample (cells arities) ->
       let q := learn_unshifted arities graph plan learning_sample in
       is_distribution (cells arities) q /\ is_markov arities graph q /\
       forall x, In x (cells arities) -> 0 < q x) /\
    forall p, is_markov arities graph p ->
      1 - support_failure - learning_failure <=
      learner_probability arities p plan (fun support_sample learning_sample =>
        is_close_on arities p (learn_unshifted arities graph plan learning_sample)
          (frequent_support arities graph plan support_sample)
          (4 * (INR W * n) * plan_threshold plan)
          ((exp 1 - 1) * (INR W * n) * plan_row_error plan)).
