"""Exact verification of the side conditions under which a run of Algorithm 3 meets its error.

They are `is_sufficient_test_plan` of the Coq model. Floats only propose the witnesses.
"""

from fractions import Fraction

from bndegree_fast.constants import (
    CELL_CONSTANT_AT_ZERO,
    CELL_CONSTANT_SLOPE,
    CELL_MAX_TILT,
    PAPER_CONSTANTS,
    PaperConstants,
)
from bndegree_fast.paper.plans import Plan, TestingProblem, bound_far_outside_mass
from bndegree_fast.paper.rationals import bound_exp, bound_log, bound_sqrt
from bndegree_fast.stats.rounding import round_down, round_up

_ONE = Fraction(1)


def bound_run_error(problem: TestingProblem, plan: Plan, constants: PaperConstants) -> Fraction:
    """Return a bound on both error probabilities of one run, or 1 if a side condition fails.

    See `all-dags-tester`.
    """
    rates = constants.support_failure, constants.learning_failure
    if min(constants.cell_floor, *rates) <= 0 or constants.light_weight < 0:
        return _ONE
    if not _is_learner_sufficient(problem, plan, constants):
        return _ONE
    tilt, ratio = find_witnesses(problem, plan, constants)
    false_acceptance = _bound_false_acceptance(problem, plan, constants, tilt)
    return min(max(false_acceptance, _bound_false_rejection(problem, plan, constants, ratio)), _ONE)


def find_witnesses(
    problem: TestingProblem, plan: Plan, constants: PaperConstants
) -> tuple[Fraction, Fraction]:
    """Return a nearly optimal tilt s, and a nearly smallest r with a ≤ r²·f."""
    weight = constants.light_weight
    # The minimizer of (9/2 + 5s/2)·s² − slope·s.
    slope = (
        max(2 - constants.test_cut, Fraction(0))
        * plan.test_rows
        * plan.accuracy
        / problem.cell_count
    )
    tilt = min(2 * slope / (9 + bound_sqrt(81 + 30 * slope)), CELL_MAX_TILT)
    if weight > 1 and not _is_tilt_admissible(tilt, weight):
        # The positive root of (1 − s)·(1 + λs + (λs)²/2) = 1, from below.
        root = bound_sqrt((2 - weight) ** 2 + 8 * (weight - 1))
        tilt = 4 * (weight - 1) / (weight * (2 - weight + root))
    squared_ratio = bound_learner_error(problem, plan) / constants.cell_floor
    return Fraction(round_down(tilt, 12)), bound_sqrt(squared_ratio)


def bound_learner_error(problem: TestingProblem, plan: Plan) -> Fraction:
    """Return a, such that Algorithm 2 reaches χ² ≤ a·`plan.accuracy` on its support."""
    n = len(problem.arities)
    if plan.distance == "tv":
        error = (bound_exp(_ONE) - 1) * plan.beta
    else:
        growth = plan.beta / (2 * plan.threshold)
        power = Fraction(round_up((1 + growth) ** n, 30))
        error = (power - 1) / (growth * n) * (8 + 2 * growth) * plan.threshold
    return error * problem.entry_count / plan.accuracy


def _is_tilt_admissible(tilt: Fraction, weight: Fraction) -> bool:
    """Return whether light cells with the weight λ satisfy the cell inequality at `tilt`."""
    product = weight * tilt
    return 0 < tilt <= CELL_MAX_TILT and (1 - tilt) * (1 + product + product**2 / 2) >= 1


def _is_learner_sufficient(problem: TestingProblem, plan: Plan, constants: PaperConstants) -> bool:
    n, entry_count, proved = len(problem.arities), problem.entry_count, PAPER_CONSTANTS
    support_count = proved.support_factor * bound_log(entry_count / constants.support_failure)
    learning_count = 2 * proved.add_k_factor * (problem.max_arity - 1) * plan.k
    if plan.distance == "tv":
        is_row_error_valid = plan.beta <= plan.threshold / n
    else:
        is_row_error_valid = n == 1 or 4 * plan.k <= plan.learning_rows * plan.threshold
    return (
        is_row_error_valid
        and plan.k >= bound_log(3 * entry_count / constants.learning_failure)
        and plan.support_rows * plan.threshold >= support_count
        and plan.learning_rows * plan.beta >= learning_count
    )


def _bound_false_acceptance(
    problem: TestingProblem, plan: Plan, constants: PaperConstants, tilt: Fraction
) -> Fraction:
    if not _is_tilt_admissible(tilt, constants.light_weight):
        return _ONE
    exponent = (CELL_CONSTANT_AT_ZERO + CELL_CONSTANT_SLOPE * tilt) * tilt**2 * problem.cell_count
    exponent -= (2 - constants.test_cut) * tilt * plan.test_rows * plan.accuracy
    if plan.distance == "tv":
        outside_mass, limit = bound_far_outside_mass(constants), constants.tv_mass_cut
        if not 0 < limit <= outside_mass:
            return _ONE
        mean = plan.test_rows * plan.epsilon
        exponent = max(exponent, -mean * (outside_mass - limit) ** 2 / (2 * outside_mass))
    return bound_exp(min(exponent + bound_log(Fraction(problem.graph_count)), Fraction(0)))


def _bound_false_rejection(
    problem: TestingProblem, plan: Plan, constants: PaperConstants, ratio: Fraction
) -> Fraction:
    weight, chi2_error = constants.light_weight, bound_learner_error(problem, plan)
    outside_mass = 4 * problem.entry_count * plan.threshold
    error = constants.support_failure + constants.learning_failure
    mean = chi2_error + (1 + weight / 2) ** 2 * constants.cell_floor
    if plan.distance == "tv":
        if (limit := constants.tv_mass_cut * plan.epsilon) < outside_mass:
            return _ONE
        error += bound_exp(-plan.test_rows * (limit - outside_mass) ** 2 / (limit + outside_mass))
    else:
        mean += weight * outside_mass / plan.accuracy
    if mean >= constants.test_cut or chi2_error > ratio**2 * constants.cell_floor:
        return _ONE
    scale, root = plan.test_rows * plan.accuracy, bound_sqrt(problem.cell_count)
    variance = 2 * (1 + ratio) ** 2 * problem.cell_count
    variance += scale * (4 * chi2_error * (1 + ratio * root) + weight * mean)
    return error + variance / (variance + (scale * (constants.test_cut - mean)) ** 2)
