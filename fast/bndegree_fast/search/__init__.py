"""Score-based structure search.

`structure` and `bounds` import `heuristic`, which imports `exact`. All of them use `enumeration`,
`candidates` and `constraints`.
"""
