"""The public exception types."""

from bndegree_fast.errors import InputError, TooLargeError

__all__ = ["InputError", "TooLargeError"]
