PYTHON ?= python3
PYBNESIAN_PYTHON ?= PYENV_VERSION=3.13 python3.13
BIN := .venv/bin
PROOFS := $(BIN)/python -m bndegree_proofs.formal --page docs/proofs.md

.PHONY: demo test test-browser lint proofs proofs-update audit mutation mutation-targeted calibrate bench

# One stamp for each extra, so that the demo does not wait for the test tools.
.venv/installed-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(filter-out [core],[$*])'
	touch $@

.venv-pybnesian/installed: pyproject.toml | .venv/installed-bench
	$(PYBNESIAN_PYTHON) -m venv --without-pip $(@D)
	$(BIN)/python -m pip --python $(@D) install --quiet --disable-pip-version-check --group pybnesian
	touch $@

demo: .venv/installed-core
ifdef DATA
	$(BIN)/bndegree test "$(DATA)" -d $(or $(D),2) $(OPTIONS)
else
	$(BIN)/python examples/demo.py
endif

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2

test-browser: .venv/installed-dev .venv/installed-browser
	$(BIN)/pytest -q -m browser

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proofs: .venv/installed-core
	$(PROOFS)

proofs-update: .venv/installed-core
	$(PROOFS) --write

audit: .venv/installed-core
	$(BIN)/bndegree audit

mutation: .venv/installed-mutation
	$(BIN)/python -m benchmarks.mutation $(OPTIONS)

mutation-targeted: .venv/installed-mutation
	$(BIN)/python -m benchmarks.mutation.targeted $(OPTIONS)

calibrate: .venv/installed-dev
	$(BIN)/python -m benchmarks.calibrate $(OPTIONS)

bench: .venv/installed-bench .venv-pybnesian/installed
	$(BIN)/python -m benchmarks.peers $(OPTIONS)
