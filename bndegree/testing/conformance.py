"""Differential testing of an implementation, and test vectors for other languages."""

import json
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import NoSuchExample

from bndegree.formatting import format_count
from bndegree.io.writing import write_text
from bndegree.results.summary import TextSummaryMixin
from bndegree.testing.plain_data import (
    is_close,
    map_numbers,
    to_exact_json,
    to_float,
    to_plain_data,
)
from bndegree.testing.specifications import SPECIFICATIONS, Arguments
from bndegree.validation import validate_choice, validate_integer, validate_positive_number
from bndegree_fast.errors import InputError

FUNCTION_NAMES = tuple(sorted(SPECIFICATIONS))
"""The functions of `bndegree_reference` that the kit covers."""

_MAX_SHRINK_EVALUATIONS = 300
_MAX_EXAMPLE_COUNT = 10**6
_storage_lock = threading.RLock()


@dataclass(frozen=True)
class ConformanceResult(TextSummaryMixin):
    """The outcome of `check_implementation`. It is truthy if the implementation passed.

    Attributes
    ----------
    name : str
        The name of the reference function.
    passed : bool
        Whether every result matched.
    example_count : int
        The number of distinct inputs that were evaluated.
    counterexample : tuple or None
        The shrunk arguments of a mismatch. `function(*counterexample)` replays it.
    expected, actual : object
        The results of the reference and of the implementation on `counterexample`. `actual` is the
        exception if the implementation raised one.
    """

    name: str
    example_count: int
    counterexample: Arguments | None = None
    expected: Any = None
    actual: Any = None

    @property
    def passed(self) -> bool:
        """Whether every result matched."""
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.passed

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary."""
        if self.counterexample is None:
            return [f"{self.name}: passed on {format_count(self.example_count, 'input')}."]
        return [
            f"Failed: {self.name}({', '.join(map(repr, self.counterexample))})",
            f"Expected: {self.expected!r}",
            f"Actual: {self.actual!r}",
        ]


@contextmanager
def _use_temporary_hypothesis_directory() -> Iterator[None]:
    """Keep hypothesis from creating `.hypothesis/`, which it does even without a database."""
    with _storage_lock, tempfile.TemporaryDirectory() as directory:
        previous = storage_directory(intent_to_write=False).home_directory
        set_hypothesis_home_dir(directory)
        try:
            yield
        finally:
            set_hypothesis_home_dir(previous)


def _search_arguments(
    name: str, predicate: Callable[[Arguments], bool], example_count: int, seed: int
) -> Arguments | None:
    """Return shrunk arguments of the function `name` that satisfy `predicate`, or None."""
    settings = hypothesis.settings(
        max_examples=validate_integer("examples", example_count, 1, _MAX_EXAMPLE_COUNT),
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    strategy, random = SPECIFICATIONS[name].arguments, Random(validate_integer("seed", seed))
    with _use_temporary_hypothesis_directory(), suppress(NoSuchExample):
        return hypothesis.find(strategy, predicate, settings=settings, random=random)
    return None


def check_implementation(
    name: str,
    function: Callable[..., Any],
    *,
    tolerance: float = 1e-9,
    absolute_tolerance: float = 1e-11,
    examples: int = 200,
    seed: int = 0,
) -> ConformanceResult:
    """Compare `function` with the reference function `name` on generated inputs.

    `function` receives the reference's positional arguments as floats, lists and dicts. A
    randomized algorithm receives its samples in place of sample access.

    Parameters
    ----------
    name : str
        One of `FUNCTION_NAMES`.
    function : callable
        The implementation under test. An exception counts as a mismatch.
    tolerance, absolute_tolerance : float, default 1e-9 and 1e-11
        A number matches if it is within either the relative or the absolute tolerance.
    examples : int, default 200
        The maximum number of inputs to generate before shrinking.
    seed : int, default 0
        The seed of the generated inputs.

    Returns
    -------
    ConformanceResult

    Raises
    ------
    InputError
        If `name` is unknown or an option is out of range.

    Examples
    --------
    >>> def add_one(counts, k):
    ...     return [(count + 1) / (sum(counts) + len(counts)) for count in counts]
    >>> check_implementation("add_k", add_one).passed
    False
    """
    specification = SPECIFICATIONS[validate_choice("name", name, FUNCTION_NAMES)]
    if not callable(function):
        raise InputError(f"function must be callable, got {function!r}")
    tolerances = (
        validate_positive_number("tolerance", tolerance, allow_zero=True),
        validate_positive_number("absolute_tolerance", absolute_tolerance, allow_zero=True),
    )
    # Each input is evaluated once, so that hypothesis can replay a non-deterministic failure.
    mismatches: dict[str, tuple[Arguments, Any, Any] | None] = {}
    shrink_count = 0

    def find_mismatch(arguments: Arguments) -> tuple[Arguments, Any, Any] | None:
        floats = tuple(map_numbers(to_float, to_plain_data(arguments)))
        expected = map_numbers(to_float, to_plain_data(specification.evaluate(*arguments)))
        try:
            actual = function(*deepcopy(floats))
        except Exception as error:
            return floats, expected, error
        with suppress(AttributeError, KeyError, TypeError, ValueError):  # A result of another type.
            normalized = specification.normalize(actual, expected, tolerances[0])
            if is_close(normalized, expected, *tolerances):
                return None
        return floats, expected, actual

    def is_mismatch(arguments: Arguments) -> bool:
        nonlocal shrink_count
        if (key := repr(arguments)) not in mismatches and shrink_count < _MAX_SHRINK_EVALUATIONS:
            mismatches[key] = find_mismatch(arguments)
            shrink_count += bool(shrink_count or mismatches[key])
        return mismatches.get(key) is not None

    shrunk = _search_arguments(name, is_mismatch, examples, seed)
    return ConformanceResult(name, len(mismatches), *(mismatches.get(repr(shrunk)) or ()))


def write_test_vectors(
    output_directory: str | os.PathLike[str], *, examples: int = 50, seed: int = 0
) -> list[Path]:
    """Write one JSON file of arguments and exact results for each of `FUNCTION_NAMES`.

    Parameters
    ----------
    output_directory : path
        It is created if it does not exist. A file `<name>.json` in it is replaced.
    examples : int, default 50
        The maximum number of cases per function.
    seed : int, default 0
        The seed of the generated inputs.

    Returns
    -------
    list of Path
        The files.

    Raises
    ------
    InputError
        If an option is out of range.
    """
    documents = {name: _generate_cases(name, examples, seed) for name in FUNCTION_NAMES}
    Path(output_directory).mkdir(parents=True, exist_ok=True)
    paths = [Path(output_directory, f"{name}.json") for name in documents]
    for path, (name, cases) in zip(paths, documents.items(), strict=True):
        write_text(path, json.dumps({"function": name, "cases": cases}, allow_nan=False) + "\n")
    return paths


def _generate_cases(name: str, example_count: int, seed: int) -> list[Any]:
    inputs: dict[str, Arguments] = {}

    def record_arguments(arguments: Arguments) -> bool:
        inputs[repr(arguments)] = arguments
        return False

    _search_arguments(name, record_arguments, example_count, seed)
    evaluate = SPECIFICATIONS[name].evaluate
    cases = [{"arguments": value, "expected": evaluate(*value)} for value in inputs.values()]
    return list(map_numbers(to_exact_json, to_plain_data(cases)))
