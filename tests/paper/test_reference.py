"""The reference against values derived independently."""

import math
import sys
import threading
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import flint
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bndegree as bn
import bndegree_reference as exact
from bndegree.testing import strategies
from bndegree_reference.paper import sampling
from bndegree_reference.paper.testers import run_on_samples
from tests.paper.networks import (
    COLLIDER,
    UNIFORM_ROW,
    build_chain,
    build_exclusive_pair,
    build_parity,
)

ONE_IN_48 = """network tiny {}
variable A { type discrete [ 2 ] { rare, usual }; }
variable B { type discrete [ 2 ] { no, yes }; }
probability ( B | A ) { (usual) 0.1, 0.9; (rare) 1/3, 2/3; }
probability ( A ) { table 1/16, 15/16; }
"""


def test_file_reaches_the_reference_without_a_float(tmp_path):
    """3⁻⁴⁰ and 1 − 3⁻⁴⁰ have no exact float."""
    tiny = Fraction(1, 3**40)
    path = tmp_path / "network.bif"
    path.write_text(ONE_IN_48.replace("1/16, 15/16", f"{tiny}, {1 - tiny}"))
    p = bn.read_exact_network(path)
    assert p.tables["A"] == [[tiny, 1 - tiny]]
    assert p.probability("B", "no", given={"A": "usual"}) == Fraction(1, 10)
    assert {type(mass) for mass in p.joint.values()} == {Fraction}


def test_mass_of_one_48th_is_kept_at_that_threshold_by_both_implementations(tmp_path):
    path = tmp_path / "network.bif"
    path.write_text(ONE_IN_48)
    p = bn.read_exact_network(path)
    assert p.joint[0, 0] == Fraction(1, 48)
    assert (0, 0) in exact.support(p, "1/48")
    assert (0, 0) not in exact.support(p, Fraction(1, 48) + Fraction(1, 10**40))
    assert (0, 0) in bn.paper.support(bn.read_network(path), "1/48")


def test_rounded_float_is_rejected():
    with pytest.raises(ValueError, match="rounded float"):
        exact.Network({"A": []}, {"A": [[1 / 48, 47 / 48]]})


@pytest.mark.parametrize("samples", [0, 1, 5])
def test_risk_of_add_one_equals_its_closed_form(samples):
    """E 1/(T + 1) = (1 − (1 − p)^(N+1))/((N + 1)·p) for a binomial count T."""
    p = [Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)]
    seen = sum(mass * (1 - (1 - mass) ** (samples + 1)) for mass in p)
    assert exact.add_k_risk(p, samples, 1) == Fraction(samples + 3, samples + 1) * seen - 1


@pytest.mark.parametrize("p", [[0, 1], UNIFORM_ROW, ["1/50", "49/50"], ["1/10", "1/10", "4/5"]])
@pytest.mark.parametrize("samples", [1, 40])
def test_bound_of_add_k_is_above_the_exact_quantile(p, samples):
    k, bound = exact.add_k_bound(len(p), samples, "1/20")
    assert exact.add_k_quantile(p, samples, k, "1/20") <= bound


@pytest.mark.parametrize("n", [2, 3, 4])
def test_bayes_risk_is_that_of_the_optimal_estimate_over_all_hidden_points(n):
    rare, samples = Fraction(1, 5), 3
    family = [exact.hidden_point_network(bits, rare) for bits in product([0, 1], repeat=n - 1)]
    squares = [sum(p.joint[x] ** 2 for p in family) / len(family) for x in family[0].joint]
    risk = (1 - rare) ** samples * (sum(map(sympy.sqrt, squares)) ** 2 - 1)
    assert sympy.expand(exact.hidden_point_risk(n, rare, samples) - risk) == 0


def test_printed_shift_loses_mass_and_the_repair_does_not():
    p = exact.Network(
        {"A": [], "B": ["A"]}, {"A": [["29/32", "3/32"]], "B": [UNIFORM_ROW, UNIFORM_ROW]}
    )
    kept = exact.frequent_families(
        {(0, 0): 29, (0, 1): 29, (1, 0): 3, (1, 1): 3}, p.states, p.parents, Fraction(1, 32)
    )
    assert sum(exact.mass_shift(p, kept, printed=True).joint.values()) == Fraction(29, 32)
    assert sum(exact.mass_shift(p, kept).joint.values()) == 1


