PYTHON ?= python3
BIN := .venv/bin
FOR_SERVING := .venv/installed-for-serving
INSTALLED := .venv/installed

.PHONY: install serve test test-quick test-slow lint lint-pages format protos clients pages docs messages

install: $(INSTALLED)

$(FOR_SERVING): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "turnlog needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(INSTALLED): $(FOR_SERVING)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

serve: export TURNLOG_HTTP_LISTEN ?= 127.0.0.1:7461
serve: $(FOR_SERVING)
	exec $(BIN)/turnlog serve $(ARGS)

# The tests start hundreds of processes, and without bytecode each would compile all of turnlog.
test test-quick test-slow: export PYTHONDONTWRITEBYTECODE =

test: install
	$(BIN)/pytest --numprocesses auto -m "not slow" $(ARGS)

test-quick: install
	$(BIN)/pytest --numprocesses auto -m quick $(ARGS)

test-slow: install
	$(BIN)/pytest --numprocesses auto -m slow $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/protos.py --check
	$(BIN)/python scripts/api_reference.py --check
	$(BIN)/python scripts/docs.py --check
	$(BIN)/python scripts/messages.py --check

lint-pages: install
	$(BIN)/python scripts/pages.py --check

format: install
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

protos: install
	$(BIN)/python scripts/protos.py

clients: install
	$(BIN)/python scripts/clients.py $(ARGS)

pages: install
	$(BIN)/python scripts/pages.py

docs: install
	$(BIN)/python scripts/api_reference.py
	$(BIN)/python scripts/docs.py

messages: install
	$(BIN)/python scripts/messages.py
