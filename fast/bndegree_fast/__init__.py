"""The numpy fast path: encoded arrays in, arrays and records out."""
