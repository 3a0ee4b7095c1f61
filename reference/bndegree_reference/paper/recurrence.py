"""Section 4.5: the recurrence of Lemma 4.1, term by term.

The lemma extends S_(k−1) to S_k one variable at a time, and so does the code. Cells that agree on
the parents of all later variables are extended alike, so their sums are merged.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from bndegree_reference.paper.divergences import chi2
from bndegree_reference.paper.learner import add_k_network
from bndegree_reference.paper.networks import MAX_CELLS, Network, get_context
from bndegree_reference.paper.numbers import (
    Rational,
    Symbolic,
    divide_extended,
    format_latex,
    is_at_most,
    is_symbolic,
    multiply_extended,
    normalize_result,
    sum_extended,
    validate_integer,
    validate_number,
    validate_rational,
)
from bndegree_reference.paper.sample_sizes import compute_max_family_size
from bndegree_reference.paper.sampling import enumerate_samples
from bndegree_reference.paper.supports import (
    Flags,
    Support,
    flag_heavy_families,
    validate_same_graph,
)
from bndegree_reference.tables import Cpts, Row

type Terms = tuple[Symbolic, ...]


@dataclass(frozen=True)
class Recurrence:
    """The terms of Lemma 4.1, with one entry for each k = 1, …, n.

    With W = 2^(d+1), equation 4.11 and then Lemmas 4.4 and 4.3 give

        χ_k ≤ χ_(k−1) + row_term + mass_term ≤ χ_(k−1) + (β/τ·χ_(k−1) + W·β) + 2·W·τ.

    Attributes
    ----------
    beta : number
        β of equation 4.6.
    chi2 : tuple
        χ_k = χ²(P, Q, S_k) on the first k variables.
    p_mass, q_mass : tuple
        P(S_k) and Q(S_k).
    row_term, mass_term : tuple
        The terms of equation 4.11. `row_term` is NaN once χ_(k−1) is infinite.
    row_bound, mass_bound : tuple
        Their bounds, by Lemmas 4.4 and 4.3.
    split, bound : tuple
        The right sides of equations 4.11 and 4.12.
    """

    beta: Symbolic
    chi2: Terms
    p_mass: Terms
    q_mass: Terms
    row_term: Terms
    mass_term: Terms
    row_bound: Terms
    mass_bound: Terms
    split: Terms
    bound: Terms

    @property
    def split_slack(self) -> Terms:
        """`split` − `chi2`."""
        return _subtract_terms(self.split, self.chi2)

    @property
    def row_slack(self) -> Terms:
        """`row_bound` − `row_term`."""
        return _subtract_terms(self.row_bound, self.row_term)

    @property
    def mass_slack(self) -> Terms:
        """`mass_bound` − `mass_term`."""
        return _subtract_terms(self.mass_bound, self.mass_term)

    @property
    def slack(self) -> Terms:
        """`bound` − `chi2`."""
        return _subtract_terms(self.bound, self.chi2)

    @property
    def holds(self) -> bool:
        """Whether equation 4.12 holds for every k."""
        return all(map(is_at_most, self.chi2, self.bound, strict=True))

    def _repr_latex_(self) -> str:
        lines = (
            rf"\text{{{name.replace('_', ' ')}}} &= {format_latex(value)}"
            for name, value in vars(self).items()
        )
        return r"$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"


def _subtract_terms(left: Terms, right: Terms) -> Terms:
    return tuple(sum_extended(a, -b) for a, b in zip(left, right, strict=True))


class _CellSums(NamedTuple):
    """Σ P, Σ Q and Σ P²/Q over a set of cells."""

    p: Symbolic
    q: Symbolic
    moment: Symbolic


type _Prefixes = dict[Row, _CellSums]
"""The cells of S_k. A variable that is not a parent of a later one has state 0 in the key."""


def _iter_prefixes(p: Network, q: Network, kept: Flags | None) -> Iterator[_Prefixes]:
    """Yield S_0, …, S_n. With `kept` None, no cell is excluded."""
    prefixes = {(0,) * len(p.order): _CellSums(Fraction(1), Fraction(1), Fraction(1))}
    yield prefixes
    for k, child in enumerate(p.order, start=1):
        frontier = {parent for later in p.order[k:] for parent in p.parents[later]}
        extended: _Prefixes = {}
        for x, sums in prefixes.items():
            a = get_context(x, p.parents[child], p.arities)
            rows = zip(p.entries[child][a], q.entries[child][a], strict=True)
            for b, (p_b, q_b) in enumerate(rows):
                if kept is None or kept[child][a][b]:
                    cell = (*x[:child], b, *x[child + 1 :])
                    key = tuple(state if v in frontier else 0 for v, state in enumerate(cell))
                    moment = multiply_extended(sums.moment, divide_extended(p_b**2, q_b))
                    terms = sums.p * p_b, sums.q * q_b, moment
                    previous = extended.get(key, (0, 0, 0))
                    extended[key] = _CellSums(*map(sum_extended, terms, previous, strict=True))
            if len(extended) > MAX_CELLS:
                raise ValueError(
                    f"step {k} must have <= {MAX_CELLS:,} distinct cells, got {len(extended):,}"
                )
        yield (prefixes := extended)


def _compute_family_masses(p: Network) -> Cpts:
    """Return P(a, b) = P(a)·P(b | a) for every entry of P's CPTs."""
    row_masses = [[Fraction(0)] * len(cpt) for cpt in p.entries]
    for child, prefixes in zip(p.order, _iter_prefixes(p, p, None), strict=False):
        for x, sums in prefixes.items():
            row_masses[child][get_context(x, p.parents[child], p.arities)] += sums.p
    return [
        [[mass * entry for entry in row] for mass, row in zip(masses, cpt, strict=True)]
        for masses, cpt in zip(row_masses, p.entries, strict=True)
    ]


