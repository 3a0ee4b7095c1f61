"""The optimal DAG of in-degree at most 1, by the Chu–Liu/Edmonds algorithm.

Under the log-likelihood it is the Chow–Liu tree. An undirected spanning tree does not suffice,
because constraints and the K2 score distinguish an arc from its reverse.
"""

import numpy as np

from bndegree_fast.arrays import Ints
from bndegree_fast.search.candidates import Candidates


def estimate_forest_cost(variable_count: int) -> float:
    """Estimate the operations of `find_optimal_forest`."""
    return variable_count * (3e4 + 30.0 * variable_count)


def find_optimal_forest(candidates: Candidates) -> Ints:
    """Return the optimal acyclic selection among `candidates` with at most one parent each."""
    variable_count, sources = candidates.variable_count, candidates.parents[:, 0]
    # Nodes are the variables, followed by contracted cycles. Entry (node, source) describes the
    # best arc that enters the node from that source; the last source stands for no parent.
    weights = np.full((2 * variable_count, variable_count + 1), -np.inf)
    families = np.zeros(weights.shape, dtype=np.int64)
    weights[candidates.children, sources] = candidates.scores
    families[candidates.children, sources] = np.arange(len(candidates))
    roots = np.append(np.arange(variable_count), -1)
    incoming_families: list[int] = []
    contracted_into: dict[int, int] = {}
    node_count = variable_count
    while (node := len(incoming_families)) < node_count:
        source = weights[node].argmax()
        weights[node] -= weights[node, source]
        incoming_families.append(int(families[node, source]))
        path = [node]
        while 0 <= (predecessor := int(roots[sources[incoming_families[path[-1]]]])) < node:
            path.append(predecessor)
        if predecessor == node:
            is_in_cycle = np.isin(roots, path)
            best = np.array(path)[weights[path].argmax(axis=0)], np.arange(variable_count + 1)
            weights[node_count] = np.where(is_in_cycle, -np.inf, weights[best])
            families[node_count] = families[best]
            roots[is_in_cycle] = node_count
            contracted_into |= dict.fromkeys(path, node_count)
            node_count += 1
    selection, entered_nodes = np.empty(variable_count, dtype=np.int64), set()
    for node in reversed(range(node_count)):
        if node not in entered_nodes:
            inner_node = int(candidates.children[incoming_families[node]])
            selection[inner_node] = incoming_families[node]
            while inner_node != node:
                entered_nodes.add(inner_node)
                inner_node = contracted_into[inner_node]
    return selection
