"""A floating-point search for the constants that minimize the total sample size.

Its output is only a proposal: `side_conditions` verifies it in exact arithmetic.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from bndegree_fast.arrays import Floats
from bndegree_fast.constants import (
    CELL_CONSTANT_AT_ZERO,
    CELL_CONSTANT_SLOPE,
    PAPER_CONSTANTS,
    PaperConstants,
)
from bndegree_fast.paper.plans import TestingProblem, choose_tilt, compute_run_count
from bndegree_fast.paper.rationals import bound_log, bound_sqrt, ceil_log
from bndegree_fast.stats.rounding import round_down, round_up

# Each gives a number of runs to try. Cantelli's bound makes one run cost 1/δ for a small δ.
_RUN_FAILURES = (Fraction(1, 25), Fraction(1, 10), Fraction(1, 5))
_MIN_SINGLE_RUN_FAILURE, _MAX_RUN_FAILURE = Fraction(1, 10**4), Fraction(49, 100)
# Covers the rounding of the constants to `_DIGIT_COUNT` digits.
_DIGIT_COUNT, _SAFETY_FACTOR = 6, 1.002
# Keeps c away from 0 where the learner's cost is negligible.
_MIN_LEARNER_WEIGHT = 1e-9

type _Exponents = tuple[int, int]
"""⌈ln(F/support_failure)⌉ and K = ⌈ln(3F/learning_failure)⌉."""


@dataclass(frozen=True)
class _Objective:
    """The total sample size of one run, in units of √D/ε², as a function of free coordinates.

    Each coordinate is the logit of a fraction, so that every point satisfies the side conditions.
    """

    variable_count: int
    epsilon: float
    is_tv: bool
    failure: float
    log_entry_count: float
    learner_weight: float  # F/√D.
    smoothing_cost: float  # 2·C·(s − 1).
    inverse_root: float  # 1/√D.
    exponent: float  # ln(G/failure).
    far_margin: float  # The smallest M·(2 − θ).
    light_weight: float

    @classmethod
    def from_problem(cls, problem: TestingProblem, failure: Fraction) -> _Objective:
        """Precompute the terms that do not depend on the coordinates."""
        root, odds = bound_sqrt(problem.cell_count), problem.graph_count / failure
        exponent = bound_log(odds) if problem.graph_count == 1 else ceil_log(odds)
        tilt = choose_tilt(problem.cell_count, exponent)
        variance_term = (CELL_CONSTANT_AT_ZERO + CELL_CONSTANT_SLOPE * tilt) * tilt * root
        min_weight = 2 / ((1 - tilt) * (1 + math.sqrt((1 + tilt) / (1 - tilt))))
        return cls(
            len(problem.arities),
            max(float(problem.epsilon), 1e-100),
            problem.distance == "tv",
            float(failure),
            math.log(problem.entry_count),
            max(float(problem.entry_count / root), _MIN_LEARNER_WEIGHT),
            float(2 * PAPER_CONSTANTS.add_k_factor * (problem.max_arity - 1)),
            float(1 / root),
            float(exponent),
            float(variance_term + exponent / (tilt * root)),
            min_weight + 1e-3,
        )

    def evaluate_point(
        self, point: Sequence[float], exponents: _Exponents | None
    ) -> tuple[float, dict[str, float]]:
        """Return the cost and the constants at `point`. `exponents` fixes both failure rates."""
        fractions = [1 / (1 + math.exp(-max(min(x, 15.0), -25.0))) for x in point]
        n, weight, log_entries = self.variable_count, self.light_weight, self.log_entry_count
        if exponents:
            support_failure = math.exp(log_entries - exponents[0]) * (1 + 1e-4)
            learning_failure = 3 * math.exp(log_entries - exponents[1]) * (1 + 1e-4)
        else:
            support_failure = self.failure * fractions[0]
            learning_failure = (self.failure - support_failure) * fractions[1]
        if (tester_failure := self.failure - support_failure - learning_failure) <= 0:
            return math.inf, {}
        mean, floor_mean = 2 * fractions[2], 2 * fractions[2] * fractions[3]
        values = {
            "support_failure": support_failure,
            "learning_failure": learning_failure,
            "cell_floor": floor_mean / (1 + weight / 2) ** 2,
            "light_weight": weight,
        }
        if self.is_tv:
            # The margins keep 4c < tv_mass_cut < w after rounding.
            outside_mass, chi2_error = 0.001 + 0.99 * fractions[4], mean - floor_mean
            accuracy = (1 - outside_mass - 1e-5) ** 2 / 8
            limit = 0.99 * outside_mass * fractions[5]
            c, count_failure = 0.99 * limit / 4 * fractions[6], tester_failure * fractions[7]
            tester_failure -= count_failure
            row_factor = chi2_error / ((math.e - 1) * c)
            count_mean = max(
                2 * outside_mass * self.exponent / (outside_mass - limit) ** 2,
                -math.log(count_failure) * (limit + 4 * c) / (limit - 4 * c) ** 2,
            )
            min_factor = count_mean * accuracy * self.epsilon * self.inverse_root
            support_cost = self.epsilon / c
            learning_cost = max(n * support_cost, 1 / (row_factor * c * accuracy))
            values |= {"tv_accuracy": accuracy, "tv_mass_cut": limit, "tv_row_factor": row_factor}
        else:
            # This bound on g keeps learning_rows·τ >= 4K.
            g = min(4, 0.999 * self.smoothing_cost * n / 8) * fractions[4]
            chi2_factor = math.expm1(n * math.log1p(g / n)) / g * (8 + 2 * g / n)
            c = (mean - floor_mean) / (chi2_factor + 4 * weight)
            accuracy, chi2_error, min_factor = 1, chi2_factor * c, 0
            support_cost, learning_cost = 1 / c, n / (2 * g * c)
            values["row_error_factor"] = g
        factor = self._solve_test_factor(chi2_error, values["cell_floor"], mean, tester_failure)
        values |= {
            "mass_factor": c,
            "chi2_factor": chi2_error / c,
            "test_cut": 2 - self.far_margin / factor,
            "test_factor": max(factor, min_factor) * _SAFETY_FACTOR,
        }
        support_cost *= 3 * (log_entries - math.log(support_failure))
        learning_cost *= self.smoothing_cost * (log_entries - math.log(learning_failure / 3))
        learner_cost = self.learner_weight * (support_cost + learning_cost)
        return learner_cost + values["test_factor"] / accuracy, values

    def _solve_test_factor(
        self, chi2_error: float, floor: float, mean: float, failure: float
    ) -> float:
        """Return the smallest M for which some threshold θ bounds both errors.

        With θ = 2 − far_margin/M, Cantelli's condition is a quadratic inequality in M.
        """
        ratio, odds, gap = math.sqrt(chi2_error / floor), 1 / failure - 1, 2 - mean
        slope = 4 * chi2_error * (self.inverse_root + ratio)
        slope += self.light_weight * mean * self.inverse_root
        linear = gap * self.far_margin + odds * slope / 2
        constant = self.far_margin**2 - odds * 2 * (1 + ratio) ** 2
        return (linear + math.sqrt(linear**2 - gap**2 * constant)) / gap**2

    def find_minimum(
        self, start: Sequence[float] | None = None, exponents: _Exponents | None = None
    ) -> tuple[float, list[float]]:
        """Return the smallest cost that the Nelder–Mead method finds, and its point."""
        from scipy.optimize import minimize

        def compute_log_cost(point: Floats) -> float:
            return math.log(min(self.evaluate_point(point.tolist(), exponents)[0], 1e300))

        point = np.array(start or [-2, -1, 0, -1.5, -1, 0, 0, -2][: 8 if self.is_tv else 5], float)
        simplex = np.vstack([point, point + 0.7 * np.eye(len(point))])
        options = {"initial_simplex": simplex, "xatol": math.inf, "fatol": 1e-4, "adaptive": True}
        result = minimize(compute_log_cost, point, method="Nelder-Mead", options=options)
        return math.exp(result.fun), result.x.tolist()


def propose_constants(problem: TestingProblem, delta: Fraction) -> PaperConstants:
    """Return constants that nearly minimize the sample size of `problem` at the error `delta`."""
    candidates = []
    for run_count, failure in _list_amplifications(delta).items():
        objective = _Objective.from_problem(problem, failure)
        cost, point = objective.find_minimum()
        candidates.append((run_count * cost, failure, objective, point))
    _, failure, objective, point = min(candidates, key=lambda candidate: candidate[0])
    # The plan rounds both logarithms up, so fix them at integers and optimize the rest again.
    values = objective.evaluate_point(point, None)[1]
    support_exponent = objective.log_entry_count - math.log(values["support_failure"])
    smoothing = objective.log_entry_count - math.log(values["learning_failure"] / 3)
    exponents = [(math.ceil(support_exponent), f(smoothing)) for f in (math.floor, math.ceil)]
    optima = [objective.evaluate_point(objective.find_minimum(point, e)[1], e) for e in exponents]
    values = min(optima, key=lambda optimum: optimum[0])[1]
    rounded = {name: Fraction(round_up(value, _DIGIT_COUNT)) for name, value in values.items()}
    return replace(PAPER_CONSTANTS, failure=failure, **rounded)


def _list_amplifications(delta: Fraction) -> dict[int, Fraction]:
    """Map each candidate number of runs to the largest error of one run that it allows."""
    from scipy.special import betaincinv

    failures = {1: min(delta, _MAX_RUN_FAILURE)} if delta >= _MIN_SINGLE_RUN_FAILURE else {}
    for failure in _RUN_FAILURES:
        if (run_count := compute_run_count(delta, failure)) > 1:
            half = (run_count + 1) // 2
            largest = betaincinv(half, half, float(delta)) * (1 - 1e-6) if delta > 1e-290 else 0
            failures[run_count] = max(failure, Fraction(round_down(float(largest), 4)))
    return failures
