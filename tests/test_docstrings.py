"""Public functions document their parameters, and every docstring example runs."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import pytest

import bndegree as bn
import bndegree_fast
import bndegree_proofs
import bndegree_reference


def list_modules_with_examples():
    for package in (bn, bndegree_fast, bndegree_proofs, bndegree_reference):
        root = Path(package.__file__).parent
        for path in sorted(root.rglob("*.py")):
            if ">>> " in path.read_text(encoding="utf-8"):
                parts = path.relative_to(root.parent).with_suffix("").parts
                yield ".".join(parts).removesuffix(".__init__")


def list_public_functions(module):
    """Yield the functions in `module.__all__` and the public methods of its classes."""
    for member in (getattr(module, name) for name in module.__all__):
        if inspect.isfunction(member):
            yield member
        elif inspect.isclass(member):
            for name, method in vars(member).items():
                if inspect.isfunction(method) and not name.startswith("_"):
                    yield method


@pytest.mark.parametrize("module_name", list(list_modules_with_examples()))
def test_docstring_examples_run(module_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(importlib.import_module(module_name), optionflags=flags)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("module", [bn, bn.paper, bndegree_reference], ids=lambda m: m.__name__)
def test_every_parameter_of_a_public_function_is_documented(module):
    undocumented = []
    for function in filter(inspect.isfunction, (getattr(module, name) for name in module.__all__)):
        section = re.search(r"Parameters\n-+\n(.*?)(\n\n\w+\n---|\Z)", function.__doc__, re.DOTALL)
        entries = re.findall(r"^\S[^:\n]*", section[1] if section else "", re.MULTILINE)
        documented = set(re.findall(r"\w+", " ".join(entries)))
        for name, parameter in inspect.signature(function).parameters.items():
            if name not in documented and parameter.kind is not parameter.VAR_KEYWORD:
                undocumented.append(f"{function.__name__}({name})")
    assert undocumented == []


@pytest.mark.parametrize("module", [bn, bn.paper], ids=lambda module: module.__name__)
def test_every_public_signature_can_be_inspected(module):
    """`inspect` evaluates annotations, so one that names a type-checking import needs quotes."""
    assert [inspect.signature(function) for function in list_public_functions(module)]
