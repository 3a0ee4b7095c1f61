"""Equalities between Coq terms and values of the reference, and their Coq source text."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Equality:
    """An assertion that a real-valued Coq term equals a value computed by the reference.

    Attributes
    ----------
    name : str
        A Coq identifier, unique within its link module.
    term : str
        A Coq term of type ``R``, read with ``R_scope`` open.
    value : Fraction
        The exact value that the reference computes.
    tactic : str
        A proof script for ``term = value``. The final period is optional.
    """

    name: str
    term: str
    value: Fraction
    tactic: str


def format_real(value: Fraction | int) -> str:
    """Format `value` as a parenthesized Coq term of type ``R``."""
    numerator, denominator = value.as_integer_ratio()
    return f"({numerator})" if denominator == 1 else f"({numerator} / {denominator})"


def format_list(items: Iterable[str]) -> str:
    """Format Coq terms as a Coq list."""
    return f"[{'; '.join(items)}]"


def render_equalities(imports: Iterable[str], equalities: Iterable[Equality]) -> str:
    """Render a Coq file that proves `equalities`, given the full names of the modules to import."""
    lines = ["From Coq Require Import Reals List Lra Lia."]
    lines += [f"Require Import {module}." for module in imports]
    lines += ["Import ListNotations.", "Open Scope R_scope."]
    for equality in equalities:
        lines += [
            "",
            f"Lemma {equality.name} : ({equality.term}) = {format_real(equality.value)}.",
            "Proof.",
            f"  {equality.tactic.strip().removesuffix('.')}.",
            "Qed.",
        ]
    return "\n".join(lines) + "\n"
