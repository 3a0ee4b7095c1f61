"""Parameter estimation and scoring for a given graph."""

import warnings
from typing import get_args

import numpy as np

from bndegree.formatting import format_names
from bndegree.model.names import GraphLike, encode_normalized_graph, normalize_graph
from bndegree.model.network import Network
from bndegree.model.table import Data, Table, as_table
from bndegree.validation import validate_choice, validate_positive_number
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.learning.canonical import compute_canonical_order
from bndegree_fast.learning.parameters import fit_with_bdeu_prior
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import fit_network
from bndegree_fast.scores.families import GraphPrior, Score, ScoreKind, score_graph

_MAX_LOG10_PARENT_CONFIGURATIONS = 250


def fit(
    data: Data,
    graph: GraphLike | Network,
    pseudocount: float = 1.0,
    *,
    equivalent_sample_size: float | None = None,
) -> Network:
    """Estimate the conditional probability tables of `graph` by their posterior means.

    Parameters
    ----------
    data : Table, 2-D array or data frame
    graph : mapping from child to parents, list of (parent, child), or Network
        A network supplies its variables, states and arcs, and other columns are ignored.
    pseudocount : float, default 1
        Added to every cell. 0 gives maximum likelihood, with a uniform distribution for parent
        configurations that never occur.
    equivalent_sample_size : float, optional
        Replaces `pseudocount` by the BDeu prior with this total weight per table.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If `graph` has a cycle or does not match `data`, or both priors are given.
    TooLargeError
        If the tables would have more than 2²⁷ cells.

    Warns
    -----
    UserWarning
        If a nonempty `graph` omits columns of `data`, which become isolated nodes.

    Examples
    --------
    >>> import bndegree as bn
    >>> network = bn.fit({"A": [0, 0, 1, 1], "B": [0, 1, 1, 1]}, [("A", "B")], pseudocount=0)
    >>> network.tables["B"].tolist()
    [[0.5, 0.5], [0.0, 1.0]]
    """
    pseudocount, equivalent_sample_size = validate_prior(pseudocount, equivalent_sample_size)
    table, coded_graph = _encode_inputs(data, graph)
    if equivalent_sample_size is None:
        coded_network = fit_network(table.packed, coded_graph, pseudocount)
    else:
        coded_network = fit_with_bdeu_prior(table.packed, coded_graph, equivalent_sample_size)
    return Network.from_coded(coded_network, table.states)


def score(
    data: Data,
    graph: GraphLike | Network,
    score: str = "bic",
    *,
    equivalent_sample_size: float = 1.0,
    graph_prior: str = "uniform",
) -> float:
    """Compute the score of `graph`, in nats. Higher is better.

    Parameters
    ----------
    data : Table, 2-D array or data frame
    graph : mapping from child to parents, list of (parent, child), or Network
        A network supplies its variables, states and arcs, and other columns are ignored.
    score : {"bic", "bdeu", "k2", "loglik"}, default "bic"
    equivalent_sample_size : float in [1e-9, 1e9], default 1
        Total weight of the Dirichlet prior of "bdeu".
    graph_prior : {"uniform", "sparse"}, default "uniform"
        "sparse" adds −ln C(n − 1, k) for each variable with k parents.

    Returns
    -------
    float

    Raises
    ------
    InputError
        If an argument is out of range, or `graph` has a cycle or does not match `data`.
    TooLargeError
        If the parents of a variable have more than 1e250 configurations.

    Warns
    -----
    UserWarning
        If a nonempty `graph` omits columns of `data`, which are scored as isolated nodes.

    Examples
    --------
    >>> import bndegree as bn
    >>> round(bn.score({"A": [0, 0, 1, 1], "B": [0, 0, 1, 1]}, {"B": ["A"]}, "loglik"), 4)
    -2.7726
    """
    scoring = validate_score(score, equivalent_sample_size, graph_prior)
    table, coded_graph = _encode_inputs(data, graph)
    log10_arities = np.log10(table.packed.arities).tolist()
    for name, parents in zip(table.variables, coded_graph, strict=True):
        log10_count = sum(log10_arities[parent] for parent in parents)
        if log10_count > _MAX_LOG10_PARENT_CONFIGURATIONS:
            raise TooLargeError(
                f"the parents of {name!r} have 1e{log10_count:.0f} configurations, above the limit "
                f"of 1e{_MAX_LOG10_PARENT_CONFIGURATIONS}; use fewer parents"
            )
    # The canonical order fixes the order of summation, so that the value equals that of `learn`.
    order = compute_canonical_order(table.packed, table.states)
    return score_graph(order.permute_table(table.packed), order.permute_graph(coded_graph), scoring)


def validate_prior(
    pseudocount: object, equivalent_sample_size: object
) -> tuple[float, float | None]:
    """Validate the two mutually exclusive priors of `fit`."""
    count = validate_positive_number("pseudocount", pseudocount, allow_zero=True)
    if equivalent_sample_size is None:
        return count, None
    if count != 1:
        raise InputError(
            "pseudocount and equivalent_sample_size are mutually exclusive, got "
            f"pseudocount={pseudocount!r} and equivalent_sample_size={equivalent_sample_size!r}"
        )
    return count, validate_positive_number("equivalent_sample_size", equivalent_sample_size)


def validate_score(kind: object, equivalent_sample_size: object, graph_prior: object) -> Score:
    """Validate the three arguments that define a score."""
    scoring = Score(
        validate_choice("score", kind, get_args(ScoreKind)),
        validate_positive_number("equivalent_sample_size", equivalent_sample_size),
        validate_choice("graph_prior", graph_prior, get_args(GraphPrior)),
    )
    if scoring.kind != "bdeu" and scoring.equivalent_sample_size != 1:
        raise InputError(
            f"equivalent_sample_size={equivalent_sample_size!r} requires score='bdeu', "
            f"got {scoring.kind!r}"
        )
    if not 1e-9 <= scoring.equivalent_sample_size <= 1e9:
        raise InputError(
            f"equivalent_sample_size must be in [1e-9, 1e9], got {equivalent_sample_size!r}"
        )
    return scoring


def describe_isolated_columns(names: list[str]) -> str:
    """Return the sentence that names the columns which a graph omits."""
    return f"The graph omits the columns {format_names(names)}, so they are isolated nodes."


def _encode_inputs(data: Data, graph: GraphLike | Network) -> tuple[Table, Graph]:
    if isinstance(graph, Network):
        return Table(graph.variables, graph.states, graph.encode_data(data)), graph.coded.graph
    table, parents = as_table(data), normalize_graph(graph)
    coded_graph = encode_normalized_graph(parents, table.variables)
    if parents and (omitted := [name for name in table.variables if name not in parents]):
        warnings.warn(describe_isolated_columns(omitted), stacklevel=3)
    return table, coded_graph
