"""Exact divergences between two networks, at a cost that is exponential in their treewidth."""

import math

import numpy as np

from bndegree_fast.data.packed import PackedTable
from bndegree_fast.inference.divergence_semiring import SEMIRINGS, build_semiring_factors
from bndegree_fast.inference.elimination import Elimination, iter_cell_blocks
from bndegree_fast.inference.factors import (
    Factor,
    evaluate_factors,
    extract_subnetwork,
    find_ancestral_set,
    log_sum_exp,
)
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.network import CodedNetwork


def prune_barren_variables(
    p: CodedNetwork, q: CodedNetwork, support: SupportMask | None
) -> tuple[CodedNetwork, CodedNetwork, SupportMask]:
    """Restrict `p`, `q` and `support` to the ancestors of their differences and constraints.

    The other variables have the same conditional distribution in both, and change no divergence.
    """
    support = support or SupportMask.from_arities(p.arities.tolist())
    relevant = support.find_constrained_variables() | {
        v
        for v, parents in enumerate(p.graph)
        if parents != q.graph[v] or not np.array_equal(p.cpts[v], q.cpts[v])
    }
    # A network needs at least one variable.
    variables = find_ancestral_set(relevant or p.order[:1], p.graph, q.graph)
    p, q = extract_subnetwork(p, variables), extract_subnetwork(q, variables)
    return p, q, support.select_variables(variables)


def compute_log_divergence(
    p: CodedNetwork, q: CodedNetwork, kind: str, support: SupportMask | None = None
) -> float:
    """Return the logarithm of `compute_divergence`, which is finite where χ² overflows."""
    p, q, support = prune_barren_variables(p, q, support)
    semiring, arities = SEMIRINGS[kind], p.arities.tolist()
    factors = build_semiring_factors(p, q, support)
    if semiring.to_additive_form:
        total = Elimination.from_factors(factors, arities, semiring.sum_elements).compute_total()
        blocks = iter([total[:, None]])
    else:
        blocks = iter_cell_blocks(factors, arities)
    log_sums = [log_sum_exp(semiring.compute_log_terms(block)[None])[0] for block in blocks]
    return min(float(log_sum_exp(np.array([log_sums]))[0]), math.log(semiring.maximum))


def compute_divergence(
    p: CodedNetwork, q: CodedNetwork, kind: str, support: SupportMask | None = None
) -> float:
    """Return the divergence `kind` of `p` from `q`, summed over `support`; H² for `hellinger`.

    Total variation does not factorize, and is summed over all cells.
    """
    with np.errstate(over="ignore"):
        return float(np.exp(compute_log_divergence(p, q, kind, support)))


def compute_chi2_on_cells(p: CodedNetwork, q: CodedNetwork, cells: PackedTable) -> float:
    """Return Σ (P − Q)²/Q over `cells`, a table of distinct rows."""
    factors = build_semiring_factors(p, q)
    channels = ([Factor(scope, values[i : i + 1]) for scope, values in factors] for i in range(4))
    elements = np.array([evaluate_factors(cells, channel) for channel in channels])
    with np.errstate(over="ignore"):
        return float(np.exp(SEMIRINGS["chi2"].compute_log_terms(elements)).sum())
