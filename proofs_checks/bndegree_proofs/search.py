"""The search for a counterexample: boundaries, random draws, hill climbing, growth, shrinking.

A search is divided into parts. Each depends only on its index and the seed, so every executor
gives the same result.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any

from bndegree_proofs.claim import Claim, Constants, format_assignments
from bndegree_proofs.comparison import Comparison
from bndegree_proofs.parameters import Instance, Parameter, Rational

MAX_DRAWN_SIZE = 330
"""The largest `Claim.size` of a drawn instance. Growth may reach `_GROWTH_SIZE_FACTOR` times it."""

_GROWTH_SIZE_FACTOR = 4
_MAX_GROWTH_ROUNDS = 6
_MAX_SHRINK_EVALUATIONS = 400
_DRAW_ATTEMPTS_PER_EXAMPLE = 10
_INITIAL_STEP, _MIN_STEP = Fraction(1, 8), Fraction(1, 1 << 30)


@dataclass(frozen=True)
class Case:
    """An evaluated instance of a claim.

    Attributes
    ----------
    instance : dict of str to str
        The value of each parameter, as text that `bndegree.check_claim` accepts.
    sides : Comparison
        Enclosures of both sides and of the slack.
    """

    instance: dict[str, str]
    sides: Comparison

    def __str__(self) -> str:
        return f"{format_assignments(self.instance)}: {self.sides}"

    def to_dict(self) -> dict[str, object]:
        """Return the instance, the sides and the slack as JSON values."""
        return {"instance": self.instance, **self.sides.to_dict()}


@dataclass(frozen=True)
class SearchResult:
    """The result of a search.

    Attributes
    ----------
    instance_count : int
        The number of evaluated instances that met the hypotheses.
    closest : Case or None
        A counterexample, or else the case with the smallest relative slack.
    max_extents : mapping
        For each parameter, the largest extent that was searched.
    """

    instance_count: int = 0
    closest: Case | None = None
    max_extents: Mapping[str, Any] = field(default_factory=dict)

    @property
    def counterexample(self) -> Case | None:
        """`closest`, if it violates the claim."""
        return self.closest if self.closest and self.closest.sides.is_violated else None


def merge_results(parts: Iterable[SearchResult]) -> SearchResult:
    """Combine the parts of a search, preferring the counterexample with the shortest text."""
    results = list(parts)
    cases = [result.closest for result in results if result.closest]
    closest = max(cases, key=lambda case: case.sides.relative_excess, default=None)
    violations = [case for case in cases if case.sides.is_violated]
    max_extents: dict[str, Any] = {}
    for result in results:
        for name, extent in result.max_extents.items():
            max_extents[name] = max(extent, max_extents.get(name, extent))
    return SearchResult(
        sum(result.instance_count for result in results),
        min(violations, key=lambda case: len(str(case.instance)), default=closest),
        max_extents,
    )


def run_search_part(
    claim: Claim, constants: Constants, fixed: Instance, example_count: int, seed: int, part: int
) -> SearchResult:
    """Run one part of the search over the parameters that are not in `fixed`.

    Part 0 starts from the boundaries and the seed instances, and the others from random draws.
    """
    search = _Search(claim, constants, fixed, Random(f"{seed} {part}"))
    if part == 0:
        search.evaluate_boundaries(4 * example_count)
    else:
        search.evaluate_random_instances(example_count)
    search.climb_from_best(example_count)
    if part == 1:
        search.climb_along_faces(example_count // 3)
    search.grow_best(example_count // 6)
    return search.build_result()


def shrink_counterexample(claim: Claim, constants: Constants, instance: Instance) -> Case | None:
    """Return a simplified form of `instance`, or None if it is no counterexample."""
    search = _Search(claim, constants, {}, Random(0))
    search.evaluate_instance(instance)
    return search.build_result().counterexample


class _Search:
    """The mutable state of one part of a search."""

    def __init__(self, claim: Claim, constants: Constants, fixed: Instance, random: Random) -> None:
        self._claim, self._constants, self._fixed, self._random = claim, constants, fixed, random
        self._free = {name: x for name, x in claim.parameters.items() if name not in fixed}
        self._seed_instances = [claim.parse_instance(values) for values in claim.hard]
        self._max_size = MAX_DRAWN_SIZE
        self._max_extents = {name: parameter.reach for name, parameter in self._free.items()}
        self._cache: dict[str, Comparison | None] = {}
        self._best: tuple[Instance, Comparison] | None = None

    @property
    def _is_refuted(self) -> bool:
        return self._best is not None and self._best[1].is_violated

    def evaluate_instance(self, instance: Instance) -> Comparison | None:
        """Evaluate `instance` unless it is too large, and record it if it is the best so far."""
        is_required = not self._free or instance in self._seed_instances
        if not (
            is_required or self._claim.is_within_size(self._max_size, instance, self._constants)
        ):
            return None
        key = str(self._claim.format_instance(instance))
        if key not in self._cache:
            self._cache[key] = self._claim.evaluate_instance(instance, self._constants)
        if not (comparison := self._cache[key]):
            return None
        for name, parameter in self._free.items():
            extent = parameter.measure_extent(instance[name])
            self._max_extents[name] = max(self._max_extents[name], extent)
        # Shrinking runs last, so the latest counterexample is the simplest.
        if (
            comparison.is_violated
            or not self._best
            or (not self._is_refuted and _is_tighter(comparison, self._best[1]))
        ):
            self._best = instance, comparison
        return comparison

    def _is_counterexample(self, instance: Instance) -> bool:
        comparison = self.evaluate_instance(instance)
        return comparison is not None and comparison.is_violated

    def _list_boundary_values(self, name: str, earlier: Instance) -> list[Any]:
        if name in self._fixed:
            return [self._fixed[name]]
        return self._free[name].list_boundary_values(earlier)

    def _generate_corners(self, earlier: Instance, names: list[str]) -> Iterator[Instance]:
        if not names:
            yield earlier
            return
        for value in self._list_boundary_values(names[0], earlier):
            yield from self._generate_corners({**earlier, names[0]: value}, names[1:])

    def _draw_corner(self) -> Instance:
        instance: dict[str, Any] = {}
        for name in self._claim.parameters:
            instance[name] = self._random.choice(self._list_boundary_values(name, instance))
        return instance

    def evaluate_boundaries(self, max_count: int) -> None:
        """Evaluate all combinations of boundaries, or `max_count` at random, then the seeds."""
        names = list(self._claim.parameters)
        corners = list(islice(self._generate_corners({}, names), max_count + 1))
        if len(corners) > max_count:
            corners = [self._draw_corner() for _ in range(max_count)]
            corners.sort(key=lambda corner: len(str(self._claim.format_instance(corner))))
        if not any(map(self._is_counterexample, corners)) and not self._fixed:
            any(map(self._is_counterexample, self._seed_instances))

    def _draw_instance(self, retained: Instance) -> Instance:
        """Draw the parameters that are not in `retained`, and those that are `like` a drawn one."""
        instance: dict[str, Any] = {}
        for name, parameter in self._claim.parameters.items():
            is_retained = name in retained and (not parameter.like or parameter.like in retained)
            instance[name] = (
                retained[name] if is_retained else parameter.draw_value(self._random, instance)
            )
        return instance

    def evaluate_random_instances(self, example_count: int) -> None:
        """Evaluate independent draws, and then redraw one parameter of the best at a time."""
        valid_count = 0
        for _ in range(_DRAW_ATTEMPTS_PER_EXAMPLE * example_count):
            if valid_count >= example_count or self._is_refuted or not self._free:
                return
            retained = self._fixed
            if self._best and 2 * valid_count >= example_count:
                redrawn_name = self._random.choice(list(self._free))
                retained = {name: x for name, x in self._best[0].items() if name != redrawn_name}
            valid_count += self.evaluate_instance(self._draw_instance(retained)) is not None

    def _generate_variants(
        self,
        instance: Instance,
        generate_values: Callable[[Parameter, Any], Iterable[Any]],
        frozen_name: str = "",
    ) -> Iterator[Instance]:
        """Generate copies of `instance` with one free parameter replaced."""
        for name, parameter in self._free.items():
            if name != frozen_name:
                values = generate_values(parameter, instance[name])
                yield from ({**instance, name: value} for value in values)

    def climb_from_best(self, max_evaluations: int) -> None:
        """Run hill climbing from the best instance so far."""
        if self._best:
            self._run_hill_climbing(self._best[0], max_evaluations)

    def climb_along_faces(self, max_evaluations: int) -> None:
        """Climb with each number fixed at each end, because coordinate steps stall on a ridge."""
        for name, parameter in self._free.items():
            if self._best and isinstance(parameter, Rational):
                for end in parameter.list_boundary_values({})[:2]:
                    self._run_hill_climbing({**self._best[0], name: end}, max_evaluations, name)

    def _run_hill_climbing(
        self, start: Instance, max_evaluations: int, frozen_name: str = ""
    ) -> None:
        step, max_cache_size = _INITIAL_STEP, len(self._cache) + max_evaluations
        if self._is_refuted or not (current := self.evaluate_instance(start)):
            return
        if not self._claim.is_within_size(self._max_size, start, self._constants):
            return  # `start` is a seed instance whose neighbors are too large.

        def list_neighbors() -> list[Instance]:
            return list(
                self._generate_variants(
                    start, lambda parameter, x: parameter.generate_neighbors(x, step), frozen_name
                )
            )

        while step > _MIN_STEP:
            # A sweep resumes at the successful move, so that every coordinate is visited.
            neighbors, index, sweep_start = list_neighbors(), 0, start
            while index < len(neighbors):
                if len(self._cache) >= max_cache_size or self._is_refuted:
                    return
                comparison = self.evaluate_instance(neighbors[index])
                if comparison and _is_tighter(comparison, current):
                    start, current = neighbors[index], comparison
                    neighbors = list_neighbors()
                else:
                    index += 1
            if start is sweep_start:
                step /= 2

    def grow_best(self, max_evaluations: int) -> None:
        """Enlarge each parameter of the best instance for as long as the slack shrinks."""
        self._max_size = _GROWTH_SIZE_FACTOR * MAX_DRAWN_SIZE
        for name in (name for name, parameter in self._free.items() if not parameter.like):
            for _ in range(_MAX_GROWTH_ROUNDS):
                previous = self._best
                if not previous or not (larger := self._enlarge_instance(previous[0], name)):
                    break
                frozen_name = name if isinstance(self._free[name], Rational) else ""
                self._run_hill_climbing(larger, max_evaluations, frozen_name)
                if self._best is previous:
                    break

    def _enlarge_instance(self, instance: Instance, root_name: str) -> Instance | None:
        enlarged: dict[str, Any] = {}
        for name, parameter in self._free.items():
            if name == root_name or parameter.like in enlarged:
                enlarged[name] = parameter.enlarge_value(instance[name])
        return None if any(x is None for x in enlarged.values()) else {**instance, **enlarged}

    def _shrink_best(self) -> None:
        max_cache_size = len(self._cache) + _MAX_SHRINK_EVALUATIONS
        while self._best and len(self._cache) < max_cache_size:
            candidates = self._generate_variants(self._best[0], _generate_simpler_values)
            if not any(map(self._is_counterexample, islice(candidates, _MAX_SHRINK_EVALUATIONS))):
                return

    def build_result(self) -> SearchResult:
        """Shrink the counterexample, if there is one, and summarize the search."""
        if self._is_refuted:
            self._shrink_best()
        if not self._best:
            return SearchResult()
        instance, comparison = self._best
        instance_count = sum(result is not None for result in self._cache.values())
        case = Case(self._claim.format_instance(instance), comparison)
        return SearchResult(instance_count, case, self._max_extents)


def _generate_simpler_values(parameter: Parameter, value: Any) -> Iterable[Any]:
    return parameter.generate_simpler_values(value)


def _is_tighter(comparison: Comparison, other: Comparison) -> bool:
    return comparison.relative_excess > other.relative_excess
