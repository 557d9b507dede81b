PYTHON ?= python3
BIN := .venv/bin
PROVIDER := .venv/oidc-provider

.PHONY: run test lint

run: .venv/installed
	$(BIN)/lmtc-assist demo $(ARGS)

test: .venv/installed $(PROVIDER)/installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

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
