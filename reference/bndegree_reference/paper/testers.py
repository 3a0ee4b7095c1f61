"""Section 5: Algorithm 3, its repetition, and the test over all DAGs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from random import Random
from typing import Any

from bndegree_reference.graphs import Graph, enumerate_dags
from bndegree_reference.paper.constants import DEFAULTS, Constants
from bndegree_reference.paper.identity import IdentityTester, IdentityTestResult, identity_tester
from bndegree_reference.paper.learner import (
    LearnerResult,
    add_k_network,
    learn_from_samples,
    plan_for_graph,
    select_hypothesis,
)
from bndegree_reference.paper.networks import NamedGraph, Network, States, get_arities
from bndegree_reference.paper.numbers import Rational, Symbolic, validate_integer, validate_rational
from bndegree_reference.paper.sample_sizes import (
    Plan,
    compute_union_bound_sample_size,
    plan_samples,
    repetitions,
)
from bndegree_reference.paper.sampling import (
    Access,
    Source,
    enumerate_samples,
    open_source,
    sample_poisson,
)
from bndegree_reference.paper.supports import Support, frequent_families
from bndegree_reference.tables import Cpts, Sample


@dataclass(frozen=True)
class RunResult:
    """The hypothesis and the decision of one run of Algorithm 3."""

    learned: LearnerResult
    identity: IdentityTestResult


@dataclass(frozen=True)
class MarkovTestResult:
    """The decision of Algorithm 3.

    Attributes
    ----------
    accepted : bool
        Whether a majority of `runs` accepted.
    runs : tuple of RunResult
    plan : Plan
    """

    accepted: bool
    runs: tuple[RunResult, ...]
    plan: Plan


@dataclass(frozen=True)
class AllDagsTestResult:
    """The decision of the test over all DAGs.

    Attributes
    ----------
    accepted : bool
    graph : dict or None
        If the test accepted, the first graph with the most accepting runs; with `printed`, the
        first with a majority.
    graph_count : int
        The number of maximal DAGs.
    repetitions : int
        The number of independent runs.
    plan : Plan
    """

    accepted: bool
    graph: dict[str, list[str]] | None
    graph_count: int
    repetitions: int
    plan: Plan


def build_tester(
    learned: LearnerResult, constants: Constants = DEFAULTS, *, printed: bool = False
) -> IdentityTester:
    """Return the tester of line 3 of Algorithm 3.

    As printed, the subroutine covers only the cells of A, and so misses the mass of Q̃ that
    equation 4.8 loses. In total variation it covers those too, and the other rows are counted.
    """
    plan, q = learned.plan, learned.network
    tester = identity_tester(q, plan.accuracy, plan.test_rows, constants)
    restricted = replace(tester, q={x: q.joint[x] for x in learned.support})
    if printed:
        return replace(restricted, floor=Fraction(0))
    if plan.distance == "tv":
        limit = constants.tv_mass_cut * plan.epsilon * plan.test_rows
        return replace(restricted, max_outside_count=limit)
    return tester


def _draw_samples(source: Access, plan: Plan, run_count: int, random: Random) -> list[list[Sample]]:
    """Draw the support, learning and test samples of each run."""
    test_sizes = [sample_poisson(plan.test_rows, random) for _ in range(run_count)]
    source.require(run_count * (plan.support_rows + plan.learning_rows) + sum(test_sizes))
    return [[*map(source.draw, (plan.support_rows, plan.learning_rows, m))] for m in test_sizes]


def run_on_samples(
    samples: Sequence[Sample],
    states: States,
    graph: Graph,
    plan: Plan,
    constants: Constants = DEFAULTS,
    *,
    printed: bool = False,
) -> RunResult:
    """Run Algorithm 3 once, on its support, learning and test samples."""
    learned = learn_from_samples(samples[:2], states, graph, plan, printed=printed)
    return RunResult(learned, build_tester(learned, constants, printed=printed).decide(samples[2]))


def _take_majority(votes: Iterable[bool], vote_count: int) -> bool:
    """Return the majority of an odd number of `votes`, and consume no more than decide it."""
    tally = Counter[bool]()
    for vote in votes:
        tally[vote] += 1
        if 2 * tally[vote] > vote_count:
            break
    return tally[True] > tally[False]


def markov_test(
    p: Source,
    graph: NamedGraph,
    epsilon: Rational,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    delta: Rational = Fraction(1, 3),
    rows: Sequence[int] | None = None,
    constants: Constants = DEFAULTS,
    printed: bool = False,
) -> MarkovTestResult:
    """Run Algorithm 3: accept P that is Markov to `graph`, and reject P that is ε-far from that.

    Each error has probability at most δ, by a majority of independent runs.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    graph : mapping
        The parents of each variable, by name.
    epsilon : rational number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    delta : rational number
        The error probability δ.
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.
    printed : bool, default False
        Whether to run the paper's text as printed, in place of the repair.

    Returns
    -------
    MarkovTestResult

    Examples
    --------
    >>> p = Network({"A": [], "B": ["A"]}, {"A": [["1/2", "1/2"]], "B": [[1, 0], [0, 1]]})
    >>> markov_test(p, {}, "1/4").accepted
    False
    """
    random = Random(seed)
    source = open_source(p, random)
    parents, plan = plan_for_graph(source.states, graph, epsilon, distance, constants)
    plan = plan.with_rows(rows)
    runs = tuple(
        run_on_samples(samples, source.states, parents, plan, constants, printed=printed)
        for samples in _draw_samples(source, plan, repetitions(delta, constants), random)
    )
    accepted = _take_majority((run.identity.accepted for run in runs), len(runs))
    return MarkovTestResult(accepted, runs, plan)


def acceptance_probability(
    p: Network,
    graph: NamedGraph,
    epsilon: Rational,
    rows: Sequence[int],
    *,
    distance: str = "hellinger",
    constants: Constants = DEFAULTS,
    printed: bool = False,
) -> Symbolic:
    """Return the probability that one run of Algorithm 3 accepts, summed over all samples.

    Parameters
    ----------
    p : Network
        The true distribution.
    graph : mapping
        The parents of each variable, by name.
    epsilon : rational number
        The distance ε, in (0, 1].
    rows : sequence of int
        Sizes of the support, learning and test samples.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.
    printed : bool, default False
        Whether to run the paper's text as printed, in place of the repair.

    Returns
    -------
    sympy expression

    Raises
    ------
    ValueError
        If a sample has more than 10⁶ outcomes.
    """
    import sympy

    parents, plan = plan_for_graph(p.states, graph, epsilon, distance, constants)
    plan = plan.with_rows(rows)
    supports = defaultdict[Any, Fraction](Fraction)
    estimates = defaultdict[Cpts, Fraction](Fraction)
    for sample, probability in enumerate_samples(p, plan.support_rows):
        supports[frequent_families(sample, p.states, parents, plan.threshold).families] += (
            probability
        )
    for sample, probability in enumerate_samples(p, plan.learning_rows):
        estimates[add_k_network(sample, p.states, parents, plan.k).entries] += probability
    terms = []
    for flags, cpts in product(supports, estimates):
        q, frequent = Network.from_coded(p.states, parents, cpts), Support(p.states, parents, flags)
        learned = select_hypothesis(q, frequent, plan, printed=printed)
        tester = build_tester(learned, constants, printed=printed)
        terms.append(supports[flags] * estimates[cpts] * tester.compute_acceptance_probability(p))
    return sympy.Add(*terms)


def enumerate_maximal_dags(n: int, d: int) -> list[Graph]:
    """Return the DAGs of in-degree at most `d` with the most arcs. Every other is a subgraph."""
    max_arc_count = sum(min(index, d) for index in range(n))
    return sorted(graph for graph in enumerate_dags(n, d) if sum(map(len, graph)) == max_arc_count)


def all_dags_test(
    p: Source,
    d: int,
    epsilon: Rational,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    delta: Rational = Fraction(1, 3),
    rows: Sequence[int] | None = None,
    constants: Constants = DEFAULTS,
    printed: bool = False,
) -> AllDagsTestResult:
    """Test whether P is Markov to some DAG of in-degree at most `d` (Theorem 5.1, second part).

    A run tests all G graphs on the same three samples, and accepts if any graph is accepted. Only
    false acceptance needs a union bound, which a larger test sample provides.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    d : int
        The maximum in-degree.
    epsilon : rational number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    delta : rational number
        The error probability δ.
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.
    printed : bool, default False
        Whether to amplify each graph's test to error δ/G by a majority vote, as the paper does.

    Returns
    -------
    AllDagsTestResult

    Examples
    --------
    >>> p = Network({"A": [], "B": ["A"]}, {"A": [["1/2", "1/2"]], "B": [[1, 0], [0, 1]]})
    >>> all_dags_test(p, 0, "1/4").accepted
    False
    """
    random, failure = Random(seed), validate_rational("delta", delta, 1)
    source = open_source(p, random)
    arities = get_arities(source.states)
    graphs = enumerate_maximal_dags(len(arities), validate_integer("d", d))
    family_size = prod(sorted(arities, reverse=True)[: d + 1])
    plan = plan_samples(arities, family_size, epsilon, distance, constants)
    if not printed:
        test_size = compute_union_bound_sample_size(prod(arities), len(graphs), plan, constants)
        plan = replace(plan, test_rows=test_size)
    plan = plan.with_rows(rows)
    run_count = repetitions(failure / len(graphs) if printed else failure, constants)
    runs = _draw_samples(source, plan, run_count, random)

    @cache
    def is_accepted(graph: Graph, run: int) -> bool:
        return run_on_samples(runs[run], source.states, graph, plan, constants).identity.accepted

    indices = range(run_count)
    if printed:  # Some graph is accepted in a majority of the runs.
        winners = (
            g for g in graphs if _take_majority((is_accepted(g, i) for i in indices), run_count)
        )
        graph = next(winners, None)
    elif _take_majority((any(is_accepted(g, i) for g in graphs) for i in indices), run_count):
        graph = max(graphs, key=lambda g: sum(is_accepted(g, i) for i in indices))
    else:
        graph = None
    names = list(source.states)
    named = graph and {names[v]: [names[u] for u in parents] for v, parents in enumerate(graph)}
    return AllDagsTestResult(graph is not None, named or None, len(graphs), run_count, plan)
