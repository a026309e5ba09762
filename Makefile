PYTHON ?= python3
BIN := .venv/bin
SOURCE_FOLDERS := app cli core cypher dashboard gnn loaders studying

ifneq ($(wildcard ../shared/data),)
export MIRLINK_DATA_DIR ?= $(abspath ../shared/data)
endif

.PHONY: demo test quick lint wheel oldest install browser FORCE

demo: install
	$(BIN)/mirlink demo $(ARGS)

test: install browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

# No server and no browser.
quick: install
	$(BIN)/pytest --numprocesses 2 -m 'not slow' --dist loadfile $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p mirlink
	$(BIN)/lint-imports

wheel: install
	.ci/wheel $(SOURCE_FOLDERS)

# The tests again, on the lowest version of each dependency that pyproject.toml allows.
oldest: install browser
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --refresh-package mirlink '.[chemistry,py2neo,studies]'
	$(BIN)/uv pip install --quiet --python .venv/oldest '.[test]'
	.venv/oldest/bin/pytest --numprocesses 2 --dist loadfile $(ARGS)

install: .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mirlink needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# A strict editable install links each file, so it is redone when the list of files changes.
.venv/sources: FORCE | $(BIN)/pip
	@find $(SOURCE_FOLDERS) -type f -not -path '*/__pycache__/*' | sort > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

.venv/installed: pyproject.toml constraints.txt .venv/sources
	@echo "Installing mirlink into .venv (the first time takes a few minutes)"
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]' --config-settings editable_mode=strict
	@touch $@

# The dashboard's tests drive Chromium: the system's where there is one, else Playwright's.
browser: install
	@{ command -v chromium || command -v google-chrome; } > /dev/null \
	|| { [ "$$(id -u)" = 0 ] && command -v apt-get > /dev/null && apt-get update -qq && apt-get install -qq -y chromium; } \
	|| $(BIN)/playwright install chromium
