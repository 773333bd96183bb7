PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEV_TOOLS := .venv/.dev-tools
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
# One thread each, or the two processes spin against each other.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2
ARCHIVE ?= ../shared/data/archive

.PHONY: run demo test test-slow test-gpu test-wheel bench endurance lint models skill

run: $(INSTALLED)
	$(BIN)/flared --config config.yaml run

demo: $(INSTALLED)
	$(BIN)/flared --config config.yaml demo

test: $(DEV_TOOLS)
	$(PYTEST) -m "not slow"

test-slow: $(DEV_TOOLS)
	$(PYTEST) -m slow

test-gpu: $(DEV_TOOLS)
	REQUIRE_GPU=1 $(BIN)/pytest tests/gpu

test-wheel: $(DEV_TOOLS)
	$(BIN)/pytest tests/installed/check.py

# As in: make bench BENCH="vstat --device cuda"
bench: $(DEV_TOOLS)
	$(BIN)/python -m benchmarks --archive $(ARCHIVE) $(BENCH)

# As root, ENDURANCE=--tmpfs fills a real file system.
endurance: $(DEV_TOOLS)
	$(BIN)/python -m tests.endurance $(ENDURANCE)

lint: $(DEV_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: $(INSTALLED)
	$(BIN)/flared train consensus svm-vstat tsf-ts seminer --data $(ARCHIVE) --output flared/models/bundled

skill: $(INSTALLED)
	$(BIN)/flared evaluate consensus --data $(ARCHIVE) --output evaluation/consensus \
		--test disk --test regions --test pairs --test conditions --test warnings
	$(BIN)/flared evaluate svm-vstat tsf-ts --data $(ARCHIVE) --output evaluation/shadows \
		--test regions --test pairs

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

$(DEV_TOOLS): $(INSTALLED)
	$(INSTALL) '.[dev]'
	touch $@
