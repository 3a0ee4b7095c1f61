"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option(help="Seed of the random number generators.")]
Degree = Annotated[int, typer.Option("-d", "--degree", help="Maximum number of parents per node.")]
Epsilon = Annotated[float, typer.Option(help="Largest distance that is accepted.")]
Alpha = Annotated[float, typer.Option(help="Significance level of each test and bound.")]
Distance = Annotated[str, typer.Option(help="hellinger or tv (total variation).")]
Operations = Annotated[
    float, typer.Option("--budget", help="Operation limit. A larger one can add power.")
]
Report = Annotated[Path | None, typer.Option(help="Path of a self-contained HTML report.")]
