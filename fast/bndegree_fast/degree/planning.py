"""The sample size at which the test accepts, and the paper's. Each is infinite above 10³⁰⁰."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bndegree_fast.degree.decision import Criteria
from bndegree_fast.degree.distance.sample_size import MAX_LOG_ROW_COUNT, estimate_sample_size
from bndegree_fast.degree.distance.weights import Spectrum, estimate_spectrum
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.paper.sample_sizes import compute_degree_test_sample_size

_DRAW_COUNT = 1 << 16


@dataclass(frozen=True)
class SampleSizes:
    """The estimate for this test, √cells/ε², and Theorem 5.1's size (None unless binary)."""

    test: float
    paper_rate: float
    paper: float | None


def plan_for_shape(variable_count: int, arity: int, degree: int, criteria: Criteria) -> SampleSizes:
    """Plan for the uniform network, whose effective support is largest, with full-size tables."""
    spectrum = Spectrum(np.array([-variable_count * math.log(arity)]), np.ones(1))
    log_parameter_count = math.log(variable_count * (arity - 1)) + degree * math.log(arity)
    parameter_count = _exponentiate_size(log_parameter_count)
    return _compute_sizes(spectrum, parameter_count, [arity] * variable_count, degree, criteria)


def plan_for_network(
    network: CodedNetwork, degree: int, criteria: Criteria, seed: int
) -> SampleSizes:
    """Plan for rows drawn from `network`."""
    spectrum = estimate_spectrum(network, _DRAW_COUNT, np.random.default_rng(seed))
    arities = network.arities.tolist()
    return _compute_sizes(spectrum, network.free_parameter_count, arities, degree, criteria)


def _compute_sizes(
    spectrum: Spectrum,
    parameter_count: float,
    arities: Sequence[int],
    degree: int,
    criteria: Criteria,
) -> SampleSizes:
    epsilon, alpha, distance = criteria.epsilon, criteria.alpha, criteria.distance
    paper_rate = _exponentiate_size(sum(map(math.log, arities)) / 2 - 2 * math.log(epsilon))
    paper_size = None
    if set(arities) == {2}:
        paper_size = paper_rate
        if math.isfinite(paper_rate):
            size = compute_degree_test_sample_size(len(arities), degree, epsilon, distance, alpha)
            paper_size = float(size) if math.log(size) <= MAX_LOG_ROW_COUNT else math.inf
    estimate = estimate_sample_size(
        spectrum, (len(arities), parameter_count), epsilon, alpha, distance
    )
    return SampleSizes(estimate, paper_rate, paper_size)


def _exponentiate_size(logarithm: float) -> float:
    return math.exp(logarithm) if logarithm <= MAX_LOG_ROW_COUNT else math.inf
