"""Tests of the local Markov property of a given graph."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from bndegree_fast.arrays import Floats, Ints, Sets
from bndegree_fast.data.combinations import enumerate_sets
from bndegree_fast.data.counting import compute_domain_sizes, estimate_cost_for_rows, pad_sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.alpha import NODE_ALPHA_WEIGHTS, adjust_node_p_value
from bndegree_fast.degree.evidence import (
    NodeEvidence,
    NoEvidence,
    NotRun,
    Outcome,
    Thresholds,
    Violation,
)
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.degree.witness.queries import (
    CIQueries,
    QueryStatistics,
    compute_closed_form_log_p,
    compute_log_likelihood_ratios,
)
from bndegree_fast.degree.witness.refinement import Refiner
from bndegree_fast.degree.witness.selection import MANY_STATES
from bndegree_fast.networks.graphs import Graph, build_family_sets, find_descendants
from bndegree_fast.runtime.budget import Budget

_QUERY_BUDGET_FRACTIONS = {1: 0.15, 2: 0.02, 3: 0.01, None: 0.05}
_MAX_QUERY_COUNT = 5_000_000
_MAX_SET_SIZE = 3
_MAX_FUTILE_QUERY_COUNT = 20


def run_node_tests(
    split: SampleSplit, graph: Graph, thresholds: Thresholds, budget: Budget
) -> Outcome:
    """Test each node against sets of its non-descendants, with a Bonferroni adjustment.

    A set that contains an earlier violation of the same node is not tested.
    """
    table, states = split.non_pilot_sample.table.with_cache(), split.pilot_state_space
    pools = [
        np.setdiff1d(np.arange(len(graph), dtype=np.int32), [child, *graph[child], *descendants])
        for child, descendants in enumerate(find_descendants(graph))
    ]
    if not any(len(pool) for pool in pools):
        return NotRun("the graph implies no independence")
    refiner = Refiner.from_budget(split.create_generator("nodes"), budget)
    results: list[Violation] = []
    outcome: Outcome = NotRun("the budget does not cover the queries")
    for set_size in NODE_ALPHA_WEIGHTS:
        query_budget = budget.allocate(_QUERY_BUDGET_FRACTIONS[set_size])
        if (queries := _build_queries(split, graph, pools, set_size, query_budget)) is None:
            continue
        outcome, query_count = NoEvidence(), len(queries)
        violations = [result for result in results if result.log_p <= thresholds.log_alpha]
        if violations:
            refiner = refiner.limit_step_cost()
        if not len(queries := _remove_supersets(queries, violations, set_size)):
            continue
        closed_form_log_p, statistics = compute_closed_form_log_p(table, queries, states)
        query_thresholds = thresholds.subtract_adjustment(
            adjust_node_p_value(0, set_size, query_count)
        )
        log_p_values = _refine_queries(
            table, queries, closed_form_log_p, statistics, query_thresholds, refiner
        )
        indices = np.array(list(log_p_values), dtype=np.int64)
        log_ratios = compute_log_likelihood_ratios(table, queries[indices]).log_ratios
        for index, log_ratio in zip(log_p_values, log_ratios, strict=True):
            child, others, parents = queries.get_query(index)
            log_p = adjust_node_p_value(log_p_values[index], set_size, query_count)
            results.append(Violation(log_p, child, parents, others, log_ratio / table.total_weight))
    if not results:
        return outcome
    results.sort(key=lambda result: result.log_p)
    violations_by_statement: dict[object, Violation] = {}
    for result in results:
        if result.log_p <= thresholds.log_alpha:
            # Two nodes with the same parents state one independence twice.
            statement = frozenset([(result.child,), result.others]), result.parents
            violations_by_statement.setdefault(statement, result)
    distinct_violations = tuple(violations_by_statement.values())
    return NodeEvidence(results[0].log_p, results[0], distinct_violations, int(table.total_weight))


def _build_queries(
    split: SampleSplit, graph: Graph, pools: list[Sets], set_size: int | None, budget: Budget
) -> CIQueries | None:
    """Pair each node with each `set_size` variables of its pool, if `budget` covers them all."""
    arities = split.pilot_state_space.arities
    counts = [
        math.comb(len(pool), set_size) if set_size else int(len(pool) > _MAX_SET_SIZE)
        for pool in pools
    ]
    cell_counts = compute_domain_sizes(arities, build_family_sets(graph))
    cell_counts *= arities.mean() ** set_size if set_size else np.inf
    costs = 3 * estimate_cost_for_rows(split.non_pilot_sample.row_count, cell_counts)
    cost = float(np.sum(counts * costs)) * (1 if set_size else len(graph) / 8)
    step = f"testing each node against {set_size or 'all its'} non-descendants"
    if not sum(counts) or not budget.try_spend(
        cost if sum(counts) <= _MAX_QUERY_COUNT else math.inf, step
    ):
        return None
    if set_size:
        others = np.concatenate([pool[enumerate_sets(len(pool), set_size)] for pool in pools])
    else:
        others = pad_sets(pool.tolist() for pool in pools if len(pool) > _MAX_SET_SIZE)
    children = np.repeat(np.arange(len(graph)), counts)
    return CIQueries(children, others, pad_sets(graph)[children])


def _remove_supersets(
    queries: CIQueries, violations: list[Violation], set_size: int | None
) -> CIQueries:
    """Remove each query whose others contain those of a violation of the same child."""
    if set_size is None:
        return queries[~np.isin(queries.children, [violation.child for violation in violations])]
    variable_limit = max(int(queries.children.max()), int(queries.others.max())) + 1
    families: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
    for violation in violations:
        families[len(violation.others)].append((violation.child, *violation.others))
    is_superset, others = np.zeros(len(queries), dtype=np.bool_), np.sort(queries.others)
    for size, members in families.items():
        shape = (max(variable_limit, int(np.max(members)) + 1),) * (size + 1)
        keys = np.ravel_multi_index(tuple(np.transpose(members)), shape)
        for columns in combinations(others.T, size):
            is_superset |= np.isin(np.ravel_multi_index((queries.children, *columns), shape), keys)
    return queries[~is_superset]


def _refine_queries(
    table: PackedTable,
    queries: CIQueries,
    closed_form_log_p: Floats,
    statistics: QueryStatistics,
    thresholds: Thresholds,
    refiner: Refiner,
) -> dict[int, float]:
    """Return ln p by index, for the queries at or below the futility threshold."""
    log_p_values: dict[int, float] = {}
    futile_count = 0
    for index in _select_candidates(table, queries, closed_form_log_p, statistics, thresholds):
        if futile_count >= _MAX_FUTILE_QUERY_COUNT and closed_form_log_p[index] == 0:
            continue
        part = slice(index, index + 1)
        log_p, _ = refiner.bound_max_p_value(
            table, queries[part], closed_form_log_p[part], statistics.log_ratios[part], thresholds
        )
        if log_p <= thresholds.log_futility_threshold:
            log_p_values[int(index)] = log_p
            # Only a violation or a smaller p-value can still change the result.
            futility = min(thresholds.log_futility_threshold, max(log_p, thresholds.log_alpha))
            thresholds = replace(thresholds, log_futility_threshold=futility)
        if log_p <= thresholds.log_alpha:
            futile_count, refiner = 0, refiner.limit_step_cost()
        else:
            futile_count += 1
    return log_p_values


def _select_candidates(
    table: PackedTable,
    queries: CIQueries,
    closed_form_log_p: Floats,
    statistics: QueryStatistics,
    thresholds: Thresholds,
) -> Ints:
    """Rank the queries worth refining by the asymptotic G test, which decides nothing."""
    arities = table.arities[queries.children]
    free_counts = (statistics.context_counts - statistics.stratum_counts) * (arities - 1)
    g_statistics = 2 * np.maximum(statistics.log_ratios, 0)
    estimates = np.where(free_counts > 0, chdtrc(np.maximum(free_counts, 1), g_statistics), 1)
    is_candidate = estimates <= math.exp(thresholds.log_futility_threshold)
    is_candidate |= closed_form_log_p <= thresholds.log_futility_threshold
    if queries.others.shape[1] == 1:  # The asymptotic test has no power on such sparse tables.
        is_candidate |= (arities > MANY_STATES) & (free_counts > table.total_weight)
    indices = np.flatnonzero(is_candidate)
    return indices[np.lexsort((-g_statistics[indices], estimates[indices]))]
