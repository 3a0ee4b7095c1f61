"""Conditional-independence tests, and the test of a witness."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product
from math import comb, prod

import sympy

from bndegree_reference.degree.tails import compute_log_tail_bound
from bndegree_reference.paper.numbers import Symbolic
from bndegree_reference.tables import Sample, count_cells, maximize_family_likelihood

type Query = tuple[int, Sequence[int], Sequence[int]]
"""The child, the others and the parents."""


def compute_likelihood_ratio(sample: Sample, query: Query) -> Fraction:
    """Return the ratio of the child's maximum likelihoods with and without the others."""
    child, others, parents = query
    alternative = maximize_family_likelihood(sample, child, (*parents, *others))
    return alternative / maximize_family_likelihood(sample, child, parents)


def compute_log_likelihood_ratios(
    sample: Sample, queries: Sequence[Query]
) -> list[tuple[Symbolic, int]]:
    """Return each log-likelihood ratio x, and the number of contexts that occur."""
    return [
        (
            sympy.log(compute_likelihood_ratio(sample, query)),
            len(count_cells(sample, (*query[1], *query[2]))),
        )
        for query in queries
    ]


def compute_closed_form_log_p(
    sample: Sample, query: Query, known_states: Sequence[Collection[int]]
) -> Symbolic:
    """Return ln p, with the child's unknown states merged into its first known state."""
    child = query[0]
    merged: Counter[tuple[int, ...]] = Counter()
    for row, count in sample.items():
        state = row[child] if row[child] in known_states[child] else min(known_states[child])
        merged[(*row[:child], state, *row[child + 1 :])] += count
    [(log_ratio, context_count)] = compute_log_likelihood_ratios(merged, [query])
    return compute_log_tail_bound(log_ratio, context_count * (len(known_states[child]) - 1))


def compute_permutation_p_value(sample: Sample, query: Query) -> Fraction:
    """Return the fraction of permutations of the child within strata with as large a ratio."""
    child, _, parents = query
    strata = [
        [row for row in Counter(sample).elements() if tuple(row[v] for v in parents) == value]
        for value in count_cells(sample, parents)
    ]
    observed, ratios = compute_likelihood_ratio(sample, query), []
    for orders in product(*(set(permutations(row[child] for row in rows)) for rows in strata)):
        permuted = Counter(
            (*row[:child], state, *row[child + 1 :])
            for rows, order in zip(strata, orders, strict=True)
            for row, state in zip(rows, order, strict=True)
        )
        ratios.append(compute_likelihood_ratio(permuted, query))
    return Fraction(sum(ratio >= observed for ratio in ratios), len(ratios))


def compute_conditional_e_value(sample: Sample, query: Query, tilt: Fraction) -> Symbolic:
    """Multiply ratio^tilt over its conditional mean, for each bit of the child and each stratum.

    A stratum is a configuration of the parents and of the lower bits. Given its number of ones,
    their counts in its contexts are multivariate hypergeometric.
    """
    child, others, parents = query
    tables: dict[object, Counter[tuple[object, int]]] = {}
    for bit in range(max(row[child] for row in sample).bit_length()):
        for row, count in sample.items():
            stratum = bit, row[child] % 2**bit, tuple(row[v] for v in parents)
            cell = tuple(row[v] for v in others), row[child] >> bit & 1
            tables.setdefault(stratum, Counter())[cell] += count

    def compute_weight(sizes: Sequence[int], one_counts: Sequence[int]) -> Symbolic:
        columns = zip(sizes, one_counts, strict=True)
        return sympy.Integer(prod(k**k * (n - k) ** (n - k) for n, k in columns)) ** tilt

    e_value = sympy.Integer(1)
    for table in tables.values():
        contexts = list(dict.fromkeys(context for context, _ in table))
        sizes = [table[context, 0] + table[context, 1] for context in contexts]
        observed = [table[context, 1] for context in contexts]
        weighted_sum = sum(
            prod(map(comb, sizes, one_counts, strict=True)) * compute_weight(sizes, one_counts)
            for one_counts in product(*(range(size + 1) for size in sizes))
            if sum(one_counts) == sum(observed)
        )
        e_value *= compute_weight(sizes, observed) * comb(sum(sizes), sum(observed)) / weighted_sum
    return e_value


def enumerate_witness_queries(witness: Sequence[int], n: int, d: int) -> Iterator[Query]:
    """Yield queries of which one is an independence in every network of in-degree at most d."""
    for child in witness:
        for parents in combinations([v for v in range(n) if v != child], d):
            yield child, [v for v in witness if v != child], parents


def compute_witness_log_p_values(
    sample: Sample, witness: Sequence[int], d: int, known_states: Sequence[Collection[int]]
) -> list[Symbolic]:
    """Return the closed form's ln p for every query. That of the witness is the largest."""
    queries = enumerate_witness_queries(witness, len(known_states), d)
    return [compute_closed_form_log_p(sample, query, known_states) for query in queries]


def enumerate_parity_sets(sample: Sample, bits: Sequence[int]) -> set[tuple[int, ...]]:
    """Return every subset of `bits` whose parity is the same in all rows."""
    sets = (members for size in range(len(bits)) for members in combinations(bits, size + 1))
    return {s for s in sets if len({sum(row[v] for v in s) % 2 for row in sample}) == 1}
