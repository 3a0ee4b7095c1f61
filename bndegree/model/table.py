"""Tables with named variables and states."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from bndegree.formatting import format_count
from bndegree.model.encoding.binning import apply_bins
from bndegree.model.encoding.blocks import Source
from bndegree.model.encoding.options import ColumnOptions, DeclaredStates, validate_options
from bndegree.model.encoding.sources import create_source
from bndegree.model.encoding.store import SpilledRows, store_rows, validate_memory_size
from bndegree.model.encoding.table_encoder import TableEncoder
from bndegree.model.labels import StateMatcher, States, format_value, get_original_value
from bndegree.model.names import build_index, get_index
from bndegree_fast.arrays import Codes
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.errors import InputError

if TYPE_CHECKING:
    from bndegree_fast.data.distinct import DistinctRows

type Data = Any
"""A `Table`, a 2-D array, a data frame, or a mapping from names to columns."""


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Observations of discrete variables, encoded once for all later computations.

    Create one with `as_table`, `read_table` or `Network.sample`.

    Attributes
    ----------
    variables : tuple of str
        The column names.
    states : mapping from str to tuple of str
        The state names of each variable, in the order of their codes.
    store : PackedTable or SpilledRows
        The bit-packed rows, in memory or on disk.
    declared : frozenset of str
        The variables whose states were declared instead of collected from the rows.
    assumptions : tuple of str
        The guesses and omissions made while reading. Every result repeats them.
    ordered_variables : frozenset of str
        The variables whose states are ordered categories or bins.
    """

    variables: tuple[str, ...]
    states: Mapping[str, tuple[str, ...]]
    store: PackedTable | SpilledRows
    declared: frozenset[str] = frozenset()
    assumptions: tuple[str, ...] = ()
    ordered_variables: frozenset[str] = frozenset()

    @property
    def rows(self) -> int:
        """The number of observations, which is the sum of the counts in a frequency table."""
        return int(self.store.total_weight)

    @property
    def packed(self) -> PackedTable:
        """All rows in memory. A table on disk is loaded on first use."""
        return self.store.packed if isinstance(self.store, SpilledRows) else self.store

    @cached_property
    def indices(self) -> dict[str, int]:
        """The column index of each variable."""
        return build_index(self.variables)

    def __len__(self) -> int:
        return self.rows

    def __repr__(self) -> str:
        variable_count = format_count(len(self.variables), "variable")
        return f"Table({format_count(self.rows, 'row')}, {variable_count})"

    def __reduce__(self) -> tuple[Any, ...]:
        metadata = self.declared, self.assumptions, self.ordered_variables
        return Table, (self.variables, dict(self.states), self.packed, *metadata)

    def iter_chunks(self) -> Iterator[PackedTable]:
        """Iterate over the rows without loading a table that is on disk.

        Returns
        -------
        iterator of PackedTable
            Consecutive chunks of the rows.
        """
        return (
            iter([self.store]) if isinstance(self.store, PackedTable) else self.store.iter_parts()
        )

    def iter_distinct_batches(
        self, transform: Callable[[PackedTable], PackedTable] = lambda chunk: chunk
    ) -> Iterator["DistinctRows"]:
        """Iterate over the distinct rows without loading a table that is on disk.

        Parameters
        ----------
        transform : callable, optional
            A row-wise map, such as a permutation of columns, to apply to each chunk first.

        Returns
        -------
        iterator of DistinctRows
            Batches of rows with their counts, sorted by key.
        """
        from bndegree_fast.data.distinct import iter_distinct_batches

        if isinstance(self.store, PackedTable):
            return iter_distinct_batches(transform(self.store))
        from bndegree.model.encoding.grouping import iter_grouped_batches

        return iter_grouped_batches(map(transform, self.iter_chunks()), self.rows)

    def recode(self, states: States) -> PackedTable:
        """Encode the rows by other states, such as those of a network.

        Parameters
        ----------
        states : mapping from str to sequence of str
            The columns to select, in order, and the new states of each.

        Returns
        -------
        PackedTable

        Raises
        ------
        InputError
            If a column is absent, or a row has a value that matches none of its new states.
        """
        if tuple(states) == self.variables and states == self.states:
            return self.packed
        packed = self.packed.select_columns(
            [get_index(name, self.indices, "column") for name in states]
        )
        code_maps = []
        for column_index, (name, new_states) in enumerate(states.items()):
            matcher = StateMatcher(new_states)
            code_map = np.zeros(len(self.states[name]), np.min_scalar_type(len(new_states)))
            for code, state in enumerate(self.states[name]):
                # A declared state that no row has needs no counterpart.
                is_matched = matcher.find_index(state) is not None
                if is_matched or (packed.unpack_column(column_index) == code).any():
                    code_map[code] = matcher.get_index(state, name)
            code_maps.append(code_map)
        return packed.recode(code_maps, np.array([len(labels) for labels in states.values()]))

    def to_numpy(self) -> Codes:
        """Convert to an array of state codes.

        Returns
        -------
        ndarray of shape (rows, len(variables))
            Each cell is the index of its state in `states`. Rows with a count are repeated.

        Raises
        ------
        TooLargeError
            If the array would exceed 8 GiB.
        """
        validate_memory_size(self.rows * len(self.variables))
        codes, weights = self.packed.unpack_codes(), self.packed.weights
        return codes if weights is None else np.repeat(codes, weights.astype(np.int64), axis=0)

    def to_arrow(self, *, typed: bool = False) -> Any:
        """Convert to an Arrow table, which `.to_pandas()` and `polars.from_arrow` accept.

        Parameters
        ----------
        typed : bool, default False
            Whether to use the original values, such as integers, instead of the state names.
            A column whose values have no common type keeps its names.

        Returns
        -------
        pyarrow.Table
            One dictionary-encoded column per variable.
        """
        import pyarrow as pa

        columns = [
            pa.DictionaryArray.from_arrays(
                codes.astype(np.int32),
                _create_typed_dictionary(states) if typed else pa.array(states),
                ordered=name in self.ordered_variables,
                safe=False,  # The codes are within range.
            )
            for codes, (name, states) in zip(self.to_numpy().T, self.states.items(), strict=True)
        ]
        return pa.table(columns, names=list(self.variables))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the rows.

        Parameters
        ----------
        path : str or path-like
            The suffix selects Parquet, .npy (the codes alone), TSV, or otherwise CSV.

        Raises
        ------
        InputError
            If the suffix names a format that is not written, or the write fails.
        """
        from bndegree.io.table_writing import write_table

        write_table(self, path)


def _create_typed_dictionary(states: Sequence[str]) -> Any:
    """Return the original values as an Arrow array if they would be read back as `states`."""
    import pyarrow as pa

    from bndegree.model.encoding.arrow import encode_arrow_array

    try:
        dictionary = pa.array(list(map(get_original_value, states)))
        column = encode_arrow_array(dictionary)
    except pa.ArrowException, OverflowError, InputError:
        return pa.array(states)
    names = [format_value(column.values[code]) for code in column.codes]
    return dictionary if names == list(states) else pa.array(states)


def as_table(
    data: Data, states: DeclaredStates | None = None, **options: Unpack[ColumnOptions]
) -> Table:
    """Encode an array or a data frame once, for use in many calls.

    Parameters
    ----------
    data : Table, 2-D array, list of rows, mapping from names to columns, or data frame
        One observation per row. Columns without names are X0, X1, …
    states : mapping, optional
        All states of each listed column, in order, whether or not they occur.
    **options
        columns : list, optional
            The columns to use, in order.
        drop : list, optional
            The columns to omit.
        counts : str, optional
            The column with the number of independent observations per row. Survey weights are
            not counts.
        missing : {"refuse", "drop", "state"}, default "refuse"
            Whether a missing cell raises an error, drops its row, or is a state.
        missing_values : list or mapping from columns to lists, optional
            Codes for missing cells, in addition to the built-in ones.
        discrete : list, optional
            Columns in which every value is a state, even if it looks like an identifier or a typo.
        bins : int or mapping, optional
            The number of equal-frequency bins for every numeric column with many values, or a
            bin count or a list of cut points per column. Rows that estimate cut points, about a
            tenth and at most 1,000, are excluded from the table.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If an option is invalid, a cell is missing, or a column is not discrete.

    Examples
    --------
    >>> import bndegree as bn
    >>> data = {"age": [25, 41, 67, 38], "smokes": ["no", "yes", "no", "unknown"]}
    >>> table = bn.as_table(data, bins={"age": [30, 50]}, missing_values="unknown", missing="drop")
    >>> table.rows, table.states
    (3, {'age': ('<=30', '(30, 50]', '>50'), 'smokes': ('no', 'yes')})
    """
    if not isinstance(data, Table):
        try:
            return encode_source(create_source(data), states, options)
        except UnicodeDecodeError as error:
            raise InputError(f"bytes in data must be UTF-8, got {error.object[:40]!r}") from None
    return _select_from_table(data, states, options) if states or options else data


def _select_from_table(
    table: Table, states: DeclaredStates | None, options: ColumnOptions
) -> Table:
    selection = validate_options(table.variables, states, options, is_file=False)
    has_bins = bool(selection.bins or selection.default_bin_count)
    if selection.counts is not None or has_bins or any(selection.missing_values.values()):
        raise InputError(
            "counts, bins and missing_values do not apply to an encoded Table; pass them to the "
            "call that creates it"
        )
    variables = selection.variables
    new_states = {name: selection.states.get(name, table.states[name]) for name in variables}
    return replace(
        table,
        variables=variables,
        states=new_states,
        store=table.recode(new_states),
        declared=table.declared.union(selection.states).intersection(variables),
        ordered_variables=table.ordered_variables.intersection(variables),
    )


def encode_rows(data: Data, states: States) -> PackedTable:
    """Encode the columns that `states` names by those states, ignoring any other column."""
    if isinstance(data, Table):
        return data.recode(states)
    return as_table(data, states, columns=list(states)).packed


def encode_source(source: Source, states: DeclaredStates | None, options: ColumnOptions) -> Table:
    """Read `source` into a table, with the arguments of `as_table`."""
    encoding_options = validate_options(source.names, states, options, source.is_file)
    source, encoding_options = apply_bins(source, encoding_options)
    encoder = TableEncoder(source, encoding_options)
    store = store_rows(encoder)
    if revised_options := encoder.revise_options():
        encoder = TableEncoder(source, revised_options)
        store = store_rows(encoder)
    assumptions = encoder.validate_table(store if isinstance(store, PackedTable) else None)
    assert store is not None
    return Table(
        encoding_options.variables,
        encoder.states,
        store,
        encoder.declared_variables,
        assumptions,
        frozenset(column.name for column in encoder.columns if column.is_ordered),
    )
