"""An estimate of the sample size at which the test accepts. No guarantee depends on it."""

import math

from bndegree_fast.degree.alpha import allocate_distance_alpha
from bndegree_fast.degree.distance.bound import (
    Distance,
    choose_poisson_rate,
    convert_hellinger_bound,
)
from bndegree_fast.degree.distance.weights import Spectrum, optimize_tilt
from bndegree_fast.degree.split import choose_train_fraction

MAX_LOG_ROW_COUNT = 690.0
# The bound varies between runs; with this factor about nine runs in ten accept.
_SAFETY_FACTOR = 1.8


def estimate_sample_size(
    spectrum: Spectrum, size: tuple[int, float], epsilon: float, alpha: float, distance: Distance
) -> float:
    """Estimate it for a true network of `spectrum` and `size` (variables, free parameters)."""
    variable_count, parameter_count = size
    delta = allocate_distance_alpha(alpha, "cell inequality")
    log_mass_delta = math.log(allocate_distance_alpha(alpha, "mass left out"))

    def is_sufficient(log_row_count: float) -> bool:
        row_count = math.exp(log_row_count)
        train_fraction = choose_train_fraction(row_count, variable_count)
        test_row_count = row_count * (1 - train_fraction)
        _, test_error = optimize_tilt(spectrum, choose_poisson_rate(test_row_count), delta)
        train_error = parameter_count / (2 * row_count * train_fraction)
        squared_bound = max(test_error, 0) + train_error - log_mass_delta / test_row_count
        hellinger = math.sqrt(_SAFETY_FACTOR * squared_bound)
        return convert_hellinger_bound(hellinger, distance) <= epsilon

    low, high = 0.0, 10.0
    while not is_sufficient(high):
        if high == MAX_LOG_ROW_COUNT:
            return math.inf
        low, high = high, min(2 * high, MAX_LOG_ROW_COUNT)
    while high - low > 0.04:
        middle = (low + high) / 2
        low, high = (low, middle) if is_sufficient(middle) else (middle, high)
    return float(f"{math.exp(high):.2g}")


def extrapolate_sample_size(row_count: int, bound: float, epsilon: float) -> float:
    """Estimate it from a `bound` above `epsilon` whose square falls like 1/`row_count`."""
    log_row_count = math.log(1.25 * row_count) + 2 * (math.log(bound) - math.log(epsilon))
    return (
        float(f"{math.exp(log_row_count):.2g}") if log_row_count < MAX_LOG_ROW_COUNT else math.inf
    )
