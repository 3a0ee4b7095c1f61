"""The audit of claims: each one's check, search and mutant, and then its dependencies."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

from bndegree_fast.errors import InputError
from bndegree_fast.runtime.progress import report_progress, report_stage
from bndegree_proofs.claim import Claim, Constants, CoqProof, Direct, Exhaustive
from bndegree_proofs.comparison import compare_sides
from bndegree_proofs.formal.build import get_user_cache_directory
from bndegree_proofs.formal.constants import collect_constants, convert_constants
from bndegree_proofs.formal.manifest import find_recorded_proofs
from bndegree_proofs.formal.verification import check_user_proof, recheck_claims
from bndegree_proofs.outcome import EVIDENCE_LEVELS, MutantResult, Outcome, PrintedCounterexample
from bndegree_proofs.provers.direct import prove_directly
from bndegree_proofs.provers.exhaustive import check_exhaustively
from bndegree_proofs.provers.result import CheckResult
from bndegree_proofs.registry import (
    SHARED_CONSTANTS,
    ClaimSource,
    get_claim,
    is_builtin,
    resolve_claim,
)
from bndegree_proofs.search import Case, SearchResult, merge_results, run_search_part

_MIN_EXAMPLE_COUNT = 4


@dataclass(frozen=True)
class SearchEffort:
    """The number of parts of each search, and of examples in each stage of a part."""

    part_count: int
    example_count: int


FULL_SEARCH, QUICK_SEARCH = SearchEffort(3, 120), SearchEffort(2, 10)


@dataclass(frozen=True)
class Request:
    """A claim to audit, with overrides of its constants and values of its parameters."""

    source: ClaimSource
    overrides: Mapping[str, object] = field(default_factory=dict)
    fixed: Mapping[str, object] = field(default_factory=dict)

    @property
    def claim(self) -> Claim:
        """The claim that `source` identifies."""
        return resolve_claim(self.source)

    @property
    def constants(self) -> dict[str, Fraction]:
        """The claim's constants with the overrides applied."""
        return self.claim.merge_constants(self.overrides)

    @property
    def has_default_constants(self) -> bool:
        """Whether the overrides change no value."""
        return self.constants == self.claim.merge_constants()


def run_jobs(jobs: Sequence[Callable[[], Any]], executor: Executor | None) -> list[Any]:
    """Run `jobs` on `executor`, or in this thread, and return their results in order."""
    futures = [executor.submit(job) for job in jobs] if executor else []
    results = []
    try:
        for index, job in enumerate(jobs):
            report_progress(index / len(jobs))
            results.append(futures[index].result() if futures else job())
    finally:
        for future in futures[len(results) :]:
            future.cancel()
    return results


def audit_claims(
    requests: Iterable[Request],
    effort: SearchEffort = FULL_SEARCH,
    seed: int = 0,
    executor: Executor | None = None,
    recheck: bool = False,
) -> dict[str, Outcome]:
    """Return the outcomes of the requested claims and then of their dependencies, by id."""
    requested = {request.claim.id: request for request in requests}
    all_requests = _add_dependencies(requested)
    order = _sort_requests(all_requests)
    # An unchanged dependency has its own check, so a short search of it suffices.
    jobs = {
        claim_id: _create_jobs(
            request, effort if claim_id in requested or request.overrides else QUICK_SEARCH, seed
        )
        for claim_id, request in all_requests.items()
    }
    coq_results = run_coq_checks(all_requests.values(), recheck)
    flat_results = iter(run_jobs([job for group in jobs.values() for job in group], executor))
    results = {claim_id: [next(flat_results) for _ in group] for claim_id, group in jobs.items()}
    outcomes: dict[str, Outcome] = {}
    for claim_id in order:
        request = all_requests[claim_id]
        dependencies = [outcomes[other] for other in _get_dependencies(request)]
        outcomes[claim_id] = _build_outcome(
            request, results[claim_id], coq_results.get(claim_id), dependencies
        )
    return {claim_id: outcomes[claim_id] for claim_id in all_requests}


def _get_dependencies(request: Request) -> tuple[str, ...]:
    return () if request.fixed else request.claim.depends


def _add_dependencies(requested: Mapping[str, Request]) -> dict[str, Request]:
    requests, pending = dict(requested), list(requested.values())
    shared_overrides = {
        name: value
        for request in pending
        for name, value in request.overrides.items()
        if name in SHARED_CONSTANTS and is_builtin(request.claim)
    }
    for request in pending:
        for claim_id in _get_dependencies(request):
            if claim_id not in requests:
                names = get_claim(claim_id).constants.keys() & shared_overrides.keys()
                requests[claim_id] = Request(claim_id, {x: shared_overrides[x] for x in names})
                pending.append(requests[claim_id])
    return requests


def _sort_requests(requests: Mapping[str, Request]) -> list[str]:
    graph = {claim_id: _get_dependencies(request) for claim_id, request in requests.items()}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise InputError(f"the claims depend on each other: {' → '.join(error.args[1])}") from None


