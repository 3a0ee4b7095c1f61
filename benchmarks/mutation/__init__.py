"""Mutation testing of the modules that carry a guarantee. docs/testing.md gives the method."""
