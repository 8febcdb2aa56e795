PYTHON ?= python3
BIN := .venv/bin
WEIR := $(BIN)/weir
UV := .venv/uv/bin/uv
READY := .venv/.ready
# What stands in for the cloud and for sources in tests. The two engines cannot share an environment.
STAND_INS := .venv/spark/.ready .venv/sail/.ready .venv/azurite/.ready .venv/postgres/.ready
STAND_INS += .venv/openssh/.ready
# Microsoft's report validator and Power Query parser. Later validators bring a browser with them.
POWERBI_CHECKS := powerbi-report-authoring-cli@0.1.4 powerbi-core-visual-schema@0.1.1 powerquery-parser@2.0.0
STAND_INS += .venv/powerbi/.ready
# Microsoft's `az`, Kusto parser and Python runtime for Functions.
STAND_INS += .venv/az/.ready .venv/kusto/.ready .venv/worker/.ready
TOOLCHAIN := .venv/infra/.ready
SCANNERS := .venv/scan/.ready
# The folder that is scanned or deployed.
PROJECT := .
RETAIL := build/retail
GOLDEN := tests/unit/transform/golden
# Node.js and Java, so that the machine needs neither.
RUNTIMES := .venv/runtimes/.ready
export PATH := $(abspath .venv/runtimes/bin):$(PATH)
CONDA := $(BIN)/python -m tools.conda
NPM := .venv/runtimes/bin/npm install --silent --no-audit --no-fund

SIDE_BY_SIDE := --jobs=3 --no-print-directory
# One worker more than two cores, since some tests mostly wait for Terraform.
PYTEST := $(BIN)/pytest -n 3 --dist loadscope --no-loadscope-reorder
INFRA_TESTS := $(addprefix tests/integration/,infra repository packaging/test_bundle.py)
PIN := $(UV) pip compile --universal --python-version 3.11 --no-annotate --no-header --quiet
PIN_AS_TESTED := $(PIN) --constraint requirements/dev.txt

.PHONY: demo retail test quick parity soak kills mutants lint format generated bench bench-month lock install \
	python-checks infra-checks retail-twice terraform clean-room secrets checkov actionlint \
	reviewed deploy chromium

demo: $(READY)  ## Lumen Ridge: generate a dirty month, run it, and score what was found
	rm -rf build/demo
	$(WEIR) demo build/demo

retail: $(READY)  ## The online-retail example on the 1,067,371 real lines
	rm -rf $(RETAIL)
	$(WEIR) init $(RETAIL) --example online-retail
