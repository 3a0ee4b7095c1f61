import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import bndegree as bn
import bndegree_reference as exact
from bndegree_fast.inference.estimates import compute_mean_interval, estimate_support_mass
from tests.paper.networks import build_chain, build_grid

KINDS = ["hellinger", "tv", "kl", "chi2"]


def build_product(n, probability):
    names = [f"X{v}" for v in range(n)]
    return bn.Network(
        {name: [] for name in names}, {name: [1 - probability, probability] for name in names}
    )


def test_restricted_chi2_on_a_thousand_nodes_equals_exact_transfer_matrices():
    """The chains run in opposite directions, so no two tables line up."""
    n, rows = 1000, [["9/10", "1/10"], ["1/5", "4/5"]]
    p_rows, q_rows = (
        np.vectorize(Fraction)(rows),
        np.vectorize(Fraction)([["8/9", "1/9"], ["1/4", "3/4"]]),
    )
    p_root, q_root = np.array([Fraction(3, 10), Fraction(7, 10)]), np.array([Fraction(1, 2)] * 2)
    backward = {f"X{v}": [f"X{v + 1}"] if v < n - 1 else [] for v in reversed(range(n))}
    p = build_chain(bn, n)
    q = bn.Network(backward, dict.fromkeys(backward, q_rows) | {f"X{n - 1}": [q_root]})
    kept = bn.paper.support(p, "1/20")
    assert kept.families[1].tolist() == [[True, False], [True, True]]

    def sum_paths(start, step, end):
        for flags in kept.families[1:]:
            start = start @ np.where(flags, step, 0)
        return (start * end).sum()

    p_mass, q_mass = sum_paths(p_root, p_rows, 1), sum_paths(np.array([1, 1]), q_rows.T, q_root)
    expected = sum_paths(p_root**2, p_rows**2 / q_rows.T, 1 / q_root) - 2 * p_mass + q_mass
    assert bn.paper.restricted_chi2(p, q, kept) == pytest.approx(float(expected), rel=1e-11)
    assert bn.paper.support_mass(q, kept) == pytest.approx(float(q_mass), rel=1e-11)


@pytest.mark.parametrize("offset", [2.0**-40, 2.0**-10])
def test_thousand_independent_bits_keep_relative_accuracy(offset):
    expected = math.expm1(1000 * math.log1p(4 * offset**2))
    result = bn.divergence(build_product(1000, 0.5 + offset), build_product(1000, 0.5), "chi2")
    assert result.value == pytest.approx(expected, rel=1e-11, abs=0)


def test_value_past_the_range_of_floats_keeps_its_logarithm():
    result = bn.divergence(build_product(400, 1.0), build_product(400, 0.1), "chi2")
    assert result.log_value == pytest.approx(400 * math.log(10))
    assert str(result) == "χ² divergence: 1.00000000e+400 (exact)"
    assert not result.to_dict()["infinite"]


def test_total_variation_over_many_blocks_equals_a_sum_over_binomials():
    success_counts = np.arange(19)
    expected = (
        np.abs(
            stats.binom.pmf(success_counts, 18, 0.3) - stats.binom.pmf(success_counts, 18, 0.4)
        ).sum()
        / 2
    )
    assert bn.paper.total_variation(
        build_product(18, 0.3), build_product(18, 0.4)
    ) == pytest.approx(expected)


def test_total_variation_of_a_large_network_is_a_narrow_labelled_estimate():
    success_counts = np.arange(61)
    expected = (
        np.abs(
            stats.binom.pmf(success_counts, 60, 0.3) - stats.binom.pmf(success_counts, 60, 0.31)
        ).sum()
        / 2
    )
    result = bn.divergence(build_product(60, 0.3), build_product(60, 0.31), "tv", alpha=1e-7)
    assert not result.exact
    assert result.low < expected < result.high < 1.1 * result.low
    assert "an estimate" in result.lines[0]
    with pytest.raises(bn.TooLargeError, match="enumerating the cells"):
        bn.paper.total_variation(build_product(60, 0.3), build_product(60, 0.31))


def test_difference_in_cells_too_rare_to_draw_is_covered():
    result = bn.divergence(build_product(60, 1e-12), build_product(60, 2e-12), "tv", rows=1000)
    assert 0 < result.low <= 60e-12 <= result.high < 1e-5


