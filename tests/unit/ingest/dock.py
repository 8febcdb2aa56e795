"""Intake by itself: a project's landing and lake, with no engine behind them."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pyarrow.parquet as pq

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.sweep import Intake
from lakeweir.ingest.verify.reread import refresh_readings
from lakeweir.pipeline.steps.intake import intake_warnings
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from tests.lakehouse import Lakehouse

RULES = """
source: shop
entities:
  payment:
    key: id
    currency: {code: GBP}
    file: {}
    columns: {id: text, amount: money, qty: integer}
  stock:
    kind: snapshot
    key: id
    columns: {id: text, qty: integer}
"""
GOOD = "id,amount\na,10.00\nb,312.40\n"
OTHER = "id,amount\nc,1.00\n"
ACCEPTED = ("accepted", None)


class Dock(Lakehouse):
    def __init__(self, root, rules=RULES, settings="name: test"):
        super().__init__(root, rules, settings)
        self.layout = Layout(self.root)
        self.landing = FolderStore(self.layout.landing)
        self.lake = FolderStore(self.layout.lake)
        self.ledger = Ledger(self.lake)
        self._seconds = count()

    def now(self):
        return datetime(2026, 6, 9, tzinfo=UTC) + timedelta(seconds=next(self._seconds))

    def sweep(self, **stores):
        intake = Intake(load_project(self.layout), self.landing, self.lake, self.now, "run")
        return replace(intake, **stores).sweep()

    def verdicts(self):
        """Sweeps, and gives the status and cause of each delivery that was looked at."""
        return {a.delivery: (a.status, a.cause) for a in self.sweep().attempts}

    def attempt(self):
        """Sweeps, where exactly one delivery is to be looked at."""
        (attempt,) = self.sweep().attempts
        return attempt

    def verdict(self):
        attempt = self.attempt()
        return attempt.status, attempt.cause

    def reread(self, lake=None):
        return refresh_readings(load_project(self.layout), lake or self.lake, "later", self.now())

    def warnings(self):
        batch = Batch(self.now(), tuple(self.ledger.accepted()), ())
        found = intake_warnings(load_project(self.layout), batch)
        return {warning.name: warning.detail for warning in found if warning.failing}

    def change_rules(self, old, new):
        self.edit("rules/rules.yml", old, new)

    def retire(self, *names):
        said = self.weir("delivery", "retire", *names, "--reason", "why not", "--by", "ada")
        assert said.status == 0, said.err

    def bronze(self, *columns):
        """These columns of every row in the Parquet that the ledger names."""
        return [
            tuple(row.get(column) for column in columns) if columns[1:] else row.get(columns[0])
            for accepted in self.ledger.accepted()
            for part in accepted.reading.parts
            for row in pq.read_table(self.layout.lake / part.path).to_pylist()
        ]

    def in_landing(self):
        return sorted(entry.path for entry in self.landing.list())

    def open_ids(self):
        return [delivery.attempt.delivery for delivery in self.ledger.open_deliveries()]


def amend(manifest, **fields):
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | fields))


def amend_file(manifest, **fields):
    first, *others = json.loads(manifest.read_text())["files"]
    amend(manifest, files=[first | fields, *others])
