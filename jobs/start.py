"""The wheel's entry point: it runs Lakeweir in a process that sees only the pinned packages.

A serverless environment has core packages that a job may not replace, and its protobuf and
databricks-sdk are not the ones that dbt needs. So the wheel declares no dependencies, and this
process uses only the standard library and the environment's own SDK.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

from databricks.sdk.config import Config

from .packages import unpack
from .sign_in import Loan, lend

_HERE = Path(__file__).parent


def start() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--packages", type=Path, required=True)
    given, for_the_run = parser.parse_known_args()
    job = Config()
    with tempfile.TemporaryDirectory(prefix="weir-", ignore_cleanup_errors=True) as packages:
        unpack(_HERE / "packages.json", given.packages, Path(packages))
        for ours in (_HERE, _HERE.with_name("lakeweir")):
            shutil.copytree(ours, Path(packages, ours.name))
        with lend(job.host, job.authenticate) as loan:
            _run(for_the_run, packages, loan)


def _run(arguments: list[str], packages: str, loan: Loan) -> None:
    """Run the child. A task shows only what it prints itself, and fails only by raising."""
    last: deque[str] = deque(maxlen=5)
    with subprocess.Popen(
        # -S and -P leave the environment's packages and the working folder off the path.
        [sys.executable, "-S", "-P", "-u", "-m", _HERE.name, *arguments],
        env=os.environ | loan.settings | {"PYTHONPATH": packages, "PYTHONUTF8": "1"},
        pass_fds=loan.pipes,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        try:
            for line in child.stdout or ():
                print(line, end="", flush=True)
                last.append(line)
            status = child.wait()
        finally:
            child.kill()  # A cancelled task must not leave a writer behind.
    if status:
        raise RuntimeError(f"The run ended with status {status}:\n{''.join(last)}")
