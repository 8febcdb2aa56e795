"""Workbooks, zip archives and Parquet with bytes changed."""

import io
import zipfile
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, strategies as st

from lakeweir.ingest.readers import UnreadableError
from tests.integration.limits.fuzzing import fuzz, mutated, spliced
from tests.integration.limits.inputs import deflated
from tests.unit.ingest.files import parquet, read, workbook
from tests.unit.ingest.formats.book_files import as_ods, as_xls, zipped

ROWS = [["id", "amount", "note"], ["a", 1.5, date(2026, 6, 9)], ["b", "=1+1", True], ["c", 2]]
BOOK = workbook(June=ROWS)
SHEET = "xl/worksheets/sheet1.xml"
with zipfile.ZipFile(io.BytesIO(BOOK)) as archive:
    XML = archive.read(SHEET).decode()
START, ROWS_XML = XML.split("<sheetData>")

COLUMNS = {
    "id": ["a", "b", "a"],
    "amount": [Decimal("1.50"), None, Decimal(2)],
    "note": [{"at": date(2026, 6, 9), "tags": ["x"]}, None, {"at": None, "tags": []}],
    "when": pa.array([1, 2, 3], pa.timestamp("ms", "UTC")),
    "share": [0.5, 1e30, None],
}


def records(content, name):
    try:
        return read(content, name)
    except UnreadableError:
        return None


@fuzz
@given(content=mutated(BOOK))
def test_a_damaged_workbook_is_refused_or_gives_the_same_records(content):
    assert records(content, "a.xlsx") in (None, read(BOOK, "a.xlsx"))


@pytest.mark.parametrize(
    "whole",
    [as_ods({"June": ROWS}), zipped({"a.csv": "id,amount\na,1\n", "b.csv": "id,amount\nb,2\n"})],
    ids=["ods", "zip"],
)
@fuzz
@given(data=st.data())
def test_a_damaged_archive_is_refused_or_gives_the_same_records(whole, data):
    assert records(data.draw(mutated(whole)), "a.zip") in (None, read(whole, "a.zip"))


@fuzz
@given(content=mutated(as_xls({"June": ROWS})))
def test_a_damaged_xls_which_has_no_checksum_is_read_or_refused(content):
    found = records(content, "a.xls")
    assert found is None or all(found.values())


@fuzz
@given(xml=mutated(ROWS_XML, spliced([*'0129ACZ"<>/ =-.e', "<row/>", "<c/>", "&#0;"], 2)))
def test_a_sheet_with_other_xml_is_read_or_refused(xml):
    found = records(deflated(BOOK, {SHEET: f"{START}<sheetData>{xml}"}), "a.xlsx")
    assert found is None or all(found.values())


@fuzz
@given(
    numbers=st.lists(st.integers(0, 9), min_size=1, max_size=4),
    letters=st.lists(st.sampled_from("ABC"), min_size=1, max_size=3),
    row=st.sampled_from(['<row r="{}">', "<row ht='9' r='{}'>"]),
)
@example(numbers=[2, 2], letters=["A"], row='<row r="{}">')
@example(numbers=[2], letters=["B", "A"], row='<row r="{}">')
def test_no_cell_is_lost_however_rows_and_cells_are_numbered(numbers, letters, row):
    header = ROWS_XML[: ROWS_XML.index('<row r="2"')]
    rows = "".join(
        row.format(n) + "".join(f'<c r="{c}{n}"><v>1</v></c>' for c in letters) + "</row>"
        for n in numbers
    )
    xml = f"{START}<sheetData>{header}{rows}</sheetData></worksheet>"
    found = records(deflated(BOOK, {SHEET: xml}), "a.xlsx")
    if [1, *numbers] == sorted({1, *numbers}) and letters == sorted(set(letters)):
        assert found is not None
    assert found is None or [*map(len, found.values())] == [len(letters)] * len(numbers)


@pytest.mark.parametrize("options", [{}, {"compression": "none", "store_schema": False}], ids=str)
@fuzz
@given(data=st.data())
def test_damaged_parquet_is_refused_or_gives_every_row_that_it_claims(options, data):
    content = data.draw(mutated(parquet(COLUMNS, **options)))
    found = records(content, "a.parquet")
    assert found is None or len(found) >= pq.read_metadata(io.BytesIO(content)).num_rows
