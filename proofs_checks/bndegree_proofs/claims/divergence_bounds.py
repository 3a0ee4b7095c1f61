"""Confidence bounds on the divergence from a class, and on the distance under an assumed degree."""

import math
from fractions import Fraction

import bndegree_reference as exact
from bndegree_fast.degree.distance.affinity import bound_affinity_under_promise
from bndegree_fast.degree.misfit import bound_renyi_divergence
from bndegree_fast.stats.tails import bound_mean
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import Counts, Masses, compute_expectation, count_outcomes
from bndegree_proofs.claims.distance import (
    FAILURE_PROBABILITY,
    SAMPLE_SIZE,
    compute_likelihood_ratio,
)
from bndegree_proofs.comparison import Expression, enclose_value
from bndegree_proofs.functions import ln
from bndegree_proofs.parameters import Distribution
from bndegree_reference.paper.sampling import enumerate_outcomes


def _compute_log(value: Fraction) -> float:
    return math.log(value.numerator) - math.log(value.denominator)


def _compute_misfit_sides(
    p: Masses, q: Masses, samples: int, delta: Fraction, two: Fraction
) -> Expression:
    """Take the class {Q}, and the exact p-value of the most powerful test against P."""
    divergence = enclose_value(ln(1 + exact.chi2(p, q))).high
    q_masses = dict(enumerate_outcomes(q, samples))
    outcomes = sorted(enumerate_outcomes(p, samples), key=lambda x: q_masses[x[0]] / x[1])
    p_value = failure = Fraction(0)
    for counts, mass in outcomes:
        p_value += q_masses[counts]
        # The library's bound has the factor 2, so a power of δ gives it the factor `two`.
        bound = bound_renyi_divergence(
            _compute_log(p_value), samples, float(delta) ** float(two / 2)
        )
        failure += mass * (bound > divergence)
    return failure, delta


def _compute_promise_sides(
    p: Masses, q: Masses, samples: int, delta: Fraction, two: Fraction
) -> Expression:
    """Take one variable, whose last state lies outside S, and divide δ between the two events."""
    if not (inside_mass := sum(q[:-1])):
        return []
    hypothesis = [mass / inside_mass for mass in q[:-1]]
    affinity = enclose_value(1 - exact.hellinger_squared(p, [*hypothesis, 0])).high

    def is_bound_wrong(counts: Counts) -> bool:
        log_ratio = -_compute_log(Fraction(compute_likelihood_ratio(counts[:-1], hypothesis)))
        outside_mass = bound_mean(counts[-1] / samples, samples, float(delta / 2))
        scaled_ratio = log_ratio * float(2 / two)
        bound = bound_affinity_under_promise(scaled_ratio, samples, outside_mass, float(delta / 2))
        return bool(bound > affinity)

    return compute_expectation(p, samples, is_bound_wrong), delta


_PARAMETERS = {
    "p": Distribution(2, 4, reach=3),
    "q": Distribution(like="p", positive=True),
    "samples": SAMPLE_SIZE,
    "delta": FAILURE_PROBABILITY,
}

CLAIMS = [
    Claim(
        "misfit-lower-bound",
        "Let p be a p-value of m samples that is valid for every Q of a class, and draw the "
        "samples from any P. Except with probability δ, every Q of the class has "
        "ln(1 + χ²(P, Q)) ≥ (ln(1/p) − {two*}ln(1/δ))/m. (The search takes a class of one Q.)",
        location="The lower bound on χ²",
        parameters=_PARAMETERS,
        constants={"two": 2},
        sides=_compute_misfit_sides,
        size=lambda q, samples: count_outcomes(q, samples),
        cost=3,
        wrong={"two": "1/2"},
    ),
    Claim(
        "promise-bound",
        "Assume that P has in-degree at most k, fix Q with support S, and draw m samples. Let r be "
        "ln Q of the samples in S less a bound on their log-likelihood at in-degree k, and let u "
        "bound P(not S) except with probability δ′. Except with probability δ + δ′, "
        "1 − H²(P, Q) ≥ exp((ln δ + r/{two})/m) − u. (The search takes one variable.)",
        location="The distance bound under an assumed in-degree",
        parameters={**_PARAMETERS, "p": Distribution(3, 4, reach=3)},
        constants={"two": 2},
        sides=_compute_promise_sides,
        size=count_outcomes,
        cost=3,
        wrong={"two": 100},
        depends=("bounded-mean",),
    ),
]
