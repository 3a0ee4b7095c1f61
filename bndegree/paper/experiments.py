"""Monte Carlo experiments on testers and estimators, each with a confidence interval."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bndegree.model.network import Network
from bndegree.paper.algorithms import create_design, create_graph_problem
from bndegree.paper.arguments import (
    DEFAULT_DELTA,
    AnyGraph,
    Number,
    validate_network,
    validate_number,
    validate_probability_vector,
    validate_sample_size,
)
from bndegree.results.estimate import EstimateResult
from bndegree.validation import validate_integer, validate_probability
from bndegree_fast.arrays import Floats
from bndegree_fast.constants import PaperConstants
from bndegree_fast.errors import InputError
from bndegree_fast.inference.estimates import Estimate
from bndegree_fast.paper import experiments
from bndegree_fast.paper.testers import simulate_markov_test


def _create_simulation(
    trial_count: int, alpha: float, seed: int, executor: Executor | None
) -> experiments.Simulation:
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(f"executor must be a concurrent.futures.Executor, got {executor!r}")
    return experiments.Simulation(
        validate_integer("trials", trial_count, 1, experiments.MAX_TRIAL_COUNT),
        validate_probability("alpha", alpha),
        validate_integer("seed", seed),
        executor,
    )


def _validate_tester(tester: Callable[..., Any]) -> Callable[..., Any]:
    if not callable(tester):
        raise InputError(f"tester must be callable, got {tester!r}")
    return tester


def _has_verdict(verdict: bool, tester: Callable[..., Any], *arguments: Any) -> bool:
    result = tester(*arguments)
    accepted = getattr(result, "accepted", result)
    if not isinstance(accepted, bool | np.bool_):
        raise InputError(f"tester must return a bool or a result with `accepted`, got {result!r}")
    return bool(accepted) == verdict


def acceptance_probability(
    p: Network,
    graph: AnyGraph,
    epsilon: Number,
    rows: Sequence[int] | None = None,
    *,
    distance: str = "hellinger",
    constants: PaperConstants | None = None,
    trials: int = 1000,
    alpha: float = 0.05,
    seed: int = 0,
    executor: Executor | None = None,
) -> EstimateResult:
    """Estimate the probability that one run of Algorithm 3 accepts.

    Parameters
    ----------
    p : Network
        The true distribution.
    graph : mapping, Network or tuple
        The parents of each variable.
    epsilon : number
        The distance ε, in (0, 1].
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.
    trials : int, optional
        The number of independent simulations.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.
    executor : concurrent.futures.Executor, optional
        Runs the batches of simulations. The result does not depend on it.

    Returns
    -------
    EstimateResult

    Examples
    --------
    >>> p = Network({"A": []}, {"A": [0.5, 0.5]})
    >>> acceptance_probability(p, p.graph, 0.5, trials=100).low > 2 / 3
    True
    """
    simulation = _create_simulation(trials, alpha, seed, executor)
    parents, problem = create_graph_problem(
        validate_network("p", p).states, graph, epsilon, distance
    )
    design = replace(create_design(problem, DEFAULT_DELTA, rows, constants), run_count=1)
    trial = partial(simulate_markov_test, p.coded, parents, design)
    estimate = experiments.estimate_probability(trial, simulation)
    return EstimateResult(**vars(estimate), name="Acceptance probability", alpha=alpha)


def estimate_acceptance_probability(
    tester: Callable[[int], Any],
    *,
    trials: int = 1000,
    alpha: float = 0.05,
    seed: int = 0,
    executor: Executor | None = None,
) -> EstimateResult:
    """Estimate the probability that any randomized tester accepts.

    Parameters
    ----------
    tester : callable
        Maps a seed to True or False, or to a result with the attribute `accepted`.
    trials : int, optional
        The number of independent simulations.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.
    executor : concurrent.futures.Executor, optional
        Runs the batches of simulations. The result does not depend on it.

    Returns
    -------
    EstimateResult

    Examples
    --------
    >>> estimate = estimate_acceptance_probability(lambda seed: seed % 4 == 0, alpha=1e-6)
    >>> estimate.low < 1 / 4 < estimate.high
    True
    """
    trial = partial(_has_verdict, True, _validate_tester(tester))
    simulation = _create_simulation(trials, alpha, seed, executor)
    estimate = experiments.estimate_probability(trial, simulation)
    return EstimateResult(**vars(estimate), name="Acceptance probability", alpha=alpha)


def find_sample_size(
    tester: Callable[[Any, int, int], Any],
    null: Any,
    alternative: Any,
    *,
    false_rejection: float = 1 / 3,
    false_acceptance: float = 1 / 3,
    max_size: int = 10**7,
    trials: int = 400,
    alpha: float = 0.05,
    seed: int = 0,
    executor: Executor | None = None,
) -> EstimateResult:
    """Estimate the smallest sample size at which a tester meets two error rates.

    The interval assumes that the error rates do not increase with the sample size.

    Parameters
    ----------
    tester : callable
        Maps (distribution, sample size, seed) to True or False, or to a result with the attribute
        `accepted`.
    null, alternative : object
        The distributions that `tester` should accept and reject. They are passed to it unchanged.
    false_rejection, false_acceptance : float, default 1/3
        The largest error rates allowed on `null` and on `alternative`.
    max_size : int, default 10⁷
        The largest sample size to try.
    trials : int, optional
        The number of independent simulations.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.
    executor : concurrent.futures.Executor, optional
        Runs the batches of simulations. The result does not depend on it.

    Returns
    -------
    EstimateResult
        To a resolution of 5%. It is a lower bound if `max_size` does not suffice.
    """
    tester = _validate_tester(tester)
    estimate = experiments.search_sample_size(
        [
            partial(_has_verdict, False, tester, null),
            partial(_has_verdict, True, tester, alternative),
        ],
        [
            validate_probability("false_rejection", false_rejection),
            validate_probability("false_acceptance", false_acceptance),
        ],
        validate_sample_size("max_size", max_size, 1),
        _create_simulation(trials, alpha, seed, executor),
    )
    return EstimateResult(**vars(estimate), name="Sample size", alpha=alpha)


def _sample_errors(
    p: ArrayLike, samples: int, estimator: Any, simulation: experiments.Simulation
) -> Floats:
    return experiments.sample_chi2_errors(
        validate_probability_vector(p),
        validate_sample_size("samples", samples),
        estimator if callable(estimator) else float(validate_number("estimator", estimator)),
        simulation,
    )


def estimate_chi2_tail(
    p: ArrayLike,
    samples: int,
    estimator: Number | Callable[[Any], ArrayLike],
    threshold: Number,
    *,
    trials: int = 10_000,
    alpha: float = 0.05,
    seed: int = 0,
    executor: Executor | None = None,
) -> EstimateResult:
    """Estimate Pr[χ²(P, estimate) > `threshold`] for any estimator.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    estimator : number or callable
        The K of add-K, or a function from an array of counts to probabilities.
    threshold : number
        The value of χ² at which the tail starts.
    trials : int, optional
        The number of independent simulations.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.
    executor : concurrent.futures.Executor, optional
        Runs the batches of simulations. The result does not depend on it.

    Returns
    -------
    EstimateResult
    """
    limit = float(validate_number("threshold", threshold))
    errors = _sample_errors(
        p, samples, estimator, _create_simulation(trials, alpha, seed, executor)
    )
    estimate = Estimate.from_proportion(int((errors > limit).sum()), len(errors), alpha)
    return EstimateResult(**vars(estimate), name=f"Pr[χ² > {limit:g}]", alpha=alpha)


def estimate_chi2_quantile(
    p: ArrayLike,
    samples: int,
    estimator: Number | Callable[[Any], ArrayLike],
    delta: Number,
    *,
    trials: int = 10_000,
    alpha: float = 0.05,
    seed: int = 0,
    executor: Executor | None = None,
) -> EstimateResult:
    """Estimate the (1 − δ)-quantile of χ²(P, estimate) for any estimator.

    Parameters
    ----------
    p : sequence of numbers
        The true probability of each state.
    samples : int
        The sample size N.
    estimator : number or callable
        The K of add-K, or a function from an array of counts to probabilities.
    delta : number
        The error probability δ.
    trials : int, optional
        The number of independent simulations.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.
    executor : concurrent.futures.Executor, optional
        Runs the batches of simulations. The result does not depend on it.

    Returns
    -------
    EstimateResult
        It is a lower bound if `trials` is below about ln(2/α)/δ.

    Examples
    --------
    >>> estimate = estimate_chi2_quantile([0.1] * 10, 100, 1, 0.05)
    >>> 0.1 < estimate.low < estimate.high < 0.2
    True
    """
    failure = validate_probability("delta", float(validate_number("delta", delta)))
    errors = _sample_errors(
        p, samples, estimator, _create_simulation(trials, alpha, seed, executor)
    )
    estimate = experiments.estimate_quantile(errors, failure, alpha)
    return EstimateResult(**vars(estimate), name=f"{1 - failure:.12g}-quantile of χ²", alpha=alpha)
