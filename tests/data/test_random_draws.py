"""Sampling, splitting and thinning have the right distributions."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bndegree_fast.data import thinning
from bndegree_fast.data.distinct import group_rows
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.networks.sampling import sample_network
from bndegree_reference.tables import compute_row_probability
from tests.differential.strategies import arity_lists, build_coded_network, cpt_lists, graphs
from tests.rates import is_rate_equal_to


@pytest.mark.compares(fast=[sample_network], reference=[compute_row_probability])
@settings(max_examples=20)
@given(arity_lists(max_variables=3, max_states=3) | st.just([11, 2]), st.data())
def test_sampled_rows_follow_the_reference(arities, data):
    graph, row_count = data.draw(graphs(len(arities))), 70_001
    cpts = data.draw(cpt_lists(graph, arities))
    sample = group_rows(
        sample_network(build_coded_network(graph, cpts), row_count, np.random.default_rng(0))
    )
    counts = Counter(
        dict(
            zip(map(tuple, sample.unique_table.unpack_codes().tolist()), sample.counts, strict=True)
        )
    )
    for cell in product(*map(range, arities)):
        assert is_rate_equal_to(
            counts[cell], row_count, float(compute_row_probability(graph, cpts, cell))
        )


@pytest.fixture
def rows():
    return group_rows(pack_codes(np.random.default_rng(0).integers(2, size=(50_000, 8)), [2] * 8))


@pytest.mark.checks_property(fast=[thinning.thin_rows])
def test_thinning_keeps_rows_with_the_given_probability(rows):
    kept = thinning.thin_rows([rows], 0.3, seed=0)
    assert is_rate_equal_to(kept.row_count, rows.row_count, 0.3)
    assert is_rate_equal_to(kept[:128].row_count, rows[:128].row_count, 0.3)


def test_thinning_keeps_the_rate_of_counts_above_the_sampler_limit(monkeypatch, rows):
    monkeypatch.setattr(thinning, "_MAX_TRIALS", 7)
    assert is_rate_equal_to(thinning.thin_rows([rows], 0.3, seed=0).row_count, rows.row_count, 0.3)


@pytest.mark.parametrize("boundary", [1, 64, 200])
def test_thinning_is_independent_of_batch_boundaries(monkeypatch, rows, boundary):
    monkeypatch.setattr(thinning, "_CHUNK_KEYS", 64)
    single_batch, two_batches = (
        thinning.thin_rows(batches, 0.3, 0)
        for batches in ([rows], [rows[:boundary], rows[boundary:]])
    )
    assert np.array_equal(single_batch.keys, two_batches.keys)
    assert np.array_equal(single_batch.counts, two_batches.counts)
