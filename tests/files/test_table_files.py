import bz2
import gzip
import io
import lzma
import sys
from compression import zstd

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree as bn
from bndegree.io import text_tables
from tests.files.strategies import SPECIAL_NAMES, draw_corrupted_bytes, draw_network

NAMES = ["Smoking", "M. Work", "dose"]
ROWS = [
    [["yes", "no"][i % 2], ["None", "größer", "<140"][i % 3], "0123"[i % 5 % 4]] for i in range(60)
]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
CLEAN = ",".join(NAMES) + "\n" + BODY
LINES = CLEAN.splitlines()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")

    def read_content(content, name="rows.csv", **options):
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return bn.read_table(directory / name, **options)

    return read_content


def decode_rows(table):
    states = list(table.states.values())
    return [[states[index][code] for index, code in enumerate(row)] for row in table.to_numpy()]


def edit_lines(edit_line):
    return "".join(edit_line(index, line) + "\n" for index, line in enumerate(LINES))


def replace_line(line_number, text):
    return edit_lines(lambda index, line: text if index + 1 == line_number else line)


LAYOUT_VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("M. Work", '"M. Work"').replace(",", " "),
    "aligned": edit_lines(lambda _, line: "".join(f'"{c}"'.rjust(12) for c in line.split(","))),
    "spaces around bars": CLEAN.replace(",", " | "),
    "spaces around quotes": edit_lines(lambda _, line: '"' + line.replace(",", '" , "') + '"'),
    "title above spaces": "Survey of the year 2024\n"
    + CLEAN.replace("M. Work", '"M. Work"').replace(",", " "),
    "long_text title above semicolons": "# Source: a, b and c\n" * 12 + CLEAN.replace(",", ";"),
    "spaces after commas": CLEAN.replace(",", " , "),
    "spaces before quotes": edit_lines(lambda _, line: '"' + line.replace(",", '", "') + '"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last_line line end": CLEAN.rstrip(),
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n\n"),
    "lines of spaces": edit_lines(lambda index, line: line + "\n  " * (index % 9 == 8)),
    "blank rows": ",,\n" + edit_lines(lambda index, line: line + '\n, ,""' * (index % 9 == 0)),
    "title": "Survey of 2024\n" + CLEAN,
    "title with a comma": "Survey, wave 2\n\n" + CLEAN,
    "title as wide as the table": "Survey, wave 2, final\n\n" + CLEAN,
    "padded title": "Survey,,\nBy,Ada,\n,,\n" + CLEAN,
    "title of two lines in one cell": '"Survey\nof 2024",,\n' + CLEAN,
    "line that names the separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "separator after each line": CLEAN.replace("\n", ",\n"),
    "separator after each row": LINES[0] + "\n" + BODY.replace("\n", ",\n"),
    "empty first column": edit_lines(lambda _, line: "," + line),
    "floats": edit_lines(lambda index, line: line + ".0" * (index % 2)),
    "decomposed accents": CLEAN.replace("ö", "o\u0308", 3),
}


@pytest.mark.parametrize("variant", LAYOUT_VARIANTS)
def test_layout_variant_gives_the_clean_table(read, variant):
    table = read(LAYOUT_VARIANTS[variant])
    assert (list(table.variables), decode_rows(table)) == (NAMES, ROWS)
    notes = " ".join(table.assumptions)
    assert "Detected a header" in notes
    assert ("as a title" in notes) == ("title" in variant or "names the separator" in variant)


