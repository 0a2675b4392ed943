PYTHON ?= python3
REPO ?= .
PEER_PYTHON ?= python3.13
PEER ?= .peer/bin
PYTHONS ?= python3.11 python3.13
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt $(PIP_OPTIONS)

.PHONY: run team test test-hosts test-installs lint docs bench bench-all

# With no input, init asks nothing.
run: .venv/.installed
	$(BIN)/sidegraph init --repo "$(patsubst ~/%,$(HOME)/%,$(REPO))" </dev/null
	$(BIN)/sidegraph serve --repo "$(patsubst ~/%,$(HOME)/%,$(REPO))"

# exec, so that a signal for make reaches the command that stops the servers.
team: .venv/.installed-team
	exec $(BIN)/sidegraph team $(if $(PORT),--port $(PORT))

# Without their bytecode, each worker of each pass would compile the code and the tests again.
test lint: export PYTHONDONTWRITEBYTECODE :=

test: .venv/.installed-dev
	$(BIN)/python -m tests.prepare
	$(BIN)/python -m pytest -q --numprocesses auto --dist worksteal
	$(BIN)/python -m tests.on_postgres -q --numprocesses auto --dist worksteal

# Runs the real agent hosts against a mock model. It needs npm. Delete .hosts/ to get their newest releases.
test-hosts: .venv/.installed-dev .hosts/.installed
	$(BIN)/python -m tests.hosts

# Installs the last commit in 18 ways, and runs the whole loop with each. ONLY='uv and wheel' picks some.
test-installs: .venv/.installed-dev .installers/bin/uv
	PYTHONS="$(PYTHONS)" $(BIN)/python -m pytest -v tests/installs -k "$(ONLY)"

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

bench: .venv/.installed-dev $(PEER)/graphify
	$(BIN)/python -m tests.benchmarks.versus "$(REPO)" --peer "$(PEER)"

bench-all: bench
	for name in scale store following explore pages load; do $(BIN)/python -m tests.benchmarks.$$name "$(REPO)" || exit; done
	for name in importing history exporting; do $(BIN)/python -m tests.benchmarks.$$name || exit; done

# The peer's commands have our names, and it needs Python 3.13, so it gets an environment of its own.
.peer/bin/graphify:
	$(PEER_PYTHON) -m venv .peer
	.peer/bin/python -m pip install --quiet --disable-pip-version-check sidegraph==0.18.0 graphifyy==0.9.113

.installers/bin/uv:
	$(PYTHON) -m venv .installers
	.installers/bin/python -m pip install --quiet --disable-pip-version-check pipx uv

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/.installed-team: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[team]"
	touch $@ .venv/.installed

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[dev]"
	touch $@ .venv/.installed .venv/.installed-team

.hosts/.installed:
	npm install --prefix .hosts --no-save --no-package-lock --no-audit --no-fund \
		@anthropic-ai/claude-code @openai/codex @google/gemini-cli opencode-ai
	touch $@
