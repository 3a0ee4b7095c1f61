"""The result of the scan over in-degrees."""

from dataclasses import dataclass
from itertools import groupby

from bndegree.formatting import (
    format_confidence,
    format_count,
    format_estimate,
    format_p_value,
    format_table,
    format_upper_bound,
    wrap_paragraphs,
)
from bndegree.model.network import Network
from bndegree.results.degree import DegreeResult, format_lower_bound
from bndegree.results.metadata import RunMetadata
from bndegree_fast.degree.decision import Criteria
from bndegree_fast.degree.model_selection import HoldoutScore

_RESULT_KEYS = (
    "verdict",
    "p_value",
    "log_p_value",
    "distance_bound",
    "rows_needed",
    "chi2_lower_bound",
    "explained_fraction",
    "uses_assumed_degree",
    "evidence",
)


@dataclass(frozen=True)
class ScannedDegree:
    """The scan's results at one maximum in-degree.

    Attributes
    ----------
    degree : int
        The maximum in-degree.
    tested : bool
        False above the first in-degree that was not rejected.
    result : DegreeResult
        The test, with its bounds at the scan's simultaneous confidence level.
    prediction : HoldoutScore
        Held-out log-likelihood and BIC.
    """

    degree: int
    tested: bool
    result: DegreeResult
    prediction: HoldoutScore

    @property
    def chi2_lower_bound(self) -> float:
        """The lower confidence bound on χ² from the true distribution to this class."""
        return self.result.chi2_lower_bound

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object, in which an untested in-degree has null p-values."""
        record = self.result.to_dict()
        if not self.tested:
            record |= {"p_value": None, "log_p_value": None}
        return {
            "degree": self.degree,
            "tested": self.tested,
            **{key: record[key] for key in _RESULT_KEYS},
            "held_out_log_likelihood": self.prediction.log_likelihood,
            "standard_error": self.prediction.standard_error,
            "bic": self.prediction.bic,
            "limit_binds": self.prediction.is_constraint_active,
        }

    def format_cells(self) -> dict[str, str]:
        """Return one row of the scan's table, by column heading."""
        result, score = self.result, self.prediction
        fraction = result.explained_fraction
        return {
            "d": str(self.degree),
            "verdict": result.verdict,
            "p-value": format_p_value(result.log_p_value)[4:] if self.tested else "not run",
            "χ² ≥": format_lower_bound(result.chi2_lower_bound),
            "explained": "–" if fraction is None else f"{fraction:.1%}",
            "distance ≤": format_upper_bound(result.distance_bound),
            "held-out log-likelihood": f"{score.log_likelihood:.4f} ± {score.standard_error:.4f}",
            "best BIC": f"{score.bic:,.1f}",
        }


