"""Alignment of two networks, whose variables, states and parents are matched by name."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bndegree.formatting import format_names
from bndegree.model.names import build_index
from bndegree.model.network import Network
from bndegree_fast.errors import InputError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork

type Distribution = Network | ArrayLike
"""A network, or a probability vector."""
type States = Mapping[str, tuple[str, ...]]


def to_network(name: str, p: Distribution) -> Network:
    """Return the argument `name` as a network. A probability vector has one variable, `name`."""
    if isinstance(p, Network):
        return p
    if not isinstance(p, Sequence | np.ndarray) or isinstance(p, str):
        raise InputError(
            f"{name} must be a bndegree.Network or a list of probabilities, got a "
            f"{type(p).__module__}.{type(p).__name__}"
        )
    row: Any = p
    return Network({name: []}, {name: [row]})


def align_distributions(p: Distribution, q: Distribution) -> tuple[CodedNetwork, CodedNetwork]:
    """Return `p` and `q` in the variable and state order of `p`."""
    p_network, q_network = to_network("p", p), to_network("q", q)
    if isinstance(p, Network) and isinstance(q, Network):
        p_network, q_network = _pad_states(p, q.states), _pad_states(q, p.states)
        return p_network.coded, align_network(q_network, p_network.states, p.coded.graph)
    if isinstance(p, Network) or isinstance(q, Network):
        raise InputError("p and q must be two networks or two lists, got one of each")
    p_length, q_length = len(p_network.states["p"]), len(q_network.states["q"])
    if p_length != q_length:
        raise InputError(f"p and q must have equal length, got {p_length:,} and {q_length:,}")
    return p_network.coded, q_network.coded


def _pad_states(network: Network, other_states: States) -> Network:
    """Add states of probability 0 to each variable whose states are a subset of `other_states`."""
    added = {
        name: [state for state in other_states[name] if state not in labels]
        for name, labels in network.states.items()
        if set(labels) < set(other_states.get(name, ()))
    }
    if not added:
        return network
    cpts = []
    for (name, parents), cpt in zip(network.graph.items(), network.coded.cpts, strict=True):
        tensor = cpt.reshape([len(network.states[v]) for v in (*parents, name)])
        *parent_padding, child_padding = [(0, len(added.get(v, ()))) for v in (*parents, name)]
        # The parents' new states have probability 0, so their rows can be any distribution.
        tensor = np.pad(tensor, [*parent_padding, (0, 0)], "edge")
        tensor = np.pad(tensor, [*[(0, 0)] * len(parents), child_padding])
        cpts.append(tensor.reshape(-1, tensor.shape[-1]))
    states = {name: (*labels, *added.get(name, ())) for name, labels in network.states.items()}
    return Network.from_coded(CodedNetwork(network.coded.graph, tuple(cpts)), states)


def align_network(network: Network, states: States, template: Graph | None = None) -> CodedNetwork:
    """Return `network` in the order of `states`. See `reindex_tables` for `template`."""
    coded = network.coded
    return CodedNetwork(*reindex_tables(coded.graph, coded.cpts, network.states, states, template))


def reindex_tables(
    graph: Graph,
    tables: Sequence[NDArray[Any]],
    source: States,
    target: States,
    template: Graph | None,
) -> tuple[Graph, tuple[NDArray[Any], ...]]:
    """Convert `graph` and its `tables` from the order of `source` to that of `target`.

    A parent set that equals the one in `template` takes its order from there.
    """
    if unmatched := sorted(source.keys() ^ target.keys()):
        raise InputError(
            f"the variables must be the same, but only one side has {format_names(unmatched)}"
        )
    for name in (name for name in target if set(source[name]) != set(target[name])):
        raise InputError(
            f"the states of {name!r} must be the same, got {format_names(target[name])} and "
            f"{format_names(source[name])}"
        )
    names, source_indices, target_indices = list(source), build_index(source), build_index(target)
    parent_sets, reindexed = [], []
    for child, name in enumerate(target):
        table = tables[source_indices[name]]
        family = [*(names[parent] for parent in graph[source_indices[name]]), name]
        parents = tuple(target_indices[parent] for parent in family[:-1])
        ordered = template[child] if template and set(template[child]) == set(parents) else parents
        if ordered != parents or any(source[v] != target[v] for v in family):
            codes = ([*map(build_index(source[v]).get, target[v])] for v in family)
            tensor = table.reshape([len(source[v]) for v in family])[np.ix_(*codes)]
            table = tensor.transpose(*map(parents.index, ordered), -1).reshape(table.shape)
        parent_sets.append(ordered)
        reindexed.append(table)
    return tuple(parent_sets), tuple(reindexed)
