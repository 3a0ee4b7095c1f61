"""The side conditions under which one run of Algorithm 3 has a given error probability."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from bndegree_reference.paper.constants import Constants
from bndegree_reference.paper.numbers import Symbolic, is_at_most
from bndegree_reference.paper.sample_sizes import Plan, bound_far_outside_mass


def bound_run_error(
    plan: Plan,
    constants: Constants,
    arities: Sequence[int],
    family_cells: int,
    graph_count: int,
    tilt: Fraction,
    ratio: Fraction,
) -> Symbolic:
    """Return a bound on both error probabilities of one run, or 1 if a side condition fails.

    The run tests `graph_count` graphs on the same samples. `tilt` (s) and `ratio` (r) are the
    witnesses of the bounds on false acceptance and on false rejection.
    """
    import sympy

    n, cell_count, entry_count = len(arities), prod(arities), family_cells * len(arities)
    tau, beta, e, m = plan.threshold, plan.beta, plan.accuracy, plan.test_rows
    f, weight, theta = constants.cell_floor, constants.light_weight, constants.test_cut
    s, r, t = tilt, ratio, m * e

    # Algorithms 1 and 2 give χ² ≤ a·e on S̃, and P(not S̃) ≤ 4Fτ.
    support_exponent = sympy.log(entry_count / constants.support_failure)
    conditions = [
        is_at_most(sympy.log(3 * entry_count / constants.learning_failure), plan.k),
        is_at_most(3 * support_exponent, plan.support_rows * tau),
        Fraction(19, 4) * (max(2, *arities) - 1) * plan.k <= plan.learning_rows * beta,
    ]
    outside_mass = 4 * entry_count * tau
    false_acceptance = sympy.exp((9 + 5 * s) / 2 * s**2 * cell_count - (2 - theta) * s * t)
    false_rejection = constants.support_failure + constants.learning_failure
    if plan.distance == "hellinger":
        g = beta * n / (2 * tau)
        a = ((1 + g / n) ** n - 1) / g * (8 + 2 * g / n) * entry_count * tau / e
        o = outside_mass / e
        conditions += [e <= plan.epsilon**2, n == 1 or 4 * plan.k <= plan.learning_rows * tau]
    else:
        a, o = (sympy.E - 1) * entry_count * beta / e, Fraction(0)
        k, w = (
            x * plan.epsilon for x in (constants.tv_mass_cut, bound_far_outside_mass(constants))
        )
        if not (beta <= tau / n and outside_mass <= k <= w and 8 * e <= (plan.epsilon - w) ** 2):
            return sympy.Integer(1)
        false_acceptance = sympy.Max(false_acceptance, sympy.exp(-m * (w - k) ** 2 / (2 * w)))
        false_rejection += sympy.exp(-m * (k - outside_mass) ** 2 / (k + outside_mass))

    # The statistic Z then has mean at most μ·t and variance at most V; Cantelli bounds its tail.
    mu = a + (1 + weight / 2) ** 2 * f + weight * o
    root = sympy.sqrt(cell_count)
    variance = 2 * (1 + r) ** 2 * cell_count + t * (4 * a * (1 + r * root) + weight * mu)
    conditions += [
        f > 0 and weight >= 0,
        0 < s <= Fraction(1, 2),
        (1 - s) * (1 + weight * s + (weight * s) ** 2 / 2) >= 1,
        r > 0 and is_at_most(a, r**2 * f),
        not is_at_most(theta, mu),
    ]
    if not all(conditions):
        return sympy.Integer(1)
    false_rejection += variance / (variance + (t * (theta - mu)) ** 2)
    return sympy.Min(1, sympy.Max(graph_count * false_acceptance, false_rejection))
