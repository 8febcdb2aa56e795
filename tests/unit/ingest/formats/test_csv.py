import csv
import gzip
import io
from unittest.mock import patch

import pytest
from hypothesis import given, strategies as st

from lakeweir.ingest.formats import csv as delimited
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks, read

HEADER = "id,amount,note\n"
PLAIN = HEADER + 'a,1.50,"Café, large"\nb,-2,\n'
RECORDS = [{"id": "a", "amount": "1.50", "note": "Café, large"}, {"id": "b", "amount": "-2"}]

AS_PEOPLE_SAVE_IT = {
    "byte-order mark": "\ufeff" + PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last line break": PLAIN.rstrip(),
    "semicolons": "id;amount;note\na;1.50;Café, large\nb;-2;\n",
    "tabs": "id\tamount\tnote\na\t1.50\tCafé, large\nb\t-2\t\n",
    "pipes": "id|amount|note\na|1.50|Café, large\nb|-2|\n",
    "Excel's hint": "sep=;\nid;amount;note\na;1.50;Café, large\nb;-2;\n",
    "header case": PLAIN.replace(HEADER, " ID ,AMOUNT,Note:\n"),
    "column order": 'note,amount,id\n"Café, large",1.50,a\n,-2,b\n',
    "all quoted": '"id","amount","note"\n"a","1.50","Café, large"\n"b","-2",""\n',
    "title": "Payments, June, all shops, final\n\n" + PLAIN,
    "title that names a column": "Amount,in GBP,\n,,\n" + PLAIN,
    "empty rows": "\n" + HEADER + '\n,,\na,1.50,"Café, large"\n  \n,\n"",""\nb,-2,\n,,,,\n\n',
    "empty columns": 'id,amount,note,,\na,1.50,"Café, large",,\nb,-2,,,\n',
    "empty columns in the header only": PLAIN.replace("note", "note,,"),
    "empty first column": ',id,amount,note\n,a,1.50,"Café, large"\n,b,-2,\n',
    "padded cells": HEADER + ' a ,\u00a01.50\t," Café, large "\nb , -2 ,  \n',
    "padded quotes": '"id", "amount", "note"\n "a",  "1.50" , "Café, large"\n"b", -2, ""\n',
}


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_a_file_gives_the_same_records_however_it_was_saved(text):
    assert list(read(text).values()) == RECORDS


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"12"" rule, steel"', '12" rule, steel'),
        ('"two\nlines"', "two\nlines"),
        ('"two\r\n\r\nparts"', "two\r\n\r\nparts"),
        ('"one, ""two"",\n ""three"""', 'one, "two",\n "three"'),
        ('"C:\\dir\\"', "C:\\dir\\"),
        ("C:\\dir\\", "C:\\dir\\"),
        ('12" rule', '12" rule'),
        ("padded\0", "padded\0"),
        *((text, text) for text in ("007", "NA", "null", "NO", "=1+1", "{{ 1 }}", "# no comment")),
    ],
)
def test_a_value_is_one_value_and_unchanged(written, value):
    assert read(f"{HEADER}a,1,{written}\nb,2,x\n") == {
        2: {"id": "a", "amount": "1", "note": value},
        3: {"id": "b", "amount": "2", "note": "x"},
    }


@pytest.mark.parametrize("row", ["b,1,234.50,x", "b,1,234.50,", "b,2", 'b,"x\ny"'])
def test_a_row_with_other_fields_than_the_header_keeps_its_raw_text(row):
    assert read(f"{HEADER}a,1,\n{row}\nc,3,\n") == {
        2: {"id": "a", "amount": "1"},
        3: row,
        4: {"id": "c", "amount": "3"},
    }


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    text = f'"A title\nof two lines"\n\n{HEADER}a,1,"two\nlines"\n\n,,\nbroken\nb,2,\n'
    assert list(read(text)) == [4, 7, 8]


def test_a_fuller_header_further_down_drops_no_record_above_it():
    found = read("id,amount\na,1\nid,amount,note\nb,2,x\n")
    assert found == {2: {"id": "a", "amount": "1"}, 4: {"id": "b", "amount": "2", "note": "x"}}


