"""Test whether a Bayesian network with at most d parents per node explains a table.

The public names are listed in `__init__.pyi` and imported on first use, so commands start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
