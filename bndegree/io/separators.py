"""Detection of the separator of a text table."""

import csv
import re
from collections.abc import Sequence
from itertools import cycle, islice

from bndegree_fast.errors import InputError

# If two fit equally well, the one that is less likely to occur inside a cell comes first.
_SEPARATORS = "\t;|, "
_QUOTED_CELL_PATTERN = re.compile(r'(?<![^\t;|, \r\n])"(?:[^"]++|"")*+"')
# Fewer than the ten lines that the sniffer examines first, so that a title alone cannot decide.
_TOP_LINE_COUNT = 8
_SAMPLE_LENGTH = 1 << 19
_SAMPLE_LINE_COUNT_RANGE = (60, 400)


def remove_quoted_text(text: str) -> list[str]:
    """Return the non-blank lines of `text` without quoted cells, quotes and repeated spaces."""
    text = _QUOTED_CELL_PATTERN.sub("x", text).replace('"', "").replace("'", "")
    lines = re.split("[\r\n]+", re.sub("  +", " ", text))
    return [line.strip(" ") for line in lines if line.strip()]


def detect_separator(lines: Sequence[str]) -> str | None:
    """Return the separator of `lines` from `remove_quoted_text`, or None if none fits."""
    # The sniffer reads on until 95% of the lines agree, so rows are repeated to outweigh a title.
    rows = lines[len(lines) // 2 : -1] or lines[-1:]
    min_count, max_count = _SAMPLE_LINE_COUNT_RANGE
    row_count = min(max(_SAMPLE_LENGTH // max(map(len, rows), default=1), min_count), max_count)
    sample = [*lines[:_TOP_LINE_COUNT], *islice(cycle(rows), row_count)]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff("\n".join(sample), _SEPARATORS).delimiter
    except csv.Error:
        return None


def validate_unambiguous(lines: Sequence[str], separator: str | None) -> None:
    """Raise `InputError` if another separator is as plausible for `lines`, header first.

    `separator` is None for a single column.
    """
    for other in _SEPARATORS.replace(separator or "\0", ""):
        counts = [line.count(other) for line in lines]
        if separator is None or separator == " ":
            is_plausible = 2 * sum(map(bool, counts)) > len(counts) and (other != " " or counts[0])
        else:
            is_plausible = other != " " and min(counts) == max(counts) > 0
        if is_plausible and separator:
            raise InputError(
                f"both {separator!r} and {other!r} could separate the cells; specify --separator"
            )
        if is_plausible:
            raise InputError(
                f"most lines contain {other!r}, but not equally often; specify --separator "
                f"{other!r} to find the irregular line, or another one to read a single column"
            )
