"""Timings of fitting, testing and learning against the fastest peer, without cached state."""

import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import bndegree as bn
from benchmarks.harness import Timing, measure_best_time, run_command
from benchmarks.inputs import generate_network, generate_network_and_sample
from benchmarks.pybnesian_process import PEER, PEER_PYTHON, time_peer

_PEER_TIMEOUT_SECONDS = 20
_PEER_SCRIPT = """
import sys, pyarrow as pa, pyarrow.csv as csv, pybnesian as peer
types = {f"X{v}": pa.dictionary(pa.int32(), pa.string()) for v in range(50)}
table = csv.read_csv(sys.argv[1], convert_options=csv.ConvertOptions(column_types=types))
frame = table.unify_dictionaries().combine_chunks().to_batches()[0]
net = peer.hc(frame, bn_type=peer.DiscreteBNType(), score="bic", operators=["arcs"], max_indegree=3)
net.fit(frame)
net.save(sys.argv[2], include_cpd=True)
"""


def _get_skeleton(arcs: list[tuple[str, str]]) -> set[frozenset[str]]:
    return set(map(frozenset, arcs))


def time_fit() -> Iterator[Timing]:
    network, table = generate_network_and_sample(50, 10**6)
    graph = network.graph
    own_seconds, fitted = measure_best_time(lambda: bn.fit(table, graph, 0))
    peer_seconds, expected = time_peer("fit", table, network.arcs)
    np.testing.assert_allclose(fitted.log_likelihood(table), expected, rtol=1e-9)
    yield Timing("Fit, 10⁶ × 50", own_seconds, PEER, peer_seconds, 10)


def time_g_tests() -> Iterator[Timing]:
    _, table = generate_network_and_sample(50, 10**5)
    generator = np.random.default_rng(0)
    variable_sets = (
        generator.choice(table.variables, 4, replace=False).tolist() for _ in range(1000)
    )
    tests = [(x, y, given) for x, y, *given in variable_sets]
    peer_seconds, expected = time_peer("g_tests", table, tests)
    for mode, target, call in (
        ("in a batch", 20, lambda: bn.independence_tests(table, tests).p_value),
        ("one at a time", 2, lambda: [bn.independence_test(table, *t).p_value for t in tests]),
    ):
        own_seconds, actual = measure_best_time(call)
        np.testing.assert_allclose(actual, expected, atol=1e-6)
        yield Timing(
            f"1,000 G tests given two variables, 10⁵ rows, {mode}",
            own_seconds,
            PEER,
            peer_seconds,
            target,
        )


def time_searches(variable_count: int, row_count: int, shape: str) -> Iterator[Timing]:
    network, table = generate_network_and_sample(variable_count, row_count)
    peer_seconds, (graph, expected) = time_peer("hill_climb", table)
    true_score, peer_score = bn.score(table, network), bn.score(table, graph)
    np.testing.assert_allclose(peer_score, expected, rtol=1e-9)
    for method, task, target in (("climb", "Hill climb", 10), ("search", "Default search", 10)):
        own_seconds, result = measure_best_time(lambda method=method: bn.learn(table, 3, method))
        assert method == "climb" or result.score > peer_score
        note = (
            f"BIC minus the true DAG's: {result.score - true_score:+,.0f}; "
            f"peer {peer_score - true_score:+,.0f}"
        )
        yield Timing(
            f"{task}, d = 3, {shape}",
            own_seconds,
            f"{PEER}, hill climb",
            peer_seconds,
            target,
            note,
        )


def time_search_quality(
    variable_count: int, row_count: int, shape: str, network_count: int = 10
) -> Timing:
    success_count, total_seconds = 0, 0.0
    for seed in range(1000, 1000 + network_count):
        network, table = generate_network_and_sample(variable_count, row_count, seed)
        seconds, result = measure_best_time(lambda table=table: bn.learn(table, 3), repeat_count=1)
        success_count, total_seconds = (
            success_count + (result.score >= bn.score(table, network) - 1e-6),
            total_seconds + seconds,
        )
    note = f"reaches the true DAG's BIC in {success_count} of {network_count}"
    return Timing(
        f"Default search, mean over random networks, {shape}",
        total_seconds / network_count,
        note=note,
    )


def time_pc() -> Timing:
    network, table = generate_network_and_sample(50, 10**5)
    truth = _get_skeleton(network.arcs)
    own_seconds, result = measure_best_time(lambda: bn.learn(table, 3, "pc"))
    peer_seconds, actual = time_peer("pc", table)
    error_counts = [
        len(_get_skeleton(arcs) ^ truth) for arcs in (result.directed + result.undirected, actual)
    ]
    note = (
        f"wrong edges: {error_counts[0]}; peer {error_counts[1]}, which takes no limit on parents"
    )
    return Timing("PC, α = 0.01, d = 3, 10⁵ × 50", own_seconds, PEER, peer_seconds, 20, note)


def _time_peer_exact_search(cells: np.ndarray) -> tuple[float, np.ndarray]:
    from causallearn.search.ScoreBased.ExactSearch import bic_exact_search

    return measure_best_time(
        lambda: bic_exact_search(cells, use_k_cycle_heuristic=True, max_parents=3)[0], 1
    )


