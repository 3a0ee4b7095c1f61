"""The likelihood and collision tests, and the bound on the likelihood that both use."""

import math
from fractions import Fraction

import numpy as np

from bndegree_fast.arrays import ABSENT
from bndegree_fast.degree.components.collisions import bound_collision_variance, bound_log_statistic
from bndegree_fast.search.bounds import UpperBound
from bndegree_fast.search.candidates import merge_families
from bndegree_fast.search.exact.clusters import Clusters
from bndegree_fast.search.exact.duality import compute_dual_bound
from bndegree_fast.stats.tails import compute_log_cantelli_bound
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import (
    HALF,
    Counts,
    Masses,
    check_library_bound,
    compute_expectation,
    count_outcomes,
    sum_products,
)
from bndegree_proofs.claims.witness import select_variables
from bndegree_proofs.comparison import Expression
from bndegree_proofs.functions import ln
from bndegree_proofs.network_parameter import Net
from bndegree_proofs.parameters import Distribution, Rational, Vector, Whole
from bndegree_reference import Network


def _compute_split_ratio_sides(
    p: Masses, balls: Masses, samples: int, added: Fraction
) -> Expression:
    """Take one variable whose last state lies outside S, and a Pólya urn on the other states."""

    def compute_ratio(counts: Counts) -> Expression:
        *inside, outside = counts
        pattern = (Fraction(1, (samples + 1) * math.comb(samples, outside)) + (outside == 0)) / 2
        numerator = math.prod(balls[x] + added * i for x, n in enumerate(inside) for i in range(n))
        predictive = Fraction(numerator) / math.prod(
            sum(balls[:-1]) + i for i in range(sum(inside))
        )
        return pattern * predictive / math.prod(Fraction(n, sum(inside)) ** n for n in inside if n)

    return compute_expectation(p, samples, compute_ratio), 1


def _compute_moment_sides(p: Masses, samples: int, two: Fraction) -> Expression:
    pair_count, reciprocals = samples * (samples - 1), [1 / mass for mass in p]

    def compute_statistic(counts: Counts) -> Expression:
        return sum_products([n * (n - 1) for n in counts], reciprocals) / pair_count

    variance = compute_expectation(p, samples, lambda counts: (compute_statistic(counts) - 1) ** 2)
    # The last cell stands for the samples outside S. A violation here is a violated equation too.
    library_bound = bound_collision_variance(len(p) - 1, samples)
    return [
        (compute_expectation(p, samples, compute_statistic), 1),
        (variance, two * (len(p) - 1) / pair_count),
        *check_library_bound(variance, library_bound),
    ]


def _compute_jensen_sides(weights: Masses, r: Masses, q: Masses, factor: Fraction) -> Expression:
    terms = [weight / mass for weight, mass in zip(weights, q, strict=True)]
    lower_bound = sum(mass * ln(term / mass) for mass, term in zip(r, terms, strict=True) if mass)
    cells = np.array([cell for cell in zip(weights, r, q, strict=True) if cell[1]], np.float64)
    log_weights, mixture, log_masses = np.log(cells[:, 0]), cells[:, 1], np.log(cells[:, 2])
    likelihood = UpperBound(float(mixture @ log_masses), "the class of one distribution")
    library_bound = bound_log_statistic(log_weights, mixture, likelihood)
    return [
        (lower_bound, ln(factor * sum(terms))),
        *check_library_bound(library_bound, lower_bound),
    ]


def _compute_cantelli_sides(p: Masses, values: Masses, factor: Fraction) -> Expression:
    deviations = [value - sum_products(p, values) for value in values]
    variance, pairs = sum_products(p, deviations, deviations), []
    for t in (t for t in deviations if t > 0 and variance):
        tail = sum_products(p, [other >= t for other in deviations])
        library_bound = math.exp(compute_log_cantelli_bound(float(t), float(variance)))
        pairs.append((tail, factor * variance / (factor * variance + t**2)))
        pairs += check_library_bound(variance / (variance + t**2), library_bound)
    return pairs


