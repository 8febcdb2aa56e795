"""Files of made-up values, and the holds that intake finds in them."""

import hashlib
import io
import json
from datetime import UTC, datetime

import yaml

from lakeweir.ingest.holds.history import unlike_the_others
from lakeweir.ingest.ledger.records import Accepted, Attempt
from lakeweir.ingest.manifest import Manifest
from lakeweir.ingest.verify.drift import drift
from lakeweir.ingest.verify.scan import Scan
from lakeweir.project.rules.entities import Entity


def entity(columns, more=""):
    rules = {"key": "id", "currency": {"code": "GBP"}} | yaml.safe_load(f"{{{more}}}")
    return Entity.model_validate(rules | {"columns": yaml.safe_load(f"{{{columns}}}")})


def table(header, *rows):
    """CSV with semicolons, whose rows are given ids."""
    return "".join([f"id;{header}\n", *(f"k{at};{row}\n" for at, row in enumerate(rows))])


def json_lines(*records):
    lines = (json.dumps({"id": f"k{at}"} | record) for at, record in enumerate(records))
    return {"a.jsonl": "\n".join(lines) + "\n"}


def accepted(rules, files, delivery="1"):
    files = files if isinstance(files, dict) else {"a.csv": files}
    files = {name: c if isinstance(c, bytes) else c.encode() for name, c in files.items()}
    listed = [
        {"path": name, "bytes": len(c), "sha256": hashlib.sha256(c).hexdigest(), "rows": 0}
        for name, c in files.items()
    ]
    manifest = Manifest(manifest_version=1, entity="e", delivery=delivery, files=listed)
    scan = Scan(rules, manifest, None)
    for file in manifest.files:
        scan.read(file, io.BytesIO(files[file.path]))
    attempt = Attempt(
        entity="e",
        delivery=delivery,
        status="accepted",
        detail="",
        manifest_path="",
        recorded_at=datetime(2026, 6, 9, tzinfo=UTC),
        run_id="run",
    )
    reading = scan.finish()
    assert reading.rows
    made = Accepted(manifest=manifest, as_of=None, archive=(), reading=reading, attempt=attempt)
    return Accepted.model_validate_json(made.model_dump_json())


def holds(rules, files):
    reading = accepted(rules, files).reading
    return [*drift(rules, reading.sources), *reading.holds]


def causes(rules, files):
    return [hold.cause for hold in holds(rules, files)]


def unlike(rules, *deliveries):
    """The cause for each delivery that is held, by its place from 1. Their order changes none."""
    ledger = [accepted(rules, files, str(at)) for at, files in enumerate(deliveries, start=1)]
    found = list(unlike_the_others(rules, ledger))
    assert list(unlike_the_others(rules, ledger[::-1])) == found
    return {int(delivery): hold.cause for delivery, hold in found}
