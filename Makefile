# Short names for the everyday commands; docs/building.md describes them. CMake does the building.

JOBS ?= $(shell nproc)
SANITIZERS ?= asan tsan
BUILD = cmake --build --preset release --parallel $(JOBS)

.PHONY: all configure setup demo test test-clients test-gpu test-packages test-sanitizers fuzz lint \
  format bench soak bundle deb wheel clean
.NOTPARALLEL:

all: configure
	$(BUILD) --target src/all

configure:
	cmake --preset release --log-level=WARNING

setup:
	@scripts/setup

demo: setup all
	build/bin/heddle run --summary examples/matmul.cu

test: setup-test configure
	$(BUILD)
	@rm -rf build/tests/skipped
	ctest --preset release --parallel $(JOBS) $(ARGS)
	@scripts/skipped-tests

test-clients: setup-test setup-clients all
	pytest-3 -q -p no:cacheprovider --heavy \
	  $(sort $(wildcard tests/e2e/test_client_*.py) $(shell grep -l mark.heavy tests/e2e/test_*.py)) $(ARGS)

test-gpu: setup-test all
	scripts/test-gpu $(ARGS)

test-packages: setup-test setup-packages all
	pytest-3 -q -p no:cacheprovider --wheels tests/e2e/test_packages.py $(ARGS)

test-sanitizers: setup-test
	set -e; for preset in $(SANITIZERS); do \
	  cmake --preset $$preset --log-level=WARNING; \
	  cmake --build --preset $$preset --parallel $(JOBS); \
	  ctest --preset $$preset --parallel $(JOBS) $(ARGS); \
	done

fuzz: setup-fuzz
	cmake --preset fuzz --log-level=WARNING
	cmake --build --preset fuzz --parallel $(JOBS)
	tests/fuzz/run.py --jobs $(JOBS) $(ARGS)

soak: setup-test all
	HEDDLE_TEST_SOAK=1 pytest-3 -q -s -p no:cacheprovider tests/e2e/test_soak.py $(ARGS)

lint: setup-lint all
	scripts/lint.py --jobs $(JOBS) $(ARGS)

format: setup-lint
	scripts/lint.py --format $(ARGS)

bench: setup-bench all
	bench/run.py $(ARGS)

bundle: setup all
	scripts/bundle.py

deb: setup-packages all
	scripts/deb.py

wheel: setup-packages
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) python3 -m pip wheel --no-deps --wheel-dir build .

clean:
	$(BUILD) --target clean
	rm -rf build-wheel

setup-%:
	@scripts/setup $*
