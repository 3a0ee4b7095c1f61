"""The search for counterexamples, the parameter ranges, and the optimization of a constant."""

import math
import random
from fractions import Fraction

import pytest

import bndegree as bn
from bndegree_proofs import Claim, Direct, Distribution, Net, Rational, Vector, Whole, ln


def check_claim(parameter, sides, **options):
    return bn.check_claim(Claim("example", parameters={"x": parameter}, sides=sides), **options)


@pytest.mark.parametrize(
    ("parameter", "sides", "expected"),
    [
        (Whole(1, 10**6), lambda x: (x, 999_990), "999991"),
        (Rational(0, 1), lambda x: (int(x == 1), 0), "1"),
        (Rational(-5, 5), lambda x: (-3, x), "-4"),
        (Distribution(2, 6), lambda x: (len(x) * max(x), Fraction(59, 10)), "1,0,0,0,0,0"),
    ],
)
def test_a_search_reaches_the_boundaries_and_shrinks(parameter, sides, expected):
    assert check_claim(parameter, sides, quick=True).counterexample.instance == {"x": expected}


def test_shrinking_on_a_huge_range_takes_few_evaluations():
    evaluated = []

    def compute_sides(x):
        evaluated.append(x)
        assert len(evaluated) < 3000
        return ln(x), 300

    result = check_claim(Rational(1, 10**131), compute_sides, quick=True)
    assert math.log(Fraction(result.counterexample.instance["x"])) >= 300


def test_hill_climbing_finds_a_narrow_violation():
    def compute_sides(x):
        return 1 + Fraction(1, 10**8), 1 + (x - Fraction(3141, 10000)) ** 2

    assert check_claim(Rational(0, 1), compute_sides).counterexample


@pytest.mark.parametrize(
    ("parameter", "sides"),
    [
        (Whole(1), lambda x: (x, 1000)),
        (Distribution(2, 9, reach=3), lambda x: (len(x), 6)),
        (Net(6, reach=2), lambda x: (len(x.variables), 5)),
    ],
)
def test_a_range_grows_while_the_slack_shrinks(parameter, sides):
    assert check_claim(parameter, sides, quick=True).counterexample


def test_growth_stays_in_the_range_and_the_region_covers_it():
    result = check_claim(Whole(1, 700, reach=100), lambda x: (x, 700), quick=True)
    assert (result.passed, result.region) == (True, {"x": "{1, …, 700}"})
    result = check_claim(Whole(1, reach=100), lambda x: (1, x), quick=True)
    assert result.region == {"x": "{1, …, 199}"}


@pytest.mark.parametrize(
    "parameter",
    [
        Rational(0, 1, "()"),
        Whole(2, 99, reach=9),
        Vector(Whole(0, 3)),
        Distribution(positive=True),
        Net(4, reach=3),
    ],
    ids=str,
)
def test_every_generated_value_is_in_range_and_round_trips_through_text(parameter):
    generator = random.Random(0)
    for start in [parameter.draw_value(generator, {}) for _ in range(20)]:
        values = [
            start,
            generator.choice(parameter.list_boundary_values({})),
            parameter.enlarge_value(start) or start,
            *list(parameter.generate_simpler_values(start))[:3],
            *list(parameter.generate_neighbors(start, Fraction(1, 8)))[:3],
        ]
        for value in values:
            assert parameter.parse_value("x", parameter.format_value(value), {}) == value


@pytest.mark.parametrize(
    ("start", "sides", "proved", "refuted"),
    [
        (1, lambda x, c: (x * (1 - x), c), "1/4", "0.2499"),
        (1, lambda x, c: (c * x * (1 - x), 1), "4", "4.001"),
    ],
)
def test_optimization_brackets_a_known_optimum(start, sides, proved, refuted):
    claim = Claim(
        "own", parameters={"x": Rational(0, 1)}, constants={"c": start}, sides=sides, check=Direct()
    )
    bounds = bn.check_claim(claim, optimize="c", quick=True).optimization
    assert (bounds.proved, bounds.refuted) == (Fraction(proved), Fraction(refuted))
    assert not bn.check_claim(claim, bounds.counterexample.instance, {"c": refuted}).passed


def test_optimization_reports_the_checked_value_of_a_coq_theorem(cli):
    run = cli("audit", "amplification", "--optimize", "runs_per_log", "--quick", "--json")
    bounds = run.json()["claims"][0]["optimization"]
    assert (bounds["proved"], bounds["prover"]) == ("17", "coq")
    assert 16.9 < Fraction(bounds["refuted"]) < 2 / math.log(9 / 8)
