"""The generator of ``coq/Constants.v`` from the constants of the library and of the claims."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from fractions import Fraction

from bndegree_fast import constants as library_constants
from bndegree_fast.degree import alpha
from bndegree_proofs.claims.distance import ALPHA_WEIGHT_NAMES
from bndegree_proofs.registry import SHARED_CONSTANTS, load_claims

_LIBRARY_MODULES = (alpha, library_constants)
_MGF_CORRECTION_NAMES = {"at_zero": "mgf_correction_intercept", "slope": "mgf_correction_slope"}
_CELL_CONSTANT_NAMES = {"at_zero": "cell_constant_at_zero", "slope": "cell_constant_slope"}
_LIBRARY_NAMES = {
    "cell-inequality": _CELL_CONSTANT_NAMES,
    "all-dags-tester": _CELL_CONSTANT_NAMES,
    "refined-cell-inequality": _MGF_CORRECTION_NAMES,
    "affinity-bound": _MGF_CORRECTION_NAMES,
    "alpha-shares": ALPHA_WEIGHT_NAMES,
}
"""By claim id, the constants that the library defines under another name."""


def format_identifier(text: str) -> str:
    """Convert a claim id or a Python name to a lower-case Coq identifier."""
    return re.sub(r"\W", "_", text).lower()


def get_coq_name(claim_id: str, name: str) -> str:
    """Return the identifier in ``Constants.v`` of the constant `name` of a built-in claim."""
    if name in SHARED_CONSTANTS:
        return name
    return format_identifier(_LIBRARY_NAMES.get(claim_id, {}).get(name, f"{claim_id}_{name}"))


def _iterate_library_constants() -> Iterator[tuple[str, Fraction]]:
    for module in _LIBRARY_MODULES:
        for name, value in vars(module).items():
            if name.isupper() and isinstance(value, Fraction):
                yield name.lower(), value
            elif name.isupper() and isinstance(value, Mapping):
                for key, weight in value.items():
                    yield format_identifier(f"{name}_{'all' if key is None else key}"), weight
    yield from asdict(library_constants.PAPER_CONSTANTS).items()


def collect_constants() -> dict[str, Fraction]:
    """Return the current value of every constant of ``Constants.v``, by Coq identifier."""
    values = dict(_iterate_library_constants())
    for claim in load_claims().values():
        for name, value in claim.merge_constants().items():
            coq_name = get_coq_name(claim.id, name)
            if values.setdefault(coq_name, value) != value:
                raise ValueError(
                    f"constant {name} of {claim.id} must equal {coq_name} = {values[coq_name]}, "
                    f"got {value}"
                )
    return values


def convert_constants(claim_id: str, constants: Mapping[str, Fraction]) -> dict[str, Fraction]:
    """Key the `constants` of a built-in claim by their Coq identifiers."""
    return {get_coq_name(claim_id, name): value for name, value in constants.items()}


def render_constants(values: Mapping[str, Fraction]) -> str:
    """Render ``Constants.v`` for `values`, which maps Coq identifiers to rational numbers."""
    definitions = [
        f"Definition {name} : R := {str(value).replace('/', ' / ')}."
        for name, value in values.items()
    ]
    hint = f"#[export] Hint Unfold {' '.join(values)} : constants." if values else ""
    lines = [
        "(* Generated from the Python constants by `python -m bndegree_proofs.formal --write`.",
        "   Do not edit. `autounfold with constants` unfolds every definition of this file. *)",
        "From Coq Require Import Reals.",
        "Local Open Scope R_scope.",
        "",
        *definitions,
        "",
        "Create HintDb constants.",
        textwrap.fill(hint, 100, subsequent_indent="  "),
    ]
    return "\n".join(lines) + "\n"
