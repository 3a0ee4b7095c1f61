"""The test of an in-degree over all DAGs at once. docs/method.md gives the arguments."""
