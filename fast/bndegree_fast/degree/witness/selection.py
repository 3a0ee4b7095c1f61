"""Selection of the witness, from the training sample alone."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from bndegree_fast.arrays import Floats
from bndegree_fast.data.counting import estimate_counting_cost, pad_sets
from bndegree_fast.data.packed import PackedTable, concatenate_columns
from bndegree_fast.degree.split import SampleSplit
from bndegree_fast.degree.witness.candidates import find_parity_sets, grow_sets, screen_sets
from bndegree_fast.degree.witness.queries import CIQueries, compute_log_likelihood_ratios
from bndegree_fast.degree.witness.sets import Witness
from bndegree_fast.networks.graphs import Graph, list_children, sort_topologically
from bndegree_fast.runtime.budget import Budget

MANY_STATES = 8
"""Above this arity, a query's table is often too sparse for its degrees of freedom to apply."""

_SCREENING_BUDGET_FRACTION = 0.04
_BEAM_BUDGET_FRACTION = 0.02
_SCORING_BUDGET_FRACTION = 0.06
_CANDIDATES_PER_SOURCE = 16
_LOCAL_SEARCH_COUNT = 4
_MAX_EXTRA_MEMBER_COUNT = 4
_MAX_TRIED_MEMBER_COUNT = 8
_MAX_LOCAL_PARENT_SET_COUNT = 150
_MAX_POOL_SIZE = 16
_CALL_OPERATIONS = 500_000
_MIN_SCORE = -3.0
_MAX_NOISE_SCORE = -1.5
_DECISIVE_SCORE = 100.0


@dataclass(frozen=True)
class _ScoredWitness:
    """`score` is the closed form's −ln p at the weakest query, continued below 0 for ranking."""

    score: float
    witness: Witness


@dataclass
class _WitnessScorer:
    """The state of one selection. `separator_counts` weights variables that separated a set."""

    table: PackedTable
    degree: int
    graph: Graph
    budget: Budget
    separator_counts: Counter[int] = field(default_factory=Counter)

    @cached_property
    def children(self) -> list[list[int]]:
        return list_children(self.graph)

    def list_neighborhood(self, witness: Witness) -> list[int]:
        """List the members, and then the variables most likely to separate one from the others."""
        weights = Counter(self.separator_counts)
        for member in witness.variables:
            weights.update([*self.graph[member], *self.graph[member], *self.children[member]])
        pool = list(witness.variables)
        for variable, _ in weights.most_common():
            parent_set_count = math.comb(len(pool) + 1, self.degree)
            if parent_set_count > _MAX_LOCAL_PARENT_SET_COUNT or len(pool) > _MAX_POOL_SIZE:
                break
            if variable not in pool:
                pool.append(variable)
        return pool

    def score_witness(self, witness: Witness, pool: Sequence[int] | None = None) -> _ScoredWitness:
        """Score `witness` against the parent sets from `pool`, by default its neighborhood."""
        pool = self.list_neighborhood(witness) if pool is None else pool
        query_count = len(witness.variables) * math.comb(len(pool), self.degree)
        if not self._try_spend(query_count * self._estimate_query_cost(witness)):
            return _ScoredWitness(-math.inf, witness)
        table, queries = witness.build_queries(self.table, self.degree, pool)
        scores = _score_queries(table, queries)
        weakest = int(scores.argmin())
        witness = replace(witness, candidate_separators=queries.get_query(weakest).parents)
        return _ScoredWitness(float(scores[weakest]), witness)

    def select_leaders(
        self, witnesses: Iterable[Witness], leaders: list[_ScoredWitness]
    ) -> list[_ScoredWitness]:
        """Add `witnesses` to the few `leaders`; skip those that one parent set shows to be weak."""
        for bound in _sort_by_score(self._bound_scores(list(witnesses))):
            is_full = len(leaders) == _LOCAL_SEARCH_COUNT
            if is_full and bound.score <= max(leaders[-1].score, _MAX_NOISE_SCORE):
                break
            scored = _sort_by_score([bound, self.score_witness(bound.witness)])[-1]
            leaders = _sort_by_score([*leaders, scored])[:_LOCAL_SEARCH_COUNT]
        return leaders

    def refine_leaders(self, leaders: Iterable[_ScoredWitness]) -> _ScoredWitness:
        """Extend `leaders`, and return the best after a check against every parent set."""
        best = _ScoredWitness(_MIN_SCORE, Witness(()))
        for extended in map(self.extend_witness, leaders):
            if extended.score <= best.score:
                continue
            rescored = self.score_witness(extended.witness, range(self.table.variable_count))
            if math.isfinite(rescored.score):
                separators = rescored.witness.candidate_separators
                self.separator_counts.update(dict.fromkeys(separators, 4))
            best = _sort_by_score([best, rescored if math.isfinite(rescored.score) else extended])[
                0
            ]
            if rescored.score >= _DECISIVE_SCORE:
                break
        return best

    def extend_witness(self, start: _ScoredWitness) -> _ScoredWitness:
        """Add members greedily while the score increases and is not yet decisive."""
        best = start
        while (
            -math.inf < best.score < _DECISIVE_SCORE
            and not best.witness.uses_parity
            and len(best.witness.variables) < self.degree + 2 + _MAX_EXTRA_MEMBER_COUNT
        ):
            members, separators = best.witness.variables, best.witness.candidate_separators
            neighborhood, previous = self.list_neighborhood(best.witness), best
            additions = [v for v in neighborhood if v not in (*members, *separators)]
            for variable in additions[:_MAX_TRIED_MEMBER_COUNT]:
                superset = Witness(tuple(sorted((*members, variable))))
                # The best separator so far is cheap to test, and eliminates most supersets.
                if self.score_witness(superset, separators).score > best.score:
                    best = _sort_by_score([best, self.score_witness(superset)])[0]
            if best is previous:
                break
        return best

    def _bound_scores(self, witnesses: list[Witness]) -> list[_ScoredWitness]:
        """Score only the query of each witness that the learned graph says is the weakest."""
        bounds = [_ScoredWitness(math.inf, witness) for witness in witnesses if witness.uses_parity]
        witnesses = [witness for witness in witnesses if not witness.uses_parity]
        if not witnesses or not self._try_spend(sum(map(self._estimate_query_cost, witnesses))):
            return bounds
        positions = np.argsort(sort_topologically(self.graph))
        orders = [sorted(witness.variables, key=positions.__getitem__) for witness in witnesses]
        parent_sets = [
            tuple(dict.fromkeys([*self.graph[last], *others]))[: self.degree]
            for *others, last in orders
        ]
        members = np.array(orders, dtype=np.int32)
        queries = CIQueries(members[:, -1].astype(np.int64), members[:, :-1], pad_sets(parent_sets))
        scores = _score_queries(self.table, queries).tolist()
        return bounds + [
            _ScoredWitness(score, replace(witness, candidate_separators=parents))
            for score, witness, parents in zip(scores, witnesses, parent_sets, strict=True)
        ]

    def _estimate_query_cost(self, witness: Witness) -> float:
        arities = self.table.arities
        cell_count = (
            4 if witness.uses_parity else arities[list(witness.variables)].prod(dtype=float)
        )
        return (
            float(estimate_counting_cost(self.table, cell_count * arities.mean() ** self.degree))
            + 400
        )

    def _try_spend(self, operation_count: float) -> bool:
        return self.budget.try_spend(operation_count + _CALL_OPERATIONS, "the search for a witness")


