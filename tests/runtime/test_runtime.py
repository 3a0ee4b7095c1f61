"""Threads, progress events and kernel compilation."""

import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.runtime.progress import listen_to_progress, report_progress, report_stage
from bndegree_fast.runtime.threads import map_chunks, split_range


@pytest.mark.checks_property(fast=[map_chunks, split_range])
@given(st.lists(st.integers()), st.integers(1, 5))
def test_mapped_chunks_cover_the_input_in_order(values, step):
    chunks = map_chunks(values.__getitem__, split_range(len(values), step))
    assert [value for chunk in chunks for value in chunk] == values


@pytest.mark.checks_property(fast=[listen_to_progress, report_progress, report_stage])
@given(st.text(), st.lists(st.floats(0, 1)))
def test_listener_receives_exactly_the_events_of_its_block(name, fractions):
    events = []
    with listen_to_progress(lambda *event: events.append(event)), report_stage(name):
        for fraction in fractions:
            report_progress(fraction)
    report_progress(1.0)
    assert events == [(name, fraction) for fraction in [None, *fractions]]


def test_kernels_run_without_a_writable_cache_directory(tmp_path):
    regular_file = tmp_path / "file"
    regular_file.touch()
    # No user, including root, can create a directory below a regular file.
    environment = os.environ | {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(regular_file / "cache"),
    }
    program = "import bndegree as bn; print(bn.Network({}, {'A': [[0, 1]]}).sample(9).rows)"
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output == "9\n"
