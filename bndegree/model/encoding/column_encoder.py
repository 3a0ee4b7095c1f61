"""Incremental assignment of state codes to the values of one column."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from bndegree.formatting import format_names
from bndegree.model.encoding.blocks import DictionaryColumn, Source
from bndegree.model.encoding.options import EncodingOptions
from bndegree.model.labels import (
    AMBIGUOUS_MISSING_CODES,
    MISSING_CODES,
    MISSING_STATE,
    StateMatcher,
    attach_value,
    format_value,
    infer_original_values,
    is_missing_state,
    normalize_label,
    sort_labels,
)
from bndegree_fast.arrays import Codes, Ints

# Per block, since each location costs a scan of the column.
_MAX_LOCATED_STATE_COUNT = 64


class ColumnEncoder:
    """The states of one column, accumulated over the blocks of one pass.

    States receive provisional codes in order of discovery. The state None is a missing cell.

    Attributes
    ----------
    provisional_codes : dict from str or None to int
    cell_counts : Counter
        The number of stored rows with each state.
    first_row_numbers : dict from str or None to int
        Where each state first occurs, for messages.
    missing_cell_counts : Counter
        The number of missing cells with each missing-value code, including those of dropped rows.
    """

    def __init__(self, name: str, source: Source, options: EncodingOptions) -> None:
        self.name, self._source = name, source
        self.declared_states = options.states.get(name, ())
        self.provisional_codes: dict[str | None, int] = {
            state: code for code, state in enumerate(self.declared_states)
        }
        self.cell_counts: Counter[str | None] = Counter()
        self.first_row_numbers: dict[str | None, int] = {}
        self.missing_cell_counts: Counter[str] = Counter()
        self._matcher = StateMatcher(self.declared_states)
        self._missing_matcher = StateMatcher(options.missing_values.get(name, ()))
        self._missing_codes = MISSING_CODES
        if options.missing != "refuse" and name not in options.rating_variables:
            self._missing_codes |= AMBIGUOUS_MISSING_CODES
        self._states_by_text: dict[str, str | None] = {}
        self._category_ranks: dict[str, int] = {}
        # A network that was fitted with missing="state" has this as its last state.
        self.declared_missing_state = next(
            filter(is_missing_state, self.declared_states[-1:]), None
        )
        if self.declared_missing_state:
            self._missing_codes |= AMBIGUOUS_MISSING_CODES

    def get_state(self, value: Any) -> str | None:
        """Return the state of a cell, or None if the cell is missing."""
        text = format_value(value)
        if text not in self._states_by_text:
            self._states_by_text[text] = self._resolve_state(text, value)
        return self._states_by_text[text]

    def _resolve_state(self, text: str, value: Any) -> str | None:
        if self.declared_states and (index := self._matcher.find_index(text)) is not None:
            return self.declared_states[index]
        label = normalize_label(text)
        if label in self._missing_codes:
            return None
        if self._missing_matcher.states and self._missing_matcher.find_index(text) is not None:
            return None
        return attach_value(label, value)

    def record_missing_cells(self, column: DictionaryColumn) -> list[int]:
        """Count the missing cells of `column`, and return their dictionary codes."""
        codes = [code for code in column.used_codes if self.get_state(column.values[code]) is None]
        for code in codes:
            label = normalize_label(format_value(column.values[code]))
            self.missing_cell_counts[label] += int(column.value_counts[code])
        return codes

    def encode_cells(self, column: DictionaryColumn, row_numbers: Ints) -> Codes:
        """Register the states of `column`, and return the provisional code of each cell."""
        states = {code: self.get_state(column.values[code]) for code in column.used_codes}
        if self.declared_missing_state:
            states |= {code: self.declared_missing_state for code in states if states[code] is None}
        new_states = {
            code: state for code, state in states.items() if state not in self.provisional_codes
        }
        for code, state in list(new_states.items())[:_MAX_LOCATED_STATE_COUNT]:
            row_number = int(row_numbers[np.argmax(column.codes == code)])
            self.first_row_numbers.setdefault(state, row_number)
        if column.is_ordered:
            for label in map(normalize_label, map(format_value, column.values)):
                self._category_ranks.setdefault(label, len(self._category_ranks))
        # In their final order, so that most tables need no recoding.
        for label in self._sort_states([s for s in new_states.values() if s is not None]):
            self.provisional_codes.setdefault(label, len(self.provisional_codes))
        if None in new_states.values():
            self.provisional_codes[None] = len(self.provisional_codes)
        code_map = np.zeros(len(column.values), np.min_scalar_type(len(self.provisional_codes)))
        for code, state in states.items():
            code_map[code] = self.provisional_codes[state]
            self.cell_counts[state] += int(column.value_counts[code])
        is_identity = all(code_map[code] == code for code in states)
        return column.codes if is_identity else code_map.take(column.codes)

    def _sort_states(self, states: list[str]) -> list[str]:
        ranks = self._category_ranks
        return sorted(sort_labels(states), key=lambda state: ranks.get(state, len(ranks)))

    def describe_state(self, state: str) -> str:
        """Format `state` with the location of its first occurrence, for a message."""
        if state not in self.first_row_numbers:
            return repr(state[:60])
        return f"{state[:60]!r} ({self._source.describe_row(self.first_row_numbers[state])})"

    def describe_undeclared_state(self) -> str | None:
        """Return an error message if a value is not among the declared states."""
        if not self.declared_states or len(self.labels) == len(self.declared_states):
            return None
        state = self.labels[len(self.declared_states)]
        return (
            f"Column {self.name!r} contains {self.describe_state(state)}, "
            f"which is not one of its states: {format_names(self.declared_states)}."
        )

    def list_merged_spellings(self) -> list[list[str]]:
        """Return each group of two or more distinct texts that were read as one state."""
        texts_by_state = defaultdict(list)
        for text, state in self._states_by_text.items():
            if state is not None:
                texts_by_state[state].append(text)
        return sorted(sorted(texts) for texts in texts_by_state.values() if len(texts) > 1)

    @property
    def labels(self) -> list[str]:
        """The states so far, other than the missing state."""
        return [state for state in self.provisional_codes if state is not None]

    @property
    def is_ordered(self) -> bool:
        """Whether the source defines the order of the states."""
        return bool(self._category_ranks)

    @cached_property
    def states(self) -> tuple[str, ...]:
        """The final states. Valid after the last block."""
        states = self.declared_states or tuple(self._sort_states(self.labels))
        if self._source.is_text and not self.declared_states:
            states = infer_original_values(states)
        if None not in self.provisional_codes:
            return states
        missing_state = MISSING_STATE
        while missing_state in self.provisional_codes:
            missing_state += "_"
        return (*states, missing_state)

    @cached_property
    def final_codes(self) -> Codes:
        """The index in `states` for each provisional code. Valid after the last block."""
        indices: dict[str | None, int] = {state: code for code, state in enumerate(self.states)}
        last_index = len(self.states) - 1
        codes = [indices.get(state, last_index) for state in self.provisional_codes]
        return np.array(codes, np.min_scalar_type(last_index))
