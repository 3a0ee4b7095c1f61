"""Sections 4.2 to 4.4: the supports S′, S and S̃, and the mass shift."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Bools, Floats
from bndegree_fast.inference.marginals import compute_family_masses
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork

TIE_TOLERANCE = 1e-12
"""Floats within this relative distance count as equal, as they would be in exact arithmetic."""


def compute_support(p: CodedNetwork, threshold: float, graph: Graph | None = None) -> SupportMask:
    """Return S of equation 4.4 for `threshold` τ. The default `graph` is that of `p`."""
    graph = p.graph if graph is None else graph
    return find_heavy_families(compute_family_masses(p, graph), graph, threshold)


def find_heavy_families(masses: Sequence[Floats], graph: Graph, threshold: float) -> SupportMask:
    """Return the mask of the configurations whose mass is at least `threshold`."""
    return SupportMask(graph, tuple(table >= threshold * (1 - TIE_TOLERANCE) for table in masses))


def find_frequent_families(
    counts: Sequence[NDArray[Any]], graph: Graph, threshold: Fraction
) -> SupportMask:
    """Return S̃ from the counts of each family, by lines 2 to 10 of Algorithm 1."""
    row_count = int(counts[0].sum())
    return SupportMask(graph, tuple(is_frequent(table, row_count, threshold) for table in counts))


def is_frequent(counts: NDArray[Any], row_count: int, threshold: Fraction) -> Bools:
    """Return whether each of `counts`, out of `row_count`, is a frequency above 2·`threshold`."""
    return counts > min(math.floor(2 * threshold * row_count), row_count)


def find_positive_families(q: CodedNetwork) -> SupportMask:
    """Return the mask of the cells with Q > 0."""
    return SupportMask(q.graph, tuple(cpt > 0 for cpt in q.cpts))


def shift_mass(q: CodedNetwork, support: SupportMask) -> CodedNetwork:
    """Return Q̃ of equation 4.8, as repaired."""
    return CodedNetwork(q.graph, tuple(map(shift_rows, q.cpts, support.families, strict=True)))


def shift_rows(cpt: Floats, flags: Bools) -> Floats:
    """Condition each row of `cpt` on its `flags`. A row with none keeps only its first mode."""
    masked = cpt * flags
    empty_rows = np.flatnonzero(~masked.any(axis=1))
    masked[empty_rows, cpt[empty_rows].argmax(axis=1)] = 1
    shifted: Floats = masked / masked.sum(axis=1, keepdims=True)
    return shifted
