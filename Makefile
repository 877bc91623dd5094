# `make demo` and `make test` each set up .venv first. Choose its Python with PYTHON=/path/to/python.
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadgroup
SUPPORTED := import sys, ensurepip; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))

.PHONY: setup demo test lint docs test-dgl2

setup: .venv/.installed

demo: setup
	$(BIN)/graphtext run recipes/misl_demo.yaml

test: setup
	$(PYTEST)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	{ printf '# Parts\n\n`make docs` writes this page from the registries, as `graphtext list all` prints them.\n\n'; \
	  $(BIN)/graphtext list all --as markdown; } > docs/parts.md

# Python 3.12 gets DGL 2.1.0. This tests it on either Python, from a folder that shadows the other.
test-dgl2: setup .venv/dgl-2.1.0
	PYTHONPATH=$(CURDIR)/.venv/dgl-2.1.0 EXPECTED_DGL=2.1.0 $(PYTEST) -m dgl

.venv/dgl-2.1.0: | setup
	$(BIN)/pip install --quiet --no-deps --target $@ dgl==2.1.0

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(BIN)/pip:
	@for python in $(or $(PYTHON),python3.11 python3.12 python3); do \
		if "$$python" -c '$(SUPPORTED)' 2>/dev/null; then exec "$$python" -m venv .venv; fi; \
	done; \
	echo "The demo and the tests use DGL, which needs Python 3.11 or 3.12, with venv."; \
	echo "Get it from python.org, or with one of:"; \
	echo "  uv python install 3.11"; \
	echo "  brew install python@3.11"; \
	echo "  sudo apt install python3.11-venv    (or python3.12-venv)"; \
	echo "Then run make again, with PYTHON=/path/to/python3.11 if it is not on the PATH."; \
	exit 1
