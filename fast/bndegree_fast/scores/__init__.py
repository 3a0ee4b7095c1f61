"""Decomposable scores of families and graphs."""
