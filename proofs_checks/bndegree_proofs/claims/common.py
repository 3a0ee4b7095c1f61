"""Ranges and exact computations that the claims of several sections share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from fractions import Fraction
from math import comb, prod
from typing import Any

from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_proofs.comparison import enclose_value
from bndegree_proofs.parameters import Rational, Vector, Whole
from bndegree_reference.paper.sampling import enumerate_outcomes

type Masses = tuple[Fraction, ...]
type Counts = tuple[int, ...]

HALF = Fraction(1, 2)
PROBABILITY = Rational(0, 1)
THRESHOLD = Rational(0, HALF, "(]")
_FLOAT_TOLERANCE = Fraction(1, 10**7)  # Covers the rounding of the arguments to floats.


def get_paper_constants(*names: str) -> dict[str, Fraction]:
    """Return the library's values of the constants `names`, or of all if none is named."""
    values = asdict(PAPER_CONSTANTS)
    return {name: values[name] for name in names or values}


def create_subset_parameter(like: str) -> Vector:
    """Return the range of the indicator vectors on the states of the parameter `like`."""
    return Vector(Whole(0, 1), like=like)


def sum_exactly(terms: Iterable[Any]) -> Fraction:
    """Return the sum of `terms`, as a Fraction even if there are none."""
    total: Fraction = sum(terms, Fraction(0))
    return total


def sum_products(*vectors: Sequence[Any]) -> Any:
    """Return the sum of the entrywise product of `vectors`."""
    return sum_exactly(map(prod, zip(*vectors, strict=True)))


def compute_binomial_probability(
    trial_count: int, probability: Fraction, event: Callable[[int], object]
) -> Fraction:
    """Return the probability that the number of successes satisfies `event`."""
    success, total = probability.as_integer_ratio()
    numerator = sum(
        comb(trial_count, count) * success**count * (total - success) ** (trial_count - count)
        for count in range(trial_count + 1)
        if event(count)
    )
    return Fraction(numerator, total**trial_count)


def compute_expectation(p: Sequence[Any], sample_size: int, function: Callable[..., Any]) -> Any:
    """Return the mean of `function` of the counts of `sample_size` draws from `p`."""
    outcomes = enumerate_outcomes(p, sample_size)
    return sum_exactly(probability * function(counts) for counts, probability in outcomes)


def count_outcomes(p: Sequence[Fraction | int], samples: int) -> int:
    """Return the number of count vectors that `samples` draws from `p` can give."""
    return comb(samples + sum(map(bool, p)) - 1, samples)


def check_library_bound(smaller: Any, larger: Any) -> list[tuple[Any, Any]]:
    """Return the pair as a relation of a claim if it is violated, and otherwise no relation.

    One side is a float from the fast path, and the other is the formula that the theorem is about.
    They nearly tie, so a pair that holds would distract the search from the claim's own slack.
    """
    left, right = (enclose_value(_convert_float(side)) for side in (smaller, larger))
    magnitude = max(left.low, -left.low) + max(right.high, -right.high)
    tolerance = _FLOAT_TOLERANCE * (magnitude + _FLOAT_TOLERANCE)
    return [(left, right)] if left.low > right.high + tolerance else []


def _convert_float(value: Any) -> Any:
    return Fraction(value) if isinstance(value, float) else value
