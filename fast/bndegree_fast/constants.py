"""Every constant that a guarantee rests on. The audit checks exactly these."""

from dataclasses import dataclass
from fractions import Fraction

# The cell inequality and the distance bound.

CELL_MAX_TILT = Fraction(1, 2)
CELL_CONSTANT_AT_ZERO = Fraction(9, 2)
CELL_CONSTANT_SLOPE = Fraction(5, 2)
"""For N ~ Poisson(μ), ν > 0, Z = ((N − ν)² − N)/ν and 0 < s ≤ CELL_MAX_TILT,

    ln E exp(−s·Z) ≤ (CELL_CONSTANT_AT_ZERO + CELL_CONSTANT_SLOPE·s)·s² − s·(√μ − √ν)².

The paper's tester rests on this form. Claim: `cell-inequality`.
"""

MGF_CORRECTION_INTERCEPT = Fraction(4, 5)
MGF_CORRECTION_SLOPE = Fraction(1)
"""The same bound with the first term (1 + k·s/ν)·s², where k = intercept + slope·s.

The distance bound rests on this form. Claim: `refined-cell-inequality`.
"""

MAX_CELL_COST = Fraction(16, 15)
MAX_CELL_SPREAD = Fraction(3, 5)
"""Upper bounds on t²·u and t·(1 − t²)·u, for a weight t and its correction u = 1 + k·s·t³/ν.

Claim: `affinity-bound`.
"""


# The paper's algorithms.


@dataclass(frozen=True)
class PaperConstants:
    """The constants that the paper leaves unstated. The defaults are valid for every n, d and ε.

    There are n variables of at most s ≥ 2 states, and D cells. W = 2^(d+1) is the size of the
    largest table, F = W·n, and τ = cε²/F. "Markov" means Markov to the given graph.
    """

    add_k_factor: Fraction = Fraction(19, 8)
    """C of Proposition 4.1: for K ≥ ln(2s/δ) and every N, χ² ≤ C·(s − 1)·K/N except with
    probability δ. Claim: `proposition-4.1`.
    """

    mass_factor: Fraction = Fraction(1, 100)
    """c. A larger value shrinks the learner's samples and enlarges the identity tester's."""

    support_factor: Fraction = Fraction(3)
    support_failure: Fraction = Fraction(1, 60)
    """Lemma 4.2. Algorithm 1 draws m = 3·⌈ln(F/support_failure)⌉/τ rows. By Chernoff a family
    below τ is kept, or one from 4τ on is dropped, with probability at most exp(−mτ/3). Outside of
    those F events, S′ ⊆ S̃ ⊆ S, and each variable drops a mass of at most 4τW = 4cε²/n.
    """

    learning_failure: Fraction = Fraction(1, 60)
    """Algorithm 2 takes K = ⌈ln(3F/learning_failure)⌉, β = 2τ/n and m = 2·C·(s − 1)·K/β rows. A row
    a with two values kept has P(a) ≥ 2τ, so it gets under m·P(a)/2 rows with probability at most
    exp(−m·P(a)/8) ≤ exp(−K), given Cn ≥ 4; for n = 1 it gets all rows. Otherwise χ²(row) ≤ β/P(a)
    by Proposition 4.1. All rows together fail with probability at most 3F·exp(−K).
    """

    chi2_factor: Fraction = Fraction(14)
    """For Markov P, χ²(P, Q̃, S̃) ≤ 14·cε². The repaired recurrence is
    χ_k ≤ (1 + β/(2τ))·χ_(k−1) + W·β + 8cε²/n, so χ_n ≤ ((1 + 1/n)ⁿ − 1)·(8 + 2/n)·cε².
    """

    cell_floor: Fraction = Fraction(1, 10)
    light_weight: Fraction = Fraction(3, 2)
    """f and λ. On Poisson counts, a cell with q ≥ fε²/D adds ((N − mq)² − N)/(mq) to the tester's
    Z, and a lighter one adds λN + mq. As 1 − exp(−λt) ≥ t for t ≤ 1/2, light cells obey the cell
    inequality above too.
    """

    test_factor: Fraction = Fraction(9)
    test_cut: Fraction = Fraction(7, 5)
    """M and θ. The tester draws Poisson(m) rows, m ≥ M·√D/ε², and accepts if Z ≤ θ·mε².

    Far, H(P, Q̃) ≥ ε: the cell inequality, with κ = 23/4 and the tilt M(2 − θ)/(2κ√D) ≤ 1/2,
    bounds acceptance by exp(−M²(2 − θ)²/(4κ)) < 0.282. Q̃ is always Markov, so nothing else fails.

    Near, χ² ≤ aε² on S̃ with a = 14c, and P(S̃) ≥ 1 − 4cε²: Cauchy–Schwarz on the light cells gives
    E Z ≤ μ·mε², with μ = a + (1 + λ/2)²·f + 4λc = 0.50625. Heavy cells have variance
    2p²/q² + 4mp(p − q)²/q², so with r = √(a/f), Var Z ≤ D·(2(1 + r)² + 4Ma(1 + r) + λMμ) < 27.4·D.
    Cantelli bounds rejection by 27.4/(27.4 + M²(θ − μ)²) < 3/10.
    """

    tv_accuracy: Fraction = Fraction(2, 25)
    tv_row_factor: Fraction = Fraction(8)
    tv_mass_cut: Fraction = Fraction(1, 10)
    """Section 5.1. Take τ = cε/F and e² = tv_accuracy·ε², and shift no mass. Z sums over S̃ with e
    for ε, and more than tv_mass_cut·mε rows outside of S̃ also reject.

    Far: TV ≤ P(not S̃) + 2·√(Σ over S̃ of (√p − √q)²). So either that sum reaches (2ε/5)² = 2e², or
    P(not S̃) > ε/5 and the count falls short with probability at most exp(−mε/40) < 0.07.

    Markov: summing each kept row over all of its values gives χ_k ≤ (1 + β/τ)·χ_(k−1) + W·β, with
    no term for lost mass. So β = min(τ/n, tv_row_factor·ce²/F) gives χ_n ≤ 1.72·Fβ ≤ ae². Then
    μ = 0.44625, and Z rejects with probability under 0.266. P(not S̃) ≤ 4cε, so by Chernoff the
    count rejects with probability under 0.029.
    """

    failure: Fraction = Fraction(1, 3)
    """One run of Algorithm 3 errs with at most this probability: 1/60 + 1/60 + 3/10."""

    row_error_factor: Fraction = Fraction(1)
    """g. In Hellinger distance β = 2gτ/n, which gives χ_n ≤ ((1 + g/n)ⁿ − 1)/g·(8 + 2g/n)·cε²."""


PAPER_CONSTANTS = PaperConstants()
