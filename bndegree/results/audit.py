"""The result of an audit."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from bndegree.formatting import format_count, format_table, wrap_paragraphs
from bndegree.io.opening import PathLike
from bndegree.io.writing import write_text
from bndegree.results.audit_tables import build_sample_size_records
from bndegree.results.claim import ClaimResult
from bndegree_proofs.constants_table import AuditedConstant
from bndegree_proofs.experiments.curves import Experiment


@dataclass(frozen=True)
class Audit:
    """The result of `bndegree.audit`.

    Attributes
    ----------
    claims : tuple of ClaimResult
        The requested claims.
    dependencies : tuple of ClaimResult
        The other claims that those depend on.
    constants : tuple of AuditedConstant
        The table of constants, in the audit of all claims.
    experiments : tuple of Experiment
        The numerical experiments, likewise.
    """

    claims: tuple[ClaimResult, ...]
    dependencies: tuple[ClaimResult, ...] = ()
    constants: tuple[AuditedConstant, ...] = ()
    experiments: tuple[Experiment, ...] = ()

    @property
    def failures(self) -> list[str]:
        """The ids of the failed claims and the names of the refuted constants."""
        claim_ids = [claim.id for claim in (*self.claims, *self.dependencies) if not claim.passed]
        return claim_ids + [row.name for row in self.constants if not row.passed]

    @property
    def passed(self) -> bool:
        """Whether no check failed."""
        return not self.failures

    @property
    def summary(self) -> str:
        """Sentences that count the defects by severity and the claims by evidence."""
        ending = f"FAILED: {', '.join(self.failures)}." if self.failures else "No check failed."
        if not self.constants:
            return ending
        severities = Counter(claim.severity for claim in self.claims)
        verdicts = Counter(claim.verdict for claim in self.claims if claim.passed)
        evidence = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        return (
            f"{format_count(len(self.claims), 'claim')}. Defects as printed: "
            f"{severities['substantive']} substantive, {severities['local']} local and "
            f"{severities['notation']} of notation. After the repairs: {evidence}. {ending}"
        )

    def __str__(self) -> str:
        if not self.constants:
            failed_dependencies = (claim for claim in self.dependencies if not claim.passed)
            return "\n\n".join(map(str, (*self.claims, *failed_dependencies)))
        claim_records = [
            {"claim": x.id, "as printed": x.printed, "severity": x.severity, "evidence": x.verdict}
            for x in self.claims
        ]
        constant_records = [
            {key: text for key, text in row.to_dict().items() if key != "instance"}
            for row in self.constants
        ]
        blocks = [
            format_table(claim_records),
            format_table(constant_records),
            "Sample sizes of the test over all DAGs, rounded up:",
            format_table(build_sample_size_records()),
            *(str(claim) for claim in self.claims if not claim.passed),
            wrap_paragraphs([self.summary]),
        ]
        return "\n\n".join(blocks)

    def to_dict(self) -> dict[str, object]:
        """Return the audit as JSON values.

        Returns
        -------
        dict
            With the keys "passed", "claims", "dependencies", "constants", "sample_sizes" and
            "experiments".
        """
        return {
            "passed": self.passed,
            "claims": [claim.to_dict() for claim in self.claims],
            "dependencies": [claim.to_dict() for claim in self.dependencies],
            "constants": [row.to_dict() for row in self.constants],
            "sample_sizes": build_sample_size_records() if self.constants else [],
            "experiments": [asdict(experiment) for experiment in self.experiments],
        }

    def _repr_html_(self) -> str:
        from bndegree.reports.audit_page import render_audit

        return render_audit(self, is_page=False)

    def write_report(self, path: PathLike) -> None:
        """Write the audit as one self-contained HTML page.

        Parameters
        ----------
        path : str or os.PathLike

        Raises
        ------
        InputError
            If `path` is not writable.
        """
        from bndegree.reports.audit_page import render_audit

        write_text(path, render_audit(self, is_page=True))

    def export(self, output_directory: PathLike) -> list[Path]:
        """Write each table as CSV and LaTeX, and each figure as PDF with its data as CSV.

        Parameters
        ----------
        output_directory : str or os.PathLike
            Created if it does not exist.

        Returns
        -------
        list of pathlib.Path
            The files that were written.

        Raises
        ------
        InputError
            If a file cannot be written.
        """
        from bndegree.reports.audit_export import export_audit

        return export_audit(self, Path(output_directory))
