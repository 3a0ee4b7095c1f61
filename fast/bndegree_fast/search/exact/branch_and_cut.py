"""The linear relaxation with cluster constraints, on HiGHS, and branch and cut over it.

The solver holds a subset of the columns and constraints, and only proposes dual values. Every bound
is recomputed from them over all families, so solver tolerances cannot invalidate it.
"""

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np

from bndegree_fast.arrays import Bools, Codes, Floats, Ints
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.search.candidates import Candidates, select_top_per_group
from bndegree_fast.search.exact.clusters import (
    Clusters,
    estimate_separation_cost,
    find_cycle,
    separate_cluster_cuts,
)
from bndegree_fast.search.exact.duality import (
    DualBound,
    Partition,
    compute_dual_bound,
    partition_variables,
)

RELAXATION_STEP = "the linear program"
_OPERATIONS_PER_SOLVE = 1e6
_OPERATIONS_PER_PIVOT = 1e4
_MAX_ENTERING_PER_CHILD = 6
_MAX_INACTIVE_ROUNDS = 6
_INTEGRALITY_TOLERANCE = 1e-6
_REDUCED_COST_TOLERANCE = 1e-9
_SCALED_MEAN_COST = 1e3
_MIN_RELATIVE_PROGRESS = 0.03
_MAX_STALLED_ROUNDS_AT_ROOT = 12
_MAX_STALLED_ROUNDS = 2
_MAX_GROUP_SIZE = 20
_MAX_PARTITIONED_VARIABLES = 400
# The fraction of the root gap that a partition must close to justify its subset searches.
_MIN_PARTITION_GAIN = 0.5
# Under a partition the dual values oscillate, so pricing stays near the best ones (Wentges).
_DUAL_SMOOTHING = 0.8


@dataclass(frozen=True, eq=False)
class OptimalityBounds:
    """The best acyclic selection found, and an upper bound on the score of every DAG."""

    incumbent: Ints
    upper_bound: float


def compute_relaxation_bound(
    candidates: Candidates, target_bound: float, budget: Budget, *, is_thorough: bool = False
) -> float:
    """Bound the total score of every DAG at the root node, stopping early at `target_bound`.

    With `is_thorough` the partitioned relaxation is solved too, which takes several times longer.
    """
    relaxation, is_allowed = _Relaxation(candidates, budget), np.ones(len(candidates), np.bool_)
    bound = relaxation.tighten_bound(is_allowed, target_bound, _MAX_STALLED_ROUNDS)[0]
    if bound <= target_bound:
        return bound
    group_bound, partitioned = relaxation.build_partitioned(is_allowed)
    if is_thorough and partitioned and group_bound > target_bound:
        group_bound = partitioned.tighten_bound(is_allowed, target_bound, _MAX_STALLED_ROUNDS)[0]
    return min(bound, group_bound)


def run_branch_and_cut(
    candidates: Candidates, incumbent: Ints, tolerance: float, budget: Budget
) -> OptimalityBounds:
    """Improve `incumbent` until its gap is at most `tolerance` or `budget` is exhausted."""
    relaxation = _Relaxation(candidates, budget)
    cutoff = candidates.sum_scores(incumbent) + tolerance
    root_bound, is_allowed = relaxation.tighten_bound(
        np.ones(len(candidates), dtype=np.bool_), cutoff, _MAX_STALLED_ROUNDS_AT_ROOT
    )
    if root_bound > cutoff:
        bound, partitioned = relaxation.build_partitioned(is_allowed)
        if partitioned and root_bound - bound > _MIN_PARTITION_GAIN * (root_bound - cutoff):
            relaxation = partitioned
        root_bound = min(root_bound, bound)
        relaxation.add_columns(incumbent)
    tiebreakers = count()
    queue = [(-root_bound, next(tiebreakers), np.packbits(is_allowed))]
    while queue and -queue[0][0] > cutoff and not relaxation.is_exhausted:
        negated_parent_bound, _, packed_mask = heapq.heappop(queue)
        is_allowed = np.unpackbits(packed_mask, count=len(candidates)).view(np.bool_)
        bound, is_allowed = relaxation.tighten_bound(is_allowed, cutoff, _MAX_STALLED_ROUNDS)
        if (bound := min(bound, -negated_parent_bound)) <= cutoff:
            continue
        report_progress((root_bound - bound) / (root_bound - cutoff))
        families, values = relaxation.solution
        branches = _branch_on_arc(candidates, is_allowed, relaxation)
        selections = [families[values > 0.501], *([] if branches else [np.flatnonzero(is_allowed)])]
        for selection in selections:
            total = candidates.sum_scores(selection)
            if _is_dag(candidates, selection) and total > candidates.sum_scores(incumbent):
                incumbent, cutoff = selection, total + tolerance
        for branch in branches:
            heapq.heappush(queue, (-bound, next(tiebreakers), np.packbits(branch)))
    return OptimalityBounds(incumbent, max(cutoff, -queue[0][0]) if queue else cutoff)