def _find_maximum(values: list[Symbolic]) -> Symbolic:
    if math.inf in values:
        return math.inf
    if not any(map(is_symbolic, values)):
        return max(values, default=Fraction(0))
    import sympy

    # Evaluation would try every pairwise comparison, which is slow and rarely decidable.
    return sympy.Max(*values, evaluate=False)


def recurrence(
    p: Network,
    q: Network,
    threshold: Rational | Symbolic,
    beta: Rational | Symbolic | None = None,
    *,
    kept: Support | None = None,
    printed: bool = False,
) -> Recurrence:
    """Return every term of Lemma 4.1 for a given Q.

    Symbolic entries need `kept`, unless their assumptions decide every comparison with τ.

    Parameters
    ----------
    p, q : Network
        The true distribution and the hypothesis, on the same graph.
    threshold : rational number
        The mass threshold τ.
    beta : rational number, optional
        β of equation 4.6. The default is the smallest value that the rows of `q` allow.
    kept : Support, optional
        A support on the graph of `p`, in place of `support(p, threshold)`.
    printed : bool, default False
        Whether to run the paper's text as printed, in place of the repair.

    Returns
    -------
    Recurrence

    Raises
    ------
    ValueError
        If the graphs differ, or the assumptions on the symbols do not decide a comparison.

    Examples
    --------
    >>> p, q = (Network({"A": []}, {"A": [row]}) for row in (["1/2", "1/2"], ["1/4", "3/4"]))
    >>> recurrence(p, q, "1/10").chi2
    (Fraction(1, 3),)
    """
    validate_same_graph(p, q, "p and q")
    if kept is not None:
        validate_same_graph(p, kept, "p and kept")
    tau, masses = validate_number("threshold", threshold), _compute_family_masses(p)
    flags = flag_heavy_families(masses, tau) if kept is None else kept.families
    # The set A: the rows with P(a) ≥ 2τ as printed, and in the repair those with a kept state.
    heavy_rows = {
        (child, a): sum(row)
        for child in p.order
        for a, row in enumerate(masses[child])
        if (is_at_most(2 * tau, sum(row)) if printed else any(flags[child][a]))
    }
    if beta is None:  # The smallest β for which equation 4.6, χ²(row a) ≤ β/P(a), holds on A.
        row_errors = (chi2(p.entries[child][a], q.entries[child][a]) for child, a in heavy_rows)
        row_error = _find_maximum(
            [*map(multiply_extended, heavy_rows.values(), row_errors, strict=True)]
        )
    else:
        row_error = validate_number("beta", beta)

    def compute_excess(child: int, a: int) -> Symbolic:
        """Return −1 + Σ over b in B(a) of P(b|a)²/Q(b|a)."""
        row = zip(p.entries[child][a], q.entries[child][a], flags[child][a], strict=True)
        return sum_extended(-1, *(divide_extended(p_b**2, q_b) for p_b, q_b, flag in row if flag))

    excesses = {row: compute_excess(*row) for row in heavy_rows}
    family_size = compute_max_family_size(p.parents, p.arities)
    growth = divide_extended(row_error, 2 * tau if printed else tau)
    steps, previous_chi2, previous_masses = [], Fraction(0), Fraction(1)
    for child, (previous, current) in zip(
        p.order, pairwise(_iter_prefixes(p, q, flags)), strict=True
    ):
        p_mass, q_mass, moment = (
            sum_extended(*(sums[index] for sums in current.values())) for index in range(3)
        )
        current_chi2 = sum_extended(moment, q_mass - 2 * p_mass)
        row_terms = (
            multiply_extended(sums.moment, excesses[row])
            for x, sums in previous.items()
            if (row := (child, get_context(x, p.parents[child], p.arities))) in heavy_rows
        )
        row_term = math.nan if previous_chi2 == math.inf else sum_extended(*row_terms)
        mass_term = previous_masses - (2 * p_mass - q_mass)
        row_bound = sum_extended(multiply_extended(growth, previous_chi2), family_size * row_error)
        mass_bound = 2 * family_size * tau
        split = sum_extended(previous_chi2, row_term, mass_term)
        bound = sum_extended(previous_chi2, row_bound, mass_bound)
        steps.append(
            (current_chi2, p_mass, q_mass, row_term, mass_term, row_bound, mass_bound, split, bound)
        )
        previous_chi2, previous_masses = current_chi2, 2 * p_mass - q_mass
    return Recurrence(row_error, *zip(*steps, strict=True))


def recurrence_probability(
    p: Network, threshold: Rational, samples: int, k: Rational, beta: Rational | None = None
) -> Symbolic:
    """Return the probability that Algorithm 2's Q satisfies every step of the recurrence.

    Parameters
    ----------
    p : Network
        The true distribution.
    threshold : rational number
        The mass threshold τ.
    samples : int
        The sample size N.
    k : rational number
        The smoothing parameter K ≥ 0.
    beta : rational number, optional
        β of equation 4.6. The default, τ/n, gives the lemma's factor 1 + 1/n.

    Returns
    -------
    Fraction
        The sum over all samples.
    """
    tau, smoothing = validate_rational("threshold", threshold), validate_rational("k", k)
    row_error = tau / len(p.variables) if beta is None else beta
    total = Fraction(0)
    for sample, probability in enumerate_samples(p, validate_integer("samples", samples)):
        q = add_k_network(sample, p.states, p.parents, smoothing)
        total += probability * recurrence(p, q, tau, row_error).holds
    return normalize_result(total)
