"""One table gives one result, whatever the order of its rows, columns and states."""

import numpy as np
import pytest

import bndegree as bn
from bndegree_fast.learning.canonical import build_problem, compute_canonical_order
from bndegree_fast.networks.permutation import rank_states

METHODS = ["search", "climb", "tabu", "tree", "exact", "pc"]


def generate_columns(variable_count, row_count, seed, state_count=3):
    """Generate a noisy chain, with exact copies of columns so that scores tie."""
    generator = np.random.default_rng(seed)
    steps = generator.integers(state_count, size=(variable_count, row_count))
    codes = (steps * (generator.random(steps.shape) < 0.4)).cumsum(axis=0) % state_count
    codes[-1] = codes[-2] = codes[1]
    return {f"V{index}": column for index, column in enumerate(codes)}


def shuffle_table(columns, seed):
    generator = np.random.default_rng(seed)
    rows = generator.permutation(len(columns["V0"]))
    shuffled = {name: columns[name][rows] for name in generator.permutation([*columns]).tolist()}
    states = {name: generator.permutation(np.unique(columns[name])).tolist() for name in columns}
    return bn.as_table(shuffled, states=states)


def summarize_result(result):
    graph = {child: set(parents) for child, parents in result.graph.items()}
    edges = set(result.directed), set(map(frozenset, result.undirected))
    return (
        graph,
        edges,
        result.score,
        result.gap,
        {str(arc): arc.score_loss for arc in result.arcs},
        list(map(str, result.conflicts)),
    )


@pytest.mark.checks_property(fast=[build_problem, compute_canonical_order, rank_states])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("variable_count", "row_count"), [(6, 200), (28, 90)])
def test_learn_is_invariant_to_input_order(method, variable_count, row_count):
    for seed in range(2):
        columns = generate_columns(variable_count, row_count, seed)
        options = {"forbidden": [("V0", "V1")], "required": [("V3", "V2")], "limits": {"V4": 1}}
        expected = bn.learn(columns, 2, method, **options)
        table = shuffle_table(columns, seed)
        actual = bn.learn(table, 2, method, **options)
        assert summarize_result(actual) == summarize_result(expected)
        assert actual.score == bn.score(table, actual.graph)


def test_interaction_screen_is_invariant_to_row_order():
    # The screen reads whole words of 64 rows, so here it omits almost half of the rows.
    columns = generate_columns(260, 127, seed=0, state_count=2)
    for index in range(0, 120, 4):
        first, second = np.random.default_rng(index).integers(2, size=(2, 127))
        noise = np.random.default_rng(index + 1).random(127) < 0.22
        for offset, column in enumerate((first, second, first ^ second ^ noise)):
            columns[f"V{index + offset}"] = column
    reversed_rows = {name: column[::-1] for name, column in columns.items()}
    assert bn.learn(reversed_rows, 2).graph == bn.learn(columns, 2).graph


def test_unnamed_columns_can_be_permuted():
    cells = np.column_stack([*generate_columns(8, 500, seed=0).values()])[:, :6]
    expected, actual = (bn.learn(array, 2).graph for array in (cells, cells[:, ::-1]))
    names = {f"X{index}": f"X{5 - index}" for index in range(6)}
    assert {names[child]: sorted(map(names.get, actual[child])) for child in actual} == expected


@pytest.mark.parametrize("method", ["exact", "sample"])
def test_arc_probabilities_and_predictions_are_invariant_to_input_order(method):
    columns = generate_columns(7, 80, seed=0)
    tables = (columns, shuffle_table(columns, seed=1))
    expected, actual = (bn.arc_probabilities(table, 2, method) for table in tables)
    assert actual.arcs == expected.arcs
    rows = {name: column[:5] for name, column in columns.items()}
    np.testing.assert_array_equal(
        actual.log_probabilities(rows).values, expected.log_probabilities(rows).values
    )


def test_frequency_table_gives_the_result_of_its_rows():
    columns = generate_columns(24, 300, seed=0, state_count=2)
    distinct, counts = np.unique(np.column_stack([*columns.values()]), axis=0, return_counts=True)
    frequencies = bn.as_table(dict(zip(columns, distinct.T, strict=True), n=counts), counts="n")
    assert summarize_result(bn.learn(frequencies, 3)) == summarize_result(bn.learn(columns, 3))
