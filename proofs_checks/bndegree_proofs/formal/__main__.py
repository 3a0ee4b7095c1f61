"""Check the whole Coq development: ``python -m bndegree_proofs.formal [--write]``."""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bndegree_fast.errors import InputError
from bndegree_proofs.formal.build import open_build
from bndegree_proofs.formal.constants import collect_constants
from bndegree_proofs.formal.documentation import update_page
from bndegree_proofs.formal.manifest import MANIFEST_PATH, render_manifest
from bndegree_proofs.formal.sources import (
    CONSTANTS_MODULE,
    COQ_DIRECTORY,
    ProofError,
    get_module_path,
    read_registrations,
)
from bndegree_proofs.formal.verification import (
    check_keywords,
    collect_sources,
    verify_claims,
    verify_links,
)


def _parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m bndegree_proofs.formal",
        description="Check every Coq proof, and fail if a generated file is out of date.",
    )
    parser.add_argument("--write", action="store_true", help="rewrite the generated files")
    parser.add_argument(
        "--cache", type=Path, default=Path("build/coq"), help="directory of the compiled files"
    )
    parser.add_argument("--page", type=Path, help="Markdown page with the generated statements")
    return parser.parse_args(arguments)


@contextmanager
def _print_duration(stage: str) -> Iterator[None]:
    start_time = time.monotonic()
    yield
    print(f"{stage}: {time.monotonic() - start_time:.0f} s", flush=True)


def _verify_development(cache_directory: Path, page_path: Path | None) -> dict[Path, str]:
    """Run every check, and return the expected text of each generated file."""
    constants = collect_constants()
    check_keywords(sources := collect_sources(constants))
    with open_build(sources, cache_directory.absolute()) as build:
        with _print_duration(f"Compiled {len(sources)} modules"):
            build.compile_modules(sources)
        with _print_duration("Checked the statements and their axioms"):
            entries = verify_claims(build, read_registrations(), constants)
        with _print_duration("Checked the equalities with the reference"):
            equality_count = verify_links(build)
        with _print_duration("Ran coqchk"):
            build.run_coqchk(sources)
    print(f"Coq proves {len(entries)} claims and {equality_count} equalities.")
    texts = {
        COQ_DIRECTORY / get_module_path(CONSTANTS_MODULE): sources[CONSTANTS_MODULE],
        MANIFEST_PATH: render_manifest(entries),
    }
    if page_path:
        texts[page_path] = update_page(page_path.read_text(encoding="utf-8"), entries)
    return texts


def main(arguments: list[str] | None = None) -> None:
    """Verify the development, and then compare or rewrite the generated files."""
    options = _parse_arguments(arguments)
    try:
        texts = _verify_development(options.cache, options.page)
    except (InputError, OSError, ProofError) as error:
        sys.exit(f"error: {error}")
    stale_paths = [path for path, text in texts.items() if path.read_text("utf-8") != text]
    if stale_paths and not options.write:
        names = ", ".join(path.name for path in stale_paths)
        sys.exit(f"error: out of date: {names}; `make proofs-update` rewrites them")
    for path in stale_paths:
        path.write_text(texts[path], encoding="utf-8", newline="\n")
        print(f"Wrote {path}.")


if __name__ == "__main__":
    main()
