"""Parameter estimation under the Dirichlet prior of the BDeu score."""

from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork, count_families, normalize_rows


def fit_with_bdeu_prior(
    table: PackedTable, graph: Graph, equivalent_sample_size: float
) -> CodedNetwork:
    """Return the posterior mean CPTs; Markov equivalent graphs yield the same distribution."""
    cpts = (
        normalize_rows(counts + equivalent_sample_size / counts.size)
        for counts in count_families(table, graph)
    )
    return CodedNetwork(graph, tuple(cpts))
