"""`bndegree sample`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.options import AsJson, Seed
from bndegree.cli.output import handle_stdout_errors, print_output, show_progress
from bndegree.cli.paths import check_outputs
from bndegree_fast.errors import InputError


def run(
    network: Annotated[Path, typer.Argument(metavar="NETWORK", help="A BIF, XMLBIF or .net file.")],
    row_count: Annotated[int, typer.Option("-m", "--rows", help="The number of rows to draw.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", help="CSV, TSV, Parquet or .npy; - prints CSV.")
    ],
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Draw independent rows from a network."""
    from bndegree.io.networks import read_network
    from bndegree.io.table_writing import iter_text_chunks, validate_table_path

    if str(output) == "-":
        if as_json:
            raise InputError("--json cannot be combined with -o -, which prints the rows")
        table = read_network(network).sample(row_count, seed)
        with handle_stdout_errors():
            sys.stdout.buffer.writelines(iter_text_chunks(table))
        return
    check_outputs([network], output)
    validate_table_path(output)
    with show_progress():
        table = read_network(network).sample(row_count, seed)
        table.write(output)
    variable_count = len(table.variables)
    record = {"rows": row_count, "variables": variable_count, "seed": seed, "output": str(output)}
    print_output(
        f"Wrote {row_count:,} rows of {variable_count:,} variables to {output}.", record, as_json
    )
