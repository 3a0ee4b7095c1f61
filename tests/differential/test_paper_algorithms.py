"""Both implementations get the same samples, and must agree on every step."""

import math
from dataclasses import replace
from fractions import Fraction
from statistics import median
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing import strategies
from bndegree.testing.strategies import name_graph, name_states, networks
from bndegree_fast.constants import PaperConstants
from bndegree_fast.paper import all_dags, identity, learner, plans, sample_sizes, testers
from bndegree_reference.paper.testers import enumerate_maximal_dags, run_on_samples
from tests.differential.paper_cases import (
    CONSTANT_OVERRIDES,
    DISTANCES,
    EPSILONS,
    approx,
    assert_same_cpts,
    assert_same_families,
    create_scripted_oracles,
    pack_sample,
    sample_sequences,
    to_coded,
)


@st.composite
def cases(draw, run_count=1, shapes=None):
    arities = draw(st.sampled_from(shapes) if shapes else strategies.arity_lists())
    samples = draw(sample_sequences(arities, run_count))
    return SimpleNamespace(
        arities=arities,
        graph=draw(strategies.graphs(len(arities))),
        samples=samples,
        epsilon=draw(EPSILONS),
        distance=draw(DISTANCES),
        rows=[sample.total() for sample in samples[:3]],
        overrides=draw(CONSTANT_OVERRIDES),
    )


def create_design(case, run_count=1, family_size=None, printed=False):
    family_size = family_size or plans.compute_max_family_size(case.graph, case.arities)
    constants = PaperConstants(**case.overrides)
    plan = plans.plan_samples(case.arities, family_size, case.epsilon, case.distance, constants)
    return sample_sizes.TesterDesign(
        constants, plan.with_rows(case.rows), run_count, 1, False, printed
    )


def call_reference(function, case, structure=None, **options):
    """Call `function` on the case's samples, with its graph unless `structure` is given."""
    source = create_scripted_oracles(case.arities, case.samples)[1]
    structure = name_graph(case.graph) if structure is None else structure
    options |= {"distance": case.distance, "rows": case.rows}
    return function(
        source, structure, case.epsilon, constants=exact.Constants(**case.overrides), **options
    )


def create_oracle(case):
    return create_scripted_oracles(case.arities, case.samples)[0]


def assert_same_learner_output(actual, expected):
    assert_same_cpts(actual.unshifted, expected.unshifted)
    assert_same_cpts(actual.network, expected.network)
    assert_same_families(actual.frequent, expected.frequent)
    assert_same_families(actual.support, expected.support)
    assert vars(actual.plan) == vars(expected.plan)


def assert_same_decision(actual, expected):
    assert actual.statistic == approx(float(expected.statistic), absolute=1e-10)
    assert actual.critical_value == float(expected.critical_value)
    limit = expected.max_outside_count
    assert actual.max_outside_count == (limit and float(limit))
    assert (actual.accepted, actual.outside_count) == (expected.accepted, expected.outside_count)


@pytest.mark.compares(fast=[learner.learn_support], reference=[exact.effective_support])
@given(cases())
def test_algorithm_1_equals_reference(case):
    actual = learner.learn_support(create_oracle(case), case.graph, create_design(case).plan)
    assert_same_families(actual, call_reference(exact.effective_support, case))


@pytest.mark.compares(
    fast=[learner.learn_network, learner.learn_from_counts], reference=[exact.near_proper_learn]
)
@given(cases())
def test_algorithm_2_equals_reference(case):
    actual = learner.learn_network(create_oracle(case), case.graph, create_design(case).plan)
    assert_same_learner_output(actual, call_reference(exact.near_proper_learn, case))


@pytest.mark.compares(fast=[identity.build_identity_tester], reference=[exact.identity_tester])
@given(networks(), st.integers(1, 200), EPSILONS, st.data())
def test_identity_tester_equals_reference_with_a_cell_on_the_floor(q, size, epsilon, data):
    floor = data.draw(st.sampled_from(sorted(set(q.joint.values())))) * len(q.joint)
    accuracy, p = epsilon**2, data.draw(strategies.hypotheses(q))
    overrides = {"cell_floor": floor / accuracy}
    actual = identity.build_identity_tester(
        to_coded(q), accuracy, size, PaperConstants(**overrides)
    )
    expected = exact.identity_tester(q, accuracy, size, exact.Constants(**overrides))
    sample = data.draw(strategies.samples(q.arities) | st.just({}))
    assert_same_decision(
        actual.test_sample(pack_sample(q.arities, sample)), expected.decide(sample)
    )
    assert actual.compute_moments(to_coded(p)) == approx([*map(float, expected.moments(p))])


