"""Section 5: the test over all DAGs, and the main theorem."""

import math
from fractions import Fraction
from types import SimpleNamespace

import sympy

import bndegree_reference as exact
from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_fast.paper.plans import plan_samples
from bndegree_fast.paper.sample_sizes import design_degree_test
from bndegree_proofs.claim import Claim, Counterexample
from bndegree_proofs.claims.cells import CELL_CONSTANTS
from bndegree_proofs.claims.common import get_paper_constants
from bndegree_proofs.claims.identity import (
    build_reference_constants,
    compute_tester_error,
    compute_tester_failure,
    get_bit_parameters,
    is_near_hypothesis,
)
from bndegree_proofs.comparison import Expression, enclose_value
from bndegree_proofs.functions import ln, sqrt
from bndegree_proofs.parameters import Rational, Whole
from bndegree_proofs.series import enclose_log_majority_failure

LEARNING_FACTOR = 2 * PAPER_CONSTANTS.add_k_factor / PAPER_CONSTANTS.mass_factor
_SUPPORT_FACTOR = 2 * PAPER_CONSTANTS.support_factor / PAPER_CONSTANTS.mass_factor
_RUNS_PER_LOG = 17
_LOG_SCALE = 1000


def _compute_theorem_sides(n: int, d: int, epsilon: Fraction, runs_per_log: Fraction) -> Expression:
    learning_rows = (
        (_SUPPORT_FACTOR * n + LEARNING_FACTOR * n**2) * 2**d * ln(_LOG_SCALE * 2**d * n)
    )
    run_rows = (PAPER_CONSTANTS.test_factor * sqrt(2) ** n + learning_rows + 3) / epsilon**2
    run_count = runs_per_log * (d * n * ln(n) + ln(3)) + 2
    return design_degree_test(n, d, epsilon, printed=True).row_count, run_count * run_rows


def _compute_informal_sides(n: int, d: int, factor: Fraction) -> Expression:
    plan = plan_samples([2] * n, 2 ** (d + 1), Fraction(1))
    return plan.support_rows + plan.learning_rows + plan.test_rows, factor * sqrt(2) ** n


def _compute_all_dags_sides(
    p: int, q: int, epsilon: Fraction, graph_count: int, constants: SimpleNamespace
) -> Expression:
    values = build_reference_constants(constants)
    logarithm, kappa = ln(graph_count / values.failure), constants.at_zero + constants.slope / 2
    union_size = max(2 * sqrt(2 * kappa * logarithm), 4 * logarithm) / (2 - values.test_cut)
    size = enclose_value(max(values.test_factor * sqrt(2), union_size) / epsilon**2)
    error = compute_tester_error(p, q, epsilon, math.ceil(size.high), values)
    if error is None:
        return []
    if is_near_hypothesis(p, q, epsilon, values):
        return error, compute_tester_failure(values)
    return error, values.failure / graph_count


_IN_DEGREE = Whole(0, 1000, reach=12)

