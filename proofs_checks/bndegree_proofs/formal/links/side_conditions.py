"""Coq's side conditions and DAG count, against the plans that the library chooses and verifies."""

import math
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from bndegree_fast.paper.plans import Plan, TestingProblem, bound_far_outside_mass
from bndegree_fast.paper.rationals import ceil_log
from bndegree_fast.paper.sample_sizes import TesterDesign, bound_dag_count, design_tester
from bndegree_fast.paper.side_conditions import bound_learner_error, find_witnesses
from bndegree_proofs.formal.equalities import Equality, format_real

IMPORTS = (
    "BnDegree.Constants",
    "BnDegree.Library.Evaluation",
    "BnDegree.Model.DagCount",
    "BnDegree.Proofs.PlanCertificates",
)

# Coq encloses exp to 15 digits, so each irrational bound gets a larger margin.
_SCALE = 10**11
_MAX_EXPONENT = 12
_EPSILON = Fraction(1, 10)


def _format_upper_bound(value: Fraction | float, margin: int = 1) -> str:
    return format_real(Fraction(math.ceil(value * _SCALE) + margin, _SCALE))


def _format_plan(design: TesterDesign) -> str:
    plan, constants = design.plan, design.constants
    learner = " ".join(map(format_real, (plan.threshold, Fraction(plan.k), plan.beta)))
    tester = (plan.accuracy, constants.cell_floor, constants.light_weight, constants.test_cut)
    return (
        f"(Build_test_plan {'TotalVariation' if plan.distance == 'tv' else 'Hellinger'} "
        f"(Build_learner_plan {learner} (Z.to_nat {plan.support_rows}) "
        f"(Z.to_nat {plan.learning_rows})) "
        f"(Build_identity_plan (Z.to_nat {plan.test_rows}) {' '.join(map(format_real, tester))}) "
        f"{format_real(constants.tv_mass_cut * plan.epsilon)})"
    )


def _build_enclosure(exponent: Fraction | int) -> str:
    """Return a tactic that adds a lower bound on exp(`exponent`) to the context."""
    if isinstance(exponent, int):
        return f"bound_exp_below {exponent}%nat {exponent}"
    return f"enclose_exp {format_real(exponent)}"


def _build_exp_tactic(exponent: Fraction | int) -> str:
    """Return a tactic for ``exp x <= bound``, given x ≤ −`exponent` ≤ ln(bound)."""
    term = format_real(exponent)
    return f"apply (exp_le_of_exponent {term}); [|{_build_enclosure(exponent)}]; lra"


def _round_count_exponent(plan: Plan, outside_mass: Fraction, limit: Fraction) -> Fraction:
    """Round the exponent of the outside count's tail down to a number that is cheap to enclose."""
    exponent = plan.test_rows * (limit - outside_mass) ** 2 / (limit + outside_mass)
    return min(Fraction(math.floor(16 * exponent), 16), Fraction(_MAX_EXPONENT))


def _build_certificate(problem: TestingProblem, design: TesterDesign) -> str:
    """Return a proof of the side conditions, with the witnesses that the library finds."""
    plan, constants, n = design.plan, design.constants, len(problem.arities)
    tilt, ratio = find_witnesses(problem, plan, constants)
    outside_mass = 4 * problem.entry_count * plan.threshold
    learner_error = bound_learner_error(problem, plan)
    ratio_margin = math.ceil(2 / (ratio * constants.cell_floor)) + 1
    false_acceptance = _build_exp_tactic(ceil_log(problem.graph_count / constants.failure))
    rejection = (
        f"split; [lra|]; exists {_format_upper_bound(ratio, ratio_margin)}; "
        "do 2 (split; [lra|]); apply div_le_iff; lra"
    )
    if plan.distance == "tv":
        exponent = _round_count_exponent(plan, outside_mass, constants.tv_mass_cut * plan.epsilon)
        distance_conditions = (
            f"split; [exists {format_real(bound_far_outside_mass(constants) * plan.epsilon)}; "
            f"do 3 (split; [lra|]); {false_acceptance}|]; enclose_exp 1; do 2 (split; [lra|]); "
            f"exists {_format_upper_bound(math.exp(-exponent))}; "
            f"split; [split; [lra | {_build_exp_tactic(exponent)}]|]"
        )
    else:
        distance_conditions = (
            f"do 2 (split; [lra|]); exists {format_real(plan.beta * n / (2 * plan.threshold))}, "
            f"{format_real(outside_mass / plan.accuracy)}; do 4 (split; [lra|])"
        )
    support_exponent = ceil_log(problem.entry_count / constants.support_failure)
    steps = (
        "destruct ClassicalDedekindReals.sig_not_dec as [|Hfalse]; [reflexivity|]; destruct Hfalse",
        "autounfold with constants; unfold_side_conditions",
        f"replace (sqrt (2 ^ {n})) with (2 ^ {n // 2}) "
        "by (symmetry; apply sqrt_lem_1; lra); do 2 (split; [lra|])",
        f"split; [exists {format_real(tilt)}; do 2 (split; [lra|]); {false_acceptance}|]",
        f"exists {format_real(constants.support_failure)}, "
        f"{format_real(constants.learning_failure)}, {_format_upper_bound(learner_error)}",
        "do 2 (split; [lra|])",
        "split; [do 2 (split; [lra|]); "
        f"split; [apply ln_le_iff; [|{_build_enclosure(plan.k)}]; lra|]; "
        f"split; [apply (scaled_ln_le {support_exponent}); "
        f"[| | |{_build_enclosure(support_exponent)}]|]; lra|]",
        distance_conditions,
        rejection,
    )
    return ".\n  ".join(steps)


def generate_equalities(random: Random) -> Iterator[Equality]:
    """Yield the DAG counts, and the truth value 1 of the side conditions of optimized plans."""
    for n, d in ((random.randint(2, 7), 1), (random.randint(3, 6), 2), (3, 4), (12, 1)):
        yield Equality(
            f"dag_count_{n}_{d}",
            f"dag_count_bound {n} {d}",
            Fraction(bound_dag_count(n, d)),
            "unfold dag_count_bound; apply Rmin_case_strong; unfold_to_reals; lra",
        )
    # Each n is even, so that √D is rational.
    for n, d, distance, delta in (
        (10, 2, "hellinger", Fraction(1, 3)),
        (10, 2, "tv", Fraction(1, 3)),
        (4, 1, "hellinger", Fraction(1, 100)),
    ):
        family_size = 2 ** (d + 1)
        problem = TestingProblem((2,) * n, family_size, _EPSILON, distance, bound_dag_count(n, d))
        design = design_tester(problem, delta)
        failure = design.constants.failure
        conditions = (
            "is_sufficient_test_plan add_k_factor support_factor cell_constant_at_zero "
            f"cell_constant_slope (binary_arities {n}) 2 {family_size} {format_real(_EPSILON)} "
            f"{_format_plan(design)} {format_real(failure / problem.graph_count)} "
            f"{format_real(failure)}"
        )
        yield Equality(
            f"plan_{n}_{d}_{distance}",
            f"if ClassicalDedekindReals.sig_not_dec ({conditions}) then 1 else 0",
            Fraction(design.is_verified),
            _build_certificate(problem, design),
        )
