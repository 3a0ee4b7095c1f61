"""The default search, which alternates annealing over orders with candidate generation."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial, reduce
from itertools import cycle, islice

import numpy as np

from bndegree_fast.arrays import ABSENT, Floats, Ints, Sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph, sort_topologically
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import Score, score_graph_families
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.constraints import CodedConstraints, coerce_constraints
from bndegree_fast.search.enumeration import (
    enumerate_candidates,
    estimate_enumeration_cost,
    prune_by_penalty_bound,
)
from bndegree_fast.search.exact.optimum import estimate_solver_cost, find_optimal_selection
from bndegree_fast.search.exact.subsets import estimate_subset_search_cost
from bndegree_fast.search.heuristic.annealing import anneal_orders, estimate_sweep_cost
from bndegree_fast.search.heuristic.crossover import ScoredGraph, apply_crossover
from bndegree_fast.search.heuristic.growth import (
    add_neighbor_families,
    add_variable_sets,
    create_pool,
)
from bndegree_fast.search.heuristic.screening import (
    SEARCH_STEP,
    find_arc_interactions,
    find_interacting_triples,
)

_MAX_ENUMERATION_COST, _MAX_DIRECT_ENUMERATION_COST = 1e8, 1e9
_MAX_SUBSET_SEARCH_COST = estimate_subset_search_cost(20)
_MAX_INITIAL_FAMILIES_PER_CHILD = 300
_CHAIN_COUNT = 2
_WARMUP_SWEEP_COUNT, _SWEEP_COUNT, _FIXED_CANDIDATES_SWEEP_COUNT = 30, 100, 300
# The warm-up ends with the first round that gains less than this fraction of the total score range.
_MIN_WARMUP_GAIN = 0.01
# A later round is stalled if it gains less than this fraction, or less than 1.
_MIN_RELATIVE_GAIN = 2e-5
_MAX_STALLED_ROUNDS = 3
# Fractions of the mean score range, used in rotation.
_INITIAL_TEMPERATURES = (0.05, 0.01, 0.15)


def search_graph(
    table: PackedTable,
    limit: CodedConstraints | int,
    score: Score,
    generator: np.random.Generator,
    budget: Budget,
) -> Graph:
    """Return a high-scoring DAG within `limit`. Its score is not a bound on the optimum."""
    table, constraints = table.with_cache(), coerce_constraints(limit, table.variable_count)
    constraints = prune_by_penalty_bound(table, constraints, score)
    if (cost := estimate_direct_solution_cost(table, constraints)) <= budget.remaining:
        budget.try_spend(cost, SEARCH_STEP)
        candidates = enumerate_candidates(table, constraints, score)
        return candidates.build_graph(find_optimal_selection(candidates))
    enumerated_size = _choose_enumerated_size(table, constraints, budget)
    max_size = constraints.free_parent_counts.max()
    candidates = enumerate_candidates(table, constraints.limit_free_parents(enumerated_size), score)
    if 2 <= enumerated_size < max_size:
        candidates = _truncate_candidates(candidates)
    pool = create_pool(table, constraints, score, candidates)
    best = ScoredGraph.from_selection(candidates, candidates.minimal_families)
    if enumerated_size < 2 <= max_size:
        pool = add_variable_sets(pool, find_interacting_triples(table, budget), budget)
    needs_arc_screen, is_warm, stalled_round_count = enumerated_size < 3 <= max_size, False, 0
    for initial_temperature in cycle(_INITIAL_TEMPERATURES):
        sweep_count = _SWEEP_COUNT if is_warm else _WARMUP_SWEEP_COUNT
        candidates, previous_score = pool.candidates, best.total_score
        if stalled_round_count >= _MAX_STALLED_ROUNDS or not budget.try_spend(
            _CHAIN_COUNT * sweep_count * estimate_sweep_cost(candidates), SEARCH_STEP
        ):
            break
        order = _draw_topological_order(best.graph, generator)
        temperatures = _build_cooling_schedule(candidates, initial_temperature, sweep_count)
        seeds = generator.integers(1 << 63, size=_CHAIN_COUNT).tolist()
        for selection in anneal_orders(candidates, order, temperatures, seeds):
            best = apply_crossover(best, ScoredGraph.from_selection(candidates, selection))
        gain, total_range = best.total_score - previous_score, float(candidates.score_ranges.sum())
        is_stalled = is_warm and gain < max(1, _MIN_RELATIVE_GAIN * total_range)
        stalled_round_count = stalled_round_count + 1 if is_stalled else 0
        is_warm |= gain <= _MIN_WARMUP_GAIN * total_range
        if enumerated_size < max_size:
            order = _draw_topological_order(best.graph, generator)
            extend_reversals = is_warm and enumerated_size < 2
            pool = add_neighbor_families(pool, best.graph, order, budget, extend_reversals)
        if is_warm and needs_arc_screen:
            sets = find_arc_interactions(table, _list_arcs_to_screen(best.graph), budget)
            pool, needs_arc_screen = add_variable_sets(pool, sets, budget), False
    return best.graph


def search_candidates(
    candidates: Candidates, generator: np.random.Generator, budget: Budget, round_count: int = 6
) -> Ints:
    """Return a high-scoring acyclic selection from fixed `candidates`."""
    best = candidates.minimal_families
    sweep_count = _FIXED_CANDIDATES_SWEEP_COUNT
    for initial_temperature in islice(cycle(_INITIAL_TEMPERATURES), round_count):
        if not budget.try_spend(sweep_count * estimate_sweep_cost(candidates), SEARCH_STEP):
            break
        order = _draw_topological_order(candidates.build_graph(best), generator)
        temperatures = _build_cooling_schedule(candidates, initial_temperature, sweep_count)
        seeds = [int(generator.integers(1 << 63))]
        selections = anneal_orders(candidates, order, temperatures, seeds)
        best = max(best, *selections, key=candidates.sum_scores)
    return best


def search_with_restarts(
    table: PackedTable,
    constraints: CodedConstraints,
    score: Score,
    seeds: Sequence[np.random.SeedSequence],
    budget: Budget,
    executor: Executor | None = None,
) -> Graph:
    """Run one search per seed on equal parts of `budget`, and cross the graphs in seed order."""
    run_restart = partial(_run_restart, table, constraints, score, budget.remaining / len(seeds))
    graphs, budgets = zip(*(executor.map if executor else map)(run_restart, seeds), strict=True)
    for restart_budget in budgets:
        for overrun in restart_budget.overruns:
            budget.record_overrun(overrun.step, overrun.budget_needed * len(seeds))
    budget.spent += sum(restart_budget.spent for restart_budget in budgets)
    best: ScoredGraph = reduce(apply_crossover, graphs)
    return best.graph


def estimate_direct_solution_cost(table: PackedTable, constraints: CodedConstraints) -> float:
    """Estimate the cost of an exact solution; infinite unless it is as fast as a search."""
    is_forest = constraints.max_in_degree <= 1
    solver_cost = estimate_solver_cost(table.variable_count, constraints.max_in_degree)
    if not is_forest and solver_cost > _MAX_SUBSET_SEARCH_COST:
        return np.inf
    enumeration_cost = estimate_enumeration_cost(table, constraints)
    if not is_forest and enumeration_cost > _MAX_DIRECT_ENUMERATION_COST:
        return np.inf
    return solver_cost + enumeration_cost


def _run_restart(
    table: PackedTable,
    constraints: CodedConstraints,
    score: Score,
    operation_limit: float,
    seed: np.random.SeedSequence,
) -> tuple[ScoredGraph, Budget]:
    budget = Budget(operation_limit)
    graph = search_graph(table, constraints, score, np.random.default_rng(seed), budget)
    return ScoredGraph(graph, score_graph_families(table, graph, score)), budget


def _choose_enumerated_size(
    table: PackedTable, constraints: CodedConstraints, budget: Budget
) -> int:
    """Return the size up to which all parent sets are scored, and charge `budget` for them."""
    size, cost = 0, 0.0
    while size < constraints.free_parent_counts.max():
        next_cost = estimate_enumeration_cost(table, constraints.limit_free_parents(size + 1))
        if next_cost > min(_MAX_ENUMERATION_COST if size else np.inf, budget.remaining / 2):
            break
        size, cost = size + 1, next_cost
    budget.try_spend(cost, SEARCH_STEP)
    return size


def _truncate_candidates(candidates: Candidates) -> Candidates:
    """Drop low-ranked families, which slow every move and are regenerated when needed."""
    ranks = np.arange(len(candidates)) - candidates.offsets[candidates.children]
    has_single_parent = (candidates.parents[:, 1:] == ABSENT).all(axis=1)
    is_kept = (ranks < _MAX_INITIAL_FAMILIES_PER_CHILD) | has_single_parent
    is_kept[candidates.minimal_families] = True
    return candidates[is_kept]


def _list_arcs_to_screen(graph: Graph) -> Sets:
    """List the arcs (head, tail) with an end that has no other parent, and so may lack some."""
    arcs = [
        (head, tail)
        for head, parents in enumerate(graph)
        for tail in parents
        if len(parents) == 1 or not graph[tail]
    ]
    return np.array(arcs, dtype=np.int32).reshape(-1, 2)


def _draw_topological_order(graph: Graph, generator: np.random.Generator) -> Ints:
    permutation = generator.permutation(len(graph))
    labels = np.argsort(permutation).tolist()
    relabeled = tuple(
        tuple(labels[parent] for parent in graph[child]) for child in permutation.tolist()
    )
    return permutation[sort_topologically(relabeled)]


def _build_cooling_schedule(
    candidates: Candidates, initial_temperature: float, sweep_count: int
) -> Floats:
    """Return geometrically decreasing temperatures, followed by four nearly greedy sweeps."""
    scale = candidates.score_ranges.mean() + 1e-9
    final_temperature = min(scale * 1e-3, 2.0)
    temperatures = np.geomspace(scale * initial_temperature, final_temperature, sweep_count - 4)
    return np.append(temperatures, np.full(4, final_temperature * 1e-3))
