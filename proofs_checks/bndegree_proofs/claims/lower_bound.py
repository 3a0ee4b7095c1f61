"""Section 4.6: learning a network of in-degree 1 in χ² takes Ω(2^(n/2)/ε) samples."""

from fractions import Fraction
from itertools import product
from math import floor

import bndegree_reference as exact
from bndegree_proofs.claim import Claim, Counterexample, Direct
from bndegree_proofs.claims.common import (
    HALF,
    PROBABILITY,
    Counts,
    Masses,
    create_subset_parameter,
    sum_exactly,
    sum_products,
)
from bndegree_proofs.comparison import Expression
from bndegree_proofs.functions import exp, sqrt
from bndegree_proofs.parameters import Distribution, Rational, Vector, Whole


def _compute_family_sides(hidden: Counts, rare: Fraction, spike: Fraction) -> Expression:
    network = exact.hidden_point_network(hidden, rare)
    expected = {
        x: spike * rare * (x[1:] == hidden) if x[0] else (1 - rare) / 2 ** len(hidden)
        for x in network.joint
    }
    in_degree = max(map(len, network.parents))
    return [(in_degree, 1), *((network.joint[x], expected[x]) for x in network.joint)]


def _compute_hidden_point_sides(q: Masses, rare: Fraction, factor: Fraction) -> Expression:
    points = range(len(q))
    roots = [sqrt(1 + exact.chi2([int(x == hidden) for x in points], q)) for hidden in points]
    return factor * rare * (sqrt(len(q)) - 1), 2 * rare * (sum(roots) / len(q) - 1)


def _compute_closing_sides(
    root: Expression, epsilon: Expression, share: Expression, divisor: Expression
) -> Expression:
    """Take `root` for 2^(n/2), and the fraction `share` of the largest m that is allowed."""
    rare, sample_size = 2 * epsilon / root, share * root / (divisor * epsilon)
    return epsilon, 2 * rare * (root / sqrt(2) - 1) * (1 - rare * sample_size)


def _compute_lower_bound_sides(
    half: int, epsilon: Fraction, share: Fraction, divisor: Fraction
) -> Expression:
    sample_size = floor(share * 2**half / (divisor * epsilon))
    return epsilon, exact.hidden_point_risk(2 * half, 2 * epsilon / 2**half, sample_size)


def _compute_bayes_risk_sides(
    q: Masses, step: Fraction, rare: Fraction, factor: Fraction
) -> Expression:
    networks = [exact.hidden_point_network(hidden, rare) for hidden in product((0, 1), repeat=2)]

    def compute_risk(estimate: Masses) -> Fraction:
        errors = (exact.chi2(network.joint.values(), estimate) for network in networks)
        return sum_exactly(errors) / len(networks)

    optimum = tuple(mass / (4 + 4 * rare) for mass in (*[1 - rare] * 4, *[2 * rare] * 4))
    bayes_risk = factor * exact.hidden_point_risk(3, rare, 0)
    perturbed = tuple(x + step * (y - x) for x, y in zip(optimum, q, strict=True))
    return [(bayes_risk, compute_risk(perturbed)), (compute_risk(optimum) - bayes_risk, 0)]


_OPEN_UNIT_INTERVAL = Rational(0, 1, "()")
_SPLIT_PARAMETERS = {"rare": PROBABILITY, "q": _OPEN_UNIT_INTERVAL, "root": Rational(1)}

