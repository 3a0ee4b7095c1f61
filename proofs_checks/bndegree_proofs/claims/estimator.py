"""Section 4.1: learning in χ² with high probability."""

import math
from fractions import Fraction

import sympy

import bndegree_reference as exact
from bndegree_fast.constants import PAPER_CONSTANTS
from bndegree_fast.paper.estimator import bound_add_k_chi2, compute_add_k_bound
from bndegree_fast.stats.rounding import round_up
from bndegree_proofs.claim import MAX_OUTCOME_COUNT, Claim, Counterexample
from bndegree_proofs.claims.common import (
    HALF,
    PROBABILITY,
    Counts,
    Masses,
    check_library_bound,
    compute_binomial_probability,
    count_outcomes,
    get_paper_constants,
)
from bndegree_proofs.comparison import Expression, enclose_value
from bndegree_proofs.functions import exp, ln, sqrt
from bndegree_proofs.parameters import Distribution, Rational, Vector, Whole
from bndegree_proofs.series import enclose_binary_quantile, get_likely_counts
from bndegree_reference.paper.numbers import ceil_log

_MAX_EXACT_SAMPLE_SIZE = 200


def _compute_estimate_sides(counts: Counts, k: Fraction, floor: Fraction) -> Expression:
    estimate = exact.add_k(counts, k)
    return [
        (floor * k / (sum(counts) + len(counts) * k), min(estimate)),
        (abs(sum(estimate) - 1), 0),
    ]


def _compute_deviation_sides(
    p: Fraction, samples: int, k: Fraction, factor: Fraction
) -> Expression:
    def is_deviant(count: int) -> bool:
        y = (2 * p + Fraction(count, samples)) / 3
        return (count - samples * p) ** 2 > factor * k * samples * y * (1 - y)

    return compute_binomial_probability(samples, p, is_deviant), 2 * exp(-k)


def _needs_enclosure(p: Masses, samples: int) -> bool:
    return len(p) == 2 and all(p) and samples > _MAX_EXACT_SAMPLE_SIZE


def _compute_quantile(p: Masses, samples: int, k: Fraction | int, delta: Fraction) -> Expression:
    if _needs_enclosure(p, samples):
        return enclose_binary_quantile(p[0], samples, k, delta)
    return exact.add_k_quantile(p, samples, k, delta)


