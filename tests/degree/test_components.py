"""Each component test rejects the alternatives it targets, and not a true network."""

import math

import numpy as np
import pytest

from bndegree_fast.degree.decision import COMPONENT_TESTS
from bndegree_fast.degree.evidence import NoEvidence, Thresholds
from bndegree_fast.degree.hypotheses import DegreeLimit, GivenGraph
from bndegree_fast.networks.examples import generate_parity_rows, generate_random_network
from bndegree_fast.networks.sampling import sample_network
from bndegree_fast.runtime.budget import Budget
from tests.degree.splits import split_codes
from tests.rates import FALSE_ALARM_RATE


def compute_log_p(component, codes, hypothesis):
    split = split_codes(codes, [2] * codes.shape[1])
    evidence = COMPONENT_TESTS[component](
        split, hypothesis, Thresholds(math.log(0.05), 0.0), Budget()
    )
    return 0.0 if isinstance(evidence, NoEvidence) else evidence.log_p


@pytest.mark.parametrize("component", COMPONENT_TESTS)
@pytest.mark.parametrize("hypothesis", [DegreeLimit(2), GivenGraph(((),) * 10)])
def test_parity_is_rejected(component, hypothesis):
    codes = generate_parity_rows(10, 10, 4000, np.random.default_rng(0))
    assert compute_log_p(component, codes, hypothesis) < math.log(0.01)


@pytest.mark.parametrize("component", COMPONENT_TESTS)
def test_true_network_is_not_rejected(component):
    generator = np.random.default_rng(0)
    network = generate_random_network(10, 2, generator)
    codes = sample_network(network, 50_000, generator).unpack_codes()
    for hypothesis in (DegreeLimit(2), GivenGraph(network.graph)):
        assert compute_log_p(component, codes, hypothesis) > math.log(FALSE_ALARM_RATE)


def test_collisions_detect_dependence_that_no_small_set_shows():
    generator = np.random.default_rng(0)
    cells = generator.choice(generator.permutation(2**16)[: 2**15], 10_000)
    assert compute_log_p(
        "collisions", cells[:, None] >> np.arange(16) & 1, DegreeLimit(2)
    ) < math.log(0.01)