@pytest.mark.compares(fast=[identity.run_identity_test], reference=[exact.identity_test])
@given(networks(), EPSILONS, st.booleans(), st.data())
def test_identity_test_equals_reference_at_the_critical_value(q, epsilon, is_below, data):
    sample = data.draw(strategies.samples(q.arities))
    size, (oracle, source) = sample.total(), create_scripted_oracles(q.arities, [sample])
    statistic = exact.identity_tester(q, epsilon**2, size).decide(sample).statistic
    critical_value = statistic - is_below * (1 + abs(statistic)) / 10**8
    overrides = {"test_cut": critical_value / (size * epsilon**2)}
    actual = identity.run_identity_test(
        oracle, to_coded(q), epsilon**2, size, np.random.default_rng(0), PaperConstants(**overrides)
    )
    expected = exact.identity_test(
        source, q, epsilon, rows=size, constants=exact.Constants(**overrides)
    )
    assert_same_decision(actual, expected)


@pytest.mark.compares(
    fast=[testers.run_markov_test, testers.prepare_decision_rule], reference=[exact.markov_test]
)
@given(cases(run_count=3), st.sampled_from([(Fraction(1, 3), 1), (Fraction(7, 27), 3)]))
def test_algorithm_3_equals_reference(case, amplification):
    delta, run_count = amplification
    expected = call_reference(exact.markov_test, case, delta=delta)
    design, generator = create_design(case, run_count), np.random.default_rng(0)
    accepted, runs = testers.run_markov_test(create_oracle(case), case.graph, design, generator)
    for run, expected_run in zip(runs, expected.runs, strict=True):
        assert_same_learner_output(run.learned, expected_run.learned)
        assert_same_decision(run.identity, expected_run.identity)
    assert accepted == expected.accepted


@pytest.mark.compares(fast=[all_dags.find_accepted_graph], reference=[exact.all_dags_test])
@pytest.mark.parametrize("printed", [False, True])
@given(cases(3, [[2, 2, 2], [2, 1, 3], [3, 2], [2]]), st.sampled_from([2, 1, 0]), st.booleans())
def test_all_dags_test_equals_reference_at_the_deciding_statistic(printed, case, d, is_below):
    graphs, states = enumerate_maximal_dags(len(case.arities), d), name_states(case.arities)
    family_size = math.prod(sorted(case.arities)[::-1][: d + 1])
    plan, constants = create_design(case, 3, family_size).plan, exact.Constants(**case.overrides)
    statistics = [
        [
            run_on_samples(
                case.samples[i : i + 3], states, graph, plan, constants
            ).identity.statistic
            for i in (0, 3, 6)
        ]
        for graph in graphs
    ]
    deciding = (
        min(map(median, statistics)) if printed else median(map(min, zip(*statistics, strict=True)))
    )
    critical_value = deciding - is_below * (1 + abs(deciding)) / 10**8
    # With this failure, three runs give the error 1/100 per graph.
    delta = Fraction(len(graphs) if printed else 1, 100)
    case.overrides |= {
        "test_cut": critical_value / (plan.test_rows * plan.accuracy),
        "failure": Fraction(1, 20),
    }
    expected = call_reference(exact.all_dags_test, case, d, delta=delta, printed=printed)
    design, generator = create_design(case, 3, family_size, printed), np.random.default_rng(0)
    graph = all_dags.find_accepted_graph(create_oracle(case), graphs, design, generator)
    assert (expected.repetitions, vars(expected.plan)) == (3, vars(plan))
    assert (graph is not None, graph and name_graph(graph)) == (expected.accepted, expected.graph)


@pytest.mark.parametrize(("printed", "accepted"), [(False, True), (True, False)])
def test_runs_that_accept_different_graphs_form_a_majority_unless_printed(printed, accepted):
    """In run i, two bits are equal and the third is independent. Each graph has one of the arcs."""
    cells, runs = list(np.ndindex(2, 2, 2)), [(0, 1), (1, 2), (0, 2)]
    samples = [{x: 1000 for x in cells if x[u] == x[v]} for u, v in runs for _ in range(3)]
    case = SimpleNamespace(
        arities=[2] * 3,
        samples=samples,
        epsilon=Fraction(1, 10),
        distance="hellinger",
        rows=[4000] * 3,
        overrides={},
    )
    graphs = [((), (0,), ()), ((), (), (1,)), ((), (), (0,))]
    design = replace(create_design(case, 3, 4), printed=printed)
    graph = all_dags.find_accepted_graph(
        create_oracle(case), graphs, design, np.random.default_rng(0)
    )
    assert graph == (graphs[0] if accepted else None)
