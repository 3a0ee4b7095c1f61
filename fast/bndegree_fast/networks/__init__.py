"""Bayesian networks over integer-encoded variables."""
