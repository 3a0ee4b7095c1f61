"""`bndegree arcs`."""

from typing import Annotated

import typer

from bndegree.cli.learning_options import StructureOptions
from bndegree.cli.options import AsJson, Degree, Report
from bndegree.cli.output import print_result, show_progress
from bndegree.cli.paths import check_outputs
from bndegree.cli.table_options import TableSource, add_table_options


@add_table_options
def run(
    source: TableSource,
    degree: Degree,
    *,
    method: Annotated[str, typer.Option(help="auto, exact or sample.")] = "auto",
    score: Annotated[str, typer.Option(help="bdeu, k2 or bic.")] = "bdeu",
    options: StructureOptions,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Compute each arc's posterior probability, over all DAGs with at most d parents per node."""
    from bndegree.api.averaging import arc_probabilities, validate_method
    from bndegree.api.fitting import validate_score

    validate_method(
        method, validate_score(score, options.equivalent_sample_size, options.graph_prior)
    )
    check_outputs(source.input_paths, report)
    with show_progress():
        table = source.read_table()
        keywords = options.parse_keywords(table.variables)
        result = arc_probabilities(table, degree, method, score, **keywords)
    print_result(result, as_json, report)
