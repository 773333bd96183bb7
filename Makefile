PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
ARCHIVE ?= ../shared/data/archive

.PHONY: run demo test lint models

run: $(INSTALLED)
	$(BIN)/flared --config config.yaml run

demo: $(INSTALLED)
	$(BIN)/flared --config config.yaml demo

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: $(INSTALLED)
	$(BIN)/flared train consensus svm-vstat tsf-ts seminer --data $(ARCHIVE) --output flared/models/bundled

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
