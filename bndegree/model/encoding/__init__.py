"""Encoding of arrays, data frames and files as packed tables."""
