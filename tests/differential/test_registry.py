"""Every public fast function is compared with the reference, property-tested, or exempt."""

import importlib
import inspect
import tomllib
from functools import cache
from pathlib import Path

import pytest

import bndegree_fast
from bndegree_fast.networks.graphs import get_max_in_degree
from bndegree_reference import graphs as reference_graphs
from tests.differential.registry import (
    MARKER_NAMES,
    get_marked_functions,
    list_public_functions,
    require_calls,
)

FAST_ROOT = Path(bndegree_fast.__file__).parent
TESTS_ROOT = Path(__file__).parents[1]
EXEMPT_DIRECTORY = Path(__file__).parent / "exempt"
SUBPACKAGES = sorted(path.parent.name for path in FAST_ROOT.glob("*/__init__.py"))


@cache
def collect_registered_functions():
    names = set()
    for path in TESTS_ROOT.rglob("test_*.py"):
        if not any(f"mark.{name}(" in path.read_text(encoding="utf-8") for name in MARKER_NAMES):
            continue
        parts = path.relative_to(TESTS_ROOT.parent).with_suffix("").parts
        for name, test in vars(importlib.import_module(".".join(parts))).items():
            for marker in getattr(test, "pytestmark", ()) if name.startswith("test_") else ():
                if marker.name in MARKER_NAMES:
                    for function in map(inspect.unwrap, marker.kwargs["fast"]):
                        module = function.__module__.removeprefix("bndegree_fast.")
                        names.add(f"{module}.{function.__qualname__}")
    return names


def read_exemptions(subpackage):
    path = EXEMPT_DIRECTORY / f"{subpackage}.toml"
    entries = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {f"{subpackage}.{name}": reason for name, reason in entries.items()}


@pytest.mark.parametrize("subpackage", SUBPACKAGES)
def test_exemptions_are_exactly_the_unregistered_functions(subpackage):
    functions = {
        name for name in list_public_functions(FAST_ROOT) if name.startswith(f"{subpackage}.")
    }
    exemptions = read_exemptions(subpackage)
    assert set(exemptions) == functions - collect_registered_functions()
    assert all(isinstance(reason, str) and reason.strip() for reason in exemptions.values())


def test_every_public_function_and_exemption_belongs_to_a_subpackage():
    assert {name.partition(".")[0] for name in list_public_functions(FAST_ROOT)} <= {*SUBPACKAGES}
    assert {path.stem for path in EXEMPT_DIRECTORY.glob("*.toml")} <= {*SUBPACKAGES}


def test_list_public_functions_omits_private_functions(tmp_path):
    (tmp_path / "networks").mkdir()
    (tmp_path / "networks" / "network.py").write_text("def fit(): ...\ndef _private(): ...\n")
    assert list_public_functions(tmp_path) == {"networks.network.fit"}


def test_comparison_that_skips_the_reference_fails():
    functions = [get_max_in_degree, reference_graphs.get_max_in_degree]
    with pytest.raises(AssertionError, match="bndegree_reference"), require_calls(functions):
        get_max_in_degree(((), (0,)))


def test_fast_function_cannot_be_registered_as_the_reference():
    decorator = pytest.mark.compares(fast=[get_max_in_degree], reference=[get_max_in_degree])
    with pytest.raises(AssertionError):
        get_marked_functions(decorator.mark)
