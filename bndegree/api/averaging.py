"""Bayesian model averaging over DAGs."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from bndegree.api.constraints import (
    Arcs,
    Tiers,
    encode_problem,
    list_assumptions,
    validate_constraints,
)
from bndegree.api.fitting import validate_score
from bndegree.model.table import Data, as_table
from bndegree.results.averaging import ArcProbabilities
from bndegree.results.metadata import RunMetadata
from bndegree.validation import validate_choice, validate_integer, validate_positive_number
from bndegree_fast.errors import InputError
from bndegree_fast.learning.averaging import (
    compute_exact_posterior,
    estimate_exact_posterior_cost,
    sample_posterior,
)
from bndegree_fast.learning.prediction import PosteriorPredictive
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS, Budget
from bndegree_fast.scores.families import Score

Method = Literal["auto", "exact", "sample"]


def arc_probabilities(
    data: Data,
    d: int,
    method: str = "auto",
    score: str = "bdeu",
    *,
    required: Arcs = (),
    forbidden: Arcs = (),
    limits: Mapping[Any, int] | None = None,
    tiers: Tiers | None = None,
    equivalent_sample_size: float = 1.0,
    graph_prior: str = "uniform",
    seed: int = 0,
    budget: float = DEFAULT_OPERATIONS,
) -> ArcProbabilities:
    """Compute the posterior probability of each arc, over all DAGs of in-degree at most `d`.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        Observations of discrete variables, one per row. Constant columns get no arcs.
    d : int
        Maximum in-degree.
    method : {"auto", "exact", "sample"}, default "auto"
        A sum over all DAGs, or Gibbs sampling. "auto" is exact if `budget` allows, which by default
        is up to 20 variables.
    score : {"bdeu", "k2", "bic"}, default "bdeu"
    required, forbidden : iterable of (parent, child), or mapping from child to parents
        Arcs that must be present or absent.
    limits : mapping from str to int, optional
        Maximum in-degrees that replace `d` for single variables.
    tiers : list of list of str, optional
        Disjoint groups of variables in temporal order. No arc points to an earlier tier.
    equivalent_sample_size : float in [1e-9, 1e9], default 1
        Total weight of the Dirichlet prior of "bdeu".
    graph_prior : {"uniform", "sparse"}, default "uniform"
        Uniform over the feasible DAGs, or with weight 1 / C(n − 1, k) per family of k parents.
    seed : int, default 0
    budget : float, default 1e11
        Operation limit of this call, and of each later prediction.

    Returns
    -------
    ArcProbabilities

    Raises
    ------
    InputError
        If an argument is out of range, the constraints contradict each other, or `data` is not
        discrete.
    TooLargeError
        If `method` is "exact" and there are more than 22 variables, or `budget` is insufficient.

    Examples
    --------
    >>> import bndegree as bn
    >>> posterior = bn.arc_probabilities({"A": [0, 1] * 20, "B": [0, 1] * 20}, 1)
    >>> round(posterior.probability("A", "B"), 3), posterior.undirected
    (0.5, [('A', 'B')])
    >>> posterior.predict({"A": [1]}, "B").values.round(2).tolist()
    [[0.01, 0.99]]
    """
    scoring = validate_score(score, equivalent_sample_size, graph_prior)
    method = validate_method(method, scoring)
    d, seed = validate_integer("d", d), validate_integer("seed", seed)
    operations = Budget(validate_positive_number("budget", budget))
    table = as_table(data)
    constraints = validate_constraints(table, d, required, forbidden, limits, tiers)
    problem = encode_problem(table, constraints)
    is_exact = method == "exact" or (
        method == "auto"
        and estimate_exact_posterior_cost(problem.table, problem.constraints)
        <= operations.remaining
    )
    posterior = (
        compute_exact_posterior(problem.table, problem.constraints, scoring, operations)
        if is_exact
        else sample_posterior(problem.table, problem.constraints, scoring, seed, operations)
    )
    assumptions = list_assumptions(table, constraints, problem)
    metadata = RunMetadata.from_table(table, seed, operations, assumptions=assumptions)
    predictive = PosteriorPredictive(problem, scoring, posterior, seed, operations.operation_limit)
    return ArcProbabilities(constraints, metadata, table, predictive)


def validate_method(method: object, score: Score) -> Method:
    """Validate the `method` of `arc_probabilities`, and that `score` defines a posterior."""
    if score.kind == "loglik":
        raise InputError("score must be a marginal likelihood (bdeu, k2 or bic), got 'loglik'")
    choice: Method = validate_choice("method", method, get_args(Method))
    return choice
