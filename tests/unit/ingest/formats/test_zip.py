"""A zip archive is read member by member."""

import gzip
import hashlib
import zipfile

import pytest

from lakeweir.core import limits
from lakeweir.ingest.readers import UnreadableError
from tests.lakehouse import Lakehouse
from tests.unit.ingest.dock import ACCEPTED, GOOD, OTHER
from tests.unit.ingest.files import chunks, parquet, read
from tests.unit.ingest.formats.book_files import as_ods, as_xlsx, zipped

HEADER = ["id", "amount"]
SHA256 = hashlib.sha256(GOOD.encode()).hexdigest()
PDF = b"%PDF-1.7\n"


def sources(members, **options):
    return sorted({source for source, _ in read(zipped(members), "a.zip", **options)})


def held(dock):
    attempt = dock.attempt()
    assert attempt.status == "held", attempt.detail
    return attempt.cause, attempt.detail


def test_each_member_is_a_source_whatever_its_format(dock):
    members = {
        "2026/": "",
        "2026/jan.csv": "id,amount\na,1\n",
        "feb.xlsx": as_xlsx({"Sales": [HEADER, ["b", 2]]}),
        "mar.ods": as_ods({"Sales": [HEADER, ["c", 3]]}),
        "apr.txt": '{"id": "d", "amount": 4}',
        "may.csv.gz": gzip.compress(b"id;amount\ne;5\n"),
        "rest.zip": zipped({"june": parquet({"id": ["f"], "amount": [6]})}),
    }
    dock.drop("payment", "1", {"a.zip": zipped(members)}, rows=6)
    assert dock.verdict() == ACCEPTED
    assert sorted(dock.bronze("amount", "_source_file")) == [
        ("1", "a.zip#2026/jan.csv"),
        ("2", "a.zip#feb.xlsx#Sales"),
        ("3", "a.zip#mar.ods#Sales"),
        ("4", "a.zip#apr.txt"),
        ("5", "a.zip#may.csv.gz"),
        ("6", "a.zip#rest.zip#june"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("__MACOSX/._jan.csv", b"\0\5\26\7"),
        ("export/.DS_Store", b"\0\0\0\1"),
        ("jan.csv.sha256", f"{SHA256}  jan.csv\n"),
        ("SHA256SUMS", "9f2c  jan.csv\n"),
        ("README.txt", "Your export, 2026.\n\nColumns: id,amount\nAmounts look like 12.50.\n"),
        ("Hinweis.txt", "Erstellt am 09.06.2026, 14:05.\nFragen? 0800 123, täglich.\n"),
        ("copies/JAN.pdf", PDF),
    ],
)
def test_a_companion_that_adds_no_records_is_passed_over(name, content):
    (chunk,) = chunks(zipped({name: content, "jan.csv": GOOD}), "a.zip")
    assert (chunk.sheet, chunk.holds) == ("jan.csv", ())


@pytest.mark.parametrize("name", ["x/jan.csv.sha256", "x/SHA256SUMS"])
def test_a_member_that_differs_from_its_checksum_is_refused(name):
    members = {name: f"{SHA256}  jan.csv\n", "x/jan.csv": OTHER, "y/jan.csv": OTHER}
    with pytest.raises(UnreadableError, match=f"jan.csv has SHA-256 .* says {SHA256}"):
        sources(members)
    assert sources(members, leave_out=name) == ["x/jan.csv", "y/jan.csv"]
    assert sources(members | {"x/jan.csv": GOOD}) == ["x/jan.csv", "y/jan.csv"]


@pytest.mark.parametrize("name", ["feb.txt", "feb", "readme.txt", "./feb.csv"])
@pytest.mark.parametrize("content", ["id\tamount\nc\t1\n", "id, amount\nc, 1\nd, 2\n"])
def test_records_are_read_whatever_their_member_is_called(name, content):
    assert name in sources({name: content, "jan.csv": GOOD})


def test_a_document_that_is_no_copy_holds_the_delivery_until_it_is_left_out(dock):
    dock.drop("payment", "1", {"a.zip": zipped({"jan.csv": GOOD, "feb.pdf": PDF})}, rows=2)
    cause, detail = held(dock)
    assert (cause, "comes with feb.pdf" in detail) == ("UNREAD_ROWS", True)
    dock.change_rules("file: {}", 'file: {leave_out: ["*.pdf"]}')
    assert dock.verdict() == ACCEPTED


@pytest.mark.parametrize("pattern", ["Balances_*.CSV", "extra/*", "balances_[1].csv"])
def test_members_are_left_out_by_name_or_pattern(pattern):
    members = {"jan.csv": GOOD, "extra/balances_[1].csv": "day,balance\n1,2\n"}
    assert sources(members, leave_out=pattern) == ["jan.csv"]


