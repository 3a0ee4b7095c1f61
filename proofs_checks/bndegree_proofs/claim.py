"""A claim as data: its location, its statement, its dependencies and its check."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Literal

from bndegree_fast.errors import InputError, TooLargeError
from bndegree_proofs.comparison import Comparison, compare_sides, parse_rational
from bndegree_proofs.parameters import Instance, Parameter

type PublishedStatus = Literal["holds", "typo", "gap", "false", "cited"]
type Severity = Literal["none", "notation", "local", "substantive"]
type Constants = Mapping[str, Fraction]

MAX_OUTCOME_COUNT = 20_000

_ID = re.compile(r"[A-Za-z0-9][\w.-]*")
_QUALIFIED_NAME = re.compile(r"[^\W\d][\w']*(\.[^\W\d][\w']*)*")
_PLACEHOLDER = re.compile(r"\{(\w+)(\*?)\}")


class UndefinedSideError(InputError):
    """A claim's function raised an exception, or returned no real number, on an instance."""


@dataclass(frozen=True)
class Direct:
    """A proof by z3 that the claim's sides are defined and ordered on its whole range.

    The claim's functions run on symbolic numbers, once for each feasible sequence of branches
    and each length of a `Vector` or `Distribution`.
    """


@dataclass(frozen=True)
class Exhaustive:
    """A check of every instance of a finite family, in exact arithmetic.

    Attributes
    ----------
    family : str
        A description of the family.
    cases : callable
        Returns an iterable of instances, each a mapping from parameter names to values.
    """

    family: str
    cases: Callable[[], Iterable[Instance]]


@dataclass(frozen=True)
class CoqProof:
    """A theorem in a Coq file, which may import the ``BnDegree`` library.

    The audit compiles the file, verifies that the theorem uses only the allowed axioms, and
    reports its statement. Whether that statement expresses the claim is for the reader to check.

    Attributes
    ----------
    path : str or os.PathLike
        The ``.v`` file. In a claim file, a relative path starts from that file's directory.
    theorem : str
        The name of the theorem.
    """

    path: str | os.PathLike[str]
    theorem: str

    def __post_init__(self) -> None:
        if not isinstance(self.path, str | os.PathLike):
            raise InputError(f"path must be a str or a path, got {self.path!r}")
        if not isinstance(self.theorem, str) or not _QUALIFIED_NAME.fullmatch(self.theorem):
            raise InputError(f"theorem must be a Coq identifier, got {self.theorem!r}")


@dataclass(frozen=True)
class Counterexample:
    """An instance that refutes the printed text, which asserts the relation between `sides()`."""

    text: str
    sides: Callable[[], tuple[object, object]]
    is_equation: bool = False


