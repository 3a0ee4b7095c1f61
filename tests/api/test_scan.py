import numpy as np
import pytest

import bndegree as bn
from tests.api.test_degree import COLLIDER, SAMPLE, generate_bits


def test_both_bounds_and_the_recommendation_equal_the_true_degree():
    scan = bn.degree_scan(SAMPLE)
    assert (scan.min_degree, scan.sufficient_degree, scan.recommended_degree) == (2, 2, 2)
    assert [row.tested for row in scan.degrees] == [True, True, True, False]
    assert [row.prediction.is_constraint_active for row in scan.degrees] == [
        True,
        True,
        False,
        False,
    ]
    assert scan.degrees[2].prediction.bic == pytest.approx(bn.score(SAMPLE, COLLIDER.graph))
    assert "one of A, B and C" in str(scan)


def test_held_out_likelihood_is_near_that_of_the_true_network():
    prediction = bn.degree_scan(SAMPLE).degrees[2].prediction
    per_row = COLLIDER.log_likelihood(SAMPLE) / len(SAMPLE)
    assert abs(prediction.log_likelihood - per_row) < 5 * prediction.standard_error < 0.15


def test_degrees_share_the_error_of_the_distance_bound():
    scanned = bn.degree_scan(SAMPLE).degrees[2].result.distance_bound
    assert scanned > bn.degree_test(SAMPLE, 2).distance_bound


def test_scan_without_an_accept_makes_no_claim_about_the_test():
    scan = bn.degree_scan(generate_bits(200, 30), max_degree=2, alpha=1e-6)
    assert (scan.min_degree, scan.sufficient_degree) == (0, None)
    assert "out of reach" not in str(scan)


def test_scan_explains_a_degree_that_is_rejected_and_yet_close():
    scan = bn.degree_scan(SAMPLE, epsilon=0.5)
    assert scan.sufficient_degree < scan.min_degree
    assert any("rejected and yet within" in text for text in scan.conclusions)


def test_scan_reports_that_it_stopped_too_early():
    scan = bn.degree_scan(SAMPLE, max_degree=1)
    assert scan.min_degree == 2
    assert "too early" in scan.conclusions[-1]
    assert not any("more parents predicted no better" in text for text in scan.conclusions)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (2, 2), (4, 3)])
def test_tiny_tables_are_inconclusive(shape):
    scan = bn.degree_scan(np.arange(np.prod(shape)).reshape(shape) % 2)
    assert (scan.min_degree, scan.sufficient_degree) == (0, None)
    assert "For prediction" in str(scan)
