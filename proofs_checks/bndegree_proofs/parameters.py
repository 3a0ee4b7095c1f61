"""Parameter ranges: how to draw, parse, format, perturb, enlarge and shrink a value."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any

from bndegree_fast.errors import InputError
from bndegree_proofs.comparison import parse_rational

type Instance = Mapping[str, Any]

MAX_ENTRY_COUNT = 1000

_DENOMINATORS = (1, 2, 4, 12, 60, 1000, 1 << 20)
_MAX_HALVING_COUNT = 20
_BOUNDARY_OFFSET = Fraction(1, 1000)
_DEFAULT_SEARCH_SPAN = 100
_MANTISSA_BITS = 20


class Parameter(ABC):
    """The range of one parameter of a claim.

    The *extent* of a value is the number itself, the length of a vector or the number of
    variables of a network. A search draws values up to the extent `reach`, and may then grow them.
    """

    like: str | None = None
    """An earlier parameter whose length or graph this one shares."""
    reach: Any

    @abstractmethod
    def draw_value(self, random: Random, earlier: Instance) -> Any:
        """Draw a value, given the values of the `earlier` parameters."""

    @abstractmethod
    def list_boundary_values(self, earlier: Instance) -> list[Any]:
        """List the boundaries of the searched range, simplest first."""

    @abstractmethod
    def parse_value(self, name: str, value: object, earlier: Instance) -> Any:
        """Validate and convert a user's `value`, given as text or as a Python object."""

    @abstractmethod
    def generate_neighbors(self, value: Any, step: Fraction) -> Iterable[Any]:
        """Generate the values that differ from `value` by the relative `step`."""

    @abstractmethod
    def enlarge_value(self, value: Any) -> Any:
        """Return a similar value of larger extent, or None if the range has none."""

    @abstractmethod
    def measure_extent(self, value: Any) -> Any:
        """Return the extent of `value`."""

    @abstractmethod
    def format_range(self, max_extent: Any = None) -> str:
        """Describe the values up to `max_extent`, or by default the whole range."""

    def generate_simpler_values(self, value: Any) -> Iterable[Any]:
        """Generate candidates for shrinking `value`."""
        return ()

    def format_value(self, value: Any) -> str:
        """Format `value` as text that `parse_value` accepts."""
        return str(value)

    def __str__(self) -> str:
        return self.format_range(self.reach)


def _draw_fraction(random: Random) -> Fraction:
    """Draw a number in [0, 1]: on a grid, or near either end on a logarithmic scale."""
    denominator = random.choice(_DENOMINATORS)
    fraction = Fraction(random.randint(0, denominator), denominator)
    scaled = fraction / (1 << random.randint(0, _MAX_HALVING_COUNT))
    return random.choice((fraction, fraction, scaled, 1 - scaled))


def _round_mantissa(value: Fraction) -> Fraction:
    """Round `value` to a short binary mantissa, so that repeated steps do not lengthen it."""
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    unit = Fraction(2) ** (exponent - _MANTISSA_BITS)
    return round(value / unit) * unit


