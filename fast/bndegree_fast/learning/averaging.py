"""The posterior distribution over DAGs: exact for few variables, and sampled for many."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bndegree_fast.arrays import Codes, Floats
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.errors import TooLargeError
from bndegree_fast.learning.dag_sums import (
    MAX_VARIABLES,
    compute_arc_probabilities,
    compute_dag_sum,
    estimate_dag_sum_cost,
)
from bndegree_fast.learning.gibbs import iter_samples
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_stage
from bndegree_fast.scores.families import Score
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.constraints import CodedConstraints, build_arc_matrix
from bndegree_fast.search.enumeration import (
    check_enumeration_size,
    count_feasible_families,
    enumerate_candidates,
    estimate_enumeration_cost,
    sample_candidates,
)
from bndegree_fast.search.heuristic.search import search_graph

MAX_STANDARD_ERROR = 0.01
MAX_R_HAT = 1.05
SUBSAMPLED_PROBABILITY = 0.002
"""With many families, the sampler subsamples those of posterior probability below this."""
_SAMPLING_STEP = "sampling graphs"
# A family that scores this far below one with a subset of its parents is pruned or subsampled.
_EXACT_MARGIN, _SAMPLING_MARGIN = 60.0, 16.0
_MAX_FAMILIES_WITHOUT_SUBSAMPLING = 500_000
_MAX_SWEEP_COUNT = 64_000
# Sampling stops once convergence is projected to need this multiple of the remaining budget.
_FUTILITY_FACTOR = 4
_MAX_STORED_SAMPLES = 2000
_MAX_ENUMERATION_COST = 2e9
_CANDIDATE_PARENT_COUNTS = (40, 25, 16, 10, 6)


@dataclass(frozen=True, eq=False)
class ExactPosterior:
    """The posterior from a sum over all DAGs."""

    arc_probabilities: Floats
    """Indexed by parent and child."""
    candidates: Candidates
    log_total: float
    sum_cost: float
    """The operations that one sum over all DAGs took."""


@dataclass(frozen=True, eq=False)
class SampledPosterior:
    """The posterior from Gibbs sampling, with convergence diagnostics."""

    arc_probabilities: Floats
    candidates: Candidates
    samples: Codes
    """A thinned subsample of the selections."""
    sweep_count: int
    standard_error: float
    """The maximum over arcs, estimated from the variance between chains."""
    r_hat: float
    """The maximum over arcs of the split R̂ of Gelman and Rubin."""
    candidate_parent_count: int | None = None
    """The number of candidate parents per variable, if they were restricted."""
    is_subsampled: bool = False
    """Whether `SUBSAMPLED_PROBABILITY` was applied."""

    @property
    def is_converged(self) -> bool:
        """Whether both diagnostics are within their thresholds."""
        return self.standard_error <= MAX_STANDARD_ERROR and self.r_hat <= MAX_R_HAT


def estimate_exact_posterior_cost(table: PackedTable, constraints: CodedConstraints) -> float:
    """Bound the operations of `compute_exact_posterior`; infinite above its memory limit."""
    if table.variable_count > MAX_VARIABLES:
        return math.inf
    enumeration_cost = estimate_enumeration_cost(table, constraints)
    return enumeration_cost + estimate_dag_sum_cost(table.variable_count)


def compute_exact_posterior(
    table: PackedTable, constraints: CodedConstraints, score: Score, budget: Budget
) -> ExactPosterior:
    """Sum over all feasible DAGs, or raise `TooLargeError` if memory or `budget` is too small."""
    if (variable_count := table.variable_count) > MAX_VARIABLES:
        raise TooLargeError(
            f"method='exact' supports at most {MAX_VARIABLES} variables, got {variable_count}, "
            f"which needs arrays of 2^{variable_count - 1} entries; use method='sample'"
        )
    check_enumeration_size(constraints, "exact averaging", "use method='sample'")
    cost = estimate_exact_posterior_cost(table, constraints)
    if not budget.try_spend(cost, "exact averaging"):
        raise TooLargeError(
            f"budget must be >= {cost:.1e} for method='exact', got {budget.remaining:.1e}; "
            "increase it or use method='sample'"
        )
    with report_stage("summing over graphs"):
        candidates = enumerate_candidates(table, constraints, score, _EXACT_MARGIN)
        dag_sum = compute_dag_sum(candidates)
        probabilities = compute_arc_probabilities(dag_sum)
    return ExactPosterior(probabilities, candidates, dag_sum.log_total, dag_sum.operation_count)


def sample_posterior(
    table: PackedTable, constraints: CodedConstraints, score: Score, seed: int, budget: Budget
) -> SampledPosterior:
    """Double the Gibbs chains until they converge, or until `budget` cannot achieve that."""
    constraints, parent_count = _restrict_parents(table, constraints, score, seed, budget)
    budget.spent += estimate_enumeration_cost(table, constraints)
    is_subsampled = count_feasible_families(constraints) > _MAX_FAMILIES_WITHOUT_SUBSAMPLING
    margin = -math.log(SUBSAMPLED_PROBABILITY) if is_subsampled else _SAMPLING_MARGIN
    with report_stage("scoring parent sets"):
        candidates, is_undominated = sample_candidates(table, constraints, score, margin, seed)
    with report_stage(_SAMPLING_STEP):
        for samples, cost in iter_samples(candidates, is_undominated, seed, budget):
            posterior = _summarize_samples(candidates, samples)
            if posterior.is_converged or posterior.sweep_count >= _MAX_SWEEP_COUNT:
                break
            projected_cost = cost * (posterior.standard_error / MAX_STANDARD_ERROR) ** 2
            if projected_cost > _FUTILITY_FACTOR * budget.remaining:
                cost = max(cost, projected_cost)
            if not budget.try_spend(cost, _SAMPLING_STEP):
                break
    return replace(posterior, candidate_parent_count=parent_count, is_subsampled=is_subsampled)


def _restrict_parents(
    table: PackedTable, constraints: CodedConstraints, score: Score, seed: int, budget: Budget
) -> tuple[CodedConstraints, int | None]:
    """Restrict each variable to a number of candidate parents if enumeration is too expensive.

    The candidates are its Markov blanket in a high-scoring DAG, and then the best single parents.
    """
    max_cost = min(_MAX_ENUMERATION_COST, budget.remaining / 4)
    cost = estimate_enumeration_cost(table, constraints)
    if cost <= max_cost or constraints.free_parent_counts.max() <= 1:
        return constraints, None
    graph = search_graph(table, constraints, score, np.random.default_rng(seed), budget)
    singletons = enumerate_candidates(table, 1, score, margin=math.inf)
    pair_scores = np.zeros((table.variable_count, table.variable_count + 1))
    pair_scores[singletons.children, singletons.parents[:, 0]] = singletons.scores
    is_arc = build_arc_matrix(graph)
    is_spouse = is_arc.T.astype(np.float32) @ is_arc > 0
    keys = (pair_scores[:, :-1], is_spouse, is_arc.T, is_arc, constraints.is_optional)
    ranks = np.lexsort(keys)[:, ::-1].argsort(axis=1)
    for parent_count in _CANDIDATE_PARENT_COUNTS:
        is_optional = constraints.is_optional & ((ranks < parent_count) | is_arc)
        restricted = replace(constraints, is_optional=is_optional)
        if (cost := estimate_enumeration_cost(table, restricted)) <= max_cost:
            return restricted, parent_count
    if cost > budget.remaining:
        raise TooLargeError(
            f"scoring {parent_count} candidate parents per variable needs {cost:.1e} operations, "
            f"and {budget.remaining:.1e} of the budget remain; increase budget or lower d"
        )
    return restricted, parent_count


def _summarize_samples(candidates: Candidates, samples: Codes) -> SampledPosterior:
    """Discard the first fifth of each chain as burn-in, and split the remainder in halves."""
    chain_count, sweep_count, variable_count = samples.shape
    length = 2 * sweep_count // 5
    halves = samples[:, sweep_count - 2 * length :].reshape(2 * chain_count, length, variable_count)
    is_visited = np.zeros(len(candidates), dtype=np.bool_)
    is_visited[halves] = True
    visited = candidates[is_visited]
    # Only the arcs of visited families are counted. Padding maps to the last parent index.
    parent_indices = visited.parents % (variable_count + 1)
    arc_codes = parent_indices * np.int64(variable_count) + visited.children[:, None]
    arcs, arc_indices = np.unique(arc_codes, return_inverse=True)
    means = np.empty((2 * chain_count, len(arcs)))
    for index, half in enumerate(halves):
        counts = np.bincount(half.ravel(), minlength=len(candidates))[is_visited].repeat(
            arc_codes.shape[1]
        )
        means[index] = np.bincount(arc_indices.ravel(), counts / length, len(arcs))
    means, arcs = means[:, arcs < variable_count**2].clip(0, 1), arcs[arcs < variable_count**2]
    chain_means = means.reshape(chain_count, 2, -1).mean(axis=1)
    standard_error = chain_means.std(axis=0, ddof=1).max(initial=0) / math.sqrt(chain_count)
    # The floor keeps arcs of probability near 0 or 1 from inflating R̂.
    within_variances = np.maximum((means * (1 - means)).mean(axis=0), MAX_STANDARD_ERROR)
    r_hat = math.sqrt(1 + (means.var(axis=0, ddof=1) / within_variances).max(initial=0))
    probabilities = np.zeros((variable_count, variable_count))
    probabilities.flat[arcs] = means.mean(axis=0)
    selections = halves.reshape(-1, variable_count)
    thinned = selections[:: 1 + len(selections) // _MAX_STORED_SAMPLES].copy()
    return SampledPosterior(
        probabilities, candidates, thinned, sweep_count, float(standard_error), r_hat
    )
