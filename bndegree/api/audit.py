"""Audit the claims of the paper, the notes and this library, or a user's own."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from bndegree.io.opening import PathLike, annotate_read_errors
from bndegree.results.audit import Audit
from bndegree.results.claim import ClaimResult
from bndegree.validation import validate_integer
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.progress import report_stage
from bndegree_proofs import Claim, CoqProof, Net
from bndegree_proofs.auditing import FULL_SEARCH, QUICK_SEARCH, Request, audit_claims, run_jobs
from bndegree_proofs.constants_table import audit_constants
from bndegree_proofs.optimization import optimize_constant
from bndegree_proofs.registry import (
    ClaimSource,
    FileClaim,
    load_claim_file,
    load_claims,
    resolve_claim,
)

type ClaimLike = str | PathLike | Claim


def check_claim(
    claim: ClaimLike,
    instance: Mapping[str, object] | None = None,
    constants: Mapping[str, object] | None = None,
    *,
    seed: int = 0,
    quick: bool = False,
    recheck: bool = False,
    optimize: str | None = None,
    executor: Executor | None = None,
) -> ClaimResult:
    """Check one claim: look for its proof, and search for a counterexample.

    Parameters
    ----------
    claim : str, os.PathLike or bndegree_proofs.Claim
        The id of a built-in claim, a claim, "FILE.py" or "FILE.py:ID". A file is executed.
    instance : mapping, optional
        Values of some or all parameters; the others are searched. Numbers are exact: ints,
        Fractions, or text such as "1/48".
    constants : mapping, optional
        Values that replace some of the claim's constants. The claim counts as proved only if a
        prover accepted it for these values.
    seed : int, default 0
        Seed of the search.
    quick : bool, default False
        Whether to shorten the search. Proofs are unaffected.
    recheck : bool, default False
        Whether to run Coq, instead of reading the manifest of checked theorems.
    optimize : str, optional
        A constant whose best proved and best refuted values go into the result's `optimization`.
    executor : concurrent.futures.Executor, optional
        Runs the searches. It does not affect the result.

    Returns
    -------
    ClaimResult

    Raises
    ------
    InputError
        If an argument is invalid, the claim cannot be evaluated, or Coq is needed and absent.

    Examples
    --------
    >>> import bndegree as bn
    >>> bn.check_claim("compound-growth", constants={"factor": 1}, quick=True).passed
    False
    """
    if len(sources := _resolve_sources(claim)) > 1:
        claim_ids = ", ".join(resolve_claim(source).id for source in sources)
        raise InputError(f"{claim} defines {claim_ids}; select one as {claim}:ID")
    return audit(
        claim,
        instance,
        constants,
        seed=seed,
        quick=quick,
        recheck=recheck,
        optimize=optimize,
        executor=executor,
    ).claims[0]


def audit(
    claim: ClaimLike | None = None,
    instance: Mapping[str, object] | None = None,
    constants: Mapping[str, object] | None = None,
    *,
    seed: int = 0,
    quick: bool = False,
    recheck: bool = False,
    optimize: str | None = None,
    executor: Executor | None = None,
) -> Audit:
    """Check every claim, search for the worst case of each constant, and run the experiments.

    Parameters
    ----------
    claim : str, os.PathLike or bndegree_proofs.Claim, optional
        Check only this claim, or the claims of this Python file, with their dependencies.
    instance, constants, seed, quick, recheck, optimize, executor
        As for `check_claim`. `instance`, `constants` and `optimize` require a single claim.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If an argument is invalid, a claim cannot be evaluated, or Coq is needed and absent.

    Examples
    --------
    >>> import bndegree as bn
    >>> [claim.id for claim in bn.audit("eq-4.9", quick=True).dependencies]
    ['eq-4.7']
    """
    sources: list[ClaimSource] = list(load_claims()) if claim is None else _resolve_sources(claim)
    for name, values in (("instance", instance), ("constants", constants)):
        if values is not None and not isinstance(values, Mapping):
            raise InputError(f"{name} must map names to values, got {values!r}")
    if (instance or constants or optimize is not None) and len(sources) > 1:
        raise InputError(
            "parameter values, constants and optimize belong to one claim; select it by ID or "
            "FILE:ID"
        )
    requests = [
        Request(source, constants or {}, _read_network_files(source, instance or {}))
        for source in sources
    ]
    effort, seed = QUICK_SEARCH if quick else FULL_SEARCH, validate_integer("seed", seed)
    bounds = None
    if optimize is not None:
        with report_stage(f"optimizing {optimize}"):
            bounds = optimize_constant(requests[0], str(optimize), effort, seed, recheck)
    with report_stage("checking the claims"):
        outcomes = audit_claims(requests, effort, seed, executor, recheck)
    results = tuple(
        ClaimResult(
            **vars(outcomes.pop(request.claim.id)),
            argument=_format_argument(request.source),
            optimization=bounds,
        )
        for request in requests
    )
    if claim is not None:
        return Audit(
            results, tuple(ClaimResult(**vars(x), argument=x.id) for x in outcomes.values())
        )
    with report_stage("searching for the worst cases"):
        audited_constants = audit_constants(effort, seed, executor)
    with report_stage("running the experiments"):
        from bndegree_proofs.experiments import hard_family, rows_needed, smoothing

        modules = (smoothing, hard_family, rows_needed)
        experiments = run_jobs(
            [partial(module.run_experiment, quick, seed) for module in modules], executor
        )
    return Audit(results, (), tuple(audited_constants), tuple(experiments))


def list_claims() -> list[dict[str, object]]:
    """List the built-in claims with their parameters and constants, without checking them."""
    return [
        {
            "id": claim.id,
            "printed": claim.printed,
            "severity": claim.severity,
            "location": claim.location,
            "statement": claim.format_statement(),
            "parameters": {name: str(parameter) for name, parameter in claim.parameters.items()},
            "constants": {name: str(value) for name, value in claim.merge_constants().items()},
        }
        for claim in load_claims().values()
    ]


def list_input_paths(claim: ClaimLike, instance: Mapping[str, object]) -> list[Path]:
    """List the files that an audit of `claim` reads: claim file, Coq proofs and networks."""
    paths = []
    for source in _resolve_sources(claim):
        if isinstance(source, FileClaim):
            paths.append(Path(source.filename))
        if isinstance(check := resolve_claim(source).check, CoqProof):
            paths.append(Path(check.path))
        paths += _select_network_paths(source, instance).values()
    return paths


def _resolve_sources(claim: ClaimLike) -> list[ClaimSource]:
    if isinstance(claim, Claim):
        return [claim]
    if not isinstance(claim, str | os.PathLike):
        raise InputError(f"claim must be an id, a Claim or a Python file, got {claim!r}")
    path, _, selected_id = os.fspath(claim).rpartition(":")
    if not path.endswith(".py"):
        path, selected_id = os.fspath(claim), ""
    if not path.endswith(".py"):
        return [resolve_claim(path).id]
    with annotate_read_errors(path):
        claim_ids = list(load_claim_file(source := Path(path).read_bytes(), path))
        if selected_id and selected_id not in claim_ids:
            raise InputError(f"there is no claim {selected_id!r}; there are {', '.join(claim_ids)}")
    return [FileClaim(source, path, x) for x in ([selected_id] if selected_id else claim_ids)]


def _format_argument(source: ClaimSource) -> str | None:
    if isinstance(source, FileClaim):
        return f"{source.filename}:{source.id}"
    return source if isinstance(source, str) else None


def _select_network_paths(source: ClaimSource, instance: Mapping[str, object]) -> dict[str, Path]:
    """Return the values of `Net` parameters that are file paths, as opposed to JSON or objects."""
    parameters = resolve_claim(source).parameters
    return {
        name: Path(value)
        for name, value in instance.items()
        if isinstance(parameters.get(name), Net)
        and isinstance(value, str | os.PathLike)
        and not (isinstance(value, str) and "{" in value)
    }


def _read_network_files(source: ClaimSource, instance: Mapping[str, object]) -> dict[str, object]:
    if not (paths := _select_network_paths(source, instance)):
        return dict(instance)
    from bndegree.io.networks import read_exact_network

    return {**instance, **{name: read_exact_network(path) for name, path in paths.items()}}
