"""Sections 4.2 and 4.5: the solution of the recurrence, and Theorem 4.1."""

from fractions import Fraction

import bndegree_reference as exact
from bndegree_proofs.claim import Claim, Counterexample, Direct
from bndegree_proofs.claims.common import get_paper_constants
from bndegree_proofs.claims.networks import (
    NETWORK_PARAMETERS,
    compute_mass_unit,
    contract_estimate,
)
from bndegree_proofs.claims.rows import evaluate_printed_mass_shift
from bndegree_proofs.comparison import Expression
from bndegree_proofs.parameters import Rational, Whole
from bndegree_reference import Network


def _compute_solution_sides(
    p: Network, q: Network, threshold: Fraction, factor: Fraction
) -> Expression:
    estimate = contract_estimate(p, q, threshold / len(p.variables), threshold)
    error = exact.restricted_chi2(p, estimate, exact.support(p, threshold))
    return error, factor * compute_mass_unit(p, threshold)


def _compute_near_proper_sides(
    p: Network, q: Network, threshold: Fraction, cut: Fraction, chi2_factor: Fraction
) -> Expression:
    estimate = contract_estimate(p, q, 2 * threshold / len(p.variables), 2 * threshold)
    shifted = exact.mass_shift(estimate, exact.support(p, cut * threshold))
    support, unit = exact.positive_families(shifted), compute_mass_unit(p, threshold)
    return [
        (exact.restricted_chi2(p, shifted, support), chi2_factor * unit),
        (1 - exact.support_mass(p, support), 4 * unit),
    ]


def _compute_growth_rate(
    n: Expression, c: Expression, c_prime: Expression, sample_factor: Expression
) -> Expression:
    """Return β/τ for m = `sample_factor`·2^d·n²·log(2^d·n)/ε² samples."""
    return 4 * c_prime / (c * sample_factor * n)


CLAIMS = [
    Claim(
        "learning-rows",
        "m = {factor*}(c′/c)·2^d·n²·log(2^d·n)/ε² samples give β/τ ≤ 1/n.",
        location="Section 4.5, the choice of m",
        printed_statement="m = 4c·2^d·n²·log(2^d·n)/ε² samples give the recurrence of Lemma 4.1.",
        printed="typo",
        severity="notation",
        finding="The text has 4c for 4c′/c. Lemma 4.1's own statement has c in the denominator.",
        counterexample=Counterexample(
            "c = 1/100, c′ = 1 and n = 2: the printed β/(2τ), and 1/n.",
            lambda: (
                _compute_growth_rate(2, Fraction(1, 100), 1, Fraction(4, 100)) / 2,
                Fraction(1, 2),
            ),
        ),
        parameters={"n": Whole(1), "c": Rational(0, 1, "(]"), "c_prime": Rational(0, ends="(]")},
        constants={"factor": 4},
        sides=lambda n, c, c_prime, factor: (
            n * _compute_growth_rate(n, c, c_prime, factor * c_prime / c),
            1,
        ),
        check=Direct(),
        wrong={"factor": 3},
    ),
    Claim(
        "lemma-4.1",
        "If P is Markov to the graph and each row of A has χ² ≤ β/P(a) with β = τ/n, then "
        "χ²(P, Q, S) ≤ {factor*}cε². With the samples of equation 4.6 for this β, that holds "
        "except with its failure probability. (The search moves q toward p until the hypothesis "
        "holds.)",
        location="Lemma 4.1",
        printed_statement="From O(2^d·n²·log(2^d·n)/(cε²)) samples, Algorithm 2's Q has "
        "χ_k ≤ (1 + 1/n)·χ_(k−1) + O(ε²/n), and so χ²(P, Q, S) = O(ε²).",
        printed="gap",
        severity="local",
        finding="The lemma holds, but its printed proof cannot do without equation 4.11.",
        parameters=NETWORK_PARAMETERS,
        constants={"factor": "18/5"},
        sides=_compute_solution_sides,
        cost=4,
        wrong={"factor": "1/4"},
        depends=("eq-4.12", "eq-4.6", "learning-rows"),
    ),
    Claim(
        "theorem-4.1",
        "Let S̃ be the support of the repaired Q̃. Then Q̃(S̃) = 1 always. If P is Markov to the "
        "graph, then P(S̃) ≥ 1 − 4cε² and χ²(P, Q̃, S̃) ≤ {chi2_factor*}cε² with probability at "
        "least 29/30. (The search assumes the events of Lemma 4.2 and equation 4.6.)",
        location="Theorem 4.1",
        printed_statement="O(2^d·n²·log(2^d·n)/ε²) samples give a network Q̃ and a set S̃ with "
        "χ²(P, Q̃, S̃) = O(ε²), P(S̃) ≥ 1 − O(ε²) and Q̃(S̃) = 1.",
        printed="gap",
        severity="local",
        finding="The theorem asserts that such a Q̃ exists, and one does, with the stated sample "
        "size. But the Q̃ of equation 4.8 is not one, and the bound on P(S̃) and the recurrence "
        "for Q̃ are not proved there.",
        counterexample=Counterexample(
            "With equation 4.8, X1 → X2, τ = 1/32, P(X1 = 1) = 3/32 and X2 fair: Q̃(S̃).",
            evaluate_printed_mass_shift,
            is_equation=True,
        ),
        parameters={**NETWORK_PARAMETERS, "cut": Rational(1, 4)},
        constants=get_paper_constants("chi2_factor"),
        sides=_compute_near_proper_sides,
        cost=4,
        wrong={"chi2_factor": "1/2"},
        depends=("lemma-4.2", "eq-4.4", "eq-4.6", "eq-4.8", "eq-4.9"),
    ),
]
