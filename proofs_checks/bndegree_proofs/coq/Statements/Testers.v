(* Section 5 of the paper: the identity tester, Algorithm 3, and the tests over all DAGs. *)
From BnDegree.Library Require Export Majority.
From BnDegree.Model Require Export DagCount Dags Testers.
Import PaperConstants.

(** Take any finite set of D cells, distributions P and Q on it, ε > 0, and any
    m ≥ test_factor·√D/ε². Run the identity tester on Poisson(m) rows of P, and let
    error = failure − support_failure − learning_failure.
    If H(P, Q) ≥ ε, it accepts with probability at most error.
    If P meets Theorem 4.1, it accepts with probability at least 1 − error. That is, the set S̃ on
    which Q > 0 has P(S̃) ≥ 1 − 4cε² and χ²(P, Q, S̃) ≤ chi2_factor·cε², where c = mass_factor. *)
Definition identity_tester_statement (C : PaperConstants.t) : Prop :=
  forall (A : Type) eq_dec (space : list A) (p q : A -> R) (epsilon : R) (m : nat),
    NoDup space -> is_distribution space p -> is_distribution space q -> 0 < epsilon ->
    test_factor C * sqrt (INR (length space)) / epsilon ^ 2 <= INR m ->
    let acceptance := poisson_probability space p (INR m)
      (hellinger_tester_accepts eq_dec space (plan_identity C (epsilon ^ 2) m) q) in
    let error := failure C - support_failure C - learning_failure C in
    let support x := Rltb 0 (q x) in
    (epsilon <= hellinger space p q -> acceptance <= error) /\
    (1 - 4 * mass_factor C * epsilon ^ 2 <= mass space p support ->
     chi2 (filter support space) p q <= chi2_factor C * mass_factor C * epsilon ^ 2 ->
     1 - error <= acceptance).

(** Two parts, both for D ≥ 2 cells and 0 < ε ≤ 1, with e = tv_accuracy·ε² and c = mass_factor.
    First, take distributions P and Q, a set S̃ on which Q > 0, and m ≥ test_factor·√D/e. Run the
    tester for total variation on Poisson(m) rows of P, and let
    error = failure − support_failure − learning_failure. If TV(P, Q) ≥ ε, it accepts with
    probability at most error. If P(S̃) ≥ 1 − 4cε and χ²(P, Q, S̃) ≤ chi2_factor·c·e, it accepts
    with probability at least 1 − error.
    Second, take any DAG whose variables have at most s states and whose tables have at most W
    entries. Algorithm 3 without the mass shift, learning included, tests whether P is Markov to it
    or ε-far from that in total variation, and errs with probability at most [failure]. *)
Definition tv_tester_statement (C : PaperConstants.t) : Prop :=
  (forall (A : Type) eq_dec (space : list A) (p q : A -> R) support (epsilon : R) (m : nat),
     let e := tv_accuracy C * epsilon ^ 2 in
     NoDup space -> (2 <= length space)%nat -> is_distribution space p -> is_distribution space q ->
     (forall x, In x space -> support x = true -> 0 < q x) -> 0 < epsilon <= 1 ->
     test_factor C * sqrt (INR (length space)) / e <= INR m ->
     let acceptance := poisson_probability space p (INR m)
       (tv_tester_accepts eq_dec space (plan_identity C e m) q (tv_mass_cut C * epsilon) support) in
     let error := failure C - support_failure C - learning_failure C in
     (epsilon <= total_variation space p q -> acceptance <= error) /\
     (1 - 4 * mass_factor C * epsilon <= mass space p support ->
      chi2 (filter support space) p q <= chi2_factor C * mass_factor C * e ->
      1 - error <= acceptance)) /\
  forall arities graph (s W : nat) (epsilon : R),
    is_bounded_dag arities graph s W -> (2 <= length (cells arities))%nat -> 0 < epsilon <= 1 ->
    let plan := plan_test C TotalVariation arities s W epsilon in
    is_tester TotalVariation arities (is_markov arities graph) epsilon (failure C)
      (draw_run arities plan) (accepts_graph arities plan graph).

(** Take any DAG whose variables have at most s states and whose tables have at most W entries, and
    0 < ε ≤ 1. Run Algorithm 3 with the repaired Q̃, the identity tester that sees every cell, and
    the sample sizes that the constants give. For every P, the probability is over all three
    samples: a P that is Markov to the graph is accepted with probability at least 1 − failure, and
    a P at Hellinger distance at least ε from every such distribution with probability at most
    [failure]. The paper has binary variables. *)
