PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint

demo: .venv/demo.installed
	$(BIN)/python -m experiments.demo

test: .venv/test.installed
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile -m 'not slow'

test-all: .venv/test.installed
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

lint: .venv/lint.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/gensim.installed: .ci/gensim | $(BIN)/python
	.ci/gensim $(BIN)/python
	touch $@

.venv/baselines.installed .venv/demo.installed .venv/test.installed: .venv/gensim.installed

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
