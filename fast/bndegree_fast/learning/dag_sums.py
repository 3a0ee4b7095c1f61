"""Exact sums over all DAGs, by inclusion–exclusion over their sources (Tian and He).

The weight of a DAG is the product of exp(score) over its families. A_j(U) is the total weight of
the families of j with parents in U. R(U) is the total weight of the completions of a DAG on U:
R(U) = Σ (−1)^(|T| + 1) R(U ∪ T) Π_{j ∈ T} A_j(U), over the nonempty sets T disjoint from U.

Weights exceed the range of floats, so R is stored as a mantissa and a binary exponent. No term
exceeds its sum, so a term below 2⁻⁶⁰ of the sum is dropped together with its supersets.
"""

import math
from dataclasses import dataclass

import numpy as np

from bndegree_fast.arrays import Floats, Ints
from bndegree_fast.runtime.compilation import kernel, subkernel
from bndegree_fast.runtime.progress import report_progress
from bndegree_fast.runtime.threads import map_chunks, split_range
from bndegree_fast.search.candidates import Candidates
from bndegree_fast.search.exact.subsets import compute_parent_masks

MAX_VARIABLES = 22
_CHUNK_SUBSETS = 1 << 11
_PRECISION_BITS = 60
_MIN_TERM = 2.0**-_PRECISION_BITS
_POWER_OFFSET = 255
_POWERS_OF_TWO = 2.0 ** np.arange(-_POWER_OFFSET, 64)
unsigned = np.uint64

type Terms = tuple[Ints, Ints, Floats, Floats, Floats, Ints]
"""For each T: U ∪ T, the index of T without its last member, the mantissa and exponent of its
product, and its term. Last, for each variable, the first index of the sets that end in it."""


@dataclass(frozen=True, eq=False)
class DagSum:
    """The total weight of all DAGs, with the tables of its computation."""

    log_total: float
    operation_count: float
    families: tuple[Ints, Floats, Ints]
    """The parent masks, the log₂ weights relative to each child's best, and the offsets."""
    log_family_sums: Floats
    """log₂ A_j(U), indexed by j and by the mask of U with bit j removed."""
    completions: Floats
    """The mantissa and exponent of each R(U)."""


@dataclass(frozen=True, eq=False)
class Circuit:
    """The arithmetic circuit of a sum over DAGs, without its negligible subsets."""

    dag_sum: DagSum
    subsets: Ints
    """Ascending, from the empty to the full set."""
    probabilities: Floats
    """For each of `subsets`, the probability that no arc enters it."""
    term_counts: Ints
    slots: Ints
    """The index in `subsets` of every subset, or their number if it is absent."""

    @property
    def evaluation_cost(self) -> float:
        """An estimate of the operations per column of `compute_expectations`."""
        return (
            float(self.term_counts.sum()) + len(self.subsets) * len(self.dag_sum.families[0]) / 32
        )

    @property
    def column_size(self) -> int:
        """The number of floats that `compute_expectations` holds per column."""
        return len(self.subsets) + int(self.term_counts.max()) + len(self.dag_sum.families[0])


def estimate_dag_sum_cost(variable_count: int) -> float:
    """Bound the operations of a sum and its arc probabilities; informative data need far fewer."""
    return 8 * 3.0**variable_count + 4 * variable_count**2 * 2.0**variable_count