Definition algorithm_3_statement (C : PaperConstants.t) : Prop :=
  forall arities graph (s W : nat) (epsilon : R),
    is_bounded_dag arities graph s W -> 0 < epsilon <= 1 ->
    let plan := plan_test C Hellinger arities s W epsilon in
    is_tester Hellinger arities (is_markov arities graph) epsilon (failure C)
      (draw_run arities plan) (accepts_graph arities plan graph).

(** The same for Algorithm 3 as printed, on binary variables, with the library's constants: Q̃ is
    the printed one, which can lose mass, and the tester gets only the cells of its support. *)
Definition algorithm_3_printed_statement (C : PaperConstants.t) : Prop :=
  forall (n d : nat) graph (epsilon : R),
    (1 <= n)%nat -> is_dag n graph -> has_in_degree graph d -> 0 < epsilon <= 1 ->
    let arities := binary_arities n in
    let plan := plan_test C Hellinger arities 2 (2 ^ (d + 1)) epsilon in
    is_tester Hellinger arities (is_markov arities graph) epsilon (failure C)
      (draw_run arities plan) (printed_accepts_graph arities plan graph).

(** Take n ≥ 1 binary variables, any d, 0 < ε ≤ 1, and either distance. Let e be ε² in Hellinger
    distance, which is the paper's case, and tv_accuracy·ε² in total variation.
    One run of Algorithm 3 takes at most (test_factor·2^(n/2) + learner_row_bound + 1)/e rows on
    average. For every DAG of in-degree at most d, it tests whether P is Markov to that DAG or
    ε-far from that, and errs with probability at most 1/3.
    Let R be the least odd number of runs whose majority fails with probability at most 1/(3G),
    where G counts the DAGs of in-degree at most d that have the most arcs. Then R exists and is at
    most runs_per_log·ln(3·n^(dn)) + 2. The test that accepts if most of R runs accept some one of
    those DAGs tests whether P is a Bayesian network of in-degree at most d or ε-far from all of
    them, and errs with probability at most 1/3. *)
Definition theorem_5_1_statement (C : PaperConstants.t) (runs_per_log : R) : Prop :=
  forall kind (n d : nat) (epsilon : R),
    (1 <= n)%nat -> 0 < epsilon <= 1 ->
    let arities := binary_arities n in
    let plan := plan_test C kind arities 2 (2 ^ (d + 1)) epsilon in
    let graphs := maximal_dags n d in
    let is_enough run_count :=
      Nat.Odd run_count /\ INR (length graphs) * majority_failure run_count (failure C) <= 1 / 3 in
    expected_row_count plan <=
      (test_factor C * sqrt (2 ^ n) + learner_row_bound C n d + 1)
        / tester_accuracy C kind epsilon /\
    (forall graph, is_dag n graph -> has_in_degree graph d ->
       is_tester kind arities (is_markov arities graph) epsilon (1 / 3)
         (draw_run arities plan) (accepts_graph arities plan graph)) /\
    (exists run_count,
       is_enough run_count /\ INR run_count <= runs_per_log * ln (3 * INR n ^ (d * n)) + 2) /\
    forall run_count, is_enough run_count ->
      is_tester kind arities (is_bayes_net arities d) epsilon (1 / 3)
        (draw_runs arities plan run_count) (majority_accepts_some_graph arities plan graphs).

(** The upper bound of Theorem 1.1; its lower bound is cited and is no part of this statement.
    Take n ≥ 30 binary variables, d ≤ n/2 − 3·log₂ n (that is, 4^d·n⁶ ≤ 2ⁿ), 0 < ε ≤ 1, and either
    distance. Let e be ε² in Hellinger distance and tv_accuracy·ε² in total variation. One run takes
    at most factor·2^(n/2)/e rows on average. Some number of runs, at most
    runs_per_log·(d·n·ln n + ln 3) + 2, tests whether P is a Bayesian network of in-degree at most
    d or ε-far from all of them, and errs with probability at most 1/3. *)
