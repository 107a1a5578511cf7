PYTHON ?= python3
BIN := .venv/bin
TWOTARGET := $(BIN)/twotarget
CONFIGS := $(wildcard configs/*.yaml)

.PHONY: figure1 test lint results check-results check-wheel check-lowest bench bench-features bench-rivals bench-promises \
	bench-untold bench-campaigns bench-peer

figure1: .venv/installed
	$(TWOTARGET) run configs/figure1.yaml

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy twotarget

results: .venv/installed
	set -e; for config in $(CONFIGS); do echo $$config; $(TWOTARGET) run $$config --fresh --quiet; done
	$(TWOTARGET) sweep --m 2..20 --fresh --quiet

check-results: .venv/installed-dev
	$(BIN)/pytest -n 2 -m results

check-wheel: .venv/installed-dev
	$(BIN)/pytest -m wheel

# The README's examples, and unusual machines, with every dependency at its lowest declared version.
check-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest --disable-warnings tests/running/test_surroundings.py \
		"tests/test_docs.py::test_examples_run[README.md]"

bench: .venv/installed
	$(BIN)/python -m benchmarks.goals

bench-features: .venv/installed
	$(BIN)/python -m benchmarks.features

bench-rivals: .venv/installed
	$(BIN)/python -m benchmarks.rivals

bench-promises: .venv/installed
	$(BIN)/python -m benchmarks.promises

bench-untold: .venv/installed
	$(BIN)/python -m benchmarks.untold

bench-campaigns: .venv/installed
	$(BIN)/python -m benchmarks.campaigns

# SMPyBandits needs older versions of Python, numpy and scipy, so it gets an environment of its own.
bench-peer:
	python3.11 -m venv .venv-peer
	.venv-peer/bin/pip install -q SMPyBandits==0.9.7 numpy==1.26.4 scipy==1.13.1
	.venv-peer/bin/python -m benchmarks.peer

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

.venv-lowest/installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) .ci/lowest.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip install -q -c .venv-lowest/constraints.txt -e ".[cluster]" hypothesis pytest
	touch $@
