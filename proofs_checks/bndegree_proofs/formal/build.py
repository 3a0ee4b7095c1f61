"""Parallel compilation of Coq modules, with a content-addressed cache of the compiled files."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

from bndegree_fast.errors import InputError
from bndegree_fast.runtime.interrupts import raise_on_interrupt
from bndegree_fast.runtime.progress import report_progress
from bndegree_proofs.formal.sources import (
    LOGICAL_ROOT,
    ProofError,
    get_module_name,
    get_module_path,
)

INSTALLATION_HINT = (
    "install Coq 8.16 and Coquelicot, for example with `apt-get install coq libcoq-coquelicot`"
)
_TIMEOUT_SECONDS = 900
_MAX_ERROR_LENGTH = 1500
_ARTIFACT_SUFFIXES = (".vo", ".out")


def is_coq_installed() -> bool:
    """Return whether Coq's programs are on the PATH."""
    return all(shutil.which(program) for program in ("coqc", "coqdep", "coqchk"))


def get_user_cache_directory() -> Path:
    """Return the directory in which users' proofs share the compiled library."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bndegree", "coq")


@cache
def _identify_toolchain() -> str:
    """Return a text that changes when Coq or Coquelicot is reinstalled."""
    version = subprocess.check_output(["coqc", "--version"], text=True)
    library = Path(subprocess.check_output(["coqc", "-where"], text=True).strip())
    files = [Path(shutil.which("coqc") or ""), *library.glob("user-contrib/Coquelicot/Rbar.vo")]
    return version + str([path.stat().st_mtime_ns for path in files])


@contextmanager
def open_build(sources: Mapping[str, str], cache_directory: Path | None) -> Iterator[Build]:
    """Yield a build of `sources`, a mapping from module name to text, in a temporary directory."""
    if not is_coq_installed():
        raise InputError(f"coqc, coqdep and coqchk must be on the PATH; {INSTALLATION_HINT}")
    with raise_on_interrupt(), TemporaryDirectory(prefix="bndegree-coq-") as directory:
        build = Build(Path(directory), cache_directory)
        build.add_modules(sources)
        yield build


class Build:
    """A tree of Coq sources and their compiled files. `open_build` creates and removes it."""

    def __init__(self, directory: Path, cache_directory: Path | None) -> None:
        self.sources: dict[str, str] = {}
        self.dependencies: dict[str, list[str]] = {}
        self._directory, self._cache_directory = directory, cache_directory
        self._cache_keys: dict[str, str] = {}
        self._job_count = os.process_cpu_count() or 1

    def _run_program(self, program: str, *arguments: str) -> str:
        command = [program, "-Q", ".", LOGICAL_ROOT, *arguments]
        try:
            process = subprocess.run(
                command,
                cwd=self._directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ProofError(f"{program} {arguments[-1]} exceeded {_TIMEOUT_SECONDS} s") from None
        if not process.returncode:
            return process.stdout
        message = " ".join((process.stderr or process.stdout).split())[-_MAX_ERROR_LENGTH:]
        if "Coquelicot" in message and "Cannot find a physical path" in message:
            raise InputError(f"Coq cannot find Coquelicot; {INSTALLATION_HINT}")
        raise ProofError(f"{program} failed: {message}")

    def add_modules(self, sources: Mapping[str, str]) -> None:
        """Write `sources` into the tree and find the direct dependencies of each."""
        self.sources |= sources
        for module, text in sources.items():
            path = self._directory / get_module_path(module)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        rules = self._run_program("coqdep", *(str(get_module_path(module)) for module in sources))
        for rule in rules.splitlines():
            targets, _, prerequisites = rule.partition(": ")
            if (target := Path(targets.split()[0])).suffix == ".vo":
                paths = (Path(path) for path in prerequisites.split() if path.endswith(".vo"))
                modules = (get_module_name(path) for path in paths)
                self.dependencies[get_module_name(target)] = [
                    module for module in modules if module in self.sources
                ]

    def collect_dependencies(self, modules: Iterable[str]) -> set[str]:
        """Return `modules` and every module that they require, directly or indirectly."""
        closure: set[str] = set()
        pending = list(modules)
        while pending:
            if (module := pending.pop()) not in self.dependencies:
                raise ProofError(f"there is no Coq module {module}")
            if module not in closure:
                closure.add(module)
                pending += self.dependencies[module]
        return closure

    def compile_modules(self, modules: Iterable[str]) -> None:
        """Compile `modules` and their dependencies, or raise `ProofError` with Coq's message."""
        closure = self.collect_dependencies(modules)
        sorter = TopologicalSorter({name: self.dependencies[name] for name in sorted(closure)})
        sorter.prepare()
        running: dict[Future[None], str] = {}
        executor = ThreadPoolExecutor(self._job_count)
        try:
            while sorter.is_active():
                running |= {executor.submit(self._compile_module, m): m for m in sorter.get_ready()}
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    future.result()
                    sorter.done(running.pop(future))
                report_progress(len(closure & self._cache_keys.keys()) / len(closure))
        finally:
            executor.shutdown(cancel_futures=True)

    def _compile_module(self, module: str) -> None:
        if module in self._cache_keys:
            return
        dependency_keys = [self._cache_keys[name] for name in self.dependencies[module]]
        inputs = (_identify_toolchain(), module, self.sources[module], *dependency_keys)
        key = hashlib.sha256("\0".join(inputs).encode()).hexdigest()
        path = self._directory / get_module_path(module)
        if self._cache_directory and (self._cache_directory / key).is_dir():
            shutil.copytree(self._cache_directory / key, path.parent, dirs_exist_ok=True)
        else:
            self._run_program("coqc", "-q", "-noglob", str(get_module_path(module)))
            outputs = path.parent.glob(f"{path.stem}.*")
            self._store_artifacts(key, [x for x in outputs if x.suffix in _ARTIFACT_SUFFIXES])
        self._cache_keys[module] = key

    def _store_artifacts(self, key: str, artifacts: Iterable[Path]) -> None:
        if not self._cache_directory:
            return
        # The cache is optional: it may be read-only, or another process may have stored `key`.
        with suppress(OSError):
            self._cache_directory.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._cache_directory) as staging_directory:
                (entry := Path(staging_directory, key)).mkdir()
                for artifact in artifacts:
                    shutil.copy(artifact, entry)
                entry.rename(self._cache_directory / key)

    def read_output(self, module: str, label: str) -> str:
        """Return what the compiled `module` redirected to `label` with `format_redirect`."""
        path = self._directory / get_module_path(module).with_suffix(f".{label}.out")
        return path.read_text(encoding="utf-8").strip()

    def run_coqchk(self, modules: Iterable[str]) -> None:
        """Check the compiled `modules` again with Coq's stand-alone kernel."""
        markers = {module: f"{self._cache_keys[module]}-coqchk" for module in sorted(modules)}
        unchecked = [
            module
            for module, marker in markers.items()
            if not (self._cache_directory and (self._cache_directory / marker).is_dir())
        ]

        def check_batch(batch: list[str]) -> None:
            # -norec checks a module and assumes its dependencies, which some batch also checks.
            self._run_program("coqchk", "-silent", *(x for m in batch for x in ("-norec", m)))
            for module in batch:
                self._store_artifacts(markers[module], ())

        batches = (unchecked[start :: self._job_count] for start in range(self._job_count))
        with ThreadPoolExecutor(self._job_count) as executor:
            list(executor.map(check_batch, filter(None, batches)))


def format_redirect(module: str, label: str, command: str) -> str:
    """Format a Coq `command` of `module` so that `Build.read_output` returns its output."""
    return f'Redirect "{get_module_path(module).with_suffix("").as_posix()}.{label}" {command}.'
