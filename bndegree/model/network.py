"""Bayesian networks with named variables and states."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from math import prod
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bndegree.formatting import format_count, format_names
from bndegree.model.cpts import LabeledCpt
from bndegree.model.labels import StateMatcher, States, create_label, create_states
from bndegree.model.names import (
    GraphLike,
    NamedGraph,
    build_index,
    decode_graph,
    encode_graph,
    get_index,
    normalize_graph,
)
from bndegree.model.queries import Posteriors, predict_posteriors, query_posterior
from bndegree.model.table import Data, Table, encode_rows
from bndegree.validation import validate_integer
from bndegree_fast.arrays import Floats
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.errors import InputError
from bndegree_fast.networks.network import CodedNetwork, compute_log_likelihood

ROW_SUM_TOLERANCE = 1e-3
"""A row of probabilities whose sum is this close to 1 is normalized; any other is an error."""
ROUNDING_TOLERANCE = 1e-13
"""A row whose sum is this close to 1 is left unchanged, so that saving and loading is exact."""


class Network:
    """An immutable Bayesian network over discrete variables.

    Parameters
    ----------
    graph : mapping from each child to its parents, or list of (parent, child) arcs
    tables : mapping from each variable to a 2-D array
        The conditional probability tables, with one column per state and one row per
        configuration of the parents. The last parent changes fastest.
    states : mapping from variables to lists, optional
        The state names. The default is 0, 1, …

    Attributes
    ----------
    variables : tuple of str
    states : mapping from str to tuple of str
    coded : CodedNetwork
        The same network on variable and state indices.

    Raises
    ------
    InputError
        If the graph has a cycle, or a table has the wrong shape or a row that is no distribution.

    Examples
    --------
    >>> import bndegree as bn
    >>> network = bn.Network(
    ...     {"rain": [], "wet": ["rain"]},
    ...     {"rain": [[0.8, 0.2]], "wet": [[0.9, 0.1], [0.1, 0.9]]},
    ...     states={"rain": ["no", "yes"], "wet": ["no", "yes"]},
    ... )
    >>> network.probability("wet", "yes", given={"rain": "no"})
    0.1
    """

    coded: CodedNetwork
    variables: tuple[str, ...]
    states: Mapping[str, tuple[str, ...]]

    def __init__(
        self,
        graph: GraphLike,
        tables: Mapping[Any, ArrayLike],
        states: Mapping[Any, Iterable[Any]] | None = None,
    ) -> None:
        if not isinstance(tables, Mapping) or not isinstance(states, Mapping | None):
            raise InputError(
                "tables and states must be mappings whose keys are the variables, got "
                f"{type(tables).__name__} and {type(states).__name__}"
            )
        cpts = {create_label(name): _validate_cpt(str(name), cpt) for name, cpt in tables.items()}
        named_graph = normalize_graph(graph)
        children = map(create_label, graph) if isinstance(graph, Mapping) else named_graph
        self.variables = tuple(dict.fromkeys([*children, *cpts]))
        if absent_names := [name for name in named_graph if name not in cpts]:
            raise InputError(f"tables has no entry for {format_names(absent_names)}")
        if not cpts:
            raise InputError("the network must have at least one variable")
        labels = {name: tuple(map(str, range(cpts[name].shape[1]))) for name in self.variables}
        for name, values in (states or {}).items():
            variable = self.variables[get_index(name, self.indices)]
            labels[variable] = create_states(variable, values)
        self.states = MappingProxyType(labels)
        coded_graph = encode_graph(named_graph, self.variables)
        self.coded = CodedNetwork(coded_graph, tuple(cpts[name] for name in self.variables))
        for name, parents in self.graph.items():
            shape = (prod(len(labels[parent]) for parent in parents), len(labels[name]))
            if cpts[name].shape != shape:
                raise InputError(
                    f"the table of {name!r} must have shape {shape} for its parents and states, "
                    f"got {cpts[name].shape}"
                )

    @classmethod
    def from_coded(cls, coded: CodedNetwork, states: States) -> Network:
        """Name a network from the fast path, without validation.

        Parameters
        ----------
        coded : CodedNetwork
        states : mapping from str to sequence of str
            The variables and their states, in the order of their indices in `coded`.

        Returns
        -------
        Network
        """
        network = cls.__new__(cls)
        network.coded, network.variables = coded, tuple(states)
        network.states = MappingProxyType({name: tuple(states[name]) for name in states})
        return network

    def __reduce__(self) -> tuple[Any, ...]:
        return Network.from_coded, (self.coded, dict(self.states))

    def __repr__(self) -> str:
        variable_count = format_count(len(self.variables), "variable")
        return f"Network({variable_count}, {format_count(len(self.arcs), 'arc')})"

    def _repr_html_(self) -> str:
        from bndegree.reports.results import render_fragment

        return render_fragment(self)

    @cached_property
    def indices(self) -> Mapping[str, int]:
        """The index of each variable."""
        return MappingProxyType(build_index(self.variables))

    @property
    def graph(self) -> NamedGraph:
        """The parents of each variable."""
        return decode_graph(self.coded.graph, self.variables)

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """The (parent, child) pairs."""
        return [(parent, child) for child, parents in self.graph.items() for parent in parents]

    @property
    def tables(self) -> dict[str, Floats]:
        """A copy of each variable's conditional probability table, laid out as `tables` is."""
        return {name: cpt.copy() for name, cpt in zip(self.variables, self.coded.cpts, strict=True)}

    @property
    def free_parameters(self) -> int:
        """The number of independent probabilities in all tables."""
        return self.coded.free_parameter_count

    def probability(
        self, variable: Any, state: Any, given: Mapping[Any, Any] | None = None
    ) -> float:
        """Look up one entry of a conditional probability table.

        Parameters
        ----------
        variable, state
            The variable and one of its states.
        given : mapping, optional
            The state of each parent, and of no other variable.

        Returns
        -------
        float

        Raises
        ------
        InputError
            If a name or a state is unknown, or `given` does not list exactly the parents.
        """
        index = get_index(variable, self.indices)
        parents, evidence = self.coded.graph[index], self._encode_evidence(given)
        if evidence.keys() != set(parents):
            expected, actual = (
                format_names(self.variables[other] for other in indices) or "none"
                for indices in (parents, evidence)
            )
            raise InputError(
                f"given must name exactly the parents of {self.variables[index]!r} ({expected}), "
                f"got {actual}"
            )
        row_index = 0
        for parent in parents:
            row_index = row_index * int(self.coded.arities[parent]) + evidence[parent]
        return float(self.coded.cpts[index][row_index, self._encode_state(index, state)])

    def get_cpt(self, variable: Any) -> LabeledCpt:
        """Return the conditional probability table of a variable with its state names.

        Parameters
        ----------
        variable
            The name of the variable.

        Returns
        -------
        LabeledCpt
            It prints as a table, with one row per configuration of the parents.

        Examples
        --------
        >>> import bndegree as bn
        >>> tables = {"rain": [[0.8, 0.2]], "wet": [[0.9, 0.1], [0.1, 0.9]]}
        >>> network = bn.Network([("rain", "wet")], tables, dict.fromkeys(tables, ["no", "yes"]))
        >>> print(network.get_cpt("wet"))
        rain  P(wet=no)  P(wet=yes)
        no    0.9        0.1
        yes   0.1        0.9
        """
        index = get_index(variable, self.indices)
        name, parents = self.variables[index], self.coded.graph[index]
        parent_states = {self.variables[p]: self.states[self.variables[p]] for p in parents}
        return LabeledCpt(name, self.states[name], parent_states, self.coded.cpts[index].copy())

    def query(self, variable: Any, given: Mapping[Any, Any] | None = None) -> dict[str, float]:
        """Compute the exact distribution of a variable given the states of any others.

        Parameters
        ----------
        variable
            The name of the variable.
        given : mapping from variables to states, optional
            The evidence. For a binned variable, a number stands for its bin.

        Returns
        -------
        dict from str to float
            The probability of each state.

        Raises
        ------
        InputError
            If a name or a state is unknown, or the evidence has probability 0.
        TooLargeError
            If the treewidth is too large for variable elimination.

        Examples
        --------
        >>> import bndegree as bn
        >>> tables = {"rain": [[0.8, 0.2]], "wet": [[0.9, 0.1], [0.1, 0.9]]}
        >>> network = bn.Network([("rain", "wet")], tables, dict.fromkeys(tables, ["no", "yes"]))
        >>> round(network.query("rain", given={"wet": "yes"})["yes"], 3)
        0.692
        """
        index = get_index(variable, self.indices)
        posterior = query_posterior(self.coded, index, self._encode_evidence(given))
        return dict(zip(self.states[self.variables[index]], posterior.tolist(), strict=True))

    def predict(self, data: Data, variable: Any) -> Posteriors:
        """Compute the exact distribution of a variable for each row of evidence.

        Parameters
        ----------
        data : Table, 2-D array or data frame
            Absent columns and missing cells are marginalized out. The column of `variable`, and
            columns that are not variables of the network, are ignored.
        variable
            The name of the variable.

        Returns
        -------
        Posteriors

        Raises
        ------
        InputError
            If `data` has no column of evidence, or a value is not a state.
        TooLargeError
            If the treewidth is too large for variable elimination.

        Examples
        --------
        >>> import bndegree as bn
        >>> tables = {"rain": [[0.8, 0.2]], "wet": [[0.9, 0.1], [0.1, 0.9]]}
        >>> network = bn.Network([("rain", "wet")], tables, dict.fromkeys(tables, ["no", "yes"]))
        >>> posteriors = network.predict({"wet": ["yes", None]}, "rain")
        >>> posteriors.values.round(3).tolist(), posteriors.most_probable_states
        ([[0.308, 0.692], [0.8, 0.2]], ['yes', 'no'])
        """
        return predict_posteriors(self.coded, self.states, get_index(variable, self.indices), data)

    def sample(self, m: int, seed: int = 0) -> Table:
        """Draw independent observations.

        Parameters
        ----------
        m : int
            The number of rows.
        seed : int, default 0

        Returns
        -------
        Table
            The rows, with all states of the network declared.
        """
        from bndegree_fast.networks.sampling import sample_network  # Imports numba.

        generator = np.random.default_rng(validate_integer("seed", seed))
        packed = sample_network(self.coded, validate_integer("m", m, minimum=1), generator)
        return Table(self.variables, dict(self.states), packed, frozenset(self.variables))

    def log_likelihood(self, data: Data) -> float:
        """Compute the natural log-likelihood of `data`, summed over its rows.

        Parameters
        ----------
        data : Table, 2-D array or data frame
            Columns are matched to variables by name, and values to this network's states.

        Returns
        -------
        float

        Raises
        ------
        InputError
            If a column is absent, or a value is missing or not a state.
        """
        return compute_log_likelihood(self.coded, self.encode_data(data))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the network.

        Parameters
        ----------
        path : str or path-like
            The suffix selects BIF (.bif), XMLBIF (.bifxml), Hugin (.net) or DOT (.dot).

        Raises
        ------
        InputError
            If the suffix is unknown or the write fails.
        """
        from bndegree.io.networks import write_network

        write_network(self, path)

    def to_pgmpy(self) -> Any:
        """Convert to pgmpy.

        Returns
        -------
        pgmpy.models.DiscreteBayesianNetwork
            Variables and states have their original values, such as integers or Booleans.
        """
        from bndegree.io.conversions import to_pgmpy

        return to_pgmpy(self)

    def to_pyagrum(self) -> Any:
        """Convert to pyAgrum.

        Returns
        -------
        pyagrum.BayesNet
            Variables and states have their names, since pyAgrum's labels are text.
        """
        from bndegree.io.conversions import to_pyagrum

        return to_pyagrum(self)

    def to_networkx(self) -> Any:
        """Convert to networkx.

        Returns
        -------
        networkx.DiGraph
            Each node has the attributes `states`, `parents` and `table`.
        """
        from bndegree.io.conversions import to_networkx

        return to_networkx(self)

    def encode_data(self, data: Data) -> PackedTable:
        """Encode rows in this network's order of variables and states.

        Parameters
        ----------
        data : Table, 2-D array or data frame
            Columns that are not variables of the network are ignored.

        Returns
        -------
        PackedTable
        """
        return encode_rows(data, self.states)

    def _encode_state(self, index: int, state: object) -> int:
        variable = self.variables[index]
        return StateMatcher(self.states[variable]).get_index(state, variable)

    def _encode_evidence(self, given: Mapping[Any, Any] | None) -> dict[int, int]:
        if not isinstance(given, Mapping | None):
            raise InputError(f"given must map variables to states, got {type(given).__name__}")
        states = {get_index(name, self.indices): state for name, state in (given or {}).items()}
        return {index: self._encode_state(index, state) for index, state in states.items()}


def _validate_cpt(name: str, table: ArrayLike) -> Floats:
    """Return `table` as a 2-D array whose rows sum to 1."""
    try:
        cpt = np.array(table, dtype=np.float64, ndmin=2)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"the table of {name!r} must be equal-length rows of numbers") from None
    if cpt.ndim != 2 or not cpt.size:
        raise InputError(f"the table of {name!r} must be 2-D and non-empty, got shape {cpt.shape}")
    for entry in cpt[~(cpt >= 0)][:1]:
        raise InputError(f"the entries in the table of {name!r} must be >= 0, got {entry:g}")
    with np.errstate(over="ignore"):
        sums = cpt.sum(axis=1, keepdims=True)
    errors = np.abs(sums - 1)
    # In floats, 0.5 + 0.499 is slightly more than 0.001 below 1.
    for row_index in np.flatnonzero(errors > ROW_SUM_TOLERANCE + ROUNDING_TOLERANCE)[:1]:
        raise InputError(
            f"row {row_index + 1} of the table of {name!r} sums to {sums[row_index, 0]:.10g}; it "
            f"must be within {ROW_SUM_TOLERANCE:g} of 1"
        )
    return np.where(errors < ROUNDING_TOLERANCE, cpt, cpt / sums)
