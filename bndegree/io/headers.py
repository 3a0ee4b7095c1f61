"""Detection of whether the first row of a categorical table holds column names."""

from collections import Counter
from collections.abc import Sequence

from bndegree.model.labels import (
    AMBIGUOUS_MISSING_CODES,
    MISSING_CODES,
    normalize_label,
    parse_number,
)

_MIN_ROW_COUNT = 10
_ALL_MISSING_CODES = MISSING_CODES | AMBIGUOUS_MISSING_CODES


def detect_header(first_row: Sequence[str], rows: Sequence[Sequence[str]]) -> bool | None:
    """Return whether `first_row` is the header of `rows`, or None if that is ambiguous.

    Data recur in their column and names do not. Names are distinct.
    """
    other_rows = [row for row in rows if row != first_row]
    copy_count, width = len(rows) - len(other_rows), len(first_row)
    if not other_rows:
        return False if copy_count else None
    columns = [Counter(column) for column in zip(*other_rows, strict=True)]
    candidates = [(cell, counts) for cell, counts in zip(first_row, columns, strict=True) if cell]
    recurring_count = sum(cell in counts for cell, counts in candidates)
    # pandas numbers its columns from 0, and low numbers are common states too.
    if _is_sequence_from(0, first_row) or (_is_sequence_from(1, first_row) and not copy_count):
        is_new = recurring_count < width and not copy_count
        return True if is_new and len(other_rows) >= _MIN_ROW_COUNT else None
    if any(_is_word(cell) and _is_numeric(counts) for cell, counts in candidates):
        return True if 2 * recurring_count <= width else None
    has_duplicates = len({cell for cell, _ in candidates}) < len(candidates)
    if 2 * recurring_count > len(candidates) or copy_count * _MIN_ROW_COUNT >= len(rows):
        # Names such as "smoker" are states too, so one unexpected value leaves the row ambiguous.
        has_new_value = any(
            cell not in counts and cell not in _ALL_MISSING_CODES and _is_saturated(counts)
            for cell, counts in candidates
        )
        is_ambiguous = has_new_value and not has_duplicates and not copy_count
        return None if is_ambiguous and len(rows) >= _MIN_ROW_COUNT else False
    if has_duplicates and (recurring_count or len(rows) < _MIN_ROW_COUNT):
        return False
    if recurring_count or copy_count or len(candidates) < width - 1:
        return None
    return True if _is_atypical_row(first_row, columns, len(other_rows)) else None


def _is_sequence_from(start: int, row: Sequence[str]) -> bool:
    return len(row) > 1 and list(row) == list(map(str, range(start, start + len(row))))


def _is_atypical_row(row: Sequence[str], columns: Sequence[Counter[str]], row_count: int) -> bool:
    """Return whether a `row` of new values is unlikely to come from `columns`."""
    if row_count < _MIN_ROW_COUNT and not all(
        _is_word(cell) or cell in AMBIGUOUS_MISSING_CODES for cell in row
    ):
        return False
    column_counts = Counter(value for counts in columns for value in counts)
    columns_share_values = max(column_counts.values()) > 1 and column_counts.keys().isdisjoint(row)
    has_evidence = len(row) > 1 or row_count >= _MIN_ROW_COUNT
    return columns_share_values or (has_evidence and any(map(_is_saturated, columns)))


def _is_saturated(counts: Counter[str]) -> bool:
    """Return whether the Good-Turing probability of an unseen value is at most 1/10."""
    return _MIN_ROW_COUNT * list(counts.values()).count(1) <= counts.total()


def _is_word(cell: str) -> bool:
    return cell not in _ALL_MISSING_CODES and parse_number(normalize_label(cell)) is None


def _is_numeric(counts: Counter[str]) -> bool:
    return not any(map(_is_word, counts)) and not counts.keys() <= _ALL_MISSING_CODES
