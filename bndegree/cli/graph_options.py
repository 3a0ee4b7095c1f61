"""The `--graph` option, which takes a file or the text of a graph."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bndegree.model.names import NamedGraph
    from bndegree.model.network import Network

GRAPH_HELP = (
    "A network file, or a file or text in DOT, dagitty or bnlearn syntax, or a list of arcs such "
    "as 'A -> B, B -> C'."
)
GraphArgument = Annotated[str | None, typer.Option(metavar="FILE|TEXT", help=GRAPH_HELP)]

_GRAPH_SYNTAX_PATTERN = re.compile(r"->|<-| -- |[→←{\n]|^[\s\"']*\[")


def get_graph_path(argument: str | None) -> Path | None:
    """Return the file that `argument` names, or None if it is absent or graph text."""
    if argument is None:
        return None
    is_text = _GRAPH_SYNTAX_PATTERN.search(argument) and not os.path.exists(argument)
    return None if is_text else Path(argument)


def load_graph(argument: str) -> Network | NamedGraph:
    """Return the network in a network file, and otherwise the parents of each variable."""
    from bndegree.io.graphs import parse_graph, read_graph
    from bndegree.io.networks import read_network
    from bndegree.io.opening import get_format_suffix
    from bndegree.io.suffixes import NETWORK_SUFFIXES

    if (path := get_graph_path(argument)) is None:
        return parse_graph(argument)
    return read_network(path) if get_format_suffix(path) in NETWORK_SUFFIXES else read_graph(path)
