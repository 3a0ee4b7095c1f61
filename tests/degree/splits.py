"""Sample splits with chosen parts, and enumeration of the samples of a tiny distribution."""

import math
from collections import Counter
from itertools import combinations_with_replacement

import numpy as np

from bndegree_fast.data.distinct import group_rows, iter_distinct_batches
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.degree.split import SampleSplit, split_sample
from bndegree_fast.degree.witness.refinement import Refiner
from bndegree_fast.runtime.budget import Budget


def list_keys(sample):
    return list(map(tuple, sample.unique_table.unpack_codes().tolist()))


def build_split(train_sample, test_sample, arities, declared=()):
    """Build a split whose pilot sample is the whole training sample."""
    rows = list((Counter(train_sample) + Counter(test_sample)).elements())
    sample = group_rows(pack_codes(np.array(rows), arities))
    counts = np.array([train_sample.get(row, 0) for row in list_keys(sample)])
    return SampleSplit(sample, counts, counts, declared, entropy=0, budget=Budget())


def split_codes(codes, arities, seed=0):
    batches = iter_distinct_batches(pack_codes(codes, arities))
    return split_sample(batches, codes.shape, (), seed, Budget())


def create_closed_form_refiner():
    """Return a refiner without a budget, which leaves the closed form's p-values unchanged."""
    return Refiner(np.random.default_rng(0), Budget(0), Budget(0))


def enumerate_samples(cells, size):
    return [Counter(rows) for rows in combinations_with_replacement(cells, size)]


def count_orderings(sample):
    return math.factorial(sample.total()) // math.prod(map(math.factorial, sample.values()))


def compute_probability(sample, p):
    return count_orderings(sample) * math.prod(p.get(x, 0) ** count for x, count in sample.items())
