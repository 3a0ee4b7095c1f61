"""An encoded Bayesian network, its parameter estimation and its likelihood."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from bndegree_fast.arrays import Floats, Ints, Sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph, build_family_sets, sort_topologically

# Above this a row sum can overflow, so each row is first scaled by a power of two.
_MAX_SUMMABLE_COUNT = 1e290


@dataclass(frozen=True, eq=False)
class CodedNetwork:
    """A Bayesian network whose variables and states are indices."""

    graph: Graph
    cpts: tuple[Floats, ...]
    """Conditional probability tables: one row per parent configuration, last parent fastest."""

    @cached_property
    def arities(self) -> Ints:
        """The number of states of each variable."""
        return np.array([cpt.shape[1] for cpt in self.cpts], dtype=np.int64)

    @property
    def free_parameter_count(self) -> int:
        """The number of free parameters in all CPTs."""
        return sum(cpt.size - len(cpt) for cpt in self.cpts)

    @cached_property
    def order(self) -> list[int]:
        """A topological order of the variables."""
        return sort_topologically(self.graph)

    @cached_property
    def families(self) -> Sets:
        """The parents of each variable, followed by the variable."""
        return build_family_sets(self.graph)

    @cached_property
    def offsets(self) -> Ints:
        """The start of each CPT in `log_entries`, followed by its length."""
        return np.cumsum([0, *(cpt.size for cpt in self.cpts)], dtype=np.int64)

    @cached_property
    def log_entries(self) -> Floats:
        """The logarithms of all CPT entries, concatenated."""
        with np.errstate(divide="ignore"):
            entries: Floats = np.concatenate([cpt.ravel() for cpt in self.cpts])
            return np.log(entries)


def count_families(table: PackedTable, graph: Graph) -> list[Floats]:
    """Return the counts of each family of `graph`, in the layout of its CPT."""
    from bndegree_fast.data.counting import count_cells  # Imports numba, unlike a query.

    counts, offsets = count_cells(table, build_family_sets(graph))
    return [
        counts[start:stop].reshape(-1, arity)
        for (start, stop), arity in zip(pairwise(offsets.tolist()), table.arities, strict=True)
    ]


def normalize_rows(counts: Floats) -> Floats:
    """Scale each row of `counts` to sum to 1. A row of zeros becomes uniform."""
    if counts.max(initial=0) > _MAX_SUMMABLE_COUNT:
        counts = np.ldexp(counts, -np.frexp(counts.max(axis=1, keepdims=True))[1])
    sums = counts.sum(axis=1, keepdims=True)
    uniform = np.full(counts.shape, 1 / counts.shape[1])
    np.divide(counts, sums, out=uniform, where=sums > 0)
    return uniform


def fit_network(table: PackedTable, graph: Graph, pseudocount: float) -> CodedNetwork:
    """Estimate the CPTs of `graph` with `pseudocount` added per cell; 0 is maximum likelihood."""
    family_counts = count_families(table, graph)
    return CodedNetwork(
        graph, tuple(normalize_rows(counts + pseudocount) for counts in family_counts)
    )


def compute_log_likelihood(network: CodedNetwork, table: PackedTable) -> float:
    """Return the total log-likelihood of `table` under `network`."""
    from bndegree_fast.data.counting import count_cells

    counts = count_cells(table, network.families).counts
    is_observed = counts > 0
    return float(np.sum(counts[is_observed] * network.log_entries[is_observed]))


def compute_log_probabilities(network: CodedNetwork, table: PackedTable) -> Floats:
    """Return ln Q(x) for each stored row x of `table`, where Q is `network`."""
    from bndegree_fast.data.counting import sum_cell_values

    return sum_cell_values(table, network.families, network.log_entries, network.offsets)
