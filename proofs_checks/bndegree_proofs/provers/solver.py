"""Satisfiability queries to z3, with a deadline and with Ctrl-C left to Python."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Literal

import z3

type Formula = Any
"""A z3 expression."""

_INTERRUPT_INTERVAL_SECONDS = 0.05


@dataclass(frozen=True)
class SolverResult:
    """The answer to one query, with a model if it is "sat"."""

    status: Literal["sat", "unsat", "unknown"]
    model: Any = None


class Solver:
    """The queries of one proof. A private z3 context makes concurrent proofs independent."""

    def __init__(self, timeout_seconds: float) -> None:
        self.context = z3.Context()
        self._deadline = time.monotonic() + timeout_seconds

    @property
    def remaining_seconds(self) -> float:
        """The time until the deadline."""
        return self._deadline - time.monotonic()

    def check_formulas(
        self, formulas: Sequence[Formula], integers: Sequence[Formula], timeout_seconds: float
    ) -> SolverResult:
        """Decide whether `formulas` are satisfiable with every term of `integers` integral."""
        # The procedure for real arithmetic is complete, so the relaxation is tried first.
        real_solver = z3.Then("simplify", "qfnra-nlsat", ctx=self.context).solver()
        result = self._run_solver(real_solver, formulas, timeout_seconds)
        if result.status == "unsat" or not integers:
            return result
        integrality = [term == z3.ToReal(z3.FreshInt("k", self.context)) for term in integers]
        mixed_solver = z3.Solver(ctx=self.context)
        return self._run_solver(mixed_solver, [*formulas, *integrality], timeout_seconds)

    def _run_solver(
        self, solver: Any, formulas: Sequence[Formula], timeout_seconds: float
    ) -> SolverResult:
        milliseconds = int(1000 * min(timeout_seconds, self.remaining_seconds))
        if milliseconds <= 0:
            return SolverResult("unknown")
        # By default z3 catches SIGINT and answers "unknown". Here it runs in a second thread, so
        # that this one receives KeyboardInterrupt at once.
        solver.set(timeout=milliseconds, ctrl_c=False)
        solver.add(*formulas)
        with ThreadPoolExecutor(1) as executor:
            future = executor.submit(solver.check)
            try:
                status = future.result()
            finally:
                while not future.done():
                    self.context.interrupt()
                    wait([future], _INTERRUPT_INTERVAL_SECONDS)
        if status == z3.sat:
            return SolverResult("sat", solver.model())
        return SolverResult("unsat" if status == z3.unsat else "unknown")
