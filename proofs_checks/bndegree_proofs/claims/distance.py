"""The other inequalities of the distance bound, and the division of α."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np
import sympy

import bndegree_reference as exact
from bndegree_fast.degree import alpha as alpha_division
from bndegree_fast.degree.distance.affinity import bound_affinity_on_frequent_cells
from bndegree_fast.degree.distance.bound import convert_hellinger_bound
from bndegree_fast.inference.estimates import compute_mean_interval
from bndegree_fast.stats.tails import bound_mean, compute_log_tail_bound
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import (
    HALF,
    Counts,
    Masses,
    check_library_bound,
    compute_expectation,
    count_outcomes,
    sum_exactly,
    sum_products,
)
from bndegree_proofs.comparison import Expression, enclose_value
from bndegree_proofs.functions import exp, ln
from bndegree_proofs.parameters import Distribution, Rational, Whole
from bndegree_reference.paper.sampling import enumerate_outcomes

_COMPARED_TAIL_COUNT = 4


def compute_likelihood_ratio(counts: Counts, p: Expression) -> Expression:
    """Return exp(n·KL(p̂ ‖ `p`)) for the frequencies p̂ of `counts`."""
    pairs = zip(counts, p, strict=True)
    return math.prod((Fraction(n, sum(counts)) / mass) ** n for n, mass in pairs if n)


def compute_tail_sides(
    distribution: Iterable[tuple[Fraction, Fraction]], degrees_of_freedom: Fraction
) -> Expression:
    """Pair tails Pr[X >= x] with e^(−x)·(e·x/j)^j, given the (value, probability) pairs of e^X.

    Only the x with the largest e^x·Pr[X >= x] are compared, since they come closest to the bound.
    """
    tail, tails, j = Fraction(0), {}, degrees_of_freedom
    for ratio, probability in sorted(distribution, reverse=True):
        tails[ratio] = tail = tail + probability
    min_ratio = enclose_value(exp(j)).high
    ratios = sorted((x for x in tails if x > min_ratio), key=lambda x: -x * tails[x])
    pairs = []
    for ratio in ratios[:_COMPARED_TAIL_COUNT]:
        x = enclose_value(ln(ratio)).low
        pairs.append((tails[ratio], (sympy.E * ln(ratio) / j) ** j / ratio))
        library_bound = float(compute_log_tail_bound(float(x), float(j)))
        pairs += check_library_bound(compute_log_tail(x, j), library_bound)
    return pairs


def compute_log_tail(x: Expression, j: Fraction) -> Expression:
    """Return ln of e^(−x)·(e·x/j)^j, or 0 unless x > j."""
    return j - x + j * ln(x / j) if x > j else 0


def _compute_kl_sides(p: Masses, samples: int, freedom: Fraction) -> Expression:
    outcomes = enumerate_outcomes(p, samples)
    distribution = ((compute_likelihood_ratio(counts, p), mass) for counts, mass in outcomes)
    return compute_tail_sides(distribution, freedom * (len(p) - 1))


def _compute_mean_sides(p: Masses, samples: int, delta: Fraction, factor: Fraction) -> Expression:
    values = [Fraction(state, len(p) - 1) for state in range(len(p))]

    def is_bound_wrong(counts: Counts) -> bool:
        bound = bound_mean(float(sum_products(counts, values) / samples), samples, float(delta))
        return bool(bound < sum_products(p, values))

    def is_interval_wrong(counts: Counts) -> bool:
        mean = float(sum_products(counts, values) / samples)
        low, high = compute_mean_interval(mean, samples, float(delta))
        return not low <= sum_products(p, values) <= high

    events = (is_bound_wrong, is_interval_wrong)
    return [(compute_expectation(p, samples, event), factor * delta) for event in events]


def _compute_frequent_cell_sides(
    p: Masses, q: Masses, samples: int, delta: Fraction, factor: Fraction
) -> Expression:
    """Let the last state stand for all cells outside A."""
    affinity = enclose_value(1 - exact.hellinger_squared(p, q)).low
    masses = np.array(q[:-1], dtype=np.float64)

    def is_bound_wrong(counts: Counts) -> bool:
        cell_counts = np.array(counts[:-1])
        return (
            bound_affinity_on_frequent_cells(cell_counts, masses, samples, float(delta)) > affinity
        )

    return compute_expectation(p, samples, is_bound_wrong), factor * delta


def _compute_tv_sides(p: Masses, q: Masses, two: Fraction) -> Expression:
    squared_hellinger = exact.hellinger_squared(p, q)
    h = Fraction(math.sqrt(max(enclose_value(squared_hellinger).low, 0)))
    return [
        (exact.total_variation(p, q) ** 2, squared_hellinger * (two - squared_hellinger)),
        *check_library_bound(h**2 * (2 - h**2), convert_hellinger_bound(float(h), "tv") ** 2),
    ]


def _name_weights(variable: str, prefix: str = "") -> dict[str, tuple[str, Fraction]]:
    """Map a claim constant for each weight in `variable` to its library name and its value."""
    weights: Mapping[Any, Fraction] = getattr(alpha_division, variable)
    labels = {
        str(key or "all").replace(" ", "_").replace("-", "_"): x for key, x in weights.items()
    }
    return {prefix + label: (f"{variable}_{label}", weight) for label, weight in labels.items()}


_WEIGHT_GROUPS = (
    _name_weights("TEST_ALPHA_WEIGHTS"),
    {"whole_table": ("FULL_SET_ALPHA_WEIGHT", alpha_division.FULL_SET_ALPHA_WEIGHT)},
    _name_weights("NODE_ALPHA_WEIGHTS", "against_"),
    _name_weights("QUERY_ALPHA_WEIGHTS"),
    _name_weights("DISTANCE_ALPHA_WEIGHTS"),
    _name_weights("PROMISE_ALPHA_WEIGHTS", "promise_"),
    _name_weights("MISFIT_ALPHA_WEIGHTS", "misfit_"),
    _name_weights("WIDE_ALPHA_WEIGHTS", "wide_"),
)
ALPHA_WEIGHT_NAMES = {name: x for group in _WEIGHT_GROUPS for name, (x, _) in group.items()}
"""The library's name of each constant of the claim on the division of α."""


