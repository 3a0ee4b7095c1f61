"""Template variables of the reports on a learned network and on arc probabilities."""

from bndegree.reports.drawing import build_network_context
from bndegree.reports.pages import build_context
from bndegree.results.averaging import MIN_LISTED_PROBABILITY, ArcProbabilities
from bndegree.results.learning import LearnResult


@build_context.register
def _build_learn_page(result: LearnResult) -> dict[str, object]:
    return {
        "body": "learned.html",
        "title": "A learned network",
        "result": result,
        "method": result.method_text,
        **build_network_context(result.graph, undirected=result.undirected),
    }


@build_context.register
def _build_arcs_page(result: ArcProbabilities) -> dict[str, object]:
    drawn_pairs = set(map(frozenset, result.directed + result.undirected))
    graph: dict[str, list[str]] = {name: [] for name in result.variables}
    strengths = {}
    for edge in result.edges:
        if frozenset((edge.parent, edge.child)) in drawn_pairs:
            graph[edge.child].append(edge.parent)
            strengths[edge.parent, edge.child] = edge.probability
    return {
        "body": "arcs.html",
        "title": "Posterior probabilities of arcs",
        "result": result,
        "method": result.method_text,
        "min_probability": MIN_LISTED_PROBABILITY,
        **build_network_context(graph, undirected=result.undirected, strengths=strengths),
    }