def run_coq_checks(requests: Iterable[Request], recheck: bool) -> dict[str, CheckResult]:
    """Return the result of each request that has a Coq theorem: recorded, or checked now."""
    general_requests = [request for request in requests if not request.fixed]
    builtin_requests = [request for request in general_requests if is_builtin(request.claim)]
    results: dict[str, CheckResult] = {}
    with report_stage("running Coq"):
        if builtin_requests:
            results = _check_builtin_theorems(builtin_requests, recheck)
        for request in general_requests:
            if isinstance(proof := request.claim.check, CoqProof):
                results[request.claim.id] = check_user_proof(
                    request.claim, proof, request.constants
                )
    # A proof that does not generalize to the caller's constants is no evidence against them.
    for request in (request for request in general_requests if not request.has_default_constants):
        if (result := results.get(request.claim.id)) and result.status == "failed":
            summary = f"the Coq proof does not apply to these constants ({result.summary})"
            results[request.claim.id] = replace(result, status="inconclusive", summary=summary)
    return results


def _check_builtin_theorems(requests: Sequence[Request], recheck: bool) -> dict[str, CheckResult]:
    defaults = collect_constants()
    constants = {
        request.claim.id: defaults | convert_constants(request.claim.id, request.constants)
        for request in requests
    }
    if not recheck:
        return find_recorded_proofs((request.claim for request in requests), constants)
    unchanged_ids = [claim_id for claim_id, values in constants.items() if values == defaults]
    results = recheck_claims(unchanged_ids, defaults, cache_directory=None)
    for claim_id, values in constants.items():
        if values != defaults:
            results |= recheck_claims([claim_id], values, get_user_cache_directory())
    return results


def _create_jobs(request: Request, effort: SearchEffort, seed: int) -> list[Callable[[], Any]]:
    claim = request.claim
    claim.merge_constants(request.overrides)  # Both calls validate the request.
    is_one_instance = len(claim.parse_instance(request.fixed)) == len(claim.parameters)
    part_count = 0 if claim.sides is None else 1 if is_one_instance else effort.part_count
    searches = (partial(search_claim, request, effort, seed, part) for part in range(part_count))
    return [partial(_examine_claim, request), *searches]


def search_claim(request: Request, effort: SearchEffort, seed: int, part: int) -> SearchResult:
    """Run one part of the search for a counterexample."""
    claim = request.claim
    example_count = max(effort.example_count // claim.cost, _MIN_EXAMPLE_COUNT)
    fixed = claim.parse_instance(request.fixed)
    return run_search_part(claim, request.constants, fixed, example_count, seed, part)


def find_counterexample(request: Request, effort: SearchEffort, seed: int) -> Case | None:
    """Run the parts of a search until one finds a counterexample."""
    results = (search_claim(request, effort, seed, part) for part in range(effort.part_count))
    return next((result.counterexample for result in results if result.counterexample), None)


def run_python_check(claim: Claim, constants: Constants) -> CheckResult | None:
    """Run the claim's check if it is `Direct` or `Exhaustive`."""
    if isinstance(claim.check, Exhaustive):
        return check_exhaustively(claim, claim.check, constants)
    return prove_directly(claim, constants) if isinstance(claim.check, Direct) else None


def _examine_claim(
    request: Request,
) -> tuple[CheckResult | None, MutantResult | None, PrintedCounterexample | None]:
    claim = request.claim
    check = None if request.fixed else run_python_check(claim, request.constants)
    if request.fixed or not request.has_default_constants:
        return check, None, None
    printed = None
    if example := claim.counterexample:
        sides = compare_sides(*example.sides(), example.is_equation)
        printed = PrintedCounterexample(example.text, sides)
    return check, _refute_mutant(request) if claim.wrong else None, printed


def _refute_mutant(request: Request) -> MutantResult:
    mutant = Request(request.source, request.claim.wrong)
    case = find_counterexample(mutant, FULL_SEARCH, seed=0)
    if not case and (check := run_python_check(mutant.claim, mutant.constants)):
        case = check.counterexample
    return MutantResult({name: mutant.constants[name] for name in mutant.overrides}, case)


def _build_outcome(
    request: Request,
    job_results: list[Any],
    coq_check: CheckResult | None,
    dependencies: Sequence[Outcome],
) -> Outcome:
    claim = request.claim
    (python_check, mutant, printed_counterexample), *parts = job_results
    search = merge_results(parts)
    fixed = claim.format_instance(claim.parse_instance(request.fixed))
    if fixed and not search.instance_count:
        raise InputError(
            f"the hypotheses of {claim.id} fail at these values, or the instance is too large"
        )
    checks = [check for check in (coq_check, python_check) if check]
    levels = [other.evidence for other in dependencies if not (other.is_cited and other.passed)]
    return Outcome(
        id=claim.id,
        statement=claim.format_statement(request.constants),
        location=claim.location,
        printed_statement=claim.printed_statement,
        printed=claim.printed,
        severity=claim.severity,
        finding=claim.finding,
        depends=claim.depends,
        is_builtin=is_builtin(claim),
        constants=request.constants,
        default_constants=claim.merge_constants(),
        fixed=fixed,
        region={
            name: parameter.format_range(search.max_extents.get(name, parameter.reach))
            for name, parameter in claim.parameters.items()
            if name not in fixed
        },
        check=max(checks, key=_rank_check, default=None),
        search=search,
        mutant=mutant,
        printed_counterexample=printed_counterexample,
        dependency_evidence=min(levels, key=EVIDENCE_LEVELS.index, default=EVIDENCE_LEVELS[-1]),
    )


def _rank_check(check: CheckResult) -> tuple[bool, bool]:
    """Order checks so that a failure outranks a success, and a success an inconclusive result."""
    return check.status == "failed", check.is_established
