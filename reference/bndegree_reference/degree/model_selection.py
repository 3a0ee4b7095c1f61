"""The uncertainty of a held-out log-likelihood."""

from collections.abc import Sequence
from fractions import Fraction

import sympy

from bndegree_reference.paper.numbers import Symbolic


def compute_mean_and_error(values: Sequence[Fraction]) -> tuple[Fraction, Symbolic]:
    """Return the mean of `values` and its standard error."""
    mean = sum(values, Fraction(0)) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / (len(values) - 1)
    return mean, sympy.sqrt(variance / len(values))
