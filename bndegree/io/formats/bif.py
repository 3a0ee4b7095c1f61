"""The Bayesian Interchange Format, as JavaBayes, bnlearn, pgmpy and aGrUM write it."""

import re
from collections.abc import Container, Iterator
from itertools import product
from typing import Any

from bndegree.formatting import format_names
from bndegree.io.formats.syntax import (
    QUOTED_STRING,
    NetworkBuilder,
    add_line_number,
    format_probabilities,
    parse_syntax_tree,
    quote_name,
    split_probabilities,
    unquote_name,
    validate_entry_count,
)
from bndegree.model.names import build_index, get_index
from bndegree.model.network import Network
from bndegree_fast.errors import InputError

_COMMENT = r"\/\/[^\n]*|\/\*[\s\S]*?\*\/"
# A list of names or of numbers is one token: programs write names such as `(0_5]` and `M. Work`
# without quotation marks, and large tables parse several times faster.
_GRAMMAR = rf"""
start: (network | variable | probability)*
network: "network" TITLE? "{{" _PROPERTY* "}}"
variable: "variable" TITLE "{{" _PROPERTY* "type" "discrete" SIZE STATES ";"? _PROPERTY* "}}"
probability: "probability" FAMILY "{{" (entry | _PROPERTY)* "}}"
entry: (TABLE | DEFAULT | CONTEXT) NUMBERS+ ";"
TABLE: "table"
DEFAULT: "default"
TITLE: /{QUOTED_STRING}|(?![\s\/])(?:(?!\/[\/*])[^{{}};"\n])+/
SIZE: /\[\s*[0-9]{{1,9}}\s*\]/
STATES: /\{{(?:{QUOTED_STRING}|[^{{}};"])*\}}/
FAMILY: /\((?:{QUOTED_STRING}|[^{{}};"])*?\)(?=\s*[{{\/])/
CONTEXT: /\((?:{QUOTED_STRING}|[^{{}};"])*?\)(?=\s*[-+.\/0-9])/
NUMBERS: /[-+.,0-9](?:[-+.,0-9eE\s]|\/(?=[0-9]))*/
_PROPERTY: /property(?:{QUOTED_STRING}|[^;"])*;/
%ignore /\s+|{_COMMENT}/
"""
_TOKEN_PATTERN = re.compile(rf'{_COMMENT}|({QUOTED_STRING}|[,|]|(?:(?!/[/*])[^\s,|"])+)')
_UNQUOTED_NAME_PATTERN = re.compile(r"(?:[\w.+<>=-]|(?<=\w)/(?=\w))+")


def parse_network(text: str) -> NetworkBuilder:
    """Parse the text of a BIF file."""
    builder = NetworkBuilder()
    blocks: list[Any] = parse_syntax_tree(_GRAMMAR, text).children
    for name_token, size_token, states in (
        block.children for block in blocks if block.data == "variable"
    ):
        name, labels = unquote_name(name_token.strip()), _split_names(states[1:-1])
        try:
            if len(labels) != int(size_token[1:-1]):
                raise InputError(f"{name!r} declares {size_token} states and lists {len(labels)}")
            builder.add_variable(name, labels)
        except InputError as error:
            raise add_line_number(name_token.line, error) from None
    for family, *entries in (block.children for block in blocks if block.data == "probability"):
        _read_cpt(builder, family, [entry.children for entry in entries])
    return builder


def _split_names(text: str, known_names: Container[str] = ()) -> list[str]:
    """Split `text` at commas and bars, or at spaces if it has none. Keep `known_names` whole."""
    if text.strip() in known_names and '"' not in text:
        return [text.strip()]
    tokens = [token for token in _TOKEN_PATTERN.findall(text) if token]
    if "," not in tokens and "|" not in tokens:
        return [unquote_name(token) for token in tokens]
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token in (",", "|"):
            groups.append([])
        else:
            groups[-1].append(unquote_name(token))
    names = []
    for group in filter(None, groups):
        is_list = " ".join(group) not in known_names and all(name in known_names for name in group)
        names += group if is_list else [" ".join(group)]
    return names


def _read_cpt(builder: NetworkBuilder, family: Any, entries: list[list[Any]]) -> None:
    line = family.line
    try:
        child, *parents = _split_names(family[1:-1], builder.states) or [""]
        row_count, arity = builder.add_family(child, parents), len(builder.states[child])
        state_indices = {parent: build_index(builder.states[parent]) for parent in parents}
        rows: dict[int, list[str]] = {}
        default_row: list[str] = []
        for head, *number_tokens in entries:
            line, values = head.line, split_probabilities(" ".join(number_tokens))
            validate_entry_count(
                child, values, row_count * arity if head.type == "TABLE" else arity
            )
            if head.type == "DEFAULT":
                default_row = values
                continue
            # In a flat table, the child's state changes slowest.
            new_rows = (
                {index: values[index::row_count] for index in range(row_count)}
                if head.type == "TABLE"
                else {_compute_row_index(head[1:-1], state_indices): values}
            )
            if not rows.keys().isdisjoint(new_rows):
                raise InputError(f"this row of the table of {child!r} is a duplicate")
            rows |= new_rows
        line = family.line
        if len(rows) < row_count and not default_row:
            contexts = enumerate(product(*(builder.states[parent] for parent in parents)))
            absent_context = next(context for index, context in contexts if index not in rows)
            raise InputError(
                f"the table of {child!r} lacks the row ({format_names(absent_context)})"
            )
        builder.cpts[child] = [rows.get(index, default_row) for index in range(row_count)]
    except InputError as error:
        raise add_line_number(line, error) from None


def _compute_row_index(context: str, state_indices: dict[str, dict[str, int]]) -> int:
    states = _split_names(
        context, next(iter(state_indices.values())) if len(state_indices) == 1 else ()
    )
    if len(states) != len(state_indices):
        raise InputError(
            f"({context}) must give one state for each of {format_names(state_indices) or 'none'}"
        )
    row_index = 0
    for state, (parent, indices) in zip(states, state_indices.items(), strict=True):
        row_index = row_index * len(indices) + get_index(state, indices, f"state of {parent!r}")
    return row_index


def render_network(network: Network) -> str:
    """Return the text of a BIF file."""
    return "\n".join(_iter_lines(network)) + "\n"


def _format_name(name: str) -> str:
    return name if _UNQUOTED_NAME_PATTERN.fullmatch(name) else quote_name(name)


def _iter_lines(network: Network) -> Iterator[str]:
    states = {name: list(map(_format_name, labels)) for name, labels in network.states.items()}
    yield "network unknown {\n}"
    for name, labels in states.items():
        yield f"variable {_format_name(name)} {{"
        yield f"  type discrete [ {len(labels)} ] {{ {', '.join(labels)} }};\n}}"
    for (child, parents), cpt in zip(network.graph.items(), network.coded.cpts, strict=True):
        condition = f" | {', '.join(map(_format_name, parents))}" if parents else ""
        yield f"probability ( {_format_name(child)}{condition} ) {{"
        contexts = product(*(states[parent] for parent in parents))
        for context, row in zip(contexts, cpt.tolist(), strict=True):
            head = f"({', '.join(context)})" if parents else "table"
            yield f"  {head} {format_probabilities(row, ', ')};"
        yield "}"
