"""Bins of a numeric variable. Their labels define them, so they survive in a network file."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bndegree_fast.arrays import Floats, Ints

_BOUND = r"(-?(?:\d+(?:\.\d+)?(?:e[+-]?\d+)?|inf))"
_LABEL_PATTERN = re.compile(rf"<={_BOUND}|>{_BOUND}|\({_BOUND}, {_BOUND}\]", re.ASCII)


@dataclass(frozen=True, eq=False)
class Bins:
    """Disjoint right-closed intervals in increasing order."""

    labels: Sequence[str]
    lower_bounds: Floats
    upper_bounds: Floats

    def assign_bins(self, numbers: Floats) -> Ints:
        """Return the index of the interval that contains each of `numbers`, or -1."""
        indices = np.searchsorted(self.upper_bounds, numbers).clip(max=len(self.labels) - 1)
        lower_bounds = self.lower_bounds[indices]
        is_above = (numbers > lower_bounds) | (lower_bounds == -math.inf)
        return np.where(is_above & (numbers <= self.upper_bounds[indices]), indices, -1)


def format_cut_point(cut_point: float) -> str:
    """Format `cut_point` with the shortest digits that parse to the same float."""
    return repr(float(cut_point) + 0.0).removesuffix(".0")


def create_bins(cut_points: Sequence[float]) -> Bins:
    """Partition the real line at one or more increasing `cut_points`."""
    texts = list(map(format_cut_point, cut_points))
    inner_labels = [f"({lower}, {upper}]" for lower, upper in pairwise(texts)]
    bounds = np.array([-math.inf, *cut_points, math.inf])
    return Bins([f"<={texts[0]}", *inner_labels, f">{texts[-1]}"], bounds[:-1], bounds[1:])


def parse_bins(states: Iterable[str]) -> Bins | None:
    """Return the bins that `states` name, if all states with a digit are disjoint intervals."""
    intervals = []
    for state in states:
        if match := _LABEL_PATTERN.fullmatch(state):
            lower, upper = match[2] or match[3] or "-inf", match[1] or match[4] or "inf"
            intervals.append((float(lower), float(upper), state))
        elif any(map(str.isdigit, state)):
            return None
    intervals.sort()
    if not intervals or any(left[1] > right[0] for left, right in pairwise(intervals)):
        return None
    lower_bounds, upper_bounds, labels = zip(*intervals, strict=True)
    return Bins(labels, np.array(lower_bounds), np.array(upper_bounds))
