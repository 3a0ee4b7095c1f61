"""The plots of docs/calibration.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np


def plot_error_rates(
    rates: Mapping[str, np.ndarray], row_counts: Sequence[int], alpha: float, path: Path
) -> None:
    """Plot each family's largest failure rate against the sample size."""
    curves = {
        name: dict(zip(row_counts, family_rates.max(axis=1), strict=True))
        for name, family_rates in rates.items()
    }
    _plot_curves(curves, "failure rate of the worst guarantee", alpha, path)


def plot_power(frequencies: Mapping[str, Mapping[int, float]], path: Path) -> None:
    """Plot the frequency of the correct verdict against the sample size."""
    _plot_curves(frequencies, "fraction of runs with the correct verdict", 0.9, path)


def _plot_curves(
    curves: Mapping[str, Mapping[int, float]], label: str, level: float, path: Path
) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    for index, (name, curve) in enumerate(curves.items()):
        axes.plot(*zip(*sorted(curve.items()), strict=True), marker="os^"[index % 3], label=name)
    axes.axhline(level, color="black", linestyle="--", linewidth=1)
    axes.set(xscale="log", xlabel="rows", ylabel=label)
    figure.legend(loc="outside right center", frameon=False)
    # Fixed ids and no date, so that equal figures give equal files.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "bndegree"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
