# The demo and the tests use gensim, which has no build for Python 3.14.
IS_SUITABLE := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null
PYTHON ?= $(shell for one in python3 python3.13 python3.12 python3.11; do $$one $(IS_SUITABLE) && echo $$one && break; done)
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO_STORE := --db .demo
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses logical --maxprocesses 4 \
	--dist loadfile --no-loadscope-reorder
QUICK_TESTS := tests/release tests/migrations tests/test_imports.py \
	$(patsubst %,tests/db/test_%.py,engine output search) \
	$(patsubst %,tests/ingest/test_%.py,dumps layout lexicons terms tokens wikitext) \
	$(patsubst %,tests/distil/test_%.py,build methods selection strategies upkeep vocabulary) \
	$(patsubst %,tests/query/test_%.py,export look_ups synonyms)

.PHONY: demo test test-quick lint bench

$(INSTALLED): pyproject.toml constraints.txt
	@$(or $(PYTHON),false) $(IS_SUITABLE) || { echo "make needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=/path/to/python." \
		"Under a later Python, use pip install." >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	@trap '$(BIN)/db stop $(DEMO_STORE)' EXIT; set -e; \
	$(BIN)/ingest wikipedia $(DEMO_STORE); \
	$(BIN)/distil run --strategy pmi --replace $(DEMO_STORE); \
	for word in music war river large; do \
		printf '\n$$ query thesaurus %s $(DEMO_STORE)\n' $$word; $(BIN)/query thesaurus $$word $(DEMO_STORE); \
	done

test: $(INSTALLED)
	$(PYTEST)

# The core of each stage. None of these needs a real model, a cluster or a browser.
test-quick: $(INSTALLED)
	$(PYTEST) $(QUICK_TESTS)

# mypy does not read setuptools' package-dir, so it is shown the installed layout through links.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p .mypy-path/wordstill
	@for folder in db migrations ingest distil query cli; do ln -sfn ../../$$folder .mypy-path/wordstill/$$folder; done
	$(BIN)/mypy -p wordstill
	$(BIN)/mypy benchmarks/*.py training/*.py

# Real data in place of the sample: make bench XML="DUMP..." TEXT="FILE.jsonl.xz..."
bench: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python benchmarks/stages.py --xml $(XML) --text $(TEXT)
	$(BIN)/python benchmarks/encoder.py
