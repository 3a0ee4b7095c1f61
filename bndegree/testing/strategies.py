"""Hypothesis strategies for exact inputs, in which zeros, ties and boundary values are frequent.

With `dyadic=True`, probabilities have power-of-two denominators. Floats then represent them and
their small products exactly, so a tie is also a tie for a floating-point implementation.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree_reference.graphs import Graph
from bndegree_reference.paper.networks import States
from bndegree_reference.tables import Cpts, Row

_WEIGHTS = (0, 1, 2, 3, 7, 10**6)
_DYADIC_DENOMINATOR = 4096
_DYADIC_BREAKPOINTS = (2048, 1024, 3072, 512, 2560, 3584, 256, 1, 4095, 2049)


def name_states(arities: Sequence[int]) -> States:
    """Return the states 0, 1, … of variables X0, X1, … with the given `arities`."""
    return {f"X{v}": tuple(map(str, range(arity))) for v, arity in enumerate(arities)}


def name_graph(graph: Graph) -> dict[str, list[str]]:
    """Return `graph` with the variable names X0, X1, …."""
    return {f"X{v}": [f"X{parent}" for parent in parents] for v, parents in enumerate(graph)}


def build_network(graph: Graph, cpts: Cpts) -> exact.Network:
    """Return the reference network with the variable names X0, X1, …."""
    return exact.Network.from_coded(name_states([len(cpt[0]) for cpt in cpts]), graph, cpts)


def counts(max_states: int = 5, max_count: int = 10**6) -> st.SearchStrategy[list[int]]:
    """Generate lists of 1 to `max_states` counts, each at most `max_count`."""
    count = st.integers(0, min(3, max_count)) | st.integers(0, max_count)
    return st.lists(count, min_size=1, max_size=max_states)


def distributions(
    state_count: int | None = None, positive: bool = False, *, dyadic: bool = False
) -> st.SearchStrategy[list[Fraction]]:
    """Generate probability vectors of `state_count` (default 1 to 4) entries, > 0 if `positive`."""
    if state_count is None:
        return st.integers(1, 4).flatmap(lambda size: distributions(size, positive, dyadic=dyadic))
    if not dyadic:
        weight = st.sampled_from(_WEIGHTS[positive:])
        weights = st.lists(weight, min_size=state_count, max_size=state_count).filter(any)
        return weights.map(lambda row: [Fraction(entry, sum(row)) for entry in row])
    total, size = _DYADIC_DENOMINATOR, state_count - 1
    point = st.sampled_from(_DYADIC_BREAKPOINTS + (() if positive else (0, total, 0, total)))
    if state_count > len(_DYADIC_BREAKPOINTS):
        point |= st.integers(1, total - 1)
    return st.lists(point, min_size=size, max_size=size, unique=positive).map(
        lambda points: [Fraction(b - a, total) for a, b in pairwise([0, *sorted(points), total])]
    )


def arity_lists(
    min_variables: int = 1, max_variables: int = 4, max_states: int = 3
) -> st.SearchStrategy[list[int]]:
    """Generate the number of states of each variable, from 1 to `max_states`."""
    return st.lists(st.integers(1, max_states), min_size=min_variables, max_size=max_variables)


@st.composite
def graphs(draw: st.DrawFn, n: int, max_in_degree: int = 2) -> Graph:
    """Generate DAGs on `n` variables, as parent tuples. Variables and parents are shuffled."""
    order, parents = draw(st.permutations(range(n))), {}
    for index, child in enumerate(order):
        candidates = draw(st.permutations(order[:index]))
        parents[child] = tuple(candidates[: draw(st.integers(0, max_in_degree))])
    return tuple(parents[child] for child in range(n))


def tables(graph: Graph, arities: Sequence[int], row: Any) -> st.SearchStrategy[Any]:
    """Generate one table per variable in CPT layout, from the strategies `row`(arity)."""
    row_counts = (math.prod(arities[parent] for parent in parents) for parents in graph)
    shapes = zip(row_counts, arities, strict=True)
    return st.tuples(*(st.tuples(*[row(arity)] * row_count) for row_count, arity in shapes))


@st.composite
def networks(
    draw: st.DrawFn,
    arities: Sequence[int] | None = None,
    graph: Graph | None = None,
    *,
    positive: bool = False,
    dyadic: bool = False,
    max_variables: int = 4,
) -> exact.Network:
    """Generate reference networks, on the given `arities` and `graph` if there are any."""
    arities = arities or draw(arity_lists(max_variables=max_variables))
    graph = graph or draw(graphs(len(arities)))
    cpts = tables(graph, arities, lambda arity: distributions(arity, positive, dyadic=dyadic))
    return build_network(graph, draw(cpts))


@st.composite
def hypotheses(
    draw: st.DrawFn, p: exact.Network, *, same_graph: bool = False, dyadic: bool = False
) -> exact.Network:
    """Generate networks to compare with `p`: unrelated ones, or `p` with some CPTs replaced."""
    graph = p.parents if same_graph or draw(st.booleans()) else None
    q = draw(networks(p.arities, graph, positive=draw(st.booleans()), dyadic=dyadic))
    if graph is None:
        return q
    choices = zip(q.entries, p.entries, strict=True)
    return build_network(graph, [draw(st.sampled_from(pair)) for pair in choices])


@st.composite
def thresholds(draw: st.DrawFn, p: exact.Network, graph: Graph | None = None) -> Fraction:
    """Generate thresholds that equal the mass of a family of `p`, or exceed it very slightly."""
    masses = exact.family_masses(p, graph or p.parents)
    values = {Fraction(0), *(mass for table in masses for row in table for mass in row)}
    factor = 1 + Fraction(draw(st.sampled_from([0, 0, 1])), 2**30)
    return draw(st.sampled_from(sorted(values))) * factor


@st.composite
def supports(
    draw: st.DrawFn, arities: Sequence[int], graph: Graph | None = None, *, dense: bool = True
) -> exact.Support:
    """Generate supports that keep most configurations if `dense`, and otherwise few."""
    graph = graph or draw(graphs(len(arities)))
    flag = st.sampled_from([True, True, True, False] if dense else [False, False, True])
    flags = tables(graph, arities, lambda arity: st.tuples(*[flag] * arity))
    return exact.Support(name_states(arities), graph, draw(flags))


def samples(arities: Sequence[int], max_count: int = 40) -> st.SearchStrategy[Counter[Row]]:
    """Generate non-empty samples, as the count of each row. Some states never occur."""
    row = st.tuples(*(st.integers(0, arity - 1) for arity in arities))
    return st.dictionaries(row, st.integers(1, max_count), min_size=1, max_size=12).map(Counter)
