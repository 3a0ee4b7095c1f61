from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bndegree as bn
from tests.files.workbooks import write_workbook

HEADER = ["answer", "dose", "flag"]
ROWS = [[["yes", "no"][index % 2], index % 3, index % 5 == 0] for index in range(30)]
FRAME = pd.DataFrame(ROWS, columns=HEADER)


def list_sorted_rows(table):
    return sorted(zip(*table.to_arrow(typed=True).select(HEADER).to_pydict().values(), strict=True))


def test_sheet_with_a_title_and_margins_gives_the_clean_table(tmp_path):
    rows = [["Survey of 2024"], [], *([None, *row] for row in [HEADER, *ROWS[:9], [], *ROWS[9:]])]
    write_workbook(
        path := tmp_path / "book.xlsx", {"Empty": [], "Data": rows, "Other": [["A"], [1], [2]]}
    )
    table = bn.read_table(path)
    assert table.to_arrow(typed=True) == bn.as_table(FRAME).to_arrow(typed=True)
    assert table.assumptions == (
        "Skipped 1 row with every cell empty; the first is row 13.",
        "Read the sheet 'Data'; select one of 'Empty', 'Other' with --sheet.",
        "Skipped the text above row 3 as a title.",
        "Detected a header in row 3.",
    )
    assert bn.read_table(path, sheet="Other").states == {"A": ("1", "2")}


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "empty"),
        ([HEADER, *ROWS], {"sheet": "Tab"}, "'Tab' is not a sheet; expected one of 'Data'"),
        ([HEADER, *ROWS, ["no", None, True]], {}, "an empty cell in row 32, column 'dose'"),
        ([HEADER, *ROWS * 70, [*ROWS[0], "x"]], {}, "row 2102 has a value in column 4"),
    ],
)
def test_invalid_sheet_raises_with_the_cause(tmp_path, rows, options, message):
    write_workbook(tmp_path / "book.xlsx", {"Data": rows})
    with pytest.raises(bn.InputError, match=message):
        bn.read_table(tmp_path / "book.xlsx", **options)


@pytest.mark.parametrize("partition_columns", [["answer"], ["dose", "flag"], HEADER[:2]])
def test_partition_directories_are_columns(tmp_path, partition_columns):
    pq.write_to_dataset(pa.table(FRAME), tmp_path, partition_columns)
    (tmp_path / "_SUCCESS").touch()
    table = bn.read_table(tmp_path)
    assert list_sorted_rows(table) == sorted(map(tuple, ROWS))
    assert (table.states["flag"], table.assumptions) == (("False", "True"), ())
    assert bn.read_table(tmp_path, columns=partition_columns[:1]).rows == 30


def test_files_of_a_directory_may_differ_in_types_but_not_in_columns(tmp_path):
    FRAME[:10].to_parquet(tmp_path / "a.parquet")
    FRAME[10:].astype({"dose": "float32"})[HEADER[::-1]].to_parquet(tmp_path / "part-1")
    (tmp_path / "README.txt").write_text("Notes")
    table = bn.read_table(tmp_path)
    assert list_sorted_rows(table) == sorted(map(tuple, ROWS))
    assert "'README.txt'" in table.assumptions[0]
    FRAME.assign(extra=1).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(bn.InputError, match=r"b\.parquet and a\.parquet differ in 'extra'"):
        bn.read_table(tmp_path)


def test_directory_that_may_hold_deleted_rows_is_rejected(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(bn.InputError, match="deleted rows"):
        bn.read_table(tmp_path)


@pytest.mark.parametrize("is_ordered", [False, True])
def test_row_groups_may_have_different_narrow_dictionaries(tmp_path, is_ordered):
    states = [f"state {index:03}" for index in range(200)]
    codes = pa.array([*range(100)] * 3, pa.int8())
    chunks = [
        pa.DictionaryArray.from_arrays(codes, part, ordered=is_ordered)
        for part in (states[:100], states[100:])
    ]
    table = pa.table({"A": pa.chunked_array(chunks)})
    pq.write_table(table, tmp_path / "rows.parquet", row_group_size=300)
    for actual in (bn.read_table(tmp_path / "rows.parquet"), bn.as_table(table)):
        assert actual.to_arrow()["A"].to_pylist() == table["A"].to_pylist()


def test_small_files_are_merged_without_shifting_rows_or_partitions(tmp_path):
    frame = FRAME.assign(key=range(30), answer=FRAME.answer.where(FRAME.index != 17))
    pq.write_to_dataset(pa.table(frame), tmp_path, ["key"])
    table = bn.read_table(tmp_path, missing="state", discrete=["key"])
    actual = table.to_arrow().to_pandas().astype({"key": int}).sort_values("key")
    assert actual.answer.tolist() == frame.answer.fillna("missing").tolist()
    row_number = sorted(map(str, range(30))).index("17") + 1
    with pytest.raises(bn.InputError, match=f"in row {row_number}, column 'answer'"):
        bn.read_table(tmp_path, discrete=["key"])


@pytest.mark.parametrize("name", ["survey.ods", "survey.xls"])
def test_workbooks_saved_by_libreoffice_give_the_values_of_their_cells(name):
    """Each has a title, dates, Booleans, the formula =1/4, and one division by zero."""
    shares = [None if index == 7 else 0.25 if index % 7 < 3 else 2.5 for index in range(30)]
    frame = FRAME.replace("no", "nö").assign(
        day=pd.to_datetime([f"2024-01-0{1 + index % 4}" for index in range(30)]), share=shares
    )
    actual = bn.read_table(Path(__file__).parent / "libreoffice" / name, missing="state")
    assert actual.to_arrow() == bn.as_table(frame, missing="state").to_arrow()
