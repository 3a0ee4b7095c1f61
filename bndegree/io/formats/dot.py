"""Graphviz's DOT language, which holds a graph without probabilities."""

import re
from typing import Any

from bndegree.model.names import NamedGraph
from bndegree.model.network import Network
from bndegree_fast.errors import InputError

_GENERATED_ID_PATTERN = re.compile(r"(?:n|node)?_?\d+", re.IGNORECASE)


def parse_graph_text(text: str) -> NamedGraph:
    """Parse a DOT digraph. Labels name the variables if the node ids are mere numbers."""
    import pygraphviz

    try:
        document = pygraphviz.AGraph(string=text)
    except pygraphviz.DotError, ValueError, LookupError:
        raise InputError("the text is not valid DOT") from None
    if not document.is_directed():
        raise InputError("the DOT graph must be a digraph, got an undirected graph")
    nodes = document.nodes()
    labels = [node.attr.get("label") for node in nodes]
    has_labels = len(set(labels) - {None, "", "\\N"}) == len(nodes)
    if not has_labels or not all(map(_GENERATED_ID_PATTERN.fullmatch, nodes)):
        labels = nodes
    names = dict(zip(map(str, nodes), map(_unescape_name, labels), strict=True))
    graph: NamedGraph = {name: [] for name in names.values()}
    for child in nodes:
        for edge in document.in_edges(child):
            # Invisible edges only steer the layout.
            if "invis" not in (edge.attr.get("style") or ""):
                tail, head = (names[str(node)] for node in _orient_edge(edge))
                graph[head] += [] if tail in graph[head] else [tail]
    return graph


def _orient_edge(edge: Any) -> tuple[str, str]:
    """Return the endpoints of `edge` in the direction in which it is drawn."""
    direction = edge.attr.get("dir") or "forward"
    has_head = direction in ("forward", "both") and edge.attr.get("arrowhead") != "none"
    has_tail = direction in ("back", "both") and edge.attr.get("arrowtail") != "none"
    if has_head == has_tail:
        raise InputError(
            f"the edge between {str(edge[0])!r} and {str(edge[1])!r} must have exactly one "
            "arrowhead; orient it"
        )
    return (edge[0], edge[1]) if has_head else (edge[1], edge[0])


def _unescape_name(text: str) -> str:
    return re.sub(r"\\([\\n])", lambda match: "\n" if match[1] == "n" else "\\", str(text))


def render_network(network: Network) -> str:
    """Return the DOT text of the graph of `network`."""
    # Graphviz expands entities such as &lt; in labels.
    lines = [
        f"  {_quote_name(name)} [label={_quote_name(name.replace('&', '&amp;'))}];"
        for name in network.variables
    ]
    lines += [f"  {_quote_name(parent)} -> {_quote_name(child)};" for parent, child in network.arcs]
    return "\n".join(["digraph network {", *lines, "}\n"])


def _quote_name(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
