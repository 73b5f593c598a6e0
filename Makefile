# `make` draws the figures and `make test` runs the checks. Each installs what it needs in .venv.
# Pass Snakemake's options in ARGS, as in: make ARGS="--config offline=True"

PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: figures install install-embed test test-all lint trials

figures: install
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("imblogit needs Python 3.11 or newer: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable '.[workflow,dev]'
	touch $@

install-embed: install
	$(PIP) --editable '.[embed]'

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint --config offline=True

# Each of the two workers gets one core.
test: lint
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

test-all:
	$(MAKE) test ARGS="-m 'not slow' $(ARGS)"

trials: install
	$(PIP) --editable '.[slurm]'
	$(BIN)/pytest -m slow tests/trials $(ARGS)
