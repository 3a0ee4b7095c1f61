"""The entry point of score-based structure learning, and the choice among the exact solvers."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_stage
from bndegree_fast.scores.families import Score
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.constraints import CodedConstraints
from bndegree_fast.search.enumeration import (
    ENUMERATION_STEP,
    check_enumeration_size,
    enumerate_candidates,
    estimate_enumeration_cost,
    prune_by_penalty_bound,
)
from bndegree_fast.search.exact.branch_and_cut import run_branch_and_cut
from bndegree_fast.search.exact.optimum import (
    estimate_solver_cost,
    find_optimal_selection,
    get_solver_name,
)
from bndegree_fast.search.exact.subsets import estimate_subset_search_cost
from bndegree_fast.search.heuristic.climbing import run_hill_climbing
from bndegree_fast.search.heuristic.search import (
    estimate_direct_solution_cost,
    search_candidates,
    search_graph,
    search_with_restarts,
)

type ScoreMethod = Literal["search", "climb", "tabu", "tree", "exact"]

RELATIVE_TOLERANCE = 1e-9
"""A graph is reported as optimal if no feasible graph exceeds its score by this fraction."""
_MIN_COST_TO_TRY_BRANCHING = estimate_subset_search_cost(25)


@dataclass(frozen=True)
class SearchResult:
    """A feasible DAG and its optimality gap."""

    graph: Graph
    gap: float = math.inf
    """An upper bound on the optimal score minus the score of `graph`."""
    solver: str | None = None
    """The name of the solver that certified optimality, if any."""


def learn_graph(
    table: PackedTable,
    constraints: CodedConstraints,
    score: Score,
    method: ScoreMethod,
    seeds: list[np.random.SeedSequence],
    budget: Budget,
    executor: Executor | None = None,
) -> SearchResult:
    """Learn a DAG by `method`. "search" runs once per seed, unless an exact solution is cheap."""
    table, constraints = table.with_cache(), prune_by_penalty_bound(table, constraints, score)
    generator = np.random.default_rng(seeds[0])
    with report_stage("learning a network"):
        if method in ("climb", "tabu"):
            graph = run_hill_climbing(table, constraints, score, budget, use_tabu=method == "tabu")
            return SearchResult(graph)
        if method == "tree" and constraints.max_in_degree > 1:
            # The forest is optimal among forests only, so its certificate is discarded.
            forests = replace(constraints, max_in_degrees=constraints.max_in_degrees.clip(max=1))
            return SearchResult(find_optimal_graph(table, forests, score, generator, budget).graph)
        if (
            method != "search"
            or estimate_direct_solution_cost(table, constraints) <= budget.remaining
        ):
            return find_optimal_graph(table, constraints, score, generator, budget)
        graph = search_with_restarts(table, constraints, score, seeds, budget, executor)
        return SearchResult(graph)


def find_optimal_graph(
    table: PackedTable,
    constraints: CodedConstraints,
    score: Score,
    generator: np.random.Generator,
    budget: Budget,
) -> SearchResult:
    """Return an optimal DAG, or the incumbent and its gap if `budget` is exhausted."""
    constraints = prune_by_penalty_bound(table, constraints, score)
    check_enumeration_size(constraints, "exact search", "use method='search'")
    if not budget.try_spend(estimate_enumeration_cost(table, constraints), ENUMERATION_STEP):
        return SearchResult(search_graph(table, constraints, score, generator, budget))
    with report_stage("scoring parent sets"):
        candidates = enumerate_candidates(table, constraints, score)
    solver_cost = estimate_solver_cost(table.variable_count, constraints.max_in_degree)
    if solver_cost > budget.remaining:
        return _solve_by_branching(candidates, generator, budget)
    is_forest = constraints.max_in_degree <= 1
    if not is_forest and _MIN_COST_TO_TRY_BRANCHING < solver_cost <= budget.remaining / 2:
        # Branch and cut is often faster at this size. It gets the budget of the subset search.
        trial_budget = Budget(solver_cost)
        result = _solve_by_branching(candidates, generator, trial_budget)
        budget.spent += trial_budget.spent
        if result.solver:
            return result
    budget.spent += solver_cost
    solver = get_solver_name(constraints.max_in_degree)
    with report_stage(solver):
        return SearchResult(candidates.build_graph(find_optimal_selection(candidates)), 0.0, solver)


def _solve_by_branching(
    candidates: Candidates, generator: np.random.Generator, budget: Budget
) -> SearchResult:
    incumbent = search_candidates(candidates, generator, budget)
    tolerance = RELATIVE_TOLERANCE * (1 + abs(candidates.sum_scores(incumbent)))
    with report_stage("branch and cut"):
        bounds = run_branch_and_cut(candidates, incumbent, tolerance, budget)
    graph, total = candidates.build_graph(bounds.incumbent), candidates.sum_scores(bounds.incumbent)
    if bounds.upper_bound <= total + tolerance:
        return SearchResult(graph, 0.0, "branch and cut")
    return SearchResult(graph, bounds.upper_bound - total + tolerance)