CLAIMS = [
    Claim(
        "definition-4.1",
        "Each hard instance is a network of in-degree 1. It is uniform where X1 = 0, and gives "
        "mass {spike*}ε₀ to the hidden point.",
        location="Definition 4.1",
        printed_statement="P(X1 = 1) = ε₀. The other bits are uniform given X1 = 0, and equal a "
        "uniformly drawn hidden point given X1 = 1.",
        parameters={"hidden": Vector(Whole(0, 1)), "rare": PROBABILITY},
        constants={"spike": 1},
        sides=_compute_family_sides,
        size=lambda hidden: 2 ** (len(hidden) + 1),
        is_equation=True,
        cost=3,
        wrong={"spike": HALF},
    ),
    Claim(
        "fact-4.1",
        "If Σ q ≤ 1, then Σ a/q ≥ {factor*}(Σ √a)², with equality at q = √a/Σ √a.",
        location="Fact 4.1",
        printed_statement="If Σ q ≤ 1, then Σ a/q is minimal when q ∝ √a.",
        printed="typo",
        severity="notation",
        finding="q ∝ √a is the minimum only if q also sums to 1.",
        parameters={
            "q": Distribution(1, positive=True),
            "roots": Vector(Rational(0, reach=4), like="q"),
        },
        constants={"factor": 1},
        sides=lambda q, roots, factor: (
            factor * sum(roots) ** 2,
            sum_products(roots, roots, [1 / mass for mass in q]),
        ),
        wrong={"factor": "11/10"},
    ),
    Claim(
        "fact-4.2",
        "For a positive distribution Q on k points, the mean of 1/√Q is at least {factor*}√k.",
        location="Fact 4.2",
        printed_statement="The mean of 1/Q_i subject to Σ Q_i² = 1 is minimal for a constant Q.",
        printed="typo",
        severity="notation",
        finding="Q must be positive, and has 2^(n−1) entries where the text says n − 1.",
        parameters={"q": Distribution(1, positive=True)},
        constants={"factor": 1},
        sides=lambda q, factor: (factor * sqrt(len(q)), sum(1 / sqrt(x) for x in q) / len(q)),
        cost=3,
        wrong={"factor": "11/10"},
    ),
    Claim(
        "eq-4.16",
        "For any prior, event S and non-negative loss, {factor*}E[loss on S] is at most the "
        "largest risk.",
        location="Equation 4.16",
        printed_statement="The minimax risk is at least Pr(S) times the Bayes risk given S.",
        parameters={
            "probabilities": Distribution(1),
            "risks": Vector(Rational(0), like="probabilities"),
            "event": create_subset_parameter("probabilities"),
        },
        constants={"factor": 1},
        sides=lambda probabilities, risks, event, factor: (
            factor * sum_products(probabilities, risks, event),
            max(risks),
        ),
        wrong={"factor": "11/10"},
    ),
    Claim(
        "eq-4.17",
        "(1 − ε₀)²/(1 − q) + ε₀²·g²/q ≥ {factor*}(1 − ε₀ + ε₀·g)², where g = √(1 + χ²(P₁, Q₁)).",
        location="Equation 4.17",
        printed_statement="(1 − ε₀)²/(1 − q) + ε₀²·g²/q ≥ (1 − ε₀ + ε₀·g)².",
        parameters=_SPLIT_PARAMETERS,
        constants={"factor": 1},
        sides=lambda rare, q, root, factor: (
            factor * (1 - rare + rare * root) ** 2,
            (1 - rare) ** 2 / (1 - q) + (rare * root) ** 2 / q,
        ),
        check=Direct(),
        wrong={"factor": "101/100"},
    ),
    Claim(
        "eq-4.19",
        "χ²(P, Q) ≥ {factor*}ε₀·(g − 1), whatever χ² is where X1 = 0.",
        location="Equations 4.18 and 4.19",
        printed_statement="χ²(P, Q) ≥ 2ε₀·(g − 1).",
        printed="typo",
        severity="notation",
        finding="These lines call the rare parent X_n, which elsewhere is X_1.",
        parameters={**_SPLIT_PARAMETERS, "common_chi2": Rational(0)},
        constants={"factor": 2},
        sides=lambda rare, q, root, common_chi2, factor: (
            factor * rare * (root - 1),
            (1 - rare) ** 2 * (1 + common_chi2) / (1 - q) + (rare * root) ** 2 / q - 1,
        ),
        check=Direct(),
        wrong={"factor": 3},
        depends=("eq-4.17",),
    ),
    Claim(
        "eq-4.27",
        "Samples with X1 = 0 are independent of the hidden point. So with k = 2^(n−1) points, the "
        "mean of 2ε₀·(g − 1) is at least {factor*}ε₀·(√k − 1) for every learner.",
        location="Equations 4.23, 4.24, 4.25 and 4.27",
        printed_statement="Given S, the Bayes risk is at least 2ε₀·(2^((n−1)/2) − 1).",
        parameters={"q": Distribution(positive=True), "rare": PROBABILITY},
        constants={"factor": 2},
        sides=_compute_hidden_point_sides,
        size=lambda q: len(q) ** 2,
        cost=4,
        wrong={"factor": "21/10"},
        depends=("fact-4.2",),
    ),
    Claim(
        "unseen-chance",
        "No sample has X1 = 1 with probability (1 − ε₀)^m ≥ 1 − {factor*}ε₀·m.",
        location="Proof of Proposition 4.2, first line",
        printed_statement="(1 − ε₀)^m ≥ e^(−ε₀m/2) ≥ 1 − ε₀m/2.",
        printed="false",
        severity="local",
        finding="(1 − ε₀)^m ≥ e^(−ε₀m/2) never holds for ε₀·m > 0. Nothing relies on it: the last "
        "display of the proof uses 1 − ε₀·m.",
        counterexample=Counterexample("ε₀ = 1/2 and m = 1.", lambda: (exp(-HALF / 2), HALF)),
        parameters={"rare": PROBABILITY, "samples": Whole(0, 10**4, reach=100)},
        constants={"factor": 1},
        sides=lambda rare, samples, factor: (1 - factor * rare * samples, (1 - rare) ** samples),
        wrong={"factor": HALF},
    ),
    Claim(
        "closing-steps",
        "For 2^(n/2) ≥ 5, that is n ≥ 5, ε₀ = 2ε/2^(n/2) and m ≤ 2^(n/2)/({divisor*}ε) give "
        "2ε₀·(2^((n−1)/2) − 1)·(1 − ε₀·m) ≥ ε.",
        location="Proof of Proposition 4.2, last two displays",
        printed_statement="The same inequality, with no condition on n.",
        severity="notation",
        finding="2·(2^((n−1)/2) − 1) ≥ 2^(n/2) needs n ≥ 5. The text leaves that unstated, and the "
        "asymptotic bound that it proves concerns large n.",
        counterexample=Counterexample("n = 4.", lambda: (4, 2 * (sqrt(8) - 1))),
        parameters={"root": Rational(5), "epsilon": Rational(0, 1, "(]"), "share": PROBABILITY},
        constants={"divisor": 4},
        sides=_compute_closing_sides,
        check=Direct(),
        wrong={"divisor": 3},
    ),
    Claim(
        "proposition-4.2",
        "For n ≥ 5, ε ≤ 1 and m ≤ 2^(n/2)/({divisor*}ε), every deterministic learner has an "
        "expected χ² of at least ε on some network of in-degree 1. (The search takes n = 2·half.)",
        location="Proposition 4.2",
        printed_statement="The minimax χ² risk for networks of in-degree 1 is Ω(ε) when "
        "m = O(2^(n/2)/ε).",
        finding="It holds with the paper's own constants, once n ≥ 5. Its proof does not rely on "
        "the false inequality in `unseen-chance`.",
        parameters={
            "half": Whole(3, 10, reach=6),
            "epsilon": Rational("1/16", 1),
            "share": PROBABILITY,
        },
        constants={"divisor": 4},
        sides=_compute_lower_bound_sides,
        size=lambda half, epsilon, divisor: 2**half / (4 * divisor * epsilon),
        cost=3,
        hard=({"half": 3, "epsilon": "1/16", "share": 1},),
        wrong={"divisor": 1},
        depends=("eq-4.16", "eq-4.19", "eq-4.27", "unseen-chance", "closing-steps"),
    ),
    Claim(
        "bayes-risk",
        "The Bayes risk of the hard family is exactly "
        "{factor*}(1 − ε₀)^m·((1 + ε₀(2^((n−1)/2) − 1))² − 1). (The search takes n = 3 and m = 0, "
        "and moves the optimal Q toward q.)",
        location="This library's sharper form of Proposition 4.2",
        parameters={
            "q": Distribution(8, 8, positive=True),
            "step": PROBABILITY,
            "rare": _OPEN_UNIT_INTERVAL,
        },
        constants={"factor": 1},
        sides=_compute_bayes_risk_sides,
        cost=4,
        wrong={"factor": "11/10"},
        depends=("fact-4.1",),
    ),
]
