"""One pass over a source, which discovers the states and packs the rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bndegree.formatting import format_count, format_names
from bndegree.model.encoding import checks
from bndegree.model.encoding.blocks import Block, DictionaryColumn, Source
from bndegree.model.encoding.column_encoder import ColumnEncoder
from bndegree.model.encoding.counts import find_count_column, parse_counts, validate_row_count
from bndegree.model.encoding.options import MAX_STATE_COUNT, EncodingOptions
from bndegree.model.labels import MISSING_CODES
from bndegree_fast.arrays import Bools, Floats, Ints
from bndegree_fast.data.packed import PackedTable, pack_columns
from bndegree_fast.errors import InputError, TooLargeError

_MAX_VALUE_NOTE_COUNT = 5
_MAX_ERROR_COUNT = 20


class TableEncoder:
    """The state of one pass. Exhaust `iter_parts` before using the other members.

    Attributes
    ----------
    row_count : int
        The number of observations, which is the sum of the counts.
    stored_row_count : int
        The number of packed rows.
    """

    def __init__(self, source: Source, options: EncodingOptions) -> None:
        self.source, self.options = source, options
        self.columns = [ColumnEncoder(name, source, options) for name in options.variables]
        self.row_count = self.stored_row_count = 0
        self._incomplete_row_count = self._blank_row_count = 0
        self._first_row_number = self._last_row_number = self._first_blank_row_number = 0
        self._first_missing_cell = ""
        self._block_notes: list[str] = []
        self._non_discrete_columns: dict[str, checks.NonDiscreteColumn] = {}

    def iter_parts(self) -> Iterator[PackedTable]:
        """Yield the packed blocks in provisional codes. Stop after one that has a fatal error."""
        for block in self.source.iter_blocks(self.options.column_indices):
            if block.note and not self._block_notes:
                self._block_notes.append(block.note)
            block, weights = self._select_observations(block)
            if len(block.row_numbers) and (part := self._pack_block(block, weights)):
                yield part
            if self._has_fatal_error():
                return

    def _has_fatal_error(self) -> bool:
        return bool(self._non_discrete_columns) or any(
            len(column.provisional_codes) > MAX_STATE_COUNT or column.describe_undeclared_state()
            for column in self.columns
        )

    def _select_observations(self, block: Block) -> tuple[Block, Floats | None]:
        """Remove blank rows, reserved rows and rows with a count of 0, and parse the counts."""
        is_blank = (
            np.zeros(len(block.row_numbers), np.bool_) if block.is_blank is None else block.is_blank
        )
        if is_blank.any():
            self._blank_row_count += int(is_blank.sum())
            self._first_blank_row_number = self._first_blank_row_number or int(
                block.row_numbers[is_blank][0]
            )
            if not self.options.keeps_blank_rows:
                block = block.filter_rows(~is_blank)
        if len(block.row_numbers):
            self._first_row_number = self._first_row_number or int(block.row_numbers[0])
            self._last_row_number = int(block.row_numbers[-1])
        if self.options.counts is None:
            reserved_counts = block.reserved_counts
            return block if reserved_counts is None else block.filter_rows(
                reserved_counts == 0
            ), None
        weights = parse_counts(block, self.source)
        if block.reserved_counts is not None:
            weights -= block.reserved_counts
        return replace(block, columns=block.columns[:-1]).filter_rows(weights > 0), weights[
            weights > 0
        ]

    def _pack_block(self, block: Block, weights: Floats | None) -> PackedTable | None:
        columns = map(self._screen_column, self.columns, block.columns, strict=True)
        block = replace(block, columns=list(columns))
        is_incomplete = self._find_incomplete_rows(block)
        incomplete_counts = is_incomplete if weights is None else weights[is_incomplete]
        self._incomplete_row_count += int(incomplete_counts.sum())
        if self.options.missing == "drop":
            block = block.filter_rows(~is_incomplete)
            weights = None if weights is None else weights[~is_incomplete]
        if not (stored_row_count := len(block.row_numbers)):
            return None
        codes = [
            encoder.encode_cells(column, block.row_numbers)
            for encoder, column in zip(self.columns, block.columns, strict=True)
        ]
        arities = [len(encoder.provisional_codes) for encoder in self.columns]
        part = pack_columns(codes, arities, stored_row_count)
        part = part if weights is None else part.with_weights(weights)
        self.row_count += int(part.total_weight)
        self.stored_row_count += stored_row_count
        validate_row_count(self.row_count)
        return part

    def _screen_column(self, encoder: ColumnEncoder, column: DictionaryColumn) -> DictionaryColumn:
        """Replace a non-discrete column by a constant, so that the others can still be checked."""
        if not (evidence := checks.check_block_column(encoder, column, self.options)):
            return column
        self._non_discrete_columns[encoder.name] = evidence
        constant = next(iter(encoder.declared_states), "constant")
        return DictionaryColumn([constant], np.zeros(len(column.codes), np.uint8))

    def _find_incomplete_rows(self, block: Block) -> Bools:
        is_incomplete = np.zeros(len(block.row_numbers), dtype=np.bool_)
        first_cells = []
        for index, (encoder, column) in enumerate(zip(self.columns, block.columns, strict=True)):
            if codes := encoder.record_missing_cells(column):
                is_missing = np.isin(column.codes, codes)
                is_incomplete |= is_missing
                if self.options.missing == "drop" or not encoder.declared_missing_state:
                    first_cells.append((int(is_missing.argmax()), index))
        if first_cells and not self._first_missing_cell:
            row_index, index = min(first_cells)
            self._first_missing_cell = (
                f"{block.columns[index].format_cell(row_index)} in "
                f"{self.source.describe_row(block.row_numbers[row_index])}, "
                f"column {self.columns[index].name!r}"
            )
        return is_incomplete

    def revise_options(self) -> EncodingOptions | None:
        """Return the options for a second pass, if the whole table refutes a default reading."""
        if self._has_fatal_error():
            return None
        rating_variables = frozenset(
            column.name
            for column in self.columns
            if "*" in column.missing_cell_counts and "**" in column.provisional_codes
        )
        keeps_blank_rows = self._are_blank_rows_observations()
        if not rating_variables and not keeps_blank_rows:
            return None
        return replace(
            self.options, rating_variables=rating_variables, keeps_blank_rows=keeps_blank_rows
        )

    def _are_blank_rows_observations(self) -> bool:
        """Return whether blank rows occur in a table whose empty cells are a state."""
        if not self._blank_row_count or self.options.missing != "state" or self.options.counts:
            return False
        has_empty_cells = any("" in column.missing_cell_counts for column in self.columns)
        if not has_empty_cells and len(self.source.names) > 1:
            return False
        if self._blank_row_count > 1 and self._first_blank_row_number > self._last_row_number:
            raise InputError(
                f"the last {self._blank_row_count:,} rows, from "
                f"{self.source.describe_row(self._first_blank_row_number)}, are empty in every "
                "column, so they could be padding or observations with all cells missing; delete "
                "them, or write NA in one cell of each"
            )
        return True

    def validate_table(self, packed: PackedTable | None) -> tuple[str, ...]:
        """Raise one error for all problems, or return the assumptions.

        `packed` holds the rows in final codes, or is None if they are on disk.
        """
        options, count_notes = self.options, []
        checked_indices = [
            index
            for index, column in enumerate(self.columns)
            if checks.needs_validation(column, options)
        ]
        if packed and options.counts is None and not self.source.is_integer_array:
            count_notes = self._check_frequency_table(checked_indices, packed)
        self._raise_errors([self.columns[index] for index in checked_indices])
        value_notes = [
            note
            for column in self.columns
            for note in checks.iter_value_notes(column, self.source, options)
        ]
        if (omitted_count := len(value_notes) - _MAX_VALUE_NOTE_COUNT) > 1:
            value_notes[_MAX_VALUE_NOTE_COUNT:] = [f"There are {omitted_count:,} more such notes."]
        row_notes = [*self._list_missing_notes(), *self._list_blank_row_notes()]
        return (*row_notes, *count_notes, *value_notes, *self._block_notes, *self.source.notes)

    def _check_frequency_table(
        self, candidate_indices: list[int], packed: PackedTable
    ) -> list[str]:
        if not (result := find_count_column(self.columns, candidate_indices, packed)):
            return []
        column, is_certain = result
        hint = self.options.format_option("counts", column.name)
        if is_certain:
            raise InputError(
                f"column {column.name!r} looks like the counts of a frequency table, since no "
                f"combination of the other columns repeats; use {hint}, or read it as a variable "
                f"with {self.options.format_option('discrete', column.name)}"
            )
        return [f"{column.name!r} is read as a variable. If it holds frequencies, use {hint}."]

    def _raise_errors(self, checked_columns: list[ColumnEncoder]) -> None:
        source, options = self.source, self.options
        non_discrete_columns = {
            column.name: evidence
            for column in self.columns
            if (
                evidence := self._non_discrete_columns.get(column.name)
                or checks.check_column(column, source, options, self.row_count)
            )
        }
        discrete_columns = [c for c in checked_columns if c.name not in non_discrete_columns]
        errors = [*self._list_missing_errors()]
        if non_discrete_columns:
            many_valued_names = [
                column.name
                for column in discrete_columns
                if checks.has_many_numbers(column, source)
            ]
            evidence_list = list(non_discrete_columns.values())
            errors.insert(
                0, checks.format_non_discrete_error(evidence_list, many_valued_names, options)
            )
        errors += filter(None, (column.describe_undeclared_state() for column in self.columns))
        errors += checks.iter_outlier_row_errors(
            self.columns, source, options, self._first_row_number
        )
        for column in discrete_columns:
            errors += checks.iter_value_errors(column, options)
        if (omitted_count := len(errors) - _MAX_ERROR_COUNT) > 0:
            errors[_MAX_ERROR_COUNT:] = [f"Further problems: {omitted_count:,}."]
        if errors:
            is_too_large = any(
                c.value_count > MAX_STATE_COUNT for c in non_discrete_columns.values()
            )
            raise (TooLargeError if is_too_large else InputError)(" ".join(errors))
        if not self.row_count:
            raise InputError("the table has no rows")

    def _describe_missing_cells(self, columns: list[ColumnEncoder]) -> str:
        cell_count = sum(column.missing_cell_counts.total() for column in columns)
        subject = "1 cell is" if cell_count == 1 else f"{cell_count:,} cells are"
        return f"{subject} missing, in {format_names(column.name for column in columns)}"

    def _list_missing_errors(self) -> list[str]:
        missing, format_option = self.options.missing, self.options.format_option
        columns = [
            column
            for column in self.columns
            if column.missing_cell_counts
            and (missing == "drop" or not column.declared_missing_state)
        ]
        if not columns or missing == "state" or (missing == "drop" and self.row_count):
            return []
        remedy = f"Drop their rows with {format_option('missing', 'drop')}"
        sparsest = max(columns, key=lambda column: column.missing_cell_counts.total())
        if missing == "drop" or not any(map(sparsest.cell_counts.get, sparsest.labels)):
            remedy = (
                f"No row is complete. Omit a column with {format_option('drop', sparsest.name)}"
            )
        errors = [
            f"{self._describe_missing_cells(columns)}; the first is {self._first_missing_cell}. "
            f"{remedy}, or make them a state with {format_option('missing', 'state')}."
        ]
        null_like_states = {*MISSING_CODES, "None"}.intersection(
            state for column in columns for state in column.declared_states
        )
        if null_like_states and not self.source.is_file:
            errors.append(
                f"pandas.read_csv turns the state {min(null_like_states)!r} into a missing cell "
                "unless keep_default_na=False."
            )
        return errors

    def _list_missing_notes(self) -> list[str]:
        columns = [column for column in self.columns if column.missing_cell_counts]
        if not columns:
            return []
        codes = sorted({code for column in columns for code in column.missing_cell_counts if code})
        suffix = f" Missing-value codes found: {format_names(codes)}." if codes else ""
        if self.options.missing != "drop":
            return [f"{self._describe_missing_cells(columns)}. Missing is read as a state.{suffix}"]
        total_row_count = self.row_count + self._incomplete_row_count
        return [
            f"Dropped {self._incomplete_row_count:,} of {total_row_count:,} rows with missing "
            "cells. The result describes the complete rows, and generalizes to all rows only if "
            f"cells are missing completely at random.{suffix}"
        ]

    def _list_blank_row_notes(self) -> list[str]:
        if not self._blank_row_count:
            return []
        action = "Kept as observations" if self.options.keeps_blank_rows else "Skipped"
        return [
            f"{action} {format_count(self._blank_row_count, 'row')} with every cell empty; the "
            f"first is {self.source.describe_row(self._first_blank_row_number)}."
        ]

    @property
    def states(self) -> dict[str, tuple[str, ...]]:
        """The final states of each variable."""
        return {column.name: column.states for column in self.columns}

    @property
    def arities(self) -> Ints:
        """The number of final states of each variable."""
        return np.array([len(column.states) for column in self.columns], dtype=np.int64)

    @property
    def declared_variables(self) -> frozenset[str]:
        """The variables whose states do not depend on the rows, as an added missing state does."""
        return frozenset(
            column.name
            for column in self.columns
            if column.declared_states and None not in column.provisional_codes
        )

    @property
    def is_complete(self) -> bool:
        """Whether the pass read at least one row and reached the end of the source."""
        return self.row_count > 0 and not self._has_fatal_error()

    def recode_part(self, part: PackedTable) -> PackedTable:
        """Convert a part from provisional codes to the indices in `states`."""
        return part.recode([column.final_codes for column in self.columns], self.arities)
