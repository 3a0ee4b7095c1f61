"""Writing of tables to files, one block of rows at a time."""

import codecs
import io
from collections.abc import Buffer, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from bndegree.io import suffixes
from bndegree.io.formulas import escape_formula, is_formula
from bndegree.io.opening import PathLike, get_format_suffix, is_compressed
from bndegree.io.writing import write_atomically, write_bytes
from bndegree.model.encoding.background import prefetch_items
from bndegree.model.encoding.blocks import compute_block_row_count
from bndegree.model.encoding.store import validate_memory_size
from bndegree.model.table import Table
from bndegree_fast.arrays import Codes
from bndegree_fast.data.packed import WORD_BITS
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.progress import report_progress, report_stage
from bndegree_fast.runtime.threads import map_chunks, split_range

_UNWRITABLE_SUFFIXES = (
    *suffixes.WORKBOOK_SUFFIXES,
    *suffixes.NETWORK_SUFFIXES,
    *suffixes.DOT_SUFFIXES,
    *suffixes.ARCHIVE_SUFFIXES,
    *suffixes.UNSUPPORTED_SUFFIXES,
    # Files with these suffixes are sometimes plain text, so they are read but not written.
    *(".db", ".mat", ".arff", ".md", ".tex"),
)
# Every candidate separator forces quotes, so that a reader cannot detect the wrong one.
_QUOTED_CHARACTERS = frozenset(',;|\t "\r\n')
_TILE_LENGTH = 1 << 19
_BATCH_TILE_COUNT = 32


def validate_table_path(path: PathLike) -> None:
    """Raise `InputError` if the suffix of `path` names a format that tables are not written in."""
    suffix = get_format_suffix(path)
    if suffix in _UNWRITABLE_SUFFIXES:
        raise InputError(
            f"cannot write {path}: tables are written as .csv, .tsv, .parquet or .npy, not {suffix}"
        )
    if suffix in suffixes.PARQUET_SUFFIXES and is_compressed(path):
        raise InputError(f"cannot write {path}: Parquet is compressed internally; use {suffix}")


def write_table(table: Table, path: PathLike) -> None:
    """Write `table` atomically, in the format that the suffix of `path` names."""
    validate_table_path(path)
    suffix = get_format_suffix(path)
    with report_stage("writing"):
        if suffix in suffixes.PARQUET_SUFFIXES:
            _write_parquet(table, path)
        elif suffix == ".npy":
            write_bytes(path, _iter_npy_chunks(table))
        else:
            write_bytes(
                path, iter_text_chunks(table, "\t" if suffix in suffixes.TAB_SUFFIXES else ",")
            )


def _iter_parts(table: Table) -> Iterator[Table]:
    packed = table.packed
    if packed.weights is not None:
        validate_memory_size(table.rows * packed.variable_count)
    block_word_count = -(-compute_block_row_count(packed.variable_count) // WORD_BITS)
    for words in split_range(packed.planes.shape[1], block_word_count):
        start, stop = WORD_BITS * words.start, min(WORD_BITS * words.stop, packed.stored_row_count)
        part = replace(
            packed,
            planes=np.ascontiguousarray(packed.planes[:, words]),
            stored_row_count=stop - start,
            weights=None if packed.weights is None else packed.weights[start:stop],
        )
        yield replace(table, store=part)
        report_progress(stop / packed.stored_row_count)


def _write_parquet(table: Table, path: PathLike) -> None:
    import pyarrow.parquet as pq

    parts = prefetch_items(part.to_arrow(typed=True) for part in _iter_parts(table))
    first_part = next(parts)
    # Nearly every block has every state, so statistics would cost time and let readers skip none.
    options = {"write_page_checksum": True, "write_statistics": False}
    with (
        write_atomically(path) as temporary_path,
        pq.ParquetWriter(temporary_path, first_part.schema, **options) as writer,
    ):
        writer.write_table(first_part)
        for part in parts:
            writer.write_table(part)


def _iter_npy_chunks(table: Table) -> Iterator[bytes]:
    """Yield the codes in the .npy format. `numpy.save` needs them whole and ignores Ctrl-C."""
    for index, codes in enumerate(part.to_numpy() for part in _iter_parts(table)):
        if not index:
            shape, header = (table.rows, len(table.variables)), io.BytesIO()
            fields = {"descr": codes.dtype.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(header, fields)
            yield header.getvalue()
        yield codes.tobytes()


def iter_text_chunks(table: Table, separator: str = ",") -> Iterator[Buffer]:
    """Yield `table` as UTF-8 delimited text with a header, and with formulas escaped."""
    from bndegree.model.encoding.arrow import convert_from_numpy, create_string_array

    names, states = table.variables, list(table.states.values())
    has_formulas = any(map(is_formula, chain(names, *states)))
    if has_formulas:
        names = tuple(map(escape_formula, names))
        states = [tuple(map(escape_formula, column_states)) for column_states in states]
        yield codecs.BOM_UTF8
    format_name = _quote_cell if has_formulas or any(map(_needs_quotes, names)) else str
    yield f"{separator.join(map(format_name, names))}\n".encode()

    # With its terminator in each cell, the data buffer of one row-major gather is the text.
    format_state = _quote_cell if any(map(_needs_quotes, chain(*states))) else str
    terminators = [separator] * (len(names) - 1) + ["\n"]
    cells = create_string_array(
        [
            format_state(state) + terminator
            for column_states, terminator in zip(states, terminators, strict=True)
            for state in column_states
        ]
    )
    offsets = np.cumsum([0, *map(len, states[:-1])], dtype=np.min_scalar_type(len(cells)))
    max_row_length = sum(max(map(len, column_states)) + 1 for column_states in states)
    tile_row_count = max(_TILE_LENGTH // max_row_length, 1)

    def serialize_rows(codes: Codes) -> Buffer:
        indices = np.add(codes, offsets, order="C").ravel()
        text: Buffer = cells.take(convert_from_numpy(indices)).buffers()[2]
        return text

    for codes in (part.to_numpy() for part in _iter_parts(table)):
        tiles = [codes[rows] for rows in split_range(len(codes), tile_row_count)]
        for batch in split_range(len(tiles), _BATCH_TILE_COUNT):
            yield from map_chunks(serialize_rows, tiles[batch])


def _needs_quotes(text: str) -> bool:
    return not _QUOTED_CHARACTERS.isdisjoint(text)


def _quote_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
