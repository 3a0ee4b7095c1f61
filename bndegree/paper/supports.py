"""Sections 4.2 to 4.4: the supports S′, S and S̃, and the mass shift."""

from collections.abc import Iterable, Mapping
from typing import Any

from bndegree.api.alignment import States, reindex_tables
from bndegree.api.divergences import create_generator
from bndegree.model.network import Network
from bndegree.paper.arguments import (
    AnyGraph,
    Number,
    encode_any_graph,
    validate_network,
    validate_number,
    validate_sample_size,
)
from bndegree.paper.sources import Sample, encode_sample, validate_states
from bndegree.results.estimate import EstimateResult
from bndegree.results.support import Support
from bndegree.validation import validate_probability
from bndegree_fast.arrays import Floats
from bndegree_fast.errors import InputError
from bndegree_fast.inference import DEFAULT_SAMPLE_SIZE
from bndegree_fast.inference.estimates import estimate_support_mass
from bndegree_fast.inference.marginals import compute_family_masses
from bndegree_fast.inference.support_masks import SupportMask, compute_support_mass
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import count_families
from bndegree_fast.paper import supports


def align_support(kept: Support, states: States, graph: Graph | None = None) -> SupportMask:
    """Return `kept` in the order of `states`. If `graph` is given, `kept` must be on that graph."""
    if not isinstance(kept, Support):
        raise InputError(f"kept must be a bndegree.paper.Support, got a {type(kept).__name__}")
    mask = SupportMask(*reindex_tables(kept.coded.graph, kept.families, kept.states, states, graph))
    if graph is not None and mask.graph != graph:
        raise InputError(f"the network and kept must share their graph, got {kept.graph} in kept")
    return mask


def family_masses(p: Network, graph: AnyGraph) -> list[Floats]:
    """Return the marginals P(xᵢ, πᵢ) of equation 4.2.

    Parameters
    ----------
    p : Network
        The true distribution.
    graph : mapping, Network or tuple
        The parents of each variable.

    Returns
    -------
    list of ndarray
        One table per variable, in the layout of the CPTs on `graph`.
    """
    coded = validate_network("p", p).coded
    return compute_family_masses(coded, encode_any_graph(graph, p.variables))


def support(p: Network, threshold: Number, graph: AnyGraph | None = None) -> Support:
    """Return S of equation 4.4 for the threshold τ, or S′ of equation 4.3 for 4τ.

    Parameters
    ----------
    p : Network
        The true distribution.
    threshold : number
        The mass threshold τ.
    graph : mapping, optional
        The graph that defines the families. The default is that of `p`.

    Returns
    -------
    Support
        The cells whose families all have mass >= `threshold`.

    Examples
    --------
    >>> list(support(Network({"A": []}, {"A": [0.25, 0.75]}), 0.5))
    [(1,)]
    """
    coded, tau = validate_network("p", p).coded, float(validate_number("threshold", threshold))
    parents = None if graph is None else encode_any_graph(graph, p.variables)
    return Support(dict(p.states), supports.compute_support(coded, tau, parents))


def support_mass(p: Network, kept: Support) -> float:
    """Return P(S).

    Parameters
    ----------
    p : Network
        The true distribution.
    kept : Support
        The support.

    Returns
    -------
    float

    Raises
    ------
    TooLargeError
        If the treewidth is too large for variable elimination.
    """
    return compute_support_mass(validate_network("p", p).coded, align_support(kept, p.states))


def estimated_support_mass(
    p: Network,
    kept: Support,
    *,
    rows: int = DEFAULT_SAMPLE_SIZE,
    alpha: float = 0.05,
    seed: int = 0,
) -> EstimateResult:
    """Return `support_mass` if that is feasible, and otherwise a Monte Carlo estimate.

    Parameters
    ----------
    p : Network
        The true distribution.
    kept : Support
        The support.
    rows : int, default 400,000
        The sample size of a Monte Carlo estimate.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.

    Returns
    -------
    EstimateResult
    """
    coded, mask = validate_network("p", p).coded, align_support(kept, p.states)
    row_count, alpha = validate_sample_size("rows", rows, 1), validate_probability("alpha", alpha)
    estimate = estimate_support_mass(coded, mask, create_generator(seed), row_count, alpha)
    return EstimateResult(**vars(estimate), name="Mass of the support", alpha=alpha)


def frequent_families(
    sample: Sample, states: Mapping[Any, Iterable[Any]], graph: AnyGraph, threshold: Number
) -> Support:
    """Return S̃, by lines 2 to 10 of Algorithm 1.

    Parameters
    ----------
    sample : mapping from cell to int
        The count of each row.
    states : mapping
        The states of each variable, in order.
    graph : mapping, Network or tuple
        The parents of each variable.
    threshold : number
        The mass threshold τ.

    Returns
    -------
    Support
        The cells whose families all have a frequency above 2τ.
    """
    named, tau = validate_states(states), validate_number("threshold", threshold)
    parents = encode_any_graph(graph, tuple(named))
    counts = count_families(encode_sample(sample, named), parents)
    return Support(named, supports.find_frequent_families(counts, parents, tau))


def positive_families(q: Network) -> Support:
    """Return the set of cells with Q > 0.

    Parameters
    ----------
    q : Network
        The hypothesis.

    Returns
    -------
    Support
    """
    return Support(dict(validate_network("q", q).states), supports.find_positive_families(q.coded))


def mass_shift(q: Network, kept: Support) -> Network:
    """Return Q̃ of equation 4.8: each row of Q, conditioned on its kept states.

    A row with no kept state puts its mass on its first mode.

    Parameters
    ----------
    q : Network
        The hypothesis.
    kept : Support
        The support.

    Returns
    -------
    Network
    """
    coded = validate_network("q", q).coded
    mask = align_support(kept, q.states, coded.graph)
    return Network.from_coded(supports.shift_mass(coded, mask), q.states)
