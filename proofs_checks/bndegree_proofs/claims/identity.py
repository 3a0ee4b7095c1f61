"""Section 5: the tolerant identity tester that Algorithm 3 calls, with this library's constants."""

from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import sympy

import bndegree_reference as exact
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import get_paper_constants
from bndegree_proofs.comparison import Expression
from bndegree_proofs.network_parameter import build_binary_network
from bndegree_proofs.parameters import Parameter, Rational, Whole
from bndegree_reference import Network
from bndegree_reference.paper.sample_sizes import compute_identity_sample_size

TESTER_DEPENDENCIES = ("cell-inequality", "identity-moments", "collision-cantelli")


def get_bit_parameters(min_epsilon: str) -> dict[str, Parameter]:
    """Return the ranges of P(1) and Q(1), in percent, and of ε for a tester on one bit."""
    return {"p": Whole(0, 100), "q": Whole(0, 100), "epsilon": Rational(min_epsilon, 1)}


def build_reference_constants(constants: SimpleNamespace) -> exact.Constants:
    """Return the reference's constants, with the values that a claim was called with."""
    return exact.Constants(**{name: getattr(constants, name) for name in get_paper_constants()})


def compute_tester_failure(constants: exact.Constants) -> Fraction:
    """Return the failure probability of one run that the two learning stages leave unused."""
    return constants.failure - constants.support_failure - constants.learning_failure


def compute_acceptance(tester: exact.IdentityTester, p: Network) -> Expression:
    """Return the exact acceptance probability, without enumerating the cells of zero mass."""
    fixed_terms = sum(tester.compute_term(x, 0) for x in tester.q if not p.joint[x])
    q = {x: mass for x, mass in tester.q.items() if p.joint[x]}
    reduced = replace(tester, q=q, critical_value=tester.critical_value - fixed_terms)
    return reduced.compute_acceptance_probability(p)


def _compute_moment_sides(mean: Expression, expected: Expression, two: Expression) -> Expression:
    """Derive the moments of Z from E N^j, which is the Touchard polynomial of degree j."""
    count, x = sympy.symbols("N x")

    def compute_mean(polynomial: Expression) -> Expression:
        terms = sympy.Poly(polynomial, count).terms()
        return sum(weight * sympy.bell(power, x).subs(x, mean) for (power,), weight in terms)

    z, squared_bias = ((count - expected) ** 2 - count) / expected, (mean - expected) ** 2
    variance = compute_mean(z**2) - compute_mean(z) ** 2
    return [
        (compute_mean(z), squared_bias / expected),
        (variance, (two * mean**2 + 4 * mean * squared_bias) / expected**2),
    ]


def build_bernoulli_network(percent: int) -> Network:
    """Build the network of one bit that is 1 with probability `percent`/100."""
    return build_binary_network(((),), [Fraction(percent, 100)])


def is_near_hypothesis(p: int, q: int, epsilon: Fraction, constants: exact.Constants) -> bool:
    """Return whether χ² between two bits, given in percent, is within Theorem 4.1's bound."""
    error = exact.chi2(build_bernoulli_network(p), build_bernoulli_network(q))
    return bool(error <= constants.chi2_factor * constants.mass_factor * epsilon**2)


def compute_tester_error(
    p: int, q: int, epsilon: Fraction, row_count: int, constants: exact.Constants
) -> Expression:
    """Return the error probability on one bit, or None if P is neither near Q nor far from it.

    `p` and `q` are percentages.
    """
    truth, hypothesis, accuracy = build_bernoulli_network(p), build_bernoulli_network(q), epsilon**2
    is_near = is_near_hypothesis(p, q, epsilon, constants)
    if not is_near and exact.hellinger_squared(truth, hypothesis) < accuracy:
        return None
    tester = exact.identity_tester(hypothesis, accuracy, row_count, constants)
    acceptance = compute_acceptance(tester, truth)
    return 1 - acceptance if is_near else acceptance


def _compute_tester_sides(
    p: int, q: int, epsilon: Fraction, constants: SimpleNamespace
) -> Expression:
    values = build_reference_constants(constants)
    row_count = compute_identity_sample_size(2, epsilon**2, values)
    error = compute_tester_error(p, q, epsilon, row_count, values)
    return [] if error is None else (error, compute_tester_failure(values))


CLAIMS = [
    Claim(
        "identity-moments",
        "For N ~ Poisson(μ), Z = ((N − ν)² − N)/ν has mean (μ − ν)²/ν and variance "
        "({two*}μ² + 4μ(μ − ν)²)/ν².",
        location="This library's form of the subroutine in line 3 of Algorithm 3",
        parameters={"mean": Rational(0), "expected": Rational(0, ends="(]")},
        constants={"two": 2},
        sides=_compute_moment_sides,
        is_equation=True,
        cost=5,
        wrong={"two": 1},
    ),
    Claim(
        "identity-tester",
        "On Poisson({test_factor*}√D/ε²) samples, the tester rejects each P with H(P, Q̃) ≥ ε, and "
        "accepts each P that meets Theorem 4.1, with probability at least 7/10. Cells whose mass "
        "is below a floor contribute a linear term. (The search takes one bit, with probabilities "
        "in percent.)",
        location="This library's form of the subroutine in line 3 of Algorithm 3",
        parameters=get_bit_parameters("2/5"),
        constants=get_paper_constants(),
        sides=_compute_tester_sides,
        size=lambda epsilon, test_factor: 2 * test_factor / epsilon**2,
        cost=3,
        wrong={"test_factor": "1/4"},
        depends=TESTER_DEPENDENCIES,
    ),
]
