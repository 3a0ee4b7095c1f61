import datetime
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import bndegree as bn
from bndegree.model.encoding.arrow import encode_arrow_array

COLUMNS = {
    "word": ["yes", "None", "yes", "no"],
    "letter": ["b", "a", "a", "b"],
    "number": [10, -2, 10, 3000],
    "float": [1.0, 0.5, 2.0, 1.0],
    "flag": [True, False, False, True],
}
FRAMES = {
    "mapping": dict,
    "pandas": pd.DataFrame,
    "pandas categories": lambda columns: pd.DataFrame(columns).astype("category"),
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "mapping of series": lambda columns: {name: pl.Series(columns[name]) for name in columns},
    "polars": pl.DataFrame,
    "polars lazy": pl.LazyFrame,
    "polars categories": lambda c: pl.DataFrame(c).cast({pl.String: pl.Categorical}),
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
    "arrow slice": lambda c: pa.table({name: c[name][1:] + c[name] for name in c}).slice(3),
    "arrow chunks": lambda c: pa.concat_tables([pa.table(c)[:1], pa.table(c)[1:]]),
}


@pytest.mark.parametrize("frame_type", FRAMES)
def test_every_kind_of_frame_gives_the_same_table(frame_type):
    table = bn.as_table(FRAMES[frame_type](COLUMNS))
    assert table.states == {
        "word": ("no", "None", "yes"),
        "letter": ("a", "b"),
        "number": ("-2", "10", "3000"),
        "float": ("0.5", "1", "2"),
        "flag": ("False", "True"),
    }
    expected = [[2, 1, 1, 1, 1], [1, 0, 0, 0, 0], [2, 0, 1, 2, 0], [0, 1, 2, 1, 1]]
    assert table.to_numpy().tolist() == expected


@pytest.mark.parametrize("frame_type", FRAMES)
def test_nulls_of_every_type_are_missing(frame_type):
    frame = FRAMES[frame_type](
        {name: [*cells[:2], None, cells[3]] for name, cells in COLUMNS.items()}
    )
    with pytest.raises(bn.InputError, match=r"5 cells are missing.* in row 3, column 'word'"):
        bn.as_table(frame)
    dropped, kept = bn.as_table(frame, missing="drop"), bn.as_table(frame, missing="state")
    assert (dropped.rows, dropped.states["number"]) == (3, ("-2", "10", "3000"))
    assert "Dropped 1 of 4 rows" in dropped.assumptions[0]
    assert (kept.rows, kept.states["flag"]) == (4, ("False", "True", "missing"))
    assert kept.assumptions[0] in bn.degree_test(kept, 1).to_dict()["assumptions"]


@given(
    st.sampled_from(["i1", "u1", "i8", "u8", ">i4"]).flatmap(
        lambda dtype: arrays(dtype, st.tuples(st.integers(1, 9), st.integers(1, 3)))
    )
)
def test_array_codes_equal_those_of_numpy_unique(cells):
    table = bn.as_table(cells)
    for column, states, codes in zip(cells.T, table.states.values(), table.to_numpy().T):  # noqa: B905
        values, expected = np.unique(column, return_inverse=True)
        assert (states, codes.tolist()) == (tuple(map(str, values)), expected.tolist())


@given(
    st.lists(st.text("aö\0", max_size=18), min_size=1, max_size=12),
    st.sampled_from(["", "12345678"]),
    st.sampled_from([0, 240, 300]),
    st.integers(0, 2),
)
def test_an_arrow_column_of_texts_decodes_to_itself(texts, prefix, other_count, offset):
    cells = [prefix + text for text in texts] * 3 + [str(number) for number in range(other_count)]
    column = encode_arrow_array(pa.array(cells)[offset:])
    assert [column.values[code] for code in column.codes] == cells[offset:]


def test_corrupt_text_and_dictionary_codes_are_rejected():
    with pytest.raises(bn.InputError, match="corrupt"):
        bn.as_table(np.array([[0x110000]], np.uint32).view("U1"))
    column = pa.DictionaryArray.from_arrays([0, 3], ["no", "yes"], safe=False)
    with pytest.raises(bn.InputError, match="corrupt"):
        bn.as_table(pa.table({"A": column}))


