"""`make bench`: the tables of docs/performance.md."""

import argparse
import importlib

from benchmarks.harness import HEADER

# Commands go first: a child's peak memory counts that of the process that started it.
AREAS = ("commands", "long_commands", "degree", "learning", "paper", "files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--area", choices=AREAS, action="append", help="default: all")
    for area in sorted(parser.parse_args().area or AREAS, key=AREAS.index):
        print(f"\n{area}\n\n{HEADER}")
        for timing in importlib.import_module(f"benchmarks.{area}").run_benchmarks():
            print(timing, flush=True)


if __name__ == "__main__":
    main()
