"""Coq's statistics and confidence bounds of the degree test, against the reference."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

import sympy

from bndegree_fast.degree.witness.permutation import EXCEEDANCE_LIMIT, PermutationProgress
from bndegree_proofs.formal.equalities import Equality, format_list, format_real
from bndegree_proofs.formal.terms import format_row, format_rows, format_vector
from bndegree_reference.degree import (
    alpha,
    collisions,
    distance,
    likelihood,
    misfit,
    tails,
    witness,
)
from bndegree_reference.learning.independence import compute_statistics
from bndegree_reference.paper.numbers import Symbolic
from bndegree_reference.tables import Row, group_rows, maximize_graph_likelihood

IMPORTS = (
    "BnDegree.Constants",
    "BnDegree.Library.Elementary",
    "BnDegree.Library.Enclosures",
    "BnDegree.Library.Sampling",
    "BnDegree.Library.Networks",
    "BnDegree.Library.Coarsening",
    "BnDegree.Library.ConditionalIndependence",
    "BnDegree.Library.LogEvaluation",
    "BnDegree.Model.Affinity",
    "BnDegree.Model.Collisions",
    "BnDegree.Model.ContingencyTables",
    "BnDegree.Model.Decision",
    "BnDegree.Model.DivergenceBounds",
    "BnDegree.Model.Likelihood",
    "BnDegree.Model.Permutations",
    "BnDegree.Model.TailBounds",
    "BnDegree.Model.Witness",
)

_EVALUATE = "unfold_to_logarithms; simplify_reals"
_QUERY = (0, (1,), (2,))


def _convert_to_fraction(value: Symbolic) -> Fraction:
    return Fraction(str(value))


def _sample_rows(random: Random, arities: Sequence[int], row_count: int) -> list[Row]:
    return [tuple(map(random.randrange, arities)) for _ in range(row_count)]


def _equate_rational(name: str, term: str, value: Fraction | Symbolic) -> Equality:
    return Equality(name, term, _convert_to_fraction(value), f"{_EVALUATE}; lra")


def _equate_log_linear(name: str, term: str, value: Symbolic) -> Equality:
    """Equate exp(k·(`term` − c)) with a rational, for a `value` of the form c + Σ cᵢ·ln(primeᵢ)."""
    expanded = sympy.expand(sympy.expand_log(sympy.expand(value), factor=True))
    coefficients = expanded.as_coefficients_dict()
    offset = _convert_to_fraction(coefficients.pop(sympy.S.One, sympy.S.Zero))
    scale = math.lcm(*(coefficient.q for coefficient in coefficients.values()))
    power = math.prod(
        (Fraction(int(log.args[0])) ** int(scale * c) for log, c in coefficients.items()),
        start=Fraction(1),
    )
    return Equality(
        name,
        f"exp ({scale} * ({term} - {format_real(offset)}))",
        power,
        f"{_EVALUATE}; rewrite_exponential {format_real(power)}; lra",
    )


def _generate_tail_bounds(random: Random) -> Iterator[Equality]:
    degrees_of_freedom = random.randint(2, 4)
    for name, shift in (("above", 1), ("below", -1)):
        statistic = degrees_of_freedom + shift * Fraction(random.randint(1, 9), 7)
        yield _equate_log_linear(
            f"log_tail_bound_{name}",
            f"log_tail_bound {format_real(statistic)} {degrees_of_freedom}",
            tails.compute_log_tail_bound(statistic, degrees_of_freedom),
        )
        excess, variance = (Fraction(random.randint(1, 9), 5) for _ in range(2))
        yield _equate_rational(
            f"cantelli_tail_{name}",
            f"cantelli_tail {format_real(shift * excess)} {format_real(variance)}",
            sympy.exp(tails.compute_log_cantelli_bound(shift * excess, variance)),
        )
    # With this delta the exact bound is a multiple of 1/8 of the interval that the reference
    # bisects, so the bisection ends on it.
    draw_count, success_count = 5, random.randint(1, 3)
    mean = Fraction(success_count, draw_count)
    root = mean + (1 - mean) * Fraction(random.randint(1, 7), 8)
    delta = (root / mean) ** success_count * ((1 - root) / (1 - mean)) ** (
        draw_count - success_count
    )
    bound = tails.bound_mean(mean, draw_count, delta)
    yield _equate_log_linear(
        "mean_upper_bound_value",
        f"INR {draw_count} * binary_divergence {format_real(mean)} {format_real(bound)}",
        sympy.log(1 / delta),
    )


def _generate_likelihoods(random: Random) -> Iterator[Equality]:
    graph = ((2,), (), (1,))
    rows = _sample_rows(random, (2, 2, 3), 6)
    yield _equate_log_linear(
        "graph_log_likelihood_value",
        f"graph_log_likelihood 3 {format_rows(graph)} {format_rows(rows)} (fun _ => 1)",
        sympy.log(maximize_graph_likelihood(group_rows(rows), graph)),
    )
    # The training rows show both states of both variables, and the state 2 is outside them.
    training = [(0, 1), (1, 0), *_sample_rows(random, (2, 2), 1)]
    inside, pair_graph = _sample_rows(random, (2, 2), 2), ((1,), ())
    concentrations = format_list(map(format_real, likelihood.CONCENTRATIONS))
    mixture = (
        f"mixture_predictive split_likelihood_added [2; 2]%nat {format_rows(pair_graph)} "
        f"{concentrations} {format_rows(training)}"
    )
    test_rows = [inside[0], (2, 0), inside[1]]
    log_predictive = likelihood.compute_log_predictive(
        group_rows(training), group_rows(test_rows), pair_graph
    )
    yield Equality(
        "predictive_value",
        f"with_outside ({mixture}) "
        f"(map (coarsen cell_dec (cells [2; 2]%nat)) {format_rows(test_rows)})",
        _convert_to_fraction(sympy.exp(log_predictive)),
        "unfold_to_logarithms; lra",
    )
    row_count = random.randint(2, 4)
    yield _equate_rational(
        "no_outside_row_value",
        f"outside_probability 0 {row_count}",
        sympy.exp(likelihood.compute_log_outside_predictive(0, row_count)),
    )


def _generate_collisions(random: Random) -> Iterator[Equality]:
    cells: list[Row] = [(0, 0), (1, 1), (0, 1)]
    rows = [cell for cell in cells for _ in range(random.randint(2, 3))] + [(1, 0)]
    mixture = {cell: random.randint(1, 3) for cell in cells}
    q = {cell: Fraction(random.randint(1, 3), 11) for cell in cells}

    def format_by_cell(values: Iterable[Fraction | int]) -> str:
        vector = dict(zip(cells, values, strict=True))
        entries = (vector.get((a, b), 0) for a in range(2) for b in range(2))
        return f"(fun x => {format_vector(entries)} (2 * value x 0 + value x 1)%nat)"

    sample, row_count, inside = group_rows(rows), len(rows), format_rows(cells)
    yield _equate_rational(
        "collision_statistic_value",
        f"collision_statistic cell_dec {inside} {format_by_cell(q.values())} {format_rows(rows)}",
        collisions.compute_collision_statistic(sample, row_count, q),
    )
    yield _equate_rational(
        "collision_variance_value",
        f"collision_variance {len(cells)} {row_count}",
        collisions.bound_collision_variance(len(cells), row_count),
    )
    # At in-degree 0 the class has one graph, whose weighted likelihood is the bound.
    weights = format_by_cell(mixture.values())
    yield _equate_log_linear(
        "log_least_statistic_value",
        f"log_least_statistic {inside} (collision_weight cell_dec {format_rows(rows)}) {weights} "
        f"(graph_log_likelihood 2 [[]; []] {inside} {weights})",
        collisions.bound_log_statistic(
            collisions.compute_collision_weights(sample, row_count), mixture, 2, 0
        ),
    )


def _format_observations(rows: Iterable[Row]) -> str:
    """Format the observations of `_QUERY`."""
    observe = "observe (fun x => value x 0) (project [1]%nat) (project [2]%nat)"
    return f"(map ({observe}) {format_rows(rows)})"


def _equate_closed_form(copy_count: int) -> Equality:
    # The child copies a balanced bit, so its statistic is x = k·ln 2, with x > j.
    rows = [(b, b, 0) for b in (0, 1) for _ in range(copy_count)] + [(1, 0, 1)]
    log_p = witness.compute_closed_form_log_p(group_rows(rows), _QUERY, [(0, 1)] * 3)
    expanded = sympy.expand(sympy.expand_log(log_p, force=True, factor=True))
    nested = sympy.log(sympy.log(2))
    observations = _format_observations(rows)
    equality = _equate_log_linear(
        "closed_form_value",
        f"closed_form_log_p witness_closed_form_freedom 2 {observations} "
        f"- {expanded.coeff(nested)} * ln (log_prime 2)",
        expanded.subs(nested, 0),
    )
    return replace(
        equality,
        tactic=f"unfold closed_form_log_p; replace (log_likelihood_ratio {observations}) "
        f"with ({2 * copy_count} * log_prime 2) by ({_EVALUATE}; lra); "
        "pose proof (ln_2_bounds : _ <= log_prime 2 <= _); unfold_to_logarithms; "
        "repeat resolve_order; rewrite (ln_quotient (_ * log_prime 2)), (ln_mult _ (log_prime 2)) "
        f"by lra; simplify_reals; rewrite_exponential {format_real(equality.value)}; lra",
    )


def _equate_permutation_p_value(copy_count: int) -> Equality:
    # The child copies a bit, so an arrangement matches only if each context is pure again.
    rows = [(0, 0, 0), *[(1, 1, 0)] * copy_count, (0, 0, 1), (1, 1, 1), (1, 1, 1)]
    outcomes = f"(arrangements 2 {_format_observations(rows)})"
    is_pure = (
        "(fun s : list observation => forallb (fun a => forallb (fun b => "
        "if context_dec (fst a) (fst b) then Nat.eqb (snd a) (snd b) else true) s) s)"
    )
    return _equate_rational(
        "permutation_p_value",
        f"count {is_pure} {outcomes} / INR (length {outcomes})",
        witness.compute_permutation_p_value(group_rows(rows), _QUERY),
    )


def _equate_conditional_e_value(random: Random) -> Equality:
    # The child has three states, so its code has two bits, of which Coq lists the higher first.
    rows = [(0, 0, 0), (2, 1, 0), (1, random.randrange(2), 0), (0, 0, 1), (1, 1, 1)]
    tilt = random.randint(1, 2)
    coded_rows = (
        f"({format_row((child // 2, child % 2, parent))}, {format_row((other,))})"
        for child, other, parent in rows
    )
    return Equality(
        "conditional_e_value_value",
        f"conditional_e_value (tilted_likelihood_ratio {tilt}) 2 {format_list(coded_rows)}",
        _convert_to_fraction(
            witness.compute_conditional_e_value(group_rows(rows), _QUERY, Fraction(tilt))
        ),
        f"{_EVALUATE}; repeat evaluate_exponential; lra",
    )


def _generate_queries(random: Random) -> Iterator[Equality]:
    rows = _sample_rows(random, (2, 2, 2), 6)
    yield _equate_log_linear(
        "log_likelihood_ratio_value",
        f"log_likelihood_ratio {_format_observations(rows)}",
        witness.compute_log_likelihood_ratios(group_rows(rows), [_QUERY])[0][0],
    )
    yield _equate_closed_form(random.randint(3, 4))
    yield _equate_permutation_p_value(random.randint(1, 2))
    yield _equate_conditional_e_value(random)
    table = [[0, 0, 1, random.randrange(3)], [2, 1, random.randrange(3)]]
    pairs = group_rows((index, column) for index, row in enumerate(table) for column in row)
    yield _equate_log_linear(
        "g_statistic_value",
        f"g_statistic (seq 0 3) (concat {format_rows(table)}) {format_rows(table)}",
        compute_statistics(pairs, 0, 1).g.doit(),
    )


def _generate_affinity_bounds(random: Random) -> Iterator[Equality]:
    # (s, 3·nu) are the legs of a Pythagorean triple, so the weight is rational.
    tilt, k = Fraction(1, random.randint(2, 5)), Fraction(random.randint(8, 13), 10)
    nu = tilt * random.choice((Fraction(4, 3), Fraction(12, 5), Fraction(8, 15))) / 3
    weight = f"cell_weight {format_real(tilt)} {format_real(nu)}"
    yield _equate_rational(
        "cell_weight_value", weight, distance.compute_cell_weights([nu], tilt)[0]
    )
    yield _equate_rational(
        "cell_spread_value",
        f"cell_spread {format_real(k)} ({weight})",
        distance.compute_cell_spreads([nu], tilt, k)[0],
    )
    counts = [0, 1, random.randint(2, 5)]
    expected, weights = ([Fraction(random.randint(1, 6), 7) for _ in counts] for _ in range(2))
    arguments = {
        "rate": Fraction(random.randint(3, 9)),
        "tilt": tilt,
        "mean_weight": Fraction(random.randint(1, 9), 10),
        "effective_cells": Fraction(random.randint(1, 9), 3),
        "delta": Fraction(3, 20),
    }
    yield _equate_log_linear(
        "poisson_affinity_value",
        f"poisson_affinity (seq 0 3) (value {format_row(counts)}) {format_vector(expected)} "
        f"{format_vector(weights)} {' '.join(map(format_real, arguments.values()))}",
        distance.bound_poisson_affinity(
            list(zip(counts, expected, weights, strict=True)), **arguments
        ),
    )
    yield _equate_well_filled_affinity(random)


def _equate_well_filled_affinity(random: Random) -> Equality:
    """Compare the formulas with the irrational exp(−x/2m) replaced by a rational cosine in both."""
    counts, row_count, delta = (9, 16), 25, Fraction(1, 20)
    norm = Fraction(random.randint(1, 4), 5)
    q = [(norm * Fraction(leg, 13)) ** 2 for leg in (5, 12)]
    cosine = random.choice((Fraction(4, 5), Fraction(15, 17), Fraction(24, 25)))
    exponent = -tails.compute_tail_quantile(len(counts), delta) / (2 * row_count)
    value = distance.bound_affinity_on_frequent_cells(counts, q, row_count, delta).replace(
        sympy.exp, lambda argument: sympy.Rational(cosine) ** (argument / exponent)
    )
    return Equality(
        "well_filled_affinity_value",
        f"well_filled_affinity (seq 0 2) (value {format_row(counts)}) {format_vector(q)} "
        f"{row_count} (- {2 * row_count} * ln {format_real(cosine)})",
        _convert_to_fraction(value.doit()),
        f"{_EVALUATE}; rewrite_exponential {format_real(cosine)}; simplify_reals; lra",
    )


def _generate_divergence_bounds(random: Random) -> Iterator[Equality]:
    row_count, delta = random.randint(2, 4), Fraction(1, 20)
    log_p = -Fraction(random.randint(40, 90), 3)
    yield Equality(
        "renyi_lower_bound_value",
        f"exp ({row_count} * renyi_lower_bound misfit_lower_bound_two {format_real(log_p)} "
        f"{row_count} {format_real(delta)} + {format_real(log_p)})",
        _convert_to_fraction(
            sympy.exp(
                row_count * misfit.bound_renyi_divergence(log_p, row_count, delta).doit() + log_p
            )
        ),
        # ln 20 < 3, which decides the maximum with 0.
        "unfold renyi_lower_bound; assert (ln (1 / (1 / 20)) <= 3) "
        "by (apply ln_le_iff; [|enclose_exp 3]; lra); "
        "rewrite Rmax_left by (cbv - [Rle Rplus Rminus Rmult Rdiv Ropp IZR ln]; lra); "
        f"{_EVALUATE}; rewrite_exponential {format_real(delta**2)}; lra",
    )
    # This likelihood ratio makes the root rational.
    root, outside_mass = Fraction(random.randint(5, 9), 10), Fraction(random.randint(1, 4), 50)
    ratio = (root**row_count / delta) ** 2
    yield Equality(
        "promised_affinity_value",
        f"promised_affinity promise_bound_two (ln {format_real(ratio)}) {row_count} "
        f"{format_real(outside_mass)} {format_real(delta)}",
        _convert_to_fraction(
            distance.bound_affinity_under_promise(
                sympy.log(ratio), row_count, outside_mass, delta
            ).doit()
        ),
        f"{_EVALUATE}; rewrite_exponential {format_real(root)}; simplify_reals; lra",
    )


def _generate_stopped_p_values(random: Random) -> Iterator[Equality]:
    # The reference enumerates all permutations, so these compare with the fast path instead.
    for exceedance_count in (random.randrange(EXCEEDANCE_LIMIT), EXCEEDANCE_LIMIT):
        outcomes = ["false"] * random.randint(1, 6) + ["true"] * exceedance_count
        p_value = PermutationProgress(len(outcomes), exceedance_count).p_value
        yield _equate_rational(
            f"stopped_p_value_{exceedance_count}",
            f"stopped_p_value {EXCEEDANCE_LIMIT} 0 0 {format_list(outcomes)}",
            Fraction(p_value).limit_denominator(),
        )


def _generate_bonferroni_p_values(random: Random) -> Iterator[Equality]:
    components = ("likelihood", "witness", "collisions")
    for smallest in components:
        p_values = {
            name: Fraction(random.randint(1, 9), 1000 if name == smallest else 10)
            for name in components
        }
        tests = (f"(test_alpha_weights_{name}, {format_real(p)})" for name, p in p_values.items())
        yield _equate_rational(
            f"bonferroni_{smallest}_value",
            f"bonferroni_p_value {format_list(tests)}",
            min(alpha.adjust_component_p_value(p, name) for name, p in p_values.items()),
        )


def generate_equalities(random: Random) -> Iterator[Equality]:
    """Generate equalities between the model of the degree test and the reference."""
    yield from _generate_tail_bounds(random)
    yield from _generate_likelihoods(random)
    yield from _generate_collisions(random)
    yield from _generate_queries(random)
    yield from _generate_affinity_bounds(random)
    yield from _generate_divergence_bounds(random)
    yield from _generate_stopped_p_values(random)
    yield from _generate_bonferroni_p_values(random)
