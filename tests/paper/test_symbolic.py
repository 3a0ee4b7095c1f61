"""Substitution into a symbolic result of the reference equals the call on rational numbers."""

import math
import pickle
from fractions import Fraction
from functools import cache

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import bndegree_reference as exact

GRAPH = {"A": [], "B": ["A"]}
SYMBOLS = sympy.symbols("x y K")
X, Y, K = SYMBOLS
PROBABILITIES = st.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=50)


def build_pair(x, y):
    p = exact.Network(GRAPH, {"A": [[x, 1 - x]], "B": [["1/4", "3/4"], [1, 0]]})
    return p, exact.Network(GRAPH, {"A": [["1/3", "2/3"]], "B": [[y, 1 - y], [1 - y, y]]})


def list_recurrence_terms(x, y, k):
    p, q = build_pair(x, y)
    support = exact.Support(p.states, p.parents, (((True, True),), ((False, True), (True, False))))
    terms = exact.recurrence(p, q, k / 100, kept=support)
    return [terms.beta, *terms.chi2, *terms.split_slack, *terms.row_slack, *terms.slack]


CALLS = {
    "add_k": lambda x, y, k: exact.add_k([3, 0, 1], k),
    "add_k_risk": lambda x, y, k: [
        exact.add_k_risk([x, 1 - x], 5, k),
        exact.add_k_risk([x, 0, 1 - x], 2, 1),
    ],
    "add_k_errors": lambda x, y, k: [
        sum(e**2 * m for e, m in exact.add_k_errors([x, 1 - x], 2, k).items())
    ],
    "add_k_network": lambda x, y, k: exact.add_k_network(
        {(0,): 2}, {"A": ("0", "1")}, ((),), k
    ).entries[0][0],
    "vectors": lambda x, y, k: [
        exact.divergence([x, 1 - x], [y, 1 - y], kind) for kind in ("hellinger", "kl", "chi2", "tv")
    ],
    "networks": lambda x, y, k: [
        f(*build_pair(x, y))
        for f in (exact.chi2, exact.kl, exact.hellinger_squared, exact.total_variation)
    ],
    "restricted_chi2": lambda x, y, k: [exact.restricted_chi2(*build_pair(x, y), {(0, 1), (1, 1)})],
    "recurrence": list_recurrence_terms,
    "hard_family": lambda x, y, k: [
        exact.hidden_point_risk(4, x, 3),
        *exact.hidden_point_network([1, 0], x).joint.values(),
    ],
}


@cache
def compute_symbolic_results(name):
    return [sympy.sympify(value) for value in CALLS[name](*SYMBOLS)]


@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=settings().max_examples // 5)
@given(PROBABILITIES, PROBABILITIES, st.fractions(Fraction(1, 4), 9, max_denominator=4))
def test_substitution_equals_the_rational_call(name, x, y, k):
    values = dict(zip(SYMBOLS, map(sympy.Rational, (x, y, k)), strict=True))
    for symbolic, expected in zip(
        compute_symbolic_results(name), CALLS[name](x, y, k), strict=True
    ):
        low, high = exact.enclosure(symbolic.xreplace(values) - expected, 512)
        assert -1e-70 < low <= 0 <= high < 1e-70


def test_risk_of_add_one_simplifies_to_its_closed_form():
    observed = X * (1 - (1 - X) ** 6) + (1 - X) * (1 - X**6)
    assert sympy.expand(exact.add_k_risk([X, 1 - X], 5, 1) - (observed * 7 / 6 - 1)) == 0


def test_irrational_smoothing_lies_between_its_rational_neighbors():
    for function, extra in ((exact.add_k_risk, ()), (exact.add_k_quantile, ("1/10",))):
        low, middle, high = (
            function(["1/10", "9/10"], 4, k, *extra) for k in ("4.787", sympy.log(120), "4.788")
        )
        assert low < float(middle) < high


def test_infinite_term_absorbs_symbolic_ones():
    assert exact.chi2([X, 1 - X], [1, 0]) == math.inf
    p, q = build_pair(X, Y)
    assert (
        exact.recurrence(q, p, 0, kept=exact.support(build_pair(0, 0)[0], 0)).chi2[-1] == math.inf
    )


def test_assumptions_decide_a_support():
    t = sympy.Symbol("t", positive=True)
    p = exact.Network({"A": []}, {"A": [[t / (2 + 2 * t), (2 + t) / (2 + 2 * t)]]})
    assert list(exact.support(p, "1/2")) == [(1,)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: exact.support(build_pair(X, Y)[0], "1/10"), "do not decide 1/10 <= x"),
        (lambda: exact.recurrence(*build_pair(X, Y), "1/10"), "do not decide"),
        (lambda: exact.add_k_quantile([X, 1 - X], 2, 1, "1/10"), "do not decide"),
        (lambda: exact.chi2([X, X], [Y, 1 - Y]), "p must sum to 1, got 2\\*x"),
        (lambda: exact.add_k([1], -sympy.log(2)), "k must be in"),
        (lambda: exact.add_k([1], 0.1 * K), "contains a float"),
        (lambda: exact.hidden_point_risk(2, sympy.sqrt(2), 1), "rare must be in"),
        (lambda: exact.markov_test(build_pair(X, Y)[0], {}, "1/2"), "must be a rational number"),
    ],
)
def test_invalid_or_undecidable_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_exact_results_render_as_mathematics():
    value = exact.chi2(["1/2", "1/2"], ["1/4", "3/4"])
    assert (value._repr_latex_(), repr(value)) == (r"$\frac{1}{3}$", "Fraction(1, 3)")
    assert pickle.loads(pickle.dumps(value)) == Fraction(1, 3)
    assert r"\frac{4}{5}" in exact.add_k([3, 0], 1)._repr_latex_()
    assert r"P(X_{2} \mid X_{1})" in build_pair(X, Y)[0]._repr_latex_()
    assert r"\text{row term}" in exact.recurrence(*build_pair(0, 1), 0)._repr_latex_()