def time_exact_search() -> Timing:
    """Time exact search. The peer can take minutes, so it runs in a process with a timeout."""
    _, table = generate_network_and_sample(20, 10**4)
    cells, names = table.to_numpy().astype(np.float64), np.array(table.variables)
    own_seconds, result = measure_best_time(lambda: bn.learn(table, 3, "exact"))
    assert result.optimal
    note = "the peer has only a Gaussian score"
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(_time_peer_exact_search, (cells[:, :4],))
        try:
            peer_seconds, arcs = pool.apply_async(_time_peer_exact_search, (cells,)).get(
                _PEER_TIMEOUT_SECONDS
            )
        except multiprocessing.TimeoutError:
            peer_seconds, note = _PEER_TIMEOUT_SECONDS, f"{note}, and was stopped unfinished"
        else:
            graph = {child: names[column > 0] for child, column in zip(names, arcs.T, strict=True)}
            assert result.score >= bn.score(table, graph) - 1e-6
    return Timing(
        "Exact search, d = 3, 10⁴ × 20", own_seconds, "causal-learn", peer_seconds, 100, note
    )


def time_whole_process(row_count: int, shape: str, target: float) -> Timing:
    with tempfile.TemporaryDirectory() as directory:
        data_path, network_path = str(Path(directory, "data.csv")), str(Path(directory, "net.bif"))
        generate_network_and_sample(50, row_count)[1].write(data_path)
        own_seconds, peer_seconds = (
            measure_best_time(lambda c=command: subprocess.check_output([*c, network_path]))[0]
            for command in (
                [sys.executable, "-m", "bndegree", "learn", data_path, "-d", "3", "-o"],
                [PEER_PYTHON, "-c", _PEER_SCRIPT, data_path],
            )
        )
    note = "the default search against a hill climb"
    return Timing(
        f"CSV to network, whole process, {shape}", own_seconds, PEER, peer_seconds, target, note
    )


def time_tasks_without_peer() -> Iterator[Timing]:
    _, table = generate_network_and_sample(40, 5000)
    seconds, actual = measure_best_time(lambda: bn.learn(table, 3, "exact"))
    yield Timing("Branch and cut, d = 3, 5,000 × 40", seconds, note=f"gap {actual.gap:g}")
    for variable_count, row_count in ((20, 10_000), (18, 100), (50, 5000)):
        _, table = generate_network_and_sample(variable_count, row_count)
        seconds, result = measure_best_time(
            lambda table=table: bn.arc_probabilities(table, 3), repeat_count=1
        )
        note = "exact" if result.exact else f"standard error {result.standard_error:.3f}"
        yield Timing(
            f"Arc probabilities, d = 3, {row_count:,} × {variable_count}", seconds, note=note
        )


def time_prediction() -> Timing:
    network = generate_network(13, 7, 3, 3)
    posterior, new_rows = bn.arc_probabilities(network.sample(6000), 3), network.sample(6000, 1)
    seconds, prediction = measure_best_time(lambda: posterior.predict(new_rows, "X1"))
    assert prediction.exact
    return Timing("Exact `predict` of an arc posterior, 6,000 × 13, 3 states", seconds)


def time_wide_tables() -> Iterator[Timing]:
    table = generate_network(300, 7, 2).sample(10**4)
    seconds, posterior = measure_best_time(lambda: bn.arc_probabilities(table, 2), repeat_count=1)
    note = f"standard error {posterior.standard_error:.3f}; converged: {posterior.converged}"
    yield Timing("Arc probabilities, d = 2, 10⁴ × 300", seconds, note=note)
    network = generate_network(5000, 7, 2)
    table = network.sample(500)
    seconds, result = measure_best_time(lambda: bn.learn(table, 2), repeat_count=1)
    note = f"BIC minus the true DAG's: {result.score - bn.score(table, network):+,.0f}"
    yield Timing("Default search, d = 2, 500 × 5,000", seconds, note=note)


def time_features(variable_count: int, row_count: int) -> Iterator[Timing]:
    """Time tiers, arc losses and PC through the API, and through the command, which prints both."""
    _, table = generate_network_and_sample(variable_count, row_count, 3)
    shape = f"d = 3, {row_count:,} × {variable_count}"
    tiers = [tier.tolist() for tier in np.array_split(table.variables, 4)]
    tier_options = [option for tier in tiers for option in ("--tier", ",".join(tier))]
    with tempfile.TemporaryDirectory() as directory:
        table.write(data_path := Path(directory, "data.csv"))
        for task, keywords, options in (
            ("Default search with 4 tiers", {"tiers": tiers}, tier_options),
            ("PC", {"method": "pc"}, ["--method", "pc"]),
        ):
            seconds, result = measure_best_time(partial(bn.learn, table, 3, **keywords), 2)
            loss_seconds, _ = measure_best_time(lambda result=result: result.arcs, 1)
            run = run_command("learn", data_path, "-d", 3, *options)
            note = f"arc losses {loss_seconds:.2g} s; whole process {run.seconds:.2g} s"
            yield Timing(f"{task}, {shape}", seconds, note=note)


def time_compilation() -> Timing:
    with tempfile.TemporaryDirectory() as directory:
        generate_network_and_sample(30, 1000)[1].write(data_path := Path(directory, "data.csv"))
        run = run_command("learn", data_path, "-d", 3, NUMBA_CACHE_DIR=directory)
    return Timing("First `learn` after an install, whole process, 1,000 × 30", run.seconds)


def run_benchmarks() -> Iterator[Timing]:
    yield from time_fit()
    yield from time_g_tests()
    for size in ((50, 10**5, "10⁵ × 50"), (200, 10**4, "10⁴ × 200")):
        yield from time_searches(*size)
        yield time_search_quality(*size)
    yield time_pc()
    yield time_exact_search()
    yield time_whole_process(10**5, "10⁵ × 50", 1)
    yield from time_tasks_without_peer()
    yield time_prediction()
    yield from time_wide_tables()
    for size in ((30, 10**4), (30, 10**5), (300, 10**4)):
        yield from time_features(*size)
    yield time_compilation()
