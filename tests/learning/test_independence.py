import math
from itertools import product

import numpy as np
import pytest
from scipy import stats

import bndegree as bn
from bndegree_fast.learning.independence import (
    compute_asymptotic_p_values,
    compute_log_valid_p_values,
)
from tests.rates import is_rate_at_most


@pytest.fixture(scope="module")
def cells():
    generator = np.random.default_rng(0)
    z = generator.integers(3, size=900)
    x = (z + generator.integers(3, size=900)) % 4
    return np.column_stack([x, (x * (generator.random(900) < 0.1) + z) % 3, z, x % 2 ^ z % 2])


@pytest.mark.checks_property(fast=[compute_asymptotic_p_values])
@pytest.mark.parametrize(("statistic", "power"), [("g", 0), ("pearson", 1)])
@pytest.mark.parametrize("given", [(), (2,), (2, 3)])
def test_statistics_agree_with_scipy(cells, statistic, power, given):
    strata = np.unique(cells[:, [*given]] @ (10 ** np.arange(len(given))), return_inverse=True)[1]
    tables = [stats.contingency.crosstab(*cells[strata == s, :2].T).count for s in set(strata)]
    parts = [stats.chi2_contingency(table, correction=False, lambda_=power) for table in tables]
    total, df = sum(part.statistic for part in parts), sum(part.dof for part in parts)
    result = bn.independence_test(cells, "X0", "X1", [f"X{v}" for v in given], statistic)
    assert (result.statistic, result.df) == (pytest.approx(total), df)
    assert result.p_value == pytest.approx(stats.chi2.sf(total, df), rel=1e-9)


def test_mutual_information_agrees_with_scipys_entropies(cells):
    joint = stats.contingency.crosstab(*cells[:, :2].T).count
    entropies = [stats.entropy(counts) for counts in (joint.sum(0), joint.sum(1), joint.ravel())]
    result = bn.independence_test(cells, "X0", "X1", statistic="mi")
    assert result.statistic == pytest.approx(entropies[0] + entropies[1] - entropies[2])


def test_a_batch_equals_its_single_tests(cells):
    tests = [("X0", "X1"), ("X1", "X0", "X2"), ("X3", "X1", ["X2", "X0"])]
    batch = bn.independence_tests(cells, iter(tests))
    singles = [bn.independence_test(cells, *test) for test in tests]
    for field in ("statistic", "df", "p_value", "valid_p_value"):
        assert getattr(batch, field).tolist() == [getattr(single, field) for single in singles]
    assert batch.to_dict() == {"tests": [single.to_dict() for single in singles]}
    assert str(batch).splitlines()[1].startswith("'X1' and 'X0' given 'X2': G = ")
    assert bn.independence_tests(cells, []).p_value.shape == (0,)


def test_columns_that_no_test_names_need_not_be_discrete(cells):
    data = {"A": cells[:, 0], "B": cells[:, 1], "weight": np.linspace(0, 1, len(cells))}
    assert bn.independence_test(data, "A", "B").df == 6


@pytest.mark.checks_property(fast=[compute_log_valid_p_values])
@pytest.mark.parametrize(
    "margins",
    [([6, 6], [6, 6]), ([1, 400], [1, 400]), ([30, 30], [20, 20, 20]), ([8, 8, 8], [8, 8, 8])],
)
def test_the_valid_p_value_holds_at_every_level_given_the_margins(margins):
    row_totals, column_totals = map(np.array, margins)
    shape, distribution = (
        (len(row_totals) - 1, len(column_totals) - 1),
        stats.random_table(*margins),
    )
    corners = np.array(list(product(range(min(map(max, margins)) + 1), repeat=math.prod(shape))))
    tables = corners.reshape(-1, *shape)
    tables = np.concatenate([tables, row_totals[:-1, None] - tables.sum(2, keepdims=True)], axis=2)
    tables = np.concatenate([tables, column_totals - tables.sum(1, keepdims=True)], axis=1)
    tables = tables[tables.min(axis=(1, 2)) >= 0]
    probabilities = distribution.pmf(tables)
    assert probabilities.sum() == pytest.approx(1)
    g = 2 * (tables * np.log(np.maximum(tables, 1) / distribution.mean())).sum(axis=(1, 2))
    p_values = np.exp(
        compute_log_valid_p_values(g, np.full(len(g), math.prod(shape)), row_totals.sum())
    )
    assert p_values.min() < 0.5
    assert all(probabilities[p_values <= level].sum() <= level + 1e-12 for level in p_values)


def test_the_valid_p_value_holds_in_sparse_tables_where_the_asymptotic_one_fails():
    table = bn.as_table(np.random.default_rng(0).integers(2, size=(256, 806)))
    given = [f"X{v}" for v in range(800, 806)]
    results = bn.independence_tests(table, [(f"X{v}", f"X{v + 400}", given) for v in range(400)])
    assert is_rate_at_most(np.count_nonzero(results.valid_p_value <= 0.05), 400, 0.05)
    assert not is_rate_at_most(np.count_nonzero(results.p_value <= 0.05), 400, 0.05)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (("X0", "X0"), "must be distinct"),
        (("X0", "X1", ["X1"]), "must be distinct"),
        (("X0", "X9"), "'X9' is not a variable"),
        (("X0",), r"must be \(x, y\)"),
        ("X0", r"must be \(x, y\)"),
    ],
)
def test_invalid_test_raises(cells, test, message):
    with pytest.raises(bn.InputError, match=message):
        bn.independence_tests(bn.as_table(cells), [test])
