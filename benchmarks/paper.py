"""The paper's algorithms at scale, and exact divergences beside pyAgrum's."""

import math
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import bndegree as bn
import bndegree_reference as exact
from benchmarks.harness import Timing, measure_best_time, time_call
from benchmarks.inputs import generate_network


def build_banded_network(
    variable_count: int, in_degree: int, seed: int, bandwidth: int = 6
) -> bn.Network:
    """Parents are among the previous `bandwidth` variables, which bounds the treewidth."""
    generator = np.random.default_rng(seed)
    graph, cpts = {}, {}
    for child in range(variable_count):
        parents = generator.permutation(range(max(child - bandwidth, 0), child))[:in_degree]
        probabilities = generator.uniform(0.1, 0.9, 2 ** len(parents))
        graph[f"X{child}"] = [f"X{parent}" for parent in parents]
        cpts[f"X{child}"] = np.column_stack([1 - probabilities, probabilities])
    return bn.Network(graph, cpts)


def format_peak_memory(call: Callable[[], object]) -> str:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"allocates {peak / 2**30:.2f} GiB at most"


def compare_with_pyagrum(variable_count: int = 24) -> Timing:
    import pyagrum

    p, q = generate_network(variable_count, 1), generate_network(variable_count, 2)
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, name) for name in ("p.bifxml", "q.bifxml")]
        for network, path in zip((p, q), paths, strict=True):
            network.write(path)
        loaded = [pyagrum.loadBN(str(path)) for path in paths]
    seconds, result = measure_best_time(
        lambda: [
            bn.divergence(p, q).value,
            *(bn.divergence(*n, "kl").value for n in ((p, q), (q, p))),
        ]
    )
    peer_seconds, peer = measure_best_time(lambda: pyagrum.ExactBNdistance(*loaded).compute())
    # pyAgrum has no ½ in Hellinger, takes logarithms to base 2, and reads single precision.
    expected = [
        peer["hellinger"] / math.sqrt(2),
        *(peer[k] * math.log(2) for k in ("klPQ", "klQP")),
    ]
    np.testing.assert_allclose(result, expected, rtol=1e-5)
    task = f"Exact Hellinger and KL both ways, two unrelated networks, n = {variable_count}"
    return Timing(task, seconds, "pyAgrum", peer_seconds, target=1000)


def time_learner() -> Iterator[Timing]:
    p = generate_network(1000, 1)
    for name, source in (("a table", p.sample(10**6)), ("a wide network", p)):
        learn = partial(bn.paper.near_proper_learn, source, p.graph, 0.5, rows=(500_000, 500_000))
        task = f"Algorithm 2, n = 1,000, d = 3, 10⁶ rows of {name}"
        yield Timing(task, measure_best_time(learn)[0], note=format_peak_memory(learn))
    p = build_banded_network(1000, 3, 1)
    seconds, learned = measure_best_time(lambda: bn.paper.near_proper_learn(p, p.graph, 0.1))
    note = f"{learned.plan.support_rows + learned.plan.learning_rows:.1e} rows"
    yield Timing("Algorithm 2, n = 1,000, d = 3, ε = 0.1, a network of width 6", seconds, note=note)
    threshold = learned.plan.threshold
    seconds, _ = measure_best_time(lambda: bn.paper.recurrence(p, learned.unshifted, threshold))
    yield Timing("Every term of the recurrence, n = 1,000, width 6", seconds)


def time_restricted_chi2() -> Timing:
    p, q = build_banded_network(1000, 3, 1), build_banded_network(1000, 3, 2)
    seconds, _ = measure_best_time(
        partial(bn.paper.restricted_chi2, p, q, bn.paper.support(p, 0.002))
    )
    return Timing("Restricted χ², two networks on different graphs, n = 1,000, width 6", seconds)


def time_tester() -> Iterator[Timing]:
    """In the far network X1 copies X0, and the graph lacks that arc: H² ≥ 1 − 1/√2, so H > 0.54."""
    p = build_banded_network(36, 2, 1)
    far = bn.Network(p.graph, p.tables | {"X0": [[0.5, 0.5]], "X1": np.eye(2)})
    for name, source, graph in (("Markov", p, p.graph), ("far", far, p.graph | {"X1": []})):
        seconds, result = measure_best_time(
            partial(bn.paper.markov_test, source, graph, 0.5), repeat_count=1
        )
        assert result.accepted == (source is p)
        plan, identity = result.plan, result.runs[0].identity
        note = (
            f"{plan.support_rows:,} + {plan.learning_rows:,} + {plan.test_rows:,} rows; "
            f"Z is {identity.statistic / identity.critical_value:.2g} of the critical value"
        )
        yield Timing(f"Algorithm 3, n = 36, d = 2, ε = 0.5, {name}", seconds, note=note)


