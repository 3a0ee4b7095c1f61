"""Theorem 5.1, second part: Algorithm 3 on every DAG of a given in-degree."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from bndegree_fast.arrays import Bools, Floats
from bndegree_fast.data.counting import count_cells, pad_sets
from bndegree_fast.errors import TooLargeError
from bndegree_fast.inference.count_sampling import sample_poisson
from bndegree_fast.inference.factors import Factor
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.paper.estimator import estimate_add_k
from bndegree_fast.paper.oracles import SampleOracle
from bndegree_fast.paper.plans import Plan
from bndegree_fast.paper.sample_sizes import TesterDesign, bound_dag_count
from bndegree_fast.paper.supports import is_frequent, shift_rows
from bndegree_fast.paper.testers import prepare_decision_rule, run_markov_test
from bndegree_fast.runtime.progress import report_progress

MAX_DAG_COUNT = 10**6
MAX_CELL_EVALUATIONS = 10**10
_MAX_STORED_CELLS = 1 << 27
_REMEDY = "`degree_test` tests all DAGs without enumerating them"


def enumerate_maximal_dags(n: int, d: int) -> list[Graph]:
    """Return the DAGs of in-degree at most `d` with the most arcs. Every other is a subgraph."""
    if d == 0:
        return [((),) * n]
    if n > 20 or bound_dag_count(n, d) > MAX_DAG_COUNT:
        raise TooLargeError(
            f"n={n:,} and d={d} exceed the limit of {MAX_DAG_COUNT:,} DAGs; {_REMEDY}"
        )
    # In a partial graph, a variable that is not yet in the order has None for its parents.
    partial: set[tuple[tuple[int, ...] | None, ...]] = {(None,) * n}
    for size in range(n):
        partial = {
            (*graph[:child], parents, *graph[child + 1 :])
            for graph in partial
            for parents in combinations([v for v in range(n) if graph[v] is not None], min(size, d))
            for child in range(n)
            if graph[child] is None
        }
    return sorted(tuple(parents or () for parents in graph) for graph in partial)


def find_accepted_graph(
    oracle: SampleOracle,
    graphs: Sequence[Graph],
    design: TesterDesign,
    generator: np.random.Generator,
) -> Graph | None:
    """Test `graphs` on shared samples, and return None to reject. See `all-dags-tester`.

    The test accepts if a majority of the runs accepts some graph, and returns the first graph with
    the most accepting runs. With `design.printed`, one graph needs a majority of its own.
    """
    if len(graphs) == 1:
        return graphs[0] if run_markov_test(oracle, graphs[0], design, generator)[0] else None
    run_count, best_graph, best_count = design.run_count, None, 0
    accepts_any = np.zeros(run_count, dtype=np.bool_)
    for graph, votes in zip(graphs, _iter_votes(oracle, graphs, design, generator), strict=True):
        vote_count = int(votes.sum())
        if vote_count == run_count or (design.printed and 2 * vote_count > run_count):
            return graph
        accepts_any |= votes
        if vote_count > best_count:
            best_graph, best_count = graph, vote_count
    return best_graph if not design.printed and 2 * accepts_any.sum() > run_count else None


def _iter_votes(
    oracle: SampleOracle,
    graphs: Sequence[Graph],
    design: TesterDesign,
    generator: np.random.Generator,
) -> Iterator[Bools]:
    """Yield, for each of `graphs`, whether each run accepts it."""
    plan, arities = design.plan, oracle.arities.tolist()
    cell_count = math.prod(arities)
    family_count = len({family for graph in graphs for family in enumerate(graph)})
    run_cell_count = design.run_count * cell_count
    if (
        len(graphs) * run_cell_count > MAX_CELL_EVALUATIONS
        or family_count * run_cell_count > _MAX_STORED_CELLS
    ):
        raise TooLargeError(
            f"{design.run_count:,} runs on {len(graphs):,} DAGs with {cell_count:,} cells exceed "
            f"the limit on time or memory; {_REMEDY}"
        )
    rule = prepare_decision_rule(oracle, design)
    sizes = [
        (plan.support_rows, plan.learning_rows, sample_poisson(plan.test_rows, generator))
        for _ in range(design.run_count)
    ]
    counts = np.array([[_draw_joint_counts(oracle, size) for size in run] for run in sizes])
    support_counts, learning_counts, test_counts = counts.transpose(1, 0, 2)

    @cache
    def get_log_cpt(child: int, parents: tuple[int, ...]) -> Floats:
        return _learn_log_cpt(support_counts, learning_counts, (*parents, child), arities, plan)

    for index, graph in enumerate(graphs):
        report_progress(index / len(graphs))
        log_q = np.sum([get_log_cpt(*family) for family in enumerate(graph)], axis=0)
        is_covered = np.isfinite(log_q) | (plan.distance != "tv")
        terms = rule.compute_excess(test_counts, log_q) + rule.sample_size * np.exp(log_q)
        outside_counts = test_counts.sum(axis=1, where=~is_covered)
        yield rule.is_accepted(terms.sum(axis=1, where=is_covered), outside_counts)


def _draw_joint_counts(oracle: SampleOracle, row_count: int) -> Floats:
    variables = pad_sets([range(len(oracle.arities))])
    batches = oracle.iter_batches(row_count)
    return np.asarray(sum(count_cells(batch, variables).counts for batch in batches))


def _learn_log_cpt(
    support_counts: Floats,
    learning_counts: Floats,
    family: Sequence[int],
    arities: Sequence[int],
    plan: Plan,
) -> Floats:
    """Return Algorithm 2's ln Q̃(x | π) for `family`, per run and cell; −∞ outside S̃."""
    scope = tuple(v for v in family if arities[v] > 1)
    joints = [
        Factor.from_cpt(range(len(arities)), arities, counts)
        for counts in (support_counts, learning_counts)
    ]
    tables = [joint.marginalize(scope).values.reshape(-1, arities[family[-1]]) for joint in joints]
    flags = is_frequent(tables[0], int(support_counts[0].sum()), plan.threshold)
    q = estimate_add_k(tables[1], plan.k)
    with np.errstate(divide="ignore"):
        log_q = np.log(q * flags if plan.distance == "tv" else shift_rows(q, flags))
    aligned = Factor.from_cpt(family, arities, log_q).align_axes(joints[0].scope)
    return np.broadcast_to(aligned, joints[0].values.shape).reshape(support_counts.shape)
