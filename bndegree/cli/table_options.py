"""The DATA argument and its options, for every command that reads a table."""

import csv
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from bndegree_fast.errors import InputError

if TYPE_CHECKING:
    from bndegree.model.table import Table


@dataclass(frozen=True)
class TableSource:
    """The command-line arguments that describe the input table."""

    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="CSV, TSV, a workbook, a Parquet file or directory, or .npy; - is standard input.",
        ),
    ]
    columns: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Use only these columns.")
    ] = None
    drop: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Omit these columns.")] = (
        None
    )
    counts: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The column with the number of independent observations per row. Survey weights "
            "are not counts: they overstate the sample size and cause false rejections.",
        ),
    ] = None
    states: Annotated[
        list[str] | None,
        typer.Option(metavar="A=x,y", help="Declare all states of a column. May be repeated."),
    ] = None
    states_from: Annotated[
        Path | None, typer.Option(metavar="NETWORK", help="Declare the states of this network.")
    ] = None
    missing: Annotated[
        Literal["refuse", "drop", "state"],
        typer.Option(help="Whether a missing cell is an error, drops its row, or is a state."),
    ] = "refuse"
    missing_values: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[A=]CODE,CODE",
            help="Further codes for missing cells, in all columns or in one. May be repeated.",
        ),
    ] = None
    bins: Annotated[
        list[str] | None,
        typer.Option(
            metavar="K|A:K|A=30,50",
            help="Bin every numeric column with many values, or one column, into K quantile bins; "
            "or bin a column at cut points. May be repeated.",
        ),
    ] = None
    discrete: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Read every value of these columns as a state."),
    ] = None
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether the first row holds the column names."),
    ] = None
    separator: Annotated[
        str | None, typer.Option(metavar="CHARACTER", help="The separator, or tab or space.")
    ] = None
    skip: Annotated[
        int | None, typer.Option(metavar="LINES", help="The number of lines above the table.")
    ] = None
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="The text encoding, such as cp1252.")
    ] = "utf-8"
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")] = None

    @property
    def input_paths(self) -> list[str | Path | None]:
        """The files that `read` may open."""
        is_directory = self.data != "-" and os.path.isdir(self.data)
        return [self.data, self.states_from, *(Path(self.data).rglob("*") if is_directory else ())]

    def read_table(self, states: Mapping[str, Sequence[str]] | None = None) -> Table:
        """Read the table. `--states` and `--bins` override a network's `states`."""
        from bndegree.io.tables import read_table

        bins = dict(map(_parse_bins, self.bins or ()))
        default_states = {
            name: labels for name, labels in (states or {}).items() if name not in bins
        }
        missing_values: dict[str | None, list[str]] = {}
        for text in self.missing_values or ():
            name, _, codes = text.partition("=") if text.find("=") > 0 else (None, "", text)
            missing_values.setdefault(name, []).extend(_split_names([codes]))
        return read_table(
            self.data,
            default_states | self._parse_declared_states(),
            header=self.header,
            separator=self.separator,
            skip=self.skip,
            encoding=self.encoding,
            sheet=self.sheet,
            columns=_split_names(self.columns) if self.columns else None,
            drop=_split_names(self.drop),
            counts=self.counts,
            missing=self.missing,
            missing_values=missing_values,
            discrete=_split_names(self.discrete),
            bins=bins,
        )

    def _parse_declared_states(self) -> dict[str, Sequence[str]]:
        declared_states: dict[str, Sequence[str]] = {}
        if self.states_from:
            from bndegree.io.networks import read_network

            declared_states |= read_network(self.states_from).states
        for text in self.states or ():
            name, equals_sign, states = text.partition("=")
            if not equals_sign:
                raise InputError(f"--states must have the form COLUMN=state,state, got {text!r}")
            declared_states[name] = _split_names([states])
        return declared_states


def _parse_bins(text: str) -> tuple[str | None, int | list[float]]:
    """Parse one `--bins` value into a column, or None for all, and a bin count or cut points."""
    name, equals_sign, cut_points = text.rpartition("=")
    try:
        if equals_sign:
            return name, list(map(float, cut_points.split(",")))
        name, colon, bin_count = text.rpartition(":")
        return name if colon else None, int(bin_count)
    except ValueError:
        raise InputError(
            f"--bins must have the form 3, COLUMN:3 or COLUMN=30,50, got {text!r}"
        ) from None


def _split_names(texts: list[str] | None) -> list[str]:
    """Parse each of `texts` as a CSV row, so that a quoted name can contain a comma."""
    try:
        return [
            name.strip() for row in csv.reader(texts or (), skipinitialspace=True) for name in row
        ]
    except csv.Error:
        raise InputError(f"expected comma-separated names, got {texts!r}") from None


def add_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter of `command` whose type is a dataclass by the fields of that class.

    The first parameter is a `TableSource`, whose options are listed last.
    """
    originals = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in originals if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    (data_parameter, *table_parameters), *other_groups = (
        fields[p.name].values() if p.name in groups else [p] for p in originals
    )
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for parameter in (data_parameter, *chain(*other_groups), *table_parameters)
    ]

    @wraps(command)
    def run_command(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
