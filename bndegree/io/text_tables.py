"""Sources for CSV, TSV and other delimited text files."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from bndegree.io.delimited import ParsedChunk, create_quote_error, find_blank_cells, parse_chunk
from bndegree.io.formulas import ESCAPED_FILE_PREFIX, unescape_formula
from bndegree.io.layout import MAX_HEAD_ROW_COUNT, Layout, Record, create_width_error, detect_layout
from bndegree.io.opening import get_format_suffix, get_opener, is_compressed
from bndegree.io.separators import detect_separator, remove_quoted_text, validate_unambiguous
from bndegree.io.suffixes import TAB_SUFFIXES
from bndegree.model.encoding.arrow import encode_arrow_array
from bndegree.model.encoding.background import prefetch_items
from bndegree.model.encoding.blocks import Block, DictionaryColumn, Source
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import map_chunks

MAX_LINE_LENGTH = 1 << 22

_HEAD_LENGTH = 1 << 17
_MIN_HEAD_LINE_COUNT = 60
_CHUNK_LENGTH_RANGE = (1 << 22, 1 << 25)
_CHUNK_LENGTH_PER_COLUMN = 1 << 15


def create_text_source(
    path: Path, separator: str | None, header: bool | None, skip: int | None, encoding: str
) -> Source:
    """Detect the layout of the text file at `path`, with the arguments of `read_table`."""
    file = _TextFile(path, encoding)
    head = file.read_head(skip or 0)
    notes: tuple[str, ...] = ()
    if separator:
        layout = _parse_layout(head, separator, header, skip)
    else:
        default_separator = "\t" if get_format_suffix(path) in TAB_SUFFIXES else ","
        separator, layout = _detect_separator_and_layout(head, default_separator, header, skip)
        if layout.width == 1:
            notes = ("Detected no separator, so the file is one column.",)
        elif separator != default_separator:
            notes = (f"Detected {separator!r} as the separator.",)
    reader = _TextReader(file, separator, layout, file.has_escaped_formulas())
    names = list(layout.names.values())
    names = list(map(unescape_formula, names)) if reader.has_escaped_formulas else names
    return Source(names, reader.iter_blocks, (*notes, *layout.notes), is_file=True, is_text=True)


def _detect_separator_and_layout(
    head: list[str], default_separator: str, header: bool | None, skip: int | None
) -> tuple[str, Layout]:
    separator = detect_separator(remove_quoted_text("".join(head))) or default_separator
    layout = _parse_layout(head, separator, header, skip)
    # A single name above rows that contain the separator is either a title or the only header.
    title = layout.title
    if title and len(title.cells) == 1 and not (layout.has_header and header is None):
        is_adjacent = title.last_line + layout.has_header == layout.skipped_line_count
        if separator == " " and is_adjacent and any(map(str.isalpha, head[-1])):
            separator = default_separator
            layout = _parse_layout(head, separator, header, skip)
        elif separator == "," and layout.width == 2 and header is None:
            raise InputError(
                f"line {title.first_line} could be a title above two columns, or the name "
                f"of one; specify --skip {layout.skipped_line_count}, or another --separator"
            )
    first_index = max(layout.skipped_line_count - layout.has_header - (skip or 0), 0)
    if lines := remove_quoted_text("".join(head[first_index:])):
        validate_unambiguous(lines, separator if layout.width > 1 else None)
    return separator, layout


def _parse_layout(head: list[str], separator: str, header: bool | None, skip: int | None) -> Layout:
    chunk = parse_chunk("".join(head).encode(), separator, 1, (skip or 0) + 1)
    rows = zip(*(column.to_pylist() for column in chunk.columns), strict=True)
    line_numbers = chunk.line_numbers.tolist()
    records = [
        Record(
            cells,
            line_numbers[index],
            line_numbers[index + 1] - 1,
            chunk.get_record_text(index).startswith("#"),
        )
        for index, row in enumerate(rows)
        if any(cells := [cell.strip() for cell in row if cell is not None])
    ]
    if chunk.ends_in_quote and len(records) < 2:
        raise create_quote_error(line_numbers[-1])
    return detect_layout(records, header, skip, separator)


@dataclass(frozen=True)
class _TextFile:
    path: Path
    encoding: str

    def has_escaped_formulas(self) -> bool:
        with get_opener(self.path)(self.path, "rb") as file:
            return bool(file.read(len(ESCAPED_FILE_PREFIX)) == ESCAPED_FILE_PREFIX)

    def read_head(self, skipped_line_count: int) -> list[str]:
        """Return the first lines below `skipped_line_count`, enough to detect the layout."""
        chunks = self.iter_chunks(_HEAD_LENGTH, skipped_line_count)
        all_lines = (line for chunk in chunks for line in chunk.splitlines(keepends=True))
        lines, length = [], 0
        for line in islice(all_lines, MAX_HEAD_ROW_COUNT):
            lines.append(line.decode())
            length += len(line)
            if length > _HEAD_LENGTH and len(lines) > _MIN_HEAD_LINE_COUNT:
                break
        return lines

    def iter_chunks(self, length: int, skipped_line_count: int) -> Iterator[bytes]:
        """Yield the lines below `skipped_line_count` as UTF-8, about `length` bytes at a time."""
        with get_opener(self.path)(self.path, "rb") as file:
            is_utf8 = self.encoding == "utf-8"
            stream = file if is_utf8 else codecs.EncodedFile(file, "utf-8", self.encoding)
            for index, chunk in enumerate(
                _split_at_line_ends(iter(partial(stream.read, length), b""))
            ):
                if not chunk.isascii():
                    chunk.decode()  # Raises on invalid UTF-8.
                content = chunk if index else chunk.removeprefix(codecs.BOM_UTF8)
                if skipped_line_count:
                    lines = content.splitlines(keepends=True)
                    content = b"".join(lines[skipped_line_count:])
                    skipped_line_count = max(skipped_line_count - len(lines), 0)
                if content:
                    yield content


def _split_at_line_ends(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the same bytes in chunks of whole lines."""
    partial_line = b""
    for chunk in chunks:
        stop = chunk.rfind(b"\n") + 1
        # A final CR may be the first half of a CRLF.
        if stop := chunk.rfind(b"\r", stop, -1) + 1 or stop:
            yield b"".join([partial_line, memoryview(chunk)[:stop]])
            partial_line = b""
        partial_line += chunk[stop:]
        if len(partial_line.decode(errors="ignore")) > MAX_LINE_LENGTH:
            raise TooLargeError(f"a line exceeds the limit of {MAX_LINE_LENGTH:,} characters")
    if partial_line:
        yield partial_line


