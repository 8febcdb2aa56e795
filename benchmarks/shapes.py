"""Every everyday command on projects of awkward shapes, from the command line and from Python."""

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import duckdb

from benchmarks.measure import WEIR, measure, workspace
from benchmarks.workload import write_manifest

_VALUES = {
    "text": "'t' || hash(n, {0}) % 1000",
    "money": "cast(hash(n, {0}) % 100000 as decimal(18, 0)) * 0.01",
    "date": "date '2026-01-01' + cast(hash(n, {0}) % 300 as integer)",
    "integer": "hash(n, {0}) % 1000",
    "timestamp": "timestamp '2026-01-01' + to_seconds(cast(hash(n, {0}) % 9000000 as bigint))",
}
_LINES = """
select
    'L' || n as id, 'R' || n as ref, 'S' || n % 2000 as shop,
    date '2026-06-01' + cast(n // 10000 as integer) as day,
    cast(100 + hash(n) % 100000 + {short} as decimal(18, 0)) * 0.01 as amount
"""
_ONE_MORE, _WRITE_OFFS = 100, 5000
_API_RUN = "from lakeweir.api import Lakehouse; Lakehouse('.').run(fail_on='pipeline')"
_COMMANDS = ("status", "reconcile", "report", "export --silver")

Shape = tuple[dict[str, object], dict[str, str], int]
"""The rules, the `select` of each entity, and how many rows each has at first."""


def _entity(columns: dict[str, str]) -> dict[str, object]:
    return {"key": "id", "currency": {"code": "GBP"}, "columns": {"id": "text"} | columns}


def _mixed(width: int) -> tuple[dict[str, object], str]:
    """An entity with columns of every type, and the `select` of its rows."""
    columns = {f"c{at}": list(_VALUES)[at % len(_VALUES)] for at in range(1, width)}
    values = (f"{_VALUES[kind].format(name[1:])} as {name}" for name, kind in columns.items())
    return _entity(columns), f"select 'K' || n as id, {', '.join(values)}"


def _wide() -> Shape:
    entity, select = _mixed(300)
    return {"entities": {"wide": entity}}, {"wide": select}, 20_000


def _many() -> Shape:
    entity, select = _mixed(11)
    names = [f"entity_{at}" for at in range(50)]
    return {"entities": dict.fromkeys(names, entity)}, dict.fromkeys(names, select), 1000


def _broken() -> Shape:
    """One line in six is a penny short on their side, in 2,000 shops."""
    shorts = {"ours": "0", "theirs": "-cast(n % 6 = 0 as integer)"}
    entity = _entity({"ref": "text", "shop": "text", "day": "date", "amount": "money"})
    side = {"key": "ref", "amount": "amount", "currency": "GBP", "day": "day"}
    check = {name: side | {"from": f"silver.{name}"} for name in shorts}
    rules = {
        "entities": dict.fromkeys(shorts, entity),
        "business_checks": {"settled": check | {"per": "shop", "due": {"days": 2}}},
    }
    return rules, {name: _LINES.format(short=sql) for name, sql in shorts.items()}, 300_000


_SHAPES = {"300 columns": _wide, "50 entities": _many, "50,000 breaks": _broken}


def _deliver(root: Path, entity: str, select: str, rows: range) -> None:
    file = root / f"landing/{entity}/{rows.start}.csv"
    file.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect() as connection:
        numbers = f"range({rows.start}, {rows.stop}) as numbers (n)"
        connection.sql(f"{select} from {numbers}").write_csv(str(file))
    write_manifest(file, len(rows), (), entity=entity)


def _time(root: Path, shape: Callable[[], Shape]) -> None:
    def show(label: str, *command: str) -> None:
        print(f"  {label:34}{measure(list(command), root, (0, 1)).seconds:6.1f} s", flush=True)

    rules, selects, rows = shape()
    (root / "rules").mkdir(parents=True)
    (root / "weir.yml").write_text("name: benchmark\n")
    (root / "rules/rules.yml").write_text(json.dumps({"source": "benchmark"} | rules))
    for entity, select in selects.items():
        _deliver(root, entity, select, range(rows))
    show("the first run", *WEIR, "run")
    for label, run in (("weir run", [*WEIR, "run"]), ("Python", [sys.executable, "-c", _API_RUN])):
        _deliver(root, entity, select, range(rows, rows := rows + _ONE_MORE))
        show(f"{_ONE_MORE} more rows, by {label}", *run)
    for command in _COMMANDS:
        show(command, *WEIR, *command.split())
    if "business_checks" in rules:
        show("break list --json", *WEIR, "break", "list", "--json")
        show("explain", *WEIR, "explain", "settled")
        accept = "break", "accept", "settled", *(f"R{6 * n}" for n in range(_WRITE_OFFS))
        show(f"break accept, of {_WRITE_OFFS:,}", *WEIR, *accept, "--reason", "a penny", "--yes")
        show("the run after that", *WEIR, "run")
    shutil.rmtree(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_SHAPES, default=_SHAPES)
    with workspace() as scratch:
        for name in parser.parse_args().only:
            print(name)
            _time(scratch / "project", _SHAPES[name])


if __name__ == "__main__":
    main()