def _is_dag(candidates: Candidates, families: Ints) -> bool:
    is_selection = np.array_equal(
        candidates.children[families], np.arange(candidates.variable_count)
    )
    return is_selection and not find_cycle(candidates[families])


def _branch_on_arc(
    candidates: Candidates, is_allowed: Bools, relaxation: _Relaxation
) -> list[Bools]:
    """Return the allowed families without and with the most fractional arc; none at a leaf."""
    variable_count, allowed = candidates.variable_count, candidates[is_allowed]
    arc_counts = _sum_by_arc(allowed, np.ones(len(allowed)), variable_count)
    family_counts = np.bincount(allowed.children, minlength=variable_count)[:, None]
    is_undecided = (arc_counts > 0) & (arc_counts < family_counts)
    if not is_undecided.any() or not family_counts.all():
        return []
    arc_values = relaxation.arc_values
    fractionality = np.minimum(arc_values, 1 - arc_values)
    if partition := relaxation.partition:
        fractionality *= np.where(partition.labels[:, None] == partition.labels, 1e-3, 1)
    arc = int(np.where(is_undecided, fractionality, -np.inf).argmax())
    child, parent = divmod(arc, variable_count)
    has_child, has_parent = candidates.children == child, (candidates.parents == parent).any(axis=1)
    has_reverse = (candidates.children == parent) & (candidates.parents == child).any(axis=1)
    return [
        is_allowed & ~(has_child & has_parent),
        is_allowed & ~(has_child & ~has_parent) & ~has_reverse,
    ]


def _sum_by_arc(families: Candidates, values: Floats, variable_count: int) -> Floats:
    """Sum the `values` of the families that contain each arc, indexed by child and parent."""
    sums = np.zeros((variable_count, variable_count + 1))
    np.add.at(sums, (families.children[:, None], families.parents), values[:, None])
    return sums[:, :-1]


def _convert_to_csr(matrix: Codes | Bools) -> tuple[int, Ints, Ints, Floats]:
    """Return the entry count, row offsets, column indices and values that HiGHS takes."""
    rows, columns = np.nonzero(matrix)
    values = matrix[rows, columns].astype(np.float64)
    return len(rows), np.searchsorted(rows, np.arange(len(matrix))), columns, values


