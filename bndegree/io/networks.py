"""Reading and writing of network files. The suffix selects the format."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from bndegree.io.formats import bif, dot, hugin, xmlbif
from bndegree.io.formats.syntax import NetworkBuilder
from bndegree.io.opening import (
    PathLike,
    annotate_read_errors,
    decode_text,
    get_format_suffix,
    read_bytes,
)
from bndegree.io.suffixes import DOT_SUFFIXES, XMLBIF_SUFFIXES
from bndegree.io.writing import write_text
from bndegree.model.network import ROUNDING_TOLERANCE, Network
from bndegree_fast.arrays import Floats
from bndegree_fast.errors import InputError

if TYPE_CHECKING:
    import bndegree_reference as exact

_PARSERS: dict[str, Callable[[bytes], NetworkBuilder]] = {
    ".bif": lambda content: bif.parse_network(decode_text(content)),
    **dict.fromkeys(XMLBIF_SUFFIXES, xmlbif.parse_network),
    ".net": lambda content: hugin.parse_network(decode_text(content)),
}
_RENDERERS: dict[str, Callable[[Network], str]] = {
    ".bif": bif.render_network,
    **dict.fromkeys(XMLBIF_SUFFIXES, xmlbif.render_network),
    ".net": hugin.render_network,
    **dict.fromkeys(DOT_SUFFIXES, dot.render_network),
}


def read_network(path: PathLike) -> Network:
    """Read a Bayesian network from a file.

    Parameters
    ----------
    path : str or path-like
        BIF (.bif), XMLBIF (.bifxml, .xmlbif, .xml) or Hugin (.net), optionally compressed.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If the file is unreadable or malformed. The message gives the line.

    Examples
    --------
    >>> import bndegree as bn
    >>> bn.Network({"A": []}, {"A": [[0.3, 0.7]]}, {"A": ["no", "yes"]}).write("coin.bif")
    >>> bn.read_network("coin.bif").probability("A", "yes")
    0.7
    """
    with annotate_read_errors(path):
        return _build_network(_parse_file(path))


def read_exact_network(path: PathLike) -> "exact.Network":
    """Read a network for the reference implementation, with rational probabilities.

    Parameters
    ----------
    path : str or path-like
        A file for `read_network`. Entries such as 1/48 and 0.1 become those fractions.

    Returns
    -------
    bndegree_reference.Network
        Its variables are in topological order, and its rows are scaled to sum to exactly 1.

    Raises
    ------
    InputError
        If the file is unreadable or malformed.

    Examples
    --------
    >>> import bndegree as bn
    >>> bn.Network({"A": []}, {"A": [[0.1, 0.9]]}).write("coin.bif")
    >>> bn.read_exact_network("coin.bif").tables["A"][0][0]
    Fraction(1, 10)
    """
    import bndegree_reference as exact

    with annotate_read_errors(path):
        builder = _parse_file(path)
        network = _build_network(builder)
    names = [network.variables[index] for index in network.coded.order]
    return exact.Network(
        {name: builder.graph[name] for name in names},
        {name: list(map(_parse_exact_row, builder.cpts[name])) for name in names},
        {name: builder.states[name] for name in names},
    )


def write_network(network: Network, path: PathLike) -> None:
    """Write `network` atomically, in the format that the suffix of `path` names."""
    write_text(path, get_renderer(path)(network))


def get_renderer(path: PathLike) -> Callable[[Network], str]:
    """Return the serializer for the suffix of `path`, or raise `InputError`."""
    try:
        return _get_handler(path, _RENDERERS)
    except InputError as error:
        raise InputError(f"cannot write {path}: {error}") from None


def _get_handler[Handler](path: PathLike, handlers: Mapping[str, Handler]) -> Handler:
    if (suffix := get_format_suffix(path)) not in handlers:
        raise InputError(
            f"the suffix of a network file must be one of {', '.join(handlers)}, got {suffix!r}"
        )
    return handlers[suffix]


def _parse_file(path: PathLike) -> NetworkBuilder:
    return _get_handler(path, _PARSERS)(read_bytes(path))


def _build_network(builder: NetworkBuilder) -> Network:
    cpts = {name: _parse_cpt(rows, builder.rows_are_weights) for name, rows in builder.cpts.items()}
    graph = {name: builder.graph.get(name, []) for name in builder.states}
    return Network(graph, cpts, builder.states)


def _parse_cpt(rows: list[list[str]], rows_are_weights: bool) -> Floats:
    cpt = np.array([list(map(_parse_probability, row)) for row in rows])
    if not rows_are_weights:
        return cpt
    with np.errstate(all="ignore"):
        sums = cpt.sum(axis=1, keepdims=True)
        return np.where((sums > 0) & (np.abs(sums - 1) > ROUNDING_TOLERANCE), cpt / sums, cpt)


def _parse_probability(entry: str) -> float:
    numerator, _, denominator = entry.partition("/")
    return float(numerator) / float(denominator or 1)


def _parse_exact_row(row: list[str]) -> list[Fraction]:
    entries = list(map(Fraction, row))
    total = sum(entries)
    return [entry / total for entry in entries]
