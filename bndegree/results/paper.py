"""Results of the paper's algorithms. They add names, text and JSON to those of the fast path."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from bndegree.formatting import DISTANCE_NAMES, format_count, format_number
from bndegree.model.names import NamedGraph
from bndegree.model.network import Network
from bndegree.results.summary import TextSummaryMixin
from bndegree.results.support import Support
from bndegree_fast.constants import PaperConstants
from bndegree_fast.paper.identity import IdentityDecision
from bndegree_fast.paper.learner import LearnerOutput
from bndegree_fast.paper.plans import Plan
from bndegree_fast.paper.rationals import to_fraction
from bndegree_fast.paper.recurrence import RecurrenceTerms
from bndegree_fast.paper.testers import RunResult


def _serialize_record(record: Plan | PaperConstants) -> dict[str, object]:
    return {name: float(v) if isinstance(v, Fraction) else v for name, v in vars(record).items()}


def _format_distance(plan: Plan) -> str:
    return f"ε = {float(plan.epsilon):g} in {DISTANCE_NAMES[plan.distance]}"


def _format_learner_sizes(plan: Plan) -> str:
    support_size, learning_size = map(format_number, (plan.support_rows, plan.learning_rows))
    return f"a support sample of {support_size} rows and a learning sample of {learning_size}"


@dataclass(frozen=True)
class LearnerResult(LearnerOutput[Network, Support], TextSummaryMixin):
    """The output of Algorithm 2.

    Attributes
    ----------
    unshifted : Network
        Q, the add-K network.
    frequent : Support
        Algorithm 1's S̃.
    network : Network
        Q̃; or Q in total variation, which needs no mass shift.
    support : Support
        The set on which `network` is close to P in χ².
    plan : Plan
        The thresholds and sample sizes.
    """

    @classmethod
    def from_coded(
        cls, coded: LearnerOutput, states: Mapping[str, tuple[str, ...]]
    ) -> LearnerResult:
        """Attach the names in `states` to a result of the fast path."""
        unshifted, network = (
            Network.from_coded(q, states) for q in (coded.unshifted, coded.network)
        )
        frequent, support = (Support(states, mask) for mask in (coded.frequent, coded.support))
        return cls(unshifted, frequent, network, support, coded.plan)

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary."""
        return [
            f"{self.network!r} on {self.support!r}.",
            f"Learned for {_format_distance(self.plan)}, from {_format_learner_sizes(self.plan)}.",
        ]

    def to_dict(self) -> dict[str, object]:
        """Return the graph, the CPTs, the support and the plan in JSON types."""
        families = zip(self.support.states, self.support.families, strict=True)
        return {
            "graph": self.network.graph,
            "tables": {name: cpt.tolist() for name, cpt in self.network.tables.items()},
            "support": {name: flags.tolist() for name, flags in families},
            "plan": _serialize_record(self.plan),
        }


