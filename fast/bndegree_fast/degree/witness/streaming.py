"""The test of a witness against more parent sets than fit in memory.

If a member is independent of the others given some parents, so is any binary function g of it of
any binary function f of them. The training sample chooses g and f. The closed form tests this 2 × 2
summary on growing prefixes of the rows, which eliminates most parent sets after a few hundred. Only
the rest get the full query.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from scipy.special import xlogy

from bndegree_fast.arrays import Bools, Codes, Floats, Ints, Sets, Words
from bndegree_fast.data.combinations import enumerate_sets
from bndegree_fast.data.counting import bound_rounding_error
from bndegree_fast.data.packed import WORD_BITS, PackedTable
from bndegree_fast.degree.alpha import adjust_full_query_p_value, adjust_summary_p_value
from bndegree_fast.degree.evidence import NoEvidence, NotRun, Outcome, Thresholds, WitnessEvidence
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.degree.witness.refinement import Refiner
from bndegree_fast.degree.witness.sets import OVER_BUDGET, STEP, Witness, bound_queries, is_futile
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.stats.tails import compute_tail_quantile

MAX_ROW_COUNT = 1 << 16

_FIRST_STAGE_WORDS = 4
_MAX_STRATUM_COUNT = 256
_MAX_PREFIX_COUNT = 20_000_000
_MIN_QUERY_OPERATIONS = 100
_BATCH_QUERY_COUNT = 1 << 20
_CHUNK_QUERY_COUNT = 1 << 16
_LOG_TARGET_FACTOR = -14.0


@dataclass(frozen=True, eq=False)
class SummaryScreen:
    """Tests of 2 × 2 summaries on `table`, whose rows are unweighted and in random order.

    A query is eliminated if its adjusted ln p is at most `log_target`.
    """

    table: PackedTable
    degree: int
    log_target: float

    @cached_property
    def stage_words(self) -> Ints:
        """The number of words of rows that each stage reads."""
        word_count = self.table.planes.shape[1]
        doubled = _FIRST_STAGE_WORDS << np.arange(MAX_ROW_COUNT.bit_length())
        return np.append(doubled[doubled < word_count], word_count)

    @cached_property
    def critical_values(self) -> Floats:
        """The significant log-likelihood ratio for each number of contexts, rounded up."""
        stratum_count = math.prod(sorted(self.table.arities.tolist())[::-1][: self.degree])
        context_counts = range(2 * min(stratum_count, _MAX_STRATUM_COUNT) + 1)
        delta = math.exp(self.log_target - adjust_summary_p_value(0, len(self.stage_words)))
        quantiles = np.array([compute_tail_quantile(max(j, 1), delta) for j in context_counts])
        margin: float = 4 * bound_rounding_error(self.table.total_weight, 2 * len(quantiles))
        critical_values: Floats = quantiles + margin
        return critical_values

    @cached_property
    def state_masks(self) -> list[Words]:
        """For each variable, the rows of each state; a placeholder if it has too many states."""
        return [
            _pack_rows(self.table.unpack_column(variable) == np.arange(arity)[:, None])
            if arity <= _MAX_STRATUM_COUNT
            else np.zeros_like(self.table.planes[:1])
            for variable, arity in enumerate(self.table.arities)
        ]

    def iter_remaining_sets(
        self, summary: Ints, fixed: Sequence[int], pool: Ints, first_row_count: float
    ) -> Iterator[tuple[Sets, float]]:
        """Yield the parent sets that are not eliminated, and the operations spent, in batches.

        The sets consist of `fixed` and at least one variable of `pool`. `summary` is 2·f + g for
        each row. Stages below `first_row_count` rows are skipped.
        """
        from bndegree_fast.degree.witness.streaming_kernels import screen_parent_sets

        arities, fixed_set = self.table.arities, np.array(fixed, dtype=np.int32)
        fixed_stratum_count = arities[fixed_set].prod(dtype=float)
        cell_masks = _pack_rows(summary == np.arange(4)[:, None])
        for variable in fixed if fixed_stratum_count <= _MAX_STRATUM_COUNT else ():
            cell_masks = np.concatenate([cell_masks & rows for rows in self.state_masks[variable]])
        state_masks = np.concatenate([self.state_masks[variable] for variable in pool])
        offsets = np.cumsum([0, *(len(self.state_masks[variable]) for variable in pool)])
        first_stage = np.searchsorted(self.stage_words[:-1], first_row_count / WORD_BITS)
        row_counts = np.arange(self.table.stored_row_count + 1)
        arguments = self.stage_words[first_stage:], xlogy(row_counts, row_counts)
        critical_values = self.critical_values

        def screen_chunk(prefixes: Sets) -> tuple[Sets, int]:
            is_set = np.arange(len(pool)) < prefixes.min(axis=1, initial=len(pool))[:, None]
            stratum_counts = fixed_stratum_count * arities[pool[prefixes]].prod(axis=1, dtype=float)
            is_too_large = np.outer(stratum_counts, arities[pool]) > _MAX_STRATUM_COUNT
            is_pending = is_set & ~is_too_large
            operation_count = screen_parent_sets(
                cell_masks, state_masks, offsets, prefixes, *arguments, critical_values, is_pending
            )
            indices, last = np.nonzero(is_pending | is_set & is_too_large)
            columns = np.tile(fixed_set, (len(last), 1)), pool[prefixes[indices]], pool[last]
            return np.column_stack(columns).astype(np.int32), operation_count

        all_prefixes = enumerate_sets(len(pool), self.degree - len(fixed) - 1)
        for batch in split_range(len(all_prefixes), max(_BATCH_QUERY_COUNT // len(pool), 1)):
            prefixes = all_prefixes[batch]
            chunks = split_range(len(prefixes), max(_CHUNK_QUERY_COUNT // len(pool), 1))
            sets, costs = zip(*map_chunks(screen_chunk, [prefixes[c] for c in chunks]), strict=True)
            yield np.concatenate(sets), sum(costs)


def estimate_min_streaming_cost(variable_count: int, witness_size: int, degree: int) -> float:
    """Return the operations if every parent set is eliminated at once; infinite beyond memory."""
    if degree == 0 or math.comb(variable_count, degree - 1) > _MAX_PREFIX_COUNT:
        return math.inf
    return float(witness_size * math.comb(variable_count - 1, degree) * _MIN_QUERY_OPERATIONS)


def evaluate_wide_witness(
    tables: tuple[PackedTable, PackedTable],
    witness: Witness,
    degree: int,
    states: StateSpace,
    thresholds: Thresholds,
    refiner: Refiner,
    budget: Budget,
) -> Outcome:
    """Bound the largest p-value of the queries of `witness`, within `budget`.

    `tables` are the training and the test sample, with the same codes and without weights. The
    test sample is in random order and has at most `MAX_ROW_COUNT` rows.
    """
    train_table, table = tables
    query_thresholds = thresholds.subtract_adjustment(adjust_full_query_p_value(0))
    if witness.candidate_separators:
        extended, queries = witness.build_queries(table, degree, witness.candidate_separators)
        if is_futile(extended, queries, states, query_thresholds, refiner):
            return NoEvidence()
    log_p = thresholds.log_alpha + _LOG_TARGET_FACTOR
    screen = SummaryScreen(table, degree, log_p)
    closest = witness.variables[0], witness.candidate_separators
    for child, parent_sets, cost in _iter_remaining_queries(screen, train_table, witness):
        cost += len(parent_sets) * witness.estimate_query_cost(
            states.arities, degree, table.stored_row_count
        )
        if not budget.try_spend(cost, STEP):
            return NotRun(OVER_BUDGET)
        if not len(parent_sets):
            continue
        extended, queries = witness.build_member_queries(table, child, parent_sets)
        query_log_p, query = bound_queries(extended, queries, states, query_thresholds, refiner)
        if (query_log_p := adjust_full_query_p_value(query_log_p)) > log_p:
            log_p, closest = query_log_p, (child, query.parents)
        if log_p > thresholds.log_futility_threshold:
            return NoEvidence()
    row_count = table.stored_row_count
    return WitnessEvidence(log_p, witness.variables, witness.uses_parity, *closest, row_count)


def _iter_remaining_queries(
    screen: SummaryScreen, train_table: PackedTable, witness: Witness
) -> Iterator[tuple[int, Sets, float]]:
    """Yield a member, its parent sets that the screen does not eliminate, and the operations."""
    variables, train_count = np.arange(train_table.variable_count), train_table.stored_row_count
    columns = {
        member: np.concatenate(
            [table.unpack_column(member) for table in (train_table, screen.table)]
        )
        for member in witness.variables
    }
    # Each choice of members among the parents has its own summary. Those with the most members
    # come first, because they are the most likely to end the test.
    max_fixed_count = 0 if witness.uses_parity else screen.degree
    for fixed_count, child in product(range(max_fixed_count, -1, -1), witness.variables):
        others = [member for member in witness.variables if member != child]
        subsets = list(combinations(others, fixed_count))
        if fixed_count == screen.degree:
            yield child, np.array(subsets, dtype=np.int32), 0
            continue
        pool = np.setdiff1d(variables, [child] if witness.uses_parity else witness.variables)
        if len(pool) < screen.degree - fixed_count:
            continue
        target = columns[child] == np.bincount(columns[child][:train_count]).argmax()
        contexts = [columns[member] for member in others]
        if witness.uses_parity:
            contexts = [np.bitwise_xor.reduce(contexts)]
        predictions = _predict_target(target, contexts, train_count)
        for fixed in subsets:
            baseline = _predict_target(target, [columns[member] for member in fixed], train_count)
            summary = 2 * (predictions > baseline) + target
            # Half the squared correlation approximates the log-likelihood ratio per row.
            residuals, features = (target - baseline)[:train_count], summary[:train_count] >> 1
            covariance = np.mean(residuals * features)
            information = covariance**2 / (2 * residuals.var() * features.var() + 1e-12)
            first_row_count = screen.critical_values[-1] / 2 / max(information, 1e-9)
            batches = screen.iter_remaining_sets(
                summary[train_count:], fixed, pool, first_row_count
            )
            yield from ((child, parent_sets, cost) for parent_sets, cost in batches)


def _predict_target(target: Bools, columns: Sequence[Codes], train_count: int) -> Floats:
    """Estimate Pr[`target` | `columns`] for every row, from the first `train_count` rows."""
    labels = np.zeros(len(target), dtype=np.int64)
    for column in columns:
        labels = np.unique(labels * (int(column.max()) + 1) + column, return_inverse=True)[1]
    train_labels, train_target, size = labels[:train_count], target[:train_count], labels.max() + 1
    sums = np.bincount(train_labels, train_target, size) + train_target.mean()
    probabilities: Floats = (sums / (np.bincount(train_labels, minlength=size) + 1))[labels]
    return probabilities


def _pack_rows(is_marked: Bools) -> Words:
    padded = np.pad(is_marked, [(0, 0), (0, -is_marked.shape[1] % WORD_BITS)])
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)
