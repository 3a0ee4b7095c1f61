"""Conversion between variable names and the indices that the fast path takes."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from bndegree.formatting import format_names
from bndegree.model.labels import create_label
from bndegree_fast.errors import InputError
from bndegree_fast.networks.graphs import Graph

type NamedGraph = dict[str, list[str]]
type GraphLike = Mapping[Any, Iterable[Any]] | Iterable[tuple[Any, Any]]
"""A mapping from each child to its parents, a list of (parent, child) arcs, or a DiGraph."""


def build_index(names: Iterable[str]) -> dict[str, int]:
    """Map each of `names` to its index."""
    return {name: index for index, name in enumerate(names)}


def get_index(name: object, indices: Mapping[str, int], kind: str = "variable") -> int:
    """Look up `name` as text, so that 1 equals "1". `kind` names it in the error message."""
    label = name if isinstance(name, str) else create_label(name)
    try:
        return indices[label]
    except KeyError:
        raise InputError(
            f"{str(label)!r} is not a {kind}; expected one of {format_names(indices)}"
        ) from None


def normalize_graph(graph: GraphLike) -> NamedGraph:
    """Validate that `graph` is a DAG, and map every variable that it mentions to its parents."""
    graph = getattr(graph, "pred", graph)  # A networkx DiGraph or a pgmpy model.
    if not isinstance(graph, Mapping):
        graph = _group_arcs(graph)
    parents_by_child: NamedGraph = {}
    for child, parents in graph.items():
        is_single_parent = isinstance(parents, str) or not isinstance(parents, Iterable)
        labels = [create_label(parent) for parent in ([parents] if is_single_parent else parents)]
        if len(set(labels)) < len(labels):
            raise InputError(
                f"the parents of {str(child)!r} must be distinct, got {format_names(labels)}"
            )
        parents_by_child[create_label(child)] = labels
    for parent in [parent for parents in parents_by_child.values() for parent in parents]:
        parents_by_child.setdefault(parent, [])
    try:
        TopologicalSorter(parents_by_child).prepare()
    except CycleError as error:
        raise InputError(f"the graph has a cycle: {' → '.join(map(repr, error.args[1]))}") from None
    return parents_by_child


def _group_arcs(arcs: object) -> dict[Any, dict[Any, None]]:
    """Map each endpoint of `arcs` to its parents, in order of appearance and without repeats."""
    if isinstance(arcs, str | bytes) or not isinstance(arcs, Iterable):
        hint = "; parse text with parse_graph" if isinstance(arcs, str) else ""
        raise InputError(
            "graph must map each child to its parents or list (parent, child) arcs, got "
            f"{type(arcs).__name__}{hint}"
        )
    parents_by_child: dict[Any, dict[Any, None]] = {}
    # The iteration order of a set changes between runs.
    for arc in sorted(arcs, key=repr) if isinstance(arcs, set | frozenset) else arcs:
        is_ordered = isinstance(arc, Iterable) and not isinstance(arc, str | set | Mapping)
        endpoints = list(map(create_label, arc)) if is_ordered else []
        if len(endpoints) != 2:
            raise InputError(f"each arc of graph must be a (parent, child) pair, got {arc!r}")
        parent, child = endpoints
        parents_by_child.setdefault(parent, {})
        parents_by_child.setdefault(child, {})[parent] = None
    return parents_by_child


def encode_graph(graph: GraphLike, variables: Sequence[str]) -> Graph:
    """Return the parent indices of each of `variables`. One that `graph` omits has no parents."""
    return encode_normalized_graph(normalize_graph(graph), variables)


def encode_normalized_graph(graph: NamedGraph, variables: Sequence[str]) -> Graph:
    """Encode a `graph` that `normalize_graph` returned, without validating it again."""
    indices = build_index(variables)
    coded_graph: list[tuple[int, ...]] = [()] * len(variables)
    for child, parents in graph.items():
        coded_graph[get_index(child, indices)] = tuple(get_index(name, indices) for name in parents)
    return tuple(coded_graph)


def decode_graph(graph: Graph, variables: Sequence[str]) -> NamedGraph:
    """Map each of `variables` to the names of its parents in `graph`."""
    return {
        child: [variables[parent] for parent in parents]
        for child, parents in zip(variables, graph, strict=True)
    }
