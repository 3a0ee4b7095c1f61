"""Tail bounds that hold at every sample size."""
