"""xlsx, xls and ods give the same records, and so do the other files that banks name `.xls`."""

import io
import zipfile
from datetime import date, datetime, time

import pytest

from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks, read
from tests.unit.ingest.formats import book_files
from tests.unit.ingest.formats.book_files import Shown, Xml, as_ods, as_xls, as_xlsx, zipped

HEADER = ["ID", "Amount", "Note"]
IN_POUNDS = {"id": "text", "amount": {"type": "money", "currency": {"code": "GBP"}}}
every_kind = pytest.mark.parametrize("write", [as_xlsx, as_xls, as_ods])
excel = pytest.mark.parametrize("write", [as_xlsx, as_xls])


def holds(content, **options):
    return [hold.detail for chunk in chunks(content, **options) for hold in chunk.holds]


def only(content, **options):
    (record,) = read(content, **options).values()
    return record


@every_kind
def test_a_column_of_every_kind_of_cell_loses_nothing(write):
    spelled = [
        (17850, "17850"),
        (0, "0"),
        (-2.55, "-2.55"),
        (0.1 + 0.2, "0.3"),
        (1e-7, "0.0000001"),
        (98765432109.25, "98765432109.25"),
        (1, "1"),
        (True, "true"),
        (" 007 ", "007"),
        ("#N/A", "#N/A"),
        ("#DIV/0!", "#DIV/0!"),
        (date(2026, 6, 9), "2026-06-09"),
        (datetime.fromisoformat("2026-06-09 14:05:01"), "2026-06-09 14:05:01"),
        (time(14, 5), "14:05:00"),
        (None, None),
    ]
    rows = [[f"k{n}", n + 0.5, cell] for n, (cell, _) in enumerate(spelled)]
    found = read(write({"June": [HEADER, *rows]}))
    assert [record.get("note") for record in found.values()] == [text for _, text in spelled]


@every_kind
def test_a_table_away_from_the_corner_keeps_its_rows_and_loses_its_total(write):
    table = [["Payments"], HEADER, ["a", 1.5], [], ["b", 2.25], ["Total", 3.75]]
    book = write({"June": [[], *([None, None, *row] for row in table)]})
    assert read(book) == {
        ("June", 4): {"id": "a", "amount": "1.5"},
        ("June", 6): {"id": "b", "amount": "2.25"},
    }
    assert not holds(book)


@every_kind
def test_a_hidden_sheet_of_records_is_held(write):
    book = write({"June": [HEADER, ["a", 1]], "May": [HEADER, ["b", 2]]}, hidden=["May"])
    assert holds(book) == ["has a sheet, May, that looks like data and is hidden"]


@every_kind
def test_a_rounded_key_is_held(write):
    assert only(write({"June": [HEADER, [1234570000000000, 1]]}))["id"] == "1.23457E+15"


@every_kind
def test_a_workbook_that_was_cut_short_is_refused(write):
    book = write({"June": [book_files.HEADER, *book_files.payments(500)]})
    for share in (0.3, 0.6, 0.9):
        with pytest.raises(UnreadableError):
            read(book[: int(share * len(book))], "a.xls")


@excel
def test_days_may_count_from_1904(write):
    book = write({"June": [HEADER, ["a", 1, Shown(44720, "dd/mm/yyyy")]]}, is_1904=True)
    assert only(book)["note"] == "2026-06-09"


@excel
@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Shown(7, "00000"), "00007"),
        (Shown(7, "00-00-00"), "00-00-07"),
        (Shown(-53688, "yyyy-mm-dd"), "1753-01-01"),
        (Shown(1.5, "[h]:mm"), "1 day, 12:00:00"),
    ],
)
def test_a_format_says_what_a_number_is(write, cell, text):
    assert only(write({"June": [HEADER, ["a", Shown(7, "000"), cell]]})) == {
        "id": "a",
        "amount": "7",
        "note": text,
    }


@excel
@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (["0.00", "#,##0.00 [$€-407]"], ["row 3: amount is formatted as €, which is not its"]),
        (['0.00" Dr"', '0.00" Cr"'], ["row 2: only the format", "row 3: only the format"]),
        (['"£"0.00', "0.00"], []),
    ],
)
def test_an_amount_whose_format_says_more_than_its_value_is_held(write, codes, expected):
    rows = [[f"k{n}", Shown(n + 1.5, code)] for n, code in enumerate(codes)]
    found = holds(write({"June": [HEADER, *rows]}), columns=IN_POUNDS)
    assert all(each.startswith(start) for each, start in zip(found, expected, strict=True))


def cell(attributes, text=""):
    return Xml(f"<table:table-cell {attributes}>{text}</table:table-cell>")


NUMBER = 'office:value-type="float" office:value='
FORMULA = 'table:formula="of:=[.A1]/0"'


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (cell(f'{FORMULA} {NUMBER}"0"', "<text:p>Err:502</text:p>"), "Err:502"),
        (cell(f'{FORMULA} {NUMBER}"2.5"', "<text:p>3</text:p>"), "2.5"),
        (cell(FORMULA), "=[.A1]/0"),
        (cell(FORMULA, "<text:p/>"), None),
        (cell(f'{NUMBER}"12345678901234567"'), "12345678901234567"),
        (cell("", '<text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p>'), "a  b"),
        (cell("", "<office:annotation><text:p>Why?</text:p></office:annotation>"), None),
    ],
    ids=["error", "result", "no result", "empty result", "long", "spaces", "comment"],
)
def test_a_cell_of_an_ods_gives_its_value(written, text):
    assert only(as_ods({"June": [HEADER, ["a", 1, written]]})).get("note") == text


