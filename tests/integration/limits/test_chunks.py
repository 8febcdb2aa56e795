"""However wide or long its rows are, a file is held in memory a little at a time."""

import json
import zipfile

import pytest

from lakeweir.core.limits import JSON_DEPTH, JSON_VALUES
from lakeweir.ingest.ledger.control_totals import Count
from lakeweir.ingest.ledger.records import SourceFile
from lakeweir.ingest.manifest import ManifestFile
from lakeweir.ingest.readers import UnreadableError, chunk
from tests.integration.limits import inputs as make
from tests.unit.ingest.files import chunks, read, workbook

LONG = "x" * 1000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("long.jsonl", "\n".join([json.dumps({"id": LONG})] * 40)),
        ("sparse.jsonl", "{}\n" * 39 + make.wide_json(1000)),
        ("long.xlsx", workbook(June=[["id"], *[[LONG]] * 40])),
        ("wide.xlsx", workbook(June=[make.names(1000), *[["a"]] * 40])),
    ],
    ids=["long lines", "many keys", "long cells", "wide sheet"],
)
def test_a_chunk_is_bounded_by_its_size_as_well_as_its_rows(name, content, monkeypatch):
    monkeypatch.setattr(chunk, "SIZE_OF_CHUNK", 10_000)
    sizes = [each.rows.num_rows for each in chunks(content, name)]
    assert (max(sizes), sum(sizes)) == (10, 40)


@pytest.mark.parametrize(
    ("line", "limit"),
    [(make.deep(JSON_DEPTH.most + 1), JSON_DEPTH), (make.full(JSON_VALUES.most + 1), JSON_VALUES)],
    ids=["depth", "values"],
)
def test_one_json_line_past_a_limit_is_malformed_and_the_limit_named(line, limit, dock):
    dock.drop("payment", "1", {"a.jsonl": f"{make.deep(JSON_DEPTH.most)}\n{line}"}, rows=2)
    dock.sweep()
    assert dock.bronze("id", "_malformed") == [("a", None), (None, line)]
    assert f"line 2 is malformed, since it has {limit}" in dock.warnings()["doubtful_rows"]


def test_a_workbook_in_a_packing_that_cannot_be_bounded_is_refused():
    with pytest.raises(UnreadableError, match="packed in another way than deflate"):
        read(make.deflated(make.SHEET, method=zipfile.ZIP_BZIP2), "a.xlsx")


def test_each_file_counts_its_own_sheets_whatever_their_names_hold():
    rows = {"a#1.xlsx#May": 1, "a#1.xlsx#No. #2": 2, "a": 4}
    sources = [SourceFile(name=name, rows=count, columns=()) for name, count in rows.items()]
    claims = [ManifestFile(path=p, bytes=0, sha256="0" * 64, rows=0) for p in ("a#1.xlsx", "a")]
    assert [count.records for count in Count.each(claims, sources)] == [3, 4]
