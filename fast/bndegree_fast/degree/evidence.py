"""The arguments and results of the component tests."""

from collections.abc import Callable
from dataclasses import dataclass

from bndegree_fast.degree.hypotheses import Hypothesis
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.runtime.budget import Budget

_LOG_EARLY_STOP_FACTOR = -40.0


@dataclass(frozen=True)
class LikelihoodEvidence:
    """A learned model predicts the test sample better than any network of the class fits it."""

    log_p: float
    test_row_count: int
    bound_method: str


@dataclass(frozen=True)
class WitnessEvidence:
    """No member of `variables` is independent of the others given any allowed parent set.

    `closest_child` and `closest_parents` are the query with the largest p-value. `is_full_set` is
    whether the set was tested on the non-pilot sample, and not selected on the training sample.
    """

    log_p: float
    variables: tuple[int, ...]
    uses_parity: bool
    closest_child: int
    closest_parents: tuple[int, ...]
    row_count: int
    is_full_set: bool = False


@dataclass(frozen=True)
class Violation:
    """Given its `parents`, `child` depends on its non-descendants `others`."""

    log_p: float
    child: int
    parents: tuple[int, ...]
    others: tuple[int, ...]
    mutual_information: float


@dataclass(frozen=True)
class NodeEvidence:
    """The query of a given graph with the smallest p-value, and all significant queries."""

    log_p: float
    strongest: Violation
    violations: tuple[Violation, ...]
    row_count: int


@dataclass(frozen=True)
class CollisionEvidence:
    """Every network of the class has a collision statistic of at least `min_statistic`."""

    log_p: float
    repeated_row_count: int
    min_statistic: float


@dataclass(frozen=True)
class NoEvidence:
    """The test ran, and stopped because its p-value exceeds the futility threshold."""


@dataclass(frozen=True)
class NotRun:
    """The test does not contribute to the p-value; `reason` is a clause that says why.

    `misfit_evidence` is the likelihood ratio, if it was computed for the bound on χ² alone.
    """

    reason: str
    misfit_evidence: LikelihoodEvidence | None = None


type Evidence = LikelihoodEvidence | WitnessEvidence | NodeEvidence | CollisionEvidence
type Outcome = Evidence | NoEvidence | NotRun


@dataclass(frozen=True)
class Thresholds:
    """Targets for a test's unadjusted ln p. They determine its effort and not its validity.

    At `log_alpha` the test rejects. Above `log_futility_threshold` it may stop without a p-value.
    """

    log_alpha: float
    log_futility_threshold: float

    @property
    def log_early_stop_threshold(self) -> float:
        """The ln p below which a test need not lower its p-value any further."""
        return self.log_alpha + _LOG_EARLY_STOP_FACTOR

    def subtract_adjustment(self, log_adjustment: float) -> Thresholds:
        """Return the thresholds of a subtest whose ln p will be increased by `log_adjustment`."""
        return Thresholds(
            self.log_alpha - log_adjustment, self.log_futility_threshold - log_adjustment
        )


type ComponentTest = Callable[[SampleSplit, Hypothesis, Thresholds, Budget], Outcome]
