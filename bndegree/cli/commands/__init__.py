"""One module per command: `run` in `scan.py` is `bndegree scan`.

`--help` imports every module, so each imports numpy and heavier libraries inside `run`.
"""
