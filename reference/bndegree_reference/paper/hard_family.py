"""Section 4.6: the family that hides one point behind a rare parent."""

from collections.abc import Sequence
from fractions import Fraction

from bndegree_reference.paper.networks import Network
from bndegree_reference.paper.numbers import (
    Rational,
    Symbolic,
    normalize_result,
    validate_integer,
    validate_number,
)


def hidden_point_network(hidden: Sequence[int], rare: Rational | Symbolic) -> Network:
    """Return the network of Definition 4.1.

    Parameters
    ----------
    hidden : sequence of {0, 1}
        The values of X2, …, Xn when X1 = 1.
    rare : rational number or sympy expression
        ε₀, the probability that X1 = 1.

    Returns
    -------
    Network
        X2, …, Xn equal `hidden` if X1 = 1, and are uniform otherwise.
    """
    epsilon_0, half = validate_number("rare", rare, 1), Fraction(1, 2)
    children = {f"X{i}": bit for i, bit in enumerate(hidden, start=2)}
    cpts: dict[str, Symbolic] = {
        name: [[half, half], [1 - bit, bit]] for name, bit in children.items()
    }
    graph = {"X1": [], **{name: ["X1"] for name in children}}
    return Network(graph, {"X1": [[1 - epsilon_0, epsilon_0]], **cpts})


def hidden_point_risk(n: int, rare: Rational | Symbolic, samples: int) -> Symbolic:
    """Return the Bayes risk in χ² under a uniform prior on the hidden point.

    One row with X1 = 1 determines P. Without one, Fact 4.1 makes the optimal Q(x) proportional to
    √E P(x)², and the risk is (Σ √E P(x)²)² − 1.

    Parameters
    ----------
    n : int
        The number of variables.
    rare : rational number or sympy expression
        ε₀, the probability that X1 = 1.
    samples : int
        The sample size N.

    Returns
    -------
    Fraction or sympy expression

    Examples
    --------
    >>> hidden_point_risk(3, "1/10", 1)
    Fraction(189, 1000)
    """
    import sympy

    epsilon_0, point_count = (
        validate_number("rare", rare, 1),
        2 ** (validate_integer("n", n, 1) - 1),
    )
    root = 2 ** (n // 2) if n % 2 else sympy.sqrt(point_count)
    unobserved_probability = (1 - epsilon_0) ** validate_integer("samples", samples)
    cross_term = 2 * epsilon_0 * (1 - epsilon_0) * root
    risk = cross_term + epsilon_0**2 * point_count + (1 - epsilon_0) ** 2 - 1
    return normalize_result(unobserved_probability * risk)
