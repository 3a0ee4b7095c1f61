"""Opening of possibly compressed files, and translation of read errors."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from bndegree_fast.errors import InputError, TooLargeError

type PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30

_COMPRESSED_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.open, compresslevel=4),
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}


def is_compressed(path: PathLike) -> bool:
    """Return whether the suffix of `path` names a compression format."""
    return Path(path).suffix.lower() in _COMPRESSED_OPENERS


def get_opener(path: PathLike) -> Callable[..., IO[Any]]:
    """Return the `open` function for the compression format that `path` names."""
    opener: Callable[..., IO[Any]] = _COMPRESSED_OPENERS.get(Path(path).suffix.lower(), open)
    return opener


def get_format_suffix(path: PathLike) -> str:
    """Return the suffix that names the file format: ".csv" for "Rows.CSV.gz"."""
    return Path(Path(path).stem if is_compressed(path) else path).suffix.lower()


def _describe_decoding_error(error: UnicodeError) -> str:
    """Format `error` with the text around the invalid bytes."""
    subject = "the file"
    if isinstance(error, UnicodeDecodeError):
        context = error.object[max(error.start - 20, 0) : error.end + 20]
        subject = f"the text near {context.decode(errors='replace')!r}"
    return f"{subject} is in another encoding; save the file as UTF-8"


@contextmanager
def annotate_read_errors(path: PathLike) -> Iterator[None]:
    """Convert read errors in the block to `InputError`, and add `path` to every message."""
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}") from None
    except UnicodeError as error:
        raise InputError(f"{path}: {_describe_decoding_error(error)}, or pass --encoding") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def read_bytes(path: PathLike) -> bytes:
    """Read and decompress a whole file of at most `MAX_FILE_BYTES`."""
    with get_opener(path)(path, "rb") as file:
        content: bytes = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TooLargeError(f"the file exceeds the limit of {MAX_FILE_BYTES >> 30} GiB")
    if not content.removeprefix(codecs.BOM_UTF8).strip():
        raise InputError("the file is empty")
    return content


def decode_text(content: bytes) -> str:
    """Decode `content` as UTF-8 with universal newlines."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeError as error:
        raise InputError(_describe_decoding_error(error)) from None
