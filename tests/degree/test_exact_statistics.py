"""Statistics and bounds against independent computations, mostly on large tables."""

import math
from collections import Counter
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, xlogy
from scipy.stats import hypergeom

from bndegree_fast.data.packed import pack_codes
from bndegree_fast.degree.components import collisions
from bndegree_fast.degree.evidence import NoEvidence, Thresholds
from bndegree_fast.degree.hypotheses import GivenGraph
from bndegree_fast.degree.witness import moments, permutation
from bndegree_fast.degree.witness.contingency import build_contingency_table
from bndegree_fast.degree.witness.queries import CIQuery
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search import bounds
from bndegree_reference.degree import collisions as exact_collisions
from bndegree_reference.degree.tails import compute_log_cantelli_bound
from tests.degree.splits import build_split
from tests.differential.strategies import Case

DEPENDENT_SAMPLE = {(0, 0): 500, (0, 1): 100, (1, 0): 60, (1, 1): 140}


def run_collision_test(log_futility_threshold):
    split = build_split(dict.fromkeys(DEPENDENT_SAMPLE, 1), DEPENDENT_SAMPLE, [2, 2])
    thresholds = Thresholds(math.log(0.05), log_futility_threshold)
    return collisions.run_collision_test(split, GivenGraph(((), ())), thresholds, Budget())


def test_collision_bound_is_just_below_the_minimum_over_product_distributions():
    def compute_statistic(logits):
        q = {x: math.prod(expit(np.where(x, logits, -logits))) for x in DEPENDENT_SAMPLE}
        return exact_collisions.compute_collision_statistic(DEPENDENT_SAMPLE, 800, q)

    minimum, evidence = minimize(compute_statistic, np.zeros(2)).fun, run_collision_test(0.0)
    assert minimum * (1 - 1e-4) <= evidence.min_statistic <= minimum
    variance = exact_collisions.bound_collision_variance(4, 800)
    expected = compute_log_cantelli_bound(Fraction(evidence.min_statistic) - 1, variance)
    assert evidence.log_p == pytest.approx(float(expected), rel=1e-9)


def test_collision_test_stops_only_above_the_futility_threshold():
    evidence = run_collision_test(0.0)
    assert run_collision_test(evidence.log_p + 1e-6) == evidence
    assert run_collision_test(evidence.log_p - 1e-6) == NoEvidence()


def test_collision_bound_keeps_a_margin_where_its_terms_vanish():
    actual = collisions.bound_log_statistic(np.zeros(1), np.ones(1), bounds.UpperBound(0.0, ""))
    assert -1e-11 < actual < 0


def test_fitted_probabilities_need_no_dense_table():
    codes = np.arange(100)[:, None].repeat(8, axis=1)
    table = pack_codes(codes, [100] * 8).with_weights(np.arange(1.0, 101))
    graph = tuple(tuple(range(child)) for child in range(8))
    actual = collisions._compute_fitted_log_probabilities(table, graph)
    assert actual == pytest.approx(np.log(np.arange(1, 101) / 5050))


@pytest.mark.parametrize("counts", [(500, 100, 60, 140), (3000, 9, 1000, 40), (40, 2, 3, 50)])
def test_moment_bound_equals_the_hypergeometric_sum(counts):
    sample = Counter(dict(zip(np.ndindex(2, 2), counts, strict=True)))
    table = Case([2, 2], sample, weighted=True).table
    total, row_total, column_total = sum(counts), counts[0] + counts[1], counts[0] + counts[2]
    corners = np.arange(max(row_total + column_total - total, 0), min(row_total, column_total) + 1)
    cells = np.array(
        [
            corners,
            row_total - corners,
            column_total - corners,
            total - row_total - column_total + corners,
        ]
    )
    differences = xlogy(cells, cells).sum(axis=0) - xlogy(counts, counts).sum()
    log_masses = hypergeom.logpmf(corners, total, row_total, column_total)
    log_e_values = [-logsumexp(log_masses + x / 8 * differences) for x in (1, 2, 4, 6, 7)]
    contingency_table = build_contingency_table(table, CIQuery(0, (1,), ()))
    errors = log_e_values - moments.compute_log_e_values(contingency_table, moments.TILTS)
    assert errors.min() >= 0
    assert errors.max() <= 1e-3


def test_fft_length_follows_the_standard_deviation_and_not_the_row_count():
    """At the tilt 7/8, a total of 49 has a variance near 8·49, so 6 deviations are about 120."""
    sample = Counter({(0, 0): 3000, (0, 1): 1000, (1, 0): 9, (1, 1): 40})
    table = build_contingency_table(Case([2, 2], sample, weighted=True).table, CIQuery(0, (1,), ()))
    with mock.patch.object(np.fft, "irfft", wraps=np.fft.irfft) as irfft:
        moments.compute_moment_log_p(table)
    assert irfft.call_args.args[1] in (128, 256)


@pytest.mark.parametrize(
    "sample_statistics", [permutation.sample_row_statistics, permutation.sample_table_statistics]
)
def test_permutations_stay_within_each_of_many_strata(sample_statistics):
    """The child is constant in each stratum, so no valid permutation changes the statistic."""
    sample = Counter({(z % 3, x, z): 3 for x in range(2) for z in range(300)})
    table = Case([3, 2, 300], sample, weighted=True).table
    contingency_table = build_contingency_table(table, CIQuery(0, (1,), (2,)))
    actual = sample_statistics(contingency_table, 3, np.random.default_rng(0))
    assert actual == pytest.approx([600 * 3 * math.log(3)] * 3)


def test_likelihood_of_an_empty_table_is_bounded_by_zero():
    table = Case([2, 2], Counter(), weighted=False).table
    assert bounds.bound_graph_likelihood(table, ((), (0,))).value == 0


@pytest.mark.parametrize(
    ("variable_count", "target_bound", "is_tight"),
    [(4, math.inf, True), (4, -math.inf, True), (18, math.inf, False), (18, -math.inf, True)],
)
def test_exact_search_is_skipped_only_if_costly_and_unnecessary(
    variable_count, target_bound, is_tight
):
    codes = np.random.default_rng(0).integers(2, size=(60, variable_count))
    table = pack_codes(codes, [2] * variable_count)
    actual = bounds.bound_likelihood(table, 2, Budget(), target_bound)
    assert (actual.attained_by is not None) == is_tight


def test_linear_program_tightens_the_bound_if_exact_search_is_too_costly(monkeypatch):
    monkeypatch.setattr(bounds, "estimate_solver_cost", lambda *_: math.inf)
    sample = Counter({(x, y, x ^ y, z, z): 25 for x, y, z in np.ndindex(2, 2, 2)})
    actual = bounds.bound_likelihood(Case([2] * 5, sample, weighted=True).table, 1, Budget())
    assert actual.method == "linear program"
    assert 0 <= actual.value + 200 * math.log(16) <= 1e-3
