PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all setup test test-system lint pins

all: setup
	$(BIN)/snakemake --cores 8

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	touch $@

test: setup
	$(BIN)/pytest -n 2

test-system: setup
	$(BIN)/pytest -m system

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pins:
	$(BIN)/uv export --quiet --no-hashes --no-emit-project --no-header --no-annotate -o requirements.txt
