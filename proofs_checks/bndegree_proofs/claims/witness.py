"""The witness test, and the exact test of independence."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb, factorial, prod

import numpy as np
import sympy

from bndegree_fast.learning.independence import compute_log_valid_p_values
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import (
    HALF,
    Counts,
    Masses,
    check_library_bound,
    count_outcomes,
    sum_exactly,
)
from bndegree_proofs.claims.distance import (
    compute_likelihood_ratio,
    compute_log_tail,
    compute_tail_sides,
)
from bndegree_proofs.claims.notes import compute_joint_and_product
from bndegree_proofs.comparison import Expression, enclose_value
from bndegree_proofs.functions import ln
from bndegree_proofs.network_parameter import Net
from bndegree_proofs.parameters import Distribution, Rational, Vector, Whole
from bndegree_reference import Network
from bndegree_reference.paper.sampling import enumerate_outcomes
from bndegree_reference.tables import count_cells


def _is_independent(p: Network, child: int, separator: Counts, others: set[int]) -> bool:
    """Return whether `child` is independent of `others` given `separator`."""
    context = (*separator, *(others - set(separator)))
    subsets = ((child, *context), context, (child, *separator), separator)
    joint, contexts, family, margin = (count_cells(p.joint, v) for v in subsets)  # type: ignore[arg-type]
    size = len(separator)
    return all(
        joint[(b, *x)] * margin[x[:size]] == contexts[x] * family[(b, *x[:size])]
        for x in contexts
        for b in range(p.arities[child])
    )


def select_variables(p: Network, members: Counts) -> set[int]:
    """Return the variables of `p` that the indicator vector `members` selects."""
    return {v for v, is_member in enumerate(members[: len(p.parents)]) if is_member}


def _compute_last_variable_sides(
    p: Network, members: Counts, degree: int, missing: Fraction
) -> Expression:
    witness, variables = select_variables(p, members), set(range(len(p.parents)))
    has_separator = any(
        _is_independent(p, child, separator, witness - {child})
        for child in sorted(witness, reverse=True)
        for separator in combinations(sorted(variables - {child}), max(degree - int(missing), 0))
    )
    return 1, int(has_separator)


def _compute_table_ratio(table: Counts, row_count: int) -> Expression:
    """Return the likelihood ratio exp(G/2) of a row-major contingency table."""
    return compute_likelihood_ratio(table, compute_joint_and_product(table, row_count)[1])


def _enumerate_independent_tables(p: Masses, sizes: Counts) -> Iterator[tuple[Counts, Expression]]:
    """Enumerate the tables whose rows are `sizes` draws from `p`, with their probabilities."""
    for rows in product(*(list(enumerate_outcomes(p, size)) for size in sizes)):
        yield sum((counts for counts, _ in rows), ()), prod(mass for _, mass in rows)


def _compute_closed_form_sides(p: Masses, sizes: Counts, freedom: Fraction) -> Expression:
    tables = _enumerate_independent_tables(p, sizes)
    distribution = ((_compute_table_ratio(table, len(sizes)), mass) for table, mass in tables)
    return compute_tail_sides(distribution, freedom * len(sizes) * (len(p) - 1))


def _compute_permutation_sides(
    law: Masses, shuffles: int, enough: int, own: Fraction
) -> Expression:
    """Draw the rank of the observed and of each permuted statistic independently from `law`."""
    p_value_masses: dict[Fraction, Fraction] = defaultdict(Fraction)
    for rank, mass in enumerate(law):
        tail = sum_exactly(law[rank:])
        for draw_count in range(enough, shuffles + 1):
            sequence_mass = tail**enough * (1 - tail) ** (draw_count - enough)
            sequence_count = comb(draw_count - 1, enough - 1)
            p_value_masses[Fraction(enough, draw_count)] += mass * sequence_count * sequence_mass
        for match_count in range(min(enough, shuffles + 1)):
            sequence_mass = tail**match_count * (1 - tail) ** (shuffles - match_count)
            p_value = (own + match_count) / (own + shuffles)
            p_value_masses[p_value] += mass * comb(shuffles, match_count) * sequence_mass
    return [
        (sum_exactly(mass for p_value, mass in p_value_masses.items() if p_value <= level), level)
        for level in p_value_masses
        if level < 1
    ]


def _enumerate_tables(row_sums: Counts, column_sums: Counts) -> Iterator[Counts]:
    if len(row_sums) == 1:
        yield column_sums
        return
    for first_row in product(*(range(min(total, row_sums[0]) + 1) for total in column_sums)):
        if sum(first_row) == row_sums[0]:
            remaining = tuple(total - n for total, n in zip(column_sums, first_row, strict=True))
            yield from (first_row + rest for rest in _enumerate_tables(row_sums[1:], remaining))


def _compute_ratio_distribution(row_sums: Counts, column_sums: Counts) -> dict[Fraction, Fraction]:
    """Return the distribution of exp(G/2) under independence, given the margins."""
    scale = Fraction(prod(map(factorial, (*row_sums, *column_sums))), factorial(sum(row_sums)))
    masses: dict[Fraction, Fraction] = defaultdict(Fraction)
    for table in _enumerate_tables(row_sums, column_sums):
        masses[_compute_table_ratio(table, len(row_sums))] += scale / prod(map(factorial, table))
    return masses


def _compute_e_value_sides(p: Masses, sizes: Counts, tilt: int) -> Expression:
    @cache
    def compute_moment(column_sums: Counts) -> Fraction:
        masses = _compute_ratio_distribution(sizes, column_sums)
        return sum_exactly(mass * ratio**tilt for ratio, mass in masses.items())

    terms = (
        mass
        * _compute_table_ratio(table, len(sizes)) ** tilt
        / compute_moment((sum(table[::2]), sum(table[1::2])))
        for table, mass in _enumerate_independent_tables(p, sizes)
    )
    return sum_exactly(terms), 1


def _compute_g_sides(rows: Counts, columns: Counts, t: Fraction, divisor: Fraction) -> Expression:
    power, distribution = (
        sympy.Rational(2 * t / divisor),
        _compute_ratio_distribution(rows, columns),
    )
    degrees_of_freedom = (len(rows) - 1) * (len(columns) - 1)
    g = 2 * Fraction(enclose_value(ln(max(distribution))).low)
    arguments = (np.array([float(g)]), np.array([degrees_of_freedom]), sum(rows))
    library_log_p = float(compute_log_valid_p_values(*arguments)[0])
    terms = (
        sympy.Mul(mass, sympy.Pow(ratio, power, evaluate=False), evaluate=False)
        for ratio, mass in distribution.items()
    )
    return [
        (sympy.Add(*terms, evaluate=False), (1 - t) ** -degrees_of_freedom),
        *check_library_bound(compute_log_tail(g / 4, Fraction(degrees_of_freedom)), library_log_p),
    ]


CLAIMS = [
    Claim(
        "last-variable",
        "If P has in-degree at most d and W has more than d variables, then some v in W is "
        "independent of the rest of W given some set of exactly d − {missing} other variables.",
        location="The witness test",
        parameters={
            "p": Net(4),
            "members": Vector(Whole(0, 1), 4, 4),
            "degree": Whole(0, 11, reach=2),
        },
        constants={"missing": 0},
        given=lambda p, members, degree: (
            max(map(len, p.parents)) <= degree < len(select_variables(p, members))
        ),
        sides=_compute_last_variable_sides,
        cost=2,
        wrong={"missing": 1},
    ),
    Claim(
        "witness-closed-form",
        "If v is independent of the others given Π, its log-likelihood ratio obeys the tail bound "
        "of `multinomial-kl` with j = {freedom*}(contexts that occur)·(states of v − 1). Merging "
        "states of v, by a rule fixed in advance, preserves the independence.",
        location="The witness test",
        parameters={"p": Distribution(2, 3), "sizes": Vector(Whole(1, 30, reach=6), 2, 3)},
        constants={"freedom": 1},
        sides=_compute_closed_form_sides,
        size=lambda p, sizes: 2 * prod(count_outcomes(p, size) for size in sizes),
        cost=3,
        wrong={"freedom": HALF**5},
        depends=("notes-maximum-likelihood", "multinomial-kl", "agrawal-moment"),
    ),
    Claim(
        "witness-permutation",
        "Stop at the h-th permutation whose statistic reaches the observed one, after l "
        "permutations, with p = h/l; or after all B, with p = ({own} + matches)/({own} + B). Or "
        "stop by any rule after t permutations with L < h matches, with p = h/(t + h − L). Then "
        "p is a p-value, ties included.",
        location="The witness test",
        parameters={
            "law": Distribution(1, 8),
            "shuffles": Whole(1, 300, reach=24),
            "enough": Whole(1, 300, reach=10),
        },
        constants={"own": 1},
        sides=_compute_permutation_sides,
        size=lambda law, shuffles: len(law) * shuffles + shuffles**2 // 4,
        cost=3,
        wrong={"own": 0},
    ),
    Claim(
        "conditional-e-value",
        "Let v be independent of the others given Π. For each binary digit of v, and each state of "
        "Π and of the earlier digits, take exp(s·T)/E[exp(s·T) | margins], where T is the "
        "log-likelihood ratio. The product of these factors has mean 1 for every tilt s, so the "
        "reciprocal of its average over fixed tilts is a p-value. (The search takes one table.)",
        location="The witness test",
        parameters={
            "p": Distribution(2, 2),
            "sizes": Vector(Whole(1, 30, reach=5), 2, 3),
            "tilt": Whole(0, 2),
        },
        sides=_compute_e_value_sides,
        size=lambda sizes: 2 * prod(size + 1 for size in sizes),
        is_equation=True,
        cost=6,
    ),
    Claim(
        "permutation-g",
        "Given the margins of an r × c table under independence, E exp(t·G/{divisor}) ≤ "
        "(1 − t)^(−(r−1)(c−1)) for 0 ≤ t < 1.",
        location="The exact test of independence",
        parameters={
            "rows": Vector(Whole(1, 30, reach=5), 2, 3),
            "columns": Vector(Whole(1, 30, reach=5), 2, 3),
            "t": Rational(0, 1, "()"),
        },
        constants={"divisor": 4},
        given=lambda rows, columns: sum(rows) == sum(columns),
        sides=_compute_g_sides,
        hard=({"rows": "8,8", "columns": "8,8", "t": HALF},),
        size=lambda rows, columns: prod(count_outcomes(columns, n) for n in rows[:-1]),
        cost=2,
        wrong={"divisor": 1},
        depends=("agrawal-moment",),
    ),
]
