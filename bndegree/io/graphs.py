"""Reading of graphs without probabilities, from files and from text."""

import re

from bndegree.io.formats import dagitty, dot, edge_lists
from bndegree.io.networks import read_network
from bndegree.io.opening import (
    PathLike,
    annotate_read_errors,
    decode_text,
    get_format_suffix,
    read_bytes,
)
from bndegree.io.suffixes import NETWORK_SUFFIXES
from bndegree.model.labels import normalize_text
from bndegree.model.names import NamedGraph, normalize_graph
from bndegree_fast.errors import InputError

_LEADING_COMMENTS = r"(?:\s|(?://|#)[^\n]*|/\*.*?\*/)*+"
_DOT_PATTERN = re.compile(
    rf'{_LEADING_COMMENTS}(?:strict\s+)?(?:di)?graph\b\s*(?:"[^"]*"|\w*)\s*\{{',
    re.DOTALL | re.IGNORECASE,
)
_DAGITTY_PATTERN = re.compile(rf"{_LEADING_COMMENTS}(?:dag|pdag|mag|pag)\b[\w\s]*\{{", re.DOTALL)


def parse_graph(text: str) -> NamedGraph:
    """Parse a directed acyclic graph from text.

    Parameters
    ----------
    text : str
        DOT (``digraph { A -> B }``), dagitty (``dag { A -> B }``), a bnlearn model string
        (``[A][B|A]``), a list of arrows (``A -> B, B -> C``), or one parent and child per line.

    Returns
    -------
    dict from str to list of str
        The parents of every variable that `text` mentions. It serves wherever a `graph` is taken.

    Raises
    ------
    InputError
        If `text` has a syntax error, no variable, an edge that is not directed, or a cycle.

    Examples
    --------
    >>> import bndegree as bn
    >>> bn.parse_graph("smokes -> cancer <- pollution")
    {'smokes': [], 'cancer': ['smokes', 'pollution'], 'pollution': []}
    >>> bn.parse_graph("[A][B|A]") == bn.parse_graph("dag { A -> B }")
    True
    """
    if not isinstance(text, str):
        raise InputError(
            f"text must be a str, got {type(text).__name__}; read a file with read_graph"
        )
    if "\0" in text:
        raise InputError("the graph text contains NUL characters; save it as UTF-8")
    if _DOT_PATTERN.match(text):
        graph = dot.parse_graph_text(text)
    elif _DAGITTY_PATTERN.match(text):
        graph = dagitty.parse_graph_text(text)
    elif (model_string := text.strip().strip("\"'")).startswith("["):
        graph = edge_lists.parse_model_string(model_string)
    elif edge_lists.EDGE_PATTERN.search(text):
        graph = edge_lists.parse_arrow_list(text)
    else:
        graph = edge_lists.parse_arc_table(text)
    if not graph:
        raise InputError("the graph must have at least one variable")
    # Column names are normalized in the same way.
    return normalize_graph(
        {normalize_text(child): list(map(normalize_text, graph[child])) for child in graph}
    )


def read_graph(path: PathLike) -> NamedGraph:
    """Read a directed acyclic graph from a file.

    Parameters
    ----------
    path : str or path-like
        A network file, whose probabilities are ignored, or UTF-8 text for `parse_graph`.

    Returns
    -------
    dict from str to list of str
        The parents of every variable.

    Raises
    ------
    InputError
        If the file is unreadable or does not describe a directed acyclic graph.

    Examples
    --------
    >>> from pathlib import Path
    >>> import bndegree as bn
    >>> _ = Path("model.dot").write_text("digraph { rain -> wet; sprinkler -> wet }")
    >>> bn.read_graph("model.dot")["wet"]
    ['rain', 'sprinkler']
    """
    if get_format_suffix(path) in NETWORK_SUFFIXES:
        return read_network(path).graph
    with annotate_read_errors(path):
        return parse_graph(decode_text(read_bytes(path)))
