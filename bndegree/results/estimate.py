"""A number that is exact, or a Monte Carlo estimate with a confidence interval."""

import math
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from bndegree.formatting import format_confidence
from bndegree.results.summary import TextSummaryMixin
from bndegree_fast.inference.estimates import Estimate
from bndegree_fast.stats.rounding import round_down, round_up


@dataclass(frozen=True)
class EstimateResult(Estimate, TextSummaryMixin):
    """An exact value, or an estimate whose interval has confidence level 1 − `alpha`.

    Attributes
    ----------
    value : float
        The exact value or the estimate. It equals `low` if `is_lower_bound`.
    exact : bool
        False for an estimate.
    is_lower_bound : bool
        True if the sample gives no reliable estimate, and only bounds the value.
    low, high : float
        The confidence limits. `high` may be infinite.
    draws : int
        The number of random draws, or 0 if `exact`.
    log_value : float
        ln `value`, which is finite also where an exact value overflows.
    name : str
        The name of the quantity.
    alpha : float
        The probability that the interval misses the value is at most `alpha`.
    """

    name: str = ""
    alpha: float = 0.05

    @property
    def lines(self) -> list[str]:
        """The sentence that states the value."""
        if self.exact:
            return [f"{self.name}: {self._format_exact_value()} (exact)"]
        low, high = f"{float(round_down(self.low, 4)):.4g}", f"{float(round_up(self.high, 4)):.4g}"
        confidence, draws = format_confidence(self.alpha), f"from {self.draws:,} draws"
        if self.is_lower_bound:
            upper_limit = f" and at most {high}" if self.high < math.inf else ""
            return [
                f"{self.name}: at least {low}{upper_limit} ({confidence}; a lower bound {draws}, "
                "and the value may be far larger)"
            ]
        return [
            f"{self.name}: about {self.value:.4g}, between {low} and {high} "
            f"({confidence}; an estimate {draws})"
        ]

    def to_dict(self) -> dict[str, object]:
        """Return the attributes, and `infinite`, since JSON has only null for an overflow."""
        is_infinite = self.exact and self.log_value == math.inf
        return {**vars(self), "exact": self.exact, "infinite": is_infinite}

    def _format_exact_value(self) -> str:
        if 0 < self.value < math.inf or math.isinf(self.log_value):
            return f"{self.value:.9g}"
        return f"{Decimal(self.log_value).exp(Context(9, Emin=MIN_EMIN, Emax=MAX_EMAX)):g}"
