"""Reading of tables from files. The suffix selects the format."""

import codecs
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from bndegree.io import suffixes
from bndegree.io.opening import (
    PathLike,
    annotate_read_errors,
    get_format_suffix,
    get_opener,
    is_compressed,
)
from bndegree.model.encoding.blocks import Source
from bndegree.model.encoding.options import ColumnOptions, DeclaredStates
from bndegree.model.encoding.sources import create_source
from bndegree.model.table import Table, encode_source
from bndegree.validation import validate_integer
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.interrupts import raise_on_interrupt
from bndegree_fast.runtime.progress import report_stage

_SEPARATORS_BY_NAME = {"tab": "\t", "\\t": "\t", "space": " "}
_FORMAT_ERRORS = {
    suffixes.NETWORK_SUFFIXES: "a network, not a table; draw rows from it with `sample`",
    suffixes.ARCHIVE_SUFFIXES: "an archive; extract the table first",
    suffixes.UNSUPPORTED_SUFFIXES: "an unsupported format; save the table as CSV or Parquet",
}


def read_table(
    path: PathLike,
    states: DeclaredStates | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    skip: int | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    **options: Unpack[ColumnOptions],
) -> Table:
    r"""Read a table from delimited text, a workbook, Parquet or a .npy file.

    Parameters
    ----------
    path : str or path-like
        A file, a directory of Parquet files, or "-" for text on standard input. Text may be
        compressed as .gz, .bz2, .xz or .zst.
    states : mapping, optional
        All states of each listed column, in order, whether or not they occur.
    header : bool, optional
        Whether the first row holds the column names. Detected by default.
    separator : str, optional
        One character, "tab" or "space". Detected by default.
    skip : int, optional
        The number of lines above the table. Detected by default.
    encoding : str, default "utf-8"
    sheet : str, optional
        The name of a workbook's sheet. The default is the first visible one with data.
    **options
        `columns`, `drop`, `counts`, `missing`, `missing_values`, `discrete` and `bins`, as for
        `as_table`.

    Returns
    -------
    Table
        Its `assumptions` list everything that was detected. A large table stays on disk.

    Raises
    ------
    InputError
        If the file is unreadable, malformed or ambiguous, or a column is not discrete.

    Examples
    --------
    >>> from pathlib import Path
    >>> import bndegree as bn
    >>> _ = Path("survey.csv").write_text("smokes,coughs,n\nyes,yes,60\nyes,no,40\nno,no,190\n")
    >>> table = bn.read_table("survey.csv", counts="n")
    >>> table, table.assumptions
    (Table(290 rows, 2 variables), ('Detected a header in line 1.',))
    """
    separator, encoding = _validate_separator(separator), _validate_encoding(encoding)
    skip = None if skip is None else validate_integer("skip", skip)
    suffix = get_format_suffix(path)
    if sheet is not None and suffix not in suffixes.WORKBOOK_SUFFIXES:
        raise InputError(f"sheet applies only to a workbook, got sheet={sheet!r} for {path}")
    with (
        annotate_read_errors("standard input" if path == "-" else path),
        report_stage("reading"),
        _buffer_pipe(path) as file_path,
    ):
        if suffix in suffixes.PARQUET_SUFFIXES or file_path.is_dir():
            from bndegree.io.parquet import create_parquet_source

            source = create_parquet_source(file_path)
        elif suffix in suffixes.WORKBOOK_SUFFIXES:
            from bndegree.io.workbooks import create_workbook_source

            source = create_workbook_source(file_path, sheet, header, skip)
        elif suffix == ".npy":
            source = _create_npy_source(file_path)
        else:
            from bndegree.io.text_tables import create_text_source

            for format_suffixes, description in _FORMAT_ERRORS.items():
                if suffix in format_suffixes:
                    raise InputError(f"the suffix {suffix} denotes {description}")
            source = create_text_source(file_path, separator, header, skip, encoding)
        return encode_source(source, states, options)


def _validate_separator(separator: str | None) -> str | None:
    if separator is None:
        return None
    character = _SEPARATORS_BY_NAME.get(separator, separator)
    if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
        raise InputError(f"separator must be one character, tab or space, got {separator!r}")
    return character


def _validate_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f"encoding must be a codec such as utf-8, utf-16 or cp1252, got {encoding!r}"
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


@contextmanager
def _buffer_pipe(path: PathLike) -> Iterator[Path]:
    """Yield `path`, or a temporary copy if it is a pipe, since a source is read more than once."""
    if path != "-" and (Path(path).is_file() or Path(path).is_dir()):
        yield Path(path)
        return
    with raise_on_interrupt(), tempfile.TemporaryDirectory() as directory:
        copy_path = Path(directory, Path(path).name)
        with (
            nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as pipe,
            copy_path.open("wb") as file,
        ):
            shutil.copyfileobj(pipe, file)
        yield copy_path


def _create_npy_source(path: Path) -> Source:
    try:
        if is_compressed(path):
            with get_opener(path)(path, "rb") as file:
                cells = np.lib.format.read_array(file)
        else:
            cells = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except Exception as error:  # numpy parses the header as Python, which can fail in many ways.
        raise InputError(f"the file is not a .npy array of numbers or text ({error})") from None
    return replace(create_source(cells), is_file=True)