@dataclass(frozen=True)
class Claim:
    """An inequality or equation that is asserted for all values of its parameters.

    `sides`, `given` and `size` take any of the parameters and constants by name; an argument named
    ``constants`` receives all constants as attributes. Every claim with `sides` is searched for a
    counterexample, whether or not it has a proof.

    Attributes
    ----------
    id : str
        Letters, digits, dots and hyphens.
    statement : str
        The claim in words, after any repair. ``{name}`` is replaced by the value of a constant,
        and ``{name*}`` by that value as a multiplier, which is omitted when it is 1.
    parameters : mapping of str to Rational, Whole, Vector, Distribution or Net
        The range of each parameter.
    given : callable, optional
        Returns whether the hypotheses hold, or a list of conditions.
    sides : callable
        Returns ``(left, right)`` for left <= right, or a list of such pairs.
    is_equation : bool
        Whether each pair asserts left == right.
    constants : mapping of str to number
        Named rational numbers that a caller may replace.
    check : Direct, CoqProof or Exhaustive, optional
        How to establish the claim. Built-in claims also find Coq theorems in the manifest.
    wrong : mapping of str to number
        Mutated constants that make the claim false. The audit must find a counterexample.
    location : str
        Where the source text states the claim.
    printed_statement : str
        What the source text asserts there.
    printed : {"holds", "typo", "gap", "false", "cited"}
        The status of the claim as the source text prints it.
    severity : {"none", "notation", "local", "substantive"}
        How much a defect of the printed text matters.
    finding : str
        A description of the defect.
    counterexample : Counterexample, optional
        An instance that refutes the printed text.
    depends : tuple of str
        Ids of the built-in claims that this one relies on.
    hard : tuple of mappings
        Seed instances, which every search evaluates.
    size : callable, optional
        Estimates the number of outcomes that `sides` enumerates. A search skips large instances.
    cost : int
        The divisor of the number of instances that a search evaluates.

    Raises
    ------
    InputError
        If a field is invalid, or a function has an argument that is no parameter or constant.

    Examples
    --------
    >>> from bndegree_proofs import Claim, Direct, Rational
    >>> claim = Claim(
    ...     "square", parameters={"x": Rational(0, 1)}, sides=lambda x: (x**2, x), check=Direct()
    ... )
    """

    id: str
    statement: str = ""
    _: KW_ONLY
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    given: Callable[..., object] | None = None
    sides: Callable[..., Any] | None = None
    is_equation: bool = False
    constants: Mapping[str, Any] = field(default_factory=dict)
    check: Direct | CoqProof | Exhaustive | None = None
    wrong: Mapping[str, Any] = field(default_factory=dict)
    location: str = ""
    printed_statement: str = ""
    printed: PublishedStatus = "holds"
    severity: Severity = "none"
    finding: str = ""
    counterexample: Counterexample | None = None
    depends: tuple[str, ...] = ()
    hard: tuple[Mapping[str, object], ...] = ()
    size: Callable[..., Any] | None = None
    cost: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not _ID.fullmatch(self.id):
            raise InputError(f"id must be letters, digits, dots and hyphens, got {self.id!r}")
        if (self.sides is None) != (self.printed == "cited"):
            raise InputError(f"claim {self.id} must have `sides` unless printed is 'cited'")
        if not isinstance(self.check, Direct | CoqProof | Exhaustive | None):
            raise InputError(
                f"check must be Direct(), CoqProof(...) or Exhaustive(...), got {self.check!r}"
            )
        self._validate_parameters()
        known_names = {*self.parameters, *self.constants, "constants", "*"}
        for function in filter(None, (self.sides, self.given, self.size)):
            if unknown_names := set(_get_argument_names(function)) - known_names:
                raise InputError(
                    f"each argument of a function of claim {self.id} must be a parameter or a "
                    f"constant, got {min(unknown_names)!r}"
                )

    def _validate_parameters(self) -> None:
        earlier_names: list[str] = []
        for name, parameter in self.parameters.items():
            if not isinstance(parameter, Parameter):
                raise InputError(
                    f"parameter {name} must be a Rational, Whole, Vector, Distribution or Net, "
                    f"got {parameter!r}"
                )
            if name in self.constants:
                raise InputError(f"{name!r} must not name both a parameter and a constant")
            if parameter.like not in (None, *earlier_names):
                raise InputError(
                    f"`like` of {name} must name an earlier parameter, got {parameter.like!r}"
                )
            earlier_names.append(name)

    def merge_constants(self, overrides: Mapping[str, object] | None = None) -> dict[str, Fraction]:
        """Return the claim's constants as Fractions, with `overrides` applied."""
        self._validate_names("constant", overrides or {}, self.constants)
        merged = {**self.constants, **(overrides or {})}
        return {name: parse_rational(name, value) for name, value in merged.items()}

    def parse_instance(self, values: Mapping[str, object]) -> dict[str, Any]:
        """Validate and convert a user's `values` for some or all of the parameters."""
        self._validate_names("parameter", values, self.parameters)
        instance: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            if name in values:
                if parameter.like and parameter.like not in values:
                    raise InputError(f"{name} takes its shape from {parameter.like}; give both")
                instance[name] = parameter.parse_value(name, values[name], instance)
        return instance

    def _validate_names(self, kind: str, names: Iterable[str], known_names: Iterable[str]) -> None:
        if unknown_names := set(names) - set(known_names):
            raise InputError(
                f"{self.id} has no {kind} {min(unknown_names)!r}; "
                f"it has {', '.join(known_names) or 'none'}"
            )

    def format_instance(self, instance: Instance) -> dict[str, str]:
        """Format the values of `instance` as text that `parse_instance` accepts."""
        return {name: self.parameters[name].format_value(instance[name]) for name in instance}

    def format_statement(self, constants: Constants | None = None) -> str:
        """Substitute `constants`, by default the claim's own, into the statement."""
        values = self.merge_constants(constants)

        def format_placeholder(match: re.Match[str]) -> str:
            if (value := values.get(match[1])) is None:
                return match[0]
            if not match[2]:
                return str(value)
            return "" if value == 1 else f"{value}·" if value.is_integer() else f"({value})·"

        return _PLACEHOLDER.sub(format_placeholder, self.statement)

    def check_hypotheses(self, instance: Instance, constants: Constants) -> bool:
        """Return whether every condition of `given` holds on `instance`."""
        conditions = call_with_values(self.given, instance, constants) if self.given else True
        return all(conditions) if isinstance(conditions, list | tuple) else bool(conditions)

    def compute_sides(self, instance: Instance, constants: Constants) -> list[tuple[Any, Any]]:
        """Return the (left, right) pairs of `sides` on `instance`."""
        assert self.sides
        result = call_with_values(self.sides, instance, constants)
        pairs = result if isinstance(result, list) else [result]
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
            raise InputError("`sides` must return (left, right), or a list of such pairs")
        return pairs

    def is_within_size(self, max_size: int, instance: Instance, constants: Constants) -> bool:
        """Return whether `size` is at most `max_size` on `instance`."""
        try:
            return not self.size or call_with_values(self.size, instance, constants) <= max_size
        except ZeroDivisionError:
            return False

    def evaluate_instance(self, instance: Instance, constants: Constants) -> Comparison | None:
        """Return the comparison that is nearest to a violation, or None if a hypothesis fails."""
        if not self.is_within_size(MAX_OUTCOME_COUNT, instance, constants):
            raise TooLargeError(
                f"this instance of {self.id} has over {MAX_OUTCOME_COUNT:,} outcomes to "
                "enumerate; use fewer samples or states"
            )
        try:
            if not self.check_hypotheses(instance, constants):
                return None
            pairs = self.compute_sides(instance, constants)
            comparisons = [compare_sides(*pair, self.is_equation) for pair in pairs]
        except Exception as error:  # A user's function may raise anything.
            values = format_assignments(self.format_instance(instance))
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise UndefinedSideError(
                f"{self.id} cannot be evaluated at {values}: {cause}"
            ) from error
        return max(comparisons, key=_rank_comparison, default=None)


def format_assignments(values: Mapping[str, object]) -> str:
    """Format `values` as "name = value" items separated by semicolons."""
    return "; ".join(f"{name} = {value}" for name, value in values.items())


def _rank_comparison(comparison: Comparison) -> tuple[bool, bool, float]:
    return comparison.is_violated, not comparison.is_decided, comparison.relative_excess


@lru_cache(1024)
def _get_argument_names(function: Callable[..., object]) -> tuple[str, ...]:
    """Return the names of the arguments that have no default, with "*" for ``**kwargs``."""
    if not callable(function):
        raise InputError(f"sides, given and size must be functions, got {function!r}")
    return tuple(
        "*" if argument.kind is argument.VAR_KEYWORD else argument.name
        for argument in inspect.signature(function).parameters.values()
        if argument.default is argument.empty
    )


def call_with_values(function: Callable[..., Any], instance: Instance, constants: Constants) -> Any:
    """Call `function` with the parameters and constants that its signature names."""
    names = _get_argument_names(function)
    if "*" in names:
        return function(**constants, **instance)
    values = {"constants": SimpleNamespace(**constants), **constants, **instance}
    return function(**{name: values[name] for name in names})
