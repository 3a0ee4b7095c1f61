"""Lowering the closed-form p-values of queries with the two costlier methods.

A query's p-value is the smallest of its methods' adjusted p-values. Every value on the way is at
least that minimum, so the result is valid wherever the budget ends.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import Floats
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.alpha import adjust_query_p_value
from bndegree_fast.degree.evidence import Thresholds
from bndegree_fast.degree.witness.contingency import ContingencyTable, build_contingency_table
from bndegree_fast.degree.witness.moments import TILTS, compute_moment_log_p, estimate_moment_cost
from bndegree_fast.degree.witness.permutation import (
    EXCEEDANCE_LIMIT,
    PermutationProgress,
    estimate_permutation_cost,
    run_permutations,
)
from bndegree_fast.degree.witness.queries import CIQueries, CIQuery
from bndegree_fast.runtime.budget import Budget

_BUDGET_FRACTION = 0.1
_PRECISION_BUDGET_FRACTION = 0.002
_PRECISION_COST_RATIO = 5
_LIMITED_STEP_FRACTION = 0.02
_LOG_TARGET_STEP = math.log(4)
_FIRST_BATCH_SIZE = 4 * EXCEEDANCE_LIMIT
_BATCH_GROWTH = 8
_PROBE_FRACTION = 0.25
_OPTIMISTIC_VARIANCE_FACTOR = 0.5
_ALL_TILTS = np.geomspace(1e-3, 0.99, 48)
# About ln of the ratio of a Chernoff bound to the tail probability.
_LOG_CHERNOFF_SLACK = 3.0
_LOG_MOMENT_ADJUSTMENT = adjust_query_p_value(math.log(len(TILTS)), "moment bound")
_MAX_BATCH_OPERATIONS = 1.5e8
_CALL_OPERATIONS = 300_000
_STEP = "permutation tests"


@dataclass(frozen=True, eq=False)
class Refiner:
    """The randomness and budgets of a test. `precision_budget` pays for work after a rejection."""

    generator: np.random.Generator
    budget: Budget
    precision_budget: Budget
    max_step_cost: float = math.inf
    """The most operations that permutations may take to lower one p-value to its next target."""

    @classmethod
    def from_budget(cls, generator: np.random.Generator, budget: Budget) -> Refiner:
        """Allocate both budgets. An overrun after a rejection is not reported."""
        precision_budget = Budget(budget.operation_limit * _PRECISION_BUDGET_FRACTION)
        return cls(generator, budget.allocate(_BUDGET_FRACTION), precision_budget)

    def limit_step_cost(self) -> Refiner:
        """Return a refiner on the same budgets, for queries that cannot change the verdict."""
        return replace(self, max_step_cost=self.budget.operation_limit * _LIMITED_STEP_FRACTION)

    def bound_max_p_value(
        self,
        table: PackedTable,
        queries: CIQueries,
        closed_form_log_p: Floats,
        strengths: Floats,
        thresholds: Thresholds,
    ) -> tuple[float, int]:
        """Return an upper bound on the largest ln p of `queries`, and the index that attains it.

        All queries are lowered to one target before the target decreases. Queries with equal
        p-values are taken in ascending order of `strengths`.
        """
        log_p = np.minimum(closed_form_log_p + adjust_query_p_value(0, "closed form"), 0)
        tests: dict[int, _QueryTest] = {}
        log_floor, futility = thresholds.log_early_stop_threshold, thresholds.log_futility_threshold
        initial_cost = self.budget.spent
        while (largest := float(log_p.max())) > log_floor and log_floor <= futility:
            budget, target = self.precision_budget, min(largest - _LOG_TARGET_STEP, futility)
            if largest > thresholds.log_alpha:
                budget, target = self.budget, max(target, thresholds.log_alpha)
            else:
                # A rejection by permutations ends just below α; one more step runs if affordable.
                step_cost = _PRECISION_COST_RATIO * (self.budget.spent - initial_cost)
                if step_cost <= self.budget.operation_limit:
                    budget.operation_limit += step_cost
                initial_cost = self.budget.spent
            indices = np.flatnonzero(log_p > target)
            for index in indices[np.lexsort((strengths[indices], -log_p[indices]))]:
                if log_p[index] <= log_floor or log_floor > futility:
                    break
                if index not in tests:
                    tests[index] = _QueryTest(table, queries.get_query(index), log_p[index])
                tests[index].refine_p_value(
                    max(target, log_floor), self.generator, budget, self.max_step_cost
                )
                log_p[index] = tests[index].log_p
                if log_p[index] > target:
                    log_floor = max(log_floor, log_p[index])
        return float(log_p.max()), int(log_p.argmax())


@dataclass
class _QueryTest:
    """The state of one query during one call of `Refiner.bound_max_p_value`."""

    table: PackedTable
    query: CIQuery
    log_p: float
    has_moment_bound: bool = False
    progress: PermutationProgress = field(default_factory=PermutationProgress)

    @cached_property
    def contingency_table(self) -> ContingencyTable:
        return build_contingency_table(self.table, self.query)

    def refine_p_value(
        self,
        log_target: float,
        generator: np.random.Generator,
        budget: Budget,
        max_cost: float = math.inf,
    ) -> None:
        """Lower `log_p` to `log_target`, unless it is final or `budget` cannot reach the target."""
        if not budget.try_spend(_CALL_OPERATIONS + 10 * self.table.stored_row_count, _STEP):
            return
        table = self.contingency_table
        unit_cost, moment_cost = estimate_permutation_cost(table), estimate_moment_cost(table)
        log_inverse = adjust_query_p_value(0, "permutation") - log_target
        required_count = math.ceil(EXCEEDANCE_LIMIT * math.exp(min(log_inverse, 600)))
        # A few permutations end the test of most queries that are not violated, and tell whether
        # the moment bound can reach the target.
        probe_cost = _PROBE_FRACTION * moment_cost - _CALL_OPERATIONS
        probe_count = min(probe_cost / unit_cost, 2 * _FIRST_BATCH_SIZE)
        while self.log_p > log_target and not self.progress.is_final:
            drawn_count = self.progress.permutation_count
            missing_count = max(required_count - drawn_count, 1)
            missing_cost = missing_count * unit_cost + 4 * _CALL_OPERATIONS
            if self.progress.is_futile(EXCEEDANCE_LIMIT / required_count) or (
                missing_cost > _MAX_BATCH_OPERATIONS
                and self._predict_log_e_value(_ALL_TILTS) + _LOG_CHERNOFF_SLACK < log_inverse
            ):
                return
            if (
                not self.has_moment_bound
                and probe_count < max(2 * drawn_count, EXCEEDANCE_LIMIT)
                and moment_cost <= min(missing_cost, budget.remaining)
                and self._predict_log_e_value(TILTS) > _LOG_MOMENT_ADJUSTMENT - log_target
            ):
                budget.try_spend(moment_cost, _STEP)
                self._apply_moment_bound()
                continue
            if drawn_count > _FIRST_BATCH_SIZE and missing_cost > min(budget.remaining, max_cost):
                # `max_cost` grows in proportion to the budget.
                scale = max(budget.operation_limit / max_cost, 1)
                budget.record_overrun(_STEP, missing_cost * scale)
                return
            batch_size = max(drawn_count, EXCEEDANCE_LIMIT)
            if unit_cost < _CALL_OPERATIONS and not self.progress.exceedance_count:
                batch_size = max(_BATCH_GROWTH * drawn_count, _FIRST_BATCH_SIZE)
            max_batch_size = max(int(_MAX_BATCH_OPERATIONS / unit_cost), 1)
            batch_size = min(batch_size, missing_count, max_batch_size)
            if not budget.try_spend(batch_size * unit_cost + _CALL_OPERATIONS, _STEP):
                return
            self.progress = run_permutations(table, self.progress, batch_size, generator)
            self._record_p_value(math.log(self.progress.p_value), "permutation")

    def _predict_log_e_value(self, tilts: Floats) -> float:
        """Return an optimistic estimate at the best of `tilts`; infinite before the first batch."""
        if self.progress.permutation_count < EXCEEDANCE_LIMIT:
            return math.inf
        return float(self.progress.predict_log_e_values(tilts, _OPTIMISTIC_VARIANCE_FACTOR).max())

    def _apply_moment_bound(self) -> None:
        tilts, self.has_moment_bound = TILTS, True
        if self.progress.permutation_count >= _FIRST_BATCH_SIZE:
            tilts = TILTS[[self.progress.predict_log_e_values(TILTS).argmax()]]
        self._record_p_value(compute_moment_log_p(self.contingency_table, tilts), "moment bound")

    def _record_p_value(self, log_p: float, method: str) -> None:
        self.log_p = min(self.log_p, adjust_query_p_value(log_p, method))
