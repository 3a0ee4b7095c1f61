"""Checks that establish a claim: proofs by z3, and exhaustive enumeration."""
