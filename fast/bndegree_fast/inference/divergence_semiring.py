"""A semiring that carries a divergence through variable elimination without cancellation.

An element summarizes two measures P and Q on a set of cells in four channels: ln P and ln Q of the
set, ln(P/Q) to full relative accuracy, and the conditional divergence (that of the normalized
measures) in its additive Rényi form. Under a product all four channels add. Under a union, the
chain rule gives the divergence as a sum of non-negative terms. The last two channels are
undefined where P or Q is 0.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Floats
from bndegree_fast.inference.factors import Factor, build_cpt_factors, log_sum_exp
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.network import CodedNetwork

_KL_SERIES_RADIUS = 0.01
_KL_SERIES_COEFFICIENTS = (1 / 840, 1 / 144, 1 / 30, 1 / 8, 1 / 3, 1 / 2, 0, 0)


def build_elements(p: NDArray[Any], q: NDArray[Any]) -> Floats:
    """Return the four channels of single cells with probabilities `p` and `q`."""
    elements = np.zeros((4, *np.broadcast(p, q).shape))
    with np.errstate(all="ignore"):
        elements[0], elements[1] = np.log(p), np.log(q)
        log_ratio = elements[0] - elements[1]
        log_ratio = np.where(np.abs(log_ratio) < 0.5, np.log1p((p - q) / q), log_ratio)
    np.copyto(elements[2], log_ratio, where=np.isfinite(log_ratio))
    return elements


def build_semiring_factors(
    p: CodedNetwork, q: CodedNetwork, support: SupportMask | None = None
) -> list[Factor]:
    """Return four-channel factors whose product is the pair (`p`, `q`), restricted to `support`.

    The two CPTs of a variable share one factor if one scope contains the other. Their ratio then
    keeps full relative accuracy near 1.
    """
    factors, one = [], np.ones(1)

    def add_factor(scope: tuple[int, ...], p_values: Floats, q_values: Floats) -> None:
        factors.append(Factor(scope, build_elements(p_values, q_values)[:, 0]))

    p_factors, q_factors = build_cpt_factors(p.graph, p.cpts), build_cpt_factors(q.graph, q.cpts)
    for p_factor, q_factor in zip(p_factors, q_factors, strict=True):
        scope = max(p_factor.scope, q_factor.scope, key=len)
        if {*p_factor.scope, *q_factor.scope} == set(scope):
            add_factor(scope, p_factor.align_axes(scope), q_factor.align_axes(scope))
        else:
            add_factor(p_factor.scope, p_factor.values, one)
            add_factor(q_factor.scope, one, q_factor.values)
    for scope, log_indicator in support.build_log_indicators() if support else ():
        add_factor(scope, np.exp(log_indicator), np.exp(log_indicator))
    return factors


def _compute_log_chi2(log_p: Floats, log_q: Floats, log_ratio: Floats, conditional: Floats) -> Any:
    """Return ln((P − Q)²/Q + P²/Q·χ²), where `conditional` is ln(1 + χ²)."""
    log_scale = np.maximum(log_p, log_q) + np.maximum(log_ratio, 0)
    between = log_scale + 2 * np.log(-np.expm1(-np.abs(log_ratio)))
    within = log_p + log_ratio + conditional + np.log(-np.expm1(-conditional))
    return np.logaddexp(between, np.where(np.isinf(log_ratio), -np.inf, within))


def _compute_log_kl(log_p: Floats, log_q: Floats, log_ratio: Floats, conditional: Floats) -> Any:
    """Return ln(P ln(P/Q) − P + Q + P·KL), where `conditional` is KL."""
    offset = np.expm1(-np.abs(log_ratio))
    scale = np.exp(np.minimum(log_ratio, 0))
    below_one = np.maximum(log_ratio, -1e300) * scale - offset
    between = np.where(log_ratio > 0, log_ratio + offset, below_one)
    series = np.polyval(_KL_SERIES_COEFFICIENTS, log_ratio) * np.exp(-np.maximum(log_ratio, 0))
    between = np.where(np.abs(log_ratio) < _KL_SERIES_RADIUS, series, between)
    within = np.where(np.isinf(conditional), np.inf, scale * conditional)
    return np.maximum(log_p, log_q) + np.log(between + within)


def _compute_log_hellinger(
    log_p: Floats, log_q: Floats, log_ratio: Floats, conditional: Floats
) -> Any:
    """Return ln(½(√P − √Q)² + √(PQ)·H²), where `conditional` is −ln(1 − H²)."""
    offset = np.expm1(-np.abs(log_ratio) / 2)
    scaled = offset * offset / 2 - (1 + offset) * np.expm1(-conditional)
    return np.maximum(log_p, log_q) + np.log(scaled)


def _compute_log_tv(log_p: Floats, log_q: Floats, log_ratio: Floats, conditional: Floats) -> Any:
    """Return ln(½|P − Q|). It is valid for single cells only."""
    return np.maximum(log_p, log_q) + np.log(-np.expm1(-np.abs(log_ratio)) / 2)


class DivergenceSemiring(NamedTuple):
    """The operations of one divergence.

    `to_additive_form` maps the logarithm of the divergence to the fourth channel. It is None for
    total variation, which has no chain rule.
    """

    formula: Callable[[Floats, Floats, Floats, Floats], Any]
    to_additive_form: Callable[[Floats], Any] | None
    maximum: float = np.inf

    def compute_log_terms(self, elements: Floats) -> Floats:
        """Return the logarithm of each element's contribution to the divergence."""
        log_p, log_q, log_ratio, conditional = elements
        with np.errstate(all="ignore"):
            if np.isfinite(elements[:2]).all():
                return np.asarray(self.formula(log_p, log_q, log_ratio, conditional))
            is_p_zero, is_q_zero = np.isinf(elements[:2])
            log_ratio = np.where(is_p_zero, -np.inf, np.where(is_q_zero, np.inf, log_ratio))
            conditional = np.where(is_p_zero | is_q_zero, 0, conditional)
            log_terms = self.formula(log_p, log_q, log_ratio, conditional)
        return np.where(is_p_zero & is_q_zero, -np.inf, log_terms)

    def sum_elements(self, elements: Floats) -> Floats:
        """Return the elements of the unions of the sets along axis 1."""
        assert self.to_additive_form is not None
        unions, normalized = np.empty((4, elements.shape[2])), elements.copy()
        unions[:2] = log_sum_exp(elements[:2])
        log_totals = np.where(np.isinf(unions[:2]), 0, unions[:2])
        normalized[:2] -= log_totals[:, None]
        with np.errstate(all="ignore"):
            # ln P − ln Q has an absolute rounding error, which the residual Σ (p − q) corrects.
            approximate = log_totals[0] - log_totals[1]
            (p, q), offsets = np.exp(normalized[:2]), elements[2] - approximate
            is_close = (np.abs(offsets) < 1) & (p > 0) & (q > 0)
            residual = np.where(is_close, q * np.expm1(offsets), p - q).sum(axis=0)
            log_ratio = approximate + np.log1p(residual)
            unions[2] = np.where(np.isinf(unions[:2]).any(axis=0), 0, log_ratio)
            normalized[2] -= unions[2]
            log_divergence = log_sum_exp(self.compute_log_terms(normalized), axis=0)
            unions[3] = self.to_additive_form(log_divergence)
        return unions


SEMIRINGS = {
    "hellinger": DivergenceSemiring(
        _compute_log_hellinger, lambda log: -np.log1p(-np.exp(np.minimum(log, 0))), 1.0
    ),
    "kl": DivergenceSemiring(_compute_log_kl, np.exp),
    "chi2": DivergenceSemiring(_compute_log_chi2, lambda log: np.logaddexp(0, log)),
    "tv": DivergenceSemiring(_compute_log_tv, None, 1.0),
}
"""The key `hellinger` stands for the squared distance."""
