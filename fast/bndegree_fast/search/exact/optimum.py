"""The choice between the two exact solvers whose cost is known in advance."""

from bndegree_fast.arrays import Ints
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.exact.forests import estimate_forest_cost, find_optimal_forest
from bndegree_fast.search.exact.subsets import estimate_subset_search_cost, run_subset_search


def get_solver_name(max_in_degree: int) -> str:
    """Return the name that results give to the solver for `max_in_degree`."""
    return "optimal branching" if max_in_degree <= 1 else "subset search"


def estimate_solver_cost(variable_count: int, max_in_degree: int) -> float:
    """Estimate the operations of `find_optimal_selection`; infinite above its memory limit."""
    cost = estimate_subset_search_cost(variable_count)
    return min(cost, estimate_forest_cost(variable_count)) if max_in_degree <= 1 else cost


def find_optimal_selection(candidates: Candidates) -> Ints:
    """Return the acyclic selection of maximum total score, using the cheaper solver."""
    variable_count = candidates.variable_count
    cost = estimate_solver_cost(variable_count, candidates.parents.shape[1])
    if cost < estimate_subset_search_cost(variable_count):
        return find_optimal_forest(candidates)
    return run_subset_search(candidates)
