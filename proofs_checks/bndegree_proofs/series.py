"""Enclosures, in ball arithmetic, of sums that are too long for exact rational arithmetic."""

import math
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from bndegree_proofs.comparison import Interval
from bndegree_reference.paper.numbers import ceil_log, set_precision

_PRECISION_BITS = 200
_NEGLIGIBLE_BITS = 120
_NEGLIGIBLE_LOG = 30


def _convert_to_ball(value: Fraction) -> Any:
    return arb(fmpq(value.numerator, value.denominator))


def _convert_to_interval(ball: Any) -> Interval:
    ends = (end.man_exp() for end in (ball.lower(), ball.upper()))
    return Interval(*(int(mantissa) * Fraction(2) ** int(exponent) for mantissa, exponent in ends))


def _enclose_up_to(upper_bound: Any) -> Any:
    """Return a ball that contains [0, `upper_bound`]."""
    return arb(0).union(upper_bound)


def enclose_log_moment(mean: Fraction, expected: Fraction, tilt: Fraction) -> Interval:
    """Enclose ln E exp(−s·Z) of one cell, for N ~ Poisson(`mean`), ν = `expected`, s = `tilt`."""
    with set_precision(_PRECISION_BITS):
        mu, nu, s = map(_convert_to_ball, (mean, expected, tilt))
        ratio, decay = mu * (2 * s).exp(), (-2 * s / nu).exp()
        term, total, n = arb(1), arb(0), 0
        while True:
            total, n = total + term, n + 1
            term, ratio = term * ratio / n, ratio * decay
            # From here each term is below half of its predecessor, so the rest is below 2·term.
            if 2 * ratio <= n and term * 2**_NEGLIGIBLE_BITS <= total:
                break
        # The bound on the remainder is enlarged, because `term` may be too small for a Fraction.
        remainder = _enclose_up_to(2 * total / 2**_NEGLIGIBLE_BITS)
        return _convert_to_interval((total + remainder).log() - mu - s * nu)


def _enclose_binomial_mass(trial_count: int, count: int, p: Fraction) -> Any:
    log_coefficient = (
        arb(trial_count + 1).lgamma()
        - arb(count + 1).lgamma()
        - arb(trial_count - count + 1).lgamma()
    )
    powers = _convert_to_ball(p) ** count * _convert_to_ball(1 - p) ** (trial_count - count)
    return log_coefficient.exp() * powers


def enclose_log_binomial_tail(trial_count: int, p: Fraction, min_count: int) -> Interval:
    """Enclose ln Pr[Binomial(`trial_count`, `p`) >= `min_count`], for 0 < `p` < 1."""
    with set_precision(_PRECISION_BITS):
        odds, total = _convert_to_ball(p / (1 - p)), arb(0)
        term = _enclose_binomial_mass(trial_count, min_count, p)
        for count in range(min_count, trial_count + 1):
            total += term
            ratio = odds * (trial_count - count) / (count + 1)
            term *= ratio
            # The ratios decrease, so a geometric series bounds the rest.
            if ratio < 1 and term * 2**_NEGLIGIBLE_BITS <= total:
                total += _enclose_up_to(term / (1 - ratio))
                break
        return _convert_to_interval(total.log())


def enclose_log_majority_failure(run_count: int, failure: Fraction) -> Interval:
    """Enclose the log-probability that most of `run_count` runs fail, each with `failure`."""
    return enclose_log_binomial_tail(run_count, failure, run_count // 2 + 1)


def get_likely_counts(p: Fraction, sample_size: int, delta: Fraction) -> range:
    """Return counts outside which Bernstein's inequality leaves a mass below 2e^(−30)·`delta`."""
    logarithm = ceil_log(1 / delta) + _NEGLIGIBLE_LOG
    radius = math.isqrt(math.ceil(2 * sample_size * p * (1 - p) * logarithm)) + logarithm + 2
    center = int(sample_size * p)
    return range(max(center - radius, 0), min(center + radius, sample_size) + 1)


def enclose_binary_quantile(
    p: Fraction, sample_size: int, k: Fraction | int, delta: Fraction
) -> Interval:
    """Enclose the (1 − `delta`)-quantile of the add-`k` estimate's χ² on a bit, for 0 < `p` < 1."""
    counts = get_likely_counts(p, sample_size, delta)
    with set_precision(_PRECISION_BITS):
        mass, odds = (
            _enclose_binomial_mass(sample_size, counts[0], p),
            _convert_to_ball(p / (1 - p)),
        )
        outcomes = []
        for count in counts:
            q = Fraction(count + k, sample_size + 2 * k)
            outcomes.append(((p - q) ** 2 / (q * (1 - q)), mass))
            mass = mass * odds * (sample_size - count) / (count + 1)
        level, high = _convert_to_ball(delta), Fraction(0)
        tail = _enclose_up_to(2 * level * arb(-_NEGLIGIBLE_LOG).exp())
        for error, mass in sorted(outcomes, key=lambda outcome: outcome[0], reverse=True):
            tail += mass
            if not tail <= level:
                high = max(high, error)
            if tail > level:
                return Interval(error, high)
    return Interval(Fraction(0), high)
