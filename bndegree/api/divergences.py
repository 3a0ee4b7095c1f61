"""Divergences between two networks."""

import numpy as np

from bndegree.api.alignment import Distribution, align_distributions
from bndegree.results.estimate import EstimateResult
from bndegree.validation import validate_choice, validate_integer, validate_probability
from bndegree_fast.inference import DEFAULT_SAMPLE_SIZE
from bndegree_fast.inference.estimates import estimate_divergence
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.network import CodedNetwork

DIVERGENCE_NAMES = {
    "hellinger": "Hellinger distance",
    "tv": "Total variation",
    "kl": "KL divergence",
    "chi2": "χ² divergence",
}


def divergence(
    p: Distribution,
    q: Distribution,
    kind: str = "hellinger",
    *,
    rows: int = DEFAULT_SAMPLE_SIZE,
    alpha: float = 0.05,
    seed: int = 0,
) -> EstimateResult:
    """Compute a divergence of `p` from `q`, or estimate it if no exact method is feasible.

    Variables and states are matched by name. A state that one side lacks has probability 0 there.
    The Hellinger distance is H, where H² = ½ Σ (√p − √q)².

    Parameters
    ----------
    p, q : Network or sequence of numbers
        Two networks on the same variables, or two probability vectors of equal length.
    kind : {"hellinger", "kl", "chi2", "tv"}, default "hellinger"
        The divergence. `hellinger` is H, not H².
    rows : int, default 400,000
        The sample size of a Monte Carlo estimate.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.

    Returns
    -------
    EstimateResult
        If χ² or KL may be far above its sample mean, the result is a lower bound.

    Raises
    ------
    InputError
        If an argument is out of range, or the variables or states differ.

    Examples
    --------
    >>> print(divergence([0.5, 0.5], [0.25, 0.75], "tv"))
    Total variation: 0.25 (exact)
    """
    return measure_divergence(*align_distributions(p, q), None, kind, rows, alpha, seed)


def measure_divergence(
    p: CodedNetwork,
    q: CodedNetwork,
    support: SupportMask | None,
    kind: str,
    row_count: int,
    alpha: float,
    seed: int,
) -> EstimateResult:
    """Validate the options of `divergence`, and compute it for aligned networks on `support`."""
    kind = validate_choice("kind", kind, DIVERGENCE_NAMES)
    row_count, alpha = validate_integer("rows", row_count, 1), validate_probability("alpha", alpha)
    estimate = estimate_divergence(
        p, q, kind, create_generator(seed), support=support, row_count=row_count, alpha=alpha
    )
    return EstimateResult(**vars(estimate), name=DIVERGENCE_NAMES[kind], alpha=alpha)


def create_generator(seed: int) -> np.random.Generator:
    """Validate `seed`, and return its random number generator."""
    return np.random.default_rng(validate_integer("seed", seed))
