"""The tolerant identity tester that Algorithm 3 calls, on Poisson counts.

A cell is heavy if Q(x) reaches the floor, and adds ((N − mq)² − N)/(mq) to the statistic Z. A
light cell adds λN + mq. An empty cell adds mq either way, so only non-empty cells are visited.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bndegree_fast.arrays import Bools, Floats
from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.data.distinct import iter_distinct_batches
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.errors import InputError
from bndegree_fast.inference.count_sampling import sample_poisson
from bndegree_fast.inference.divergence_semiring import build_semiring_factors
from bndegree_fast.inference.elimination import iter_cell_blocks
from bndegree_fast.inference.support_masks import SupportMask, compute_support_mass
from bndegree_fast.networks.network import CodedNetwork, compute_log_probabilities
from bndegree_fast.paper.oracles import SampleOracle, bound_poisson_draw
from bndegree_fast.paper.rationals import compute_log
from bndegree_fast.paper.supports import TIE_TOLERANCE

MIN_ACCURACY = Fraction(1, 10**10)
"""Z/m has an absolute rounding error of a few ulps of 1, which must be far below ε²."""
_ROUNDING_TOLERANCE = 1e-14


@dataclass(frozen=True)
class IdentityDecision:
    """The statistic Z and the number of rows in cells that it omits, each with its limit."""

    accepted: bool
    statistic: float
    critical_value: float
    outside_count: int
    max_outside_count: float | None


@dataclass(frozen=True)
class DecisionRule:
    """The parameters of the tester that do not depend on Q: m, the floor, λ and the limits."""

    sample_size: int
    floor: Fraction
    light_weight: float
    critical_value: float
    max_outside_count: Fraction | None = None

    @classmethod
    def from_constants(
        cls, cell_count: int, accuracy: Fraction, sample_size: int, constants: PaperConstants
    ) -> DecisionRule:
        """Return the rule for ε² = `accuracy` and a Poisson(`sample_size`) number of rows."""
        if accuracy < MIN_ACCURACY:
            raise InputError(
                f"the tester's ε² must be >= {float(MIN_ACCURACY):g} in floating point, got "
                f"{float(accuracy):.3g}; increase epsilon, or use bndegree_reference"
            )
        floor = constants.cell_floor * accuracy / cell_count
        critical_value = float(constants.test_cut * sample_size * accuracy)
        return cls(sample_size, floor, float(constants.light_weight), critical_value)

    def is_heavy(self, log_q: Floats) -> Bools:
        """Return whether each Q(x) reaches the floor."""
        return log_q > compute_log(self.floor) - TIE_TOLERANCE

    def compute_excess(self, counts: NDArray[Any], log_q: Floats) -> Floats:
        """Return each cell's contribution to Z, minus mq."""
        with np.errstate(all="ignore"):
            collisions = counts * (counts - 1.0) * np.exp(-log_q) / self.sample_size
        heavy_terms: Floats = np.where(counts > 1, collisions, 0) - 2 * counts
        return np.where(self.is_heavy(log_q), heavy_terms, self.light_weight * counts)

    def is_accepted(self, statistic: Any, outside_count: Any) -> Any:
        """Return whether `statistic` and `outside_count` are within their limits, elementwise."""
        limit = math.inf if self.max_outside_count is None else math.floor(self.max_outside_count)
        tolerance = _ROUNDING_TOLERANCE * (self.sample_size + abs(self.critical_value))
        return (statistic <= self.critical_value + tolerance) & (outside_count <= limit)


@dataclass(frozen=True)
class CodedIdentityTester:
    """The tester for the hypothesis `q`, whose statistic covers the cells of `support`."""

    q: CodedNetwork
    support: SupportMask
    rule: DecisionRule

    def test_sample(self, sample: PackedTable) -> IdentityDecision:
        """Return the decision on `sample`."""
        rule, outside_count = self.rule, 0
        terms = [rule.sample_size * compute_support_mass(self.q, self.support)]
        for batch in iter_distinct_batches(sample) if sample.stored_row_count else ():
            is_inside = self.support.contains_rows(batch.unique_table)
            log_q = compute_log_probabilities(self.q, batch.unique_table)
            terms.append(float(rule.compute_excess(batch.counts, log_q).sum(where=is_inside)))
            outside_count += int(batch.counts.sum(where=~is_inside))
        statistic = math.fsum(terms)
        accepted = bool(rule.is_accepted(statistic, outside_count))
        limit = None if rule.max_outside_count is None else float(rule.max_outside_count)
        return IdentityDecision(accepted, statistic, rule.critical_value, outside_count, limit)

    def compute_moments(self, p: CodedNetwork) -> tuple[float, float]:
        """Return the mean and the variance of Z on Poisson(m) rows of `p`."""
        m, weight = self.rule.sample_size, self.rule.light_weight
        factors, mean, variance = build_semiring_factors(p, self.q, self.support), 0.0, 0.0
        for log_p, log_q, log_ratio, _ in iter_cell_blocks(factors, p.arities.tolist()):
            mass, q, is_heavy = np.exp(log_p), np.exp(log_q), self.rule.is_heavy(log_q)
            error = np.where(np.isinf(log_p), -1, np.expm1(np.where(is_heavy, log_ratio, 0)))
            mean += m * np.where(is_heavy, q * error**2, weight * mass + q).sum()
            heavy_variance = 2 * (1 + error) ** 2 + 4 * m * mass * error**2
            variance += np.where(is_heavy, heavy_variance, m * weight**2 * mass).sum()
        return float(mean), float(variance)


def build_identity_tester(
    q: CodedNetwork,
    accuracy: Fraction,
    sample_size: int,
    constants: PaperConstants = PAPER_CONSTANTS,
) -> CodedIdentityTester:
    """Return the tester whose statistic covers every cell. `accuracy` is ε²."""
    arities = q.arities.tolist()
    rule = DecisionRule.from_constants(math.prod(arities), accuracy, sample_size, constants)
    return CodedIdentityTester(q, SupportMask.from_arities(arities), rule)


def run_identity_test(
    oracle: SampleOracle,
    q: CodedNetwork,
    accuracy: Fraction,
    sample_size: int,
    generator: np.random.Generator,
    constants: PaperConstants = PAPER_CONSTANTS,
) -> IdentityDecision:
    """Accept P that is close to `q` in χ², and reject P with H²(P, Q) ≥ `accuracy`."""
    oracle.validate_sizes(0, bound_poisson_draw(sample_size))
    tester = build_identity_tester(q, accuracy, sample_size, constants)
    return tester.test_sample(oracle.draw_sample(sample_poisson(sample_size, generator)))
