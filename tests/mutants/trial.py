"""Running tests in a temporary copy of the checkout, with or without a mutant in it."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from tests.mutants.mutant import CHECKOUT

NOTICED, UNNOTICED, BROKEN = "noticed", "unnoticed", "broken"
_NOT_A_VERDICT = re.compile(r"collection failure|(Import|ModuleNotFound|Syntax|Name)Error")


@dataclass(frozen=True)
class Outcome:
    verdict: str
    detail: str = ""


def try_unchanged(tests):
    with _copy() as copy:
        return run_tests(copy, tests)


def try_mutant(mutant):
    with _copy() as copy:
        file = copy / mutant.file
        file.write_text(mutant.applied_to(file.read_text("utf-8")), "utf-8")
        return run_tests(copy, mutant.noticed_by)


def run_tests(copy, tests):
    report = copy / "report.xml"
    return _outcome_of(_python(copy, "pytest", "-x", "-q", f"--junitxml={report}", *tests), report)


def _outcome_of(ran, report):
    """Only a test that ran and failed has noticed. Code that cannot be imported proves nothing."""
    if ran.returncode == 0:
        return Outcome(UNNOTICED)
    if ran.returncode == 1 and report.exists():
        for case in ElementTree.parse(report).iter("testcase"):
            for fault in (*case.iter("failure"), *case.iter("error")):
                message = fault.get("message", "").partition("\n")[0]
                verdict = BROKEN if _NOT_A_VERDICT.search(message) else NOTICED
                return Outcome(verdict, f"{case.get('name')}: {message}")
    return Outcome(BROKEN, (ran.stdout + ran.stderr).strip()[-1000:])


@contextmanager
def _copy():
    """Of what git would commit, but for this folder, whose own test would notice every mutant."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    paths = subprocess.check_output([*listing, ":!tests/mutants"], cwd=CHECKOUT, text=True)
    with TemporaryDirectory(prefix="mutant-") as folder:
        copy = Path(folder)
        for path in (path for path in paths.split("\0") if (CHECKOUT / path).is_file()):
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / path, copy / path)
        (copy / ".venv").symlink_to(CHECKOUT / ".venv")
        yield copy


def _python(copy, *arguments):
    return subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": str(copy / "src")},
        capture_output=True,
        text=True,
    )
