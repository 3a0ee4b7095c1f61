"""The posterior predictive distribution, averaged over graphs and their parameters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import Codes, Floats, Ints, Sets
from bndegree_fast.data.counting import count_cells
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.learning.averaging import ExactPosterior, SampledPosterior, sample_posterior
from bndegree_fast.learning.canonical import LearningProblem
from bndegree_fast.learning.dag_sums import build_circuit, compute_dag_sum, compute_expectations
from bndegree_fast.networks.network import normalize_rows
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.progress import report_progress, report_stage
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.scores.families import Score
from bndegree_fast.search.candidates import Candidates

_BATCH_ENTRIES = 1 << 21
_MAX_CIRCUIT_COLUMNS = 128
_MIN_ROWS_FOR_CIRCUIT = 4
# Below this value, the absolute error of the circuit could exceed a relative error of 10⁻⁸.
_MIN_CIRCUIT_VALUE = 1e-7
# A longer task runs on the main thread, where Ctrl-C can interrupt it.
_MAX_THREADED_OPERATIONS = 5e8


@dataclass(frozen=True, eq=False)
class PosteriorPredictive:
    """Predictive queries on rows in input order. Each returns values and whether they are exact.

    An exact query that would exceed `operation_limit` uses graphs sampled with `seed` instead.
    """

    problem: LearningProblem
    score: Score
    posterior: ExactPosterior | SampledPosterior
    seed: int
    operation_limit: float

    def compute_log_probabilities(self, rows: Codes) -> tuple[Floats, bool]:
        """Return ln P(row | data) for each of `rows` separately."""
        canonical_rows = self.problem.order.permute_rows(rows)
        distinct_rows, indices = np.unique(canonical_rows, axis=0, return_inverse=True)
        table, posterior = self.problem.table, self.posterior
        with report_stage("predicting"):
            if isinstance(posterior, ExactPosterior):
                budget = Budget(self.operation_limit)
                values = compute_exact_predictive(
                    table, posterior, self.score, distinct_rows, budget
                )
                if values is not None:
                    return values[indices.ravel()], True
                posterior = self._sampled_posterior
            values = estimate_predictive(table, posterior, self.score, distinct_rows)
        return values[indices.ravel()], False

    def compute_conditionals(self, rows: Codes, target: int) -> tuple[Floats, bool]:
        """Return the distribution of `target` given each of `rows`, which lack that column."""
        state_count = int(self.problem.table.arities[self.problem.order.positions[target]])
        target_codes = np.tile(np.arange(state_count), len(rows))
        repeated_rows = rows.astype(np.int64).repeat(state_count, axis=0)
        completed_rows = np.insert(repeated_rows, target, target_codes, axis=1)
        values, is_exact = self.compute_log_probabilities(completed_rows)
        log_joint = values.reshape(-1, state_count)
        return normalize_rows(np.exp(log_joint - log_joint.max(axis=1, keepdims=True))), is_exact

    @cached_property
    def _sampled_posterior(self) -> SampledPosterior:
        table, constraints = self.problem.table, self.problem.constraints
        budget = Budget(self.operation_limit)
        return sample_posterior(table, constraints, self.score, self.seed, budget)


def compute_exact_predictive(
    table: PackedTable, posterior: ExactPosterior, score: Score, rows: Codes, budget: Budget
) -> Floats | None:
    """Return ln P(row | `table`) for each of `rows`, or None if that exceeds `budget`.

    Rows are evaluated in batches on the circuit of the posterior. For a row so improbable that
    graphs outside the circuit could matter, the sum over all DAGs is repeated with that row added.
    """
    candidates, cpts = posterior.candidates, _fit_family_cpts(table, posterior.candidates, score)

    def evaluate_batch(batch: slice) -> Floats:
        log_factors = cpts.lookup_log_probabilities(rows[batch])
        maxima = np.maximum.reduceat(log_factors, candidates.offsets[:-1])
        expectations = compute_expectations(
            circuit, np.exp(log_factors - maxima[candidates.children])
        )
        expectations[expectations < _MIN_CIRCUIT_VALUE] = np.nan
        log_values: Floats = np.log(expectations) + maxima.sum(axis=0)
        return log_values

    def sum_over_dags(row: Codes) -> float:
        scores = candidates.scores + cpts.lookup_log_probabilities(row[None])[:, 0]
        updated = Candidates(candidates.children, candidates.parents, scores)
        return compute_dag_sum(updated).log_total - posterior.log_total

    values = np.full(len(rows), np.nan)
    if len(rows) >= _MIN_ROWS_FOR_CIRCUIT:
        circuit = build_circuit(compute_dag_sum(candidates))
        if not budget.try_spend(len(rows) * circuit.evaluation_cost, "exact prediction"):
            return None
        batch_size = min(_MAX_CIRCUIT_COLUMNS, 1 + 4 * _BATCH_ENTRIES // circuit.column_size)
        batches, batch_cost = (
            split_range(len(rows), batch_size),
            batch_size * circuit.evaluation_cost,
        )
        values = np.concatenate(_map_tasks(evaluate_batch, batches, batch_cost))
    remaining = np.flatnonzero(np.isnan(values))
    if not budget.try_spend(len(remaining) * posterior.sum_cost, "exact prediction"):
        return None
    values[remaining] = _map_tasks(sum_over_dags, list(rows[remaining]), posterior.sum_cost)
    return values


def estimate_predictive(
    table: PackedTable, posterior: SampledPosterior, score: Score, rows: Codes
) -> Floats:
    """Estimate ln P(row | `table`) for each of `rows` by averaging over the sampled DAGs."""
    selections, counts = np.unique(posterior.samples, axis=0, return_counts=True)
    families, indices = np.unique(selections, return_inverse=True)
    cpts = _fit_family_cpts(table, posterior.candidates[families.astype(np.int64)], score)

    def average_batch(batch: slice) -> Floats:
        log_factors = cpts.lookup_log_probabilities(rows[batch])
        log_joint = sum(log_factors[column] for column in indices.reshape(selections.shape).T)
        maxima = np.max(log_joint, axis=0)
        log_sums: Floats = maxima + np.log(counts @ np.exp(log_joint - maxima))
        return log_sums - math.log(counts.sum())

    batch_size = 1 + _BATCH_ENTRIES // (len(selections) + len(families))
    return np.concatenate(map_chunks(average_batch, split_range(len(rows), batch_size)))


def _map_tasks[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], task_cost: float
) -> list[Result]:
    if task_cost <= _MAX_THREADED_OPERATIONS:
        return map_chunks(function, tasks)
    results = []
    for task in tasks:
        results.append(function(task))
        report_progress(len(results) / len(tasks))
    return results


@dataclass(frozen=True, eq=False)
class _FamilyCpts:
    """The concatenated CPTs of candidate families, in the layout of `count_cells`."""

    sets: Sets
    arities: Ints
    """With a final 1 for the padding of `sets`."""
    log_entries: Floats
    offsets: Ints

    def lookup_log_probabilities(self, rows: Codes) -> Floats:
        """Return ln P(child | parents), indexed by family and row."""
        columns = np.pad(rows.T.astype(np.int64), ((0, 1), (0, 0)))
        cells: Ints = np.zeros((len(self.sets), len(rows)), dtype=np.int64)
        for variables in self.sets.T:
            cells = cells * self.arities[variables, None] + columns[variables]
        log_probabilities: Floats = self.log_entries[self.offsets[:-1, None] + cells]
        return log_probabilities


def _fit_family_cpts(table: PackedTable, families: Candidates, score: Score) -> _FamilyCpts:
    """Return the posterior mean CPTs. BIC defines no parameter prior, and uses that of K2."""
    sets = np.column_stack([families.parents, families.children.astype(np.int32)])
    counts, offsets = count_cells(table, sets)
    cell_counts, child_arities = np.diff(offsets), table.arities[families.children]
    priors = score.compute_cell_priors(cell_counts.astype(np.float64))
    counts += np.where(priors > 0, priors, 1).repeat(cell_counts)
    row_lengths = child_arities.repeat(cell_counts // child_arities)
    row_sums = np.add.reduceat(counts, row_lengths.cumsum() - row_lengths)
    log_entries = np.log(counts / row_sums.repeat(row_lengths))
    return _FamilyCpts(sets, np.append(table.arities, 1), log_entries, offsets)