def test_declared_states_keep_their_order_and_need_not_occur():
    for data in ([[0], [0], [1]], bn.as_table([[0], [0], [1]])):
        table = bn.as_table(data, states={"X0": [2, 1, 0]})
        assert (table.to_numpy().ravel().tolist(), table.declared) == ([2, 2, 1], {"X0"})
        with pytest.raises(bn.InputError, match="'1'"):
            bn.as_table(data, states={"X0": [0, 2]})


def test_a_declared_state_is_never_missing():
    assert bn.as_table({"zone": ["NA", "EU"]}, {"zone": ["EU", "NA"]}).assumptions == ()


def test_columns_are_chosen_and_dropped():
    for data in (COLUMNS, bn.as_table(COLUMNS)):
        assert bn.as_table(data, columns=["flag", "word"]).variables == ("flag", "word")
        assert bn.as_table(data, drop="word").variables == tuple(COLUMNS)[1:]
        with pytest.raises(bn.InputError, match="'wrod' is not a column; expected one of 'word'"):
            bn.as_table(data, columns=["wrod"])


def test_counts_give_the_result_of_the_repeated_rows():
    counts = {"A": [0, 0, 1, 1, 7], "B": [0, 1, 0, 1, 7], "n": [90, 10.0, 20, 80, 0]}
    table = bn.as_table(counts, counts="n")
    repeated = {name: np.repeat(counts[name], [90, 10, 20, 80, 0]) for name in "AB"}
    assert bn.degree_test(table, 0).to_dict() == bn.degree_test(repeated, 0).to_dict()


@pytest.mark.parametrize("count", [0.5, -1, None, "many", float("inf")])
def test_count_must_be_a_non_negative_integer(count):
    with pytest.raises(bn.InputError, match=r"row 2.*survey weights are not counts"):
        bn.as_table({"A": [0, 1], "n": [3, count]}, counts="n")


def test_sizes_above_the_limits_are_rejected():
    with pytest.raises(bn.TooLargeError, match="sum of the counts"):
        bn.as_table({"A": [0, 1], "n": [10**15, 1]}, counts="n")
    with pytest.raises(bn.TooLargeError, match="GiB in memory"):
        bn.as_table({"A": [0, 1], "n": [10**14, 1]}, counts="n").to_numpy()
    with pytest.raises(bn.TooLargeError, match="100,001 columns"):
        bn.as_table(np.zeros((1, 100_001)))
    with pytest.raises(bn.TooLargeError, match="65,536 distinct values"):
        bn.as_table({"id": np.arange(70_000)}, discrete="id")


@pytest.mark.parametrize("values", [np.arange(50), np.linspace(0, 1, 500), np.arange(50) % 40])
def test_identifiers_and_measurements_are_rejected_unless_discrete(values):
    with pytest.raises(
        bn.InputError, match=r"'odd' .* looks like.*bins=3.*drop='odd'.*discrete='odd'"
    ):
        bn.as_table({"odd": values, "A": values > 0})
    assert len(bn.as_table({"odd": values}, discrete="odd").states["odd"]) == len(set(values))


def test_many_repeated_numbers_are_states_with_a_note():
    (note,) = bn.as_table({"age": np.arange(500) % 60}).assumptions
    assert "60 numbers in 'age'" in note


@pytest.mark.parametrize("data", [None, 3, [], [1, 2], [[1], [1, 2]], {}, "rows.csv", {"A": []}])
def test_non_table_data_is_rejected(data):
    with pytest.raises(bn.InputError, match=r"data|no rows"):
        bn.as_table(data)


def test_table_converts_back_to_a_frame():
    frame = bn.as_table(COLUMNS).to_arrow().to_pandas()
    assert (frame["word"].tolist(), frame["number"][0]) == (COLUMNS["word"], "10")
    assert bn.as_table(COLUMNS).to_arrow(typed=True).to_pydict() == COLUMNS


@pytest.mark.parametrize(
    "data",
    [np.array([[0, 0], [1, 1]] * 15 + [[2, 2]]), [["no", "no"]] * 30 + [["yes", "yes"]]],
    ids=["codes", "bits"],
)
def test_one_row_of_rare_states_is_data(data):
    assert bn.as_table(data).rows == 31


def convert_arrow_table(table, library, directory):
    if library == "parquet":
        pq.write_table(table, directory / "rows.parquet", row_group_size=4)
        return bn.read_table(directory / "rows.parquet", missing="drop")
    converters = {
        "arrow": lambda: table,
        "polars": lambda: pl.from_arrow(table),
        "pandas": table.to_pandas,
        "pandas nullable": lambda: table.to_pandas().convert_dtypes(),
        "pandas arrow": lambda: table.to_pandas(types_mapper=pd.ArrowDtype),
        "pandas categories": lambda: table.to_pandas().astype("category"),
    }
    return bn.as_table(converters[library](), missing="drop")


