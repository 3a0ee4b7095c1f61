"""The risk on the hard family against n."""

from fractions import Fraction

import bndegree_reference as exact
from bndegree_proofs.experiments.curves import Experiment

_SAMPLE_SIZE = 500


def run_experiment(quick: bool, seed: int) -> Experiment:
    """Compute the exact risks. They do not depend on `quick` or `seed`."""
    variable_counts, rare = range(3, 42, 2), Fraction(1, 2 * _SAMPLE_SIZE)
    row_risk = exact.add_k_risk([Fraction(1, 2)] * 2, _SAMPLE_SIZE, 1)
    return Experiment(
        "The risk on the hard family against n",
        f"Exact values for m = {_SAMPLE_SIZE} rows and ε₀ = {rare}. No learner is below the "
        "Bayes risk, which grows like 2^(n/2) and then like 2ⁿ. Excluding the rare state, as "
        "the near-proper learner does, leaves the risk of add-1 on the n − 1 uniform bits.",
        "n",
        "expected χ²",
        False,
        [float(n) for n in variable_counts],
        {
            "the Bayes risk": [
                float(exact.hidden_point_risk(n, rare, _SAMPLE_SIZE)) for n in variable_counts
            ],
            "the paper's lower bound": [
                float(2 * rare * (2 ** (n // 2) - 1) * (1 - rare * _SAMPLE_SIZE))
                for n in variable_counts
            ],
            "add-1 where X1 = 0": [(1 + float(row_risk)) ** (n - 1) - 1 for n in variable_counts],
        },
    )
