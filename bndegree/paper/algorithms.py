"""Algorithms 1 to 3, and the test over all DAGs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bndegree.api.alignment import States
from bndegree.api.divergences import create_generator
from bndegree.model.names import decode_graph
from bndegree.model.network import Network
from bndegree.paper.arguments import (
    DEFAULT_DELTA,
    AnyGraph,
    Number,
    encode_any_graph,
    validate_constants,
    validate_number,
    validate_stage_sizes,
    validate_unit_interval,
)
from bndegree.paper.formulas import create_problem
from bndegree.paper.sources import Sample, Source, encode_sample, open_source, validate_states
from bndegree.results.paper import (
    AllDagsTestResult,
    IdentityTestResult,
    LearnerResult,
    MarkovTestResult,
)
from bndegree.results.support import Support
from bndegree.validation import validate_integer
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.data.counting import MAX_DENSE_CELLS
from bndegree_fast.errors import TooLargeError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import count_families
from bndegree_fast.paper import learner
from bndegree_fast.paper.all_dags import enumerate_maximal_dags, find_accepted_graph
from bndegree_fast.paper.oracles import SampleOracle
from bndegree_fast.paper.plans import (
    Plan,
    TestingProblem,
    compute_max_family_size,
    plan_shared_samples,
)
from bndegree_fast.paper.sample_sizes import TesterDesign, design_tester
from bndegree_fast.paper.testers import RunResult, prepare_decision_rule, run_markov_test


def _validate_family_size(family_size: int) -> int:
    if family_size > MAX_DENSE_CELLS:
        raise TooLargeError(
            f"a conditional probability table must have <= {MAX_DENSE_CELLS:,} entries, got "
            f"{family_size:,}; use fewer parents or merge states"
        )
    return family_size


def create_graph_problem(
    states: States, graph: AnyGraph, epsilon: Number, distance: str
) -> tuple[Graph, TestingProblem]:
    """Return the encoded `graph`, and the problem of testing it."""
    parents, arities = encode_any_graph(graph, tuple(states)), [*map(len, states.values())]
    family_size = _validate_family_size(compute_max_family_size(parents, arities))
    return parents, create_problem(arities, family_size, epsilon, distance)


def create_design(
    problem: TestingProblem,
    delta: Number,
    rows: Sequence[int] | None,
    constants: PaperConstants | None,
    *,
    printed: bool = False,
) -> TesterDesign:
    """Return the design for the user's options. Optimized constants do not suit other `rows`."""
    sizes, failure = validate_stage_sizes(rows), validate_unit_interval("delta", delta)
    if constants is not None or sizes:
        constants = validate_constants(PAPER_CONSTANTS if constants is None else constants)
    design = design_tester(problem, failure, constants, printed=printed)
    return (
        replace(design, plan=design.plan.with_rows(sizes), is_verified=False) if sizes else design
    )


def _describe_design(
    design: TesterDesign, delta: Number
) -> tuple[Plan, PaperConstants, int, float | None]:
    guarantee = float(validate_number("delta", delta)) if design.is_verified else None
    return design.plan, design.constants, design.run_count, guarantee


def _prepare_learner(
    p: Source,
    graph: AnyGraph,
    epsilon: Number,
    seed: int,
    distance: str,
    rows: Sequence[int] | None,
    constants: PaperConstants,
) -> tuple[States, SampleOracle, Graph, Plan]:
    oracle, states = open_source(p, create_generator(seed))
    parents, problem = create_graph_problem(states, graph, epsilon, distance)
    plan = plan_shared_samples(problem, validate_constants(constants))
    # A network's read-only view of its states cannot be pickled.
    return dict(states), oracle, parents, plan.with_rows(validate_stage_sizes(rows))


def add_k_network(
    sample: Sample, states: Mapping[Any, Iterable[Any]], graph: AnyGraph, k: Number
) -> Network:
    """Return the add-K estimate of every CPT row, by lines 5 to 12 of Algorithm 2.

    Parameters
    ----------
    sample : mapping from cell to int
        The count of each row.
    states : mapping
        The states of each variable, in order.
    graph : mapping, Network or tuple
        The parents of each variable.
    k : number
        The smoothing parameter K ≥ 0.

    Returns
    -------
    Network
    """
    named, smoothing = validate_states(states), float(validate_number("k", k))
    parents = encode_any_graph(graph, tuple(named))
    counts = count_families(encode_sample(sample, named), parents)
    return Network.from_coded(learner.fit_add_k_network(counts, parents, smoothing), named)


def effective_support(
    p: Source,
    graph: AnyGraph,
    epsilon: Number,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    rows: Sequence[int] | None = None,
    constants: PaperConstants = PAPER_CONSTANTS,
) -> Support:
    """Run Algorithm 1, which estimates the effective support.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    graph : mapping, Network or tuple
        The parents of each variable.
    epsilon : number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    Support
        S̃.

    Raises
    ------
    InputError
        If an argument is invalid, or a table has too few rows.
    """
    states, oracle, parents, plan = _prepare_learner(
        p, graph, epsilon, seed, distance, rows, constants
    )
    return Support(states, learner.learn_support(oracle, parents, plan))


