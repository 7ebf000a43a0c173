PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint

run: install
	$(BIN)/glossator serve $(ARGS)

install: .venv/installed

test: .venv/installed-dev node_modules/.package-lock.json
	if command -v npm >/dev/null; then npm run -s build && npm test; else echo "No npm: the editor's unit tests are skipped."; fi
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Glossator needs Python 3.11+: make PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable .
	sh scripts/install-spacy-pipeline $(BIN)/python
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	if command -v npm >/dev/null; then npm ci --no-audit --no-fund; fi
