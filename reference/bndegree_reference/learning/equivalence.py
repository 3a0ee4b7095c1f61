"""D-separation and Markov equivalence classes."""

from collections.abc import Collection
from itertools import combinations, product

from bndegree_reference.graphs import Graph, find_descendants, is_acyclic

type Arc = tuple[int, int]
"""Parent and child."""


def is_d_separated(graph: Graph, x: int, y: int, given: Collection[int]) -> bool:
    """Return whether `given` separates `x` and `y` in the moral graph of their ancestors."""
    targets = {x, y, *given}
    ancestors = [
        v for v, descendants in enumerate(find_descendants(graph)) if targets & (descendants | {v})
    ]
    cliques = [{v, *graph[v]} - set(given) for v in ancestors]
    reached = {x}
    while frontier := set().union(*(clique for clique in cliques if clique & reached)) - reached:
        reached |= frontier
    return y not in reached


def find_colliders(graph: Graph) -> set[tuple[int, int, int]]:
    """Return the unshielded colliders, as two nonadjacent parents and their child."""
    return {
        (first, second, child)
        for child, parents in enumerate(graph)
        for first, second in combinations(sorted(parents), 2)
        if first not in graph[second] and second not in graph[first]
    }


def enumerate_class_arcs(graph: Graph, fixed_arcs: Collection[Arc] = ()) -> set[Arc]:
    """Return the arcs of all DAGs with `fixed_arcs` and the skeleton and colliders of `graph`."""
    arcs = [(parent, child) for child, parents in enumerate(graph) for parent in parents]
    class_arcs: set[Arc] = set()
    for orientation in product(
        *([arc] if arc in fixed_arcs else [arc, (arc[1], arc[0])] for arc in arcs)
    ):
        candidate = tuple(
            tuple(p for p, c in orientation if c == child) for child in range(len(graph))
        )
        if is_acyclic(candidate) and find_colliders(candidate) == find_colliders(graph):
            class_arcs.update(orientation)
    return class_arcs
