PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, and each would otherwise compile the source where Python saves none.
PYTEST := $(BIN)/python -m compileall -q api cli core curation evaluation prompting publishing review \
	&& $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

.PHONY: demo install test test-slow lint docs reference

demo: .venv/installed
	$(BIN)/ivekit demo

install: .venv/installed

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

# The manual as a site, in site/. A link that leads nowhere fails the build.
docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

reference: .venv/installed-dev
	$(BIN)/python docs/tooling/reference.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ivekit needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[demo]"
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[demo,ray,dev]"
	@touch $@ .venv/installed