@pytest.mark.parametrize(
    ("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma), (".zst", zstd)]
)
def test_compressed_file_is_read(read, suffix, module):
    assert decode_rows(read(module.compress(CLEAN.encode()), f"rows.csv{suffix}")) == ROWS


def test_standard_input_is_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert decode_rows(bn.read_table("-")) == ROWS


def test_a_name_with_wildcards_and_quotes_is_one_file(read):
    read(BODY, "it's 1.csv")
    assert decode_rows(read(CLEAN, "it's [1]*.csv")) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encoding_must_be_specified(read, encoding):
    with pytest.raises(bn.InputError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert decode_rows(read(CLEAN.encode(encoding), encoding=encoding)) == ROWS


@pytest.mark.parametrize("corner", [",", ""], ids=["pandas", "R"])
def test_unnamed_row_labels_are_omitted_with_a_note(read, corner):
    table = read(edit_lines(lambda index, line: (f"{index}," if index else corner) + line))
    assert (list(table.variables), decode_rows(table)) == (NAMES, ROWS)
    assert "left out" in table.assumptions[0]


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        (BODY, ("X0", "X1", "X2"), 60),
        ("A title\n" + BODY, ("X0", "X1", "X2"), 60),
        ("no,no\nyes,no\nno,yes\n", ("X0", "X1"), 3),
        ("a,x\nb,y\n" * 6, ("X0", "X1"), 12),
        ("A,B\nyes,no\nno,yes\n", ("A", "B"), 2),
        ("A,B\n0,1\n", ("A", "B"), 1),
        ("A\n0\n0\n1\n", ("A",), 3),
        ("risk\n" + "low\nvery high\n" * 9, ("risk",), 18),
        ("risk\n" + "low risk\nhigh risk\n" * 9, ("risk",), 18),
        ("0,1,2\n" + "0,0,1\n1,1,0\n" * 9, ("0", "1", "2"), 18),
        ("2019,2020\n" + "0,1\n1,0\n" * 9, ("2019", "2020"), 18),
        ("A;B\n" + "0,5;1,5\n1,5;0,5\n" * 9, ("A", "B"), 18),
    ],
)
def test_header_is_detected_from_the_values(read, text, names, row_count):
    table = read(text)
    assert (table.variables, table.rows) == (names, row_count)


@pytest.mark.parametrize(
    "text",
    [
        "smoker,drinker,sex\n" + "smoker,drinker,m\nnon,non,f\n" * 9,
        "0,1,2\n" + "0,1,2\n1,2,0\n2,0,1\n" * 9,
        "0,1\n" + "0,0\n0,1\n1,1\n" * 9,
        "0,2,5\n" + "0,1,2\n1,2,0\n2,0,1\n" * 9,
        "smoker,sex\n" + "smoker,m\nnon,f\n" * 9,
        "red,small\nblue,big\ngreen,huge\n",
        "0,1\n1,0\n",
    ],
)
def test_ambiguous_header_must_be_specified(read, text):
    with pytest.raises(bn.InputError, match="--header or --no-header"):
        read(text)
    assert read(text, header=False).rows == read(text, header=True).rows + 1 == text.count("\n")


def test_ambiguous_separator_must_be_specified(read):
    text = "0,5;1,5\n1,5;0,5\n" * 9
    with pytest.raises(bn.InputError, match="--separator"):
        read(text)
    assert read(text, separator=";").states["X0"] == ("0,5", "1,5")


