"""The full audit and a table of 10⁸ rows: an area of its own, since each takes minutes."""

from benchmarks.commands import run_long_benchmarks as run_benchmarks

__all__ = ["run_benchmarks"]
