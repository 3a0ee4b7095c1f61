"""The notes on structure learning."""

from fractions import Fraction
from itertools import pairwise, product
from math import comb, factorial, prod

from sympy import Integer

import bndegree_reference as exact
from bndegree_proofs.claim import Claim, Counterexample
from bndegree_proofs.claims.common import (
    HALF,
    PROBABILITY,
    Counts,
    compute_expectation,
    sum_exactly,
)
from bndegree_proofs.comparison import Expression
from bndegree_proofs.functions import ln
from bndegree_proofs.parameters import Distribution, Vector, Whole
from bndegree_reference import tables


def _compute_parameter_count_sides(states: int, variables: int, spare: Fraction) -> Expression:
    parameter_count = sum((states - 1) * states**in_degree for in_degree in range(variables))
    return parameter_count, states**variables - spare


def _compute_likelihood(q: Expression, counts: Counts) -> Expression:
    return prod(mass**count for mass, count in zip(q, counts, strict=True))


def compute_joint_and_product(
    counts: Counts, row_count: int = 2
) -> tuple[list[Fraction], list[Fraction]]:
    """Return the frequencies of a row-major contingency table, and the product of their margins."""
    joint = [Fraction(count, sum(counts)) for count in counts]
    column_count = len(counts) // row_count
    row_sums = [sum(joint[row * column_count :][:column_count]) for row in range(row_count)]
    column_sums = [sum(joint[column::column_count]) for column in range(column_count)]
    return joint, [Fraction(row * column) for row, column in product(row_sums, column_sums)]


def _compute_pearson_statistic(counts: Counts) -> Expression:
    return sum(counts) * exact.chi2(*compute_joint_and_product(counts))


def _compute_information(counts: Counts, power: Fraction) -> Expression:
    """Return (1/M)·Σ M[x, y]·ln(M^power·M[x, y]/(M[x]·M[y]))."""
    return exact.kl(*compute_joint_and_product(counts)) + (power - 1) * ln(sum(counts))


def _evaluate_printed_rule() -> Expression:
    level = Fraction(1, 20)
    rejection_probability = compute_expectation(
        [HALF**2] * 4, 20, lambda counts: _compute_pearson_statistic(counts) > level
    )
    return rejection_probability, level


def _compute_rule_sides(
    first: int, second: int, ones: int, level: Fraction, factor: Fraction
) -> Expression:
    """Distribute `ones` ones at random over two groups of `first` and `second` rows."""
    null_distribution = [
        (
            _compute_pearson_statistic((n, first - n, ones - n, second - ones + n)),
            Fraction(comb(first, n) * comb(second, ones - n), comb(first + second, ones)),
        )
        for n in range(max(ones - second, 0), min(first, ones) + 1)
    ]

    def compute_p_value(observed: Fraction) -> Fraction:
        return sum_exactly(mass for statistic, mass in null_distribution if statistic >= observed)

    rejected = (mass for x, mass in null_distribution if compute_p_value(x) <= factor * level)
    return sum_exactly(rejected), level


def _compute_score_sides(counts: Counts, factor: Fraction) -> Expression:
    sample = {x: n for x, n in zip(product((0, 1), repeat=3), counts, strict=True) if n}
    nested_graphs = [((), (), ()), ((), (0,), ()), ((), (0,), (1,)), ((), (0,), (0, 1))]
    likelihoods = [
        tables.compute_likelihood(
            graph, tables.fit_network(sample, graph, [2] * 3, Fraction(0)), sample
        )
        for graph in nested_graphs
    ]
    return [(smaller, factor * larger) for smaller, larger in pairwise(likelihoods)]


def _compute_marginal_likelihood(counts: Counts) -> Fraction:
    """Return the integral of the likelihood under a uniform prior."""
    numerator = factorial(len(counts) - 1) * prod(map(factorial, counts))
    return Fraction(numerator, factorial(sum(counts) + len(counts) - 1))


def _compute_bayesian_sides(counts: Counts, pseudocount: Fraction) -> Expression:
    prefix_counts, probability = [0] * len(counts), Fraction(1)
    for state, count in enumerate(counts):
        for _ in range(count):
            probability *= exact.add_k(prefix_counts, pseudocount)[state]
            prefix_counts[state] += 1
    return _compute_marginal_likelihood(counts), probability


def _compute_bic_sides(ones: int, zeros: int, dimension: Fraction) -> Expression:
    counts, p = (ones, zeros), Fraction(ones, ones + zeros)
    ratio = _compute_marginal_likelihood(counts) / _compute_likelihood((p, 1 - p), counts)
    squared_ratio = ratio**2 * Integer(ones + zeros) ** dimension
    return [(2 * p * (1 - p), squared_ratio), (squared_ratio, 8 * p * (1 - p))]


def _is_two_row_table(counts: Counts) -> bool:
    return len(counts) % 2 == 0 and any(counts)


_COUNT = Whole(0, 10**4, reach=12)
_TABLE_PARAMETERS = {"counts": Vector(_COUNT, 4, 8)}

