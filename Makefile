PYTHON ?= python3
DATA ?= $(wildcard ../shared/data)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all quick setup test test-oldest test-system bench lint pins

all: setup
	$(BIN)/snakemake --cores 8

quick: setup
	$(BIN)/snakemake --cores 8 --configfile config/quick.yaml

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(INSTALL) -r requirements.txt -e .
	touch $@

.venv/peers: .venv/installed
	$(INSTALL) --constraint requirements.txt --group bench
	touch $@

test: setup
	$(BIN)/pytest -n 2

# The lower bounds of pyproject.toml. Numba's is the pinned version, so no kernel is compiled twice.
test-oldest: setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct -e .
	$(BIN)/uv pip install --quiet --python .venv/oldest --group dev
	.venv/oldest/bin/pytest -n 2 $(addprefix --ignore=tests/pipeline/test_,cache.py failures.py)

test-system: setup
	$(BIN)/pytest -m system --durations=10

bench: .venv/peers
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)")

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

pins: setup
	$(BIN)/uv export --quiet --no-hashes --no-emit-project --no-header --no-annotate -o requirements.txt
