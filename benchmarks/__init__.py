"""Timings beside the peers, and sweeps of error rates. Run them through the Makefile."""
