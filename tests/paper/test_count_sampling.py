"""Draws whose parameters are too large for numpy's own samplers."""

import math

import numpy as np
import pytest
from scipy import stats

import bndegree as bn
from bndegree_fast.errors import TooLargeError
from bndegree_fast.inference import count_sampling
from tests.rates import FALSE_ALARM_RATE


def assert_standardized(scores):
    """Assert mean 0 and variance 1 for values that are almost normal."""
    limit = stats.norm.isf(FALSE_ALARM_RATE / 4)
    assert abs(scores.mean()) < limit / math.sqrt(len(scores))
    assert abs((scores**2).mean() - 1) < limit * math.sqrt(2 / len(scores))


def test_identity_test_passes_numpy_no_poisson_mean_at_which_it_is_inaccurate(monkeypatch):
    means = []

    class RecordingGenerator(np.random.Generator):
        def poisson(self, lam, size=None):
            means.extend([lam] * (1 if size is None else size))
            return super().poisson(lam, size)

    monkeypatch.setattr(
        np.random, "default_rng", lambda seed: RecordingGenerator(np.random.PCG64(seed))
    )
    p = bn.Network({"A": []}, {"A": [0.5, 0.5]})
    assert bn.paper.identity_test(p, p, 0.01, rows=9 * 10**14 + 7).accepted
    assert sum(means) == 9 * 10**14 + 7
    assert max(means) <= 10**13


@pytest.mark.checks_property(fast=[count_sampling.sample_poisson])
@pytest.mark.parametrize("mean", [10**4, 35 * 10**9])
def test_poisson_draws_have_the_right_moments(mean):
    generator = np.random.default_rng(0)
    draws = np.array([count_sampling.sample_poisson(mean, generator) for _ in range(10_000)])
    assert_standardized((draws - mean) / math.sqrt(mean))


@pytest.mark.checks_property(fast=[count_sampling.sample_binomial])
@pytest.mark.parametrize("probability", [2.0**-40, 2.0**-10, 0.5, 0.75, 1 - 2.0**-40])
def test_binomial_draws_have_the_right_moments(probability):
    trial_count, size = 2**49, 200_000
    draws = count_sampling.sample_binomial(
        np.full(size, trial_count), np.full(size, probability), np.random.default_rng(0)
    )
    mean = trial_count * probability
    assert_standardized((draws - mean) / math.sqrt(mean * (1 - probability)))


def test_binomial_reduction_is_exact_on_both_sides_of_the_pivot(monkeypatch):
    """At this size the count exceeds the pivot's rank in about 3 of 10⁵ draws."""
    monkeypatch.setattr(count_sampling, "_MAX_NUMPY_PARAMETER", 10**5)
    trial_count, size = 10**5 + 1, 10**6
    draws = count_sampling.sample_binomial(
        np.full(size, trial_count), np.full(size, 0.01), np.random.default_rng(0)
    )
    limits = np.arange(850, 1150, 10)
    tail_counts = (draws > limits[:, None]).sum(axis=1)
    for count, rate in zip(tail_counts, stats.binom.sf(limits, trial_count, 0.01), strict=True):
        assert stats.binomtest(count, size, rate).pvalue > FALSE_ALARM_RATE / len(limits)


@pytest.mark.checks_property(fast=[count_sampling.sample_multinomial])
def test_state_of_probability_zero_gets_no_row_of_the_largest_sample():
    probabilities = np.tile([[0.1], [0], [0.2], [0.7], [0]], 2000)
    counts = count_sampling.sample_multinomial(
        np.full(2000, 10**15), probabilities, np.random.default_rng(0)
    )
    assert not counts[[1, 4]].any()
    assert (counts.sum(axis=0) == 10**15).all()
    assert_standardized((counts[2] - 2e14) / math.sqrt(1.6e14))


@pytest.mark.checks_property(
    fast=[count_sampling.split_sample_size, count_sampling.validate_streamed_size]
)
def test_batches_cover_a_sample_within_the_streaming_limit():
    sizes = count_sampling.split_sample_size(10**8, 1000)
    assert sum(sizes) == 10**8
    assert max(sizes) * 1000 < 2**29
    count_sampling.validate_streamed_size(10**8, 1000, "")
    with pytest.raises(TooLargeError, match="got 100,000,001; reduce it"):
        count_sampling.validate_streamed_size(10**8 + 1, 1000, "reduce it")
