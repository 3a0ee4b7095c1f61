"""Upper bounds on L_d(w), the maximum weighted log-likelihood over a class of networks."""

import math
import sys
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from bndegree_fast.data.counting import compute_set_terms, pad_sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph, get_max_in_degree
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import LOG_LIKELIHOOD, score_graph
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.enumeration import (
    ENUMERATION_STEP,
    enumerate_candidates,
    estimate_enumeration_cost,
)
from bndegree_fast.search.exact.branch_and_cut import RELAXATION_STEP, compute_relaxation_bound
from bndegree_fast.search.exact.optimum import (
    estimate_solver_cost,
    find_optimal_selection,
    get_solver_name,
)
from bndegree_fast.search.exact.subsets import estimate_subset_search_cost
from bndegree_fast.search.heuristic.annealing import anneal_orders, estimate_sweep_cost

_NEGLIGIBLE_SOLVER_COST = 1e6
_MAX_SOLVER_COST = estimate_subset_search_cost(26)
_RELAXATION_SETUP_OPERATIONS = 1e7
_INCUMBENT_SWEEP_COUNT = 20
_RELATIVE_GAP = 1e-6


@dataclass(frozen=True)
class UpperBound:
    """A certified upper bound on the log-likelihood of every network in a class.

    It includes rounding error. Only this module creates one, and the p-values accept no other type,
    so a heuristic score cannot be used by mistake.
    """

    value: float
    method: str
    attained_by: Graph | None = None
    """A graph that attains the bound, if the bound is tight."""


def bound_likelihood(
    table: PackedTable,
    max_in_degree: int,
    budget: Budget,
    target_bound: float = -math.inf,
    *,
    is_thorough: bool = False,
) -> UpperBound:
    """Bound the maximum of Σ w_x ln Q(x) over networks Q of in-degree at most `max_in_degree`.

    Tightening may stop once the bound is at most `target_bound`. With `is_thorough` it continues
    toward that value for several times longer.
    """
    if max_in_degree >= table.variable_count - 1 or not budget.try_spend(
        estimate_enumeration_cost(table, max_in_degree), ENUMERATION_STEP
    ):
        return _bound_by_saturated_model(table)
    candidates = enumerate_candidates(table, max_in_degree, LOG_LIKELIHOOD)
    margin = _bound_rounding_error(table, max_in_degree)
    solver_cost = estimate_solver_cost(table.variable_count, max_in_degree)
    value = candidates.sum_scores(candidates.offsets[:-1]) + margin
    method = "best parents, cycles allowed"
    if solver_cost <= _NEGLIGIBLE_SOLVER_COST or value > target_bound:
        if solver_cost <= min(budget.remaining, _MAX_SOLVER_COST):
            method, selection = get_solver_name(max_in_degree), find_optimal_selection(candidates)
            budget.try_spend(solver_cost, method)
            value = candidates.sum_scores(selection) + margin
            return UpperBound(value, method, candidates.build_graph(selection))
        relaxation_bound = margin + _bound_by_relaxation(
            candidates, target_bound - margin, budget, is_thorough
        )
        if relaxation_bound < value:
            value, method = relaxation_bound, "linear program"
    return min(UpperBound(value, method), _bound_by_saturated_model(table), key=attrgetter("value"))


def bound_graph_likelihood(table: PackedTable, graph: Graph) -> UpperBound:
    """Bound the log-likelihood of the networks on `graph`, whose maximum has a closed form."""
    margin = _bound_rounding_error(table, get_max_in_degree(graph))
    return UpperBound(score_graph(table, graph, LOG_LIKELIHOOD) + margin, "the given graph", graph)


def _bound_by_relaxation(
    candidates: Candidates, target_bound: float, budget: Budget, is_thorough: bool
) -> float:
    annealing_cost = _INCUMBENT_SWEEP_COUNT * estimate_sweep_cost(candidates)
    if not budget.try_spend(_RELAXATION_SETUP_OPERATIONS + annealing_cost, RELAXATION_STEP):
        return math.inf
    # No bound is below the score of a DAG, so progress is measured against an incumbent.
    scale = candidates.score_ranges.mean()
    temperatures = (scale + 1e-9) * np.geomspace(0.05, 1e-4, _INCUMBENT_SWEEP_COUNT)
    (incumbent,) = anneal_orders(
        candidates, np.arange(candidates.variable_count), temperatures, seeds=[0]
    )
    attainable_bound = candidates.sum_scores(incumbent) + _RELATIVE_GAP * scale
    return compute_relaxation_bound(
        candidates, max(target_bound, attainable_bound), budget, is_thorough=is_thorough
    )


def _bound_by_saturated_model(table: PackedTable) -> UpperBound:
    """Return the log-likelihood of the empirical distribution, which no distribution exceeds."""
    sets = pad_sets([range(table.variable_count), ()])
    joint_term, empty_term = compute_set_terms(table, sets).terms
    margin = _bound_rounding_error(table, table.variable_count)
    return UpperBound(float(joint_term - empty_term) + margin, "the empirical distribution")


def _bound_rounding_error(table: PackedTable, max_in_degree: int) -> float:
    """Bound the floating-point error of any sum of one family score per variable."""
    if table.total_weight == 0:
        return 0.0
    addition_count = table.stored_row_count
    if table.weights is None:  # The counts are then exact, and only the cells are summed.
        max_cell_count = math.prod(np.sort(table.arities)[-max_in_degree - 1 :].tolist())
        addition_count = min(addition_count, max_cell_count)
    magnitude = table.total_weight * (
        abs(math.log(table.total_weight)) + math.log(table.stored_row_count) + 2
    )
    rounding_count = 4 * table.variable_count * (addition_count + table.variable_count + 8)
    return rounding_count * sys.float_info.epsilon * magnitude
