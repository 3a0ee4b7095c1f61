"""A budget that counts operations, so that a result does not depend on the machine's speed."""

from dataclasses import dataclass, field

DEFAULT_OPERATIONS = 1e11
"""An operation is about one iteration of a compiled loop, such as counting 512 packed cells."""


@dataclass(frozen=True)
class BudgetOverrun:
    """A step that was skipped or stopped early."""

    step: str
    budget_needed: float
    """The total budget that would cover the step; infinite if memory is the limit."""


@dataclass
class Budget:
    """A mutable counter of operations, with a log of the steps that exceeded its limit."""

    operation_limit: float = DEFAULT_OPERATIONS
    total_fraction: float = 1.0
    """The fraction of the user's budget that `operation_limit` represents."""
    spent: float = 0.0
    overruns: list[BudgetOverrun] = field(default_factory=list)

    @property
    def remaining(self) -> float:
        """The number of operations not yet spent."""
        return self.operation_limit - self.spent

    def allocate(self, fraction: float) -> Budget:
        """Return a new budget of `fraction` × `operation_limit` that logs its overruns here.

        It is independent of `spent`, so it leaks no information about another step's sample.
        """
        return Budget(
            self.operation_limit * fraction, self.total_fraction * fraction, 0.0, self.overruns
        )

    def try_spend(self, operation_count: float, step: str) -> bool:
        """Spend `operation_count`, or record an overrun of `step` and return False."""
        if operation_count <= self.remaining:
            self.spent += operation_count
            return True
        self.record_overrun(step, operation_count)
        return False

    def record_overrun(self, step: str, operation_count: float) -> None:
        """Record, once per `step`, that it needed `operation_count` more operations."""
        if all(overrun.step != step for overrun in self.overruns):
            budget_needed = (self.spent + operation_count) / self.total_fraction
            self.overruns.append(BudgetOverrun(step, budget_needed))
