"""Validation of a command's output paths before it does any work."""

import os
import stat
import sys
from collections.abc import Hashable, Iterable
from pathlib import Path

from bndegree_fast.errors import InputError


def check_outputs(
    inputs: Iterable[str | Path | None],
    *outputs: Path | None,
    network: Path | None = None,
) -> None:
    """Raise `InputError` if an output is unwritable or is the same file as another path.

    Parameters
    ----------
    inputs : iterable of str, Path or None
        Every file that the command reads. "-" is standard input.
    *outputs : Path or None
        Files that the command writes, other than `network`.
    network : Path, optional
        A network file that the command writes; its suffix must name a format.
    """
    output_paths = [path for path in (network, *outputs) if path]
    if not output_paths:
        return
    from bndegree.io.writing import check_writable

    if network:
        from bndegree.io.networks import get_renderer

        get_renderer(network)
    roles = {_identify_input(path): f"the input {path}" for path in inputs if path}
    roles.setdefault(_identify_stream(sys.stdout), "standard output")
    for path in output_paths:
        check_writable(path)
        identity = _identify_file(path)
        if identity is not None and identity in roles:
            raise InputError(
                f"cannot write {path}: it is the same file as {roles[identity]}; "
                "choose another output path"
            )
        roles[identity] = f"the output {path}"


def _identify_input(path: str | Path) -> Hashable:
    return _identify_stream(sys.stdin) if str(path) == "-" else _identify_file(path)


def _identify_stream(stream: object) -> Hashable:
    try:
        return _identify_file(stream.fileno())  # type: ignore[attr-defined]
    except AttributeError, OSError, ValueError:  # The stream has no file descriptor.
        return None


def _identify_file(file: int | str | Path) -> Hashable:
    """Return a key that links to one file share, or None for a pipe or a device."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.normcase(os.path.realpath(file))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
