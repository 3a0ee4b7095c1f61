"""`bndegree test`."""

from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.degree_options import AssumeDegree
from bndegree.cli.graph_options import GraphArgument, get_graph_path, load_graph
from bndegree.cli.options import Alpha, AsJson, Distance, Epsilon, Operations, Report, Seed
from bndegree.cli.output import print_result, show_progress
from bndegree.cli.paths import check_outputs
from bndegree.cli.table_options import TableSource, add_table_options
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS


@add_table_options
def run(
    source: TableSource,
    degree: Annotated[
        int | None, typer.Option("-d", "--degree", help="Maximum number of parents per node.")
    ] = None,
    graph: GraphArgument = None,
    epsilon: Epsilon = 0.2,
    alpha: Alpha = 0.05,
    distance: Distance = "hellinger",
    assume_degree: AssumeDegree = None,
    seed: Seed = 0,
    budget: Operations = DEFAULT_OPERATIONS,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Save the network of the distance bound.")
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Test whether a table follows a network with at most d parents per node, or a given graph."""
    from bndegree.api.degree import degree_test, graph_test
    from bndegree.api.preparation import validate_criteria
    from bndegree.validation import validate_integer

    if (degree is None) == (graph is None):
        raise InputError("pass either -d, to test an in-degree, or --graph, to test one graph")
    validate_criteria(epsilon, alpha, distance, assume_degree)  # Fail before reading a large table.
    check_outputs([*source.input_paths, get_graph_path(graph)], report, network=output)
    with show_progress():
        if graph is None:
            d = validate_integer("d", degree)
            result = degree_test(
                source.read_table(),
                d,
                epsilon,
                alpha,
                seed,
                distance=distance,
                budget=budget,
                assume_degree=assume_degree,
            )
        else:
            hypothesis = load_graph(graph)
            result = graph_test(
                source.read_table(),
                hypothesis,
                epsilon,
                alpha,
                seed,
                distance=distance,
                budget=budget,
                assume_degree=assume_degree,
            )
    print_result(result, as_json, report)
    if output:
        result.network.write(output)
