from datetime import date, datetime, time

import pytest

from lakeweir.ingest import readers
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import read, with_xml, workbook

HEADER = ["ID", "Amount", "Note"]


def amount(book, **options):
    (record,) = read(book, "a.xlsx", **options).values()
    return record.get("amount")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (17850, "17850"),
        (2.55, "2.55"),
        (1e-7, "0.0000001"),
        (1e20, "100000000000000000000"),
        (883406386745030.2, "883406386745030.2"),
        (True, "true"),
        (" 007 ", "007"),
        ("#DIV/0!", "#DIV/0!"),
        (date(2026, 6, 9), "2026-06-09"),
        (datetime.fromisoformat("2026-06-09 14:05:01"), "2026-06-09 14:05:01"),
        (time(14, 5), "14:05:00"),
        (None, None),
    ],
)
def test_a_cell_becomes_text_that_loses_nothing(cell, text):
    assert amount(workbook(June=[HEADER, ["a", cell]])) == text


def test_a_number_is_spelled_with_the_declared_decimal_mark():
    assert amount(workbook(June=[HEADER, ["a", 1.234]]), decimal_mark=",") == "1,234"


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ('<c r="B3"><f>0.1+0.2</f><v>0.30000000000000004</v></c>', "0.3"),
        ('<c r="B3"><f t="array" ref="B3">0.1+0.2</f><v>0.3</v></c>', "0.3"),
        ('<c r="B3" t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ('<c r="B3" t="str"><f>""</f><v></v></c>', None),
        ('<c r="B3" t="inlineStr"><is><t>=1+1</t></is></c>', "=1+1"),
    ],
    ids=["number", "array", "error", "empty text", "text that looks like one"],
)
def test_a_formula_gives_the_result_that_was_saved_with_it(saved, text):
    book = workbook(June=[HEADER, [], ["a", "=1+1"]])
    assert amount(with_xml(book, '<c r="B3"><f>1+1</f><v/></c>', saved)) == text


def test_a_formula_that_was_never_calculated_is_not_taken_for_an_empty_cell():
    found = read(workbook(June=[HEADER, ["a", "=2*3"], ["b", 1], ["c", "=4*5"]]), "a.xlsx")
    assert [record["amount"] for record in found.values()] == ["=2*3", "1", "=4*5"]


def test_titles_and_empty_rows_are_no_records_and_rows_keep_their_numbers(monkeypatch):
    monkeypatch.setattr("lakeweir.ingest.readers.workbook.rows.ROWS_PER_CHUNK", 2)
    rows = [[], ["Payments"], HEADER, ["a", 1], [], [" ", None], ["b", 2], ["c", 3], []]
    assert list(read(workbook(June=rows), "a.xlsx")) == [("June", 4), ("June", 7), ("June", 8)]


def test_a_value_beyond_the_header_makes_its_row_malformed():
    book = workbook(June=[HEADER, ["a", 1, None, "stray"]])
    assert read(book, "a.xlsx") == {("June", 2): '["a", "1", "", "stray"]'}


def test_a_sheet_that_understates_its_size_is_read_whole():
    book = with_xml(workbook(June=[HEADER, ["a", 1], ["b", 2]]), 'ref="A1:C3"', 'ref="A1:A1"')
    assert [record["amount"] for record in read(book, "a.xlsx").values()] == ["1", "2"]


SHEETS = {
    "Read me": [["Amount"], ["is in pounds"]],
    "June": [HEADER, ["a", 1]],
    "Blank": [],
    "July": [["Amount", "ID"], [2, "b"]],
}


def test_every_sheet_with_the_header_is_read():
    assert read(workbook(**SHEETS), "a.xlsx") == {
        ("June", 2): {"id": "a", "amount": "1"},
        ("July", 2): {"id": "b", "amount": "2"},
    }


def test_a_declared_sheet_is_the_only_one_read():
    assert list(read(workbook(**SHEETS), "a.xlsx", sheet="july")) == [("July", 2)]


