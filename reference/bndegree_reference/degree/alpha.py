"""Every division of α, on exact p-values and levels. Adjusted p-values may exceed 1."""

from fractions import Fraction


def adjust_component_p_value(p_value: Fraction, component: str) -> Fraction:
    """Divide by 1/2 for the witness test, 2/5 for collisions and 1/10 for the likelihood test."""
    return p_value * 10 / {"witness": 5, "collisions": 4, "likelihood": 1}[component]


def adjust_witness_p_value(p_value: Fraction, *, is_full_set: bool, has_full_set: bool) -> Fraction:
    """Divide by 3/4 for the set of all variables, and by 1/4 for the witness tested beside it."""
    if not has_full_set:
        return p_value
    return p_value * 4 / (3 if is_full_set else 1)


def adjust_node_p_value(p_value: Fraction, set_size: int | None, query_count: int) -> Fraction:
    """Divide by the weight of `set_size`, which its `query_count` queries share equally."""
    return p_value * query_count * 8 / {1: 4, 2: 1, 3: 1, None: 2}[set_size]


def adjust_query_p_value(p_value: Fraction, method: str) -> Fraction:
    """Divide by 4/5 for the permutation test, and by 1/10 for each of the two bounds."""
    return p_value * 10 / {"permutation": 8, "closed form": 1, "moment bound": 1}[method]


def adjust_summary_p_value(p_value: Fraction, stage_count: int) -> Fraction:
    """Divide by 1/2, which the `stage_count` tests of a query's summary share equally."""
    return p_value * 2 * stage_count


def adjust_full_query_p_value(p_value: Fraction) -> Fraction:
    """Divide by the 1/2 that the summary leaves."""
    return p_value * 2


def allocate_distance_alpha(alpha: Fraction, event: str) -> Fraction:
    """Return the part of `alpha` for one failure `event` of the assumption-free bound."""
    parts = {
        "cell inequality": 13,
        "mass left out": 2,
        "effective cells": 1,
        "well-filled cells": 4,
    }
    return alpha * parts[event] / 20


def allocate_promise_alpha(alpha: Fraction, event: str) -> Fraction:
    """Return the part of `alpha` for one failure `event` under an assumed in-degree."""
    parts = {"likelihood ratio": 1, "outside mass": 1, "assumption-free bound": 18}
    return alpha * parts[event] / 20


def allocate_misfit_alpha(alpha: Fraction, source: str) -> Fraction:
    """Return the part of `alpha` for the χ² bound from the p-value `source`."""
    return alpha * {"likelihood": 2, "selected witness": 1, "non-pilot sample": 1}[source] / 4


def allocate_scan_alpha(alpha: Fraction, bound_count: int) -> Fraction:
    """Divide `alpha` equally among `bound_count` simultaneous bounds."""
    return alpha / bound_count
