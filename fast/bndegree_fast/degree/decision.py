"""The complete test: a p-value from the component tests, a distance bound, and the verdict."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from bndegree_fast.degree.alpha import adjust_component_p_value, allocate_promise_alpha
from bndegree_fast.degree.components.collisions import run_collision_test
from bndegree_fast.degree.components.likelihood import run_likelihood_test
from bndegree_fast.degree.components.witness import is_witness_test_costly, run_witness_test
from bndegree_fast.degree.distance.bound import (
    Distance,
    bound_hellinger_distance,
    convert_hellinger_bound,
    estimate_model_spectrum,
)
from bndegree_fast.degree.distance.promise import bound_hellinger_under_promise
from bndegree_fast.degree.distance.sample_size import estimate_sample_size, extrapolate_sample_size
from bndegree_fast.degree.evidence import (
    ComponentTest,
    LikelihoodEvidence,
    NodeEvidence,
    NoEvidence,
    NotRun,
    Outcome,
    Thresholds,
    Violation,
)
from bndegree_fast.degree.hypotheses import DegreeLimit, GivenGraph, Hypothesis
from bndegree_fast.degree.misfit import bound_chi2_divergence, estimate_explained_fraction
from bndegree_fast.degree.repairs import Repair, suggest_repairs
from bndegree_fast.degree.split import Model, SampleSplit
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_stage

type Verdict = Literal["accept", "reject", "inconclusive"]

COMPONENT_TESTS: dict[str, ComponentTest] = {
    "witness": run_witness_test,
    "likelihood": run_likelihood_test,
    "collisions": run_collision_test,
}
MAX_REPORTED_P_VALUE = 0.25
# The likelihood test also gives the bound on χ². That bound needs the witness test's choice of
# rows to be independent of earlier results, so its budget is never reduced.
_BUDGET_FRACTIONS_AFTER_REJECTION = {"likelihood": 0.5, "collisions": 0.02}
_MAX_EXACT_VARIABLE_COUNT = 20
_DECIDED = "an earlier test was decisive"


@dataclass(frozen=True)
class Criteria:
    """The arguments that determine a verdict. `assume_degree` is the promised true in-degree."""

    epsilon: float
    alpha: float
    distance: Distance
    assume_degree: int | None = None


@dataclass(frozen=True)
class Decision:
    """The result at one hypothesis.

    `outcomes` holds the adjusted result of each component test. `distance_bound` is about `model`,
    and `uses_promise` is whether it rests on the assumed in-degree. `required_row_count` estimates
    the sample size for acceptance, if the verdict is inconclusive.
    """

    verdict: Verdict
    log_p: float
    outcomes: dict[str, Outcome]
    distance_bound: float
    model: Model
    required_row_count: float | None
    uses_promise: bool
    is_promise_rejected: bool
    chi2_lower_bound: float = 0.0
    explained_fraction: float | None = None
    violations: tuple[Violation, ...] = ()
    repairs: tuple[Repair, ...] = ()


def decide_hypothesis(split: SampleSplit, hypothesis: Hypothesis, criteria: Criteria) -> Decision:
    """Test `hypothesis`, and bound the distance to a network learned from its class."""
    distance_split, alpha = select_distance_split(split, criteria), criteria.alpha
    # The fit comes first, because it raises an error for a graph whose tables are too large.
    model = distance_split.fit_model(hypothesis.learn_graph(distance_split))
    outcomes = split.memoize(run_component_tests, hypothesis, alpha)
    is_rejected = is_promise_rejected(split, criteria, hypothesis)
    decision = replace(
        build_decision(distance_split, model, outcomes, criteria, alpha, is_rejected),
        chi2_lower_bound=bound_chi2_divergence(outcomes, alpha),
        explained_fraction=estimate_explained_fraction(split, hypothesis.learn_graph(split)),
    )
    if isinstance(hypothesis, GivenGraph) and isinstance(outcomes["witness"], NodeEvidence):
        violations = outcomes["witness"].violations
        repairs = suggest_repairs(split.non_pilot_sample.table, hypothesis.graph, violations)
        return replace(decision, violations=violations, repairs=tuple(repairs))
    return decision


def select_distance_split(split: SampleSplit, criteria: Criteria) -> SampleSplit:
    """Return the split of the distance bound. Under a promise, training needs its full third."""
    return split.create_distance_split() if criteria.assume_degree is None else split


def is_promise_rejected(split: SampleSplit, criteria: Criteria, tested: Hypothesis) -> bool:
    """Test the assumed in-degree, unless its subclass `tested` was not rejected."""
    if criteria.assume_degree is None:
        return False

    def is_rejected(hypothesis: Hypothesis) -> bool:
        outcomes = split.memoize(run_component_tests, hypothesis, criteria.alpha)
        return combine_p_values(outcomes) <= math.log(criteria.alpha)

    if tested.degree <= criteria.assume_degree and not is_rejected(tested):
        return False
    return is_rejected(DegreeLimit(min(criteria.assume_degree, split.variable_count - 1)))


def run_component_tests(
    split: SampleSplit, hypothesis: Hypothesis, alpha: float
) -> dict[str, Outcome]:
    """Return the outcome of each component test, with its p-value adjusted for the others."""
    if split.test_sample.row_count == 0:
        return dict.fromkeys(COMPONENT_TESTS, NotRun("the test sample is empty"))
    outcomes: dict[str, Outcome] = {}
    names = list(COMPONENT_TESTS)
    # With few variables the likelihood bound is exact, and may make a costly witness unnecessary.
    if (
        isinstance(hypothesis, DegreeLimit)
        and split.variable_count <= _MAX_EXACT_VARIABLE_COUNT
        and is_witness_test_costly(split, hypothesis.degree)
    ):
        names.sort(key=lambda name: name != "likelihood")
    for name in names:
        log_p, budget = combine_p_values(outcomes), split.budget
        log_max_p = math.log(max(alpha, MAX_REPORTED_P_VALUE))
        thresholds = Thresholds(math.log(alpha), min(log_p, log_max_p))
        is_decided = log_p <= thresholds.log_early_stop_threshold
        if is_decided and name != "likelihood":
            outcomes[name] = NotRun(_DECIDED)
            continue
        if name != "witness" and log_p <= thresholds.log_alpha:
            budget = Budget(budget.operation_limit * _BUDGET_FRACTIONS_AFTER_REJECTION[name])
        thresholds = thresholds.subtract_adjustment(adjust_component_p_value(0, name))
        with report_stage(f"running the {name} test"):
            outcome = COMPONENT_TESTS[name](split, hypothesis, thresholds, budget)
        if not isinstance(outcome, NoEvidence | NotRun):
            log_p = adjust_component_p_value(outcome.log_p, name)
            outcome = replace(outcome, log_p=log_p) if log_p <= log_max_p else NoEvidence()
        if isinstance(outcome, NodeEvidence):
            adjusted = (
                replace(violation, log_p=adjust_component_p_value(violation.log_p, name))
                for violation in outcome.violations
            )
            violations = tuple(item for item in adjusted if item.log_p <= math.log(alpha))
            outcome = replace(outcome, violations=violations)
        if is_decided:
            outcome = NotRun(_DECIDED, outcome if isinstance(outcome, LikelihoodEvidence) else None)
        outcomes[name] = outcome
    return outcomes


def combine_p_values(outcomes: dict[str, Outcome]) -> float:
    """Return the smallest adjusted ln p of `outcomes`, or 0 if there is none."""
    return min(
        (item.log_p for item in outcomes.values() if not isinstance(item, NoEvidence | NotRun)),
        default=0.0,
    )


def build_decision(
    split: SampleSplit,
    model: Model,
    outcomes: dict[str, Outcome],
    criteria: Criteria,
    distance_alpha: float,
    is_promise_rejected: bool,
) -> Decision:
    """Bound the distance to `model` with confidence 1 − `distance_alpha`, and give the verdict."""
    log_p, epsilon, distance = combine_p_values(outcomes), criteria.epsilon, criteria.distance
    free_alpha, promised_bound = distance_alpha, 1.0
    with report_stage("bounding the distance"):
        if criteria.assume_degree is not None:
            free_alpha = allocate_promise_alpha(distance_alpha, "assumption-free bound")
            if not is_promise_rejected:
                degree = min(criteria.assume_degree, split.variable_count - 1)
                promised_bound = bound_hellinger_under_promise(
                    split, model, degree, distance_alpha, epsilon, distance
                )
        free_bound = split.memoize(bound_hellinger_distance, model, free_alpha)
    bound = convert_hellinger_bound(min(free_bound, promised_bound), distance)
    uses_promise, row_count = promised_bound < free_bound, None
    verdict: Verdict = "accept" if bound <= epsilon else "inconclusive"
    if log_p <= math.log(criteria.alpha):
        verdict = "reject"
    if verdict == "inconclusive":
        size = split.variable_count, model.network.free_parameter_count
        spectrum = split.memoize(estimate_model_spectrum, model)
        row_count = estimate_sample_size(spectrum, size, epsilon, free_alpha, distance)
        extrapolated_count = extrapolate_sample_size(split.sample.row_count, bound, epsilon)
        # An estimate that does not exceed the present sample size is refuted by this sample.
        if row_count <= split.sample.row_count or (uses_promise and extrapolated_count < row_count):
            row_count = extrapolated_count
    return Decision(
        verdict, log_p, outcomes, bound, model, row_count, uses_promise, is_promise_rejected
    )
