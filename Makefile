PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmark

demo: .venv/installed
	$(BIN)/wekaens demo

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.speed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
