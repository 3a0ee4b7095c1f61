"""Divergences between networks, by elimination and by sampling, against sums over cells."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing.plain_data import to_float
from bndegree.testing.strategies import build_network, hypotheses, networks, supports
from bndegree_fast.inference import divergence_semiring, divergences, estimates, factors
from tests.differential.paper_cases import approx, pack_sample, to_coded, to_mask

KINDS = st.sampled_from(["hellinger", "kl", "chi2", "tv"])


@st.composite
def close_pairs(draw):
    """Generate networks on one graph whose entries are exact floats that differ by >= 2⁻⁵⁰."""
    template = draw(networks([2] * draw(st.integers(1, 4))))
    scales, offsets = st.sampled_from([2**10, 2**30]), st.sampled_from([2**35, 2**50])
    p_cpts, q_cpts = [], []
    for cpt in template.entries:
        p_entries = [Fraction(draw(st.integers(1, 1023)), draw(scales)) for _ in cpt]
        q_entries = [x + Fraction(draw(st.integers(-1, 1)), draw(offsets)) for x in p_entries]
        p_cpts.append([[1 - x, x] for x in p_entries])
        q_cpts.append([[1 - x, x] for x in q_entries])
    return build_network(template.parents, p_cpts), build_network(template.parents, q_cpts)


@st.composite
def pairs(draw, max_variables=5):
    p = draw(networks(max_variables=max_variables))
    return p, draw(hypotheses(p))


@pytest.mark.compares(
    fast=[
        divergences.compute_divergence,
        divergences.compute_log_divergence,
        divergences.prune_barren_variables,
        divergence_semiring.build_semiring_factors,
        divergence_semiring.build_elements,
    ],
    reference=[exact.restricted_chi2],
)
@given(pairs(), st.data())
def test_restricted_chi2_equals_the_sum_over_cells(pair, data):
    support = data.draw(st.none() | supports(pair[0].arities))
    actual = divergences.compute_divergence(*map(to_coded, pair), "chi2", to_mask(support))
    assert actual == approx(float(exact.restricted_chi2(*pair, support)))


@pytest.mark.compares(
    fast=[divergences.compute_chi2_on_cells, factors.evaluate_factors],
    reference=[exact.restricted_chi2],
)
@given(pairs(), st.data())
def test_chi2_on_explicit_cells_equals_their_sum(pair, data):
    cells = data.draw(st.sets(st.sampled_from(list(pair[0].joint))))
    table = pack_sample(pair[0].arities, dict.fromkeys(cells, 1))
    actual = divergences.compute_chi2_on_cells(*map(to_coded, pair), table)
    assert actual == approx(float(exact.restricted_chi2(*pair, cells)))


@pytest.mark.parametrize(
    ("kind", "reference", "max_variables", "absolute"),
    [
        ("kl", exact.kl, 3, 1e-28),
        ("hellinger", exact.hellinger_squared, 3, 1e-28),
        ("tv", exact.total_variation, 5, 1e-15),
    ],
)
@given(data=st.data())
def test_divergence_equals_the_sum_over_cells(kind, reference, max_variables, absolute, data):
    pair = data.draw(pairs(max_variables))
    actual = divergences.compute_divergence(*map(to_coded, pair), kind)
    assert actual == approx(to_float(reference(*pair)), absolute=absolute)


@pytest.mark.compares(fast=[estimates.estimate_divergence], reference=[exact.divergence])
@given(close_pairs(), KINDS)
def test_divergence_keeps_relative_accuracy_for_close_networks(pair, kind):
    actual = estimates.estimate_divergence(*map(to_coded, pair), kind, np.random.default_rng(0))
    assert actual.exact
    assert actual.low == actual.value == actual.high
    assert actual.value == approx(to_float(exact.divergence(*pair, kind)), absolute=1e-70)


@given(close_pairs(), st.data())
def test_restricted_chi2_keeps_relative_accuracy_for_close_networks(pair, data):
    support = data.draw(supports(pair[0].arities))
    actual = divergences.compute_divergence(*map(to_coded, pair), "chi2", to_mask(support))
    assert actual == approx(float(exact.restricted_chi2(*pair, support)), absolute=1e-50)


@pytest.mark.compares(fast=[estimates.sample_divergence], reference=[exact.divergence])
@given(pairs(3) | close_pairs(), KINDS, st.sampled_from([1, 20, 4000]), st.data())
def test_sampled_interval_covers_the_exact_value(pair, kind, row_count, data):
    support = data.draw(st.none() | supports(pair[0].arities)) if kind == "chi2" else None
    generator = np.random.default_rng(data.draw(st.integers(0, 1000)))
    actual = estimates.sample_divergence(
        *map(to_coded, pair), kind, generator, to_mask(support), row_count, 1e-10
    )
    expected = (
        exact.restricted_chi2(*pair, support) if kind == "chi2" else exact.divergence(*pair, kind)
    )
    expected = to_float(expected) ** (2 if kind == "hellinger" else 1)
    assert actual.low <= actual.value <= actual.high
    assert actual.low <= expected + 1e-15
    assert expected * (1 - 1e-12) <= actual.high
    if row_count == 4000 and kind in ("hellinger", "tv"):
        assert actual.high - actual.low < 2 * math.sqrt(math.log(2e10) / (2 * row_count)) + 1e-3
