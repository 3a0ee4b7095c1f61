"""The built-in claims, one module per topic. Each module lists its claims in ``CLAIMS``."""
