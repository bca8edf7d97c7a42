# Each target installs what it needs into .venv. Only Python 3.11 and make must be there already.
PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin

.PHONY: demo test lint stack stack-down pins

demo: .venv/.installed-base
	$(BIN)/courselens demo

# Tests that need a server which cannot be installed here are skipped, and named at the end.
test: .venv/.installed-dev
	-$(BIN)/python -m infra.servers install
	-npm ci --silent --no-audit --no-fund --prefix tests/server/node
	$(BIN)/pytest -n 2 --dist loadscope

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stack: .venv/.installed-platform
	$(BIN)/python -m infra.stack up

stack-down: .venv/.installed-platform
	$(BIN)/python -m infra.stack down

# Writes the three requirements files again from pyproject.toml, keeping the pins that still fit.
# What torch needs depends on whether its build is for CUDA, so that is left to pip.
TORCH := torch==2.13.0
PLATFORM := --extra s3 --extra elasticsearch --extra opensearch --extra postgres --extra airflow
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
pins: .venv/.installed-dev
	echo torch | $(COMPILE) --all-extras --excludes /dev/stdin -o requirements-dev.txt
	echo $(TORCH) >> requirements-dev.txt
	$(COMPILE) $(PLATFORM) -c requirements-dev.txt -o requirements-platform.txt
	$(COMPILE) -c requirements-dev.txt -o requirements.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

# pip compiles no checkout, and where Python may not write bytecode, every process would compile it anew.
.venv/.installed-base: requirements.txt
.venv/.installed-platform: requirements-platform.txt
.venv/.installed-dev: requirements-dev.txt
.venv/.installed-base .venv/.installed-platform .venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $(filter requirements%,$^) -e .
	$(BIN)/python -m compileall -q courselens pipeline_lib index
	touch $@
