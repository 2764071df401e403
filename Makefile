PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
TORCH ?= torch==2.13.0
# The last release with `fullsync`, for RAY304.
TORCHDATA := torchdata==0.9.0
# The GPU host's Python, and the file that a run there leaves.
KIT_PYTHON ?= 3.12
RESULTS ?= gpu-results.json

.PHONY: demo test quick snapshots lint format docs bench timeline proofs gpu-proofs gpu-kit gpu-record proof-docs

demo: $(VENV)/.raylint
	$(BIN)/raylint --exit-zero --output-format full examples
	$(BIN)/raylint --exit-zero --diff examples

test: $(VENV)/.dev $(VENV)/.proofs quick
	$(BIN)/pytest -m ray

# All tests but those on real Ray. It installs neither Ray nor torch.
# Many start raylint, which would be compiled each time where PYTHONDONTWRITEBYTECODE is set.
quick: $(VENV)/.dev
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --dist worksteal -m 'not ray'

snapshots: $(VENV)/.dev
	RAYLINT_WRITE_SNAPSHOTS=1 $(BIN)/pytest --quiet tests/test_snapshots.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/.dev
	$(BIN)/ruff check --fix --quiet --exit-zero .
	$(BIN)/ruff format .

docs: $(VENV)/.dev
	$(BIN)/python scripts/generate_docs.py

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/run.py

timeline: $(VENV)/.dev
	$(BIN)/python scripts/generate_timeline.py

proofs: $(VENV)/.framework-proofs
	$(BIN)/python tests/prove.py $(RULE)
	$(if $(RULE),,$(BIN)/pytest tests/proofs/timeline_on_older_rays.py)
	$(MAKE) proof-docs

gpu-proofs: $(VENV)/.proofs
	rm -f $(RESULTS)
	$(BIN)/python tests/prove_on_gpu.py --results $(RESULTS) $(RULE) || test -f $(RESULTS)
	$(MAKE) gpu-record

gpu-kit: | $(BIN)/python
	$(BIN)/python scripts/build_gpu_kit.py --python $(KIT_PYTHON)

# What passed is published even if other cases did not.
gpu-record: $(VENV)/.raylint
	$(BIN)/python tests/prove_on_gpu.py --record $(RESULTS); status=$$?; $(MAKE) proof-docs && exit $$status

# The rules' pages quote the record.
proof-docs: $(VENV)/.raylint
	$(BIN)/python tests/prove.py --publish
	$(BIN)/python scripts/generate_docs.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.raylint: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# torch comes first, so that lightning does not choose another.
$(VENV)/.proofs: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[proofs]'
	$(BIN)/pip install --quiet --no-deps $(TORCHDATA)
	touch $@

$(VENV)/.framework-proofs: $(VENV)/.proofs
	$(BIN)/pip install --quiet --editable '.[proofs,framework-proofs]'
	touch $@
