"""Easy and hard instances for Algorithm 3: a tree, and a distribution far from all trees."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

import numpy as np

import bndegree as bn
from bndegree_fast.arrays import Floats

_RARE_MASS = 0.02


@dataclass(frozen=True)
class Family:
    """`epsilons` holds lower bounds on the distance of `alternative` from every forest."""

    null: bn.Network
    alternative: bn.Network
    epsilons: dict[str, float]


def _compute_joint(network: bn.Network) -> Floats:
    names = network.variables
    masses = bn.paper.family_masses(network, {names[-1]: names[:-1]})
    return masses[-1].reshape([2] * len(names))


def _bound_distances(joint: Floats) -> dict[str, float]:
    """Bound the distance to all forests, in each of which some v depends on at most one u."""
    hellinger, total_variation = [], []
    for v, u in permutations(range(joint.ndim), 2):
        blocks = np.moveaxis(joint, (u, v), (0, 1)).reshape(2, 2, -1)
        # A block's largest affinity to a product is the top singular value of its square root.
        affinity = np.linalg.norm(np.linalg.norm(np.sqrt(blocks), 2, axis=(1, 2)))
        hellinger.append(np.sqrt(1 - affinity))
        # By the triangle inequality, this projection is within four times the smallest distance.
        product = blocks.sum(1, keepdims=True) * blocks.sum(2, keepdims=True)
        total_variation.append(
            np.abs(blocks - product / blocks.sum((1, 2), keepdims=True)).sum() / 8
        )
    return {"hellinger": min(hellinger) * 0.999, "tv": min(total_variation) * 0.999}


def _create_family(null: bn.Network, weights: Floats) -> Family:
    joint, names = weights / weights.sum(), null.variables
    cpts = {}
    for index, name in enumerate(names):
        masses = joint.reshape(2**index, 2, -1).sum(axis=2)
        masses[masses.sum(axis=1) == 0] = 1
        cpts[name] = masses / masses.sum(axis=1, keepdims=True)
    alternative = bn.Network({name: names[:index] for index, name in enumerate(names)}, cpts)
    return Family(null, alternative, _bound_distances(joint))


def _perturb_by_parity(null: bn.Network, amplitudes: tuple[float, float]) -> Family:
    """Scale each cell by 1 ± the amplitude for its first bit, with the sign of its parity."""
    joint = _compute_joint(null)
    bits = np.indices(joint.shape)
    return _create_family(
        null, joint * (1 + np.take(amplitudes, bits[0]) * (-1) ** bits.sum(axis=0))
    )


def _build_tree(n: int, root: float, cpt: list[list[float]], *, is_star: bool) -> bn.Network:
    graph = {"X1": []} | {f"X{v}": ["X1" if is_star else f"X{v - 1}"] for v in range(2, n + 1)}
    return bn.Network(graph, dict.fromkeys(graph, cpt) | {"X1": [1 - root, root]})


def build_chain_family(n: int) -> Family:
    """Return a chain, and a large perturbation of every cell."""
    null = _build_tree(n, 0.5, [[0.7, 0.3], [0.3, 0.7]], is_star=False)
    return _perturb_by_parity(null, (0.5, 0.5))


def build_rare_parent_family(n: int) -> Family:
    """Return a star, and a perturbation that is confined to the root's rare state."""
    null = _build_tree(n, _RARE_MASS, [[0.9, 0.1], [0.4, 0.6]], is_star=True)
    return _perturb_by_parity(null, (0, 1))


def build_hidden_point_family(n: int) -> Family:
    """Return Definition 4.1, and the mixture of two of its members."""
    members = [bn.paper.hidden_point_network([bit] * (n - 1), _RARE_MASS) for bit in (0, 1)]
    return _create_family(members[0], _compute_joint(members[0]) + _compute_joint(members[1]))


def build_small_perturbation_family(n: int) -> Family:
    """Return the uniform distribution, and a perturbation of every cell by 5%."""
    return _perturb_by_parity(_build_tree(n, 0.5, [[0.5, 0.5]] * 2, is_star=False), (0.05, 0.05))


FAMILY_BUILDERS: dict[str, Callable[[int], Family]] = {
    "chain": build_chain_family,
    "rare parent": build_rare_parent_family,
    "hidden point": build_hidden_point_family,
    "small perturbation": build_small_perturbation_family,
}
