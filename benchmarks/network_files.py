"""Files of graphs and networks, queries, and reports. `benchmarks.files` runs these timings."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyagrum

import bndegree as bn
from benchmarks.harness import Timing, measure_best_time, run_command, time_call
from benchmarks.inputs import generate_network
from benchmarks.paper import build_banded_network

_PUBLIC_NETWORK_DIRECTORY = Path(__file__).parents[2] / "shared" / "data" / "networks"


def _measure_graphs(network: bn.Network, size: str) -> Iterator[Timing]:
    arrows = "\n".join(map(" -> ".join, network.arcs))
    families = (f"[{v}|{':'.join(ps)}]" if ps else f"[{v}]" for v, ps in network.graph.items())
    for syntax, text in {
        "DOT": f"digraph {{{arrows}}}",
        "dagitty": f"dag {{{arrows}}}",
        "arrows": arrows,
        "a model string": "".join(families),
        "an edge list": "\n".join(map(",".join, network.arcs)),
    }.items():
        yield time_call(f"Parse {syntax}, {size}", bn.parse_graph, text)


def _measure_network_files(directory: Path, network: bn.Network, size: str) -> Iterator[Timing]:
    for name, suffix in (("BIF", "bif"), ("XMLBIF", "bifxml"), ("Hugin", "net")):
        path = directory / f"network.{suffix}"
        yield time_call(f"Write {name}, {size}", network.write, path)
        yield time_call(f"Read {name}, {size}", bn.read_network, path)
    yield time_call(
        f"Format every labelled probability table, {size}",
        lambda: [str(network.get_cpt(variable)) for variable in network.variables],
    )


def _measure_query(path: Path, variable_count: int, size: str) -> Iterator[Timing]:
    network, last_variable = build_banded_network(variable_count, 3, 1), f"X{variable_count - 1}"
    network.write(path)
    task = f"first given last, {size}, width 6"
    yield time_call(f"`query`, {task}", network.query, "X0", {last_variable: "1"})
    arguments = ("query", path, "X0", "--given", f"{last_variable}=1")
    yield Timing(f"`bndegree query`, {task}", run_command(*arguments).seconds)


def _predict_with_pyagrum(model: object, evidence_rows: list[dict], variable: str) -> list:
    inference, posteriors = pyagrum.LazyPropagation(model), []
    inference.addTarget(variable)
    for evidence in evidence_rows:
        inference.setEvidence(evidence)
        posteriors.append(inference.posterior(variable).tolist())
    return posteriors


def _measure_prediction(network: bn.Network, row_count: int, name: str) -> Timing:
    variable = network.variables[network.coded.order[len(network.variables) // 10]]
    frame = network.sample(row_count).to_arrow().to_pandas().drop(columns=variable)
    frame = frame.where(np.random.default_rng(0).random(frame.shape) < 0.7)
    seconds, posteriors = measure_best_time(partial(network.predict, frame, variable), 2)
    evidence_rows = [row.dropna().to_dict() for _, row in frame.iterrows()]
    peer_seconds, expected = measure_best_time(
        partial(_predict_with_pyagrum, network.to_pyagrum(), evidence_rows, variable), 1
    )
    assert np.allclose(posteriors.values, expected)
    task = f"Predict, {row_count:,} rows of {name}, 30% missing"
    return Timing(task, seconds, "pyAgrum", peer_seconds)


def _measure_public_networks(report_path: Path) -> Iterator[Timing]:
    """Time the public networks that are present."""
    for name in ("andes.bif", "pigs.bif"):
        if (path := _PUBLIC_NETWORK_DIRECTORY / name).exists():
            seconds, network = measure_best_time(partial(bn.read_network, path))
            peer_seconds = measure_best_time(partial(pyagrum.loadBN, str(path)))[0]
            yield Timing(f"Read {name}", seconds, "pyAgrum", peer_seconds)
            yield time_call(f"Report of {name}", bn.write_report, network, report_path)
            yield _measure_prediction(network, 500, name)


def _measure_reports(path: Path, variable_count: int) -> Iterator[Timing]:
    network = generate_network(variable_count, 0)
    table = network.sample(2000)
    for name, result in {
        "a network": network,
        "`learn`": bn.learn(table, 2),
        "`test`": bn.degree_test(table, 1),
        "`test --graph`": bn.graph_test(table, network.arcs[10:]),
        "`scan`": bn.degree_scan(table, budget=1e9),
    }.items():
        task = f"Report of {name}, {variable_count} variables"
        yield time_call(task, bn.write_report, result, path)


def measure_networks(directory: Path) -> Iterator[Timing]:
    for variable_count in (500, 5000):
        network, size = generate_network(variable_count, 0), f"{variable_count:,} variables"
        yield from _measure_graphs(network, size)
        yield from _measure_network_files(directory, network, size)
        yield from _measure_query(directory / "banded.bif", variable_count, size)
    for row_count in (500, 5000):
        yield _measure_prediction(generate_network(50, 0), row_count, "50 variables")
    for variable_count in (25, 250):
        yield from _measure_reports(directory / "report.html", variable_count)
    yield from _measure_public_networks(directory / "report.html")
