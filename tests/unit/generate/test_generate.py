"""The toolkit's side of generating, with a generator that knows nothing of Lumen Ridge."""

import json

import pytest

from lakeweir.cli.session import Session
from lakeweir.generate.answers import read_restated
from lakeweir.generate.restatement import deliver_after_close
from tests.unit.ingest.dock import Dock

SETTINGS = "name: t\ngenerate: {start: 2026-06-01, shares: {tiny: 1, other: 3}}"
GENERATOR = """
from decimal import Decimal

import pyarrow as pa

from .shared import PRICE


def generate(request, sender):
    for day, mishap in zip(request.dates, [None, "resent", "cut", "corrupted"]):
        ids = [f"{request.seed}-{day}-{n}" for n in range(request.rows // request.days)]
        rows = pa.table({"id": ids, "amount": [Decimal(PRICE)] * len(ids)})
        sender.deliver("payment", str(day), rows, request.as_of, mishap if request.plant else None)
"""


def project(root):
    dock = Dock(root, settings=SETTINGS)
    dock.write("generators/tiny.py", GENERATOR)
    dock.write("generators/other.py", "def generate(request, sender): pass")
    dock.write("generators/shared.py", "PRICE = '1.25'")
    return dock


def generate(dock, *options):
    return dock.weir("generate", "--rows", "4000", "--days", "4", "--json", *options)


def files(dock):
    return {path: (dock.layout.landing / path).read_bytes() for path in dock.in_landing()}


def test_rows_are_shared_out_and_delivered_with_totals_and_a_fingerprint(tmp_path):
    dock = project(tmp_path)
    made = generate(dock).json
    manifest = json.loads(files(dock)["payment/2026-06-01/delivery.manifest.json"])
    assert (made["rows"], made["as_of"]) == ({"payment": 1000}, "2026-06-05T12:00:00+00:00")
    assert manifest["totals"] == [{"column": "amount", "sum": "312.50"}]
    assert manifest["fingerprint"] == made["fingerprints"]["tiny"]


def test_after_each_mishap_the_delivery_lands_once_and_nothing_stays_open(tmp_path):
    dock = project(tmp_path)
    generate(dock)
    causes = [attempt.cause for attempt in dock.sweep().attempts if attempt.cause]
    assert causes == ["RESEND", "SHORT_READ", "HASH_MISMATCH"]
    assert (len(dock.bronze("id")), dock.in_landing()) == (1000, [])


LATE = """
    if request.plant:
        sender.deliver_after_close("payment", "late", rows.slice(0, 1), request.as_of)
        figure = "silver.payment", "amount", "GBP"
        sender.expect_restated("late", "2026-06", figure, "LATE_ROWS", Decimal(PRICE))
"""


def test_a_delivery_for_after_the_close_stays_out_of_landing_until_it_is_let_in(tmp_path):
    dock = project(tmp_path)
    dock.write("generators/tiny.py", GENERATOR + LATE)
    generate(dock)
    assert [str(each.amount) for each in read_restated(dock.layout.answer_key)] == ["1.25"]
    assert "late" not in {attempt.delivery for attempt in dock.sweep().attempts}
    deliver_after_close(dock.layout, Session(dock.layout.root).landing)
    assert [(a.delivery, a.status) for a in dock.sweep().attempts] == [("late", "accepted")]


def test_generating_again_forgets_the_earlier_restatement(tmp_path):
    dock = project(tmp_path)
    dock.write("generators/tiny.py", GENERATOR + LATE)
    generate(dock), generate(dock, "--clean")
    assert (read_restated(dock.layout.answer_key), dock.layout.after_close.exists()) == ([], False)


def test_one_seed_gives_the_same_bytes_anywhere(tmp_path):
    first, second = project(tmp_path / "a"), project(tmp_path / "b")
    generate(first), generate(second)
    assert files(first) == files(second)


@pytest.mark.parametrize("change", ["--seed=2", "--days=3", "--rows=5000", "--clean", "code"])
def test_a_lake_never_mixes_two_fingerprints_of_one_generator(tmp_path, change):
    dock = project(tmp_path)
    generate(dock)
    dock.sweep()
    assert generate(dock).status == 0
    if change == "code":
        dock.edit("generators/shared.py", "1.25", "1.50")
    said = generate(dock, *([] if change == "code" else [change]))
    assert (said.status, "Generate into a new project" in said.err) == (2, True)


def test_a_generator_that_is_not_there_is_named(tmp_path):
    dock = project(tmp_path)
    (dock.root / "generators/other.py").unlink()
    assert "generators/ has no other" in generate(dock).err
