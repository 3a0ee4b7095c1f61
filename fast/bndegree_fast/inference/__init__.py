"""Variable elimination, and the marginals, divergences and queries that are computed with it."""

DEFAULT_SAMPLE_SIZE = 400_000
"""Rows drawn for a Monte Carlo estimate. Defined here so that `--help` does not import numpy."""
