"""Sample access: every outcome of a small sample, or one exact draw of a sample of any size."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from math import comb, factorial, floor, isqrt, prod
from operator import contains
from random import Random
from typing import Any

from bndegree_reference.paper.networks import Network, States, get_arities
from bndegree_reference.paper.numbers import set_precision, to_rational
from bndegree_reference.tables import Row, Sample, group_rows

MAX_OUTCOMES = 10**6


def enumerate_outcomes(
    p: Sequence[Fraction], sample_size: int
) -> Iterator[tuple[tuple[int, ...], Fraction]]:
    """Yield every count vector of positive probability, with its multinomial probability."""
    possible = [i for i, mass in enumerate(p) if mass]
    slot_count = sample_size + len(possible) - 1
    if (outcome_count := comb(slot_count, sample_size)) > MAX_OUTCOMES:
        raise ValueError(
            f"the number of outcomes must be <= {MAX_OUTCOMES:,}, got {outcome_count:,}"
        )
    for bars in combinations(range(slot_count), len(possible) - 1):  # Stars and bars.
        counts = [0] * len(p)
        for i, (left, right) in zip(possible, pairwise((-1, *bars, slot_count)), strict=True):
            counts[i] = right - left - 1
        coefficient = Fraction(factorial(sample_size) // prod(map(factorial, counts)))
        yield tuple(counts), coefficient * prod(p[i] ** counts[i] for i in possible)


def enumerate_samples(p: Network, sample_size: int) -> Iterator[tuple[Sample, Fraction]]:
    """Yield every sample of `sample_size` rows from `p`, with its probability."""
    for counts, probability in enumerate_outcomes(list(p.joint.values()), sample_size):
        yield dict(zip(p.joint, counts, strict=True)), probability


def _sample_log_concave(
    compute_log_mass: Callable[[int], Any], mode: int, variance: int, random: Random
) -> int:
    """Draw by rejection under a step envelope that halves every `width` values.

    `compute_log_mass` returns a ball around the unnormalized log mass, or None outside the support.
    Ball arithmetic decides every comparison, so the distribution is exact.
    """
    from flint import arb

    def compute_relative_mass(value: int) -> Any:
        log_mass = compute_log_mass(value)
        return arb(0) if log_mass is None else (log_mass - compute_log_mass(mode)).exp()

    def is_accepted(value: int, step: int) -> bool:
        uniform, bit_count = 0, 0
        while True:
            uniform, bit_count = uniform << 64 | random.getrandbits(64), bit_count + 64
            with set_precision(precision + bit_count):
                threshold = compute_relative_mass(value) * 2 ** (step + bit_count)
                if threshold >= uniform + 1 or threshold <= uniform:
                    return bool(threshold > uniform)

    precision, width = 64 + 2 * (mode + variance).bit_length(), isqrt(2 * variance) + 1
    with set_precision(precision):
        while not all(2 * compute_relative_mass(mode + sign * width) < 1 for sign in (1, -1)):
            width *= 2
    while True:
        step = 0
        while random.getrandbits(1):
            step += 1
        offset = step * width + random.randrange(width)
        value = mode + offset if random.getrandbits(1) else mode - offset - 1
        if is_accepted(value, step):
            return value


def sample_binomial(trial_count: int, probability: Fraction, random: Random) -> int:
    """Draw exactly from Binomial(`trial_count`, `probability`)."""
    from flint import arb

    def compute_log_mass(k: int) -> Any:
        if not 0 <= k <= trial_count:
            return None
        odds = arb(probability.numerator) / (probability.denominator - probability.numerator)
        return k * odds.log() - arb(k + 1).lgamma() - arb(trial_count - k + 1).lgamma()

    if trial_count == 0 or probability in (0, 1):
        return int(trial_count * probability)
    mode = floor((trial_count + 1) * probability)
    variance = floor(trial_count * probability * (1 - probability))
    return _sample_log_concave(compute_log_mass, mode, variance, random)


def sample_poisson(mean: int, random: Random) -> int:
    """Draw exactly from Poisson(`mean`)."""
    from flint import arb

    def compute_log_mass(k: int) -> Any:
        return None if k < 0 else k * arb(mean).log() - arb(k + 1).lgamma()

    return _sample_log_concave(compute_log_mass, mean, mean, random)


def sample_multinomial(p: Mapping[Row, Fraction], sample_size: int, random: Random) -> Sample:
    """Draw the counts of `sample_size` independent rows from `p`."""
    counts, remaining_mass = Counter[Row](), Fraction(1)
    for cell, entry in p.items():
        if mass := to_rational("each probability of a sampled network", entry):
            counts[cell] = sample_binomial(sample_size, mass / remaining_mass, random)
            sample_size, remaining_mass = sample_size - counts[cell], remaining_mass - mass
    return +counts


@dataclass(frozen=True)
class Access:
    """Sample access to P.

    Attributes
    ----------
    states : dict
        The variables in order, each with the names of its states.
    draw : callable
        Maps a sample size to the counts of that many new rows.
    require : callable, optional
        Raises ValueError unless that many rows remain.
    """

    states: States
    draw: Callable[[int], Sample]
    require: Callable[[int], None] = lambda sample_size: None

    @classmethod
    def to_rows(cls, states: States, rows: Iterable[Iterable[int]], seed: int = 0) -> Access:
        """Return access that samples a table without replacement.

        Parameters
        ----------
        states : dict
            The variables in order, each with the names of its states.
        rows : iterable of cells
            The table. Its order does not affect the samples.
        seed : int, default 0
            The seed of the permutation.

        Returns
        -------
        Access
        """
        remaining = sorted(_count_valid_rows(states, rows).elements())
        Random(repr((seed, remaining))).shuffle(remaining)
        row_count = len(remaining)

        def require_rows(sample_size: int) -> None:
            if sample_size > len(remaining):
                required = row_count - len(remaining) + sample_size
                raise ValueError(f"the table has {row_count:,} rows, and {required:,} are needed")

        def draw_sample(sample_size: int) -> Sample:
            require_rows(sample_size)
            return group_rows(remaining.pop() for _ in range(sample_size))

        return cls(states, draw_sample, require_rows)


type Rows = Iterable[Iterable[int]]
type Source = Network | Access | Callable[[int], Rows] | Rows
"""Plain rows, from a list or a callable, are binary variables named X0, X1, …"""


def _count_valid_rows(states: States, rows: Rows) -> Counter[Row]:
    counts, arities = group_rows(rows), get_arities(states)
    ranges = [*map(range, arities)]
    for row in counts:
        if len(row) != len(arities) or not all(map(contains, ranges, row, strict=True)):
            raise ValueError(f"each row must be a cell of the arities {arities}, got {row}")
    return counts


def _name_binary_states(rows: Rows) -> States:
    return {f"X{i}": ("0", "1") for i, _ in enumerate(next(iter(rows), ()))}


def open_source(p: Source, random: Random) -> Access:
    """Return sample access to `p`."""
    if isinstance(p, Access):
        return p
    if isinstance(p, Network):
        return Access(p.states, lambda size: sample_multinomial(p.joint, size, random))
    if callable(p):
        states = _name_binary_states(p(1))
        return Access(states, lambda size: _count_valid_rows(states, p(size)))
    rows = list(p)
    return Access.to_rows(_name_binary_states(rows), rows, random.getrandbits(64))
