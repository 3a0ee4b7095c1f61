"""Questions to Coq about compiled theorems: their axioms and their statements."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from bndegree_proofs.formal.build import Build, format_redirect
from bndegree_proofs.formal.constants import format_identifier
from bndegree_proofs.formal.sources import (
    CONSTANTS_MODULE,
    LOGICAL_ROOT,
    ProofError,
    Registration,
    get_defining_module,
)

ALLOWED_AXIOMS = (
    "Coq.Reals.ClassicalDedekindReals.sig_forall_dec",
    "Coq.Reals.ClassicalDedekindReals.sig_not_dec",
    "Coq.Logic.FunctionalExtensionality.functional_extensionality_dep",
    "Coq.Logic.Classical_Prop.classic",
)
"""The axioms on which the real numbers of Coq's standard library rest, and excluded middle."""

_PREAMBLE = ("From Coq Require Reals List.", "Set Printing Width 96.", "Set Printing Depth 100000.")
_IMPORTS = ("Import Reals List.", "Import ListNotations.")
_ASSUMPTION_HEADINGS = ("Axioms:", "Closed under the global context")


@dataclass(frozen=True)
class PrintedTheorem:
    """A theorem as Coq prints it, and the identifiers of the constants in its type."""

    text: str
    constant_names: tuple[str, ...]


def _format_requirements(names: Iterable[str]) -> list[str]:
    return [f"Require {module}." for module in dict.fromkeys(map(get_defining_module, names))]


def check_axioms(build: Build, theorems: Collection[str], modules: Iterable[str] = ()) -> None:
    """Raise `ProofError` unless `theorems` depend only on `ALLOWED_AXIOMS`.

    `modules` are the modules to load, by default those that the names of `theorems` start with.
    """
    module = f"{LOGICAL_ROOT}.Queries.Axioms"
    bindings = " ".join(f"let _ := @{name} in" for name in theorems)
    lines = [
        *([f"Require {name}." for name in modules] or _format_requirements(theorems)),
        # Importing these last gives their axioms the unqualified names, which no other can have.
        *(f"Require Import {get_defining_module(axiom)}." for axiom in ALLOWED_AXIOMS),
        f"Definition all_theorems := {bindings} I.",
        format_redirect(module, "axioms", "Print Assumptions all_theorems"),
    ]
    build.add_modules({module: "\n".join(lines)})
    build.compile_modules([module])
    allowed_names = {axiom.rpartition(".")[2] for axiom in ALLOWED_AXIOMS}
    # An entry starts in the first column, and its type continues on indented lines.
    entries = re.findall(r"^\S.*", build.read_output(module, "axioms"), re.MULTILINE)
    names = {entry.split()[0] for entry in entries if entry not in _ASSUMPTION_HEADINGS}
    if forbidden_names := sorted(names - allowed_names):
        raise ProofError(
            f"the proof depends on {', '.join(forbidden_names)}; only the standard library's "
            "axioms of the real numbers and of classical logic are allowed"
        )


def _render_statement_query(
    build: Build, module: str, claims: Mapping[str, Registration], constant_names: Iterable[str]
) -> str:
    """Render a module that checks that each theorem proves its statement, and prints both."""
    constants = " ".join(f"{CONSTANTS_MODULE}.{name}" for name in constant_names)
    lines = [
        *_PREAMBLE,
        f"Require {CONSTANTS_MODULE}.",
        *_format_requirements(x for r in claims.values() for x in (r.statement, *r.proof_names)),
        "Ltac get_head t := lazymatch t with ?f _ => get_head f | _ => t end.",
        # An argument may be a record of constants, which this replaces by its definition.
        "Ltac unfold_arguments t := lazymatch t with",
        f"  | ?f ?a => let g := unfold_arguments f in let b := eval cbv delta -[{constants}] in a",
        "             in constr:(g b)",
        "  | _ => t end.",
    ]
    for claim_id, registration in claims.items():
        label, theorem = format_identifier(claim_id), registration.theorem
        statement_module = get_defining_module(registration.statement)
        imports = (*build.dependencies[statement_module], statement_module)
        theorem_type = (
            f"ltac:(let t := type of {theorem} in let u := unfold_arguments t in exact u)"
        )
        lines += [
            f"Goal True. let t := type of {theorem} in let h := get_head t in",
            f"  tryif constr_eq h {registration.statement} then exact I",
            f'  else fail "{theorem} does not prove {registration.statement}". Qed.',
            f"Module Query_{label}.",
            *_IMPORTS,
            *(f"Import {name}." for name in imports),
            "Local Open Scope R_scope.",
            format_redirect(module, f"{label}_statement", f"Print {registration.statement}"),
            f"Import {CONSTANTS_MODULE}.",
            format_redirect(module, f"{label}_type", f"Check {theorem_type}"),
            f"End Query_{label}.",
        ]
        if registration.refutation:
            lines += [
                f"Goal True. lazymatch type of {registration.refutation} with ~ _ => exact I",
                f'  | _ => fail "{registration.refutation} is not a negation" end. Qed.',
            ]
    return "\n".join(lines)


def print_theorems(
    build: Build, registrations: Mapping[str, Registration], constant_names: Collection[str]
) -> dict[str, PrintedTheorem]:
    """Check that each registered theorem proves its statement, and return both by claim id."""
    groups: dict[str, dict[str, Registration]] = {}
    for claim_id, registration in registrations.items():
        topic = get_defining_module(registration.statement).rpartition(".")[2]
        groups.setdefault(f"{LOGICAL_ROOT}.Queries.{topic}Query", {})[claim_id] = registration
    build.add_modules(
        {
            module: _render_statement_query(build, module, claims, constant_names)
            for module, claims in groups.items()
        }
    )
    build.compile_modules(groups)
    theorems = {}
    for module, claims in groups.items():
        for claim_id, registration in claims.items():
            label = format_identifier(claim_id)
            definition = build.read_output(module, f"{label}_statement").split("\n\n")[0]
            theorem_type = (
                build.read_output(module, f"{label}_type").rpartition(": Prop")[0].strip()
            )
            name = registration.theorem.rpartition(".")[2]
            text = f"{definition}\n\n{name} :\n{theorem_type}"
            theorems[claim_id] = PrintedTheorem(text, _find_names(theorem_type, constant_names))
    return theorems


def print_user_theorem(
    build: Build, module: str, theorem: str, constant_names: Collection[str]
) -> PrintedTheorem:
    """Return the type of `theorem` in a user's `module`."""
    query = f"{LOGICAL_ROOT}.Queries.UserQuery"
    lines = [
        *_PREAMBLE,
        *_IMPORTS,
        *(f"Require Import {name}." for name in (*build.dependencies[module], module)),
        "Local Open Scope R_scope.",
        format_redirect(query, "type", f"Check @{module}.{theorem}"),
    ]
    build.add_modules({query: "\n".join(lines)})
    build.compile_modules([query])
    text = build.read_output(query, "type")
    return PrintedTheorem(text, _find_names(text, constant_names))


def _find_names(text: str, names: Collection[str]) -> tuple[str, ...]:
    """Return those of `names` that occur in `text` as unqualified, non-field identifiers."""
    identifiers = set(re.findall(r"(?<![\w.'])[\w']++(?!\.\w| :=)", text))
    return tuple(name for name in names if name in identifiers)
