# Every target sets up what it needs. `make help` lists them.

export AWS_EC2_METADATA_DISABLED := true
.DEFAULT_GOAL := help
.NOTPARALLEL:

# A checkout installs itself into .venv. A folder from `lakebill init` uses the installed command.
ifneq ($(wildcard requirements.lock),)
INSTALLED := .venv/installed
BIN := .venv/bin/
endif
PYTHON := python3
LAKEBILL := $(BIN)lakebill
IF_NOT_ON_PATH := command -v lakebill >/dev/null || \
	echo 'First put `lakebill` on your PATH: source .venv/bin/activate' >&2

# The tests and the gate share a small lab of their own, beside yours.
SMALL_LAB := env LAKEBILL_STATE_DIR=.lakebill-test LAKEBILL_LAB__WORK_DIR=work/test \
	LAKEBILL_STACK__FIRST_PORT=$(or $(TEST_FIRST_PORT),18180) LAKEBILL_LAB__SEED=24 \
	LAKEBILL_LAB__DAYS=28 LAKEBILL_LAB__SALES_LINES_PER_DAY=2000
THEN_STOP_SMALL_LAB := ; status=$$?; $(SMALL_LAB) $(LAKEBILL) down; exit $$status

STEPS := storage daily-run tiles month prune window sweep month-again
.PHONY: help lab up down reset status $(STEPS) quick lint test chromium gate accept bench lock

help:
	@sed -n 's/^\([a-z -]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "%-22s %s\n", $$1, $$2}'

lab: $(INSTALLED) ## Run all eight steps, and end on the bill before and after
	@$(LAKEBILL) lab
	@$(IF_NOT_ON_PATH)

up: $(INSTALLED) ## Start the servers
	@$(LAKEBILL) up
	@$(IF_NOT_ON_PATH)

down reset status: $(INSTALLED) ## Stop, wipe or diagnose them
	@$(LAKEBILL) $@

storage: STEP = 1## Step 1: what the stored bytes are for
daily-run: STEP = 2## Step 2: one daily run, metered
tiles: STEP = 3## Step 3: the tiles, cold and warm
month: STEP = 4## Step 4: a month, priced two ways
prune: STEP = 5## Step 5: let the filter prune
window: STEP = 6## Step 6: pay for the days that changed
sweep: STEP = 7## Step 7: delete what nothing owns
month-again: STEP = 8## Step 8: the month again
$(STEPS): $(INSTALLED)
	@$(LAKEBILL) lab $(STEP)

lint: $(INSTALLED) ## Style, types and the layering of imports
	$(BIN)ruff check .
	$(BIN)ruff format --check .
	$(BIN)mypy
	$(BIN)mypy --package chapters
	$(BIN)lint-imports

quick: lint ## Lint, and the tests that need no server
	$(BIN)pytest -q -m "not (stack or install or browser or accept)"

# The servers' tests often wait, so the others run in the gaps.
test: chromium lint ## Those, the wheel, the report in a browser, a real stack, and the gate
	$(SMALL_LAB) $(LAKEBILL) reset --yes
	@mkdir -p work
	nice $(BIN)pytest -q -m "not (stack or accept)" >work/serverless.log 2>&1 & serverless=$$!; \
	$(SMALL_LAB) $(BIN)pytest -q --durations=10 -m "stack and not accept" && $(MAKE) gate; \
	status=$$?; $(SMALL_LAB) $(LAKEBILL) down; \
	wait $$serverless || status=1; cat work/serverless.log; exit $$status

gate: $(INSTALLED) ## Fail if measured bytes grew; ARGS=--update accepts them
	$(SMALL_LAB) $(LAKEBILL) gate $(ARGS) $(THEN_STOP_SMALL_LAB)

accept: $(INSTALLED) ## The full-size figures against their targets
	$(SMALL_LAB) $(BIN)pytest -m accept $(ARGS) $(THEN_STOP_SMALL_LAB)

bench: $(INSTALLED) ## Rewrite docs/benchmarks.md, on an idle machine; ARGS=reports picks one
	$(BIN)python -m benchmarks $(ARGS)

lock: $(INSTALLED) ## Pin the dependencies again
	$(BIN)uv pip compile --quiet pyproject.toml --all-extras --group dev \
		--universal --python-version 3.11 --generate-hashes --no-header --no-annotate \
		--output-file requirements.lock

# The report is tested in a browser, which only root can install.
chromium:
	@command -v chromium >/dev/null || command -v google-chrome >/dev/null || { \
		[ "$$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends chromium fonts-liberation >/dev/null; } || { \
		echo "Error: the tests need chromium or google-chrome on PATH. On Debian:" \
			"sudo apt-get install chromium" >&2; exit 2; }

.venv/installed: requirements.lock pyproject.toml
	@echo "Installing the Python packages into .venv" >&2
	@export PATH="$$PATH:.venv/bin"; \
	if command -v uv >/dev/null; then uv venv --quiet --allow-existing .venv; \
	elif $(PYTHON) -c 'import ensurepip, sys; sys.exit(not 11 <= sys.version_info.minor <= 13)' \
		2>/dev/null; then $(PYTHON) -m venv --clear .venv && .venv/bin/pip install --quiet uv; \
	else echo "Error: $(PYTHON) is not Python 3.11 to 3.13 with its venv module." \
		"Install uv, or name another Python: make PYTHON=python3.12" >&2; exit 2; fi
	@export PATH="$$PATH:.venv/bin" VIRTUAL_ENV=.venv; \
		uv pip install --quiet --compile-bytecode --requirement requirements.lock && \
		uv pip install --quiet --no-deps --editable .
	@.venv/bin/python -m compileall -q src
	@touch $@
