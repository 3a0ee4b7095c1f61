"""Partition crossover of two DAGs. A large DAG is rarely the better one in every component."""

from dataclasses import dataclass

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.search.candidates import Candidates


@dataclass(frozen=True, eq=False)
class ScoredGraph:
    """A DAG with the score of each variable's family."""

    graph: Graph
    scores: Floats

    @classmethod
    def from_selection(cls, candidates: Candidates, selection: Ints) -> ScoredGraph:
        """Return the graph of `selection`."""
        return cls(candidates.build_graph(selection), candidates.scores[selection])

    @property
    def total_score(self) -> float:
        """The sum of the family scores."""
        return float(self.scores.sum())


def apply_crossover(first: ScoredGraph, second: ScoredGraph) -> ScoredGraph:
    """Copy into the better DAG each component of the other that improves it without a cycle."""
    base, donor = (first, second) if first.total_score > second.total_score else (second, first)
    graph, scores = list(base.graph), base.scores.copy()
    gains = (donor.scores - scores).tolist()
    components = _find_differing_components(base.graph, donor.graph)
    ranked = [(sum(gains[child] for child in component), component) for component in components]
    for gain, component in sorted(ranked, reverse=True):
        if gain <= 0:
            break
        offspring = graph.copy()
        for child in component:
            offspring[child] = donor.graph[child]
        if not _has_cycle_among_ancestors(offspring, component):
            graph, scores[component] = offspring, donor.scores[component]
    return ScoredGraph(tuple(graph), scores)


def _find_differing_components(first: Graph, second: Graph) -> list[list[int]]:
    """Group the variables whose parents differ into components connected by differing arcs.

    Importing `scipy.sparse.csgraph` for this would take as long as a small search.
    """
    neighbors: dict[int, list[int]] = {v: [] for v in range(len(first)) if first[v] != second[v]}
    for child in neighbors:
        for parent in neighbors.keys() & (set(first[child]) ^ set(second[child])):
            neighbors[child].append(parent)
            neighbors[parent].append(child)
    components, visited = [], set()
    for start in neighbors:
        if start not in visited:
            visited.add(start)
            component = [start]
            for member in component:
                component += (unvisited := sorted(set(neighbors[member]) - visited))
                visited.update(unvisited)
            components.append(component)
    return components


def _has_cycle_among_ancestors(graph: list[tuple[int, ...]], variables: list[int]) -> bool:
    """Search depth first from `variables`. `graphlib` would visit the whole graph each time."""
    is_finished: dict[int, bool] = {}
    stack = list(variables)
    while stack:
        if (variable := stack[-1]) in is_finished:
            is_finished[stack.pop()] = True
            continue
        is_finished[variable] = False
        for parent in graph[variable]:
            if parent not in is_finished:
                stack.append(parent)
            elif not is_finished[parent]:
                return True
    return False
