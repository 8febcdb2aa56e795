"""A program that calls the API from threads, for two projects, and finds itself unchanged."""

import gc
import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

from lakeweir.api import Lakehouse


def state():
    loggers = map(logging.getLogger, ("", "lakeweir", "urllib3", "azure.core", "py.warnings"))
    return {
        "folder": Path.cwd(),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "logging": [(each.level, each.handlers[:], each.propagate) for each in loggers],
        "disabled": logging.root.manager.disable,
        "streams": (sys.stdin, sys.stdout, sys.stderr),
        "variables": dict(os.environ),
        "interpreter": (gc.get_threshold(), sys.getswitchinterval(), sys.path[:]),
    }


def load(root, amount):
    file = Path(root, f"{amount}.csv")
    file.write_text(f"id,amount\n{amount},{amount}\n")
    house = Lakehouse(root)
    house.deliver("sale", file)
    house.run()
    query = "select amount from silver.sale where id = ?"
    assert house.query_arrow(query, [amount]).num_rows == 1
    return house.query(query, [amount])


def main(one, other):
    import urllib3  # noqa: F401  # It gives its own logger a handler.

    logging.basicConfig(level=logging.INFO)
    before, amounts = state(), ("1.10", "2.20", "3.30")
    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(load, (one, other, one), amounts))
    assert found == [[{"amount": Decimal(amount)}] for amount in amounts], found
    assert Lakehouse(other).query("select count(*) as n from silver.sale") == [{"n": 1}]
    changed = {name: (before[name], now) for name, now in state().items() if now != before[name]}
    assert not changed, changed
    import pandas  # noqa: F401

    files = [f"{root}/.weir/warehouse.duckdb" for root in (one, other)]
    write = "import duckdb, sys; [*map(duckdb.connect, sys.argv[1:])]"
    subprocess.run([sys.executable, "-c", write, *files], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
