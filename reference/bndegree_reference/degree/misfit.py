"""The lower confidence bound on the χ² divergence from the true distribution to a class."""

from fractions import Fraction

import sympy

from bndegree_reference.paper.numbers import Symbolic


def bound_renyi_divergence(log_p: Symbolic, row_count: int, delta: Fraction) -> Symbolic:
    """Return (ln(1/p) − 2 ln(1/δ))/m, a lower bound on ln(1 + χ²), or 0 if that is negative."""
    return sympy.Max((2 * sympy.log(delta) - log_p) / row_count, 0, evaluate=False)
