"""PyBNesian's side of each comparison: it reads a pickled task and writes its time and result.

PyBNesian has no build for a Python after 3.13, so this file and the harness run in an environment
of their own, without bndegree. Each clock starts once the rows are in PyBNesian's form.
"""

import pickle
import sys
from collections.abc import Sequence

import pyarrow as pa
import pybnesian

from benchmarks.harness import measure_best_time

type Arcs = list[tuple[str, str]]


def _fit_network(batch: pa.RecordBatch, arcs: Arcs) -> pybnesian.DiscreteBN:
    network = pybnesian.DiscreteBN(batch.schema.names, arcs)
    network.fit(batch)
    return network


def time_fit(batch: pa.RecordBatch, arcs: Arcs) -> tuple[float, float]:
    """Return the seconds and the log-likelihood of the fitted network."""
    seconds, network = measure_best_time(lambda: _fit_network(batch, arcs))
    return seconds, network.slogl(batch)


def time_log_likelihood(batch: pa.RecordBatch, arcs: Arcs) -> tuple[float, float]:
    network = _fit_network(batch, arcs)
    return measure_best_time(lambda: network.slogl(batch))


def time_sample(batch: pa.RecordBatch, arcs: Arcs) -> tuple[float, pa.RecordBatch]:
    network = _fit_network(batch, arcs)
    return measure_best_time(lambda: network.sample(len(batch), seed=1))


def time_g_tests(
    batch: pa.RecordBatch, tests: Sequence[tuple[str, str, list[str]]]
) -> tuple[float, list[float]]:
    def compute_p_values() -> list[float]:
        tester = pybnesian.MutualInformation(batch)
        return [tester.pvalue(*test) for test in tests]

    return measure_best_time(compute_p_values)


def time_hill_climb(batch: pa.RecordBatch) -> tuple[float, tuple[dict[str, list[str]], float]]:
    """Return the seconds, and the graph with its BIC."""
    options = {"score": "bic", "operators": ["arcs"], "max_indegree": 3}
    seconds, network = measure_best_time(
        lambda: pybnesian.hc(batch, pybnesian.DiscreteBNType(), **options)
    )
    graph = {child: network.parents(child) for child in batch.schema.names}
    return seconds, (graph, pybnesian.BIC(batch).score(network))


def time_pc(batch: pa.RecordBatch) -> tuple[float, Arcs]:
    seconds, pdag = measure_best_time(
        lambda: pybnesian.PC().estimate(pybnesian.MutualInformation(batch), alpha=0.01)
    )
    return seconds, pdag.arcs() + pdag.edges()


if __name__ == "__main__":
    task, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[f"time_{task}"](*arguments), sys.stdout.buffer)
