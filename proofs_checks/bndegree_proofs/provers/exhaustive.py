"""The evaluation of a claim on every instance of a finite family."""

from bndegree_proofs.claim import Claim, Constants, Exhaustive
from bndegree_proofs.provers.result import CheckResult
from bndegree_proofs.search import Case


def check_exhaustively(claim: Claim, family: Exhaustive, constants: Constants) -> CheckResult:
    """Evaluate `claim` on each instance of `family`, stopping at the first that does not hold."""
    case_count = 0
    for instance in family.cases():
        if not (comparison := claim.evaluate_instance(instance, constants)):
            continue
        case_count += 1
        if comparison.is_violated or not comparison.is_decided:
            case = Case(claim.format_instance(instance), comparison)
            if comparison.is_violated:
                return CheckResult("failed", "a case is false", counterexample=case)
            return CheckResult("inconclusive", f"the sides cannot be separated at {case}")
    if not case_count:
        return CheckResult("failed", f"no case of {family.family} meets the hypotheses")
    return CheckResult("established", f"all {case_count:,} cases of {family.family}")