def repeated(times, cells):
    return Xml(f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>')


def test_the_repeated_rows_and_cells_of_an_ods_are_written_out():
    padding = cell('table:number-columns-repeated="16000"')
    twice = cell(f'{NUMBER}"7" table:number-columns-repeated="2"')
    rows = [HEADER, repeated(3, padding), repeated(2, twice + padding), repeated(10**7, padding)]
    assert read(as_ods({"June": rows})) == {
        ("June", row): {"id": "7", "amount": "7"} for row in (5, 6)
    }


@pytest.mark.parametrize(("rows", "columns"), [(10**9, 1), (1, 10**9), (10**6, 4000)])
def test_an_ods_that_repeats_a_value_without_end_is_refused(rows, columns):
    value = cell(f'{NUMBER}"7" table:number-columns-repeated="{columns}"')
    with pytest.raises(UnreadableError, match="more than the limit"):
        read(as_ods({"June": [HEADER, repeated(rows, value)]}))


def test_the_formats_of_an_ods_count_as_excels_do():
    styles = (
        '<number:number-style style:name="N1"><number:number number:min-integer-digits="5"/>'
        '</number:number-style><style:style style:name="padded" style:family="table-cell" '
        'style:data-style-name="N1"/>'
    )
    column = Xml('<table:table-column table:default-cell-style-name="padded"/>')
    euros = cell('office:value-type="currency" office:currency="EUR" office:value="2"')
    book = as_ods({"June": [column, HEADER, [7, euros]]}, styles=styles)
    assert only(book) == {"id": "00007", "amount": "2"}
    assert "formatted as EUR" in holds(book, columns=IN_POUNDS)[0]


BOOK = {"June": [HEADER, ["a", 1]]}
WORKBOOK_STREAM = "Workbook\0".encode("utf-16-le").ljust(34, b"\0")
WRITE_ACCESS, FILE_PASS = b"\x5c\x00\x70\x00", b"\x2f\x00\x70\x00"


@pytest.mark.parametrize(
    "content",
    [
        as_xls(BOOK).replace(WRITE_ACCESS, FILE_PASS),
        as_xls(BOOK).replace(WORKBOOK_STREAM, "EncryptedPackage\0".encode("utf-16-le")),
        as_ods(BOOK, manifest="<manifest><encryption-data/></manifest>"),
    ],
    ids=["xls", "xlsx", "ods"],
)
def test_a_workbook_with_a_password_is_named(content):
    with pytest.raises(UnreadableError, match="is protected by a password"):
        read(content)


def test_an_entity_in_a_workbook_is_not_resolved():
    content = zipfile.ZipFile(io.BytesIO(as_ods(BOOK))).read("content.xml")
    parts = {"mimetype": "", "content.xml": b'<!DOCTYPE a [<!ENTITY b "c">]>' + content}
    with pytest.raises(UnreadableError, match="DOCTYPE"):
        read(zipped(parts), "a.ods")


XML = """<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="000"/></Style></Styles>
<Worksheet ss:Name="June"><Table>
<Row><Cell><Data ss:Type="String">ID</Data></Cell><Cell><Data ss:Type="String">Note</Data></Cell>
 <Cell><Data ss:Type="String">Amount</Data></Cell></Row>
<Row ss:Index="3"><Cell ss:StyleID="p"><Data ss:Type="Number">7</Data></Cell>
 <Cell><Data ss:Type="DateTime">2026-06-09T00:00:00.000</Data></Cell>
 <Cell><Data ss:Type="Number">1.1000000000000001</Data></Cell></Row>
<Row><Cell ss:MergeAcross="1"><Data ss:Type="String">008</Data></Cell>
 <Cell><Data ss:Type="Error">#N/A</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">009</Data></Cell><Cell ss:Index="3" ss:Formula="=R1C1"/></Row>
</Table></Worksheet></Workbook>"""
PAGE = """<html><head><title>Bank</title><style>td {color: red}</style></head><body>
<h1>Account: 12</h1><table><tr><td><table>
<tr><th>ID<th>Note<th>Amount
<tr><td>a<td rowspan=2>Fish &amp;<br>chips</td><td><b>1,234</b>.50&nbsp;</td></tr>
<tr><td>b</td><td>2.00</td></tr>
<tr><td colspan="2">c</td><td>3.10</td></tr>
</table></td></tr></table></body></html>"""


def test_an_xml_workbook_is_read_by_value():
    assert read(XML, "a.xls") == {
        ("June", 3): {"id": "007", "note": "2026-06-09", "amount": "1.1"},
        ("June", 4): {"id": "008", "amount": "#N/A"},
        ("June", 5): {"id": "009", "amount": "=R1C1"},
    }


def test_a_web_page_named_xls_is_read_as_the_table_that_it_shows():
    assert list(read(PAGE, "a.xls", above_header={"account": r"Account: (\d+)"}).values()) == [
        {"id": "a", "note": "Fish & chips", "amount": "1,234.50", "account": "12"},
        {"id": "b", "amount": "2.00", "account": "12"},
        {"id": "c", "amount": "3.10", "account": "12"},
    ]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (XML[:-60], "is not an XML workbook that can be read"),
        (PAGE[: PAGE.index("<tr><td col")], "is a web page whose table does not end"),
        ("<html><body>Please log in.</body></html>", "is a web page without a table"),
    ],
    ids=["XML", "page", "login"],
)
def test_markup_that_is_no_whole_table_is_refused(content, why):
    with pytest.raises(UnreadableError, match=why):
        read(content, "a.xls")


@pytest.mark.parametrize("make", [book_files.xlsx, book_files.xls, book_files.ods])
def test_the_benchmarks_workbooks_have_the_same_records(make):
    last = [*read(make(3)).values()][-1]
    assert last == {
        "id": "P00000003",
        "date": "2026-01-04",
        "name": "Customer 3",
        "amount": "237.57",
    }