def test_equation_4_11_fails_as_printed_and_holds_as_repaired():
    graph, root = {"A": [], "B": ["A"]}, [["31/32", "1/32"]]
    p = exact.Network(graph, {"A": root, "B": [UNIFORM_ROW, [0, 1]]})
    q = exact.Network(graph, {"A": root, "B": [UNIFORM_ROW, ["3/4", "1/4"]]})
    printed = exact.recurrence(p, q, "1/32", printed=True)
    assert (printed.chi2[1], printed.split[1]) == (Fraction(9, 128), Fraction(-3, 128))
    assert min(exact.recurrence(p, q, "1/32").split_slack) >= 0


def test_printed_algorithm_3_accepts_a_far_network_that_the_repair_rejects():
    """H ≥ p/√2 > ε. Each verdict is the majority of the runs that δ = 1/100 asks for."""
    p, task = Fraction(1, 1000), (COLLIDER, Fraction(7, 10_000))
    far = build_exclusive_pair(exact, p)
    printed = exact.markov_test(far, *task, delta="1/100", printed=True)
    assert printed.accepted
    learned = printed.runs[0].learned
    assert learned.network.joint[1, 1, 0] == 0 < learned.unshifted.joint[1, 1, 0]
    assert exact.restricted_chi2(far, learned.network, learned.support) < task[1] ** 2 / 100
    assert not exact.markov_test(far, *task, delta="1/100").accepted
    assert not bn.paper.markov_test(build_exclusive_pair(bn, p), *task, delta="1/100").accepted


@pytest.mark.parametrize("distance", ["hellinger", "tv"])
def test_reference_decides_over_all_dags(distance):
    options = {"distance": distance, "delta": "1/10"}
    assert not exact.all_dags_test(build_parity(exact, 3), 1, "1/4", **options).accepted
    assert exact.all_dags_test(build_chain(exact, 3), 1, "1/4", **options).accepted


@pytest.mark.parametrize("options", [{}, {"distance": "tv"}, {"printed": True}])
def test_probability_of_acceptance_equals_a_sum_over_all_three_samples(options):
    """The sum stops at 22 rows of the third sample, where Poisson(2) has under 10⁻¹⁵ left."""
    p, graph = exact.Network({"A": []}, {"A": [["1/4", "3/4"]]}), {"A": []}
    constants, distance = (
        exact.Constants(
            mass_factor=Fraction(1, 3), test_cut=Fraction(1, 4), tv_mass_cut=Fraction(1)
        ),
        options.get("distance", "hellinger"),
    )
    plan = exact.plan_samples([2], 2, 1, distance, constants).with_rows([3, 2, 2])
    test_samples = [
        (sample, float(probability) * stats.poisson.pmf(size, 2))
        for size in range(23)
        for sample, probability in sampling.enumerate_samples(p, size)
    ]
    total = 0
    for stages in product(
        sampling.enumerate_samples(p, 3), sampling.enumerate_samples(p, 2), test_samples
    ):
        samples, probabilities = zip(*stages, strict=True)
        run = run_on_samples(
            samples, p.states, p.parents, plan, constants, printed="printed" in options
        )
        total += math.prod(probabilities) * run.identity.accepted
    result = exact.acceptance_probability(p, graph, 1, [3, 2, 2], constants=constants, **options)
    assert 0.1 < total < 0.99
    assert float(result) == pytest.approx(total, abs=1e-12)


