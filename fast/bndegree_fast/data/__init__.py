"""Bit-packed tables, their distinct rows, and the counting engine."""
