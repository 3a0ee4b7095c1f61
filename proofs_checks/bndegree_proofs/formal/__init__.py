"""The Coq development seen from Python: constants, build, verification and manifest."""
