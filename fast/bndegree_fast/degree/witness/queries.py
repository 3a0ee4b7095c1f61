"""Conditional-independence queries: is `child` independent of `others` given `parents`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints, Sets
from bndegree_fast.data.counting import SetTerms, bound_rounding_error, compute_set_terms
from bndegree_fast.data.packed import PackedTable, concatenate_columns
from bndegree_fast.degree.state_space import StateSpace
from bndegree_fast.stats.tails import compute_log_tail_bound

_MAX_KEY_BITS = 62


class CIQuery(NamedTuple):
    """One query. `others` and `parents` may overlap."""

    child: int
    others: tuple[int, ...]
    parents: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class CIQueries:
    """Queries as parallel arrays."""

    children: Ints
    others: Sets
    parents: Sets

    def __len__(self) -> int:
        return len(self.children)

    def __getitem__(self, indices: slice | Ints | Bools) -> CIQueries:
        return CIQueries(self.children[indices], self.others[indices], self.parents[indices])

    def get_query(self, index: int) -> CIQuery:
        """Return the query at `index`, with sorted variables and without padding."""
        others, parents = (
            tuple(sorted(set(sets[index].tolist()) - {ABSENT}))
            for sets in (self.others, self.parents)
        )
        return CIQuery(int(self.children[index]), others, parents)


class QueryStatistics(NamedTuple):
    """For each query: G/2 rounded down, and the numbers of contexts and strata that occur.

    A stratum is a configuration of the parents, and a context one of the parents and the others.
    """

    log_ratios: Floats
    context_counts: Ints
    stratum_counts: Ints


def compute_log_likelihood_ratios(table: PackedTable, queries: CIQueries) -> QueryStatistics:
    """Compute the increase in each child's maximum log-likelihood from adding the others."""
    children, parents = queries.children.astype(np.int32)[:, None], queries.parents
    is_duplicate = (parents[:, :, None] == queries.others[:, None, :]).any(axis=2)
    contexts = np.hstack([queries.others, np.where(is_duplicate, ABSENT, parents)])
    joint, context, family, stratum = (
        _compute_distinct_terms(table, np.hstack(columns))
        for columns in ([children, contexts], [contexts], [children, parents], [parents])
    )
    log_ratios = (joint.terms - context.terms) - (family.terms - stratum.terms)
    log_ratios -= 4 * bound_rounding_error(table.total_weight, joint.occupied_counts)
    return QueryStatistics(log_ratios, context.occupied_counts, stratum.occupied_counts)


def compute_closed_form_log_p(
    table: PackedTable, queries: CIQueries, states: StateSpace
) -> tuple[Floats, QueryStatistics]:
    """Return ln p and the statistics of each query. See `witness-closed-form`.

    `states` must come from other rows. A child's unknown states are merged into a known one, which
    preserves independence and keeps the degrees of freedom independent of the child's column.
    """
    children = queries.children
    if (states.arities[children] < table.arities[children]).any():
        merged = states.merge_unknown_states(table.select_columns(range(len(states.masks))))
        queries = CIQueries(children + table.variable_count, queries.others, queries.parents)
        table = concatenate_columns(table, merged)
    statistics = compute_log_likelihood_ratios(table, queries)
    degrees_of_freedom = statistics.context_counts * (states.arities[children] - 1)
    return compute_log_tail_bound(statistics.log_ratios, degrees_of_freedom), statistics


def _compute_distinct_terms(table: PackedTable, sets: Sets) -> SetTerms:
    """Return `compute_set_terms`, and count only once a set that several queries share."""
    base = table.variable_count + 1
    if not sets.size or sets.shape[1] * base.bit_length() > _MAX_KEY_BITS:
        return compute_set_terms(table, sets)
    sets = np.sort(sets)
    keys = sets @ base ** np.arange(sets.shape[1])[::-1]
    _, first_indices, inverse = np.unique(keys, return_index=True, return_inverse=True)
    terms, occupied_counts = compute_set_terms(table, sets[first_indices])
    return SetTerms(terms[inverse], occupied_counts[inverse])
