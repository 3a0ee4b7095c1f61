"""Counts and likelihoods of a table. Likelihoods are Fractions, and logarithms sympy numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from bndegree_reference.graphs import Graph, enumerate_dags, enumerate_parent_sets

type Row = tuple[int, ...]
type Sample = Mapping[Row, int]
"""The count of each distinct row."""
type Cpts = Sequence[Sequence[Sequence[Fraction]]]
"""Conditional probability tables: one row per parent configuration, last parent fastest."""


def group_rows(rows: Iterable[Iterable[int]]) -> Counter[Row]:
    """Count the occurrences of each row."""
    return Counter(tuple(row) for row in rows)


def count_cells(sample: Sample, variables: Sequence[int]) -> Counter[Row]:
    """Count each observed configuration of `variables`."""
    counts: Counter[Row] = Counter()
    for row, count in sample.items():
        counts[tuple(row[v] for v in variables)] += count
    return +counts


def compute_set_terms(sample: Sample, variables: Sequence[int], prior: Fraction) -> tuple[Any, int]:
    """Return ln Π N^N, or ln Π a(a + 1)…(a + N − 1) for a prior a > 0, and the nonempty cells."""
    counts = count_cells(sample, variables).values()
    return _compute_log(prod(prior + i if prior else n for n in counts for i in range(n))), len(
        counts
    )


def count_families(sample: Sample, graph: Graph, arities: Sequence[int]) -> list[list[list[int]]]:
    """Return the counts of each family of `graph`, in the layout of its CPT."""
    family_counts = []
    for child, parents in enumerate(graph):
        counts = count_cells(sample, (*parents, child))
        contexts = product(*(range(arities[parent]) for parent in parents))
        family_counts.append([[counts[(*a, b)] for b in range(arities[child])] for a in contexts])
    return family_counts


def fit_network(
    sample: Sample, graph: Graph, arities: Sequence[int], pseudocount: Fraction
) -> Cpts:
    """Estimate the CPTs with `pseudocount` added per cell. A row of zeros becomes uniform."""

    def estimate_row(counts: list[int]) -> list[Fraction]:
        total = sum(counts) + pseudocount * len(counts)
        return [(n + pseudocount) / total if total else Fraction(1, len(counts)) for n in counts]

    return [
        [estimate_row(row) for row in table] for table in count_families(sample, graph, arities)
    ]


def compute_row_probability(graph: Graph, cpts: Cpts, row: Row) -> Fraction:
    """Return the product over the variables of P(value | parent values)."""
    probability = Fraction(1)
    for child, parents in enumerate(graph):
        context = 0
        for parent in parents:
            context = context * len(cpts[parent][0]) + row[parent]
        probability *= cpts[child][context][row[child]]
    return probability


def compute_likelihood(graph: Graph, cpts: Cpts, sample: Sample) -> Fraction:
    """Return the product of the probabilities of the rows of `sample`."""
    factors = (compute_row_probability(graph, cpts, row) ** count for row, count in sample.items())
    return prod(factors, start=Fraction(1))


def compute_log_likelihood(graph: Graph, cpts: Cpts, sample: Sample) -> Any:
    """Return the logarithm of `compute_likelihood`."""
    return _compute_log(compute_likelihood(graph, cpts, sample))


def compute_log_probabilities(graph: Graph, cpts: Cpts, rows: Iterable[Row]) -> list[Any]:
    """Return the logarithm of the probability of each of `rows`."""
    return [_compute_log(compute_row_probability(graph, cpts, row)) for row in rows]


def maximize_family_likelihood(sample: Sample, child: int, parents: Sequence[int]) -> Fraction:
    """Return the maximum over CPTs of the likelihood of `child` given `parents`."""
    contexts = count_cells(sample, parents)
    cells = count_cells(sample, (*parents, child)).items()
    return prod((Fraction(n, contexts[cell[:-1]]) ** n for cell, n in cells), start=Fraction(1))


def maximize_graph_likelihood(sample: Sample, graph: Graph) -> Fraction:
    """Return the maximum likelihood over all networks on `graph`."""
    factors = (
        maximize_family_likelihood(sample, child, parents) for child, parents in enumerate(graph)
    )
    return prod(factors, start=Fraction(1))


def bound_likelihood(sample: Sample, n: int, d: int) -> Fraction:
    """Return exp L_d, the maximum likelihood over all DAGs of in-degree at most `d`."""
    family_likelihoods = {
        (child, parents): maximize_family_likelihood(sample, child, parents)
        for child in range(n)
        for parents in enumerate_parent_sets(n, d, child)
    }
    return max(
        prod((family_likelihoods[family] for family in enumerate(graph)), start=Fraction(1))
        for graph in enumerate_dags(n, d)
    )


def _compute_log(value: Fraction | int) -> Any:
    import sympy

    return sympy.log(value) if value else -sympy.oo
