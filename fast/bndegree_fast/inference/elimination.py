"""Bucket elimination in the log domain, where the product of factors is their sum."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from bndegree_fast.arrays import Floats
from bndegree_fast.inference.factors import Factor, log_sum_exp
from bndegree_fast.inference.ordering import TooWideError, compute_elimination_order

MAX_ENUMERATED_CELLS = 1 << 24
_BLOCK_CELL_COUNT = 1 << 15

type Reduction = Callable[[Floats], Floats]
"""Sums out axis 1 of an array of shape (channel_count, state_count, context_count)."""


class Elimination:
    """The sum over all cells of a product of factors, with incremental updates.

    After `set_factor`, `compute_total` recomputes only the buckets that the factor affects. An
    instance is working state, local to one computation.
    """

    def __init__(self, order: Sequence[int], reduction: Reduction = log_sum_exp) -> None:
        self.order = order
        self._indices = {variable: index for index, variable in enumerate(order)}
        self._reduction = reduction
        # Bucket i holds the factors whose first variable is order[i]. The last holds constants.
        self._buckets: dict[int, dict[Hashable, Factor]] = defaultdict(dict)
        self._bucket_indices: dict[Hashable, int] = {}
        self._stale_buckets: list[int] = []

    @classmethod
    def from_factors(
        cls, factors: Sequence[Factor], arities: Sequence[int], reduction: Reduction = log_sum_exp
    ) -> Elimination:
        """Choose an elimination order for `factors`, and add each with its index as the key."""
        order = compute_elimination_order((factor.scope for factor in factors), arities)
        elimination = cls(order, reduction)
        for key, factor in enumerate(factors):
            elimination.set_factor(key, factor)
        return elimination

    def find_bucket(self, scope: Sequence[int]) -> int:
        """Return the index of the first bucket whose clique contains `scope`."""
        return min((self._indices[v] for v in scope), default=len(self.order))

    def set_factor(self, key: Hashable, factor: Factor) -> None:
        """Add `factor`, or replace the one stored under `key`, whose scope it must contain."""
        if key in self._bucket_indices:
            del self._buckets[self._bucket_indices[key]][key]
            heapq.heappush(self._stale_buckets, self._bucket_indices[key])
        self._bucket_indices[key] = index = self.find_bucket(factor.scope)
        self._buckets[index][key] = factor
        heapq.heappush(self._stale_buckets, index)

    def compute_total(self) -> Floats:
        """Return the sum over all cells, with one value per channel."""
        previous_index = -1
        while self._stale_buckets:
            index = heapq.heappop(self._stale_buckets)
            if previous_index < index < len(self.order):
                previous_index = index
                scope, values = self.multiply_bucket(index)
                message = self._reduction(values.reshape(*values.shape[:2], -1))
                message = message.reshape(-1, *values.shape[2:])
                self.set_factor(("message", index), Factor(scope[1:], message))
        constants = self._buckets[len(self.order)].values()
        total: Floats = np.sum([factor.values for factor in constants], axis=0)
        return total

    def multiply_bucket(self, index: int) -> Factor:
        """Return the product of bucket `index`, with the bucket's variable first in its scope."""
        factors = sorted(self._buckets[index].values(), key=lambda factor: factor.values.size)
        variables = {v for factor in factors for v in factor.scope}
        scope = sorted(variables, key=self._indices.__getitem__)
        values = factors[0].align_axes(scope)
        for factor in factors[1:]:
            values = np.add(values, factor.align_axes(scope), order="C")
        return Factor(tuple(scope), values)


def iter_cell_blocks(factors: Sequence[Factor], arities: Sequence[int]) -> Iterator[Floats]:
    """Yield the product of `factors` at every cell, in lexicographic order.

    Each block has shape (channel_count, cell_count).
    """
    if math.prod(arities) > MAX_ENUMERATED_CELLS:
        raise TooWideError(
            f"enumerating the cells of {len(arities):,} variables exceeds the limit of "
            f"{MAX_ENUMERATED_CELLS:,} cells; `divergence` and `support_mass` do not enumerate"
        )
    variables = [v for v, arity in enumerate(arities) if arity > 1]
    sizes = [arities[v] for v in variables]
    outer_count = sum(math.prod(sizes[i:]) > _BLOCK_CELL_COUNT for i in range(len(sizes) - 1))
    # A factor is multiplied in once its outer variables are fixed, so blocks share that work.
    depths = {variable: depth for depth, variable in enumerate(variables[:outer_count], start=1)}
    levels: list[list[Factor]] = [[] for _ in range(outer_count + 1)]
    for factor in sorted(factors, key=lambda factor: -min(factor.scope, default=len(arities))):
        levels[max((depths.get(v, 0) for v in factor.scope), default=0)].append(factor)

    def iter_blocks(product: Floats, states: dict[int, int]) -> Iterator[Floats]:
        for factor in levels[len(states)]:
            values = factor.condition(states).align_axes(variables[outer_count:])
            product = np.add(product, values, order="C")
        if len(states) == outer_count:
            block = np.broadcast_to(product, (len(product), *sizes[outer_count:]))
            yield block.reshape(len(product), -1)
            return
        for state in range(sizes[len(states)]):
            yield from iter_blocks(product, states | {variables[len(states)]: state})

    return iter_blocks(np.zeros(1), {})
