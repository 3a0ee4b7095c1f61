"""The method paragraphs of the reports on a test and a scan, for use in a paper."""

from bndegree.formatting import (
    DISTANCE_NAMES,
    format_confidence,
    format_count,
    format_p_value,
    format_upper_bound,
)
from bndegree.results.degree import DegreeResult
from bndegree.results.metadata import RunMetadata
from bndegree.results.scan import ScanResult

_TEST_DESCRIPTION = (
    "The test combines a split likelihood ratio test, conditional independence tests and a "
    "collision test, with Bonferroni weights fixed in advance. For i.i.d. rows it is valid at "
    "every sample size."
)


def describe_test_method(result: DegreeResult) -> str:
    """Return the method paragraph of a test."""
    criteria, metadata = result.criteria, result.metadata
    outcome = "rejected" if result.verdict == "reject" else "not rejected"
    sentences = [
        f"We tested whether {_describe_data(metadata)} could come from a {result.hypothesis_text} "
        f"({metadata.software}). {_TEST_DESCRIPTION} The hypothesis was {outcome} at significance "
        f"level {criteria.alpha:g} ({format_p_value(result.log_p_value)}). We fitted such a "
        "network to a random training sample, and used the test sample to bound its "
        f"{DISTANCE_NAMES[criteria.distance]} from the true distribution: it is at most "
        f"{format_upper_bound(result.distance_bound)} ({format_confidence(criteria.alpha)}).",
        *result.assumption_sentences,
        *result.effect_size_sentences,
    ]
    return " ".join([*sentences, *metadata.notes])


def describe_scan_method(result: ScanResult) -> str:
    """Return the method paragraph of a scan."""
    criteria, metadata = result.criteria, result.metadata
    confidence, within = format_confidence(criteria.alpha), f"within {criteria.epsilon:g}"
    sentences = [
        f"We tested whether {_describe_data(metadata)} could come from a Bayesian network with at "
        f"most d parents per node, for d = 0, 1, … until one was not rejected "
        f"({metadata.software}). {_TEST_DESCRIPTION} The in-degree is at least {result.min_degree} "
        f"({confidence}). For each d up to {result.degrees[-1].degree}, we learned a network from "
        "a random training sample and used the test sample to bound its "
        f"{DISTANCE_NAMES[criteria.distance]} from the true distribution, with a Bonferroni "
        "correction over the networks.",
        f"None was shown to be {within}."
        if result.sufficient_degree is None
        else f"The smallest d shown to be {within} is {result.sufficient_degree} ({confidence}).",
        *result.degrees[0].result.assumption_sentences,
    ]
    return " ".join([*sentences, *metadata.notes])


def _describe_data(metadata: RunMetadata) -> str:
    variables = format_count(len(metadata.variables), "discrete variable")
    return f"{format_count(metadata.row_count, 'row')} of {variables}"
