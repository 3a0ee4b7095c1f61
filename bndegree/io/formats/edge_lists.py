"""Graphs as lists: arrows, two columns of names, or a model string of bnlearn."""

import csv
import re
from collections.abc import Iterator

from bndegree.io.formats.syntax import QUOTED_STRING, add_line_number, unquote_name
from bndegree.model.names import NamedGraph
from bndegree_fast.errors import InputError

_EDGE = r"<-+>|↔|-+>|<-+|→|←|(?<=\s)(?:--+|—|o-[o>])(?=\s)"
EDGE_PATTERN = re.compile(_EDGE)
_TOKEN_PATTERN = re.compile(rf"\s*(?:({_EDGE})|([,;])|({QUOTED_STRING}|(?:(?!{_EDGE})[^,;])+))")
_FAMILY_PATTERN = re.compile(r"\s*\[([^\[\]|]+)(?:\|([^\[\]|]+))?\]\s*")
_HEADERS = [
    ("from", "to"),
    ("parent", "child"),
    ("source", "target"),
    ("tail", "head"),
    ("cause", "effect"),
]


def parse_model_string(text: str) -> NamedGraph:
    """Parse a model string of bnlearn, such as `[A][B|A][C|A:B]`."""
    if remainder := _FAMILY_PATTERN.sub("", text):
        raise InputError(
            f"a model string must have the form [A][B|A][C|A:B], got {remainder[:40]!r}"
        )
    graph: NamedGraph = {}
    for child, parents in _FAMILY_PATTERN.findall(text):
        if child.strip() in graph:
            raise InputError(f"the model string lists {child.strip()!r} twice")
        graph[child.strip()] = [name.strip() for name in parents.split(":")] if parents else []
    return graph


def parse_arrow_list(text: str) -> NamedGraph:
    """Parse paths such as `A -> B <- C`, separated by line ends, commas or semicolons."""
    graph: NamedGraph = {}
    for line_number, line in _iter_content_lines(text):
        paths: list[list[str]] = [[]]
        for edge, separator, name in _TOKEN_PATTERN.findall(line):
            if separator:
                paths.append([])
            elif bool(edge) != len(paths[-1]) % 2:
                raise add_line_number(line_number, f"syntax error at {(edge or name)[:30]!r}")
            else:
                paths[-1].append(edge or unquote_name(name.strip()))
        paths = list(filter(None, paths))
        # "A -> B, C" could mean two children, or a child and an isolated variable.
        if any(len(path) == 1 for path in paths) and max(map(len, paths)) > 1 and ";" not in line:
            raise add_line_number(line_number, "write each arc in full, as in A -> B, A -> C")
        for path in paths:
            _add_path(graph, path, line_number)
    return graph


def _add_path(graph: NamedGraph, path: list[str], line_number: int) -> None:
    """Add alternating names and arrows to `graph`."""
    if len(path) % 2 == 0:
        raise add_line_number(line_number, f"expected a name after {path[-1]}")
    for name in path[::2]:
        graph.setdefault(name, [])
    for left, edge, right in zip(path[::2], path[1::2], path[2::2], strict=False):
        if not re.fullmatch("-+>|<-+|→|←", edge):
            raise add_line_number(line_number, f"every edge must be -> or <-, got {edge}")
        parent, child = (left, right) if edge[-1] in ">→" else (right, left)
        graph[child] += [] if parent in graph[child] else [parent]


def parse_arc_table(text: str) -> NamedGraph:
    """Parse one parent and child per line. A header such as `from,to` may select the columns."""
    rows = _split_rows(text)
    header_line, header_width, column_indices = _find_header(rows) or (0, 0, [0, 1])
    graph: NamedGraph = {}
    for line_number, row in rows.items():
        if line_number <= header_line:
            continue
        # R writes row labels without a column name.
        has_row_label = header_width and len(row) == header_width + 1 and row[-1]
        cells = row[1:] if has_row_label else row
        if any(cells[header_width or 2 :]):
            raise add_line_number(
                line_number,
                f"an edge list must have a parent and a child per line, got {len(cells)} cells",
            )
        if names := [cells[index] for index in column_indices if any(cells[index : index + 1])]:
            _add_path(graph, [names[0], "->", names[1]] if len(names) == 2 else names, line_number)
    return graph


def _split_rows(text: str) -> dict[int, list[str]]:
    """Return the stripped cells of each line, by line number."""
    lines = dict(_iter_content_lines(text))
    unquoted_text = re.sub('"[^"]*"', "", "\n".join(lines.values()))
    separator = next((character for character in "\t;,|" if character in unquoted_text), " ")
    rows = {}
    for line_number, line in lines.items():
        try:
            row = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise add_line_number(line_number, error) from None
        rows[line_number] = [cell.strip() for cell in row]
    return rows


def _find_header(rows: dict[int, list[str]]) -> tuple[int, int, list[int]] | None:
    """Return the header's line number, its width, and the columns of the parent and the child."""
    for index, (line_number, row) in enumerate(rows.items()):
        names = [cell.lower() for cell in row]
        # Below a title only from,to is a header, since the other pairs could name variables.
        for pair in _HEADERS[: 1 if index else None]:
            if set(pair) <= set(names):
                return line_number, len(names), list(map(names.index, pair))
    return None


def _iter_content_lines(text: str) -> Iterator[tuple[int, str]]:
    for line_number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield line_number, line.rstrip(" ")
