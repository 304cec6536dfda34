PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: bench chaos demo test lint constraints

demo: .venv/.installed
	$(BIN)/handrail demo $(ARGS)

# Tests that need Chromium, PostgreSQL or Node skip where those are missing, but not in CI.
# ARGS="--database postgresql" puts the end-to-end tests on PostgreSQL.
test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

# Takes minutes. ARGS=--help lists the options.
chaos: .venv/.installed-dev
	$(BIN)/python -m benchmarks.chaos $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# ARGS=--help lists the benchmarks. The baseline's packages stay out of .venv.
bench: build/bench-venv/.installed
	build/bench-venv/bin/python -m benchmarks $(ARGS)

build/bench-venv/.installed: BIN := build/bench-venv/bin
build/bench-venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv build/bench-venv
	$(INSTALL) ".[bench]"
	touch $@

# Keeps the pins that still fit pyproject.toml. ARGS=--upgrade takes the newest versions.
constraints: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make constraints" --output-file constraints.txt $(ARGS)

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev]"
	touch $@ .venv/.installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Handrail needs Python 3.11 or later: add PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
