"""The 151st daily snapshot of a list of customers, against the 16th."""

import argparse
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb

from benchmarks.measure import WEIR, Measured, measure, spread, workspace
from benchmarks.warehouse import WAREHOUSE, ask, last_steps, slowest
from benchmarks.workload import write_manifest

_EARLY, _LATE, _FIRST_DAY = 16, 151, date(2026, 1, 1)
_RULES = """
source: benchmark
entities:
  customer:
    kind: snapshot
    key: id
    currency: {code: GBP}
    columns: {id: text, name: text, tier: text, joined_on: date, credit_limit: money}
"""
# Each day one customer in a hundred gets another limit, one in a thousand goes, and as many come.
_CUSTOMERS = """
select
    'C' || n as id,
    'Customer ' || hash(n) % 1000000 as name,
    ['bronze', 'silver', 'gold'][1 + n % 3] as tier,
    date '2020-01-01' + cast(n % 2000 as integer) as joined_on,
    cast(hash(n, (n + $day) // 100) % 500000 as decimal(18, 0)) * 0.01 as credit_limit
from range($day * $rows // 1000, $day * $rows // 1000 + $rows) as numbers (n)
"""


def _deliver(root: Path, days: range, rows: int) -> None:
    with duckdb.connect() as connection:
        for day in days:
            as_of = _FIRST_DAY + timedelta(days=day)
            file = root / f"landing/customer/{as_of}.csv"
            file.parent.mkdir(parents=True, exist_ok=True)
            connection.sql(_CUSTOMERS, params={"day": day, "rows": rows}).write_csv(str(file))
            write_manifest(file, rows, (), entity="customer", as_of=f"{as_of}T00:00Z")


def _time(saved: Path, rows: int) -> Measured:
    project = shutil.copytree(saved, saved.with_name("round"))
    run = measure([*WEIR, "run"], project)
    print(f"  {saved.name:>4}{run.seconds:6.1f} s  {slowest(last_steps(project))}", flush=True)
    if ask(project / WAREHOUSE, "select count(*) from silver.customer") != [(rows,)]:
        sys.exit("Silver is not the latest snapshot.")
    shutil.rmtree(project)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="of each snapshot")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the states, and reuse them")
    options = parser.parse_args()
    with workspace(options.keep) as scratch:
        states = {last: scratch / str(last) for last in (_EARLY, _LATE)}
        for last, root in ((last, root) for last, root in states.items() if not root.exists()):
            _deliver(root, range(1, last), options.rows)
            (root / "weir.yml").write_text("name: benchmark\n")
            (root / "rules").mkdir()
            (root / "rules/rules.yml").write_text(_RULES)
            print(
                f"The first {last - 1}: {measure([*WEIR, 'run'], root).seconds:.0f} s", flush=True
            )
            _deliver(root, range(last, last + 1), options.rows)
        rounds = [
            [_time(root, options.rows) for root in states.values()] for _ in range(options.rounds)
        ]
    for last, runs in zip(states, zip(*rounds, strict=True), strict=True):
        seconds, peak = spread([r.seconds for r in runs]), max(r.peak_bytes for r in runs)
        print(f"Snapshot {last}: {seconds} s, in {peak / 1e9:.2f} GB")
    ratios = spread([late.seconds / early.seconds for early, late in rounds], 2)
    print(f"The later one took {ratios} times as long.")


if __name__ == "__main__":
    main()
