PYTHON ?= python3
REPO ?= .
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint docs bench

run: .venv/.installed
	$(BIN)/sidegraph init --no-hooks --repo "$(patsubst ~/%,$(HOME)/%,$(REPO))"
	$(BIN)/sidegraph serve --repo "$(patsubst ~/%,$(HOME)/%,$(REPO))"

test: .venv/.installed-dev
	$(BIN)/python -m tests.prepare
	$(BIN)/python -m pytest -q --numprocesses auto --dist worksteal

# The checks load the settings, which must not touch the developer's own database.
lint: export SIDEGRAPH_HOME := $(CURDIR)/.venv/lint-home
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

docs: .venv/.installed-dev
	$(BIN)/python -m tests.reference_pages

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.store "$(REPO)"
	$(BIN)/python -m tests.benchmarks.graph "$(REPO)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[dev]"
	touch $@ .venv/.installed
