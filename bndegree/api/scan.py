"""The test at every in-degree, with a recommended limit on the number of parents."""

from bndegree.api.degree import build_degree_result
from bndegree.api.preparation import prepare_table, validate_criteria
from bndegree.model.table import Data, as_table
from bndegree.results.scan import ScannedDegree, ScanResult
from bndegree.validation import validate_integer
from bndegree_fast.degree.model_selection import score_degrees
from bndegree_fast.degree.scan import scan_degrees
from bndegree_fast.runtime.budget import DEFAULT_OPERATIONS


def degree_scan(
    data: Data,
    max_degree: int = 8,
    epsilon: float = 0.2,
    alpha: float = 0.05,
    seed: int = 0,
    *,
    distance: str = "hellinger",
    budget: float = DEFAULT_OPERATIONS,
    assume_degree: int | None = None,
) -> ScanResult:
    """Bound the in-degree from below, find the smallest within `epsilon`, and recommend a limit.

    `min_degree` and `sufficient_degree` each hold with probability ``1 - alpha`` over the whole
    scan, and together with probability ``1 - 2 * alpha``.

    Parameters
    ----------
    data : Table, 2-D array or data frame
        I.i.d. observations of discrete variables, one per row.
    max_degree : int, default 8
        Largest in-degree to examine.
    epsilon, alpha, seed, distance, budget, assume_degree
        As in `degree_test`. Each in-degree has the whole `budget`.

    Returns
    -------
    ScanResult

    Raises
    ------
    InputError
        If an argument is out of range or `data` is not discrete.

    Examples
    --------
    >>> import bndegree as bn
    >>> bn.degree_scan([[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 500)
    ScanResult(min_degree=2, sufficient_degree=2)
    """
    max_degree = validate_integer("max_degree", max_degree)
    criteria = validate_criteria(epsilon, alpha, distance, assume_degree)
    prepared = prepare_table(as_table(data), seed, budget)
    max_degree = min(max_degree, prepared.split.variable_count - 1)
    scan = scan_degrees(prepared.split, max_degree, criteria)
    scores, metadata = score_degrees(prepared.split, max_degree), prepared.build_metadata()
    rows = tuple(
        ScannedDegree(
            degree,
            degree <= scan.min_degree,
            build_degree_result(decision, degree, criteria, prepared, metadata),
            scores[degree],
        )
        for degree, decision in enumerate(scan.decisions)
    )
    return ScanResult(
        min_degree=scan.min_degree,
        sufficient_degree=scan.sufficient_degree,
        recommended_degree=[score.is_near_best for score in scores].index(True),
        degrees=rows,
        network_count=scan.network_count,
        criteria=criteria,
        metadata=metadata,
    )
