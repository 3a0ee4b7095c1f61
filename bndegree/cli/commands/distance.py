"""The command `bndegree distance`."""

from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.options import AsJson, Seed
from bndegree.cli.output import print_output, show_progress
from bndegree_fast.inference import DEFAULT_SAMPLE_SIZE


def run(
    p_path: Annotated[Path, typer.Argument(metavar="P", help="A BIF, XMLBIF or .net file.")],
    q_path: Annotated[Path, typer.Argument(metavar="Q", help="A network on the same variables.")],
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", help="hellinger, tv, kl or chi2; may be repeated. Default: all."),
    ] = None,
    row_count: Annotated[
        int, typer.Option("-m", "--rows", help="Sample size if no exact method is feasible.")
    ] = DEFAULT_SAMPLE_SIZE,
    alpha: Annotated[float, typer.Option(help="Each interval has confidence 1 − alpha.")] = 0.05,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Compute divergences of the network P from the network Q."""
    from bndegree.api.divergences import DIVERGENCE_NAMES, divergence
    from bndegree.io.networks import read_network
    from bndegree.validation import validate_choice

    requested = [validate_choice("kind", k, DIVERGENCE_NAMES) for k in kinds or DIVERGENCE_NAMES]
    with show_progress():
        p, q = read_network(p_path), read_network(q_path)
        results = {
            kind: divergence(p, q, kind, rows=row_count, alpha=alpha, seed=seed)
            for kind in dict.fromkeys(requested)
        }
    text = "\n".join(line for result in results.values() for line in result.lines)
    print_output(text, {kind: result.to_dict() for kind, result in results.items()}, as_json)
