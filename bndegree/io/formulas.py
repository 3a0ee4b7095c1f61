"""Reversible escaping of CSV cells that a spreadsheet would evaluate as formulas.

Such a cell gets a leading apostrophe. The file then starts with `ESCAPED_FILE_PREFIX`, and only
such a file is unescaped, so apostrophes in any other file are kept.
"""

import codecs

from bndegree.model.labels import FORMULA_PATTERN, parse_number

ESCAPED_FILE_PREFIX = codecs.BOM_UTF8 + b'"'


def is_formula(text: str) -> bool:
    """Return whether `text` starts like a formula and is neither a number nor a single sign."""
    is_number = parse_number(text) is not None
    return bool(FORMULA_PATTERN.match(text)) and text not in ("+", "-") and not is_number


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to a formula, and to text that would be taken for an escaped one."""
    return f"'{text}" if is_formula(text.lstrip("'")) else text


def unescape_formula(text: str) -> str:
    """Invert `escape_formula`."""
    return text.removeprefix("'") if is_formula(text.lstrip("'")) else text
