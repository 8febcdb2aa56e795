"""`make parity`: whole projects, small, on DuckDB and on Apache Spark, row by row."""

import argparse
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from lakeweir.cli.session import Session
from tests.e2e.examples.retail import send_sample
from tests.e2e.examples.test_recipes import run_recipes
from tests.e2e.parity.pair import Pair
from tests.integration.reconcile import test_currencies, test_scales
from tests.lakehouse import weir
from tests.standins.engine import Engine
from tests.unit.reconcile import statements
from tests.unit.reconcile.matching import conftest as books


def online_retail(pair):
    _init(pair, "online-retail")
    send_sample(pair)
    pair.run(status=1)  # One file of the sample is cut short.
    send_sample(pair, "--repair")
    pair.run()


def lumen_ridge(pair):
    _init(pair, "lumen-ridge")
    made = pair.weir("generate", "--json", "--rows", "6000", "--days", "6", "--seed", "11")
    # One day comes late, so that the second run merges into Silver and replaces days of Gold.
    late = {
        folder: folder.rename(pair.root / f"late-{n}")
        for n, folder in enumerate(sorted(pair.root.glob("landing/*/2026-06-04*")))
    }
    assert late
    pair.run_amid_a_backlog(datetime.fromisoformat(made.json["as_of"]))
    for folder, held_back in late.items():
        folder.parent.mkdir(parents=True, exist_ok=True)
        held_back.rename(folder)
    pair.run("--as-of", made.json["as_of"], status=1)  # Faults are planted.


def decisions(pair):
    """No example holds a decision, since people make those."""
    pair.write("weir.yml", books.SETTINGS)
    pair.write("rules/rules.yml", books.RULES)
    pair.drop("payment", "p", books.PAYMENTS)
    pair.drop("settlement", "s", books.SETTLEMENTS, as_of="2026-06-01T12:00Z")
    pair.run(*books.AS_OF, status=1)
    for words in (
        ("break", "match", "settled", "P-overdue", "P-unknown"),
        ("break", "accept", "settled", "P-partial"),
        ("break", "accept", "settled", books.KEYLESS),
        ("quarantine", "resolve", "payment", "--cause", "BAD_VALUE", "--all"),
    ):
        said = pair.weir(*words, "--reason", "it's {{ 1 }}")
        assert said.status == 0, said.err
    # A write-off follows its line, which is worded anew. Another line lies after the cut-off.
    again = "12,none given,a,2026-06-03,24,GBP\n14,P-young,a,2026-06-10,370,GBP\n"
    corrected = books.SETTLEMENTS.replace("12,no reference,a,2026-06-03,24,GBP\n", again)
    pair.drop("settlement", "t", corrected, supersedes="s")
    pair.run(*books.AS_OF, status=1)


def mixed_scales(pair):
    pair.write("weir.yml", "name: scales")
    pair.write("rules/rules.yml", test_scales.RULES)
    test_scales.run_mixed_scales(pair)


def currencies_and_balances(pair):
    pair.write("weir.yml", "name: currencies")
    pair.write("rules/rules.yml", test_currencies.RULES)
    test_currencies.run_own_currencies(pair)
    with Session(pair.root).pipeline() as laptop, pair.twin.warehouse() as databricks:
        results = (statements.checked(each).values() for each in (laptop.warehouse, databricks))
        pair.runs[-1].add("statements", *results)


def recipes(pair):
    run_recipes(pair)


_PLAYS = (online_retail, lumen_ridge, recipes, decisions, mixed_scales, currencies_and_balances)
PROJECTS = {play.__name__: play for play in _PLAYS}


def _init(pair, example):
    said = weir("init", pair.root, "--example", example)
    assert said.status == 0, said.err


def compare(engine, name, folder):
    """Prints what was compared, and returns how the engines differ."""
    started = time.perf_counter()
    with Pair(engine, folder / name) as pair:
        PROJECTS[name](pair)
        stages = {f"run {n}": compared for n, compared in enumerate(pair.runs, start=1)}
        stages["reports"] = pair.reports()
    print(f"{name}, in {time.perf_counter() - started:.0f} s")
    for stage, compared in stages.items():
        print(f"  {stage}: {compared.summary()}", *compared.differences, sep="\n    ", flush=True)
    return [difference for compared in stages.values() for difference in compared.differences]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PROJECTS, default=PROJECTS)
    chosen = parser.parse_args().only
    print("A schema's figures are its rows, and in how many tables.", flush=True)
    with tempfile.TemporaryDirectory() as folder, Engine.spark(Path(folder, "spark")) as engine:
        differences = [compare(engine, name, Path(folder)) for name in chosen]
    return int(any(differences))


if __name__ == "__main__":
    sys.exit(main())
