"""Section 4.4: the events on which each row of a CPT is learned, and the mass shift."""

from fractions import Fraction
from types import SimpleNamespace

import bndegree_reference as exact
from bndegree_proofs.claim import Claim, Counterexample
from bndegree_proofs.claims.common import (
    HALF,
    PROBABILITY,
    THRESHOLD,
    Counts,
    Masses,
    compute_expectation,
    create_subset_parameter,
    get_paper_constants,
    sum_exactly,
    sum_products,
)
from bndegree_proofs.claims.networks import (
    NETWORK,
    NETWORK_PARAMETERS,
    RARE_MASS,
    SINGLE_ARC,
    build_skewed_pair,
    interpolate_networks,
)
from bndegree_proofs.comparison import Expression
from bndegree_proofs.functions import exp
from bndegree_proofs.network_parameter import build_binary_network
from bndegree_proofs.parameters import Distribution, Rational, Whole
from bndegree_reference import Network
from bndegree_reference.paper.networks import get_context


def _compute_extension_sides(p: Network, threshold: Fraction, factor: Fraction) -> Expression:
    """Count the cells on which S_n differs from the extension of S_(n−1) by B(a)."""
    ordered, last = p.get_prefix(len(p.variables)), len(p.variables) - 1
    masses = exact.family_masses(ordered, ordered.parents)[last]
    extension = {
        (*x, b)
        for x in exact.support(ordered.get_prefix(last), threshold)
        for b, mass in enumerate(masses[get_context(x, ordered.parents[last], ordered.arities)])
        if mass >= factor * threshold
    }
    return len(extension ^ set(exact.support(ordered, threshold))), 0


def _evaluate_both_definitions() -> Expression:
    support = exact.support(build_binary_network(((), ()), [Fraction(0), HALF]), RARE_MASS)
    first_size = sum(all((x, b) in support for x in (0, 1)) for b in (0, 1))
    return first_size, sum(support.families[1][0])


def _compute_parent_mass_sides(p: Network, threshold: Fraction, factor: Fraction) -> Expression:
    rows = (row for masses in exact.family_masses(p, p.parents) for row in masses)
    return [(factor * threshold, sum(row)) for row in rows if max(row) >= threshold]


def _evaluate_printed_parent_mass() -> Expression:
    p, _ = build_skewed_pair()
    assert (1, 1) in exact.support(p, RARE_MASS)
    return 2 * RARE_MASS, p.probability("X1", 1)


def _compute_row_failure_sides(
    mass: Fraction, p: Fraction, samples: int, k: int, constants: SimpleNamespace
) -> Expression:
    beta = 2 * constants.add_k_factor * k / samples

    def is_inaccurate(counts: Counts) -> bool:
        return bool(exact.chi2([1 - p, p], exact.add_k(counts[:2], k)) > beta / mass)

    masses = [mass * (1 - p), mass * p, 1 - mass]
    return compute_expectation(masses, samples, is_inaccurate), 5 * exp(-k)


def sum_squared_ratios(p: Masses, q: Masses, kept: Counts) -> Fraction:
    """Return Σ p²/q over the states that the indicator vector `kept` selects."""
    return sum_exactly(x**2 / y for x, y, is_kept in zip(p, q, kept, strict=True) if is_kept)


def _compute_shifted_row_sides(p: Masses, q: Masses, kept: Counts, factor: Fraction) -> Expression:
    shifted = tuple(mass / sum_products(q, kept) for mass in q)
    return sum_squared_ratios(p, shifted, kept) - 1, factor * exact.chi2(p, q)


def _compute_shifted_mass_sides(
    p: Network, q: Network, threshold: Fraction, fallback: Fraction
) -> Expression:
    """Give `fallback` to the mode of a row with no kept value: 0 as printed, 1 in the repair."""
    support = exact.support(p, threshold)
    printed, repaired = exact.mass_shift(q, support, printed=True), exact.mass_shift(q, support)
    return sum_exactly(interpolate_networks(printed, repaired, fallback).joint.values()), 1


def evaluate_printed_mass_shift() -> Expression:
    """Return the total mass of the printed Q̃ on an instance where it is below 1, and 1."""
    p = build_binary_network(SINGLE_ARC, [3 * RARE_MASS, HALF, HALF])
    return _compute_shifted_mass_sides(p, p, 2 * RARE_MASS, Fraction(0))


_ROW_PARAMETERS = {
    "p": Distribution(2, 8, reach=4),
    "q": Distribution(like="p", positive=True),
    "kept": create_subset_parameter("p"),
}

