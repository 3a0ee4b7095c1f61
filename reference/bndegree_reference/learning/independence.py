"""Independence test statistics, summed over the strata of the conditioning variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy

from bndegree_reference.tables import Sample, count_cells


@dataclass(frozen=True)
class IndependenceStatistics:
    """The exact statistics of one test."""

    likelihood_ratio: Fraction
    """Π (observed / expected)^observed."""
    pearson: Fraction
    df: int
    row_count: int

    @property
    def g(self) -> sympy.Expr:
        """The likelihood ratio statistic G."""
        return 2 * sympy.log(sympy.Rational(self.likelihood_ratio), evaluate=False)

    @property
    def mutual_information(self) -> sympy.Expr:
        """G / 2M. The notes omit the factor M inside the logarithm, which subtracts ln M."""
        return self.g / (2 * self.row_count)


def compute_statistics(
    sample: Sample, x: int, y: int, given: Sequence[int] = ()
) -> IndependenceStatistics:
    """Compute the statistics of the test of `x` and `y` given the variables `given`."""
    cells = count_cells(sample, (*given, x, y))
    x_margins, y_margins = count_cells(sample, (*given, x)), count_cells(sample, (*given, y))
    ratio, pearson, df = Fraction(1), Fraction(0), 0
    for stratum, stratum_size in count_cells(sample, given).items():
        x_totals = {cell[-1]: n for cell, n in x_margins.items() if cell[:-1] == stratum}
        y_totals = {cell[-1]: n for cell, n in y_margins.items() if cell[:-1] == stratum}
        df += (len(x_totals) - 1) * (len(y_totals) - 1)
        for a, x_total in x_totals.items():
            for b, y_total in y_totals.items():
                observed, expected = (
                    cells[(*stratum, a, b)],
                    Fraction(x_total * y_total, stratum_size),
                )
                pearson += (observed - expected) ** 2 / expected
                ratio *= (observed / expected) ** observed
    return IndependenceStatistics(ratio, pearson, df, sum(sample.values()))
