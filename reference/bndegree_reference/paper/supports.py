"""Sections 4.2 to 4.4: the supports S′, S and S̃, Algorithm 1's rule, and the mass shift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod

from bndegree_reference.graphs import Graph
from bndegree_reference.paper.networks import (
    NamedGraph,
    Network,
    States,
    encode_graph,
    enumerate_cells,
    get_arities,
    get_context,
    reindex_joint,
)
from bndegree_reference.paper.numbers import (
    Rational,
    Symbolic,
    is_at_most,
    normalize_result,
    validate_number,
)
from bndegree_reference.tables import Cpts, Row, Sample, count_families

type Flags = tuple[tuple[tuple[bool, ...], ...], ...]


@dataclass(frozen=True)
class Support:
    """The set of cells in which every family's configuration is kept.

    Attributes
    ----------
    states : dict
        The variables in order, each with the names of its states.
    parents : tuple of tuple of int
        The graph that defines the families.
    families : tuple
        Whether each configuration (π, x) is kept, in the layout of the CPTs.
    """

    states: States
    parents: Graph
    families: Flags

    @cached_property
    def arities(self) -> tuple[int, ...]:
        """The number of states of each variable."""
        return get_arities(self.states)

    def __contains__(self, cell: object) -> bool:
        return isinstance(cell, tuple) and all(
            self.families[child][get_context(cell, parents, self.arities)][cell[child]]
            for child, parents in enumerate(self.parents)
        )

    def __iter__(self) -> Iterator[Row]:
        return (cell for cell in enumerate_cells(self.arities) if cell in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def family_masses(p: Network, graph: Graph) -> list[list[list[Fraction]]]:
    """Return the marginals P(xᵢ, πᵢ) of equation 4.2.

    Parameters
    ----------
    p : Network
        The true distribution.
    graph : tuple of tuple of int
        The parents of each variable.

    Returns
    -------
    list
        One table per variable, in the layout of the CPTs on `graph`.
    """
    masses = []
    for child, parents in enumerate(graph):
        row_count = prod(p.arities[parent] for parent in parents)
        table = [[Fraction(0)] * p.arities[child] for _ in range(row_count)]
        for cell, mass in p.joint.items():
            table[get_context(cell, parents, p.arities)][cell[child]] += mass
        masses.append(table)
    return masses


def flag_heavy_families(masses: Cpts, threshold: Symbolic) -> Flags:
    """Flag the configurations whose mass is at least `threshold`."""
    return tuple(
        tuple(tuple(is_at_most(threshold, mass) for mass in row) for row in table)
        for table in masses
    )


def support(p: Network, threshold: Rational, graph: NamedGraph | None = None) -> Support:
    """Return S of equation 4.4 for the threshold τ, or S′ of equation 4.3 for 4τ.

    Parameters
    ----------
    p : Network
        The true distribution.
    threshold : rational number
        The mass threshold τ.
    graph : mapping, optional
        The graph that defines the families. The default is that of `p`.

    Returns
    -------
    Support
        The cells whose families all have mass >= `threshold`.

    Raises
    ------
    ValueError
        If the assumptions on the symbols do not decide a comparison with `threshold`.

    Examples
    --------
    >>> list(support(Network({"A": []}, {"A": [["1/3", "2/3"]]}), "1/2"))
    [(1,)]
    """
    tau = validate_number("threshold", threshold)
    parents = p.parents if graph is None else encode_graph(graph, p.variables)
    return Support(p.states, parents, flag_heavy_families(family_masses(p, parents), tau))


def support_mass(p: Network, kept: Support) -> Symbolic:
    """Return P(S).

    Parameters
    ----------
    p : Network
        The true distribution.
    kept : Support
        The support.

    Returns
    -------
    Fraction or sympy expression
    """
    joint = reindex_joint(p, kept.states)
    return normalize_result(sum((joint[cell] for cell in kept), Fraction(0)))


def frequent_families(sample: Sample, states: States, graph: Graph, threshold: Fraction) -> Support:
    """Return S̃, by lines 2 to 10 of Algorithm 1.

    Parameters
    ----------
    sample : mapping from cell to int
        The count of each row.
    states : mapping
        The states of each variable, in order.
    graph : tuple of tuple of int
        The parents of each variable.
    threshold : rational number
        The mass threshold τ.

    Returns
    -------
    Support
        The cells whose families all have a frequency above 2τ.
    """
    max_excluded_count = 2 * threshold * sum(sample.values())
    flags = tuple(
        tuple(tuple(count > max_excluded_count for count in row) for row in table)
        for table in count_families(sample, graph, get_arities(states))
    )
    return Support(states, graph, flags)


def positive_families(q: Network) -> Support:
    """Return the set of cells with Q > 0.

    Parameters
    ----------
    q : Network
        The hypothesis.

    Returns
    -------
    Support
    """
    flags = tuple(
        tuple(tuple(not is_at_most(mass, 0) for mass in row) for row in cpt) for cpt in q.entries
    )
    return Support(q.states, q.parents, flags)


def validate_same_graph(p: Network, other: Network | Support, names: str) -> None:
    """Raise ValueError unless the arguments `names` have the same variables, states and graph."""
    if (list(p.states.items()), p.parents) != (list(other.states.items()), other.parents):
        raise ValueError(
            f"{names} must share their variables and graph, got {p.states} with parents "
            f"{p.parents} and {other.states} with parents {other.parents}"
        )


def mass_shift(q: Network, kept: Support, *, printed: bool = False) -> Network:
    """Return Q̃ of equation 4.8: each row of Q, conditioned on its kept states.

    As printed, a row with no kept state becomes all zero, and Q̃ is not a distribution. The repair
    puts that row's mass on its first mode.

    Parameters
    ----------
    q : Network
        The hypothesis.
    kept : Support
        The support.
    printed : bool, default False
        Whether to run the paper's text as printed, in place of the repair.

    Returns
    -------
    Network
    """

    def shift_row(row: Sequence[Fraction], flags: Sequence[bool]) -> list[Fraction]:
        masked = [mass * flag for mass, flag in zip(row, flags, strict=True)]
        if total := sum(masked):
            return [mass / total for mass in masked]
        mode = next(b for b, mass in enumerate(row) if all(is_at_most(m, mass) for m in row))
        return [Fraction(not printed and b == mode) for b in range(len(row))]

    validate_same_graph(q, kept, "q and kept")
    cpts: Cpts = [
        [*map(shift_row, cpt, flags, strict=True)]
        for cpt, flags in zip(q.entries, kept.families, strict=True)
    ]
    return Network.from_coded(q.states, q.parents, cpts)
