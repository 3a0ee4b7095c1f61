"""The χ² bound, the assumed in-degree, violations and the reporting of component tests."""

import math

import numpy as np
import pytest

import bndegree as bn
from benchmarks.inputs import generate_network
from bndegree_fast.degree.misfit import estimate_explained_fraction
from bndegree_fast.degree.repairs import suggest_repairs
from tests.api.test_degree import COLLIDER, SAMPLE, generate_bits


def test_chi2_bound_is_just_below_the_true_minimum():
    # Every product distribution is at χ² >= 1 from two equal fair bits.
    result = bn.degree_test(np.repeat(generate_bits(20_000, 1), 2, axis=1), 0)
    assert 0.98 < result.chi2_lower_bound <= 1
    assert "χ² divergence" in str(result)
    assert bn.degree_test(SAMPLE, 2).to_dict()["chi2_lower_bound"] == 0


@pytest.mark.checks_property(fast=[estimate_explained_fraction])
def test_explained_fraction_estimates_the_ratio_of_mutual_informations():
    a, b, c = generate_bits(6000, 3).T
    scan = bn.degree_scan({"A": a, "B": b, "XOR": a ^ b, "C": c, "copy": c}, 2)
    fractions = [row.result.explained_fraction for row in scan.degrees]
    assert fractions == pytest.approx([0, 0.5, 1], abs=0.01)
    assert scan.degrees[0].chi2_lower_bound > scan.degrees[1].chi2_lower_bound > 0
    assert bn.degree_test(generate_bits(2000, 4), 1).explained_fraction is None


def test_assumed_degree_makes_a_wide_network_acceptable():
    network = generate_network(30, 0, 1)
    table = network.sample(5000)
    assert bn.degree_test(table, 1).verdict == "inconclusive"
    result = bn.degree_test(table, 1, assume_degree=1)
    assert (result.verdict, result.to_dict()["assume_degree"]) == ("accept", 1)
    assert bn.divergence(network, result.network).value <= result.distance_bound
    assert "If its in-degree is at most 1" in result.summary
    assert bn.degree_scan(table, 2, assume_degree=1).sufficient_degree == 1
    assert bn.graph_test(table, network, assume_degree=1).verdict == "accept"


@pytest.mark.parametrize("d", [0, 1, 2])
def test_rejected_assumption_is_reported_and_not_used(d):
    result = bn.degree_test(SAMPLE, d, assume_degree=1)
    assert result.is_assumed_degree_rejected
    assert not result.uses_assumed_degree
    assert "reject the assumption" in str(result)
    assert not bn.degree_test(SAMPLE, d, assume_degree=2).is_assumed_degree_rejected
    assert bn.degree_scan(SAMPLE, d, assume_degree=1).to_dict()["is_assumed_degree_rejected"]


def test_invalid_assumed_degree_raises():
    with pytest.raises(bn.InputError, match="assume_degree must be"):
        bn.degree_test(SAMPLE, 1, assume_degree=-1)


@pytest.mark.checks_property(fast=[suggest_repairs])
def test_repairs_restore_the_deleted_arc():
    arcs = [("A", "C"), ("B", "C")]
    result = bn.graph_test(SAMPLE, arcs)
    largest = result.to_dict()["violations"][0]
    assert {largest["variable"], *largest["others"]} == {"C", "D"}
    expected = bn.independence_test(SAMPLE, "C", "D", largest["given"]).statistic / 2 / len(SAMPLE)
    assert largest["mutual_information"] == pytest.approx(expected, rel=0.05)
    assert all(violation.p_value <= 0.05 for violation in result.violations)
    assert [repair.arcs for repair in result.repairs] == [(("C", "D"),)]
    assert result.repairs[0].violation_count == len(result.violations)
    assert "new rows" in str(result)
    assert bn.graph_test(SAMPLE, COLLIDER).violations == ()


def test_violations_are_minimal_and_distinct():
    a, b, c = generate_bits(2000, 3).T
    result = bn.graph_test({"A": a, "B": b, "XOR": a ^ b, "C": c, "copy": c}, [], alpha=1e-6)
    sets = sorted(sorted([item.variable, *item.others]) for item in result.violations)
    assert sets == [["A", "B", "XOR"]] * 3 + [["C", "copy"]]
    assert sorted(len(repair.arcs) for repair in result.repairs) == [1, 2]


def test_component_that_did_not_run_has_no_p_value():
    result = bn.degree_test(SAMPLE, 3)
    witness = result.evidence[-1]
    assert (witness.route, witness.status) == ("witness", "not run")
    assert math.isnan(witness.p_value)
    assert result.to_dict()["evidence"][-1]["p_value"] is None
    assert bn.degree_scan(SAMPLE).to_dict()["degrees"][3]["p_value"] is None


def test_exhausted_budget_keeps_the_evidence_so_far():
    codes = generate_bits(60, 2)
    codes[:40, 1] = codes[:40, 0]
    p_values = [bn.degree_test(codes, 0, alpha=a, budget=1e9).p_value for a in (0.05, 1e-12)]
    assert max(p_values) < 0.01


def test_scan_without_power_does_not_suggest_independence():
    assert "may be independent" not in str(bn.degree_scan(generate_bits(20, 3)))


def test_identical_rows_of_a_scan_are_merged():
    scan = bn.degree_scan(generate_bits(5000, 8), alpha=1e-6)
    assert [row["d"] for row in scan.format_rows()] == ["0", "1–7"]


@pytest.mark.parametrize(
    ("name", "d", "minimum"), [("nltcs", 1, 1.0), ("nltcs", 2, 0.2), ("nltcs", 3, 0.025)]
)
def test_chi2_bounds_of_public_tables(public_data, name, d, minimum):
    table = bn.read_table(public_data / "tables" / f"{name}.csv")
    assert bn.degree_test(table, d).chi2_lower_bound >= minimum


def test_titanic_is_rejected_at_a_small_alpha(public_data):
    table = bn.read_table(public_data / "tables" / "titanic_discrete.csv")
    assert bn.degree_test(table, 2, alpha=0.001).verdict == "reject"
