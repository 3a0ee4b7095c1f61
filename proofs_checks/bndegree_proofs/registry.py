"""The built-in claims by id, and the claims that a user's file defines."""

import difflib
import importlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_fast.errors import InputError
from bndegree_proofs.claim import Claim, CoqProof

_MODULES_BY_TITLE = {
    "Section 4.1: the add-K estimator": ("estimator",),
    "Sections 4.2 to 4.5: near-proper learning": ("supports", "rows", "recurrence", "solution"),
    "Section 4.6: the lower bound": ("lower_bound",),
    "Section 5: the test": ("identity", "algorithm", "total_variation", "main_theorem"),
    "The notes on structure learning": ("notes",),
    "The degree test of this library": (
        "cells",
        "distance",
        "divergence_bounds",
        "witness",
        "component_tests",
    ),
    "Cited results": ("cited",),
}

SHARED_CONSTANTS = frozenset(asdict(PAPER_CONSTANTS))
"""Constants with one meaning in all claims, so that an override also applies to dependencies."""


@cache
def load_claim_groups() -> dict[str, list[Claim]]:
    """Return the built-in claims under the title of each group."""
    return {
        title: [
            claim
            for module in modules
            for claim in importlib.import_module(f"bndegree_proofs.claims.{module}").CLAIMS
        ]
        for title, modules in _MODULES_BY_TITLE.items()
    }


@cache
def load_claims() -> dict[str, Claim]:
    """Return the built-in claims by id."""
    return _index_claims(claim for claims in load_claim_groups().values() for claim in claims)


def _index_claims(claims: Iterable[Claim]) -> dict[str, Claim]:
    claims_by_id: dict[str, Claim] = {}
    for claim in claims:
        if claims_by_id.setdefault(claim.id, claim) is not claim:
            raise InputError(f"claim ids must be unique, got {claim.id!r} twice")
    return claims_by_id


def get_claim(claim_id: str) -> Claim:
    """Return the built-in claim `claim_id`, or raise `InputError` with the nearest ids."""
    if claim_id not in load_claims():
        matches = " or ".join(difflib.get_close_matches(claim_id.lower(), load_claims()))
        hint = f"did you mean {matches}?" if matches else "`bndegree audit --list` lists the ids"
        raise InputError(f"there is no claim {claim_id!r}; {hint}")
    return load_claims()[claim_id]


def is_builtin(claim: Claim) -> bool:
    """Return whether `claim` is a built-in claim, as opposed to a user's claim with the same id."""
    return load_claims().get(claim.id) is claim


@lru_cache(16)
def load_claim_file(source: bytes, filename: str) -> dict[str, Claim]:
    """Execute a Python file and return the claims that it binds to names, alone or in lists."""
    namespace: dict[str, object] = {"__name__": "claim_file", "__file__": filename}
    try:
        exec(compile(source, filename, "exec"), namespace)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{type(error).__name__}: {error}") from error
    groups = (x if isinstance(x, list | tuple) else [x] for x in namespace.values())
    claims = _index_claims(item for group in groups for item in group if isinstance(item, Claim))
    if not claims:
        raise InputError("the file defines no claim; write `my_claim = Claim(...)`")
    return {
        claim.id: _resolve_proof_path(claim, Path(filename).parent) for claim in claims.values()
    }


def _resolve_proof_path(claim: Claim, directory: Path) -> Claim:
    if not isinstance(claim.check, CoqProof):
        return claim
    return replace(claim, check=replace(claim.check, path=directory / claim.check.path))


@dataclass(frozen=True)
class FileClaim:
    """A claim with the source of its file: lambdas do not pickle, and workers may lack the file."""

    source: bytes
    filename: str
    id: str


type ClaimSource = str | FileClaim | Claim


def resolve_claim(source: ClaimSource) -> Claim:
    """Return the claim that `source` identifies."""
    if isinstance(source, FileClaim):
        return load_claim_file(source.source, source.filename)[source.id]
    return source if isinstance(source, Claim) else get_claim(source)
