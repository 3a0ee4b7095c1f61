import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bndegree_fast.data.counting import pad_sets
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import Score, score_graph
from bndegree_fast.search import bounds
from bndegree_fast.search.candidates import merge_families, select_top_per_group, sort_families
from bndegree_fast.search.constraints import build_arc_matrix, build_constraints
from bndegree_fast.search.enumeration import enumerate_candidates, prune_by_penalty_bound
from bndegree_fast.search.exact import branch_and_cut
from bndegree_fast.search.exact.branch_and_cut import compute_relaxation_bound, run_branch_and_cut
from bndegree_fast.search.exact.clusters import Clusters, find_cycle, separate_cluster_cuts
from bndegree_fast.search.exact.duality import Partition, compute_dual_bound, partition_variables
from bndegree_fast.search.exact.forests import find_optimal_forest
from bndegree_fast.search.exact.optimum import find_optimal_selection
from bndegree_fast.search.exact.subsets import compute_parent_masks, run_subset_search
from bndegree_fast.search.heuristic import annealing, growth, search
from bndegree_fast.search.heuristic.annealing import anneal_orders
from bndegree_fast.search.heuristic.climbing import run_hill_climbing
from bndegree_fast.search.heuristic.crossover import ScoredGraph, apply_crossover
from bndegree_fast.search.structure import find_optimal_graph
from bndegree_reference import tables as reference_tables
from bndegree_reference.graphs import enumerate_dags, enumerate_parent_sets, is_acyclic
from bndegree_reference.learning import enumeration as reference
from bndegree_reference.learning import scores as reference_scores
from tests.differential.learning_cases import (
    ConstraintCase,
    constraint_cases,
    dense_cases,
    score_pairs,
)
from tests.differential.strategies import cases, compute_log, graphs

seeds = st.integers(0, 2**32)


def compute_optimum(case, constraints, score):
    graph = reference.find_optimal_graph(case.sample, case.arities, constraints.dags, score)
    return float(reference_scores.score_graph(case.sample, case.arities, graph, score))


def generate_candidates(variable_count, d, seed, density=1.0):
    """Generate random scores, which have weak relaxations and many ties."""
    generator = np.random.default_rng(seed)
    families = [
        (v, parents)
        for v in range(variable_count)
        for parents in enumerate_parent_sets(variable_count, d, v)
    ]
    families = [family for family in families if not family[1] or generator.random() < density]
    values = [-100.0 if not p else -generator.integers(100) for _, p in families]
    children = np.array([child for child, _ in families])
    return merge_families([(children, pad_sets(p for _, p in families), np.array(values, float))])


def check_dag(candidates, selection):
    assert candidates.children[selection].tolist() == list(range(candidates.variable_count))
    assert is_acyclic(candidates.build_graph(selection))


@pytest.mark.compares(
    fast=[
        find_optimal_graph,
        enumerate_candidates,
        merge_families,
        sort_families,
        find_optimal_selection,
        build_constraints,
        build_arc_matrix,
    ],
    reference=[reference.find_optimal_graph, reference.enumerate_feasible_dags],
)
@pytest.mark.parametrize("strategy", [cases(max_count=15), dense_cases()])
@given(score=score_pairs(), data=st.data())
def test_exact_search_equals_the_enumeration_of_dags(strategy, score, data):
    case = data.draw(strategy)
    constraints = data.draw(constraint_cases(case.n))
    result = find_optimal_graph(
        case.table, constraints.coded, score[0], np.random.default_rng(0), Budget()
    )
    assert result.solver
    assert result.graph in constraints.dags
    expected = compute_optimum(case, constraints, score[1])
    assert score_graph(case.table, result.graph, score[0]) == pytest.approx(expected, abs=1e-8)


