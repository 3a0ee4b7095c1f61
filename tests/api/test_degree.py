import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import bndegree as bn
from benchmarks.inputs import generate_network
from bndegree_fast.networks.examples import generate_parity_rows
from tests.rates import is_rate_at_most

COLLIDER = bn.Network(
    {"A": [], "B": [], "C": ["A", "B"], "D": ["C"]},
    {
        "A": [[0.5, 0.5]],
        "B": [[0.3, 0.7]],
        "C": [[0.9, 0.1], [0.2, 0.8], [0.3, 0.7], [0.8, 0.2]],
        "D": [[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]],
    },
)
SAMPLE = COLLIDER.sample(5000)


def generate_bits(row_count, variable_count, seed=0):
    return np.random.default_rng(seed).integers(2, size=(row_count, variable_count))


def test_the_verdict_changes_at_the_true_degree():
    rejected, accepted = bn.degree_test(SAMPLE, 1), bn.degree_test(SAMPLE, 2)
    assert (rejected.verdict, accepted.verdict) == ("reject", "accept")
    assert rejected.evidence[0].variables == ("A", "B", "C")
    assert max(map(len, rejected.network.graph.values())) == 1
    for result in (rejected, accepted):
        assert bn.divergence(COLLIDER, result.network).value <= result.distance_bound


def test_dependence_that_no_pair_shows():
    rows = np.array([(*row, sum(row) % 2) for row in product((0, 1), repeat=3)] * 200)
    assert bn.degree_test(rows, 2).verdict == "reject"
    assert bn.degree_test(rows, 3).verdict != "reject"


def test_a_noisy_xor_among_many_bits_is_named():
    result = bn.degree_test(
        generate_parity_rows(40, 4, 600, np.random.default_rng(0), noise=0.05), 2
    )
    assert result.verdict == "reject"
    assert result.evidence[0].variables == ("X0", "X1", "X2", "X3")


def test_the_parity_of_forty_bits_is_rejected_from_few_rows():
    assert (
        bn.degree_test(generate_parity_rows(40, 40, 400, np.random.default_rng(0)), 2).p_value
        < 1e-6
    )


def test_a_rejected_network_can_still_be_within_epsilon():
    weak = bn.Network({"A": [], "B": ["A"]}, {"A": [[0.5, 0.5]], "B": [[0.55, 0.45], [0.45, 0.55]]})
    result = bn.degree_test(weak.sample(50_000), 0)
    assert result.verdict == "reject"
    assert "and yet within" in result.distance_text


def test_rows_needed_suffices_to_accept():
    network = generate_network(12, 0, max_in_degree=2)
    first = bn.degree_test(network.sample(3000), 2)
    assert first.verdict == "inconclusive"
    assert f"{first.rows_needed:,.0f} rows" in first.distance_text
    assert bn.degree_test(network.sample(int(1.5 * first.rows_needed)), 2).verdict == "accept"
    assert bn.degree_test(network.sample(int(first.rows_needed / 3)), 2).verdict != "accept"


def test_total_variation_follows_from_the_hellinger_bound():
    hellinger = bn.degree_test(SAMPLE, 2).distance_bound
    actual = bn.degree_test(SAMPLE, 2, distance="tv").distance_bound
    assert actual == pytest.approx(hellinger * math.sqrt(2 - hellinger**2))


def test_a_p_value_past_the_range_of_floats_is_not_zero():
    result = bn.degree_test(np.repeat(generate_bits(20_000, 1), 2, axis=1), 0)
    assert result.log_p_value < -1000
    assert result.p_value > 0
    assert "e-" in result.summary


def test_a_small_budget_loses_power_and_is_reported():
    rows = generate_parity_rows(30, 4, 600, np.random.default_rng(0), noise=0.05)
    result = bn.degree_test(rows, 2, budget=1000)
    assert result.verdict == "inconclusive"
    assert "budget" in str(result)
    assert result.to_dict()["shortfalls"]


@pytest.mark.parametrize(
    ("row_count", "variable_count", "d"),
    [(1, 1, 0), (1, 5, 2), (2, 3, 1), (3, 3, 0), (12, 2, 9), (50, 130, 1), (40, 45, 40)],
)
def test_degenerate_shapes_are_inconclusive(row_count, variable_count, d):
    result = bn.degree_test(generate_bits(row_count, variable_count), d, alpha=1e-6, budget=1e9)
    assert result.verdict == "inconclusive"
    assert 0 < result.distance_bound <= 1


def test_constant_columns_are_accepted():
    assert bn.degree_test(np.zeros((2000, 70), dtype=int), 0).verdict == "accept"


