"""Which public functions of the fast path are tested, and how.

A test registers functions with a marker:

    @pytest.mark.compares(fast=[counting.count_cells], reference=[tables.count_cells])
    @pytest.mark.checks_property(fast=[sampling.sample_network])

`require_calls` fails the test unless it executes every function that its markers name. Any other
public function has an entry with a reason in `exempt/<subpackage>.toml`.
"""

import ast
import inspect
import sys
from contextlib import contextmanager

MARKER_NAMES = ("compares", "checks_property")
MONITORING_TOOL_ID = 4  # Not reserved for debuggers, coverage, profilers or optimizers.


def list_public_functions(root):
    """Return each top-level public function under `root` as `subpackage.module.function`."""
    return {
        ".".join([*path.relative_to(root).with_suffix("").parts, node.name])
        for path in root.rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
    }


def get_marked_functions(marker):
    """Return the fast and the reference functions of `marker`, after validating their packages."""
    packages = ["fast", "reference"] if marker.name == "compares" else ["fast"]
    assert sorted(marker.kwargs) == packages, f"{marker.name} takes the keywords {packages}"
    functions = []
    for package in packages:
        assert marker.kwargs[package], f"{package} must name at least one function"
        for function in marker.kwargs[package]:
            assert function.__module__.startswith(f"bndegree_{package}."), function
            functions.append(function)
    return functions


@contextmanager
def require_calls(functions):
    """Raise AssertionError unless the block starts each of `functions`, on any thread."""
    monitoring, event = sys.monitoring, sys.monitoring.events.PY_START
    for function in functions:
        if hasattr(function, "cache_clear"):  # A cache hit would not execute the function.
            function.cache_clear()
    uncalled = {inspect.unwrap(function).__code__: function for function in functions}

    def record_call(code, offset):
        uncalled.pop(code, None)

    monitoring.use_tool_id(MONITORING_TOOL_ID, "differential tests")
    try:
        monitoring.register_callback(MONITORING_TOOL_ID, event, record_call)
        for code in list(uncalled):
            monitoring.set_local_events(MONITORING_TOOL_ID, code, event)
        yield
    finally:
        monitoring.free_tool_id(MONITORING_TOOL_ID)
    names = sorted(f"{function.__module__}.{function.__name__}" for function in uncalled.values())
    assert not names, f"the test is registered for {names} and never called them"
