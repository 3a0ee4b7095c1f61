"""Bar charts of p-values and distance bounds against their thresholds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from bndegree.formatting import format_p_value, format_upper_bound
from bndegree.reports.svg import create_figure, render_figure

REJECT_COLOR, ACCEPT_COLOR, NEUTRAL_COLOR, TEXT_COLOR = "#d9702a", "#2a9486", "#aab3bf", "#1c2430"


@dataclass(frozen=True)
class Chart:
    """An ``<svg>`` element and its caption, for the macro `chart`."""

    svg: Markup
    caption: str


@dataclass(frozen=True)
class _Bar:
    length: float
    annotation: str
    color: str


def plot_p_values(log_p_values: Mapping[str, float], alpha: float) -> Chart:
    """Plot each p-value as a bar of length ln(1 − ln p), which shows both 0.05 and 10⁻¹⁰⁰⁰."""
    bars = {
        label: _Bar(
            math.log1p(-log_p),
            format_p_value(log_p),
            REJECT_COLOR if log_p <= math.log(alpha) else NEUTRAL_COLOR,
        )
        for label, log_p in log_p_values.items()
    }
    return _plot_bars(
        bars,
        (math.log1p(-math.log(alpha)), f"α = {alpha:g}"),
        "Bar length is ln(1 − ln p), so a longer bar is stronger evidence. A bar that reaches the "
        "line rejects the null hypothesis.",
    )


def plot_distance_bounds(bounds: Mapping[str, float], epsilon: float) -> Chart:
    """Plot each upper confidence bound on a distance as a bar, against `epsilon`."""
    bars = {
        label: _Bar(
            bound,
            f"≤ {format_upper_bound(bound)}",
            ACCEPT_COLOR if bound <= epsilon else NEUTRAL_COLOR,
        )
        for label, bound in bounds.items()
    }
    return _plot_bars(
        bars,
        (epsilon, f"ε = {epsilon:g}"),
        "Upper confidence bounds on the distance from the true distribution. A bar that ends "
        "before the line is within ε.",
    )


def _plot_bars(bars: Mapping[str, _Bar], threshold: tuple[float, str], caption: str) -> Chart:
    figure = create_figure(height=0.5 + 0.3 * len(bars))
    axes = figure.subplots()
    lengths = [bar.length for bar in bars.values()]
    axes.barh(list(bars), lengths, 0.6, color=[bar.color for bar in bars.values()])
    axes.axvline(threshold[0], color=TEXT_COLOR, linewidth=1.2)
    axes.set_xticks([threshold[0]], [threshold[1]])
    axes.set(xlim=(0, max(1.5 * threshold[0], *lengths, 0)), ylim=(len(bars) - 0.5, -0.5))
    annotation_axis = axes.secondary_yaxis("right")
    annotation_axis.set_yticks(range(len(bars)), [bar.annotation for bar in bars.values()])
    for axis in (axes, annotation_axis):
        axis.tick_params(length=0)
        axis.spines[["top", "right", "bottom"]].set_visible(False)
    return Chart(render_figure(figure, caption), caption)
