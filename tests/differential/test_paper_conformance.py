"""`bndegree.paper` passes the conformance kit for every function that the kit covers."""

import inspect

import numpy as np
import pytest
from hypothesis import settings

import bndegree as bn
import bndegree_reference as exact
from bndegree.testing import FUNCTION_NAMES, check_implementation
from bndegree.testing.strategies import name_graph, name_states
from bndegree_fast.inference.support_masks import SupportMask
from tests.differential.paper_cases import create_scripted_oracles


def decode_sample(pairs):
    return {tuple(row): count for row, count in pairs}


def decode_argument(name, value):
    """Convert one argument from the kit's plain data to the type that `bn.paper` takes."""
    if name == "graph":
        return name_graph(value)
    if name == "sample":
        return decode_sample(value)
    if not isinstance(value, dict) or name == "states":
        return value
    if "tables" in value:
        graph = name_graph(value["parents"])
        return bn.Network(graph, dict(zip(graph, value["tables"], strict=True)))
    if "families" in value:
        mask = SupportMask(
            tuple(map(tuple, value["parents"])), tuple(map(np.array, value["families"]))
        )
        return bn.paper.Support(name_states([flags.shape[1] for flags in mask.families]), mask)
    return value


def encode_result(value):
    if isinstance(value, bn.Network):
        return {"parents": value.coded.graph, "tables": value.coded.cpts}
    if isinstance(value, bn.paper.Support):
        return {"parents": value.coded.graph, "families": value.families}
    if hasattr(value, "unshifted"):
        return {"network": encode_result(value.network), "support": encode_result(value.support)}
    return value.runs[0].identity if hasattr(value, "runs") else value


def open_scripted_source(source, generator, states=None):
    samples = [decode_sample(pairs) for pairs in source["samples"]]
    return create_scripted_oracles(source["arities"], samples)[0], name_states(source["arities"])


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_front_end_conforms(name, monkeypatch):
    # A real oracle requires samples of the requested size, which is random for the test sample.
    for module in (bn.paper.algorithms, bn.paper.identity):
        monkeypatch.setattr(module, "open_source", open_scripted_source)
    function = getattr(bn.paper, name)
    options = {"constants": bn.paper.Constants()} if name.endswith("_test") else {}

    def call_function(*arguments):
        decoded = map(
            decode_argument, inspect.signature(function).parameters, arguments, strict=False
        )
        return encode_result(function(*decoded, **options))

    result = check_implementation(name, call_function, examples=settings().max_examples // 2)
    assert result.passed, str(result)


def test_kit_covers_every_function_of_the_reference_that_has_a_plain_result():
    functions = {name for name in exact.__all__ if inspect.isfunction(getattr(exact, name))}
    assert functions - set(FUNCTION_NAMES) == {
        "acceptance_probability",
        "enclosure",
        "identity_tester",
    }
