PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
OPENVINO := .venv/openvino
NOT_TIMED := calibration colab_profiles copies distance forecast forecast_padded prediction_coverage reference stories tuning
# Two processes share the cores, so torch's threads must sleep while they wait, and not spin.
PYTEST := OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 2 --dist loadfile

.PHONY: book test test-quick test-colab test-gpu lint record record-long bench sync

book: $(READY)  ## Run the lessons that changed, and build _build/html
	$(BIN)/tokenlaws build

test: lint  ## Everything, including each notebook under the ci profile
	$(PYTEST)

test-quick: $(READY)  ## The library alone, with no notebook, browser or download
	$(PYTEST) --ignore tests/book -m "not slow"

test-colab: $(READY)  ## Every chapter with Colab's versions. COLAB_PYTHON and COLAB_TORCH choose those two
	$(BIN)/pytest tests/colab

test-gpu: $(READY)  ## The models on a GPU against the CPU, then the colab profiles' times
	TOKENLAWS_DEVICE=$(or $(TOKENLAWS_DEVICE),cuda) $(BIN)/pytest tests/gpu
	$(BIN)/python benchmarks/colab_profiles.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

record: $(READY)  ## All chapters (hours), or CHAPTER=3, or CHAPTER=7 ARM=greedy
	$(BIN)/tokenlaws record $(CHAPTER) $(if $(ARM),-p only "$(ARM)")

record-long: $(READY)  ## Chapter 6's long runs (hours)
	$(BIN)/python -m tokenlaws_book.chapters.heaps_gpt_neo

bench: $(READY) $(OPENVINO)/model  ## Each script times us and a peer. Run nothing else meanwhile
	for script in $(filter-out $(NOT_TIMED:%=benchmarks/%.py),$(wildcard benchmarks/[a-z]*.py)); do $(BIN)/python $$script || exit 1; done

sync: $(READY)  ## Rewrite the .ipynb files after editing a chapter or the repository's address
	$(BIN)/tokenlaws sync

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

# The fastest peer at generating needs other versions than ours. Its telemetry is turned off.
$(OPENVINO)/model:
	$(PYTHON) -m venv $(OPENVINO)
	$(OPENVINO)/bin/pip install --quiet torch==2.13.0 openvino-genai==2026.4.1.0 optimum-intel==2.4.0
	$(OPENVINO)/bin/pip uninstall --quiet --yes torchvision
	$(OPENVINO)/bin/opt_in_out --opt_out
	$(OPENVINO)/bin/optimum-cli export openvino --model EleutherAI/gpt-neo-125m --task text-generation-with-past $@
