"""The test of a maximum in-degree, and of one given graph."""

from bndegree.api.evidence import build_component_results, build_repair, build_violation
from bndegree.api.preparation import PreparedTable, prepare_table, validate_criteria
from bndegree.formatting import format_names
from bndegree.model.names import GraphLike, encode_graph, normalize_graph
from bndegree.model.network import Network
from bndegree.model.table import Data, as_table
from bndegree.results.degree import DegreeResult
from bndegree.results.metadata import RunMetadata
from bndegree.validation import validate_integer
from bndegree_fast.degree.decision import Criteria, Decision, decide_hypothesis
from bndegree_fast.degree.hypotheses import DegreeLimit, GivenGraph
from bndegree_fast.errors import InputError
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS


def degree_test(
    data: Data,
    d: int,
    epsilon: float = 0.2,
    alpha: float = 0.05,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    budget: float = DEFAULT_OPERATIONS,
    assume_degree: int | None = None,
) -> DegreeResult:
    """Test whether `data` is drawn from a Bayesian network with maximum in-degree `d`.

    The p-value and each confidence bound are valid at every sample size.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        I.i.d. observations of discrete variables, one per row.
    d : int
        Maximum in-degree under the null hypothesis.
    epsilon : float in (0, 1), default 0.2
        The verdict is "accept" if the null is not rejected and ``distance_bound <= epsilon``.
    alpha : float in (0, 1), default 0.05
        Significance level. Each bound has confidence level ``1 - alpha``.
    seed : int, default 0
        Seed of the sample split. Selecting among seeds invalidates the guarantees.
    distance : {"hellinger", "tv"}, default "hellinger"
        The distance of `epsilon` and `distance_bound`.
    budget : float, default 1e11
        Operation limit. It affects the power and not the type I error rate.
    assume_degree : int, optional
        Assume that the true distribution has at most this in-degree. The distance bound then needs
        far fewer rows on wide tables, and holds only if the assumption does. The assumption is
        tested, and is not used if the data reject it.

    Returns
    -------
    DegreeResult

    Raises
    ------
    InputError
        If an argument is out of range or `data` is not discrete.

    Examples
    --------
    >>> import bndegree as bn
    >>> rows = [[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 500
    >>> bn.degree_test(rows, 1).verdict, bn.degree_test(rows, 2).verdict
    ('reject', 'accept')
    """
    d, criteria = (
        validate_integer("d", d),
        validate_criteria(epsilon, alpha, distance, assume_degree),
    )
    prepared = prepare_table(as_table(data), seed, budget)
    hypothesis = DegreeLimit(min(d, prepared.split.variable_count - 1))
    decision = decide_hypothesis(prepared.split, hypothesis, criteria)
    return build_degree_result(decision, d, criteria, prepared, prepared.build_metadata())


def graph_test(
    data: Data,
    graph: GraphLike | Network,
    epsilon: float = 0.2,
    alpha: float = 0.05,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    budget: float = DEFAULT_OPERATIONS,
    assume_degree: int | None = None,
) -> DegreeResult:
    """Test whether `data` is drawn from a Bayesian network on `graph`.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        I.i.d. observations of discrete variables, one per row.
    graph : mapping from child to parents, list of (parent, child) arcs, or Network
        The DAG, which must not have been learned from `data`. Of a network, only the arcs are
        tested. A column that a mapping or list omits is an isolated node; the result says so.
    epsilon, alpha, seed, distance, budget, assume_degree
        As in `degree_test`.

    Returns
    -------
    DegreeResult

    Raises
    ------
    InputError
        If `graph` has a cycle or a variable that is not a column, or a network lacks a column.
    TooLargeError
        If the conditional probability tables of `graph` do not fit in memory.

    Examples
    --------
    >>> import bndegree as bn
    >>> data = {"A": [0, 1] * 500, "B": [0, 1] * 500}
    >>> bn.graph_test(data, {"A": [], "B": []}).repairs[0].violation_count
    1
    """
    criteria, table = validate_criteria(epsilon, alpha, distance, assume_degree), as_table(data)
    named_graph = graph.graph if isinstance(graph, Network) else normalize_graph(graph)
    coded_graph, notes = encode_graph(named_graph, table.variables), []
    if omitted := [name for name in table.variables if name not in named_graph]:
        if isinstance(graph, Network):
            raise InputError(
                f"the network lacks the columns {format_names(omitted)}; drop them from data"
            )
        notes.append(
            f"The graph omits {format_names(omitted)}. Omitted columns are tested as isolated "
            "nodes, independent of all others; drop them from the table to ignore them."
        )
    prepared = prepare_table(table, seed, budget)
    hypothesis = GivenGraph(prepared.order.permute_graph(coded_graph))
    decision = decide_hypothesis(prepared.split, hypothesis, criteria)
    metadata = prepared.build_metadata(*notes)
    return build_degree_result(decision, coded_graph, criteria, prepared, metadata)


def build_degree_result(
    decision: Decision,
    hypothesis: int | Graph,
    criteria: Criteria,
    prepared: PreparedTable,
    metadata: RunMetadata,
) -> DegreeResult:
    """Name `decision`. `hypothesis` is the in-degree, or the graph in the order of the table."""
    degree, graph = (hypothesis, None) if isinstance(hypothesis, int) else (None, hypothesis)
    violations = sorted(decision.violations, key=lambda violation: -violation.mutual_information)
    return DegreeResult(
        verdict=decision.verdict,
        log_p_value=decision.log_p,
        distance_bound=decision.distance_bound,
        network=prepared.build_network(decision.model, graph),
        evidence=build_component_results(decision.outcomes, prepared),
        rows_needed=decision.required_row_count,
        chi2_lower_bound=decision.chi2_lower_bound,
        explained_fraction=decision.explained_fraction,
        violations=tuple(build_violation(item, prepared) for item in violations),
        repairs=tuple(build_repair(repair, prepared) for repair in decision.repairs),
        uses_assumed_degree=decision.uses_promise,
        is_assumed_degree_rejected=decision.is_promise_rejected,
        degree=degree,
        criteria=criteria,
        metadata=metadata,
    )