class _Relaxation:
    """The restricted master problem of one call: column values that sum to 1 in each group.

    Without a `partition`, a group is one variable and a column is one family. With one, a column is
    an acyclic selection for a group, which is tighter and requires a subset search for pricing.
    """

    def __init__(
        self, candidates: Candidates, budget: Budget, partition: Partition | None = None
    ) -> None:
        from highspy import Highs

        variable_count, offsets = candidates.variable_count, candidates.offsets
        self._candidates, self._budget, self.partition = candidates, budget, partition
        self._labels = partition.labels if partition else np.arange(variable_count)
        self._group_count = int(self._labels.max()) + 1
        self.is_exhausted = False
        # The concatenated families of all columns, and the column of each.
        self._families = self._columns = np.zeros(0, dtype=np.int64)
        self._primal_values = self._dual_values = self._best_dual_values = np.zeros(0)
        self._clusters = Clusters.create_empty(variable_count)
        self._inactive_rounds = np.zeros(0, dtype=np.int64)
        self._cost_unit = float(candidates.score_ranges.mean()) / _SCALED_MEAN_COST or 1.0
        self._costs = candidates.scores[offsets[candidates.children]] - candidates.scores
        self._solver = Highs()
        for option, value in (("output_flag", False), ("presolve", "off"), ("solver", "simplex")):
            self._solver.setOptionValue(option, value)
        # One artificial column of high cost per group keeps the program feasible.
        ones, empty_rows = np.ones(self._group_count), np.zeros((self._group_count, 0), np.bool_)
        self._solver.addRows(self._group_count, ones, ones, *_convert_to_csr(empty_rows))
        artificial_costs = 2 * _SCALED_MEAN_COST * variable_count * ones
        self._append_columns(artificial_costs, np.eye(self._group_count, dtype=np.bool_))
        self.add_columns(offsets[1:] - 1)

    @property
    def solution(self) -> tuple[Ints, Floats]:
        """The families with a positive value, in ascending order, and their values."""
        stop = np.searchsorted(self._columns, len(self._primal_values))
        families, indices = np.unique(self._families[:stop], return_inverse=True)
        values = np.bincount(indices, self._primal_values[self._columns[:stop]]).astype(np.float64)
        return families[values > _INTEGRALITY_TOLERANCE], values[values > _INTEGRALITY_TOLERANCE]

    @property
    def arc_values(self) -> Floats:
        """The value of each arc in the solution, indexed by child and parent."""
        families, values = self.solution
        return _sum_by_arc(self._candidates[families], values, self._candidates.variable_count)

    def tighten_bound(
        self, is_allowed: Bools, cutoff: float, max_stalled_rounds: int
    ) -> tuple[float, Bools]:
        """Add columns and cuts until the bound reaches `cutoff` or stalls.

        Returns the lowest bound, and the allowed families that can occur in a DAG above `cutoff`.
        """
        candidates, is_viable = self._candidates, is_allowed.copy()
        dual = compute_dual_bound(candidates, is_allowed, self._clusters, self._best_dual_values)
        best_bound = self._price_columns(dual)[0]
        is_fixed = np.bincount(self._columns, ~is_allowed[self._families]) > 0
        indices = np.arange(len(is_fixed), dtype=np.int32) + self._group_count
        upper_bounds = np.where(is_fixed, 0, np.inf)
        self._solver.changeColsBounds(len(indices), indices, np.zeros(len(indices)), upper_bounds)
        gaps = [np.inf] * max_stalled_rounds
        while best_bound > cutoff and self._solve_program(is_allowed):
            for smoothing in (_DUAL_SMOOTHING, 0) if self.partition else (0,):
                prices = smoothing * self._best_dual_values + (1 - smoothing) * self._dual_values
                dual = compute_dual_bound(candidates, is_allowed, self._clusters, prices)
                is_viable &= dual.check_families(cutoff)
                bound, entering = self._price_columns(dual)
                if bound < best_bound:
                    best_bound, self._best_dual_values = bound, prices
                if len(entering):
                    break
            if best_bound <= cutoff:
                break
            families, values = self.solution
            if len(entering):
                self.add_columns(entering)
                if bound - values @ candidates.scores[families] > (bound - cutoff) / 10:
                    continue  # Cuts would separate a solution that is about to change.
            gaps.append(best_bound - cutoff)
            is_stalled = gaps[-1] > gaps[-1 - max_stalled_rounds] * (1 - _MIN_RELATIVE_PROGRESS)
            if is_stalled and values.min(initial=1) < 1 - _INTEGRALITY_TOLERANCE:
                break
            if not self._add_violated_cuts(families, values) and not len(entering):
                break
        return best_bound, is_viable

    def build_partitioned(self, is_allowed: Bools) -> tuple[float, _Relaxation | None]:
        """Partition the variables by the current solution; return its bound and its relaxation."""
        candidates = self._candidates
        is_too_large = candidates.variable_count > _MAX_PARTITIONED_VARIABLES
        if is_too_large or self.is_exhausted or not self._primal_values.any():
            return np.inf, None
        members = self._clusters.members[:-1].astype(np.float64)
        weights = (members * (self._dual_values.clip(0) / members.sum(axis=0) ** 2)) @ members.T
        weights += self._cost_unit * self.arc_values
        partition = partition_variables(weights, _MAX_GROUP_SIZE)
        cost = partition.search_cost + 400 * np.count_nonzero(is_allowed)
        if not self._budget.try_spend(cost, RELAXATION_STEP):
            return np.inf, None
        is_kept = partition.check_crossing(self._clusters) & (self._dual_values > 0)
        clusters = self._clusters[is_kept]
        dual = compute_dual_bound(candidates, is_allowed, clusters, self._dual_values[is_kept])
        relaxation = _Relaxation(candidates, self._budget, partition)
        relaxation._add_rows(clusters)
        relaxation._best_dual_values = self._dual_values[is_kept]
        return partition.tighten_bound(candidates, dual)[0], relaxation

    def add_columns(self, families: Ints) -> None:
        """Add one column per family, or with a partition one column per group of `families`."""
        labels = self._labels[self._candidates.children[families]]
        order = np.argsort(labels, kind="stable")
        families, labels = families[order], labels[order]
        is_start = np.diff(labels, prepend=-1) > (0 if self.partition else -1)
        starts = np.flatnonzero(is_start)
        convexity_entries = labels[starts, None] == np.arange(self._group_count)
        cluster_entries = self._compute_entries(self._clusters, families, starts)
        costs = np.add.reduceat(self._costs[families], starts) / self._cost_unit
        columns = self._solver.getNumCol() - self._group_count - 1 + is_start.cumsum()
        self._append_columns(costs, np.hstack([convexity_entries, cluster_entries]))
        self._families = np.append(self._families, families)
        self._columns = np.append(self._columns, columns)

    def _solve_program(self, is_allowed: Bools) -> bool:
        """Update the primal and dual values, or return False if the budget is exhausted."""
        solver, allowed_count = self._solver, np.count_nonzero(is_allowed)
        clusters_per_variable = self._clusters.members.sum() / self._candidates.variable_count
        pricing_cost = (
            _OPERATIONS_PER_SOLVE
            + 20 * len(is_allowed)
            + allowed_count * (40 + clusters_per_variable)
        )
        pricing_cost += self.partition.search_cost + 400 * allowed_count if self.partition else 0
        pivot_cost = _OPERATIONS_PER_PIVOT + solver.getNumNz() + 100 * solver.getNumRow()
        if not self._budget.try_spend(pricing_cost + 20 * pivot_cost, RELAXATION_STEP):
            self.is_exhausted = True
            return False
        max_pivot_count = int(min(20 + self._budget.remaining / pivot_cost, 1e9))
        solver.setOptionValue("simplex_iteration_limit", max_pivot_count)
        solver.run()
        self._budget.spent += max(0, solver.getInfo().simplex_iteration_count - 20) * pivot_cost
        solution = solver.getSolution()
        self._primal_values = np.nan_to_num(solution.col_value)[self._group_count :]
        self._dual_values = -np.nan_to_num(solution.row_dual)[self._group_count :] * self._cost_unit
        return True

    def _price_columns(self, dual: DualBound) -> tuple[float, Ints]:
        """Return the bound at `dual`, and the families of columns that improve on their group."""
        children, costs = self._candidates.children, dual.reduced_costs
        column_costs = np.bincount(self._columns, costs[self._families])
        thresholds = np.full(self._group_count, np.inf)
        groups = self._labels[children[self._families]]
        np.minimum.at(thresholds, groups, column_costs[self._columns])
        thresholds -= _REDUCED_COST_TOLERANCE * self._cost_unit
        if not self.partition:
            improving = np.flatnonzero(costs < thresholds[children])
            entering = select_top_per_group(improving, children, -costs, _MAX_ENTERING_PER_CHILD)
            return dual.value, entering
        bound, selection = self.partition.tighten_bound(self._candidates, dual)
        if not len(selection):
            return bound, selection
        is_improving = np.bincount(self._labels, costs[selection]) < thresholds
        return bound, selection[is_improving[self._labels]]

    def _compute_entries(self, clusters: Clusters, families: Ints, starts: Ints) -> Codes | Bools:
        """Return the coefficients in `clusters` of the columns that begin at `starts`."""
        selected = self._candidates[families]
        entries = clusters.compute_coefficients(selected.children, selected.parents)
        return np.add.reduceat(entries, starts, dtype=np.int64) if self.partition else entries

    def _append_columns(self, costs: Floats, entries: Codes | Bools) -> None:
        bounds = np.zeros(len(costs)), np.full(len(costs), np.inf)
        self._solver.addCols(len(costs), costs, *bounds, *_convert_to_csr(entries))

    def _add_violated_cuts(self, families: Ints, values: Floats) -> bool:
        """Replace inactive constraints by violated ones, and return whether any was found."""
        variable_count, support = self._candidates.variable_count, self._candidates[families]
        self._budget.spent += estimate_separation_cost(support, variable_count)
        cuts = separate_cluster_cuts(support, values, variable_count, 2 * variable_count)
        if not len(cuts):
            return False
        self._inactive_rounds = np.where(self._dual_values > 0, 0, self._inactive_rounds + 1)
        is_kept = self._inactive_rounds <= _MAX_INACTIVE_ROUNDS
        stale_rows = np.flatnonzero(~is_kept).astype(np.int32)
        self._solver.deleteRows(len(stale_rows), self._group_count + stale_rows)
        self._clusters, self._dual_values = self._clusters[is_kept], self._dual_values[is_kept]
        self._inactive_rounds = self._inactive_rounds[is_kept]
        self._best_dual_values = self._best_dual_values[is_kept]
        self._add_rows(cuts)
        return True

    def _add_rows(self, cuts: Clusters) -> None:
        starts = np.flatnonzero(np.diff(self._columns, prepend=-1))
        entries = self._compute_entries(cuts, self._families, starts)
        entry_count, offsets, columns, values = _convert_to_csr(entries.T)
        bounds = np.full(len(cuts), -np.inf), cuts.capacities
        self._solver.addRows(
            len(cuts), *bounds, entry_count, offsets, columns + self._group_count, values
        )
        self._clusters += cuts
        self._inactive_rounds = np.pad(self._inactive_rounds, (0, len(cuts)))
        self._dual_values = np.pad(self._dual_values, (0, len(cuts)))
        self._best_dual_values = np.pad(self._best_dual_values, (0, len(cuts)))
