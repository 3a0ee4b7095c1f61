"""“Near-Optimal Degree Testing for Bayes Nets” (arXiv:2304.06733), in exact arithmetic.

Where a step fails as printed, a function runs the repair, and `printed=True` runs the text.
"""