def test_moments_of_the_statistic_equal_sums_over_poisson_counts():
    p, q = build_chain(exact, 2), build_chain(exact, 2, root=["1/100", "99/100"])
    tester = exact.identity_tester(q, Fraction(1, 4), 6)
    assert {tester.is_heavy(x) for x in q.joint} == {True, False}
    mean = variance = 0
    for x, mass in p.joint.items():
        distribution = [
            (float(tester.compute_term(x, n)), stats.poisson.pmf(n, float(6 * mass)))
            for n in range(60)
        ]
        mean += (cell := sum(z * probability for z, probability in distribution))
        variance += sum((z - cell) ** 2 * probability for z, probability in distribution)
    assert [*map(float, tester.moments(p))] == pytest.approx([mean, variance])


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        (lambda random: sampling.sample_binomial(4, Fraction(1, 5), random), stats.binom(4, 0.2)),
        (
            lambda random: sampling.sample_binomial(10**12, Fraction(1, 3), random),
            stats.binom(10**12, 1 / 3),
        ),
        (lambda random: sampling.sample_poisson(3, random), stats.poisson(3)),
    ],
)
def test_exact_draws_follow_their_distribution(draw, distribution):
    """By the Dvoretzky–Kiefer–Wolfowitz inequality, each false alarm is below 10⁻⁷."""
    random, size = Random(0), 3000
    counts, cumulative = Counter(draw(random) for _ in range(size)), 0
    values = sorted(counts)
    for value, expected in zip(values, distribution.cdf(values), strict=True):
        cumulative += counts[value] / size
        assert abs(cumulative - expected) < math.sqrt(math.log(2e7) / (2 * size))


def test_rows_and_callables_are_sample_access():
    rows = [(0, 0)] * 5 + [(1, 1)] * 5
    for source in (rows, lambda m: rows[:m]):
        learned = exact.near_proper_learn(source, {"X1": ["X0"]}, 1, rows=[5, 5])
        assert learned.frequent.families[1][0][1] is False
    plan = exact.plan_samples([2, 2], 2, 1)
    with pytest.raises(ValueError, match=f"{plan.support_rows + plan.learning_rows:,} are needed"):
        exact.near_proper_learn(rows, {}, 1)
    with pytest.raises(ValueError, match="must be a cell"):
        exact.near_proper_learn([(0, 2)], {}, 1)


def test_concurrent_samplers_agree_with_serial_ones_and_restore_the_precision():
    p, seeds, precision = build_chain(exact, 5), range(4), flint.ctx.prec

    def learn_entries(seed):
        return exact.near_proper_learn(p, p.graph, "1/100000", seed).network.entries

    expected, actual = [learn_entries(seed) for seed in seeds], {}
    threads = [
        threading.Thread(target=lambda s=seed: actual.update({s: learn_entries(s)}), daemon=True)
        for seed in seeds
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(timeout=20)
    finally:
        sys.setswitchinterval(interval)
    assert [actual.get(seed) for seed in seeds] == expected
    assert flint.ctx.prec == precision


@pytest.mark.parametrize("exponent", range(120, 160, 4))
def test_enclosure_of_exp_near_zero_contains_its_taylor_bounds(exponent):
    x = Fraction(1, 2**exponent)
    for bit_count in (128, 256):
        low, high = exact.enclosure(sympy.exp(x), bit_count)
        assert low <= 1 + x + x**2 / 2 + x**3
        assert 1 + x + x**2 / 2 <= high <= low + Fraction(1, 2 ** (bit_count - 8))


@pytest.mark.parametrize(
    "number", [sympy.oo, sympy.sqrt(-2), sympy.Symbol("x"), sympy.log(sympy.log(2) - 1)]
)
def test_enclosure_rejects_what_is_not_a_finite_real_constant(number):
    with pytest.raises(ValueError, match="finite"):
        exact.enclosure(number)


@given(strategies.networks(), st.data())
def test_recurrence_equals_sums_over_the_cells_of_each_prefix(p, data):
    q, tau = (
        data.draw(strategies.hypotheses(p, same_graph=True)),
        data.draw(strategies.thresholds(p)),
    )
    terms = exact.recurrence(p, q, tau)
    for k in range(len(p.variables)):
        p_k, q_k = p.get_prefix(k + 1), q.get_prefix(k + 1)
        support = exact.support(p_k, tau)
        assert terms.chi2[k] == exact.restricted_chi2(p_k, q_k, support)
        assert terms.p_mass[k] == exact.support_mass(p_k, support)
        assert terms.q_mass[k] == exact.support_mass(q_k, support)


def test_recurrence_on_a_long_chain_does_not_enumerate_its_cells():
    p, q = build_chain(exact, 60), build_chain(exact, 60, UNIFORM_ROW)
    assert set(exact.recurrence(p, q, 0).chi2) == {Fraction(4, 25)}