def test_a_member_with_other_columns_is_named(dock):
    members = {"jan.csv": GOOD, "rates.csv": "day,rate\n1,2\n"}
    dock.drop("payment", "1", {"a.zip": zipped(members)}, rows=3)
    cause, detail = held(dock)
    assert (cause, "a.zip#rates.csv has no column" in detail) == ("SCHEMA_DRIFT", True)


def with_total(total, *amounts):
    sheets = {f"Week {n}": [HEADER, [f"k{each}", each]] for n, each in enumerate(amounts)}
    return as_xlsx(sheets | {"Summary": [["Total", total]]})


@pytest.mark.parametrize(("total", "cause"), [(30, None), (31, "FILE_TOTAL_MISMATCH")])
def test_a_workbooks_grand_total_is_of_its_own_sheets(total, cause, dock):
    members = {"jan.xlsx": with_total(3, 1, 2), "feb.xlsx": with_total(total, 10, 20)}
    dock.drop("payment", "1", {"a.zip": zipped(members)}, rows=4)
    assert dock.attempt().cause == cause


@pytest.mark.parametrize(("pages", "cause"), [(2, None), (3, "CUT_SHORT")])
def test_the_pages_of_one_export_go_together(pages, cause, dock):
    members = {"1.csv": f"{GOOD}Page 1 of {pages}\n", "2.csv": f"{OTHER}Page 2 of {pages}\n"}
    dock.drop("payment", "1", {"a.zip": zipped(members)}, rows=3)
    assert dock.attempt().cause == cause


WHOLE = zipped({"jan.csv": GOOD, "feb.csv": OTHER}, zipfile.ZIP_STORED)
IN_THE_INDEX = b"PK\1\2\x14\3\x14\0"


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (WHOLE[:-30], "is a damaged zip archive"),
        (WHOLE.replace(b"312.40", b"912.40"), r"Bad CRC-32 for file 'jan.csv'"),
        (WHOLE.replace(IN_THE_INDEX + b"\0", IN_THE_INDEX + b"\1"), "is protected by a password"),
        (b".eb.csv".join(WHOLE.rsplit(b"feb.csv", 1)), "is not a whole zip archive"),
        (WHOLE[:-12] + b"\3" + WHOLE[-11:], "its index lacks a member"),
        (WHOLE.replace(b"feb.csv", b"jan.csv"), "has two members named jan.csv"),
        (zipped({"jan.csv": GOOD}, zipfile.ZIP_BZIP2), "jan.csv, that is packed in another way"),
        (zipped({"jan.csv": GOOD, "feb.qif": "!Type:Bank\n"}), "feb.qif, that is a QIF file"),
        (zipped({"jan.csv": GOOD, "feb.csv": PDF}), "feb.csv, that is a PDF"),
        (zipped({"jan.pdf": PDF}), "has no member with records; it holds jan.pdf"),
        (zipped({}), "has no member with records; it holds nothing"),
        (zipped({"[Content_Types].xml": "", "xl/workbook.bin": ""}), "is an xlsb workbook"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "is an office document"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_archive_that_cannot_be_read_whole_says_why(content, why):
    with pytest.raises(UnreadableError, match=why):
        read(content, "a.zip")


@pytest.mark.parametrize(
    ("members", "limit"),
    [
        (lambda: {f"{n}.csv": "" for n in range(limits.MEMBERS.most + 1)}, limits.MEMBERS),
        (lambda: {f"{n}.csv": b"\n" * 26_000_000 for n in range(4)}, limits.UNPACKED),
        (
            lambda: {"4": zipped({"3": zipped({"2": zipped({"1": zipped({"a": GOOD})})})})},
            limits.PACKINGS,
        ),
    ],
    ids=["members", "ratio", "nesting"],
)
def test_an_archive_past_a_limit_is_refused_with_the_limit_named(members, limit):
    with pytest.raises(UnreadableError, match=str(limit)):
        read(zipped(members()), "a.zip")


def test_the_same_lines_twice_in_one_archive_are_held(tmp_path):
    columns = "currency: {code: GBP}, columns: {id: text, amount: money}"
    entity = f"{{kind: lines, files_overlap: false, {columns}}}"
    lakehouse = Lakehouse(tmp_path, f"source: shop\nentities:\n  pay: {entity}\n")
    lakehouse.drop("pay", "1", {"a.zip": zipped({"jan.csv": GOOD, "jan (1).csv": GOOD})}, rows=4)
    assert [problem["cause"] for problem in lakehouse.run(status=1)["problems"]] == [
        "REPEATED_ROWS"
    ]
