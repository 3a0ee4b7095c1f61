"""`Direct`: a proof by z3 of every path through a claim's own Python functions."""

import dis
import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any

import z3

from bndegree_proofs.claim import Claim, Constants, UndefinedSideError
from bndegree_proofs.parameters import Distribution, Instance, Rational, Vector, Whole
from bndegree_proofs.provers.paths import ExecutionPath, ProofAborted
from bndegree_proofs.provers.result import CheckResult
from bndegree_proofs.provers.solver import Formula, Solver
from bndegree_proofs.provers.symbolic import SymbolicNumber, convert_number
from bndegree_proofs.search import shrink_counterexample

TIMEOUT_SECONDS = 60
_MAX_PATH_COUNT = 2000
_MAX_ENUMERATED_CASE_COUNT = 256
_MODEL_DIGITS = 30
_INTROSPECTION_NAMES = frozenset(
    ("type", "isinstance", "issubclass", "id", "hasattr", "getattr", "dir", "vars", "__class__")
)
_TRUSTED_PACKAGES = ("bndegree_proofs.provers.", "bndegree_proofs.functions", "sympy", "z3")
_TRUSTED_MODULES = ("bndegree_proofs.claim", "bndegree_proofs.comparison", "fractions", "abc")


@dataclass(frozen=True)
class _Shape:
    """The length of each vector parameter, and the value of each enumerated integer."""

    lengths: Mapping[str, int]
    integers: Mapping[str, int]


def prove_directly(claim: Claim, constants: Constants) -> CheckResult:
    """Prove that both sides of `claim` are defined and ordered wherever its hypotheses hold."""
    for name, parameter in claim.parameters.items():
        if not isinstance(parameter, Rational | Vector):
            return CheckResult("inconclusive", f"Direct() does not model the network {name}")
    # Concrete integers make z3 complete, and also work as exponents and in Fraction(1, n).
    enumerated = list(islice(_generate_shapes(claim, True), _MAX_ENUMERATED_CASE_COUNT + 1))
    is_small = len(enumerated) <= _MAX_ENUMERATED_CASE_COUNT
    shapes = iter(enumerated) if is_small else _generate_shapes(claim, False)
    return _prove_shapes(claim, constants, Solver(TIMEOUT_SECONDS), shapes)


def _generate_shapes(claim: Claim, enumerates_integers: bool) -> Iterator[_Shape]:
    def extend_shape(shape: _Shape, names: list[str]) -> Iterator[_Shape]:
        if not names:
            yield shape
            return
        name, parameter = names[0], claim.parameters[names[0]]
        extensions: Iterator[_Shape] = iter([shape])
        if isinstance(parameter, Vector):
            earlier = {other: range(length) for other, length in shape.lengths.items()}
            lengths = parameter.get_lengths(earlier, parameter.most)
            extensions = (_Shape({**shape.lengths, name: n}, shape.integers) for n in lengths)
        elif enumerates_integers and isinstance(parameter, Whole) and parameter.high < math.inf:
            values = range(int(parameter.low), int(parameter.high) + 1)
            extensions = (_Shape(shape.lengths, {**shape.integers, name: n}) for n in values)
        for extension in extensions:
            yield from extend_shape(extension, names[1:])

    return extend_shape(_Shape({}, {}), list(claim.parameters))


def _prove_shapes(
    claim: Claim, constants: Constants, solver: Solver, shapes: Iterator[_Shape]
) -> CheckResult:
    path_count, has_goal = 0, False
    for shape in shapes:
        pending: list[tuple[bool, ...]] = [()]
        while pending:
            if (path_count := path_count + 1) > _MAX_PATH_COUNT:
                return CheckResult("inconclusive", f"it has over {_MAX_PATH_COUNT:,} paths")
            path = ExecutionPath(solver, pending.pop())
            instance = _create_instance(claim, shape, path)
            has_goal |= _prove_path(claim, constants, instance, path)
            if path.failure:
                return _diagnose_failure(claim, constants, instance, shape, path.failure)
            pending += path.alternatives
    if not has_goal:
        return CheckResult("failed", "no value in the range meets the hypotheses")
    ranges = "; ".join(f"{name} in {x.format_range()}" for name, x in claim.parameters.items())
    relation = "left = right" if claim.is_equation else "left ≤ right"
    hypotheses = " on which `given` holds" if claim.given else ""
    return CheckResult(
        "established",
        f"a proof by z3 for all {ranges or 'values'}",
        "z3",
        f"For all {ranges or 'values'}{hypotheses}: `sides` is defined, and {relation}.",
    )


def _create_instance(claim: Claim, shape: _Shape, path: ExecutionPath) -> Instance:
    instance: dict[str, Any] = {}
    for name, parameter in claim.parameters.items():
        if name in shape.integers:
            instance[name] = shape.integers[name]
        elif isinstance(parameter, Vector):
            instance[name] = _create_vector(parameter, shape.lengths[name], path)
        elif isinstance(parameter, Rational):
            is_integer = isinstance(parameter, Whole)
            instance[name] = _constrain_term(parameter, path.create_variable(is_integer), path)
    return instance


