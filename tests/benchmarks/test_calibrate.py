from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import bndegree as bn
from benchmarks import calibrate, error_rates, power


def test_sweep_gives_the_same_results_on_any_executor(dask_executor):
    trial = partial(
        power.run_trial, power.Case("", partial(power.sample_random_network, 6), 2, "", ()), 500
    )
    with ThreadPoolExecutor(3) as threads:
        sequential, *others = (
            [outcome.distance_bound for outcome in calibrate.run_sweep(trial, range(6), executor)]
            for executor in (None, threads, dask_executor)
        )
    assert len(set(sequential)) == 6
    assert others == [sequential, sequential]


def test_error_sweep_detects_an_invalid_test(monkeypatch, tmp_path):
    monkeypatch.setattr(error_rates, "FAMILIES", {"a tree": error_rates.Family(4, 1)})
    monkeypatch.setattr(bn, "graph_test", lambda data, graph, **options: bn.degree_test(data, 0))
    assert not calibrate.report_errors((30, 3000), range(4), None, tmp_path)
    assert "a tree" in (tmp_path / "error-rates.svg").read_text(encoding="utf-8")


def test_min_product_chi2_of_two_equal_fair_bits_is_one():
    network = bn.Network({"A": [], "B": ["A"]}, {"A": [[0.5, 0.5]], "B": [[1, 0], [0, 1]]})
    assert error_rates.compute_min_product_chi2(network) == pytest.approx(1)
