# Needs only Python 3.11 or later. Each target installs what it uses into .venv, at the locked versions.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt

.PHONY: book install pdf verify test test-browser lint bench lock

book: install  # make book OPTIONS=--quick
	$(BIN)/markercheck book $(OPTIONS)

install: .venv/installed

pdf: install
	$(BIN)/markercheck book --pdf $(OPTIONS)

verify: install
	$(BIN)/markercheck verify $(OPTIONS)

test: .venv/installed-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(OPTIONS)

BOOK ?= _build/html
test-browser: .venv/installed-browser  # needs a built book, and Chromium on PATH
	MARKERCHECK_BOOK=$(BOOK) $(BIN)/python -m pytest tests/compendium/test_browser.py

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-bench
	$(BIN)/python benchmarks/run.py $(OPTIONS)

lock:  # for maintainers, who need uv
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate --quiet --output-file requirements.txt

.venv/installed: pyproject.toml requirements.txt
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "markercheck needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable '.[$*]'
	touch $@
