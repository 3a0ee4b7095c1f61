"""`bndegree learn`."""

from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.learning_options import Pseudocount, StructureOptions
from bndegree.cli.options import AsJson, Degree, Report
from bndegree.cli.output import print_result, show_progress
from bndegree.cli.paths import check_outputs
from bndegree.cli.table_options import TableSource, add_table_options


@add_table_options
def run(
    source: TableSource,
    degree: Degree,
    *,
    method: Annotated[str, typer.Option(help="search, climb, tabu, tree, exact or pc.")] = "search",
    score: Annotated[str, typer.Option(help="bic, bdeu, k2 or loglik.")] = "bic",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Path of the fitted network.")
    ] = None,
    pseudocount: Pseudocount = 1.0,
    alpha: Annotated[float, typer.Option(help="Significance level of the tests of pc.")] = 0.01,
    restarts: Annotated[int, typer.Option(help="Runs of the default search to combine.")] = 1,
    options: StructureOptions,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Learn a network with at most d parents per node."""
    from bndegree.api.fitting import validate_score
    from bndegree.api.learning import learn, validate_settings

    # The arguments are validated before a slow read.
    scoring = validate_score(score, options.equivalent_sample_size, options.graph_prior)
    validate_settings(method, scoring, pseudocount, alpha, restarts)
    check_outputs(source.input_paths, report, network=output)
    with show_progress():
        table = source.read_table()
        keywords = options.parse_keywords(table.variables)
        keywords |= {"pseudocount": pseudocount, "alpha": alpha, "restarts": restarts}
        result = learn(table, degree, method, score, **keywords)
    print_result(result, as_json, report)
    if output:
        result.network.write(output)
