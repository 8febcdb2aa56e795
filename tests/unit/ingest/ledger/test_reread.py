"""Reading the archive again."""

from decimal import Decimal

import pytest

from lakeweir.ingest.formats import csv as delimited
from tests.unit.ingest.dock import GOOD
from tests.unit.ingest.files import workbook


def accept(dock, files, **fields):
    dock.drop("payment", "1", files, **fields)
    assert dock.attempt().status == "accepted"


def set_options(dock, options):
    dock.change_rules("file: {}", f"file: {{{options}}}")


def totals(accepted):
    return {(total.column, total.currency): total.sum for total in accepted.reading.totals}


def test_rules_that_do_not_concern_reading_leave_the_ledger_alone(dock):
    set_options(dock, "timezone: UTC")
    accept(dock, GOOD)
    before = dock.ledger.accepted()
    dock.change_rules("amount: money", "amount: {type: money, min: 0}")
    dock.change_rules("timezone: UTC", "timezone: Asia/Tokyo, encoding: UTF8")
    assert dock.reread() == before


def test_a_delivery_accepted_during_the_listing_is_not_taken_for_damaged(dock, monkeypatch):
    listing = dock.lake.list

    def overtaken(folder, **options):
        found = list(listing(folder, **options))
        if folder == "bronze":
            accept(dock, GOOD)
        return found

    monkeypatch.setattr(dock.lake, "list", overtaken)
    dock.reread()
    assert [accepted.rereadings for accepted in dock.ledger.accepted()] == [()]


def test_another_encoding_replaces_the_rows_once_and_is_recorded(dock):
    set_options(dock, "encoding: cp1252")
    accept(dock, {"a.csv": "id,amount\nł,1\n".encode("cp1250")}, rows=1)
    assert dock.bronze("id") == ["³"]
    dock.change_rules("cp1252", "cp1250")
    (accepted,) = dock.reread()
    assert dock.bronze("id", "_run_id") == [("ł", "later")]
    assert [(again.replaced_rows, again.failure) for again in accepted.rereadings] == [(True, None)]
    assert dock.reread() == [accepted]


def test_a_declared_delimiter_replaces_the_rows(dock):
    dock.change_rules("amount: money, qty: integer", "qty: integer")
    accept(dock, "id\n1,5\n")
    assert dock.bronze("id", "_malformed") == [(None, "1,5")]
    set_options(dock, "delimiter: ';'")
    dock.reread()
    assert dock.bronze("id", "_malformed") == [("1,5", None)]


def test_another_sheet_replaces_the_rows(dock):
    header = ["id", "amount"]
    set_options(dock, "sheet: Draft")
    accept(dock, {"a.xlsx": workbook(Draft=[header, ["a", 1]], Final=[header, ["a", 2]])}, rows=1)
    dock.change_rules("Draft", "Final")
    (accepted,) = dock.reread()
    assert dock.bronze("amount", "_source_file") == [("2", "a.xlsx#Final")]
    assert totals(accepted) == {("amount", "GBP"): 2}


def test_another_decimal_mark_changes_what_text_means_and_not_what_a_number_does(dock):
    files = {"a.csv": "id;amount\na;1,250\n", "b.jsonl": '{"id": "b", "amount": 0.5}'}
    accept(dock, files, rows=1)
    assert totals(dock.ledger.accepted()[0]) == {("amount", "GBP"): Decimal("1250.5")}
    set_options(dock, "decimal_mark: ','")
    assert totals(dock.reread()[0]) == {("amount", "GBP"): Decimal("1.75")}
    assert dock.bronze("amount") == ["1,250", "0,5"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("GBP", "EUR", {("amount", "EUR"): 1, ("qty", None): 3}),
        (
            "amount: money",
            "amount: money, fee: money",
            {("amount", "GBP"): 1, ("fee", "GBP"): 2, ("qty", None): 3},
        ),
        (
            "money, qty: integer",
            "money, units: {type: integer, from: qty}",
            {("amount", "GBP"): 1, ("units", None): 3},
        ),
    ],
    ids=["another currency", "a promoted column", "a renamed column with a total"],
)
def test_totals_follow_the_rules_and_the_rows_stay(dock, old, new, expected):
    accept(dock, "id,amount,fee,qty\na,1,2,3\n", totals=[{"column": "qty", "sum": 3}])
    parts = dock.ledger.accepted()[0].reading.parts
    dock.change_rules(old, new)
    (accepted,) = dock.reread()
    assert (totals(accepted), accepted.reading.parts) == (expected, parts)