def _create_vector(parameter: Vector, length: int, path: ExecutionPath) -> tuple[Any, ...]:
    terms = [path.create_variable(isinstance(parameter.entry, Whole)) for _ in range(length)]
    if isinstance(parameter, Distribution):
        terms[-1] = path.create_constant(1) - sum(terms[:-1])
    return tuple(_constrain_term(parameter.entry, term, path) for term in terms)


def _constrain_term(parameter: Rational, term: Formula, path: ExecutionPath) -> SymbolicNumber:
    low = path.create_constant(parameter.low)
    path.add_facts(term >= low if parameter.ends[0] == "[" else term > low)
    if parameter.high != math.inf:
        high = path.create_constant(parameter.high)
        path.add_facts(term <= high if parameter.ends[1] == "]" else term < high)
    return SymbolicNumber(path, term, isinstance(parameter, Whole))


def _prove_path(
    claim: Claim, constants: Constants, instance: Instance, path: ExecutionPath
) -> bool:
    """Run the claim on `path` and prove its relations. Return whether it reached any relation."""
    try:
        try:
            with _reject_introspection(path):
                is_applicable = claim.check_hypotheses(instance, constants)
                pairs = claim.compute_sides(instance, constants) if is_applicable else []
            terms = [[convert_number(path, side).term for side in pair] for pair in pairs]
        except Exception as error:  # A user's function may raise anything.
            # The path may be infeasible, in which case the exception cannot occur.
            reason = f"the claim does not raise {type(error).__name__} on symbolic values"
            path.prove_obligation(path.create_constant(0) == 1, reason, is_final=True)
            return False
        for left, right in terms:
            goal = left == right if claim.is_equation else left <= right
            path.prove_obligation(goal, "the relation holds", is_final=True)
    except ProofAborted:
        return False
    return bool(terms)


@contextmanager
def _reject_introspection(path: ExecutionPath) -> Iterator[None]:
    """Abort if the block runs code that can tell a symbolic number from a concrete one by type."""

    def inspect_call(frame: FrameType, event: str, argument: object) -> None:
        module, caller = frame.f_globals.get("__name__", ""), frame.f_back
        if event != "call" or module in _TRUSTED_MODULES or module.startswith(_TRUSTED_PACKAGES):
            return
        # Library code that a trusted function calls, such as threading, never sees a branch.
        while caller and caller.f_globals.get("__name__") != "bndegree_proofs.claim":
            if str(caller.f_globals.get("__name__")).startswith(_TRUSTED_PACKAGES):
                return
            caller = caller.f_back
        if caller and (name := _find_introspection(frame.f_code)):
            reason = f"the claim uses `{name}`, which Direct() does not model"
            path.failure = path.failure or ProofAborted(reason)

    previous_profiler = sys.getprofile()
    sys.setprofile(inspect_call)
    try:
        yield
    finally:
        sys.setprofile(previous_profiler)


@cache
def _find_introspection(code: CodeType) -> str | None:
    """Return the name of a construct in `code` that observes a type or an exception."""
    operations = {instruction.opname for instruction in dis.get_instructions(code)}
    if "MATCH_CLASS" in operations:
        return "match"
    if "PUSH_EXC_INFO" in operations:
        return "try"
    return min(_INTROSPECTION_NAMES.intersection(code.co_names), default=None)


def _diagnose_failure(
    claim: Claim, constants: Constants, instance: Instance, shape: _Shape, failure: ProofAborted
) -> CheckResult:
    """Evaluate z3's model exactly: only a confirmed violation or undefined side is a defect."""
    lengths = ", ".join(f"len({name}) = {length}" for name, length in shape.lengths.items())
    reason = f"{failure.reason} for {lengths}" if lengths else failure.reason
    if failure.model is None:
        return CheckResult("inconclusive", reason)
    values = {name: _evaluate_in_model(value, failure.model) for name, value in instance.items()}
    try:
        case = shrink_counterexample(claim, constants, claim.parse_instance(values))
    except UndefinedSideError as error:
        return CheckResult("failed", str(error))
    except ValueError:  # The rational approximation of an algebraic model is out of range.
        case = None
    if case:
        return CheckResult("failed", "z3 found a counterexample", counterexample=case)
    return CheckResult("inconclusive", reason)


def _evaluate_in_model(value: Any, model: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_evaluate_in_model(entry, model) for entry in value)
    if isinstance(value, int):
        return value
    numeral = model.eval(value.term, model_completion=True)
    if z3.is_algebraic_value(numeral):
        numeral = numeral.approx(_MODEL_DIGITS)
    return Fraction(numeral.as_fraction())
