"""Contingency tables as marginals of the joint table, at a cost independent of the row count.

Variables are kept or summed out in a fixed order, and sets that agree on the first ones share those
partial sums. All subsets of n bits then take 3ⁿ additions.
"""

from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import Floats, Ints, Sets
from bndegree_fast.runtime.compilation import inplace_kernel

MAX_JOINT_CELLS = 1 << 22
unsigned = np.uint64


@dataclass(frozen=True, eq=False)
class MarginalPlan:
    """Sets of variables as sorted bit masks, in which the first variable has the highest bit."""

    arities: Ints
    """The arities above 1. A constant variable changes no count, and has no bit."""
    masks: Ints
    order: Ints
    """The index of each mask's set in the input."""
    cell_counts: Floats
    costs: Floats
    """The additions for each mask, given the partial sums of the one before it."""

    @classmethod
    def from_sets(cls, arities: Ints, sets: Sets) -> MarginalPlan:
        """Plan `sets`. The product of `arities` must be at most `MAX_JOINT_CELLS`."""
        varies = arities > 1
        bits = np.append(
            varies << np.cumsum(varies[::-1])[::-1] >> 1, 0
        )  # `ABSENT` takes the last.
        masks, arities = np.bitwise_or.reduce(bits[sets], axis=1), arities[varies]
        masks = masks[order := np.argsort(masks, kind="stable")]
        changed_bits = np.append(1 << len(arities), masks[1:] ^ masks[:-1])
        sizes, costs = np.full(len(masks), arities.prod(dtype=float)), np.zeros(len(masks))
        for bit, arity in zip(range(len(arities))[::-1], arities, strict=True):
            is_summed = masks >> bit & 1 == 0
            costs += sizes * (is_summed & (changed_bits >> bit != 0))
            sizes /= np.where(is_summed, arity, 1)
        return cls(arities, masks, order, sizes, costs + sizes)

    def count_cells(self, joint_counts: Floats, part: slice, offsets: Ints) -> Floats:
        """Return the tables of ``masks[part]`` between their `offsets`.

        In these and in `joint_counts`, the first variable changes fastest.
        """
        workspace, counts = np.empty(2 * len(joint_counts)), np.empty(offsets[-1])
        workspace[: len(joint_counts)] = joint_counts
        levels = np.empty((len(self.arities) + 1, 3), dtype=np.int64)
        levels[0] = 0, len(joint_counts), 1
        _write_marginals(self.arities, self.masks[part], levels, workspace, offsets, counts)
        return counts


@inplace_kernel
def _write_marginals(
    arities: Ints, masks: Ints, levels: Ints, workspace: Floats, offsets: Ints, counts: Floats
) -> None:
    """Row v of `levels` has the start, size and kept cell count of the table before variable v."""
    for index in range(len(masks)):
        for variable in range(len(arities)):
            bit, arity = len(arities) - 1 - variable, arities[variable]
            if index and masks[index] >> bit == masks[index - 1] >> bit:
                continue
            start, size, stride = levels[variable, 0], levels[variable, 1], levels[variable, 2]
            if masks[index] >> bit & 1:
                stride *= arity
            else:
                source, start, size = unsigned(start), start + size, size // arity
                for target in range(unsigned(start), unsigned(start + size), unsigned(stride)):
                    for cell in range(unsigned(stride)):
                        workspace[target + cell] = workspace[source + cell]
                    for _ in range(1, arity):
                        source += unsigned(stride)
                        for cell in range(unsigned(stride)):
                            workspace[target + cell] += workspace[source + cell]
                    source += unsigned(stride)
            levels[variable + 1, 0], levels[variable + 1, 1] = start, size
            levels[variable + 1, 2] = stride
        for cell in range(unsigned(levels[-1, 1])):
            counts[unsigned(offsets[index]) + cell] = workspace[unsigned(levels[-1, 0]) + cell]
