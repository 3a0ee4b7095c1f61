"""Section 4.5: the recurrence for χ_k = χ²(P, Q, S_k)."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import bndegree_reference as exact
from bndegree_proofs.claim import MAX_OUTCOME_COUNT, Claim, Counterexample
from bndegree_proofs.claims.common import (
    HALF,
    Counts,
    Masses,
    create_subset_parameter,
    sum_products,
)
from bndegree_proofs.claims.networks import (
    NETWORK_PARAMETERS,
    RARE_MASS,
    build_skewed_pair,
    get_family_size,
)
from bndegree_proofs.claims.rows import sum_squared_ratios
from bndegree_proofs.comparison import Expression
from bndegree_proofs.network_parameter import build_binary_network
from bndegree_proofs.parameters import Distribution
from bndegree_reference import Network


class RecurrenceStep(NamedTuple):
    """The terms of the step from χ_(k−1), `before`, to χ_k, `after`."""

    before: Any
    after: Any
    row_term: Any
    mass_term: Any
    beta: Any
    threshold: Fraction
    family_size: int

    @property
    def growth(self) -> Any:
        """(β/τ)·χ_(k−1)."""
        return self.beta / self.threshold * self.before


def define_step_sides(
    compute_pair: Callable[[RecurrenceStep, Fraction], Expression],
) -> Callable[..., Expression]:
    """Return the `sides` of a claim that asserts `compute_pair`(step, factor) for every k."""

    def compute_sides(p: Network, q: Network, threshold: Fraction, factor: Fraction) -> Expression:
        result = exact.recurrence(p, q, threshold)
        terms = zip((0, *result.chi2), result.chi2, result.row_term, result.mass_term, strict=False)
        shared = (result.beta, threshold, get_family_size(p))
        return [compute_pair(RecurrenceStep(*step, *shared), factor) for step in terms]

    return compute_sides


def _compute_expansion_sides(p: Masses, q: Masses, kept: Counts, two: Fraction) -> Expression:
    cells = {x for x, is_kept in enumerate(kept) if is_kept}
    expansion = sum_squared_ratios(p, q, kept) - two * sum_products(p, kept) + sum_products(q, kept)
    return exact.restricted_chi2(p, q, cells), expansion


def _evaluate_printed_split() -> Expression:
    result = exact.recurrence(*build_skewed_pair(), RARE_MASS, printed=True)
    return result.chi2[-1], result.split[-1]


def _build_mass_term_instance(parent_count: int) -> dict[str, object]:
    """Put all cells but one just below τ = 1/W, and nearly all of Q on the remaining cell."""
    graph = (*[()] * parent_count, tuple(range(parent_count)))
    row_count, offset = 2**parent_count, Fraction(1, 10**6)
    # The parents are almost uniform, and a CPT row that favours 0 lifts only the first cell.
    parents = [HALF] * parent_count
    rows = [HALF - 2 * row_count * offset, *[HALF] * (row_count - 1)]
    p = build_binary_network(graph, parents + rows)
    q = build_binary_network(graph, [offset] * (parent_count + row_count))
    return {"p": p, "q": q, "threshold": Fraction(1, 2 * row_count) + offset}


CLAIMS = [
    Claim(
        "chi2-expansion",
        "χ²(P, Q, S) = Σ P²/Q − {two*}P(S) + Q(S), where the sum is over S.",
        location="Section 4.5, first display",
        printed_statement="χ²(P, Q, S) = Σ P²/Q − 2·P(S) + Q(S).",
        parameters={
            "p": Distribution(),
            "q": Distribution(like="p", positive=True),
            "kept": create_subset_parameter("p"),
        },
        constants={"two": 2},
        sides=_compute_expansion_sides,
        is_equation=True,
        wrong={"two": -2},
    ),
    Claim(
        "eq-4.11",
        "χ_k ≤ χ_(k−1) + (row term) + {factor*}(mass term), where A holds every row with a value "
        "in the support.",
        location="Equation 4.11",
        printed_statement="χ_k = χ_(k−1) + (row term) + (mass term), where A holds the rows with "
        "P(a) ≥ 2τ.",
        printed="false",
        severity="substantive",
        finding="It is no identity. The sum over A omits the cells of S_k whose row has mass below "
        "2τ, and those of S_(k−1) with no extension in S_k. Widen A, and replace the last = by ≤.",
        counterexample=Counterexample(
            "X1 → X2, P(X1 = 1) = τ = 1/32, X2 = 1 whenever X1 = 1 and fair otherwise, and Q = P "
            "except for Q(1 | 1) = 1/4: the first line and the last.",
            _evaluate_printed_split,
        ),
        parameters=NETWORK_PARAMETERS,
        constants={"factor": 1},
        sides=define_step_sides(
            lambda step, factor: (step.after, step.before + step.row_term + factor * step.mass_term)
        ),
        cost=2,
        wrong={"factor": "1/2"},
        depends=("chi2-expansion",),
    ),
    Claim(
        "lemma-4.3",
        "The mass term, by which 2P(S_k) − Q(S_k) decreases in one step, is at most "
        "{factor*}Wτ = {factor*}cε²/n.",
        location="Lemma 4.3",
        printed_statement="The mass term is at most 2cε²/n.",
        parameters=NETWORK_PARAMETERS,
        constants={"factor": 2},
        sides=define_step_sides(
            lambda step, factor: (step.mass_term, factor * step.family_size * step.threshold)
        ),
        size=lambda p: min(5 * len(p.joint) ** 2, MAX_OUTCOME_COUNT),
        cost=2,
        hard=(_build_mass_term_instance(2), _build_mass_term_instance(6)),
        wrong={"factor": "3/4"},
    ),
    Claim(
        "lemma-4.4",
        "If each row of A has χ² ≤ β/P(a), the row term is at most (β/τ)·χ_(k−1) + {factor*}W·β.",
        location="Lemma 4.4; equations 4.13, 4.14 and 4.15",
        printed_statement="The row term is at most (β/(2τ))·χ_(k−1) + W·β, for "
        "β = 2c′·ln(2^d·n)/m.",
        printed="typo",
        severity="notation",
        finding="4c should be 4c′, S_k in 4.15 should be S_(k−1), and log(2^(d+1)·n) turns into "
        "log(2^d·n). The wider A of equation 4.11 doubles the first term.",
        parameters=NETWORK_PARAMETERS,
        constants={"factor": 1},
        sides=define_step_sides(
            lambda step, factor: (
                step.row_term,
                step.growth + factor * step.family_size * step.beta,
            )
        ),
        cost=2,
        wrong={"factor": "2/5"},
        depends=("eq-4.7", "parent-mass"),
    ),
    Claim(
        "eq-4.12",
        "If each row of A has χ² ≤ β/P(a), then χ_k ≤ (1 + β/τ)·χ_(k−1) + {factor*}(W·β + 2cε²/n).",
        location="Equation 4.12",
        printed_statement="χ_k ≤ (1 + β/(2τ))·χ_(k−1) + W·β + 2cε²/n.",
        printed="gap",
        severity="local",
        finding="It is derived from equation 4.11, and its events say nothing of the rows with "
        "mass between τ and 2τ. With those rows in A, it holds with β/τ in place of β/(2τ).",
        parameters=NETWORK_PARAMETERS,
        constants={"factor": 1},
        sides=define_step_sides(
            lambda step, factor: (
                step.after,
                step.before
                + step.growth
                + factor * step.family_size * (step.beta + 2 * step.threshold),
            )
        ),
        cost=2,
        wrong={"factor": "1/4"},
        depends=("eq-4.11", "lemma-4.3", "lemma-4.4"),
    ),
]
