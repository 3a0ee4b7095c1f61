"""Sections 4.2 and 4.3: the effective support, and Algorithms 1 and 2."""

import math
from fractions import Fraction
from types import SimpleNamespace

import bndegree_reference as exact
from bndegree_proofs.claim import Claim, Counterexample
from bndegree_proofs.claims.common import (
    HALF,
    THRESHOLD,
    Counts,
    compute_binomial_probability,
    get_paper_constants,
)
from bndegree_proofs.claims.networks import (
    NETWORK,
    NETWORK_PARAMETERS,
    SINGLE_ARC,
    compute_mass_unit,
    generate_row_errors,
)
from bndegree_proofs.comparison import Expression
from bndegree_proofs.network_parameter import Net, build_binary_network
from bndegree_proofs.parameters import Rational, Vector, Whole
from bndegree_reference import Network
from bndegree_reference.paper.networks import get_context
from bndegree_reference.paper.numbers import ceil_log
from bndegree_reference.tables import Row


def _compute_product_sides(p: Network, q: Network, factor: Fraction) -> Expression:
    errors = (error for _, error in generate_row_errors(p, q))
    max_errors = [max(next(errors) for _ in cpt) for cpt in p.entries]
    return 1 + exact.chi2(p, q), math.prod(1 + factor * error for error in max_errors)


def _compute_inclusion_sides(
    threshold: Fraction, share: Fraction, families: int, constants: SimpleNamespace
) -> Expression:
    logarithm = ceil_log(families / constants.support_failure)
    row_count = math.ceil(constants.support_factor * logarithm / threshold)
    light_mass, heavy_mass = share * threshold, 1 - share * (1 - 4 * threshold)
    cutoff, failure = 2 * threshold * row_count, constants.support_failure / families
    return [
        (compute_binomial_probability(row_count, light_mass, lambda n: n >= cutoff), failure),
        (compute_binomial_probability(row_count, heavy_mass, lambda n: n <= cutoff), failure),
    ]


def _build_sample(p: Network, counts: Counts) -> dict[Row, int]:
    return dict(zip(p.joint, counts, strict=True))


def _count_matches(p: Network, counts: Counts, x: Row, variables: Row) -> int:
    """Count the samples that agree with the cell `x` on `variables`."""
    sample = _build_sample(p, counts)
    return sum(count for y, count in sample.items() if all(x[v] == y[v] for v in variables))


def _is_typical_sample(p: Network, counts: Counts, threshold: Fraction) -> bool:
    if len(counts) != len(p.joint) or not sum(counts):
        return False
    for child, masses in enumerate(exact.family_masses(p, p.parents)):
        for x in p.joint:
            count = _count_matches(p, counts, x, (*p.parents[child], child))
            mass = masses[get_context(x, p.parents[child], p.arities)][x[child]]
            excess = count - 2 * threshold * sum(counts)
            if (mass < threshold and excess >= 0) or (mass >= 4 * threshold and excess <= 0):
                return False
    return True


def _compute_algorithm_1_sides(
    p: Network, counts: Counts, threshold: Fraction, gap: Fraction
) -> Expression:
    """Count the cells that violate S′ ⊆ S̃ ⊆ S."""
    sample = _build_sample(p, counts)
    estimated = set(exact.frequent_families(sample, p.states, p.parents, threshold))
    inner, outer = (set(exact.support(p, min_mass)) for min_mass in (gap * threshold, threshold))
    return len(inner - estimated) + len(estimated - outer), 0


def _compute_algorithm_2_sides(
    p: Network, counts: Counts, k: Fraction, copies: Fraction
) -> Expression:
    q = exact.add_k_network(_build_sample(p, counts), p.states, p.parents, k)

    def evaluate_line_8(x: Row) -> Expression:
        return math.prod(
            (k + _count_matches(p, counts, x, (*parents, child)))
            / (copies * k + _count_matches(p, counts, x, parents))
            for child, parents in enumerate(p.parents)
        )

    return [(sum(q.joint.values()), 1), *((q.joint[x], evaluate_line_8(x)) for x in q.joint)]


_COUNTS = Vector(Whole(0, reach=9), 4, 4)
_QUARTER_NETWORK = build_binary_network(SINGLE_ARC, [HALF**2, Fraction(0), Fraction(1)])

