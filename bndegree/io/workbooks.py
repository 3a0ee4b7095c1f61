"""Sources for Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bndegree.formatting import format_names
from bndegree.io.layout import MAX_HEAD_ROW_COUNT, Record, detect_layout
from bndegree.io.opening import read_bytes
from bndegree.model.encoding.background import call_interruptibly
from bndegree.model.encoding.blocks import Block, Source, encode_objects
from bndegree.model.labels import format_value
from bndegree.model.names import build_index, get_index
from bndegree_fast.errors import InputError

_MAX_EXACT_INTEGER = 2**53


def create_workbook_source(
    path: Path, sheet: str | None, header: bool | None, skip: int | None
) -> Source:
    """Load one sheet of the workbook at `path`, with the arguments of `read_table`."""
    rows, notes = call_interruptibly(partial(_read_sheet, path, sheet))
    texts = ([format_value(cell).strip() for cell in row] for row in rows[skip or 0 :])
    records = (
        Record(cells, number, number)
        for number, cells in enumerate(texts, (skip or 0) + 1)
        if any(cells)
    )
    layout = detect_layout(list(islice(records, MAX_HEAD_ROW_COUNT)), header, skip, None)
    body, first_row_number = rows[layout.skipped_line_count :], layout.skipped_line_count + 1
    is_blank = np.array([all(map(_is_blank, row)) for row in body], np.bool_)
    for column_index in layout.empty_indices:
        for number, row in enumerate(body, first_row_number):
            if not _is_blank(row[column_index]):
                raise InputError(
                    f"row {number} has a value in column {column_index + 1}, which has no name "
                    "and is empty above"
                )
    sheet_indices = list(layout.names)

    def iter_blocks(column_indices: Sequence[int]) -> Iterator[Block]:
        columns = [
            encode_objects([_narrow_number(row[sheet_indices[index]]) for row in body])
            for index in column_indices
        ]
        yield Block(columns, first_row_number + np.arange(len(body)), is_blank)

    return Source(list(layout.names.values()), iter_blocks, (*notes, *layout.notes), is_file=True)


def _read_sheet(path: Path, sheet: str | None) -> tuple[list[list[Any]], list[str]]:
    """Return the rows of `sheet`, or of the first visible one with data, and a note on that."""
    content = io.BytesIO(read_bytes(path))
    try:
        with CalamineWorkbook.from_filelike(content) as workbook:
            if sheet is not None:
                names = workbook.sheet_names
                candidates = [names[get_index(sheet, build_index(names), "sheet")]]
            else:
                candidates = [
                    metadata.name
                    for metadata in workbook.sheets_metadata
                    if metadata.typ == SheetTypeEnum.WorkSheet
                    and metadata.visible == SheetVisibleEnum.Visible
                ]
            for name in candidates:
                worksheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if rows := worksheet.to_python(skip_empty_area=False):
                    others = format_names(other for other in candidates if other != name)
                    note = f"Read the sheet {name!r}; select one of {others} with --sheet."
                    return rows, [note] if others else []
    except CalamineError as error:
        raise InputError(f"the file is not a valid workbook ({str(error)[:200]})") from None
    return [], []


def _is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _narrow_number(cell: Any) -> Any:
    """Convert an integral float to an int, since a workbook stores every number as a float."""
    is_integral = type(cell) is float and cell.is_integer() and abs(cell) < _MAX_EXACT_INTEGER
    return int(cell) if is_integral else cell
