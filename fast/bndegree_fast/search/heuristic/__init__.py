"""Heuristic structure search. Its scores are not upper bounds."""
