"""Exact solvers that select one family per variable from scored candidates."""
