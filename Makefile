ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: demo lint test test-slow test-lowest test-wine docs benchmark

demo: .venv/installed
	$(BIN)/wekaens demo

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Many tests start a process, which should not compile the source again.
test: lint
	$(BIN)/python -m compileall -q wekaens
	$(BIN)/pytest -n 2 --dist worksteal -m 'not slow'

test-slow: .venv/installed
	$(BIN)/pytest -n 2 -m slow

# With every dependency at its lower bound.
test-lowest:
	$(PYTHON) -m venv --clear runs/lowest
	$(PYTHON) scripts/lower_bounds.py > runs/lowest/bounds.txt
	runs/lowest/bin/pip install --quiet -c runs/lowest/bounds.txt -e '.[dev]'
	runs/lowest/bin/pytest -n 2 --dist worksteal -m 'not slow'

# On Debian, as root. It takes 2.5 GB, and tests what is committed.
test-wine:
	scripts/test_under_wine.sh runs/wine

docs: .venv/installed
	$(BIN)/mkdocs build --strict

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.speed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
