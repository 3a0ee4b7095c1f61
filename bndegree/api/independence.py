"""Tests of conditional independence, singly and in batches."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, get_args

from bndegree.formatting import format_names
from bndegree.model.labels import create_label
from bndegree.model.names import get_index
from bndegree.model.table import Data, Table, as_table
from bndegree.results.independence import IndependenceResult, IndependenceResults
from bndegree.validation import validate_choice
from bndegree_fast.data.counting import pad_sets
from bndegree_fast.errors import InputError
from bndegree_fast.learning.independence import Statistic, compute_statistics

_STATISTICS = get_args(Statistic)


def independence_test(
    data: Data, x: Any, y: Any, given: Iterable[Any] = (), statistic: str = "g"
) -> IndependenceResult:
    """Test whether `x` and `y` are conditionally independent given the variables `given`.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        I.i.d. observations. Only the columns of the test must be discrete.
    x, y : str
    given : str or iterable of str, default ()
    statistic : {"g", "pearson", "mi"}, default "g"
        The likelihood ratio statistic, Pearson's χ² or the mutual information in nats, without a
        continuity correction.

    Returns
    -------
    IndependenceResult
        `p_value` is asymptotic, and `valid_p_value` is valid at every sample size.

    Raises
    ------
    InputError
        If a name is not a variable or occurs twice.

    Examples
    --------
    >>> import bndegree as bn
    >>> data = {"A": [0, 0, 1, 1] * 25, "B": [0, 1, 0, 1] * 25, "C": [0, 1, 1, 0] * 25}
    >>> bn.independence_test(data, "A", "B").p_value
    1.0
    >>> bn.independence_test(data, "A", "B", given=["C"]).valid_p_value < 1e-10
    True
    """
    return IndependenceResult(independence_tests(data, [(x, y, given)], statistic), 0)


def independence_tests(
    data: Data, tests: Iterable[Sequence[Any]], statistic: str = "g"
) -> IndependenceResults:
    """Run a batch of conditional independence tests, without a multiplicity correction.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        I.i.d. observations. Only the columns of the tests must be discrete.
    tests : iterable of (x, y) or (x, y, given)
    statistic : {"g", "pearson", "mi"}, default "g"

    Returns
    -------
    IndependenceResults

    Raises
    ------
    InputError
        If a test is malformed, or a name is not a variable or occurs twice in one test.

    Examples
    --------
    >>> import bndegree as bn
    >>> data = {"A": [0, 0, 1, 1] * 25, "B": [0, 1, 0, 1] * 25, "C": [0, 1, 1, 0] * 25}
    >>> bn.independence_tests(data, [("A", "B"), ("A", "B", ["C"])]).df.tolist()
    [1, 2]
    """
    kind = validate_choice("statistic", statistic, _STATISTICS)
    named_tests = [_validate_test(test) for test in tests]
    names = list(dict.fromkeys(chain.from_iterable(named_tests)))
    table = data if isinstance(data, Table) else as_table(data, columns=names or None)
    indices = {name: get_index(name, table.indices) for name in names}
    coded_tests = pad_sets([[indices[name] for name in test] for test in named_tests])
    statistics = compute_statistics(table.packed, coded_tests)
    return IndependenceResults(named_tests, kind, table.rows, table.assumptions, statistics)


def _validate_test(test: Sequence[Any]) -> tuple[str, ...]:
    """Return the conditioning variables of `test`, followed by X and Y."""
    if not isinstance(test, (tuple, list)) or len(test) not in (2, 3):
        raise InputError(f"each test must be (x, y) or (x, y, given), got {test!r}")
    given = test[2] if len(test) == 3 and test[2] is not None else ()
    if isinstance(given, str) or not hasattr(given, "__iter__"):
        given = (given,)
    names = [n if isinstance(n, str) else create_label(n) for n in (*given, test[0], test[1])]
    if len(set(names)) < len(names):
        raise InputError(f"x, y and given must be distinct variables, got {format_names(names)}")
    return tuple(names)
