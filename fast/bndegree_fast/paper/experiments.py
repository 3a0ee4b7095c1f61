"""Monte Carlo experiments with confidence intervals that hold for any number of trials."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.inference.estimates import Estimate
from bndegree_fast.paper.estimator import compute_chi2_terms, estimate_add_k
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import split_range

MAX_TRIAL_COUNT = 10**8
MAX_ESTIMATOR_SAMPLE_SIZE = 10**10
"""Up to this size, numpy's multinomial sampler is accurate."""
_BATCH_TRIAL_COUNT, _BATCH_CELL_COUNT = 50, 1 << 18
_GRID_RATIO = 1.05

type Trial = Callable[[int], bool]
"""Maps a seed to whether the trial succeeded."""
type Estimator = float | Callable[[Ints], Floats]
"""The K of add-K, or a function from counts to probabilities."""


@dataclass(frozen=True)
class Simulation:
    """`trial_count` independent trials, in batches that are seeded independently of `executor`."""

    trial_count: int
    alpha: float
    seed: int
    executor: Executor | None = None

    def map_batches(
        self,
        function: Callable[[np.random.Generator, int], Floats],
        batch_size: int,
        stream: int = 0,
    ) -> Floats:
        """Concatenate `function`(generator, size) over the batches of the random `stream`."""
        sizes = [batch.stop - batch.start for batch in split_range(self.trial_count, batch_size)]
        generators = (np.random.default_rng([self.seed, stream, i]) for i in range(len(sizes)))
        results = []
        for result in (self.executor.map if self.executor else map)(function, generators, sizes):
            results.append(result)
            report_progress(len(results) / len(sizes))
        return np.concatenate(results)

    def count_successes(self, trial: Trial, stream: int = 0) -> int:
        """Return the number of successful trials on the random `stream`."""
        return int(self.map_batches(partial(_run_trials, trial), _BATCH_TRIAL_COUNT, stream).sum())


def _run_trials(trial: Trial, generator: np.random.Generator, size: int) -> Floats:
    return np.array(
        [trial(seed) for seed in generator.integers(1 << 63, size=size).tolist()], float
    )


def estimate_probability(trial: Trial, simulation: Simulation) -> Estimate:
    """Estimate the probability that `trial` succeeds."""
    success_count = simulation.count_successes(trial)
    return Estimate.from_proportion(success_count, simulation.trial_count, simulation.alpha)


def search_sample_size(
    failure_trials: Sequence[Callable[[int, int], bool]],
    max_rates: Sequence[float],
    max_size: int,
    simulation: Simulation,
) -> Estimate:
    """Estimate the smallest size at which each trial(size, seed) fails at most at its rate.

    The failure rates must not increase with the size. The j-th size evaluated gets new samples and
    the weight 1/(j·(j + 1)) of α, so that all intervals hold together.
    """
    evaluation_indices, streams = count(1), count()

    @cache
    def estimate_rates(size: int) -> list[Estimate]:
        j = next(evaluation_indices)
        alpha = simulation.alpha / (j * (j + 1) * len(failure_trials))
        counts = (
            simulation.count_successes(partial(t, size), next(streams)) for t in failure_trials
        )
        return [Estimate.from_proportion(c, simulation.trial_count, alpha) for c in counts]

    def is_sufficient(size: int, field: str) -> bool:
        rates = (getattr(estimate, field) for estimate in estimate_rates(size))
        return all(rate <= limit for rate, limit in zip(rates, max_rates, strict=True))

    def bracket_size(field: str) -> tuple[int, float]:
        """Return a size that is insufficient by `field` (or 0), and a nearby sufficient one."""
        low, high = 0, 1
        while not is_sufficient(high, field):
            if high == max_size:
                return high, math.inf
            low, high = high, min(4 * high, max_size)
        while high > max(low + 1, low * _GRID_RATIO):
            middle = max(math.isqrt(low * high), low + 1)
            low, high = (low, middle) if is_sufficient(middle, field) else (middle, high)
        return low, high

    low, value = bracket_size("low")[0] + 1, bracket_size("value")[1]
    # With too few trials, not even zero failures would confirm a size.
    best_case = Estimate.from_proportion(0, simulation.trial_count, simulation.alpha)
    high = bracket_size("high")[1] if best_case.high <= min(max_rates) else math.inf
    draw_count = next(streams) * simulation.trial_count
    if math.isinf(value):
        return Estimate(low, low, math.inf, draw_count, math.log(low), is_lower_bound=True)
    return Estimate.from_interval(min(max(value, low), high), min(low, high), high, draw_count)


def sample_chi2_errors(
    p: Floats, sample_size: int, estimator: Estimator, simulation: Simulation
) -> Floats:
    """Return χ²(`p`, estimate) in each trial, for samples of `sample_size` draws."""
    if sample_size > MAX_ESTIMATOR_SAMPLE_SIZE:
        raise TooLargeError(
            f"samples must be <= {MAX_ESTIMATOR_SAMPLE_SIZE:,}, got {sample_size:,}"
        )
    batch_size = min(_BATCH_CELL_COUNT // len(p) + 1, 100 * _BATCH_TRIAL_COUNT)
    return simulation.map_batches(partial(_sample_errors, p, sample_size, estimator), batch_size)


def _sample_errors(
    p: Floats, sample_size: int, estimator: Estimator, generator: np.random.Generator, size: int
) -> Floats:
    counts = np.zeros((size, len(p)), dtype=np.int64)
    counts[:, p > 0] = generator.multinomial(sample_size, p[p > 0] / p.sum(), size)
    if callable(estimator):
        estimates = np.array([_validate_estimate(estimator(row), len(p)) for row in counts])
    else:
        estimates = estimate_add_k(counts, estimator)
    errors: Floats = compute_chi2_terms(p, estimates).sum(axis=1)
    return errors


def _validate_estimate(result: Floats, state_count: int) -> Floats:
    estimate = np.asarray(result, dtype=np.float64)
    is_vector = estimate.shape == (state_count,) and (estimate >= 0).all()
    if not (is_vector and abs(estimate.sum() - 1) < 1e-6):
        raise InputError(
            f"estimator must return {state_count:,} probabilities that sum to 1, got {estimate!r}"
        )
    return estimate


def estimate_quantile(values: Floats, delta: float, alpha: float) -> Estimate:
    """Estimate the (1 − `delta`)-quantile of a non-negative variable, by order statistics.

    If there are too few `values` for an upper limit, the result is a lower bound.
    """
    from scipy.stats import binom

    size, ordered = len(values), np.concatenate([[0], np.sort(values), [np.inf]])
    # The counts of values above and at least the quantile bracket Binomial(size, delta).
    low = float(ordered[size - int(binom.isf(alpha / 2, size, delta))])
    high = float(ordered[size + 1 - int(binom.ppf(alpha / 2, size, delta))])
    if (1 - delta) ** size >= alpha / 2:
        return replace(Estimate.from_interval(low, low, high, size), is_lower_bound=True)
    value = float(ordered[math.ceil(size * (1 - delta))])
    return Estimate.from_interval(min(max(value, low), high), low, high, size)
