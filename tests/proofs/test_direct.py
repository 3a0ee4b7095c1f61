"""`Direct()` proves what is true and defined on the whole range, and nothing else."""

import math
import os
import random
import signal
import threading
import time
from fractions import Fraction
from itertools import product

import pytest
import sympy

import bndegree as bn
from bndegree_proofs import Claim, Direct, Distribution, Net, Rational, Vector, Whole, exp, ln, sqrt
from bndegree_proofs.claim import UndefinedSideError
from bndegree_proofs.provers import direct
from bndegree_proofs.provers.direct import prove_directly
from tests.conftest import EXAMPLE_MULTIPLIER


def create_claim(sides, given=None, **parameters):
    return Claim("example", parameters=parameters, sides=sides, given=given, check=Direct())


def check_claim(sides, given=None, **parameters):
    return bn.check_claim(create_claim(sides, given, **parameters), quick=True)


def test_a_python_branch_is_followed_both_ways():
    result = check_claim(lambda n: (n if n % 2 == 0 else 0, 1000), n=Whole(0))
    assert (result.evidence, result.counterexample.instance) == ("none", {"n": "1002"})


def test_a_pole_outside_the_searched_range_fails_the_claim():
    result = check_claim(lambda x: ((x - 1000) / (x - 1000), 1), x=Rational(0))
    assert (result.evidence, result.passed) == ("none", False)
    assert "at x = 1000: ZeroDivisionError" in str(result).replace("\n ", "")


def test_integers_are_not_treated_as_reals():
    assert check_claim(lambda n: (n, n**2), n=Whole(0, 50)).evidence == "proved"
    assert check_claim(lambda n: (n, n**2), n=Whole(0)).prover == "z3"
    assert check_claim(lambda x: (x, x**2), x=Rational(0, 50)).counterexample


def test_a_true_claim_that_z3_cannot_prove_is_not_called_false():
    result = check_claim(lambda x: ((sqrt(x) - 1) ** 2, x * ln(x) - x + 1), x=Rational(0, 9, "(]"))
    assert (result.passed, result.evidence, result.prover) == (True, "tested", None)
    assert str(result).startswith("example: not proved, and no counterexample")


def test_the_pinsker_type_bound_is_proved_for_two_and_three_states():
    result = check_claim(
        lambda p, q: (
            sum(abs(a - b) for a, b in zip(p, q, strict=True)) ** 2,
            sum((a - b) ** 2 / b for a, b in zip(p, q, strict=True)),
        ),
        p=Distribution(2, 3),
        q=Distribution(like="p", positive=True),
    )
    assert result.evidence == "proved"
    assert "distributions on 2 to 3 states" in result.formal_statement


REAL, POSITIVE = Rational(-5), Rational(0, ends="(]")
TRUE_CLAIMS = {
    "abs": create_claim(lambda x, y: (abs(x + y), abs(x) + abs(y)), x=REAL, y=REAL),
    "min and max": create_claim(lambda x, y: (min(x, y) + max(x, y), x + y), x=REAL, y=REAL),
    "guarded pole": create_claim(lambda x: (x / x if x else 1, 1), x=REAL),
    "pole excluded by given": create_claim(lambda x: (x / x, 1), lambda x: x != 0, x=REAL),
    "parity": create_claim(lambda n: (n * (n + 1) % 2, 0), n=Whole(0, 40)),
    "negative divisor": create_claim(lambda n: (n % -3, 0), n=Whole(-9)),
    "floor": create_claim(lambda x: (math.ceil(x) - math.floor(x), 1), x=REAL),
    "exp": create_claim(lambda x: (1 + x, exp(x)), x=REAL),
    "ln": create_claim(lambda x: (ln(x), x - 1), x=POSITIVE),
    "inverse functions": create_claim(lambda x: (exp(ln(x)), x), x=POSITIVE),
    "irrational constants": create_claim(lambda x: (ln(2) * x, sqrt(2) * x / 2), x=POSITIVE),
    "enumerated integer": create_claim(lambda n: (Fraction(n, 2**n), 1), n=Whole(0, 30)),
    "vector": create_claim(lambda v: (sum(v), len(v) * max(v)), v=Vector(REAL, 1, 3)),
}


@pytest.mark.parametrize("claim", TRUE_CLAIMS.values(), ids=list(TRUE_CLAIMS))
def test_a_true_claim_is_proved(claim):
    assert prove_directly(claim, {}).is_established


def catch_everything(x):
    try:
        return (int(x), 1000)
    except BaseException:
        return (0, 1)


def match_type(x):
    match x:
        case Fraction():
            return x, 1000
    return 0, 1


