"""Divergences and masses: exact where elimination is feasible, and otherwise by Monte Carlo."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bndegree_fast.arrays import Floats
from bndegree_fast.data.packed import PackedTable, compute_plane_offsets
from bndegree_fast.errors import TooLargeError
from bndegree_fast.inference import DEFAULT_SAMPLE_SIZE
from bndegree_fast.inference.count_sampling import split_sample_size, validate_streamed_size
from bndegree_fast.inference.divergence_semiring import (
    SEMIRINGS,
    DivergenceSemiring,
    build_semiring_factors,
)
from bndegree_fast.inference.divergences import (
    compute_divergence,
    compute_log_divergence,
    prune_barren_variables,
)
from bndegree_fast.inference.factors import Factor, evaluate_factors
from bndegree_fast.inference.ordering import TooWideError
from bndegree_fast.inference.support_masks import SupportMask, compute_support_mass
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.runtime.progress import report_stage
from bndegree_fast.stats.tails import bound_mean

MAX_SAMPLE_SIZE = 10**8
_PILOT_SAMPLE_SIZE, _PILOT_OUTLIER_COUNT = 1000, 7
# Exceeds the rounding error of a sum of logarithms over thousands of variables.
_RELATIVE_TOLERANCE = 1e-9
# A sample mean is reported only if the upper confidence limit is within this factor of it.
_MAX_UNDERESTIMATE_FACTOR = 10


@dataclass(frozen=True)
class Estimate:
    """An exact value, or a Monte Carlo estimate with the confidence interval [`low`, `high`].

    `draws` is the sample size, and 0 for an exact value. `log_value` is finite also where an exact
    value overflows. If `is_lower_bound`, there is no reliable estimate and `value` equals `low`.
    """

    value: float
    low: float
    high: float
    draws: int
    log_value: float
    is_lower_bound: bool = False

    @classmethod
    def from_exact_value(cls, value: float) -> Estimate:
        """Wrap a value that has no sampling error."""
        return cls.from_interval(value, value, value, 0)

    @classmethod
    def from_interval(cls, value: float, low: float, high: float, draw_count: int) -> Estimate:
        """Wrap an estimate from `draw_count` draws with its confidence limits."""
        return cls(value, low, high, draw_count, math.log(value) if value else -math.inf)

    @classmethod
    def from_proportion(cls, success_count: int, draw_count: int, alpha: float) -> Estimate:
        """Estimate a probability from independent trials, at confidence level 1 − `alpha`."""
        mean = success_count / draw_count
        return cls.from_interval(mean, *compute_mean_interval(mean, draw_count, alpha), draw_count)

    @property
    def exact(self) -> bool:
        """Whether `value` has no sampling error."""
        return self.draws == 0

    def __float__(self) -> float:
        return self.value


def compute_mean_interval(mean: float, draw_count: int, alpha: float) -> tuple[float, float]:
    """Return confidence limits for the expectation of independent values in [0, 1].

    Each limit fails with probability at most `alpha`/2. Claim: `bounded-mean`.
    """
    low = 1 - bound_mean(1 - mean, draw_count, alpha / 2)
    return max(low, 0.0), bound_mean(mean, draw_count, alpha / 2)


def estimate_divergence(
    p: CodedNetwork,
    q: CodedNetwork,
    kind: str,
    generator: np.random.Generator,
    *,
    support: SupportMask | None = None,
    row_count: int = DEFAULT_SAMPLE_SIZE,
    alpha: float = 0.05,
) -> Estimate:
    """Return the divergence `kind` (H for `hellinger`), from `row_count` rows if not exact."""
    power = 0.5 if kind == "hellinger" else 1
    with suppress(TooWideError), np.errstate(over="ignore"):
        log_value = power * compute_log_divergence(p, q, kind, support)
        return replace(Estimate.from_exact_value(float(np.exp(log_value))), log_value=log_value)
    with report_stage("sampling"):
        result = sample_divergence(p, q, kind, generator, support, row_count, alpha)
    if kind == "tv":
        return _clip_to_hellinger_bounds(result, p, q)
    value, low, high = result.value**power, result.low**power, result.high**power
    is_heavy_tailed = kind != "hellinger" and not result.exact
    # Cells that are too rare to be sampled can dominate χ² and KL, so the mean is then too low.
    if is_heavy_tailed and not high < _MAX_UNDERESTIMATE_FACTOR * value:
        return replace(Estimate.from_interval(low, low, high, result.draws), is_lower_bound=True)
    return Estimate.from_interval(value, low, high, result.draws)


def estimate_support_mass(
    p: CodedNetwork,
    support: SupportMask,
    generator: np.random.Generator,
    row_count: int,
    alpha: float,
) -> Estimate:
    """Return the probability of `support` under `p`, from `row_count` rows if not exact."""
    with suppress(TooWideError):
        return Estimate.from_exact_value(compute_support_mass(p, support))
    batches = _sample_batches(p, row_count, generator)
    inside_count = sum(int(support.contains_rows(batch).sum()) for batch in batches)
    return Estimate.from_proportion(inside_count, row_count, alpha)


def sample_divergence(
    p: CodedNetwork,
    q: CodedNetwork,
    kind: str,
    generator: np.random.Generator,
    support: SupportMask | None,
    row_count: int,
    alpha: float,
) -> Estimate:
    """Estimate a divergence (H² for `hellinger`) by importance sampling from (P + Q)/2.

    The upper limit uses the largest term that the CPTs allow. The lower limit holds for terms
    truncated at any level, so it takes its level from a pilot sample, and remains informative
    when the upper limit is not.
    """
    p, q, support = prune_barren_variables(p, q, support)
    semiring, factors = SEMIRINGS[kind], _build_log_ratio_factors(p, q)

    def sample_log_ratios(size: int) -> Floats:
        batches = (batch for n in (p, q) for batch in _sample_batches(n, size, generator))
        # A log ratio of 0 contributes nothing, as a row outside the support must.
        return np.concatenate(
            [np.where(support.contains_rows(b), evaluate_factors(b, factors), 0) for b in batches]
        )

    pilot_terms = _compute_terms(semiring, sample_log_ratios(_PILOT_SAMPLE_SIZE))
    log_ratios = sample_log_ratios(-(-row_count // 2))
    if math.isinf(semiring.maximum) and np.isposinf(log_ratios).any():
        return Estimate.from_exact_value(math.inf)  # A sampled cell has P > 0 = Q.
    terms, draw_count = _compute_terms(semiring, log_ratios), len(log_ratios)
    extremes = [sum(reduce(f.values) for f in factors) for reduce in (np.nanmin, np.nanmax)]
    max_term = float(_compute_terms(semiring, np.array(extremes)).max()) * (1 + _RELATIVE_TOLERANCE)
    if max_term == 0:
        return Estimate.from_exact_value(0.0)
    level = _choose_truncation_level(pilot_terms, draw_count, alpha)
    low, high = _bound_truncated_mean(terms, level, draw_count, alpha), math.inf
    if max_term < math.inf:
        scaled_mean = float((terms / max_term).mean())
        high = max_term * compute_mean_interval(scaled_mean, draw_count, alpha)[1]
    high = min(high, semiring.maximum)
    mean = min(float((terms / draw_count).sum()), high)
    return Estimate.from_interval(mean, low, high, draw_count)


def _bound_truncated_mean(terms: Floats, level: float, draw_count: int, alpha: float) -> float:
    """Return a lower confidence limit for the mean of min(`terms`, `level`)."""
    if level == 0:
        return 0.0
    mean = float((np.minimum(terms, level) / level).mean())
    return level * compute_mean_interval(mean, draw_count, alpha)[0]


def _choose_truncation_level(pilot_terms: Floats, draw_count: int, alpha: float) -> float:
    """Return the pilot's order statistic that predicts the best lower limit.

    The prediction omits the largest terms, since a new sample may contain none of their size.
    """
    descending = np.minimum(np.sort(pilot_terms)[::-1], 1e300)
    levels: list[float] = descending[2 ** np.arange(len(descending).bit_length()) - 1].tolist()
    trimmed = descending[_PILOT_OUTLIER_COUNT:]
    return max(levels, key=lambda x: _bound_truncated_mean(trimmed, x, draw_count, alpha))


def _sample_batches(
    p: CodedNetwork, row_count: int, generator: np.random.Generator
) -> Iterator[PackedTable]:
    from bndegree_fast.networks.sampling import sample_network  # Imports numba.

    if row_count > MAX_SAMPLE_SIZE:
        raise TooLargeError(
            f"the sample size per network must be <= {MAX_SAMPLE_SIZE:,}, got {row_count:,}"
        )
    row_bit_count = int(compute_plane_offsets(p.arities)[-1])
    validate_streamed_size(row_count, row_bit_count, "reduce `rows`")
    sizes = split_sample_size(row_count, row_bit_count)
    return (sample_network(p, size, generator) for size in sizes)


def _build_log_ratio_factors(p: CodedNetwork, q: CodedNetwork) -> list[Factor]:
    """Return the factors of ln(P/Q). An entry with probability 0 in both networks is NaN."""
    with np.errstate(invalid="ignore"):
        return [
            Factor(scope, np.where(np.isinf(v[:2]).any(axis=0), v[0] - v[1], v[2:3]))
            for scope, v in build_semiring_factors(p, q)
        ]


def _compute_terms(semiring: DivergenceSemiring, log_ratios: Floats) -> Floats:
    """Return each cell's contribution divided by (P + Q)/2, which increases with |ln(P/Q)|."""
    log_p, log_q = math.log(2) - np.logaddexp(0, [-log_ratios, log_ratios])
    elements = np.array([log_p, log_q, log_ratios, np.zeros_like(log_ratios)])
    with np.errstate(over="ignore"):
        return np.exp(semiring.compute_log_terms(elements))


def _clip_to_hellinger_bounds(result: Estimate, p: CodedNetwork, q: CodedNetwork) -> Estimate:
    """Apply H² ≤ TV ≤ H·√(2 − H²), which accounts for cells that are too rare to be sampled."""
    with suppress(TooWideError):
        squared = compute_divergence(p, q, "hellinger")
        minimum = squared * (1 - _RELATIVE_TOLERANCE)
        maximum = math.sqrt(squared * (2 - squared)) * (1 + _RELATIVE_TOLERANCE)
        limits = np.clip([result.value, result.low, result.high], minimum, maximum)
        value, low, high = limits.tolist()
        return Estimate.from_interval(value, low, high, result.draws)
    return result
