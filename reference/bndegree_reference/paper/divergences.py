"""Divergences between two networks, or between two probability vectors.

Entries may be symbolic. The formula then holds wherever no symbolic entry is 0.
"""

from collections.abc import Container, Iterable
from typing import Any

from bndegree_reference.paper.networks import Network, reindex_joint, validate_distribution
from bndegree_reference.paper.numbers import (
    Rational,
    Symbolic,
    divide_extended,
    normalize_result,
    sum_extended,
)
from bndegree_reference.paper.supports import Support

type Distribution = Network | Iterable[Rational | Symbolic]


def _pair_probabilities(
    p: Distribution, q: Distribution, kept: Container[Any] | None = None
) -> list[tuple[Symbolic, Symbolic]]:
    """Return (P(x), Q(x)) for each x in `kept`."""
    if isinstance(p, Network) and isinstance(q, Network):
        states = kept.states if isinstance(kept, Support) else p.states
        p_joint, q_joint = reindex_joint(p, states), reindex_joint(q, states)
        return [(p_joint[x], q_joint[x]) for x in p_joint if kept is None or x in kept]
    if isinstance(p, Network) or isinstance(q, Network):
        raise ValueError("p and q must be two networks or two probability vectors, got one of each")
    pairs = zip(validate_distribution("p", p), validate_distribution("q", q), strict=True)
    return [pair for x, pair in enumerate(pairs) if kept is None or x in kept]


def restricted_chi2(p: Distribution, q: Distribution, kept: Container[Any] | None) -> Symbolic:
    """Return χ²(P, Q, S), the sum of (P − Q)²/Q over the cells of S.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.
    kept : Support, set of cells or None
        The set S. None stands for all cells.

    Returns
    -------
    Fraction, sympy expression or math.inf
        Infinite if a cell of S has P > 0 = Q.
    """
    terms = (divide_extended((a - b) ** 2, b) for a, b in _pair_probabilities(p, q, kept))
    return normalize_result(sum_extended(*terms))


def chi2(p: Distribution, q: Distribution) -> Symbolic:
    """Return χ²(P, Q) = Σ (P − Q)²/Q.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    Fraction, sympy expression or math.inf
        Infinite if a cell has P > 0 = Q.

    Examples
    --------
    >>> chi2(["1/2", "1/2"], ["1/4", "3/4"])
    Fraction(1, 3)
    """
    return restricted_chi2(p, q, None)


def total_variation(p: Distribution, q: Distribution) -> Symbolic:
    """Return the total variation distance ½ Σ |P − Q|.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    Fraction or sympy expression
    """
    return normalize_result(sum_extended(*(abs(a - b) for a, b in _pair_probabilities(p, q))) / 2)


def kl(p: Distribution, q: Distribution) -> Symbolic:
    """Return the Kullback–Leibler divergence Σ P ln(P/Q).

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    sympy expression
    """
    import sympy

    pairs = [(a, b) for a, b in _pair_probabilities(p, q) if a]
    if any(b == 0 for _, b in pairs):
        return sympy.oo
    return sympy.Add(*(a * sympy.log(a / b) for a, b in pairs))


def hellinger_squared(p: Distribution, q: Distribution) -> Symbolic:
    """Return H² = ½ Σ (√P − √Q)².

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    sympy expression
    """
    import sympy

    return sympy.Add(*((a + b) / 2 - sympy.sqrt(a * b) for a, b in _pair_probabilities(p, q)))


def hellinger(p: Distribution, q: Distribution) -> Symbolic:
    """Return the Hellinger distance H, the square root of `hellinger_squared`.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.

    Returns
    -------
    sympy expression
    """
    import sympy

    return sympy.sqrt(hellinger_squared(p, q))


def divergence(p: Distribution, q: Distribution, kind: str = "hellinger") -> Symbolic:
    """Return the divergence of P from Q that `kind` names.

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.
    kind : {"hellinger", "kl", "chi2", "tv"}, default "hellinger"
        The divergence. `hellinger` is H, not H².

    Returns
    -------
    Fraction, sympy expression or math.inf

    Raises
    ------
    ValueError
        If `kind` is unknown, or `p` and `q` are not distributions on the same cells.
    """
    functions = {"hellinger": hellinger, "kl": kl, "chi2": chi2, "tv": total_variation}
    if kind not in functions:
        raise ValueError(f"kind must be one of {', '.join(functions)}, got {kind!r}")
    return functions[kind](p, q)
