"""Detection of the title, the header and the unused columns from the first rows of a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bndegree.formatting import format_count
from bndegree.io.headers import detect_header
from bndegree.model.encoding.blocks import create_default_names
from bndegree.model.labels import normalize_text, parse_number
from bndegree_fast.errors import InputError

MAX_HEAD_ROW_COUNT = 2000
_MAX_TITLE_ROW_COUNT = 50
_MIN_ROW_LABEL_COUNT = 3


@dataclass(frozen=True)
class Record:
    """A non-blank row of stripped cells, and the 1-based lines or sheet rows that it spans.

    `starts_with_hash` is true for a line of text whose first character is an unquoted #.
    """

    cells: list[str]
    first_line: int
    last_line: int
    starts_with_hash: bool = False

    @property
    def filled_indices(self) -> list[int]:
        """The indices of the non-empty cells."""
        return [index for index, cell in enumerate(self.cells) if cell]


@dataclass(frozen=True)
class Layout:
    """The position of the data in a text file or a sheet.

    Attributes
    ----------
    width : int
        The number of cells in every row.
    skipped_line_count : int
        The number of lines above the first row of data.
    names : dict from int to str
        The name of each column that holds a variable, by its index in the file.
    empty_indices : list of int
        The columns that have no name and no value in the first rows.
    has_header : bool
    title : Record or None
        The last row that was skipped as a title.
    notes : tuple of str
        The guesses, for `Table.assumptions`.
    """

    width: int
    skipped_line_count: int
    names: dict[int, str]
    empty_indices: list[int]
    has_header: bool
    title: Record | None
    notes: tuple[str, ...]


def create_width_error(line: int, cell_count: int, width: int, separator: str | None) -> InputError:
    """Create the error for a row whose `cell_count` differs from the table's `width`."""
    return InputError(
        f"line {line} has {format_count(cell_count, 'cell')}, but the other rows have {width:,} "
        f"(with --separator {separator!r})"
    )


def detect_layout(
    records: Sequence[Record], header: bool | None, skip: int | None, separator: str | None
) -> Layout:
    """Find the table in `records`, which follow the `skip` lines. A sheet has no `separator`."""
    unit = "line" if separator else "row"
    if not records:
        raise InputError("the file is empty" + (f" below {unit} {skip}" if skip else ""))
    width = _find_modal_width(records)
    if header is not False:
        records = _strip_header_comment(records, width)
    start_index = _find_first_record(records, width) if skip is None else 0
    first_record, *body = records[start_index:]
    location = f"{unit} {first_record.first_line}"
    body = [record for record in body if len(record.cells) == width]
    cells = _align_first_record(first_record, body, width, separator)
    indices = [i for i in range(width) if cells[i] or any(record.cells[i] for record in body)]
    empty_indices = sorted(set(range(width)) - set(indices))
    notes = []
    has_row_labels = (
        len(indices) > 1 and not cells[indices[0]] and _has_row_labels(body, indices[0])
    )
    if has_row_labels := has_row_labels and header is not False:
        notes.append("The first column has no name and no repeated value, so it was left out.")
        indices = indices[1:]
    if start_index:
        notes.append(f"Skipped the text above {location} as a title.")
    if header is None:
        header = _require_header_decision(cells, body, indices, location, has_row_labels)
        notes.append(
            f"Detected a header in {location}."
            if header
            else f"Detected no header, so {location} is data and the columns are X0, X1, …"
        )
    default_names = create_default_names(len(indices))
    names = {
        index: (header and normalize_text(cells[index])) or default_name
        for index, default_name in zip(indices, default_names, strict=True)
    }
    skipped_line_count = first_record.last_line if header else first_record.first_line - 1
    title = records[start_index - 1] if start_index else None
    return Layout(width, skipped_line_count, names, empty_indices, header, title, tuple(notes))


def _find_modal_width(records: Sequence[Record]) -> int:
    """Return the most frequent width. Single cells, which may be titles, have a lower weight."""
    width_counts = Counter(len(record.cells) for record in reversed(records))
    return max(width_counts, key=lambda width: width_counts[width] * (1 if width == 1 else 3))


