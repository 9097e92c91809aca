# Each target first makes .venv from the pinned versions.
# Python stays at 3.14 until OSQP, which cvxpy needs, has a build for 3.15.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
BIN = $(VENV)/bin
CONDA_FILE = workflow/envs/study.yaml
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
	--constraint requirements.lock

.PHONY: reproduce test warm-up lint benchmark noisy-labels publish contest lock

reproduce: $(VENV)/.study
	@$(BIN)/epinsvm run

# The workers take every core, so threads of BLAS would only wait for each other.
test: $(VENV)/.test
	$(MAKE) --no-print-directory --jobs 2 lint warm-up
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder

warm-up: $(VENV)/.test
	$(BIN)/python tests/warm_up.py

lint: $(VENV)/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/mypy

# DATA is a folder with UCI's original files. ONLY picks benchmarks by name.
benchmark: $(VENV)/.benchmark $(VENV)/.liquid
	PYTHONPATH=$(abspath $(VENV))/old-setuptools $(BIN)/python benchmarks/run.py $(ONLY) $(if $(DATA),--data "$(DATA)")

# AutoSVC's accuracy on the suite, beside a tuned SVM's and cleanlab's.
noisy-labels: $(VENV)/.benchmark
	$(BIN)/python benchmarks/noisy_labels.py

publish: reproduce
	$(BIN)/python docs/publish.py

# Fits the whole contest in build/contest, which takes an hour, and packs its runs for reuse.
contest: $(VENV)/.study
	$(BIN)/epinsvm run --preset contest --directory build/contest --config reuse=false
	$(BIN)/python -m epinsvm.study.jobs.pack build/contest

# `make lock UPGRADE=--upgrade` also moves the pins that still hold to the newest versions.
lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet $(UPGRADE) --universal --python-version $(VERSION) --all-extras \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock
	sed -i.old '/- pip:/q' $(CONDA_FILE) && rm $(CONDA_FILE).old
	$(BIN)/uv pip compile --quiet --universal --python-version $(VERSION) --constraint requirements.lock \
		--no-header --no-annotate pyproject.toml | sed 's/^/      - /' >> $(CONDA_FILE)

$(BIN)/uv:
	@$(PYTHON) -c '' || { echo "Install Python $(VERSION), or name it: make PYTHON=..." >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv

# liquidSVM is a peer only. It builds from source with an old setuptools, or is left out.
$(VENV)/.liquid: | $(VENV)/.benchmark
	$(BIN)/uv pip install --quiet --target $(VENV)/old-setuptools "setuptools<80"
	-PYTHONPATH=$(abspath $(VENV))/old-setuptools $(INSTALL) --no-build-isolation liquidsvm==1.0.1
	touch $@

$(VENV)/.study: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

$(VENV)/.test $(VENV)/.benchmark: $(VENV)/.%: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable ".[$*]"
	touch $@
