PYTHON ?= python3
BIN := .venv/bin
WEIR := $(BIN)/weir
READY := .venv/.ready

.PHONY: demo retail test quick lint format generated bench lock

demo: $(READY)  ## The example project on a small, made-up, dirty sample
	rm -rf build/demo
	$(WEIR) init build/demo --example online-retail
	$(BIN)/python build/demo/sample.py
	@echo; echo "== One file was cut short on its way, so this run must end with status 1"
	$(WEIR) run --project build/demo; test $$? -eq 1
	@echo; echo "== The sender sends that file again, whole"
	$(BIN)/python build/demo/sample.py --repair
	$(WEIR) run --project build/demo
	@echo; echo "Try next:"
	@echo "  $(WEIR) quarantine list --project build/demo"
	@echo "  $(WEIR) reconcile --project build/demo"
	@echo "  $(WEIR) sql 'from gold.mart_daily_sales order by 1 limit 5' --project build/demo"

retail: $(READY)  ## The example project on the 1,067,371 real lines
	rm -rf build/retail
	$(WEIR) init build/retail --example online-retail
ifdef WEIR_RETAIL_DATA
	$(WEIR) deliver transaction_line "$(WEIR_RETAIL_DATA)"/*.csv.gz --project build/retail
else
	$(WEIR) pull --project build/retail
endif
	$(WEIR) run --project build/retail

test: lint  ## Everything that CI runs
	$(BIN)/pytest -n 2 --dist loadscope

quick: $(READY)  ## The tests that do not start dbt
	$(BIN)/pytest -q -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

generated: $(READY)  ## Refresh the example's committed models, after a change to macros or rules
	$(WEIR) check --write --project examples/online-retail

bench: $(READY)  ## weir run beside the floor and the plain pipeline
	$(BIN)/python -m benchmarks.load $(ARGS)

lock:  ## Pin the newest allowed versions; needs uv
	uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-annotate --no-header --quiet > requirements/dev.txt

$(READY): pyproject.toml requirements/dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements/dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
