"""The graph syntax of dagitty, such as `dag { A -> B <- C }`."""

from itertools import product
from typing import Any

from bndegree.io.formats.syntax import (
    QUOTED_STRING,
    add_line_number,
    parse_syntax_tree,
    unquote_name,
)
from bndegree.model.names import NamedGraph

_GRAMMAR = rf"""
start: NAME+ group
group: "{{" (path | setting | ";" | ",")* "}}"
path: _endpoint (EDGE _endpoint)* _ATTRIBUTES?
setting: NAME "=" NAME
_endpoint: NAME | group
EDGE: /<->|[<@]?--?[>@]|[<@]--?|--/
NAME: /{QUOTED_STRING}|(?:[^\s{{}}\[\]<>@=;,"#-]|-(?![->@]))+/
_ATTRIBUTES: /\[(?:{QUOTED_STRING}|[^\]"])*\]/
%ignore /\s+|#[^\n]*/
"""


def parse_graph_text(text: str) -> NamedGraph:
    """Parse dagitty text whose edges are all directed. Attributes are ignored."""
    graph: NamedGraph = {}
    _add_endpoint(graph, parse_syntax_tree(_GRAMMAR, text).children[-1])
    return graph


def _add_endpoint(graph: NamedGraph, endpoint: Any) -> list[str]:
    """Add a name, or a group with its arcs, to `graph`. Return the variables that it contains."""
    if isinstance(endpoint, str):
        graph.setdefault(name := unquote_name(endpoint), [])
        return [name]
    names = []
    for path in (statement for statement in endpoint.children if statement.data == "path"):
        members = [_add_endpoint(graph, child) for child in path.children[::2]]
        names += [name for group in members for name in group]
        for edge, left, right in zip(path.children[1::2], members, members[1:], strict=False):
            if edge not in ("->", "<-", "-->", "<--"):
                raise add_line_number(edge.line, f"every edge must be -> or <-, got {edge}")
            for parent, child in product(*((left, right) if ">" in edge else (right, left))):
                graph[child] += [] if parent in graph[child] else [parent]
    return names
