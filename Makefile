PYTHON ?= python3
BIN := .venv/bin
STUBS_OUT ?= common
OLDEST_PYTHON ?= 3.10
NEWEST_PYTHON ?= 3.14
PLATFORMS ?= linux-x86_64 linux-aarch64 win32-amd64 darwin-arm64 darwin-x86_64

.PHONY: demo test test-oldest test-newest fuzz soak sam2 kernels wheel wheels test-platforms test-image lint bench stubs check-stubs lock

demo: .venv/plain
	$(BIN)/vosmeter demo

test: kernels
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

# A kernel is also built at its first call, but this uses every core.
kernels: .venv/dev
	$(BIN)/python tools/build_kernels.py

test-oldest: .venv/dev
	$(call test_versions,.venv-oldest,$(OLDEST_PYTHON),lowest-direct)

test-newest: .venv/dev
	$(call test_versions,.venv-newest,$(NEWEST_PYTHON),highest)

# The test tools come second, at any version that leaves the product's dependencies as they were resolved.
# Numba is not among them, since it would cap NumPy.
TESTS_WITH_NUMBA = tests/fuzz tests/measures/test_temporal_matching.py tests/test_kernel_build.py tests/test_lanes.py
define test_versions
	$(BIN)/uv venv --quiet --clear --python $2 $1
	$(BIN)/uv pip install --quiet --python $1 --resolution $3 --editable '.[vision,postgres]'
	$(BIN)/uv pip freeze --python $1 --exclude-editable > $1/versions.txt
	$(BIN)/uv pip install --quiet --python $1 --constraints $1/versions.txt --editable '.[test]'
	$1/bin/pytest -n auto --dist loadfile $(addprefix --ignore=,tests/deploy $(TESTS_WITH_NUMBA)) $(ARGS)
endef

fuzz: .venv/dev
	$(BIN)/python -m pip install --quiet atheris
	for target in png png_forms runs coco_runs; do $(BIN)/python -m tests.fuzz $$target -runs=350000 $(ARGS) || exit; done
	for target in benchmark_json messages; do $(BIN)/python -m tests.fuzz $$target -runs=10000 $(ARGS) || exit; done
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/measures -k 'not remote'

soak: .venv/dev
	$(BIN)/python -m tests.soak $(ARGS)

# It downloads the model, and takes a minute or two on a CPU.
sam2: .venv-sam2/ready
	.venv-sam2/bin/python -m tests.sam2

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python tools/check_benchmark_names.py
	$(BIN)/buf lint protos

wheel: .venv/dev
	rm -rf dist
	$(BIN)/python -m hatchling build -t wheel

wheels: .venv/dev
	rm -rf dist
	for platform in $(PLATFORMS); do VOSMETER_PLATFORM=$$platform $(BIN)/python -m hatchling build -t wheel || exit; done

test-platforms: wheels
	for platform in linux arm windows; do tests/platforms/set_up.sh $$platform || exit; done
	$(BIN)/pytest tests/platforms/check_wheels.py $(ARGS)

test-image:
	tests/platforms/check_image.sh

# As users have it: from the wheel, with no Numba. The benchmarks take their servers from the tests' helpers.
bench: wheel .venv-rival/ready
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-bench
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-bench "$$(echo dist/*.whl)[vision]" pytest selenium
	.venv-bench/bin/python -m benchmarks --rival .venv-rival/bin/python $(ARGS)

# Python's module names follow the import paths, so protoc sees a copy with the package's own.
stubs: .venv-stubs/ready
	rm -rf .venv-stubs/protos && mkdir -p .venv-stubs/protos/vosmeter_common/wire/v1 $(STUBS_OUT)
	for file in protos/vosmeter/v1/*.proto; do \
		sed 's|import "vosmeter/|import "vosmeter_common/wire/|' $$file \
			> .venv-stubs/protos/vosmeter_common/wire/v1/$$(basename $$file); \
	done
	.venv-stubs/bin/python -m grpc_tools.protoc -I.venv-stubs/protos --python_out=$(STUBS_OUT) \
		--pyi_out=$(STUBS_OUT) .venv-stubs/protos/vosmeter_common/wire/v1/*.proto
	.venv-stubs/bin/python -m grpc_tools.protoc -I.venv-stubs/protos --grpc_python_out=$(STUBS_OUT) \
		$$(grep -l '^service' .venv-stubs/protos/vosmeter_common/wire/v1/*.proto)

check-stubs:
	rm -rf .venv-stubs/fresh
	$(MAKE) --silent stubs STUBS_OUT=.venv-stubs/fresh
	diff -ru -x __init__.py -x __pycache__ common/vosmeter_common/wire/v1 .venv-stubs/fresh/vosmeter_common/wire/v1

# The image's dependencies, for the Dockerfile's Python. ARGS=--upgrade moves the pins.
lock: .venv/dev
	$(BIN)/uv pip compile --quiet pyproject.toml --extra vision --extra postgres --python-version 3.11 \
		--python-platform linux --no-annotate --custom-compile-command 'make lock' \
		--output-file deploy/requirements.txt $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# An install builds the kernels, and this one leaves no Numba behind to rebuild an edited one.
# pip would write the bytecode on one core, and for the build's tools and SciPy's tests too.
.venv/plain: pyproject.toml $(shell grep -rl --include='*.py' vosmeter_common.native client common server tools) | $(BIN)/python
	PIP_COMPILE=0 $(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q -j 0 -x 'site-packages/.*/tests/' .venv/lib client common server
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv-sam2/ready: pyproject.toml
	$(PYTHON) -m venv .venv-sam2
	.venv-sam2/bin/python -m pip install --quiet --editable '.[test]' torch torchvision 'transformers>=5'
	touch $@

.venv-rival/ready:
	$(PYTHON) -m venv .venv-rival
	.venv-rival/bin/python -m pip install --quiet --no-deps vos-benchmark==0.1.0
	.venv-rival/bin/python -m pip install --quiet numpy opencv-python-headless pillow scikit-image tqdm
	touch $@

# Stubs from this version load on protobuf 4.25 and later; newer ones would shut out TensorFlow and wandb.
.venv-stubs/ready:
	$(PYTHON) -m venv .venv-stubs
	.venv-stubs/bin/python -m pip install --quiet grpcio-tools==1.62.3 'setuptools<80'
	touch $@
