"""The laptop needs no cloud package, and what does need one says how to install it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.release import shelf, surface
from tests.lakehouse import Lakehouse, weir
from tests.unit.outputs.powerbi.cafe import written

CHECKOUT = Path(__file__).parents[3]
DECIDED = "--reason why --by controller"
# In the order in which they are run, each with its exit status.
ON_THE_LAPTOP = {
    "init ../fresh": 0,
    "check": 0,
    "source add fee --from more.csv --dry-run": 0,
    "deliver payment more.csv": 0,
    "generate --days 2 --rows 1000": 0,
    "compile": 0,
    "run": 1,
    "reconcile": 1,
    "status": 1,
    "verify": 0,
    "explain settled": 0,
    "sql select(1)": 0,
    "export": 0,
    "report": 0,
    "powerbi": 0,
    "catalog show": 0,
    "catalog apply": 0,
    "delivery list": 0,
    "delivery show first": 0,
    "quarantine list": 0,
    "break list": 0,
    "break suggest": 0,
    "break export breaks.xlsx": 0,
    "break import breaks.xlsx": 0,
    "close 2020-01 --with-open-items --reason why": 0,
    "changes 2020-01": 0,
    "period list": 0,
    "period acknowledge 2020-01 --reason why": 2,
    "sample --masked --out masked": 0,
    f"break match settled P-8 P-12 {DECIDED}": 0,
    f"break accept settled P-11 {DECIDED}": 0,
    f"break withdraw settled --all {DECIDED}": 0,
    f"delivery release second {DECIDED}": 2,
    f"quarantine resolve payment --all {DECIDED}": 0,
    f"delivery retire second {DECIDED}": 0,
    f"delivery purge second {DECIDED}": 0,
    f"erase payment --where id=P-1 {DECIDED}": 2,
    "decision list": 0,
    "decision show 03eaf4230e": 0,
    f"decision approve 03eaf4230e {DECIDED}": 2,
    f"decision undo a27daef337 {DECIDED}": 0,
    "backup ../copy": 0,
    "restore ../copy ../restored": 0,
    "guard status": 0,
    "guard simulate": 0,
    "package": 0,
    "upgrade": 0,
}
ONLY_IN_AZURE = (
    *("doctor", "deploy", "smoke", "teardown", "rebuild"),
    *("guard tick", "guard kill", "guard resume"),
)
NEED_NO_LAKE = ("init", "upgrade", "check", "compile", "source add", "guard simulate", "package")
IN_AZURE = [
    f"{typed} --env dev"
    for typed in (*ON_THE_LAPTOP, *ONLY_IN_AZURE, "pull")
    if not typed.startswith(NEED_NO_LAKE)
]


def without_azure(books, commands):
    path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(CHECKOUT))))
    done = subprocess.run(
        [sys.executable, "-m", "tests.e2e.release.without_azure"],
        input=json.dumps([*commands]),
        env=os.environ | {"PYTHONPATH": path, "WEIR_MASK_KEY": "k" * 32},
        cwd=books.root,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(commands, json.loads(done.stdout), strict=True))


@pytest.fixture
def books(tmp_path):
    books = Lakehouse(shelf.unpack(shelf.RELEASES[0], tmp_path / "books"))
    books.write("more.csv", "id,seq,day,amount,currency\nP-12,1,2026-06-02,-7.00,GBP\n")
    return books


def test_every_command_is_tried_but_the_demo_which_is_init_generate_run_and_report():
    tried = [f"weir {typed} " for typed in (*ON_THE_LAPTOP, *IN_AZURE)]
    left = [n for n in surface.commands() if not any(t.startswith(f"{n} ") for t in tried)]
    assert left == ["weir demo"]


def test_the_laptops_commands_all_work(books):
    said = without_azure(books, ON_THE_LAPTOP)
    assert {t: s for t, s in said.items() if s[0] != ON_THE_LAPTOP[t]} == {}
    for each in said["powerbi"][1]["projects"]:
        written(books, books.root / "powerbi", each["file"].removesuffix(".pbip"))


def test_each_command_on_an_environment_says_how_to_install_the_extra(books):
    for typed, (status, document) in without_azure(books, IN_AZURE).items():
        checks = {each["check"]: each["detail"] for each in document.get("checks", ())}
        message = checks["login"] if checks else document.get("error", "")
        assert 'pip install ".[azure]"' in message, typed
        assert 'uv tool install --force ".[azure]"' in message
        assert status == 2, typed


def test_so_does_one_that_finds_only_a_part_of_it(books, monkeypatch):
    monkeypatch.delitem(sys.modules, "lakeweir.adapters.azure.login", raising=False)
    monkeypatch.setitem(sys.modules, "azure.identity", None)
    said = weir("status", "--env", "dev", "--project", books.root)
    assert said.status == 2
    assert 'pip install ".[azure]"' in said.err
