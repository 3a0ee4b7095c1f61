"""The predictive distribution R of the split likelihood ratio, computed one row at a time."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import factorial, prod

import sympy

from bndegree_reference.graphs import Graph
from bndegree_reference.paper.numbers import Symbolic
from bndegree_reference.tables import Row, Sample, compute_row_probability, count_cells, fit_network

CONCENTRATIONS = [Fraction(4**power) for power in range(20)]
type Predictor = Callable[[Sample, Row], Fraction]
"""The probability of the next row, given the rows so far."""


def compute_sequence_probability(
    predict: Predictor, train_counts: Sample, test_sample: Sample
) -> Fraction:
    """Return the probability of one ordering of `test_sample`, updating after each row."""
    history, probability = Counter(train_counts), Fraction(1)
    for row in Counter(test_sample).elements():
        probability *= predict(history, row)
        history[row] += 1
    return probability


def build_polya_predictor(base: Callable[[Row], Fraction], concentration: Fraction) -> Predictor:
    """Build the Pólya urn with the base distribution `base`."""
    return lambda history, row: (
        (concentration * base(row) + history.get(row, 0)) / (concentration + sum(history.values()))
    )


def build_network_predictor(
    graph: Graph, arities: Sequence[int], prior: Callable[[int], Fraction]
) -> Predictor:
    """Build the posterior predictive of `graph`; `prior` maps a table's size to a pseudocount."""

    def predict_state(history: Sample, row: Row, child: int) -> Fraction:
        family = (*graph[child], child)
        pseudocount, cell = prior(prod(arities[v] for v in family)), tuple(row[v] for v in family)
        context_total = count_cells(history, graph[child])[cell[:-1]] + pseudocount * arities[child]
        return (count_cells(history, family)[cell] + pseudocount) / context_total

    return lambda history, row: prod(
        (predict_state(history, row, v) for v in range(len(graph))), start=Fraction(1)
    )


def compute_log_polya_predictive(
    base: Mapping[Row, Fraction],
    train_counts: Sample,
    test_sample: Sample,
    concentrations: Sequence[Fraction],
) -> list[Symbolic]:
    """Return ln of the probability of `test_sample` under the urn of each concentration."""
    return [
        sympy.log(
            compute_sequence_probability(
                build_polya_predictor(base.__getitem__, k), train_counts, test_sample
            )
        )
        for k in concentrations
    ]


def compute_log_outside_predictive(outside_count: int, row_count: int) -> Symbolic:
    """Return ln of the mean of 1[no row outside S] and ∫ η^outside·(1 − η)^inside dη."""
    beta_integral = Fraction(
        factorial(outside_count) * factorial(row_count - outside_count), factorial(row_count + 1)
    )
    return sympy.log((beta_integral + (outside_count == 0)) / 2)


def compute_log_predictive(train_sample: Sample, test_sample: Sample, graph: Graph) -> Symbolic:
    """Return ln R(`test_sample`). S holds the states that occur in `train_sample`."""
    states = [sorted({row[v] for row in train_sample}) for v in range(len(graph))]
    arities = list(map(len, states))

    def restrict_sample(sample: Sample) -> Sample:
        return {
            tuple(
                known_states.index(state) for known_states, state in zip(states, row, strict=True)
            ): count
            for row, count in sample.items()
            if all(state in known_states for known_states, state in zip(states, row, strict=True))
        }

    train_counts, test_counts = restrict_sample(train_sample), restrict_sample(test_sample)
    cpts = fit_network(train_counts, graph, arities, Fraction(1, 2))
    networks = [
        build_network_predictor(graph, arities, lambda _: Fraction(1)),
        build_network_predictor(graph, arities, lambda cell_count: Fraction(1, cell_count)),
    ]
    urns = [
        build_polya_predictor(lambda row: compute_row_probability(graph, cpts, row), k)
        for k in CONCENTRATIONS
    ]
    mixture = sum(
        compute_sequence_probability(predict, train_counts, test_counts) / (2 * len(predictors))
        for predictors in (networks, urns)
        for predict in predictors
    )
    row_count = sum(test_sample.values())
    return sympy.log(mixture) + compute_log_outside_predictive(
        row_count - sum(test_counts.values()), row_count
    )
