"""Coq's identity tester, Algorithm 3 and its plans, against the reference."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import astuple, fields, replace
from fractions import Fraction
from random import Random

from bndegree_proofs.formal.equalities import Equality, format_list, format_real
from bndegree_proofs.formal.terms import format_rows
from bndegree_reference.paper.constants import Constants
from bndegree_reference.paper.identity import IdentityTester
from bndegree_reference.paper.networks import Network, States
from bndegree_reference.paper.sample_sizes import Plan, plan_samples
from bndegree_reference.paper.testers import run_on_samples
from bndegree_reference.tables import Row

IMPORTS = (
    "BnDegree.Library.Evaluation",
    "BnDegree.Model.Testers",
    "BnDegree.Proofs.IdentityCompleteness",
)

_EVALUATE = "evaluate_reals; lra"
_DISTANCE_KINDS = {"hellinger": "Hellinger", "tv": "TotalVariation"}
_STATES: States = {"a": ("0", "1"), "b": ("0", "1")}
# The parent has the higher index, so that the numbering is no topological order.
_GRAPH = ((1,), ())
_THRESHOLD_OFFSET = Fraction(1, 10**9)


def _sample_fraction(random: Random) -> Fraction:
    return Fraction(random.randint(1, 9), 10)


def _generate_cell_terms(random: Random) -> Iterator[Equality]:
    floor, weight, row_count = _sample_fraction(random), 1 + _sample_fraction(random), Fraction(7)
    cases = {
        "heavy": (floor, (1 + floor) / 2),
        "at_floor": (floor, floor),
        "light": (floor, floor / 2),
        "empty": (Fraction(0), Fraction(0)),
    }
    for name, (cell_floor, mass) in cases.items():
        tester = IdentityTester({(0,): mass}, int(row_count), cell_floor, weight, Fraction(0))
        count = random.randint(2, 6)
        arguments = " ".join(map(format_real, (row_count, cell_floor, weight, mass)))
        term = f"cell_term {arguments} {count}"
        yield Equality(f"cell_term_{name}", term, tester.compute_term((0,), count), _EVALUATE)
        p = _sample_fraction(random)
        network = Network.from_coded({"a": ("0", "1")}, ((),), [[[p, 1 - p]]])
        arguments = " ".join(map(format_real, (row_count, cell_floor, weight, p, mass)))
        for moment, value in zip(("mean", "variance"), tester.moments(network), strict=True):
            yield Equality(f"{moment}_{name}", f"cell_term_{moment} {arguments}", value, _EVALUATE)


def _generate_plans(random: Random) -> Iterator[Equality]:
    values = {field.name: _sample_fraction(random) for field in fields(Constants)}
    # The two values of tv_row_factor select the two arguments of the minimum in β.
    for index, (distance, row_factor) in enumerate((("hellinger", 1), ("tv", 1000), ("tv", 0))):
        constants = replace(Constants(**values), tv_row_factor=row_factor + Fraction(1, 10))
        epsilon = _sample_fraction(random)
        expected = plan_samples((2, 3, 6), 18, epsilon, distance, constants)
        record = " ".join(map(format_real, astuple(constants)))
        plan = (
            f"(plan_test (PaperConstants.make {record}) {_DISTANCE_KINDS[distance]} "
            f"[2; 3; 6]%nat 6 18 {format_real(epsilon)})"
        )
        for field, value in (("threshold", expected.threshold), ("row_error", expected.beta)):
            tactic = "cbn -[pow]; try apply Rmin_case_strong; intros; lra"
            yield Equality(
                f"{field}_{index}", f"plan_{field} (plan_of_learner {plan})", value, tactic
            )
        yield Equality(
            f"test_row_count_{index}",
            f"INR (test_row_count (plan_of_tester {plan}))",
            Fraction(expected.test_rows),
            "apply ceiling_eq; [lia|]; replace (INR (length _)) with (6 * 6) by (simpl; lra); "
            "rewrite sqrt_square by lra; unfold_to_reals; lra",
        )


def _format_plan(plan: Plan, constants: Constants) -> str:
    learner = " ".join(map(format_real, (plan.threshold, Fraction(plan.k), plan.beta)))
    tester = (plan.accuracy, constants.cell_floor, constants.light_weight, constants.test_cut)
    return (
        f"(Build_test_plan {_DISTANCE_KINDS[plan.distance]} (Build_learner_plan {learner} 0 0) "
        f"(Build_identity_plan {plan.test_rows} {' '.join(map(format_real, tester))}) "
        f"{format_real(constants.tv_mass_cut * plan.epsilon)})"
    )


def _build_run_tactic(learner: str, joint: Mapping[Row, Fraction]) -> str:
    """Prove the learned masses first, so that the statistic is evaluated on literals."""
    steps = [
        "unfold accepts_graph, printed_accepts_graph; cbn [plan_distance plan_of_learner "
        "run_support_sample run_learning_sample]",
        f"set (q := learn_{learner} _ _ _ _{' _' * (learner != 'unshifted')})",
    ]
    for index, (cell, mass) in enumerate(joint.items()):
        equation = f"q {format_list(map(str, cell))}%nat = {format_real(mass)}"
        steps.append(f"assert (H{index} : {equation}) by ({_EVALUATE})")
    hypotheses = ", ".join(f"?H{index}" for index in range(len(joint)))
    return "; ".join([*steps, "clearbody q", "unfold_to_reals", f"rewrite {hypotheses}", _EVALUATE])


def _generate_runs(random: Random) -> Iterator[Equality]:
    """Compare the decisions at each threshold and just below it, which determines the statistic."""
    cells: list[Row] = [(0, 0), (1, 0), (0, 1), (1, 1)]
    # Algorithm 1 keeps both states of the root, and no state of the child if the root is 1.
    support_rows: list[Row] = [(0, 0), (0, 0), (1, 0), (1, 0), (0, 1), (1, 1)]
    cases = (
        ("shifted", "hellinger", False),
        ("printed", "hellinger", True),
        ("unshifted", "tv", False),
    )
    for name, distance, printed in cases:
        rows = [support_rows, random.choices(cells, k=3), [*cells, random.choice(cells)]]
        samples = [Counter(sample) for sample in rows]
        plan = plan_samples((2, 2), 4, 1, distance).with_rows((6, 3, 4))
        plan = replace(plan, threshold=Fraction(1, 10), k=1, accuracy=Fraction(9, 10))
        constants = Constants(cell_floor=Fraction(1), tv_mass_cut=Fraction(2))
        run = run_on_samples(samples, _STATES, _GRAPH, plan, constants, printed=printed)
        result, tactic = run.identity, _build_run_tactic(name, run.learned.network.joint)
        critical_value = result.statistic / (plan.test_rows * plan.accuracy)
        outside_fraction = Fraction(result.outside_count, plan.test_rows)
        thresholds = [
            (critical_value, outside_fraction),
            (critical_value - _THRESHOLD_OFFSET, outside_fraction),
        ]
        if distance == "tv":
            thresholds.append((critical_value, outside_fraction - _THRESHOLD_OFFSET))
        terms, expected = [], 0
        for index, (test_cut, tv_mass_cut) in enumerate(thresholds):
            constants = replace(constants, test_cut=test_cut, tv_mass_cut=tv_mass_cut)
            run = run_on_samples(samples, _STATES, _GRAPH, plan, constants, printed=printed)
            expected += 2**index * run.identity.accepted
            terms.append(
                f"{2**index} * indicator ({'printed_' * printed}accepts_graph [2; 2]%nat "
                f"{_format_plan(plan, constants)} {format_rows(_GRAPH)} "
                f"(Build_run_samples {' '.join(map(format_rows, rows))}))"
            )
        yield Equality(f"decisions_{name}", " + ".join(terms), Fraction(expected), tactic)


def generate_equalities(random: Random) -> Iterator[Equality]:
    """Yield the equalities for the cell terms, the plans and single runs of Algorithm 3."""
    yield from _generate_cell_terms(random)
    yield from _generate_plans(random)
    yield from _generate_runs(random)
