"""Marginals, supports and the mass shift, on inputs with tiny entries and non-dyadic ties."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing import strategies
from bndegree.testing.strategies import graphs, name_graph, name_states, networks
from bndegree_fast.inference import elimination, factors, marginals, ordering, support_masks
from bndegree_fast.networks.network import count_families
from bndegree_fast.paper import learner, plans, supports
from bndegree_reference.paper.sample_sizes import compute_max_family_size
from tests.differential.paper_cases import (
    approx,
    assert_same_cpts,
    assert_same_families,
    pack_sample,
    to_coded,
    to_mask,
)


@pytest.mark.compares(
    fast=[
        marginals.compute_family_masses,
        plans.compute_max_family_size,
        factors.build_log_factors,
        factors.build_cpt_factors,
        factors.log_sum_exp,
        ordering.compute_elimination_order,
    ],
    reference=[exact.family_masses, compute_max_family_size],
)
@given(networks(max_variables=5), st.data())
def test_family_masses_equal_sums_over_cells_on_any_graph(p, data):
    graph = data.draw(graphs(len(p.arities), 3))
    actual = marginals.compute_family_masses(to_coded(p), graph)
    for table, expected in zip(actual, exact.family_masses(p, graph), strict=True):
        assert table == approx(np.array(expected, dtype=float), 1e-13, 0)
    expected_size = compute_max_family_size(graph, p.arities)
    assert plans.compute_max_family_size(graph, p.arities) == expected_size


@pytest.mark.compares(
    fast=[supports.compute_support, supports.find_heavy_families], reference=[exact.support]
)
@given(networks(), st.data())
def test_support_keeps_a_mass_equal_to_the_threshold(p, data):
    graph = data.draw(st.none() | graphs(len(p.arities), 3))
    threshold = data.draw(strategies.thresholds(p, graph))
    actual = supports.compute_support(to_coded(p), float(threshold), graph)
    assert_same_families(actual, exact.support(p, threshold, graph and name_graph(graph)))


@pytest.mark.compares(
    fast=[
        support_masks.compute_support_mass,
        factors.find_ancestral_set,
        factors.extract_subnetwork,
        factors.reindex_parents,
        elimination.iter_cell_blocks,
    ],
    reference=[exact.support_mass],
)
@given(networks(max_variables=5), st.data())
def test_support_mass_equals_the_sum_over_cells(p, data):
    support = data.draw(strategies.supports(p.arities))
    actual = support_masks.compute_support_mass(to_coded(p), to_mask(support))
    assert actual == approx(float(exact.support_mass(p, support)), absolute=0)
    assert to_mask(support).flag_cells().tolist() == [cell in support for cell in p.joint]


@pytest.mark.compares(
    fast=[supports.find_frequent_families, supports.is_frequent],
    reference=[exact.frequent_families],
)
@given(strategies.arity_lists(), st.sampled_from([0, Fraction(1, 3)]), st.data())
def test_frequency_equal_to_twice_the_threshold_is_excluded(arities, offset, data):
    graph, sample = data.draw(graphs(len(arities), 3)), data.draw(strategies.samples(arities))
    counts = count_families(pack_sample(arities, sample), graph)
    count = data.draw(st.sampled_from(sorted({int(n) for table in counts for n in table.flat})))
    threshold = max(count - offset, 0) / Fraction(2 * sample.total())
    expected = exact.frequent_families(sample, name_states(arities), graph, threshold)
    assert_same_families(supports.find_frequent_families(counts, graph, threshold), expected)


@pytest.mark.compares(
    fast=[supports.shift_mass, supports.shift_rows, supports.find_positive_families],
    reference=[exact.mass_shift, exact.positive_families],
)
@given(networks(), st.booleans(), st.data())
def test_mass_shift_equals_the_repaired_equation(q, has_ties, data):
    if has_ties:
        q = exact.add_k_network(data.draw(strategies.samples(q.arities, 2)), q.states, q.parents, 1)
    support = data.draw(strategies.supports(q.arities, q.parents, dense=False))
    actual = supports.shift_mass(to_coded(q), to_mask(support))
    expected = exact.mass_shift(q, support)
    assert_same_cpts(actual, expected)
    assert_same_families(supports.find_positive_families(actual), exact.positive_families(expected))
    assert sum(expected.joint.values()) == 1


@pytest.mark.compares(fast=[learner.fit_add_k_network], reference=[exact.add_k_network])
@given(strategies.arity_lists(), st.sampled_from([0, Fraction(1, 2), 1, 7]), st.data())
def test_add_k_network_equals_reference(arities, k, data):
    graph, sample = data.draw(graphs(len(arities), 3)), data.draw(strategies.samples(arities))
    counts = count_families(pack_sample(arities, sample), graph)
    expected = exact.add_k_network(sample, name_states(arities), graph, k)
    assert_same_cpts(learner.fit_add_k_network(counts, graph, float(k)), expected)
