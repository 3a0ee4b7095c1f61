"""Hill climbing and tabu search, which add, remove or reverse one arc per move."""

import numpy as np

from bndegree_fast.arrays import ABSENT, Bools, Floats, Ints, Sets, Words
from bndegree_fast.data.counting import estimate_counting_cost
from bndegree_fast.data.packed import PackedTable
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.runtime.compilation import inplace_kernel, subkernel
from bndegree_fast.runtime.threads import split_range
from bndegree_fast.scores.families import Score, score_families
from bndegree_fast.search.constraints import CodedConstraints

_STEP = "hill climbing"
_TABU_TENURE = 25
_MIN_NON_IMPROVING_MOVES = 100
_RELATIVE_TIE_TOLERANCE = 1e-11
_OPERATIONS_PER_MOVE = 1e5
_BATCH_FAMILIES = 1 << 18


def run_hill_climbing(
    table: PackedTable,
    constraints: CodedConstraints,
    score: Score,
    budget: Budget,
    use_tabu: bool = False,
) -> Graph:
    """Apply the best move until none improves the score; ties go to the lowest variable index.

    With `use_tabu`, continue past the local optimum, forbid moves on recently changed pairs, and
    return the best graph visited.
    """
    variable_count = table.variable_count
    state = _Neighborhood(table, constraints, score)
    best_parents = state.parents.copy()
    if not budget.try_spend(variable_count * state.rescoring_costs[1], _STEP):
        return constraints.required
    for batch in split_range(variable_count, max(1, _BATCH_FAMILIES // variable_count)):
        state.rescore_children(np.arange(batch.start, batch.stop))
    tolerance = _RELATIVE_TIE_TOLERANCE * (1 + np.abs(state.scores).sum())
    max_non_improving_moves = max(_MIN_NON_IMPROVING_MOVES, variable_count) if use_tabu else 0
    tenure = min(_TABU_TENURE, variable_count)
    tabu_until = np.zeros((variable_count, variable_count), dtype=np.int64)
    # `deficit` is the best score so far minus the current score.
    move_count, best_move_count, deficit = 0, 0, 0.0
    while True:
        gain, child, parent, is_reversal = _find_best_move(
            state.parents, state.find_ancestors(), state.gains, state.max_gains,
            tabu_until, move_count, deficit, tolerance,
        )  # fmt: skip
        is_stalled = move_count - best_move_count >= max_non_improving_moves
        if child < 0 or (gain <= deficit + tolerance and is_stalled):
            break
        rescoring_cost = (1 + is_reversal) * state.rescoring_costs[state.in_degrees[child] + 2]
        if not budget.try_spend(_OPERATIONS_PER_MOVE + rescoring_cost, _STEP):
            break
        state.toggle_arc(child, parent)
        if is_reversal:
            state.toggle_arc(parent, child)
        state.rescore_children(np.array([child, parent] if is_reversal else [child]))
        move_count, deficit = move_count + 1, deficit - gain
        if deficit < -tolerance:
            best_parents, best_move_count, deficit = state.parents.copy(), move_count, 0.0
        if use_tabu:
            tabu_until[child, parent] = tabu_until[parent, child] = move_count + tenure
    return tuple(tuple(sorted(set(row) - {ABSENT})) for row in best_parents.tolist())


class _Neighborhood:
    """The working state of one climb: a graph and the score gain of toggling each arc."""

    def __init__(self, table: PackedTable, constraints: CodedConstraints, score: Score) -> None:
        self._table, self._constraints, self._score = table, constraints, score
        variable_count, width = table.variable_count, constraints.max_in_degree + 1
        self.in_degrees = constraints.required_counts.copy()
        self.parents = np.full((variable_count, width), ABSENT, dtype=np.int32)
        for child, required in enumerate(constraints.required):
            self.parents[child, : len(required)] = required
        self.scores, self.max_gains = np.zeros(variable_count), np.zeros(variable_count)
        self.gains = np.empty((variable_count, variable_count))
        cell_counts = table.arities.mean() ** np.arange(width + 2).clip(max=30)
        costs = 1.5 * variable_count * estimate_counting_cost(table, cell_counts)
        self.rescoring_costs: list[float] = costs.tolist()

    def toggle_arc(self, child: int, parent: int) -> None:
        row = self.parents[child, : self.in_degrees[child]].tolist()
        row = [other for other in row if other != parent] if parent in row else [*row, parent]
        self.parents[child], self.in_degrees[child] = ABSENT, len(row)
        self.parents[child, : len(row)] = row

    def find_ancestors(self) -> Words:
        """Return the ancestors of each variable as a bitset."""
        variable_count = len(self.parents)
        ancestors = np.zeros((variable_count, -(-variable_count // 64)), np.uint64)
        _write_ancestor_bitsets(self.parents, np.zeros((3, variable_count), np.int64), ancestors)
        return ancestors

    def rescore_children(self, children: Ints) -> None:
        limits, is_optional = self._constraints.max_in_degrees, self._constraints.is_optional
        capacity = len(children) * len(limits) + 1
        moves = np.empty((2, capacity), np.int64)
        parents = np.empty((capacity, self.parents.shape[1]), np.int32)
        count = _list_neighbor_families(
            children, self.parents, self.in_degrees, limits, is_optional, moves, parents
        )
        family_children, toggled, parents = moves[0, :count], moves[1, :count], parents[:count]
        scores = score_families(self._table, family_children, parents, self._score)
        _update_gains(family_children, toggled, scores, self.scores, self.gains, self.max_gains)


@inplace_kernel
def _list_neighbor_families(
    children: Ints,
    parents: Sets,
    in_degrees: Ints,
    max_in_degrees: Ints,
    is_optional: Bools,
    moves: Ints,
    families: Sets,
) -> int:
    """List each child's current family, then its family after each feasible toggle of a parent.

    Writes the child and the toggled parent (−1 for the current family) of each into `moves`, and
    the parents into `families`. Returns their number.
    """
    count = 0
    for child in children:
        can_add = in_degrees[child] < max_in_degrees[child]
        for other in range(-1, len(parents)):
            is_parent = False
            for position in range(families.shape[1] - 1):
                parent = parents[child, position]
                families[count, position] = -1 if parent == other else parent
                is_parent |= parent == other
            families[count, -1] = -1 if is_parent else other
            moves[0, count], moves[1, count] = child, other
            if other < 0 or (is_optional[child, other] and (is_parent or can_add)):
                count += 1
    return count


@inplace_kernel
def _update_gains(
    children: Ints,
    toggled: Ints,
    new_scores: Floats,
    scores: Floats,
    gains: Floats,
    max_gains: Floats,
) -> None:
    for family, child in enumerate(children):
        if toggled[family] < 0:
            scores[child], max_gains[child] = new_scores[family], -np.inf
            for parent in range(len(gains)):
                gains[child, parent] = -np.inf
        else:
            gain = gains[child, toggled[family]] = new_scores[family] - scores[child]
            max_gains[child] = gain if gain > max_gains[child] else max_gains[child]


@inplace_kernel
def _write_ancestor_bitsets(parents: Sets, buffers: Ints, ancestors: Words) -> None:
    """Fill `ancestors`. It and `buffers` must be zero, and padding must come last in `parents`."""
    variable_count, width = parents.shape
    cursors, stack, is_finished = buffers[0], buffers[1], buffers[2]
    for start in range(variable_count):
        depth, stack[0] = 0, start
        while depth >= 0:
            child = stack[depth]
            parent = parents[child, cursors[child]] if cursors[child] < width else -1
            if parent < 0:
                is_finished[child], depth = True, depth - 1
            elif not is_finished[parent]:
                depth += 1
                stack[depth] = parent
            else:
                for word in range(ancestors.shape[1]):
                    ancestors[child, word] |= ancestors[parent, word]
                ancestors[child, parent >> 6] |= np.uint64(1) << np.uint64(parent & 63)
                cursors[child] += 1


@subkernel
def _is_ancestor(ancestors: Words, source: int, target: int) -> bool:
    return ancestors[target, source >> 6] >> np.uint64(source & 63) & np.uint64(1) != 0  # type: ignore[no-any-return]


@inplace_kernel
def _find_best_move(
    parents: Sets,
    ancestors: Words,
    gains: Floats,
    max_gains: Floats,
    tabu_until: Ints,
    move_count: int,
    deficit: float,
    tolerance: float,
) -> tuple[float, int, int, bool]:
    """Return the gain, child and parent of the best acyclic move, and whether it is a reversal.

    A tabu move is allowed if it yields a new best score (the aspiration criterion).
    """
    best = (-np.inf, -1, -1, False)
    for child in range(len(parents)):
        for parent in range(len(parents) if max_gains[child] > best[0] + tolerance else 0):
            gain = gains[child, parent]
            if gain <= best[0] + tolerance or _is_ancestor(ancestors, child, parent):
                continue
            if tabu_until[child, parent] <= move_count or gain > deficit + tolerance:
                best = (gain, child, parent, False)
    for child in range(len(parents)):
        for position in range(parents.shape[1]):
            parent = parents[child, position]
            if parent < 0:
                break
            gain = gains[child, parent] + gains[parent, child]
            if gain <= best[0] + tolerance:
                continue
            is_allowed = tabu_until[child, parent] <= move_count or gain > deficit + tolerance
            for other in parents[child]:
                is_allowed &= other < 0 or not _is_ancestor(ancestors, parent, other)
            if is_allowed:
                best = (gain, child, parent, True)
    return best
