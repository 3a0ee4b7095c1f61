from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.data.counting import pad_sets
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.learning.independence import compute_statistics
from bndegree_fast.learning.parameters import fit_with_bdeu_prior
from bndegree_fast.scores.families import (
    compute_arc_losses,
    score_families,
    score_graph,
    score_graph_families,
)
from bndegree_reference.learning import independence as reference_tests
from bndegree_reference.learning import scores as reference
from tests.differential.learning_cases import score_pairs
from tests.differential.strategies import cases, graphs


@pytest.mark.compares(
    fast=[score_families, score_graph_families, score_graph],
    reference=[reference.score_families, reference.score_graph],
)
@given(cases(), score_pairs(), st.data())
def test_scores_equal_reference(case, score, data):
    graph = data.draw(graphs(case.n))
    expected = [
        float(value)
        for value in reference.score_families(case.sample, case.arities, graph, score[1])
    ]
    actual = score_families(case.table, np.arange(case.n), pad_sets(graph), score[0])
    assert actual == pytest.approx(expected, abs=1e-9)
    total = float(reference.score_graph(case.sample, case.arities, graph, score[1]))
    assert score_graph(case.table, graph, score[0]) == pytest.approx(total, abs=1e-9)


@pytest.mark.compares(fast=[fit_with_bdeu_prior], reference=[reference.fit_with_bdeu_prior])
@given(cases(), st.sampled_from([Fraction(1, 8), Fraction(10)]), st.data())
def test_fit_under_bdeu_equals_reference(case, size, data):
    graph = data.draw(graphs(case.n))
    expected = reference.fit_with_bdeu_prior(case.sample, graph, case.arities, size)
    actual = fit_with_bdeu_prior(case.table, graph, float(size)).cpts
    for cpt, rows in zip(actual, expected, strict=True):
        np.testing.assert_allclose(cpt, np.array(rows, dtype=float), rtol=1e-12)


@pytest.mark.compares(fast=[compute_statistics], reference=[reference_tests.compute_statistics])
@given(cases(min_variables=2, max_variables=5), st.sampled_from([0, 100]), st.data())
def test_statistics_equal_reference_in_dense_and_sparse_tables(case, unseen_state_count, data):
    orders = st.tuples(st.permutations(range(case.n)), st.integers(2, case.n))
    tests = [order[:size] for order, size in data.draw(st.lists(orders, min_size=1, max_size=4))]
    table = pack_codes(case.table.unpack_codes(), np.array(case.arities) + unseen_state_count)
    table = table.with_weights(case.table.weights) if case.weighted else table
    actual = compute_statistics(table, pad_sets(tests))
    information = actual.select_values("mi", table.total_weight)
    for index, (*given_variables, x, y) in enumerate(tests):
        expected = reference_tests.compute_statistics(case.sample, x, y, given_variables)
        assert actual.df[index] == expected.df
        assert actual.g[index] == pytest.approx(float(expected.g), abs=1e-9)
        assert actual.pearson[index] == pytest.approx(float(expected.pearson), abs=1e-9)
        assert information[index] == pytest.approx(float(expected.mutual_information), abs=1e-11)


@pytest.mark.compares(fast=[compute_arc_losses], reference=[reference.score_graph])
@given(cases(min_variables=2), score_pairs(), st.data())
def test_arc_losses_equal_differences_of_reference_scores(case, score, data):
    def score_without(graph, arc):
        reduced = tuple(tuple(p for p in row if (p, v) != arc) for v, row in enumerate(graph))
        return float(reference.score_graph(case.sample, case.arities, reduced, score[1]))

    graph = data.draw(graphs(case.n))
    arcs = [(parent, child) for child, parents in enumerate(graph) for parent in parents]
    expected = {arc: score_without(graph, None) - score_without(graph, arc) for arc in arcs}
    assert compute_arc_losses(case.table, graph, score[0]) == pytest.approx(expected, abs=1e-9)
