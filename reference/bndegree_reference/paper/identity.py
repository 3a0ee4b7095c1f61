"""The tolerant identity tester that Algorithm 3 calls, on Poisson counts.

A cell is heavy if Q(x) reaches the floor, and adds ((N − mq)² − N)/(mq) to the statistic Z. A
light cell adds λN + mq, which penalizes the mass that P and Q put below the floor.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import factorial, floor, prod
from random import Random

from bndegree_reference.paper.constants import DEFAULTS, Constants
from bndegree_reference.paper.networks import Network, reindex_cell, reindex_joint
from bndegree_reference.paper.numbers import Rational, Symbolic, validate_integer
from bndegree_reference.paper.sample_sizes import compute_identity_sample_size, validate_epsilon
from bndegree_reference.paper.sampling import MAX_OUTCOMES, Source, open_source, sample_poisson
from bndegree_reference.tables import Row, Sample


@dataclass(frozen=True)
class IdentityTestResult:
    """The decision of the identity tester.

    Attributes
    ----------
    accepted : bool
    statistic, critical_value : Fraction
        Z, and the largest value at which the tester accepts.
    outside_count : int
        The number of rows in cells that Z does not cover.
    max_outside_count : Fraction or None
        The largest accepted `outside_count`. None accepts any.
    """

    accepted: bool
    statistic: Fraction
    critical_value: Fraction
    outside_count: int
    max_outside_count: Fraction | None


@dataclass(frozen=True)
class IdentityTester:
    """The identity tester for one hypothesis Q.

    Attributes
    ----------
    q : dict
        Q(x) on the cells that the statistic covers.
    sample_size : int
        m, the mean of the Poisson sample size.
    floor, light_weight : Fraction
        The smallest Q(x) of a heavy cell, and λ.
    critical_value : Fraction
        The largest accepted Z.
    max_outside_count : Fraction or None
        The largest accepted number of rows in other cells. None accepts any.
    """

    q: dict[Row, Fraction]
    sample_size: int
    floor: Fraction
    light_weight: Fraction
    critical_value: Fraction
    max_outside_count: Fraction | None = None

    def compute_term(self, cell: Row, count: int) -> Fraction:
        """Return the contribution to Z of `cell` with `count` rows."""
        expected = self.sample_size * self.q[cell]
        if self.is_heavy(cell):
            return ((count - expected) ** 2 - count) / expected
        return self.light_weight * count + expected

    def is_heavy(self, cell: Row) -> bool:
        """Return whether Q(`cell`) is positive and at least the floor."""
        return self.q[cell] >= self.floor and self.q[cell] > 0

    def decide(self, sample: Sample) -> IdentityTestResult:
        """Test one sample.

        Parameters
        ----------
        sample : mapping from cell to int
            The count of each row.

        Returns
        -------
        IdentityTestResult
        """
        statistic = sum((self.compute_term(x, sample.get(x, 0)) for x in self.q), Fraction(0))
        outside_count = sum(count for x, count in sample.items() if x not in self.q)
        limit = self.max_outside_count
        accepted = statistic <= self.critical_value and (limit is None or outside_count <= limit)
        return IdentityTestResult(accepted, statistic, self.critical_value, outside_count, limit)

    def moments(self, p: Network) -> tuple[Fraction, Fraction]:
        """Return the moments of Z on Poisson(m) rows of P.

        Parameters
        ----------
        p : Network
            The true distribution.

        Returns
        -------
        mean, variance : Fraction
        """
        mean, variance, m = Fraction(0), Fraction(0), self.sample_size
        for x, q in self.q.items():
            mass = p.joint[x]
            if self.is_heavy(x):
                mean += m * (mass - q) ** 2 / q
                variance += 2 * mass**2 / q**2 + 4 * m * mass * (mass - q) ** 2 / q**2
            else:
                mean += m * (self.light_weight * mass + q)
                variance += m * self.light_weight**2 * mass
        return mean, variance

    def compute_acceptance_probability(self, p: Network) -> Symbolic:
        """Return the probability of acceptance on Poisson(m) rows of P.

        Every term of Z is unbounded in its count, so finitely many samples are accepted.

        Parameters
        ----------
        p : Network
            The true distribution.

        Returns
        -------
        sympy expression
        """
        import sympy

        # The Poisson weight, without its exponential, of each excess of Z over its minimum.
        weights = {Fraction(0): Fraction(1)}
        max_excess = self.critical_value - sum(self._min_terms.values())
        for x in self.q:
            convolved: dict[Fraction, Fraction] = {}
            for excess, weight in self._iter_excesses(x, self.sample_size * p.joint[x], max_excess):
                for previous, previous_weight in weights.items():
                    if (total := previous + excess) <= max_excess:
                        convolved[total] = convolved.get(total, 0) + previous_weight * weight
                if len(convolved) > MAX_OUTCOMES:
                    raise ValueError(f"Z must take <= {MAX_OUTCOMES:,} values; reduce `rows`")
            weights = convolved
        inside_mean = self.sample_size * sum((p.joint[x] for x in self.q), Fraction(0))
        inside = sum(weights.values(), Fraction(0)) if max_excess >= 0 else Fraction(0)
        if self.max_outside_count is None:
            return inside * sympy.exp(-inside_mean)
        counts = range(floor(self.max_outside_count) + 1)
        outside = sum((self.sample_size - inside_mean) ** j / factorial(j) for j in counts)
        return inside * outside * sympy.exp(-self.sample_size)

    @cached_property
    def _min_terms(self) -> dict[Row, Fraction]:
        return {x: self.compute_term(x, self._find_minimizer(x)) for x in self.q}

    def _find_minimizer(self, cell: Row) -> int:
        """Return the count that minimizes the term of `cell`, a parabola with vertex mq + ½."""
        return floor(self.sample_size * self.q[cell]) + 1 if self.is_heavy(cell) else 0

    def _iter_excesses(
        self, cell: Row, mean: Fraction, max_excess: Fraction
    ) -> Iterator[tuple[Fraction, Fraction]]:
        count = 0
        while True:
            if (excess := self.compute_term(cell, count) - self._min_terms[cell]) <= max_excess:
                yield excess, mean**count / factorial(count)
            elif count >= self._find_minimizer(cell):
                return
            count += 1


def identity_tester(
    q: Network, accuracy: Fraction, rows: int, constants: Constants = DEFAULTS
) -> IdentityTester:
    """Return the identity tester whose statistic covers every cell.

    Parameters
    ----------
    q : Network
        The hypothesis.
    accuracy : rational number
        ε², the squared Hellinger distance to reject.
    rows : int
        m, the mean of the Poisson sample size.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    IdentityTester
    """
    cell_floor = constants.cell_floor * accuracy / prod(q.arities)
    critical_value = constants.test_cut * rows * accuracy
    return IdentityTester(q.joint, rows, cell_floor, constants.light_weight, critical_value)


def identity_test(
    p: Source,
    q: Network,
    epsilon: Rational,
    seed: int = 0,
    *,
    rows: int | None = None,
    constants: Constants = DEFAULTS,
) -> IdentityTestResult:
    """Accept P that is close to Q in χ², and reject P with H(P, Q) ≥ ε.

    Parameters
    ----------
    p : Network, Access, table or callable
        Sample access to the true distribution.
    q : Network
        The hypothesis.
    epsilon : rational number
        The distance ε, in (0, 1].
    seed : int, default 0
        The seed of the random number generator.
    rows : int, optional
        The mean of the Poisson sample size, in place of the derived one.
    constants : Constants, optional
        The values of the constants that the paper leaves unstated.

    Returns
    -------
    IdentityTestResult
    """
    random, accuracy = Random(seed), validate_epsilon(epsilon) ** 2
    source = open_source(p, random)
    cell_count = len(reindex_joint(q, source.states))
    if rows is None:
        rows = compute_identity_sample_size(cell_count, accuracy, constants)
    mean = validate_integer("rows", rows, 1)
    counts = source.draw(sample_poisson(mean, random))
    sample = {reindex_cell(x, source.states, q.states): count for x, count in counts.items()}
    return identity_tester(q, accuracy, mean, constants).decide(sample)
