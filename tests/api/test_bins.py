import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import bndegree as bn
from tests.rates import FALSE_ALARM_RATE


def create_frame(row_count=600, seed=0):
    generator = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "height": generator.normal(170, 10, row_count).round(2),
            "age": generator.integers(18, 90, row_count),
            "rating": generator.integers(1, 6, row_count),
            "answer": generator.choice(["no", "yes"], row_count),
        }
    )


@pytest.mark.parametrize("dtype", ["float64", "float32", "str"])
def test_given_cut_points_equal_pandas_cut_and_keep_every_row(dtype):
    values = np.random.default_rng(0).integers(-5, 6, 300) / 10
    table = bn.as_table({"x": values.astype(dtype)}, bins={"x": [-0.3, 0.1]})
    assert table.states == {"x": ("<=-0.3", "(-0.3, 0.1]", ">0.1")}
    expected = pd.cut(values, [-np.inf, -0.3, 0.1, np.inf]).codes
    assert table.to_numpy().ravel().tolist() == expected.tolist()
    assert "about the binned variables" in table.assumptions[-1]


def test_bin_count_applies_to_numeric_columns_with_many_values():
    table = bn.as_table(create_frame(), bins=3)
    assert [len(states) for states in table.states.values()] == [3, 3, 5, 2]
    assert table.rows == 540
    assert "60 of the 600 rows, which are excluded" in " ".join(table.assumptions)
    assert np.bincount(table.to_numpy()[:, 0]).min() > 540 / 6
    table = bn.as_table(create_frame(), bins={None: 3, "rating": 2}, discrete="age")
    assert [len(states) for states in table.states.values()] == [3, 72, 2, 2]


def find_reserved_rows(values, **options):
    """Return the mask of the rows that are absent from the table, and the states of `values`."""
    data = {"x": values, "row": np.arange(len(values))}
    table = bn.as_table(data, {"row": range(len(values))}, **options)
    return ~np.isin(data["row"], table.to_numpy()[:, 1]), table.states["x"]


def test_cut_points_are_quantiles_of_exactly_the_excluded_rows():
    values = np.random.default_rng(0).random(400)
    is_reserved, states = find_reserved_rows(values, bins=2)
    assert is_reserved.sum() == 40
    assert states[0] == f"<={np.sort(values[is_reserved])[19]}"


def test_reserved_rows_are_uniform_over_a_sorted_file():
    generator = np.random.default_rng(0)
    masks = [find_reserved_rows(np.sort(generator.random(60)), bins=2)[0] for _ in range(150)]
    # Sampling without replacement has less variance than the test assumes, so it is conservative.
    assert chisquare(np.sum(masks, axis=0)).pvalue > FALSE_ALARM_RATE


def test_counts_give_the_bins_of_the_repeated_rows():
    frame = create_frame(100)
    counts = np.random.default_rng(0).integers(0, 9, 100)
    counted = bn.as_table(frame.assign(n=counts), counts="n", bins=4)
    repeated = bn.as_table(frame.loc[frame.index.repeat(counts)], bins=4)
    assert (counted.states, counted.assumptions) == (repeated.states, repeated.assumptions)
    assert counted.to_numpy().tolist() == repeated.to_numpy().tolist()


@pytest.mark.parametrize(("constant", "first_state"), [(0, "<=0"), (1000, "<=")])
def test_dominant_value_at_either_end_gives_two_bins(constant, first_state):
    values = np.where(np.arange(2000) % 5, constant, np.arange(2000) / 7 + 1)
    states = bn.as_table({"x": values}, bins=3).states["x"]
    assert (len(states), states[0].startswith(first_state)) == (2, True)


def test_missing_codes_are_not_binned():
    data = {"x": ["1,5", "-99", "NA", "*", "7,25", "0"]}
    table = bn.as_table(data, bins={"x": [2]}, missing="state", missing_values=-99)
    assert table.to_arrow()["x"].to_pylist() == ["<=2", *["missing"] * 3, ">2", "<=2"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"x": [1, 2]}, {"bins": 1}, "bins must be an integer"),
        ({"x": [1, 2]}, {"bins": {"x": [2, 1]}}, "increasing"),
        ({"x": [1, 2]}, {"bins": {"x": [np.nan]}}, "finite"),
        ({"x": [1, 2]}, {"bins": {"y": [1]}}, "'y' is not a column"),
        ({"x": [1, 2]}, {"bins": {"x": [1]}, "discrete": "x"}, "cannot be combined"),
        ({"x": [1, 2]}, {"bins": 2}, "at least 6 rows"),
        ({"x": []}, {"bins": 2}, "at least 6 rows"),
        ({"x": ["1", "<5"]}, {"bins": {"x": [1]}}, "got '<5' in row 2"),
        ({"x": ["1,200", "950"]}, {"bins": {"x": [1]}}, "thousands separator"),
        ({"x": ["a", "b"] * 9}, {"bins": {"x": 2}}, "must be numeric"),
        ({"id": np.arange(99), "x": np.arange(99) / 7}, {"bins": 2}, "Column 'id'.*'id': 2"),
        (bn.as_table({"x": [1, 2]}), {"bins": {"x": [1]}}, "encoded Table"),
    ],
)
def test_invalid_binning_raises_with_the_cause(data, options, message):
    with pytest.raises(bn.InputError, match=message):
        bn.as_table(data, **options)


def test_saved_network_bins_new_measurements(tmp_path):
    frame, bins = create_frame(), {"height": [160, 175.5], "age": [40]}
    table = bn.as_table(frame, bins=bins)
    bn.fit(table, [("age", "height")]).write(tmp_path / "net.bif")
    network = bn.read_network(tmp_path / "net.bif")
    assert network.log_likelihood(frame) == network.log_likelihood(table)
    assert network.query("age", {"height": 175.5}) == network.query(
        "age", {"height": "(160, 175.5]"}
    )


@pytest.mark.parametrize("missing_code", ["NA", "", "unknown"])
def test_large_text_column_is_binned_like_its_numbers(tmp_path, missing_code):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=9000), "y": [0, 1] * 4500})
    frame.loc[::50, "x"] = np.nan
    frame.to_csv(tmp_path / "rows.csv", index=False, na_rep=missing_code)
    options = {"bins": 4, "missing": "state", "missing_values": "unknown"}
    actual = bn.read_table(tmp_path / "rows.csv", **options)
    assert actual.to_arrow() == bn.as_table(frame, **options).to_arrow()


@pytest.mark.parametrize(
    ("file_name", "causes", "target", "measurement", "values"),
    [
        ("adult.txt", ["age", "sex", "race"], "Income", "age", (20, 50)),
        ("pima.txt", ["Age"], "Outcome", "Glucose", (80, 180)),
    ],
)
def test_public_measurements_go_from_the_file_to_a_query(
    public_data, file_name, causes, target, measurement, values
):
    table = bn.read_table(public_data / "tables" / file_name, bins=3, missing="state")
    other_names = [name for name in table.variables if name not in (*causes, target)]
    network = bn.learn(table, 2, tiers=[causes, other_names, [target]]).network
    assert all(parent != target for parent, _ in network.arcs)
    low_risk, high_risk = (network.query(target, {measurement: value})["1"] for value in values)
    assert high_risk > 2 * low_risk
