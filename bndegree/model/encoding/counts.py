"""The column of a frequency table that holds the number of observations per row."""

import math
import re
from collections.abc import Sequence

import numpy as np

from bndegree.model.encoding.blocks import Block, Source
from bndegree.model.encoding.column_encoder import ColumnEncoder
from bndegree.model.labels import format_value, normalize_label, parse_integer
from bndegree_fast.arrays import Floats
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.errors import InputError, TooLargeError

MAX_ROW_COUNT = 10**15
"""Counts are summed as floats, which are exact below 2⁵³."""

_COUNT_NAME_PATTERN = re.compile(
    r"n|n_?obs|len|size|cases|(?:\w+[ _])?(?:counts?|freq|frequency)|count(?:_star)?\(\*?\)",
    re.IGNORECASE,
)


def parse_counts(block: Block, source: Source) -> Floats:
    """Parse the last column of `block` as non-negative integers."""
    column = block.columns[-1]
    counts = np.zeros(len(column.values))
    for code in column.used_codes:
        count = parse_integer(normalize_label(format_value(column.values[code])))
        counts[code] = -1 if count is None else max(-1, min(count, 2 * MAX_ROW_COUNT))
    weights: Floats = counts[column.codes]
    for row_index in np.flatnonzero(weights < 0)[:1].tolist():
        raise InputError(
            f"counts must be integers >= 0 in plain digits, got {column.format_cell(row_index)} "
            f"in {source.describe_row(block.row_numbers[row_index])}; survey weights are not counts"
        )
    return weights


def validate_row_count(row_count: float) -> None:
    """Raise `TooLargeError` if the sum of the counts exceeds `MAX_ROW_COUNT`."""
    if row_count > MAX_ROW_COUNT:
        raise TooLargeError(f"the sum of the counts exceeds the limit of {MAX_ROW_COUNT:,} rows")


def find_count_column(
    columns: Sequence[ColumnEncoder], candidate_indices: Sequence[int], table: PackedTable
) -> tuple[ColumnEncoder, bool] | None:
    """Find a column that looks like the counts of a frequency table.

    It holds non-negative integers, and no combination of the other columns repeats.

    Returns
    -------
    (ColumnEncoder, bool) or None
        The column, and whether the evidence is strong enough to reject the table.
    """
    row_count = table.stored_row_count
    if len(columns) < 2 or row_count < 2:
        return None
    for index in candidate_indices:
        column = columns[index]
        has_count_name = bool(_COUNT_NAME_PATTERN.fullmatch(column.name))
        if not has_count_name and index != len(columns) - 1:
            continue
        counts = [int(label) for label in column.labels if label.isdecimal() and len(label) < 20]
        if len(counts) < len(column.provisional_codes) or max(counts) < 2:
            continue
        other_indices = [other for other in range(len(columns)) if other != index]
        cell_count = math.prod(table.arities[other_indices].tolist())
        is_full_grid = len(columns) > 2 and 4 <= cell_count <= 2 * row_count
        # State codes are consecutive, whereas counts leave gaps.
        has_gaps = max(counts) > 2 * len(counts) + 2
        is_candidate = (has_count_name and (has_gaps or index == len(columns) - 1)) or (
            is_full_grid and has_gaps
        )
        if is_candidate and row_count <= cell_count and _are_rows_distinct(table, other_indices):
            return column, has_gaps and (is_full_grid or len(column.name) > 1 or len(columns) < 8)
    return None


def _are_rows_distinct(table: PackedTable, column_indices: Sequence[int]) -> bool:
    from bndegree_fast.data.distinct import group_rows

    return len(group_rows(table.select_columns(column_indices)).counts) == table.stored_row_count
