"""The size of a misfit: a lower confidence bound on χ², and an estimate of what is explained."""

import math
from collections.abc import Mapping

from bndegree_fast.degree.alpha import allocate_misfit_alpha
from bndegree_fast.degree.components.likelihood import (
    compute_log_mixture_predictive,
    compute_log_network_predictive,
)
from bndegree_fast.degree.evidence import (
    LikelihoodEvidence,
    NodeEvidence,
    NotRun,
    Outcome,
    WitnessEvidence,
)
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.stats.tails import RELATIVE_TOLERANCE

_MAX_EXPONENT = 700.0
_MIN_LOG_DEPENDENCE = 10.0


def bound_renyi_divergence(log_p: float, row_count: int, delta: float) -> float:
    """Bound ln(1 + χ²(P, Q)) from below for every Q of a class, with confidence 1 − `delta`.

    `log_p` is the logarithm of a p-value for the class that reads `row_count` rows.
    Claim: `misfit-lower-bound`.
    """
    excess = 2 * math.log(delta) * (1 + RELATIVE_TOLERANCE) - log_p * (1 - RELATIVE_TOLERANCE)
    return max(excess / row_count, 0.0)


def bound_chi2_divergence(outcomes: Mapping[str, Outcome], alpha: float) -> float:
    """Return the best lower bound on χ² from the p-values in `outcomes`, at level 1 − `alpha`."""
    divergence = 0.0
    for outcome in outcomes.values():
        if isinstance(outcome, NotRun) and outcome.misfit_evidence:
            outcome = outcome.misfit_evidence
        match outcome:
            case LikelihoodEvidence():
                source, row_count = "likelihood", outcome.test_row_count
            case WitnessEvidence(is_full_set=False):
                source, row_count = "selected witness", outcome.row_count
            case WitnessEvidence() | NodeEvidence():
                source, row_count = "non-pilot sample", outcome.row_count
            case _:
                continue
        delta = allocate_misfit_alpha(alpha, source)
        divergence = max(divergence, bound_renyi_divergence(outcome.log_p, row_count, delta))
    return math.expm1(min(divergence, _MAX_EXPONENT))


def estimate_explained_fraction(split: SampleSplit, graph: Graph) -> float | None:
    """Estimate the fraction of the predictable dependence that `graph` explains.

    Dependence is the increase in the test sample's predictive log-likelihood over the empty graph.
    Returns None if the best predictor finds almost none.
    """
    baseline = split.memoize(compute_log_network_predictive, ((),) * len(graph))
    explained = split.memoize(compute_log_network_predictive, graph) - baseline
    total = max(split.memoize(compute_log_mixture_predictive) - baseline, explained)
    return max(explained / total, 0.0) if total > _MIN_LOG_DEPENDENCE else None
