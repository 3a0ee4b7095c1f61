"""`bndegree query`."""

from pathlib import Path
from typing import Annotated

import typer

from bndegree.cli.options import AsJson
from bndegree.cli.output import print_output
from bndegree.formatting import format_table
from bndegree_fast.errors import InputError


def run(
    network: Annotated[Path, typer.Argument(metavar="NETWORK", help="A BIF, XMLBIF or .net file.")],
    variable: Annotated[str, typer.Argument(metavar="VARIABLE", help="The variable to query.")],
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="A=x", help="The observed state of a variable. May be repeated."),
    ] = None,
    cpt: Annotated[
        bool, typer.Option("--cpt", help="Print the variable's conditional probability table.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compute the distribution of a variable given the states of others."""
    from bndegree.io.networks import read_network

    if cpt and given:
        raise InputError("--cpt cannot be combined with --given")
    model = read_network(network)
    if cpt:
        table = model.get_cpt(variable)
        print_output(str(table), table.to_dict(), as_json)
        return
    evidence: dict[str, str] = {}
    for text in given or ():
        name, state = _split_evidence(text, model.variables)
        if evidence.setdefault(name, state) != state:
            raise InputError(f"--given sets {name!r} to both {evidence[name]!r} and {state!r}")
    posterior = model.query(variable, evidence)
    condition = " | " + ", ".join(map("=".join, evidence.items())) if evidence else ""
    heading = f"P({variable}{condition})"
    records = [{variable: state, heading: f"{value:.4g}"} for state, value in posterior.items()]
    record = {"variable": variable, "given": evidence, "probabilities": posterior}
    print_output(format_table(records), record, as_json)


def _split_evidence(text: str, variables: tuple[str, ...]) -> tuple[str, str]:
    """Split NAME=STATE, in which both parts may contain an equals sign."""
    if "=" not in text:
        raise InputError(f"--given must have the form VARIABLE=state, got {text!r}")
    names = (name for name in variables if text.startswith(f"{name}="))
    name = max(names, key=len, default=text.partition("=")[0])
    return name, text[len(name) + 1 :]
