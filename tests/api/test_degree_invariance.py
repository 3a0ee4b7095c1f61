"""The test and the scan give one result in any order of rows, columns and states."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bndegree as bn
from bndegree.model.encoding import store
from bndegree_fast.degree.canonical import compute_canonical_order
from bndegree_fast.networks.examples import generate_random_network
from bndegree_fast.networks.sampling import sample_network

NAMES = np.array(list("ABCDE"))
GRAPH = {"C": ["B", "A"], "E": ["C"]}


def generate_codes(seed, row_count=500):
    generator = np.random.default_rng(seed)
    network = generate_random_network(5, 2, generator, 3)
    return sample_network(network, row_count, generator).unpack_codes()


def extract_figures(result):
    if hasattr(result, "degrees"):
        return [(extract_figures(row.result), row.prediction) for row in result.degrees]
    return result.verdict, result.log_p_value, result.distance_bound, result.rows_needed


def run_all(table):
    return bn.degree_test(table, 1), bn.graph_test(table, GRAPH), bn.degree_scan(table, 2)


@pytest.mark.checks_property(fast=[compute_canonical_order])
@settings(max_examples=6)
@given(st.integers(0, 999), st.permutations(range(5)), st.permutations(range(3)))
def test_order_of_rows_columns_and_states_changes_nothing(seed, columns, states):
    codes = generate_codes(seed)
    original = bn.as_table(dict(zip(NAMES, codes.T, strict=True)), dict.fromkeys(NAMES, range(3)))
    shuffled = np.random.default_rng(seed).permutation(codes)[:, columns]
    permuted = bn.as_table(
        dict(zip(NAMES[columns], shuffled.T, strict=True)), dict.fromkeys(NAMES, states)
    )
    for expected, actual in zip(run_all(original), run_all(permuted), strict=True):
        assert extract_figures(actual) == extract_figures(expected)
        assert actual.network.variables == permuted.variables
        assert actual.network.states == permuted.states
        log_likelihood = expected.network.log_likelihood(original)
        assert actual.network.log_likelihood(original) == pytest.approx(log_likelihood, rel=1e-12)


def test_unnamed_columns_with_equal_marginals_may_be_reordered():
    generator = np.random.default_rng(0)
    columns = [np.arange(400) % 2]
    for _ in range(5):  # Each column permutes half of the previous one.
        columns.append(columns[-1].copy())
        indices = generator.permutation(400)[:200]
        columns[-1][indices] = generator.permutation(columns[-1][indices])
    codes = np.transpose(columns)
    expected = extract_figures(bn.degree_test(codes, 0))
    for _ in range(3):
        assert extract_figures(bn.degree_test(generator.permutation(codes, axis=1), 0)) == expected


@pytest.mark.parametrize("budget", [1e11, 1e7], ids=["all rows", "subsample"])
def test_reversed_columns_on_disk_give_the_result_in_memory(tmp_path, monkeypatch, budget):
    codes = generate_codes(0, 15_000)
    expected = bn.degree_test(codes, 1, budget=budget)
    np.savetxt(tmp_path / "rows.csv", codes[::-1, ::-1], fmt="%d", delimiter=",")
    monkeypatch.setattr(store, "SPILL_THRESHOLD_BYTES", 0)
    table = bn.read_table(tmp_path / "rows.csv")
    assert isinstance(table.store, store.SpilledRows)
    assert extract_figures(bn.degree_test(table, 1, budget=budget)) == extract_figures(expected)
