"""The result of the test of an in-degree or of a given graph."""

from dataclasses import dataclass

from bndegree.formatting import (
    DISTANCE_NAMES,
    exponentiate_p_value,
    format_confidence,
    format_count,
    format_estimate,
    format_p_value,
    format_table,
    format_upper_bound,
    wrap_paragraphs,
)
from bndegree.model.network import Network
from bndegree.results.evidence import ComponentTestResult, RepairResult, ViolationResult
from bndegree.results.metadata import RunMetadata
from bndegree_fast.degree.decision import Criteria, Verdict
from bndegree_fast.stats.rounding import round_down

_MAX_PRINTED_VIOLATION_COUNT = 30


@dataclass(frozen=True, repr=False)
class DegreeResult:
    """The result of `degree_test` or `graph_test`.

    Attributes
    ----------
    verdict : {"accept", "reject", "inconclusive"}
        "reject" if ``p_value <= alpha``; otherwise "accept" if ``distance_bound <= epsilon``.
    log_p_value : float
        Logarithm of the p-value, which does not underflow.
    distance_bound : float
        Upper confidence bound on the distance from the true distribution to `network`.
    network : Network
        A network of the tested class, fitted to the training sample.
    evidence : tuple of ComponentTestResult
        One result for each component test, the strongest first.
    rows_needed : float or None
        If inconclusive, the estimated sample size for "accept" if `network` is true.
    chi2_lower_bound : float
        Lower confidence bound on χ²(true distribution, Q), for every Q of the tested class.
    explained_fraction : float or None
        Estimate of the fraction of the held-out dependence that the class explains, or None if no
        dependence was found. It has no guarantee.
    violations : tuple of ViolationResult
        The rejected independences of a given graph, the largest first. With probability
        ``1 - alpha``, none of them holds. A set that contains a listed one is omitted.
    repairs : tuple of RepairResult
        Suggested arcs. The repaired graph must be tested on new rows.
    uses_assumed_degree : bool
        Whether `distance_bound` rests on `assume_degree`.
    is_assumed_degree_rejected : bool
        Whether the data reject `assume_degree`, which is then not used.
    degree : int or None
        The tested maximum in-degree, or None for a given graph.
    criteria : Criteria
        The arguments `epsilon`, `alpha`, `distance` and `assume_degree`.
    metadata : RunMetadata
        Size of the table, assumptions and budget overruns.
    """

    verdict: Verdict
    log_p_value: float
    distance_bound: float
    network: Network
    evidence: tuple[ComponentTestResult, ...]
    rows_needed: float | None
    chi2_lower_bound: float
    explained_fraction: float | None
    violations: tuple[ViolationResult, ...]
    repairs: tuple[RepairResult, ...]
    uses_assumed_degree: bool
    is_assumed_degree_rejected: bool
    degree: int | None
    criteria: Criteria
    metadata: RunMetadata

    @property
    def p_value(self) -> float:
        """The p-value, which is at least the smallest normal float."""
        return exponentiate_p_value(self.log_p_value)

    @property
    def assume_degree(self) -> int | None:
        """The assumed maximum in-degree of the true distribution, if any."""
        return self.criteria.assume_degree

    @property
    def hypothesis_text(self) -> str:
        """The null hypothesis, as a noun phrase."""
        if self.degree is None:
            return "Bayesian network on the given graph"
        return f"Bayesian network with at most {format_count(self.degree, 'parent')} per node"

    @property
    def summary(self) -> str:
        """The verdict in one sentence."""
        network, p_value = self.hypothesis_text, format_p_value(self.log_p_value)
        within = f"within ε = {self.criteria.epsilon:g}"
        if self.verdict == "reject":
            return f"No {network} explains the data ({p_value})."
        if self.verdict == "accept":
            subject = "The true distribution"
            if self.uses_assumed_degree:
                subject = f"If its in-degree is at most {self.assume_degree}, the true distribution"
            return f"{subject} is {within} of a {network} ({p_value})."
        return f"The data neither rule out a {network} ({p_value}) nor show that one is {within}."

    @property
    def distance_text(self) -> str:
        """The distance bound and its consequences, in sentences."""
        criteria = self.criteria
        text = (
            f"The {DISTANCE_NAMES[criteria.distance]} from the true distribution to the learned "
            f"network is at most {format_upper_bound(self.distance_bound)} "
            f"({format_confidence(criteria.alpha)})."
        )
        if self.distance_bound > 0.999:
            text = f"The sample gives no useful bound on the {DISTANCE_NAMES[criteria.distance]}."
        if self.verdict == "reject" and self.distance_bound <= criteria.epsilon:
            text += f" So the network is rejected, and yet within ε = {criteria.epsilon:g}."
        if self.rows_needed is not None:
            text += (
                f" If the learned network is the true distribution, "
                f"{format_estimate(self.rows_needed)} rows would give a bound of "
                f"{criteria.epsilon:g}."
            )
        return text

    @property
    def effect_size_sentences(self) -> list[str]:
        """The lower bound on χ² and the explained fraction, where they are informative."""
        sentences = []
        if self.chi2_lower_bound > 0:
            sentences.append(
                "The χ² divergence from the true distribution to every such network is at least "
                f"{format_lower_bound(self.chi2_lower_bound)} "
                f"({format_confidence(self.criteria.alpha)})."
            )
        if self.explained_fraction is not None and self.degree != 0:
            subject = "the graph" if self.degree is None else f"d = {self.degree}"
            sentences.append(
                f"As an estimate without a guarantee, {subject} explains "
                f"{self.explained_fraction:.1%} of the dependence that the best model found "
                "predicts on held-out rows."
            )
        return sentences

    @property
    def assumption_sentences(self) -> list[str]:
        """The statement of `assume_degree` and of its test, if it was given."""
        if self.assume_degree is None:
            return []
        assumption = f"the true distribution has in-degree at most {self.assume_degree}"
        if self.is_assumed_degree_rejected:
            return [f"The data reject the assumption that {assumption}, so no bound uses it."]
        return [
            f"The distance bound assumes that {assumption}. The data do not reject that, which "
            "does not show that it is true."
        ]

    @property
    def repair_sentences(self) -> list[str]:
        """The suggested arcs and their caveat, if there are any."""
        if not self.repairs:
            return []
        return [
            f"Arcs that would repair the most, in order: {'; '.join(map(str, self.repairs))}.",
            "These rows selected the arcs, so the repaired graph must be tested on new rows. The "
            "directions of the arcs are not causal claims.",
        ]

    def to_dict(self) -> dict[str, object]:
        """Return the JSON object that ``bndegree test --json`` prints."""
        return {
            "verdict": self.verdict,
            "summary": self.summary,
            "p_value": self.p_value,
            "log_p_value": self.log_p_value,
            "distance_bound": self.distance_bound,
            "rows_needed": self.rows_needed,
            "chi2_lower_bound": self.chi2_lower_bound,
            "explained_fraction": self.explained_fraction,
            "uses_assumed_degree": self.uses_assumed_degree,
            "is_assumed_degree_rejected": self.is_assumed_degree_rejected,
            "violations": [violation.to_dict() for violation in self.violations],
            "repairs": [repair.to_dict() for repair in self.repairs],
            "degree": self.degree,
            **vars(self.criteria),
            **self.metadata.to_dict(),
            "evidence": [component.to_dict() for component in self.evidence],
            "graph": self.network.graph,
        }

    def __repr__(self) -> str:
        p_value, bound = format_p_value(self.log_p_value), format_upper_bound(self.distance_bound)
        return f"DegreeResult({self.verdict}, {p_value}, distance ≤ {bound})"

    def __str__(self) -> str:
        sentences = [
            self.metadata.heading,
            f"Verdict: {self.verdict}. {self.summary}",
            *self.effect_size_sentences,
            *(str(component) for component in self.evidence if component.status == "evidence"),
            self.distance_text,
            *self.assumption_sentences,
        ]
        if not self.violations:
            return wrap_paragraphs([*sentences, *self.metadata.notes])
        rows = [item.format_cells() for item in self.violations[:_MAX_PRINTED_VIOLATION_COUNT]]
        heading = f"The data reject {format_count(len(self.violations), 'implied independence')}"
        if len(rows) < len(self.violations):
            heading += f"; the JSON output and the report list all, and the {len(rows)} largest are"
        closing = wrap_paragraphs([*self.repair_sentences, *self.metadata.notes])
        sections = [wrap_paragraphs([*sentences, f"{heading}:"]), format_table(rows), closing]
        return "\n\n".join(filter(None, sections))

    def _repr_html_(self) -> str:
        from bndegree.reports.results import render_fragment

        return render_fragment(self)


def format_lower_bound(bound: float) -> str:
    """Format `bound` with three significant digits, rounded down."""
    return f"{float(round_down(bound, 3)):.3g}"
