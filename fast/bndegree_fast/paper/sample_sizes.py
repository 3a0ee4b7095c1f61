"""The design of Algorithm 3 for a given problem: its constants, sample sizes and run count."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from bndegree_fast.constants import PAPER_CONSTANTS, PaperConstants
from bndegree_fast.paper.optimization import propose_constants
from bndegree_fast.paper.plans import Plan, TestingProblem, compute_run_count, plan_shared_samples
from bndegree_fast.paper.rationals import to_fraction
from bndegree_fast.paper.side_conditions import bound_run_error


@dataclass(frozen=True)
class TesterDesign:
    """`run_count` independent runs of `plan`, each on `graph_count` graphs.

    `is_verified` says that the side conditions hold exactly, so that the error is at most δ. If
    `printed`, each graph is decided by its own majority, as in the paper.
    """

    __test__ = False  # Not a pytest class.

    constants: PaperConstants
    plan: Plan
    run_count: int
    graph_count: int
    is_verified: bool
    printed: bool = False

    @property
    def row_count(self) -> int:
        """The expected total sample size."""
        plan = self.plan
        return self.run_count * (plan.support_rows + plan.learning_rows + plan.test_rows)


@lru_cache(maxsize=256)
def design_tester(
    problem: TestingProblem,
    delta: Fraction,
    constants: PaperConstants | None = None,
    *,
    printed: bool = False,
) -> TesterDesign:
    """Return the design for `constants`, or with None the smallest verified one that is found.

    `printed` divides δ among the graphs, and takes the fixed constants by default.
    """
    if printed:
        one_graph = replace(problem, graph_count=1)
        design = design_tester(one_graph, delta / problem.graph_count, constants or PAPER_CONSTANTS)
        return replace(design, graph_count=problem.graph_count, printed=True)
    if constants is None:
        candidates = (PAPER_CONSTANTS, propose_constants(problem, delta))
        designs = (design_tester(problem, delta, candidate) for candidate in candidates)
        return min(designs, key=lambda design: (not design.is_verified, design.row_count))
    run_count = compute_run_count(delta, constants.failure)
    plan = plan_shared_samples(problem, constants)
    is_verified = bound_run_error(problem, plan, constants) <= constants.failure
    return TesterDesign(constants, plan, run_count, problem.graph_count, is_verified)


def bound_dag_count(n: int, d: int) -> int:
    """Return an upper bound on the number of maximal DAGs of in-degree at most `d`."""
    by_order = math.factorial(n) * math.prod(math.comb(index, min(index, d)) for index in range(n))
    by_family: int = sum(math.comb(n - 1, size) for size in range(min(d, n - 1) + 1)) ** n
    return min(by_order, by_family)


def design_degree_test(
    n: int,
    d: int,
    epsilon: Fraction | float,
    distance: str = "hellinger",
    delta: Fraction | float = Fraction(1, 3),
    constants: PaperConstants | None = None,
    *,
    printed: bool = False,
) -> TesterDesign:
    """Return the design that tests all DAGs of in-degree at most `d` on `n` binary variables."""
    family_size, graph_count = 2 ** min(d + 1, n), bound_dag_count(n, d)
    problem = TestingProblem((2,) * n, family_size, to_fraction(epsilon), distance, graph_count)
    return design_tester(problem, to_fraction(delta), constants, printed=printed)


def compute_degree_test_sample_size(
    n: int,
    d: int,
    epsilon: Fraction | float,
    distance: str = "hellinger",
    delta: Fraction | float = Fraction(1, 3),
    constants: PaperConstants | None = None,
) -> int:
    """Return the total sample size of `design_degree_test`."""
    return design_degree_test(n, d, epsilon, distance, delta, constants).row_count
