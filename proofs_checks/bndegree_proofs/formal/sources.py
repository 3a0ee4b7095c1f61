"""The files of the Coq development: modules, statement comments and claim registrations."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

COQ_DIRECTORY = Path(__file__).parents[1] / "coq"
LOGICAL_ROOT = "BnDegree"
CONSTANTS_MODULE = f"{LOGICAL_ROOT}.Constants"


class ProofError(Exception):
    """Coq rejected a file, or a theorem does not meet the audit's requirements."""


@dataclass(frozen=True)
class Registration:
    """One table of ``claims/*.toml``. Each Coq name is fully qualified.

    Attributes
    ----------
    statement : str
        The definition of the claim as a proposition.
    theorem : str
        A proof of `statement`, applied to the constants.
    instance : str, optional
        A proof that the hypotheses of `statement` are satisfiable.
    refutation : str, optional
        A proof that the claim is false as printed.
    hypotheses : tuple of str
        Ids of the cited results that `statement` assumes.
    """

    statement: str
    theorem: str
    instance: str | None = None
    refutation: str | None = None
    hypotheses: tuple[str, ...] = ()

    @property
    def proof_names(self) -> list[str]:
        """The theorem, and the instance and refutation if there are any."""
        return [name for name in (self.theorem, self.instance, self.refutation) if name]


def get_module_path(module: str) -> Path:
    """Return the path of the source of `module`, relative to the root of the development."""
    return Path(*module.split(".")[1:]).with_suffix(".v")


def get_module_name(path: Path) -> str:
    """Return the logical name of the module at the relative `path`."""
    return ".".join((LOGICAL_ROOT, *path.with_suffix("").parts))


def get_defining_module(qualified_name: str) -> str:
    """Return the module part of the name of a top-level definition."""
    return qualified_name.rpartition(".")[0]


def read_sources() -> dict[str, str]:
    """Return the text of each installed module, by logical name."""
    return {
        get_module_name(path.relative_to(COQ_DIRECTORY)): path.read_text(encoding="utf-8")
        for path in sorted(COQ_DIRECTORY.rglob("*.v"))
    }


def read_registrations() -> dict[str, Registration]:
    """Return the registration of each claim that has a Coq theorem, by claim id."""
    registrations: dict[str, Registration] = {}
    for path in sorted(COQ_DIRECTORY.glob("claims/*.toml")):
        for claim_id, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if claim_id in registrations:
                raise ProofError(f"{path.name} registers {claim_id} a second time")
            hypotheses = tuple(table.pop("hypotheses", ()))
            registrations[claim_id] = Registration(**table, hypotheses=hypotheses)
    return registrations


def extract_comment(source: str, name: str) -> str:
    """Return the documentation comment that directly precedes the definition or theorem `name`."""
    identifier = re.escape(name.rpartition(".")[2])
    match = re.search(rf"\(\*\*((?:(?!\*\)).)*)\*\)\s*\w+\s+{identifier}(?![\w'])", source, re.S)
    return " ".join(match[1].split()) if match else ""
