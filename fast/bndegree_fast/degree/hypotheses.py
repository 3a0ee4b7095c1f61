"""The null hypotheses: classes of Bayesian networks."""

from dataclasses import dataclass

import numpy as np

from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.networks.graphs import Graph, get_max_in_degree
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.scores.families import LOG_LIKELIHOOD
from bndegree_fast.search.bounds import UpperBound, bound_graph_likelihood, bound_likelihood
from bndegree_fast.search.heuristic.search import search_graph


@dataclass(frozen=True)
class DegreeLimit:
    """The networks with at most `degree` parents per node."""

    degree: int

    def learn_graph(self, split: SampleSplit) -> Graph:
        """Return the graph of the class that the training sample selects."""
        return split.graphs.get_graph(self.degree)

    def search_likely_graph(
        self, table: PackedTable, generator: np.random.Generator, budget: Budget
    ) -> Graph:
        """Return a graph of high likelihood. It may guide a test, and never decides one."""
        return search_graph(table, self.degree, LOG_LIKELIHOOD, generator, budget)

    def bound_likelihood(
        self, table: PackedTable, budget: Budget, target_bound: float
    ) -> UpperBound:
        """Bound the maximum log-likelihood; tightening may stop at `target_bound`."""
        return bound_likelihood(table, self.degree, budget, target_bound)


@dataclass(frozen=True)
class GivenGraph:
    """The networks on `graph`."""

    graph: Graph

    @property
    def degree(self) -> int:
        """The maximum in-degree of the class."""
        return get_max_in_degree(self.graph)

    def learn_graph(self, split: SampleSplit) -> Graph:
        """Return the only graph of the class."""
        return self.graph

    def search_likely_graph(
        self, table: PackedTable, generator: np.random.Generator, budget: Budget
    ) -> Graph:
        """Return the only graph of the class."""
        return self.graph

    def bound_likelihood(
        self, table: PackedTable, budget: Budget, target_bound: float
    ) -> UpperBound:
        """Return the maximum log-likelihood, which has a closed form."""
        return bound_graph_likelihood(table, self.graph)


type Hypothesis = DegreeLimit | GivenGraph
