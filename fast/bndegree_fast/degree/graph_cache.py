"""The best graph found for one table at each maximum in-degree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bndegree_fast.arrays import ABSENT
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph, get_max_in_degree
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_stage
from bndegree_fast.scores.families import Score, compute_arc_losses
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.constraints import coerce_constraints
from bndegree_fast.search.enumeration import enumerate_candidates, prune_by_penalty_bound
from bndegree_fast.search.exact.optimum import find_optimal_selection
from bndegree_fast.search.heuristic.search import estimate_direct_solution_cost, search_graph

_UNCONSTRAINED_DEGREE = 10
_SEARCH_BUDGET_FRACTION = 0.15
# On a wider table each search takes its whole budget, so lower limits reuse the first one.
_MAX_SEARCHED_VARIABLE_COUNT = 1000
_MIN_PARAMETER_PENALTY = 0.25
_MAX_PARAMETER_COUNT = 1 << 24


def create_modeling_score(table: PackedTable) -> Score:
    """Return the score that selects networks on the training sample: penalized BDeu.

    BIC penalizes parent configurations that never occur, and so drops necessary arcs. BDeu alone
    keeps adding parents to a child that they already determine. The penalty per parameter prevents
    that, and is large enough that the conditional probability tables fit in memory.
    """
    max_improvement = table.total_weight * float(np.log(table.arities).sum())
    penalty = max(_MIN_PARAMETER_PENALTY, max_improvement / _MAX_PARAMETER_COUNT)
    return Score("bdeu", extra_cost=penalty)


@dataclass(frozen=True, eq=False)
class GraphCache:
    """Memoized searches. The result of each is independent of the order of the calls."""

    table: PackedTable
    score: Score
    create_generator: Callable[[str], np.random.Generator]
    budget: Budget

    def get_unconstrained_graph(self) -> Graph:
        """Return the best graph found with up to ten parents per node."""
        return self._search_graph(_UNCONSTRAINED_DEGREE)

    def get_graph(self, max_in_degree: int) -> Graph:
        """Return the best graph found with at most `max_in_degree` parents per node."""
        graph = self.get_unconstrained_graph()
        if get_max_in_degree(graph) <= min(max_in_degree, _UNCONSTRAINED_DEGREE - 1):
            return graph
        return self._search_graph(max_in_degree)

    @cached_property
    def _search_graph(self) -> Callable[[int], Graph]:
        table, score, create_generator = self.table, self.score, self.create_generator
        budget = self.budget

        constraints = coerce_constraints(_UNCONSTRAINED_DEGREE, table.variable_count)
        cost = estimate_direct_solution_cost(
            table, constraints := prune_by_penalty_bound(table, constraints, score)
        )
        is_exact = cost <= budget.allocate(_SEARCH_BUDGET_FRACTION).remaining
        is_wide = table.variable_count > _MAX_SEARCHED_VARIABLE_COUNT
        # Pruning compares a family with its subsets only, so one enumeration serves every limit.
        list_candidates = cache(lambda: enumerate_candidates(table, constraints, score))

        @cache
        def run_search(max_in_degree: int) -> Graph:
            with report_stage("learning a network"):
                if is_exact and max_in_degree <= _UNCONSTRAINED_DEGREE:
                    return _find_optimal_graph(list_candidates(), max_in_degree)
                if is_wide and max_in_degree < _UNCONSTRAINED_DEGREE:
                    graph = run_search(max_in_degree + 1)
                    return _remove_weakest_parents(table, graph, score, max_in_degree)
                generator = create_generator(f"search {max_in_degree}")
                search_budget = budget.allocate(_SEARCH_BUDGET_FRACTION)
                return search_graph(table, max_in_degree, score, generator, search_budget)

        return run_search


def _remove_weakest_parents(
    table: PackedTable, graph: Graph, score: Score, max_in_degree: int
) -> Graph:
    """Remove one parent of each node that has more than `max_in_degree`."""
    if get_max_in_degree(graph) <= max_in_degree:
        return graph
    losses = compute_arc_losses(table, graph, score)
    ranked = (
        sorted(parents, key=lambda parent: -losses[parent, child])
        for child, parents in enumerate(graph)
    )
    return tuple(tuple(sorted(parents[:max_in_degree])) for parents in ranked)


def _find_optimal_graph(candidates: Candidates, max_in_degree: int) -> Graph:
    candidates = candidates[(candidates.parents[:, max_in_degree:] == ABSENT).all(axis=1)]
    return candidates.build_graph(find_optimal_selection(candidates))