def compute_dag_sum(candidates: Candidates) -> DagSum:
    """Sum the weights of all DAGs that consist of `candidates`."""
    variable_count, offsets = candidates.variable_count, candidates.offsets
    masks, max_scores = compute_parent_masks(candidates), candidates.scores[offsets[:-1]]
    log_weights = (candidates.scores - max_scores[candidates.children]) / math.log(2)
    log_sums = np.empty((variable_count, 1 << (variable_count - 1)))
    map_chunks(
        lambda chunk: _sum_subsets(masks, log_weights, offsets, log_sums, chunk.start, chunk.stop),
        split_range(variable_count, 1 + (1 << 15 >> variable_count)),
    )
    completions, terms = np.ones((1 << variable_count, 2)), _allocate_terms(variable_count)
    completions[-1, 1], term_count = 0, 0
    for chunk in reversed(split_range(len(completions) - 1, _CHUNK_SUBSETS)):
        term_count += _sum_completions(log_sums, completions, terms, chunk.start, chunk.stop)
        report_progress(1 - chunk.start / len(completions))
    log_total = math.log(completions[0, 0]) + completions[0, 1] * math.log(2) + max_scores.sum()
    operation_count = 4.0 * (term_count + variable_count * log_sums.size)
    return DagSum(
        float(log_total), operation_count, (masks, log_weights, offsets), log_sums, completions
    )


def compute_arc_probabilities(dag_sum: DagSum) -> Floats:
    """Return the fraction of the weight on DAGs with each arc, indexed by parent and child."""
    return _compute_marginals(dag_sum)[0]


def build_circuit(dag_sum: DagSum) -> Circuit:
    """Find the subsets and terms of `dag_sum` whose posterior probability is not negligible."""
    _, ancestral, term_counts = _compute_marginals(dag_sum)
    subsets = np.flatnonzero(np.abs(ancestral) >= _MIN_TERM)
    slots = np.full(len(ancestral), len(subsets))
    slots[subsets] = np.arange(len(subsets))
    return Circuit(dag_sum, subsets, ancestral[subsets], term_counts[subsets], slots)


def compute_expectations(circuit: Circuit, factors: Floats) -> Floats:
    """Return the posterior mean of the product of `factors` over a DAG's families, by column.

    `factors` has one row per family, with values in [0, 1]. The omitted terms cause an absolute
    error of the order of 2⁻⁶⁰ each.
    """
    dag_sum, column_count = circuit.dag_sum, factors.shape[1]
    variable_count = len(dag_sum.log_family_sums)
    # The last row absorbs the terms of subsets that are not in the circuit.
    values = np.zeros((len(circuit.subsets) + 1, column_count))
    values[0] = 1
    products = np.empty((circuit.term_counts.max() + 1, column_count))
    workspace = (products, np.empty(column_count), np.empty(len(products), np.int64))
    tables = (dag_sum.families, dag_sum.log_family_sums, dag_sum.completions)
    nodes = (circuit.subsets, circuit.probabilities, circuit.slots)
    terms, factors = _allocate_terms(variable_count), np.ascontiguousarray(factors)
    for chunk in split_range(len(circuit.subsets) - 1, _CHUNK_SUBSETS >> 3):
        _propagate_products(
            tables, nodes, terms, factors, workspace, values, chunk.start, chunk.stop
        )
    expectations: Floats = values[-2].copy()
    return expectations


def _compute_marginals(dag_sum: DagSum) -> tuple[Floats, Floats, Ints]:
    """Return the arc probabilities; and by subset, P(no arc enters it) and its number of terms."""
    log_sums, variable_count = dag_sum.log_family_sums, len(dag_sum.log_family_sums)
    arcs, ancestral = np.zeros((variable_count, variable_count)), np.zeros(1 << variable_count)
    term_counts = np.zeros(len(ancestral), dtype=np.int64)
    ancestral[0], terms = 1, _allocate_terms(variable_count)
    for chunk in split_range(len(ancestral) - 1, _CHUNK_SUBSETS):
        _propagate_probabilities(
            log_sums,
            dag_sum.completions,
            terms,
            ancestral,
            term_counts,
            arcs,
            chunk.start,
            chunk.stop,
        )
        report_progress(chunk.stop / len(ancestral))
    return arcs.clip(0, 1), ancestral, term_counts


def _allocate_terms(variable_count: int) -> Terms:
    unions, prefixes = np.empty((2, 1 << variable_count), dtype=np.int64)
    mantissas, exponents, values = np.empty((3, 1 << variable_count))
    return unions, prefixes, mantissas, exponents, values, np.empty(variable_count + 1, np.int64)