def select_witness(split: SampleSplit, degree: int, budget: Budget) -> Witness | None:
    """Return the set most likely to reject `degree`, or None if no set is promising."""
    table, graph = split.train_sample.table, split.graphs.get_unconstrained_graph()
    scoring_budget = budget.allocate(_SCORING_BUDGET_FRACTION)
    scorer = _WitnessScorer(table.with_cache(), degree, graph, scoring_budget)
    candidates = dict.fromkeys(_list_candidates(split, degree, budget))
    leaders = scorer.select_leaders(candidates, [])
    # The screen costs the most, so a decisive candidate makes it unnecessary.
    if leaders and leaders[0].score >= _DECISIVE_SCORE:
        best = scorer.refine_leaders(leaders[:1])
        if best.score >= _DECISIVE_SCORE:
            return best.witness
    generator = split.create_generator("screening")
    screening_budget = budget.allocate(_SCREENING_BUDGET_FRACTION)
    sets = screen_sets(split.train_sample, degree + 2, generator, screening_budget).tolist()
    screened = (Witness(tuple(sorted(members))) for members in sets)
    screened = (witness for witness in screened if witness not in candidates)
    best = scorer.refine_leaders(scorer.select_leaders(screened, leaders))
    return best.witness if best.score > _MIN_SCORE else None


def _list_candidates(split: SampleSplit, degree: int, budget: Budget) -> list[Witness]:
    table, size = split.train_sample.table, degree + 2
    beam_budget = budget.allocate(_BEAM_BUDGET_FRACTION)
    parities = [members for members in find_parity_sets(table, beam_budget) if len(members) > size]
    graph = split.graphs.get_unconstrained_graph()
    subfamilies = (
        (child, *subset)
        for child, parents in sorted(enumerate(graph), key=lambda family: -len(family[1]))
        for subset in islice(combinations(parents, size - 1), 3)
    )
    sets = [
        *islice(subfamilies, 2 * _CANDIDATES_PER_SOURCE),
        *grow_sets(table, size, beam_budget).tolist(),
    ]
    return [
        *(Witness(members, uses_parity=True) for members in parities[:_CANDIDATES_PER_SOURCE]),
        *(Witness(tuple(sorted(members))) for members in sets),
    ]


def _score_queries(table: PackedTable, queries: CIQueries) -> Floats:
    scores = _score_closed_form(table, queries)
    if table.arities[queries.children].max() > MANY_STATES:
        scores = np.maximum(scores, _score_lowest_bits(table, queries))
    return scores


def _score_closed_form(table: PackedTable, queries: CIQueries) -> Floats:
    log_ratios, context_counts, _ = compute_log_likelihood_ratios(table, queries)
    free_counts = np.maximum(context_counts * (table.arities[queries.children] - 1), 1)
    # The test sample is larger, and the other methods need a smaller ratio than the closed form.
    # A binary child in contexts of one row has a ratio of ln 2 even if it is independent.
    factors = 1.5 - 0.2 * context_counts / table.total_weight
    ratios = np.maximum(factors * log_ratios / free_counts, 1e-9)
    scores: Floats = np.sign(ratios - 1) * free_counts * (ratios - 1 - np.log(ratios))
    return scores


def _score_lowest_bits(table: PackedTable, queries: CIQueries) -> Floats:
    """Score `queries` with each child replaced by the lowest bit of its code."""
    children, indices = np.unique(queries.children, return_inverse=True)
    planes = table.planes[table.first_planes[children]]
    bits = PackedTable(planes, np.full(len(children), 2), table.stored_row_count)
    bit_queries = replace(queries, children=table.variable_count + indices)
    return _score_closed_form(concatenate_columns(table, bits), bit_queries)


def _sort_by_score(witnesses: Iterable[_ScoredWitness]) -> list[_ScoredWitness]:
    return sorted(witnesses, key=lambda witness: -witness.score)