CLAIMS = [
    Claim(
        "notes-parameter-count",
        "A complete network on n variables of k states has kⁿ − {spare} free parameters.",
        location="Notes, first line",
        printed_statement="A joint distribution on n variables of k states has kⁿ − 1 parameters.",
        parameters={"states": Whole(1, 1000, reach=50), "variables": Whole(1, 1000, reach=50)},
        constants={"spare": 1},
        sides=_compute_parameter_count_sides,
        is_equation=True,
        wrong={"spare": 0},
    ),
    Claim(
        "notes-maximum-likelihood",
        "The frequencies, with a pseudocount of {pseudocount}, maximize the likelihood of a row "
        "of a CPT.",
        location="Notes, learning parameters",
        printed_statement="The parameters of a network can be estimated by maximum likelihood.",
        parameters={"q": Distribution(), "counts": Vector(_COUNT, like="q")},
        constants={"pseudocount": 0},
        given=lambda counts: any(counts),
        sides=lambda q, counts, pseudocount: (
            _compute_likelihood(q, counts),
            _compute_likelihood(exact.add_k(counts, pseudocount), counts),
        ),
        wrong={"pseudocount": 1},
    ),
    Claim(
        "notes-pearson",
        "Pearson's statistic is at least {factor*}M·TV², where TV is the distance from the table "
        "to the product of its margins. So it approaches 0 only near independence. (The search "
        "takes tables of two rows.)",
        location="Notes, the χ² statistic",
        printed_statement="Pearson's statistic approaches 0 as the variables approach "
        "independence.",
        parameters=_TABLE_PARAMETERS,
        constants={"factor": 4},
        given=_is_two_row_table,
        sides=lambda counts, factor: (
            factor * sum(counts) * exact.total_variation(*compute_joint_and_product(counts)) ** 2,
            _compute_pearson_statistic(counts),
        ),
        hard=({"counts": "0,1,1,0"},),
        wrong={"factor": 5},
    ),
    Claim(
        "notes-mutual-information",
        "I = (1/M)·Σ M[x, y]·ln(M^({power})·M[x, y]/(M[x]·M[y])) lies between 0 and χ²/M, and so "
        "is 0 at independence. (The search takes tables of two rows.)",
        location="Notes, mutual information",
        printed_statement="The mutual information is (1/M)·Σ M[x, y]·ln(M[x, y]/(M[x]·M[y])).",
        printed="false",
        severity="local",
        finding="A factor M is missing inside the logarithm, so the formula gives I − ln M.",
        counterexample=Counterexample(
            "Four rows, one in each cell of a 2 × 2 table: the printed formula, and I.",
            lambda: (_compute_information((1, 1, 1, 1), Fraction(0)), 0),
            is_equation=True,
        ),
        parameters=_TABLE_PARAMETERS,
        constants={"power": 1},
        given=_is_two_row_table,
        sides=lambda counts, power: [
            (0, information := _compute_information(counts, power)),
            (information, _compute_pearson_statistic(counts) / sum(counts)),
        ],
        cost=3,
        wrong={"power": 0},
    ),
    Claim(
        "notes-decision-rule",
        "Reject if the exact p-value of the statistic, given the margins, is at most {factor*}t. "
        "Then a true null hypothesis is rejected with probability at most t.",
        location="Notes, the decision rule",
        printed_statement="Choose a p-value t, and accept if the statistic is at most t.",
        printed="false",
        severity="local",
        finding="The rule compares the statistic itself with the significance level t.",
        counterexample=Counterexample(
            "Two independent fair bits, 20 rows and t = 0.05: the probability of rejection, and t.",
            _evaluate_printed_rule,
        ),
        parameters={
            "first": Whole(1, 100, reach=20),
            "second": Whole(1, 100, reach=20),
            "ones": Whole(0, 200, reach=20),
            "level": PROBABILITY,
        },
        constants={"factor": 1},
        given=lambda first, second, ones: ones <= first + second,
        sides=_compute_rule_sides,
        cost=2,
        wrong={"factor": "11/10"},
    ),
    Claim(
        "notes-likelihood-score",
        "If G′ has every arc of G, the maximum likelihoods satisfy L(G) ≤ {factor*}L(G′). So this "
        "score needs a limit on the in-degree or a penalty. (The search takes three bits.)",
        location="Notes, the log-likelihood score",
        printed_statement="A graph is scored by the log-likelihood of its fitted parameters.",
        parameters={"counts": Vector(_COUNT, 8, 8)},
        constants={"factor": 1},
        given=lambda counts: any(counts) and len(counts) == 8,
        sides=_compute_score_sides,
        cost=2,
        wrong={"factor": "99/100"},
    ),
    Claim(
        "notes-bayesian-score",
        "Under uniform Dirichlet priors, each row of a CPT contributes to p(D | G) the factor "
        "(r − 1)!·Π N!/(M + r − 1)!, which is the product of its add-{pseudocount} predictions.",
        location="Notes, the Bayesian score",
        printed_statement="The Bayesian score is ln p(D | G) + ln p(G).",
        parameters={"counts": Vector(Whole(0, 200, reach=8), 2, 5)},
        constants={"pseudocount": 1},
        sides=_compute_bayesian_sides,
        is_equation=True,
        wrong={"pseudocount": HALF},
    ),
    Claim(
        "notes-bic",
        "For one bit with frequency 0 < p < 1, a uniform prior and Dim = {dimension}, the square "
        "of p(D | G)/exp(BIC) lies between 2p(1 − p) and 8p(1 − p), for every M.",
        location="Notes, the Bayes information criterion",
        printed_statement="BIC is the maximum log-likelihood less Dim(G)·(ln M)/2.",
        printed="typo",
        severity="notation",
        finding="A bracket is misplaced, and the Dirichlet prior is over parameters, not graphs.",
        parameters={"ones": Whole(1, 2000, reach=300), "zeros": Whole(1, 2000, reach=300)},
        constants={"dimension": 1},
        sides=_compute_bic_sides,
        wrong={"dimension": 2},
    ),
]
