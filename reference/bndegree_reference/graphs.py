"""Directed acyclic graphs on the variables 0, …, n − 1, represented by the parents of each."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from math import comb

type Graph = tuple[tuple[int, ...], ...]

MAX_ENUMERATED_VARIABLES = 5


def find_descendants(graph: Graph) -> list[set[int]]:
    """Return the variables that each variable reaches by a directed path of length >= 1."""
    variables = range(len(graph))
    descendants = [{child for child in variables if v in graph[child]} for v in variables]
    for _ in variables:
        descendants = [
            reachable.union(*(descendants[v] for v in reachable)) for reachable in descendants
        ]
    return descendants


def is_acyclic(graph: Graph) -> bool:
    """Return whether `graph` has a topological order."""
    visited: set[int] = set()
    while ready := {v for v, parents in enumerate(graph) if visited >= set(parents)} - visited:
        visited |= ready
    return len(visited) == len(graph)


def enumerate_parent_sets(n: int, d: int, child: int) -> Iterator[tuple[int, ...]]:
    """Yield every set of at most `d` of the `n` variables that excludes `child`."""
    others = [v for v in range(n) if v != child]
    for size in range(min(d, n - 1) + 1):
        yield from combinations(others, size)


@cache
def enumerate_dags(n: int, d: int) -> tuple[Graph, ...]:
    """Return every DAG on `n` variables with in-degree at most `d`."""
    if n > MAX_ENUMERATED_VARIABLES:
        raise ValueError(f"n must be <= {MAX_ENUMERATED_VARIABLES} to enumerate DAGs, got {n}")
    return tuple(
        filter(is_acyclic, product(*(enumerate_parent_sets(n, d, child) for child in range(n))))
    )


def count_dags(n: int, d: int) -> int:
    """Count the labelled DAGs of bounded in-degree, by inclusion–exclusion over their sinks.

    Parameters
    ----------
    n : int
        Number of variables.
    d : int
        Maximum in-degree.

    Returns
    -------
    int

    Raises
    ------
    ValueError
        If `n` or `d` is negative.

    Examples
    --------
    >>> count_dags(3, 2)
    25
    """
    if n < 0 or d < 0:
        raise ValueError(f"n and d must be >= 0, got n={n}, d={d}")
    counts = [1]
    for size in range(1, n + 1):
        total = 0
        for sink_count in range(1, size + 1):
            non_sink_count = size - sink_count
            parent_set_count = sum(
                comb(non_sink_count, k) for k in range(min(d, non_sink_count) + 1)
            )
            total -= (
                (-1) ** sink_count
                * comb(size, sink_count)
                * parent_set_count**sink_count
                * counts[non_sink_count]
            )
        counts.append(total)
    return counts[n]


def get_max_in_degree(graph: Graph) -> int:
    """Return the largest number of parents of any variable."""
    return max((len(parents) for parents in graph), default=0)