CLAIMS = [
    Claim(
        "support-sets",
        "S_k consists of the cells (x, b) with x in S_(k−1) and b in B(a), where a is the parents' "
        "value in x and B(a) holds the b with P(a, b) ≥ {factor*}τ.",
        location="Section 4.4, the sets A, B and C",
        printed_statement="B(a) holds the b for which every cell with a and b is in S_k; "
        "equivalently, those with P(a, b) ≥ τ.",
        printed="false",
        severity="notation",
        finding="The two definitions of B are called equivalent, and differ. Those of C agree "
        "only where B is not empty. The proofs use the second of each.",
        counterexample=Counterexample(
            "Two bits, no arc, X1 always 0 and X2 fair: the size of B under each definition.",
            _evaluate_both_definitions,
            is_equation=True,
        ),
        parameters={"p": NETWORK, "threshold": THRESHOLD},
        constants={"factor": 1},
        sides=_compute_extension_sides,
        wrong={"factor": 2},
    ),
    Claim(
        "parent-mass",
        "A row of a CPT with a value in the support has P(a) ≥ {factor*}τ.",
        location="Section 4.4, before equation 4.5",
        printed_statement="Every parent value a of a cell of S has P(a) ≥ 2τ.",
        printed="false",
        severity="local",
        finding="The bound 2τ needs both values of the child to be in the support. So the set A "
        "omits rows that cells of S use, which is one cause of the defect in equation 4.11. Let A "
        "hold every row with a value in the support.",
        counterexample=Counterexample(
            "X1 → X2, P(X1 = 1) = τ = 1/32, and X2 = 1 whenever X1 = 1.",
            _evaluate_printed_parent_mass,
        ),
        parameters={"p": NETWORK, "threshold": THRESHOLD},
        constants={"factor": 1},
        sides=_compute_parent_mass_sides,
        wrong={"factor": 2},
    ),
    Claim(
        "eq-4.6",
        "With m ≥ 2C(s − 1)K/β samples and C = {add_k_factor}, a row with P(a) ≥ n·β has "
        "χ² ≤ β/P(a) except with probability (2s + 1)·e^(−K). So with K = ⌈ln(3F/f)⌉ that holds "
        "for all such rows except with probability f = {learning_failure}.",
        location="Equations 4.5 and 4.6",
        printed_statement="With probability at least 5/6, every row a of A has "
        "χ² ≤ 2c′·ln F/(m·P(a)).",
        printed="gap",
        severity="local",
        finding="The probability that a row receives too few samples is dismissed as very small, "
        "and never enters the failure probability of 1/6. It fits once K is slightly larger.",
        parameters={
            "mass": Rational(HALF, 1),
            "p": PROBABILITY,
            "samples": Whole(16, 150, reach=24),
            "k": Whole(2, reach=3),
        },
        constants=get_paper_constants("add_k_factor", "learning_failure"),
        given=lambda mass, samples, k: samples * mass >= 8 * k,
        sides=_compute_row_failure_sides,
        size=lambda samples: samples**2 // 2,
        cost=4,
        wrong={"add_k_factor": "1/20"},
        depends=("proposition-4.1",),
    ),
    Claim(
        "eq-4.7",
        "Over any set B of a row's values, −1 + Σ P²/Q ≤ {factor*}χ²(P, Q).",
        location="Equation 4.7",
        printed_statement="The bound of equation 4.6 also holds for the sum over B(a).",
        parameters=_ROW_PARAMETERS,
        constants={"factor": 1},
        sides=lambda p, q, kept, factor: (
            sum_squared_ratios(p, q, kept) - 1,
            factor * exact.chi2(p, q),
        ),
        wrong={"factor": "9/10"},
    ),
    Claim(
        "eq-4.8",
        "Renormalize each row of Q on its values in the support; in a row that has none, give "
        "mass {fallback} to the most probable value. Then Q̃ is a Bayesian network, for every P.",
        location="Equation 4.8",
        printed_statement="Q̃ renormalizes each row of Q on B(a), and is a distribution.",
        printed="false",
        severity="substantive",
        finding="As printed, a row with no value in the support becomes all zero, so Q̃ is no "
        "distribution. The repair changes the algorithm.",
        counterexample=Counterexample(
            "X1 → X2, P(X1 = 1) = 3/32, X2 fair, and Algorithm 1's threshold 2τ = 1/16: the mass "
            "of Q̃.",
            evaluate_printed_mass_shift,
            is_equation=True,
        ),
        parameters=NETWORK_PARAMETERS,
        constants={"fallback": 1},
        sides=_compute_shifted_mass_sides,
        is_equation=True,
        wrong={"fallback": 0},
    ),
    Claim(
        "eq-4.9",
        "For the renormalized row, −1 + Σ P²/Q̃ over B is at most {factor*}χ²(P, Q).",
        location="Equation 4.9",
        printed_statement="The bound of equation 4.7 also holds for Q̃.",
        parameters=_ROW_PARAMETERS,
        constants={"factor": 1},
        given=lambda kept: any(kept),
        sides=_compute_shifted_row_sides,
        wrong={"factor": "9/10"},
        depends=("eq-4.7",),
    ),
]
