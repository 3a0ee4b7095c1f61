"""The options that the commands `learn`, `fit` and `arcs` share."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from bndegree.cli.options import Seed
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS

RequiredArcs = Annotated[
    list[str] | None,
    typer.Option("--require", metavar="PARENT,CHILD", help="A required arc. Repeatable."),
]
ForbiddenArcs = Annotated[
    list[str] | None,
    typer.Option("--forbid", metavar="PARENT,CHILD", help="A forbidden arc. Repeatable."),
]
Limits = Annotated[
    list[str] | None,
    typer.Option("--limit", metavar="NAME=K", help="Maximum in-degree of one node. Repeatable."),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option(
        "--tier",
        metavar="A,B",
        help="Variables of one tier. Repeat in temporal order; no arc points to an earlier tier.",
    ),
]
EquivalentSampleSize = Annotated[float, typer.Option(help="Total weight of the BDeu prior.")]
GraphPrior = Annotated[str, typer.Option(help="uniform, or sparse: 1 / C(n − 1, k) for k parents.")]
Pseudocount = Annotated[float, typer.Option(help="Added to each cell; 0 is maximum likelihood.")]
OperationLimit = Annotated[float, typer.Option("--budget", help="Operation limit.")]


@dataclass(frozen=True)
class StructureOptions:
    """The options that `learn` and `arcs` share."""

    required: RequiredArcs = None
    forbidden: ForbiddenArcs = None
    limits: Limits = None
    tiers: Tiers = None
    equivalent_sample_size: EquivalentSampleSize = 1.0
    graph_prior: GraphPrior = "uniform"
    seed: Seed = 0
    budget: OperationLimit = DEFAULT_OPERATIONS

    def parse_keywords(self, names: Collection[str]) -> dict[str, Any]:
        """Parse the options into keyword arguments of the API, given the column `names`."""
        return vars(self) | {
            "required": [_parse_arc("--require", text, names) for text in self.required or ()],
            "forbidden": [_parse_arc("--forbid", text, names) for text in self.forbidden or ()],
            "limits": dict(_parse_limit(text, names) for text in self.limits or ()),
            "tiers": [_parse_tier(text, names) for text in self.tiers or ()],
        }


def _parse_arc(option: str, text: str, names: Collection[str]) -> tuple[str, str]:
    """Try to split `text` at each comma, because names can contain commas."""
    splits = [
        (_resolve_name(text[:index], names), _resolve_name(text[index + 1 :], names))
        for index, character in enumerate(text)
        if character == ","
    ]
    valid_splits = [split for split in splits if all(name in names for name in split)]
    if len(valid_splits or splits) != 1:
        constraint = "split in only one way" if valid_splits else "name two columns"
        raise InputError(f"{option} must {constraint} as PARENT,CHILD, got {text!r}")
    return (valid_splits or splits)[0]


def _parse_limit(text: str, names: Collection[str]) -> tuple[str, int]:
    name, equals_sign, digits = text.rpartition("=")
    if not equals_sign or not digits.strip().isdecimal() or len(digits) > 100:
        raise InputError(f"--limit must have the form NAME=K with an integer K >= 0, got {text!r}")
    return _resolve_name(name, names), int(digits)


def _parse_tier(text: str, names: Collection[str]) -> list[str]:
    """Parse `text` as one column name, or else as a CSV row of names."""
    if text in names:
        return [text]
    try:
        fields = next(csv.reader([text], skipinitialspace=True))
    except csv.Error:
        fields = []
    if not (tier := [_resolve_name(field, names) for field in fields if field.strip()]):
        raise InputError(f"--tier must list comma-separated columns, got {text!r}")
    return tier


def _resolve_name(text: str, names: Collection[str]) -> str:
    return text if text in names else text.strip()
