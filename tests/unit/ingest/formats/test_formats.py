"""Which format a file is read as."""

import gzip

import pytest

from lakeweir.ingest.formats import formats
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import parquet, read, workbook

CONTENTS = {
    "CSV": b"id,amount\na,1.50\n",
    "tabs": b"id\tamount\na\t1.50\n",
    "brackets": b"[id],[amount]\na,1.50\n",
    "JSON": b' [{"id": "a", "amount": 1.50}]',
    "JSON Lines": b'\xef\xbb\xbf{"id": "a", "amount": 1.50}\n',
    "Parquet": parquet({"id": ["a"], "amount": ["1.50"]}),
    "xlsx": workbook(June=[["id", "amount"], ["a", "1.50"]]),
    "gzip": gzip.compress(b"id,amount\na,1.50\n"),
}


@pytest.mark.parametrize("name", ["a.csv", "a.xls", "a.xlsx", "a.json", "a.sta", "a.csv.gz", "a"])
@pytest.mark.parametrize("kind", CONTENTS)
def test_content_decides_where_the_ending_lies(kind, name):
    assert list(read(CONTENTS[kind], name).values()) == [{"id": "a", "amount": "1.50"}]


@pytest.mark.parametrize(
    ("content", "name", "what"),
    [
        (b"%PDF-1.7\n", "a.csv", "a PDF"),
        (b"<html><table><tr><td>id,amount", "a.csv", "a web page"),
        (b'<?xml version="1.0"?>\n<rows><row id="a,b"/></rows>', "a.csv", "XML"),
        (b"<rows>\n<row/></rows>", "a.txt", "XML"),
        (b"!Type:Bank\nD1/2'26\nT-1,200.00\n^\n", "a.txt", "a QIF file"),
        (b"SQLite format 3\x00", "a.csv", "a SQLite database"),
        (gzip.compress(b"%PDF-1.7\n"), "a.csv.gz", "a PDF"),
        (b"words", "a.docx", "a .docx file"),
    ],
)
def test_an_unknown_format_is_named_and_never_read_as_csv(content, name, what):
    with pytest.raises(UnreadableError, match=f"is {what}, which is not read; the formats are "):
        read(content, name)


def test_packing_has_a_limit():
    content = CONTENTS["CSV"]
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(UnreadableError, match="limit of 4 archives inside each other"):
        read(content, "a.gz")


def test_formats_share_no_ending():
    endings = [ending for each in formats().values() for ending in each.endings]
    assert len(endings) == len(set(endings))
