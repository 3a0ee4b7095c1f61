"""The streamed witness test of wide tables."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bndegree as bn
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.degree import decision
from bndegree_fast.degree.components import witness as witness_component
from bndegree_fast.degree.witness import streaming
from bndegree_fast.networks.examples import generate_parity_rows
from bndegree_reference.degree import witness as exact_witness

ARITIES = [2, 3, 2, 2, 3]


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(100, 600), st.sampled_from([(), (0,), (1,)]))
def test_screen_eliminates_the_sets_that_the_reference_rejects(seed, row_count, fixed):
    generator = np.random.default_rng(seed)
    codes = generator.integers(ARITIES, size=(row_count, len(ARITIES)))
    f, g = (codes[:, 2] ^ (generator.random(row_count) < 0.15) for _ in range(2))
    screen = streaming.SummaryScreen(pack_codes(codes, ARITIES), 2, log_target=-3)
    pool = np.setdiff1d(range(len(ARITIES)), fixed)
    batches = screen.iter_remaining_sets(2 * f + g, fixed, pool, first_row_count=0)
    actual = sorted(tuple(sorted(row)) for sets, _ in batches for row in sets.tolist())
    rows = list(map(tuple, np.column_stack([codes, f, g]).tolist()))
    samples = [Counter(rows[: 64 * word_count]) for word_count in screen.stage_words]
    known_states = [range(2)] * 7
    expected = [
        parents
        for parents in combinations(range(len(ARITIES)), 2)
        if set(fixed) <= set(parents)
        and all(
            exact_witness.compute_closed_form_log_p(sample, (6, [5], parents), known_states)
            > -3 - math.log(2 * len(samples))
            for sample in samples
        )
    ]
    assert actual == expected


@pytest.fixture
def force_streaming(monkeypatch):
    monkeypatch.setattr(decision, "_MAX_EXACT_VARIABLE_COUNT", 0)
    monkeypatch.setattr(witness_component, "_MIN_STREAMED_SET_COUNT", 0)
    monkeypatch.setattr(witness_component.Witness, "estimate_cost", lambda *_: math.inf)


@pytest.mark.checks_property(fast=[streaming.evaluate_wide_witness])
@pytest.mark.parametrize(("member_count", "noise"), [(4, 0.1), (12, 0.0)])
def test_streamed_witness_rejects_a_parity(force_streaming, member_count, noise):
    codes = generate_parity_rows(20, member_count, 3000, np.random.default_rng(0), noise)
    evidence = {item.route: item for item in bn.degree_test(codes, 2).evidence}["witness"]
    assert evidence.p_value < 1e-6
    assert set(evidence.variables) >= {f"X{index}" for index in range(member_count)}


def test_streamed_witness_finds_separators_outside_the_witness(force_streaming, monkeypatch):
    generator = np.random.default_rng(0)
    codes = generator.integers(2, size=(4000, 20))
    codes[:, :4] = codes[:, [18]] & codes[:, [19]] ^ (generator.random((4000, 4)) < 0.1)

    def select_children(split, degree, budget):
        means = split.sample.table.unpack_codes().mean(axis=0)
        return witness_component.Witness(tuple(np.flatnonzero(means < 0.4).tolist()))

    monkeypatch.setattr(witness_component, "select_witness", select_children)
    results = [
        {item.route: item for item in bn.degree_test(codes, d, alpha=1e-3).evidence}["witness"]
        for d in (1, 2)
    ]
    assert results[0].p_value < 1e-3 < results[1].p_value
