"""Exact ln, exp and sqrt, for numbers and for the symbolic values of `Direct`."""

from numbers import Rational

import sympy

from bndegree_proofs.comparison import Expression
from bndegree_proofs.provers.symbolic import SymbolicNumber


def ln(x: Expression, base: Expression = None) -> Expression:
    """Return the logarithm of `x` as an exact number.

    Parameters
    ----------
    x : int, Fraction or sympy number
        A positive number.
    base : int, Fraction or sympy number, optional
        The base, which is e by default.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ValueError
        If `x` is a rational number <= 0.
    """
    if base is not None:
        return ln(x) / ln(base)
    if isinstance(x, SymbolicNumber):
        return x.apply_log()
    if isinstance(x, Rational) and x <= 0:
        raise ValueError(f"the argument of ln must be > 0, got {x}")
    return sympy.log(x)


def exp(x: Expression) -> Expression:
    """Return e to the power `x` as an exact number.

    Parameters
    ----------
    x : int, Fraction or sympy number

    Returns
    -------
    sympy.Expr
    """
    return x.apply_exp() if isinstance(x, SymbolicNumber) else sympy.exp(x)


def sqrt(x: Expression) -> Expression:
    """Return the square root of `x` as an exact number.

    Parameters
    ----------
    x : int, Fraction or sympy number
        A non-negative number.

    Returns
    -------
    sympy.Expr

    Raises
    ------
    ValueError
        If `x` is a negative rational number.
    """
    if isinstance(x, SymbolicNumber):
        return x.apply_sqrt()
    if isinstance(x, Rational) and x < 0:
        raise ValueError(f"the argument of sqrt must be >= 0, got {x}")
    return sympy.sqrt(x)
