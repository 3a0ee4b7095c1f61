"""Variable elimination for queries equals enumeration of the joint distribution."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.arrays import ABSENT
from bndegree_fast.inference import queries
from bndegree_fast.networks.network import CodedNetwork
from bndegree_reference import queries as reference
from tests.differential.strategies import cpt_lists, graphs


@st.composite
def draw_query_case(draw):
    arities = draw(st.lists(st.integers(1, 3), min_size=1, max_size=6))
    graph = draw(graphs(len(arities), 2))
    cpts = draw(cpt_lists(graph, arities, draw(st.booleans())))
    row = st.tuples(*(st.one_of(st.just(ABSENT), st.integers(0, arity - 1)) for arity in arities))
    network = CodedNetwork(graph, tuple(np.array(cpt, dtype=float) for cpt in cpts))
    return network, cpts, draw(st.lists(row, min_size=1, max_size=6))


def select_observed(row, excluded=None):
    return {v: state for v, state in enumerate(row) if state != ABSENT and v != excluded}


@pytest.mark.compares(fast=[queries.compute_posteriors], reference=[reference.compute_posterior])
@pytest.mark.parametrize(
    "constants",
    [
        {"_CELLS_PER_FACTOR_SETUP": 10**9},
        {"_CELLS_PER_FACTOR_SETUP": 0},
        {"_CHUNK_CELL_COUNT": 12, "_BATCH_CELL_COUNT": 1},
    ],
    ids=["one elimination", "one per pattern", "small batches"],
)
@given(case=draw_query_case())
def test_posteriors_equal_enumeration(constants, case):
    network, cpts, rows = case
    for target in range(len(cpts)):
        with patch.multiple(queries, **constants):
            posteriors = queries.compute_posteriors(network, target, np.array(rows).T)
        for row, actual in zip(rows, posteriors, strict=True):
            evidence = select_observed(row, target)
            expected = reference.compute_posterior(network.graph, cpts, target, evidence)
            if expected is None:  # Impossible evidence must still not depend on the other rows.
                expected = queries.compute_posteriors(network, target, np.array([row]).T)[0]
            assert actual == pytest.approx(list(map(float, expected)), rel=1e-9, abs=0, nan_ok=True)


@pytest.mark.compares(
    fast=[queries.compute_log_evidence], reference=[reference.compute_evidence_probability]
)
@given(draw_query_case())
def test_evidence_probability_equals_enumeration(case):
    network, cpts, rows = case
    for row in rows:
        expected = reference.compute_evidence_probability(network.graph, cpts, select_observed(row))
        actual = np.exp(queries.compute_log_evidence(network, np.array([row]).T))
        assert actual == pytest.approx(float(expected), rel=1e-9, abs=0)
