"""`python -m tests.e2e.release.store` lives a short life in `project/`, and stores what is left.

Run it just before a release. It writes `stored/<version>/`, and the release's Terraform and
runbooks into the package's `project/releases/`. Neither changes afterwards.
"""

import getpass
import json
import logging
import re
import shutil
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import Mock, patch

from lakeweir.adapters.azure.second_line import NotesInLake
from lakeweir.adapters.local.variables import Variables
from lakeweir.cloud.generations import record_generation
from lakeweir.cloud.intake.events import record_poison
from lakeweir.cloud.intake.pulls import pull_what_is_due
from lakeweir.cloud.monitoring.alerts import send_alerts
from lakeweir.cloud.monitoring.unguarded import note_unguarded
from lakeweir.cloud.runs.launches import Order
from lakeweir.core.records import replace_record
from lakeweir.guard.enforcement import NOTES, FiringNote
from lakeweir.guard.estimate import PRICES, Prices
from lakeweir.guard.estimate.metered import save_metered
from lakeweir.guard.ports import Workspace
from lakeweir.ingest.ledger import clearing
from lakeweir.ingest.pull.puller import Puller
from lakeweir.project.scaffold.release import RELEASES, installed_release
from tests.e2e.release import club, shelf
from tests.e2e.release.hosting import Hosting
from tests.integration.pull.upstream import Reply, Upstream
from tests.lakehouse import Lakehouse

START = datetime(2026, 6, 9, 12, tzinfo=UTC)
PAYMENTS = "id,seq,day,amount,currency\n"
FIRST = PAYMENTS + (
    "P-1,1,2026-06-01,100.00,GBP\nP-2,1,2026-06-01,30.00,GBP\nP-3,1,2026-06-01,20.00,GBP\n"
    "P-4,1,2026-06-01,11.00,GBP\nP-5,1,2026-06-01,9.00,EUR\n"
    "P-6,1,2026-06-01,six,GBP\nP-7,1,someday,5.00,GBP\n"
)
SETTLEMENTS = (
    "Reference;Note;Day;Gross;Currency\r\nP-1;Café;03/06/2026;110,00;GBP\r\n"
    "T-1;;03/06/2026;50,00;GBP\r\nP-5;;03/06/2026;9,00;EUR\r\n"
).encode("cp1252")
REFUND = {"id": "R-1", "payment_id": "P-1", "changed_at": "2026-06-02T09:00:00Z", "amount": "2.50"}
METERED = {"sku": "SQL", "job_id": None, "warehouse_id": "1", "dbus": "4", "at_list_price": "2.80"}
_KEPT = re.compile(
    r"[^/]+\.yml|(rules|catalog|inbox|landing|export|\.weir/lake|elsewhere|dbt/(models|macros))/.*"
    r"|generators/\w+\.py|dbt/dbt_project\.yml|powerbi/\.weir-files\.json|\.weir-release\.json"
)


def main():
    logging.disable()
    with TemporaryDirectory() as folder, _refunds() as port:
        books = Lakehouse(Path(__file__).with_name("project")).copy_to(Path(folder, "books"))
        books.edit("rules/books.yml", "PORT", str(port))
        login = patch("getpass.getuser", lambda: "bookkeeper")
        with login, patch("lakeweir.app.session.local.datetime", _Then):
            _on_the_laptop(books)
            club.live(books)
            _back_up(books)
        _in_the_cloud(books)
        progress = books.value("select record from batch.progress")
        books.write("elsewhere/progress.json", progress.encode())
        books.write(".weir-release.json", installed_release().document())
        _shelve(books.root, shelf.STORED / version("lakeweir"))
    (RELEASES / f"{version('lakeweir')}.json").write_text(installed_release().document())


def _on_the_laptop(books):
    def weir(*arguments, status=0):
        said = books.weir(*arguments, "--debug")
        assert said.status == status, said.out + said.err

    def decide(*arguments):
        weir(*arguments, "--reason", "For the record.", "--by", "controller")

    def pay(delivery, rows, **fields):
        return books.drop("payment", delivery, PAYMENTS + rows, **fields)

    totals = [{"column": "amount", "currency": "EUR", "sum": "9.00"}]
    books.drop("payment", "first", FIRST, totals=totals, as_of="2026-06-01T18:00:00Z")
    books.drop("settlement", "june", {"june.csv": SETTLEMENTS}, rows=3)
    pay("second", "P-1,2,2026-06-01,110.00,GBP\nP-2,1,2026-06-01,30.00,GBP\n")
    pay("mistaken", "P-9,1,2026-06-02,999.00,GBP\n")
    pay("third", "P-8,1,2026-06-02,70.00,GBP\n")
    books.drop("payment", "short", FIRST, rows=8)
    pay("late", "P-10,1,2026-06-02,0.40,GBP\n").with_name("late.csv").unlink()
    books.write("inbox/lockers_2026-06-01.csv", "id\nL-1\nL-2\nL-3\nL-4\nL-5\n")
    weir("generate", "--days", 2, "--rows", 1000)
    weir("pull")
    weir("run", status=1)

    pay("third-again", "P-8,1,2026-06-02,7.00,GBP\n", supersedes="third")
    decide("delivery", "retire", "mistaken")
    decide("delivery", "retire", "short")
    decide("quarantine", "resolve", "payment", "--delivery", "first", "--row", 7)
    decide("break", "match", "settled", "P-2", "P-3", "T-1")
    decide("break", "accept", "settled", "P-4")
    weir("run", status=1)
    weir("catalog", "apply")
    weir("powerbi")