@pytest.fixture(scope="module")
def wide_network():
    return build_grid(25, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_descendants_of_a_difference_are_pruned(wide_network, kind):
    q = bn.Network(wide_network.graph, wide_network.tables | {"0,0": [0.9, 0.1]})
    expected = bn.divergence(wide_network.tables["0,0"][0], [0.9, 0.1], kind).value
    assert bn.divergence(wide_network, q, kind).value == pytest.approx(expected)
    assert bn.divergence(wide_network, wide_network, kind).to_dict()["high"] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_networks_too_wide_for_elimination_get_an_interval(wide_network, kind):
    """They differ in the last corner alone, which ignores its parents."""
    p, q = (
        bn.Network(wide_network.graph, wide_network.tables | {"24,24": [row] * 4})
        for row in ([0.5, 0.5], [0.2, 0.8])
    )
    result = bn.divergence(p, q, kind, rows=20_000, alpha=1e-7)
    assert result.draws == 20_000
    assert (
        result.low
        < bn.divergence([0.5, 0.5], [0.2, 0.8], kind).value
        < result.high
        < 1.2 * result.low
    )


@pytest.mark.checks_property(fast=[estimate_support_mass])
def test_mass_of_a_support_on_a_wide_network_gets_an_interval(wide_network):
    p = bn.Network(wide_network.graph, wide_network.tables | {"24,24": [[0.25, 0.75]] * 4})
    kept = bn.paper.positive_families(bn.Network(p.graph, p.tables | {"24,24": [[0, 1]] * 4}))
    with pytest.raises(bn.TooLargeError, match="estimated_support_mass"):
        bn.paper.support_mass(p, kept)
    result = bn.paper.estimated_support_mass(p, kept, rows=20_000, alpha=1e-7)
    assert 0.7 < result.low < 0.75 < result.high < 0.8


def test_family_masses_of_a_wide_network_with_few_ancestors():
    """Every pair of 30 roots has a child, which links them all."""
    roots = [f"R{v}" for v in range(30)]
    graph = {root: [] for root in roots} | {a + b: [a, b] for a in roots for b in roots if a < b}
    cpts = {v: [[0.25, 0.75]] * 2 ** len(parents) for v, parents in graph.items()}
    masses = bn.paper.family_masses(bn.Network(graph, cpts), graph)
    assert masses[-1] * 64 == pytest.approx(np.array([[1, 3], [3, 9], [3, 9], [9, 27]]))


@pytest.mark.parametrize("draw_count", [1, 7, 200])
@pytest.mark.checks_property(fast=[compute_mean_interval])
def test_interval_of_a_mean_misses_no_more_often_than_alpha(draw_count):
    low, high = np.array(
        [
            compute_mean_interval(success_count / draw_count, draw_count, 0.1)
            for success_count in range(draw_count + 1)
        ]
    ).T
    for probability in np.linspace(0, 1, 101):
        distribution = stats.binom.pmf(np.arange(draw_count + 1), draw_count, probability)
        assert (
            max(distribution[probability < low].sum(), distribution[probability > high].sum())
            <= 0.05
        )


@pytest.mark.parametrize("kind", KINDS)
def test_variables_states_and_parents_are_matched_by_name(kind):
    states = {"A": ["a0", "a1"], "B": ["b0", "b1", "b2"], "C": ["c0", "c1"]}
    rows = [[Fraction(n, 7), 1 - Fraction(n, 7)] for n in range(1, 7)]
    first = (
        {"A": [], "B": [], "C": ["A", "B"]},
        {"A": [[0.4, 0.6]], "B": [[0.2, 0.3, 0.5]], "C": rows},
        states,
    )
    second = (
        {"C": ["B", "A"], "B": ["A"], "A": []},
        {"C": rows, "B": [[0.1, 0.2, 0.7], [0.3, 0.3, 0.4]], "A": [[0.4, 0.6]]},
        {"A": ["a1", "a0"], "B": ["b2", "b0", "b1"], "C": ["c1", "c0"]},
    )
    expected = exact.divergence(exact.Network(*first), exact.Network(*second), kind)
    result = bn.divergence(bn.Network(*first), bn.Network(*second), kind)
    assert result.value == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((build_product(2, 0.5), build_product(3, 0.5)), "only one side has 'X2'"),
        (
            (build_product(1, 0.5), bn.Network({"X0": []}, {"X0": [1, 0]}, {"X0": list("ny")})),
            "states of 'X0'",
        ),
        ((build_product(1, 0.5), [0.5, 0.5]), "two networks or two lists"),
        (([0.5, 0.5], [0.2, 0.3, 0.5]), "equal length, got 2 and 3"),
        (([0.5, 0.4], [0.5, 0.5]), "sums to 0.9"),
        (("p.bif", "q.bif"), "must be a bndegree.Network"),
        (([1], [1], "js"), "must be one of hellinger, tv, kl, chi2"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(bn.InputError, match=message):
        bn.divergence(*arguments)


@pytest.mark.parametrize(
    "names",
    [
        ("networks/alarm.bif", "formats/alarm.net"),
        ("formats/dog.bifxml", "formats/dog_javabayes.bif"),
    ],
)
def test_one_network_in_two_formats_is_at_distance_zero(public_data, names):
    assert bn.divergence(*(bn.read_network(public_data / name) for name in names)).high < 1e-7


def test_command_prints_every_kind_and_strict_json(cli, tmp_path):
    paths = tmp_path / "p.bif", tmp_path / "q.net"
    build_product(2, 0.5).write(paths[0])
    build_product(2, 1.0).write(paths[1])
    assert cli("distance", *paths).out.splitlines() == [
        "Hellinger distance: 0.707106781 (exact)",
        "Total variation: 0.75 (exact)",
        "KL divergence: inf (exact)",
        "χ² divergence: inf (exact)",
    ]
    result = cli("distance", *paths, "--kind", "kl", "--kind", "tv", "--json").json()
    assert list(result) == ["kl", "tv"]
    assert (result["kl"]["value"], result["kl"]["infinite"]) == (None, True)
    assert result["tv"]["value"] == pytest.approx(0.75)
    for options in (["--kind", "js"], ["--alpha", "2"], ["--rows", "0"]):
        run = cli("distance", *paths, *options)
        assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)


def test_state_that_one_side_lacks_has_probability_zero_there():
    graph = {"A": [], "B": ["A"]}
    p = bn.Network(
        graph, {"A": [0.5, 0.5], "B": [[0.2, 0.8], [0.6, 0.4]]}, {"A": list("xy"), "B": list("uv")}
    )
    truncated = bn.Network(graph, {"A": [1], "B": [0.3, 0.7]}, {"A": list("y"), "B": list("uv")})
    padded = bn.Network(graph, {"A": [0, 1], "B": [[1, 0], [0.3, 0.7]]}, p.states)
    for kind in ("hellinger", "kl"):
        assert bn.divergence(truncated, p, kind).value == bn.divergence(padded, p, kind).value > 0
        assert bn.divergence(p, truncated, kind).value == bn.divergence(p, padded, kind).value


@pytest.mark.parametrize("floor", [1e-3, 1e-200])
def test_chi2_of_distant_wide_networks_is_reported_as_a_lower_bound(wide_network, floor):
    """Every variable ignores its parents, so χ² is that of a product, and above 10²⁰."""
    p, q = (
        bn.Network(
            wide_network.graph, {v: [row] * len(cpt) for v, cpt in wide_network.tables.items()}
        )
        for row in ([0.99, 0.01], [1 - floor, floor])
    )
    result = bn.divergence(p, q, "chi2", rows=2000)
    assert "at least" in str(result)
    assert "about" not in str(result)
    assert result.to_dict()["is_lower_bound"]
    assert 0 < result.value == result.low
    assert result.log_value < 625 * math.log(0.99**2 / (1 - floor) + 0.01**2 / floor)


def test_kl_without_a_finite_upper_limit_is_reported_as_a_lower_bound(wide_network):
    """Q excludes a state that P reaches too rarely to be sampled, so KL is infinite."""
    p, q = (
        bn.Network(wide_network.graph, wide_network.tables | {"24,24": [row] * 4, "0,0": root})
        for row, root in (([1 - 1e-12, 1e-12], [0.5, 0.5]), ([1, 0], [0.4, 0.6]))
    )
    assert "at least" in str(bn.divergence(p, q, "kl", rows=2000))


@pytest.mark.parametrize("kind", ["kl", "chi2"])
def test_sampled_cell_that_q_excludes_proves_an_infinite_divergence(wide_network, kind):
    q = bn.Network(wide_network.graph, wide_network.tables | {"24,24": [[1, 0]] * 4})
    assert bn.divergence(wide_network, q, kind, rows=2000).to_dict()["infinite"]