CLAIMS = [
    Claim(
        "eq-4.4",
        "For any P, the cells with a family of mass below τ have a total mass of at most "
        "{factor*}n·W·τ. So S omits at most cε² of P, and S′ at most 4cε².",
        location="Equations 4.2, 4.3 and 4.4",
        printed_statement="S and S′ consist of the cells whose families all have mass at least τ "
        "and 4τ. They omit a mass of O(ε²).",
        parameters={"p": NETWORK, "threshold": THRESHOLD},
        constants={"factor": 1},
        sides=lambda p, threshold, factor: (
            1 - exact.support_mass(p, exact.support(p, threshold)),
            factor * compute_mass_unit(p, threshold),
        ),
        wrong={"factor": "1/4"},
    ),
    Claim(
        "product-bound",
        "For two networks on one graph, 1 + χ² is at most the product over the variables of "
        "1 + {factor*}χ²_max, where χ²_max is the largest χ² of a row of the variable's CPT.",
        location="Section 4.2, first display after Algorithm 1",
        printed_statement="1 + χ²(P, Q) is at most the product of 1 + χ²_max over the variables.",
        parameters={"p": NETWORK, "q": NETWORK_PARAMETERS["q"]},
        constants={"factor": 1},
        sides=_compute_product_sides,
        wrong={"factor": "9/10"},
    ),
    Claim(
        "compound-growth",
        "(1 + t/n)ⁿ ≤ 1 + {factor*}t for n ≥ 1 and 0 < t ≤ 1.",
        location="Section 4.2, last step of that display",
        printed_statement="(1 + ε²/n)ⁿ ≤ 1 + ε².",
        printed="false",
        severity="local",
        finding="The text has 1 + t, with t = ε². Only a constant in a side remark changes.",
        counterexample=Counterexample("n = 2 and ε = 1.", lambda: ((1 + HALF) ** 2, 2)),
        parameters={"n": Whole(1, 5000, reach=300), "t": Rational(0, 1, "(]")},
        constants={"factor": "43/25"},
        sides=lambda n, t, factor: ((1 + t / n) ** n, 1 + factor * t),
        size=lambda n, t: n * t.denominator.bit_length() // 40,
        wrong={"factor": "17/10"},
    ),
    Claim(
        "algorithm-1",
        "If each family of mass below τ has a frequency below 2τ, and each of mass at least "
        "4τ has a frequency above 2τ, then Algorithm 1 returns an S̃ with S′ ⊆ S̃ ⊆ S, where S′ "
        "has the threshold {gap*}τ.",
        location="Algorithm 1",
        printed_statement="Exclude each family whose frequency is at most 2τ.",
        printed="typo",
        severity="notation",
        finding="Line 6 excludes a frequency of exactly 2τ, and the proof keeps it. Either works.",
        parameters={"p": Net(2), "counts": _COUNTS, "threshold": THRESHOLD},
        constants={"gap": 4},
        given=_is_typical_sample,
        sides=_compute_algorithm_1_sides,
        hard=({"p": _QUARTER_NETWORK, "counts": "1,0,0,0", "threshold": "1/8"},),
        wrong={"gap": 2},
    ),
    Claim(
        "lemma-4.2",
        "From m = {support_factor*}⌈ln(F/f)⌉/τ samples, with f = {support_failure}, each of the "
        "F = W·n families violates S′ ⊆ S̃ ⊆ S with probability at most f/F, however ties are "
        "broken.",
        location="Lemma 4.2",
        printed_statement="From O(F·ln F/(cε²)) samples, Algorithm 1 returns S̃ with S′ ⊆ S̃ ⊆ S "
        "with probability at least 5/6.",
        printed="typo",
        severity="notation",
        finding="The lemma holds. Its proof twice drops a factor of 6, and a count lacks its m.",
        parameters={
            "threshold": Rational("1/20", "1/4"),
            "share": Rational(0, 1),
            "families": Whole(2, reach=200),
        },
        constants=get_paper_constants("support_factor", "support_failure"),
        sides=_compute_inclusion_sides,
        size=lambda threshold, families, support_factor: (
            support_factor * (families.bit_length() + 6) / (3 * threshold)
        ),
        cost=4,
        wrong={"support_factor": 1},
    ),
    Claim(
        "algorithm-2",
        "Given the graph, Algorithm 2's Q is a Bayesian network on it. For binary variables, each "
        "CPT entry is (K + N_(x,a))/({copies*}K + N_a), the add-K estimate from the samples whose "
        "parents have the value a.",
        location="Algorithm 2",
        printed_statement="Q is the product of the add-K estimates of the conditional "
        "distributions.",
        printed="typo",
        severity="notation",
        finding="The graph is missing from its inputs, line 8 lacks brackets around K + N, and it "
        "returns Q where Algorithm 3 expects Q̃.",
        parameters={"p": Net(2), "counts": _COUNTS, "k": Rational(0, ends="(]")},
        constants={"copies": 2},
        given=lambda p, counts: set(p.arities) == {2} and len(counts) == len(p.joint),
        sides=_compute_algorithm_2_sides,
        is_equation=True,
        wrong={"copies": 1},
    ),
]
