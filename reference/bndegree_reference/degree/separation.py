"""d-separation, by the moralization criterion of Lauritzen et al."""

from collections.abc import Collection

from bndegree_reference.graphs import Graph, find_descendants


def is_d_separated(graph: Graph, source: int, target: int, given: Collection[int]) -> bool:
    """Return whether `given` separates the two in the moral graph of the ancestors of all three."""
    variables = {source, target, *given}
    ancestors = [v for v, below in enumerate(find_descendants(graph)) if ({v} | below) & variables]
    cliques = [{child, *graph[child]} - set(given) for child in ancestors]
    component = {source}
    for _ in graph:
        component = component.union(*(clique for clique in cliques if clique & component))
    return target not in component
