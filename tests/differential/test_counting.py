from collections import Counter
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.data import counting, distinct, packed
from bndegree_fast.data.combinations import enumerate_sets, rank_subsets
from bndegree_fast.data.distinct import group_rows
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.networks import graphs as fast_graphs
from bndegree_fast.networks import network as fast
from bndegree_fast.networks.examples import generate_parity_rows, generate_random_network
from bndegree_fast.networks.graphs import find_descendants, get_max_in_degree, sort_topologically
from bndegree_reference import graphs as exact_graphs
from bndegree_reference import tables as exact
from tests.differential.strategies import Case, build_coded_network, cases, cpt_lists, graphs


def variable_lists(n, max_size=4):
    return st.lists(st.lists(st.integers(0, n - 1), max_size=max_size), min_size=1, max_size=8)


def assert_counts_equal_reference(case, sets):
    counts, offsets = counting.count_cells(case.table, counting.pad_sets(sets))
    for index, variables in enumerate(sets):
        expected = exact.count_cells(case.sample, variables)
        cells = product(*(range(case.arities[v]) for v in variables))
        assert counts[offsets[index] : offsets[index + 1]].tolist() == [expected[c] for c in cells]


@pytest.mark.compares(fast=[counting.count_cells], reference=[exact.count_cells])
@given(cases(max_states=9), st.data())
def test_cell_counts_equal_reference(case, data):
    assert_counts_equal_reference(case, sorted(data.draw(variable_lists(case.n))))


@pytest.mark.parametrize("row_count", [64, 16_384, 40_001])
def test_cell_counts_equal_reference_across_blocks(row_count):
    arities = [2, 3, 2, 5, 300]
    codes = np.random.default_rng(row_count).integers(arities, size=(row_count, 5))
    case = Case(arities, exact.group_rows(codes.tolist()), weighted=False)
    assert_counts_equal_reference(case, [(0, 1, 2), (0, 1, 3), (0, 1, 4), (), (3,), (4, 0)])


@pytest.mark.parametrize("row_count", [5000, 64 * packed.SEGMENT_WORDS, 300_001])
@pytest.mark.parametrize("cache_size", [4, 1 << 17])
def test_cached_counts_equal_bincount(monkeypatch, row_count, cache_size):
    monkeypatch.setattr(packed, "_MAX_SEGMENT_CACHE_SIZE", cache_size)
    generator, arities = np.random.default_rng(row_count), np.array([1, 3, 5, 7] + [2] * 9)
    codes = generator.integers(arities, size=(row_count, len(arities)))
    codes[:, 4], codes[:, 5] = 1, 0
    table = pack_codes(codes, arities).with_cache()
    # Variables repeat within a set, and the last set has the most cells that popcount takes.
    sets = [generator.integers(len(arities), size=size).tolist() for size in [1, 2, 3, 4] * 15]
    sets = [*sorted(sets, key=lambda variables: variables[::-1]), list(range(4, 13))]
    expected = [
        np.bincount(np.ravel_multi_index(codes[:, v].T, arities[v]), minlength=prod(arities[v]))
        for v in sets
    ]
    for _ in range(2):
        actual = counting.count_cells(table, counting.pad_sets(sets)).counts
        assert np.array_equal(actual, np.concatenate(expected))
    assert all(cache.any() for cache in table.moment_caches)


@pytest.mark.compares(
    fast=[counting.compute_conditional_terms], reference=[exact.compute_set_terms]
)
@given(cases(max_variables=6, max_states=40), st.sampled_from([0, Fraction(1, 8)]), st.data())
def test_conditional_terms_equal_reference(case, prior, data):
    parent_lists = sorted(data.draw(variable_lists(case.n, 5)))
    child = data.draw(st.integers(0, case.n - 1))
    families = np.insert(counting.pad_sets(parent_lists), 0, child, axis=1)
    priors = np.full(len(families), float(prior))
    expected = [
        float(exact.compute_set_terms(case.sample, [child, *parents], prior)[0])
        - float(exact.compute_set_terms(case.sample, parents, prior * case.arities[child])[0])
        for parents in parent_lists
    ]
    actual = counting.compute_conditional_terms(case.table, families, priors)
    assert actual.tolist() == pytest.approx(expected, abs=1e-9)


