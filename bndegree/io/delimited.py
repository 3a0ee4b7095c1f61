"""Parsing of delimited text with Arrow, one chunk of whole lines at a time.

Arrow's own streaming reader corrupts a quoted CRLF that lies on one of its block boundaries.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bndegree.model.encoding.arrow import convert_to_numpy, find_nulls
from bndegree_fast.arrays import Bools, Ints
from bndegree_fast.errors import InputError, TooLargeError

_MAX_CHUNK_CELL_COUNT = 1 << 27
_SENTINEL = b"\0"
_QUOTED_CELL = r'("(?:[^"]++|"")*+(?:"|\Z))'


@dataclass(frozen=True, eq=False)
class ParsedChunk:
    """The complete records of a chunk of text.

    Attributes
    ----------
    columns : list of pyarrow.StringArray
        As many as the widest record has cells. A shorter record is padded with nulls.
    line_numbers : array of int
        The first line of each record, followed by the first line of `remainder`.
    content : bytes
        The chunk without padding around quotes.
    ends_in_quote : bool
        Whether a quoted cell is still open at the end of the chunk.
    """

    columns: list[Any]
    line_numbers: Ints
    content: bytes
    ends_in_quote: bool

    @cached_property
    def lines(self) -> list[bytes]:
        """The physical lines, with their line ends."""
        return self.content.splitlines(keepends=True)

    @property
    def remainder(self) -> bytes:
        """The text of the incomplete last record, which belongs to the next chunk."""
        if not self.ends_in_quote:
            return b""
        return b"".join(self.lines[self.line_numbers[-1] - self.line_numbers[0] :])

    def get_record_text(self, index: int) -> str:
        """Return the unparsed text of one record."""
        start, stop = self.line_numbers[index : index + 2] - self.line_numbers[0]
        return b"".join(self.lines[start:stop]).decode()

    def find_records_containing(self, text: bytes, indices: Ints) -> list[bool]:
        """Return whether the unparsed text of each record at `indices` contains `text`."""
        offsets = self.line_numbers - self.line_numbers[0]
        spans = zip(offsets[indices].tolist(), offsets[indices + 1].tolist(), strict=True)
        return [text in b"".join(self.lines[start:stop]) for start, stop in spans]

    def count_cells(self) -> Ints:
        """Return the number of cells in each record."""
        counts = np.full(len(self.line_numbers) - 1, len(self.columns))
        for column in self.columns:
            if column.null_count:
                counts -= find_nulls(column)
        return counts

    def find_blank_records(self) -> Bools:
        """Return the mask of the records whose cells are all empty or whitespace."""
        is_blank = np.ones(len(self.line_numbers) - 1, np.bool_)
        for column in self.columns:
            if not is_blank.any():
                break
            is_blank &= find_blank_cells(column)
        return is_blank


def find_blank_cells(column: Any) -> Bools:
    """Return the mask of the cells of a string array that are null, empty or whitespace."""
    import pyarrow.compute as pc

    lengths = convert_to_numpy(pc.binary_length(pc.ascii_trim_whitespace(column)))
    is_blank: Bools = (lengths == 0) | find_nulls(column)
    return is_blank


def create_quote_error(line: int) -> InputError:
    """Create the error for a quoted cell that starts in `line` and does not end properly."""
    return InputError(f"line {line} has a quote that is not closed")


def parse_chunk(content: bytes, separator: str, min_width: int, first_line: int) -> ParsedChunk:
    """Parse UTF-8 `content`, which has whole lines and starts with a record in `first_line`."""
    if _SENTINEL in content:
        raise InputError("the file contains NUL characters; save it as CSV, or pass --encoding")
    if not content.endswith((b"\n", b"\r")):
        content += b"\n"
    content = _remove_padding(content, separator)
    if b'"' not in content:
        columns = _parse_columns(content, separator, min_width)
        return ParsedChunk(columns, first_line + np.arange(len(columns[0]) + 1), content, False)
    # The sentinel row is parsed as a record of its own unless a quoted cell is still open.
    sentinel_row = separator.encode().join([_SENTINEL] * min_width) + b"\n"
    columns = _parse_columns(content + sentinel_row, separator, min_width)
    ends_in_quote = columns[0][-1].as_py() != _SENTINEL.decode()
    columns = [column[:-1] for column in columns]
    line_counts = np.ones(len(columns[0]), np.int64)
    if len(line_counts) != _count_lines(content):
        line_counts += sum(map(_count_line_ends, columns))
    line_numbers = first_line + np.concatenate([[0], np.cumsum(line_counts)])
    chunk = ParsedChunk(columns, line_numbers, content, ends_in_quote)
    _validate_multiline_cells(chunk, np.flatnonzero(line_counts > 1))
    return chunk


def _count_lines(content: bytes) -> int:
    characters = np.frombuffer(content, np.uint8)
    is_line_end = characters == ord("\n")
    if b"\r" in content:
        is_line_end[1:] &= characters[:-1] != ord("\r")
        is_line_end |= characters == ord("\r")
    return int(np.count_nonzero(is_line_end))


def _has_space_beside(content: bytes, neighbors: bytes) -> bool:
    """Return whether a space adjoins one of `neighbors`. `in` is slow on pairs of common bytes."""
    if b" " not in content:
        return False
    characters = np.frombuffer(content, np.uint8)
    is_space = characters == ord(" ")
    masks = (characters == neighbor for neighbor in neighbors if neighbor in content)
    return any(
        (is_space[1:] & mask[:-1]).any() or (is_space[:-1] & mask[1:]).any() for mask in masks
    )


def _remove_padding(content: bytes, separator: str) -> bytes:
    """Remove the spaces that align columns or surround a quoted cell, which Arrow would keep."""
    if separator == " ":
        if not content.startswith(b" ") and not _has_space_beside(content, b" \r\n"):
            return content
        if b'"' not in content:
            return _collapse_spaces(content)
        pattern = rf"(?<![^ \r\n]){_QUOTED_CELL}|(?<![^\r\n]) +| ++(?=[\r\n])|( ) +"
        return _keep_groups(pattern, content)
    if b'"' not in content or not _has_space_beside(content, b'"'):
        return content
    boundary = rf"{re.escape(separator)}\r\n"
    pattern = rf"(?<![^{boundary}]) *+{_QUOTED_CELL}(?: ++(?=[{boundary}]))?"
    return _keep_groups(pattern, content)


def _keep_groups(pattern: str, content: bytes) -> bytes:
    """Replace each match by its groups. `re.sub` takes longer to expand a template."""
    return b"".join(filter(None, re.split(pattern.encode(), content)))


def _collapse_spaces(content: bytes) -> bytes:
    """Keep one space between the cells of a line, and none at its ends."""
    characters = np.frombuffer(content, np.uint8)
    is_boundary = (characters == ord(" ")) | (characters == ord("\n")) | (characters == ord("\r"))
    is_padding = characters == ord(" ")
    is_padding[1:] &= is_boundary[:-1]
    collapsed_content: bytes = characters[~is_padding].tobytes()
    return collapsed_content.replace(b" \r", b"\r").replace(b" \n", b"\n")


def _parse_columns(content: bytes, separator: str, width: int) -> list[Any]:
    """Parse `content` into `width` string arrays, or more if a record has more cells."""
    names, max_width = list(map(str, range(width))), width

    def record_wider_row(row: Any) -> str:
        nonlocal max_width
        max_width = max(max_width, row.actual_columns)
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=record_wider_row,
            pad_short_rows=True,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.string())
        ),
    )
    if max_width == width:
        return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    if max_width * max(_count_lines(content), 1 << 7) > _MAX_CHUNK_CELL_COUNT:
        raise TooLargeError(f"a line has {max_width:,} cells, too many to parse with its neighbors")
    return _parse_columns(content, separator, max_width)


def _count_line_ends(column: Any) -> Ints:
    import pyarrow.compute as pc

    counts = convert_to_numpy(pc.count_substring_regex(column, r"\r\n|\r|\n"))
    return np.where(find_nulls(column), 0, counts)


def _validate_multiline_cells(chunk: ParsedChunk, record_indices: Ints) -> None:
    """Reject a stray quote that a later cell's opening quote closed, which merges their rows."""
    for column in chunk.columns if len(record_indices) else ():
        for index in record_indices[_count_line_ends(column)[record_indices] > 0].tolist():
            quoted_cell = '"' + column[index].as_py().replace('"', '""') + '"'
            if quoted_cell not in chunk.get_record_text(index):
                raise create_quote_error(chunk.line_numbers[index])
