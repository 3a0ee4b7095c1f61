"""The algorithms through `bn.paper`, on real sample access."""

import inspect
import json
import math
import pickle
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import bndegree as bn
import bndegree_reference as exact
from bndegree_fast.networks.network import count_families
from bndegree_fast.paper.oracles import NetworkOracle, TableOracle, bound_poisson_draw
from tests.paper.networks import build_chain, build_grid, build_parity

paper = bn.paper


def test_names_and_arguments_are_those_of_the_reference():
    assert set(exact.__all__) - set(paper.__all__) == {"enclosure"}
    for name in set(exact.__all__) & set(paper.__all__):
        if inspect.isfunction(reference := getattr(exact, name)):
            expected = [
                parameter
                for parameter in inspect.signature(reference).parameters
                if parameter != "printed"
            ]
            assert (
                list(inspect.signature(getattr(paper, name)).parameters)[: len(expected)]
                == expected
            )


@pytest.mark.parametrize(
    "call",
    [
        lambda library, p, q: library.add_k([3, 0, 1], "1/2"),
        lambda library, p, q: [
            library.add_k_risk([0.2, 0.8], 9, 2),
            library.add_k_quantile([0.2, 0.8], 9, 2, 0.1),
        ],
        lambda library, p, q: [
            *library.add_k_errors([0.2, 0.8], 3, 1),
            *library.add_k_bound(3, 100, 0.05),
        ],
        lambda library, p, q: [
            f(p, q)
            for f in (library.chi2, library.kl, library.hellinger, library.hellinger_squared)
        ],
        lambda library, p, q: [
            library.total_variation(p, q),
            library.divergence(p, q),
            library.count_dags(5, 2),
        ],
        lambda library, p, q: [
            library.restricted_chi2(p, q, s) for s in (library.support(p, 0.05), {(0, 1, 1)}, [])
        ],
        lambda library, p, q: [library.restricted_chi2([0.2, 0.8], [0.5, 0.5], {1})],
        lambda library, p, q: [
            library.support_mass(q, kept := library.support(p, 0.2, {"X0": ["X2"]})),
            len(kept),
        ],
        lambda library, p, q: [bit for cell in library.support(p, 0.05) for bit in cell],
        lambda library, p, q: library.family_masses(p, ((2,), (), ()))[0][1],
        lambda library, p, q: library.mass_shift(q, library.support(p, 0.28)).tables["X1"][0],
        lambda library, p, q: [
            *library.recurrence(p, q, 0.05).slack,
            library.recurrence_probability(p, 0.01, 2, 1),
        ],
        lambda library, p, q: library.add_k_network(
            {(0, 1, 1): 3}, p.states, ((), (0,), ()), 1
        ).tables["X1"][0],
        lambda library, p, q: [
            len(library.frequent_families({(0, 1, 1): 3, (0, 0, 1): 1}, p.states, ((),) * 3, 0.125))
        ],
        lambda library, p, q: [
            *(t := library.identity_tester(q, 0.25, 9)).moments(p),
            t.decide({(0, 0, 0): 4}).statistic,
        ],
        lambda library, p, q: [
            library.hidden_point_risk(6, 0.01, 50),
            library.chi2(*(library.hidden_point_network([1, 0], r) for r in (0.1, 0.2))),
        ],
        lambda library, p, q: [
            library.repetitions(0.01),
            library.plan_samples([2, 3], 6, 0.1, "tv").learning_rows,
        ],
    ],
)
def test_same_call_gives_the_same_numbers(call):
    actual, expected = (
        [*map(float, call(library, build_chain(library, 3), build_chain(library, 3, [0.5, 0.5])))]
        for library in (paper, exact)
    )
    assert actual == pytest.approx(expected, rel=1e-9)


def assert_binomial(counts, row_count, probabilities):
    """Each call has a false-alarm rate below 10⁻⁸."""
    tails = np.minimum(
        stats.binom.cdf(counts, row_count, probabilities),
        stats.binom.sf(counts - 1, row_count, probabilities),
    )
    assert tails.min() > 1e-8 / (2 * tails.size)


