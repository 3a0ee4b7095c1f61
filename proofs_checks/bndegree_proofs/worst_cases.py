"""The tightest constant that one instance allows, for bounds that are not linear in it."""

import math
from bisect import bisect_left
from fractions import Fraction

import sympy

import bndegree_reference as exact
from bndegree_fast.constants import CELL_MAX_TILT, PAPER_CONSTANTS
from bndegree_proofs.claims.identity import compute_tester_error, compute_tester_failure
from bndegree_proofs.claims.networks import compute_mass_unit
from bndegree_proofs.comparison import Expression, compare_sides, enclose_value
from bndegree_proofs.functions import ln, sqrt
from bndegree_proofs.series import (
    enclose_log_binomial_tail,
    enclose_log_majority_failure,
    enclose_log_moment,
)
from bndegree_reference import Network
from bndegree_reference.paper.numbers import ceil_log

_MAX_TESTER_ROW_COUNT = 16


def find_support_factor(rarity: int, families: int) -> Fraction:
    """Return a factor at which a family of mass τ = 1/`rarity` still reaches 2τ too often."""
    failure = PAPER_CONSTANTS.support_failure / families
    logarithm, log_failure = ceil_log(1 / failure), enclose_value(ln(failure)).high
    for mean_count in range(3 * logarithm, 0, -1):
        tail = enclose_log_binomial_tail(mean_count * rarity, Fraction(1, rarity), 2 * mean_count)
        if tail.low > log_failure:
            return Fraction(mean_count, logarithm)
    return Fraction(0)


def compute_omitted_mass_factor(p: Network, threshold: Fraction) -> Fraction:
    """Return P(not S̃)/(cε²) for the smallest S̃ that Lemma 4.2 allows."""
    support = exact.positive_families(exact.mass_shift(p, exact.support(p, 4 * threshold)))
    return Fraction(1 - exact.support_mass(p, support)) / compute_mass_unit(p, threshold)


def find_lower_bound_divisor(half: int, epsilon: Fraction) -> Fraction:
    """Return 2^(n/2)/(ε·m) for the smallest m at which the Bayes risk is below ε."""
    rare = 2 * epsilon / 2**half

    def is_risk_below_epsilon(sample_size: int) -> bool:
        risk = exact.hidden_point_risk(2 * half, rare, sample_size)
        return compare_sides(epsilon, risk).is_violated

    sample_size = bisect_left(range(math.ceil(4 / rare)), True, key=is_risk_below_epsilon)
    return Fraction(2**half, sample_size) / epsilon


def find_tester_factor(p: int, q: int, epsilon: Fraction) -> Expression:
    """Return m·ε²/√D for the largest m at which the tester on one bit still errs too often."""
    constants = exact.Constants()
    for row_count in range(_MAX_TESTER_ROW_COUNT, 0, -1):
        if (error := compute_tester_error(p, q, epsilon, row_count, constants)) is None:
            break
        if compare_sides(error, compute_tester_failure(constants)).is_violated:
            return row_count * epsilon**2 / sqrt(2)
    return 0


def compute_runs_per_log(half: int) -> Fraction:
    """Bound R/ln(1/δ) below, where δ is the failure probability of R = 2·`half` + 1 runs."""
    run_count = 2 * half + 1
    log_failure = enclose_log_majority_failure(run_count, PAPER_CONSTANTS.failure)
    return -run_count / Fraction(log_failure.low)


def compute_cell_constant(root_mean: Fraction, root_expected: Fraction) -> Fraction:
    """Bound below the a(s) that the cell inequality needs at the largest tilt."""
    s = CELL_MAX_TILT
    log_moment = Fraction(enclose_log_moment(root_mean**2, root_expected**2, s).low)
    return max((log_moment + s * (root_mean - root_expected) ** 2) / s**2, Fraction(0))


def compute_dag_exponent(n: int, d: int) -> Fraction:
    """Bound ln(number of DAGs)/(d·n·ln n) below."""
    log_count = sympy.log(exact.count_dags(n, d), evaluate=False)
    return Fraction(enclose_value(log_count / (d * n * ln(n))).low)
