"""Exact divergences between two networks or two probability vectors, as floats.

They raise `TooLargeError` if the treewidth is too large. `divergence` then gives an estimate.
"""

import math
from collections.abc import Iterable
from typing import Any

from bndegree.api.alignment import Distribution, align_distributions, to_network
from bndegree.api.divergences import measure_divergence
from bndegree.paper.sources import encode_sample
from bndegree.paper.supports import align_support
from bndegree.results.estimate import EstimateResult
from bndegree.results.support import Support
from bndegree_fast.errors import InputError
from bndegree_fast.inference import DEFAULT_SAMPLE_SIZE
from bndegree_fast.inference.divergences import compute_chi2_on_cells, compute_divergence


def restricted_chi2(
    p: Distribution, q: Distribution, kept: Support | Iterable[Any] | None
) -> float:
    """Return χ²(P, Q, S), the sum of (P − Q)²/Q over the cells of S.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.
    kept : Support, set of cells or None
        The set S. None stands for all cells.

    Returns
    -------
    float
    """
    pair, states = align_distributions(p, q), to_network("p", p).states
    if kept is None or isinstance(kept, Support) or not isinstance(kept, Iterable):
        mask = None if kept is None else align_support(kept, states)
        return compute_divergence(*pair, "chi2", mask)
    cells = {tuple(cell) if isinstance(cell, Iterable) else (cell,): 1 for cell in kept}
    return compute_chi2_on_cells(*pair, encode_sample(cells, states))


def chi2(p: Distribution, q: Distribution) -> float:
    """Return χ²(P, Q) = Σ (P − Q)²/Q.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    float

    Examples
    --------
    >>> round(chi2([0.5, 0.5], [0.25, 0.75]), 6)
    0.333333
    """
    return restricted_chi2(p, q, None)


def kl(p: Distribution, q: Distribution) -> float:
    """Return the Kullback–Leibler divergence Σ P ln(P/Q).

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    float
    """
    return compute_divergence(*align_distributions(p, q), "kl")


def hellinger_squared(p: Distribution, q: Distribution) -> float:
    """Return H² = ½ Σ (√P − √Q)².

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    float
    """
    return compute_divergence(*align_distributions(p, q), "hellinger")


def hellinger(p: Distribution, q: Distribution) -> float:
    """Return the Hellinger distance H, the square root of `hellinger_squared`.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    float
    """
    return math.sqrt(hellinger_squared(p, q))


def total_variation(p: Distribution, q: Distribution) -> float:
    """Return the total variation distance ½ Σ |P − Q|, summed over all cells.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    float
    """
    return compute_divergence(*align_distributions(p, q), "tv")


def divergence(
    p: Distribution,
    q: Distribution,
    kind: str = "hellinger",
    *,
    kept: Support | None = None,
    rows: int = DEFAULT_SAMPLE_SIZE,
    alpha: float = 0.05,
    seed: int = 0,
) -> EstimateResult:
    """Compute `bndegree.divergence`, with χ² optionally restricted to a support.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.
    kind : {"hellinger", "kl", "chi2", "tv"}, default "hellinger"
        The divergence. `hellinger` is H, not H².
    kept : Support, optional
        Restricts χ² to a support.
    rows : int, default 400,000
        The sample size of a Monte Carlo estimate.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.

    Returns
    -------
    EstimateResult
    """
    if kept is not None and kind != "chi2":
        raise InputError(f"kind must be chi2 if kept is given, got {kind!r}")
    pair = align_distributions(p, q)
    mask = None if kept is None else align_support(kept, to_network("p", p).states)
    return measure_divergence(*pair, mask, kind, rows, alpha, seed)
