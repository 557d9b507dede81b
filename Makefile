PYTHON ?= python3
BIN := .venv/bin
PROVIDER := .venv/oidc-provider

.PHONY: run test lint

run: .venv/installed
	$(BIN)/lmtc-assist demo $(ARGS)

# In the order of the folders, the long browser tests come early and only short files come last.
# Left to itself, xdist begins with the files of most tests, and ends on one long test alone.
# The tests start hundreds of processes, and with PYTHONDONTWRITEBYTECODE each would compile anew.
test: .venv/installed $(PROVIDER)/installed
	$(BIN)/python -m compileall -q lmtc_assist benchmarks training
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps -e .
	touch $@

# The sign-in tests' provider needs an older Authlib than the app has.
$(PROVIDER)/installed: tests/browser/oidc-provider.txt | .venv/installed
	$(PYTHON) -m venv $(PROVIDER)
	$(PROVIDER)/bin/pip install -r $<
	touch $@
