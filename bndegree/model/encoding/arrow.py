"""Conversion of Arrow arrays to dictionary-encoded columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bndegree.model.encoding.blocks import DictionaryColumn, encode_array
from bndegree.model.labels import AMBIGUOUS_MISSING_CODES, MISSING_CODES
from bndegree_fast.arrays import Bools, Floats
from bndegree_fast.errors import InputError

# A dictionary above this size probably holds measurements, whose texts are never needed.
_MAX_EAGER_TEXT_COUNT = 1 << 12
_PROBED_TEXT_COUNT = 64


@dataclass(frozen=True, eq=False)
class _LazyTexts(Sequence[str]):
    """An Arrow string array, converted to Python on demand."""

    array: Any

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return self.array[index].as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self.array.to_pylist()

    @property
    def nbytes(self) -> int:
        return int(self.array.nbytes)

    @cached_property
    def floats(self) -> Floats | None:
        """The numbers, with NaN for missing-value codes, or None if there is other text."""
        import pyarrow.compute as pc

        if (parsed_numbers := _cast_to_floats(self.array)) is not None:
            return parsed_numbers
        codes = create_string_array(sorted(MISSING_CODES | AMBIGUOUS_MISSING_CODES))
        is_number = pc.invert(pc.is_in(self.array, codes))
        if (parsed_numbers := _cast_to_floats(self.array.filter(is_number))) is None:
            return None
        numbers = np.full(len(self), np.nan)
        numbers[_convert_mask(is_number)] = parsed_numbers
        return numbers


def _cast_to_floats(texts: Any) -> Floats | None:
    try:
        # Arrow creates an error for every invalid text before it raises, so try a few first.
        texts[:_PROBED_TEXT_COUNT].cast(pa.float64())
        return convert_to_numpy(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def encode_arrow_array(cells: Any) -> DictionaryColumn:
    """Dictionary-encode an Arrow array of scalars, which may be chunked."""
    data_type = cells.type
    if pa.types.is_nested(data_type):
        raise InputError(f"cells must be scalar values, got a column of type {data_type}; drop it")
    if pa.types.is_dictionary(data_type):
        try:
            cells.validate(full=True)  # The Parquet reader does not check the indices.
        except pa.ArrowInvalid as error:
            raise InputError(f"a dictionary column is corrupt ({error})") from None
    if isinstance(cells, pa.ChunkedArray):
        cells = _combine_chunks(cells)
    if cells.null_count == len(cells):
        return DictionaryColumn([None], np.zeros(len(cells), np.uint8))
    if isinstance(data_type, pa.BaseExtensionType):
        return encode_arrow_array(cells.storage)
    if pa.types.is_dictionary(data_type):
        return _convert_dictionary_array(cells)
    if pa.types.is_float16(data_type) or (_is_numeric(data_type) and not cells.null_count):
        return encode_array(convert_to_numpy(cells)).mask_nulls(find_nulls(cells))
    if data_type == pa.string() and (column := _encode_single_characters(cells)):
        return column
    if data_type in (pa.string_view(), pa.binary_view()):
        cells = cells.cast(pa.large_binary())
    return _convert_dictionary_array(cells.dictionary_encode())


def convert_to_numpy(cells: Any) -> NDArray[Any]:
    """View a numeric Arrow array, with arbitrary values at nulls. `to_numpy` imports pandas."""
    buffers = [None, cells.buffers()[1]]
    return np.from_dlpack(pa.Array.from_buffers(cells.type, len(cells), buffers, 0, cells.offset))


def convert_from_numpy(cells: NDArray[Any]) -> Any:
    """Convert a 1-D numeric array to Arrow. `pyarrow.array` imports pandas."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(cells))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(cells.dtype), len(cells), buffers)


def create_string_array(texts: Sequence[str]) -> Any:
    """Convert `texts` to Arrow. `pyarrow.array` imports pandas."""
    contents = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, contents)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(texts), *map(pa.py_buffer, (offsets, b"".join(contents)))
    )


def find_nulls(cells: Any) -> Bools:
    """Return the null mask of an Arrow array."""
    if not cells.null_count:
        return np.zeros(len(cells), np.bool_)
    return _convert_mask(cells.is_null())


def _combine_chunks(cells: Any) -> Any:
    if cells.num_chunks == 1:
        return cells.chunk(0)
    data_type = cells.type
    if pa.types.is_dictionary(data_type) and data_type.index_type != pa.int32():
        # The union of the dictionaries may overflow a narrow index type.
        cells = cells.cast(pa.dictionary(pa.int32(), data_type.value_type, data_type.ordered))
    return cells.combine_chunks()


def _convert_mask(mask: Any) -> Bools:
    return convert_to_numpy(mask.cast(pa.uint8())).view(np.bool_)


def _is_numeric(data_type: Any) -> bool:
    return bool(pa.types.is_integer(data_type) or pa.types.is_floating(data_type))


def _encode_single_characters(cells: Any) -> DictionaryColumn | None:
    """Use one-byte cells as their own codes, which halves the time to read a CSV of digits."""
    offsets = np.frombuffer(cells.buffers()[1], np.int32)[cells.offset :][: len(cells) + 1]
    if cells.null_count or offsets[-1] - offsets[0] != len(cells) or not np.diff(offsets).all():
        return None
    characters = np.frombuffer(cells.buffers()[2], np.uint8, len(cells), offsets[0])
    column = encode_array(characters)
    return DictionaryColumn([bytes([value]).decode() for value in column.values], column.codes)


def _convert_dictionary_array(cells: Any) -> DictionaryColumn:
    dictionary = cells.dictionary
    values: Any
    if _is_numeric(dictionary.type):
        values = convert_to_numpy(dictionary)  # `to_pylist` would change the digits of a float32.
    elif dictionary.type == pa.string() and len(dictionary) > _MAX_EAGER_TEXT_COUNT:
        values = _LazyTexts(dictionary)
    else:
        values = dictionary.to_pylist()
    if dictionary.null_count:
        is_null = find_nulls(dictionary)
        values = [None if is_null[code] else value for code, value in enumerate(values)]
    codes = convert_to_numpy(cells.indices).astype(np.min_scalar_type(len(values)), copy=False)
    return DictionaryColumn(values, codes, cells.type.ordered).mask_nulls(find_nulls(cells))
