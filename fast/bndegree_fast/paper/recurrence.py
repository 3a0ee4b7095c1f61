"""Section 4.5: the recurrence of Lemma 4.1, term by term."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np

from bndegree_fast.arrays import Bools, Floats
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.inference.divergence_semiring import SEMIRINGS, build_elements
from bndegree_fast.inference.elimination import Elimination, iter_cell_blocks
from bndegree_fast.inference.estimates import Estimate
from bndegree_fast.inference.factors import Factor, build_log_factors, extract_subnetwork
from bndegree_fast.inference.marginals import compute_family_masses
from bndegree_fast.inference.ordering import compute_sweep_cliques
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.network import CodedNetwork, count_families
from bndegree_fast.paper.estimator import compute_chi2_terms, count_outcomes, enumerate_outcomes
from bndegree_fast.paper.learner import fit_add_k_network
from bndegree_fast.paper.oracles import NetworkOracle
from bndegree_fast.paper.plans import compute_max_family_size
from bndegree_fast.paper.supports import TIE_TOLERANCE, find_heavy_families
from bndegree_fast.runtime.progress import report_progress

DEFAULT_TRIAL_COUNT = 1000
_MAX_ENUMERATED_CELLS, _MAX_ENUMERATED_OUTCOMES = 1000, 10_000
_BATCH_CELL_COUNT = 1 << 22
_CHI2 = SEMIRINGS["chi2"]
# Exceeds the rounding error of a χ² that is 0 in exact arithmetic.
_ABSOLUTE_TOLERANCE = 1e-28

type Terms = tuple[float, ...]


@dataclass(frozen=True)
class RecurrenceTerms:
    """The terms of the repaired Lemma 4.1, with one entry for each k = 1, …, n.

    With W = 2^(d+1), equation 4.11 (`split`) and Lemmas 4.4 and 4.3 (`bound`) give

        χ_k ≤ χ_(k−1) + row_term + mass_term ≤ χ_(k−1) + (β/τ·χ_(k−1) + W·β) + 2·W·τ.
    """

    beta: float
    chi2: Terms
    p_mass: Terms
    q_mass: Terms
    row_term: Terms
    mass_term: Terms
    row_bound: Terms
    mass_bound: Terms
    split: Terms
    bound: Terms

    @property
    def split_slack(self) -> Terms:
        """`split` − `chi2`."""
        return _subtract_terms(self.split, self.chi2)

    @property
    def row_slack(self) -> Terms:
        """`row_bound` − `row_term`."""
        return _subtract_terms(self.row_bound, self.row_term)

    @property
    def mass_slack(self) -> Terms:
        """`mass_bound` − `mass_term`."""
        return _subtract_terms(self.mass_bound, self.mass_term)

    @property
    def slack(self) -> Terms:
        """`bound` − `chi2`."""
        return _subtract_terms(self.bound, self.chi2)

    @property
    def holds(self) -> bool:
        """Whether equation 4.12 holds for every k."""
        return all(map(_is_within_bound, self.chi2, self.bound, strict=True))


def _subtract_terms(left: Terms, right: Terms) -> Terms:
    return tuple(a - b for a, b in zip(left, right, strict=True))


def _is_within_bound(chi2: Any, bound: Any) -> Any:
    return chi2 <= bound * (1 + TIE_TOLERANCE) + _ABSOLUTE_TOLERANCE


def _sum_batched_elements(elements: Floats) -> Floats:
    """Sum out axis 1, where each of the four channels is repeated for a batch of hypotheses."""
    by_hypothesis = elements.reshape(4, -1, *elements.shape[1:]).swapaxes(1, 2)
    unions = _CHI2.sum_elements(by_hypothesis.reshape(4, elements.shape[1], -1))
    return unions.reshape(len(elements), -1)


def _extract_chi2(elements: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(_CHI2.compute_log_terms(elements.reshape(4, -1)))


class _RecurrenceEvaluator:
    """The quantities that depend only on P and τ. Variables are reindexed topologically."""

    def __init__(self, p: CodedNetwork, threshold: float, support: SupportMask | None) -> None:
        order = p.order
        self.p = p = extract_subnetwork(p, order)
        self.threshold, self.arities = threshold, p.arities.tolist()
        scopes = (factor.scope for factor in build_log_factors(p))
        cliques = compute_sweep_cliques(scopes, self.arities)
        self.order = [clique[0] for clique in cliques]
        self.cell_count = 1 + sum(math.prod(self.arities[v] for v in clique) for clique in cliques)
        self.masses = compute_family_masses(p, p.graph)
        heavy = find_heavy_families(self.masses, p.graph, threshold).families
        self.flags = tuple(support.families[v] for v in order) if support else heavy
        self.family_size = compute_max_family_size(p.graph, self.arities)
        self.mass_bound = 2 * self.family_size * threshold

    def extend_prefix(
        self, prefix: Elimination, child: int, p: Floats, q: Floats, flags: Bools
    ) -> Floats:
        """Return the element of S_(k−1), extended by the CPTs `p` and `q` to the `flags` of X_k."""
        family, elements = (*self.p.graph[child], child), build_elements(p * flags, q * flags)
        prefix.set_factor(child, Factor.from_cpt(family, self.arities, elements))
        return prefix.compute_total()

    def compute_min_beta(self, q: CodedNetwork) -> float:
        """Return the smallest β for which equation 4.6, χ²(row a) ≤ β/P(a), holds on A."""
        errors = [0.0]
        for child, masses in enumerate(self.masses):
            is_heavy = self.flags[child].any(axis=1) & masses.any(axis=1)
            chi2 = compute_chi2_terms(self.p.cpts[child], q.cpts[child]).sum(axis=1)
            errors.extend((masses.sum(axis=1)[is_heavy] * chi2[is_heavy]).tolist())
        return max(errors)

    def compute_row_bound(self, previous_chi2: Any, beta: float) -> Any:
        """Return β/τ·χ_(k−1) + W·β, with 0·∞ = 0."""
        growth = beta / self.threshold if self.threshold else beta and math.inf
        with np.errstate(invalid="ignore", over="ignore"):
            product = np.where((previous_chi2 > 0) & (growth > 0), growth * previous_chi2, 0)
        return product + self.family_size * beta

    def compute_row_term(self, prefix: Elimination, child: int, q: Floats) -> float:
        """Return Σ over a in A and g in C(a) of P²/Q·(−1 + Σ over b in B(a) of P(b|a)²/Q(b|a))."""
        p, flags = self.p.cpts[child], self.flags[child]
        excess = np.where(flags, compute_chi2_terms(p, q), q - 2 * p).sum(axis=1)
        excess, term = np.where(flags.any(axis=1), excess, 0), 0.0
        for sign in set(np.sign(excess).tolist()) - {0}:
            # One cell of each row gets P²/Q = |excess|, as P = Q = |excess| or as P = 1 and Q = 0.
            cells = (np.sign(excess) == sign)[:, None] & (np.arange(p.shape[1]) == 0)
            magnitude, is_infinite = np.abs(excess)[:, None], np.isinf(excess)[:, None]
            cpts = np.where(is_infinite, 1, magnitude), np.where(is_infinite, 0, magnitude)
            log_p, log_q, log_ratio, conditional = self.extend_prefix(prefix, child, *cpts, cells)
            if log_p > -math.inf:
                log_moment = log_p + log_ratio + conditional if log_q > -math.inf else math.inf
                with np.errstate(over="ignore"):
                    term += sign * np.exp(log_moment)
        return float(term)

    def compute_mass_term(self, prefix: Elimination, child: int, q: Floats) -> float:
        """Return 2P − Q of the cells that step k excludes."""
        if self.flags[child].all():
            return 0.0
        excluded = self.extend_prefix(prefix, child, self.p.cpts[child], q, ~self.flags[child])
        return 2 * math.exp(excluded[0]) - math.exp(excluded[1])

    def iter_steps(self, q: CodedNetwork, beta: float) -> Iterator[Terms]:
        """Yield the fields of `RecurrenceTerms` for each k."""
        prefix, chi2 = Elimination(self.order, _sum_batched_elements), 0.0
        for child in self.p.order:
            cpt = q.cpts[child]
            row_term = math.nan if chi2 == math.inf else self.compute_row_term(prefix, child, cpt)
            mass_term = self.compute_mass_term(prefix, child, cpt)
            row_bound = float(self.compute_row_bound(chi2, beta))
            element = self.extend_prefix(prefix, child, self.p.cpts[child], cpt, self.flags[child])
            split, bound = chi2 + row_term + mass_term, chi2 + row_bound + self.mass_bound
            chi2, masses = _extract_chi2(element).item(), np.exp(element[:2]).tolist()
            yield chi2, *masses, row_term, mass_term, row_bound, self.mass_bound, split, bound

    def iter_verdicts(self, hypotheses: Iterator[CodedNetwork], beta: float) -> Iterator[bool]:
        """Yield whether the recurrence holds for each of `hypotheses`, evaluated in batches."""
        for batch in batched(hypotheses, _BATCH_CELL_COUNT // self.cell_count + 1, strict=False):
            prefix, chi2 = Elimination(self.order, _sum_batched_elements), np.zeros(len(batch))
            verdicts = np.ones(len(batch), dtype=np.bool_)
            for child, cpt in enumerate(self.p.cpts):
                bound = chi2 + self.compute_row_bound(chi2, beta) + self.mass_bound
                q_cpts = np.array([q.cpts[child] for q in batch])
                elements = self.extend_prefix(prefix, child, cpt, q_cpts, self.flags[child])
                chi2 = _extract_chi2(elements)
                verdicts &= _is_within_bound(chi2, bound)
            yield from verdicts.tolist()


def compute_recurrence(
    p: CodedNetwork,
    q: CodedNetwork,
    threshold: float,
    beta: float | None = None,
    support: SupportMask | None = None,
) -> RecurrenceTerms:
    """Return every term for `q` on the graph of `p`. The default `beta` is the smallest valid."""
    evaluator, q = _RecurrenceEvaluator(p, threshold, support), extract_subnetwork(q, p.order)
    row_error = evaluator.compute_min_beta(q) if beta is None else beta
    return RecurrenceTerms(row_error, *zip(*evaluator.iter_steps(q, row_error), strict=True))


def estimate_recurrence_probability(
    p: CodedNetwork,
    threshold: float,
    sample_size: int,
    k: float,
    beta: float | None,
    generator: np.random.Generator,
    trial_count: int = DEFAULT_TRIAL_COUNT,
    alpha: float = 0.05,
) -> Estimate:
    """Return the probability that Algorithm 2's Q, from `sample_size` rows, satisfies every step.

    The default `beta` is τ/n, which gives the lemma's factor 1 + 1/n.
    """
    evaluator = _RecurrenceEvaluator(p, threshold, None)
    p, arities = evaluator.p, evaluator.arities
    row_error = threshold / len(arities) if beta is None else beta

    def iter_verdicts(samples: Iterator[list[Floats]]) -> Iterator[bool]:
        hypotheses = (fit_add_k_network(counts, p.graph, k) for counts in samples)
        return evaluator.iter_verdicts(hypotheses, row_error)

    if math.prod(arities) <= _MAX_ENUMERATED_CELLS:
        joint = np.exp(np.hstack(list(iter_cell_blocks(build_log_factors(p), arities)))[0])
        if count_outcomes(joint, sample_size) <= _MAX_ENUMERATED_OUTCOMES:
            cells = pack_codes(np.array(list(np.ndindex(*arities))), arities)
            outcomes, log_probabilities = enumerate_outcomes(joint, sample_size)
            samples = (count_families(cells.with_weights(counts), p.graph) for counts in outcomes)
            probability = np.average([*iter_verdicts(samples)], weights=np.exp(log_probabilities))
            return Estimate.from_exact_value(float(probability))
    oracle, success_count = NetworkOracle(p, generator), 0
    oracle.validate_sizes(sample_size)
    counter = oracle.create_counter(p.graph, sample_size * trial_count)
    for trial, holds in enumerate(iter_verdicts(counter(sample_size) for _ in range(trial_count))):
        report_progress(trial / trial_count)
        success_count += holds
    return Estimate.from_proportion(success_count, trial_count, alpha)