@pytest.mark.parametrize(
    ("content", "options", "why"),
    [
        (workbook(**SHEETS), {"sheet": "May"}, r"\(May\); its sheets are Read me, June, July"),
        (workbook(Blank=[]), {}, "has no header on any sheet"),
        (b"\x00\x01", {}, "is not an xlsx workbook"),
        (with_xml(workbook(June=[HEADER]), "</sheetData>", ""), {}, "is not an xlsx workbook"),
    ],
    ids=["no such sheet", "blank", "no zip", "damaged"],
)
def test_an_unreadable_workbook_says_why(content, options, why):
    with pytest.raises(UnreadableError, match=why):
        read(content, "a.xlsx", **options)


@pytest.mark.parametrize(
    ("cell", "key"),
    [
        (1234570000000000, "1.23457E+15"),
        (1.23456789012346e19, "1.23456789012346E+19"),
        (123457000000000, "123457000000000"),
        (1234567890123456, "1234567890123456"),
        ("1234570000000000", "1234570000000000"),
    ],
)
def test_a_key_whose_last_digits_excel_may_have_lost_is_spelled_as_excel_shows_it(cell, key):
    (record,) = read(workbook(June=[HEADER, [cell, cell]]), "a.xlsx").values()
    assert (record["id"], record["amount"].isdigit()) == (key, True)


@pytest.mark.parametrize(
    ("saved", "text"),
    [
        ('<c r="B2"><v>12345678901234567</v></c>', "12345678901234567"),
        ('<c r="B2" t="e"><v>#SPILL!</v></c>', "#SPILL!"),
        ("<c t='e' r='B2'><v>#N/A</v></c>", "#N/A"),
        ("<c><f>A1&amp;B1</f></c>", "=A1&B1"),
        ('<c r="B2"><f t="shared" si="0"/></c>', "="),
        ('<c r="B2" t="str"><f>A1</f></c>', "=A1"),
        ('<x:c xmlns:x="x" r="B2"><x:f>1+1</x:f></x:c>', "=1+1"),
        ('<c r="B2" t="inlineStr"><is><t>a_x000D_b</t></is></c>', "a_x000D_b"),
    ],
    ids=["long", "new error", "other quotes", "no place", "shared", "text", "namespace", "escape"],
)
def test_a_cell_is_read_however_its_writer_spells_it(saved, text):
    book = workbook(June=[HEADER, ["a", "=1+1"]])
    assert amount(with_xml(book, '<c r="B2"><f>1+1</f><v/></c>', saved)) == text


def test_formulas_are_found_wherever_the_blocks_of_xml_end(monkeypatch):
    monkeypatch.setattr(readers.zipped, "_BLOCK", 7)
    rows = [[f"k{n}", f"={n}+1" if n % 3 else n + 0.5] for n in range(20)]
    found = read(workbook(June=[HEADER, *rows]), "a.xlsx")
    assert [record["amount"] for record in found.values()] == [str(cell) for _, cell in rows]


def test_a_stray_cell_in_the_far_corner_is_named_and_its_sheet_can_be_left_out():
    book = workbook(Notes=[["x"]], June=[HEADER, ["a", 1]])
    stray = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    book = with_xml(book, "</sheetData>", stray)
    with pytest.raises(UnreadableError, match="Notes reaches to row 1,048,576 and column 16,384"):
        read(book, "a.xlsx")
    assert amount(book, leave_out="Notes") == "1"


def test_a_formatted_empty_cell_in_the_far_corner_does_no_harm():
    empty = '<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    assert amount(with_xml(workbook(June=[HEADER, ["a", 1]]), "</sheetData>", empty)) == "1"


def test_a_panic_in_the_library_is_an_unreadable_file(monkeypatch):
    def panic(*_):
        raise type("PanicException", (BaseException,), {})("index out of bounds")

    monkeypatch.setattr("python_calamine.CalamineWorkbook.from_filelike", panic)
    with pytest.raises(UnreadableError, match="index out of bounds"):
        read(workbook(June=[HEADER]), "a.xlsx")
