import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bndegree_fast.learning.pc import create_g_tester, run_pc
from bndegree_fast.learning.pdag import (
    build_consensus_pdag,
    compute_equivalence_class,
    orient_skeleton,
)
from bndegree_fast.learning.skeleton import count_collider_votes, learn_skeleton
from bndegree_fast.networks.graphs import get_max_in_degree
from bndegree_fast.runtime.budget import Budget
from bndegree_fast.search.constraints import build_arc_matrix
from bndegree_reference.graphs import enumerate_dags, is_acyclic
from bndegree_reference.learning import equivalence as reference
from tests.differential.learning_cases import ConstraintCase, constraint_cases
from tests.differential.strategies import cases, graphs

small_graphs = st.integers(1, 6).flatmap(graphs)


def get_arcs(graph):
    return {(parent, child) for child, parents in enumerate(graph) for parent in parents}


def get_possible_arcs(pdag):
    return get_arcs(pdag.directed) | {*pdag.undirected, *(e[::-1] for e in pdag.undirected)}


def create_oracle(graph):
    def compute_p_values(tests):
        rows = ([v for v in test if v >= 0] for test in tests.tolist())
        return np.array([float(reference.is_d_separated(graph, x, y, z)) for *z, x, y in rows])

    return compute_p_values


def arc_subsets(graph):
    return (
        st.sets(st.sampled_from(sorted(get_arcs(graph))), max_size=3)
        if any(graph)
        else st.just(set())
    )


def constrain_arcs(graph, fixed_arcs, forbid_reverse=False):
    """Fix the direction of `fixed_arcs`, by requiring them or by forbidding their reverses."""
    variables, empty_graph = range(len(graph)), ((),) * len(graph)
    arcs = {arc[::-1] for arc in fixed_arcs} if forbid_reverse else fixed_arcs
    parents = tuple(tuple(p for p, c in arcs if c == child) for child in variables)
    required, forbidden = (empty_graph, parents) if forbid_reverse else (parents, empty_graph)
    return ConstraintCase([get_max_in_degree(graph)] * len(graph), required, forbidden).coded


def check_pc(graph, fixed_arcs=frozenset(), forbid_reverse=False):
    result = run_pc(create_oracle(graph), constrain_arcs(graph, fixed_arcs, forbid_reverse), 0.5)
    expected = reference.enumerate_class_arcs(graph, fixed_arcs)
    assert get_possible_arcs(result.pdag) == expected
    assert not result.conflicts
    assert is_acyclic(result.graph)
    assert get_arcs(result.graph) <= expected
    assert len(get_arcs(result.graph)) == len(get_arcs(graph))
    assert reference.find_colliders(result.graph) == reference.find_colliders(graph)


@pytest.mark.compares(fast=[compute_equivalence_class], reference=[reference.enumerate_class_arcs])
@given(small_graphs, st.data())
def test_equivalence_class_equals_the_enumeration_of_its_members(graph, data):
    fixed_arcs = data.draw(arc_subsets(graph))
    assert get_possible_arcs(
        compute_equivalence_class(graph, constrain_arcs(graph, fixed_arcs))
    ) == reference.enumerate_class_arcs(graph, fixed_arcs)


@pytest.mark.compares(
    fast=[run_pc, learn_skeleton, count_collider_votes, orient_skeleton],
    reference=[reference.enumerate_class_arcs, reference.is_d_separated],
)
def test_pc_with_an_oracle_returns_the_class_of_every_dag_on_four_variables():
    for graph in enumerate_dags(4, 3):
        check_pc(graph)


@given(small_graphs, st.booleans(), st.data())
def test_pc_with_an_oracle_returns_the_class_under_true_constraints(graph, forbid_reverse, data):
    check_pc(graph, data.draw(arc_subsets(graph)), forbid_reverse)


def test_meek_rule_four_orients_an_edge_that_no_other_rule_does():
    graph, fixed_arcs = ((), (0, 2), (0, 3), (0,)), {(3, 2), (2, 1)}
    assert (0, 1) in get_arcs(
        compute_equivalence_class(graph, constrain_arcs(graph, fixed_arcs)).directed
    )
    assert (1, 0) not in reference.enumerate_class_arcs(graph, fixed_arcs)


@given(st.integers(2, 7).flatmap(constraint_cases), st.floats(0.02, 0.6), st.integers(0, 2**32))
def test_pc_returns_a_feasible_dag_for_arbitrary_p_values(constraints: ConstraintCase, rate, seed):
    generator = np.random.default_rng(seed)
    result = run_pc(lambda tests: generator.random(len(tests)), constraints.coded, 1 - rate)
    assert is_acyclic(result.graph)
    assert constraints.is_feasible(result.graph)
    omitted_arcs = {c.variables for c in result.conflicts if c.kind == "limit"}
    assert get_arcs(result.pdag.directed) <= get_arcs(result.graph) | omitted_arcs
    assert all(v not in constraints.forbidden[w] for v, w in get_possible_arcs(result.pdag))


@pytest.mark.checks_property(fast=[create_g_tester])
@given(cases(3, 7, max_states=2), st.data())
def test_the_skeleton_does_not_depend_on_the_order_of_the_columns(case, data):
    def learn_edges(order):
        tester = create_g_tester(case.table.select_columns(order), Budget())
        pdag = run_pc(tester, ConstraintCase.from_in_degree(case.n, 2).coded, 0.05).pdag
        return {frozenset(order[v] for v in arc) for arc in get_possible_arcs(pdag)}

    assert learn_edges(data.draw(st.permutations(range(case.n)))) == learn_edges(range(case.n))


@pytest.mark.compares(fast=[build_consensus_pdag], reference=[reference.enumerate_class_arcs])
def test_consensus_of_a_uniform_posterior_on_one_class_is_its_cpdag():
    classes = {}
    for graph in enumerate_dags(4, 3):
        classes.setdefault(frozenset(reference.enumerate_class_arcs(graph)), []).append(graph)
    constraints = ConstraintCase.from_in_degree(4, 3).coded
    for expected, members in classes.items():
        probabilities = np.mean([build_arc_matrix(graph).T for graph in members], axis=0)
        assert get_possible_arcs(build_consensus_pdag(probabilities, constraints)) == expected
