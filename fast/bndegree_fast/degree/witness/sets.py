"""The test of one set of variables. See `last-variable`.

In any DAG some member has no other member as a descendant, and is independent of the others given
its parents. So the largest p-value over all members and parent sets is valid without adjustment.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bndegree_fast.arrays import Ints, Sets
from bndegree_fast.data.combinations import enumerate_sets
from bndegree_fast.data.counting import estimate_cost_for_rows
from bndegree_fast.data.packed import PackedTable, concatenate_columns
from bndegree_fast.degree.evidence import Thresholds, WitnessEvidence
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.degree.witness.queries import CIQueries, CIQuery, compute_closed_form_log_p
from bndegree_fast.degree.witness.refinement import Refiner
from bndegree_fast.runtime.budget import Budget

STEP = "testing a witness against every parent set"
OVER_BUDGET = "the budget does not cover all parent sets"

_MAX_QUERY_COUNT = 5_000_000
_PROBE_QUERY_COUNT = 512
_MIN_PROBE_STRIDE = 16
_PROBE_BUDGET_FACTOR = 3


@dataclass(frozen=True)
class Witness:
    """A set of variables to test.

    With `uses_parity`, each member is tested against the parity of the others, which is binary.
    `candidate_separators` is the parent set most likely to separate a member; it is tested first.
    """

    variables: tuple[int, ...]
    uses_parity: bool = False
    candidate_separators: tuple[int, ...] = ()

    def estimate_cost(self, arities: Ints, degree: int, row_count: int) -> float:
        """Return the operations for the closed form of every query; infinite beyond memory."""
        query_count = len(self.variables) * math.comb(len(arities) - 1, degree)
        if query_count > _MAX_QUERY_COUNT:
            return math.inf
        return query_count * self.estimate_query_cost(arities, degree, row_count)

    def estimate_query_cost(self, arities: Ints, degree: int, row_count: int) -> float:
        """Return the operations for the closed form of one query."""
        member_arities = [2, 2] if self.uses_parity else arities[list(self.variables)]
        added_count = (
            degree if self.uses_parity else min(degree, len(arities) - len(self.variables))
        )
        log_cell_count = np.log(member_arities).sum() + added_count * math.log(arities.mean())
        return (
            2 * float(estimate_cost_for_rows(row_count, math.exp(min(log_cell_count, 100)))) + 400
        )

    def build_queries(
        self, table: PackedTable, degree: int, pool: Sequence[int]
    ) -> tuple[PackedTable, CIQueries]:
        """Pair each member with each set of `degree` parents from `pool`.

        Returns `table`, extended by any parity columns, and the queries.
        """
        parent_sets = np.array(pool, dtype=np.int32)[enumerate_sets(len(pool), degree)]
        members = np.array(self.variables)
        indices, ranks = np.nonzero((parent_sets != members[:, None, None]).all(axis=2))
        return self._pair_members(table, indices, parent_sets[ranks])

    def build_member_queries(
        self, table: PackedTable, member: int, parent_sets: Sets
    ) -> tuple[PackedTable, CIQueries]:
        """Pair one `member` with each of `parent_sets`; see `build_queries`."""
        indices = np.full(len(parent_sets), self.variables.index(member))
        return self._pair_members(table, indices, parent_sets)

    def _pair_members(
        self, table: PackedTable, indices: Ints, parent_sets: Sets
    ) -> tuple[PackedTable, CIQueries]:
        members = np.array(self.variables)
        if self.uses_parity:
            others = table.variable_count + np.arange(len(members))[:, None]
            table = concatenate_columns(table, _compute_parities_of_others(table, members))
        else:
            others = np.array([np.delete(members, index) for index in range(len(members))])
        return table, CIQueries(members[indices], others.astype(np.int32)[indices], parent_sets)


def evaluate_witness(
    table: PackedTable,
    witness: Witness,
    degree: int,
    states: StateSpace,
    thresholds: Thresholds,
    refiner: Refiner,
) -> WitnessEvidence | None:
    """Return the largest p-value of the queries, or None above the futility threshold.

    `witness` and `states` must not depend on the rows of `table`.
    """
    if witness.candidate_separators:
        extended, queries = witness.build_queries(table, degree, witness.candidate_separators)
        if is_futile(extended, queries, states, thresholds, refiner):
            return None
    extended, queries = witness.build_queries(table, degree, range(table.variable_count))
    if (stride := len(queries) // _PROBE_QUERY_COUNT) >= _MIN_PROBE_STRIDE:
        # If evenly spaced queries fail on several times their part of the budget, so would all.
        probe_budget = refiner.budget.allocate(_PROBE_BUDGET_FACTOR / stride)
        probe_refiner = replace(refiner, budget=probe_budget)
        if is_futile(extended, queries[::stride], states, thresholds, probe_refiner):
            return None
    log_p, (child, _, parents) = bound_queries(extended, queries, states, thresholds, refiner)
    if log_p > thresholds.log_futility_threshold:
        return None
    row_count = int(table.total_weight)
    return WitnessEvidence(log_p, witness.variables, witness.uses_parity, child, parents, row_count)


def is_futile(
    table: PackedTable,
    queries: CIQueries,
    states: StateSpace,
    thresholds: Thresholds,
    refiner: Refiner,
) -> bool:
    """Return whether one of `queries` has a p-value above the futility threshold."""
    futility = thresholds.log_futility_threshold
    refiner = replace(refiner, precision_budget=Budget(0))
    log_p, _ = bound_queries(table, queries, states, Thresholds(futility, futility), refiner)
    return log_p > futility


def bound_queries(
    table: PackedTable,
    queries: CIQueries,
    states: StateSpace,
    thresholds: Thresholds,
    refiner: Refiner,
) -> tuple[float, CIQuery]:
    """Return an upper bound on the largest ln p of `queries`, and the query that attains it."""
    closed_form_log_p, statistics = compute_closed_form_log_p(table, queries, states)
    free_counts = np.maximum(statistics.context_counts - statistics.stratum_counts, 1)
    free_counts *= np.maximum(states.arities[queries.children] - 1, 1)
    z_scores = (2 * statistics.log_ratios - free_counts) / np.sqrt(2 * free_counts)
    log_p, index = refiner.bound_max_p_value(
        table, queries, closed_form_log_p, z_scores, thresholds
    )
    return log_p, queries.get_query(index)


def _compute_parities_of_others(table: PackedTable, members: Ints) -> PackedTable:
    bits = table.planes[table.first_planes[members]]
    parities = np.bitwise_xor.reduce(bits) ^ bits
    return PackedTable(parities, np.full(len(members), 2), table.stored_row_count)
