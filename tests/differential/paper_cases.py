"""Conversions and assertions that the differential tests of the paper share."""

from collections import Counter
from fractions import Fraction
from itertools import cycle

import numpy as np
import pytest
from hypothesis import strategies as st

import bndegree_reference as exact
from bndegree.testing import strategies
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.paper.oracles import SampleOracle

EPSILONS = st.sampled_from([Fraction(1), Fraction(1, 2), Fraction(1, 5), Fraction(3, 100)])
DISTANCES = st.sampled_from(["hellinger", "tv"])
# A large mass_factor puts τ among the frequencies of small samples.
CONSTANT_OVERRIDES = st.fixed_dictionaries(
    {
        "mass_factor": st.sampled_from([Fraction(1, 100), Fraction(1, 2), Fraction(2)]),
        "cell_floor": st.sampled_from([Fraction(0), Fraction(1, 10), Fraction(1)]),
        "tv_accuracy": st.sampled_from([Fraction(2, 25), Fraction(1)]),
        "row_error_factor": st.sampled_from([Fraction(1), Fraction(7, 4)]),
    }
)


def approx(expected, rel=1e-9, absolute=1e-28):
    """Compare relatively, also for tiny values. `absolute` covers the rounding of an exact 0."""
    return pytest.approx(expected, rel=rel, abs=absolute, nan_ok=True)


def to_coded(network):
    return CodedNetwork(network.parents, tuple(np.array(cpt, float) for cpt in network.entries))


def to_mask(support):
    return (
        None
        if support is None
        else SupportMask(support.parents, tuple(map(np.array, support.families)))
    )


def pack_sample(arities, sample):
    codes = np.array(list(sample), dtype=np.int64).reshape(len(sample), len(arities))
    return pack_codes(codes, arities).with_weights(np.array(list(sample.values())))


def assert_same_cpts(network, expected):
    assert network.graph == expected.parents
    for cpt, rows in zip(network.cpts, expected.entries, strict=True):
        assert cpt == approx(np.array(rows, dtype=float), 1e-12, 0)


def assert_same_families(mask, expected):
    assert mask.graph == expected.parents
    assert [table.tolist() for table in mask.families] == [
        [list(row) for row in table] for table in expected.families
    ]


def create_scripted_oracles(arities, samples):
    """Return a fast and a reference oracle that return `samples` in turn, for any size."""
    fast_samples, reference_samples = cycle(samples), cycle(samples)
    return (
        SampleOracle(np.array(arities), lambda size: pack_sample(arities, next(fast_samples))),
        exact.Access(strategies.name_states(arities), lambda size: next(reference_samples)),
    )


@st.composite
def sample_sequences(draw, arities, run_count=1):
    """Generate three samples per run. They often repeat, so that the test accepts."""
    first = draw(strategies.samples(arities))
    related, samples = st.just(first) | strategies.samples(arities), []
    for run in range(run_count):
        samples += [first, Counter({x: 50 * count for x, count in draw(related).items()})]
        # The extra rows make the statistics of the runs differ.
        samples.append(draw(related) + Counter({min(first): run}))
    return samples
