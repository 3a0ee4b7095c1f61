"""Structure learning."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any, get_args

import numpy as np

from bndegree.api.constraints import (
    Arcs,
    Tiers,
    encode_problem,
    list_assumptions,
    validate_constraints,
)
from bndegree.api.fitting import validate_score
from bndegree.model.table import Data, as_table
from bndegree.results.learning import Conflict, LearnResult, LearnSettings, Method
from bndegree.results.metadata import RunMetadata
from bndegree.validation import (
    validate_choice,
    validate_integer,
    validate_positive_number,
    validate_probability,
)
from bndegree_fast.errors import InputError
from bndegree_fast.learning.pdag import CodedConflict
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS, Budget
from bndegree_fast.runtime.progress import report_stage
from bndegree_fast.scores.families import Score, score_graph
from bndegree_fast.search.structure import SearchResult, learn_graph

MAX_RESTARTS = 10_000


def learn(
    data: Data,
    d: int,
    method: str = "search",
    score: str = "bic",
    *,
    required: Arcs = (),
    forbidden: Arcs = (),
    limits: Mapping[Any, int] | None = None,
    tiers: Tiers | None = None,
    equivalent_sample_size: float = 1.0,
    graph_prior: str = "uniform",
    pseudocount: float = 1.0,
    alpha: float = 0.01,
    seed: int = 0,
    restarts: int = 1,
    executor: Executor | None = None,
    budget: float = DEFAULT_OPERATIONS,
) -> LearnResult:
    """Learn a Bayesian network with at most `d` parents per node.

    The result does not depend on the order of the rows, columns or states of `data`.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        Observations of discrete variables, one per row. Constant columns get no arcs.
    d : int
        Maximum in-degree.
    method : {"search", "climb", "tabu", "tree", "exact", "pc"}, default "search"
        Annealing over orders, hill climbing, tabu search, the optimal forest, exact search, or
        PC-stable.
    score : {"bic", "bdeu", "k2", "loglik"}, default "bic"
    required, forbidden : iterable of (parent, child), or mapping from child to parents
        Arcs that must be present or absent.
    limits : mapping from str to int, optional
        Maximum in-degrees that replace `d` for single variables.
    tiers : list of list of str, optional
        Disjoint groups of variables in temporal order. No arc points to an earlier tier.
    equivalent_sample_size : float in [1e-9, 1e9], default 1
        Total weight of the Dirichlet prior of "bdeu".
    graph_prior : {"uniform", "sparse"}, default "uniform"
        "sparse" adds −ln C(n − 1, k) to the score of each variable with k parents.
    pseudocount : float, default 1
        Added to every cell when the attribute `network` is fitted.
    alpha : float in (0, 1), default 0.01
        Significance level of the tests of "pc".
    seed : int, default 0
    restarts : int in [1, 10000], default 1
        Number of runs of "search", which share `budget` equally.
    executor : concurrent.futures.Executor, optional
        Runs the restarts. It does not affect the result.
    budget : float, default 1e11
        Operation limit.

    Returns
    -------
    LearnResult

    Raises
    ------
    InputError
        If an argument is out of range, the constraints contradict each other, or `data` is not
        discrete.
    TooLargeError
        If "exact" would score more than 5e7 parent sets.

    Examples
    --------
    >>> import bndegree as bn
    >>> data = {"rain": [0, 0, 1, 1] * 25, "wet": [0, 0, 1, 1] * 25}
    >>> bn.learn(data, 1).undirected
    [('rain', 'wet')]
    >>> result = bn.learn(data, 1, tiers=[["rain"], ["wet"]])
    >>> result.directed, round(result.arcs[0].score_loss, 1)
    ([('rain', 'wet')], 67.0)
    """
    scoring = validate_score(score, equivalent_sample_size, graph_prior)
    settings = validate_settings(method, scoring, pseudocount, alpha, restarts)
    d, seed = validate_integer("d", d), validate_integer("seed", seed)
    operations = Budget(validate_positive_number("budget", budget))
    if executor is not None and not hasattr(executor, "map"):
        raise InputError(f"executor must be a concurrent.futures.Executor, got {executor!r}")
    table = as_table(data)
    constraints = validate_constraints(table, d, required, forbidden, limits, tiers)
    problem = encode_problem(table, constraints)
    names = [table.variables[index] for index in problem.order.columns]
    required_counts = problem.constraints.required_counts
    if settings.method == "tree" and required_counts.max() > 1:
        raise InputError(
            f"method='tree' allows one parent per node, but {names[required_counts.argmax()]!r} "
            f"has {required_counts.max()} required parents"
        )
    pdag, conflicts = None, []
    if settings.method == "pc":
        from bndegree_fast.learning.pc import create_g_tester, run_pc  # Only PC needs scipy.

        with report_stage("testing independence"):
            tester = create_g_tester(problem.table, operations)
            pc_result = run_pc(tester, problem.constraints, settings.alpha)
        search, pdag = SearchResult(pc_result.graph), pc_result.pdag
        conflicts = [_decode_conflict(conflict, names) for conflict in pc_result.conflicts]
    else:
        seeds = np.random.SeedSequence(seed).spawn(settings.restart_count)
        search = learn_graph(
            problem.table,
            problem.constraints,
            scoring,
            settings.method,
            seeds,
            operations,
            executor,
        )
    assumptions = list_assumptions(table, constraints, problem)
    metadata = RunMetadata.from_table(table, seed, operations, assumptions=assumptions)
    total_score = score_graph(problem.table, search.graph, scoring)
    return LearnResult(
        total_score, conflicts, settings, constraints, metadata, table, problem, search, pdag
    )


def validate_settings(
    method: object, score: Score, pseudocount: object, alpha: object, restarts: object
) -> LearnSettings:
    """Validate the arguments of `learn` that select and configure its method."""
    settings = LearnSettings(
        validate_choice("method", method, get_args(Method)),
        score,
        validate_positive_number("pseudocount", pseudocount, allow_zero=True),
        validate_probability("alpha", alpha),
        validate_integer("restarts", restarts, minimum=1, maximum=MAX_RESTARTS),
    )
    if settings.restart_count > 1 and settings.method != "search":
        raise InputError(f"restarts={restarts} requires method='search', got {settings.method!r}")
    return settings


def _decode_conflict(conflict: CodedConflict, names: list[str]) -> Conflict:
    variables = [names[index] for index in conflict.variables]
    if len(variables) == 3:  # The ends of a triple are interchangeable.
        variables[:2] = sorted(variables[:2])
    return Conflict(conflict.kind, tuple(variables))
