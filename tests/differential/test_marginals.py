from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.data import counting
from bndegree_fast.data.combinations import enumerate_sets
from bndegree_fast.data.packed import pack_codes
from bndegree_reference import tables as exact
from tests.differential.strategies import cases


@given(cases(max_states=5), st.sampled_from([0, 1, 3]), st.data())
def test_marginal_terms_equal_reference(case, prior, data):
    variables = st.integers(0, case.n - 1)
    sets = data.draw(st.lists(st.lists(variables, min_size=3, max_size=3), min_size=1, max_size=12))
    terms, occupied_counts = counting._compute_marginal_terms(
        case.table, counting.pad_sets(sets), np.full(len(sets), float(prior)), 2, np.inf
    )
    for index, (child, *parents) in enumerate(sets):
        for row, (members, scale) in enumerate(
            [([child, *parents], 1), (parents, case.arities[child])]
        ):
            expected, cell_count = exact.compute_set_terms(case.sample, members, prior * scale)
            assert terms[row, index] == pytest.approx(float(expected), rel=1e-10, abs=1e-9)
            assert occupied_counts[row, index] == cell_count


@pytest.mark.parametrize("is_weighted", [False, True])
def test_many_large_sets_of_a_narrow_table_are_marginalized(monkeypatch, is_weighted):
    generator, arities = np.random.default_rng(0), np.array([2, 1, 3, 5] + [2] * 11)
    table = pack_codes(generator.integers(arities, size=(5000, len(arities))), arities)
    table = table.with_weights(generator.random(5000)) if is_weighted else table
    sets = enumerate_sets(len(arities), 9)
    with mock.patch.object(counting, "_count_densely", wraps=counting._count_densely) as spy:
        actual = counting.compute_set_terms(table, sets)
    assert spy.call_count == 1
    monkeypatch.setattr(counting, "MAX_JOINT_CELLS", 1)
    expected = counting.compute_set_terms(table, sets)
    np.testing.assert_allclose(actual.terms, expected.terms, rtol=1e-11)
    assert np.array_equal(actual.occupied_counts, expected.occupied_counts)
