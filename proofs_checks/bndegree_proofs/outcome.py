"""What the audit found for one claim, and the evidence that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from bndegree_proofs.claim import Constants, PublishedStatus, Severity
from bndegree_proofs.comparison import Comparison
from bndegree_proofs.provers.result import CheckResult
from bndegree_proofs.search import Case, SearchResult

type Evidence = Literal["none", "tested", "exhaustive", "proved"]
EVIDENCE_LEVELS: tuple[Evidence, ...] = ("none", "tested", "exhaustive", "proved")


@dataclass(frozen=True)
class MutantResult:
    """The search for a counterexample to a claim with its `wrong` constants."""

    constants: Constants
    counterexample: Case | None


@dataclass(frozen=True)
class PrintedCounterexample:
    """The evaluated counterexample to the text as printed."""

    text: str
    sides: Comparison


@dataclass(frozen=True)
class Outcome:
    """The findings on one claim. It holds no function, so it can be pickled.

    Attributes
    ----------
    id, location, printed_statement, printed, severity, finding, depends
        As in `Claim`.
    statement : str
        The claim's statement with the constants that were tested.
    is_builtin : bool
        Whether the claim is one of the library's.
    constants, default_constants : mapping of str to Fraction
        The constants that were tested, and the claim's own.
    fixed : mapping of str to str
        The parameters that the caller fixed.
    region : mapping of str to str
        The searched range of each other parameter.
    check : CheckResult or None
        The result of the proof or enumeration.
    search : SearchResult
    mutant : MutantResult or None
    printed_counterexample : PrintedCounterexample or None
    dependency_evidence : str
        The weakest evidence among the dependencies, which bounds this claim's.
    """

    id: str
    statement: str
    location: str
    printed_statement: str
    printed: PublishedStatus
    severity: Severity
    finding: str
    depends: tuple[str, ...]
    is_builtin: bool
    constants: Constants
    default_constants: Constants
    fixed: Mapping[str, str]
    region: Mapping[str, str]
    check: CheckResult | None
    search: SearchResult
    mutant: MutantResult | None
    printed_counterexample: PrintedCounterexample | None
    dependency_evidence: Evidence

    @property
    def counterexample(self) -> Case | None:
        """An instance that violates the claim, or None."""
        return self.search.counterexample or (self.check.counterexample if self.check else None)

    @property
    def problems(self) -> list[str]:
        """The reasons for which the claim fails the audit."""
        check, printed = self.check, self.printed_counterexample
        is_proved = check and check.is_established and check.prover
        conditions = {
            "there is a counterexample": self.counterexample,
            "no evaluated instance meets the hypotheses": not (
                self.search.instance_count or is_proved or self.counterexample or self.is_cited
            ),
            "its check fails": check and check.status == "failed" and not self.counterexample,
            "its mutated constants are not refuted": self.mutant and not self.mutant.counterexample,
            "the counterexample to the printed text does not violate it": (
                printed and not printed.sides.is_violated
            ),
            "a claim that it depends on fails": self.dependency_evidence == "none",
        }
        return [problem for problem, is_present in conditions.items() if is_present]

    @property
    def is_cited(self) -> bool:
        """Whether the claim is a result of another paper."""
        return self.printed == "cited"

    @property
    def passed(self) -> bool:
        """Whether the audit found no problem."""
        return not self.problems

    @property
    def evidence(self) -> Evidence:
        """The strength of the evidence: "proved", "exhaustive", "tested" or "none"."""
        if self.problems:
            return "none"
        if not (self.check and self.check.is_established):
            return "none" if self.is_cited else "tested"
        if self.is_builtin and self.check.prover == "coq":
            return "proved"  # The theorem contains the proof of every step that it uses.
        level: Evidence = "proved" if self.check.prover else "exhaustive"
        return min(level, self.dependency_evidence, key=EVIDENCE_LEVELS.index)
