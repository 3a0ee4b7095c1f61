"""What the network formats share: the parsed form, number syntax and quoted names."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import TYPE_CHECKING

from bndegree.model.labels import create_states
from bndegree_fast.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_ENTRY_COUNT = 1 << 25

QUOTED_STRING = r'"(?:[^"\\]|\\.)*"'
# The digits are bounded, because an exact 1e-999999999 would exhaust the memory.
_NUMBER_PATTERN = re.compile(
    r"[+-]?(?:(?:\d{1,400}(?:\.\d{0,400})?|\.\d{1,400})(?:[eE][+-]?\d{1,3})?"
    r"|\d{1,400}/[1-9]\d{0,400})",
    re.ASCII,
)
_ESCAPE_PATTERN = re.compile(r'(?:\\["\\bfnrt]|\\u00[01][0-9a-f])')


@dataclass
class NetworkBuilder:
    """The declarations of one file. Probabilities stay text, so that they can be read exactly."""

    rows_are_weights: bool = False
    states: dict[str, tuple[str, ...]] = field(default_factory=dict)
    graph: dict[str, list[str]] = field(default_factory=dict)
    cpts: dict[str, list[list[str]]] = field(default_factory=dict)
    entry_count: int = 0

    def add_variable(self, name: str, states: list[str]) -> None:
        """Declare the variable `name` with `states`."""
        if name in self.states:
            raise InputError(f"variable {name!r} is declared twice")
        self.states[name] = create_states(name, states)

    def add_family(self, child: str, parents: list[str]) -> int:
        """Set the `parents` of `child`, and return the number of rows that its table needs."""
        for name in (child, *parents):
            if name not in self.states:
                raise InputError(f"variable {name!r} is not declared")
        if child in self.graph:
            raise InputError(f"variable {child!r} has two probability tables")
        self.graph[child] = parents
        row_count = prod(len(self.states[parent]) for parent in parents)
        self.entry_count += row_count * len(self.states[child])
        if self.entry_count > MAX_ENTRY_COUNT:
            raise TooLargeError(
                f"with the {len(parents)} parents of {child!r}, the tables need "
                f"2^{self.entry_count.bit_length() - 1} entries or more, and the limit is "
                f"{MAX_ENTRY_COUNT:,}; give it fewer parents or fewer states"
            )
        return row_count

    def add_flat_cpt(self, child: str, parents: list[str], entries: list[str]) -> None:
        """Add a family and its table, in whose `entries` the child's state changes fastest."""
        row_count, arity = self.add_family(child, parents), len(self.states[child])
        validate_entry_count(child, entries, row_count * arity)
        self.cpts[child] = [entries[i : i + arity] for i in range(0, len(entries), arity)]


def validate_entry_count(child: str, entries: list[str], expected_count: int) -> None:
    """Raise `InputError` unless the table of `child` has `expected_count` `entries`."""
    if len(entries) != expected_count:
        raise InputError(
            f"{child!r} needs {expected_count:,} probabilities here, got {len(entries):,}"
        )


def split_probabilities(text: str) -> list[str]:
    """Split `text` at commas and whitespace into decimal numbers and fractions."""
    tokens = text.replace(",", " ").split()
    for token in tokens:
        if not _NUMBER_PATTERN.fullmatch(token):
            raise InputError(f"a probability must be a number or a fraction, got {token[:40]!r}")
    return tokens


def format_probabilities(values: Iterable[float], separator: str) -> str:
    """Join `values` with the shortest digits that parse to the same floats."""
    return separator.join(map(repr, values))


def quote_name(name: str) -> str:
    """Return `name` in double quotes, with JSON escapes."""
    return json.dumps(name, ensure_ascii=False)


def unquote_name(token: str) -> str:
    """Invert `quote_name`. A backslash that starts no escape is kept, as other programs mean it."""
    if not token.startswith('"'):
        return str(token)
    return _ESCAPE_PATTERN.sub(lambda escape: json.loads(f'"{escape[0]}"'), token[1:-1])


def add_line_number(line: int | None, error: object) -> InputError:
    """Create an error that prefixes `line` to an `InputError` or a message."""
    error_type = type(error) if isinstance(error, InputError) else InputError
    return error_type(f"line {line}: {error}")


@cache
def _create_parser(grammar: str) -> Lark:
    from lark import Lark

    return Lark(grammar, parser="lalr")


def parse_syntax_tree(grammar: str, text: str) -> Tree[Token]:
    """Parse `text` with the Lark `grammar`, or raise `InputError` with the line number."""
    from lark import UnexpectedInput, UnexpectedToken

    try:
        return _create_parser(grammar).parse(text)
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            last_line = text.rstrip().count("\n") + 1
            raise add_line_number(last_line, "unexpected end of input") from None
        start = error.pos_in_stream or 0
        context = text[start : start + 30].partition("\n")[0]
        raise add_line_number(error.line, f"syntax error at {context!r}") from None