def _compute_weight_sides(alpha: Fraction, constants: SimpleNamespace) -> Expression:
    """Disjoint failure events attain the union bound."""
    weights = vars(constants)
    totals = [(alpha * sum(weights[name] for name in group), alpha) for group in _WEIGHT_GROUPS]
    return [*totals, *((0, alpha * weight) for weight in weights.values())]


def _compute_scan_sides(probabilities: Masses, factor: Fraction) -> Expression:
    """Read bit 0 of an outcome as a rejection of the true degree, and bits 1, 2 as wrong bounds."""
    rejection, *bound_failures = (
        sum_exactly(mass for outcome, mass in enumerate(probabilities) if outcome >> bit & 1)
        for bit in range(3)
    )
    return 1 - probabilities[0], factor * max(rejection, 2 * max(bound_failures))


SAMPLE_SIZE = Whole(1, 2000, reach=30)
FAILURE_PROBABILITY = Rational("1e-9", 1, "[)")

CLAIMS = [
    Claim(
        "multinomial-kl",
        "Take independent multinomial samples with f free parameters in all, and j ≥ {freedom*}f. "
        "Then Σ n·KL(p̂ ‖ p) reaches x > j with probability at most e^(−x)·(e·x/j)^j.",
        location="The witness test and the distance bound",
        parameters={"p": Distribution(2, 6, reach=4), "samples": SAMPLE_SIZE},
        constants={"freedom": 1},
        sides=_compute_kl_sides,
        size=count_outcomes,
        cost=3,
        wrong={"freedom": HALF**2},
        depends=("agrawal-moment",),
    ),
    Claim(
        "bounded-mean",
        "For n independent values in [0, 1] with mean x̄, the u > x̄ with n·KL(x̄ ‖ u) = ln(1/δ) "
        "is below their expectation with probability at most {factor*}δ.",
        location="The distance bound",
        parameters={"p": Distribution(2, 3), "samples": SAMPLE_SIZE, "delta": FAILURE_PROBABILITY},
        constants={"factor": 1},
        sides=_compute_mean_sides,
        size=count_outcomes,
        cost=2,
        wrong={"factor": HALF},
    ),
    Claim(
        "well-filled-bound",
        "Fix a set A of j cells, draw M samples, and let x be the quantile of `multinomial-kl`. "
        "Except with probability {factor*}δ, Σ √(PQ) ≥ √Q(A)·cos(θ + arccos e^(−x/2M)), where θ is "
        "the angle between √Q on A and √P̂.",
        location="The distance bound",
        parameters={
            "p": Distribution(2, 4),
            "q": Distribution(like="p"),
            "samples": SAMPLE_SIZE,
            "delta": FAILURE_PROBABILITY,
        },
        constants={"factor": 1},
        sides=_compute_frequent_cell_sides,
        size=count_outcomes,
        cost=3,
        hard=({"p": "1/2,1/2", "q": "1,0", "samples": 2, "delta": "31/32"},),
        wrong={"factor": "1/50"},
        depends=("multinomial-kl",),
    ),
    Claim(
        "hellinger-to-tv",
        "If H ≤ h ≤ 1, then TV ≤ h·√({two} − h²).",
        location="The distance bound",
        parameters={"p": Distribution(2, 4), "q": Distribution(like="p")},
        constants={"two": 2},
        sides=_compute_tv_sides,
        cost=3,
        wrong={"two": "19/10"},
    ),
    Claim(
        "alpha-shares",
        "In each division of α, the Bonferroni weights are positive and sum to at most 1. So the "
        "smallest ratio of a p-value to its weight is a p-value, and bounds that each fail with "
        "their part of α all hold except with probability α.",
        location="The decision of the degree test",
        parameters={"alpha": Rational(0, 1)},
        constants={name: x for group in _WEIGHT_GROUPS for name, (_, x) in group.items()},
        sides=_compute_weight_sides,
        wrong={"witness": 1},
    ),
    Claim(
        "scan-coverage",
        "The first d that is not rejected exceeds the true in-degree with probability at most α. "
        "With α divided among the networks, all distance bounds hold except with probability α. "
        "Both statements hold together except with probability {factor*}α.",
        location="The scan over d",
        parameters={"probabilities": Distribution(8, 8)},
        constants={"factor": 2},
        given=lambda probabilities: len(probabilities) == 8,
        sides=_compute_scan_sides,
        hard=({"probabilities": "0,1/2,1/4,0,1/4,0,0,0"},),
        wrong={"factor": 1},
        depends=("alpha-shares",),
    ),
]