@dataclass(frozen=True)
class Rational(Parameter):
    """The rational numbers from `low` to `high`.

    Attributes
    ----------
    low, high : int, Fraction or str
        The ends of the range. `high` is infinite by default.
    ends : {"[]", "(]", "[)", "()"}
        Which ends are included.
    reach : int, Fraction or str, optional
        The largest value that a search draws: `high`, or `low` + 100 if `high` is infinite.
    """

    low: Any
    high: Any = math.inf
    ends: str = "[]"
    _: KW_ONLY
    reach: Any = None

    def __post_init__(self) -> None:
        low = parse_rational("low", self.low)
        high = self.high if self.high == math.inf else parse_rational("high", self.high)
        reach = low + _DEFAULT_SEARCH_SPAN if high == math.inf else high
        reach = reach if self.reach is None else parse_rational("reach", self.reach)
        if self.ends not in ("[]", "(]", "[)", "()"):
            raise InputError(f"ends must be '[]', '(]', '[)' or '()', got {self.ends!r}")
        if not low < reach <= high:
            raise InputError(
                f"a range must have low < reach <= high, got low={low}, reach={reach}, high={high}"
            )
        vars(self).update(low=low, high=high, reach=reach)

    def __contains__(self, value: Any) -> bool:
        if not (value >= self.low if self.ends[0] == "[" else value > self.low):
            return False
        if self.high == math.inf:
            return True
        return bool(value <= self.high if self.ends[1] == "]" else value < self.high)

    def _convert_value(self, value: Fraction) -> Any:
        return value

    def _interpolate_value(self, fraction: Fraction) -> Any:
        value = self.low + (self.reach - self.low) * fraction
        if value not in self:
            return self._interpolate_value(abs(fraction - _BOUNDARY_OFFSET**2))
        return self._convert_value(value)

    def draw_value(self, random: Random, earlier: Instance) -> Any:
        """Draw a number from `low` to `reach`."""
        return self._interpolate_value(_draw_fraction(random))

    def list_boundary_values(self, earlier: Instance) -> list[Any]:
        """List both ends, the midpoint, and a point near each end."""
        fractions = (0, 1, Fraction(1, 2), _BOUNDARY_OFFSET, 1 - _BOUNDARY_OFFSET)
        return list(dict.fromkeys(self._interpolate_value(Fraction(x)) for x in fractions))

    def parse_value(self, name: str, value: object, earlier: Instance) -> Any:
        """Convert `value` to a Fraction in the range."""
        if (number := parse_rational(name, value)) not in self:
            raise InputError(f"{name} must be in {Rational.format_range(self)}, got {number}")
        return number

    def generate_simpler_values(self, value: Any) -> Iterable[Any]:
        """Generate approximations with smaller denominators, or integers nearer to 0."""
        denominators = (*range(1, 11), *(1 << bits for bits in range(4, 40)))
        for denominator in (limit for limit in denominators if limit < value.denominator):
            lower = Fraction(math.floor(value * denominator), denominator)
            upper = Fraction(math.ceil(value * denominator), denominator)
            yield from (
                x for x in (lower, upper, value.limit_denominator(denominator)) if x in self
            )
        if value.denominator == 1:
            integers = _generate_smaller_integers(int(value), max(math.ceil(self.low), 0))
            yield from (self._convert_value(Fraction(n)) for n in integers if n in self)

    def generate_neighbors(self, value: Any, step: Fraction) -> Iterable[Any]:
        """Move by `step` times the searched span, or times the distance to `low` if it is tiny."""
        span, offset = self.reach - self.low, value - self.low
        is_scaled = 0 < offset < span * _BOUNDARY_OFFSET or offset > span
        distance = _round_mantissa(2 * offset * step) if is_scaled else span * step
        upper_limit = self.high if offset > span else self.reach
        candidates = (value - distance, value + distance)
        return [self._convert_value(x) for x in candidates if x in self and x <= upper_limit]

    def enlarge_value(self, value: Any) -> Any:
        """Double the distance from `low`, starting from `reach`."""
        larger = min(2 * max(value, self.reach) - self.low, self.high)
        is_valid = larger > max(value, self.reach) and larger in self
        return self._convert_value(larger) if is_valid else None

    def measure_extent(self, value: Any) -> Any:
        """Return `value`."""
        return value

    def format_range(self, max_extent: Any = None) -> str:
        """Format the range in interval notation."""
        high = self.high if max_extent is None else max_extent
        closing = ")" if high == math.inf else self.ends[1] if high == self.high else "]"
        return f"{self.ends[0]}{self.low}, {high}{closing}"


def _generate_smaller_integers(value: int, target: int) -> Iterator[int]:
    """Generate integers between `target` and `value`, the nearest to `target` first."""
    distance = value - target
    while distance:
        yield value - distance
        distance = int(Fraction(distance, 2))
    # Short steps preserve a condition on the remainder, such as parity.
    direction = 1 if value > target else -1
    yield from (value - direction * step for step in range(2, min(abs(value - target), 11)))


