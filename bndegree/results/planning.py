"""The result of sample size planning."""

from dataclasses import dataclass

from bndegree.formatting import DISTANCE_NAMES, format_confidence, format_count, format_number
from bndegree.results.summary import TextSummaryMixin
from bndegree_fast.degree.decision import Criteria
from bndegree_fast.degree.planning import SampleSizes


@dataclass(frozen=True)
class Plan(TextSummaryMixin):
    """The result of `plan`.

    Attributes
    ----------
    variable_count : int
        Number of variables.
    degree : int
        Maximum in-degree.
    is_for_network : bool
        Whether a network was given. Otherwise the plan is for the uniform network.
    sample_sizes : SampleSizes
        The estimate for this test, the paper's rate and the sample size of its Theorem 5.1.
    criteria : Criteria
        The arguments `epsilon`, `alpha` and `distance`.
    """

    variable_count: int
    degree: int
    is_for_network: bool
    sample_sizes: SampleSizes
    criteria: Criteria

    @property
    def rows(self) -> float:
        """The estimated sample size at which a true network is accepted in 9 of 10 runs."""
        return self.sample_sizes.test

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary, the estimate first."""
        criteria, sizes = self.criteria, self.sample_sizes
        sentences = [
            f"To accept {'this' if self.is_for_network else 'the worst-case'} network of "
            f"{format_count(self.variable_count, 'variable')} with at most "
            f"{format_count(self.degree, 'parent')} per node, within "
            f"{DISTANCE_NAMES[criteria.distance]} {criteria.epsilon:g} "
            f"({format_confidence(criteria.alpha)}), plan on {format_number(self.rows)} rows. That "
            "is an estimate; the test is valid at every sample size.",
            f"The paper's rate without constants, √cells/ε², is {format_number(sizes.paper_rate)}.",
        ]
        if sizes.paper is not None:
            sentences.append(
                "Its Theorem 5.1, with explicit constants and the same error probability, needs "
                f"{format_number(sizes.paper)} rows."
            )
        if not self.is_for_network:
            sentences.append(
                "The worst case is the uniform distribution. A skewed distribution needs far fewer "
                "rows, and so does a rejection in most cases."
            )
        return sentences

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object that ``bndegree plan --json`` prints."""
        return {
            "rows": self.rows,
            "paper_rate": self.sample_sizes.paper_rate,
            "paper_rows": self.sample_sizes.paper,
            "variables": self.variable_count,
            "degree": self.degree,
            "epsilon": self.criteria.epsilon,
            "alpha": self.criteria.alpha,
            "distance": self.criteria.distance,
        }