def test_skip_omits_a_title_that_looks_like_a_row(read):
    assert decode_rows(read("a,b,c\n" + CLEAN, skip=1)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\n,,\n", "empty"),
        (LINES[0], "no rows"),
        (replace_line(1, "Smoking,dose"), "line 1 has 2 cells"),
        (replace_line(2, "yes,None,0,0"), "line 2 has 4 cells"),
        (replace_line(40, "yes,None"), "line 40 has 2 cells"),
        ("Title\n\n" + replace_line(40, "yes,None,0,0"), "line 42 has 4 cells"),
        (
            edit_lines(lambda index, line: {9: '"yes,None,0', 20: '"no",None,0'}.get(index, line)),
            "line 10 has a quote that is not closed",
        ),
        ("A B C\n" + "0 1 1\n1 0\n1 1 0 0\n" * 9, "most lines contain ' '"),
        ("A;B;C\n" + "0;1;1\n1;0\n1;1;0;0\n" * 9, "most lines contain ';'"),
        ("yes,None\n" + BODY, "line 1 has 2 cells"),
        (replace_line(40, 'yes,None,"0'), "line 40 has a quote that is not closed"),
        (replace_line(40, '"yes,None,0'), "line 40 has a quote that is not closed"),
        (replace_line(1, "A,B,A"), "more than one column is named 'A'"),
        ("Title\nA\n" + "x\ny\n" * 20, "line 2 differ.*--skip"),
        ("dose\n" + "1,5\n2,5\n" * 9, "line 1 could be a title"),
        (CLEAN + BODY * 50 + "\0\0,None,0\n", "NUL characters"),
        (CLEAN + CLEAN, "line 62 differ from the other rows"),
        ("a,b,c\n" + CLEAN, "line 2 differ from the other rows"),
        (CLEAN + "Total,None,0\n", r"'Total' \(line 62\).*totals"),
        (replace_line(9, "Yes,None,0"), r"'Yes' \(line 9\).*typo for 'yes'"),
        (
            "\n" + replace_line(9, "yes,NA,?"),
            "2 cells are missing.*'NA' in line 10, column 'M. Work'",
        ),
        (edit_lines(lambda index, line: line + ("," if index else ",note")), "--drop note"),
        (
            edit_lines(lambda index, line: f"{line},{index or 'id'}"),
            "'id' .*identifiers.*--drop id",
        ),
        (
            edit_lines(lambda index, line: f"{line},{index % 29 / 7 if index else 'kg'}"),
            "'kg'.*continuous",
        ),
    ],
)
def test_invalid_file_raises_with_the_cause_and_the_line(read, text, message):
    with pytest.raises(bn.InputError, match=f"rows.csv: .*{message}"):
        read(text)


def test_later_chunks_are_validated_like_the_first(read, monkeypatch):
    monkeypatch.setattr(text_tables, "_CHUNK_LENGTH_RANGE", (4096, 4096))
    long_text = CLEAN + BODY * 50
    table = read(long_text + " \n" + "a new state,None,0\n" * 2)
    assert decode_rows(table) == ROWS * 51 + [["a new state", "None", "0"]] * 2
    for last_line, message in [
        ("yes", "has 1 cell"),
        ("yes,,0", ", column"),
        ('no,None,"0\n', "quote"),
    ]:
        with pytest.raises(bn.InputError, match=f"line 3062.*{message}"):
            read(long_text + last_line)
    with pytest.raises(bn.InputError, match="line 3062 has a value in column 4"):
        read(long_text.replace("\n", ",\n") + "yes,None,0,1")


def test_line_above_the_length_limit_is_rejected(read):
    with pytest.raises(bn.TooLargeError, match="a line exceeds the limit"):
        read("a" * (text_tables.MAX_LINE_LENGTH + 1))


def test_non_table_input_raises_with_its_name(read, tmp_path):
    for name, message in [
        ("a.xlsx", "workbook"),
        ("a.sav", "as CSV"),
        ("a.parquet", "Parquet"),
        ("a.npy", "npy"),
    ]:
        with pytest.raises(bn.InputError, match=f"{name}: .*{message}"):
            read(CLEAN, name)
    for path, message in [(tmp_path / "absent.csv", "No such file"), (tmp_path, "directory")]:
        with pytest.raises(bn.InputError, match=message):
            bn.read_table(path)


def test_an_array_of_python_objects_is_never_unpickled(tmp_path):
    np.save(tmp_path / "rows.npy", np.array(ROWS, dtype=object))
    with pytest.raises(bn.InputError, match="numbers or text"):
        bn.read_table(tmp_path / "rows.npy")


def test_parquet_from_a_filtered_frame_leaves_its_index_out(tmp_path):
    pd.DataFrame(ROWS, columns=NAMES).iloc[[5, 1, 2]].to_parquet(tmp_path / "rows.parquet")
    assert decode_rows(bn.read_table(tmp_path / "rows.parquet")) == [ROWS[5], ROWS[1], ROWS[2]]