def near_proper_learn(
    p: Source,
    graph: AnyGraph,
    epsilon: Number,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    rows: Sequence[int] | None = None,
    constants: PaperConstants = PAPER_CONSTANTS,
) -> LearnerResult:
    """Run Algorithm 2, with the graph as an input and the mass shift as the last step.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    graph : mapping, Network or tuple
        The parents of each variable.
    epsilon : number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    LearnerResult

    Raises
    ------
    InputError
        If an argument is invalid, or a table has too few rows.

    Examples
    --------
    >>> p = Network({"A": []}, {"A": [0, 1]})
    >>> list(near_proper_learn(p, p.graph, 0.5).support)
    [(1,)]
    """
    states, oracle, parents, plan = _prepare_learner(
        p, graph, epsilon, seed, distance, rows, constants
    )
    return LearnerResult.from_coded(learner.learn_network(oracle, parents, plan), states)


def markov_test(
    p: Source,
    graph: AnyGraph,
    epsilon: Number,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    delta: Number = DEFAULT_DELTA,
    rows: Sequence[int] | None = None,
    constants: PaperConstants | None = None,
) -> MarkovTestResult:
    """Run Algorithm 3: accept P that is Markov to `graph`, and reject P that is ε-far from that.

    Each error has probability at most δ. The default constants are those of `choose_constants`,
    or `Constants()` if `rows` is given or the optimized test sample exceeds the memory limit.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    graph : mapping, Network or tuple
        The parents of each variable.
    epsilon : number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    delta : number
        The error probability δ.
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    MarkovTestResult

    Raises
    ------
    InputError
        If an argument is invalid, or a table has too few rows.

    Examples
    --------
    >>> p = Network({"A": [], "B": ["A"]}, {"A": [0.5, 0.5], "B": [[1, 0], [0, 1]]})
    >>> markov_test(p, {}, 0.25).accepted
    False
    """
    generator = create_generator(seed)
    oracle, states = open_source(p, generator)
    parents, problem = create_graph_problem(states, graph, epsilon, distance)
    design = create_design(problem, delta, rows, constants)
    try:
        prepare_decision_rule(oracle, design)
    except TooLargeError:
        # The optimum enlarges the test sample, which is the only one that must fit in memory.
        design = create_design(problem, delta, rows, constants or PAPER_CONSTANTS)
    accepted, coded_runs = run_markov_test(oracle, parents, design, generator)
    runs = tuple(
        RunResult(
            LearnerResult.from_coded(run.learned, dict(states)),
            IdentityTestResult(**vars(run.identity)),
        )
        for run in coded_runs
    )
    return MarkovTestResult(accepted, *_describe_design(design, delta), runs)


def all_dags_test(
    p: Source,
    d: int,
    epsilon: Number,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    delta: Number = DEFAULT_DELTA,
    rows: Sequence[int] | None = None,
    constants: PaperConstants | None = None,
    printed: bool = False,
) -> AllDagsTestResult:
    """Test whether P is Markov to some DAG of in-degree at most `d` (Theorem 5.1, second part).

    A run tests all G graphs on the same three samples, and accepts if any graph is accepted. The
    default constants are those of `choose_constants`, or `Constants()` with `rows` or `printed`.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    d : int
        The maximum in-degree.
    epsilon : number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance in which ε is measured.
    delta : number
        The error probability δ.
    rows : sequence of int, optional
        Sizes of the support, learning and test samples, or of the first of them, in place of the
        derived ones. The result then has no guarantee.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.
    printed : bool, default False
        Whether to amplify each graph's test to error δ/G by a majority vote, as the paper does.

    Returns
    -------
    AllDagsTestResult

    Raises
    ------
    InputError
        If an argument is invalid, or a table has too few rows.
    TooLargeError
        If there are too many DAGs.

    Examples
    --------
    >>> p = Network({"A": [], "B": ["A"]}, {"A": [0.5, 0.5], "B": [[1, 0], [0, 1]]})
    >>> all_dags_test(p, 0, 0.25).accepted
    False
    """
    d, generator = validate_integer("d", d), create_generator(seed)
    oracle, states = open_source(p, generator)
    arities = oracle.arities.tolist()
    family_size = _validate_family_size(math.prod(sorted(arities, reverse=True)[: d + 1]))
    problem = create_problem(arities, family_size, epsilon, distance)
    graphs = enumerate_maximal_dags(len(arities), d)
    problem = replace(problem, graph_count=len(graphs))
    design = create_design(problem, delta, rows, constants, printed=printed)
    graph = find_accepted_graph(oracle, graphs, design, generator)
    named = None if graph is None else decode_graph(graph, tuple(states))
    return AllDagsTestResult(
        graph is not None, *_describe_design(design, delta), named, len(graphs)
    )
