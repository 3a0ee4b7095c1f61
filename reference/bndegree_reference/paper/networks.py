"""Bayesian networks with exact entries. A cell is a tuple of state indices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from bndegree_reference.graphs import Graph, is_acyclic
from bndegree_reference.paper.numbers import (
    Rational,
    Symbolic,
    format_latex,
    is_symbolic,
    validate_number,
)
from bndegree_reference.tables import Cpts, Row, compute_row_probability

MAX_CELLS = 1 << 20

type NamedGraph = Mapping[Any, Iterable[Any]]
type States = dict[str, tuple[str, ...]]
"""The variables in order, each with the names of its states."""


def enumerate_cells(arities: Sequence[int]) -> Iterator[Row]:
    """Yield every cell in lexicographic order."""
    if prod(arities) > MAX_CELLS:
        raise ValueError(f"the number of cells must be <= {MAX_CELLS:,}, got {prod(arities):,}")
    return product(*map(range, arities))


def get_context(cell: Row, parents: Sequence[int], arities: Sequence[int]) -> int:
    """Return π(x), the index of the CPT row that `cell` selects."""
    index = 0
    for parent in parents:
        index = index * arities[parent] + cell[parent]
    return index


def get_arities(states: States) -> tuple[int, ...]:
    """Return the number of states of each variable."""
    return tuple(map(len, states.values()))


def validate_distribution(
    name: str, entries: Iterable[Rational | Symbolic]
) -> tuple[Symbolic, ...]:
    """Return the argument `name` as exact probabilities that sum to 1, or raise ValueError."""
    probabilities = tuple(validate_number(f"each entry of {name}", entry, 1) for entry in entries)
    total: Symbolic = sum(probabilities)
    if (total.simplify() if is_symbolic(total) else total) != 1:
        raise ValueError(f"{name} must sum to 1, got {total}")
    return probabilities


def encode_graph(graph: NamedGraph, variables: Sequence[str]) -> Graph:
    """Return the parent indices of each of `variables`, or raise ValueError."""
    named = {
        str(child): [parents] if isinstance(parents, str) else [*map(str, parents)]
        for child, parents in graph.items()
    }
    for child, parents in named.items():
        if unknown := sorted({child, *parents} - set(variables)):
            raise ValueError(f"graph must use the variables {list(variables)}, got {unknown[0]!r}")
        if len(set(parents)) < len(parents):
            raise ValueError(f"the parents of {child!r} must be distinct, got {parents}")
    coded = tuple(tuple(map(variables.index, named.get(child, ()))) for child in variables)
    if not is_acyclic(coded):
        raise ValueError(f"graph must have no cycle, got {named}")
    return coded


@dataclass(frozen=True, init=False)
class Network:
    """A Bayesian network with exact entries.

    Parameters
    ----------
    graph : mapping
        The parents of each variable.
    tables : mapping
        The conditional probability table (CPT) of each variable, with one row per parent
        configuration and the last parent changing fastest. Entries are Fractions, integers, text
        such as "1/48", or sympy expressions. Each row sums to exactly 1.
    states : mapping, optional
        The names of each variable's states. The default is 0, 1, ….

    Attributes
    ----------
    states : dict
        The variables in order, each with the names of its states.
    parents : tuple of tuple of int
        The parent indices of each variable.
    entries : tuple
        The CPT of each variable.

    Raises
    ------
    ValueError
        If `graph` has a cycle, or a table has the wrong shape or a row that does not sum to 1.

    Examples
    --------
    >>> Network({"A": []}, {"A": [["1/3", "2/3"]]}).probability("A", 1)
    Fraction(2, 3)
    """

    states: States
    parents: Graph
    entries: Cpts

    def __init__(
        self,
        graph: NamedGraph,
        tables: Mapping[Any, Iterable[Iterable[Rational | Symbolic]]],
        states: Mapping[Any, Iterable[Any]] | None = None,
    ) -> None:
        cpts = {
            str(name): [validate_distribution(f"each row of tables[{name!r}]", row) for row in cpt]
            for name, cpt in tables.items()
        }
        variables = tuple(dict.fromkeys([*map(str, graph), *cpts]))
        if missing := [name for name in variables if not cpts.get(name)]:
            raise ValueError(f"tables must cover every variable, got none for {missing[0]!r}")
        declared = {str(name): labels for name, labels in (states or {}).items()}
        labels = {v: tuple(map(str, declared.get(v, range(len(cpts[v][0]))))) for v in variables}
        self._set_fields(labels, encode_graph(graph, variables), [cpts[v] for v in variables])
        for name, parents in self.graph.items():
            row_count, arity = prod(len(labels[v]) for v in parents), len(set(labels[name]))
            if (lengths := [len(row) for row in cpts[name]]) != [arity] * row_count:
                raise ValueError(
                    f"tables[{name!r}] must have {row_count} rows of length {arity}, "
                    f"got the lengths {lengths}"
                )

    @classmethod
    def from_coded(cls, states: States, parents: Graph, entries: Cpts) -> Network:
        """Build a network without validation: equation 4.8 as printed leaves rows of zeros."""
        network = cls.__new__(cls)
        network._set_fields(states, parents, entries)
        return network

    def _set_fields(self, states: States, parents: Graph, entries: Cpts) -> None:
        frozen = tuple(tuple(map(tuple, cpt)) for cpt in entries)
        vars(self).update(states=states, parents=parents, entries=frozen)

    def _repr_latex_(self) -> str:
        import sympy

        # Names are user text, so variables appear by index.
        lines = []
        for child, cpt in enumerate(self.entries):
            parents = ", ".join(f"X_{{{parent + 1}}}" for parent in self.parents[child])
            condition = rf" \mid {parents}" if parents else ""
            lines.append(f"P(X_{{{child + 1}}}{condition}) &= {format_latex(sympy.Matrix(cpt))}")
        return r"$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables."""
        return tuple(self.states)

    @cached_property
    def arities(self) -> tuple[int, ...]:
        """The number of states of each variable."""
        return get_arities(self.states)

    @property
    def graph(self) -> dict[str, list[str]]:
        """The parents of each variable, by name."""
        families = zip(self.variables, self.parents, strict=True)
        return {child: [self.variables[v] for v in parents] for child, parents in families}

    @property
    def tables(self) -> dict[str, list[list[Fraction]]]:
        """The CPT of each variable, by name."""
        named = zip(self.variables, self.entries, strict=True)
        return {name: [list(row) for row in cpt] for name, cpt in named}

    @cached_property
    def order(self) -> tuple[int, ...]:
        """X₁, …, Xₙ: the topological order that prefers low indices."""
        order: list[int] = []
        while remaining := [v for v in range(len(self.parents)) if v not in order]:
            order.append(next(v for v in remaining if set(self.parents[v]) <= set(order)))
        return tuple(order)

    @cached_property
    def joint(self) -> dict[Row, Fraction]:
        """P(x) for every cell x."""
        cells = enumerate_cells(self.arities)
        return {x: compute_row_probability(self.parents, self.entries, x) for x in cells}

    def probability(
        self, variable: Any, state: Any, given: Mapping[Any, Any] | None = None
    ) -> Fraction:
        """Return one entry of a CPT.

        Parameters
        ----------
        variable, state : str
            The child and its state.
        given : mapping, optional
            The state of each parent.

        Returns
        -------
        Fraction or sympy expression
        """
        child = self.variables.index(str(variable))
        values = {str(name): str(value) for name, value in (given or {}).items()}
        if set(values) != set(parents := self.graph[str(variable)]):
            raise ValueError(f"given must have the keys {parents}, got {list(values)}")
        cell = tuple(labels.index(values.get(v, labels[0])) for v, labels in self.states.items())
        row = self.entries[child][get_context(cell, self.parents[child], self.arities)]
        return row[self.states[str(variable)].index(str(state))]

    def get_prefix(self, k: int) -> Network:
        """Return the marginal network of X₁, …, X_k, the first `k` variables of `order`."""
        names = [self.variables[v] for v in self.order[:k]]
        return Network.from_coded(
            {name: self.states[name] for name in names},
            encode_graph({name: self.graph[name] for name in names}, names),
            [self.entries[v] for v in self.order[:k]],
        )


def reindex_cell(cell: Row, source: States, target: States) -> Row:
    """Convert `cell` from the variable and state order of `source` to that of `target`."""
    labels = {name: source[name][state] for name, state in zip(source, cell, strict=True)}
    return tuple(target[name].index(labels[name]) for name in target)


def reindex_joint(network: Network, states: States) -> dict[Row, Fraction]:
    """Return the joint distribution of `network` in the order of `states`, matched by name."""
    if list(network.states.items()) == list(states.items()):
        return network.joint
    if {v: set(s) for v, s in network.states.items()} != {v: set(s) for v, s in states.items()}:
        raise ValueError(f"the variables and states must match, got {network.states} and {states}")
    return {reindex_cell(x, network.states, states): mass for x, mass in network.joint.items()}