LIBRARIES = [
    "parquet",
    "arrow",
    "polars",
    "pandas",
    "pandas nullable",
    "pandas arrow",
    "pandas categories",
]


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("values", "data_type", "expected"),
    [
        ([0.1, 0.2], pa.float32(), ("0.1", "0.2")),
        ([-0.0, 1e16], pa.float64(), ("0", "10000000000000000")),
        (
            [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5, 600000)],
            pa.timestamp("us"),
            ("2024-01-02", "2024-01-02 03:04:05.6"),
        ),
        (
            [datetime.date(2024, 1, 2), datetime.date(2024, 1, 3)],
            pa.date32(),
            ("2024-01-02", "2024-01-03"),
        ),
        (
            [datetime.timedelta(hours=1), datetime.timedelta(days=1)],
            pa.duration("ns"),
            ("1 day, 0:00:00", "1:00:00"),
        ),
    ],
    ids=["float32", "float64", "timestamp", "date", "duration"],
)
def test_value_has_one_name_whatever_the_library_or_nulls(
    tmp_path, library, values, data_type, expected
):
    column = pa.array([*values * 3, None, values[0]], data_type)
    table = pa.table({"A": column, "B": ["x", "y"] * 4})
    assert convert_arrow_table(table, library, tmp_path).states["A"] == expected


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("is_ordered", [False, True])
def test_only_used_categories_are_states_and_their_order_is_kept(tmp_path, library, is_ordered):
    categories = ["low", "unused", "mid", "high"]
    column = pa.DictionaryArray.from_arrays(
        [3, 3, 3, 3, 0, 2, 0, 2], categories, ordered=is_ordered
    )
    if library == "polars" and is_ordered:
        table = bn.as_table(
            pl.DataFrame({"A": pl.Series(column.to_pylist(), dtype=pl.Enum(categories))})
        )
    else:
        table = convert_arrow_table(pa.table({"A": column}), library, tmp_path)
    assert table.states["A"] == (("low", "mid", "high") if is_ordered else ("high", "low", "mid"))
    assert table.declared == set()
    table.write(tmp_path / "copy.parquet")
    assert bn.read_table(tmp_path / "copy.parquet").states == table.states


def test_unused_categories_do_not_change_the_learned_graph(public_data):
    path = public_data / "tables" / "coronary.csv"
    frame = pd.read_csv(path).astype("category").apply(lambda c: c.cat.add_categories("unused"))
    assert bn.learn(frame, 2).graph == bn.learn(bn.read_table(path), 2).graph


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128, pl.Object])
def test_polars_types_without_an_arrow_counterpart_are_read(dtype):
    frame = pl.DataFrame({"A": pl.Series([2**100, 1, 1, None], dtype=dtype)})
    assert bn.as_table(frame, missing="drop").states["A"] == ("1", str(2**100))


