"""Sources for a Parquet file or a directory of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bndegree.formatting import format_count, format_names
from bndegree.io.suffixes import PARQUET_SUFFIXES
from bndegree.model.encoding.arrow import encode_arrow_array
from bndegree.model.encoding.background import prefetch_items
from bndegree.model.encoding.blocks import (
    Block,
    DictionaryColumn,
    Source,
    compute_block_row_count,
    encode_objects,
)
from bndegree.model.labels import infer_original_values
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import map_chunks

_MIN_THREADED_ROW_COUNT = 1 << 14
_PARTITION_CONSTANTS = {"__HIVE_DEFAULT_PARTITION__": None, "true": True, "false": False}
# The metadata of table formats whose directories also keep the files of deleted rows.
_VERSIONED_TABLE_MARKERS = ("_delta_log", ".hoodie", "metadata/version-hint.text")


@dataclass(frozen=True)
class _Fragment:
    """One file, and the constant columns that the KEY=VALUE directories of its path define."""

    path: Path
    metadata: Any
    stored_names: list[str]
    text_names: list[str]
    partition_values: dict[str, str | bool | None]

    @property
    def names(self) -> list[str]:
        return [*self.stored_names, *self.partition_values]


class _Batch(NamedTuple):
    fragment: _Fragment
    rows: Any


def create_parquet_source(path: Path) -> Source:
    """Open the Parquet file at `path`, or all Parquet files below the directory `path`."""
    paths, notes = _list_parquet_files(path) if path.is_dir() else ([path], [])
    fragments = [_open_fragment(file_path, path) for file_path in paths]
    names = fragments[0].names
    for fragment in fragments:
        if differing_names := sorted(set(fragment.names) ^ set(names)):
            raise InputError(
                f"all files must have the same columns, but {fragment.path.relative_to(path)} and "
                f"{paths[0].relative_to(path)} differ in {format_names(differing_names)}"
            )
    total_row_count = sum(fragment.metadata.num_rows for fragment in fragments)

    def iter_blocks(column_indices: Sequence[int]) -> Iterator[Block]:
        selected_names, row_count = [names[index] for index in column_indices], 0
        min_row_count = compute_block_row_count(len(selected_names)) // 2
        batches = chain.from_iterable(
            _iter_fragment_batches(fragment, selected_names) for fragment in fragments
        )
        for group in prefetch_items(_group_small_batches(batches, min_row_count)):
            with _translate_parquet_errors(group[0].fragment.path if len(group) == 1 else path):
                columns = map_chunks(partial(_encode_column, group), selected_names)
            first_row_number, row_count = row_count + 1, row_count + len(columns[0].codes)
            yield Block(columns, np.arange(first_row_number, row_count + 1))
            report_progress(row_count / max(total_row_count, row_count))

    return Source(names, iter_blocks, tuple(notes), is_file=True)


def _list_parquet_files(directory: Path) -> tuple[list[Path], list[str]]:
    """Return the data files below `directory`, and a note on any other files."""
    for marker in _VERSIONED_TABLE_MARKERS:
        if (directory / marker).exists():
            raise InputError(
                f"the directory contains {marker}, so its files may include deleted rows; export "
                "the current version of the table to Parquet"
            )
    paths: list[Path] = []
    ignored_paths: list[Path] = []
    for path in sorted(directory.rglob("*", recurse_symlinks=True)):
        relative_path = path.relative_to(directory)
        is_hidden = any(part[0] in "._" and "=" not in part for part in relative_path.parts)
        if path.is_file() and not is_hidden:
            # Hive writes data files without a suffix.
            is_parquet = path.suffix.lower() in PARQUET_SUFFIXES or _has_parquet_signature(path)
            (paths if is_parquet else ignored_paths).append(path)
    if not paths:
        raise InputError("the directory contains no Parquet file")
    if not ignored_paths:
        return paths, []
    file_count = format_count(len(ignored_paths), "file")
    return paths, [f"Ignored {file_count} in other formats, such as {ignored_paths[0].name!r}."]


def _has_parquet_signature(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


@contextmanager
def _translate_parquet_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeDecodeError) as error:
        cause = str(error)[:200].strip()
        raise InputError(f"{path.name} cannot be read as Parquet ({cause})") from None


def _open_fragment(path: Path, root: Path) -> _Fragment:
    with _translate_parquet_errors(path):
        metadata = pq.read_metadata(path)
        schema = metadata.schema.to_arrow_schema()
    # pandas stores the index of a filtered frame under such a name.
    stored_names = [name for name in schema.names if not name.startswith("__index_level_")]
    partition_values = {}
    for directory_name in path.relative_to(root).parts[:-1]:
        key, equals_sign, value = map(unquote, directory_name.partition("="))
        if equals_sign and key not in stored_names:
            label = infer_original_values([value])[0]
            partition_values[key] = _PARTITION_CONSTANTS.get(value, label)
    # Listing a column that is a dictionary already would clear its `ordered` flag.
    text_names = {leaf.path for leaf in metadata.schema if leaf.physical_type == "BYTE_ARRAY"} - {
        field.name for field in schema if pa.types.is_dictionary(field.type)
    }
    return _Fragment(path, metadata, stored_names, sorted(text_names), partition_values)


def _iter_fragment_batches(fragment: _Fragment, names: Sequence[str]) -> Iterator[_Batch]:
    stored_names = [name for name in names if name not in fragment.partition_values]
    with (
        _translate_parquet_errors(fragment.path),
        # Reading text as the stored dictionary codes avoids hashing every cell.
        pq.ParquetFile(
            fragment.path,
            metadata=fragment.metadata,
            read_dictionary=fragment.text_names,
            page_checksum_verification=True,
            pre_buffer=False,
            buffer_size=1 << 16,
        ) as file,
    ):
        row_count = compute_block_row_count(len(names))
        use_threads = fragment.metadata.num_rows >= _MIN_THREADED_ROW_COUNT
        batches = file.iter_batches(row_count, columns=stored_names, use_threads=use_threads)
        for rows in filter(len, batches):
            yield _Batch(fragment, rows)


def _group_small_batches(batches: Iterator[_Batch], min_row_count: int) -> Iterator[list[_Batch]]:
    """Group batches of one schema up to `min_row_count`. A batch ends with each row group."""
    for _, similar_batches in groupby(batches, lambda batch: batch.rows.schema):
        group, row_count = [], 0
        for batch in similar_batches:
            group.append(batch)
            if (row_count := row_count + len(batch.rows)) >= min_row_count:
                yield group
                group, row_count = [], 0
        if group:
            yield group


def _encode_column(group: Sequence[_Batch], name: str) -> DictionaryColumn:
    if name not in group[0].fragment.partition_values:
        return encode_arrow_array(pa.chunked_array([batch.rows.column(name) for batch in group]))
    column = encode_objects([batch.fragment.partition_values[name] for batch in group])
    return replace(column, codes=np.repeat(column.codes, [len(batch.rows) for batch in group]))
