"""The split likelihood ratio test. See `split-likelihood`.

For any predictive distribution R that the training sample determines, E = R(B) / exp L(B) has mean
at most 1 on the test sample B.
"""

import math

import numpy as np
from scipy.special import gammaln

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.data.counting import bound_rounding_error
from bndegree_fast.degree.evidence import LikelihoodEvidence, NoEvidence, Outcome, Thresholds
from bndegree_fast.degree.hypotheses import Hypothesis
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.threads import map_chunks
from bndegree_fast.scores.families import LOG_LIKELIHOOD, Score, score_graph
from bndegree_fast.stats.tails import RELATIVE_TOLERANCE

_BOUND_BUDGET_FRACTION = 0.25
_RELATIVE_GAP = 0.05
_CONCENTRATIONS = np.geomspace(1, 4**19, 20)


def run_likelihood_test(
    split: SampleSplit, hypothesis: Hypothesis, thresholds: Thresholds, budget: Budget
) -> Outcome:
    """Test whether R predicts the test sample better than any network of the class fits it."""
    table, log_predictive = split.test_sample_in_support.table, compute_log_predictive(split)
    # The likelihood of one network bounds E from above, which avoids L when the class fits.
    log_likelihood = score_graph(table, hypothesis.learn_graph(split), LOG_LIKELIHOOD)
    if log_likelihood - log_predictive > thresholds.log_futility_threshold:
        return NoEvidence()
    # The bound on χ² is proportional to ln E, so tightening continues far past a rejection.
    target_bound = min(
        log_predictive + thresholds.log_early_stop_threshold,
        log_likelihood + _RELATIVE_GAP * (log_predictive - log_likelihood),
    )
    bound_budget = budget.allocate(_BOUND_BUDGET_FRACTION)
    bound = hypothesis.bound_likelihood(table, bound_budget, target_bound)
    row_count = split.test_sample.row_count
    return LikelihoodEvidence(bound.value - log_predictive, row_count, bound.method)


def compute_log_predictive(split: SampleSplit) -> float:
    """Return ln R of the test sample, rounded down, with all rows outside S as one outcome."""
    row_count = split.test_sample.row_count
    outside_count = row_count - split.test_sample_in_support.row_count
    log_outside = compute_log_outside_predictive(outside_count, row_count)
    return split.memoize(compute_log_mixture_predictive) + log_outside


def compute_log_mixture_predictive(split: SampleSplit) -> float:
    """Return ln R of the test rows in S, rounded down.

    R mixes the unconstrained network, updated after each row, with Pólya urns centered on it.
    """
    test_sample, graph = split.test_sample_in_support, split.graphs.get_unconstrained_graph()
    model = split.fit_model(graph)
    urns = compute_log_polya_predictive(
        model.log_probabilities, split.train_sample.counts, test_sample.counts, _CONCENTRATIONS
    )
    log_network_predictive = split.memoize(compute_log_network_predictive, graph)
    log_sum = np.logaddexp(log_network_predictive, _compute_log_mean(urns))
    cell_count = sum(cpt.size for cpt in model.network.cpts)
    rounding_error = 4 * bound_rounding_error(
        split.sample_in_support.row_count + cell_count, cell_count + 8 * split.variable_count
    )
    return float(log_sum - math.log(2) - rounding_error)


def compute_log_network_predictive(split: SampleSplit, graph: Graph) -> float:
    """Return ln of the posterior predictive of the test rows in S, averaged over K2 and BDeu."""
    full_table, train_table = split.sample_in_support.table, split.train_sample.table
    log_predictives = [
        score_graph(full_table, graph, prior) - score_graph(train_table, graph, prior)
        for prior in (Score("k2"), Score("bdeu"))
    ]
    return _compute_log_mean(np.array(log_predictives))


def compute_log_polya_predictive(
    log_base: Floats, train_counts: Ints, test_counts: Ints, concentrations: Floats
) -> Floats:
    """Return ln of the probability of one ordering of `test_counts` under each Pólya urn.

    The Dirichlet parameter of x is κ·exp(`log_base`) + `train_counts`, for each κ in
    `concentrations`. The results are rounded down.
    """
    is_singleton = (test_counts == 1) & (train_counts == 0)
    singleton_count, singleton_sum = np.count_nonzero(is_singleton), log_base[is_singleton].sum()
    is_repeated = (test_counts > 0) & ~is_singleton
    log_base, counts = log_base[is_repeated], test_counts[is_repeated]
    with np.errstate(divide="ignore"):
        log_train_counts = np.log(train_counts[is_repeated])
    is_multiple, train_total, test_total = counts > 1, train_counts.sum(), test_counts.sum()

    def evaluate_urn(concentration: float) -> float:
        # The first draw stays on the logarithmic scale, because Q(x) can underflow.
        log_parameters = np.logaddexp(math.log(concentration) + log_base, log_train_counts)
        parameters = np.exp(log_parameters[is_multiple])
        log_numerator = log_parameters.sum()
        log_numerator += np.sum(gammaln(parameters + counts[is_multiple]) - gammaln(parameters + 1))
        log_numerator += singleton_count * math.log(concentration) + singleton_sum
        largest_term = gammaln(concentration + train_total + test_total)
        log_denominator = largest_term - gammaln(concentration + train_total)
        rounding_error = 1e-14 * (abs(largest_term) + abs(log_numerator) + 1)
        return float(log_numerator - log_denominator - rounding_error)

    return np.array(map_chunks(evaluate_urn, concentrations.tolist()))


def compute_log_outside_predictive(outside_count: int, row_count: int) -> float:
    """Return ln of the probability that exactly `outside_count` given rows fall outside S.

    The prior on the rate has mass ½ at 0, and is otherwise uniform.
    """
    log_beta = math.lgamma(outside_count + 1) + math.lgamma(row_count - outside_count + 1)
    log_beta -= math.lgamma(row_count + 2)
    log_probability = np.logaddexp(log_beta, 0 if outside_count == 0 else -np.inf) - math.log(2)
    return float(log_probability) - RELATIVE_TOLERANCE * math.lgamma(row_count + 3)


def _compute_log_mean(logarithms: Floats) -> float:
    return float(np.logaddexp.reduce(logarithms)) - math.log(len(logarithms))