@pytest.mark.parametrize("create_frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_nested_cells_are_rejected(create_frame):
    with pytest.raises(bn.InputError, match="scalar values"):
        bn.as_table(create_frame({"A": [[1], [2]]}))


def test_codes_with_leading_zeros_stay_distinct():
    assert bn.as_table({"A": ["008.0", "8"] * 9}).states["A"] == ("008.0", "8")


@pytest.mark.parametrize(
    "values", [["250.0", "250.00"], ["a ", "a"], ["\xe9", "e\u0301"]], ids=ascii
)
def test_merged_spellings_are_reported_and_can_be_declared_apart(values):
    table = bn.as_table({"A": values * 9})
    assert len(table.states["A"]) == 1
    assert all(repr(value) in table.assumptions[0] for value in values)
    assert bn.as_table({"A": values}, {"A": values}).to_numpy().tolist() == [[0], [1]]


def test_asterisk_is_a_missing_value_code_unless_it_is_a_rating():
    data = {"A": ["x", "y", "y", "*"] * 10, "stars": ["*", "**"] * 20}
    table = bn.as_table(data, missing="drop")
    assert (table.rows, table.states["stars"]) == (30, ("*", "**"))
    assert "codes found: '*'" in table.assumptions[0]
    (note,) = bn.as_table(data).assumptions
    assert note.startswith("In 'A', '*' is read as a state")


def test_missing_values_add_codes_to_all_columns_or_to_one():
    data = {"A": [-99.0, 0, 1, 1] * 3, "B": ["0", "1", "refused", "NA"] * 3}
    assert "-99 is read as a state" in bn.as_table(data, missing="drop").assumptions[1]
    assert bn.as_table(data, missing="drop", missing_values=[-99, "refused"]).rows == 3
    table = bn.as_table(data, missing="state", missing_values={"B": 0})
    assert table.states == {"A": ("-99", "0", "1"), "B": ("1", "refused", "missing")}


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ({"A": list("yynn"), "B": list("ynyn"), "n": [600, 40, 10, 1900]}, "n"),
        ({"A": list("yynn"), "B": list("ynyn"), "people": [600, 40, 10, 1900]}, "people"),
        ({"Freq": [600, 40], "A": ["y", "n"]}, "Freq"),
        (
            pd.DataFrame(np.random.default_rng(0).random((4000, 4)) < 0.3)
            .value_counts()
            .reset_index(),
            "count",
        ),
        (
            pd.DataFrame(np.random.default_rng(0).random((4000, 14)) < 0.1)
            .value_counts()
            .reset_index(),
            "count",
        ),
    ],
)
def test_frequency_table_without_counts_suggests_the_option(data, name):
    with pytest.raises(bn.InputError, match=f"frequency table.*counts='{name}'"):
        bn.as_table(data)
    assert name in bn.as_table(data, discrete=name).variables


def test_variable_named_n_in_a_table_with_repeated_rows_is_no_count():
    assert bn.as_table({"A": [0, 1] * 9, "n": [10, 500, 40] * 6}).assumptions == ()


def test_one_message_lists_all_problem_columns():
    generator = np.random.default_rng(0)
    data = {
        "height": generator.random(300),
        "weight": generator.random(300),
        "id": [f"row{index}" for index in range(300)],
        "answer": ["Yes", *["yes"] * 299],
        "gaps": [None, 1, 2] * 100,
    }
    message = r"'height'.*'weight'.*'id'.*bins=3.*drop=.*missing, in 'gaps'.*typo for 'yes'"
    with pytest.raises(bn.InputError, match=message):
        bn.as_table(data)


@pytest.mark.parametrize(
    "states",
    [["TRUE", "FALSE"], ["true", "false"], ["01", "02"], ["1.50", "2.0"], ["+1", "-1"]],
    ids=repr,
)
@pytest.mark.parametrize("read_csv", [pd.read_csv, pl.read_csv, bn.read_table])
def test_rows_are_matched_to_the_states_of_a_network(tmp_path, states, read_csv):
    network = bn.Network({"A": []}, {"A": [[0.2, 0.8]]}, {"A": states})
    (sample := network.sample(50)).write(tmp_path / "rows.csv")
    data = read_csv(tmp_path / "rows.csv")
    assert network.log_likelihood(data) == network.log_likelihood(sample)
    assert (
        bn.fit(data, network).tables["A"].tolist() == bn.fit(sample, network).tables["A"].tolist()
    )
    assert network.probability("A", pd.read_csv(tmp_path / "rows.csv")["A"].mode()[0]) == 0.8


def test_rows_of_known_states_skip_the_checks_for_unknown_data():
    states = [*"abcdefghi", "NA", "Total", "A"]
    network = bn.Network({"A": []}, {"A": [[1 / 12] * 12]}, {"A": states})
    data = {"A": states, "unrelated": np.linspace(0, 1, 12)}
    assert network.log_likelihood(data) == pytest.approx(-12 * math.log(12))


def test_missing_cells_match_the_missing_state_of_a_network():
    data = {"A": ["x", None, "x", "y"]}
    network = bn.fit(bn.as_table(data, missing="state"), {}, pseudocount=0)
    assert network.log_likelihood(data) == pytest.approx(math.log(1 / 64))
    assert bn.as_table(data, network.states, missing="state").states == dict(network.states)


def test_value_that_matches_no_state_or_two_is_rejected():
    network = bn.Network({"A": []}, {"A": [[0.25] * 4]}, {"A": ["01", "001", "8", "None"]})
    for value, message in [
        (1, "not one of its states"),
        ("008", "'008'"),
        (None, "keep_default_na"),
    ]:
        with pytest.raises(bn.InputError, match=message):
            network.log_likelihood({"A": [value]})
