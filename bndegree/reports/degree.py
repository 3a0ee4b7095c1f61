"""Template variables of the reports on a test and a scan."""

from collections.abc import Sequence

from bndegree.reports.charts import (
    ACCEPT_COLOR,
    REJECT_COLOR,
    Chart,
    plot_distance_bounds,
    plot_p_values,
)
from bndegree.reports.drawing import build_network_context, draw_graph
from bndegree.reports.methods import describe_scan_method, describe_test_method
from bndegree.reports.pages import build_context
from bndegree.reports.svg import create_figure, render_figure
from bndegree.results.degree import DegreeResult, format_lower_bound
from bndegree.results.scan import ScannedDegree, ScanResult

_MAX_DRAWN_VIOLATION_COUNT = 30


@build_context.register
def _build_test_page(result: DegreeResult) -> dict[str, object]:
    components = [component for component in result.evidence if component.status != "not run"]
    log_p_values = {component.route: component.log_p_value for component in components}
    bounds, criteria = {"learned network": result.distance_bound}, result.criteria
    context = build_network_context(result.network.graph, _get_witness(result))
    if result.violations:
        pairs = {
            (min(violation.variable, other), max(violation.variable, other)): None
            for violation in result.violations[:_MAX_DRAWN_VIOLATION_COUNT]
            for other in violation.others
        }
        picture = draw_graph(result.network.graph, violations=list(pairs))
        context |= {"picture": picture, "detail": None, "witness": ()}
    return {
        "body": "degree.html",
        "title": "Test of a graph" if result.degree is None else f"Test of d = {result.degree}",
        "result": result,
        "evidence": plot_p_values(log_p_values, criteria.alpha) if log_p_values else None,
        "distance": plot_distance_bounds(bounds, criteria.epsilon),
        "max_drawn_violation_count": _MAX_DRAWN_VIOLATION_COUNT,
        "method": describe_test_method(result),
        **context,
    }


@build_context.register
def _build_scan_page(result: ScanResult) -> dict[str, object]:
    rows, criteria = result.group_degrees(), result.criteria
    log_p_values = {
        f"d = {label}": row.result.log_p_value for label, row in rows.items() if row.tested
    }
    bounds = {f"d = {label}": row.result.distance_bound for label, row in rows.items()}
    witnesses = [(row.degree, _get_witness(row.result)) for row in result.degrees]
    witness_degree, witness = max((pair for pair in witnesses if pair[1]), default=(None, ()))
    is_informative = min(bounds.values()) < 1
    return {
        "body": "scan.html",
        "title": "Scan of the in-degree",
        "result": result,
        "fit": _plot_fit(list(rows), list(rows.values())),
        "evidence": plot_p_values(log_p_values, criteria.alpha),
        "distance": plot_distance_bounds(bounds, criteria.epsilon) if is_informative else None,
        "witness_degree": witness_degree,
        "method": describe_scan_method(result),
        **build_network_context(result.network.graph, witness),
    }


def _plot_fit(labels: Sequence[str], rows: Sequence[ScannedDegree]) -> Chart:
    """Plot the lower bound on χ² and the held-out log-likelihood against d."""
    figure = create_figure(height=2.9)
    chi2_axes, likelihood_axes = figure.subplots(1, 2)
    bounds = [row.chi2_lower_bound for row in rows]
    bars = chi2_axes.bar(labels, bounds, 0.6, color=REJECT_COLOR)
    chi2_axes.bar_label(bars, list(map(format_lower_bound, bounds)), fontsize=8)
    chi2_axes.set(ylabel="lower bound on χ²", ylim=(0, 1.15 * max(bounds) or 1))
    means = [row.prediction.log_likelihood for row in rows]
    errors = [min(row.prediction.standard_error, 1e6) for row in rows]
    likelihood_axes.errorbar(labels, means, errors, marker="o", color=ACCEPT_COLOR, capsize=3)
    likelihood_axes.set(ylabel="held-out log-likelihood per row")
    for axes in (chi2_axes, likelihood_axes):
        axes.set(xlabel="maximum parents per node, d")
        axes.spines[["top", "right"]].set_visible(False)
    caption = (
        "Left: a lower confidence bound on the χ² divergence from the true distribution to every "
        "network with at most d parents per node. Right: the held-out log-likelihood of the "
        "learned networks, with one standard error; it is an estimate."
    )
    return Chart(render_figure(figure, caption), caption)


def _get_witness(result: DegreeResult) -> tuple[str, ...]:
    """Return the witness if it rejects on its own."""
    significant = (item for item in result.evidence if item.p_value <= result.criteria.alpha)
    return next((item.variables for item in significant if item.variables), ())
