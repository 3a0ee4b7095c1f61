"""The plots of the audit's experiments."""

from itertools import cycle
from typing import TYPE_CHECKING

from bndegree.reports.svg import create_figure
from bndegree_proofs.experiments.curves import Experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Line styles and markers keep the curves distinct in print.
_STYLES = ("-o", "--s", ":^", "-.D", "-v", "--P")


def plot_experiment(experiment: Experiment) -> Figure:
    """Plot the curves of `experiment` on a logarithmic y axis."""
    figure = create_figure(6.0, 3.6)
    axes = figure.add_subplot()
    for (label, values), style in zip(experiment.curves.items(), cycle(_STYLES), strict=False):
        axes.plot(experiment.x, values, style, label=label, markersize=3)
    x_scale = "log" if experiment.is_x_logarithmic else "linear"
    axes.set(xlabel=experiment.x_label, ylabel=experiment.y_label, xscale=x_scale, yscale="log")
    axes.grid(color="#e4e8ed")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
