"""Atomic writes: a failure leaves the previous file unchanged."""

import os
import secrets
import shutil
from collections.abc import Buffer, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bndegree.io.opening import PathLike, get_opener
from bndegree.model.encoding.background import call_interruptibly
from bndegree_fast.errors import InputError
from bndegree_fast.runtime.interrupts import raise_on_interrupt


def check_writable(path: PathLike) -> None:
    """Raise `InputError` if a file cannot be created or replaced at `path`."""
    directory = Path(os.path.realpath(path)).parent
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a directory")
    if not os.path.exists(path) and not directory.is_dir():
        raise InputError(f"cannot write {path}: the directory {directory} does not exist")
    if not os.access(path if os.path.exists(path) else directory, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


@contextmanager
def write_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds."""
    target_path = Path(os.path.realpath(path))
    temporary_path = target_path.with_name(f".{secrets.token_hex(8)}.part")
    check_writable(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            yield Path(path)  # A pipe or a device has no contents to keep and must not be replaced.
            return
        with raise_on_interrupt():
            try:
                temporary_path.touch(exist_ok=False)
                if target_path.exists():
                    shutil.copymode(target_path, temporary_path)
                yield temporary_path
                call_interruptibly(partial(_sync_file, temporary_path))
                temporary_path.replace(target_path)
            finally:
                temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _sync_file(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_bytes(path: PathLike, chunks: Iterable[Buffer]) -> None:
    """Write `chunks` atomically, compressed if the suffix of `path` says so."""
    with write_atomically(path) as temporary_path, get_opener(path)(temporary_path, "wb") as file:
        for chunk in chunks:
            file.write(chunk)


def write_text(path: PathLike, text: str) -> None:
    """Write `text` atomically as UTF-8."""
    write_bytes(path, [text.encode()])
