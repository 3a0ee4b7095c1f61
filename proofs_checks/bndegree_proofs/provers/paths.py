"""One path of a symbolic execution: its branch decisions, facts and proof obligations.

Each exp, ln and floor is a fresh variable about which only true facts are asserted. So an "unsat"
answer is sound, while a "sat" answer may be an artifact of that abstraction.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NoReturn

import z3

from bndegree_proofs.provers.solver import Formula, Solver, SolverResult

_BRANCH_TIMEOUT_SECONDS = 2
_OBLIGATION_TIMEOUT_SECONDS = 20


class ProofAborted(BaseException):
    """The symbolic execution cannot continue. A user's ``except Exception`` does not catch it."""

    def __init__(self, reason: str, model: Any = None) -> None:
        super().__init__(reason)
        self.reason, self.model = reason, model


class ExecutionPath:
    """The mutable state of one run of a claim's functions on symbolic numbers.

    Parameters
    ----------
    solver : Solver
    forced_decisions : sequence of bool
        The outcomes of the first branches. At each later branch the path follows a feasible
        outcome, and appends the other to `alternatives` if that is feasible too.
    """

    def __init__(self, solver: Solver, forced_decisions: Sequence[bool]) -> None:
        self.alternatives: list[tuple[bool, ...]] = []
        self.failure: ProofAborted | None = None
        self._solver, self._forced_decisions = solver, forced_decisions
        self._decisions: list[bool] = []
        self._facts: list[Formula] = []
        self._integers: list[Formula] = []
        self._applications: dict[str, list[tuple[Formula, Formula]]] = {}

    def abort_proof(self, reason: str, model: Any = None) -> NoReturn:
        """Record the failure, in case the claim's code catches the exception, and raise it."""
        self.failure = self.failure or ProofAborted(reason, model)
        raise self.failure

    def create_constant(self, value: Fraction | int) -> Formula:
        """Return the z3 numeral of `value`."""
        return z3.RealVal(str(Fraction(value)), self._solver.context)

    def create_variable(self, is_integer: bool = False) -> Formula:
        """Return a fresh variable."""
        variable = z3.FreshReal("x", self._solver.context)
        if is_integer:
            self._integers.append(variable)
        return variable

    def add_facts(self, *facts: Formula) -> None:
        """Assume `facts` on the rest of this path."""
        self._facts += facts

    def _check_facts(self, extra_fact: Formula, timeout_seconds: float) -> SolverResult:
        facts = [*self._facts, extra_fact]
        return self._solver.check_formulas(facts, self._integers, timeout_seconds)

    def decide_branch(self, condition: Formula) -> bool:
        """Return the outcome of `condition` on this path, and assume it from here on."""
        if self._solver.remaining_seconds <= 0:
            self.abort_proof("z3 reached the time limit")
        if len(self._decisions) < len(self._forced_decisions):
            decision = self._forced_decisions[len(self._decisions)]
        else:
            decision = self._is_feasible(condition)
            if decision and self._is_feasible(z3.Not(condition)):
                self.alternatives.append((*self._decisions, False))
        self._decisions.append(decision)
        self.add_facts(condition if decision else z3.Not(condition))
        return decision

    def _is_feasible(self, condition: Formula) -> bool:
        """Return False only if z3 proves that `condition` contradicts the facts."""
        return self._check_facts(condition, _BRANCH_TIMEOUT_SECONDS).status != "unsat"

    def prove_obligation(
        self, obligation: Formula, description: str, is_final: bool = False
    ) -> None:
        """Prove `obligation` from the facts, or abort with `description` and any model.

        `is_final` states that the claim's functions have returned.
        """
        if len(self._decisions) < len(self._forced_decisions):
            if is_final:
                self.abort_proof("the claim took different branches on the same values")
            return  # The path that created this one proved it from the same facts.
        result = self._check_facts(z3.Not(obligation), _OBLIGATION_TIMEOUT_SECONDS)
        if result.status == "unknown":
            self.abort_proof(f"z3 could not decide whether {description}")
        if result.status == "sat":
            self.abort_proof(f"z3 could not derive that {description}", result.model)

    def _apply_function(
        self,
        name: str,
        argument: Formula,
        build_facts: Callable[[Formula], list[Formula]],
        is_integer: bool = False,
    ) -> Formula:
        """Return the variable for `name`(`argument`), creating it with its facts on first use."""
        applications = self._applications.setdefault(name, [])
        argument = z3.simplify(argument)
        for other_argument, other_value in applications:
            if other_argument.eq(argument):
                return other_value
        value = self.create_variable(is_integer)
        self.add_facts(*build_facts(value))
        applications.append((argument, value))
        return value

    def _relate_to_applications(self, x: Formula, value: Formula, name: str) -> list[Formula]:
        """State that exp and ln are strictly increasing, and inverse to each other."""
        inverse_name = "ln" if name == "exp" else "exp"
        points = [
            *self._applications.get(name, ()),
            *(point[::-1] for point in self._applications.get(inverse_name, ())),
        ]
        return [
            z3.And((x <= other_x) == (value <= other), (x >= other_x) == (value >= other))
            for other_x, other in points
        ]

    def apply_exp(self, x: Formula) -> Formula:
        """Return exp(`x`), bounded by 1 + t <= exp(t) at t = `x` and t = −`x`."""

        def build_facts(value: Formula) -> list[Formula]:
            bounds = [value > 0, value >= 1 + x, value * (1 - x) <= 1]
            return bounds + self._relate_to_applications(x, value, "exp")

        return self._apply_function("exp", x, build_facts)

    def apply_log(self, x: Formula) -> Formula:
        """Prove `x` > 0 and return ln(`x`), bounded by 1 − 1/`x` and `x` − 1."""
        self.prove_obligation(x > 0, "each argument of ln is > 0")

        def build_facts(value: Formula) -> list[Formula]:
            bounds = [value <= x - 1, value * x >= x - 1]
            return bounds + self._relate_to_applications(x, value, "ln")

        return self._apply_function("ln", x, build_facts)

    def apply_sqrt(self, x: Formula) -> Formula:
        """Prove `x` >= 0 and return its square root."""
        self.prove_obligation(x >= 0, "each argument of sqrt is >= 0")
        return self._apply_function("sqrt", x, lambda root: [root >= 0, root * root == x])

    def apply_floor(self, x: Formula) -> Formula:
        """Return the largest integer that is <= `x`."""
        return self._apply_function("floor", x, lambda n: [n <= x, x < n + 1], is_integer=True)

    def apply_division(self, dividend: Formula, divisor: Formula) -> Formula:
        """Prove `divisor` != 0 and return the quotient."""
        self.prove_obligation(divisor != 0, "each divisor is nonzero")
        return dividend / divisor
