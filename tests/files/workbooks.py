"""A minimal .xlsx writer, so that tests and benchmarks need no spreadsheet library."""

import zipfile
from html import escape

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONSHIP = f"{_SCHEMAS}/officeDocument/2006/relationships"


def _format_cell(value):
    if value is None:
        return "<c/>"
    if isinstance(value, str):
        text = escape(value).replace("\r", "&#13;")
        return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    return f'<c t="b"><v>{value:d}</v></c>' if isinstance(value, bool) else f"<c><v>{value}</v></c>"


def _format_relationships(targets, target_type):
    entries = "".join(
        f'<Relationship Id="r{index}" Type="{_RELATIONSHIP}/{target_type}" Target="{target}"/>'
        for index, target in enumerate(targets)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{entries}</Relationships>'


def write_workbook(path, rows_by_sheet):
    sheet_paths = [f"worksheets/sheet{index}.xml" for index in range(len(rows_by_sheet))]
    sheets = "".join(
        f'<sheet name="{name}" sheetId="{index + 1}" r:id="r{index}"/>'
        for index, name in enumerate(rows_by_sheet)
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "_rels/.rels", _format_relationships(["xl/workbook.xml"], "officeDocument")
        )
        archive.writestr(
            "xl/_rels/workbook.xml.rels", _format_relationships(sheet_paths, "worksheet")
        )
        workbook = f'<workbook xmlns:r="{_RELATIONSHIP}"><sheets>{sheets}</sheets></workbook>'
        archive.writestr("xl/workbook.xml", workbook)
        for sheet_path, rows in zip(sheet_paths, rows_by_sheet.values(), strict=True):
            cells = "".join(f"<row>{''.join(map(_format_cell, row))}</row>" for row in rows)
            archive.writestr(
                f"xl/{sheet_path}", f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
            )
