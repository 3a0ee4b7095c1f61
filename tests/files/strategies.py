"""Strategies for named_graph networks and for corrupted files."""

from hypothesis import strategies as st

import bndegree as bn
from tests.differential.strategies import cpt_lists, graphs

SPECIAL_NAMES = [
    "(0, 5]",
    "<140",
    "größer",
    "M. Work",
    "None",
    "yes",
    "a;b",
    'say "no"',
    "a|b",
    "x\\y",
]
PLAIN_NAMES = st.from_regex(r"v[a-z0-9_]{1,5}", fullmatch=True)
ANY_NAMES = st.one_of(
    st.sampled_from(
        [*SPECIAL_NAMES, "table", "property", "node", "//", "/*", "%", " a", "a\nb", "{"]
    ),
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1, max_size=5),
)


@st.composite
def draw_network(draw, names=ANY_NAMES, min_state_count=1):
    variables = draw(st.lists(names, min_size=1, max_size=4, unique=True))
    labels = st.lists(names, min_size=min_state_count, max_size=3, unique=True)
    states = {name: draw(labels) for name in variables}
    graph = draw(graphs(len(variables)))
    tables = draw(cpt_lists(graph, [len(states[name]) for name in variables]))
    named_graph = {name: [variables[p] for p in parents] for name, parents in zip(variables, graph)}  # noqa: B905
    return bn.Network(named_graph, dict(zip(variables, tables, strict=True)), states)


def describe_network(network):
    tables = {name: table.tolist() for name, table in network.tables.items()}
    return network.variables, dict(network.states), network.graph, tables


@st.composite
def draw_corrupted_bytes(draw, content):
    """Delete, repeat or overwrite a few slices of `content`."""
    noise = st.one_of(
        st.binary(max_size=3),
        st.sampled_from([b'"', b"\n", b",", b";", b"{", b")", b"-", b"1e999", b"/0", b" ", b"\r"]),
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        stop = draw(st.sampled_from([start, start + 1, start + 9, max(start - 9, 0), len(content)]))
        content = content[:start] + draw(noise) + content[stop:]
    return content
