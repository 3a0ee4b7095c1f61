"""A seeded sample of Cosmic Ray's mutants."""

import ast
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

type Position = tuple[int, int]


@dataclass(frozen=True)
class Mutant:
    """One occurrence of a Cosmic Ray operator in a module.

    `site_key` and `id` derive from the text of the line, so edits elsewhere do not change them.
    """

    id: str
    site_key: str
    path: Path
    line_number: int
    operator_name: str
    occurrence: int

    def mutate_source(self, source: str) -> str:
        """Return `source`, the text of the module, with this mutation applied."""
        return mutate_code(source, get_operator(self.operator_name)(), self.occurrence)


def _compute_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _list_annotation_spans(nodes: Iterable) -> list[tuple[Position, Position]]:
    annotations = []
    for node in nodes:
        if node.type in ("funcdef", "param") and node.annotation:
            annotations.append(node.annotation)
        elif node.type == "annassign":
            annotations.append(node.children[1])
    return [(node.start_pos, node.end_pos) for node in annotations]


def list_mutants(root: Path, path: Path, excluded_operators: str) -> Iterator[Mutant]:
    """Yield the mutants of the module `root / path`, except those inside type annotations."""
    source = (root / path).read_text(encoding="utf-8")
    lines, nodes = source.splitlines(), list(ast_nodes(get_ast(source)))
    annotation_spans = _list_annotation_spans(nodes)
    duplicate_counts: Counter[tuple[str, str]] = Counter()
    for name in operator_names():
        if re.search(excluded_operators, name) or get_operator(name).arguments():
            continue
        operator = get_operator(name)()
        starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, start in enumerate(starts):
            if any(first <= start < last for first, last in annotation_spans):
                continue
            line_number, column = start
            line = lines[line_number - 1]
            site_key = _compute_hash(path.as_posix(), line[:column].lstrip(), line[column:])
            duplicate_counts[site_key, name] += 1
            mutant_id = _compute_hash(site_key, name, duplicate_counts[site_key, name])[:8]
            yield Mutant(mutant_id, site_key, path, line_number, name, occurrence)


def sample_mutants(mutants: Iterable[Mutant], sample_size: int, seed: int) -> list[Mutant]:
    """Draw `sample_size` sites uniformly without replacement, and one mutant at each."""
    by_site = defaultdict(list)
    for mutant in mutants:
        by_site[mutant.site_key].append(mutant)
    site_keys = sorted(by_site, key=lambda key: _compute_hash(seed, key))[:sample_size]
    return [min(by_site[key], key=lambda x: _compute_hash(seed, x.id)) for key in site_keys]


def find_statement_lines(source: str, line_number: int) -> range:
    """Return the lines whose execution can depend on the code at `line_number`.

    These are the lines of the innermost statement in a function, or else of the whole module.
    """
    enclosing = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and node.lineno <= line_number <= node.end_lineno
    ]
    if not any(isinstance(node, ast.FunctionDef) for node in enclosing):
        return range(1, source.count("\n") + 1)
    return range(enclosing[-1].lineno, enclosing[-1].end_lineno + 1)
