"""Validation and encoding of the prior knowledge that `learn` and `arc_probabilities` take."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from bndegree.formatting import format_count, format_names
from bndegree.model.names import GraphLike, encode_graph, get_index
from bndegree.model.table import Table
from bndegree.results.settings import Arc, StructureConstraints
from bndegree.validation import validate_integer
from bndegree_fast.errors import InputError
from bndegree_fast.learning.canonical import LearningProblem, build_problem
from bndegree_fast.search.constraints import build_constraints

type Arcs = Iterable[Sequence[Any]] | GraphLike
"""Pairs (parent, child), or a mapping from each child to its parents."""
type Tiers = Sequence[Iterable[Any]]


def validate_constraints(
    table: Table,
    max_in_degree: int,
    required: Arcs,
    forbidden: Arcs,
    limits: Mapping[Any, int] | None,
    tiers: Tiers | None,
) -> StructureConstraints:
    """Resolve the arguments against the variables of `table`, and reject contradictions."""
    constraints = StructureConstraints(
        max_in_degree,
        _validate_arcs("required", required, table),
        _validate_arcs("forbidden", forbidden, table),
        _validate_limits(limits, table),
        _validate_tiers(tiers, table),
    )
    tier_indices = {name: index for index, tier in enumerate(constraints.tiers) for name in tier}
    forbidden_arcs = set(constraints.forbidden)
    for parent, child in constraints.required:
        if (parent, child) in forbidden_arcs:
            raise InputError(f"the arc {parent!r} → {child!r} is both required and forbidden")
        if child in tier_indices and tier_indices.get(parent, 0) > tier_indices[child]:
            raise InputError(
                f"the required arc {parent!r} → {child!r} points from tier "
                f"{tier_indices[parent] + 1} to the earlier tier {tier_indices[child] + 1}"
            )
    for child, parent_count in Counter(child for _, child in constraints.required).items():
        if parent_count > (limit := constraints.limits.get(child, max_in_degree)):
            raise InputError(
                f"{child!r} has {format_count(parent_count, 'required parent')}, but its maximum "
                f"in-degree is {limit}"
            )
    return constraints


def encode_problem(table: Table, constraints: StructureConstraints) -> LearningProblem:
    """Encode `table` and `constraints` for the fast path."""
    names, indices = table.variables, table.indices
    required = encode_graph(constraints.required, names)
    limits = (constraints.limits.get(name, constraints.max_in_degree) for name in names)
    max_in_degrees = np.array([min(limit, len(names) - 1) for limit in limits])
    # Comparisons with NaN are false, which leaves variables without a tier unconstrained.
    tier_indices = np.full(len(names), np.nan)
    for tier_index, tier in enumerate(constraints.tiers):
        tier_indices[[indices[name] for name in tier]] = tier_index
    is_forbidden = tier_indices[:, None] < tier_indices
    for parent, child in constraints.forbidden:
        is_forbidden[indices[child], indices[parent]] = True
    coded_constraints = build_constraints(max_in_degrees, required, is_forbidden)
    return build_problem(table.packed, table.states, coded_constraints)


def list_assumptions(
    table: Table, constraints: StructureConstraints, problem: LearningProblem
) -> tuple[str, ...]:
    """Return the sentences that name the constant columns and the variables without a tier."""
    assumptions = []
    if constant_names := list(compress(table.variables, problem.order.is_constant)):
        assumptions.append(
            f"Constant columns get no arcs, unless required: {format_names(constant_names)}."
        )
    tiered = {name for tier in constraints.tiers for name in tier}
    if tiered and (untiered := [name for name in table.variables if name not in tiered]):
        assumptions.append(
            f"Variables in no tier can be parents or children of any: {format_names(untiered)}."
        )
    return tuple(assumptions)


def _resolve_name(name: object, table: Table) -> str:
    return table.variables[get_index(name, table.indices)]


def _list_names(names: object) -> Iterable[object]:
    """Return `names` as an iterable, accepting a single name in place of a list."""
    return names if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _validate_arcs(argument: str, arcs: Arcs, table: Table) -> tuple[Arc, ...]:
    if isinstance(arcs, Mapping):
        arcs = [(parent, child) for child, names in arcs.items() for parent in _list_names(names)]
    resolved = set()
    for arc in _list_names(arcs):
        if not isinstance(arc, tuple | list) or len(arc) != 2:
            raise InputError(f"{argument} must contain pairs (parent, child), got {arc!r}")
        resolved.add((_resolve_name(arc[0], table), _resolve_name(arc[1], table)))
    return tuple(sorted(resolved))


def _validate_limits(limits: Mapping[Any, int] | None, table: Table) -> dict[str, int]:
    if not isinstance(limits, Mapping | None):
        raise InputError(f"limits must map variables to maximum in-degrees, got {limits!r}")
    return {
        _resolve_name(name, table): validate_integer(f"limits[{name!r}]", limit)
        for name, limit in (limits or {}).items()
    }


def _validate_tiers(tiers: Tiers | None, table: Table) -> tuple[tuple[str, ...], ...]:
    if tiers is None:
        return ()
    if isinstance(tiers, str | Mapping | set | frozenset) or not isinstance(tiers, Iterable):
        raise InputError(f"tiers must be a list of lists of variables, got {tiers!r}")
    resolved = tuple(
        tuple(sorted({_resolve_name(name, table) for name in _list_names(tier)})) for tier in tiers
    )
    counts = Counter(name for tier in resolved for name in tier)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"tiers must be disjoint, got {format_names(repeated)} in several tiers")
    return resolved
