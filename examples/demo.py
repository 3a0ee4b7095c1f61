"""The degree test on three generated tables whose answers are known."""

import numpy as np

import bndegree as bn

generator = np.random.default_rng(0)
sprinkler = bn.Network(
    {"cloudy": [], "sprinkler": ["cloudy"], "rain": ["cloudy"], "wet": ["sprinkler", "rain"]},
    {
        "cloudy": [[0.5, 0.5]],
        "sprinkler": [[0.5, 0.5], [0.9, 0.1]],
        "rain": [[0.8, 0.2], [0.2, 0.8]],
        "wet": [[0.99, 0.01], [0.1, 0.9], [0.1, 0.9], [0.01, 0.99]],
    },
)
sprinkler_sample = sprinkler.sample(5_000)

bits = generator.integers(2, size=(500, 40))
bits[:, 7] = bits[:, 3] ^ bits[:, 19] ^ bits[:, 31] ^ (generator.random(500) < 0.05)

print("The first run compiles the counting kernels, which can take half a minute.")
for title, data, d in [
    ("A network in which a node has two parents, tested at d = 1", sprinkler_sample, 1),
    ("The same rows at d = 2", sprinkler_sample, 2),
    (
        "40 bits, where X7 is a noisy XOR of X3, X19 and X31 and all pairs are independent; d = 2",
        bits,
        2,
    ),
]:
    print(f"\n== {title}\n{bn.degree_test(data, d)}", flush=True)
