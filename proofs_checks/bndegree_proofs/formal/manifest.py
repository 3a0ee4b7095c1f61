"""The record of what Coq accepted, with which the audit reports proofs without running Coq."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cache

from bndegree_proofs.claim import Claim
from bndegree_proofs.formal.sources import (
    COQ_DIRECTORY,
    LOGICAL_ROOT,
    read_registrations,
    read_sources,
)
from bndegree_proofs.provers.result import CheckResult

MANIFEST_PATH = COQ_DIRECTORY / "manifest.json"


@dataclass(frozen=True)
class ManifestEntry:
    """The verified theorem of one claim.

    Attributes
    ----------
    theorem, instance, refutation, hypotheses
        As in `Registration`.
    formal_statement : str
        The statement and the type of the theorem, as Coq prints them.
    description : str
        The comment that restates the statement in plain mathematics.
    constants : dict of str to str
        The value of each constant in the type of the theorem, by Coq identifier.
    modules : str
        The modules that the proofs require, other than the constants, separated by spaces.
    digest : str
        The SHA-256 of those modules and of the claim's text.
    """

    theorem: str
    instance: str | None
    refutation: str | None
    hypotheses: tuple[str, ...]
    formal_statement: str
    description: str
    constants: dict[str, str]
    modules: str
    digest: str

    def to_check_result(self, is_rechecked: bool = False) -> CheckResult:
        """Return the result that reports this theorem."""
        values = ", ".join(f"{name} = {value}" for name, value in self.constants.items())
        origin = "compiled and checked now" if is_rechecked else "recorded in the manifest"
        return CheckResult(
            "established",
            f"the Coq theorem {self.theorem}, {origin}",
            "coq",
            self.formal_statement + (f"\n\nwhere {values}" if values else ""),
            self.description,
            tuple(self.hypotheses),
        )


def compute_digest(claim: Claim, modules: Iterable[str], sources: Mapping[str, str]) -> str:
    """Hash the text of `claim` and the `sources` of `modules`, named without the logical root."""
    texts = [f"{name}\0{sources.get(f'{LOGICAL_ROOT}.{name}')}" for name in modules]
    return hashlib.sha256("\0".join((claim.statement, *texts)).encode()).hexdigest()


def render_manifest(entries: Mapping[str, ManifestEntry]) -> str:
    """Render `entries`, keyed by claim id, as the text of the manifest file."""
    records = {claim_id: asdict(entry) for claim_id, entry in entries.items()}
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"


@cache
def load_manifest() -> dict[str, ManifestEntry]:
    """Return the installed manifest by claim id."""
    records = json.loads(MANIFEST_PATH.read_text(encoding="utf-8"))
    return {
        claim_id: ManifestEntry(**record | {"hypotheses": tuple(record["hypotheses"])})
        for claim_id, record in records.items()
    }


def find_recorded_proofs(
    claims: Iterable[Claim], constants: Mapping[str, Mapping[str, Fraction]]
) -> dict[str, CheckResult]:
    """Look up built-in `claims`, given for each id the value of every Coq constant.

    A theorem counts only if the installed sources, the claim's text and the constants in its
    type are those that Coq checked. Claims without a registered theorem are omitted.
    """
    sources, registrations, results = read_sources(), read_registrations(), {}
    for claim in (claim for claim in claims if claim.id in registrations):
        entry = load_manifest().get(claim.id)
        if not entry or entry.digest != compute_digest(claim, entry.modules.split(), sources):
            summary = "its text or its Coq sources differ from those in the manifest"
        elif differences := [
            f"{name} = {value}"
            for name, value in entry.constants.items()
            if constants[claim.id].get(name) != Fraction(value)
        ]:
            summary = f"Coq checked it only for {', '.join(differences)}"
        else:
            results[claim.id] = entry.to_check_result()
            continue
        results[claim.id] = CheckResult("inconclusive", f"{summary}; --recheck runs Coq again")
    return results
