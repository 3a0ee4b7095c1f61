"""Posterior distributions of one variable given partial evidence, by variable elimination.

Evidence is an array of shape (variable_count, row_count), with `ABSENT` for an unobserved value.
The rows are the channels of the factors, so that one elimination answers many queries.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Codes, Floats
from bndegree_fast.inference.elimination import Elimination
from bndegree_fast.inference.factors import Factor, build_log_factors, log_sum_exp
from bndegree_fast.inference.ordering import TooWideError, compute_sweep_cliques
from bndegree_fast.networks.graphs import list_children
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import split_range

_CHUNK_CELL_COUNT = 1 << 22
_BATCH_CELL_COUNT = 1 << 20
# Setting up the elimination of one factor takes as long as computing this many clique cells.
_CELLS_PER_FACTOR_SETUP = 10_000


@dataclass(frozen=True, eq=False)
class _Subproblem:
    """For each row, the sum over its hidden variables of the product of its requisite CPTs.

    `evidence`, `is_requisite` and `is_hidden` have shape (variable_count, row_count).
    """

    factors: Sequence[Factor]
    arities: Sequence[int]
    evidence: Codes
    is_requisite: Bools
    is_hidden: Bools

    def select_rows(self, rows: Codes) -> _Subproblem:
        masks = self.is_requisite[:, rows], self.is_hidden[:, rows]
        return _Subproblem(self.factors, self.arities, self.evidence[:, rows], *masks)

    @cached_property
    def families(self) -> list[int]:
        """The variables whose CPT is requisite in some row."""
        variables: list[int] = np.flatnonzero(self.is_requisite.any(axis=1)).tolist()
        return variables

    @cached_property
    def hidden_variables(self) -> set[int]:
        return set(np.flatnonzero(self.is_hidden.any(axis=1)).tolist())

    @cached_property
    def cliques(self) -> list[list[int]]:
        scopes = (
            [v for v in self.factors[child].scope if v in self.hidden_variables]
            for child in self.families
        )
        return compute_sweep_cliques(scopes, self.arities)

    @cached_property
    def cell_count(self) -> int:
        """The number of values that the elimination computes per channel."""
        clique_sizes = (math.prod(self.arities[v] for v in clique) for clique in self.cliques)
        return len(self.families) + sum(clique_sizes)

    def compute_log_sums(self, rows: Codes, overrides: dict[int, Codes]) -> Floats:
        """Evaluate `rows`, with the variables in `overrides` set to the given states."""
        elimination = Elimination([clique[0] for clique in self.cliques])
        elimination.set_factor("zero", Factor((), np.zeros(len(rows))))
        for child in self.families:
            factor = self.factors[child]
            hidden = tuple(v for v in factor.scope if v in self.hidden_variables)
            observed = [v for v in factor.scope if v not in self.hidden_variables]
            states = (overrides[v] if v in overrides else self.evidence[v, rows] for v in observed)
            values = factor.align_axes([*observed, *hidden])[np.zeros_like(rows), *states]
            values[~self.is_requisite[child, rows]] = 0
            elimination.set_factor(child, Factor(hidden, values))
        # A variable that is hidden in one row may be observed in another.
        for variable, *_ in self.cliques:
            observed_states = self.evidence[variable, rows][:, None]
            if (observed_states != ABSENT).any():
                is_allowed = observed_states == np.arange(self.arities[variable])
                indicator = np.where(is_allowed | (observed_states == ABSENT), 0.0, -np.inf)
                elimination.set_factor(("evidence", variable), Factor((variable,), indicator))
        return elimination.compute_total()


def compute_posteriors(network: CodedNetwork, target: int, evidence: Codes) -> Floats:
    """Return P(`target` | row) for each row of `evidence`, with shape (row_count, arity).

    Evidence on `target` itself is ignored, and so is evidence that is d-separated from it. A row
    is NaN if its remaining evidence has probability 0.
    """
    factors, arities = build_log_factors(network), network.arities.tolist()
    row_count = evidence.shape[1]
    log_joints = np.empty((row_count, arities[target]))
    for rows in split_range(row_count, max(_CHUNK_CELL_COUNT // len(arities), 1)):
        chunk = evidence[:, rows].copy()
        chunk[target] = 0
        masks = _find_requisite_variables(network, target, chunk != ABSENT)
        for group_rows, subproblem in _group_rows(
            _Subproblem(factors, arities, chunk, *masks), target
        ):
            log_joints[rows.start + group_rows] = _compute_log_joints(subproblem, target)
        report_progress(rows.stop / row_count)
    with np.errstate(invalid="ignore"):
        posteriors: Floats = np.exp(log_joints - log_sum_exp(log_joints)[:, None])
    return posteriors


def compute_log_evidence(network: CodedNetwork, evidence: Codes) -> float:
    """Return ln P(observed values) for `evidence` that has one row."""
    is_observed = evidence != ABSENT
    is_ancestral = _find_ancestral_variables(network, is_observed)
    factors, arities = build_log_factors(network), network.arities.tolist()
    subproblem = _Subproblem(factors, arities, evidence, is_ancestral, is_ancestral & ~is_observed)
    return float(subproblem.compute_log_sums(np.arange(1), {})[0])


def _find_ancestral_variables(network: CodedNetwork, is_observed: Bools) -> Bools:
    """Return the mask of the variables that are observed or have an observed descendant."""
    is_ancestral = is_observed.copy()
    for child in reversed(network.order):
        is_ancestral[list(network.graph[child])] |= is_ancestral[child]
    return is_ancestral


def _find_requisite_variables(
    network: CodedNetwork, target: int, is_observed: Bools
) -> tuple[Bools, Bools]:
    """Return the masks of the CPTs that the posterior depends on, and of their hidden variables.

    These CPTs are ancestral, and connected to `target` through unobserved variables.
    """
    is_ancestral = _find_ancestral_variables(network, is_observed)
    children = list_children(network.graph)
    is_requisite, is_reached = np.zeros_like(is_observed), np.zeros_like(is_observed)
    is_reached[target] = True
    queue = {target: None}
    while queue:
        del queue[variable := next(iter(queue))]
        for child in (variable, *children[variable]):
            is_requisite[child] |= is_reached[variable] & is_ancestral[child]
            for member in (child, *network.graph[child]):
                is_new = is_requisite[child] & ~is_observed[member] & ~is_reached[member]
                if is_new.any():
                    is_reached[member] |= is_new
                    queue[member] = None
    return is_requisite, is_reached & ~is_observed


def _group_rows(subproblem: _Subproblem, target: int) -> list[tuple[Codes, _Subproblem]]:
    """Split the rows by their masks, unless one elimination over their union costs less."""
    families, row_count = subproblem.families, subproblem.evidence.shape[1]
    single_group: list[tuple[Codes, _Subproblem]] = [(np.arange(row_count), subproblem)]
    masks = np.concatenate([subproblem.is_requisite[families], subproblem.is_hidden[families]])
    if (masks == masks[:, :1]).all():
        return single_group
    representatives, group_indices = _find_distinct_columns(np.packbits(masks, axis=0))
    setup_cost = _CELLS_PER_FACTOR_SETUP * int(subproblem.is_requisite[:, representatives].sum())
    try:
        if row_count * subproblem.arities[target] * subproblem.cell_count <= setup_cost:
            return single_group
    except TooWideError:
        pass  # The individual groups may be narrow enough.
    order = np.argsort(group_indices)
    groups = np.split(order, np.cumsum(np.bincount(group_indices))[:-1])
    return [(rows, subproblem.select_rows(rows)) for rows in groups]


def _compute_log_joints(subproblem: _Subproblem, target: int) -> Floats:
    """Return the logarithm of the unnormalized posterior of `target` for each row."""
    row_count, arity = subproblem.evidence.shape[1], subproblem.arities[target]
    rows: Codes = np.arange(row_count)
    inverse = rows
    if subproblem.hidden_variables:
        variables = {v for child in subproblem.families for v in subproblem.factors[child].scope}
        is_requisite = subproblem.is_requisite[subproblem.families]
        keys: Codes = np.concatenate([subproblem.evidence[sorted(variables)], is_requisite])
        rows, inverse = _find_distinct_columns(keys)
    log_joints = np.empty(len(rows) * arity)
    for batch in split_range(len(log_joints), max(_BATCH_CELL_COUNT // subproblem.cell_count, 1)):
        row_indices, states = np.divmod(np.arange(batch.start, batch.stop), arity)
        log_joints[batch] = subproblem.compute_log_sums(rows[row_indices], {target: states})
    return log_joints.reshape(-1, arity)[inverse]


def _find_distinct_columns(matrix: Codes) -> tuple[Codes, Codes]:
    """Return the index of one column per distinct value, and the group index of each column."""
    keys = np.ascontiguousarray(matrix.T).view(f"V{matrix.itemsize * len(matrix)}").ravel()
    _, representatives, group_indices = np.unique(keys, return_index=True, return_inverse=True)
    return representatives, group_indices
