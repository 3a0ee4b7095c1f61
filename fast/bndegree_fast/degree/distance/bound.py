"""The assumption-free distance bound: the better of two lower bounds on the affinity."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.constants import MAX_CELL_COST, MAX_CELL_SPREAD
from bndegree_fast.degree.alpha import allocate_distance_alpha
from bndegree_fast.degree.distance.affinity import (
    bound_affinity_on_frequent_cells,
    bound_poisson_affinity,
)
from bndegree_fast.degree.distance.weights import (
    Spectrum,
    compute_cell_spreads,
    compute_cell_weights,
    estimate_spectrum,
    optimize_tilt,
    sample_log_probabilities,
)
from bndegree_fast.degree.split import Model, SampleSplit
from bndegree_fast.stats.tails import RELATIVE_TOLERANCE, bound_mean

Distance = Literal["hellinger", "tv"]

_POISSON_MARGIN = 3.5
_MAX_USEFUL_SQUARED_BOUND = 1.0
_MIN_DRAW_COUNT, _MAX_DRAW_COUNT = 1 << 16, 1 << 19
_SPECTRUM_DRAW_COUNT = 1 << 15
_MAX_DRAWN_CELL_COUNT = 1 << 27


@dataclass(frozen=True, eq=False)
class Weighting:
    """The parameters of the Poisson bound, which are fixed before the test sample is read."""

    rate: float
    tilt: float
    expected_counts: Floats
    weights: Floats
    effective_cells: float


def bound_hellinger_distance(split: SampleSplit, model: Model, alpha: float) -> float:
    """Bound H(P, Q) from above with confidence 1 − `alpha`, for every P."""
    sample, row_count = split.test_sample_in_support, split.test_sample.row_count
    if row_count == 0:
        return 1.0
    affinity = bound_affinity_by_frequencies(split, model, alpha)
    if split.memoize(_optimize_model_tilt, model, alpha)[1] >= _MAX_USEFUL_SQUARED_BOUND:
        return convert_affinity_bound(affinity)
    weighting = choose_weighting(split, model, alpha)
    generator = split.create_generator("poisson")
    size = int(generator.poisson(weighting.rate))
    if size <= row_count:  # A second draw would not have the Poisson distribution.
        inside_count = generator.hypergeometric(
            sample.row_count, row_count - sample.row_count, size
        )
        counts = sample.draw_subsample(inside_count, generator).counts
        poisson_bound = bound_weighted_affinity(weighting, counts, sample.counts, row_count, alpha)
        affinity = max(affinity, poisson_bound)
    return convert_affinity_bound(affinity)


def convert_affinity_bound(affinity: float) -> float:
    """Convert a lower bound on the affinity to an upper bound on H."""
    return min(math.sqrt(max(1 - affinity, 0)) * (1 + RELATIVE_TOLERANCE), 1.0)


def convert_hellinger_bound(hellinger: float, distance: Distance) -> float:
    """Convert an upper bound on H to one on `distance`. Claim: `hellinger-to-tv`."""
    hellinger = min(hellinger, 1.0)
    if distance == "hellinger":
        return hellinger
    return min(hellinger * math.sqrt(2 - hellinger**2) * (1 + RELATIVE_TOLERANCE), 1.0)


def choose_poisson_rate(row_count: float) -> float:
    """Return a rate at which a Poisson draw rarely exceeds `row_count`."""
    return max(row_count - _POISSON_MARGIN * math.sqrt(row_count), row_count / 4)


def estimate_model_spectrum(split: SampleSplit, model: Model) -> Spectrum:
    """Estimate the spectrum of `model`, which only tunes the bound."""
    draw_count = min(_SPECTRUM_DRAW_COUNT, _choose_draw_count(split))
    return estimate_spectrum(model.network, draw_count, split.create_generator("spectrum"))


def choose_weighting(split: SampleSplit, model: Model, alpha: float) -> Weighting:
    """Choose the rate, tilt and weights, and bound their total cost with a part of `alpha`."""
    rate, train_sample = choose_poisson_rate(split.test_sample.row_count), split.train_sample
    tilt, _ = split.memoize(_optimize_model_tilt, model, alpha)
    log_expected_counts = model.log_probabilities + math.log(rate)
    weights = compute_cell_weights(log_expected_counts, tilt)
    expected_counts = np.exp(log_expected_counts)
    # Where the training counts far exceed Q's expectation, χ² would dominate H², so t is lowered.
    indices = np.flatnonzero(train_sample.counts > 1)
    counts = train_sample.counts[indices]
    predicted_counts = (counts - np.sqrt(counts)) * rate / train_sample.row_count
    weights[indices] *= np.sqrt(np.minimum(expected_counts[indices] / predicted_counts, 1))
    delta = allocate_distance_alpha(alpha, "effective cells")
    effective_cells = _bound_effective_cells(split, model, rate, tilt, delta)
    return Weighting(rate, tilt, expected_counts, weights, effective_cells)


def bound_weighted_affinity(
    weighting: Weighting, poisson_counts: Ints, test_counts: Ints, row_count: int, alpha: float
) -> float:
    """Bound E_P[t] from all `row_count` test rows, and then the affinity from their subsample."""
    mean_weight = float(np.sum(weighting.weights * test_counts)) / row_count
    omitted_mass = bound_mean(
        max(1 - mean_weight, 0) + RELATIVE_TOLERANCE,
        row_count,
        allocate_distance_alpha(alpha, "mass left out"),
    )
    is_used = (poisson_counts > 0) & (weighting.weights > 0) & (weighting.expected_counts > 0)
    return bound_poisson_affinity(
        poisson_counts[is_used],
        weighting.expected_counts[is_used],
        weighting.weights[is_used],
        rate=weighting.rate,
        tilt=weighting.tilt,
        mean_weight=1 - omitted_mass,
        effective_cells=weighting.effective_cells,
        delta=allocate_distance_alpha(alpha, "cell inequality"),
    )


def bound_affinity_by_frequencies(split: SampleSplit, model: Model, alpha: float) -> float:
    """Bound the affinity on the cells whose training count reaches the best predicted threshold."""
    is_observed, row_count = split.train_sample.counts > 0, split.test_sample.row_count
    train_counts = split.train_sample.counts[is_observed]
    probabilities = np.exp(model.log_probabilities[is_observed])
    delta = allocate_distance_alpha(alpha, "well-filled cells")

    def predict_bound(min_count: int) -> float:
        is_used = train_counts >= min_count
        counts = (train_counts[is_used] - 0.5) * row_count / split.train_sample.row_count
        return bound_affinity_on_frequent_cells(counts, probabilities[is_used], row_count, delta)

    is_used = train_counts >= max((1, 2, 4, 8, 16), key=predict_bound)
    counts = split.test_sample_in_support.counts[is_observed][is_used]
    return bound_affinity_on_frequent_cells(counts, probabilities[is_used], row_count, delta)


def _optimize_model_tilt(split: SampleSplit, model: Model, alpha: float) -> tuple[float, float]:
    spectrum = split.memoize(estimate_model_spectrum, model)
    delta = allocate_distance_alpha(alpha, "cell inequality")
    return optimize_tilt(spectrum, choose_poisson_rate(split.test_sample.row_count), delta)


def _bound_effective_cells(
    split: SampleSplit, model: Model, rate: float, tilt: float, delta: float
) -> float:
    """Bound the total cost, which is 3·rate/(2s) times the mean spread under Q, by sampling Q."""
    draw_count, max_spread = _choose_draw_count(split), float(MAX_CELL_SPREAD)
    generator = split.create_generator("effective cells")
    log_probabilities = sample_log_probabilities(model.network, draw_count, generator)
    weights = compute_cell_weights(log_probabilities + math.log(rate), tilt)
    mean = np.mean(compute_cell_spreads(weights, tilt)) / max_spread + RELATIVE_TOLERANCE
    total_cost = 3 * rate / (2 * tilt) * max_spread * bound_mean(mean, draw_count, delta)
    if split.state_space.log_cell_count < math.log(total_cost / MAX_CELL_COST):
        return float(MAX_CELL_COST * math.prod(split.state_space.arities.tolist()))
    return total_cost


def _choose_draw_count(split: SampleSplit) -> int:
    draw_count = min(max(4 * split.test_sample.row_count, _MIN_DRAW_COUNT), _MAX_DRAW_COUNT)
    return min(draw_count, _MAX_DRAWN_CELL_COUNT // split.variable_count)
