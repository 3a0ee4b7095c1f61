"""The test at every in-degree, with guarantees that hold simultaneously. See `scan-coverage`."""

import math
from dataclasses import dataclass, replace

from bndegree_fast.degree.alpha import allocate_scan_alpha
from bndegree_fast.degree.decision import (
    COMPONENT_TESTS,
    Criteria,
    Decision,
    build_decision,
    combine_p_values,
    is_promise_rejected,
    run_component_tests,
    select_distance_split,
)
from bndegree_fast.degree.evidence import NotRun, Outcome
from bndegree_fast.degree.hypotheses import DegreeLimit
from bndegree_fast.degree.misfit import bound_chi2_divergence, estimate_explained_fraction
from bndegree_fast.degree.split import SampleSplit


@dataclass(frozen=True)
class Scan:
    """One decision for each in-degree from 0, and the bounds that follow from them.

    `min_degree` is a lower confidence bound on the in-degree. `sufficient_degree` is the smallest
    whose network is within ε. The distance bounds divide α among `network_count` networks.
    """

    decisions: tuple[Decision, ...]
    min_degree: int
    sufficient_degree: int | None
    network_count: int


def scan_degrees(split: SampleSplit, max_degree: int, criteria: Criteria) -> Scan:
    """Test each in-degree until one is not rejected, and bound the distance up to `max_degree`.

    Only the test at the true in-degree can then be the first false rejection, so the p-values need
    no adjustment. The training sample alone determines the networks that share α.
    """
    distance_split, alpha = select_distance_split(split, criteria), criteria.alpha
    degrees = range(max_degree + 1)
    graphs = [distance_split.graphs.get_graph(degree) for degree in degrees]
    outcomes: list[dict[str, Outcome]] = []
    min_degree = 0
    while len(outcomes) == min_degree <= max_degree:
        outcomes.append(split.memoize(run_component_tests, DegreeLimit(min_degree), alpha))
        min_degree += combine_p_values(outcomes[-1]) <= math.log(alpha)
    is_rejected = criteria.assume_degree is not None and (
        criteria.assume_degree < min_degree
        or is_promise_rejected(split, criteria, DegreeLimit(len(outcomes) - 1))
    )
    untested: dict[str, Outcome] = dict.fromkeys(
        COMPONENT_TESTS, NotRun("a smaller d was not rejected")
    )
    outcomes += [untested] * (len(degrees) - len(outcomes))
    distance_alpha = allocate_scan_alpha(alpha, len(set(graphs)))
    chi2_alpha = allocate_scan_alpha(alpha, len(degrees))
    chi2_bounds = [bound_chi2_divergence(outcome, chi2_alpha) for outcome in outcomes]
    decisions = []
    for degree, model in enumerate(map(distance_split.fit_model, graphs)):
        decision = build_decision(
            distance_split, model, outcomes[degree], criteria, distance_alpha, is_rejected
        )
        fraction = estimate_explained_fraction(split, split.graphs.get_graph(degree))
        # The classes are nested, so a bound for a larger d holds for this one too.
        chi2_bound = max(chi2_bounds[degree:])
        decisions.append(
            replace(decision, chi2_lower_bound=chi2_bound, explained_fraction=fraction)
        )
    is_close = [decision.distance_bound <= criteria.epsilon for decision in decisions]
    sufficient_degree = is_close.index(True) if any(is_close) else None
    return Scan(tuple(decisions), min_degree, sufficient_degree, len(set(graphs)))