def test_true_networks_have_error_rates_of_at_most_alpha():
    # At this level and number of runs, a rate of 1.5·alpha fails.
    run_count, alpha, rejection_count, failure_count = 400, 0.25, 0, 0
    for seed in range(run_count):
        true_network = generate_network(4, seed, 1, 2 + seed % 2)
        result = bn.degree_test(true_network.sample(600, seed), 1, 0.9, alpha)
        rejection_count += result.verdict == "reject"
        failure_count += bn.divergence(true_network, result.network).value > result.distance_bound
    assert is_rate_at_most(rejection_count, run_count, alpha)
    assert is_rate_at_most(failure_count, run_count, alpha)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"d": -1}, "d must be"),
        ({"d": 1.5}, "d must be"),
        ({"epsilon": 1}, "epsilon must be"),
        ({"epsilon": math.nan}, "epsilon must be"),
        ({"alpha": 0}, "alpha must be"),
        ({"seed": -3}, "seed must be"),
        ({"distance": "kl"}, "hellinger, tv"),
        ({"budget": math.inf}, "budget must be"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(bn.InputError, match=message):
        bn.degree_test(SAMPLE, **{"d": 1, **arguments})


def test_a_given_graph_is_accepted_when_true():
    result = bn.graph_test(SAMPLE, COLLIDER)
    assert result.verdict == "accept"
    assert result.network.graph == COLLIDER.graph


def test_a_missing_arc_is_named():
    result = bn.graph_test(SAMPLE, {"C": ["A", "B"]})
    assert result.verdict == "reject"
    assert {"C", "D"} <= set(result.evidence[0].variables)


@pytest.mark.parametrize(
    ("graph", "message"), [({"A": ["B"], "B": ["A"]}, "cycle"), ({"A": ["Z"]}, "Z")]
)
def test_a_bad_graph_raises(graph, message):
    with pytest.raises(bn.InputError, match=message):
        bn.graph_test(SAMPLE, graph)


def test_a_graph_with_forty_parents_raises():
    with pytest.raises(bn.TooLargeError, match="fewer parents"):
        bn.graph_test(generate_bits(500, 41), {"X0": [f"X{v}" for v in range(1, 41)]})


@pytest.mark.parametrize(
    ("name", "d", "level"),
    [
        ("nltcs.csv", 2, 1e-6),
        ("nltcs.csv", 3, 1e-6),
        ("coronary.csv", 0, 1e-6),
        ("coronary.csv", 3, 0.05),
        ("college-plans.discrete.txt", 3, 0.05),
        ("titanic_discrete.csv", 2, 0.05),
    ],
)
def test_public_tables_are_rejected(public_data, name, d, level):
    assert bn.degree_test(bn.read_table(public_data / "tables" / name), d).p_value < level


def test_columns_that_determine_each_other_get_a_small_network():
    copies = np.random.default_rng(0).integers(20, size=(3000, 1)).repeat(14, axis=1)
    result = bn.degree_test(copies, 8)
    assert result.verdict != "reject"
    assert max(map(len, result.network.graph.values())) == 1


def test_a_parent_is_kept_though_most_values_of_the_family_never_occur():
    """B and C show 80 of their 1,600 pairs of values, and BIC would charge D for all."""
    generator = np.random.default_rng(0)
    a, first, second = (generator.integers(high, size=6000) for high in (20, 2, 2))
    data = {"B": 2 * a + first, "C": 2 * a + second, "D": first ^ second}
    assert max(map(len, bn.degree_test(data, 2).network.graph.values())) == 2


@pytest.mark.parametrize(("row_count", "state_count"), [(10_000, 300), (20_000, 2000)])
def test_copy_of_a_column_with_many_states_is_rejected(row_count, state_count):
    codes = np.random.default_rng(0).integers(state_count, size=(row_count, 4))
    names = [f"X{index}" for index in range(4)]
    assert bn.degree_test(bn.as_table(codes, discrete=names), 0, alpha=1e-6).verdict != "reject"
    codes[:, 1] = codes[:, 0]
    table = bn.as_table(codes, discrete=names)
    for result in (bn.degree_test(table, 0), bn.graph_test(table, {})):
        assert result.p_value < 1e-6
        assert set(result.evidence[0].variables) == {"X0", "X1"}


def test_repeated_rows_with_thousands_of_states_do_not_raise():
    codes = np.random.default_rng(0).integers(3000, size=(20_000, 6)).repeat(5, axis=0)
    table = bn.as_table(codes, discrete=[f"X{index}" for index in range(6)])
    result = bn.degree_test(table, 2)
    assert result.verdict == "inconclusive"  # Two such parents can determine every other column.
    assert {item.route: item.status for item in result.evidence}["collisions"] == "no evidence"


def test_columns_that_the_graph_omits_are_named_as_isolated():
    [note] = bn.graph_test(SAMPLE, {"C": ["A", "B"]}).to_dict()["assumptions"]
    assert "'D'" in note
    assert "isolated" in note
    assert bn.graph_test(SAMPLE, {"C": ["A", "B"], "D": []}).to_dict()["assumptions"] == []


def test_smallest_alpha_and_epsilon_give_results():
    copies, options = (
        np.repeat(generate_bits(5000, 1), 3, axis=1),
        {"alpha": 1e-300, "epsilon": 1e-300},
    )
    assert bn.degree_test(copies, 0, **options).verdict == "reject"
    assert bn.graph_test(copies, {}, **options).verdict == "reject"
    scan = bn.degree_scan(copies, **options)
    assert (scan.min_degree, scan.sufficient_degree) == (1, None)
    assert "confidence" in str(scan)
    assert bn.plan(3, 1, **options).rows == math.inf > bn.plan(3, 1, alpha=1e-300).rows
    with pytest.raises(bn.InputError, match="alpha must be"):
        bn.degree_test(copies, 0, alpha=5e-324)


def test_required_row_count_past_the_range_of_floats_is_not_called_approximate():
    result = replace(bn.degree_test([[0, 1], [1, 0]], 1), rows_needed=math.inf)
    assert "distribution, more than 1e300 rows" in " ".join(str(result).split())