CLAIMS = [
    Claim(
        "amplification",
        "If each of an odd number R of independent runs errs with probability at most {failure}, "
        "their majority errs with probability at most e^(−R/{runs_per_log}). (The search takes "
        "R = 2·half + 1, and compares logarithms.)",
        location="Proof of Theorem 5.1, last paragraph",
        printed_statement="O(log(1/δ)) runs raise the success probability to 1 − δ.",
        parameters={"half": Whole(0, 10**6, reach=1000)},
        constants={**get_paper_constants("failure"), "runs_per_log": _RUNS_PER_LOG},
        sides=lambda half, failure, runs_per_log: (
            enclose_log_majority_failure(2 * half + 1, failure),
            -(2 * half + 1) / runs_per_log,
        ),
        cost=4,
        wrong={"runs_per_log": 16},
    ),
    Claim(
        "dag-count",
        "At most n^({factor*}d·n) DAGs have in-degree at most d. So a failure probability of "
        "1/(3·n^(dn)) for each suffices.",
        location="Proof of Theorem 5.1, the union bound",
        printed_statement="There are n^(O(dn)) graphs, and δ = n^(−dn) suffices for each.",
        severity="notation",
        finding="For the smallest n, δ = n^(−dn) leaves the union bound above 1/3. A factor of 3 "
        "in δ covers every n, and the asymptotic bound absorbs it.",
        counterexample=Counterexample(
            "n = 2 and d = 1: the union bound, and 1/3.",
            lambda: (Fraction(exact.count_dags(2, 1), 4), Fraction(1, 3)),
        ),
        parameters={"n": Whole(1, 200, reach=25), "d": _IN_DEGREE},
        constants={"factor": 1},
        sides=lambda n, d, factor: (exact.count_dags(n, d), sympy.Integer(n) ** (factor * d * n)),
        size=lambda n, d: n * (1 + min(d, n)),
        cost=2,
        hard=({"n": 100, "d": 1},),
        wrong={"factor": "3/4"},
    ),
    Claim(
        "theorem-5.1",
        f"With L = ln({_LOG_SCALE}·2^d·n), one graph is tested from "
        f"({PAPER_CONSTANTS.test_factor}·2^(n/2) + ({_SUPPORT_FACTOR}·n + {LEARNING_FACTOR}·n²)"
        "·2^d·L + 3)/ε² samples on average. All DAGs of in-degree at most d are tested from "
        "{runs_per_log*}ln(3·n^(dn)) + 2 times as many. Each test errs with probability at most "
        "1/3.",
        location="Theorem 5.1",
        printed_statement="O(max(2^(n/2), 2^d·n²·d·log n)/ε²) samples test one graph, and "
        "log(n^(dn)) times as many test all graphs of in-degree d, with probability at least 2/3.",
        printed="gap",
        severity="local",
        finding="The theorem holds, with its sample size for d ≥ 1. The printed proof relies on "
        "equations 4.8 and 4.11, and learning alone uses the whole failure probability of 1/3. At "
        "d = 0 the factor log(n^(dn)) is 0, and should read log(3·n^(dn)).",
        parameters={
            "n": Whole(1, 1000, reach=60),
            "d": _IN_DEGREE,
            "epsilon": Rational(0, 1, "(]"),
        },
        constants={"runs_per_log": _RUNS_PER_LOG},
        given=lambda n, d: d < n,
        sides=_compute_theorem_sides,
        cost=3,
        wrong={"runs_per_log": 8},
        depends=("algorithm-3", "amplification", "dag-count"),
    ),
    Claim(
        "theorem-1.1",
        "If n ≥ 30 and d ≤ n/2 − 3·log₂ n, one run takes at most {factor*}2^(n/2)/ε² samples on "
        f"average in Hellinger distance, and {1 / PAPER_CONSTANTS.tv_accuracy} times as many in "
        f"total variation. At most {_RUNS_PER_LOG}·ln(3·n^(dn)) + 2 runs test all DAGs with error "
        "probability at most 1/3, so Õ(2^(n/2)/ε²) samples suffice. The matching lower bound is "
        "`bcy22-lower-bound`, and is not part of this claim.",
        location="Theorem 1.1",
        printed_statement="For d < n/2 − Ω(log n), testing the in-degree has sample complexity "
        "Θ̃(2^(n/2)/ε²).",
        printed="gap",
        severity="local",
        finding="The upper bound holds; its gaps are those of Theorem 5.1.",
        parameters={"n": Whole(30, 1000, reach=200), "d": Whole(0, 1000, reach=80)},
        constants={"factor": 310},
        given=lambda n, d: 4**d * n**6 <= 2**n,
        sides=_compute_informal_sides,
        cost=2,
        wrong={"factor": 9},
        depends=("theorem-5.1", "tv-tester"),
    ),
    Claim(
        "all-dags-tester",
        "One support sample, one learning sample and one Poisson test sample serve all G DAGs of "
        "in-degree at most d. If Algorithm 3's plan bounds false rejection by δ and the false "
        "acceptance of one graph by δ/G, then accepting when any graph is accepted errs with "
        "probability at most δ, in either distance. On n bits, with δ = {failure}, "
        "L = ln(n^(dn)/δ), κ = {at_zero} + ({slope})/2 and θ = {test_cut}, a test sample of "
        "max({test_factor*}2^(n/2), max(2·√(κ·2ⁿ·L), 4L)/(2 − θ))/ε² suffices in Hellinger "
        "distance. (The search takes the tester on one bit, with G as a parameter.)",
        location="This library's sharper form of Theorem 5.1",
        parameters={**get_bit_parameters("1/2"), "graph_count": Whole(1, 10**6, reach=100)},
        constants={**get_paper_constants(), **CELL_CONSTANTS},
        sides=_compute_all_dags_sides,
        size=lambda epsilon, graph_count: 10 * (2 + graph_count.bit_length()) / epsilon**2,
        cost=8,
        wrong={"test_cut": 0},
        depends=("algorithm-3", "cell-inequality", "dag-count"),
    ),
]
