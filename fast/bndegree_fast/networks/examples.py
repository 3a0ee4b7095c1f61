"""Distributions with known in-degree, for tests, calibration and benchmarks."""

import numpy as np

from bndegree_fast.arrays import Codes
from bndegree_fast.networks.network import CodedNetwork, normalize_rows


def generate_random_network(
    variable_count: int, max_in_degree: int, generator: np.random.Generator, state_count: int = 2
) -> CodedNetwork:
    """Generate a network in random topological order with 1 to `max_in_degree` parents per node.

    Binary probabilities are uniform on [0.1, 0.9]; with more states, such weights are normalized.
    """
    order = generator.permutation(variable_count)
    graph: list[tuple[int, ...]] = [()] * variable_count
    for position, child in enumerate(order):
        parent_count = min(
            position, int(generator.integers(min(1, max_in_degree), max_in_degree + 1))
        )
        graph[child] = tuple(
            sorted(generator.choice(order[:position], parent_count, replace=False).tolist())
        )
    cpts = []
    for parents in graph:
        weights = generator.uniform(0.1, 0.9, (state_count ** len(parents), state_count))
        if state_count == 2:
            weights[:, 1] = 1 - weights[:, 0]
        cpts.append(normalize_rows(weights))
    return CodedNetwork(tuple(graph), tuple(cpts))


def generate_parity_rows(
    variable_count: int,
    parity_size: int,
    row_count: int,
    generator: np.random.Generator,
    noise: float = 0.0,
) -> Codes:
    """Generate uniform bits whose first `parity_size` have odd parity with probability `noise`."""
    bits = generator.integers(2, size=(row_count, variable_count), dtype=np.uint8)
    flips = generator.random(row_count) < noise
    bits[:, 0] = np.bitwise_xor.reduce(bits[:, 1:parity_size], axis=1) ^ flips
    return bits