@pytest.mark.compares(fast=[prune_by_penalty_bound], reference=[reference.find_optimal_graph])
@settings(max_examples=settings.default.max_examples // 6)
@given(dense_cases())
def test_pruning_by_the_bic_penalty_preserves_the_optimum(case):
    constraints, generator = ConstraintCase.from_in_degree(case.n, 3), np.random.default_rng(0)
    graph = find_optimal_graph(
        case.table, constraints.coded, Score("bic"), generator, Budget()
    ).graph
    expected = compute_optimum(case, constraints, reference_scores.Score("bic"))
    assert score_graph(case.table, graph, Score("bic")) == pytest.approx(expected, abs=1e-8)


@pytest.mark.compares(fast=[run_branch_and_cut], reference=[reference.find_optimal_graph])
@settings(max_examples=settings.default.max_examples // 2)
@given(dense_cases(), score_pairs(), st.data())
def test_branch_and_cut_equals_the_enumeration_of_dags(case, score, data):
    constraints = data.draw(constraint_cases(case.n))
    candidates = enumerate_candidates(case.table, constraints.coded, score[0])
    actual = run_branch_and_cut(candidates, candidates.minimal_families, 1e-7, Budget())
    expected = compute_optimum(case, constraints, score[1])
    assert candidates.build_graph(actual.incumbent) in constraints.dags
    assert candidates.sum_scores(actual.incumbent) == pytest.approx(expected, abs=1e-6)
    assert expected <= actual.upper_bound <= expected + 1e-6


@given(cases(max_count=15), score_pairs(), st.floats(0, 7), st.data())
def test_search_over_budget_reports_a_valid_gap(case, score, log10_budget, data):
    constraints, budget = data.draw(constraint_cases(case.n)), Budget(10**log10_budget)
    result = find_optimal_graph(
        case.table, constraints.coded, score[0], np.random.default_rng(0), budget
    )
    assert result.graph in constraints.dags
    attained = score_graph(case.table, result.graph, score[0])
    assert attained + result.gap >= compute_optimum(case, constraints, score[1]) - 1e-8
    assert result.solver or budget.overruns


@pytest.mark.compares(fast=[run_subset_search, compute_parent_masks], reference=[enumerate_dags])
@given(st.integers(1, 4), seeds)
def test_subset_search_equals_the_enumeration_on_arbitrary_scores(variable_count, seed):
    candidates = generate_candidates(variable_count, 3, seed)
    families = zip(
        candidates.children, candidates.build_graph(np.arange(len(candidates))), strict=True
    )
    values = dict(zip(families, candidates.scores, strict=True))
    expected = max(
        sum(map(values.get, enumerate(dag))) for dag in enumerate_dags(variable_count, 3)
    )
    check_dag(candidates, selection := run_subset_search(candidates))
    assert candidates.sum_scores(selection) == expected


@pytest.mark.checks_property(fast=[find_optimal_forest])
@given(st.integers(1, 19), st.sampled_from([0.2, 1.0]), seeds)
def test_best_forest_equals_subset_search(variable_count, density, seed):
    candidates = generate_candidates(variable_count, 1, seed, density)
    check_dag(candidates, selection := find_optimal_forest(candidates))
    assert candidates.sum_scores(selection) == candidates.sum_scores(run_subset_search(candidates))


@pytest.mark.checks_property(fast=[compute_relaxation_bound])
@settings(max_examples=settings.default.max_examples // 2)
@given(st.integers(5, 9), st.sampled_from([4, 7]), st.sampled_from([1e7, 5e7, 1e11]), seeds)
def test_branch_and_cut_brackets_subset_search_on_any_budget(
    variable_count, group_size, operation_limit, seed
):
    candidates, budget = (
        generate_candidates(variable_count, 3, seed, density=0.3),
        Budget(operation_limit),
    )
    expected = candidates.sum_scores(run_subset_search(candidates))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branch_and_cut, "_MAX_GROUP_SIZE", group_size)
        actual = run_branch_and_cut(candidates, candidates.minimal_families, 1e-6, budget)
        for is_thorough in (False, True):
            bound = compute_relaxation_bound(
                candidates, -np.inf, Budget(operation_limit), is_thorough=is_thorough
            )
            assert bound >= expected
    check_dag(candidates, actual.incumbent)
    assert candidates.sum_scores(actual.incumbent) <= expected <= actual.upper_bound
    assert budget.overruns or actual.upper_bound <= candidates.sum_scores(actual.incumbent) + 1e-6


@pytest.mark.parametrize(
    ("min_partition_gain", "variable_count", "problem_count"),
    [(-np.inf, 10, 12), (np.inf, 12, 24)],
    ids=["groups", "families"],
)
def test_branching_finds_the_optimum_where_the_root_leaves_a_gap(
    min_partition_gain, variable_count, problem_count, monkeypatch
):
    branches, branch_calls = branch_and_cut._branch_on_arc, []
    monkeypatch.setattr(
        branch_and_cut, "_branch_on_arc", lambda *node: branch_calls.append(1) or branches(*node)
    )
    monkeypatch.setattr(branch_and_cut, "_MIN_PARTITION_GAIN", min_partition_gain)
    monkeypatch.setattr(branch_and_cut, "_MAX_GROUP_SIZE", 4)
    for seed in range(problem_count):
        candidates = generate_candidates(variable_count, 3, seed, density=0.15)
        actual = run_branch_and_cut(candidates, candidates.minimal_families, 1e-6, Budget())
        check_dag(candidates, actual.incumbent)
        assert candidates.sum_scores(actual.incumbent) == candidates.sum_scores(
            run_subset_search(candidates)
        )
    assert len(branch_calls) > 30


@given(cases(min_variables=4), st.sampled_from([-np.inf, -0.5, 0.5, 1e9]))
def test_linear_program_bounds_the_likelihood_and_may_stop_at_the_target(case, offset):
    exact_bound = compute_log(reference_tables.bound_likelihood(case.sample, case.n, 2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bounds, "_MAX_SOLVER_COST", 0)
        bound = bounds.bound_likelihood(case.table, 2, Budget(), target_bound=exact_bound + offset)
    assert bound.attained_by is None
    assert bound.value >= exact_bound
    assert offset < 0 or bound.value <= exact_bound + offset


@pytest.mark.checks_property(fast=[compute_dual_bound])
@given(st.integers(2, 8), seeds)
def test_any_dual_values_bound_every_dag_and_keep_the_optimal_families(variable_count, seed):
    candidates, generator = (
        generate_candidates(variable_count, 3, seed),
        np.random.default_rng(seed),
    )
    members = np.pad(generator.random((variable_count, 6)) < 0.6, ((0, 1), (0, 0)))
    clusters = Clusters(members, generator.integers(1, 4, 6))
    clusters = clusters[clusters.capacities >= 0]
    dual_values = generator.normal(3, 5, len(clusters))
    bound = compute_dual_bound(candidates, np.ones(len(candidates), bool), clusters, dual_values)
    expected = candidates.sum_scores(selection := run_subset_search(candidates))
    labels = np.unique(generator.integers(2, size=variable_count), return_inverse=True)[1]
    assert bound.value >= Partition(labels).tighten_bound(candidates, bound)[0] >= expected
    assert bound.check_families(expected - 1e-6)[selection].all()


@pytest.mark.checks_property(fast=[anneal_orders])
@given(st.integers(1, 7), seeds)
def test_annealing_reaches_the_optimum_of_few_variables(variable_count, seed):
    candidates = generate_candidates(variable_count, 2, seed, density=0.5)
    temperatures = np.tile(np.geomspace(60, 1, 10), 600)
    (selection,) = anneal_orders(candidates, np.arange(variable_count), temperatures, [seed])
    check_dag(candidates, selection)
    assert candidates.sum_scores(selection) == candidates.sum_scores(run_subset_search(candidates))


@pytest.mark.checks_property(
    fast=[
        search.search_graph,
        growth.create_pool,
        growth.add_neighbor_families,
        growth.add_variable_sets,
    ]
)
@given(cases(max_variables=9), score_pairs(), st.floats(4, 9), st.data())
def test_default_search_satisfies_the_constraints_with_lazy_candidates(
    case, score, log10_budget, data
):
    constraints, generator = (
        data.draw(constraint_cases(case.n, max_in_degree=4)),
        np.random.default_rng(0),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_MAX_ENUMERATION_COST", 0)
        patch.setattr(search, "_MAX_DIRECT_ENUMERATION_COST", 0)
        graph = search.search_graph(
            case.table, constraints.coded, score[0], generator, Budget(10**log10_budget)
        )
    assert is_acyclic(graph)
    assert constraints.is_feasible(graph)


@pytest.mark.compares(fast=[run_hill_climbing], reference=[reference.enumerate_feasible_dags])
@given(cases(min_variables=2) | dense_cases(), score_pairs(), st.data())
def test_hill_climbing_reaches_a_local_optimum_and_tabu_search_is_no_worse(case, score, data):
    constraints = data.draw(constraint_cases(case.n))
    local_optimum, tabu_graph = (
        run_hill_climbing(case.table, constraints.coded, score[0], Budget(), t) for t in (0, 1)
    )
    assert {local_optimum, tabu_graph} <= set(constraints.dags)
    attained = score_graph(case.table, local_optimum, score[0])
    assert score_graph(case.table, tabu_graph, score[0]) >= attained - 1e-7
    for dag in constraints.dags:
        changed = {(p, v) for v in range(case.n) for p in set(dag[v]) ^ set(local_optimum[v])}
        if len({frozenset(arc) for arc in changed}) == 1:
            assert score_graph(case.table, dag, score[0]) <= attained + 1e-7


def test_annealing_does_not_depend_on_the_segment_length(monkeypatch):
    arguments = (generate_candidates(12, 2, seed=0), np.arange(12), np.geomspace(60, 5, 9), [1, 2])
    expected = anneal_orders(*arguments)
    monkeypatch.setattr(annealing, "_SEGMENT_OPERATIONS", 0)
    np.testing.assert_array_equal(anneal_orders(*arguments), expected)


@pytest.mark.checks_property(fast=[apply_crossover])
@given(graphs(9, 2), graphs(9, 2), seeds)
def test_crossover_is_acyclic_and_no_worse_than_either_dag(first, second, seed):
    weights = np.random.default_rng(seed).normal(size=(9, 9))

    def score_dag(graph):
        return ScoredGraph(graph, (weights * build_arc_matrix(graph)).sum(axis=1))

    offspring = apply_crossover(score_dag(first), score_dag(second))
    assert is_acyclic(offspring.graph)
    assert all(parents in (first[v], second[v]) for v, parents in enumerate(offspring.graph))
    np.testing.assert_array_equal(offspring.scores, score_dag(offspring.graph).scores)
    assert offspring.total_score >= max(score_dag(dag).total_score for dag in (first, second))


@pytest.mark.compares(fast=[separate_cluster_cuts, find_cycle], reference=[is_acyclic])
@given(st.integers(2, 7), seeds)
def test_integral_solution_is_cut_off_exactly_if_it_has_a_cycle(variable_count, seed):
    candidates = generate_candidates(variable_count, 2, seed, density=0.2)
    selection = np.random.default_rng(seed).integers(
        candidates.offsets[:-1], candidates.offsets[1:]
    )
    cuts = separate_cluster_cuts(candidates[selection], np.ones(variable_count), variable_count, 20)
    assert (len(cuts) == 0) == is_acyclic(candidates.build_graph(selection))
    dag = candidates[run_subset_search(candidates)]
    assert (cuts.compute_coefficients(dag.children, dag.parents).sum(0) <= cuts.capacities).all()


@pytest.mark.checks_property(fast=[partition_variables])
@given(st.integers(1, 12), st.integers(1, 6), seeds)
def test_partition_is_maximal_within_its_size_limit(variable_count, max_size, seed):
    weights = np.random.default_rng(seed).random((variable_count, variable_count))
    sizes = np.sort(np.bincount(partition_variables(weights, max_size).labels))
    assert 1 <= sizes[0] <= sizes[-1] <= max_size
    assert len(sizes) == 1 or sizes[0] + sizes[1] > max_size


@pytest.mark.checks_property(fast=[select_top_per_group])
@given(st.integers(1, 4), seeds)
def test_top_per_group_equals_sorting_each_group(max_count, seed):
    generator = np.random.default_rng(seed)
    groups, values, indices = generator.integers(5, size=30), generator.random(30), np.arange(5, 30)
    expected = [
        index
        for group in range(5)
        for index in sorted(indices[groups[indices] == group], key=lambda i: -values[i])[:max_count]
    ]
    assert select_top_per_group(indices, groups, values, max_count).tolist() == expected