Definition theorem_1_1_statement (C : PaperConstants.t) (runs_per_log factor : R) : Prop :=
  forall kind (n d : nat) (epsilon : R),
    (30 <= n)%nat -> 4 ^ d * INR n ^ 6 <= 2 ^ n -> 0 < epsilon <= 1 ->
    let arities := binary_arities n in
    let plan := plan_test C kind arities 2 (2 ^ (d + 1)) epsilon in
    expected_row_count plan <= factor * sqrt (2 ^ n) / tester_accuracy C kind epsilon /\
    exists run_count,
      INR run_count <= runs_per_log * (INR d * INR n * ln (INR n) + ln 3) + 2 /\
      is_tester kind arities (is_bayes_net arities d) epsilon (1 / 3)
        (draw_runs arities plan run_count)
        (majority_accepts_some_graph arities plan (maximal_dags n d)).

(** Three parts, each for both distances. The first two hold for every plan that meets the side
    conditions [is_sufficient_test_plan], whatever constants it was made with, and for every δ ≤ 1.
    1. For one DAG, Algorithm 3 errs with probability at most δ, if the plan bounds false acceptance
    and false rejection by δ.
    2. Let G count the DAGs of in-degree at most d that have the most arcs; G is at most
    [dag_count_bound n d]. Let the plan bound false acceptance by δ/G and false rejection by δ. Draw
    the three samples once, and accept if Algorithm 3 accepts any of those DAGs. This tests whether
    P is a Bayesian network of in-degree at most d or ε-far from all of them, and errs with
    probability at most δ.
    In both parts, the majority of any odd number R of independent runs errs with probability at
    most majority_failure(R, δ).
    3. For n ≥ 1 binary variables, 0 < ε ≤ 1 and the constants C, let L = ln(n^(dn)/failure),
    κ = at_zero + slope/2 and T = max(test_factor·2^(n/2), max(2·√(κ·2ⁿ·L), 4L)/(2 − test_cut)).
    With ⌈T/e⌉ test rows, the test of part 2 errs with probability at most [failure], and takes at
    most (T + learner_row_bound + 1)/e rows on average. That is
    O((2^(n/2)·√(1 + dn·ln n) + dn·ln n + 2^d·n²·ln(2^(d+1)·n))/ε²). *)
Definition all_dags_tester_statement (C : PaperConstants.t) (at_zero slope : R) : Prop :=
  let is_sufficient := is_sufficient_test_plan (add_k_factor C) (support_factor C) at_zero slope in
  let is_repeatable_tester arities is_member epsilon delta plan accepts :=
    is_tester (plan_distance plan) arities is_member epsilon delta
      (draw_run arities plan) accepts /\
    forall run_count, Nat.Odd run_count ->
      is_tester (plan_distance plan) arities is_member epsilon (majority_failure run_count delta)
        (draw_runs arities plan run_count) (majority accepts) in
  (forall arities graph (s W : nat) epsilon delta plan,
     is_bounded_dag arities graph s W -> delta <= 1 ->
     is_sufficient arities s W epsilon plan delta delta ->
     is_repeatable_tester arities (is_markov arities graph) epsilon delta plan
       (accepts_graph arities plan graph)) /\
  (forall n d : nat, INR (length (maximal_dags n d)) <= dag_count_bound n d) /\
  (forall arities (d s W : nat) epsilon delta false_acceptance plan,
     let graphs := maximal_dags (length arities) d in
     (forall graph, In graph graphs -> is_bounded_dag arities graph s W) ->
     INR (length graphs) * false_acceptance <= delta <= 1 ->
     is_sufficient arities s W epsilon plan false_acceptance delta ->
     is_repeatable_tester arities (is_bayes_net arities d) epsilon delta plan
       (accepts_some_graph arities plan graphs)) /\
  forall kind (n d : nat) (epsilon : R),
    (1 <= n)%nat -> 0 < epsilon <= 1 ->
    let arities := binary_arities n in
    let e := tester_accuracy C kind epsilon in
    let L := ln (INR n ^ (d * n) / failure C) in
    let T := Rmax (test_factor C * sqrt (2 ^ n))
      (Rmax (2 * sqrt ((at_zero + slope / 2) * 2 ^ n * L)) (4 * L) / (2 - test_cut C)) in
    let plan := plan_test_with_rows C kind arities 2 (2 ^ (d + 1)) epsilon (ceiling (T / e)) in
    expected_row_count plan <= (T + learner_row_bound C n d + 1) / e /\
    is_tester kind arities (is_bayes_net arities d) epsilon (failure C)
      (draw_run arities plan) (accepts_some_graph arities plan (maximal_dags n d)).
