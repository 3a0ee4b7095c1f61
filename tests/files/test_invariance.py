"""One table gives one result in every format and library, block size, and row and column order."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bndegree as bn
from bndegree.io import text_tables
from bndegree.model.encoding import blocks, store
from tests.conftest import EXAMPLE_MULTIPLIER
from tests.files.workbooks import write_workbook

COLUMN_TYPES = [
    (pa.string(), ["yes", "no", "größer"]),
    (pa.string(), ["a", "b", "c"]),
    (pa.string(), ["x\r\ny", 'say "no", twice', "008.0"]),
    (pa.int64(), [-1, 10, 3000]),
    (pa.uint8(), [0, 1, 2]),
    (pa.float32(), [0.1, 0.2, 3.0]),
    (pa.float64(), [1.0, 2.5, 1e-7]),
    (pa.bool_(), [True, False, False]),
]
FORMATS = ["pandas csv", "parquet", "directory", "xlsx", "pandas", "categories", "polars", "arrow"]


@st.composite
def draw_case(draw):
    """Draw dependent columns of mixed types, and the options to read them."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    row_count, null_rate = draw(st.integers(60, 200)), draw(st.sampled_from([0, 0.1]))
    codes, columns = generator.integers(3, size=row_count), {}
    for index, (data_type, values) in enumerate(
        draw(st.lists(st.sampled_from(COLUMN_TYPES), min_size=2, max_size=4))
    ):
        codes = np.where(
            generator.random(row_count) < 0.5, codes, generator.integers(3, size=row_count)
        )
        cells = [None if generator.random() < null_rate else values[code] for code in codes]
        columns[f"column {index}"] = pa.array(cells, data_type)
    options = {"missing": draw(st.sampled_from(["drop", "state"]))}
    if draw(st.booleans()):
        columns["measurement"] = pa.array((codes + generator.random(row_count)).round(3))
        options["bins"] = 2
    return pa.table(columns), options


def read_as(table, file_format, directory, block_size, options):
    """Convert `table` to `file_format`, and encode it in blocks of about `block_size` rows."""
    path = directory / f"rows.{file_format.removeprefix('pandas ')}"
    with (
        patch.multiple(blocks, BLOCK_CELL_COUNT=1, MIN_BLOCK_ROW_COUNT=block_size),
        patch.object(text_tables, "_CHUNK_LENGTH_RANGE", (16 * block_size,) * 2),
    ):
        match file_format:
            case "pandas csv":
                table.to_pandas().to_csv(path, index=False)
                return bn.read_table(path, header=True, **options)
            case "parquet":
                pq.write_table(table, path, row_group_size=2 * block_size + 1)
            case "directory":
                path.mkdir(exist_ok=True)
                pq.write_table(table[:25], path / "a.parquet")
                pl.from_arrow(table[25:]).write_parquet(path / "b.parquet")
            case "xlsx":
                decimal_table = pl.from_arrow(table).cast({pl.Float32: pl.String}).rows()
                write_workbook(path, {"Data": [table.column_names, *decimal_table]})
                return bn.read_table(path, header=True, **options)
            case "pandas":
                return bn.as_table(table.to_pandas(), **options)
            case "categories":
                frame = table.to_pandas(types_mapper=pd.ArrowDtype).astype("category")
                return bn.as_table(frame, **options)
            case "polars":
                return bn.as_table(pl.from_arrow(table), **options)
            case "arrow":
                return bn.as_table(pa.Table.from_batches(table.to_batches(block_size)), **options)
        return bn.read_table(path, **options)


def shuffle_table(table, seed):
    generator = np.random.default_rng(seed)
    return table.take(generator.permutation(len(table))).select(
        generator.permutation(table.num_columns).tolist()
    )


def describe_table(table):
    columns = table.to_arrow().select(sorted(table.variables)).to_pydict()
    return dict(table.states), sorted(zip(*columns.values(), strict=True))


def describe_results(table):
    test, scan, learned = bn.degree_test(table, 1), bn.degree_scan(table, 2), bn.learn(table, 2)
    arcs = bn.arc_probabilities(table, 2)
    pairs = [(a, b) for a in sorted(table.variables) for b in sorted(table.variables) if a != b]
    return (
        (test.verdict, test.log_p_value, test.distance_bound, set(test.network.arcs)),
        (scan.min_degree, scan.sufficient_degree, scan.recommended_degree),
        (learned.score, set(learned.network.arcs)),
        [arcs.probability(*pair) for pair in pairs],
    )


@pytest.mark.parametrize("file_format", FORMATS)
@settings(max_examples=15 * EXAMPLE_MULTIPLIER)
@given(case=draw_case(), block_size=st.sampled_from([3, 17, 64, 999]), seed=st.integers(0, 99))
def test_encoded_table_is_invariant(tmp_path_factory, file_format, case, block_size, seed):
    table, options = case
    directory = tmp_path_factory.getbasetemp()
    actual = read_as(shuffle_table(table, seed), file_format, directory, block_size, options)
    assert describe_table(actual) == describe_table(bn.as_table(table, **options))


@settings(max_examples=12 * EXAMPLE_MULTIPLIER)
@given(
    case=draw_case(),
    file_format=st.sampled_from(FORMATS),
    spill_threshold=st.sampled_from([1, store.SPILL_THRESHOLD_BYTES]),
    seed=st.integers(0, 99),
)
def test_results_are_invariant(tmp_path_factory, case, file_format, spill_threshold, seed):
    table, options = case
    directory = tmp_path_factory.getbasetemp()
    with patch.object(store, "SPILL_THRESHOLD_BYTES", spill_threshold):
        actual = read_as(shuffle_table(table, seed), file_format, directory, 17, options)
    assert describe_results(actual) == describe_results(bn.as_table(table, **options))
