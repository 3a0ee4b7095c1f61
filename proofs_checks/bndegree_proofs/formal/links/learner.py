"""Coq's networks, Algorithms 1 and 2 and the terms of the recurrence, against the reference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod
from random import Random

import bndegree_reference as reference
from bndegree_proofs.formal.equalities import Equality, format_real
from bndegree_proofs.formal.terms import format_row, format_rows, format_vector
from bndegree_reference import Network
from bndegree_reference.paper.constants import Constants
from bndegree_reference.paper.learner import learn_from_samples
from bndegree_reference.paper.networks import enumerate_cells
from bndegree_reference.paper.sample_sizes import compute_max_family_size, plan_samples
from bndegree_reference.tables import Row

IMPORTS = (
    "BnDegree.Library.Enclosures",
    "BnDegree.Library.Evaluation",
    "BnDegree.Model.Recurrence",
)

_EVALUATE = "evaluate_reals; lra"
# A filter on undecided comparisons would evaluate to a term of exponential size.
_EVALUATE_RESTRICTED = (
    "unfold partial_chi2, chi2, mass_term, mass_balance, row_term, row_term_over, partial_support; "
    f"rewrite !sum_filter; {_EVALUATE}"
)

# The parent has the higher index, so that the numbering is no topological order.
_GRAPH = ((1,), ())
_ARITIES = (3, 2)
_STATES = {"child": ("0", "1", "2"), "root": ("0", "1")}


def _format_shape(arities: Sequence[int], graph: Sequence[Row]) -> str:
    return f"{format_row(arities)} {format_rows(graph)}"


def _format_cpts(network: Network) -> str:
    branches = [
        f"| {child}%nat, {format_row(configuration)} => {format_vector(row)}"
        for child, parents in enumerate(network.parents)
        for configuration, row in zip(
            enumerate_cells([network.arities[parent] for parent in parents]),
            network.entries[child],
            strict=True,
        )
    ]
    return f"(fun v a => match v, a with {' '.join(branches)} | _, _ => fun _ => 0 end)"


def _sample_distribution(random: Random, size: int) -> list[Fraction]:
    weights = random.sample(range(1, 10), size)
    return [Fraction(weight, sum(weights)) for weight in weights]


def _sample_network(random: Random, arities: Sequence[int], graph: Sequence[Row]) -> Network:
    states = {f"X{index}": tuple(map(str, range(arity))) for index, arity in enumerate(arities)}
    cpts = [
        [_sample_distribution(random, arity) for _ in range(prod(arities[v] for v in parents))]
        for arity, parents in zip(arities, graph, strict=True)
    ]
    return Network.from_coded(states, tuple(graph), cpts)


def _generate_estimator(random: Random) -> Iterator[Equality]:
    smoothing = Fraction(random.randint(1, 9), 4)
    sample = random.choices(range(3), k=5)
    estimate = reference.add_k([sample.count(state) for state in range(3)], smoothing)
    for state, mass in enumerate(estimate):
        term = f"add_k 3 {format_real(smoothing)} {format_row(sample)} {state}"
        yield Equality(f"add_k_{state}", term, mass, _EVALUATE)

    p = _sample_distribution(random, 2)
    source = f"(seq 0 2) {format_vector(p)}"
    error = f"chi2 {source} (add_k 2 {format_real(smoothing)} sample)"
    risk = Fraction(reference.add_k_risk(p, 3, smoothing))
    yield Equality("add_k_risk", f"expectation {source} 3 (fun sample => {error})", risk, _EVALUATE)
    value, probability = next(iter(reference.add_k_errors(p, 2, smoothing).items()))
    event = f"(fun sample => Rleb ({error}) {format_real(Fraction(value))})"
    yield Equality(
        "add_k_smallest_error", f"probability {source} 2 {event}", probability, _EVALUATE
    )


def _generate_network(random: Random) -> Iterator[Equality]:
    """Use two parents of different arities, in descending order, to check the order of the rows."""
    arities, graph = (2, 3, 2), ((2, 1), (2,), ())
    p, shape = _sample_network(random, arities, graph), _format_shape(arities, graph)
    joint = f"(joint {shape} {_format_cpts(p)})"
    for index, cell in enumerate(random.sample(list(p.joint), 3)):
        yield Equality(f"joint_{index}", f"{joint} {format_row(cell)}", p.joint[cell], _EVALUATE)
    size = Fraction(compute_max_family_size(graph, arities))
    yield Equality("cpt_size_value", f"INR (cpt_size {shape} 0)", size, _EVALUATE)
    row = reference.family_masses(p, graph)[1][1]
    arguments = f"{shape} {joint} 1 [1%nat]"
    yield Equality("family_mass_value", f"family_mass {arguments} 2", row[2], _EVALUATE)
    yield Equality("parent_mass_value", f"parent_mass {arguments}", Fraction(sum(row)), _EVALUATE)


def _generate_learner(random: Random) -> Iterator[Equality]:
    # The cutoff 2τ is one draw. The child keeps two states if the root is 0, and none if it is 1.
    support_rows = [(0, 0), (0, 0), (2, 0), (2, 0), (1, 0), (0, 1), (1, 1)]
    # If the root is 1, the child's states 1 and 2 tie for the mode.
    learning_rows = [(1, 1), (2, 1), *((random.randrange(3), 0) for _ in range(3))]
    plan = replace(plan_samples(_ARITIES, 6, 1), threshold=Fraction(1, 14), k=random.randint(1, 3))
    samples = Counter[Row](support_rows), Counter[Row](learning_rows)
    learned = learn_from_samples(samples, _STATES, _GRAPH, plan)
    printed = learn_from_samples(samples, _STATES, _GRAPH, plan, printed=True)

    shape, threshold = _format_shape(_ARITIES, _GRAPH), format_real(plan.threshold)
    arguments = f"{shape} (Build_learner_plan {threshold} {plan.k} 0 0 0)"
    first, second = format_rows(support_rows), format_rows(learning_rows)
    for index, cell in enumerate([(2, 0), (1, 0), (1, 1), (2, 1)]):
        x = format_row(cell)
        shifted = f"(learn_shifted {arguments} {first} {second})"
        for name, term, value in (
            (
                "unshifted",
                f"learn_unshifted {arguments} {second} {x}",
                learned.unshifted.joint[cell],
            ),
            ("shifted", f"{shifted} {x}", learned.network.joint[cell]),
            ("positive", f"indicator (is_positive {shifted} {x})", cell in learned.support),
            (
                "frequent",
                f"indicator (frequent_support {arguments} {first} {x})",
                cell in learned.frequent,
            ),
        ):
            yield Equality(f"{name}_{index}", term, Fraction(value), _EVALUATE)
    row = f"(add_k_cpts {shape} {plan.k} {second} 0%nat [0%nat])"
    mask = f"(frequent_mask {format_rows(_GRAPH)} {threshold} {first} 0%nat [0%nat])"
    entry = printed.network.entries[0][0][2]
    yield Equality("conditioned_entry", f"condition_row 3 {row} {mask} 2", entry, _EVALUATE)


def _generate_recurrence(random: Random) -> Iterator[Equality]:
    arities = (2, 2)
    p, q = (_sample_network(random, arities, _GRAPH) for _ in range(2))
    # The threshold equals the mass of an entry, which is kept, and drops the smallest entry.
    threshold = sorted(p.joint.values())[1]
    expected, shape = reference.recurrence(p, q, threshold), _format_shape(arities, _GRAPH)
    joint, cpts = f"(joint {shape} {_format_cpts(p)})", f"{_format_cpts(p)} {_format_cpts(q)}"
    mask = f"(threshold_mask {shape} {joint} {format_real(threshold)})"
    for name, variables, values in (
        ("partial_chi2", "[0; 1]%nat", expected.chi2),
        ("row_term", "0 [1%nat]", expected.row_term),
        ("mass_term", "0 [1%nat]", expected.mass_term),
    ):
        term = f"{name} {shape} {cpts} {mask} {variables}"
        yield Equality(f"{name}_value", term, Fraction(values[-1]), _EVALUATE_RESTRICTED)
    yield Equality(
        "support_mass_value",
        f"mass (cells [2; 2]%nat) {joint} (in_support [0; 1]%nat {format_rows(_GRAPH)} {mask})",
        reference.support_mass(p, reference.support(p, threshold)),
        _EVALUATE,
    )


def _generate_plan(random: Random) -> Iterator[Equality]:
    names = ("add_k_factor", "support_factor", "support_failure", "learning_failure")
    values = [Fraction(random.randint(1, 29), 31) for _ in names]
    constants = Constants(**dict(zip(names, values, strict=True)))
    expected = plan_samples(_ARITIES, 6, Fraction(random.randint(1, 9), 10), "hellinger", constants)
    arguments = " ".join(map(format_real, values))
    plan = (
        f"(plan_learner {arguments} 3 12 {format_real(expected.threshold)} "
        f"{format_real(expected.beta)})"
    )
    # Finds ⌈ln x⌉ by trying k = 1, 2, ... until exp(k − 1) < x ≤ exp(k).
    round_logarithm = (
        "cbn [plan_learner plan_smoothing support_row_count learning_row_count]; "
        "match goal with |- context [ceiling (ln ?x)] => let rec search k := first ["
        "rewrite (ceiling_eq (ln x) k) by (lia || (enclose_exp (IZR k - 1); enclose_exp (IZR k); "
        "split; [apply Rnot_le_lt; rewrite ln_le_iff by lra | apply ln_le_iff]; lra)) "
        "| lazymatch k with 10%Z => fail | _ => let next := eval compute in (k + 1)%Z in "
        "search next end] in search 1%Z end"
    )
    yield Equality(
        "smoothing", f"plan_smoothing {plan}", Fraction(expected.k), f"{round_logarithm}; lra"
    )
    for field, row_count in (
        ("support_row_count", expected.support_rows),
        ("learning_row_count", expected.learning_rows),
    ):
        tactic = f"{round_logarithm}; apply ceiling_eq; [lia | simpl; lra]"
        yield Equality(f"{field}_value", f"INR ({field} {plan})", Fraction(row_count), tactic)


def generate_equalities(random: Random) -> Iterator[Equality]:
    """Yield equalities between Coq's model of the learner and the reference."""
    yield from _generate_estimator(random)
    yield from _generate_network(random)
    yield from _generate_learner(random)
    yield from _generate_recurrence(random)
    yield from _generate_plan(random)
