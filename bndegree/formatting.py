"""Formatting of numbers, names and tables. Bounds are rounded outward, so that they still hold."""

import math
import re
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from decimal import MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Literal

from bndegree_fast.stats.rounding import round_down, round_up

DISTANCE_NAMES = {"hellinger": "Hellinger distance", "tv": "total variation distance"}
_LINE_WIDTH = 96
_MAX_LISTED_NAMES = 12
# C0 and C1 controls, Unicode line and paragraph separators, and bidirectional overrides.
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def exponentiate_p_value(log_p: float) -> float:
    """Return exp(`log_p`) rounded up, and at least the smallest normal float."""
    return min(max(math.nextafter(math.exp(log_p), 1), sys.float_info.min), 1.0)


def format_p_value(log_p: float) -> str:
    """Format the p-value exp(`log_p`) as an upper bound with two significant digits."""
    if log_p >= 0:
        return "p = 1"
    p_value = round_up(Decimal(log_p).exp(Context(prec=20, Emin=MIN_EMIN)), 2)
    return f"p ≤ {p_value:f}" if p_value >= Decimal("0.0001") else f"p ≤ {p_value:.1e}"


def format_upper_bound(bound: float) -> str:
    """Format `bound` with three significant digits, rounded up."""
    return f"{round_up(bound, 3):f}"


def format_number(count: float) -> str:
    """Format `count` with thousands separators, or in scientific notation from 10¹⁰."""
    if count < 1e10:
        return f"{count:,.0f}"
    return f"{count:.1e}".replace("e+", "e") if count < math.inf else "more than 1e300"


def format_estimate(count: float) -> str:
    """Format `count` like `format_number`, and say that it is approximate."""
    return f"about {format_number(count)}" if count < math.inf else format_number(count)


def format_confidence(alpha: float) -> str:
    """Format the confidence level 1 − `alpha` as a percentage, rounded down."""
    percentage = round_down(100 * (1 - Fraction(repr(alpha))), 12)
    return f"{percentage.normalize():f}% confidence"


def format_count(count: int, noun: str) -> str:
    """Format `count` followed by `noun` in the singular or its regular plural."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def format_table_size(row_count: int, variable_count: int) -> str:
    """Format the sentence that states the size of the input table."""
    return f"Read {format_count(row_count, 'row')} of {format_count(variable_count, 'variable')}."


def format_names(names: Iterable[str]) -> str:
    """Format `names` as a quoted, comma-separated list, truncated after twelve."""
    quoted_names = [repr(name) for name in names]
    omitted_count = len(quoted_names) - _MAX_LISTED_NAMES
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(quoted_names[:_MAX_LISTED_NAMES]) + suffix


def escape_control_characters(text: str) -> str:
    """Escape control characters and newlines in `text`, so that a name cannot forge output."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def wrap_paragraphs(paragraphs: Iterable[str]) -> str:
    """Escape and wrap each of `paragraphs`, with a hanging indent."""
    wrapper = textwrap.TextWrapper(
        _LINE_WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(wrapper.fill(escape_control_characters(text)) for text in paragraphs)


def format_table(
    records: Sequence[Mapping[str, object]], justify: Literal["left", "right"] = "left"
) -> str:
    """Format `records` as aligned plain text, with the keys of the first record as the header."""
    from rich.cells import cell_len  # `rich.table` takes 30 times as long to lay out the cells.

    keys = list(records[0]) if records else []
    rows = [keys, *([str(record[key]) for key in keys] for record in records)]
    rows = [list(map(escape_control_characters, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    align = str.ljust if justify == "left" else str.rjust

    def pad_cell(text: str, width: int) -> str:
        return align(text, width + len(text) - cell_len(text))

    return "\n".join("  ".join(map(pad_cell, row, widths, strict=True)).rstrip() for row in rows)
