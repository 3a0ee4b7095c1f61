"""The structure scores of the notes, in exact arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod

import sympy

from bndegree_reference.graphs import Graph
from bndegree_reference.tables import (
    Cpts,
    Sample,
    count_cells,
    count_families,
    maximize_family_likelihood,
)


@dataclass(frozen=True)
class Score:
    """A scoring function and its priors."""

    kind: str
    """`loglik`, `bic`, `bdeu` or `k2`."""
    equivalent_sample_size: Fraction = Fraction(1)
    graph_prior: str = "uniform"


def count_free_parameters(arities: Sequence[int], child: int, parents: Sequence[int]) -> int:
    """Return the contribution of one family to Dim(G)."""
    return (arities[child] - 1) * prod(arities[parent] for parent in parents)


def compute_marginal_likelihood(
    sample: Sample, child: int, parents: Sequence[int], state_count: int, weight: Fraction
) -> Fraction:
    """Return P(values of `child` | `parents`) under a Dirichlet prior of `weight` per cell."""

    def compute_rising_factorial(start: Fraction, count: int) -> Fraction:
        return prod((start + step for step in range(count)), start=Fraction(1))

    cells = (
        compute_rising_factorial(weight, n) for n in count_cells(sample, (*parents, child)).values()
    )
    contexts = (
        compute_rising_factorial(state_count * weight, n)
        for n in count_cells(sample, parents).values()
    )
    return prod(cells, start=Fraction(1)) / prod(contexts, start=Fraction(1))


def compute_family_weight(
    sample: Sample, arities: Sequence[int], child: int, parents: Sequence[int], score: Score
) -> Fraction:
    """Return exp(family score), without the penalty of BIC."""
    prior = Fraction(
        1, comb(len(arities) - 1, len(parents)) if score.graph_prior == "sparse" else 1
    )
    if score.kind in ("loglik", "bic"):
        return prior * maximize_family_likelihood(sample, child, parents)
    cell_count = prod(arities[v] for v in (*parents, child))
    weight = score.equivalent_sample_size / cell_count if score.kind == "bdeu" else Fraction(1)
    return prior * compute_marginal_likelihood(sample, child, parents, arities[child], weight)


def compute_squared_weight(
    sample: Sample, arities: Sequence[int], child: int, parents: Sequence[int], score: Score
) -> Fraction:
    """Return exp(2 · family score), which is rational for BIC too."""
    dimension = count_free_parameters(arities, child, parents) if score.kind == "bic" else 0
    penalty: int = sum(sample.values()) ** dimension
    return compute_family_weight(sample, arities, child, parents, score) ** 2 / penalty


def score_families(
    sample: Sample, arities: Sequence[int], graph: Graph, score: Score
) -> list[sympy.Expr]:
    """Return the score of each variable's family in `graph`."""
    squares = (
        compute_squared_weight(sample, arities, *family, score) for family in enumerate(graph)
    )
    return [sympy.log(sympy.Rational(square), evaluate=False) / 2 for square in squares]


def score_graph(sample: Sample, arities: Sequence[int], graph: Graph, score: Score) -> sympy.Expr:
    """Return the sum of the family scores of `graph`."""
    return sympy.Add(*score_families(sample, arities, graph, score))


def fit_with_bdeu_prior(
    sample: Sample, graph: Graph, arities: Sequence[int], equivalent_sample_size: Fraction
) -> Cpts:
    """Return the posterior mean of each CPT under the BDeu prior."""

    def estimate_row(counts: list[int], context_count: int) -> list[Fraction]:
        context_weight = equivalent_sample_size / context_count
        return [(n + context_weight / len(counts)) / (sum(counts) + context_weight) for n in counts]

    family_counts = count_families(sample, graph, arities)
    return [
        [estimate_row(row, len(cpt_counts)) for row in cpt_counts] for cpt_counts in family_counts
    ]