@dataclass(frozen=True)
class IdentityTestResult(IdentityDecision, TextSummaryMixin):
    """The decision of the identity tester.

    Attributes
    ----------
    accepted : bool
    statistic, critical_value : float
        Z, and the largest value at which the tester accepts.
    outside_count : int
        The number of rows in cells that Z does not cover.
    max_outside_count : float or None
        The largest accepted `outside_count`. None accepts any.
    """

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary."""
        verdict = "Accepted" if self.accepted else "Rejected"
        lines = [f"{verdict}: Z = {self.statistic:.6g}, critical value {self.critical_value:.6g}."]
        if (limit := self.max_outside_count) is not None:
            lines.append(f"Rows outside the support: {self.outside_count:,}, limit {limit:.6g}.")
        return lines

    def to_dict(self) -> dict[str, object]:
        """Return the attributes."""
        return dict(vars(self))


@dataclass(frozen=True)
class _TesterResult(TextSummaryMixin):
    accepted: bool
    plan: Plan
    constants: PaperConstants
    repetitions: int
    delta: float | None

    def _format_design(self) -> list[str]:
        guarantee = "These sample sizes or constants are not verified, so there is no guarantee."
        if self.delta is not None:
            guarantee = f"The verdict is wrong with probability at most {to_fraction(self.delta)}."
        return [
            f"{format_count(self.repetitions, 'run')} at {_format_distance(self.plan)}, each with "
            f"a test sample of about {format_number(self.plan.test_rows)} rows, "
            f"{_format_learner_sizes(self.plan)}.",
            guarantee,
        ]

    def to_dict(self) -> dict[str, object]:
        """Return the attributes in JSON types."""
        plan, constants = _serialize_record(self.plan), _serialize_record(self.constants)
        return {**vars(self), "plan": plan, "constants": constants}


@dataclass(frozen=True)
class MarkovTestResult(_TesterResult):
    """The decision of Algorithm 3.

    Attributes
    ----------
    accepted : bool
        Whether a majority of the runs accepted.
    plan : Plan
        The thresholds and sample sizes of each run.
    constants : Constants
        The constants that were used.
    repetitions : int
        The number of independent runs.
    delta : float or None
        The guaranteed error probability. None if `rows` was given or a side condition fails.
    runs : tuple
        Each run's `learned` (a LearnerResult) and `identity` (an IdentityTestResult).
    """

    runs: tuple[RunResult[LearnerResult, IdentityTestResult], ...]

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary."""
        verdict = "Rejected: P is not Markov to the graph."
        if self.accepted:
            verdict = "Accepted: P is within ε of a network on the graph."
        return [verdict, *self._format_design()]

    def to_dict(self) -> dict[str, object]:
        """Return the attributes in JSON types, with only the decision of each run."""
        return {**super().to_dict(), "runs": [run.identity.to_dict() for run in self.runs]}


@dataclass(frozen=True)
class AllDagsTestResult(_TesterResult):
    """The decision of the test over all DAGs.

    Attributes
    ----------
    accepted, plan, constants, repetitions, delta
        As in `MarkovTestResult`.
    graph : dict or None
        If the test accepted, the first graph with the most accepting runs; with `printed`, the
        first with a majority.
    graph_count : int
        The number of maximal DAGs.
    """

    graph: NamedGraph | None
    graph_count: int

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary."""
        graphs = format_count(self.graph_count, "maximal DAG")
        verdict = f"Rejected: P is Markov to none of {graphs}."
        if self.accepted:
            verdict = (
                f"Accepted: P is within ε of a network on one of {graphs}. "
                f"The test selected {self.graph}."
            )
        return [verdict, *self._format_design()]


@dataclass(frozen=True)
class RecurrenceResult(RecurrenceTerms, TextSummaryMixin):
    """The terms of Lemma 4.1. Each tuple has one entry for each k = 1, …, n.

    Attributes
    ----------
    beta : float
        β of equation 4.6.
    chi2 : tuple of float
        χ_k = χ²(P, Q, S_k) on the first k variables.
    p_mass, q_mass : tuple of float
        P(S_k) and Q(S_k).
    row_term, mass_term : tuple of float
        The terms of equation 4.11. `row_term` is NaN once χ_(k−1) is infinite.
    row_bound, mass_bound : tuple of float
        Their bounds, by Lemmas 4.4 and 4.3.
    split, bound : tuple of float
        The right sides of equations 4.11 and 4.12.
    split_slack, row_slack, mass_slack, slack : tuple of float
        The right side minus the left side of each of the four inequalities.
    holds : bool
        Whether equation 4.12 holds for every k.
    """

    @property
    def lines(self) -> list[str]:
        """The sentences of the summary."""
        return [
            f"The recurrence {'holds' if self.holds else 'fails'} with β = {self.beta:.6g}.",
            f"After {format_count(len(self.chi2), 'step')}, χ² is {self.chi2[-1]:.6g} on a set of "
            f"mass {self.p_mass[-1]:.6g} under P and {self.q_mass[-1]:.6g} under Q.",
        ]

    def to_dict(self) -> dict[str, object]:
        """Return the attributes."""
        derived = ("split_slack", "row_slack", "mass_slack", "slack", "holds")
        return {**vars(self), **{name: getattr(self, name) for name in derived}}
