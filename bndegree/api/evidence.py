"""Conversion of the outcomes of the component tests to named results."""

import math
from collections.abc import Mapping

from bndegree.api.preparation import PreparedTable
from bndegree.formatting import format_count
from bndegree.results.evidence import ComponentTestResult, RepairResult, ViolationResult, join_names
from bndegree_fast.degree.evidence import (
    CollisionEvidence,
    LikelihoodEvidence,
    NodeEvidence,
    NoEvidence,
    NotRun,
    Outcome,
    Violation,
    WitnessEvidence,
)
from bndegree_fast.degree.repairs import Repair


def build_component_results(
    outcomes: Mapping[str, Outcome], prepared: PreparedTable
) -> tuple[ComponentTestResult, ...]:
    """Return one result for each component test: the strongest first, those not run last."""
    results = [_build_result(name, outcome, prepared) for name, outcome in outcomes.items()]
    results.sort(key=lambda result: math.inf if result.status == "not run" else result.log_p_value)
    return tuple(results)


def build_violation(violation: Violation, prepared: PreparedTable) -> ViolationResult:
    """Name the variables of `violation`."""
    [variable], others = prepared.get_names(violation.child), prepared.get_names(*violation.others)
    given, information = prepared.get_names(*violation.parents), float(violation.mutual_information)
    return ViolationResult(variable, others, given, information, violation.log_p)


def build_repair(repair: Repair, prepared: PreparedTable) -> RepairResult:
    """Name the arcs of `repair`."""
    [child] = prepared.get_names(repair.child)
    arcs = tuple((parent, child) for parent in prepared.get_names(*repair.parents))
    return RepairResult(arcs, repair.mutual_information, repair.violation_count)


def _build_result(name: str, outcome: Outcome, prepared: PreparedTable) -> ComponentTestResult:
    variables: tuple[str, ...] = ()
    details: dict[str, object]
    match outcome:
        case NotRun():
            return ComponentTestResult(name, "not run", math.nan, f"Skipped: {outcome.reason}.")
        case NoEvidence():
            return ComponentTestResult(name, "no evidence", 0.0, "It added no evidence.")
        case WitnessEvidence():
            variables = prepared.get_names(*outcome.variables)
            parents = prepared.get_names(*outcome.closest_parents)
            text = _describe_witness(variables, len(parents), outcome.uses_parity)
            [child] = prepared.get_names(outcome.closest_child)
            details = {"closest_child": child, "closest_parents": list(parents)}
        case NodeEvidence():
            [node], others = (
                prepared.get_names(outcome.strongest.child),
                prepared.get_names(*outcome.strongest.others),
            )
            variables, parents = (node, *others), prepared.get_names(*outcome.strongest.parents)
            condition = f" given {join_names(parents)}" if parents else ""
            text = (
                f"The graph implies that {node} is independent of {join_names(others)}{condition}. "
                "The data show a dependence."
            )
            details = {"node": node, "parents": list(parents), "depends_on": list(others)}
        case LikelihoodEvidence():
            text = (
                f"A larger model predicts the {format_count(outcome.test_row_count, 'row')} of the "
                "test sample better than any allowed network can fit them."
            )
            details = {"tested_rows": outcome.test_row_count, "bound": outcome.bound_method}
        case CollisionEvidence():
            repeats = format_count(outcome.repeated_row_count, "distinct row")
            text = (
                f"Rows repeat too often. With {repeats} occurring more than once, the collision "
                f"statistic is at least {outcome.min_statistic:.3g} times its mean under every "
                "allowed network."
            )
            details = {
                "repeated_rows": outcome.repeated_row_count,
                "least_statistic": outcome.min_statistic,
            }
    return ComponentTestResult(name, "evidence", outcome.log_p, text, variables, details)


def _describe_witness(variables: tuple[str, ...], degree: int, uses_parity: bool) -> str:
    others = "the parity of the others" if uses_parity else "the others"
    if len(variables) == 2:
        return f"{join_names(variables)} are dependent."
    if degree == 0:
        return f"Each of {join_names(variables)} depends on {others}."
    condition = "any one variable" if degree == 1 else f"any {degree} variables"
    return (
        f"In any DAG, one of {join_names(variables)} has none of the others as a descendant. None "
        f"of them is conditionally independent of {others} given {condition}."
    )
