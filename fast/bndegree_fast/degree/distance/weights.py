"""The weight of each cell in the Poisson affinity bound, and the expected value of that bound.

A cell of weight t and expected count ν adds about (3t − t³)·ν − s·t² to the bound. So the weights
of rare cells tend to 0, and the cost follows the effective support of Q, not its domain.
"""

import math
from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import Floats
from bndegree_fast.constants import CELL_MAX_TILT, MGF_CORRECTION_INTERCEPT, MGF_CORRECTION_SLOPE
from bndegree_fast.networks.network import CodedNetwork, compute_log_probabilities
from bndegree_fast.networks.sampling import sample_network

_BIN_WIDTH = 0.1
_GRID_SIZE = 24
_MAX_LOG_RATIO = 100.0


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The information spectrum: the distribution of ln Q(X) when X follows Q."""

    log_probabilities: Floats
    masses: Floats


def sample_log_probabilities(
    network: CodedNetwork, draw_count: int, generator: np.random.Generator
) -> Floats:
    """Return ln Q(X) for `draw_count` independent draws X of `network`."""
    return compute_log_probabilities(network, sample_network(network, draw_count, generator))


def estimate_spectrum(
    network: CodedNetwork, draw_count: int, generator: np.random.Generator
) -> Spectrum:
    """Return a histogram of `sample_log_probabilities`."""
    log_probabilities = sample_log_probabilities(network, draw_count, generator)
    bins, counts = np.unique(np.round(log_probabilities / _BIN_WIDTH), return_counts=True)
    return Spectrum(bins * _BIN_WIDTH, counts / draw_count)


def compute_cell_weights(log_expected_counts: Floats, tilt: float | Floats) -> Floats:
    """Return the optimal t for each ν, which solves 3ν(1 − t²) = 2·s·t."""
    log_ratio = np.log(2 * tilt / 3) - log_expected_counts
    ratio = np.exp(np.minimum(log_ratio, _MAX_LOG_RATIO))
    return np.where(log_ratio < _MAX_LOG_RATIO, 2 / (ratio + np.sqrt(ratio**2 + 4)), 0.0)


def compute_cell_spreads(weights: Floats, tilt: float | Floats) -> Floats:
    """Return 2s/(3ν) times the cost t²·(1 + k·s·t³/ν) of each cell. See `affinity-bound`.

    For the weights of `compute_cell_weights` this depends on t alone, and so never overflows.
    """
    spreads = weights * (1 - weights**2)
    correction = float(MGF_CORRECTION_INTERCEPT) + float(MGF_CORRECTION_SLOPE) * tilt
    return spreads * (1 + 3 / 2 * correction * weights * spreads)


def optimize_tilt(spectrum: Spectrum, rate: float, delta: float) -> tuple[float, float]:
    """Return the tilt s that minimizes the expected bound on H² when P = Q, and that bound."""

    def predict_bounds(tilts: Floats) -> Floats:
        weights = compute_cell_weights(spectrum.log_probabilities + math.log(rate), tilts[:, None])
        terms = weights * (3 - weights**2) - 3 / 2 * compute_cell_spreads(weights, tilts[:, None])
        affinities = np.sum(spectrum.masses * terms, axis=1) / 2
        bounds: Floats = 1 - affinities - math.log(delta) / (2 * tilts * rate)
        return bounds

    high = math.log(CELL_MAX_TILT)
    low = min(-math.log(rate), high)
    while True:
        grid = np.linspace(low, high, _GRID_SIZE)
        bounds = predict_bounds(np.exp(grid)).tolist()
        best_index = int(np.argmin(bounds))
        if grid[1] - grid[0] < 0.3:
            return min(math.exp(grid[best_index]), float(CELL_MAX_TILT)), bounds[best_index]
        low, high = grid[max(best_index - 1, 0)], grid[min(best_index + 1, _GRID_SIZE - 1)]
