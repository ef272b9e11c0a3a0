# make           an optimised build/gpuaas
# make install   the program, its systemd unit, man page and completions, under PREFIX (/usr/local)
#                and DESTDIR
# make uninstall removes them
# make deb       the same as a package, in build/
# make demo      a one-minute story on the real service
# make test      every test and linter, with JUnit XML under build/results/
# make requirements  our column, the PRD and the comparison, from the last make test
# make test-real-node   preemption with a real kubelet; needs root and cgroup v1
# make bench     the benchmarks, or those in BENCH="NAME..."; Slurm's needs root
# make soak      the long versions of the fault tests
# make fuzz      ten minutes of libFuzzer for each family of parsers
# make lint      only the linters
# make format    formats the C sources
# make clean     removes build/
#
# Each first installs the Debian or Ubuntu packages that it lacks. CMakeLists.txt is the build.

JOBS ?= $(shell nproc)
# The system's Python, which is the one that sees the system's packages.
export PYTHON ?= /usr/bin/python3
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)

export PREFIX ?= /usr/local
export DESTDIR ?=

PROGRAM := build/gpuaas
PACKAGES := build
STRICT := build/strict
RESULTS := $(CURDIR)/build/results

MAKEFLAGS += --no-print-directory
# The tools run their own jobs in parallel, and apt can run only once at a time.
.NOTPARALLEL:
.PHONY: test-real-node all demo test test-unit test-program lint format clean strict strict-configured
.PHONY: bench soak fuzz deb install uninstall requirements test-requirements results-complete

# The demo's packages come with the build's, so that there is only one installation.
all:
	@scripts/install-packages build $(filter demo,$(MAKECMDGOALS))
	@cmake -S . -B build --log-level=WARNING
	@MAKEFLAGS=-s cmake --build build --parallel $(JOBS)

install: all
	@scripts/install $(PROGRAM)

deb: all
	@scripts/install-packages deb
	@scripts/package-deb $(PROGRAM) "$(PACKAGES)"

uninstall:
	@scripts/install --remove

demo: all
	@scripts/demo build

# One failure doesn't hide the others.
test:
	@rm -rf "$(RESULTS)"
	@$(MAKE) --keep-going test-unit test-program results-complete lint test-requirements

# The report keeps each program's whole output, which names its cases.
test-unit: strict
	@mkdir -p "$(RESULTS)"
	ctest --test-dir $(STRICT) --parallel $(JOBS) --output-on-failure --no-tests=error \
	    --timeout 600 --test-output-size-passed 1000000 --output-junit "$(RESULTS)/ctest.xml"

# Without the Kubernetes programs their tests are skipped, loudly; under CI=true they fail.
test-program: strict
	@scripts/kubernetes-tools --install >/dev/null || true
	$(PYTHON) -m pytest tests --numprocesses 3 --junitxml "$(RESULTS)/pytest.xml"

# Not reached if the run is interrupted, so its results are never taken for whole ones.
results-complete: strict
	@touch "$(RESULTS)/complete"

test-requirements: strict
	@scripts/requirements check $(STRICT)/gpuaas "$(RESULTS)"

requirements: strict
	@scripts/requirements write $(STRICT)/gpuaas "$(RESULTS)"

test-real-node: strict
	@scripts/install-packages node
	@scripts/kubernetes-tools --install --node >/dev/null
	$(PYTHON) -m pytest tests/with_real_node.py

bench: all
	@scripts/install-packages bench
	@scripts/kubernetes-tools --install >/dev/null || true
	@MAKEFLAGS=-s cmake --build build --parallel $(JOBS) --target benchmarks
	$(PYTHON) -m bench $(BENCH)

soak: strict
	@scripts/kubernetes-tools --install >/dev/null
	GPUAAS_SOAK=1 $(PYTHON) -m pytest -s tests/test_kills_*.py tests/test_faults_*.py

fuzz:
	@scripts/fuzz

lint: strict-configured
	@MAKEFLAGS= scripts/lint $(STRICT) $(JOBS)

format:
	@scripts/install-packages format
	scripts/sources c | xargs clang-format-14 -i

clean:
	rm -rf build

strict: strict-configured
	@MAKEFLAGS=-s cmake --build $(STRICT) --parallel $(JOBS)

strict-configured:
	@scripts/install-packages build test lint
	@cmake -S . -B $(STRICT) --log-level=WARNING -DGPUAAS_STRICT=ON -DGPUAAS_TESTS=ON
