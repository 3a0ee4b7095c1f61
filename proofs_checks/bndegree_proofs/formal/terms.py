"""Coq terms for rows, samples and vectors, for the modules that link Coq to the reference."""

from collections.abc import Iterable
from fractions import Fraction

from bndegree_proofs.formal.equalities import format_list, format_real


def format_row(row: Iterable[int]) -> str:
    """Format `row` as a Coq term of type ``list nat``."""
    return f"{format_list(map(str, row))}%nat"


def format_rows(rows: Iterable[Iterable[int]]) -> str:
    """Format `rows` as a Coq term of type ``list (list nat)``."""
    return format_list(map(format_row, rows))


def format_vector(values: Iterable[Fraction | int]) -> str:
    """Format `values` as a Coq function of type ``nat -> R`` that is 0 past the last index."""
    return f"(fun i => nth i {format_list(map(format_real, values))} 0)"
