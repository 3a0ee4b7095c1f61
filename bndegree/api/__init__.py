"""Public functions: each validates, encodes, calls the fast path and decodes the result."""
