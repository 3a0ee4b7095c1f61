"""The recurrence, the hard family, and the constants and sample sizes."""

from collections.abc import Iterable, Sequence

from bndegree.api.alignment import align_distributions
from bndegree.api.divergences import create_generator
from bndegree.formatting import DISTANCE_NAMES
from bndegree.model.network import Network
from bndegree.paper.arguments import (
    DEFAULT_DELTA,
    Number,
    validate_arities,
    validate_constants,
    validate_network,
    validate_number,
    validate_sample_size,
    validate_unit_interval,
)
from bndegree.paper.supports import align_support
from bndegree.results.estimate import EstimateResult
from bndegree.results.paper import RecurrenceResult
from bndegree.results.support import Support
from bndegree.validation import validate_choice, validate_integer, validate_probability
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.errors import InputError
from bndegree_fast.paper import hard_family, plans
from bndegree_fast.paper.recurrence import (
    DEFAULT_TRIAL_COUNT,
    compute_recurrence,
    estimate_recurrence_probability,
)
from bndegree_fast.paper.sample_sizes import design_tester


def recurrence(
    p: Network,
    q: Network,
    threshold: Number,
    beta: Number | None = None,
    *,
    kept: Support | None = None,
) -> RecurrenceResult:
    """Return every term of Lemma 4.1 for a given Q.

    Parameters
    ----------
    p, q : Network
        The true distribution and the hypothesis, on the same graph.
    threshold : number
        The mass threshold τ.
    beta : number, optional
        β of equation 4.6. The default is the smallest value that the rows of `q` allow.
    kept : Support, optional
        A support on the graph of `p`, in place of `support(p, threshold)`.

    Returns
    -------
    RecurrenceResult

    Raises
    ------
    InputError
        If the graphs differ.
    """
    p_coded, q_coded = align_distributions(validate_network("p", p), validate_network("q", q))
    if p_coded.graph != q_coded.graph:
        raise InputError(f"p and q must share their graph, got {p.graph} and {q.graph}")
    mask = None if kept is None else align_support(kept, p.states, p_coded.graph)
    tau = float(validate_number("threshold", threshold))
    terms = compute_recurrence(p_coded, q_coded, tau, _validate_beta(beta), mask)
    return RecurrenceResult(**vars(terms))


def recurrence_probability(
    p: Network,
    threshold: Number,
    samples: int,
    k: Number,
    beta: Number | None = None,
    *,
    trials: int = DEFAULT_TRIAL_COUNT,
    alpha: float = 0.05,
    seed: int = 0,
) -> EstimateResult:
    """Return the probability that Algorithm 2's Q satisfies every step of the recurrence.

    Parameters
    ----------
    p : Network
        The true distribution.
    threshold : number
        The mass threshold τ.
    samples : int
        The sample size N.
    k : number
        The smoothing parameter K ≥ 0.
    beta : number, optional
        β of equation 4.6. The default, τ/n, gives the lemma's factor 1 + 1/n.
    trials : int, optional
        The number of independent simulations.
    alpha : float, default 0.05
        The confidence level of the interval is 1 − `alpha`.
    seed : int, default 0
        The seed of the random number generator.

    Returns
    -------
    EstimateResult
        Exact if the sample has at most 10,000 outcomes.
    """
    estimate = estimate_recurrence_probability(
        validate_network("p", p).coded,
        float(validate_number("threshold", threshold)),
        validate_sample_size("samples", samples),
        float(validate_number("k", k)),
        _validate_beta(beta),
        create_generator(seed),
        validate_integer("trials", trials, 1),
        validate_probability("alpha", alpha),
    )
    name = "Probability that the recurrence holds"
    return EstimateResult(**vars(estimate), name=name, alpha=alpha)


def _validate_beta(beta: Number | None) -> float | None:
    return None if beta is None else float(validate_number("beta", beta))


def hidden_point_network(hidden: Sequence[int], rare: Number) -> Network:
    """Return the network of Definition 4.1.

    Parameters
    ----------
    hidden : sequence of {0, 1}
        The values of X2, …, Xn when X1 = 1.
    rare : number
        ε₀, the probability that X1 = 1.

    Returns
    -------
    Network
        X2, …, Xn equal `hidden` if X1 = 1, and are uniform otherwise.
    """
    if not isinstance(hidden, Iterable) or any(bit not in (0, 1) for bit in hidden):
        raise InputError(f"hidden must list zeros and ones, got {hidden!r}")
    epsilon_0 = float(validate_number("rare", rare, 1))
    coded = hard_family.build_hidden_point_network([*map(int, hidden)], epsilon_0)
    return Network.from_coded(coded, {f"X{v + 1}": ("0", "1") for v in range(len(coded.graph))})


