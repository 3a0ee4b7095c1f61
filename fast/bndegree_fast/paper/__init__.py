"""“Near-Optimal Degree Testing for Bayes Nets” (arXiv:2304.06733) in floats, with its repairs."""