@dataclass(frozen=True)
class _TextReader:
    file: _TextFile
    separator: str
    layout: Layout
    has_escaped_formulas: bool

    def iter_blocks(self, column_indices: Sequence[int]) -> Iterator[Block]:
        """Yield the blocks of the variables at `column_indices`."""
        file_indices = list(self.layout.names)
        length, file_size = 0, self.file.path.stat().st_size
        for chunk in prefetch_items(self._iter_parsed_chunks()):
            arrays = [chunk.columns[file_indices[index]] for index in column_indices]
            yield self._create_block(chunk, map_chunks(encode_arrow_array, arrays))
            length += len(chunk.content)
            report_progress(None if is_compressed(self.file.path) else min(length / file_size, 1))

    def _iter_parsed_chunks(self) -> Iterator[ParsedChunk]:
        width, line_number, remainder = self.layout.width, self.layout.skipped_line_count + 1, b""
        chunk_length = int(np.clip(width * _CHUNK_LENGTH_PER_COLUMN, *_CHUNK_LENGTH_RANGE))
        for content in self.file.iter_chunks(chunk_length, self.layout.skipped_line_count):
            chunk = parse_chunk(remainder + content, self.separator, width, line_number)
            line_number, remainder = int(chunk.line_numbers[-1]), chunk.remainder
            if len(chunk.line_numbers) > 1:
                yield chunk
            if len(remainder) > MAX_LINE_LENGTH:
                break
        if remainder:
            raise create_quote_error(line_number)

    def _create_block(self, chunk: ParsedChunk, columns: list[DictionaryColumn]) -> Block:
        """Validate the records of `chunk`, and remove its empty lines."""
        layout, line_numbers = self.layout, chunk.line_numbers[:-1]
        is_blank, cell_counts = chunk.find_blank_records(), chunk.count_cells()
        for index in np.flatnonzero((cell_counts != layout.width) & ~is_blank)[:1]:
            raise create_width_error(
                line_numbers[index], cell_counts[index], layout.width, self.separator
            )
        for column_index in layout.empty_indices:
            for index in np.flatnonzero(~find_blank_cells(chunk.columns[column_index]))[:1]:
                raise InputError(
                    f"line {line_numbers[index]} has a value in column {column_index + 1}, which "
                    "has no name and is empty above"
                )
        if self.has_escaped_formulas:
            columns = list(map(_unescape_column, columns))
        note = None
        for index in np.flatnonzero(np.diff(chunk.line_numbers) > 1)[:1]:
            note = f"A quoted cell continues from line {line_numbers[index]} onto later lines."
        # A line of separators may be an observation, unlike an empty line in a wider table.
        is_row = ~is_blank | (layout.width == 1)
        indices = np.flatnonzero(~is_row)
        is_row[indices] = chunk.find_records_containing(self.separator.encode(), indices)
        return Block(columns, line_numbers, is_blank, note=note).filter_rows(is_row)


def _unescape_column(column: DictionaryColumn) -> DictionaryColumn:
    return replace(column, values=[value and unescape_formula(value) for value in column.values])
