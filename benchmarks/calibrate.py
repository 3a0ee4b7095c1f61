"""`make calibrate`: error rates and power, as the tables and plots of docs/calibration.md."""

import argparse
import multiprocessing
import re
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import error_rates, power
from benchmarks.plots import plot_error_rates, plot_power

PARTS = ("errors", "power", "graph")


def run_sweep(
    trial: Callable[[int], tuple], seeds: range, executor: Executor | None
) -> list[tuple]:
    """Run `trial` for each seed, which alone determines its result."""
    return list((executor.map if executor else map)(trial, seeds))


def measure_errors(
    row_counts: Sequence[int], seeds: range, executor: Executor | None
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each family's failure rates, as sample sizes by guarantees."""
    for name in error_rates.FAMILIES:
        trials = (partial(error_rates.run_trial, name, row_count) for row_count in row_counts)
        yield (
            name,
            np.array([np.mean(run_sweep(trial, seeds, executor), axis=0) for trial in trials]),
        )


def report_errors(
    row_counts: Sequence[int], seeds: range, executor: Executor | None, plot_directory: Path
) -> bool:
    """Print and plot the failure rates, and return whether all are at most α."""
    print(f"\nThe largest fraction of {len(seeds)} runs that failed, at any of {row_counts} rows")
    _print_header("Family", *(name.replace("_", " ") for name in error_rates.Failures._fields))
    rates = {}
    for name, family_rates in measure_errors(row_counts, seeds, executor):
        rates[name] = family_rates
        _print_row(name, *(f"{rate:.1%}" for rate in family_rates.max(axis=0)))
    plot_error_rates(rates, row_counts, error_rates.ALPHA, plot_directory / "error-rates.svg")
    return max(family_rates.max() for family_rates in rates.values()) <= error_rates.ALPHA


def report_power(
    cases: list[power.Case], seeds: range, executor: Executor | None, plot_directory: Path
) -> None:
    """Print and plot the frequency of the correct verdict in each case."""
    _print_header(
        "Case", "Verdict", "Rows", f"Correct, of {len(seeds)}", "Median bound", "Longest run, s"
    )
    frequencies: dict[str, dict[int, float]] = {case.name: {} for case in cases}
    for case in cases:
        for row_count in case.row_counts:
            outcomes = run_sweep(partial(power.run_trial, case, row_count), seeds, executor)
            correct, bounds, seconds = zip(*outcomes, strict=True)
            frequencies[case.name][row_count] = sum(correct) / len(seeds)
            bound = f"{statistics.median(bounds):.3f}" if case.expected == "accept" else ""
            _print_row(
                case.name,
                case.expected,
                f"{row_count:,}",
                sum(correct),
                bound,
                f"{max(seconds):.1f}",
            )
    plot_power(frequencies, plot_directory / "power.svg")


def report_graph_test(seeds: range, executor: Executor | None) -> None:
    """Print the power of `graph_test` and of Fisher-C against one deleted arc."""
    rejection_count, fisher_rejection_count = np.sum(
        run_sweep(power.run_deleted_arc_trial, seeds, executor), axis=0
    )
    print(
        f"\nOne arc deleted, {len(seeds)} runs: graph_test rejects {rejection_count}, Fisher-C "
        f"{fisher_rejection_count}"
    )


def _print_header(*cells: str) -> None:
    print()
    _print_row(*cells)
    print("|---" * len(cells) + "|")


def _print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _create_executor(options: argparse.Namespace) -> Executor:
    if options.dask:
        from distributed import Client

        return Client(options.dask).get_executor()
    return ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn"))


def main() -> None:
    """Run the parts that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="default: all")
    parser.add_argument("--runs", type=int, default=200, help="for each error rate")
    parser.add_argument("--rows", type=int, nargs="+", default=error_rates.ROW_COUNTS)
    parser.add_argument("--power-runs", type=int, default=10)
    parser.add_argument("--cases", default="", help="a pattern for the names of the power cases")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--networks", type=Path, help="a directory with alarm, win95pts and pigs.bif"
    )
    parser.add_argument("--plots", type=Path, default=Path("docs/figures"))
    parser.add_argument("--workers", type=int, help="processes; default: one for each core")
    parser.add_argument("--dask", metavar="ADDRESS", help="a Dask scheduler to run on")
    options = parser.parse_args()
    parts, first_seed = options.part or PARTS, options.first_seed
    seeds, power_seeds = (
        range(first_seed, first_seed + runs) for runs in (options.runs, options.power_runs)
    )
    options.plots.mkdir(parents=True, exist_ok=True)
    with _create_executor(options) as executor:
        is_calibrated = "errors" not in parts or report_errors(
            options.rows, seeds, executor, options.plots
        )
        if "power" in parts:
            cases = [
                c for c in power.list_cases(options.networks) if re.search(options.cases, c.name)
            ]
            report_power(cases, power_seeds, executor, options.plots)
        if "graph" in parts:
            report_graph_test(seeds, executor)
    if not is_calibrated:
        sys.exit("An error rate exceeds α.")


if __name__ == "__main__":
    main()
