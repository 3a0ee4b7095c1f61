"""The best proved and the best refuted value of one constant of a claim."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from bndegree_fast.errors import InputError
from bndegree_fast.stats.rounding import round_down
from bndegree_proofs.auditing import (
    Request,
    SearchEffort,
    find_counterexample,
    run_coq_checks,
    run_python_check,
)
from bndegree_proofs.claim import CoqProof, Direct, UndefinedSideError
from bndegree_proofs.provers.result import CheckResult, Prover
from bndegree_proofs.search import Case

_DIGIT_COUNT = 4
_MAX_SEARCH_ROUNDS = 8
_MAX_BISECTION_STEPS, _MAX_COQ_BISECTION_STEPS = 24, 6
_PROBE_STEP_COUNT = 6


@dataclass(frozen=True)
class ConstantBounds:
    """Two values that bracket the optimum of a constant, if the claim is monotone in it.

    Attributes
    ----------
    name : str
        The constant.
    proved : Fraction or None
        The value nearest to `refuted` for which a prover accepted the claim.
    prover : {"coq", "z3", None}
    refuted : Fraction or None
        The value nearest to `proved` for which the search found a counterexample.
    counterexample : Case or None
        That counterexample.
    """

    name: str
    proved: Fraction | None
    prover: Prover | None
    refuted: Fraction | None
    counterexample: Case | None


def optimize_constant(
    request: Request, name: str, effort: SearchEffort, seed: int, recheck: bool
) -> ConstantBounds:
    """Bisect for the tightest proved and the tightest refuted value of the constant `name`."""
    claim = request.claim
    claim.merge_constants({name: 0})  # Validates the name.
    if request.fixed:
        raise InputError(f"optimize={name!r} cannot be combined with fixed parameters")

    def replace_value(value: Fraction) -> Request:
        return replace(request, overrides={**request.overrides, name: value})

    def search_value(value: Fraction) -> Case | None:
        try:
            return find_counterexample(replace_value(value), effort, seed)
        except UndefinedSideError:  # A probe may leave the domain of the claim's formulas.
            return None

    def find_prover(value: Fraction) -> Prover | None:
        candidate = replace_value(value)
        checks: list[CheckResult | None] = [*run_coq_checks([candidate], recheck).values()]
        if isinstance(claim.check, Direct):
            checks.append(run_python_check(claim, candidate.constants))
        return next((check.prover for check in checks if check and check.is_established), None)

    start = request.constants[name]
    if search_value(start):
        raise InputError(f"{claim.id} is false at {name} = {start}; start from a valid value")
    probes = ((value, search_value(value)) for value in _generate_probes(request, name))
    refuted, case = next(((value, case) for value, case in probes if case), (None, None))
    if refuted is None or case is None:
        prover = find_prover(start)
        return ConstantBounds(name, start if prover else None, prover, None, None)
    refuted, case = _tighten_refutation(start, refuted, case, replace_value, search_value)
    provers = {start: find_prover(start)}
    if not provers[start]:
        return ConstantBounds(name, None, None, refuted, case)
    runs_coq = recheck or isinstance(claim.check, CoqProof)
    step_count = _MAX_COQ_BISECTION_STEPS if runs_coq else _MAX_BISECTION_STEPS
    proved, _ = _bisect_predicate(
        start, refuted, lambda x: bool(provers.setdefault(x, find_prover(x))), step_count
    )
    return ConstantBounds(name, proved, provers[proved], refuted, case)


def _generate_probes(request: Request, name: str) -> Iterator[Fraction]:
    """Generate values that may be false: the mutant's, and then ever farther on both sides."""
    if name in request.claim.wrong:
        yield request.claim.merge_constants(request.claim.wrong)[name]
    start = request.constants[name]
    for step in range(1, 2 * _PROBE_STEP_COUNT, 2):
        yield from (start / 2**step, start * 2**step) if start else (start - step, start + step)


def _tighten_refutation(
    start: Fraction,
    refuted: Fraction,
    case: Case,
    replace_value: Callable[[Fraction], Request],
    search_value: Callable[[Fraction], Case | None],
) -> tuple[Fraction, Case]:
    """Move `refuted` toward `start`: as far as `case` allows, and then by a new search."""
    claim = replace_value(start).claim

    def evaluate_case(value: Fraction) -> Case | None:
        instance = claim.parse_instance(case.instance)
        sides = claim.evaluate_instance(instance, replace_value(value).constants)
        return Case(case.instance, sides) if sides and sides.is_violated else None

    unrefuted = start
    for _ in range(_MAX_SEARCH_ROUNDS):
        refuted, _ = _bisect_predicate(refuted, start, lambda x: bool(evaluate_case(x)))
        case = evaluate_case(refuted) or case
        if (unrefuted - refuted) * (start - refuted) <= 0:
            unrefuted = start
        if (middle := _compute_midpoint(refuted, unrefuted)) is None:
            break
        if new_case := search_value(middle):
            refuted, case = middle, new_case
        else:
            unrefuted = middle
    return refuted, case


def _compute_midpoint(first: Fraction, second: Fraction) -> Fraction | None:
    """Return the simplest short decimal near the midpoint, or None if none lies in between."""
    low, high = sorted((first, second))
    margin = (high - low) / 8
    for digit_count in range(1, _DIGIT_COUNT + 1):
        candidate = Fraction(round_down(high - 3 * margin, digit_count))
        if low + margin < candidate < high or (digit_count == _DIGIT_COUNT and low < candidate):
            return candidate
    return None


def _bisect_predicate(
    true_value: Fraction,
    false_value: Fraction,
    predicate: Callable[[Fraction], bool],
    max_step_count: int = _MAX_BISECTION_STEPS,
) -> tuple[Fraction, Fraction]:
    """Narrow the interval between a value that satisfies `predicate` and one that does not."""
    for _ in range(max_step_count):
        if (middle := _compute_midpoint(true_value, false_value)) is None:
            break
        if predicate(middle):
            true_value = middle
        else:
            false_value = middle
    return true_value, false_value
