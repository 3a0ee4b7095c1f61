"""The collision statistic U(Q) = Σ w_x/Q(x), and its lower bound over all networks."""

from collections.abc import Mapping
from fractions import Fraction

import sympy

from bndegree_reference.paper.numbers import Symbolic
from bndegree_reference.tables import Row, Sample, bound_likelihood


def compute_collision_weights(sample: Sample, row_count: int) -> dict[Row, Fraction]:
    """Return w_x = N_x(N_x − 1)/(m(m − 1)), on the rows that repeat."""
    return {
        x: Fraction(n * (n - 1), row_count * (row_count - 1)) for x, n in sample.items() if n > 1
    }


def compute_log_collision_weights(sample: Sample, row_count: int) -> dict[Row, Symbolic]:
    """Return ln w_x, on the rows that repeat."""
    return {
        x: sympy.log(weight) for x, weight in compute_collision_weights(sample, row_count).items()
    }


def compute_collision_statistic(
    sample: Sample, row_count: int, q: Mapping[Row, Fraction]
) -> Fraction:
    """Return U(Q) for the distribution `q`."""
    return sum(
        (w / q[x] for x, w in compute_collision_weights(sample, row_count).items()), Fraction(0)
    )


def bound_collision_variance(cell_count: int, row_count: int) -> Fraction:
    """Return V = 2(k − 1)/(m(m − 1)), where k counts one more cell for the rows outside S."""
    return Fraction(2 * cell_count, row_count * (row_count - 1))


def bound_log_statistic(
    weights: Mapping[Row, Fraction], mixture: Sample, n: int, d: int
) -> Symbolic:
    """Return Σ r ln(w/r) − L_d(r), where r is `mixture` scaled to sum to 1."""
    total = sum(mixture.values())
    r = {x: sympy.Rational(count, total) for x, count in mixture.items()}
    jensen_term = sum(r[x] * sympy.log(weights[x] / r[x]) for x in r)
    return jensen_term - sympy.log(bound_likelihood(mixture, n, d)) / total