@dataclass(frozen=True, repr=False)
class ScanResult:
    """The result of `degree_scan`.

    Attributes
    ----------
    min_degree : int
        Lower confidence bound on the in-degree of every network that equals the true distribution.
    sufficient_degree : int or None
        The smallest in-degree whose network is shown to be within `epsilon`.
    recommended_degree : int
        The smallest in-degree that predicts about as well as the best. It has no guarantee.
    degrees : tuple of ScannedDegree
        The results at each in-degree from 0.
    network_count : int
        Number of distinct networks among which the distance bounds divide `alpha`.
    criteria : Criteria
        The arguments `epsilon`, `alpha`, `distance` and `assume_degree`.
    metadata : RunMetadata
        Size of the table, assumptions and budget overruns.
    """

    min_degree: int
    sufficient_degree: int | None
    recommended_degree: int
    degrees: tuple[ScannedDegree, ...]
    network_count: int
    criteria: Criteria
    metadata: RunMetadata

    @property
    def network_degree(self) -> int:
        """The in-degree of `network`: the sufficient one, or else the recommended one."""
        return self.recommended_degree if self.sufficient_degree is None else self.sufficient_degree

    @property
    def network(self) -> Network:
        """The network learned at `network_degree`."""
        return self.degrees[self.network_degree].result.network

    @property
    def conclusions(self) -> list[str]:
        """The bounds, the recommendation and the reasons why they differ, in sentences."""
        recommendation = (
            f"For prediction, allow {format_count(self.recommended_degree, 'parent')} per node. "
            "That is the smallest limit whose held-out log-likelihood is within one standard error "
            "of the best; it has no guarantee."
        )
        lower_bound, *evidence = self._describe_lower_bound()
        return [
            lower_bound,
            *self._describe_effect_size(),
            *evidence,
            self._describe_sufficient_degree(),
            *self.degrees[0].result.assumption_sentences,
            recommendation,
            *self._describe_differences(),
        ]

    def group_degrees(self) -> dict[str, ScannedDegree]:
        """Map each range of d whose rows of the table are identical to its first row."""
        runs = groupby(self.degrees, key=lambda row: row.format_cells() | {"d": ""})
        return {
            f"{first.degree}–{rest[-1].degree}" if rest else str(first.degree): first
            for _, (first, *rest) in runs
        }

    def format_rows(self) -> list[dict[str, str]]:
        """Return the rows of the table, with identical rows merged."""
        return [row.format_cells() | {"d": label} for label, row in self.group_degrees().items()]

    def _describe_lower_bound(self) -> list[str]:
        if self.min_degree == 0:
            return [
                "No in-degree is rejected, not even 0. That does not show that the variables are "
                "independent: the sample may be too small to detect their dependence."
            ]
        strongest = self.degrees[self.min_degree - 1].result.evidence[0]
        confidence = format_confidence(self.criteria.alpha)
        sentences = [
            f"The in-degree is at least {self.min_degree} ({confidence}).",
            f"Against d = {self.min_degree - 1}: {strongest}",
        ]
        for row in reversed(self.degrees[: self.min_degree]):
            if witness := next((item for item in row.result.evidence if item.variables), None):
                if witness is not strongest:
                    sentences.append(f"Against d = {row.degree}: {witness}")
                break
        return sentences

    def _describe_effect_size(self) -> list[str]:
        rows = [row for row in self.degrees if row.chi2_lower_bound > 0]
        if not rows:
            return []
        row = rows[min(self.recommended_degree, len(rows) - 1)]
        return [f"At d = {row.degree}: {' '.join(row.result.effect_size_sentences)}"]

    def _describe_sufficient_degree(self) -> str:
        within, degree = f"within ε = {self.criteria.epsilon:g}", self.sufficient_degree
        if degree is not None:
            confidence = format_confidence(self.criteria.alpha)
            return f"The network learned at d = {degree} is {within} ({confidence})."
        bound = min(row.result.distance_bound for row in self.degrees)
        text = (
            f"The scan shows none of its networks to be {within}; its smallest distance bound is "
            f"{format_upper_bound(bound)}."
        )
        if self.network_count > 1 and bound < 1:
            text += (
                f" It divides α among {self.network_count} networks, so the test of one d that is "
                "chosen in advance gives a smaller bound."
            )
        if row_count := self.degrees[-1].result.rows_needed:
            text += (
                f" The scan would need {format_estimate(row_count)} rows if its largest "
                "network is the true distribution."
            )
        return text

    def _describe_differences(self) -> list[str]:
        sentences, recommended, last = [], self.recommended_degree, self.degrees[-1]
        if self.sufficient_degree is not None and self.sufficient_degree < self.min_degree:
            sentences.append(
                f"d = {self.sufficient_degree} is rejected and yet within ε: the true distribution "
                "differs from every such network, by less than ε."
            )
        if recommended < min(self.min_degree, last.degree):
            sentences.append(
                f"d = {recommended} is rejected and yet recommended: further dependence exists, "
                "but the networks learned with more parents predicted no better."
            )
        if recommended > self.min_degree:
            sentences.append(
                f"d = {self.min_degree} is not rejected, and yet d = {recommended} predicts "
                "better: ruling out every network takes more rows than outperforming one."
            )
        if last.prediction.is_constraint_active or last.result.verdict == "reject":
            sentences.append(f"The scan stopped at d = {last.degree}, too early; raise max_degree.")
        return sentences

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object that ``bndegree scan --json`` prints."""
        return {
            "min_degree": self.min_degree,
            "sufficient_degree": self.sufficient_degree,
            "recommended_degree": self.recommended_degree,
            "is_assumed_degree_rejected": self.degrees[0].result.is_assumed_degree_rejected,
            "conclusions": self.conclusions,
            **vars(self.criteria),
            **self.metadata.to_dict(),
            "degrees": [row.to_dict() for row in self.degrees],
        }

    def __repr__(self) -> str:
        return (
            f"ScanResult(min_degree={self.min_degree}, sufficient_degree={self.sufficient_degree})"
        )

    def __str__(self) -> str:
        paragraphs = wrap_paragraphs([*self.conclusions, *self.metadata.notes])
        table = format_table(self.format_rows(), "right")
        return "\n\n".join([self.metadata.heading, table, paragraphs])

    def _repr_html_(self) -> str:
        from bndegree.reports.results import render_fragment

        return render_fragment(self)
