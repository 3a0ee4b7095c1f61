"""Hypothesis strategies for scores and constraints, for both the fast path and the reference."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from hypothesis import strategies as st

from bndegree_fast.scores.families import Score
from bndegree_fast.search.constraints import build_arc_matrix, build_constraints
from bndegree_reference.learning import scores as reference_scores
from bndegree_reference.learning.enumeration import enumerate_feasible_dags
from tests.differential.strategies import Case, graphs


@st.composite
def score_pairs(draw, kinds=("loglik", "bic", "bdeu", "k2")):
    """Draw one score, as (fast, reference)."""
    kind, prior = draw(st.sampled_from(kinds)), draw(st.sampled_from(["uniform", "sparse"]))
    size = draw(st.sampled_from([Fraction(1), Fraction(1, 8), Fraction(10)]))
    return Score(kind, float(size), prior), reference_scores.Score(kind, size, prior)


@st.composite
def dense_cases(draw):
    """Draw an independent count per cell, so that the optimal DAG reaches its in-degree limit."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    arities = generator.choice([2, 2, 3], 4).tolist()
    cells = list(product(*map(range, arities)))
    counts = generator.choice([1, 1, 2, 25], len(cells)).tolist()
    return Case(arities, Counter(dict(zip(cells, counts, strict=True))), draw(st.booleans()))


@dataclass
class ConstraintCase:
    max_in_degrees: list
    required: tuple
    forbidden: tuple

    @classmethod
    def from_in_degree(cls, variable_count, max_in_degree):
        empty_graph = ((),) * variable_count
        return cls([max_in_degree] * variable_count, empty_graph, empty_graph)

    @property
    def coded(self):
        is_forbidden = build_arc_matrix(self.forbidden)
        return build_constraints(np.array(self.max_in_degrees), self.required, is_forbidden)

    @property
    def dags(self):
        return enumerate_feasible_dags(self.max_in_degrees, self.required, self.forbidden)

    def is_feasible(self, graph):
        families = zip(graph, self.max_in_degrees, self.required, self.forbidden, strict=True)
        return all(
            len(set(parents)) == len(parents) <= limit
            and set(required) <= set(parents)
            and not set(forbidden) & set(parents)
            for parents, limit, required, forbidden in families
        )


@st.composite
def constraint_cases(draw, variable_count, max_in_degree=3):
    """Draw one in-degree limit, or a limit per variable with required and forbidden arcs."""
    in_degrees = st.sampled_from(range(min(max_in_degree, variable_count - 1), -1, -1))
    if draw(st.booleans()):
        return ConstraintCase.from_in_degree(variable_count, draw(in_degrees))
    limits = [draw(in_degrees) for _ in range(variable_count)]
    biased_booleans = st.sampled_from([False, False, True])
    required = tuple(
        parents[:limit] if draw(biased_booleans) else ()
        for parents, limit in zip(draw(graphs(variable_count)), limits, strict=True)
    )
    forbidden = tuple(
        tuple(v for v in range(variable_count) if v not in parents and draw(biased_booleans))
        for parents in required
    )
    return ConstraintCase(limits, required, forbidden)
