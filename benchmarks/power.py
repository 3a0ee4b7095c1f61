"""Hard cases with known answers, and the frequency of the correct verdict at each sample size."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import bndegree as bn
from benchmarks.inputs import generate_network
from bndegree_fast.data.packed import pack_codes
from bndegree_fast.networks.examples import generate_parity_rows, generate_random_network
from bndegree_fast.networks.network import compute_log_probabilities
from bndegree_fast.networks.sampling import sample_network

type Source = Callable[[int, np.random.Generator], np.ndarray]
_PUBLIC_NETWORKS = (
    ("alarm", 4, "accept", (300_000, 200_000, 10**5)),
    ("win95pts", 7, "accept", (200_000, 150_000, 10**5)),
    ("pigs", 1, "reject", (10**4, 10**3)),
    ("pigs", 2, "no reject", (10**4,)),
)


@dataclass(frozen=True)
class Case:
    """A distribution to sample, and the `expected` verdict or "no reject"."""

    name: str
    source: Source
    degree: int
    expected: str
    row_counts: tuple[int, ...]
    epsilon: float = 0.2
    witness: frozenset[str] = frozenset()
    assume_degree: int | None = None


class Outcome(NamedTuple):
    """The result of one run."""

    is_correct: bool
    distance_bound: float
    seconds: float


def sample_random_network(variable_count, row_count, generator):
    """Draw rows of a new random network of in-degree 2."""
    return sample_network(
        generate_random_network(variable_count, 2, generator), row_count, generator
    ).unpack_codes()


def sample_scaled_cells(variable_count, row_count, generator):
    """Draw rows of a random network with each cell scaled by 1 ± ½."""
    cells = np.arange(2**variable_count)[:, None] >> np.arange(variable_count) & 1
    network = generate_random_network(variable_count, 2, generator)
    masses = np.exp(compute_log_probabilities(network, pack_codes(cells, network.arities)))
    masses *= generator.choice([0.5, 1.5], len(masses))
    return cells.astype(np.uint8)[generator.choice(len(cells), row_count, p=masses / masses.sum())]


def sample_network_file(path, row_count, generator):
    """Draw rows of the network in `path`."""
    return bn.read_network(path).sample(row_count, int(generator.integers(1 << 62))).to_numpy()


def list_cases(network_directory: Path | None = None) -> list[Case]:
    """List the cases. `network_directory` holds alarm.bif, win95pts.bif and pigs.bif."""

    def scale_by_root(variable_count, *factors):
        return tuple(round(factor * 2 ** (variable_count / 2)) for factor in factors)

    cases = [
        *(
            Case(
                f"random network, n = {n}",
                partial(sample_random_network, n),
                2,
                "accept",
                row_counts,
            )
            for n in (16, 24)
            for row_counts in [scale_by_root(n, *(factor / 0.2**2 for factor in (6, 4, 3, 2)))]
        ),
        *(
            Case(f"parity, n = {n}", partial(generate_parity_rows, n, n), 2, "reject", row_counts)
            for n in (16, 20, 32)
            for row_counts in [(*scale_by_root(n, 12), 400, 200, 100)]
        ),
        *(
            Case(
                f"assumed d = 2, n = {n}",
                partial(sample_random_network, n),
                2,
                "accept",
                row_counts,
                assume_degree=2,
            )
            for n, row_counts in ((50, (12_000, 9000, 6000)), (100, (40_000,)))
        ),
        Case(
            "scaled cells, n = 16",
            partial(sample_scaled_cells, 16),
            2,
            "reject",
            scale_by_root(16, 120, 60, 40, 30),
        ),
        Case(
            "noisy XOR among 100 bits",
            partial(generate_parity_rows, 100, 4, noise=0.05),
            2,
            "reject",
            (2000, 500, 300, 200),
            witness=frozenset({"X0", "X1", "X2", "X3"}),
        ),
    ]
    for name, degree, expected, row_counts in _PUBLIC_NETWORKS if network_directory else ():
        source = partial(sample_network_file, network_directory / f"{name}.bif")
        cases.append(Case(f"{name}, d = {degree}", source, degree, expected, row_counts, 0.25))
    return cases


def run_trial(case: Case, row_count: int, seed: int) -> Outcome:
    """Test one sample of `case`."""
    data = bn.as_table(case.source(row_count, np.random.default_rng([seed, row_count])))
    start = time.perf_counter()
    result = bn.degree_test(data, case.degree, case.epsilon, assume_degree=case.assume_degree)
    seconds = time.perf_counter() - start
    witness_names = {name for finding in result.evidence for name in finding.variables}
    is_correct = result.verdict == case.expected and case.witness <= witness_names
    if case.expected == "no reject":
        is_correct = result.verdict != "reject"
    return Outcome(is_correct, result.distance_bound, seconds)


def run_deleted_arc_trial(seed: int) -> tuple[bool, bool]:
    """Return whether `graph_test` and pgmpy's Fisher-C reject the true graph minus one arc."""
    from pgmpy.base import DAG
    from pgmpy.metrics import FisherC

    generator = np.random.default_rng(seed)
    network = generate_network(10, generator, max_in_degree=2)
    names = network.variables
    data, arcs = network.sample(2000, seed), list(network.arcs)
    del arcs[generator.integers(len(arcs))]
    graph = {name: [parent for parent, child in arcs if child == name] for name in names}
    dag = DAG(arcs)
    dag.add_nodes_from(names)
    fisher_p_value = FisherC("chi_square", show_progress=False)(data.to_arrow().to_pandas(), dag)
    return bn.graph_test(data, graph).verdict == "reject", bool(fisher_p_value <= 0.05)