def time_reference() -> Iterator[Timing]:
    """Each repeat builds its networks anew, because a network keeps its joint distribution."""

    def build_chain(variable_count: int, stay: Fraction) -> exact.Network:
        graph = {f"X{v}": [f"X{v - 1}"] if v else [] for v in range(variable_count)}
        table = [[stay, 1 - stay], [1 - stay, stay]]
        return exact.Network(graph, dict.fromkeys(graph, table) | {"X0": table[:1]})

    for variable_count in (8, 12):
        p, q = (
            partial(build_chain, variable_count, Fraction(1, denominator)) for denominator in (3, 4)
        )
        for task, call in (
            ("χ²", lambda p=p, q=q: exact.chi2(p(), q())),
            ("Algorithm 3, ε = 1/2", lambda p=p: exact.markov_test(p(), p().graph, Fraction(1, 2))),
        ):
            yield Timing(
                f"The reference: {task}, a chain of {variable_count} bits",
                measure_best_time(call)[0],
            )


def time_exact_recurrence() -> Iterator[Timing]:
    """Parents are any earlier variables, so the width is not small."""
    for variable_count in (14, 18):
        graph = build_banded_network(variable_count, 3, 1, bandwidth=variable_count).graph
        p, q = (_draw_exact_network(graph, seed) for seed in (1, 2))
        task = f"The reference: the recurrence, n = {variable_count}, d = 3"
        yield Timing(task, measure_best_time(partial(exact.recurrence, p, q, "1/100"), 1)[0])


def _draw_exact_network(graph: dict[str, list[str]], seed: int) -> exact.Network:
    generator, cpts = np.random.default_rng(seed), {}
    for child, parents in graph.items():
        numerators = generator.integers(1, 10, 2 ** len(parents)).tolist()
        cpts[child] = [[Fraction(x, 10), Fraction(10 - x, 10)] for x in numerators]
    return exact.Network(graph, cpts)


def _run_identity_tester(source: bn.Network, size: int, seed: int, q: bn.Network) -> object:
    return bn.paper.identity_test(source, q, 0.05, seed, rows=size)


def time_research_tools(scale: int, directory: Path) -> Iterator[Timing]:
    """Time each tool at `scale` times a usual size."""
    import sympy

    from bndegree.testing import check_implementation, write_test_vectors
    from bndegree_fast.paper.sample_sizes import design_degree_test

    x, k = sympy.symbols("x K")
    tree, other_tree = build_banded_network(6, 1, 1), build_banded_network(6, 1, 2)
    zipf = 1 / np.arange(1, 100 * scale + 1)
    tasks: dict[str, Callable[[], object]] = {
        f"Choosing and verifying the constants, n = {100 * scale:,}": partial(
            design_degree_test, 100 * scale, 3, 0.1
        ),
        f"Acceptance probability, n = 6, {100 * scale:,} trials": partial(
            bn.paper.acceptance_probability, tree, tree.graph, 0.1, trials=100 * scale
        ),
        f"The smallest sample of the identity tester, n = 6, {10 * scale} trials": partial(
            bn.paper.find_sample_size,
            partial(_run_identity_tester, q=tree),
            tree,
            other_tree,
            trials=10 * scale,
        ),
        f"A quantile of χ², {len(zipf):,} states, 10,000 trials": partial(
            bn.paper.estimate_chi2_quantile, zipf / zipf.sum(), 10**5, 1, 0.01
        ),
        f"The symbolic risk of add-K, {10 * scale} samples": partial(
            exact.add_k_risk, [x, 1 - x], 10 * scale, k
        ),
        f"Conformance of χ², {100 * scale:,} inputs": partial(
            check_implementation, "chi2", bn.paper.chi2, examples=100 * scale
        ),
        f"Test vectors of every function, {2 * scale} inputs each": partial(
            write_test_vectors, directory, examples=2 * scale
        ),
    }
    for task, call in tasks.items():
        yield Timing(task, measure_best_time(call, repeat_count=1)[0])


def time_audit_tools(directory: Path) -> Iterator[Timing]:
    from bndegree_proofs import Claim, Direct, Distribution

    claim = Claim(
        "tv-chi2",
        parameters={"p": Distribution(2, 3), "q": Distribution(like="p", positive=True)},
        sides=lambda p, q: (
            sum(abs(a - b) for a, b in zip(p, q, strict=True)) ** 2,
            sum((a - b) ** 2 / b for a, b in zip(p, q, strict=True)),
        ),
        check=Direct(),
    )
    yield time_call("`Direct()`, 2 and 3 states", bn.check_claim, claim, quick=True)
    audit = bn.audit("eq-4.12", quick=True)
    yield time_call("LaTeX and CSV export of one claim", audit.export, directory)


def run_benchmarks() -> Iterator[Timing]:
    yield compare_with_pyagrum()
    yield time_restricted_chi2()
    yield from time_learner()
    yield from time_tester()
    yield from time_reference()
    yield from time_exact_recurrence()
    tree = build_banded_network(6, 1, 1)
    yield time_call("All DAGs, n = 6, d = 2", bn.paper.all_dags_test, tree, 2, 0.1)
    with tempfile.TemporaryDirectory() as directory:
        for scale in (1, 10):
            yield from time_research_tools(scale, Path(directory))
        yield from time_audit_tools(Path(directory))
