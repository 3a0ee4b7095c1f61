"""A conformance kit, which tests any implementation of the paper against the exact reference."""

from bndegree.testing import strategies
from bndegree.testing.conformance import (
    FUNCTION_NAMES,
    ConformanceResult,
    check_implementation,
    write_test_vectors,
)

__all__ = [
    "FUNCTION_NAMES",
    "ConformanceResult",
    "check_implementation",
    "strategies",
    "write_test_vectors",
]
