"""Sample size planning for the degree test."""

from bndegree.api.preparation import validate_criteria
from bndegree.model.network import Network
from bndegree.results.planning import Plan
from bndegree.validation import validate_integer
from bndegree_fast.degree.planning import plan_for_network, plan_for_shape
from bndegree_fast.errors import InputError, TooLargeError
from bndegree_fast.networks.graphs import get_max_in_degree

MAX_VARIABLES = 10_000
MAX_STATES = 1_000_000


def plan(
    n: int | Network,
    d: int | None = None,
    epsilon: float = 0.2,
    alpha: float = 0.05,
    *,
    distance: str = "hellinger",
    states: int = 2,
    seed: int = 0,
) -> Plan:
    """Estimate the sample size at which `degree_test` accepts a true network.

    Parameters
    ----------
    n : int or Network
        Number of variables, to plan for the worst case, or the network that the rows will follow.
    d : int, optional
        Maximum in-degree. Required with an integer `n`; by default that of the network.
    epsilon : float in (0, 1), default 0.2
        Largest distance that is accepted.
    alpha : float in (0, 1), default 0.05
        The distance bound has confidence level ``1 - alpha``.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance that `epsilon` refers to.
    states : int, default 2
        Number of states of each variable, with an integer `n`.
    seed : int, default 0
        Seed of the draws from the network.

    Returns
    -------
    Plan

    Raises
    ------
    InputError
        If an argument is out of range, or `d` is below the in-degree of the network.
    TooLargeError
        If `n` exceeds 10,000 or `states` exceeds 1,000,000.

    Examples
    --------
    >>> import bndegree as bn
    >>> bn.plan(10, 2).rows < bn.plan(20, 2).rows
    True
    """
    criteria = validate_criteria(epsilon, alpha, distance)
    if isinstance(n, Network):
        in_degree = get_max_in_degree(n.coded.graph)
        degree = in_degree if d is None else validate_integer("d", d)
        if degree < in_degree:
            raise InputError(f"d must be >= {in_degree}, the network's in-degree, got {degree}")
        sizes = plan_for_network(n.coded, degree, criteria, validate_integer("seed", seed))
        return Plan(len(n.variables), degree, True, sizes, criteria)
    n, states = validate_integer("n", n, minimum=1), validate_integer("states", states, minimum=2)
    if n > MAX_VARIABLES or states > MAX_STATES:
        raise TooLargeError(
            f"n must be <= {MAX_VARIABLES:,} and states must be <= {MAX_STATES:,}, got n={n:,} and "
            f"states={states:,}; pass a network as n instead"
        )
    degree = min(validate_integer("d", d), n - 1)
    return Plan(n, degree, False, plan_for_shape(n, states, degree, criteria), criteria)
