"""Random networks and their samples, in bndegree's form and in PyBNesian's."""

import numpy as np
import pyarrow as pa

import bndegree as bn
from bndegree_fast.networks.examples import generate_random_network


def generate_network(
    variable_count: int,
    seed: int | np.random.Generator,
    max_in_degree: int = 3,
    state_count: int = 2,
) -> bn.Network:
    coded = generate_random_network(
        variable_count, max_in_degree, np.random.default_rng(seed), state_count
    )
    labels = tuple(map(str, range(state_count)))
    return bn.Network.from_coded(coded, {f"X{v}": labels for v in range(variable_count)})


def generate_network_and_sample(
    variable_count: int, row_count: int, seed: int = 0
) -> tuple[bn.Network, bn.Table]:
    network = generate_network(variable_count, seed)
    return network, network.sample(row_count, seed)


def to_record_batch(table: bn.Table) -> pa.RecordBatch:
    columns = (
        pa.DictionaryArray.from_arrays(codes.astype(np.int8), list(states))
        for codes, states in zip(table.to_numpy().T, table.states.values(), strict=True)
    )
    return pa.record_batch(list(columns), names=list(table.variables))
