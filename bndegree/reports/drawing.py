"""Networks drawn as inline SVG by Graphviz."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from markupsafe import Markup

from bndegree.formatting import escape_control_characters
from bndegree.reports.svg import parse_svg, serialize_svg

MAX_DRAWN_VARIABLES = 600
MAX_DRAWN_ARCS = 2000

_MAX_LABEL_LENGTH = 28
_MAX_VARIABLES_WITHOUT_DETAIL = 40
# Beyond this, spline routing and full crossing minimization take Graphviz many seconds.
_MAX_ARCS_FOR_FULL_LAYOUT = 400
# Below this scale labels are illegible, so a wider drawing scrolls.
_MIN_SCALE = 0.5
# In points. A page scrolls more easily down than sideways, so a wider, flat layout is rotated.
_MAX_TOP_DOWN_WIDTH = 1500

type Arc = tuple[str, str]
type ParentMap = Mapping[str, Sequence[str]]


class _Annotation(NamedTuple):
    tooltip: str
    css_class: str
    opacity: float
    label: str


def build_network_context(
    graph: ParentMap,
    witness: Collection[str] = (),
    undirected: Collection[Arc] = (),
    strengths: Mapping[Arc, float] | None = None,
) -> dict[str, object]:
    """Return the template variables for the macro `network`; see `draw_graph` for the arguments."""
    needs_detail = witness and len(graph) > _MAX_VARIABLES_WITHOUT_DETAIL
    return {
        "graph": graph,
        "witness": witness,
        "has_undirected_edges": bool(undirected),
        "picture": draw_graph(graph, witness, undirected, strengths),
        "detail": draw_graph(select_families(graph, witness), witness) if needs_detail else None,
    }


def draw_graph(
    graph: ParentMap,
    marked: Collection[str] = (),
    undirected: Collection[Arc] = (),
    strengths: Mapping[Arc, float] | None = None,
    violations: Collection[Arc] = (),
) -> Markup | None:
    """Draw `graph` with parents above their children, or to their left if it is very wide.

    Parameters
    ----------
    graph : mapping from str to sequence of str
        The parents of every variable.
    marked : collection of str
        Variables to highlight.
    undirected : collection of (str, str)
        Arcs of `graph` to draw without an arrowhead, in either orientation.
    strengths : mapping from (str, str) to float, optional
        Opacity of each arc, in [0, 1].
    violations : collection of (str, str)
        Additional pairs to join with a dashed line.

    Returns
    -------
    Markup or None
        An ``<svg>`` element, or None above `MAX_DRAWN_VARIABLES` or `MAX_DRAWN_ARCS`.
    """
    arcs = [(parent, child) for child, parents in graph.items() for parent in parents]
    edge_count = len(arcs) + len(violations)
    if len(graph) > MAX_DRAWN_VARIABLES or edge_count > MAX_DRAWN_ARCS:
        return None
    import pygraphviz

    layout = pygraphviz.AGraph(directed=True, strict=False, bgcolor="transparent")
    layout.graph_attr.update(ranksep=0.45, nodesep=0.25, pack=8, packmode="node")
    if edge_count > _MAX_ARCS_FOR_FULL_LAYOUT:
        layout.graph_attr.update(splines="line", nslimit=0.2, mclimit=0.1)
    layout.node_attr.update(shape="box", style="rounded", height=0.3, fixedsize="true", label="")
    layout.edge_attr.update(arrowsize=0.7)

    # Graphviz receives no names: it would interpret their escapes, and measure them with the fonts
    # of this machine instead of the reader's.
    indices = {name: index for index, name in enumerate(graph)}
    annotations: dict[str, _Annotation] = {}

    def annotate(tooltip: str, css_class: str, opacity: float = 1.0, label: str = "") -> str:
        element_id = f"element{len(annotations)}"
        annotations[element_id] = _Annotation(tooltip, css_class, opacity, label)
        return element_id

    for name, parents in graph.items():
        tooltip = f"{name}\nParents: {', '.join(parents) or 'none'}"
        label = _format_label(name)
        element_id = annotate(tooltip, "node marked" if name in marked else "node", label=label)
        layout.add_node(indices[name], id=element_id, width=max(_compute_node_width(label), 0.35))
    undirected_pairs = {frozenset(pair) for pair in undirected}
    for arc in arcs:
        is_undirected, strength = frozenset(arc) in undirected_pairs, (strengths or {}).get(arc)
        tooltip = (" — " if is_undirected else " → ").join(arc)
        tooltip += "" if strength is None else f": {strength:.3f}"
        css_class = "arc marked" if all(name in marked for name in arc) else "arc"
        element_id = annotate(tooltip, css_class, strength or 1.0)
        direction = "none" if is_undirected else "forward"
        layout.add_edge(*map(indices.get, arc), id=element_id, dir=direction)
    for pair in violations:
        element_id = annotate(f"{pair[0]} depends on {pair[1]}", "arc violation")
        layout.add_edge(*map(indices.get, pair), id=element_id, dir="none", constraint="false")

    root = parse_svg(layout.draw(format="svg", prog="dot"))
    if _get_length(root, "width") > max(_MAX_TOP_DOWN_WIDTH, 2 * _get_length(root, "height")):
        layout.graph_attr.update(rankdir="LR", ranksep=0.8, nodesep=0.1)
        root = parse_svg(layout.draw(format="svg", prog="dot"))
    _apply_annotations(root, annotations)
    root.set("style", f"min-width: {_MIN_SCALE * _get_length(root, 'width'):.0f}pt")
    return serialize_svg(root, f"A graph of {len(graph)} variables")


def select_families(graph: ParentMap, children: Collection[str]) -> dict[str, list[str]]:
    """Return the subgraph of `graph` induced by `children` and their parents."""
    selected = {*children, *(parent for child in children for parent in graph[child])}
    return {
        child: [parent for parent in parents if parent in selected]
        for child, parents in graph.items()
        if child in selected
    }


def _get_length(root: ElementTree.Element, dimension: str) -> float:
    return float(root.attrib[dimension].removesuffix("pt"))


def _format_label(name: str) -> str:
    label = escape_control_characters(" ".join(name.split()))
    return label if len(label) <= _MAX_LABEL_LENGTH else f"{label[:16]}…{label[-11:]}"


def _compute_node_width(label: str) -> float:
    """Return the width in inches of a node whose `label` is set in 10-point monospace."""
    is_wide = (unicodedata.east_asian_width(character) in "WF" for character in label)
    return (12 + sum(10.5 if wide else 6.1 for wide in is_wide)) / 72


def _apply_annotations(root: ElementTree.Element, annotations: Mapping[str, _Annotation]) -> None:
    for group in root.iter("g"):
        annotation, title = annotations.get(group.attrib.pop("id", "")), group.find("title")
        if title is None:
            continue
        if annotation is None:
            group.remove(title)
            continue
        title.text = annotation.tooltip
        group.attrib.update({"class": annotation.css_class, "opacity": f"{annotation.opacity:.2f}"})
        if annotation.label:
            _add_label(group, annotation.label)


def _add_label(node: ElementTree.Element, label: str) -> None:
    """Center `label` in the outline of `node`."""
    outline = next(node.iter("path")).attrib["d"]
    coordinates = [float(number) for number in re.findall(r"-?[\d.]+", outline)]
    x, y = ((min(values) + max(values)) / 2 for values in (coordinates[::2], coordinates[1::2]))
    ElementTree.SubElement(node, "text", x=f"{x:.1f}", y=f"{y + 3.5:.1f}").text = label
