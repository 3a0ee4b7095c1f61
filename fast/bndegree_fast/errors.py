"""Exceptions for errors that the caller can correct."""


class InputError(ValueError):
    """An argument or a file is invalid. The message names the value and the constraint."""


class TooLargeError(InputError):
    """An input exceeds a size limit. The message gives the required size and an alternative."""
