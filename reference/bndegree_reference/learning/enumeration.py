"""The optimal DAG and Bayesian model averages, by enumeration of all DAGs."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import prod

from bndegree_reference.graphs import Graph, enumerate_dags
from bndegree_reference.learning.scores import Score, compute_family_weight, compute_squared_weight
from bndegree_reference.tables import Row, Sample

type WeightFunction = Callable[[Sample, Sequence[int], int, Sequence[int], Score], Fraction]


def enumerate_feasible_dags(
    max_in_degrees: Sequence[int], required: Graph, forbidden: Graph
) -> list[Graph]:
    """List the DAGs that satisfy the in-degree limits and the required and forbidden arcs."""

    def is_feasible(child: int, parents: tuple[int, ...]) -> bool:
        return (
            len(parents) <= max_in_degrees[child]
            and set(required[child]) <= set(parents)
            and not set(forbidden[child]) & set(parents)
        )

    dags = enumerate_dags(len(max_in_degrees), max(max_in_degrees))
    return [dag for dag in dags if all(is_feasible(*family) for family in enumerate(dag))]


def find_optimal_graph(
    sample: Sample, arities: Sequence[int], dags: Sequence[Graph], score: Score
) -> Graph:
    """Return the first of `dags` with the maximum score."""
    weights = _compute_dag_weights(compute_squared_weight, sample, arities, dags, score)
    return max(dags, key=weights.__getitem__)


def compute_dag_sum(
    sample: Sample, arities: Sequence[int], dags: Sequence[Graph], score: Score
) -> Fraction:
    """Return Σ p(D | G) p(G) over `dags`, with unnormalized p(G). `score` is bdeu or k2."""
    return sum(_compute_bayesian_weights(sample, arities, dags, score).values(), Fraction(0))


def compute_arc_probabilities(
    sample: Sample, arities: Sequence[int], dags: Sequence[Graph], score: Score
) -> list[list[Fraction]]:
    """Return the posterior probability of each arc, indexed by parent and child."""
    weights, variables = (
        _compute_bayesian_weights(sample, arities, dags, score),
        range(len(arities)),
    )
    total = sum(weights.values(), Fraction(0))
    return [
        [sum(weights[dag] for dag in dags if parent in dag[child]) / total for child in variables]
        for parent in variables
    ]


def compute_predictive(
    sample: Sample, arities: Sequence[int], dags: Sequence[Graph], score: Score, row: Row
) -> Fraction:
    """Return the posterior predictive probability of `row`, averaged over DAGs and parameters."""
    extended = {**sample, row: sample.get(row, 0) + 1}
    return compute_dag_sum(extended, arities, dags, score) / compute_dag_sum(
        sample, arities, dags, score
    )


def _compute_bayesian_weights(
    sample: Sample, arities: Sequence[int], dags: Sequence[Graph], score: Score
) -> dict[Graph, Fraction]:
    if score.kind not in ("bdeu", "k2"):
        raise ValueError(f"score.kind must be 'bdeu' or 'k2', got {score.kind!r}")
    return _compute_dag_weights(compute_family_weight, sample, arities, dags, score)


def _compute_dag_weights(
    compute_weight: WeightFunction,
    sample: Sample,
    arities: Sequence[int],
    dags: Sequence[Graph],
    score: Score,
) -> dict[Graph, Fraction]:
    families = {family for dag in dags for family in enumerate(dag)}
    weights = {family: compute_weight(sample, arities, *family, score) for family in families}
    return {dag: prod((weights[f] for f in enumerate(dag)), start=Fraction(1)) for dag in dags}
