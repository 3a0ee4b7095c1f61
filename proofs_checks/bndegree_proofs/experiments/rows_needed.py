"""The rows that the identity tester needs, against 2^(n/2)/ε²."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import gammaln

from bndegree_fast.arrays import Floats
from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_fast.paper.plans import compute_identity_sample_size
from bndegree_proofs.experiments.curves import Experiment

_EPSILONS = (Fraction(1, 2), Fraction(1, 5), Fraction(1, 10))
_GRID_RATIO = 1.05


def run_experiment(quick: bool, seed: int) -> Experiment:
    """Simulate the tester from `seed`, with fewer sizes and trials if `quick`."""
    trial_count = 200 if quick else 4000
    cases = [(n, _EPSILONS[index % 3]) for index, n in enumerate(range(6, 45, 12 if quick else 2))]
    cases.sort(key=_compute_rate)
    generator = np.random.default_rng(seed)
    return Experiment(
        "Rows needed against 2^(n/2)/ε²",
        "Q is uniform, n runs from 6 to 44 and ε is 0.5, 0.2 or 0.1. P raises half of the cells "
        "and lowers the rest, to H = ε or to the χ² that Theorem 4.1 allows. Measured: the "
        "smallest sample, in steps of 5%, at which both errors are at most 3/10 in "
        f"{trial_count} simulated runs. This is one family; the proved size covers every P and "
        "Q.",
        "2^(n/2)/ε²",
        "rows",
        True,
        [_compute_rate(case) for case in cases],
        {
            "the test, measured": [
                _find_sample_size(*case, trial_count, generator) for case in cases
            ],
            "the test, as proved": [
                float(compute_identity_sample_size(2**n, epsilon**2)) for n, epsilon in cases
            ],
            "the test, as printed": [_compute_rate(case) for case in cases],
        },
    )


def _compute_rate(case: tuple[int, Fraction]) -> float:
    return math.sqrt(2 ** case[0]) / float(case[1]) ** 2


def _find_sample_size(
    n: int, epsilon: Fraction, trial_count: int, generator: np.random.Generator
) -> float:
    accuracy, constants = float(epsilon) ** 2, PAPER_CONSTANTS
    null_amplitude = math.sqrt(constants.chi2_factor * constants.mass_factor * accuracy)
    # (√(1 + t) + √(1 − t))/2 = 1 − ε².
    far_amplitude = math.sqrt(1 - (2 * (1 - accuracy) ** 2 - 1) ** 2)
    sample_size = _compute_rate((n, epsilon)) / 10
    while True:
        critical_value = float(constants.test_cut) * sample_size * accuracy
        rejection_rate = np.mean(
            _sample_statistics(n, sample_size, null_amplitude, trial_count, generator)
            > critical_value
        )
        acceptance_rate = np.mean(
            _sample_statistics(n, sample_size, far_amplitude, trial_count, generator)
            <= critical_value
        )
        if max(rejection_rate, acceptance_rate) <= float(
            constants.failure - constants.support_failure - constants.learning_failure
        ):
            return sample_size
        sample_size *= _GRID_RATIO


def _sample_statistics(
    n: int, sample_size: float, amplitude: float, trial_count: int, generator: np.random.Generator
) -> Floats:
    """Draw Z from the histogram of the cell counts, at a cost independent of 2ⁿ."""
    expected, statistics = sample_size / 2**n, np.full(trial_count, sample_size)
    for mean in (expected * (1 + amplitude), expected * (1 - amplitude)):
        # Count 0 is last, and absorbs the rounding error.
        counts = np.arange(math.ceil(mean + 10 * math.sqrt(mean)) + 10, -1, -1)
        probabilities = np.exp(counts * math.log(mean) - mean - gammaln(counts + 1))
        cell_counts = generator.multinomial(
            2 ** (n - 1), probabilities / probabilities.sum(), trial_count
        )
        statistics += cell_counts @ (counts * (counts - 1) / expected - 2 * counts)
    return statistics
