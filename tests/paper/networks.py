"""Networks with known answers. `library` is `bndegree` or `bndegree_reference`."""

from fractions import Fraction

import numpy as np

import bndegree as bn

COLLIDER = {"X1": [], "X2": [], "X3": ["X1", "X2"]}
UNIFORM_ROW = [Fraction(1, 2)] * 2


def build_exclusive_pair(library, p):
    """P(000) = 1 − 2p and P(100) = P(010) = p. From every network on COLLIDER, H² ≥ p²/2."""
    cpts = {
        "X1": [[1 - p, p]],
        "X2": [[(1 - 2 * p) / (1 - p), p / (1 - p)], [1, 0]],
        "X3": [[1, 0]],
    }
    return library.Network({"X1": [], "X2": ["X1"], "X3": []}, cpts)


def build_parity(library, n):
    """The last variable is the XOR of the others."""
    names = [f"X{v}" for v in range(n)]
    xor = [[1 - row.bit_count() % 2, row.bit_count() % 2] for row in range(2 ** (n - 1))]
    graph = {name: [] for name in names} | {names[-1]: names[:-1]}
    return library.Network(graph, {name: [UNIFORM_ROW] for name in names} | {names[-1]: xor})


def build_chain(library, n, root=(Fraction(3, 10), Fraction(7, 10))):
    rows = [[Fraction(9, 10), Fraction(1, 10)], [Fraction(1, 5), Fraction(4, 5)]]
    graph = {f"X{v}": [f"X{v - 1}"] if v else [] for v in range(n)}
    return library.Network(graph, dict.fromkeys(graph, rows) | {"X0": [root]})


def build_grid(side, seed):
    """Each variable's parents are its upper and left neighbors. The treewidth is `side`."""
    generator, graph, cpts = np.random.default_rng(seed), {}, {}
    for row, column in np.ndindex(side, side):
        neighbors = [(row - 1, column), (row, column - 1)]
        graph[f"{row},{column}"] = parents = [f"{r},{c}" for r, c in neighbors if min(r, c) >= 0]
        probabilities = generator.uniform(0.3, 0.7, 2 ** len(parents))
        cpts[f"{row},{column}"] = np.column_stack([1 - probabilities, probabilities])
    return bn.Network(graph, cpts)
