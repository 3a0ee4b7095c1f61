"""The cell inequalities, on which every "accept" verdict rests: uniform, refined and weighted."""

from fractions import Fraction

import numpy as np

from bndegree_fast.constants import (
    CELL_CONSTANT_AT_ZERO,
    CELL_CONSTANT_SLOPE,
    CELL_MAX_TILT,
    MGF_CORRECTION_INTERCEPT,
    MGF_CORRECTION_SLOPE,
)
from bndegree_fast.degree.distance.affinity import bound_poisson_affinity
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import check_library_bound
from bndegree_proofs.comparison import Expression, Interval
from bndegree_proofs.functions import ln
from bndegree_proofs.parameters import Rational
from bndegree_proofs.series import enclose_log_moment


def _compute_cell_sides(
    root_mean: Fraction, root_expected: Fraction, tilt: Fraction, at_zero: Fraction, slope: Fraction
) -> Expression:
    bound = (at_zero + slope * tilt) * tilt**2 - tilt * (root_mean - root_expected) ** 2
    return enclose_log_moment(root_mean**2, root_expected**2, tilt), bound


def _compute_refined_sides(
    root_mean: Fraction, root_expected: Fraction, tilt: Fraction, at_zero: Fraction, slope: Fraction
) -> Expression:
    factor = 1 + (at_zero + slope * tilt) * tilt / root_expected**2
    return _compute_cell_sides(root_mean, root_expected, tilt, factor, Fraction(0))


def _compute_weighted_sides(
    root_mean: Fraction,
    root_expected: Fraction,
    tilt: Fraction,
    weight: Fraction,
    at_zero: Fraction,
    slope: Fraction,
) -> Expression:
    """Bound ln E exp(−s·Y) for Y = t³·N(N − 1)/ν − 2t·N."""
    mean, expected = root_mean**2, root_expected**2
    moment = enclose_log_moment(mean, expected / weight**2, tilt * weight)
    shift = tilt * expected / weight
    linear_term = tilt * (2 * root_mean * root_expected - weight * mean)
    correction = 1 + (at_zero + slope * tilt) * tilt * weight**3 / expected
    bound = correction * (tilt * weight) ** 2 + linear_term
    return [
        (Interval(moment.low + shift, moment.high + shift), bound),
        *_check_library_affinity(round(mean), expected, tilt, weight),
    ]


def _check_library_affinity(
    count: int, expected: Fraction, tilt: Fraction, weight: Fraction
) -> Expression:
    """Compare the library's bound from one cell with the statement's, for λ = 2ν and δ = 1/20."""
    rate, delta = 2 * expected, Fraction(1, 20)
    cost = weight**2 * (
        1 + (MGF_CORRECTION_INTERCEPT + MGF_CORRECTION_SLOPE * tilt) * tilt * weight**3 / expected
    )
    statistic = 2 * weight * count - weight**3 * count * (count - 1) / expected
    bound = (statistic + rate * weight - tilt * cost - ln(1 / delta) / tilt) / (2 * rate)
    library_bound = bound_poisson_affinity(
        np.array([count]),
        np.array([float(expected)]),
        np.array([float(weight)]),
        rate=float(rate),
        tilt=float(tilt),
        mean_weight=float(weight),
        effective_cells=float(cost),
        delta=float(delta),
    )
    return check_library_bound(library_bound, bound)


_CELL_PARAMETERS = {
    "root_mean": Rational(0, 100, reach=6),
    "root_expected": Rational(0, 100, "(]", reach=6),
    "tilt": Rational(0, CELL_MAX_TILT, "(]"),
}
# For tiny ν and small s, the tightest mean is near 3s.
_UNIFORM_SEEDS = (
    {"root_mean": "0.0173", "root_expected": "1e-6", "tilt": "1e-4"},
    {"root_mean": "1.278", "root_expected": "1e-6", "tilt": CELL_MAX_TILT},
)
# The refined form is tightest where ν is near 2s and μ near 4s.
_REFINED_SEED = {"root_mean": "0.0198", "root_expected": "0.015", "tilt": "1e-4"}
CELL_CONSTANTS = {"at_zero": CELL_CONSTANT_AT_ZERO, "slope": CELL_CONSTANT_SLOPE}
_MGF_CORRECTION = {"at_zero": MGF_CORRECTION_INTERCEPT, "slope": MGF_CORRECTION_SLOPE}

CLAIMS = [
    Claim(
        "cell-inequality",
        f"For N ~ Poisson(μ), ν > 0, Z = ((N − ν)² − N)/ν and 0 < s ≤ {CELL_MAX_TILT}, "
        "ln E exp(−s·Z) ≤ a(s)·s² − s·(√μ − √ν)², where a(s) = {at_zero} + {slope*}s. (The search "
        "takes √μ and √ν.)",
        location="This library's form of the subroutine in line 3 of Algorithm 3",
        parameters=_CELL_PARAMETERS,
        constants=CELL_CONSTANTS,
        sides=_compute_cell_sides,
        hard=_UNIFORM_SEEDS,
        wrong={"at_zero": 2},
    ),
    Claim(
        "refined-cell-inequality",
        "The cell inequality also holds with 1 + k·s/ν in place of a(s), where "
        "k = {at_zero} + {slope*}s. (The search takes √μ and √ν.)",
        location="The distance bound",
        parameters=_CELL_PARAMETERS,
        constants=_MGF_CORRECTION,
        sides=_compute_refined_sides,
        hard=(_REFINED_SEED,),
        wrong={"at_zero": Fraction(3, 5)},
    ),
    Claim(
        "affinity-bound",
        "Fix weights t in [0, 1], which are 0 where Q is, and a tilt s in "
        f"(0, {CELL_MAX_TILT}], and draw Poisson(λ) samples; let ν = λ·Q(x) and "
        "k = {at_zero} + {slope*}s. Except with probability δ, 2λ·Σ √(PQ) ≥ "
        "Σ (2t·N − t³·N(N − 1)/ν) + λ·E_P[t] − s·Σ t²(1 + k·s·t³/ν) − ln(1/δ)/s. (The search takes "
        "the moment generating function of one cell.)",
        location="The distance bound",
        parameters={**_CELL_PARAMETERS, "weight": Rational(0, 1, "(]")},
        constants=_MGF_CORRECTION,
        sides=_compute_weighted_sides,
        hard=({**_REFINED_SEED, "weight": 1},),
        wrong={"at_zero": Fraction(3, 5)},
        depends=("refined-cell-inequality",),
    ),
]