def _estimate_size(p: Masses, samples: int, delta: Fraction) -> int:
    if _needs_enclosure(p, samples):
        return len(get_likely_counts(p[0], samples, delta))
    # Long fractions and many states make each outcome costly, but do not make it too large.
    outcome_count = max(count_outcomes(p, samples), samples // 5)
    weighted_count = outcome_count * (1 + samples // 128) * (1 + len(p) // 7)
    return max(outcome_count, min(weighted_count, MAX_OUTCOME_COUNT))


def _compute_add_k_sides(
    p: Masses, samples: int, delta: Fraction, extra: int, add_k_factor: Fraction
) -> Expression:
    k = ceil_log(2 * len(p) / delta) + extra
    library_k, library_bound = compute_add_k_bound(len(p), samples, delta)
    proved_bound = PAPER_CONSTANTS.add_k_factor * (len(p) - 1) * library_k / samples
    return [
        (_compute_quantile(p, samples, k, delta), add_k_factor * (len(p) - 1) * k / samples),
        *check_library_bound(k - extra, library_k),
        *check_library_bound(proved_bound, library_bound),
    ]


def _compute_deviance_sides(
    p: Masses, samples: int, delta: Fraction, k: Fraction, factor: Fraction
) -> Expression:
    s, logarithm = len(p), ln(2 / delta)
    x = s - 1 + sqrt(2 * (s - 1) * logarithm) + logarithm
    squares = sum(
        ((ln(math.comb(s, j) * j * (j + 1)) + logarithm) / j) ** 2 for j in range(1, s + 1)
    )
    bound = factor * (1 + s * k / samples) * (2 * x + squares / k + s * k) / samples
    quantile = _compute_quantile(p, samples, k, delta)
    library_bound = bound_add_k_chi2(s, samples, float(k), delta)
    return [(quantile, bound), *check_library_bound(quantile, library_bound)]


def _evaluate_printed_add_k_bound() -> Expression:
    """One draw of a fair bit gives χ² = 1/(4K(K + 1)), whichever state it shows."""
    delta = Fraction(9999, 10000)
    k = ln(1 / delta)
    return 1 / (4 * k * (k + 1)), 1000 * 2 * ln(2 / delta)


def _compute_laplace_sides(
    p: Masses, samples: int, delta: Fraction, factor: Fraction
) -> Expression:
    bound = factor * len(p) * ceil_log(2 * len(p) / delta) ** 2 / samples
    return _compute_quantile(p, samples, 1, delta), bound


def _compute_printed_k_sides(
    p: Masses, samples: int, delta: Fraction, factor: Fraction
) -> Expression:
    k = ceil_log(1 / delta)
    bound = factor * k / ln(1 / delta) * len(p) * ln(len(p) / delta) / samples
    return _compute_quantile(p, samples, k, delta), bound


def _compute_upper_bound_sides(
    p: Masses, samples: int, k: Fraction, factor: Fraction
) -> Expression:
    """Take the δ for which `k` = ln(1/δ)/√s, rounded up, which can only lower the quantile."""
    if (epsilon := factor * len(p) * (1 + k) / samples) > 1:
        return []
    delta = Fraction(round_up(enclose_value(exp(-k * sqrt(len(p)))).high, 6))
    return _compute_quantile(p, samples, k, delta), epsilon


def _compute_minimax_sides(
    states: int, samples: int, hidden_mass: Fraction, missing_mass: Fraction, factor: Fraction
) -> Expression:
    """Bound the worse of two distributions below, when every draw shows state 0.

    The estimate spreads `missing_mass` over the other states, and δ = (1 − `hidden_mass`)^N.
    """
    estimate = [1 - missing_mass, *[missing_mass / (states - 1)] * (states - 1)]
    errors = (exact.chi2([1 - t, t, *[0] * (states - 2)], estimate) for t in (0, hidden_mass))
    delta = sympy.Rational((1 - hidden_mass) ** samples)
    return factor * (sqrt(states) - 1) * (1 - sympy.root(delta, samples)), max(errors)


_SAMPLE_PARAMETERS = {
    "p": Distribution(2, 12, reach=6),
    "samples": Whole(1, 10**9, reach=120),
    "delta": Rational(0, 1, "(]"),
}

CLAIMS = [
    Claim(
        "eq-4.1",
        "The add-K estimate is a distribution, and gives each state at least {floor*}K/(N + sK).",
        location="Equation 4.1",
        printed_statement="The add-K estimate of state i is (N_i + K)/(N + sK).",
        parameters={"counts": Vector(Whole(0)), "k": Rational(0, ends="(]")},
        constants={"floor": 1},
        sides=_compute_estimate_sides,
        wrong={"floor": "11/10"},
    ),
    Claim(
        "count-deviation",
        "Except with probability 2e^(−K), a binomial count has (T − Np)² ≤ {factor*}K·N·y(1 − y), "
        "where y = (2p + T/N)/3. This implies |p − T/N| ≤ √(3pK/N) + 3K/N.",
        location="Proof of Proposition 4.1, first display",
        printed_statement="With probability 1 − δ, |p − T/N| ≤ √(3pK/N) + 3K/N for K = ln(2/δ).",
        parameters={
            "p": PROBABILITY,
            "samples": Whole(1, 2000, reach=60),
            "k": Rational(0, 1000, "(]", reach=12),
        },
        constants={"factor": 2},
        sides=_compute_deviation_sides,
        size=lambda samples: 5 * samples,
        wrong={"factor": 1},
    ),
    Claim(
        "proposition-4.1",
        "For s states, any K ≥ ln(2s/δ) and every N, the add-K estimate has "
        "χ² ≤ {add_k_factor*}(s − 1)·K/N with probability at least 1 − δ.",
        location="Proposition 4.1",
        printed_statement="For δ ≤ 1 and K = Θ(ln(1/δ)), the add-K estimate has "
        "χ² = O(s·ln(s/δ)/N) with probability at least 1 − δ.",
        printed="gap",
        severity="local",
        finding="The proof arrives at K = Θ(ln(s/δ)), not at the stated K, and assumes N ≥ C′Ks. "
        "The bound holds for every N with K ≥ ln(2s/δ), and also with the stated K for δ ≤ 1/2 "
        "(`add-k-printed-smoothing`). It fails only as δ → 1, outside the regime that is meant.",
        counterexample=Counterexample(
            "A fair bit, N = 1, δ = 0.9999 and K = ln(1/δ): χ² always exceeds the bound, even "
            "with a constant of 1000.",
            _evaluate_printed_add_k_bound,
        ),
        parameters={**_SAMPLE_PARAMETERS, "extra": Whole(0, 1000, reach=3)},
        constants=get_paper_constants("add_k_factor"),
        sides=_compute_add_k_sides,
        hard=(
            {"p": "1,0,0,0,0,0", "samples": 1000, "delta": "99/100", "extra": 0},
            # The rare state has an expected count of about 9K.
            {"p": "0.00027,0.99973", "samples": 10**7, "delta": "2.1e-130", "extra": 0},
        ),
        size=_estimate_size,
        cost=2,
        wrong={"add_k_factor": "4/5"},
        depends=("count-deviation", "eq-4.1"),
    ),
    Claim(
        "add-k-printed-smoothing",
        "Let l = ln(1/δ) with δ ≤ 1/2, c ≥ 1 and l/c ≤ K ≤ c·l. For every N, the add-K estimate "
        "has χ² ≤ {factor*}c·s·ln(s/δ)/N with probability at least 1 − δ. For ε ≤ 1, "
        "N ≥ {factor*}c·s·l/ε samples give χ² ≤ ε with that probability. (The search takes "
        "K = ⌈l⌉ and the first bound.)",
        location="Section 3, result (1), and Proposition 4.1 with its stated K",
        printed_statement="With K = Θ(ln(1/δ)), O(s·ln(1/δ)/ε) samples learn a distribution to "
        "χ² ≤ ε with probability at least 1 − δ.",
        printed="gap",
        severity="local",
        finding="The printed proof gives ln(s/δ) in place of ln(1/δ), both in K and in the sample "
        "size. The stronger rate is true, and no other result uses it.",
        parameters={**_SAMPLE_PARAMETERS, "delta": Rational(0, HALF, "(]")},
        constants={"factor": 200},
        sides=_compute_printed_k_sides,
        size=_estimate_size,
        cost=4,
        wrong={"factor": HALF**3},
    ),
    Claim(
        "laplace-rate",
        "The add-1 estimate has χ² ≤ {factor*}s·⌈ln(2s/δ)⌉²/N with probability at least 1 − δ.",
        location="Remark after Proposition 4.1",
        printed_statement="The add-1 estimate needs O(s·ln²(s/δ)/ε) samples.",
        printed="gap",
        severity="local",
        finding="The text states this rate without a proof. No other result uses it.",
        parameters=_SAMPLE_PARAMETERS,
        constants={"factor": 1},
        sides=_compute_laplace_sides,
        size=_estimate_size,
        cost=2,
        wrong={"factor": HALF**4},
    ),
    Claim(
        "add-k-deviance-bound",
        "Let L = ln(2/δ), x = s − 1 + √(2(s − 1)L) + L and t_j = (ln(C(s, j)·j·(j + 1)) + L)/j for "
        "j ≤ s. For every K > 0 and N, the add-K estimate has "
        "χ² ≤ {factor*}(1 + sK/N)·(2x + Σ t_j²/K + sK)/N with probability at least 1 − δ.",
        location="This library's form of Proposition 4.1 for every K",
        parameters={**_SAMPLE_PARAMETERS, "k": Rational(0, 100, "(]", reach=8)},
        constants={"factor": 1},
        sides=_compute_deviance_sides,
        size=_estimate_size,
        cost=4,
        wrong={"factor": HALF**3},
    ),
    Claim(
        "chi2-minimax-lower-bound",
        "For s ≥ 2 states, N ≥ 1 samples, 0 < δ < 1 and every deterministic estimator, some P has "
        "χ² ≥ {factor*}(√s − 1)·(1 − δ^(1/N)) with probability at least δ. So O((s + ln(1/δ))/ε) "
        "samples do not suffice. S. Louati (arXiv:2510.25400) characterizes this minimax risk. "
        "(The search varies the estimate from a constant sample.)",
        location="This library's answer to the second open problem of Section 6",
        parameters={
            "states": Whole(2, 1000, reach=40),
            "samples": Whole(1, 100, reach=10),
            "hidden_mass": Rational(0, 1, "()"),
            "missing_mass": Rational(0, 1, "()"),
        },
        constants={"factor": 1},
        sides=_compute_minimax_sides,
        cost=2,
        wrong={"factor": "3/2"},
    ),
    Claim(
        "chi2-minimax-upper-bound",
        "With K = max(1, ln(1/δ)/√s) and ε ≤ 1, N ≥ {factor*}(s + √s·ln(1/δ))/ε samples give the "
        "add-K estimate χ² ≤ ε with probability at least 1 − δ. This matches the term √s·ln(1/δ) "
        "of the lower bound; S. Louati (arXiv:2510.25400) characterizes the minimax risk. (The "
        "search takes one bit.)",
        location="This library's answer to the second open problem of Section 6",
        parameters={
            "p": Distribution(2, 2),
            "samples": Whole(1, 10**5, reach=1000),
            "k": Rational(1, 20, reach=4),
        },
        constants={"factor": 35},
        sides=_compute_upper_bound_sides,
        size=lambda samples: min(samples, 4 * math.isqrt(samples) + 150),
        cost=4,
        wrong={"factor": HALF**2},
    ),
]
