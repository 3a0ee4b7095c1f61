"""Random networks for the learning tests."""

import numpy as np

import bndegree as bn
from bndegree_fast.networks.examples import generate_random_network


def sample_random_network(variable_count, row_count, seed=0, max_in_degree=3, state_count=2):
    """Return a random network on X0, X1, … with the states a, b, …, and a sample of it."""
    generator = np.random.default_rng(seed)
    coded = generate_random_network(variable_count, max_in_degree, generator, state_count)
    states = {f"X{index}": "abcd"[:state_count] for index in range(variable_count)}
    network = bn.Network.from_coded(coded, states)
    return network, network.sample(row_count, seed)