@pytest.mark.parametrize("row_count", [300, 10**10])
def test_counts_drawn_from_a_network_have_its_masses_and_come_from_one_sample(row_count):
    p, generator = build_grid(3, 0), np.random.default_rng(0)
    graph = ((), (0, 8), (1,), (), (2, 6), (), (), (5,), ())
    source, masses = NetworkOracle(p.coded, generator), paper.family_masses(p, graph)
    for counts in (
        source.create_counter(graph, row_count)(row_count),
        count_families(source.draw_sample(row_count), graph),
    ):
        assert_binomial(np.vstack(counts), row_count, np.vstack(masses))
        assert counts[1].sum(axis=0).tolist() == counts[2].sum(axis=1).tolist()
        assert counts[8][0].tolist() == counts[1].reshape(2, 2, 2).sum(axis=(0, 2)).tolist()


def test_sorted_table_is_sampled_at_random_without_replacement():
    source = TableOracle(bn.as_table(np.repeat([[0], [1]], 5000, axis=0)).packed, seed=0)
    first, second = (
        count_families(source.draw_sample(row_count), ((),))[0] for row_count in (4000, 6000)
    )
    assert_binomial(first, 4000, 0.5)
    assert (first + second).tolist() == [[5000, 5000]]


@pytest.mark.checks_property(fast=[bound_poisson_draw])
def test_poisson_draw_exceeds_its_bound_with_negligible_probability():
    means = [1, 2, 5, 30, 1000, 10**6, 10**10]
    assert stats.poisson.sf([*map(bound_poisson_draw, means)], means).max() < 1e-9


def create_row_source(network, convert):
    seeds = iter(range(10**6))
    return lambda size: convert(network.sample(size, next(seeds)))


