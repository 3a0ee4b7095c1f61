"""Sample access to P, from a network, a table or a callable."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree.api.alignment import States, align_network
from bndegree.model.labels import create_states
from bndegree.model.network import Network
from bndegree.model.table import Data, Table, as_table, encode_rows
from bndegree.paper.arguments import validate_network
from bndegree_fast.data.packed import PackedTable, allocate_table, pack_codes
from bndegree_fast.errors import InputError
from bndegree_fast.paper.oracles import NetworkOracle, SampleOracle, TableOracle

type Sample = Mapping[tuple[int, ...], int] | Data
"""Rows, or the count of each row. A plain array or a key holds state indices."""


@dataclass(frozen=True)
class Access:
    """Sample access to P.

    Attributes
    ----------
    states : mapping
        The variables in order, each with its states.
    draw : callable
        Maps a sample size to that many new rows, or to their counts.
    """

    states: Mapping[Any, Iterable[Any]]
    draw: Callable[[int], Sample]

    @staticmethod
    def to_rows(states: Mapping[Any, Iterable[Any]], rows: Sample) -> Table:
        """Return a table, which the algorithms sample without replacement.

        Parameters
        ----------
        states : mapping
            The variables in order, each with its states.
        rows : array, table or mapping from cell to count
            The rows.

        Returns
        -------
        Table
        """
        named = validate_states(states)
        return Table(tuple(named), named, encode_sample(rows, named), frozenset(named))


type Source = Network | Access | Callable[[int], Data] | Data


def validate_states(states: Mapping[Any, Iterable[Any]]) -> dict[str, tuple[str, ...]]:
    """Return the argument `states` with names as text, or raise `InputError`."""
    if not isinstance(states, Mapping) or not states:
        raise InputError(f"states must map each variable to its states, got {states!r}")
    return {str(name): create_states(str(name), tuple(labels)) for name, labels in states.items()}


def encode_sample(sample: Sample, states: States) -> PackedTable:
    """Return `sample` in the variable and state order of `states`."""
    arities = [len(labels) for labels in states.values()]
    if not isinstance(sample, Mapping | list | tuple | np.ndarray):
        return encode_rows(sample, states)
    if len(sample) == 0:
        return allocate_table(arities, 0)
    codes = _validate_integer_array(list(sample) if isinstance(sample, Mapping) else sample)
    if codes.shape[1:] != (len(arities),) or (codes >= arities).any():
        raise InputError(
            f"each row must hold one state index per variable, below the arities {arities}; "
            "pass rows of state names as a Table or a data frame"
        )
    table = pack_codes(codes, arities)
    if isinstance(sample, Mapping):
        return table.with_weights(_validate_integer_array([*sample.values()]))
    return table


def _validate_integer_array(values: Any) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("the rows of a sample must have equal length") from None
    if array.dtype.kind not in "biuf" or not np.all((array >= 0) & (array == np.floor(array))):
        raise InputError(f"the states and counts of a sample must be integers >= 0, got {array}")
    return array


def open_source(
    p: Source, generator: np.random.Generator, states: States | None = None
) -> tuple[SampleOracle, States]:
    """Return an oracle for `p` in the order of `states`, by default its own, and those states."""
    if type(p).__name__ == "Network":  # The reference's Network must not be read as a table.
        p = validate_network("p", p)
    if isinstance(p, Network):
        coded = p.coded if states is None else align_network(p, states)
        return NetworkOracle(coded, generator), states or p.states
    if isinstance(p, Access):
        return _wrap_callable(p.draw, validate_states(p.states), states)
    if callable(p):
        return _wrap_callable(lambda size: as_table(p(size)), states or _probe_states(p), states)
    if states is None:
        table = as_table(p)
        packed, states = table.packed, table.states
    else:
        packed = encode_rows(p, states)
    return TableOracle(packed, int(generator.integers(1 << 63))), states


def _probe_states(draw_rows: Callable[[int], Data]) -> States:
    """Name the variables from one row. They are binary, unless the row declares its states."""
    table = as_table(draw_rows(1))
    return {v: table.states[v] if v in table.declared else ("0", "1") for v in table.variables}


def _wrap_callable(
    draw_rows: Callable[[int], Sample], source_states: States, requested_states: States | None
) -> tuple[SampleOracle, States]:
    states = requested_states or source_states
    arities = np.array([len(labels) for labels in states.values()])

    def draw_encoded_rows(row_count: int) -> PackedTable:
        if row_count == 0:
            return allocate_table(arities, 0)
        packed = encode_sample(draw_rows(row_count), source_states)
        if packed.total_weight != row_count:
            raise InputError(
                f"the source must return {row_count:,} rows, got {packed.total_weight:,.0f}"
            )
        return encode_sample(Table(tuple(source_states), source_states, packed), states)

    return SampleOracle(arities, draw_encoded_rows), states
