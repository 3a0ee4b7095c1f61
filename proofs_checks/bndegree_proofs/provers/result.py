"""The result of a proof attempt or an enumeration."""

from dataclasses import dataclass
from typing import Literal

from bndegree_proofs.search import Case

type Prover = Literal["coq", "z3"]


@dataclass(frozen=True)
class CheckResult:
    """The result of a claim's check.

    Attributes
    ----------
    status : {"established", "inconclusive", "failed"}
        "inconclusive" means that the check neither established the claim nor found a defect.
    summary : str
        What was established, or why not.
    prover : {"coq", "z3", None}
        The prover that established the claim; None for an enumeration.
    formal_statement : str or None
        The statement that the prover accepted.
    description : str
        That statement in plain mathematics.
    hypotheses : tuple of str
        Ids of the cited results that the statement assumes.
    counterexample : Case or None
        An instance that violates the claim.
    """

    status: Literal["established", "inconclusive", "failed"]
    summary: str
    prover: Prover | None = None
    formal_statement: str | None = None
    description: str = ""
    hypotheses: tuple[str, ...] = ()
    counterexample: Case | None = None

    @property
    def is_established(self) -> bool:
        """Whether the check established the claim."""
        return self.status == "established"
