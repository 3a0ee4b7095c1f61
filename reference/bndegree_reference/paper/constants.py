"""The constants that the paper leaves unstated.

A test asserts that the defaults equal those of the fast path, which documents their derivation.
"""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Constants:
    """The constants of Algorithms 1 to 3.

    Attributes
    ----------
    add_k_factor : Fraction
        The constant of Proposition 4.1.
    mass_factor : Fraction
        c, in the threshold τ = cε²/(2^(d+1)·n).
    support_factor, support_failure : Fraction
        The sample size factor and the failure probability of Algorithm 1.
    learning_failure, chi2_factor : Fraction
        The failure probability of Algorithm 2, and its χ² error in units of cε².
    cell_floor, light_weight, test_factor, test_cut : Fraction
        f, λ, M and θ of the identity tester.
    tv_accuracy, tv_row_factor, tv_mass_cut : Fraction
        In total variation: the tester's accuracy in units of ε², the factor of the row error β, and
        the largest accepted fraction of rows outside the support, in units of ε.
    failure : Fraction
        The error probability of one run of Algorithm 3.
    row_error_factor : Fraction
        g, in the row error β = 2gτ/n of Algorithm 2.
    """

    add_k_factor: Fraction = Fraction(19, 8)
    mass_factor: Fraction = Fraction(1, 100)
    support_factor: Fraction = Fraction(3)
    support_failure: Fraction = Fraction(1, 60)
    learning_failure: Fraction = Fraction(1, 60)
    chi2_factor: Fraction = Fraction(14)
    cell_floor: Fraction = Fraction(1, 10)
    light_weight: Fraction = Fraction(3, 2)
    test_factor: Fraction = Fraction(9)
    test_cut: Fraction = Fraction(7, 5)
    tv_accuracy: Fraction = Fraction(2, 25)
    tv_row_factor: Fraction = Fraction(8)
    tv_mass_cut: Fraction = Fraction(1, 10)
    failure: Fraction = Fraction(1, 3)
    row_error_factor: Fraction = Fraction(1)


DEFAULTS = Constants()
