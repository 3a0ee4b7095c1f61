"""Lower confidence bounds on the affinity Σ √(P·Q) = 1 − H²."""

from collections.abc import Sequence
from fractions import Fraction

import sympy

from bndegree_reference.degree.tails import compute_tail_quantile
from bndegree_reference.paper.numbers import Symbolic


def compute_cell_weights(expected_counts: Sequence[Fraction], tilt: Fraction) -> list[Symbolic]:
    """Return for each ν the t in [0, 1] that maximizes (3t − t³)·ν − s·t²."""
    return [(sympy.sqrt(tilt**2 + 9 * nu**2) - tilt) / (3 * nu) for nu in expected_counts]


def compute_cell_spreads(
    expected_counts: Sequence[Fraction], tilt: Fraction, k: Fraction
) -> list[Symbolic]:
    """Return 2s/(3ν) times each cell's cost."""
    cells = zip(expected_counts, compute_cell_weights(expected_counts, tilt), strict=True)
    return [2 * tilt / (3 * nu) * t**2 * (1 + k * tilt * t**3 / nu) for nu, t in cells]


def bound_poisson_affinity(
    cells: Sequence[tuple[int, Fraction, Fraction]],
    *,
    rate: Fraction,
    tilt: Fraction,
    mean_weight: Fraction,
    effective_cells: Fraction,
    delta: Fraction,
) -> Symbolic:
    """Bound the affinity from `cells`, each a count N, an expected count ν and a weight t."""
    observed_term = sum(2 * t * n - t**3 * n * (n - 1) / nu for n, nu, t in cells)
    deviation = tilt * effective_cells + sympy.log(1 / delta) / tilt
    return (rate * mean_weight + observed_term - deviation) / (2 * rate)


def bound_affinity_on_frequent_cells(
    counts: Sequence[int], q: Sequence[Fraction], row_count: int, delta: Fraction
) -> Symbolic:
    """Return |√Q|·cos(angle from √Q to the frequencies + bound on their angle to √P), or 0."""
    norm = sympy.sqrt(sum(q))
    if norm == 0 or row_count == 0:
        return sympy.Integer(0)
    observed_term = (
        sum(sympy.sqrt(n * mass / row_count) for n, mass in zip(counts, q, strict=True)) / norm
    )
    sampling_cosine = sympy.exp(-compute_tail_quantile(len(counts), delta) / (2 * row_count))
    cosine = observed_term * sampling_cosine - sympy.sqrt(
        (1 - observed_term**2) * (1 - sampling_cosine**2)
    )
    return norm * sympy.Max(cosine, 0, evaluate=False)


def bound_affinity_under_promise(
    log_ratio: Symbolic, row_count: int, outside_mass: Fraction, delta: Fraction
) -> Symbolic:
    """Solve (affinity + P(not S))^m ≥ δ·exp(r/2) for the affinity; the root is capped at 1."""
    root = (delta * sympy.exp(sympy.sympify(log_ratio) / 2)) ** sympy.Rational(1, row_count)
    return sympy.Min(root, 1, evaluate=False) - outside_mass


def convert_hellinger_bound(hellinger: Fraction, distance: str) -> Symbolic:
    """Apply TV ≤ H·√(2 − H²), which increases only up to H = 1."""
    clipped = sympy.Rational(min(hellinger, Fraction(1)))
    return clipped * sympy.sqrt(2 - clipped**2) if distance == "tv" else clipped
