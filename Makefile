PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench tagger

demo: .venv/has-cotag
	$(BIN)/cotag demo

test: .venv/has-test
	$(BIN)/pytest

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-docs
	$(BIN)/python -m tools.command_reference
	$(BIN)/sphinx-build --conf-dir docs --fresh-env --fail-on-warning --quiet . site

bench: .venv/has-bench
	$(BIN)/python -m benchmarks $(ONLY)

tagger: .venv/has-cotag
	$(BIN)/python -m fit_tagger

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-cotag: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
