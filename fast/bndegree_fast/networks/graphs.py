"""Directed acyclic graphs, represented by the parents of each variable."""

import heapq

from bndegree_fast.arrays import Sets
from bndegree_fast.errors import InputError

type Graph = tuple[tuple[int, ...], ...]


def list_children(graph: Graph) -> list[list[int]]:
    """Return the children of each variable."""
    children: list[list[int]] = [[] for _ in graph]
    for child, parents in enumerate(graph):
        for parent in parents:
            children[parent].append(child)
    return children


def sort_topologically(graph: Graph) -> list[int]:
    """Return the lexicographically smallest topological order; `graphlib` leaves ties open."""
    unvisited_parent_counts = [len(parents) for parents in graph]
    ready = [variable for variable, count in enumerate(unvisited_parent_counts) if count == 0]
    children = list_children(graph)
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for child in children[order[-1]]:
            unvisited_parent_counts[child] -= 1
            if unvisited_parent_counts[child] == 0:
                heapq.heappush(ready, child)
    if len(order) < len(graph):
        raise InputError(f"graph must be acyclic, got the parent lists {graph}")
    return order


def find_descendants(graph: Graph) -> list[set[int]]:
    """Return the proper descendants of each variable."""
    descendants: list[set[int]] = [set() for _ in graph]
    for child in reversed(sort_topologically(graph)):
        for parent in graph[child]:
            descendants[parent] |= descendants[child] | {child}
    return descendants


def get_max_in_degree(graph: Graph) -> int:
    """Return the largest number of parents of any variable."""
    return max(map(len, graph), default=0)


def build_family_sets(graph: Graph) -> Sets:
    """Return each variable after its parents, so that counts have the layout of its CPT."""
    from bndegree_fast.data.counting import pad_sets  # Imports numba.

    return pad_sets((*parents, child) for child, parents in enumerate(graph))