@pytest.mark.compares(fast=[counting.compute_set_terms], reference=[exact.compute_set_terms])
@given(cases(max_variables=6, max_states=40), st.sampled_from([0, 1, Fraction(1, 8)]), st.data())
def test_set_terms_equal_reference(case, prior, data):
    sets = sorted(data.draw(variable_lists(case.n, 6)))
    terms, occupied_counts = counting.compute_set_terms(
        case.table, counting.pad_sets(sets), float(prior)
    )
    for index, variables in enumerate(sets):
        expected, cells = exact.compute_set_terms(case.sample, variables, prior)
        assert terms[index] == pytest.approx(float(expected), abs=1e-9)
        assert occupied_counts[index] == cells


@pytest.mark.checks_property(fast=[counting.bound_rounding_error])
@given(cases(max_states=9, max_count=10**12))
def test_rounding_error_bound_covers_the_error_of_a_term(case):
    table = replace(case, weighted=True).table
    terms, cell_counts = counting.compute_set_terms(table, counting.pad_sets([range(case.n)]))
    with localcontext(prec=60):
        expected = sum(count * Decimal(count).ln() for count in case.sample.values())
        error = abs(Decimal(terms[0]) - expected)
    assert error <= counting.bound_rounding_error(table.total_weight, int(cell_counts[0]))


@pytest.mark.checks_property(fast=[counting.pad_sets, counting.compute_domain_sizes])
@given(st.lists(st.integers(1, 300), min_size=4, max_size=4), variable_lists(4))
def test_domain_size_is_the_product_of_the_arities(arities, sets):
    actual = counting.compute_domain_sizes(np.array(arities), counting.pad_sets(sets))
    assert actual.tolist() == [prod(arities[v] for v in variables) for variables in sets]


@pytest.mark.checks_property(
    fast=[
        packed.allocate_table,
        packed.compute_plane_offsets,
        packed.concatenate_columns,
        packed.pack_codes,
        packed.pack_columns,
        packed.write_column,
        distinct.build_table_from_keys,
        distinct.compute_row_keys,
    ]
)
@given(cases(max_variables=12, max_states=300))
def test_packing_and_transposition_round_trip(case):
    codes = np.array(list(case.sample.elements()))
    table = packed.concatenate_columns(
        pack_codes(codes, case.arities), packed.pack_columns(codes.T, case.arities, len(codes))
    )
    restored = distinct.build_table_from_keys(distinct.compute_row_keys(table), table.arities)
    assert np.array_equal(restored.unpack_codes(), np.hstack([codes, codes]))


@pytest.mark.checks_property(fast=[distinct.concatenate_batches])
@given(cases(), st.integers(0, 12))
def test_concatenated_batches_equal_the_original(case, boundary):
    expected = group_rows(case.table)
    actual = distinct.concatenate_batches([expected[:boundary], expected[boundary:]])
    assert np.array_equal(actual.keys, expected.keys)
    assert np.array_equal(actual.counts, expected.counts)


@pytest.mark.checks_property(fast=[fast.normalize_rows])
@given(st.lists(st.just(0.0) | st.floats(1e-300, 1.7e308), min_size=1, max_size=5))
def test_normalized_row_equals_the_exact_quotients(weights):
    total = sum(map(Fraction, weights))
    expected = [float(Fraction(w) / total) if total else 1 / len(weights) for w in weights]
    actual = fast.normalize_rows(np.array([weights]))[0]
    np.testing.assert_allclose(actual, expected, rtol=1e-14, atol=1e-300)


@pytest.mark.checks_property(fast=[fast_graphs.list_children, fast_graphs.build_family_sets])
@given(st.integers(1, 7).flatmap(graphs))
def test_children_and_families_list_every_arc(graph):
    arcs = {(parent, child) for child, parents in enumerate(graph) for parent in parents}
    children = fast_graphs.list_children(graph)
    assert {(parent, child) for parent, row in enumerate(children) for child in row} == arcs
    families = fast_graphs.build_family_sets(graph).tolist()
    assert {(parent, row[-1]) for row in families for parent in row[:-1] if parent >= 0} == arcs


@pytest.mark.checks_property(fast=[generate_random_network, generate_parity_rows])
@given(st.integers(2, 8), st.integers(0, 3), st.integers(2, 4), st.integers(0, 2**32))
def test_generated_examples_have_the_requested_structure(n, max_in_degree, state_count, seed):
    generator = np.random.default_rng(seed)
    network = generate_random_network(n, max_in_degree, generator, state_count)
    assert exact_graphs.is_acyclic(network.graph)
    assert get_max_in_degree(network.graph) <= max_in_degree
    assert all(np.allclose(cpt.sum(axis=1), 1) for cpt in network.cpts)
    assert not (generate_parity_rows(n + 1, n, 20, generator)[:, :n].sum(axis=1) % 2).any()


