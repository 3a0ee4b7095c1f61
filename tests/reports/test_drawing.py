"""Networks drawn by Graphviz."""

from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from bndegree.reports.drawing import MAX_DRAWN_VARIABLES, draw_graph
from tests.differential.strategies import graphs


def find_groups(svg, css_class):
    return ElementTree.fromstring(svg).findall(f".//g[@class='{css_class}']")


@given(st.integers(1, 16).flatmap(graphs))
def test_every_arc_is_drawn_with_the_parent_above_the_child(parent_indices):
    graph = {f"X{v}": [f"X{p}" for p in parents] for v, parents in enumerate(parent_indices)}
    svg = draw_graph(graph)
    labels = [node.find("text") for node in find_groups(svg, "node")]
    y_coordinates = {label.text: float(label.get("y")) for label in labels}
    arcs = {tuple(arc.findtext("title").split(" → ")) for arc in find_groups(svg, "arc")}
    assert set(y_coordinates) == set(graph)
    assert arcs == {(parent, child) for child, parents in graph.items() for parent in parents}
    assert all(y_coordinates[parent] < y_coordinates[child] for parent, child in arcs)


def test_isolated_nodes_are_packed_and_oversized_graphs_are_not_drawn():
    names = [f"variable {index}" for index in range(MAX_DRAWN_VARIABLES + 1)]
    root = ElementTree.fromstring(draw_graph({name: [] for name in names[:200]}))
    assert float(root.get("width").removesuffix("pt")) < 1200
    assert draw_graph({name: [] for name in names}) is None


def test_undirected_edge_has_no_arrowhead():
    svg = draw_graph({"A": [], "B": ["A"], "C": ["B"]}, undirected=[("B", "A")])
    arcs = find_groups(svg, "arc")
    has_arrowhead = {arc.findtext("title"): arc.find("polygon") is not None for arc in arcs}
    assert has_arrowhead == {"A — B": False, "B → C": True}


def test_graphviz_escapes_in_names_remain_text():
    names = ["\\N", "<b>x</b>", "&lt;", '"']
    nodes = find_groups(draw_graph({name: [] for name in names}), "node")
    assert sorted(node.findtext("text") for node in nodes) == sorted(names)
