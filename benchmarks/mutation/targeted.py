"""Apply each fault of targeted.toml: ``python -m benchmarks.mutation.targeted [NAME ...]``."""

import argparse
import importlib
import os
import sys
import tomllib
from functools import partial
from pathlib import Path
from random import Random

import pytest

from benchmarks.mutation.workers import ROOT, copy_tree, replace_source, run_forked

_CPU_SECONDS = 900


def _run_coq(target: str, cache_directory: Path) -> str | None:
    """Compile a proof module or a ``Links`` module. No hash of the manifest is compared."""
    # The project is imported in the worker, where it resolves to the scratch copy.
    from bndegree_proofs.formal.build import open_build
    from bndegree_proofs.formal.constants import collect_constants
    from bndegree_proofs.formal.equalities import render_equalities
    from bndegree_proofs.formal.sources import ProofError
    from bndegree_proofs.formal.verification import collect_sources

    module, sources = f"BnDegree.{target}", collect_sources(collect_constants())
    directory, _, topic = target.partition(".")
    if directory == "Links":
        link = importlib.import_module(f"bndegree_proofs.formal.links.{topic}")
        sources[module] = render_equalities(link.IMPORTS, link.generate_equalities(Random(0)))
    with open_build(sources, cache_directory) as build:
        try:
            build.compile_modules([module])
        except ProofError as error:
            return str(error)
    return None


def _run_audit(claim_id: str) -> str | None:
    from bndegree.cli.app import main as run_command

    with pytest.raises(SystemExit) as exit_info:
        run_command(["audit", claim_id])
    return f"exit code {exit_info.value.code}" if exit_info.value.code else None


def _run_pytest(test_path: str) -> str | None:
    exit_code = pytest.main(["-xq", "--tb=line", test_path])
    return f"exit code {exit_code}" if exit_code else None


def _run_check(tree: Path, check: str, cache_directory: Path) -> str | None:
    """Run `check`, a kind and a target. Return the cause of its failure, or None."""
    kind, target = check.split()
    runners = {
        "coq": partial(_run_coq, cache_directory=cache_directory),
        "audit": _run_audit,
        "pytest": _run_pytest,
    }
    exit_code, cause = run_forked(tree, partial(runners[kind], target), _CPU_SECONDS)
    if exit_code:
        sys.exit(f"error: the check {check!r} crashed with exit code {exit_code}")
    return cause


def main() -> None:
    """Require each check to pass on the unmutated copy, and to fail with its fault."""
    faults = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser("python -m benchmarks.mutation.targeted", description=__doc__)
    parser.add_argument("names", nargs="*", choices=faults, metavar="NAME")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "coq")
    parser.add_argument("--output-directory", type=Path, default=ROOT / "build" / "mutation")
    options = parser.parse_args()
    copy_tree(tree := options.output_directory.resolve() / "tree")
    os.environ["NUMBA_CACHE_DIR"] = str(tree.parent / "numba")
    run_check = partial(_run_check, tree, cache_directory=options.cache.resolve())
    passed_checks, survivors = set(), []
    for name in options.names or faults:
        fault = faults[name]
        path, check = tree / fault["path"], fault["check"]
        source = path.read_text(encoding="utf-8")
        if (count := source.count(fault["old"])) != 1:
            sys.exit(f"error: {name}: `old` must occur once in {fault['path']}, got {count}")
        if check not in passed_checks and (cause := run_check(check)):
            sys.exit(f"error: the check {check!r} must pass without a mutation, got {cause}")
        passed_checks.add(check)
        with replace_source(path, source.replace(fault["old"], fault["new"])):
            cause = run_check(check)
        print(f"{name}: {check}: {cause or 'SURVIVED'}", flush=True)
        if cause is None:
            survivors.append(name)
    if survivors:
        sys.exit(f"error: survived: {', '.join(survivors)}")


if __name__ == "__main__":
    main()
