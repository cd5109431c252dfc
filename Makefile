ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: demo test test-slow docs benchmark

demo: .venv/installed
	$(BIN)/wekaens demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal -m 'not slow'

test-slow: .venv/installed
	$(BIN)/pytest -n 2 -m slow

docs: .venv/installed
	$(BIN)/mkdocs build --strict

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.speed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
