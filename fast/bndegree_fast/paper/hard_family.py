"""Section 4.6: the family that hides one point behind a rare parent."""

import math
from collections.abc import Sequence

import numpy as np

from bndegree_fast.networks.network import CodedNetwork


def build_hidden_point_network(hidden: Sequence[int], rare: float) -> CodedNetwork:
    """Return the network of Definition 4.1 for the point `hidden` and ε₀ = `rare`."""
    children = (np.array([[0.5, 0.5], [1 - bit, bit]]) for bit in hidden)
    return CodedNetwork(((), *[(0,)] * len(hidden)), (np.array([[1 - rare, rare]]), *children))


def compute_hidden_point_risk(n: int, rare: float, sample_size: int) -> float:
    """Return the Bayes risk in χ², (1 − ε₀)^m·g·(2 + g), where g = ε₀·(2^((n−1)/2) − 1)."""
    if n == 1 or rare == 0 or (rare == 1 and sample_size):
        return 0.0
    log_root = (n - 1) * math.log(2) / 2
    log_g = math.log(rare) + log_root + math.log(-math.expm1(-log_root))
    log_unobserved = sample_size * math.log1p(-rare) if sample_size else 0.0
    with np.errstate(over="ignore"):
        return float(np.exp(log_unobserved + log_g + np.logaddexp(math.log(2), log_g)))
