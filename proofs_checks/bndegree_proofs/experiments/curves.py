"""The result of an experiment."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Experiment:
    """The curves of one plot, with its labels and a description of the method."""

    title: str
    method: str
    x_label: str
    y_label: str
    is_x_logarithmic: bool
    x: list[float]
    curves: dict[str, list[float]]
    """Every y is above 0, and is drawn on a logarithmic scale."""
