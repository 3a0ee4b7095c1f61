"""Ranges and instances for the claims about a network P and its estimate Q."""

from collections.abc import Iterator
from fractions import Fraction

import bndegree_reference as exact
from bndegree_proofs.claims.common import HALF, THRESHOLD
from bndegree_proofs.comparison import ExtendedRational
from bndegree_proofs.network_parameter import Net, build_binary_network
from bndegree_proofs.parameters import Parameter
from bndegree_reference import Network
from bndegree_reference.paper.sample_sizes import compute_max_family_size

NETWORK = Net(7, reach=3)
NETWORK_PARAMETERS: dict[str, Parameter] = {
    "p": NETWORK,
    "q": Net(like="p", positive=True),
    "threshold": THRESHOLD,
}
SINGLE_ARC = ((), (0,))
"""The graph X1 → X2."""
RARE_MASS = Fraction(1, 32)


def get_family_size(p: Network) -> int:
    """Return W, the size of the largest CPT, which is 2^(d+1) for binary variables."""
    return compute_max_family_size(p.parents, p.arities)


def compute_mass_unit(p: Network, threshold: Fraction) -> Fraction:
    """Return cε², given `threshold` τ = cε²/(W·n)."""
    return len(p.variables) * get_family_size(p) * threshold


def generate_row_errors(p: Network, q: Network) -> Iterator[tuple[Fraction, ExtendedRational]]:
    """Generate P(a) and χ²(P(· | a), Q(· | a)) for every row a of every CPT."""
    family_masses = exact.family_masses(p, p.parents)
    for masses, p_cpt, q_cpt in zip(family_masses, p.entries, q.entries, strict=True):
        for row, p_row, q_row in zip(masses, p_cpt, q_cpt, strict=True):
            yield sum(row, Fraction(0)), exact.chi2(p_row, q_row)


def interpolate_networks(start: Network, end: Network, fraction: Fraction) -> Network:
    """Move every CPT entry of `start` by `fraction` of the way to `end`."""
    cpts = [
        [
            [x + fraction * (y - x) for x, y in zip(*rows, strict=True)]
            for rows in zip(*cpt_pair, strict=True)
        ]
        for cpt_pair in zip(start.entries, end.entries, strict=True)
    ]
    return Network.from_coded(start.states, start.parents, cpts)


def contract_estimate(p: Network, q: Network, beta: Fraction, min_mass: Fraction) -> Network:
    """Halve Q − P until each row with P(a) >= `min_mass` has χ² <= `beta`/P(a)."""
    while any(
        mass >= min_mass and mass * error > beta for mass, error in generate_row_errors(p, q)
    ):
        q = interpolate_networks(q, p, HALF)
    return q


def build_skewed_pair() -> tuple[Network, Network]:
    """Build P, in which X1 = 1 has mass 1/32 and forces X2 = 1, and Q with Q(1 | 1) = 1/4."""
    return (
        build_binary_network(SINGLE_ARC, [RARE_MASS, HALF, Fraction(1)]),
        build_binary_network(SINGLE_ARC, [RARE_MASS, HALF, HALF**2]),
    )