def test_repeated_and_blank_headers_each_keep_their_values():
    assert read("id,amount,Amount,,_source_row\na,1,2,3,4\n") == {
        2: {"id": "a", "amount": "1", "amount#2": "2", "#4": "3", "source_row": "4"}
    }


def test_a_header_alone_gives_its_columns_and_no_record():
    (chunk,) = chunks("id,amount")
    assert (chunk.columns, chunk.rows.num_rows) == (("id", "amount"), 0)


def test_a_file_of_one_column_skips_its_empty_rows():
    assert read("id\na\n\nb\n", columns={"id": "text"}) == {2: {"id": "a"}, 4: {"id": "b"}}


@pytest.mark.parametrize("block", [20, 2**20])
@pytest.mark.parametrize(
    "rows",
    [
        pytest.param('b,2,"12 inch\nc,3,x\n', id="to the end"),
        pytest.param('b,2,"cut', id="in the last row"),
        pytest.param('b,2,"12 inch\nc,3,x\nd,4,"quoted"\n', id="into a later quoted value"),
        pytest.param('b,2,"12 inch\nc,3,"14 inch\n', id="into a second stray quote"),
    ],
)
def test_a_quote_that_runs_on_is_refused_and_its_row_named(rows, block, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    with pytest.raises(UnreadableError, match=r'opens a quote \("\) in row 4 '):
        read(f'{HEADER}a,1,"two\nlines"\n\n{rows}')


def test_an_inch_mark_is_no_stray_quote_in_a_file_with_quoted_line_breaks():
    found = read(f'{HEADER}a,1,12" rule\nb,2,"two\nlines"\n')
    assert [record["note"] for record in found.values()] == ['12" rule', "two\nlines"]


@given(
    rows=st.lists(st.lists(st.text('ab ,;"\n\r\\é', max_size=6), min_size=2, max_size=4)),
    block=st.integers(15, 80),
    line_break=st.sampled_from(["\r\n", "\n", "\r"]),
)
def test_records_are_those_that_were_written_wherever_a_block_ends(rows, block, line_break):
    def line(row):
        csv.writer(text := io.StringIO()).writerow(row)
        return text.getvalue().removesuffix("\r\n")

    # Without one row that fits, the others might all end in a delimiter.
    rows = [["r", "", ""], *([f"r{number}", *row[1:]] for number, row in enumerate(rows))]
    names = ["id", "amount", "note"]
    with patch.object(delimited, "_BLOCK", block):
        found = read("".join(line(row) + line_break for row in [names, *rows]))
    assert found == {
        number: {name: text.strip() for name, text in zip(names, row, strict=True) if text.strip()}
        if len(row) == 3
        else line(row)
        for number, row in enumerate(rows, start=2)
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_another_encoding_is_read_once_it_is_declared(encoding):
    content = PLAIN.encode(encoding)
    assert list(read(content, encoding=encoding).values()) == RECORDS
    with pytest.raises(UnreadableError, match=r"is not utf-8 text; set file\.encoding"):
        read(content)


def test_a_declared_delimiter_is_the_only_one_tried():
    assert read("id\n1,5\n", columns={"id": "text"}, delimiter=";") == {2: {"id": "1,5"}}


def test_gzip_is_read_to_the_end_of_its_last_member():
    content = gzip.compress(PLAIN[:20].encode()) + gzip.compress(PLAIN[20:].encode())
    assert list(read(content, "A.CSV.GZ").values()) == RECORDS


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.csv", b"", "has no header"),
        ("a.csv", b"\n,,\n", "has no header"),
        ("a.csv.gz", gzip.compress(PLAIN.encode())[:-9], "is not a whole gzip file"),
        ("a.csv.gz", b"\x00\x01", "is not a whole gzip file"),
    ],
    ids=["empty", "blank", "cut gzip", "not gzip"],
)
def test_an_unreadable_file_says_why(name, content, why):
    with pytest.raises(UnreadableError, match=why):
        read(content, name)


@pytest.mark.parametrize("text", [PLAIN, "\ufeffid,amount\n"], ids=["a letter", "byte-order mark"])
def test_utf8_is_never_garbled_by_a_declared_encoding(text):
    with pytest.raises(UnreadableError, match=r"is UTF-8 text, which cp1252 would garble; set"):
        read(text, encoding="cp1252")