@pytest.mark.checks_property(fast=[counting.label_contexts])
@given(st.integers(60, 200), st.data())
def test_wide_rows_that_differ_in_one_bit_stay_apart(width, data):
    flipped_indices = data.draw(st.lists(st.integers(0, width), min_size=1, max_size=90))
    rows = [tuple(int(v == position) for v in range(width)) for position in flipped_indices]
    table = pack_codes(np.array(rows), [2] * width)
    labels = counting.label_contexts(table, range(width)).tolist()
    assert len(set(zip(labels, rows, strict=True))) == len(set(rows)) == max(labels) + 1
    grouped = group_rows(table)
    actual = zip(
        map(tuple, grouped.unique_table.unpack_codes().tolist()), grouped.counts, strict=True
    )
    assert sorted(actual) == sorted(exact.group_rows(rows).items())
    assert np.array_equal(
        group_rows(pack_codes(np.array(rows[::-1]), [2] * width)).keys, grouped.keys
    )


@pytest.mark.compares(
    fast=[group_rows, distinct.iter_distinct_batches], reference=[exact.group_rows]
)
@given(cases(max_states=300, max_count=60))
def test_distinct_rows_equal_reference(case):
    table = group_rows(case.table).table
    weights = np.ones(table.stored_row_count) if table.weights is None else table.weights
    actual = Counter()
    for row, weight in zip(table.unpack_codes().tolist(), weights, strict=True):
        actual[tuple(row)] += weight
    assert actual == exact.group_rows(case.sample.elements())


@pytest.mark.compares(
    fast=[fast.count_families, fast.fit_network],
    reference=[exact.count_families, exact.fit_network],
)
@given(cases(), st.sampled_from([Fraction(0), Fraction(1, 2), Fraction(1)]), st.data())
def test_fit_equals_reference(case, pseudocount, data):
    graph = data.draw(graphs(case.n))
    family_counts = [counts.tolist() for counts in fast.count_families(case.table, graph)]
    assert family_counts == exact.count_families(case.sample, graph, case.arities)
    expected = build_coded_network(
        graph, exact.fit_network(case.sample, graph, case.arities, pseudocount)
    )
    actual = fast.fit_network(case.table, graph, float(pseudocount))
    for table, expected_table in zip(actual.cpts, expected.cpts, strict=True):
        np.testing.assert_allclose(table, expected_table, rtol=1e-14)


@pytest.mark.compares(
    fast=[fast.compute_log_likelihood, fast.compute_log_probabilities, counting.sum_cell_values],
    reference=[exact.compute_log_likelihood, exact.compute_log_probabilities],
)
@given(cases(), st.data())
def test_likelihoods_equal_reference(case, data):
    graph = data.draw(graphs(case.n))
    cpts = data.draw(cpt_lists(graph, case.arities))
    network, table = build_coded_network(graph, cpts), case.table
    expected = float(exact.compute_log_likelihood(graph, cpts, case.sample))
    assert fast.compute_log_likelihood(network, table) == pytest.approx(expected, abs=1e-9)
    expected_by_row = list(
        map(float, exact.compute_log_probabilities(graph, cpts, table.unpack_codes().tolist()))
    )
    assert fast.compute_log_probabilities(network, table).tolist() == pytest.approx(
        expected_by_row, abs=1e-12
    )


@pytest.mark.compares(
    fast=[find_descendants, get_max_in_degree],
    reference=[exact_graphs.find_descendants, exact_graphs.get_max_in_degree],
)
@pytest.mark.checks_property(fast=[sort_topologically])
@given(st.integers(1, 7).flatmap(graphs))
def test_descendants_equal_reference_and_come_later_in_the_order(graph):
    descendants = find_descendants(graph)
    assert descendants == exact_graphs.find_descendants(graph)
    assert get_max_in_degree(graph) == exact_graphs.get_max_in_degree(graph)
    order = sort_topologically(graph)
    assert all(descendants[v] <= set(order[position + 1 :]) for position, v in enumerate(order))


@pytest.mark.checks_property(fast=[enumerate_sets, rank_subsets])
@given(st.integers(1, 8), st.integers(1, 5))
def test_all_sets_equal_itertools(n, size):
    sets = enumerate_sets(n, size)
    assert sorted(tuple(row[::-1]) for row in sets.tolist()) == list(combinations(range(n), size))
    for position in range(size):
        subsets = enumerate_sets(n, size - 1)[rank_subsets(sets, position)]
        assert np.array_equal(subsets, np.delete(sets, position, axis=1))
