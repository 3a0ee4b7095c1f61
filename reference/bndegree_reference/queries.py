"""Marginal and conditional probabilities of a network, by enumeration of its joint distribution."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from bndegree_reference.graphs import Graph
from bndegree_reference.tables import Cpts, compute_row_probability


def compute_evidence_probability(graph: Graph, cpts: Cpts, evidence: Mapping[int, int]) -> Fraction:
    """Return P(e), where `evidence` maps each observed variable to its state."""
    domains = ([evidence[v]] if v in evidence else range(len(cpt[0])) for v, cpt in enumerate(cpts))
    return sum((compute_row_probability(graph, cpts, row) for row in product(*domains)), Fraction())


def compute_posterior(
    graph: Graph, cpts: Cpts, target: int, evidence: Mapping[int, int]
) -> list[Fraction] | None:
    """Return P(x, e) / P(e) for each state x of the unobserved `target`, or None if P(e) = 0."""
    joints = [
        compute_evidence_probability(graph, cpts, {**evidence, target: state})
        for state in range(len(cpts[target][0]))
    ]
    total = sum(joints)
    return [joint / total for joint in joints] if total else None
