"""Sources for arrays, mappings of columns and data frames."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree.model.encoding.blocks import (
    Block,
    DictionaryColumn,
    Source,
    compute_block_row_count,
    create_default_names,
    encode_array,
    encode_objects,
)
from bndegree.model.labels import create_label
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.threads import map_chunks, split_range

_TILE_CELL_COUNT = 1 << 17


def create_source(data: Any) -> Source:
    """Wrap an array, a list of rows, a mapping from names to columns, or a data frame."""
    if isinstance(data, str | os.PathLike):
        raise InputError(
            f"data must be a table, got the path {str(data)[:80]!r}; read it with read_table"
        )
    if isinstance(data, np.ndarray) and data.dtype.names:
        return _create_mapping_source({name: data[name] for name in data.dtype.names})
    if isinstance(data, Mapping):
        return _create_mapping_source(data)
    if isinstance(data, np.ndarray | list | tuple):
        return _create_array_source(_convert_to_array(data))
    return _create_frame_source(data) or _create_array_source(np.asarray(data))


def _create_column_source(
    names: Iterable[Any], row_count: int, encode_column: Callable[[int], DictionaryColumn]
) -> Source:
    """Create a source of one block. `encode_column` takes a column index."""

    def iter_blocks(column_indices: Sequence[int]) -> Iterator[Block]:
        if row_count:
            yield Block(map_chunks(encode_column, column_indices), np.arange(1, row_count + 1))

    return Source(list(map(create_label, names)), iter_blocks)


def _convert_to_array(data: Any) -> NDArray[Any]:
    """Convert lists to object arrays, since numpy would turn None beside text into "None"."""
    if isinstance(data, np.ma.MaskedArray):
        return data
    try:
        return np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    except ValueError:
        raise InputError("the rows of data must have equal length") from None


def _create_mapping_source(data: Mapping[Any, Any]) -> Source:
    columns = [
        column if _is_series(column) else _convert_to_array(column) for column in data.values()
    ]
    shapes = {(len(column),) if _is_series(column) else column.shape for column in columns}
    if len(shapes) != 1 or len(min(shapes)) != 1:
        raise InputError(
            f"data must map names to 1-D columns of equal length, got shapes {sorted(shapes)}"
        )
    return _create_column_source(
        data, len(columns[0]), lambda index: _encode_series(columns[index])
    )


def _is_series(column: Any) -> bool:
    """Return whether `column` has nulls or categories that conversion to numpy would lose."""
    return type(column).__module__.partition(".")[0] in ("pandas", "polars", "pyarrow")


def _create_array_source(cells: NDArray[Any]) -> Source:
    if cells.ndim != 2 or cells.size == 0:
        raise InputError(
            f"data must be a Table, a data frame or a non-empty 2-D array, got shape {cells.shape}"
        )

    def iter_blocks(column_indices: Sequence[int]) -> Iterator[Block]:
        for rows in split_range(len(cells), compute_block_row_count(cells.shape[1])):
            columns = _transpose_cells(cells[rows])
            encoded_columns = [encode_array(columns[index]) for index in column_indices]
            yield Block(encoded_columns, np.arange(rows.start + 1, rows.stop + 1))

    names = create_default_names(cells.shape[1])
    return Source(names, iter_blocks, is_integer_array=cells.dtype.kind in "iu")


def _transpose_cells(cells: NDArray[Any]) -> NDArray[Any]:
    """Transpose `cells`, into contiguous bytes if all values fit. Tiles stay in the CPU cache."""
    if cells.dtype.kind not in "biuf" or isinstance(cells, np.ma.MaskedArray):
        return cells.T
    columns: NDArray[Any] = np.empty(
        cells.shape[::-1], np.bool_ if cells.dtype.kind == "b" else np.uint8
    )

    def copy_tile(rows: slice) -> bool:
        """Return whether the copy is lossless."""
        with np.errstate(invalid="ignore"):
            narrowed_cells = cells[rows].astype(columns.dtype, copy=False)
        columns[:, rows] = narrowed_cells.T
        return np.array_equal(narrowed_cells, cells[rows])

    tiles = split_range(len(cells), max(_TILE_CELL_COUNT // cells.shape[1], 64))
    return columns if all(map_chunks(copy_tile, tiles)) else cells.T


def _create_frame_source(data: Any) -> Source | None:
    import narwhals as nw

    # pandas allows mixed types and duplicate column names, which narwhals rejects.
    if nw.dependencies.is_pandas_dataframe(data):
        names, columns = list(data.columns), [column for _, column in data.items()]
        return _create_column_source(names, len(data), lambda index: _encode_series(columns[index]))
    if type(data).__name__ == "RecordBatch":
        data = nw.dependencies.get_pyarrow().table(data)
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise InputError("the column names of data must be distinct; rename them") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    columns = [column.to_native() for column in frame.iter_columns()]
    return _create_column_source(
        frame.columns, len(frame), lambda index: _encode_series(columns[index])
    )


def _encode_series(series: Any) -> DictionaryColumn:
    """Dictionary-encode a column of numpy, pandas, Polars or Arrow."""
    if isinstance(series, np.ndarray):
        return encode_array(series)
    if hasattr(series, "factorize"):
        return _encode_pandas_series(series)
    if hasattr(series, "to_arrow"):
        if str(series.dtype) in ("Int128", "UInt128", "Object"):  # Arrow lacks these types.
            return encode_objects(series.to_list())
        series = series.to_arrow()
    from bndegree.model.encoding.arrow import encode_arrow_array

    return encode_arrow_array(series)


def _encode_pandas_series(series: Any) -> DictionaryColumn:
    if isinstance(series.dtype, np.dtype):
        return encode_array(series.to_numpy())
    array = getattr(series, "array", series)
    if series.dtype.name == "category":
        codes, values, is_ordered = array.codes, array.categories, array.ordered
    elif hasattr(series.dtype, "pyarrow_dtype"):
        return _encode_series(array.__arrow_array__())
    else:
        (codes, values), is_ordered = array.factorize(), False
    # Iterating over a pandas index would widen a float32 and thereby change its digits.
    return DictionaryColumn(np.asarray(values), codes, is_ordered).mask_nulls(codes < 0)
