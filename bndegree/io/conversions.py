"""Conversion of networks to and from pgmpy, pyAgrum and networkx, which are optional."""

import importlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from bndegree.formatting import format_names
from bndegree.model.labels import get_original_value
from bndegree.model.network import Network
from bndegree_fast.errors import InputError


def _import_library(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise ModuleNotFoundError(f"this conversion needs `pip install {package}`") from error


def _validate_type(parameter: str, value: Any, attribute: str, type_name: str) -> None:
    if not hasattr(value, attribute):
        raise InputError(f"{parameter} must be a {type_name}, got {type(value).__name__}")


def _list_original_values(labels: Iterable[str]) -> list[Any]:
    """Return the values of `labels`, or their names if two values are equal, like True and 1."""
    labels = list(labels)
    values = list(map(get_original_value, labels))
    return values if len(set(values)) == len(values) else list(map(str, labels))


def _map_nodes(network: Network) -> dict[str, Any]:
    return dict(zip(network.variables, _list_original_values(network.variables), strict=True))


def to_pgmpy(network: Network) -> Any:
    """Convert `network` to a `DiscreteBayesianNetwork` on the original values."""
    model = _import_library("pgmpy.models").DiscreteBayesianNetwork()
    cpd_type = _import_library("pgmpy.factors.discrete").TabularCPD
    nodes = _map_nodes(network)
    model.add_nodes_from(nodes.values())
    model.add_edges_from([(nodes[parent], nodes[child]) for parent, child in network.arcs])
    for (child, parents), cpt in zip(network.graph.items(), network.tables.values(), strict=True):
        states = {
            nodes[name]: _list_original_values(network.states[name]) for name in (child, *parents)
        }
        evidence = [nodes[parent] for parent in parents]
        arities = [len(states[node]) for node in evidence]
        model.add_cpds(cpd_type(nodes[child], cpt.shape[1], cpt.T, evidence, arities, states))
    return model


def from_pgmpy(model: Any) -> Network:
    """Convert a network from pgmpy.

    Parameters
    ----------
    model : pgmpy.models.DiscreteBayesianNetwork
        A model with a `TabularCPD` for every node.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If a CPD is absent or inconsistent with the graph or with another CPD.

    Examples
    --------
    >>> import bndegree as bn
    >>> model = bn.Network({"A": []}, {"A": [[0.3, 0.7]]}, {"A": [1, 2]}).to_pgmpy()
    >>> model.states
    {'A': [1, 2]}
    >>> bn.from_pgmpy(model).probability("A", 2)
    0.7
    """
    _validate_type("model", model, "get_cpds", "DiscreteBayesianNetwork")
    cpds = {cpd.variable: cpd for cpd in model.get_cpds()}
    if absent_names := [str(node) for node in model.nodes if node not in cpds]:
        raise InputError(f"model has no CPD for {format_names(absent_names)}")
    states = {node: list(cpds[node].state_names[node]) for node in model.nodes}
    graph, cpts = {}, {}
    for node in model.nodes:
        graph[node], entries = cpds[node].variables[1:], np.asarray(cpds[node].values)
        if set(graph[node]) != set(model.pred[node]):
            raise InputError(f"the CPD of {node!r} does not match its parents in model")
        # Each CPD lists the states of its parents again, possibly in another order.
        for axis, parent in enumerate(graph[node], 1):
            listed_states = list(cpds[node].state_names[parent])
            if set(listed_states) != set(states[parent]):
                raise InputError(f"the CPDs of {node!r} and {parent!r} list different states")
            entries = entries.take([listed_states.index(state) for state in states[parent]], axis)
        cpts[node] = entries.reshape(len(entries), -1).T
    return Network(graph, cpts, states)


def to_pyagrum(network: Network) -> Any:
    """Convert `network` to a `BayesNet` of labelized variables."""
    pyagrum = _import_library("pyagrum")
    model = pyagrum.BayesNet()
    for name, states in network.states.items():
        model.add(pyagrum.LabelizedVariable(str(name), str(name), list(map(str, states))))
    for (child, parents), cpt in zip(network.graph.items(), network.coded.cpts, strict=True):
        # In aGrUM the parent that was added first changes fastest.
        for parent in reversed(parents):
            model.addArc(str(parent), str(child))
        model.cpt(str(child)).fillWith(cpt.ravel().tolist())
    return model


def from_pyagrum(model: Any) -> Network:
    """Convert a network from pyAgrum.

    Parameters
    ----------
    model : pyagrum.BayesNet
        Computed tables, such as noisy-OR and aggregators, are expanded.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If a row of a table is not a distribution.

    Examples
    --------
    >>> import bndegree as bn, pyagrum
    >>> bn.from_pyagrum(pyagrum.fastBN("A->B<-C")).graph
    {'A': [], 'B': ['C', 'A'], 'C': []}
    """
    _validate_type("model", model, "cpt", "BayesNet")
    graph, cpts, states = {}, {}, {}
    for node in sorted(model.nodes()):
        name, *parents = model.cpt(node).names
        graph[name], states[name] = parents[::-1], model.variable(node).labels()
        # `toarray()` returns stale memory for a computed table, whereas indexing evaluates it.
        cpts[name] = np.reshape(model.cpt(node)[:], (-1, len(states[name])))
    return Network(graph, cpts, states)


def to_networkx(network: Network) -> Any:
    """Convert `network` to a `DiGraph` on the original values."""
    graph, nodes = _import_library("networkx").DiGraph(), _map_nodes(network)
    for (name, parents), cpt in zip(network.graph.items(), network.tables.values(), strict=True):
        states = _list_original_values(network.states[name])
        graph.add_node(nodes[name], states=states, parents=[nodes[p] for p in parents], table=cpt)
    graph.add_edges_from((nodes[parent], nodes[child]) for parent, child in network.arcs)
    return graph


def from_networkx(graph: Any) -> Network:
    """Convert a network from networkx.

    A graph without tables needs no conversion: `fit`, `score` and `graph_test` accept it.

    Parameters
    ----------
    graph : networkx.DiGraph
        Each node has a `table`, and optionally `states` and ordered `parents`.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If a node has no table, or its `parents` differ from its incoming arcs.

    Examples
    --------
    >>> import bndegree as bn, networkx as nx
    >>> graph = nx.DiGraph()
    >>> graph.add_node("A", table=[[0.3, 0.7]], states=["no", "yes"])
    >>> bn.from_networkx(graph).probability("A", "yes")
    0.7
    """
    _validate_type("graph", graph, "pred", "DiGraph")
    nodes = dict(graph.nodes(data=True))
    if absent_names := [str(node) for node in nodes if "table" not in nodes[node]]:
        raise InputError(
            f"graph has no table for {format_names(absent_names)}; `fit` estimates the tables"
        )
    parents = {node: list(nodes[node].get("parents", graph.pred[node])) for node in nodes}
    if stale_names := [str(node) for node in nodes if set(parents[node]) != set(graph.pred[node])]:
        raise InputError(
            f"the parents attribute of {format_names(stale_names)} differs from the graph's arcs"
        )
    return Network(
        parents,
        {node: attributes["table"] for node, attributes in nodes.items()},
        {
            node: attributes["states"]
            for node, attributes in nodes.items()
            if "states" in attributes
        },
    )