def _back_up(books):
    """Keep the inventory. It and the lake's note name the folder, which gets a made-up path."""
    folder = books.root.with_name("backup")
    said = books.weir("backup", folder, "--debug")
    assert said.status == 0, said.out + said.err
    shutil.copy(folder / "weir-backup.json", books.write("elsewhere/weir-backup.json", ""))
    for path in ("elsewhere/weir-backup.json", ".weir/lake/backups/destinations.json"):
        books.edit(path, str(folder), "/nowhere/backup")


def _in_the_cloud(books):
    hosting = Hosting(books.root, START + timedelta(hours=1))
    environment, lake, now = hosting.environment, hosting.lake, hosting.environment.clock
    record_generation(lake, hosting.cloud.generation, now())
    hosting.launcher.carry_out(Order(), lambda: None)
    for _ in range(20):
        hosting.wait(5)
        if not hosting.teardown.tick(by_order_of="operator").waits_for:
            break

    hosting = Hosting(books.root, now() + timedelta(hours=1))
    environment, now = hosting.environment, hosting.environment.clock
    record_generation(lake, hosting.cloud.generation.changed(workspace_url="rebuilt"), now())
    hosting.launcher.carry_out(Order(), lambda: None)
    with patch("lakeweir.app.session.local.datetime", _Then):
        _Then.start = now()
        said = books.weir("export", "--debug")
        assert said.status == 0, said.err
    prices = Prices().read_again(hosting.cloud.books, "uksouth", ("USD",), now())
    replace_record(lake, PRICES, prices)
    NotesInLake(lake, now).forget()
    # A Logic App writes these. This one is about the workspace that was torn down.
    replace_record(lake, f"{NOTES}/1-fired-budget.json", FiringNote(at=START, cause="budget"))
    for _ in range(3):
        hosting.wait(12 * 60)
        hosting.guard.tick()
    billing = Mock(quote=str, literal=repr, query=lambda _: [METERED])
    save_metered(billing, "simulated", lake, now())
    hosting.guard.kill("operator asked for it")

    books.drop("payment", "under-the-latch", PAYMENTS + "P-11,1,2026-06-02,3.00,EUR\n")
    with _keeping_a_clearing_note(books):
        hosting.handler.sweep()
    puller = Puller(
        hosting.project, environment.landing, lake, environment.leases, Variables(), now
    )
    pull_what_is_due(environment, puller, "invocation")
    hosting.handler.sweep()
    record_poison(lake, b"not an event", now())
    note_unguarded(environment, [Workspace("by-hand", "by-hand.invalid", is_deleting=False)])
    send_alerts(environment, hosting.post.routes)


def _shelve(root, release):
    shutil.rmtree(release, ignore_errors=True)
    private = re.compile(rf"{re.escape(str(root.parent))}|\b{re.escape(getpass.getuser())}\b")
    for file in filter(Path.is_file, root.rglob("*")):
        path, content = file.relative_to(root).as_posix(), file.read_bytes()
        if re.match("dbt/(models|macros)/weir/", path):
            content = content.splitlines(keepends=True)[0]  # All that an upgrade goes by.
        if _KEPT.fullmatch(path) and not path.startswith(".weir/lake/.git/"):
            assert not private.search(shelf.text_of(path, content)), f"{path} tells of this machine"
            shelf.put(release, path, content)


class _Then(datetime):
    start, _ticks = START, count()

    @classmethod
    def now(cls, zone):
        return cls.start + timedelta(seconds=next(cls._ticks))


@contextmanager
def _refunds():
    with Upstream() as server, patch.dict("os.environ", no_proxy="127.0.0.1"):
        server.replies.append(Reply(json.dumps({"data": [REFUND]}).encode()))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def _keeping_a_clearing_note(books):
    """Only a crash leaves one behind."""
    carry_out = clearing._carry_out

    def keep(*given):
        (note,) = (books.root / ".weir/lake" / clearing.CLEARING).glob("*.json")
        books.write("elsewhere/clearing.json", note.read_bytes())
        carry_out(*given)

    return patch.object(clearing, "_carry_out", keep)


if __name__ == "__main__":
    main()
