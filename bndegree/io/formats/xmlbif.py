"""XMLBIF 0.3."""

import codecs
import re
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from bndegree.io.formats.syntax import (
    NetworkBuilder,
    add_line_number,
    format_probabilities,
    split_probabilities,
)
from bndegree.model.network import Network
from bndegree_fast.errors import InputError

_INVALID_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_network(content: bytes) -> NetworkBuilder:
    """Parse the bytes of an XMLBIF file, in the encoding that they declare."""
    root, lines = _parse_elements(content)
    builder = NetworkBuilder()
    # Version 0.2 calls a definition a probability, and an outcome a value.
    for element in (*root.iter("VARIABLE"), *root.iter("DEFINITION"), *root.iter("PROBABILITY")):
        try:
            if element.tag != "VARIABLE":
                entries = split_probabilities(_get_single_text(element, "TABLE"))
                builder.add_flat_cpt(
                    _get_single_text(element, "FOR"), _get_texts(element, "GIVEN"), entries
                )
            elif (variable_type := element.get("TYPE", "nature")) in ("nature", "discrete"):
                states = _get_texts(element, "OUTCOME") or _get_texts(element, "VALUE")
                builder.add_variable(_get_single_text(element, "NAME"), states)
            else:
                raise InputError(f"the variable's TYPE must be 'nature', got {variable_type!r}")
        except InputError as error:
            raise add_line_number(lines[element], error) from None
    return builder


def _parse_elements(content: bytes) -> tuple[Element, dict[Element, int]]:
    """Return the root, and the line on which each element starts."""
    # XML forbids whitespace before the declaration, but copying and pasting often adds it.
    document = content.removeprefix(codecs.BOM_UTF8).lstrip()
    line_offset = content.count(b"\n", 0, len(content) - len(document))
    builder, parser = TreeBuilder(), expat.ParserCreate()
    lines: dict[Element, int] = {}

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        upper_attributes = {key.upper(): value for key, value in attributes.items()}
        lines[builder.start(tag.upper(), upper_attributes)] = line_offset + parser.CurrentLineNumber

    def reject_entity(*_: object) -> None:
        raise add_line_number(
            line_offset + parser.CurrentLineNumber, "XMLBIF must not declare entities"
        )

    parser.StartElementHandler = start_element
    parser.EndElementHandler = lambda tag: builder.end(tag.upper())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = reject_entity
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        raise add_line_number(
            line_offset + error.lineno, f"syntax error: {expat.ErrorString(error.code)}"
        ) from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"the declared XML encoding is not supported ({error})") from None
    return builder.close(), lines


def _get_texts(parent: Element, tag: str) -> list[str]:
    return [
        (child.text or "") if child.get("XML:SPACE") == "preserve" else (child.text or "").strip()
        for child in parent.iterfind(tag)
    ]


def _get_single_text(parent: Element, tag: str) -> str:
    texts = _get_texts(parent, tag)
    if len(texts) != 1:
        raise InputError(f"a {parent.tag} must have exactly one {tag}, got {len(texts)}")
    return texts[0]


def render_network(network: Network) -> str:
    """Return the text of an XMLBIF file."""
    return "\n".join(_iter_lines(network)) + "\n"


def _format_element(tag: str, name: str) -> str:
    if _INVALID_CHARACTER_PATTERN.search(name):
        raise InputError(f"XML cannot hold the control character in {name!r}; write a .bif file")
    space = "" if name == name.strip() else ' xml:space="preserve"'
    return f"  <{tag}{space}>{escape(name, quote=False).replace(chr(13), '&#13;')}</{tag}>"


def _iter_lines(network: Network) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<BIF VERSION="0.3">\n<NETWORK>\n<NAME>unknown</NAME>'
    for name, states in network.states.items():
        yield '<VARIABLE TYPE="nature">'
        yield _format_element("NAME", name)
        yield from (_format_element("OUTCOME", state) for state in states)
        yield "</VARIABLE>"
    for (child, parents), cpt in zip(network.graph.items(), network.coded.cpts, strict=True):
        yield "<DEFINITION>"
        yield _format_element("FOR", child)
        yield from (_format_element("GIVEN", parent) for parent in parents)
        yield f"  <TABLE>{format_probabilities(cpt.ravel().tolist(), ' ')}</TABLE>\n</DEFINITION>"
    yield "</NETWORK>\n</BIF>"