@subkernel
def _remove_bit(mask: int, bit: int) -> int:
    """Delete position `bit` from `mask`, shifting the higher bits down."""
    return mask & ((1 << bit) - 1) | mask >> (bit + 1) << bit


@kernel
def _sum_subsets(
    masks: Ints, log_weights: Floats, offsets: Ints, log_sums: Floats, start: int, stop: int
) -> None:
    """Compute log₂ A_j for the children j from `start` to `stop`, by the zeta transform."""
    for child in range(start, stop):
        sums = log_sums[child]
        sums[:] = -np.inf
        for family in range(offsets[child], offsets[child + 1]):
            sums[_remove_bit(masks[family], child)] = log_weights[family]
        for bit in range(len(log_sums) - 1):
            stride = unsigned(1 << bit)
            for block in range(0, len(sums), 2 << bit):
                for low in range(unsigned(block), unsigned(block) + stride):
                    total = max(sums[low], sums[low + stride])
                    difference = min(sums[low], sums[low + stride]) - total
                    if difference > -_PRECISION_BITS:
                        total += math.log2(1 + np.exp2(difference))
                    sums[low + stride] = total


@kernel
def _list_terms(log_sums: Floats, completions: Floats, terms: Terms, subset: int) -> float:
    """List the terms of R(`subset`), after the empty T, and return their common binary exponent."""
    unions, prefixes, mantissas, exponents, values, offsets = terms
    scale = -np.inf
    for variable in range(len(log_sums)):
        if not subset >> variable & 1:
            log_sum = log_sums[variable, _remove_bit(subset, variable)]
            scale = max(scale, np.floor(log_sum + completions[subset | 1 << variable, 1]))
    unions[0], mantissas[0], exponents[0], values[0], count = subset, -1.0, -scale, 0.0, unsigned(1)
    for variable in range(len(log_sums)):
        offsets[variable], bit = count, 1 << variable
        if subset & bit:
            continue
        log_sum = log_sums[variable, _remove_bit(subset, variable)]
        if log_sum + completions[subset | bit, 1] < scale - _PRECISION_BITS:
            continue
        exponent = np.floor(log_sum)
        mantissa, negligible_count = -np.exp2(log_sum - exponent), unsigned(0)
        for prefix in range(count):
            unions[count + prefix], prefixes[count + prefix] = unions[prefix] | bit, prefix
        for prefix in range(count):
            mantissas[count + prefix] = mantissas[prefix] * mantissa
            exponents[count + prefix] = exponents[prefix] + exponent
        for term in range(count, count + count):
            union = unsigned(unions[term])
            power = int(exponents[term] + completions[union, 1]) + _POWER_OFFSET
            value = (
                mantissas[term] * completions[union, 0] * _POWERS_OF_TWO[unsigned(max(power, 0))]
            )
            values[term] = value
            negligible_count += unsigned(abs(value) < _MIN_TERM)
        if negligible_count <= count >> unsigned(3):
            count += count
            continue
        for term in range(count, count + count):
            unions[count], prefixes[count], values[count] = (
                unions[term],
                prefixes[term],
                values[term],
            )
            mantissas[count], exponents[count] = mantissas[term], exponents[term]
            count += unsigned(abs(values[term]) >= _MIN_TERM)
    offsets[-1] = count
    return scale


@kernel
def _sum_completions(
    log_sums: Floats, completions: Floats, terms: Terms, start: int, stop: int
) -> int:
    """Compute R for the subsets from `stop` − 1 down to `start`, and return the number of terms."""
    values, offsets, term_count = terms[4], terms[5], 0
    for subset in range(stop - 1, start - 1, -1):
        scale = _list_terms(log_sums, completions, terms, subset)
        mantissa, exponent = math.frexp(values[: offsets[-1]].sum())
        completions[subset, 0], completions[subset, 1] = 2 * mantissa, scale + exponent - 1
        term_count += offsets[-1]
    return term_count


