"""Scores, independence tests and structure learning, by definition and by enumerating DAGs."""
