"""The options that `test` and `scan` share."""

from typing import Annotated

import typer

AssumeDegree = Annotated[
    int | None,
    typer.Option(
        metavar="K",
        help="Assume that the true distribution has at most K parents per node. The distance bound "
        "then needs far fewer rows, and holds only under that assumption.",
    ),
]