@pytest.mark.parametrize(
    ("options", "failure"),
    [
        ("encoding: ascii", "UNREADABLE_FILE: 1.csv is not ascii text"),
        ("delimiter: ';'", "SCHEMA_DRIFT: 1.csv would have no column for id, amount"),
    ],
)
def test_options_that_do_not_fit_an_older_file_leave_its_rows_as_they_were(dock, options, failure):
    accept(dock, "id,amount\né,1\n")
    set_options(dock, options)
    dock.reread()
    (accepted,) = dock.reread()
    (again,) = accepted.rereadings
    assert again.failure.startswith(failure)
    assert dock.bronze("id", "amount") == [("é", "1")]


@pytest.mark.parametrize("damage", [lambda part: part.unlink(), lambda part: part.write_text("")])
def test_a_lost_bronze_file_is_made_again(dock, damage):
    accept(dock, GOOD)
    damage(dock.layout.lake / dock.ledger.accepted()[0].reading.parts[0].path)
    dock.reread()
    assert dock.bronze("id") == ["a", "b"]


def test_a_changed_archive_is_not_read_until_it_is_restored(dock):
    accept(dock, GOOD)
    original = dock.layout.lake / dock.ledger.accepted()[0].archive[0]
    original.write_text(GOOD.replace("312", "999"))
    set_options(dock, "encoding: cp1252")
    assert dock.reread()[0].rereadings[-1].failure.startswith("HASH_MISMATCH")
    assert dock.bronze("amount") == ["10.00", "312.40"]
    dock.write("backup", GOOD).replace(original)
    assert dock.reread()[0].rereadings[-1].replaced_rows


def test_rules_that_tell_a_total_from_a_record_replace_the_rows(dock):
    dock.change_rules("amount: money, qty: integer", "note: text")
    accept(dock, "id,note,amount\na1,x,1.00\na2,y,2.00\nTotal,,3.00\n")
    assert dock.bronze("id") == ["a1", "a2", "Total"]
    dock.change_rules("note: text", "note: text, amount: money")
    (accepted,) = dock.reread()
    assert (dock.bronze("id"), totals(accepted)) == (["a1", "a2"], {("amount", "GBP"): 3})


def accept_as_before(dock, monkeypatch, text):
    """By a release that took every row for a record, and looked for no evidence."""
    with monkeypatch.context() as earlier:
        earlier.setattr(delimited, "without_total_lines", lambda chunks, *_: chunks)
        accept(dock, text)
    (accepted,) = dock.ledger.accepted()
    reading = accepted.reading.changed(record_options=None, evidence_options=None, profile=None)
    dock.ledger.amend(accepted.changed(format_version=1, reading=reading))
    return reading


def test_a_sound_delivery_of_an_earlier_release_is_read_once_more_and_keeps_its_rows(
    dock, monkeypatch
):
    before = accept_as_before(dock, monkeypatch, GOOD)
    (accepted,) = dock.reread()
    assert (accepted.reading.parts, accepted.reading.holds) == (before.parts, ())
    assert accepted.reading.profile is not None
    assert dock.reread() == [accepted]


def test_a_total_that_an_earlier_release_loaded_stays_and_is_raised(dock, monkeypatch):
    accept_as_before(dock, monkeypatch, f"{GOOD}Total,322.40\n")
    dock.reread()
    dock.change_rules("GBP", "EUR")
    (accepted,) = dock.reread()
    assert dock.bronze("id") == ["a", "b", "Total"]
    assert (accepted.reading.rows, totals(accepted)) == (3, {("amount", "EUR"): Decimal("644.8")})
    (hold,) = accepted.reading.holds
    assert hold.detail == "1.csv has a total in row 4 that was loaded as a record"
    assert "`weir deliver payment FILE --id NEW --supersedes 1`" in hold.remedy
    assert dock.reread() == [accepted]
