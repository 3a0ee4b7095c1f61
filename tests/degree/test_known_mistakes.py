"""Regression tests for plausible shortcuts that would invalidate the test."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bndegree_fast.data.counting import pad_sets
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.degree.decision import combine_p_values, run_component_tests
from bndegree_fast.degree.distance.bound import bound_hellinger_distance, convert_hellinger_bound
from bndegree_fast.degree.hypotheses import DegreeLimit
from bndegree_fast.degree.split import split_sample
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.degree.witness.queries import CIQueries, compute_closed_form_log_p
from bndegree_fast.degree.witness.selection import select_witness
from bndegree_fast.networks.examples import generate_parity_rows
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.stats.tails import compute_log_cantelli_bound
from tests.degree.splits import split_codes
from tests.rates import is_rate_at_most, is_rate_equal_to


def create_generators(run_count):
    return map(np.random.default_rng, range(run_count))


def test_states_come_from_the_training_sample_alone():
    state_count, failure_count, run_count = 200, 0, 400
    for generator in create_generators(run_count):
        split = split_codes(generator.integers(state_count, size=(200, 1)), [state_count])
        model = split.fit_model(((),))
        [[q]] = model.network.cpts
        assert len(q) == np.count_nonzero(split.train_counts)
        distance = math.sqrt(1 - np.sqrt(q / state_count).sum())
        failure_count += bound_hellinger_distance(split, model, 0.25) < distance
    assert is_rate_at_most(failure_count, run_count, 0.25)


def generate_sorted_bits(generator):
    bits = (generator.random((18_502, 2)) < [0.65, 0.15]).astype(np.uint8)
    return bits[np.lexsort(bits.T)]


def count_rejections(tables, alpha):
    splits = (split_codes(bits, [2] * bits.shape[1]) for bits in tables)
    outcomes = (run_component_tests(split, DegreeLimit(0), alpha) for split in splits)
    return sum(combine_p_values(outcome) <= math.log(alpha) for outcome in outcomes)


def test_sorted_rows_are_not_rejected_too_often():
    # At this level and number of runs, a rate of 1.5·alpha fails.
    run_count, alpha = 400, 0.25
    tables = map(generate_sorted_bits, create_generators(run_count))
    assert is_rate_at_most(count_rejections(tables, alpha), run_count, alpha)


@pytest.mark.checks_property(fast=[split_sample])
def test_one_seed_does_not_bias_the_split_of_sorted_tables():
    splits = [
        split_codes(generate_sorted_bits(generator), [2, 2]) for generator in create_generators(100)
    ]
    for cell in range(4):
        above = sum(3 * s.train_counts[cell] > s.sample.counts[cell] for s in splits)
        assert is_rate_equal_to(above, len(splits), 0.5)


def test_degrees_of_freedom_count_every_context():
    last = CIQueries(np.array([9]), pad_sets([range(9)]), pad_sets([(0, 1)]))
    states = StateSpace((np.ones(2, dtype=bool),) * 10)
    tables = [
        pack_codes(generator.integers(2, size=(200, 10)), [2] * 10)
        for generator in create_generators(400)
    ]
    rejections = sum(
        compute_closed_form_log_p(table, last, states)[0][0] <= math.log(0.25) for table in tables
    )
    assert is_rate_at_most(rejections, len(tables), 0.25)


def test_the_best_of_many_screened_sets_is_not_rejected_too_often():
    run_count, alpha = 400, 0.25
    tables = (generator.integers(2, size=(100, 13)) for generator in create_generators(run_count))
    assert is_rate_at_most(count_rejections(tables, alpha), run_count, alpha)


@pytest.mark.checks_property(fast=[select_witness])
def test_witness_is_independent_of_the_test_sample():
    generator = np.random.default_rng(0)
    split = split_codes(generate_parity_rows(12, 4, 600, generator, noise=0.1), [2] * 12)
    other_test_counts = generator.integers(50, size=len(split.sample.counts))
    other = replace(split, sample=split.sample.with_counts(split.train_counts + other_test_counts))
    witness = select_witness(split, 2, Budget())
    assert witness is not None
    assert witness == select_witness(other, 2, Budget())


@pytest.mark.parametrize("statistic", [0, 0.5, 1])
def test_too_few_collisions_are_no_evidence(statistic):
    assert compute_log_cantelli_bound(statistic - 1, 1e-9) == 0


def test_trivial_hellinger_bound_gives_a_trivial_total_variation():
    assert convert_hellinger_bound(1.41, "tv") == 1