@dataclass(frozen=True)
class Whole(Rational):
    """The integers from `low` to `high`, both included.

    Attributes
    ----------
    low, high : int
        The ends of the range. `high` is infinite by default.
    reach : int, optional
        The largest value that a search draws, as for `Rational`.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        finite_ends = (x for x in (self.low, self.reach, self.high) if x != math.inf)
        if self.ends != "[]" or not all(end.is_integer() for end in finite_ends):
            raise InputError(
                f"a Whole range must have closed integer ends, got {Rational.format_range(self)}"
            )

    def _convert_value(self, value: Fraction) -> Any:
        return round(value)

    def draw_value(self, random: Random, earlier: Instance) -> Any:
        """Draw an integer from `low` to `reach`."""
        if self.reach - self.low > _MAX_HALVING_COUNT and random.getrandbits(1):
            return super().draw_value(random, earlier)
        return random.randint(int(self.low), int(self.reach))

    def list_boundary_values(self, earlier: Instance) -> list[Any]:
        """List the boundaries of a `Rational` range, and `low` + 1."""
        return list(dict.fromkeys([*super().list_boundary_values(earlier), int(self.low) + 1]))

    def parse_value(self, name: str, value: object, earlier: Instance) -> Any:
        """Convert `value` to an int in the range."""
        if not (number := super().parse_value(name, value, earlier)).is_integer():
            raise InputError(f"{name} must be an integer, got {number}")
        return int(number)

    def format_range(self, max_extent: Any = None) -> str:
        """Format the range in set notation."""
        high = self.high if max_extent is None else max_extent
        return f"{{{self.low}, …}}" if high == math.inf else f"{{{self.low}, …, {high}}}"


@dataclass(frozen=True)
class Vector(Parameter):
    """The tuples of `fewest` to `most` entries from the range `entry`.

    Attributes
    ----------
    entry : Rational or Whole
        The range of each entry.
    fewest, most : int
        The minimum and maximum length.
    like : str, optional
        An earlier parameter whose length this one has.
    reach : int, optional
        The maximum length that a search draws, which is `most` by default.
    """

    entry: Rational
    fewest: int = 1
    most: int = 6
    like: str | None = None
    _: KW_ONLY
    reach: Any = None

    def __post_init__(self) -> None:
        vars(self).update(reach=self.most if self.reach is None else self.reach)
        if not isinstance(self.entry, Rational):
            raise InputError(f"entry must be a Rational or a Whole, got {self.entry!r}")
        if not 1 <= self.fewest <= self.reach <= self.most <= MAX_ENTRY_COUNT:
            raise InputError(
                f"lengths must satisfy 1 <= fewest <= reach <= most <= {MAX_ENTRY_COUNT}, got "
                f"fewest={self.fewest}, reach={self.reach}, most={self.most}"
            )

    def get_lengths(self, earlier: Instance, max_length: int) -> range:
        """Return the valid lengths up to `max_length`, given the `earlier` parameters."""
        if self.like:
            return range(len(earlier[self.like]), len(earlier[self.like]) + 1)
        return range(self.fewest, max_length + 1)

    def _build_value(self, entries: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(entries)

    def draw_value(self, random: Random, earlier: Instance) -> Any:
        """Draw a length and then each entry."""
        length = random.choice(self.get_lengths(earlier, self.reach))
        return self._build_value([self.entry.draw_value(random, earlier) for _ in range(length)])

    def list_boundary_values(self, earlier: Instance) -> list[Any]:
        """List tuples of extreme entries that are constant except for the first or last."""
        lengths = self.get_lengths(earlier, self.reach)
        ends = self.entry.list_boundary_values(earlier)[:2]
        values = (
            self._build_value([first, *[rest] * (length - 1)][::direction])
            for length in dict.fromkeys([*lengths[:6], lengths[-1]])
            for rest, first in product(ends, ends)
            for direction in (1, -1)
        )
        return list(dict.fromkeys(values))

    def parse_value(self, name: str, value: object, earlier: Instance) -> Any:
        """Convert a sequence, or comma-separated text, to a tuple. It may exceed `most`."""
        items = value.strip("[]() ").rstrip(",").split(",") if isinstance(value, str) else value
        if not isinstance(items, Iterable):
            raise InputError(f"{name} must be a list of numbers, got {value!r}")
        entry_name = f"each entry of {name}"
        entries = tuple(self.entry.parse_value(entry_name, item, earlier) for item in items)
        if len(entries) not in self.get_lengths(earlier, MAX_ENTRY_COUNT):
            expected = f"len({self.like})" if self.like else f"{self.fewest} to {MAX_ENTRY_COUNT}"
            raise InputError(f"{name} must have {expected} entries, got {len(entries)}")
        return entries

    def generate_simpler_values(self, value: Any) -> Iterable[Any]:
        """Shrink one entry at a time."""
        return self._replace_each_entry(value, self.entry.generate_simpler_values)

    def generate_neighbors(self, value: Any, step: Fraction) -> Iterable[Any]:
        """Move one entry at a time."""
        return self._replace_each_entry(value, lambda x: self.entry.generate_neighbors(x, step))

    def _replace_each_entry(
        self, value: Any, generate_replacements: Callable[[Any], Iterable[Any]]
    ) -> Iterator[Any]:
        for index, entry in enumerate(value):
            for replacement in generate_replacements(entry):
                yield self._build_value((*value[:index], replacement, *value[index + 1 :]))

    def enlarge_value(self, value: Any) -> Any:
        """Append a copy of the smallest entry."""
        if not self.like and len(value) >= self.most:
            return None
        return self._build_value((*value, min(value)))

    def measure_extent(self, value: Any) -> Any:
        """Return the length of `value`."""
        return len(value)

    def format_value(self, value: Any) -> str:
        """Join the entries with commas."""
        return ",".join(map(str, value))

    def _format_lengths(self, max_extent: int | None) -> str:
        if self.like:
            return f"len({self.like})"
        max_length = max_extent or self.most
        return f"{self.fewest} to {max_length}" if self.fewest < max_length else str(max_length)

    def format_range(self, max_extent: Any = None) -> str:
        """Describe the lengths and the range of the entries."""
        entries = self.entry.format_range(None if max_extent is None else self.entry.reach)
        return f"lists of {self._format_lengths(max_extent)} from {entries}"


class Distribution(Vector):
    """The probability vectors on `fewest` to `most` states.

    Parameters
    ----------
    fewest, most : int
        The minimum and maximum number of states.
    like : str, optional
        An earlier parameter whose length this one has.
    positive : bool, default False
        Whether every probability is > 0.
    reach : int, optional
        The maximum number of states that a search draws, which is `most` by default.
    """

    def __init__(
        self,
        fewest: int = 2,
        most: int = 6,
        like: str | None = None,
        *,
        positive: bool = False,
        reach: int | None = None,
    ) -> None:
        super().__init__(
            Rational(0, 1, "(]" if positive else "[]"), fewest, most, like, reach=reach
        )

    def _build_value(self, entries: Iterable[Any]) -> tuple[Any, ...]:
        weights = list(entries)
        if not (total := sum(weights)):
            return tuple(Fraction(index == 0) for index in range(len(weights)))
        return tuple(weight / total for weight in weights)

    def parse_value(self, name: str, value: object, earlier: Instance) -> Any:
        """Convert `value` to a tuple of Fractions that sum to exactly 1."""
        if sum(entries := super().parse_value(name, value, earlier)) != 1:
            raise InputError(f"{name} must sum to 1, got {sum(entries)}; write a third as 1/3")
        return entries

    def generate_neighbors(self, value: Any, step: Fraction) -> Iterable[Any]:
        """Move one entry at a time, rounding so that normalization does not lengthen fractions."""
        neighbors = super().generate_neighbors(value, step)
        return (self._build_value(map(_round_mantissa, neighbor)) for neighbor in neighbors)

    def generate_simpler_values(self, value: Any) -> Iterable[Any]:
        """Round `value` to coarser grids."""
        min_count = int(0 not in self.entry)
        max_denominator = max(mass.denominator for mass in value)
        for total in (*range(1, 13), 20, 50, 100, 1000, 10**6):
            counts = (Fraction(max(round(mass * total), min_count)) for mass in value)
            candidate = self._build_value(counts)
            if max(mass.denominator for mass in candidate) < max_denominator:
                yield candidate

    def format_range(self, max_extent: Any = None) -> str:
        """Describe the numbers of states."""
        kind = "distributions" if 0 in self.entry else "positive distributions"
        return f"{kind} on {self._format_lengths(max_extent)} states"
