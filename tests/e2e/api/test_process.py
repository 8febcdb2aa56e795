"""The API is a guest in another program's process."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: shop
entities:
  sale: {key: id, currency: {code: GBP}, columns: {id: text, amount: money}}
"""


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_threads_run_two_projects_in_silence_and_leave_the_process_as_it_was(tmp_path):
    roots = [Lakehouse(tmp_path / name, RULES).root for name in ("one", "other")]
    done = python(Path(__file__).with_name("guest.py"), *roots)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("module", "spared"), [("lakeweir.api", "typer"), ("lakeweir.cli", "lakeweir.api")]
)
def test_importing_loads_no_engine(module, spared):
    loaded = python("-c", f"import sys, {module}; print(*sys.modules)").stdout.split()
    assert module in loaded
    assert {"dbt", "duckdb", "pyarrow", "pydantic", "azure", spared}.isdisjoint(loaded)
