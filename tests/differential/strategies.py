"""Small encoded tables, graphs and networks, for the fast path and for the reference."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from bndegree_fast.data.packed import pack_codes
from bndegree_fast.networks.network import CodedNetwork


def compute_log(value):
    """The logarithm of a Fraction of any size."""
    value = Fraction(value)
    return math.log(value.numerator) - math.log(value.denominator) if value else -math.inf


@dataclass
class Case:
    arities: list
    sample: Counter
    weighted: bool

    @property
    def n(self):
        return len(self.arities)

    @property
    def table(self):
        rows = list(self.sample if self.weighted else self.sample.elements())
        table = pack_codes(np.array(rows, dtype=np.int64).reshape(len(rows), self.n), self.arities)
        return table.with_weights(np.array(list(self.sample.values()))) if self.weighted else table


def arity_lists(min_variables=1, max_variables=4, max_states=4):
    return st.lists(st.integers(1, max_states), min_size=min_variables, max_size=max_variables)


def samples(arities, max_count=40):
    """Counts reach past one word of 64 rows, and states may never occur."""
    row = st.tuples(*(st.integers(0, arity - 1) for arity in arities))
    return st.dictionaries(row, st.integers(1, max_count), min_size=1, max_size=12).map(Counter)


@st.composite
def cases(draw, min_variables=1, max_variables=4, max_states=4, max_count=40):
    arities = draw(arity_lists(min_variables, max_variables, max_states))
    return Case(arities, draw(samples(arities, max_count)), draw(st.booleans()))


@st.composite
def graphs(draw, n, degree=3):
    order = draw(st.permutations(range(n)))
    parents = {
        child: tuple(draw(st.permutations(order[:position]))[: draw(st.integers(0, degree))])
        for position, child in enumerate(order)
    }
    return tuple(parents[child] for child in range(n))


def distributions(states, positive=False):
    """Zeros, ones, ties and tiny entries are all likely."""
    weight = st.sampled_from([1, 2, 3, 7, 10**6] if positive else [0, 1, 2, 3, 7, 10**6])
    weights = st.lists(weight, min_size=states, max_size=states).filter(any)
    return weights.map(lambda row: [Fraction(entry, sum(row)) for entry in row])


def cpt_lists(graph, arities, positive=False):
    def cpts(child):
        row_count = math.prod(arities[parent] for parent in graph[child])
        return st.lists(
            distributions(arities[child], positive), min_size=row_count, max_size=row_count
        )

    return st.tuples(*map(cpts, range(len(graph))))


def build_coded_network(graph, cpts):
    return CodedNetwork(graph, tuple(np.array(table, dtype=float) for table in cpts))
