"""Section 4.2: Algorithms 1 and 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from bndegree_reference.graphs import Graph
from bndegree_reference.paper.constants import DEFAULTS, Constants
from bndegree_reference.paper.networks import NamedGraph, Network, States, encode_graph, get_arities
from bndegree_reference.paper.numbers import Rational, Symbolic, validate_number
from bndegree_reference.paper.sample_sizes import Plan, compute_max_family_size, plan_samples
from bndegree_reference.paper.sampling import Source, open_source
from bndegree_reference.paper.supports import (
    Support,
    frequent_families,
    mass_shift,
    positive_families,
)
from bndegree_reference.tables import Sample, fit_network


@dataclass(frozen=True)
class LearnerResult:
    """The output of Algorithm 2.

    Attributes
    ----------
    unshifted : Network
        Q, the add-K network.
    frequent : Support
        Algorithm 1's S̃.
    network : Network
        Q̃; or Q in total variation, which needs no mass shift.
    support : Support
        The set on which `network` is close to P in χ².
    plan : Plan
    """

    unshifted: Network
    frequent: Support
    network: Network
    support: Support
    plan: Plan


def plan_for_graph(
    states: States, graph: NamedGraph, epsilon: Rational, distance: str, constants: Constants
) -> tuple[Graph, Plan]:
    """Return the encoded `graph` and the plan for its largest CPT."""
    parents, arities = encode_graph(graph, tuple(states)), get_arities(states)
    family_size = compute_max_family_size(parents, arities)
    return parents, plan_samples(arities, family_size, epsilon, distance, constants)


def add_k_network(sample: Sample, states: States, graph: Graph, k: Rational | Symbolic) -> Network:
    """Return the add-K estimate of every CPT row, by lines 5 to 12 of Algorithm 2.

    Parameters
    ----------
    sample : mapping from cell to int
        The count of each row.
    states : mapping
        The states of each variable, in order.
    graph : tuple of tuple of int
        The parents of each variable.
    k : rational number or sympy expression
        The smoothing parameter K ≥ 0.

    Returns
    -------
    Network
    """
    cpts = fit_network(sample, graph, get_arities(states), validate_number("k", k))
    return Network.from_coded(states, graph, cpts)


def select_hypothesis(
    q: Network, frequent: Support, plan: Plan, *, printed: bool = False
) -> LearnerResult:
    """Run line 13 of Algorithm 2. In the repair, S̃ becomes the support of Q̃."""
    if plan.distance == "tv":
        return LearnerResult(q, frequent, q, frequent, plan)
    shifted = mass_shift(q, frequent, printed=printed)
    return LearnerResult(q, frequent, shifted, positive_families(shifted), plan)


def learn_from_samples(
    samples: Sequence[Sample], states: States, graph: Graph, plan: Plan, *, printed: bool = False
) -> LearnerResult:
    """Run Algorithm 2 on its support sample and its learning sample."""
    support_sample, learning_sample = samples
    frequent = frequent_families(support_sample, states, graph, plan.threshold)
    q = add_k_network(learning_sample, states, graph, plan.k)
    return select_hypothesis(q, frequent, plan, printed=printed)


def effective_support(
    p: Source,
    graph: NamedGraph,
    epsilon: Rational,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    rows: Sequence[int] | None = None,
    constants: Constants = DEFAULTS,
) -> Support:
    """Run Algorithm 1, which estimates the effective support.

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
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    Support
        S̃.
    """
    source = open_source(p, Random(seed))
    parents, plan = plan_for_graph(source.states, graph, epsilon, distance, constants)
    sample = source.draw(plan.with_rows(rows).support_rows)
    return frequent_families(sample, source.states, parents, plan.threshold)


def near_proper_learn(
    p: Source,
    graph: NamedGraph,
    epsilon: Rational,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    rows: Sequence[int] | None = None,
    constants: Constants = DEFAULTS,
    printed: bool = False,
) -> LearnerResult:
    """Run Algorithm 2, with the graph as an input and the mass shift as the last step.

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
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.
    printed : bool, default False
        Whether to run the paper's text as printed, in place of the repair.

    Returns
    -------
    LearnerResult

    Examples
    --------
    >>> p = Network({"A": []}, {"A": [[0, 1]]})
    >>> list(near_proper_learn(p, p.graph, "1/2").support)
    [(1,)]
    """
    source = open_source(p, Random(seed))
    parents, plan = plan_for_graph(source.states, graph, epsilon, distance, constants)
    plan = plan.with_rows(rows)
    source.require(plan.support_rows + plan.learning_rows)
    samples = source.draw(plan.support_rows), source.draw(plan.learning_rows)
    return learn_from_samples(samples, source.states, parents, plan, printed=printed)