ifdef WEIR_RETAIL_DATA
	$(WEIR) deliver transaction_line "$(WEIR_RETAIL_DATA)"/*.csv.gz --project $(RETAIL)
else
	$(WEIR) pull --project $(RETAIL)
endif
	$(WEIR) run --project $(RETAIL)

test:  ## Lint, the scans and every test. One of the tests runs checkov
	$(MAKE) $(SIDE_BY_SIDE) chromium lint secrets actionlint $(STAND_INS) clean-room
	$(PYTEST)

quick: $(READY)  ## The unit tests, which need only Python
	$(BIN)/pytest -q -n auto --dist loadscope tests/unit

parity: $(READY) .venv/spark/.ready  ## Both example projects on DuckDB and on Apache Spark, row by row
	$(BIN)/python -m tests.e2e.parity.examples

soak: $(READY)  ## 100,000 seeds of faults in a simulated cloud. SEEDS=N or MINUTES=N runs fewer, and SEED=N tells the story of one
	$(BIN)/python -m tests.e2e.soak $(if $(SEED),--seed $(SEED)) $(if $(SEEDS),--seeds $(SEEDS)) $(if $(MINUTES),--minutes $(MINUTES))

kills: $(READY)  ## SIGKILL at 303 moments of runs, erasures, purges, closes, releases and undos
	$(BIN)/python -m tests.e2e.crashes

mutants: $(READY) .venv/azurite/.ready  ## Small faults planted in the logic, each of which a test must notice. MUTANT=TEXT picks some
	$(BIN)/python -m tests.mutants $(if $(MUTANT),"$(MUTANT)")

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

generated: $(READY)  ## Refresh the reference pages and the golden dbt files
	$(BIN)/python -m tools.reference
	rm -rf build/golden $(GOLDEN)/models/weir
	$(WEIR) init build/golden --example online-retail
	cp -R build/golden/dbt/models/weir $(GOLDEN)/models/
	cp build/golden/dbt/macros/weir/settings.sql $(GOLDEN)/macros/weir/

bench: $(READY) .venv/peers/.ready .venv/azurite/.ready .venv/postgres/.ready .venv/sail/.ready  ## The figures of docs/performance.md
	$(BIN)/python -m benchmarks.load
	$(BIN)/python -m benchmarks.next_day
	$(BIN)/python -m benchmarks.snapshots
	$(BIN)/python -m benchmarks.small
	$(BIN)/python -m benchmarks.shapes
	$(BIN)/python -m benchmarks.formats
	$(BIN)/python -m benchmarks.cloud
	$(BIN)/python -m benchmarks.report
	$(BIN)/python -m benchmarks.suggest
	$(BIN)/python -m benchmarks.close
	$(BIN)/python -m benchmarks.erase
	$(BIN)/python -m benchmarks.handler
	$(BIN)/python -m benchmarks.pull
	$(BIN)/python -m benchmarks.guard

bench-month: $(READY)  ## The full month of Lumen Ridge: 221.6M rows, and tens of GB of disk
	$(BIN)/python -m benchmarks.full_month

lock: $(UV)  ## Pin the newest allowed versions
	$(PIN) pyproject.toml --extra azure --group dev > requirements/dev.txt
	$(PIN_AS_TESTED) --group functions > requirements.txt
	$(PIN_AS_TESTED) --group job --generate-hashes > jobs/requirements.txt
	printf 'checkov\nkingfisher-bin\n' | $(PIN) - > requirements/scan.txt
	echo azure-cli | $(PIN) - > requirements/az.txt
	echo azure-functions-runtime | $(subst 3.11,3.13,$(PIN)) - > requirements/worker.txt
	echo 'dlt[duckdb,parquet]' | $(PIN_AS_TESTED) - > requirements/peers.txt

# What the workflows call: see docs/production/workflows.md.

python-checks:  ## Lint, the clean-room scan, and the tests that infra-checks leaves
	$(MAKE) $(SIDE_BY_SIDE) chromium lint $(TOOLCHAIN) $(STAND_INS) clean-room
	$(PYTEST) $(addprefix --ignore=,$(INFRA_TESTS))

infra-checks:  ## The secret scan, actionlint, Terraform, checkov, the policies and the bundle
	$(MAKE) $(SIDE_BY_SIDE) $(READY) secrets actionlint .venv/azurite/.ready
	$(PYTEST) $(INFRA_TESTS)

RETAIL_CHECKSUMS = find $(RETAIL) -type f -exec cksum {} + | sort

retail-twice: retail  ## Fails if a second run changes a byte of the project, its lake or its tables
	$(RETAIL_CHECKSUMS) > $(RETAIL).checksums
	$(WEIR) run --project $(RETAIL)
	$(RETAIL_CHECKSUMS) | diff $(RETAIL).checksums -
	@echo "The second run changed nothing."

terraform: $(READY) $(TOOLCHAIN) $(SCANNERS) .venv/azurite/.ready  ## Every check of infra/
	$(PYTEST) tests/integration/infra

clean-room:  ## No real data, personal details, Azure ids or private names
	$(PYTHON) -m tools.clean_room "$(PROJECT)"

secrets: $(SCANNERS)  ## No secret in the files, nor in as much history as the checkout has
	.venv/scan/bin/kingfisher scan "$(PROJECT)" --no-validate --no-update-check --redact --quiet \
		--rule-cache-dir .venv/scan/rules $(addprefix --exclude ,.venv .terraform .weir build dist '.*_cache')

checkov: $(SCANNERS)
	CKV_SKIP_PACKAGE_UPDATE_CHECK=true .venv/scan/bin/checkov --directory "$(PROJECT)/infra" \
		--framework terraform --skip-download --compact --quiet

actionlint: $(TOOLCHAIN)
	.venv/infra/bin/actionlint "$(PROJECT)"/.github/workflows/*.yml

reviewed:  ## Fails unless GITHUB_SHA is the merge of an approved pull request
	$(PYTHON) -m tools.reviewed

# GitHub's proof of identity lapses within minutes of `az login`, and only cached tokens outlive it.
# These are for storage, for publishing the Functions, and for Databricks.
AUDIENCES := https://storage.azure.com https://appservice.azure.com 2ff814a6-3304-4ab8-85cb-cd0e6f879c1d

deploy: $(READY)  ## For a runner: merges WEIR_SETTINGS into weir.yml, and deploys WEIR_ENV unasked
	$(BIN)/python -m tools.merge_settings "$(PROJECT)/weir.yml"
	for audience in $(AUDIENCES); do \
		az account get-access-token --resource $$audience --output none || exit; \
	done
	$(WEIR) deploy --env "$$WEIR_ENV" --yes --project "$(PROJECT)"

# Set-up.

install: $(READY)

chromium: $(READY)
	$(BIN)/python -m tools.chromium

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(READY): pyproject.toml requirements/dev.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement requirements/dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/azurite/.ready: | $(RUNTIMES)
	$(NPM) --prefix $(@D) azurite@3.35.0
	touch $@

.venv/powerbi/.ready: | $(RUNTIMES)
	$(NPM) --ignore-scripts --prefix $(@D) $(addprefix @microsoft/,$(POWERBI_CHECKS))
	touch $@

.venv/kusto/.ready: | $(RUNTIMES)
	$(NPM) --ignore-scripts --prefix $(@D) @kusto/language-service-next@12.4.1
	touch $@

FROM_CONDA := $(RUNTIMES) .venv/postgres/.ready .venv/openssh/.ready .venv/worker-python/.ready
$(FROM_CONDA): .venv/%/.ready: requirements/%.txt | $(READY)
	$(CONDA) $< $(@D)
	touch $@

.venv/spark/.ready: | $(RUNTIMES)

BASE_PYTHON := $(BIN)/python
.venv/worker/.ready: BASE_PYTHON := .venv/worker-python/bin/python
.venv/worker/.ready: .venv/worker-python/.ready

# With NO_REGISTRY=1 it does not ask the Terraform registry for the real Databricks provider.
$(TOOLCHAIN): requirements/infra.txt tools/toolchain.py .venv/provider/.ready \
		tests/standins/provider_schema.py tests/standins/provider_install.py | $(READY)
	$(CONDA) $< $(@D)
	$(BIN)/python -m tools.toolchain $(@D) $(if $(NO_REGISTRY),--no-registry)
	touch $@

$(UV): | $(BIN)/pip
	$(BIN)/pip install --quiet --target .venv/uv uv==0.13.15

# uv is several times quicker than pip here. Compiling would cost more than these few starts save.
.venv/%/.ready: requirements/%.txt | $(UV)
	$(UV) venv --quiet --clear --python $(BASE_PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --requirement $<
	touch $@
