"""The thresholds and sample sizes of Algorithms 1 to 3, and of their repetition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, comb, prod

from bndegree_reference.graphs import Graph
from bndegree_reference.paper.constants import DEFAULTS, Constants
from bndegree_reference.paper.numbers import (
    Rational,
    ceil_log,
    ceil_sqrt,
    validate_integer,
    validate_rational,
)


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
        τ = cε²/(2^(d+1)·n), with ε in place of ε² in total variation.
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
        stages = ("support_rows", "learning_rows", "test_rows")
        sizes = [validate_integer("rows", size, 1) for size in rows or ()]
        return replace(self, **dict(zip(stages[: len(sizes)], sizes, strict=True)))  # type: ignore[arg-type]


def compute_max_family_size(graph: Graph, arities: Sequence[int]) -> int:
    """Return the size of the largest CPT: 2^(d+1) if the variables are binary."""
    return max(prod(arities[v] for v in (*parents, child)) for child, parents in enumerate(graph))


def validate_epsilon(epsilon: Rational) -> Fraction:
    """Return `epsilon` as a Fraction in (0, 1], or raise ValueError."""
    return validate_rational("epsilon", epsilon, 1, allow_zero=False)


def compute_identity_sample_size(
    cell_count: int, accuracy: Fraction, constants: Constants = DEFAULTS
) -> int:
    """Return m = ⌈M·2^(n/2)/ε²⌉, from line 2 of Algorithm 3."""
    return ceil_sqrt(cell_count * (constants.test_factor / accuracy) ** 2)


def plan_samples(
    arities: Sequence[int],
    family_cells: int,
    epsilon: Rational,
    distance: str = "hellinger",
    constants: Constants = DEFAULTS,
) -> Plan:
    """Return the thresholds and sample sizes of Algorithms 1 to 3.

    Parameters
    ----------
    arities : sequence of int
        The number of states of each variable.
    family_cells : int
        The size of the largest conditional probability table: 2^(d+1) in the paper.
    epsilon : rational number
        The distance ε, in (0, 1].
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan_samples([2, 2], 4, "1/2").test_rows
    72
    """
    n, epsilon = len(arities), validate_epsilon(epsilon)
    c, entry_count = constants.mass_factor, family_cells * n
    if distance == "hellinger":
        accuracy = epsilon**2
        threshold = c * accuracy / entry_count
        beta = 2 * constants.row_error_factor * threshold / n
    elif distance == "tv":
        accuracy = constants.tv_accuracy * epsilon**2
        threshold = c * epsilon / entry_count
        beta = min(threshold / n, constants.tv_row_factor * c * accuracy / entry_count)
    else:
        raise ValueError(f"distance must be hellinger or tv, got {distance!r}")
    k = ceil_log(3 * entry_count / constants.learning_failure)
    logarithm = ceil_log(entry_count / constants.support_failure)
    support_rows = ceil(constants.support_factor * logarithm / threshold)
    learning_rows = ceil(2 * constants.add_k_factor * (max(2, *arities) - 1) * k / beta)
    test_rows = compute_identity_sample_size(prod(arities), accuracy, constants)
    return Plan(
        distance, epsilon, accuracy, threshold, k, beta, support_rows, learning_rows, test_rows
    )


def bound_far_outside_mass(constants: Constants) -> Fraction:
    """Return w ≤ 1 − √(8·tv_accuracy). A P that is far in TV is far on S̃, or has wε outside it."""
    return 1 - Fraction(ceil_sqrt(8 * constants.tv_accuracy * 10**12), 10**6)


def compute_union_bound_sample_size(
    cell_count: int, graph_count: int, plan: Plan, constants: Constants = DEFAULTS
) -> int:
    """Return a test sample size at which one run rejects all of `graph_count` far hypotheses.

    For a tilt s ≤ ½, each is accepted with probability at most exp(κs²D − (2 − θ)·s·mε²), where
    κ = 9/2 + 5s/2. In total variation, the count of rows outside S̃ needs a union bound too.
    """
    if graph_count == 1 or constants.test_cut >= 2:  # From θ = 2 on, no size suffices.
        return plan.test_rows
    exponent = ceil_log(graph_count / constants.failure)
    tilt = Fraction(1, max(2, ceil_sqrt(Fraction(9 * cell_count, 2 * exponent))))
    variance_term = (9 + 5 * tilt) / 2 * tilt**2 * cell_count
    size = (variance_term + exponent) / ((2 - constants.test_cut) * tilt * plan.accuracy)
    outside_mass = bound_far_outside_mass(constants)
    if plan.distance == "tv" and (margin := outside_mass - constants.tv_mass_cut) > 0:
        size = max(size, 2 * outside_mass * exponent / (margin**2 * plan.epsilon))
    return max(plan.test_rows, ceil(size))


def compute_majority_failure(run_count: int, failure: Fraction) -> Fraction:
    """Return the probability that a majority of an odd number of independent runs fails."""
    terms = (
        comb(run_count, j) * failure**j * (1 - failure) ** (run_count - j)
        for j in range(run_count // 2 + 1, run_count + 1)
    )
    return sum(terms, Fraction(0))


def repetitions(delta: Rational, constants: Constants = DEFAULTS) -> int:
    """Return the smallest odd number of runs whose majority fails with probability at most δ.

    Parameters
    ----------
    delta : rational number
        The error probability δ.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    int

    Raises
    ------
    ValueError
        If `delta` is 0, or `constants.failure` is at least 1/2.
    """
    max_failure = validate_rational("delta", delta, 1, allow_zero=False)
    if constants.failure >= Fraction(1, 2):
        raise ValueError(f"constants.failure must be < 1/2, got {constants.failure}")
    run_count = 1
    while compute_majority_failure(run_count, constants.failure) > max_failure:
        run_count += 2
    return run_count
