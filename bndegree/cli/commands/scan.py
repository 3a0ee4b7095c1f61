"""`bndegree scan`."""

from typing import Annotated

import typer

from bndegree.cli.degree_options import AssumeDegree
from bndegree.cli.options import Alpha, AsJson, Distance, Epsilon, Operations, Report, Seed
from bndegree.cli.output import print_result, show_progress
from bndegree.cli.paths import check_outputs
from bndegree.cli.table_options import TableSource, add_table_options
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS


@add_table_options
def run(
    source: TableSource,
    max_degree: Annotated[int, typer.Option(help="Largest in-degree to examine.")] = 8,
    epsilon: Epsilon = 0.2,
    alpha: Alpha = 0.05,
    distance: Distance = "hellinger",
    assume_degree: AssumeDegree = None,
    seed: Seed = 0,
    budget: Operations = DEFAULT_OPERATIONS,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Bound the in-degree from both sides, and recommend a limit on the number of parents."""
    from bndegree.api.preparation import validate_criteria
    from bndegree.api.scan import degree_scan

    validate_criteria(epsilon, alpha, distance, assume_degree)  # Fail before reading a large table.
    check_outputs(source.input_paths, report)
    with show_progress():
        result = degree_scan(
            source.read_table(),
            max_degree,
            epsilon,
            alpha,
            seed,
            distance=distance,
            budget=budget,
            assume_degree=assume_degree,
        )
    print_result(result, as_json, report)
