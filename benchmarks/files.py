"""Start-up time, the reading, binning and writing of tables, and then `network_files`."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq

import bndegree as bn
from benchmarks.harness import Timing, measure_best_time, run_command, time_call
from benchmarks.inputs import generate_network
from benchmarks.network_files import measure_networks
from tests.files.workbooks import write_workbook

_COLUMN_COUNT = 50
_STATES = {
    "digits": ("0", "1"),
    "quoted cells": ("very low", "normal", "very high"),
    "words": ("low", "normal", "high"),
}


def _sample_uniform_table(row_count: int, states: tuple[str, ...]) -> bn.Table:
    names = [f"V{index}" for index in range(_COLUMN_COUNT)]
    uniform_cpt = [[1 / len(states)] * len(states)]
    network = bn.Network({}, dict.fromkeys(names, uniform_cpt), dict.fromkeys(names, states))
    return network.sample(row_count)


def _measure_startup(directory: Path) -> Iterator[Timing]:
    yield Timing("`bndegree --help`", measure_best_time(partial(run_command, "--help"), 5)[0])
    bn.as_table(np.random.default_rng(0).integers(2, size=(2000, 6))).write(directory / "small.csv")
    run_test = partial(run_command, "test", directory / "small.csv", "-d", 2)
    run_test()  # The first runs compile.
    run_command("learn", directory / "small.csv", "-d", 0)
    yield Timing("`bndegree test`, 2,000 × 6, whole process", measure_best_time(run_test, 5)[0])


def _measure_reading(
    subject: str, path: Path, peer: tuple[str, Callable[[], object]] | None = None, **options: Any
) -> Iterator[Timing]:
    """Time `read_table`, and the cheapest command that reads a table, with the same `options`."""
    timing = time_call(f"Read {subject}", bn.read_table, path, **options)
    if peer:
        timing = replace(timing, peer=peer[0], peer_seconds=measure_best_time(peer[1], 2)[0])
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    seconds = run_command("learn", path, "-d", 0, *flags).seconds
    yield replace(timing, note=f"`bndegree learn -d 0`: {seconds:.2g} s")


def _measure_csv(path: Path, table: bn.Table, shape: str) -> Iterator[Timing]:
    """Compare with peers that read into categories, which is the least that a learner needs."""
    frame = table.to_arrow().to_pandas()
    peer_seconds = measure_best_time(partial(pl.from_pandas(frame).write_csv, path))[0]
    yield Timing(
        f"Write CSV, {shape}",
        measure_best_time(partial(table.write, path))[0],
        "Polars",
        peer_seconds,
    )
    seconds, result = measure_best_time(partial(bn.read_table, path), 2)
    peer_readers = {
        "pandas": partial(pd.read_csv, path, dtype="category"),
        "Polars": partial(pl.read_csv, path, schema=dict.fromkeys(frame, pl.Categorical)),
    }
    peer_runs = {name: measure_best_time(read, 2) for name, read in peer_readers.items()}
    last_cells = [result.states["V0"][code] for code in result.packed.unpack_column(0)[-99:]]
    assert all(list(map(str, run[1]["V0"][-99:])) == last_cells for run in peer_runs.values())
    fastest_peer = min(peer_runs, key=lambda name: peer_runs[name][0])
    yield Timing(f"Read CSV, {shape}", seconds, fastest_peer, peer_runs[fastest_peer][0])
    yield Timing(
        f"Encode a pandas frame, {shape}", measure_best_time(partial(bn.as_table, frame))[0]
    )


def _measure_formats(directory: Path) -> Iterator[Timing]:
    for state_type, states in _STATES.items():
        table, shape = _sample_uniform_table(10**6, states), f"10⁶ × {_COLUMN_COUNT} {state_type}"
        yield from _measure_csv(directory / "rows.csv", table, shape)
    table.write(path := directory / "rows.parquet")
    yield Timing(f"Read Parquet, {shape}", measure_best_time(partial(bn.read_table, path))[0])
    pq.write_to_dataset(table.to_arrow(), path := directory / "parts", ["V0", "V1", "V2"])
    yield Timing(
        f"Read 27 Parquet partitions, {shape}", measure_best_time(partial(bn.read_table, path))[0]
    )
    codes = np.ascontiguousarray(table.to_numpy(), dtype=np.int64)
    yield Timing(
        f"Encode an array, 10⁶ × {_COLUMN_COUNT}", measure_best_time(partial(bn.as_table, codes))[0]
    )


def _measure_workbooks(directory: Path) -> Iterator[Timing]:
    for row_count in (5000, 50_000):
        frame = (
            _sample_uniform_table(row_count, _STATES["words"]).to_arrow().to_pandas().iloc[:, :20]
        )
        write_workbook(
            path := directory / "book.xlsx", {"Data": [frame.columns, *frame.to_numpy()]}
        )
        read_with_pandas = partial(pd.read_excel, path, engine="calamine", dtype="category")
        yield from _measure_reading(
            f"a workbook, {row_count:,} × 20", path, ("pandas", read_with_pandas)
        )


def _bin_with_pandas(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).apply(pd.qcut, q=3)


def _measure_bins(directory: Path) -> Iterator[Timing]:
    for row_count in (10**5, 10**6):
        frame = pl.DataFrame(np.random.default_rng(0).normal(size=(row_count, 10)))
        frame.write_csv(path := directory / "measurements.csv", float_precision=6)
        yield from _measure_reading(
            f"and bin CSV, {row_count:,} × 10 measurements",
            path,
            ("pandas", partial(_bin_with_pandas, path)),
            bins=3,
        )
        yield Timing(
            f"Bin a frame, {row_count:,} × 10 measurements",
            measure_best_time(partial(bn.as_table, frame, bins=3))[0],
            "pandas",
            measure_best_time(partial(frame.to_pandas().apply, pd.qcut, q=3))[0],
        )


def _measure_missing_codes(directory: Path) -> Iterator[Timing]:
    for row_count in (10**5, 10**6):
        generator = np.random.default_rng(0)
        codes = generator.choice([0, 1, 2, -99], (row_count, 20), p=[0.33, 0.33, 0.33, 0.01])
        pl.DataFrame(codes).write_csv(path := directory / "codes.csv")
        yield from _measure_reading(
            f"CSV with missing-value codes, {row_count:,} × 20",
            path,
            missing="drop",
            missing_values="-99",
        )


def _measure_partitions(directory: Path) -> Iterator[Timing]:
    for file_count in (100, 1000):
        rows = generate_network(20, 0).sample(200 * file_count).to_arrow()
        rows = rows.append_column("day", [np.arange(len(rows)) // 200])
        pq.write_to_dataset(rows, path := directory / f"days{file_count}", ["day"])
        yield from _measure_reading(
            f"{file_count:,} Parquet files of 200 × 20",
            path,
            ("pyarrow", partial(pq.read_table, path)),
        )


def _measure_layouts(directory: Path) -> Iterator[Timing]:
    for row_count in (10**5, 10**6):
        generate_network(20, 0).sample(row_count).write(path := directory / "aligned.txt")
        path.write_bytes(path.read_bytes().replace(b",", b"   "))
        yield time_call(f"Read aligned text, {row_count:,} × 20", bn.read_table, path)
    for column_count in (500, 5000):
        generate_network(column_count, 0).sample(500).write(path := directory / "wide.csv")
        yield time_call(f"Read CSV, 500 × {column_count:,}", bn.read_table, path)


def run_benchmarks() -> Iterator[Timing]:
    """Yield the timings of this module."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        yield from _measure_startup(directory)
        yield from _measure_formats(directory)
        yield from _measure_workbooks(directory)
        yield from _measure_bins(directory)
        yield from _measure_missing_codes(directory)
        yield from _measure_partitions(directory)
        yield from _measure_layouts(directory)
        yield from measure_networks(directory)
