"""The result of checking one claim."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from bndegree.formatting import escape_control_characters, format_count, wrap_paragraphs
from bndegree_proofs.claim import format_assignments
from bndegree_proofs.comparison import format_rounded_down
from bndegree_proofs.optimization import ConstantBounds
from bndegree_proofs.outcome import Outcome
from bndegree_proofs.search import Case

PUBLISHED_STATUSES = {
    "holds": "holds as printed",
    "typo": "has a typo",
    "gap": "is not proved as printed",
    "false": "is false as printed",
    "cited": "is cited from another paper",
}
_MAX_VALUE_LENGTH = 80
_PROVER_NAMES = {"coq": "Coq", "z3": "z3"}


@dataclass(frozen=True)
class ClaimResult(Outcome):
    """The audit's findings on one claim.

    Attributes
    ----------
    id, statement : str
        The claim, with the constants that were tested.
    passed : bool
        Whether the audit found no problem. `problems` lists them.
    evidence : {"proved", "exhaustive", "tested", "none"}
    prover : {"coq", "z3", None}
        The prover that accepted the claim, if `evidence` is "proved".
    formal_statement : str or None
        The statement that it accepted.
    hypotheses : tuple of str
        Ids of the cited results that this statement assumes.
    printed : {"holds", "typo", "gap", "false", "cited"}
        The status of the claim as its source prints it.
    severity : {"none", "notation", "local", "substantive"}
        How much a defect of the printed text matters.
    counterexample, closest : Case or None
        A violating instance; and that, the caller's instance or the one with the least slack.
    replay : str or None
        The command that evaluates `counterexample` again.
    optimization : ConstantBounds or None
        The result of `optimize`.
    argument : str or None
        The command-line argument that identifies the claim.
    """

    argument: str | None = None
    optimization: ConstantBounds | None = None

    @property
    def prover(self) -> str | None:
        """The prover that accepted the claim, if it counts as proved."""
        return self.check.prover if self.check and self.evidence == "proved" else None

    @property
    def formal_statement(self) -> str | None:
        """The statement that `prover` accepted."""
        return self.check.formal_statement if self.check and self.prover else None

    @property
    def hypotheses(self) -> tuple[str, ...]:
        """Ids of the cited results that the formal statement assumes."""
        return self.check.hypotheses if self.check else ()

    @property
    def closest(self) -> Case | None:
        """The counterexample, the caller's instance, or the case with the least relative slack."""
        return self.counterexample or self.search.closest

    @property
    def changed_constants(self) -> dict[str, Fraction]:
        """The tested constants that differ from the claim's own."""
        defaults = self.default_constants
        return {name: value for name, value in self.constants.items() if value != defaults[name]}

    @property
    def replay(self) -> str | None:
        """The command that evaluates the counterexample again."""
        if not self.counterexample or not self.argument:
            return None
        words = ["bndegree", "audit", self.argument]
        options: dict[str, Mapping[str, object]] = {
            "--constant": self.changed_constants,
            "--set": self.counterexample.instance,
        }
        for option, values in options.items():
            words += [word for name in values for word in (option, f"{name}={values[name]}")]
        return shlex.join(words)

    @property
    def verdict(self) -> str:
        """The evidence or the problems, in a few words."""
        if self.problems:
            return f"FAILS: {'; '.join(self.problems)}"
        if self.prover:
            return f"proved by {_PROVER_NAMES[self.prover]}"
        if self.is_cited:
            return "assumed"
        if self.check and self.check.status == "inconclusive":
            return "not proved, and no counterexample"
        if self.region or not self.closest:
            return self.evidence
        return (
            "holds on this instance" if self.closest.sides.is_decided else "numerically undecided"
        )

    @property
    def constants_summary(self) -> str:
        """A sentence on the tested constants, or an empty string if there are none."""
        if changes := self.changed_constants:
            texts = (f"{x} = {changes[x]} in place of {self.default_constants[x]}" for x in changes)
            return f"Tested with {'; '.join(texts)}."
        return f"Constants: {format_assignments(self.constants)}." if self.constants else ""

    @property
    def search_summary(self) -> str:
        """Sentences on the counterexample, or on the searched region and its least slack."""
        if self.counterexample:
            return f"Counterexample: {self.counterexample}."
        if not self.region:
            return f"At {self.closest}." if self.closest else ""
        ranges = "; ".join(f"{name} in {text}" for name, text in self.region.items())
        instances = format_count(self.search.instance_count, "instance")
        slack = (
            f" Smallest relative slack at {_abbreviate_case(self.closest)}." if self.closest else ""
        )
        return f"No counterexample in {instances} of {ranges}.{slack}"

    @property
    def mutant_summary(self) -> str:
        """A sentence on the claim with its `wrong` constants, or an empty string."""
        if not self.mutant:
            return ""
        case = self.mutant.counterexample
        ending = (
            f"the claim fails at {_abbreviate_case(case)}"
            if case
            else "NO counterexample was found"
        )
        return f"With the mutation {format_assignments(self.mutant.constants)}, {ending}."

    @property
    def optimization_lines(self) -> list[str]:
        """Sentences on the best proved and the best refuted value of the optimized constant."""
        if not (bounds := self.optimization):
            return []
        proved, refuted = "none", "none"
        if bounds.proved is not None and bounds.prover:
            proved = f"{_format_value(bounds.proved)}, by {_PROVER_NAMES[bounds.prover]}"
        if bounds.refuted is not None:
            refuted = f"{_format_value(bounds.refuted)}, at {bounds.counterexample}"
        return [
            f"Best proved value of {bounds.name}: {proved}.",
            f"Best refuted value of {bounds.name}: {refuted}.",
        ]

    def __str__(self) -> str:
        printed = self.printed_counterexample
        severity = "" if self.severity == "none" else f" (severity: {self.severity})"
        status = f"{self.location}: the claim {PUBLISHED_STATUSES[self.printed]}{severity}."
        before = [
            f"{self.id}: {self.verdict}",
            self.statement,
            f"{status} {self.finding}" if self.location else "",
            f"Counterexample to the text: {printed.text} {printed.sides}." if printed else "",
            self.constants_summary,
            f"Depends on: {', '.join(self.depends)}." if self.depends else "",
            f"Check: {self.check.summary}." if self.check else "",
            f"Assumes: {', '.join(self.hypotheses)}." if self.hypotheses else "",
        ]
        after = [self.search_summary, self.mutant_summary, *self.optimization_lines]
        formal_lines = (self.formal_statement or "").splitlines() if self.prover == "coq" else []
        blocks = [
            wrap_paragraphs(filter(None, before)),
            *(f"    {escape_control_characters(line)}" for line in formal_lines if line),
            wrap_paragraphs(filter(None, after)),
            f"Replay: {escape_control_characters(self.replay)}" if self.replay else "",
        ]
        return "\n".join(filter(None, blocks))

    def to_dict(self) -> dict[str, object]:
        """Return the result as JSON values.

        Returns
        -------
        dict
            Exact numbers are text, such as "1/48".
        """
        printed, mutant, bounds = self.printed_counterexample, self.mutant, self.optimization
        return {
            "id": self.id,
            "location": self.location,
            "statement": self.statement,
            "printed": self.printed,
            "severity": self.severity,
            "evidence": self.evidence,
            "prover": self.prover,
            "formal_statement": self.formal_statement,
            "hypotheses": list(self.hypotheses),
            "passed": self.passed,
            "problems": self.problems,
            "finding": self.finding,
            "printed_counterexample": printed and {"text": printed.text, **printed.sides.to_dict()},
            "depends": list(self.depends),
            "constants": {name: str(value) for name, value in self.constants.items()},
            "check": self.check and self.check.summary,
            "region": dict(self.region),
            "instances": self.search.instance_count,
            "closest": self.closest and self.closest.to_dict(),
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "replay": self.replay,
            "wrong_variant": mutant
            and {
                "constants": {name: str(value) for name, value in mutant.constants.items()},
                "refuted": mutant.counterexample is not None,
                "counterexample": mutant.counterexample and mutant.counterexample.to_dict(),
            },
            "optimization": bounds
            and {
                "name": bounds.name,
                "proved": None if bounds.proved is None else str(bounds.proved),
                "prover": bounds.prover,
                "refuted": None if bounds.refuted is None else str(bounds.refuted),
                "counterexample": bounds.counterexample and bounds.counterexample.to_dict(),
            },
        }

    def _repr_html_(self) -> str:
        from bndegree.reports.audit_page import render_claim

        return render_claim(self)


def _abbreviate_case(case: Case) -> str:
    """Format `case` with long values truncated. `to_dict` has them in full."""
    values = {
        name: text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}…"
        for name, text in case.instance.items()
    }
    return str(Case(values, case.sides))


def _format_value(value: Fraction) -> str:
    """Format `value` as a decimal if that is exact and short, and otherwise as a fraction."""
    decimal = format_rounded_down(value)
    return decimal if Fraction(decimal) == value else str(value)
