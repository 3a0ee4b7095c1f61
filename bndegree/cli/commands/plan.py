"""`bndegree plan`."""

from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.options import Alpha, AsJson, Distance, Epsilon, Seed
from bndegree.cli.output import print_result
from bndegree_fast.errors import InputError


def run(
    network: Annotated[
        Path | None, typer.Argument(help="Plan for this network, instead of -n and -d.")
    ] = None,
    variable_count: Annotated[
        int | None, typer.Option("-n", "--variables", help="Number of variables.")
    ] = None,
    degree: Annotated[
        int | None, typer.Option("-d", "--degree", help="Maximum number of parents per node.")
    ] = None,
    states: Annotated[int, typer.Option(help="Number of states of each variable, with -n.")] = 2,
    epsilon: Epsilon = 0.2,
    alpha: Alpha = 0.05,
    distance: Distance = "hellinger",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Estimate the sample size at which the test accepts, and compare it with the paper's."""
    from bndegree.api.planning import plan
    from bndegree.io.networks import read_network

    if network is None and variable_count is not None and degree is not None:
        result = plan(variable_count, degree, epsilon, alpha, distance=distance, states=states)
    elif network is not None and variable_count is None:
        result = plan(read_network(network), degree, epsilon, alpha, distance=distance, seed=seed)
    else:
        raise InputError("pass either -n and -d, or a network file")
    print_result(result, as_json)