# Each is false or undefined only where a search of the default range would not notice.
FALSE_SIDES = {
    "equality": lambda x: (int(x == 1000), 0),
    "truth value": lambda x: (0 if x - 1000 else 1, 0),
    "set membership": lambda x: (int(x in {1000}), 0),
    "list membership": lambda x: (int(x in [999, 1000]), 0),
    "isinstance": lambda x: (x if isinstance(x, Fraction) else 0, 1000),
    "type": lambda x: (x if type(x) is Fraction else 0, 1000),
    "match": match_type,
    "hasattr": lambda x: (x if hasattr(x, "_numerator") else 0, 1000),
    "attribute": lambda x: (x.numerator, 10**12),
    "text": lambda x: (int(str(x) == "1000"), 0),
    "caught exception": catch_everything,
    "exception on one branch": lambda x: ((0, 1), (0, 1))[0 if x < 1000 else 2],
    "zero times a pole": lambda x: (0 / (x - 1000), 0),
    "cancelled root": lambda x: (sqrt(1000 - x) ** 2, 1000 - x),
    "cancelled sympy root": lambda x: (sympy.sqrt(1000 - x) ** 2, 1000 - x),
    "cancelled logarithm": lambda x: (ln(1000 - x) - ln(1000 - x), 0),
    "negative power": lambda x: (0, (x - 1000) ** -2),
    "remainder by zero": lambda x: (0 % (x - 1000), 0),
    "float comparison": lambda x: (int(x == 1000.5), 0),
    "irrational constant": lambda x: (Fraction(6932, 10000), ln(2) + 0 * x),
}


@pytest.mark.parametrize("sides", FALSE_SIDES.values(), ids=list(FALSE_SIDES))
def test_a_false_or_undefined_claim_is_not_proved(sides):
    assert not prove_directly(create_claim(sides, x=Rational(0)), {}).is_established


def test_hypotheses_must_be_defined_and_satisfiable():
    for given in (lambda x: 1 / (x - 1000) != 0, lambda x: x**2 < 0):
        claim = create_claim(lambda x: (0, 1), given, x=Rational(0))
        assert prove_directly(claim, {}).status == "failed"


def test_every_length_in_the_range_is_proved_and_networks_are_not():
    claim = create_claim(lambda p: (Fraction(1, 3), max(p)), p=Distribution(2, 4))
    assert len(prove_directly(claim, {}).counterexample.instance["p"].split(",")) == 4
    assert prove_directly(create_claim(lambda p: (0, 1), p=Net(2)), {}).status == "inconclusive"


def generate_expression(generator, depth):
    if not depth:
        return generator.choice(["x", "x", "n", "n", "F(0)", "F(1)", "F(2)", "F(-1)", "F(1, 2)"])
    a, b, c = (generate_expression(generator, generator.randrange(depth)) for _ in range(3))
    templates = [
        *(f"({a} {operator} {b})" for operator in "+-*"),
        f"(F(1) * {a} / {b})",
        f"({a} if {b} {generator.choice(['<', '<=', '=='])} {c} else {b})",
        f"({a} if n % 2 else {b})",
        *(f"{function}({a})" for function in ("abs", "sqrt", "ln", "exp")),
        *(f"{function}({a}, {b})" for function in ("min", "max")),
        f"{a} ** 2",
    ]
    return generator.choice(templates)


def test_no_proved_claim_is_refuted_or_undefined_on_a_grid():
    generator, proved_count, defect_count = random.Random(0), 0, 0
    namespace = {"F": Fraction, "sqrt": sqrt, "ln": ln, "exp": exp}
    for _ in range(120 * EXAMPLE_MULTIPLIER):
        left = generate_expression(generator, 2)
        # Equal sides make the claim true exactly if it is defined.
        right = generator.choice([left, generate_expression(generator, 2)])
        low = generator.choice([-2, 0, 1])
        sides = eval(f"lambda x, n: ({left}, {right})", namespace)
        claim = create_claim(sides, x=Rational(low, 3), n=Whole(low, 3))
        grid = product((Fraction(k, 2) for k in range(2 * low, 7)), range(low, 4))
        try:
            has_defect = any(
                claim.evaluate_instance({"x": x, "n": n}, {}).is_violated for x, n in grid
            )
        except UndefinedSideError:
            has_defect = True
        is_proved = prove_directly(claim, {}).is_established
        assert not (is_proved and has_defect), (left, right, low)
        proved_count, defect_count = proved_count + is_proved, defect_count + has_defect
    assert min(proved_count, defect_count) >= 25 * EXAMPLE_MULTIPLIER


def create_slow_claim():
    """Sums of three cubes: z3 can neither find a solution nor rule one out."""
    integers = dict.fromkeys("abc", Whole(-(10**30)))
    return create_claim(lambda a, b, c: (1, (a**3 + b**3 + c**3 - 33) ** 2), **integers)


def test_a_timeout_leaves_the_claim_unproved(monkeypatch):
    monkeypatch.setattr(direct, "TIMEOUT_SECONDS", 0.2)
    assert prove_directly(create_slow_claim(), {}).status == "inconclusive"


def test_ctrl_c_interrupts_z3_instead_of_failing_the_claim():
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    start_time = time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            prove_directly(create_slow_claim(), {})
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - start_time < 10  # The query's own timeout is 20 s.
