"""Rows with fewer fields than the header, and text that wraps onto a row of its own."""

import pytest

from lakeweir.ingest.formats import csv as delimited
from tests.unit.ingest.tables import LINES, Read

IN_AND_OUT = "columns: {date: date, text: text, out: money, in: money}"
HEADER = "date,text,amount,note,tag\n"
SHORT = "2026-06-01,a,1.50\n2026-06-02,b,2.25\n"


def malformed(read):
    return [row["_source_row"] for row in read.rows if row["_malformed"]]


@pytest.mark.parametrize("block", [40, 2**20])
def test_a_longer_row_far_below_short_ones_keeps_its_values(block, monkeypatch):
    text = HEADER + SHORT * 60 + "2026-06-03,c,4.00,late\n2026-06-04,d,1,234.50\n2026-06-05,e\n"
    monkeypatch.setattr(delimited, "_BLOCK", block + 200)
    read = Read(LINES, text)
    assert [(row["_source_row"], row["note"]) for row in read.rows if row["note"]] == [
        (122, "late")
    ]
    assert (len(read.rows), malformed(read)) == (123, [123, 124])


def test_rows_may_end_at_their_last_value():
    text = "date,text,out,in\n" + SHORT + "2026-06-03,c,,9.00\n"
    read = Read(IN_AND_OUT, text)
    assert ([row["in"] for row in read.rows], malformed(read)) == ([None, None, "9.00"], [])


@pytest.mark.parametrize(
    ("rules", "text", "rows"),
    [
        (IN_AND_OUT, "date,text,out,in\n" + SHORT, [2, 3]),
        (IN_AND_OUT, "date,text,out,in\n" + SHORT + "2026-06-03,c,9.00,\n" * 3, [2, 3]),
        (LINES, "date,text,amount\n2026-06-01,1.50\n2026-06-02,2.25\n2026-06-03,c,9.00\n", [2, 3]),
        (LINES, "date,text,amount,note\n" + SHORT + "2026-06-03,c,9,50\n" * 3, [2, 3]),
    ],
    ids=["money is missing", "others end empty", "a field in the middle", "a split number"],
)
def test_a_short_row_that_may_have_lost_a_field_is_malformed(rules, text, rows):
    assert malformed(Read(rules, text)) == rows


@pytest.mark.parametrize("rows", ["2026-06-01,a,1", SHORT + "2026-06-03,c,12"])
def test_short_rows_do_not_hide_a_cut(rows):
    assert Read(LINES, HEADER + rows).outcome == "CUT_SHORT"


def test_a_second_header_above_short_rows_starts_a_section():
    read = Read(LINES, (HEADER + SHORT) * 2)
    assert (read.outcome, malformed(read)) == ((4, 7.5), [])


@pytest.mark.parametrize("wrapped", [",Ref 7 at 2.50,", ",Ref 7 at 2.50"])
def test_any_number_of_descriptions_may_wrap(wrapped):
    rows = "".join(f"2026-06-01,Shop {n},{n}.50\n{wrapped}\n" for n in range(1500))
    assert Read(LINES, "date,text,amount\n" + rows).outcome == (1500, 1125000.0)


def test_an_amount_that_has_slipped_into_the_text_stays_a_record():
    text = "date,text,amount\n2026-06-01,a,1.50\n,12.40,\n2026-06-02,b,2.25\n"
    assert Read(LINES, text).outcome == (3, 3.75)
