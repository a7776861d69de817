# Each target sets up its own environment from the lock files in requirements/.
PYTHON ?= python3
FUZZ_SECONDS ?= 1200
LOCK = .venv-dev/bin/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes \
	--no-annotate --custom-compile-command "make lock" pyproject.toml

# The environments are installed without bytecode, so Python must be free to cache it.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint reference benchmark fuzz lock

demo: .venv/installed
	.venv/bin/mpvsm demo

test: .venv-dev/installed
	.venv-dev/bin/pytest -n logical --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy

reference: .venv-dev/installed
	.venv-dev/bin/python docs/sql_reference.py

benchmark: .venv-benchmark/installed
	.venv-benchmark/bin/python -m benchmarks $(DATA) $(ARGS)

fuzz: .venv-fuzz/installed
	.venv-fuzz/bin/python -m tests.fuzz .fuzz $(FUZZ_SECONDS)

# Keeps the versions that still fit pyproject.toml. For the newest: make lock ARGS=--upgrade
lock: .venv-dev/installed
	$(LOCK) $(ARGS) -o requirements/runtime.txt
	$(LOCK) $(ARGS) -c requirements/runtime.txt --extra dask -o requirements/image.txt
	$(LOCK) $(ARGS) -c requirements/image.txt --group dev -o requirements/dev.txt
	$(LOCK) $(ARGS) -c requirements/dev.txt --group benchmark -o requirements/benchmark.txt
	$(LOCK) $(ARGS) -c requirements/runtime.txt --group fuzz -o requirements/fuzz.txt
	.venv-dev/bin/uv pip compile --quiet --universal --python-version 3.11 --no-annotate $(ARGS) \
		--custom-compile-command "make lock" requirements/superset.in -o requirements/superset.txt

.venv/installed: requirements/runtime.txt
.venv-dev/installed: requirements/dev.txt
.venv-benchmark/installed: requirements/benchmark.txt
.venv-fuzz/installed: requirements/fuzz.txt

# Compiling every module of scipy and numba would take longer than installing them.
.venv/installed .venv-dev/installed .venv-benchmark/installed .venv-fuzz/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mpvsm needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --no-deps --require-hashes -r $(filter %.txt,$^)
	$(@D)/bin/pip install --quiet --no-deps --editable .
	@touch $@
