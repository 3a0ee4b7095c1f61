"""Arcs that would remove violated independences from a graph. No guarantee depends on them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from bndegree_fast.data.counting import pad_sets
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.degree.evidence import Violation
from bndegree_fast.degree.witness.queries import CIQueries, compute_log_likelihood_ratios
from bndegree_fast.networks.graphs import Graph, find_descendants, list_children

_MAX_REPAIR_COUNT = 10
_MAX_ARCS_PER_REPAIR = 3
_MAX_CANDIDATE_COUNT = 500


@dataclass(frozen=True)
class Repair:
    """Arcs from `parents` to `child`, after which `violation_count` violations are not implied.

    `mutual_information` is the increase in the maximum log-likelihood per row.
    """

    child: int
    parents: tuple[int, ...]
    mutual_information: float
    violation_count: int


def suggest_repairs(
    table: PackedTable, graph: Graph, violations: Sequence[Violation]
) -> list[Repair]:
    """Greedily add the arcs of the remaining violation that most improve the AIC of `graph`."""
    remaining = sorted(violations, key=lambda violation: -violation.mutual_information)
    repairs: list[Repair] = []
    while len(repairs) < _MAX_REPAIR_COUNT:
        descendants = find_descendants(graph)
        candidates = [
            (child, parents)
            for violation in remaining
            for child, parents in _list_orientations(violation)
            if len(parents) <= _MAX_ARCS_PER_REPAIR and descendants[child].isdisjoint(parents)
        ][:_MAX_CANDIDATE_COUNT]
        if not candidates:
            break
        children = np.array([child for child, _ in candidates])
        added_parents = pad_sets(parents for _, parents in candidates)
        log_ratios, context_counts, stratum_counts = compute_log_likelihood_ratios(
            table, CIQueries(children, added_parents, pad_sets(graph)[children])
        )
        penalties = (context_counts - stratum_counts) * (table.arities[children] - 1)
        best_index = int(np.argmax(log_ratios - penalties))
        child, parents = candidates[best_index]
        graph = (*graph[:child], (*graph[child], *parents), *graph[child + 1 :])
        implied = _filter_implied(graph, remaining)
        information = max(float(log_ratios[best_index]), 0.0) / table.total_weight
        repairs.append(Repair(child, parents, information, len(remaining) - len(implied)))
        remaining = implied
    return repairs


def find_d_connected(graph: Graph, source: int, given: Collection[int]) -> set[int]:
    """Return the variables that `given` does not d-separate from `source`, by Bayes ball."""
    children, visited = list_children(graph), set()
    stack = [(source, True)]
    while stack:
        variable, is_from_child = state = stack.pop()
        if state in visited:
            continue
        visited.add(state)
        if is_from_child != (variable in given):
            stack += [(parent, True) for parent in graph[variable]]
        if variable not in given:
            stack += [(child, False) for child in children[variable]]
    return {variable for variable, _ in visited} - {source, *given}


def _list_orientations(violation: Violation) -> list[tuple[int, tuple[int, ...]]]:
    """List the (child, parents) that join the variables of `violation`."""
    orientations = [(violation.child, violation.others)]
    if len(violation.others) == 1:
        orientations.append((violation.others[0], (violation.child,)))
    return orientations


def _filter_implied(graph: Graph, violations: Sequence[Violation]) -> list[Violation]:
    parents_by_child = {violation.child: violation.parents for violation in violations}
    connected = {
        child: find_d_connected(graph, child, parents)
        for child, parents in parents_by_child.items()
    }
    return [item for item in violations if connected[item.child].isdisjoint(item.others)]
