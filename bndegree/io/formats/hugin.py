"""Hugin's NET language, for discrete chance nodes."""

import re
from collections.abc import Iterator
from itertools import batched
from typing import Any

from bndegree.io.formats.syntax import (
    QUOTED_STRING,
    NetworkBuilder,
    add_line_number,
    format_probabilities,
    parse_syntax_tree,
    quote_name,
    split_probabilities,
    unquote_name,
)
from bndegree.model.network import Network
from bndegree_fast.errors import InputError

# A value is one token up to its semicolon: the states already determine its nesting.
_GRAMMAR = rf"""
start: net? _block* | "class" _CLASS "{{" (attribute | _block)* "}}"
_block: node | potential
net: "net" attributes
node: KIND+ NAME attributes
potential: "potential" "(" NAME ("|" NAME*)? ")" attributes
attributes: "{{" attribute* "}}"
attribute: NAME VALUE
KIND.2: /(?:discrete|continuous|node|decision|utility|function)(?=\s+[^\s{{=])/
NAME: /[^\s(){{}}|=;"%]+/
_CLASS: /\w+/
VALUE: /=(?:{QUOTED_STRING}|%[^\n]*\n|[^;"%{{}}=])*;/
%ignore /\s+|%[^\n]*/
"""
_STRING_PATTERN = re.compile(rf'%[^\n]*|({QUOTED_STRING}|[^\s()"%]+)')
_COMMENT_OR_PARENTHESIS_PATTERN = re.compile(r"%[^\n]*|[()]")
_IDENTIFIER_PATTERN = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_KEYWORDS = {"class", "continuous", "decision", "discrete", "function", "net", "node", "potential"}
_NAME_ATTRIBUTE = "bndegree_name"
"""Node names must be identifiers, so any other name is stored in this attribute."""


def parse_network(text: str) -> NetworkBuilder:
    """Parse the text of a Hugin file."""
    builder = NetworkBuilder(rows_are_weights=True)
    names: dict[str, str] = {}
    blocks: list[Any] = parse_syntax_tree(_GRAMMAR, text).children
    for block_type, read_block in (("node", _read_node), ("potential", _read_potential)):
        for *tokens, attributes in (block.children for block in blocks if block.data == block_type):
            pairs = (attribute.children for attribute in attributes.children)
            values = {str(key): value[1:-1] for key, value in pairs}
            try:
                read_block(builder, names, [str(token) for token in tokens], values)
            except InputError as error:
                raise add_line_number(tokens[0].line, error) from None
    return builder


def _split_strings(value: str) -> list[str]:
    return [unquote_name(token) for token in _STRING_PATTERN.findall(value) if token]


def _read_node(
    builder: NetworkBuilder, names: dict[str, str], tokens: list[str], values: dict[str, str]
) -> None:
    *keywords, node = tokens
    if keywords not in (["node"], ["discrete", "node"]):
        raise InputError(f"{node!r} is a {' '.join(keywords)}; only discrete chance nodes are read")
    names[node] = (_split_strings(values.get(_NAME_ATTRIBUTE, "")) or [node])[0]
    states = _split_strings(values.get("states", ""))
    # Numbered nodes leave their labels empty.
    state_values = _split_strings(values.get("state_values", ""))
    builder.add_variable(
        names[node], state_values[: len(states)] if state_values and not any(states) else states
    )


def _read_potential(
    builder: NetworkBuilder, names: dict[str, str], tokens: list[str], values: dict[str, str]
) -> None:
    child, *parents = (names.get(node, node) for node in tokens)
    if "data" not in values:
        raise InputError(f"the potential of {child!r} has no data; save it with its tables")
    builder.add_flat_cpt(
        child,
        parents,
        split_probabilities(_COMMENT_OR_PARENTHESIS_PATTERN.sub(" ", values["data"])),
    )


def render_network(network: Network) -> str:
    """Return the text of a Hugin file."""
    return "\n".join(_iter_lines(network)) + "\n"


def _assign_identifiers(names: tuple[str, ...]) -> dict[str, str]:
    nodes = {
        name: name
        for name in names
        if _IDENTIFIER_PATTERN.fullmatch(name) and name not in _KEYWORDS
    }
    used_identifiers = set(nodes)
    for index, name in enumerate(names):
        if name not in nodes:
            node = f"X{index}_" + re.sub(r"\W+", "_", name, flags=re.ASCII)
            while node in used_identifiers:
                node += "_"
            nodes[name] = node
    return nodes


def _iter_lines(network: Network) -> Iterator[str]:
    nodes = _assign_identifiers(network.variables)
    yield "net\n{\n}"
    for name, states in network.states.items():
        yield f"node {nodes[name]}\n{{"
        yield f"  states = ({' '.join(map(quote_name, states))});"
        if nodes[name] != name:
            yield f"  label = {quote_name(name)};\n  {_NAME_ATTRIBUTE} = {quote_name(name)};"
        yield "}"
    for (child, parents), cpt in zip(network.graph.items(), network.coded.cpts, strict=True):
        nested = [f"({format_probabilities(row, ' ')})" for row in cpt.tolist()]
        for arity in (len(network.states[parent]) for parent in reversed(parents)):
            groups = batched(nested, arity, strict=True)
            nested = ["(" + "\n    ".join(group) + ")" for group in groups]
        condition = " ".join(nodes[parent] for parent in parents)
        yield (
            f"potential ({nodes[child]} | {condition})"
            if parents
            else f"potential ({nodes[child]})"
        )
        yield f"{{\n  data = {nested[0]};\n}}"
