"""Verification by Coq of the built-in claims, of the link to the reference, and of users' files."""

import importlib
import pkgutil
import re
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from random import Random

from bndegree_fast.errors import InputError
from bndegree_proofs.claim import Claim, Constants, CoqProof
from bndegree_proofs.formal import links
from bndegree_proofs.formal.build import Build, get_user_cache_directory, open_build
from bndegree_proofs.formal.constants import collect_constants, convert_constants, render_constants
from bndegree_proofs.formal.equalities import render_equalities
from bndegree_proofs.formal.manifest import ManifestEntry, compute_digest
from bndegree_proofs.formal.queries import check_axioms, print_theorems, print_user_theorem
from bndegree_proofs.formal.sources import (
    CONSTANTS_MODULE,
    LOGICAL_ROOT,
    ProofError,
    Registration,
    extract_comment,
    get_defining_module,
    read_registrations,
    read_sources,
)
from bndegree_proofs.provers.result import CheckResult
from bndegree_proofs.registry import load_claims

_USER_MODULE = f"{LOGICAL_ROOT}.UserProof"
_USER_CONSTANTS_MODULE = f"{LOGICAL_ROOT}.ClaimConstants"
_ASSUMPTION_KEYWORD = re.compile(r"\b(Admitted|admit|Axioms?|Parameters?|Conjectures?)\b")


def collect_sources(constants: Mapping[str, Fraction]) -> dict[str, str]:
    """Return the installed modules, with the constants module generated from `constants`."""
    return read_sources() | {CONSTANTS_MODULE: render_constants(constants)}


def check_keywords(sources: Mapping[str, str]) -> None:
    """Raise `ProofError` if a module can declare an assumption, even one that no theorem uses."""
    for module, text in sources.items():
        if match := _ASSUMPTION_KEYWORD.search(text):
            raise ProofError(f"{module} must not contain the word {match[0]}")


def verify_claims(
    build: Build, registrations: Mapping[str, Registration], constants: Mapping[str, Fraction]
) -> dict[str, ManifestEntry]:
    """Compile and check the registered theorems, and return their manifest entries.

    `constants` are the values from which the constants module of `build` was generated.
    """
    claims = load_claims()
    for claim_id, registration in registrations.items():
        if unknown_ids := {claim_id, *registration.hypotheses} - set(claims):
            raise ProofError(f"the registration of {claim_id} names no claim: {min(unknown_ids)}")
        statement_module = get_defining_module(registration.statement)
        if CONSTANTS_MODULE in build.collect_dependencies([statement_module]):
            raise ProofError(f"{statement_module} must take the constants as arguments")
    theorems = print_theorems(build, registrations, constants)
    check_axioms(build, [name for x in registrations.values() for name in x.proof_names])
    entries = {}
    for claim in (claim for claim in claims.values() if claim.id in registrations):
        registration, theorem = registrations[claim.id], theorems[claim.id]
        required_names = convert_constants(claim.id, claim.merge_constants())
        if missing_names := sorted(set(required_names) - set(theorem.constant_names)):
            raise ProofError(f"{registration.theorem} must mention {', '.join(missing_names)}")
        source = build.sources[get_defining_module(registration.statement)]
        if not (description := extract_comment(source, registration.statement)):
            raise ProofError(f"{registration.statement} must follow a (** *) comment")
        closure = build.collect_dependencies(map(get_defining_module, registration.proof_names))
        modules = sorted(name.partition(".")[2] for name in closure - {CONSTANTS_MODULE})
        entries[claim.id] = ManifestEntry(
            registration.theorem,
            registration.instance,
            registration.refutation,
            registration.hypotheses,
            theorem.text,
            description,
            {name: str(constants[name]) for name in theorem.constant_names},
            " ".join(modules),
            compute_digest(claim, modules, build.sources),
        )
    return entries


def verify_links(build: Build, seed: int = 0) -> int:
    """Have Coq prove the equalities with the reference, and return their number."""
    sources, equality_count = {}, 0
    for topic in (module.name for module in pkgutil.iter_modules(links.__path__)):
        link = importlib.import_module(f"{links.__name__}.{topic}")
        if not (equalities := list(link.generate_equalities(Random(seed)))):
            raise ProofError(f"{link.__name__} must generate at least one equality")
        sources[f"{LOGICAL_ROOT}.Links.{topic}"] = render_equalities(link.IMPORTS, equalities)
        equality_count += len(equalities)
    check_keywords(sources)
    if sources:
        build.add_modules(sources)
        build.compile_modules(sources)
    return equality_count


def recheck_claims(
    claim_ids: Collection[str], constants: Mapping[str, Fraction], cache_directory: Path | None
) -> dict[str, CheckResult]:
    """Run Coq on those of `claim_ids` that have a theorem, with `constants` by Coq identifier."""
    registrations = {key: x for key, x in read_registrations().items() if key in claim_ids}
    if not registrations:
        return {}
    with open_build(collect_sources(constants), cache_directory) as build:
        try:
            entries = verify_claims(build, registrations, constants)
            build.run_coqchk(build.collect_dependencies(_list_modules(registrations.values())))
        except ProofError as error:
            return dict.fromkeys(registrations, CheckResult("failed", str(error)))
    return {key: entry.to_check_result(is_rechecked=True) for key, entry in entries.items()}


def _list_modules(registrations: Iterable[Registration]) -> list[str]:
    return [get_defining_module(name) for x in registrations for name in x.proof_names]


def check_user_proof(claim: Claim, proof: CoqProof, constants: Constants) -> CheckResult:
    """Compile a user's file and check its theorem.

    The file may import the claim's `constants` from ``BnDegree.ClaimConstants``. The theorem
    covers a replaced constant only if its type mentions that constant.
    """
    try:
        source = Path(proof.path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(f"cannot read {proof.path}: {reason}") from None
    sources = collect_sources(collect_constants())
    with open_build(sources, get_user_cache_directory()) as build:
        try:
            build.add_modules(
                {_USER_CONSTANTS_MODULE: render_constants(constants), _USER_MODULE: source}
            )
            theorem = print_user_theorem(build, _USER_MODULE, proof.theorem, constants)
            check_axioms(build, [f"{_USER_MODULE}.{proof.theorem}"], [_USER_MODULE])
            build.run_coqchk([_USER_MODULE])
        except ProofError as error:
            return CheckResult("failed", str(error).replace("./UserProof.v", str(proof.path)))
        is_generated = _USER_CONSTANTS_MODULE in build.dependencies[_USER_MODULE]
    covered_names = theorem.constant_names if is_generated else ()
    for name, default in claim.merge_constants().items():
        if constants[name] != default and name not in covered_names:
            summary = f"{proof.theorem} does not mention {name} from {_USER_CONSTANTS_MODULE}"
            return CheckResult("inconclusive", summary)
    return CheckResult(
        "established",
        f"the Coq theorem {proof.theorem} of {proof.path}",
        "coq",
        theorem.text,
        extract_comment(source, proof.theorem),
    )
