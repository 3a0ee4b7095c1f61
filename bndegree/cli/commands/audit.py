"""`bndegree audit`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.options import AsJson, Report, Seed
from bndegree.cli.output import print_output, print_result, show_progress
from bndegree.cli.paths import check_outputs
from bndegree.formatting import format_table
from bndegree_fast.errors import InputError

EXIT_CHECK_FAILED = 1
_MAX_DEFAULT_WORKERS = 8


def run(
    claim: Annotated[
        str | None, typer.Argument(help="An id, FILE.py or FILE.py:ID. All claims by default.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Fix a parameter; the rest are searched."),
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option("--constant", metavar="NAME=VALUE", help="Replace a constant of the claim."),
    ] = None,
    optimize: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Find a constant's best proved and best refuted values."),
    ] = None,
    list_only: Annotated[
        bool, typer.Option("--list", help="List the claims without checking them.")
    ] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Shorten the searches.")] = False,
    recheck: Annotated[
        bool, typer.Option("--recheck", help="Run Coq instead of reading the manifest.")
    ] = False,
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Number of processes. It does not affect the result."),
    ] = None,
    seed: Seed = 0,
    report: Report = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIRECTORY", help="Write the tables and figures into this directory."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the claims of the paper and of this library, or your own. Exits 1 if a check fails."""
    from bndegree.api.audit import audit, list_claims, list_input_paths
    from bndegree.cli.workers import open_executor

    if list_only:
        claims = list_claims()
        columns = ("id", "printed", "severity", "location")
        table = format_table([{key: record[key] for key in columns} for record in claims])
        print_output(table, {"claims": claims}, as_json)
        return
    instance, overrides = _parse_assignments(values), _parse_assignments(constants)
    input_paths = list_input_paths(claim, instance) if claim else []
    check_outputs(input_paths, report, *_check_export(export, report, includes_all=not claim))
    worker_count = workers or (
        1 if claim else min(os.process_cpu_count() or 1, _MAX_DEFAULT_WORKERS)
    )
    with open_executor(worker_count) as executor, show_progress():
        result = audit(
            claim,
            instance,
            overrides,
            seed=seed,
            quick=quick,
            recheck=recheck,
            optimize=optimize,
            executor=executor,
        )
    print_result(result, as_json)
    if report:
        result.write_report(report)
    if export:
        result.export(export)
    if not result.passed:
        raise typer.Exit(EXIT_CHECK_FAILED)


def _parse_assignments(texts: list[str] | None) -> dict[str, str]:
    assignments: dict[str, str] = {}
    for text in texts or ():
        name, separator, value = (part.strip() for part in text.partition("="))
        if not separator or name in assignments:
            raise InputError(f"an assignment must be NAME=VALUE, with each name once, got {text!r}")
        assignments[name] = value
    return assignments


def _check_export(directory: Path | None, report: Path | None, includes_all: bool) -> list[Path]:
    """Check that `directory` can be created, and return its output files if it already exists."""
    if not directory:
        return []
    from bndegree.reports.audit_export import list_export_paths

    lineage = [resolved := directory.resolve(), *resolved.parents]
    existing_path = next(path for path in lineage if os.path.exists(path))
    if not existing_path.is_dir():
        raise InputError(f"--export must be a directory, but {existing_path} is a file")
    if report and report.resolve() in lineage:
        raise InputError(f"cannot write {report}: --export {directory} needs it as a directory")
    if not os.access(existing_path, os.W_OK):
        raise InputError(f"cannot write {directory}: permission denied")
    return list_export_paths(directory, includes_all) if existing_path == resolved else []
