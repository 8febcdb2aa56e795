"""`nulls`, `skip_rows`, `header` and `above_header`, in each form that a table may be saved in."""

import csv
import io

import pytest
from pydantic import ValidationError

from lakeweir.core import limits
from lakeweir.ingest.readers import UnreadableError
from lakeweir.project.rules.file_options import FileOptions
from tests.unit.ingest.files import chunks, read, workbook

HEADER = ["id", "amount", "note"]
A, B = ["a", "1.50", "Café"], ["b", "-2", ""]
RECORDS = [{"id": "a", "amount": "1.50", "note": "Café"}, {"id": "b", "amount": "-2"}]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue(), "a.csv"


FORMS = {
    "commas": as_csv,
    "quoted semicolons": lambda rows: as_csv(rows, delimiter=";", quoting=csv.QUOTE_ALL),
    "padded tabs": lambda rows: as_csv([[f" {c} " for c in row] for row in rows], delimiter="\t"),
    "empty columns": lambda rows: as_csv([[*row, *[""] * (5 - len(row))] for row in rows]),
    "xlsx": lambda rows: (workbook(June=rows), "a.xlsx"),
}


@pytest.fixture(params=FORMS.values(), ids=FORMS)
def saved(request):
    return request.param


def records(file, **options):
    return list(read(*file, **options).values())


def test_a_text_that_means_empty_is_null_and_its_row_is_still_a_record(saved):
    file = saved([HEADER, ["a", "N/A", "n/a"], ["-", "-", "-"]])
    assert records(file, nulls=["N/A", "-"]) == [{"id": "a", "note": "n/a"}, {}]


def test_nulls_apply_to_json_too():
    assert read('{"id": "a", "amount": -999}', "a.jsonl", nulls="-999") == {1: {"id": "a"}}


def test_a_skipped_line_is_no_record_and_is_noted(saved):
    closing = ["Closing balance", "", "", "7.00"]
    file = saved([HEADER, A, ["", "Total", "1.50"], B, ["End"], closing])
    patterns = ["^Total 1", "^End$", "^Closing balance;;;"]
    assert records(file, skip_rows=patterns) == RECORDS
    (chunk,) = chunks(*file, skip_rows=patterns)
    assert [(line.row, line.text) for line in chunk.skipped_rows] == [
        (3, "Total 1.50"),
        (5, "End"),
        (6, "Closing balance 7.00"),
    ]


def test_a_pattern_that_takes_records_wholesale_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SKIPPED_ROWS", limits.Limit(1, "lines"))
    with pytest.raises(UnreadableError, match="leave records out with `where`"):
        read(*as_csv([HEADER, A, B]), skip_rows=".")


@pytest.mark.parametrize(
    "above", [[], [[], []], [["ID", "Amount", "Note"]], [["Made on", "9 June"]]], ids=str
)
def test_a_file_without_a_header_takes_the_declared_one(saved, above):
    assert records(saved([*above, A, B]), header=HEADER, skip_rows="^Made on") == RECORDS


def test_a_file_that_has_the_declared_names_in_another_order_is_read_by_its_own(saved):
    assert records(saved([row[::-1] for row in (HEADER, A, B)]), header=HEADER) == RECORDS


def test_a_file_without_a_header_may_be_empty_and_counts_its_rows_from_one():
    assert read("", header=HEADER) == {}
    assert list(read("a;1,5;x,y\n\nb;2;\n", header=HEADER)) == [1, 3]


def test_a_file_with_other_fields_than_the_declared_header_is_refused():
    with pytest.raises(UnreadableError, match=r"has 4 fields in a row, and file\.header names 3"):
        read("a;new;1;x\n", header=HEADER)


@pytest.mark.parametrize("pattern", [r"Account:\W*(.+)", r"^Account:,(\d+)$"])
def test_a_value_above_the_header_is_in_every_record(saved, pattern):
    file = saved([["Statement"], ["Account:", "007"], [], HEADER, A, ["b", "-2", "Account: 9"]])
    found = records(file, above_header={"Account No": pattern, "branch": r"Branch (\d+)"})
    assert [(record["account_no"], record.get("branch")) for record in found] == [("007", None)] * 2


def test_each_sheet_has_the_values_above_its_own_header():
    book = workbook(**{n: [[f"Account {n}"], HEADER, A] for n in "12"})
    found = records((book, "a.xlsx"), above_header={"account": r"Account (\d)"})
    assert [record["account"] for record in found] == ["1", "2"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"skip_rows": "(Total"}, "is not a regular expression"),
        ({"above_header": {"account": r"\d+"}}, "needs one group"),
        ({"header": "id", "above_header": {"a": "(.)"}}, "is for a file without one"),
        ({"zones": {"PST": "-8"}}, "expected an offset"),
        ({"zones": {"US/Pacific": "-08:00"}}, "expected a zone's abbreviation"),
    ],
)
def test_an_option_that_cannot_work_is_refused(options, why):
    with pytest.raises(ValidationError, match=why):
        FileOptions.model_validate(options)
