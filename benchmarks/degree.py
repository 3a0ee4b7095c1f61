"""The degree test and the commands around it, at several sizes."""

import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np

import bndegree as bn
from benchmarks.harness import Timing, measure_best_time, run_command
from benchmarks.inputs import generate_network, generate_network_and_sample, to_record_batch
from benchmarks.pybnesian_process import PEER, time_peer


def _time_sampling_and_likelihood() -> Iterator[Timing]:
    network, table = generate_network_and_sample(50, 10**6)
    fitted = bn.fit(table, network, 0)
    seconds, sample = measure_best_time(partial(fitted.sample, 10**6, seed=1))
    peer_seconds, peer_sample = time_peer("sample", table, network.arcs)
    np.testing.assert_allclose(*map(fitted.log_likelihood, (sample, peer_sample)), rtol=2e-3)
    yield Timing("Sample, 10⁶ × 50", seconds, PEER, peer_seconds, 10)
    seconds, actual = measure_best_time(partial(fitted.log_likelihood, table))
    peer_seconds, expected = time_peer("log_likelihood", table, network.arcs)
    np.testing.assert_allclose(actual, expected, rtol=1e-9)
    yield Timing("Log-likelihood, 10⁶ × 50", seconds, PEER, peer_seconds, 10)
    for form, data in (
        ("an Arrow batch", to_record_batch(table)),
        ("a numpy array", table.to_numpy()),
    ):
        yield Timing(
            f"Encode and pack {form}, 10⁶ × 50", measure_best_time(partial(bn.as_table, data))[0]
        )


def _time_against_hill_climbing(true_degree: int) -> Timing:
    table = generate_network(50, 0, true_degree).sample(10**5)
    peer_seconds, _ = time_peer("hill_climb", table)
    seconds, result = measure_best_time(partial(bn.degree_test, table, 2))
    task = f"Degree test at d = 2, 10⁵ × 50, true in-degree {true_degree}"
    return Timing(task, seconds, f"{PEER}, hill climb", peer_seconds, 2, result.verdict)


def _time_first_run() -> float:
    """Time the command with an empty cache of compiled kernels."""
    with tempfile.TemporaryDirectory() as directory:
        generate_network(6, 0).sample(2000).write(path := f"{directory}/rows.csv")
        return run_command("test", path, "-d", 2, NUMBA_CACHE_DIR=directory).seconds


def _sample_mixture(row_count: int, variable_count: int, child_count: int) -> bn.Table:
    """Draw a network of in-degree 2 whose first `child_count` bits share a hidden cause."""
    generator = np.random.default_rng(0)
    codes = generate_network(variable_count, generator, 2).sample(row_count).to_numpy().copy()
    probabilities = generator.choice([0.1, 0.5, 0.9], (row_count, 1))
    codes[:, :child_count] = generator.random((row_count, child_count)) < probabilities
    return bn.as_table(codes)


def _time_features() -> Iterator[Timing]:
    network = generate_network(50, 0, 2)
    for row_count in (12_000, 120_000):
        table, shape = network.sample(row_count), f"{row_count:,} × 50"
        for task, call in (
            (
                "`degree_test`, `assume_degree=2`",
                partial(bn.degree_test, table, 2, assume_degree=2),
            ),
            ("`degree_test` with a χ² bound, d = 1", partial(bn.degree_test, table, 1)),
            ("`graph_test`, 10 arcs deleted", partial(bn.graph_test, table, network.arcs[10:])),
        ):
            yield Timing(f"{task}, {shape}", measure_best_time(call, 1)[0])
    with tempfile.TemporaryDirectory() as directory:
        network.sample(12_000).write(path := f"{directory}/rows.csv")
        arcs = ", ".join(" -> ".join(arc) for arc in network.arcs[10:])
        for name, options in (("--assume-degree", (2, "-d", 2)), ("--graph", (arcs,))):
            seconds = run_command("test", path, name, *options).seconds
            yield Timing(f"`bndegree test {name}`, 12,000 × 50, whole process", seconds)
    seconds, scan = measure_best_time(partial(bn.degree_scan, _sample_mixture(10**5, 17, 17)), 1)
    note = f"`min_degree` {scan.min_degree}"
    yield Timing("`degree_scan`, 100,000 × 17, one hidden cause", seconds, note=note)
    wide_table = generate_network(5000, 0, 2).sample(500)
    seconds, scan = measure_best_time(partial(bn.degree_scan, wide_table), 1)
    yield Timing("`degree_scan`, 500 × 5,000", seconds, note=f"`min_degree` {scan.min_degree}")
    for variable_count, degree in ((120, 4), (300, 3)):
        table = _sample_mixture(15_000, variable_count, degree + 2)
        seconds, result = measure_best_time(partial(bn.degree_test, table, degree), 1)
        yield Timing(
            f"`degree_test`, d = {degree}, 15,000 × {variable_count}", seconds, note=result.verdict
        )


def run_benchmarks() -> Iterator[Timing]:
    """Time each task."""
    yield from _time_features()
    yield from _time_sampling_and_likelihood()
    yield from map(_time_against_hill_climbing, (2, 3))
    yield Timing(
        "The first `bndegree test` after an install", _time_first_run(), note="compiles kernels"
    )
    for row_count, variable_count, arity in (
        (2000, 6, 2),
        (10**4, 20, 2),
        (10**6, 50, 2),
        (10**4, 500, 2),
        (10**5, 20, 10),
        (10**5, 12, 3),
        (10**6, 12, 3),
    ):
        network = generate_network(variable_count, 0, 2, arity)
        table, shape = (
            network.sample(row_count),
            f"{row_count:,} × {variable_count}, {arity} states",
        )
        yield Timing(
            f"`degree_test`, d = 2, {shape}",
            measure_best_time(partial(bn.degree_test, table, 2), 2)[0],
        )
        yield Timing(
            f"`graph_test`, {shape}", measure_best_time(partial(bn.graph_test, table, network))[0]
        )
        yield Timing(
            f"`degree_scan`, {shape}", measure_best_time(partial(bn.degree_scan, table), 1)[0]
        )
    yield Timing("`plan`, n = 100", measure_best_time(partial(bn.plan, 100, 2))[0])
