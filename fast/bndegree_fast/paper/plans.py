"""The thresholds and sample sizes that follow from given constants, in exact arithmetic."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from bndegree_fast.constants import (
    CELL_CONSTANT_AT_ZERO,
    CELL_CONSTANT_SLOPE,
    PAPER_CONSTANTS,
    PaperConstants,
)
from bndegree_fast.errors import InputError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.paper.rationals import bound_sqrt, ceil_log, ceil_sqrt, compute_log

STAGES = ("support_rows", "learning_rows", "test_rows")
_MAX_RUN_COUNT = 1 << 50


@dataclass(frozen=True)
class Plan:
    """The parameters of one run of Algorithm 3.

    Attributes
    ----------
    distance : {"hellinger", "tv"}
    epsilon : Fraction
    accuracy : Fraction
        The identity tester's ε².
    threshold : Fraction
        The mass threshold τ.
    k : int
        The smoothing parameter K.
    beta : Fraction
        Each CPT row π with a kept state is learned to χ² ≤ β/P(π).
    support_rows, learning_rows : int
        The sample sizes of Algorithms 1 and 2.
    test_rows : int
        The mean of the Poisson size of the test sample.
    """

    distance: str
    epsilon: Fraction
    accuracy: Fraction
    threshold: Fraction
    k: int
    beta: Fraction
    support_rows: int
    learning_rows: int
    test_rows: int

    def with_rows(self, rows: Sequence[int] | None) -> Plan:
        """Return a copy in which `rows` replaces the first sample sizes. It has no guarantee."""
        return replace(self, **dict(zip(STAGES, rows or (), strict=False)))  # type: ignore[arg-type]


@dataclass(frozen=True)
class TestingProblem:
    """The size of a test of `graph_count` graphs whose CPTs have at most `family_size` entries."""

    __test__ = False  # Not a pytest class.

    arities: tuple[int, ...]
    family_size: int
    epsilon: Fraction
    distance: str = "hellinger"
    graph_count: int = 1

    @property
    def cell_count(self) -> int:
        """D, the number of cells."""
        return math.prod(self.arities)

    @property
    def entry_count(self) -> int:
        """F = W·n, a bound on the number of CPT entries."""
        return self.family_size * len(self.arities)

    @property
    def max_arity(self) -> int:
        """The largest number of states, and at least 2."""
        return max(2, *self.arities)


def compute_max_family_size(graph: Graph, arities: Sequence[int]) -> int:
    """Return the size of the largest CPT: 2^(d+1) if the variables are binary."""
    return max(math.prod(arities[v] for v in (*graph[child], child)) for child in range(len(graph)))


def compute_identity_sample_size(
    cell_count: int, accuracy: Fraction, constants: PaperConstants = PAPER_CONSTANTS
) -> int:
    """Return m = ⌈M·√`cell_count`/ε²⌉, from line 2 of Algorithm 3."""
    return ceil_sqrt(cell_count * constants.test_factor**2 / accuracy**2)


def plan_samples(
    arities: Sequence[int],
    family_size: int,
    epsilon: Fraction,
    distance: str = "hellinger",
    constants: PaperConstants = PAPER_CONSTANTS,
) -> Plan:
    """Return the plan for one graph. `family_size` stands for 2^(d+1)."""
    n = len(arities)
    entry_count = family_size * n
    entry_mass = constants.mass_factor / entry_count
    if distance == "tv":
        accuracy, threshold = constants.tv_accuracy * epsilon**2, entry_mass * epsilon
        beta = min(threshold / n, constants.tv_row_factor * entry_mass * accuracy)
    else:
        accuracy, threshold = epsilon**2, entry_mass * epsilon**2
        beta = 2 * constants.row_error_factor * threshold / n
    k = ceil_log(3 * entry_count / constants.learning_failure)
    support_count = constants.support_factor * ceil_log(entry_count / constants.support_failure)
    return Plan(
        distance,
        epsilon,
        accuracy,
        threshold,
        k,
        beta,
        support_rows=math.ceil(support_count / threshold),
        learning_rows=math.ceil(2 * constants.add_k_factor * (max(2, *arities) - 1) * k / beta),
        test_rows=compute_identity_sample_size(math.prod(arities), accuracy, constants),
    )


def choose_tilt(cell_count: int, exponent: Fraction | int) -> Fraction:
    """Return a tilt s ≤ ½ that nearly minimizes the sample for a tail of exp(−`exponent`)."""
    return Fraction(1, max(2, ceil_sqrt(Fraction(9 * cell_count, 2 * exponent))))


def bound_far_outside_mass(constants: PaperConstants) -> Fraction:
    """Return w ≤ 1 − √(8·tv_accuracy). A P that is far in TV is far on S̃, or has wε outside it."""
    return 1 - bound_sqrt(8 * constants.tv_accuracy)


def plan_shared_samples(problem: TestingProblem, constants: PaperConstants) -> Plan:
    """Return the plan whose test sample also covers the union bound over all graphs.

    See `all-dags-tester`.
    """
    plan = plan_samples(
        problem.arities, problem.family_size, problem.epsilon, problem.distance, constants
    )
    if problem.graph_count == 1 or constants.test_cut >= 2:  # From θ = 2 on, no size suffices.
        return plan
    exponent = ceil_log(problem.graph_count / constants.failure)
    tilt = choose_tilt(problem.cell_count, exponent)
    variance_term = (CELL_CONSTANT_AT_ZERO + CELL_CONSTANT_SLOPE * tilt) * tilt**2
    size = (variance_term * problem.cell_count + exponent) / ((2 - constants.test_cut) * tilt)
    size /= plan.accuracy
    outside_mass = bound_far_outside_mass(constants)
    if plan.distance == "tv" and (margin := outside_mass - constants.tv_mass_cut) > 0:
        size = max(size, 2 * outside_mass * exponent / (margin**2 * plan.epsilon))
    return replace(plan, test_rows=max(plan.test_rows, math.ceil(size)))


def compute_run_count(delta: Fraction, failure: Fraction) -> int:
    """Return the smallest odd number of runs whose majority fails with probability <= `delta`."""
    if delta <= 0 or 2 * failure >= 1:
        raise InputError(
            f"delta must be > 0 and constants.failure must be < 1/2, got delta={delta}, "
            f"failure={failure}"
        )
    halves = range(_MAX_RUN_COUNT)
    return 2 * bisect_left(halves, True, key=lambda h: _is_majority_reliable(h, failure, delta)) + 1


def _is_majority_reliable(half: int, failure: Fraction, delta: Fraction) -> bool:
    """Return whether more than `half` of 2·`half` + 1 runs fail with probability <= `delta`."""
    run_count, odds = 2 * half + 1, failure / (1 - failure)
    log_coefficient = math.lgamma(run_count + 1) - math.lgamma(half + 1) - math.lgamma(half + 2)
    log_first = log_coefficient + (half + 1) * compute_log(odds)
    log_first += run_count * compute_log(1 - failure)
    # The ratio of consecutive terms is below `odds`, so the series can be truncated.
    offsets = np.arange(min(half, math.ceil(-50 / compute_log(odds))))
    ratios = float(odds) * (half - offsets) / (half + 2 + offsets)
    excess = log_first + math.log1p(np.cumprod(ratios).sum()) - compute_log(delta)
    if abs(excess) > 1e-9 + 1e-14 * abs(log_first) or half > 1000:
        return excess < -1e-14 * abs(log_first)
    tail = sum(math.comb(run_count, j) * odds**j for j in range(half + 1, run_count + 1))
    return tail * (1 - failure) ** run_count <= delta
