"""`bndegree fit`."""

from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.graph_options import GRAPH_HELP, get_graph_path, load_graph
from bndegree.cli.learning_options import Pseudocount
from bndegree.cli.options import AsJson, Report
from bndegree.cli.output import print_output, show_progress
from bndegree.cli.paths import check_outputs
from bndegree.cli.table_options import TableSource, add_table_options


@add_table_options
def run(
    source: TableSource,
    graph: Annotated[str, typer.Option(metavar="FILE|TEXT", help=GRAPH_HELP)],
    output: Annotated[Path, typer.Option("-o", "--output", help="Path of the fitted network.")],
    pseudocount: Pseudocount = 1.0,
    equivalent_sample_size: Annotated[
        float | None, typer.Option(help="Use the BDeu prior with this total weight instead.")
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Estimate the conditional probability tables of a given graph."""
    from bndegree.api.fitting import describe_isolated_columns, fit, validate_prior
    from bndegree.formatting import format_count, format_names, wrap_paragraphs
    from bndegree.model.network import Network

    validate_prior(pseudocount, equivalent_sample_size)
    check_outputs([*source.input_paths, get_graph_path(graph)], report, network=output)
    with show_progress():
        structure = load_graph(graph)
        table = source.read_table(structure.states if isinstance(structure, Network) else None)
        notes, isolated = list(table.assumptions), []
        if isinstance(structure, Network):
            if ignored := [name for name in table.variables if name not in structure.states]:
                notes.append(
                    f"The network omits the columns {format_names(ignored)}; ignored them."
                )
        elif isolated := [name for name in table.variables if name not in structure]:
            notes.append(describe_isolated_columns(isolated))
            structure |= {name: [] for name in isolated}
        network = fit(table, structure, pseudocount, equivalent_sample_size=equivalent_sample_size)
        log_likelihood = network.log_likelihood(table)
        network.write(output)
    summary = (
        f"Fitted {format_count(network.free_parameters, 'free parameter')} to "
        f"{format_count(table.rows, 'row')}, with log-likelihood {log_likelihood:,.4f}. "
        f"Wrote {output}."
    )
    record = {
        "graph": network.graph,
        "log_likelihood": log_likelihood,
        "free_parameters": network.free_parameters,
        "rows": table.rows,
        "variables": len(network.variables),
        "isolated": isolated,
        "assumptions": notes,
        "output": str(output),
    }
    print_output(wrap_paragraphs([summary, *notes]), record, as_json)
    if report:
        from bndegree.reports.results import write_report

        write_report(network, report)