def hidden_point_risk(n: int, rare: Number, samples: int) -> float:
    """Return the Bayes risk in χ² of Definition 4.1, under a uniform prior on the hidden point.

    Parameters
    ----------
    n : int
        The number of variables.
    rare : number
        ε₀, the probability that X1 = 1.
    samples : int
        The sample size N.

    Returns
    -------
    float
    """
    epsilon_0, size = float(validate_number("rare", rare, 1)), validate_number("samples", samples)
    sample_size = validate_integer("samples", int(size) if size.denominator == 1 else samples)
    n = validate_integer("n", n, 1)
    return hard_family.compute_hidden_point_risk(n, epsilon_0, sample_size)


def create_problem(
    arities: Sequence[int], family_size: int, epsilon: Number, distance: str, graph_count: int = 1
) -> plans.TestingProblem:
    """Validate the arguments that determine the sample sizes."""
    return plans.TestingProblem(
        validate_arities(arities),
        validate_integer("family_cells", family_size, 1),
        validate_unit_interval("epsilon", epsilon),
        validate_choice("distance", distance, DISTANCE_NAMES),
        validate_integer("graph_count", graph_count, 1),
    )


def plan_samples(
    arities: Sequence[int],
    family_cells: int,
    epsilon: Number,
    distance: str = "hellinger",
    constants: PaperConstants = PAPER_CONSTANTS,
) -> plans.Plan:
    """Return the thresholds and sample sizes of Algorithms 1 to 3 for given constants.

    Parameters
    ----------
    arities : sequence of int
        The number of states of each variable.
    family_cells : int
        The size of the largest conditional probability table: 2^(d+1) in the paper.
    epsilon : number
        The distance ε, in (0, 1].
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan_samples([2, 2], 4, 0.5).test_rows
    72
    """
    problem = create_problem(arities, family_cells, epsilon, distance)
    return plans.plan_shared_samples(problem, validate_constants(constants))


def choose_constants(
    arities: Sequence[int],
    family_cells: int,
    epsilon: Number,
    distance: str = "hellinger",
    *,
    delta: Number = DEFAULT_DELTA,
    graph_count: int = 1,
) -> PaperConstants:
    """Return constants that nearly minimize the total sample size of Algorithm 3.

    They satisfy the side conditions of the guarantee, which are verified in exact arithmetic.

    Parameters
    ----------
    arities : sequence of int
        The number of states of each variable.
    family_cells : int
        The size of the largest conditional probability table: 2^(d+1) in the paper.
    epsilon : number
        The distance ε, in (0, 1].
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    delta : number
        The error probability δ.
    graph_count : int, default 1
        The number of graphs that are tested on the same samples.

    Returns
    -------
    Constants
        The defaults of `markov_test` and `all_dags_test`. They are valid for these arguments only.

    Examples
    --------
    >>> choose_constants([2] * 10, 8, 0.1).mass_factor > PaperConstants().mass_factor
    True
    """
    problem = create_problem(arities, family_cells, epsilon, distance, graph_count)
    return design_tester(problem, validate_unit_interval("delta", delta)).constants


def repetitions(delta: Number, constants: PaperConstants = PAPER_CONSTANTS) -> int:
    """Return the smallest odd number of runs whose majority fails with probability at most δ.

    Parameters
    ----------
    delta : number
        The error probability δ.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    int
    """
    failure = validate_constants(constants).failure
    return plans.compute_run_count(validate_unit_interval("delta", delta), failure)


def count_dags(n: int, d: int) -> int:
    """Return the number of labelled DAGs of in-degree at most `d`.

    Parameters
    ----------
    n : int
        The number of variables.
    d : int
        The maximum in-degree.

    Returns
    -------
    int
    """
    from bndegree_reference import graphs  # The result is an integer, so it has no float version.

    return graphs.count_dags(validate_integer("n", n), validate_integer("d", d))
