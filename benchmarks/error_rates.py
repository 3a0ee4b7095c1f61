"""True networks that are hard cases for validity, and how often each guarantee fails on them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import bndegree as bn
from bndegree_fast.networks.examples import generate_random_network
from bndegree_fast.networks.graphs import get_max_in_degree
from bndegree_fast.networks.network import CodedNetwork, normalize_rows

ROW_COUNTS = (3, 30, 300, 3000, 30_000)
ALPHA = 0.05


class Family(NamedTuple):
    """Random networks, with `transform_cpt` applied to each conditional probability table."""

    variable_count: int
    degree: int
    arity: int = 2
    transform_cpt: Callable[[np.ndarray], np.ndarray] = np.asarray


class Failures(NamedTuple):
    """Whether each guarantee failed in one run."""

    degree_test: bool
    graph_test: bool
    violations: bool
    distance_bound: bool
    distance_bound_at_zero: bool
    promise_bound: bool
    chi2_bound: bool
    min_degree: bool
    scan_bounds: bool


def round_to_mode(cpt):
    """Make a table with parents deterministic."""
    return cpt if len(cpt) == 1 else cpt == cpt.max(axis=1, keepdims=True)


def skew_probabilities(cpt):
    """Move the entries toward 0 and 1."""
    return cpt**6


def shrink_last_state(cpt):
    """Make the last state rare."""
    return cpt * [*[1] * (cpt.shape[1] - 1), 0.002]


FAMILIES = {
    "2 independent bits": Family(2, 0),
    "10 independent bits": Family(10, 0),
    "a tree of 6 bits": Family(6, 1),
    "14 bits, d = 2": Family(14, 2),
    "deterministic tables": Family(6, 2, 2, round_to_mode),
    "skewed tables": Family(6, 2, 2, skew_probabilities),
    "a rare third state": Family(5, 1, 3, shrink_last_state),
    "3 states, d = 2": Family(5, 2, 3),
    "7 states, d = 1": Family(3, 1, 7),
}


def compute_min_product_chi2(network: bn.Network) -> float:
    """Minimize χ²(`network`, Q) over product distributions Q, by exact coordinate descent."""
    arities = network.coded.arities
    cells, joint = np.indices(arities), np.ones(arities)
    for child, (parents, cpt) in enumerate(
        zip(network.coded.graph, network.coded.cpts, strict=True)
    ):
        family = [*parents, child]
        joint *= cpt.reshape(arities[family])[tuple(cells[family])]
    terms, axes = joint**2, set(range(len(arities)))
    factors = [1.0] * len(arities)
    for axis in [*axes] * 30:  # The objective is convex in the logarithms of the factors.
        terms = terms * factors[axis]
        roots = np.sqrt(terms.sum(axis=tuple(axes - {axis}), keepdims=True)) + 1e-100
        factors[axis] = roots / roots.sum()
        terms = terms / factors[axis]
    return max(float(terms.sum()) - 1, 0.0)


def run_trial(name: str, row_count: int, seed: int) -> Failures:
    """Draw a network of the family `name` and a sample from it, and check every guarantee."""
    family, generator = FAMILIES[name], np.random.default_rng([seed, row_count])
    coded = generate_random_network(family.variable_count, family.degree, generator, family.arity)
    cpts = tuple(normalize_rows(1.0 * family.transform_cpt(cpt)) for cpt in coded.cpts)
    states = {f"X{v}": tuple(map(str, range(family.arity))) for v in range(family.variable_count)}
    network = bn.Network.from_coded(CodedNetwork(coded.graph, cpts), states)
    # An array declares no states, so the test must take them from the training sample.
    table = bn.as_table(network.sample(row_count, int(generator.integers(1 << 62))).to_numpy())
    degree = get_max_in_degree(coded.graph)

    def is_bound_too_low(result) -> bool:
        return result.distance_bound < bn.divergence(network, result.network).value

    at_degree, at_zero = (bn.degree_test(table, d, alpha=ALPHA) for d in (degree, 0))
    at_graph = bn.graph_test(table, network.graph, alpha=ALPHA, assume_degree=degree)
    scan = bn.degree_scan(table, 3, alpha=ALPHA)
    return Failures(
        degree_test=at_degree.verdict == "reject",
        graph_test=at_graph.verdict == "reject",
        violations=bool(at_graph.violations),
        distance_bound=is_bound_too_low(at_degree),
        distance_bound_at_zero=is_bound_too_low(at_zero),
        promise_bound=is_bound_too_low(at_graph),
        chi2_bound=at_zero.chi2_lower_bound > compute_min_product_chi2(network),
        min_degree=scan.min_degree > degree,
        scan_bounds=any(is_bound_too_low(row.result) for row in scan.degrees),
    )