SOURCES = {
    "network": lambda p: p,
    "table": lambda p: p.sample(200_000),
    "callable": lambda p: create_row_source(p, lambda table: table),
    "callable of arrays": lambda p: create_row_source(p, bn.Table.to_numpy),
    "access": lambda p: paper.Access(p.states, create_row_source(p, bn.Table.to_numpy)),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_algorithm_3_distinguishes_parity_from_independence_on_any_access(source):
    """H > 0.54 from independence. With 2,000 rows Z is over 100 deviations from its limit."""
    p, options = build_parity(bn, 3), {"rows": (1000, 100_000, 2000)}
    assert paper.markov_test(source(p), p.graph, 0.5, **options).accepted
    assert not paper.markov_test(source(p), {}, 0.5, **options).accepted
    assert paper.identity_test(source(p), p, 0.5, rows=2000).accepted
    assert not paper.identity_test(source(p), build_chain(bn, 3), 0.5, rows=2000).accepted


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_poisson_sample_may_be_empty(source):
    """With no rows Z = m. Forty samples of mean 1 all have rows with probability 10⁻⁸."""
    p = build_chain(bn, 3)
    runs = paper.markov_test(source(p), p.graph, 0.5, delta=0.01, rows=(1, 1, 1)).runs
    assert len(runs) > 40
    assert any(run.identity.statistic == 1 for run in runs)


@pytest.mark.parametrize("distance", ["hellinger", "tv"])
def test_over_all_dags_parity_needs_all_of_its_parents(distance):
    verdicts = [
        paper.all_dags_test(build_parity(bn, 4), d, 0.25, distance=distance, delta=1e-7)
        for d in (0, 2, 3)
    ]
    assert [result.accepted for result in verdicts] == [False, False, True]


def test_algorithm_3_is_right_on_forty_bits_with_the_sizes_that_it_derives():
    """Five fair bits have a copy each. Without those arcs H² ≥ 1 − 2^(−5/2), so H > 0.9.

    Z has a deviation near √(2·2⁴⁰), and lies more than six of them from its limit.
    """
    base, copies = build_chain(bn, 30), {f"B{v}": [f"A{v}"] for v in range(5)}
    roots = {f"A{v}": [] for v in range(5)}
    cpts = dict.fromkeys(base.graph, ([0.6, 0.4], [0.45, 0.55])) | {"X0": [0.5, 0.5]}
    cpts |= dict.fromkeys(roots, (0.5, 0.5)) | dict.fromkeys(copies, np.eye(2))
    p = bn.Network(base.graph | roots | copies, cpts)
    assert paper.markov_test(p, p.graph, 0.9, constants=paper.Constants()).accepted
    assert not paper.markov_test(p, base.graph, 0.9, constants=paper.Constants()).accepted


def test_algorithm_2_meets_theorem_4_1_on_a_long_chain_with_rare_families():
    """The learner draws over 10¹¹ rows, so each inequality holds with a wide margin."""
    base = build_chain(bn, 200)
    rare = {f"X{v}": [[1 - 1e-9, 1e-9], [1e-5, 1 - 1e-5]] for v in range(5, 200, 10)}
    p = bn.Network(base.graph, base.tables | rare)
    learned = paper.near_proper_learn(p, p.graph, 0.1)
    tolerance = float(paper.Constants().mass_factor) * 0.1**2
    assert 1 - 4 * tolerance <= paper.support_mass(p, learned.support) < 1
    assert paper.support_mass(learned.network, learned.support) == pytest.approx(1, abs=1e-12)
    assert paper.restricted_chi2(p, learned.network, learned.support) <= 14 * tolerance
    assert paper.chi2(p, learned.network) == math.inf
    tau = learned.plan.threshold
    nested = paper.support(p, 4 * tau), learned.frequent, paper.support(p, tau)
    for inner, middle, outer in zip(*(kept.families for kept in nested), strict=True):
        assert (inner <= middle).all()
        assert (middle <= outer).all()
    steps = paper.recurrence(p, learned.unshifted, tau)
    assert steps.chi2[-1] == pytest.approx(paper.restricted_chi2(p, learned.unshifted, nested[2]))


def test_wide_network_is_sampled_in_batches():
    p = build_grid(25, 0)
    learned = paper.near_proper_learn(p, p.graph, 0.5, rows=(10_000, 500_000))
    assert (
        max(np.abs(learned.network.tables[v] - table).max() for v, table in p.tables.items()) < 0.03
    )
    with pytest.raises(bn.TooLargeError, match="row by row"):
        paper.near_proper_learn(p, p.graph, 0.5)


def test_estimated_probability_of_the_recurrence_covers_a_binomial_sum():
    """On one fair bit it holds where χ² ≤ 2β + 4τ."""
    row_count, tau = 100_000, 1e-6
    q = (np.arange(row_count + 1) + 1) / (row_count + 2)
    expected = stats.binom.pmf(np.arange(row_count + 1), row_count, 0.5)[
        (q - 0.5) ** 2 / (q * (1 - q)) <= 6 * tau
    ].sum()
    result = paper.recurrence_probability(
        build_chain(bn, 1, [0.5, 0.5]), tau, row_count, 1, trials=3000, alpha=1e-7
    )
    assert not result.exact
    assert result.low < expected < result.high < result.low + 0.11


def test_table_with_too_few_rows_reports_a_sufficient_size():
    p = build_chain(bn, 3)
    with pytest.raises(bn.InputError, match="the table has 100 rows") as error:
        paper.markov_test(p.sample(100), p.graph, 0.9, delta=0.3, constants=paper.Constants())
    required_count = int(re.search(r"([\d,]+) are needed", str(error.value))[1].replace(",", ""))
    assert (
        len(
            paper.markov_test(
                p.sample(required_count), p.graph, 0.9, delta=0.3, constants=paper.Constants()
            ).runs
        )
        == 3
    )
    with pytest.raises(bn.InputError, match=f"{required_count:,} are needed"):
        paper.markov_test(
            p.sample(required_count - 1), p.graph, 0.9, delta=0.3, constants=paper.Constants()
        )


def test_other_constants_change_the_plan_and_void_the_guarantee():
    p = build_chain(bn, 3)
    default = paper.markov_test(p, p.graph, 0.5, constants=paper.Constants())
    custom = paper.markov_test(
        p, p.graph, 0.5, constants=replace(paper.Constants(), mass_factor=0.1)
    )
    assert custom.plan.threshold == 10 * default.plan.threshold
    assert (default.delta, custom.delta) == (1 / 3, None)
    assert "at most 1/3" in str(default)
    assert "no guarantee" in custom.lines[-1]


def test_results_repeat_with_their_seed_and_keep_names_as_text():
    p = bn.Network({"<b>": [], "y": ["<b>"]}, {"<b>": [0.3, 0.7], "y": [[0.9, 0.1], [0.2, 0.8]]})
    calls = [
        lambda seed: paper.near_proper_learn(p, p.graph, 0.5, seed),
        lambda seed: paper.markov_test(p, p.graph, 0.05, seed, distance="tv"),
        lambda seed: paper.identity_test(p, p, 0.05, seed),
        lambda seed: paper.recurrence(p, calls[0](seed).unshifted, 0.01),
    ]
    for call in calls:
        assert (
            json.dumps(call(1).to_dict())
            == json.dumps(call(1).to_dict())
            != json.dumps(call(2).to_dict())
        )
        assert str(pickle.loads(pickle.dumps(call(1)))) == str(call(1))
        assert call(1).lines[0][:8] in call(1)._repr_html_()
    page = paper.all_dags_test(p, 1, 0.5, delta=1e-7)._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


CHAIN, BINARY_STATES = build_chain(bn, 3), {"X0": [0, 1]}
STAR_GRAPH = {"X0": [f"X{v}" for v in range(1, 41)]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: paper.markov_test(CHAIN, {}, 0), r"epsilon must be in \(0, 1\], got 0"),
        (lambda: paper.markov_test(CHAIN, {}, math.nan), "epsilon must be"),
        (lambda: paper.markov_test(CHAIN, {}, 0.1, delta=0), "delta must be in"),
        (lambda: paper.markov_test(CHAIN, {}, 0.1, distance="kl"), "one of hellinger, tv"),
        (lambda: paper.markov_test(CHAIN, {"Y": []}, 0.1), "'Y' is not a variable"),
        (lambda: paper.markov_test(CHAIN, {}, 0.1, rows=1000), "up to three sizes"),
        (lambda: paper.markov_test(CHAIN, {}, 0.1, constants={}), "Constants record"),
        (lambda: paper.markov_test(CHAIN, {}, 1e-7), "limit is 1e15"),
        (lambda: paper.identity_test(CHAIN, CHAIN, 1e-6), "in floating point"),
        (lambda: paper.markov_test(build_chain(bn, 50), {}, 0.5), "GiB"),
        (lambda: paper.markov_test(build_chain(bn, 3000), {}, 0.5), "about 1e453 rows"),
        (
            lambda: paper.near_proper_learn(build_chain(bn, 41), STAR_GRAPH, 0.5),
            "use fewer parents",
        ),
        (lambda: paper.all_dags_test(build_chain(bn, 12), 1, 0.5), "degree_test"),
        (lambda: paper.markov_test(lambda size: [[0]], {}, 0.5), "rows, got 1"),
        (
            lambda: paper.markov_test(lambda size: [[2]] * size, {}, 0.5),
            "'2' is not a state of 'X0'",
        ),
        (lambda: paper.markov_test(build_chain(exact, 3), {}, 0.5), "bndegree.Network"),
        (
            lambda: paper.add_k_network([[0, 1]], BINARY_STATES, {}, 1),
            "one state index per variable",
        ),
        (lambda: paper.add_k_network({(0,): -1}, BINARY_STATES, {}, 1), "integers >= 0"),
        (lambda: paper.support(CHAIN, -1), "threshold must be in"),
        (lambda: paper.support(build_chain(exact, 3), 0), "must be a bndegree.Network"),
        (lambda: paper.mass_shift(CHAIN, paper.support(CHAIN, 0, {})), "share their graph"),
        (lambda: paper.recurrence(CHAIN, build_parity(bn, 3), 0.1), "share their graph"),
        (
            lambda: paper.divergence(CHAIN, CHAIN, "kl", kept=paper.support(CHAIN, 0)),
            "kind must be chi2",
        ),
        (lambda: paper.add_k([0, 0], 0), "empty sample"),
        (lambda: paper.add_k_quantile([0.1] * 10, 1000, 1, 0.1), "add_k_bound"),
        (lambda: paper.hidden_point_network([2], Fraction(1, 2)), "zeros and ones"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(bn.InputError, match=message):
        call()