def _compute_cluster_sides(p: Network, members: Counts, level: int, factor: Fraction) -> Expression:
    cluster = select_variables(p, members)
    load = sum(len(cluster & set(p.parents[v])) >= level for v in cluster)
    if level > len(cluster):
        return []
    library_bound = _compute_library_dual_bound(p, cluster, level)
    return [
        (load, len(cluster) - factor * level),
        *check_library_bound(len(p.parents), library_bound),
    ]


def _compute_library_dual_bound(p: Network, cluster: set[int], level: int) -> float:
    """Bound the best score if each family of `p` scores 1 and each empty family 0."""
    variable_count = len(p.parents)
    children = np.arange(variable_count)
    parents = np.full((variable_count, variable_count), ABSENT, dtype=np.int32)
    empty_families = (children, parents.copy(), np.zeros(variable_count))
    for child, family in enumerate(p.parents):
        parents[child, : len(family)] = family
    candidates = merge_families([(children, parents, np.ones(variable_count)), empty_families])
    members = np.array([[v in cluster] for v in range(variable_count + 1)])
    is_allowed = np.ones(2 * variable_count, dtype=np.bool_)
    clusters = Clusters(members, np.array([level]))
    return compute_dual_bound(candidates, is_allowed, clusters, np.array([0.5])).value


_POSITIVE_NUMBER = Rational(0, ends="(]", reach=10)

CLAIMS = [
    Claim(
        "split-likelihood",
        "Let R be a predictive distribution for the test sample, such as a Pólya urn that gains "
        "{added} per draw, with all rows outside S as one outcome. Under the null hypothesis, "
        "R(test sample)/exp L(test sample in S) has mean at most 1. (The search takes one variable "
        "and an urn.)",
        location="The likelihood test",
        parameters={
            "p": Distribution(2, 4),
            "balls": Vector(_POSITIVE_NUMBER, like="p"),
            "samples": Whole(1, 100, reach=6),
        },
        constants={"added": 1},
        sides=_compute_split_ratio_sides,
        size=count_outcomes,
        cost=3,
        wrong={"added": 2},
        depends=("cluster-bound",),
    ),
    Claim(
        "collision-moments",
        "For m samples from a positive P on k cells, U = Σ N(N − 1)/(m(m − 1)·P) has mean 1 and "
        "variance "
        "{two*}(k − 1)/(m(m − 1)). Omitting the cell for the samples outside S only decreases U.",
        location="The collision test",
        parameters={"p": Distribution(1, 4, positive=True), "samples": Whole(2, 100, reach=6)},
        constants={"two": 2},
        sides=_compute_moment_sides,
        size=count_outcomes,
        is_equation=True,
        cost=3,
        wrong={"two": 1},
    ),
    Claim(
        "collision-jensen",
        "For any distribution r on the repeated rows, even one chosen from the data, "
        "ln({factor*}Σ w/Q) ≥ Σ r·ln(w/r) − Σ r·ln Q.",
        location="The collision test",
        parameters={
            "r": Distribution(1, 4),
            "q": Distribution(like="r", positive=True),
            "weights": Vector(_POSITIVE_NUMBER, like="r"),
        },
        constants={"factor": 1},
        sides=_compute_jensen_sides,
        cost=3,
        wrong={"factor": "9/10"},
    ),
    Claim(
        "collision-cantelli",
        "A statistic of variance at most V exceeds its mean by t > 0 or more with probability at "
        "most {factor*}V/({factor*}V + t²).",
        location="The collision test",
        parameters={"p": Distribution(), "values": Vector(Rational(0), like="p")},
        constants={"factor": 1},
        sides=_compute_cantelli_sides,
        wrong={"factor": "9/10"},
    ),
    Claim(
        "cluster-bound",
        "In a DAG, at most |C| − {factor*}k members of a set C have k or more parents in C. So for "
        "any multipliers λ ≥ 0 on such constraints, no DAG scores more than Σ λ·(|C| − k) plus "
        "each child's best score net of its multipliers.",
        location="The bound on the likelihood",
        parameters={
            "p": Net(5),
            "members": Vector(Whole(0, 1), 5, 5),
            "level": Whole(1, 12, reach=4),
        },
        constants={"factor": 1},
        sides=_compute_cluster_sides,
        cost=2,
        wrong={"factor": 3 * HALF},
    ),
]
