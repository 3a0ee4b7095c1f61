"""Elimination orders, by the greedy minimum fill-in heuristic."""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import combinations

from bndegree_fast.errors import TooLargeError

MAX_CLIQUE_CELLS = 1 << 23
MAX_TOTAL_CELLS = 1 << 26


class TooWideError(TooLargeError):
    """Variable elimination would exceed `MAX_CLIQUE_CELLS` or `MAX_TOTAL_CELLS`."""


def compute_elimination_order(scopes: Iterable[Sequence[int]], arities: Sequence[int]) -> list[int]:
    """Order the variables of `scopes` by minimum fill-in, and break ties by clique size."""
    return [clique[0] for clique in _triangulate_graph(scopes, arities, prefer_small=True)]


def compute_sweep_cliques(
    scopes: Iterable[Sequence[int]], arities: Sequence[int]
) -> list[list[int]]:
    """Return elimination cliques of the same width, in an order that prefers low indices.

    The first variable of each clique is the eliminated one. Factors that are added in index order
    then invalidate few of the earlier messages.
    """
    cliques = _triangulate_graph(scopes, arities, prefer_small=True)
    return _triangulate_graph(cliques, arities, prefer_small=False)


def _triangulate_graph(
    scopes: Iterable[Sequence[int]], arities: Sequence[int], *, prefer_small: bool
) -> list[list[int]]:
    adjacency: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            adjacency.setdefault(variable, set()).update(v for v in scope if v != variable)

    def compute_cost(variable: int) -> tuple[float, float, int, float]:
        neighbors = adjacency[variable]
        if len(neighbors) < MAX_CLIQUE_CELLS.bit_length():
            cell_count = arities[variable] * math.prod(arities[v] for v in neighbors)
            if cell_count <= MAX_CLIQUE_CELLS:
                edge_count = sum(len(neighbors & adjacency[v]) for v in neighbors)
                fill_in = len(neighbors) * (len(neighbors) - 1) - edge_count
                return fill_in, cell_count * prefer_small, variable, cell_count
        return math.inf, math.inf, variable, math.inf

    costs = {variable: compute_cost(variable) for variable in adjacency}
    queue = sorted(costs.values())
    cliques, total_cell_count = [], 0.0
    while costs:
        _, _, variable, cell_count = entry = heapq.heappop(queue)
        if costs.get(variable) != entry:
            continue
        total_cell_count += cell_count
        if total_cell_count > MAX_TOTAL_CELLS:
            raise TooWideError(
                f"the treewidth is too large for variable elimination, which is limited to "
                f"{MAX_CLIQUE_CELLS:,} cells per clique and {MAX_TOTAL_CELLS:,} in total; "
                "`divergence`, `effective_support` and `estimated_support_mass` use sampling"
            )
        cliques.append([variable, *adjacency[variable]])
        del costs[variable]
        for affected in _eliminate_vertex(adjacency, variable):
            costs[affected] = compute_cost(affected)
            heapq.heappush(queue, costs[affected])
    return cliques


def _eliminate_vertex(adjacency: dict[int, set[int]], variable: int) -> set[int]:
    """Remove `variable`, connect its neighbors, and return the vertices whose cost may change."""
    neighbors = adjacency.pop(variable)
    affected = set(neighbors)
    for neighbor in neighbors:
        adjacency[neighbor].remove(variable)
    for left, right in combinations(neighbors, 2):
        if right not in adjacency[left]:
            affected |= adjacency[left] & adjacency[right]
            adjacency[left].add(right)
            adjacency[right].add(left)
    return affected
