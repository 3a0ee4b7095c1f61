"""A table on disk must behave as the same table in memory."""

import os
import pickle
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest

import bndegree as bn
from bndegree.model.encoding import blocks, grouping, store
from bndegree.model.encoding.background import call_interruptibly, prefetch_items
from bndegree_fast.data.distinct import concatenate_batches


@pytest.fixture(params=[(5, None), (70, None), (5, "n")], ids=["narrow", "wide", "counted"])
def table_pair(request, tmp_path, monkeypatch):
    """The table on disk and in memory. New states, and a missing cell, come in the last block."""
    width, counts = request.param
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.integers(1, 3, (150, width))[generator.integers(150, size=9000)])
    frame.iloc[-3:, 0] = 0
    frame[1] = frame[1].where(frame.index != 8990)
    if counts:
        frame[counts] = generator.integers(4, size=len(frame))
    frame.rename(columns=str).to_parquet(tmp_path / "rows.parquet")
    options = {"counts": counts, "missing": "state"}
    in_memory = bn.read_table(tmp_path / "rows.parquet", **options)
    monkeypatch.setattr(blocks, "BLOCK_CELL_COUNT", 1)
    monkeypatch.setattr(store, "SPILL_THRESHOLD_BYTES", 1)
    monkeypatch.setattr(grouping, "_BATCH_WORD_COUNT", 16)
    on_disk = bn.read_table(tmp_path / "rows.parquet", **options)
    assert len(list(on_disk.iter_chunks())) == 3
    return on_disk, in_memory


def test_the_distinct_rows_are_the_same(table_pair):
    on_disk, in_memory = (
        concatenate_batches(list(table.iter_distinct_batches())) for table in table_pair
    )
    assert np.array_equal(on_disk.keys, in_memory.keys)
    assert np.array_equal(on_disk.counts, in_memory.counts)


def test_the_result_is_the_same_without_loading_the_table(table_pair, monkeypatch):
    monkeypatch.setattr(store, "MAX_LOADED_BYTES", 0)
    on_disk, in_memory = (bn.degree_test(table, 1, budget=1e6).to_dict() for table in table_pair)
    assert on_disk == in_memory
    with pytest.raises(bn.TooLargeError, match="degree test"):
        _ = table_pair[0].packed


def test_closed_prefetcher_does_not_join_its_thread():
    released, finished = threading.Event(), []

    def iter_batches():
        yield "first"
        finished.append(released.wait(timeout=10))

    reader = prefetch_items(iter_batches())
    assert next(reader) == "first"
    reader.close()
    assert not finished
    released.set()


def test_other_uses_load_the_same_rows(table_pair):
    on_disk, in_memory = table_pair
    assert np.array_equal(pickle.loads(pickle.dumps(on_disk)).to_numpy(), in_memory.to_numpy())


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_cancels_a_background_call_and_waits_for_it():
    cancelled, results = threading.Event(), []

    def run_query():
        time.sleep(0.1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        results.append(cancelled.wait(timeout=10))

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call_interruptibly(run_query, cancelled.set)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert results == [True]


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_a_table_written_in_many_blocks_keeps_every_cell(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("bndegree.io.table_writing.compute_block_row_count", lambda _: 640)
    monkeypatch.setattr("bndegree.io.table_writing._TILE_LENGTH", 100)
    codes = np.random.default_rng(0).integers([2, 300, 5], size=(5000, 3))
    bn.as_table(codes).write(path := tmp_path / f"rows{suffix}")
    actual = np.load(path) if suffix == ".npy" else np.loadtxt(path, delimiter=",", skiprows=1)
    assert np.array_equal(actual, codes)


def test_binning_gives_one_result_whether_or_not_the_first_pass_is_cached(tmp_path, monkeypatch):
    values = np.random.default_rng(0).normal(size=(6000, 2)).round(6).astype(str)
    values[7, 0], values[9, 1] = "NA", "-99"
    (path := tmp_path / "rows.csv").write_text("A,B\n" + "\n".join(map(",".join, values)))
    options = {"bins": 3, "missing": "state", "missing_values": [-99]}
    expected = bn.read_table(path, **options)
    monkeypatch.setattr("bndegree.model.encoding.binning.SPILL_THRESHOLD_BYTES", 0)
    actual = bn.read_table(path, **options)
    assert (actual.states, actual.assumptions) == (expected.states, expected.assumptions)
    assert np.array_equal(actual.to_numpy(), expected.to_numpy())
    assert [states[-1] for states in actual.states.values()] == ["missing", "missing"]
