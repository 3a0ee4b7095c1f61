"""The audit's tables as records of text, which the terminal, the report and the exports share."""

from collections.abc import Sequence
from fractions import Fraction

import bndegree_reference as exact
from bndegree.results.claim import ClaimResult
from bndegree_fast.paper.sample_sizes import design_degree_test
from bndegree_proofs.claims.networks import NETWORK_PARAMETERS, RARE_MASS, build_skewed_pair
from bndegree_proofs.comparison import enclose_value, format_rounded_down, format_rounded_up
from bndegree_proofs.registry import get_claim

type Records = list[dict[str, str]]

_PROBLEM_SIZES = ((5, 1), (10, 2), (20, 2), (40, 2), (60, 2), (80, 5))
_EPSILON = Fraction(1, 10)
_RECURRENCE_TERMS = (
    *("chi2", "p_mass", "q_mass", "row_term", "mass_term"),
    *("split", "row_bound", "mass_bound", "bound", "slack"),
)


def build_claim_records(results: Sequence[ClaimResult]) -> Records:
    """Return one record for each claim."""
    return [
        {
            "id": result.id,
            "location": result.location,
            "printed": result.printed,
            "severity": result.severity,
            "evidence": result.evidence,
            "prover": result.prover or "",
            "passed": "yes" if result.passed else "no",
            "statement": result.statement,
            "finding": result.finding,
            "depends": " ".join(result.depends),
        }
        for result in results
    ]


def build_sample_size_records() -> Records:
    """Return the sample sizes of the test over all DAGs, rounded up."""
    records = []
    for n, d in _PROBLEM_SIZES:
        repeated = design_degree_test(n, d, _EPSILON, printed=True)
        plan, single_run = repeated.plan, design_degree_test(n, d, _EPSILON)
        records.append(
            {
                "n": str(n),
                "d": str(d),
                "ε": format_rounded_up(_EPSILON),
                "learning rows": _format_size(plan.support_rows + plan.learning_rows),
                "test rows": _format_size(plan.test_rows),
                "runs": str(repeated.run_count),
                "rows for all DAGs": _format_size(repeated.row_count),
                "without repetition": _format_size(single_run.row_count),
            }
        )
    return records


def _format_size(row_count: int) -> str:
    return format_rounded_up(Fraction(row_count), 3)


def build_recurrence_records(result: ClaimResult) -> Records:
    """Return each term for the caller's p, q and threshold, or else for equation 4.11's example."""
    arguments = (*build_skewed_pair(), RARE_MASS)
    if result.is_builtin and result.fixed.keys() == NETWORK_PARAMETERS.keys():
        arguments = tuple(get_claim(result.id).parse_instance(result.fixed).values())
    recurrence = exact.recurrence(*arguments)
    return [
        {
            "k": str(k),
            "term": term,
            "exact": str(enclose_value(value)),
            "at least": format_rounded_down(value),
            "at most": format_rounded_up(value),
        }
        for term in _RECURRENCE_TERMS
        for k, value in enumerate(getattr(recurrence, term), start=1)
    ]
