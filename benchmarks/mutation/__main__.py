"""Measure the mutation score: ``python -m benchmarks.mutation``."""

import argparse
import difflib
import json
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks.mutation.mutants import Mutant, find_statement_lines, list_mutants, sample_mutants
from benchmarks.mutation.workers import (
    ROOT,
    copy_tree,
    find_killing_test,
    measure_coverage,
    preload_libraries,
    replace_source,
)

_PACKAGE_PREFIX = "fast/bndegree_fast/"
_CONFIG = tomllib.loads(Path(__file__).with_name("config.toml").read_text(encoding="utf-8"))


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.mutation", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample-size", type=int, default=200)
    parser.add_argument("--only", nargs="+", metavar="ID", help="run only these mutants")
    parser.add_argument("--group", choices=_CONFIG["groups"], help="run only this group's mutants")
    parser.add_argument("--output-directory", type=Path, default=ROOT / "build" / "mutation")
    return parser.parse_args()


def _expand_patterns(tree: Path, prefix: str, patterns: list[str]) -> Iterator[Path]:
    for pattern in patterns:
        if not (paths := sorted(tree.glob(prefix + pattern))):
            sys.exit(f"error: config.toml: the pattern {pattern!r} matches no file")
        yield from (path.relative_to(tree) for path in paths)


def _select_tests(mutant: Mutant, source: str, baseline: dict) -> list[str]:
    """Return the tests that execute the mutated statement, the fastest and narrowest first."""
    tests_by_line, durations = baseline["lines"][str(mutant.path)], baseline["durations"]
    line_numbers = find_statement_lines(source, mutant.line_number)
    covering = {test for number in line_numbers for test in tests_by_line.get(str(number), ())}
    covering |= {test for test in durations if test.split("::")[0] in _CONFIG["structural_tests"]}
    line_counts = Counter(
        test for lines in baseline["lines"].values() for tests in lines.values() for test in tests
    )
    test_ids = sorted(covering & durations.keys(), key=lambda x: durations[x] * line_counts[x])
    start_times = accumulate((durations[test_id] for test_id in test_ids), initial=0)
    limit = _CONFIG["test_seconds_per_mutant"]
    return [test for test, start in zip(test_ids, start_times, strict=False) if start < limit]


def _run_mutant(tree: Path, mutant: Mutant, baseline: dict) -> dict:
    """Apply `mutant` in `tree`, run its tests, and restore the module."""
    path = tree / mutant.path
    source = path.read_text(encoding="utf-8")
    mutated_source = mutant.mutate_source(source)
    test_ids = _select_tests(mutant, source, baseline)
    cpu_seconds = round(10 + 2 * sum(baseline["durations"][test_id] for test_id in test_ids))
    with replace_source(path, mutated_source):
        killed_by = find_killing_test(tree, test_ids, cpu_seconds) if test_ids else None
    diff = difflib.unified_diff(source.splitlines(), mutated_source.splitlines(), n=0)
    return {
        "id": mutant.id,
        "location": f"{mutant.path}:{mutant.line_number}",
        "diff": "\n".join(list(diff)[3:]),
        "test_count": len(test_ids),
        "killed_by": killed_by,
    }


def _print_score(results: list[dict]) -> None:
    labels = Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8")
    equivalent_ids = tomllib.loads(labels).keys()
    survivors = [result for result in results if not result["killed_by"]]
    unlabelled = [result for result in survivors if result["id"] not in equivalent_ids]
    for result in unlabelled:
        print(f"\nSurvived: {result['id']} at {result['location']}\n{result['diff']}")
    killed_count = len(results) - len(survivors)
    changed_count = killed_count + len(unlabelled)
    print(
        f"\n{len(results)} mutants, {len(results) - changed_count} labelled equivalent. "
        f"Killed {killed_count} of the other {changed_count} "
        f"({killed_count / max(changed_count, 1):.1%})."
    )


def _run_group(tree: Path, name: str, mutants: list[Mutant]) -> Iterator[dict]:
    """Run those of `mutants` that belong to the group `name`, and write a JSON line for each."""
    group = _CONFIG["groups"][name]
    paths = list(_expand_patterns(tree, _PACKAGE_PREFIX, group["modules"]))
    if not (mutants := [mutant for mutant in mutants if mutant.path in paths]):
        return
    test_paths = map(str, _expand_patterns(tree, "", group["tests"]))
    baseline = measure_coverage(tree, paths, ["-k", _CONFIG["test_filter"], *test_paths])
    (tree.parent / f"{name}-baseline.json").write_text(json.dumps(baseline))
    if baseline["exit_code"]:
        sys.exit(f"error: the tests must pass without a mutation; see {tree / 'pytest.log'}")
    with (tree.parent / f"{name}.jsonl").open("w", encoding="utf-8") as results_file:
        for mutant in mutants:
            result = _run_mutant(tree, mutant, baseline)
            print(json.dumps(result), file=results_file, flush=True)
            print(mutant.id, result["location"], result["killed_by"] or "survived", flush=True)
            yield result


def main() -> None:
    """Run the sampled mutants, and print the survivors and the score."""
    options = _parse_arguments()
    output_directory = options.output_directory.resolve()
    copy_tree(tree := output_directory / "tree")
    population = [
        mutant
        for group in _CONFIG["groups"].values()
        for path in _expand_patterns(tree, _PACKAGE_PREFIX, group["modules"])
        for mutant in list_mutants(tree, path, _CONFIG["excluded_operators"])
    ]
    mutants = sample_mutants(population, options.sample_size, options.seed)
    if options.only:
        mutants = [mutant for mutant in population if mutant.id in options.only]
        if unknown_ids := set(options.only) - {mutant.id for mutant in mutants}:
            sys.exit(f"error: --only must name current mutants, got {min(unknown_ids)!r}")
    site_count = len({mutant.site_key for mutant in population})
    print(f"{len(population)} mutants at {site_count} sites.", flush=True)
    preload_libraries(_CONFIG["preloaded_modules"], output_directory / "numba")
    names = [options.group] if options.group else _CONFIG["groups"]
    _print_score([result for name in names for result in _run_group(tree, name, mutants)])


if __name__ == "__main__":
    main()
