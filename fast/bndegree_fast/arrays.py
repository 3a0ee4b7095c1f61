"""Aliases of the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Words = NDArray[np.uint64]
type Bools = NDArray[np.bool_]
type Codes = NDArray[np.integer[Any]]
"""State indices from 0, in any integer type."""
type Sets = NDArray[np.int32]
"""One set of variable indices per row, padded at any position with `ABSENT`."""

ABSENT = -1
