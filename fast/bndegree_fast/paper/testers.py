"""Section 5: Algorithm 3 and its repetition."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bndegree_fast.inference.count_sampling import sample_poisson
from bndegree_fast.inference.support_masks import SupportMask
from bndegree_fast.networks.graphs import Graph
from bndegree_fast.networks.network import CodedNetwork
from bndegree_fast.paper.identity import CodedIdentityTester, DecisionRule, IdentityDecision
from bndegree_fast.paper.learner import LearnerOutput, learn_from_counts
from bndegree_fast.paper.oracles import NetworkOracle, SampleOracle, bound_poisson_draw
from bndegree_fast.paper.sample_sizes import TesterDesign


@dataclass(frozen=True)
class RunResult[LearnerType = LearnerOutput, DecisionType = IdentityDecision]:
    """The hypothesis and the decision of one run of Algorithm 3."""

    learned: LearnerType
    identity: DecisionType


def prepare_decision_rule(oracle: SampleOracle, design: TesterDesign) -> DecisionRule:
    """Validate the sample sizes of `design` against `oracle`, and return its decision rule."""
    plan, constants = design.plan, design.constants
    learner_size, test_size = plan.support_rows + plan.learning_rows, plan.test_rows
    oracle.validate_sizes(learner_size, bound_poisson_draw(test_size), design.run_count)
    cell_count = math.prod(oracle.arities.tolist())
    rule = DecisionRule.from_constants(cell_count, plan.accuracy, test_size, constants)
    if plan.distance == "tv":  # The statistic covers only S̃, and the other rows are counted.
        return replace(rule, max_outside_count=constants.tv_mass_cut * plan.epsilon * test_size)
    return rule


def run_markov_test(
    oracle: SampleOracle, graph: Graph, design: TesterDesign, generator: np.random.Generator
) -> tuple[bool, list[RunResult]]:
    """Run Algorithm 3, and return the majority's decision and each run. See `algorithm-3`."""
    plan, rule = design.plan, prepare_decision_rule(oracle, design)
    learner_size = plan.support_rows + plan.learning_rows
    counter = oracle.create_counter(graph, design.run_count * learner_size)
    all_cells, runs = SupportMask.from_arities(oracle.arities.tolist()), []
    for _ in range(design.run_count):
        counts = counter(plan.support_rows), counter(plan.learning_rows)
        learned = learn_from_counts(*counts, graph, plan)
        support = learned.support if plan.distance == "tv" else all_cells
        sample = oracle.draw_sample(sample_poisson(plan.test_rows, generator))
        decision = CodedIdentityTester(learned.network, support, rule).test_sample(sample)
        runs.append(RunResult(learned, decision))
    return 2 * sum(run.identity.accepted for run in runs) > len(runs), runs


def simulate_markov_test(p: CodedNetwork, graph: Graph, design: TesterDesign, seed: int) -> bool:
    """Return whether Algorithm 3 accepts on samples from `p` that `seed` determines."""
    generator = np.random.default_rng(seed)
    return run_markov_test(NetworkOracle(p, generator), graph, design, generator)[0]
