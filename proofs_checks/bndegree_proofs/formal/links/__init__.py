"""Equalities between the Coq definitions and the reference implementation, one module per topic.

Each module defines ``IMPORTS``, the Coq modules that its terms need, and
``generate_equalities(random)``, which yields `Equality` objects on seeded rational instances.
"""
