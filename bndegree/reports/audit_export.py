"""The audit's tables as CSV and LaTeX, and its figures as PDF with their data as CSV."""

import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bndegree.io.writing import write_bytes
from bndegree.reports.audit_figures import plot_experiment
from bndegree.reports.latex import convert_to_latex, render_table
from bndegree.results.audit_tables import (
    Records,
    build_claim_records,
    build_recurrence_records,
    build_sample_size_records,
)
from bndegree.results.claim import ClaimResult
from bndegree_fast.errors import InputError
from bndegree_proofs.experiments.curves import Experiment

if TYPE_CHECKING:
    from bndegree.results.audit import Audit

_FIGURE_NAMES = ("smoothing", "hard_family", "rows_needed")
_NUMBER = re.compile(r"-?[\d.]+(/\d+|e[-+]?\d+)?")
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
_COLUMN_WIDTHS = {"constant": 3.4, "claim": 2, "printed": 1.3, "established": 1.5, "exact": 2.5}
_COLUMN_WIDTHS |= dict.fromkeys(("n", "d", "ε", "k"), 0.5)


def list_export_paths(output_directory: Path, includes_all: bool) -> list[Path]:
    """List the files that `export_audit` writes, for the audit of all claims if `includes_all`."""
    tables = ("claims", "recurrence", *(("constants", "sample_sizes") if includes_all else ()))
    names = [f"{table}.{suffix}" for table in tables for suffix in ("csv", "tex")]
    if includes_all:
        names += [f"{figure}.{suffix}" for figure in _FIGURE_NAMES for suffix in ("csv", "pdf")]
    return [output_directory / name for name in names]


def export_audit(audit: Audit, output_directory: Path) -> list[Path]:
    """Write the tables and figures of `audit`, and return their paths."""
    tables = {"recurrence": build_recurrence_records(audit.claims[0])}
    if audit.constants:
        tables["constants"] = [row.to_dict() for row in audit.constants]
        tables["sample_sizes"] = build_sample_size_records()
    contents = {
        "claims.csv": _render_csv(build_claim_records(audit.claims)),
        "claims.tex": _render_claims(audit.claims).encode(),
    }
    for name, records in tables.items():
        contents[f"{name}.csv"] = _render_csv(records)
        contents[f"{name}.tex"] = _render_records(records).encode()
    for name, experiment in zip(_FIGURE_NAMES, audit.experiments, strict=bool(audit.experiments)):
        contents[f"{name}.csv"] = _render_columns(
            {experiment.x_label: experiment.x, **experiment.curves}
        )
        contents[f"{name}.pdf"] = _render_pdf(experiment)
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create directory {output_directory}: {error.strerror}") from None
    paths = list_export_paths(output_directory, bool(audit.constants))
    for path in paths:
        write_bytes(path, [contents[path.name]])
    return paths


def _render_columns(columns: Mapping[str, Sequence[object]]) -> bytes:
    import pyarrow
    import pyarrow.csv

    document = io.BytesIO()
    pyarrow.csv.write_csv(pyarrow.table(columns), document)
    return document.getvalue()


def _render_csv(records: Records) -> bytes:
    return _render_columns({key: [_escape_formula(x[key]) for x in records] for key in records[0]})


def _escape_formula(cell: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate the text `cell` as a formula."""
    is_formula = cell.startswith(_FORMULA_PREFIXES) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def _render_records(records: Records) -> str:
    """Render a LaTeX table without the worst-case instances, which are too long for a page."""
    widths = {key: _COLUMN_WIDTHS.get(key, 1.1) for key in records[0] if key != "instance"}
    rows = ([convert_to_latex(record[key], key != "term") for key in widths] for record in records)
    return render_table(widths, rows)


def _render_claims(results: Sequence[ClaimResult]) -> str:
    def render_row(result: ClaimResult) -> list[str]:
        statement, finding, location = (
            convert_to_latex(text, result.is_builtin)
            for text in (result.statement, result.finding, result.location)
        )
        severity = "" if result.severity == "none" else f", {result.severity}"
        evidence = convert_to_latex(result.verdict, False)
        return [
            rf"\textbf{{{convert_to_latex(result.id, False)}}}\par {location}",
            statement
            + (rf"\par\emph{{Finding.}} {finding}" if finding else "")
            + rf"\par\emph{{As printed:}} {result.printed}{severity}. "
            + rf"\emph{{Evidence:}} {evidence}.",
        ]

    return render_table({"claim": 1, "statement": 2.8}, map(render_row, results))


def _render_pdf(experiment: Experiment) -> bytes:
    import matplotlib

    document = io.BytesIO()
    # Publishers reject matplotlib's default Type 3 fonts. Without a date the file is reproducible.
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        metadata = {"Title": experiment.title, "Subject": experiment.method, "CreationDate": None}
        plot_experiment(experiment).savefig(document, format="pdf", metadata=metadata)
    return document.getvalue()