def _strip_header_comment(records: Sequence[Record], width: int) -> Sequence[Record]:
    """Remove the "# " that `numpy.savetxt` writes before the column names."""
    comment_count = next(
        (index for index, record in enumerate(records) if not record.starts_with_hash), 0
    )
    if not comment_count:
        return records
    record = records[comment_count - 1]
    marker, *cells = record.cells
    first_words = marker.split(" ")
    if len(first_words) == 2 and first_words[0] == "#" and len(cells) == width - 1:
        # With another separator "# cars" is also a plain name, but savetxt writes only numbers.
        if any(parse_number(cell) is None for cell in records[comment_count].cells):
            return records
        marker, cells = "#", [first_words[1], *cells]
    if marker != "#" or len(cells) != width:
        return records
    header = Record(cells, record.first_line, record.last_line)
    comments = [Record(["#"], r.first_line, r.last_line) for r in records[: comment_count - 1]]
    return [*comments, header, *records[comment_count:]]


def _find_first_record(records: Sequence[Record], width: int) -> int:
    """Return the index of the header or the first observation.

    Above an unambiguous header, any sparse row is a title. Otherwise only a single text is.
    """
    last_records = [record for record in records[len(records) // 2 :] if len(record.cells) == width]
    indices = [i for i in range(width) if any(record.cells[i] for record in last_records)]

    def is_header_at(index: int) -> bool:
        cells = records[index].cells
        body = [record for record in records[index + 1 :] if len(record.cells) == width]
        return len(cells) == width and _detect_header_in_columns(cells, body, indices) is True

    for index, record in enumerate(records[: min(_MAX_TITLE_ROW_COUNT, len(records) - 1)]):
        if len(record.cells) == width and set(record.filled_indices) >= set(indices[1:] or indices):
            precedes_blank_line = records[index + 1].first_line > record.last_line + 1
            if precedes_blank_line and is_header_at(index + 1):
                continue
            if index == 0 or is_header_at(index):
                return index
            break
    first_column_values = {record.cells[0] for record in last_records}
    for index, record in enumerate(records[:-1]):
        is_single_text = record.filled_indices == [0] and record.cells[0] not in first_column_values
        if len(indices) <= 1 or not is_single_text:
            return index
    return len(records) - 1


def _align_first_record(
    record: Record, body: Sequence[Record], width: int, separator: str | None
) -> list[str]:
    """Return `width` cells, allowing for trailing separators and for R's unnamed row labels."""
    cells = record.cells
    if len(cells) != width:
        cells = cells[: record.filled_indices[-1] + 1]
    if len(cells) <= width and not any(any(other.cells[len(cells) :]) for other in body):
        return cells + [""] * (width - len(cells))
    if len(cells) == width - 1 and _has_row_labels(body, 0):
        return ["", *cells]
    raise create_width_error(record.first_line, len(record.cells), width, separator)


def _has_row_labels(records: Sequence[Record], index: int) -> bool:
    return len({record.cells[index] for record in records}) == len(records) >= _MIN_ROW_LABEL_COUNT


def _detect_header_in_columns(
    cells: Sequence[str], body: Sequence[Record], indices: Sequence[int]
) -> bool | None:
    rows = [[record.cells[index] for index in indices] for record in body]
    return detect_header([cells[index] for index in indices], rows)


def _require_header_decision(
    cells: Sequence[str],
    body: Sequence[Record],
    indices: Sequence[int],
    location: str,
    has_row_labels: bool,
) -> bool:
    if not body:
        raise InputError(f"the file has no rows below {location}; if that is data, use --no-header")
    # Every row of data has a label, so the row without one is the header.
    header = has_row_labels or _detect_header_in_columns(cells, body, indices)
    if header is None:
        preview = ", ".join(cells[index] for index in indices)[:60]
        raise InputError(
            f"{location} ({preview!r}) could be column names or data; specify --header or "
            "--no-header"
        )
    return header
