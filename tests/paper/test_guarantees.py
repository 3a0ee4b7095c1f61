"""The sizes of the optimized designs, their error rates, and the bounds on add-K."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import bndegree as bn
from benchmarks.paper_families import FAMILY_BUILDERS
from bndegree_fast.paper.sample_sizes import compute_degree_test_sample_size, design_degree_test
from tests.paper.networks import build_chain
from tests.rates import is_rate_at_most

paper = bn.paper


@pytest.mark.checks_property(fast=[compute_degree_test_sample_size])
@pytest.mark.parametrize(("n", "min_ratio"), [(10, 4000), (60, 1200)])
def test_plan_is_far_below_the_printed_repetition(n, min_ratio):
    printed = design_degree_test(n, 2, 0.1, delta=0.05, printed=True).row_count
    assert bn.plan(n, 2, 0.1).to_dict()["paper_rows"] * min_ratio < printed


@pytest.mark.parametrize("distance", ["hellinger", "tv"])
@pytest.mark.parametrize("n", [1, 2, 5, 20, 45, 300])
def test_no_size_exceeds_the_printed_one(n, distance):
    for d, epsilon, delta in [(0, 1, 1 / 3), (0, 0.1, 0.9), (1, 0.01, 1e-6), (n, 0.5, 0.05)]:
        arguments = n, min(d, n - 1), epsilon, distance, delta
        design = design_degree_test(*arguments)
        assert design.is_verified
        assert design.row_count <= design_degree_test(*arguments, printed=True).row_count


def test_own_constants_keep_the_guarantee_only_if_they_are_verified():
    p = build_chain(bn, 3)
    constants = paper.choose_constants([2] * 3, 4, 0.5, delta=0.1)
    default = paper.markov_test(p, p.graph, 0.5, delta=0.1)
    assert (default.constants, default.delta) == (constants, 0.1)
    for factor, expected in [(2, 0.1), (Fraction(9, 10), None)]:
        custom = replace(constants, test_factor=constants.test_factor * factor)
        assert paper.markov_test(p, p.graph, 0.5, delta=0.1, constants=custom).delta == expected


def test_default_constants_take_over_if_the_optimized_test_sample_exceeds_memory(monkeypatch):
    monkeypatch.setattr("bndegree_fast.paper.oracles.MAX_STORED_BYTES", 4 << 20)
    p = build_chain(bn, 25)
    result = paper.markov_test(p, p.graph, 0.5)
    assert (result.constants, result.delta) == (paper.Constants(), 1 / 3)


def test_printed_all_dags_test_repeats_for_the_union_bound():
    p = build_chain(bn, 3)
    shared, printed = (paper.all_dags_test(p, 1, 0.5, printed=flag) for flag in (False, True))
    assert (shared.repetitions, printed.repetitions) == (1, paper.repetitions(Fraction(1, 27)))
    assert shared.delta == printed.delta == 1 / 3


@pytest.mark.parametrize("distance", ["hellinger", "tv"])
@pytest.mark.parametrize("name", FAMILY_BUILDERS)
def test_error_rates_at_the_optimized_sizes_are_within_delta(name, distance):
    family, seeds = FAMILY_BUILDERS[name](4), range(30)
    for p, expected in ((family.null, True), (family.alternative, False)):
        options = {"distance": distance, "delta": 0.05}
        results = [
            paper.markov_test(p, family.null.graph, family.epsilons[distance], seed, **options)
            for seed in seeds
        ]
        assert is_rate_at_most(sum(r.accepted != expected for r in results), len(seeds), 0.05)


@pytest.mark.parametrize(("state_count", "size"), [(2, 3), (2, 400), (3, 60), (4, 25)])
@pytest.mark.parametrize("delta", [0.5, 1e-3, 1e-9])
def test_worst_exact_quantile_lies_between_the_lower_and_upper_bounds(state_count, size, delta):
    critical = 1 - (1.001 * delta) ** (1 / size)
    masses = [0, critical, *np.geomspace(0.3 / size, 0.9, 6)]
    truths = [[1 - m, m, *[0] * (state_count - 2)] for m in masses]
    truths += [[1 - m, *[m / (state_count - 1)] * (state_count - 1)] for m in masses[2:]]
    for k in (0.2, paper.choose_smoothing(state_count, delta), 30):
        worst = max(paper.add_k_quantile(p, size, k, delta) for p in truths)
        upper = paper.bound_add_k_chi2(state_count, size, k, delta)
        assert 0.99 * paper.bound_minimax_chi2(state_count, size, delta) < worst < upper
