"""For each constant: the printed value, the established value and the worst case of a search."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any

from bndegree_fast.constants import (
    CELL_CONSTANT_AT_ZERO,
    CELL_CONSTANT_SLOPE,
    CELL_MAX_TILT,
    PAPER_CONSTANTS,
)
from bndegree_proofs import worst_cases
from bndegree_proofs.auditing import SearchEffort, run_jobs
from bndegree_proofs.claim import Claim, call_with_values, format_assignments
from bndegree_proofs.claims.main_theorem import LEARNING_FACTOR
from bndegree_proofs.comparison import compare_sides, format_rounded_down, format_rounded_up
from bndegree_proofs.network_parameter import build_binary_network
from bndegree_proofs.parameters import Distribution, Parameter, Rational, Whole
from bndegree_proofs.registry import get_claim
from bndegree_proofs.search import Case, SearchResult, merge_results, run_search_part

_DIGIT_COUNT = 4
_NONLINEAR_COST = 10


@dataclass(frozen=True)
class _ConstantRow:
    """A constant, with a function that returns the tightest value that an instance allows."""

    name: str
    claim_id: str
    printed: str
    established: Fraction
    compute_required_value: Callable[..., object] | None = None
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    seed_instances: tuple[Mapping[str, object], ...] = ()
    size: Callable[..., object] | None = None
    is_lower_bound: bool = False
    cost: int = 3


@dataclass(frozen=True)
class AuditedConstant:
    """One row of the table of constants.

    Attributes
    ----------
    name : str
        A description of the constant.
    claim_id : str
    printed : str
        What the source text has in its place.
    established : Fraction
        The value that the claim asserts.
    worst : Fraction or None
        The tightest value that `instance` allows. None for a chosen or derived constant.
    instance : dict of str to str
    is_lower_bound : bool
        Whether a larger value is a stronger claim.
    """

    name: str
    claim_id: str
    printed: str
    established: Fraction
    worst: Fraction | None
    instance: dict[str, str]
    is_lower_bound: bool

    @property
    def ratio(self) -> Fraction | None:
        """The largest factor by which the established constant could be improved."""
        if self.worst is None or self.worst <= 0:
            return None
        ratio = self.established / self.worst
        return 1 / ratio if self.is_lower_bound else ratio

    @property
    def passed(self) -> bool:
        """Whether the worst case is consistent with the established constant."""
        return self.ratio is None or self.ratio >= 1

    def to_dict(self) -> dict[str, str]:
        """Return the row as text; the worst case is rounded away from the established value."""
        format_worst = format_rounded_up if self.is_lower_bound else format_rounded_down
        return {
            "constant": self.name,
            "claim": self.claim_id,
            "printed": self.printed,
            "established": str(self.established),
            "worst": format_worst(self.worst, _DIGIT_COUNT) if self.worst else "",
            "ratio": format_rounded_up(self.ratio, _DIGIT_COUNT - 1) if self.ratio else "",
            "instance": format_assignments(self.instance),
        }


def _create_row(
    name: str, claim_id: str, printed: str, key: str = "factor", **overrides: Any
) -> _ConstantRow:
    """Create the row of the constant `key`, by default assuming that the slack is linear in it."""
    claim = get_claim(claim_id)
    constants = claim.merge_constants()

    def solve_for_zero_slack(**instance: object) -> object:
        if not claim.check_hypotheses(instance, constants):
            return None
        slacks = (
            [compare_sides(*pair).slack for pair in claim.compute_sides(instance, values)]
            for values in (constants | {key: Fraction(0)}, constants | {key: Fraction(1)})
        )
        pairs = zip(*slacks, strict=True)
        return max((a.high / (a.low - b.high) for a, b in pairs if a != b), default=None)

    def estimate_size(**instance: object) -> object:
        return call_with_values(claim.size, instance, constants) if claim.size else 0

    row = _ConstantRow(name, claim_id, printed, constants[key], solve_for_zero_slack)
    defaults: dict[str, Any] = {
        "parameters": claim.parameters,
        "seed_instances": claim.hard,
        "size": estimate_size,
    }
    return replace(row, **defaults | overrides)


def _specify_search(
    function: Callable[..., object], seed_instance: Mapping[str, object], **parameters: Parameter
) -> dict[str, Any]:
    """Return the fields of a row whose required value `function` computes from `parameters`."""
    return {
        "compute_required_value": function,
        "parameters": parameters,
        "seed_instances": (seed_instance,),
        "size": None,
        "cost": _NONLINEAR_COST,
    }


def _build_bit_instance(threshold: str, **probabilities: str) -> dict[str, object]:
    networks = {
        name: build_binary_network(((),), [Fraction(x)]) for name, x in probabilities.items()
    }
    return {**networks, "threshold": threshold}


def _list_estimator_rows() -> list[_ConstantRow]:
    add_k = _create_row(
        "C in χ² ≤ C·(s − 1)·K/N, and so c′", "proposition-4.1", "≲", "add_k_factor"
    )
    return [
        add_k,
        replace(
            add_k,
            name="The same C, on 6 states alone",
            parameters={**add_k.parameters, "p": Distribution(6, 6)},
            seed_instances=add_k.seed_instances[:1],
        ),
        _ConstantRow("K over ln(2s/δ)", "proposition-4.1", "Θ(·)", Fraction(1)),
        _ConstantRow("C′ in N ≥ C′·K·s", "proposition-4.1", "unnamed", Fraction(0)),
        _create_row("χ² with K = ⌈ln(1/δ)⌉ over c·s·ln(s/δ)/N", "add-k-printed-smoothing", "O(·)"),
        _create_row("χ² of add-1 over s·ln²(2s/δ)/N", "laplace-rate", "O(·)"),
    ]


def _list_learner_rows() -> list[_ConstantRow]:
    near_proper = get_claim("theorem-4.1").parameters
    return [
        _create_row("a in (1 + t/n)ⁿ ≤ 1 + a·t", "compound-growth", "1"),
        _ConstantRow("c in τ = cε²/F", "theorem-4.1", "unnamed", PAPER_CONSTANTS.mass_factor),
        _ConstantRow("Algorithm 2's samples over 2^d·n²·K/ε²", "eq-4.6", "O(·)", LEARNING_FACTOR),
        _create_row(
            "Algorithm 1's samples over ln(F/f)/τ",
            "lemma-4.2",
            "3",
            "support_factor",
            **_specify_search(
                worst_cases.find_support_factor,
                {"rarity": 1000, "families": 10**120},
                rarity=Whole(4, 1000),
                families=Whole(2, 10**120, reach=10**6),
            ),
        ),
        _create_row("The mass term over cε²/n", "lemma-4.3", "2"),
        _create_row("The row term's second part over W·β", "lemma-4.4", "1"),
        _create_row("The recurrence's added term over W·β + 2cε²/n", "eq-4.12", "O(ε²/n)"),
        _create_row(
            "χ²(P, Q, S)/(cε²)",
            "lemma-4.1",
            "O(ε²)",
            cost=6,
            seed_instances=(_build_bit_instance("0.3722", p="917/2000", q="0.999999"),),
        ),
        _create_row("χ²(P, Q̃, S̃)/(cε²)", "theorem-4.1", "O(ε²)", "chi2_factor", cost=6),
        _create_row(
            "P(not S̃)/(cε²)",
            "theorem-4.1",
            "O(ε²)",
            "chi2_factor",
            established=Fraction(4),
            **_specify_search(
                worst_cases.compute_omitted_mass_factor,
                _build_bit_instance("1/8", p="0.499"),
                p=near_proper["p"],
                threshold=near_proper["threshold"],
            ),
        ),
        _create_row(
            "a in the lower bound 2^(n/2)/(a·ε)",
            "proposition-4.2",
            "4",
            "divisor",
            **_specify_search(
                worst_cases.find_lower_bound_divisor,
                {"half": 3, "epsilon": "1/16"},
                half=Whole(3, 6),
                epsilon=Rational("1/16", 1),
            ),
        ),
    ]


def _list_tester_rows() -> list[_ConstantRow]:
    return [
        _create_row(
            "Test samples over 2^(n/2)/ε²",
            "identity-tester",
            "1",
            "test_factor",
            **_specify_search(
                worst_cases.find_tester_factor,
                {"p": 8, "q": 3, "epsilon": 1},
                **get_claim("identity-tester").parameters,
            ),
        ),
        _create_row(
            "Runs over ln(1/δ)",
            "amplification",
            "O(·)",
            "runs_per_log",
            **_specify_search(
                worst_cases.compute_runs_per_log,
                {"half": 1000},
                **get_claim("amplification").parameters,
            ),
        ),
        _create_row(
            "ln(DAGs)/(d·n·ln n)",
            "dag-count",
            "O(·)",
            **_specify_search(
                worst_cases.compute_dag_exponent,
                {"n": 100, "d": 1},
                n=Whole(2, 100, reach=30),
                d=Whole(1, 5),
            ),
        ),
        _create_row("Total variation on S over ε", "section-5.1", "1/2", is_lower_bound=True),
        _create_row("a(s) as s → 0", "cell-inequality", "none", "at_zero"),
        _create_row(
            f"a(s) at s = {CELL_MAX_TILT}",
            "cell-inequality",
            "none",
            "at_zero",
            established=CELL_CONSTANT_AT_ZERO + CELL_CONSTANT_SLOPE * CELL_MAX_TILT,
            **_specify_search(
                worst_cases.compute_cell_constant,
                {"root_mean": "5/4", "root_expected": "1e-6"},
                root_mean=Rational(0, 6),
                root_expected=Rational(0, 6, "(]"),
            ),
        ),
        _create_row("k as s → 0", "refined-cell-inequality", "none", "at_zero"),
    ]


@cache
def _list_rows() -> list[_ConstantRow]:
    return [*_list_estimator_rows(), *_list_learner_rows(), *_list_tester_rows()]


def _search_row(index: int, effort: SearchEffort, seed: int, part: int) -> SearchResult:
    """Search for the least slack between the required and the established value of a row."""
    row = _list_rows()[index]
    if not (compute_required_value := row.compute_required_value):
        return SearchResult()

    def compute_sides(**instance: object) -> object:
        if (value := compute_required_value(**instance)) is None:
            return []
        return (row.established, value) if row.is_lower_bound else (value, row.established)

    claim = Claim(
        row.claim_id,
        parameters=row.parameters,
        sides=compute_sides,
        hard=row.seed_instances,
        size=row.size,
    )
    return run_search_part(claim, {}, {}, max(effort.example_count // row.cost, 2), seed, part)


def audit_constants(
    effort: SearchEffort, seed: int, executor: Executor | None
) -> list[AuditedConstant]:
    """Search for the worst case of every constant."""
    rows, parts = _list_rows(), range(effort.part_count)
    jobs = [partial(_search_row, i, effort, seed, part) for i in range(len(rows)) for part in parts]
    results = iter(run_jobs(jobs, executor))
    return [
        _summarize_row(row, merge_results(next(results) for _ in parts).closest) for row in rows
    ]


def _summarize_row(row: _ConstantRow, case: Case | None) -> AuditedConstant:
    worst = None
    if case:
        worst = Fraction(case.sides.right.high if row.is_lower_bound else case.sides.left.low)
    instance = case.instance if case else {}
    return AuditedConstant(
        row.name, row.claim_id, row.printed, row.established, worst, instance, row.is_lower_bound
    )
