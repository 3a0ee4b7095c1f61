"""Section 5.1: the test in total variation."""

from fractions import Fraction
from types import SimpleNamespace

import bndegree_reference as exact
from bndegree_proofs.claim import Claim
from bndegree_proofs.claims.common import get_paper_constants
from bndegree_proofs.claims.identity import (
    TESTER_DEPENDENCIES,
    build_bernoulli_network,
    build_reference_constants,
    compute_acceptance,
    compute_tester_failure,
    get_bit_parameters,
)
from bndegree_proofs.claims.networks import NETWORK_PARAMETERS
from bndegree_proofs.claims.recurrence import define_step_sides
from bndegree_proofs.comparison import Expression
from bndegree_reference.paper.learner import select_hypothesis
from bndegree_reference.paper.testers import build_tester


def _compute_tv_tester_sides(
    p: int, q: int, epsilon: Fraction, constants: SimpleNamespace
) -> Expression:
    truth, hypothesis = build_bernoulli_network(p), build_bernoulli_network(q)
    if p != q and exact.total_variation(truth, hypothesis) < epsilon:
        return []
    values = build_reference_constants(constants)
    plan = exact.plan_samples([2], 2, epsilon, "tv", values)
    support = exact.support(hypothesis, 2 * plan.threshold)
    tester = build_tester(select_hypothesis(hypothesis, support, plan), values)
    acceptance = compute_acceptance(tester, truth)
    return 1 - acceptance if p == q else acceptance, compute_tester_failure(values)


CLAIMS = [
    Claim(
        "kept-row-recurrence",
        "For the unshifted Q, the recurrence needs no term for the omitted mass: if each row of A "
        "has χ² ≤ β/P(a), then χ_k ≤ (1 + β/τ)·χ_(k−1) + {factor*}W·β.",
        location="This library's sharper form of equation 4.12, for Section 5.1",
        parameters=NETWORK_PARAMETERS,
        constants={"factor": 1},
        sides=define_step_sides(
            lambda step, factor: (
                step.after,
                step.before + step.growth + factor * step.family_size * step.beta,
            )
        ),
        cost=2,
        wrong={"factor": "2/5"},
    ),
    Claim(
        "tv-tester",
        "In total variation no mass is shifted. The tester sums over S̃, and also rejects if too "
        "many samples lie outside it. On at least two cells it errs with probability at most 3/10, "
        "and with its learning stages at most {failure}. (The search takes one bit.)",
        location="This library's form of the tester of Section 5.1",
        parameters=get_bit_parameters("3/4"),
        constants=get_paper_constants(),
        sides=_compute_tv_tester_sides,
        size=lambda epsilon, test_factor, tv_accuracy: test_factor / (tv_accuracy * epsilon**2),
        cost=8,
        wrong={"test_factor": "1/50"},
        depends=(
            *TESTER_DEPENDENCIES,
            *("lemma-4.2", "eq-4.4", "eq-4.6", "kept-row-recurrence", "compound-growth"),
        ),
    ),
]