@pytest.mark.parametrize("suffix", [".csv", ".tsv.gz", ".parquet"])
@given(
    network=draw_network(
        st.sampled_from([*SPECIAL_NAMES, "=A1", "'=A1", "a\r\nb", "a\nb", "NA", "1.0"])
    ),
    row_count=st.integers(1, 70),
)
def test_save_then_load_is_the_identity(tmp_path_factory, suffix, network, row_count):
    path, table = tmp_path_factory.getbasetemp() / f"sampled{suffix}", network.sample(row_count)
    table.write(path)
    reloaded = bn.read_table(path, network.states, header=True)
    assert (reloaded.variables, reloaded.states) == (table.variables, table.states)
    assert decode_rows(reloaded) == decode_rows(table)


def test_sampled_rows_match_their_network_in_any_state_order(tmp_path):
    network = bn.Network({"A": []}, {"A": [[0.2, 0.8]]}, {"A": ["yes", "no"]})
    sample = network.sample(100)
    sample.write(tmp_path / "rows.csv")
    table = bn.read_table(tmp_path / "rows.csv")
    assert table.states == {"A": ("no", "yes")}
    assert network.log_likelihood(table) == network.log_likelihood(sample)


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".parquet", ".npy"])
@given(data=st.data())
def test_corrupted_file_raises_with_its_name_or_is_a_valid_table(
    read, tmp_path_factory, suffix, data
):
    valid_path = tmp_path_factory.getbasetemp() / f"valid_path{suffix}"
    if not valid_path.exists():
        read(CLEAN).write(valid_path)
    try:
        outcome = read(data.draw(draw_corrupted_bytes(valid_path.read_bytes())), f"damaged{suffix}")
    except bn.InputError as error:
        outcome = str(error)
    assert (
        "damaged" in outcome
        if isinstance(outcome, str)
        else len(decode_rows(outcome)) == outcome.rows
    )


@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "alarm_10000.csv": (10000, 37),
        "college-plans.discrete.txt": (10318, 5),
        "coronary.csv": (1841, 6),
        "discrete_5000.csv": (5000, 6),
        "insurance_20000.csv": (20000, 27),
        "nltcs.csv": (21574, 16),
        "plants.csv": (23215, 69),
        "titanic_discrete.csv": (889, 7),
    }.items(),
)
def test_public_table_has_the_expected_shape(public_data, name, shape):
    table = bn.read_table(public_data / "tables" / name)
    assert table.to_numpy().shape == shape
    assert all(note.startswith("Detected") for note in table.assumptions)
    assert "insurance" not in name or "None" in table.states["ThisCarDam"]


def test_house_votes_need_the_missing_option(public_data):
    path = public_data / "tables" / "house-votes-84.data"
    with pytest.raises(bn.InputError, match="392 cells are missing"):
        bn.read_table(path)
    assert [bn.read_table(path, missing=policy).rows for policy in ("drop", "state")] == [232, 435]


def test_ragged_row_in_a_public_table_is_located(public_data, read):
    lines = (public_data / "tables" / "coronary.csv").read_text().splitlines()
    lines[999] += ",no"
    with pytest.raises(bn.InputError, match="line 1000 has 7 cells"):
        read("\n".join(lines))


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("comment", ["", "Three random bits\n"])
@pytest.mark.parametrize("number_format", ["%d", "%.18e"])
def test_savetxt_header_gives_the_names(tmp_path, separator, comment, number_format):
    bits = np.random.default_rng(0).integers(2, size=(200, 3))
    header = comment + separator.join("ABC")
    np.savetxt(tmp_path / "rows.txt", bits, number_format, separator, header=header)
    table = bn.read_table(tmp_path / "rows.txt")
    assert (table.variables, table.to_numpy().tolist()) == (("A", "B", "C"), bits.tolist())


