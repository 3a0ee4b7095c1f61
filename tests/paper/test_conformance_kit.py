"""The kit accepts correct implementations, and finds a plausible fault in each of the others."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from functools import partial
from itertools import product

import pytest

import bndegree as bn
import bndegree_reference as exact
from bndegree.testing import FUNCTION_NAMES, check_implementation, write_test_vectors


def compute_add_k(counts, k, fault=None):
    total = sum(counts) + (k if fault == "denominator" else k * len(counts))
    return [(count + (int(k) if fault == "integer k" else k)) / total for count in counts]


def compute_chi2(p, q, fault=None):
    if fault == "swapped":
        p, q = q, p
    pairs = [(a, b) for a, b in zip(p, q, strict=True) if a or (b and fault != "skips p = 0")]
    if fault == "clipped":
        return sum((a - b) ** 2 / max(b, 1e-12) for a, b in pairs)
    return sum((a - b) ** 2 / b if b else math.inf for a, b in pairs)


def compute_kl(p, q, fault=None):
    log = math.log2 if fault == "bits" else math.log
    pairs = [(a, b) for a, b in zip(p, q, strict=True) if a or fault == "0 ln 0"]
    return sum(a * log(a / b) if b else math.inf for a, b in pairs)


def compute_hellinger(p, q, fault=None):
    squared = sum((math.sqrt(a) - math.sqrt(b)) ** 2 for a, b in zip(p, q, strict=True))
    return math.sqrt(squared if fault == "no half" else squared / 2)


def get_row_index(cell, parents, arities):
    return sum(
        cell[v] * math.prod(arities[u] for u in parents[i + 1 :]) for i, v in enumerate(parents)
    )


def tabulate_families(weights, graph, arities):
    tables = [
        [[0] * arity for _ in range(math.prod(arities[u] for u in parents))]
        for parents, arity in zip(graph, arities, strict=True)
    ]
    for cell, weight in weights:
        for v, parents in enumerate(graph):
            tables[v][get_row_index(cell, parents, arities)][cell[v]] += weight
    return tables


def flag_families(graph, tables, predicate):
    return {"parents": graph, "families": [[[*map(predicate, row)] for row in t] for t in tables]}


def compute_support(p, threshold, fault=None):
    graph, arities = p["parents"], [len(cpt[0]) for cpt in p["tables"]]
    joint = [
        (
            x,
            math.prod(
                cpt[get_row_index(x, graph[v], arities)][x[v]] for v, cpt in enumerate(p["tables"])
            ),
        )
        for x in product(*map(range, arities))
    ]
    masses = p["tables"] if fault == "conditional" else tabulate_families(joint, graph, arities)
    return flag_families(
        graph, masses, lambda m: m > threshold if fault == "strict" else m >= threshold
    )


def find_frequent_families(sample, states, graph, threshold, fault=None):
    counts = tabulate_families(sample, graph, [*map(len, states.values())])
    limit = (1 if fault == "no factor 2" else 2) * threshold * sum(count for _, count in sample)
    return flag_families(graph, counts, lambda n: n >= limit if fault == "tie" else n > limit)


def learn_support(source, graph, epsilon, fault=None):
    arities = source["arities"]
    size = max(math.prod(arities[u] for u in (*parents, v)) for v, parents in enumerate(graph))
    threshold = epsilon ** (1 if fault == "epsilon" else 2) / (100 * size * len(graph))
    states = {v: range(arity) for v, arity in enumerate(arities)}
    return find_frequent_families(source["samples"][0], states, graph, threshold)


def shift_mass(q, kept, fault=None):
    def shift_row(row, flags):
        masked = [mass * flag for mass, flag in zip(row, flags, strict=True)]
        if sum(masked) or fault == "as printed":
            return [mass / (sum(masked) or 1) for mass in masked]
        modes = [b for b, mass in enumerate(row) if mass == max(row)]
        return [float(b == modes[-1 if fault == "last mode" else 0]) for b in range(len(row))]

    tables = zip(q["tables"], kept["families"], strict=True)
    return {"parents": q["parents"], "tables": [[*map(shift_row, *t, strict=True)] for t in tables]}


IMPLEMENTATIONS = {
    "add_k": (compute_add_k, ["denominator", "integer k"]),
    "chi2": (compute_chi2, ["swapped", "skips p = 0", "clipped"]),
    "kl": (compute_kl, ["bits", "0 ln 0"]),
    "hellinger": (compute_hellinger, ["no half"]),
    "support": (compute_support, ["strict", "conditional"]),
    "frequent_families": (find_frequent_families, ["tie", "no factor 2"]),
    "effective_support": (learn_support, ["epsilon"]),
    "mass_shift": (shift_mass, ["as printed", "last mode"]),
}


@pytest.mark.parametrize("name", IMPLEMENTATIONS)
def test_correct_implementation_passes(name):
    result = check_implementation(name, IMPLEMENTATIONS[name][0])
    assert result.passed, str(result)
    assert result.counterexample is None
    assert result.example_count > 50


@pytest.mark.parametrize(
    ("name", "fault"),
    [(name, fault) for name, (_, faults) in IMPLEMENTATIONS.items() for fault in faults],
)
def test_fault_is_found_with_a_counterexample_that_replays(name, fault):
    function = IMPLEMENTATIONS[name][0]
    result = check_implementation(name, partial(function, fault=fault))
    assert not result.passed
    if isinstance(result.actual, Exception):
        with pytest.raises(type(result.actual)):
            function(*result.counterexample, fault=fault)
    else:
        assert function(*result.counterexample, fault=fault) == result.actual
        assert function(*result.counterexample) != result.actual


def test_counterexample_is_shrunk():
    result = check_implementation("add_k", partial(compute_add_k, fault="denominator"))
    assert result.counterexample == ([0, 0], 1.0)
    assert str(result).splitlines()[:2] == ["Failed: add_k([0, 0], 1.0)", "Expected: [0.5, 0.5]"]


@pytest.mark.parametrize("value", [None, math.nan, "0", [], object()])
@pytest.mark.parametrize("name", ["chi2", "add_k_errors"])
def test_result_of_the_wrong_type_fails(name, value):
    assert not check_implementation(name, lambda *arguments: value, examples=3)


def test_tolerance_decides_and_mutated_arguments_do_not_reach_the_report():
    def compute_inexactly(counts, k):
        estimate = [mass * (1 + 1e-6) for mass in compute_add_k(counts, k)]
        counts.clear()
        return estimate

    assert check_implementation("add_k", compute_inexactly, tolerance=1e-5, examples=20).passed
    assert check_implementation("add_k", compute_inexactly).counterexample == ([0], 1.0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check_implementation("addk", compute_add_k), "name must be one of add_k"),
        (lambda: check_implementation("add_k", None), "function must be callable"),
        (lambda: check_implementation("add_k", compute_add_k, examples=0), "examples must be"),
        (lambda: check_implementation("add_k", compute_add_k, tolerance=-1), "tolerance must be"),
    ],
)
def test_invalid_argument_names_its_cause(call, message):
    with pytest.raises(bn.InputError, match=message):
        call()


def test_kit_writes_nothing_to_the_working_directory(tmp_path):
    code = "import bndegree.testing as t; assert not t.check_implementation('chi2', max).passed"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=120)
    assert list(tmp_path.iterdir()) == []


def test_vectors_hold_exact_values(tmp_path):
    paths = write_test_vectors(tmp_path / "vectors", examples=8)
    cases = {path.stem: json.loads(path.read_text(encoding="utf-8"))["cases"] for path in paths}
    assert tuple(cases) == FUNCTION_NAMES
    assert all(cases.values())
    for case in cases["add_k"]:
        counts, k = case["arguments"]
        assert [*map(Fraction, case["expected"])] == compute_add_k(counts, Fraction(k))
    for case in cases["hellinger"]:
        value = case["expected"]
        number = float(value["decimal"] if isinstance(value, dict) else Fraction(value))
        assert number == pytest.approx(float(exact.hellinger(*case["arguments"])), abs=1e-15)