@kernel
def _propagate_probabilities(
    log_sums: Floats,
    completions: Floats,
    terms: Terms,
    ancestral: Floats,
    term_counts: Ints,
    arcs: Floats,
    start: int,
    stop: int,
) -> None:
    """Propagate `ancestral`, the probability that no arc enters a subset, to its supersets.

    Each subset U adds to `arcs` the event that U is the set of nondescendants of a child.
    """
    unions, prefixes, _, _, values, offsets = terms
    for subset in range(start, stop):
        if abs(ancestral[subset]) < _MIN_TERM:
            continue
        scale = _list_terms(log_sums, completions, terms, subset)
        factor = (
            ancestral[subset] / completions[subset, 0] * np.exp2(scale - completions[subset, 1])
        )
        term_counts[subset] = offsets[-1]
        for term in range(unsigned(1), unsigned(offsets[-1])):
            ancestral[unsigned(unions[term])] += factor * values[term]
        for child in range(len(log_sums) - 1, -1, -1):
            probability = 0.0
            for term in range(unsigned(offsets[child]), unsigned(offsets[child + 1])):
                probability += factor * values[term]
                values[unsigned(prefixes[term])] += values[term]
            for parent in range(len(log_sums) if probability > _MIN_TERM else 0):
                if subset >> parent & 1:
                    log_sum_without = log_sums[child, _remove_bit(subset ^ 1 << parent, child)]
                    log_ratio = log_sum_without - log_sums[child, _remove_bit(subset, child)]
                    arcs[parent, child] += probability * (1 - np.exp2(log_ratio))


@kernel
def _propagate_products(
    tables: tuple[tuple[Ints, Floats, Ints], Floats, Floats],
    nodes: tuple[Ints, Floats, Ints],
    terms: Terms,
    factors: Floats,
    workspace: tuple[Floats, Floats, Ints],
    values: Floats,
    start: int,
    stop: int,
) -> None:
    """Propagate E[1(no arc enters U) · Π_{j ∈ U} factor_j] in `values`, for all columns at once."""
    (masks, log_weights, family_offsets), log_sums, completions = tables
    (subsets, probabilities, slots), (products, means, product_rows) = nodes, workspace
    (unions, prefixes, _, _, term_values, offsets), column_count = terms, unsigned(len(means))
    for slot in range(start, stop):
        subset = subsets[slot]
        scale = _list_terms(log_sums, completions, terms, subset)
        normalizer = np.exp2(scale - completions[subset, 1]) / completions[subset, 0]
        min_value = _MIN_TERM / abs(probabilities[slot])
        for column in range(column_count):
            products[0, column] = values[slot, column]
        product_rows[0], row_count = 0, 1
        for child in range(len(log_sums)):
            has_means = False
            for term in range(offsets[child], offsets[child + 1]):
                value, prefix_row = normalizer * term_values[term], product_rows[prefixes[term]]
                product_rows[term] = -1
                if abs(value) < min_value or prefix_row < 0:
                    continue
                if not has_means:  # The mean factor of `child`, given parents in `subset`.
                    has_means, log_sum = True, log_sums[child, _remove_bit(subset, child)]
                    min_log_weight = log_sum + math.log2(min_value / abs(value))
                    for column in range(column_count):
                        means[column] = 0.0
                    for family in range(family_offsets[child], family_offsets[child + 1]):
                        if log_weights[family] < min_log_weight:
                            break
                        if not masks[family] & ~subset:
                            weight = np.exp2(log_weights[family] - log_sum)
                            for column in range(column_count):
                                means[column] += weight * factors[family, column]
                target, prefix = values[slots[unions[term]]], products[prefix_row]
                product = products[row_count]
                for column in range(column_count):
                    product[column] = prefix[column] * means[column]
                    target[column] += value * product[column]
                product_rows[term], row_count = row_count, row_count + 1
