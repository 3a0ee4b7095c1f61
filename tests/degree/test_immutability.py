"""Splits, plans and designs are memoized and shared, so they must not be mutable."""

import dataclasses
import importlib
import pkgutil
import re

import pytest

from bndegree_fast import degree, paper

IDENTITY_FIELD_TYPES = re.compile(r"\b(Bools|Budget|Floats|Ints|Sets|ndarray)\b")


def list_public_dataclasses(package):
    module_infos = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [
        value
        for module in (importlib.import_module(info.name) for info in module_infos)
        for name, value in vars(module).items()
        if dataclasses.is_dataclass(value)
        and getattr(value, "__name__", None) == name
        and value.__module__ == module.__name__
        and not name.startswith("_")
    ]


@pytest.mark.parametrize("package", [degree, paper])
def test_public_dataclasses_are_frozen(package):
    classes = list_public_dataclasses(package)
    assert classes
    assert [cls for cls in classes if not cls.__dataclass_params__.frozen] == []


def test_dataclasses_with_unhashable_fields_compare_by_identity():
    classes = [
        cls
        for cls in list_public_dataclasses(degree)
        if any(IDENTITY_FIELD_TYPES.search(str(field.type)) for field in dataclasses.fields(cls))
    ]
    assert classes
    assert [cls for cls in classes if cls.__eq__ is not object.__eq__] == []
