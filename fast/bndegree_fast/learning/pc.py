"""PC-stable with the majority rule for colliders. Its tests are asymptotic."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bndegree_fast.arrays import ABSENT, Floats, Sets
from bndegree_fast.data.counting import compute_domain_sizes, estimate_counting_cost
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.learning.independence import compute_asymptotic_p_values, compute_statistics
from bndegree_fast.learning.pdag import PDAG, CodedConflict, orient_skeleton
from bndegree_fast.learning.skeleton import Tester, count_collider_votes, learn_skeleton
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.constraints import CodedConstraints

_OPERATIONS_PER_TEST = 400


@dataclass(frozen=True)
class PcResult:
    """The result of `run_pc`."""

    pdag: PDAG
    graph: Graph
    """A feasible DAG, which is a consistent extension of `pdag` unless a conflict is reported."""
    conflicts: tuple[CodedConflict, ...]


def create_g_tester(table: PackedTable, budget: Budget) -> Tester:
    """Return a tester that runs asymptotic G tests on `table` and charges `budget`.

    A conditional test with more cells than rows gets p = 0, so that it removes no edge: G then
    tends to fall below its degrees of freedom, however strong the dependence.
    """

    def compute_p_values(tests: Sets) -> Floats | None:
        cell_counts = compute_domain_sizes(table.arities, tests)
        is_reliable = (cell_counts <= table.total_weight) | (tests[:, :-2] == ABSENT).all(axis=1)
        cost = float(estimate_counting_cost(table, cell_counts[is_reliable]).sum())
        if not budget.try_spend(cost + _OPERATIONS_PER_TEST * len(tests), "the independence tests"):
            return None
        p_values, statistics = np.zeros(len(tests)), compute_statistics(table, tests[is_reliable])
        p_values[is_reliable] = compute_asymptotic_p_values(statistics, "g")
        return p_values

    return compute_p_values


def run_pc(tester: Tester, constraints: CodedConstraints, alpha: float) -> PcResult:
    """Run PC with conditioning sets up to the maximum in-degree, which suffice for such DAGs."""
    is_required, is_allowed = constraints.is_required, constraints.is_allowed
    max_set_size = constraints.max_in_degree
    is_adjacent, max_p_values = learn_skeleton(
        tester, is_allowed | is_allowed.T, is_required | is_required.T, alpha, max_set_size
    )
    count_votes = partial(count_collider_votes, tester, alpha=alpha, max_set_size=max_set_size)
    orientation = orient_skeleton(is_adjacent, constraints, count_votes)
    graph, conflicts = [], list(orientation.conflicts)
    for child, parents in enumerate(orientation.extension):
        ranked = sorted(parents, key=lambda v: (not is_required[child, v], max_p_values[child, v]))
        limit = constraints.max_in_degrees[child]
        conflicts += [CodedConflict("limit", (parent, child)) for parent in ranked[limit:]]
        graph.append(tuple(sorted(ranked[:limit])))
    return PcResult(orientation.pdag, tuple(graph), tuple(conflicts))
