"""Cuts the power at every point of real commands. One more `weir run` must then put all right."""

import argparse
import shutil
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from lakeweir.adapters.local import durable, folder
from lakeweir.core.records import read_records
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.records import Ledger
from tests.e2e.crashes.disk import Recording, write_out
from tests.lakehouse import Lakehouse

_RULES = """
source: shop
entities:
  sale:
    key: id
    version: seq
    currency: {code: GBP}
    without_manifest: {settle_seconds: 0}
    columns: {id: text, seq: integer, day: date, note: text, amount: money}
"""
_HEADER = "id,seq,day,note,amount\n"
_RUN = ("run", "--as-of", "2026-07-01")
_WHY = ("--reason", "a trial", "--yes")
_DATABASE = ".weir/warehouse.duckdb"
_SUBSETS = 3


def first_load(books):
    books.drop("sale", "one", f"{_HEADER}a,1,2026-05-01,n/a,1.00\nb,1,2026-05-02,x,2.00\n")
    books.write("landing/sale/bare.csv", f"{_HEADER}c,1,2026-05-03,x,4.00\n")
    return _RUN


def delivery(books):
    file = books.write("two.csv", f"{_HEADER}d,1,2026-05-04,x,8.00\n")
    return "deliver", "sale", file, "--id", "two"


def correction(books):
    books.drop("sale", "three", f"{_HEADER}d,2,2026-05-04,x,16.00\n", supersedes="two")
    return _RUN


def retirement_from_landing(books):
    books.drop("sale", "short", f"{_HEADER}e,1,2026-05-05,x,32.00\n", rows=2)
    assert books.weir(*_RUN).status == 1
    return "delivery", "retire", "sale", "short", *_WHY


def decision(_):
    return "delivery", "retire", "sale", "three", *_WHY


def close(_):
    return "close", "2026-05", "--with-open-items", *_WHY


def rereading(books):
    books.edit("rules/rules.yml", "    key: id\n", "    key: id\n    file: {delimiter: ','}\n")
    return _RUN


STEPS = (first_load, delivery, correction, retirement_from_landing, decision, close, rereading)


@dataclass(frozen=True)
class Cut:
    at: int
    disk: tuple
    database: str
    """Deleted, or as it was before or after the command."""
    is_done: bool
    """The command had returned, so nobody would give it again."""


class Episode:
    """One command, recorded, with what it and the next run made of the project."""

    def __init__(self, step, books):
        self.name, self._command, self._root = step.__name__, step(books), books.root
        self._recording = Recording(books.root)
        self._databases = {"deleted": None, "before": _database(books)}
        with self._recording.listening():
            said = books.weir(*self._command)
        assert said.status == 0, said
        self._databases["after"] = _database(books)
        assert books.weir(*_RUN).status == 0
        self._outcome = _outcome(books)
        assert self._outcome["verify"] == 0

    def cuts(self, random):
        """Each distinct disk of the worst case, and of random subsets of what was not flushed."""
        end, disks = len(self._recording.events), {}
        policies = [_is_removal_from_landing, *[lambda _: random.random() < 0.5] * _SUBSETS]
        for at in range(end + 1):
            for survives in policies:
                disks.setdefault((self._recording.disk(at, survives), at == end), at)
        for (disk, is_done), at in disks.items():
            databases = ["deleted", *["before"] * bool(self._databases["before"])]
            for database in (*databases, *["after"] * is_done):
                yield Cut(at, disk, database, is_done)

    def losses(self, cut):
        """Restart on the disk that the cut left. Gives what differs from the undisturbed end."""
        shutil.rmtree(self._root)
        write_out(cut.disk, self._root)
        if database := self._databases[cut.database]:
            (self._root / ".weir").mkdir(exist_ok=True)
            (self._root / _DATABASE).write_bytes(database)
        books = Lakehouse(self._root)
        said = books.weir(*_RUN)
        if not cut.is_done and self._command != _RUN and self._differences(books, said):
            books.weir(*self._command)
            said = books.weir(*_RUN)
        return self._differences(books, said)

    def _differences(self, books, said):
        if said.status:
            return {"run": said.out + said.err}
        return {name: got for name, got in _outcome(books).items() if got != self._outcome[name]}


def _is_removal_from_landing(change):
    return change.to is None and change.path.startswith("landing/")


def _database(books):
    file = books.root / _DATABASE
    return file.read_bytes() if file.exists() else None


def _outcome(books):
    lake = folder.FolderStore(books.root / ".weir/lake")
    decisions = read_records(lake, "decisions", DeliveryDecision)
    return {
        "ledger": [(each.delivery, each.manifest.content) for each in Ledger(lake).accepted()],
        "silver": books.contents("silver"),
        "decisions": {(each.action, each.delivery) for each in decisions},
        "closes": [entry.path for entry in lake.list("closes")],
        "landing": [entry.path for entry in folder.FolderStore(books.root / "landing").list()],
        "verify": books.weir("verify").status,
    }


@contextmanager
def recorded(place, steps=STEPS, *, syncs_folders=True):
    """Gives an episode for each step."""
    with ExitStack() as patches:
        # A real disk keeps its inodes and their times. One that is built again cannot.
        patches.enter_context(
            patch.object(folder, "_etag", lambda file: f"{file.st_size}-{file.st_mtime_ns}")
        )
        for module in () if syncs_folders else (folder, durable):
            patches.enter_context(patch.object(module, "sync_folder", lambda _: None))
        books = Lakehouse(place / "books", _RULES)
        yield [Episode(step, books) for step in steps]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-folder-syncs", action="store_true", help="Show that it can fail.")
    given, failures = parser.parse_args(), 0
    with (
        TemporaryDirectory() as place,
        recorded(Path(place), syncs_folders=not given.no_folder_syncs) as episodes,
    ):
        for episode in episodes:
            cuts = list(episode.cuts(Random(given.seed)))
            for cut in cuts:
                if losses := episode.losses(cut):
                    failures += 1
                    print(f"{episode.name}, cut at {cut.at}, database {cut.database}: {losses}")
            disks = len({cut.disk for cut in cuts})
            print(f"{episode.name}: {len(cuts)} restarts on {disks} disks", flush=True)
    sys.exit(f"{failures} did not heal." if failures else print("Each healed, to the same rows."))


if __name__ == "__main__":
    main()
