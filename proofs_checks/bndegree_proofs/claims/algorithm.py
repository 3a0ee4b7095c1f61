"""Section 5: Algorithm 3, and the steps of its soundness."""

from fractions import Fraction
from types import SimpleNamespace

import bndegree_reference as exact
from bndegree_proofs.claim import Claim, Counterexample
from bndegree_proofs.claims.common import (
    HALF,
    PROBABILITY,
    Counts,
    Masses,
    create_subset_parameter,
    get_paper_constants,
    sum_exactly,
    sum_products,
)
from bndegree_proofs.claims.identity import (
    TESTER_DEPENDENCIES,
    build_reference_constants,
    compute_acceptance,
)
from bndegree_proofs.claims.networks import SINGLE_ARC
from bndegree_proofs.comparison import Expression
from bndegree_proofs.functions import sqrt
from bndegree_proofs.network_parameter import build_binary_network
from bndegree_proofs.parameters import Distribution, Rational, Vector, Whole
from bndegree_reference.graphs import Graph
from bndegree_reference.paper.learner import learn_from_samples
from bndegree_reference.paper.testers import build_tester


def _compute_split_sides(root_p: Masses, root_q: Masses, factor: Fraction) -> Expression:
    pairs = list(zip(root_p, root_q, strict=True))
    total_variation = sum_exactly(abs(x**2 - y**2) for x, y in pairs) / 2
    mass = sum_products(root_p, root_p) + sum_products(root_q, root_q)
    squared_hellinger = sum_exactly((x - y) ** 2 for x, y in pairs) / 2
    return [(squared_hellinger, total_variation), (total_variation, factor * mass)]


def _build_typical_tester(
    p: exact.Network, graph: Graph, epsilon: Fraction, constants: exact.Constants, printed: bool
) -> exact.IdentityTester:
    """Build Algorithm 3's tester for the case that both learning stages see the expected counts."""
    family_size = 2 ** (1 + max(map(len, graph)))
    plan = exact.plan_samples(p.arities, family_size, epsilon, constants=constants)
    samples = [
        {x: round(mass * row_count) for x, mass in p.joint.items()}
        for row_count in (plan.support_rows, plan.learning_rows)
    ]
    learner_result = learn_from_samples(samples, p.states, graph, plan, printed=printed)
    return build_tester(learner_result, constants, printed=printed)


def _evaluate_printed_soundness() -> Expression:
    """Bound the acceptance of a far P below, by Cantelli's inequality.

    X1 and X2 are never both 1, and G makes them independent. So H²(P, G) is 1 minus the largest
    singular value of the matrix √P.
    """
    rare, epsilon, zero = Fraction(1, 1000), Fraction(7, 10000), Fraction(0)
    assert 1 - sqrt((1 + sqrt(1 - 4 * rare**2)) / 2) >= epsilon**2
    p = build_binary_network(((), (0,), ()), [rare, rare / (1 - rare), zero, zero])
    tester = _build_typical_tester(p, ((), (), (0, 1)), epsilon, exact.Constants(), printed=True)
    mean, variance = tester.moments(p)
    assert mean < tester.critical_value
    return 1 - variance / (variance + (tester.critical_value - mean) ** 2), Fraction(1, 3)


def _compute_algorithm_sides(
    percent: int, arcs: int, epsilon: Fraction, constants: SimpleNamespace
) -> Expression:
    probability = Fraction(percent, 100)
    if not arcs and max(probability, 1 - probability) > (1 - epsilon**2) ** 2:
        return []  # P is neither Markov to the empty graph nor far from it.
    p = build_binary_network(SINGLE_ARC, [probability, Fraction(0), Fraction(1)])
    graph, values = SINGLE_ARC if arcs else ((), ()), build_reference_constants(constants)
    tester = _build_typical_tester(p, graph, epsilon, values, printed=False)
    acceptance = compute_acceptance(tester, p)
    return 1 - acceptance if arcs else acceptance, values.failure


def _compute_restricted_tv_sides(
    p: Masses, q: Masses, kept: Counts, factor: Fraction
) -> Expression:
    terms = [abs(x - y) / 2 for x, y in zip(p, q, strict=True)]
    return factor * sum(terms) / 10, sum_products(terms, kept)


CLAIMS = [
    Claim(
        "hellinger-split",
        "On any set of cells, H² ≤ TV ≤ {factor*}(P + Q). (The search takes the square roots of "
        "the masses.)",
        location="Proof of Theorem 5.1, second display",
        printed_statement="Outside the support, H² ≤ TV ≤ (P + Q)/2.",
        parameters={"root_p": Vector(PROBABILITY), "root_q": Vector(PROBABILITY, like="root_p")},
        constants={"factor": HALF},
        sides=_compute_split_sides,
        wrong={"factor": "2/5"},
    ),
    Claim(
        "algorithm-3",
        "With the repaired Q̃, and a subroutine that sees every cell, Algorithm 3 accepts a P that "
        "is Markov to the graph and rejects an ε-far one, each except with probability {failure}. "
        "(The search takes two equal bits, and the expected counts for learning.)",
        location="Algorithm 3",
        printed_statement="Learn Q̃ and its support, and run the tester of Daskalakis, Kamath and "
        "Wright on the cells of the support with Poisson(2^(n/2)/ε²) samples.",
        printed="gap",
        severity="local",
        finding="The soundness proof takes Q̃(S̃) ≥ 1 − O(ε²) from Theorem 4.1, which assumes "
        "that P is Markov to the graph. For a far P, equation 4.8 can lose the very mass that "
        "shows P to be far. Whether the algorithm then fails depends on the cited subroutine, "
        "which was not checked. It does fail with this library's statistic restricted to S̃.",
        counterexample=Counterexample(
            "With that statistic, G = (X1 → X3 ← X2), P(100) = P(010) = 1/1000, the rest on 000, "
            "ε = 0.0007 ≤ H(P, G) and the expected counts for learning: a lower bound on the "
            "acceptance probability, and 1/3.",
            _evaluate_printed_soundness,
        ),
        parameters={"percent": Whole(1, 99), "arcs": Whole(0, 1), "epsilon": Rational("2/5", 1)},
        constants=get_paper_constants(),
        sides=_compute_algorithm_sides,
        size=lambda epsilon, test_factor: 2 * test_factor / epsilon**2,
        cost=8,
        wrong={"test_cut": 0},
        depends=("theorem-4.1", "eq-4.8", "identity-tester", *TESTER_DEPENDENCIES),
    ),
    Claim(
        "section-5.1",
        "If TV(P, Q) ≥ 10ε and P(S) ≥ 1 − ε, then (1/2)·Σ |P − Q| over S is at least {factor*}ε.",
        location="Section 5.1, the two cases",
        printed_statement="Under the same hypotheses, that sum exceeds ε/2.",
        printed="typo",
        severity="notation",
        finding="The second case should read Q(S) ≥ 1 − 2ε. No case distinction is needed, and "
        "the printed ε/2 can be 9ε/2.",
        parameters={
            "p": Distribution(),
            "q": Distribution(like="p"),
            "kept": create_subset_parameter("p"),
        },
        constants={"factor": "9/2"},
        given=lambda p, q, kept: 10 * (1 - sum_products(p, kept)) <= exact.total_variation(p, q),
        sides=_compute_restricted_tv_sides,
        hard=({"p": "9/10,1/10,0", "q": "0,0,1", "kept": "1,0,0"},),
        wrong={"factor": 6},
    ),
]
