import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree as bn
from bndegree.cli.graph_options import get_graph_path, load_graph
from tests.files.strategies import SPECIAL_NAMES, draw_corrupted_bytes, draw_network

ARCS = {("A", "C"), ("M. Work", "C"), ("C", "größe")}
GRAPH_TEXTS = {
    "dot": '// A model\nstrict digraph "my model" {\n'
    ' node [shape=box]; {A "M. Work"} -> C -> größe; E }',
    "dot with directions": "digraph { C -> A [dir=back];"
    ' "M. Work" -> C [dir=both, arrowtail=none];'
    " C -> größe; C -> größe; E -> A [style=invis] }",
    "dot with numbered nodes": 'digraph { 0 [label=A]; 1 [label="M. Work"]; 2 [label=C]; '
    "3 [label=größe]; 4 [label=E]; 0 -> 2; 1 -> 2 -> 3 }",
    "dagitty": 'dag {\nbb="0,0,1,1"\n"M. Work" [exposure,pos="-1.2,0.5"]\n'
    'E\nA -> C\n"M. Work" -> C [pos="1,2"]\nC -> größe\n}',
    "dagitty on one line": 'dag{größe<-C<-{A "M. Work"};E}',
    "model string": "[A][M. Work][E][C|A:M. Work][größe|C]",
    "quoted model string": '"[A] [M. Work]\n[E][C | A : M. Work][größe|C]"\n',
    "arrows": "# Comment\nA -> C <- M. Work\n\nC --> größe\nE\n",
    "arrows on one line": 'A→C, "M. Work"->C, C->größe; E',
    "csv": "from,to\nA,C\nM. Work,C\nC,größe\nE,\n",
    "csv with a title": "My model\n\nFrom,To\nA,C,\nM. Work,C,\nC,größe,\nE,\n",
    "csv without a header": "A, C\nM. Work, C\nC, größe\nE\n",
    "csv from R": '"","to","from","strength"\n"1","C","A",1\n"2","C","M. Work",1\n'
    '"3","größe","C",1\n"4","","E",0',
    "semicolons": "Parent;Child\nA;C\nM. Work;C\n;\nC;größe\nE;\n",
    "tabs": "A\tC\nM. Work\tC\nC\tgro\u0308ße\nE\n",
    "spaces": 'A   C\n"M. Work" C\nC größe \nE\n',
}


def list_arcs(graph):
    return {(parent, child) for child, parents in graph.items() for parent in parents}


@pytest.mark.parametrize("syntax", GRAPH_TEXTS)
def test_every_syntax_gives_the_same_graph(tmp_path, syntax):
    graph = bn.parse_graph(GRAPH_TEXTS[syntax])
    assert (list_arcs(graph), set(graph)) == (ARCS, {"A", "M. Work", "C", "größe", "E"})
    (tmp_path / "graph.txt").write_text(GRAPH_TEXTS[syntax], encoding="utf-8-sig", newline="\r\n")
    assert bn.read_graph(tmp_path / "graph.txt") == graph


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least one variable"),
        ("digraph { A -> }", "not valid DOT"),
        ("graph { A -- B }", "must be a digraph"),
        ("digraph { A -> B [dir=none] }", "exactly one arrowhead"),
        ("dag {\nA <-> B }", "line 2: every edge must be -> or <-, got <->"),
        ("pdag { A -- B }", "got --"),
        ("dag { A -> B", "unexpected end"),
        ("[A][B|A", "model string"),
        ("[A][A]", "twice"),
        ("[B|A:A]", "must be distinct"),
        ("A -> B -> A", "has a cycle"),
        ("A -> A", "has a cycle"),
        ("A -> B\nB -- C", "line 2: every edge"),
        ("A ->", "expected a name"),
        ("-> A", "syntax error"),
        ("A -> B, C", "each arc in full"),
        ("A,B,C\n0,1,0\n", "line 1: an edge list"),
    ],
)
def test_invalid_graph_raises_with_the_cause(text, message):
    with pytest.raises(bn.InputError, match=message):
        bn.parse_graph(text)


@pytest.mark.parametrize("syntax", ["dot", "dagitty", "model string", "arrows", "csv"])
@given(data=st.data())
def test_corrupted_graph_raises_or_is_a_graph(syntax, data):
    content = data.draw(draw_corrupted_bytes(GRAPH_TEXTS[syntax].encode()))
    try:
        graph = bn.parse_graph(content.decode(errors="replace"))
    except bn.InputError:
        return
    assert all(parent in graph for parent, _ in list_arcs(graph))


@pytest.mark.parametrize("suffix", [".dot", ".bif"])
@given(network=draw_network(st.sampled_from([*SPECIAL_NAMES, "a\nb", "a\\", "<b>&", "1", "2"])))
def test_written_network_is_read_as_its_graph(tmp_path_factory, suffix, network):
    network.write(path := tmp_path_factory.getbasetemp() / f"graph{suffix}")
    graph = bn.read_graph(path)
    assert (tuple(graph), list_arcs(graph)) == (network.variables, set(network.arcs))


def test_list_of_arcs_serves_as_a_graph():
    data = {"A": [0, 1, 1], "B": [0, 1, 0], "C": [1, 1, 0]}
    assert bn.fit(data, [("A", "C"), ["B", "C"]]).graph == {"A": [], "B": [], "C": ["A", "B"]}
    for graph, message in [(["AB"], "pair"), ([("A", "B", "C")], "pair"), ("A->B", "parse_graph")]:
        with pytest.raises(bn.InputError, match=message):
            bn.fit(data, graph)


def test_graph_option_takes_a_file_or_text(tmp_path):
    (path := tmp_path / "a->b.txt").write_text("[A][B|A]")
    assert load_graph(str(path)) == load_graph("A -> B") == load_graph("[A][B|A]")
    assert (get_graph_path(str(path)), get_graph_path("A -> B" * 999)) == (path, None)
    bn.Network({"A": []}, {"A": [[1]]}).write(tmp_path / "net.bif")
    assert isinstance(load_graph(str(tmp_path / "net.bif")), bn.Network)
    with pytest.raises(bn.InputError, match=r"absent\.dot: No such file"):
        load_graph("absent.dot")
