"""Planned against needed sample sizes of Algorithm 3, and its error rates at the planned sizes.

Run `python -m benchmarks.paper_sample_sizes`. It prints Markdown tables.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import bndegree as bn
from benchmarks.paper_families import FAMILY_BUILDERS, Family
from bndegree.paper.algorithms import create_design, create_graph_problem
from bndegree_fast.paper.plans import STAGES
from bndegree_fast.paper.testers import simulate_markov_test

STAGE_VARIABLE_COUNT, STAGE_TRIAL_COUNT = 6, 150
ERROR_VARIABLE_COUNT, ERROR_TRIAL_COUNT, ERROR_DELTA = 4, 200, 0.05


def compare_stage_sizes(family: Family) -> Iterator[str]:
    """Yield the planned and needed size of each stage, with the others as planned, and of all."""
    null, epsilon = family.null, family.epsilons["hellinger"]
    graph, problem = create_graph_problem(null.states, null, epsilon, "hellinger")
    design = create_design(problem, "1/3", None, None)

    def run_test(
        stages: tuple[str, ...], planned: int, p: bn.Network, size: int, seed: int
    ) -> bool:
        sizes = {name: math.ceil(getattr(design.plan, name) * size / planned) for name in stages}
        resized = replace(design, plan=replace(design.plan, **sizes))
        return simulate_markov_test(p.coded, graph, resized, seed)

    yield f"{epsilon:.3f}"
    for stages in (*((name,) for name in STAGES), STAGES):
        planned = sum(getattr(design.plan, name) for name in stages)
        tester = partial(run_test, stages, planned)
        needed = bn.paper.find_sample_size(
            tester, null, family.alternative, max_size=planned, trials=STAGE_TRIAL_COUNT
        )
        ratios = (planned / size for size in (needed.value, needed.high, needed.low))
        yield f"{planned:,}; " + "{:,.0f}× ({:,.0f} to {:,.0f})".format(*ratios)


def count_errors(family: Family) -> Iterator[str]:
    """Yield the false rejections and false acceptances of `all_dags_test` in each distance."""
    for distance, epsilon in family.epsilons.items():
        for p, expected in ((family.null, True), (family.alternative, False)):
            results = (
                bn.paper.all_dags_test(p, 1, epsilon, seed, distance=distance, delta=ERROR_DELTA)
                for seed in range(ERROR_TRIAL_COUNT)
            )
            yield str(sum(result.accepted != expected for result in results))


def print_tables() -> None:
    """Print both tables."""
    stage_header = ["ε", "Support sample", "Learning sample", "Test sample", "All three"]
    error_header = [f"False {e}s, {d}" for d in ("H", "TV") for e in ("rejection", "acceptance")]
    for header, measure, n in (
        (stage_header, compare_stage_sizes, STAGE_VARIABLE_COUNT),
        (error_header, count_errors, ERROR_VARIABLE_COUNT),
    ):
        print(f"\n| Family | {' | '.join(header)} |\n" + "|---" * (len(header) + 1) + "|")
        for name, build_family in FAMILY_BUILDERS.items():
            print(f"| {name} | {' | '.join(measure(build_family(n)))} |", flush=True)


if __name__ == "__main__":
    print_tables()
