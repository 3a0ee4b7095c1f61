import csv

import pandas as pd
import pytest

import bndegree as bn
from bndegree.io.writing import write_bytes, write_text


@pytest.mark.parametrize(
    ("failure", "expected_error"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), bn.InputError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, expected_error):
    def iter_chunks():
        yield b"new" * 100_000
        raise failure

    path = tmp_path / "kept.csv"
    path.write_text("old")
    with pytest.raises(expected_error):
        write_bytes(path, iter_chunks())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_write_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    write_text(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@pytest.mark.parametrize(
    ("name", "message"), [("absent/net.bif", "does not exist"), ("net.docx", "must be one of")]
)
def test_unwritable_network_path_raises_with_the_cause(tmp_path, name, message):
    with pytest.raises(bn.InputError, match=message):
        bn.Network({"A": []}, {"A": [[1]]}).write(tmp_path / name)


@pytest.mark.parametrize(
    "name", ["s.xlsx", "s.ods", "s.json", "s.feather", "s.csv.zip", "s.bif", "s.parquet.gz"]
)
def test_table_is_never_written_under_the_suffix_of_another_format(tmp_path, name):
    with pytest.raises(bn.InputError, match=f"cannot write .*{name}"):
        bn.as_table([[0], [1]]).write(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_formulas_are_written_as_text_and_read_back(tmp_path, suffix, separator):
    states = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=1+1", "'plain", "-1", "-"]
    table = bn.as_table({"=name": states * 3, "B": ["x", "y", "y"] * 8})
    table.write(path := tmp_path / f"rows{suffix}")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file, delimiter=separator) for cell in row}
    assert {cell for cell in cells if cell[0] in "=+-@"} == {"-1", "-"}
    assert bn.read_table(path).to_arrow() == table.to_arrow()
    network = bn.fit(table, {})
    frame = pd.read_csv(path, sep=separator, names=table.variables, skiprows=1)
    frame = frame[~frame["=name"].str.endswith("1+1")]
    assert network.log_likelihood(frame) == pytest.approx(
        network.log_likelihood(frame.replace(r"^'([+@-])", r"\1", regex=True))
    )


def test_csv_of_the_first_release_keeps_its_apostrophes_and_asterisks(tmp_path):
    (tmp_path / "rows.csv").write_text('"a b",B\n' + "=1+1,*\n'=1+1,x\n" * 9)
    assert bn.read_table(tmp_path / "rows.csv").states == {
        "a b": ("'=1+1", "=1+1"),
        "B": ("*", "x"),
    }
    (tmp_path / "rows.csv").write_text('"# cars",B\n' + "0,1\n1,0\n" * 9)
    assert bn.read_table(tmp_path / "rows.csv").variables == ("# cars", "B")
