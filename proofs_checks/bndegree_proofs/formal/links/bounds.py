"""Coq's divergences, hard family, majority bound and DAG lists, against the reference."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

import sympy

import bndegree_reference as reference
from bndegree_proofs.formal.equalities import Equality, format_list, format_real
from bndegree_proofs.formal.terms import format_row, format_vector
from bndegree_reference.graphs import enumerate_dags
from bndegree_reference.learning.independence import compute_statistics
from bndegree_reference.learning.scores import compute_marginal_likelihood
from bndegree_reference.paper.sample_sizes import compute_majority_failure
from bndegree_reference.paper.testers import enumerate_maximal_dags
from bndegree_reference.tables import Sample, group_rows, maximize_graph_likelihood

IMPORTS = (
    "BnDegree.Library.Divergences",
    "BnDegree.Library.Majority",
    "BnDegree.Model.Dags",
    "BnDegree.Model.HiddenPoint",
    "BnDegree.Model.Notes",
)

# Evaluates everything except the operations on real numbers.
_REDUCE = "cbv -[Rplus Rminus Rmult Rdiv Ropp Rinv IZR Rabs Rpower pow sqrt exp ln]"
_MAX_COUNT = 4

# Rewrites each exp(k·ln b) to b^k, for 1 ≤ k ≤ _MAX_COUNT.
_ELIMINATE_LOGARITHMS = (
    "repeat match goal with |- context [exp ?e] => match e with context [ln ?b] => first ["
    + " | ".join(
        f"replace (exp e) with (exp (ln b) ^ {count}) by (rewrite exp_pow; f_equal; simpl; lra)"
        for count in range(1, _MAX_COUNT + 1)
    )
    + "]; rewrite (exp_ln b) by lra end end"
)


def _sample_counts(random: Random, size: int) -> list[int]:
    return [random.randint(1, _MAX_COUNT) for _ in range(size)]


def _normalize_counts(counts: list[int]) -> list[Fraction]:
    return [Fraction(count, sum(counts)) for count in counts]


def _sample_unit_vector(random: Random) -> list[Fraction]:
    """Sample a positive rational point of the unit sphere, by stereographic projection."""
    a, b = (Fraction(random.randint(1, 6), 10) for _ in range(2))
    return [value / (1 + a**2 + b**2) for value in (2 * a, 2 * b, 1 - a**2 - b**2)]


def _generate_divergences(random: Random) -> Iterator[Equality]:
    counts = _sample_counts(random, 3)
    # The denominator 17 keeps every ratio p/q different from 1.
    p, q = _normalize_counts(counts), [Fraction(n, 17) for n in random.sample((2, 6, 9), 3)]
    arguments = f"(seq 0 3) {format_vector(p)} {format_vector(q)}"
    yield Equality(
        "chi2_value", f"chi2 {arguments}", Fraction(reference.chi2(p, q)), f"{_REDUCE}; field"
    )
    yield Equality(
        "total_variation_value",
        f"total_variation {arguments}",
        reference.total_variation(p, q),
        f"{_REDUCE}; split_Rabs; lra",
    )
    yield Equality(
        "kl_value",
        f"exp ({sum(counts)} * kl {arguments})",
        Fraction(str(sympy.exp(sum(counts) * reference.kl(p, q)))),
        f"unfold kl; rewrite <- sum_scale, exp_sum; {_REDUCE}; {_ELIMINATE_LOGARITHMS}; field",
    )
    roots = _sample_unit_vector(random), _sample_unit_vector(random)
    squares = " ".join(f"(fun j => {format_vector(vector)} j ^ 2)" for vector in roots)
    p, q = ([root**2 for root in vector] for vector in roots)
    yield Equality(
        "hellinger_squared_value",
        f"hellinger_squared (seq 0 3) {squares}",
        Fraction(str(reference.hellinger_squared(p, q))),
        f"{_REDUCE}; rewrite !sqrt_pow2 by lra; field",
    )


def _generate_hard_family(random: Random) -> Iterator[Equality]:
    hidden, rare = random.sample((0, 1), 2), Fraction(random.randint(1, 9), 19)
    network = f"hidden_point_network 3 {format_row(hidden)} {format_real(rare)}"
    joint = reference.hidden_point_network(hidden, rare).joint
    for index, (cell, mass) in enumerate(joint.items()):
        term = f"{network} {format_row(cell)}"
        yield Equality(f"hidden_point_mass_{index}", term, mass, f"{_REDUCE}; lra")
    row_count = random.randint(1, 6)
    yield Equality(
        "hidden_point_risk_value",
        f"hidden_point_risk 5 {format_real(rare)} {row_count}",
        Fraction(reference.hidden_point_risk(5, rare, row_count)),
        f"{_REDUCE}; replace (2 ^ 4) with (4 ^ 2) by ring; rewrite sqrt_pow2 by lra; field",
    )


def _generate_amplification(random: Random) -> Iterator[Equality]:
    runs, failure = random.choice((3, 5, 7)), Fraction(random.randint(1, 9), 19)
    yield Equality(
        "majority_failure_value",
        f"majority_failure {runs} {format_real(failure)}",
        compute_majority_failure(runs, failure),
        f"{_REDUCE}; field",
    )
    # The checksum sums (1 + code)³, where code is the adjacency matrix read as a binary number.
    add = "fold_right Z.add 0%Z"
    for name, list_graphs in (
        ("all_dags", enumerate_dags),
        ("maximal_dags", enumerate_maximal_dags),
    ):
        for n, d in ((3, 0), (3, 2), (4, 1), (4, 2)):
            code = (
                f"{add} (flat_map (fun v => map (fun u => Z.pow 2 (Z.of_nat ({n} * v + u))) "
                f"(parents graph v)) (seq 0 {n}))"
            )
            checksum = sum(
                (1 + sum(2 ** (n * v + u) for v in range(n) for u in graph[v])) ** 3
                for graph in list_graphs(n, d)
            )
            yield Equality(
                f"{name}_{n}_{d}",
                f"IZR ({add} (map (fun graph => Z.pow (1 + {code}) 3) ({name} {n} {d})))",
                Fraction(checksum),
                "apply f_equal; vm_compute; reflexivity",
            )


def _generate_statistics(random: Random) -> Iterator[Equality]:
    counts = _sample_counts(random, 6)
    sample: Sample = {divmod(index, 3): count for index, count in enumerate(counts)}
    expected = compute_statistics(sample, 0, 1)
    table = f"(seq 0 2) (seq 0 3) (fun x y => {format_vector(counts)} (3 * x + y)%nat)"
    yield Equality(
        "pearson_value", f"pearson_statistic {table}", expected.pearson, f"{_REDUCE}; lra"
    )
    yield Equality(
        "mutual_information_value",
        f"exp ({sum(counts)} * mutual_information {table} 1)",
        expected.likelihood_ratio,
        "unfold mutual_information; rewrite <- sum_div, <- sum_scale, exp_sum; "
        f"{_REDUCE}; rewrite Rpower_1 by lra; {_ELIMINATE_LOGARITHMS}; field",
    )


def _generate_scores(random: Random) -> Iterator[Equality]:
    rows = [[random.randrange(2) for _ in range(3)] for _ in range(6)]
    graph = ((2,), (0, 2), ())
    arguments = " ".join(format_list(map(format_row, lists)) for lists in (graph, rows))
    yield Equality(
        "likelihood_score_value",
        f"exp (likelihood_score 3 {arguments})",
        maximize_graph_likelihood(group_rows(rows), graph),
        f"{_REDUCE}; rewrite !exp_plus, !exp_0, !exp_ln by lra; field",
    )
    draws = [random.randrange(3) for _ in range(5)]
    sample = group_rows([state] for state in draws)
    weight = Fraction(random.randint(1, 9), 4)
    yield Equality(
        "sequential_prediction_value",
        f"sequential_prediction {format_real(weight)} 3 {format_row(draws)}",
        compute_marginal_likelihood(sample, 0, (), 3, weight),
        f"{_REDUCE}; field",
    )
    yield Equality(
        "uniform_marginal_likelihood_value",
        f"uniform_marginal_likelihood {format_row(map(draws.count, range(3)))}",
        compute_marginal_likelihood(sample, 0, (), 3, Fraction(1)),
        "unfold uniform_marginal_likelihood; cbn [product]; rewrite !INR_IZR_INZ; "
        f"{_REDUCE}; field",
    )


def generate_equalities(random: Random) -> Iterator[Equality]:
    """Generate one equality or more for each linked definition, on instances from `random`."""
    yield from _generate_divergences(random)
    yield from _generate_hard_family(random)
    yield from _generate_amplification(random)
    yield from _generate_statistics(random)
    yield from _generate_scores(random)
