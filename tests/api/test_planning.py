import math

import pytest

import bndegree as bn
from tests.api.test_degree import COLLIDER, generate_bits


def test_the_planned_rows_accept_the_hardest_network_and_a_third_of_them_do_not():
    def count_accepts(row_count):
        results = (bn.degree_test(generate_bits(row_count, 12, seed), 0) for seed in range(30))
        return sum(result.distance_bound <= 0.2 for result in results)

    row_count = int(bn.plan(12, 0).rows)
    assert count_accepts(row_count) >= 24
    assert count_accepts(row_count // 3) <= 6


def test_rows_grow_at_the_papers_rate():
    small, large = bn.plan(30, 2, 0.2).sample_sizes, bn.plan(40, 2, 0.1).sample_sizes
    assert large.paper_rate == pytest.approx(2**20 / 0.1**2)
    assert large.test / small.test == pytest.approx(large.paper_rate / small.paper_rate, rel=0.2)
    assert large.paper_rate < large.test < large.paper


def test_a_network_is_planned_at_its_own_degree():
    plan = bn.plan(COLLIDER)
    assert (plan.degree, plan.sample_sizes.paper) == (2, None)
    assert bn.degree_test(COLLIDER.sample(int(2 * plan.rows)), 2).distance_bound <= 0.2
    with pytest.raises(bn.InputError, match="d must be >= 2"):
        bn.plan(COLLIDER, 1)


def test_a_size_past_the_range_of_floats_is_said_in_words():
    plan = bn.plan(5000, 2)
    assert plan.rows == math.inf
    assert "more than 1e300" in str(plan)


def test_a_size_past_the_limit_raises():
    with pytest.raises(bn.TooLargeError, match="10,000"):
        bn.plan(10**9, 2)
