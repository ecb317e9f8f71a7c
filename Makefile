PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# The tests start many processes, and each would compile Django anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-fast lint install requirements

demo: .venv/installed
	$(BIN)/sharedtask demo --port $(PORT)

PYTEST = $(BIN)/pytest -n auto --dist worksteal

# Tests that need Chromium, PostgreSQL or the reference corpora skip without them, and say so.
test: .venv/installed-dev
	$(PYTEST) -m "not (slow or processes)" $(ARGS)
	@echo 'Left for `make test-slow`: real servers, upgrades, and the walks through every route and format.'

test-slow: .venv/installed-dev
	$(PYTEST) -m "slow or processes" $(ARGS)

# For the inner loop: no browser either. What failed last time goes first.
test-fast: .venv/installed-dev
	$(PYTEST) --failed-first -m "not (slow or processes or browser)" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed-dev

# Run after changing the ranges in pyproject.toml, and after `make install`, which brings uv.
requirements:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header -o requirements.txt pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header -o requirements-dev.txt \
		--extra dev --constraint requirements.txt pyproject.toml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sharedtask needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --requirement requirements-dev.txt --editable .
	@touch $@ .venv/installed
