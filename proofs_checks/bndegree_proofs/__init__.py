"""The claims, their proofs and counterexamples, and the audit of constants.

A claim file imports every name that it needs from this package.
"""

from bndegree_proofs.claim import Claim, CoqProof, Direct, Exhaustive
from bndegree_proofs.functions import exp, ln, sqrt
from bndegree_proofs.network_parameter import Net
from bndegree_proofs.parameters import Distribution, Rational, Vector, Whole

__all__ = [
    "Claim",
    "CoqProof",
    "Direct",
    "Distribution",
    "Exhaustive",
    "Net",
    "Rational",
    "Vector",
    "Whole",
    "exp",
    "ln",
    "sqrt",
]
