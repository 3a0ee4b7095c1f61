"""Add-K against add-1 as δ decreases."""

from fractions import Fraction

import bndegree_reference as exact
from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_proofs.experiments.curves import Experiment
from bndegree_reference.paper.numbers import ceil_log

_SAMPLE_SIZE = 400


def run_experiment(quick: bool, seed: int) -> Experiment:
    """Compute the exact quantiles, for fewer values of δ if `quick`."""
    exponents = (1, 8) if quick else (1, 2, 3, 4, 6, 8, 10, 12, 16, 20)
    quantiles = [
        _compute_worst_quantiles(Fraction(1, 10**exponent), quick) for exponent in exponents
    ]
    names = ("add-1", "add-K, K = ⌈ln(4/δ)⌉", "the proved bound for add-K")
    return Experiment(
        "Add-K against add-1 as δ decreases",
        f"The exact (1 − δ)-quantile of χ² from {_SAMPLE_SIZE} rows of one bit, at the worst of "
        "the probabilities tried: those that make the rare state's expected count 0, K − 6, …, "
        "K, 2K or 4K. Add-1 grows like ln²(1/δ), because it may never see that state, and add-K "
        "like ln(1/δ).",
        "1/δ",
        "χ²",
        True,
        [10.0**exponent for exponent in exponents],
        dict(zip(names, map(list, zip(*quantiles, strict=True)), strict=True)),
    )


def _compute_worst_quantiles(delta: Fraction, quick: bool) -> tuple[float, float, float]:
    k = ceil_log(4 / delta)
    means = (0, k - 3) if quick else (0, *range(max(k - 6, 1), k + 1), 2 * k, 4 * k)
    probabilities = [Fraction(mean, _SAMPLE_SIZE) for mean in means]
    add_one, add_k = (
        max(exact.add_k_quantile([p, 1 - p], _SAMPLE_SIZE, smoothing, delta) for p in probabilities)
        for smoothing in (1, k)
    )
    return float(add_one), float(add_k), float(PAPER_CONSTANTS.add_k_factor * k / _SAMPLE_SIZE)