def test_xor_with_a_comment_header_is_rejected(read):
    table = read("# A B C\n" + "0 0 0\n0 1 1\n1 0 1\n1 1 0\n" * 50, "rows.txt")
    assert bn.degree_test(table, 1).verdict == "reject"


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_output_of_write_table_in_r_is_read(read, separator):
    rows = (
        f'"{i}" "{["yes", "no"][i % 2]}" {["TRUE", "FALSE"][i % 3 % 2]}\n' for i in range(1, 41)
    )
    table = read(('"a" "b"\n' + "".join(rows)).replace(" ", separator), "rows.txt")
    assert (table.rows, table.states) == (40, {"a": ("no", "yes"), "b": ("FALSE", "TRUE")})


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
def test_short_file_with_a_title_is_split(read, separator):
    table = read("Results\n" + "A,B\n0,1\n1,0\n1,1\n".replace(",", separator))
    assert (table.variables, table.rows) == (("A", "B"), 3)


def test_every_guess_is_an_assumption(read):
    assert read("Title\n" + BODY.replace(",", ";")).assumptions == (
        "Detected ';' as the separator.",
        "Skipped the text above line 2 as a title.",
        "Detected no header, so line 2 is data and the columns are X0, X1, …",
    )
    assert "one column" in read("A:B\n" + "0:1\n1:0\n" * 9).assumptions[0]
    assert read(CLEAN, header=True).assumptions == ()


def test_pandas_index_settles_a_numbered_header(read):
    table = read(pd.DataFrame([[0, 1, 2], [1, 2, 0], [2, 0, 1]] * 9).to_csv())
    assert (table.variables, table.rows) == (("0", "1", "2"), 27)


def test_rows_of_empty_cells_are_observations_if_empty_cells_are_a_state(read):
    cells = ["yes", "", "no"]
    text = "a,b\n" + "".join(f"{a},{b}\n" for a in cells for b in cells) * 100
    table = read(text, missing="state")
    assert table.rows == 900
    assert bn.degree_test(table, 0).verdict != "reject"
    assert read("a\n" + 'yes\n""\n\nno\n' * 9, missing="state").rows == 36
    with pytest.raises(bn.InputError, match=r"last 5 rows, from line 902.*padding or observations"):
        read(text.replace("\n,\n", "\n\n") + ",\n" * 5, missing="state")


def test_skipped_blank_rows_are_reported(read):
    table = read(CLEAN + "?,None,0\n,,\n" * 2, missing="state")
    assert table.rows == 62
    assert "Skipped 2 rows with every cell empty; the first is line 63." in table.assumptions


@pytest.mark.parametrize("chunk_length", range(1, 24))
def test_quoted_line_ends_survive_every_chunk_boundary(read, monkeypatch, chunk_length):
    monkeypatch.setattr(text_tables, "_CHUNK_LENGTH_RANGE", (chunk_length, chunk_length))
    text = "A,B\r\n" + '"x\r\ny",5" disk\r\nz, "a\n""b"",\rc"\r\n' * 6
    assert decode_rows(read(text, header=True)) == [["x\r\ny", '5" disk'], ["z", 'a\n"b",\rc']] * 6
    with pytest.raises(bn.InputError, match="line 32 has 1 cell"):
        read(text + "z\r\n", header=True)


def test_quoted_crlf_is_one_state_in_a_file_of_several_default_chunks(read):
    """The CR is the last byte of the first 4 MiB."""
    row, prefix = '"' + "x" * 120 + '\r\ny",0\n', "A,B\n"
    padding = (2**22 - len(prefix) - row.index("\r") - 1) % len(row)
    text = prefix + "\n" * padding + row * (2**22 // len(row) + 9)
    assert text[2**22 - 1] == "\r"
    assert len(read(text, header=True).states["A"]) == 1


def test_stray_quotes_that_pair_up_are_reported(read):
    text = edit_lines(lambda index, line: '",None,0' if index in (9, 12) else line)
    assert "line 10 onto later lines" in " ".join(read(text).assumptions)
