"""For each function of the reference: a strategy for its arguments, and its expected result."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing import strategies
from bndegree.testing.plain_data import to_fraction_list
from bndegree.testing.strategies import name_graph, name_states
from bndegree_reference.graphs import Graph
from bndegree_reference.paper.sample_sizes import (
    Plan,
    compute_max_family_size,
    compute_union_bound_sample_size,
)
from bndegree_reference.paper.testers import enumerate_maximal_dags
from bndegree_reference.tables import Row

type Arguments = tuple[Any, ...]

_SMOOTHINGS = st.sampled_from(to_fraction_list([1, "1/2", 0, 2, 7]))
_DELTAS = st.sampled_from(to_fraction_list(["1/10", "1/20", "3/10", "1/1000", "1e-6", "9/10"]))
_EPSILONS = st.sampled_from(to_fraction_list([1, "1/2", "1/4", "1/16"]))
_RARE_MASSES = st.sampled_from(to_fraction_list(["1/2", "1/16", "1/4096", 0, 1]))
_SHAPES = st.sampled_from([[2], [3], [2, 2], [3, 2], [2, 2, 2], [2, 1, 3]])
_NETWORKS = _SHAPES.flatmap(lambda arities: strategies.networks(arities, dyadic=True))
_PLAN_SIZES = ("support_rows", "learning_rows", "test_rows")


@dataclass(frozen=True)
class Specification:
    """How one function is tested.

    `evaluate` maps exact `arguments` to the exact result. `normalize` maps an implementation's
    result, the expected one and the tolerance to the form that is compared.
    """

    arguments: st.SearchStrategy[Arguments]
    evaluate: Callable[..., Any]
    normalize: Callable[[Any, Any, float], Any] = lambda actual, expected, tolerance: actual


@st.composite
def _draw_vector_pair(draw: st.DrawFn) -> Arguments:
    p = draw(strategies.distributions(dyadic=True))
    others = (strategies.distributions(len(p), flag, dyadic=True) for flag in (True, False))
    return p, draw(st.one_of(*others, st.just(p)))


@st.composite
def _draw_restricted_vector_pair(draw: st.DrawFn) -> Arguments:
    p, q = draw(_draw_vector_pair())
    return p, q, sorted(draw(st.sets(st.sampled_from(range(len(p))))))


@st.composite
def _draw_estimation_problem(draw: st.DrawFn) -> Arguments:
    p, size = draw(strategies.distributions(dyadic=True)), draw(st.integers(0, 6))
    return p, size, draw(_SMOOTHINGS.filter(lambda k: k or size))


def _append_argument(
    arguments: st.SearchStrategy[Arguments], extra: Callable[..., st.SearchStrategy[Any]]
) -> st.SearchStrategy[Arguments]:
    return arguments.flatmap(lambda first: extra(*first).map(lambda last: (*first, last)))


@st.composite
def _draw_sampled_graph(draw: st.DrawFn) -> Arguments:
    arities = draw(_SHAPES)
    states = {name: [*range(len(labels))] for name, labels in name_states(arities).items()}
    return draw(strategies.samples(arities, 8)), states, draw(strategies.graphs(len(arities)))


@st.composite
def _draw_frequency_problem(draw: st.DrawFn) -> Arguments:
    """Generate samples of 128 rows, so that a count can equal 2τN in floats too."""
    sample, states, graph = draw(_draw_sampled_graph())
    sample[min(sample)] += 128 - sample.total()
    count = draw(st.sampled_from(sorted({0, *sample.values()})))
    return sample, states, graph, Fraction(max(2 * count - draw(st.integers(0, 1)), 0), 512)


@st.composite
def _draw_recurrence_problem(draw: st.DrawFn) -> Arguments:
    p = draw(_NETWORKS)
    q = draw(strategies.hypotheses(p, same_graph=True, dyadic=True))
    return p, q, draw(strategies.thresholds(p))


def _round_sample(p: exact.Network, size: int, rare_count: int = 0) -> Counter[Row]:
    """Return about `size`·P(x) rows in each cell, but `rare_count` in place of 0."""
    sample = Counter({x: math.floor(size * mass) or rare_count for x, mass in p.joint.items()})
    sample[max(p.joint, key=p.joint.__getitem__)] += size - sample.total()
    return +sample


def _draw_stage_samples(
    draw: st.DrawFn, p: exact.Network, graphs: Sequence[Graph], plan: Plan
) -> dict[str, Any]:
    """Draw three samples with frequencies near 2τ, but none so near that floats cannot decide."""
    boundary = math.floor(2 * plan.threshold * plan.support_rows)
    rare_count = draw(st.sampled_from([0, boundary + 1, boundary - 1, boundary // 2 + 1]))
    support_sample = _round_sample(p, plan.support_rows, rare_count)
    for graph in graphs:
        thresholds = (plan.threshold * (1 + Fraction(sign, 10**9)) for sign in (-1, 1))
        masks = (exact.frequent_families(support_sample, p.states, graph, t) for t in thresholds)
        assume(len({mask.families for mask in masks}) == 1)
    test_source = draw(st.just(p) | strategies.hypotheses(p, dyadic=True))
    others = _round_sample(p, plan.learning_rows), _round_sample(test_source, plan.test_rows)
    return {"arities": p.arities, "samples": [support_sample, *others]}


@st.composite
def _draw_graph_problem(draw: st.DrawFn, sample_count: int) -> Arguments:
    p, epsilon = draw(_NETWORKS), draw(_EPSILONS)
    graph = draw(st.just(p.parents) | strategies.graphs(len(p.arities)))
    plan = exact.plan_samples(p.arities, compute_max_family_size(graph, p.arities), epsilon)
    source = _draw_stage_samples(draw, p, [graph], plan)
    return source | {"samples": source["samples"][:sample_count]}, graph, epsilon


@st.composite
def _draw_degree_problem(draw: st.DrawFn) -> Arguments:
    p, d, epsilon = draw(_NETWORKS), draw(st.integers(0, 2)), draw(_EPSILONS)
    graphs = enumerate_maximal_dags(len(p.arities), d)
    plan = exact.plan_samples(p.arities, math.prod(sorted(p.arities)[::-1][: d + 1]), epsilon)
    size = compute_union_bound_sample_size(len(p.joint), len(graphs), plan)
    return _draw_stage_samples(draw, p, graphs, replace(plan, test_rows=size)), d, epsilon


@st.composite
def _draw_identity_problem(draw: st.DrawFn) -> Arguments:
    q, epsilon = draw(_NETWORKS), draw(_EPSILONS)
    p, plan = draw(strategies.hypotheses(q, dyadic=True)), exact.plan_samples(q.arities, 1, epsilon)
    sample = _round_sample(p, plan.test_rows + draw(st.integers(-2, 2)))
    return {"arities": q.arities, "samples": [sample]}, q, epsilon


def _replay_samples(source: dict[str, Any]) -> exact.Access:
    samples = iter(source["samples"])
    return exact.Access(name_states(source["arities"]), lambda size: next(samples))


def _evaluate_on_graph(function: Callable[..., Any], *fields: str) -> Callable[..., Any]:
    def evaluate_function(source: dict[str, Any], graph: Graph, epsilon: Fraction) -> Any:
        result = function(_replay_samples(source), name_graph(graph), epsilon)
        return _select_fields(result, *fields) if fields else result

    return evaluate_function


def _select_fields(result: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


def _evaluate_markov_test(source: dict[str, Any], graph: Graph, epsilon: Fraction) -> Any:
    identity = _evaluate_on_graph(exact.markov_test)(source, graph, epsilon).runs[0].identity
    return _select_fields(identity, "accepted", "statistic")


def _merge_errors(actual: Any, expected: list[list[float]], tolerance: float) -> Any:
    """Merge values that floats split, by moving each onto the nearest expected value."""
    merged = dict.fromkeys((value for value, _ in expected), 0.0)
    for value, probability in dict(actual).items():
        nearest = min(merged, key=lambda key: 0 if key == value else abs(key - float(value)))
        is_match = math.isclose(nearest, value, rel_tol=tolerance, abs_tol=tolerance**2)
        key = nearest if is_match else value
        if probability:
            merged[key] = merged.get(key, 0.0) + probability
    return sorted(merged.items())


def _allow_rounding_up(actual: Any, expected: dict[str, Any], tolerance: float) -> Any:
    """Accept one more row, since a float ceiling can exceed an exact integer."""
    values = dict(actual if isinstance(actual, dict) else vars(actual))
    return values | {
        name: expected[name] for name in _PLAN_SIZES if values[name] == expected[name] + 1
    }


_SINGLE_NETWORKS = st.tuples(_NETWORKS)
_BOUND_PROBLEMS = st.tuples(st.integers(1, 50), st.integers(1, 10**6), _DELTAS)
_DIVERGENCES = ("chi2", "kl", "hellinger", "hellinger_squared", "total_variation")
_ARGUMENTS: dict[str, st.SearchStrategy[Arguments]] = {
    **dict.fromkeys(_DIVERGENCES, _draw_vector_pair()),
    "restricted_chi2": _draw_restricted_vector_pair(),
    "divergence": _append_argument(
        _draw_vector_pair(), lambda p, q: st.sampled_from(["hellinger", "kl", "chi2", "tv"])
    ),
    "add_k": st.tuples(strategies.counts(), _SMOOTHINGS).filter(lambda a: a[1] or any(a[0])),
    "add_k_risk": _draw_estimation_problem(),
    "add_k_quantile": _append_argument(_draw_estimation_problem(), lambda *_: _DELTAS),
    "add_k_bound": _BOUND_PROBLEMS,
    "bound_minimax_chi2": _BOUND_PROBLEMS,
    "bound_add_k_chi2": st.tuples(
        st.integers(1, 50), st.integers(1, 10**6), _SMOOTHINGS.filter(bool), _DELTAS
    ),
    "choose_smoothing": st.tuples(st.integers(1, 200), _DELTAS),
    "count_dags": st.tuples(st.integers(0, 8), st.integers(0, 8)),
    "repetitions": st.tuples(_DELTAS),
    "hidden_point_network": st.tuples(st.lists(st.integers(0, 1), max_size=4), _RARE_MASSES),
    "hidden_point_risk": st.tuples(st.integers(1, 20), _RARE_MASSES, st.integers(0, 50)),
    "family_masses": _append_argument(
        _SINGLE_NETWORKS, lambda p: strategies.graphs(len(p.arities))
    ),
    "support": _append_argument(_SINGLE_NETWORKS, strategies.thresholds),
    "support_mass": _append_argument(_SINGLE_NETWORKS, lambda p: strategies.supports(p.arities)),
    "positive_families": _SINGLE_NETWORKS,
    "mass_shift": _append_argument(
        _SINGLE_NETWORKS, lambda q: strategies.supports(q.arities, q.parents, dense=False)
    ),
    "frequent_families": _draw_frequency_problem(),
    "add_k_network": _append_argument(_draw_sampled_graph(), lambda *_: _SMOOTHINGS),
    "recurrence": _draw_recurrence_problem(),
    "recurrence_probability": st.tuples(
        strategies.networks([2, 2], dyadic=True),
        st.sampled_from(to_fraction_list(["1/100", "3/100", "3/1000"])),
        st.integers(0, 3),
        _SMOOTHINGS.filter(bool),
    ),
}

SPECIFICATIONS = {
    **{name: Specification(value, getattr(exact, name)) for name, value in _ARGUMENTS.items()},
    "add_k_errors": Specification(
        _draw_estimation_problem(),
        lambda *arguments: list(exact.add_k_errors(*arguments).items()),
        _merge_errors,
    ),
    "plan_samples": Specification(
        st.tuples(
            strategies.arity_lists(max_variables=12),
            st.integers(1, 32),
            _EPSILONS,
            st.sampled_from(["hellinger", "tv"]),
        ),
        lambda *arguments: _select_fields(
            exact.plan_samples(*arguments), "threshold", "k", "beta", *_PLAN_SIZES
        ),
        _allow_rounding_up,
    ),
    "effective_support": Specification(
        _draw_graph_problem(1), _evaluate_on_graph(exact.effective_support)
    ),
    "near_proper_learn": Specification(
        _draw_graph_problem(2), _evaluate_on_graph(exact.near_proper_learn, "network", "support")
    ),
    "identity_test": Specification(
        _draw_identity_problem(),
        lambda source, q, epsilon: _select_fields(
            exact.identity_test(_replay_samples(source), q, epsilon), "accepted", "statistic"
        ),
    ),
    "markov_test": Specification(_draw_graph_problem(3), _evaluate_markov_test),
    "all_dags_test": Specification(
        _draw_degree_problem(),
        lambda source, d, epsilon: _select_fields(
            exact.all_dags_test(_replay_samples(source), d, epsilon), "accepted"
        ),
    ),
}
