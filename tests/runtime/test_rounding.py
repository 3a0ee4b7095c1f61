from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.stats.rounding import round_down, round_up


@pytest.mark.checks_property(fast=[round_down, round_up])
@given(st.fractions() | st.floats(allow_nan=False, allow_infinity=False), st.integers(1, 8))
def test_directed_roundings_are_adjacent_and_enclose_the_value(value, digit_count):
    lower, upper = round_down(value, digit_count), round_up(value, digit_count)
    assert Fraction(lower) <= value <= Fraction(upper)
    assert max(len(bound.as_tuple().digits) for bound in (lower, upper)) <= digit_count
    exponent = min(lower.adjusted(), upper.adjusted()) - digit_count + 1
    assert Fraction(upper) - Fraction(lower) <= Fraction(10) ** exponent
