"""Conditional-independence tests, and the selection of a witness."""
