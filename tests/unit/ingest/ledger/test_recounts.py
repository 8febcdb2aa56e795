"""Options that change how many records a file has."""

from decimal import Decimal

import pytest

from lakeweir.core.records import digest
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.control_totals import counting_rules
from lakeweir.ingest.ledger.decisions import DeliveryDecision, SourceRow
from lakeweir.ingest.verify.scan import parse_options
from lakeweir.project.load import load_project
from lakeweir.reconcile.layers.source_to_file import check_accepted
from tests.unit.ingest.dock import ACCEPTED, GOOD, amend_file
from tests.unit.ingest.files import workbook

TOTALLED = f"{GOOD}Total,322.40\n"
NOTED = f"{GOOD}Checked,\n"
SKIP = "file: {skip_rows: ^Checked}"
MISCOUNTED = ("rejected", "ROW_COUNT_MISMATCH")


def payment(dock):
    return load_project(dock.layout).entities["payment"]


def deliver(dock, name, content):
    said = dock.weir("deliver", "payment", dock.write(name, content), "--id", "1")
    assert said.status == 0, said.err


def first_rung(dock):
    rows, *_ = check_accepted("payment", payment(dock), dock.reread(), dock.lake, rehash=False)
    return rows.status, rows.cause, rows.expected, rows.actual


def test_a_lake_that_uses_none_of_the_optional_ones_keeps_its_digest(dock):
    assert parse_options(payment(dock)) == digest("utf-8", None, (), ".")


def test_a_senders_count_and_total_are_of_records_alone(dock):
    dock.drop("payment", "1", TOTALLED, rows=2, totals=[{"column": "amount", "sum": "322.40"}])
    assert dock.verdict() == ACCEPTED
    assert first_rung(dock) == ("PASS", None, 2, 2)


@pytest.mark.parametrize("rows", range(1, 8))
def test_a_sender_may_count_all_totals_or_none_and_all_repeated_headers_or_none(dock, rows):
    page = "id,amount\n{},10.00\nSubtotal,10.00\n"
    dock.drop("payment", "1", "".join(map(page.format, "ab")) + "Total,20.00\n", rows=rows)
    assert dock.verdict() == (ACCEPTED if rows in (2, 2 + 1, 2 + 3, 2 + 1 + 3) else MISCOUNTED)


def test_the_lines_that_are_no_records_are_shown_with_their_delivery(dock):
    deliver(dock, "a.csv", TOTALLED)
    assert dock.verdict() == ACCEPTED
    assert "Total 322.40" in dock.weir("delivery", "show", "1").out


def test_a_title_that_looks_like_a_record_is_held_until_a_pattern_names_it(dock):
    deliver(dock, "a.csv", f"Float,7.50\n{GOOD}")
    attempt = dock.attempt()
    assert attempt.cause == "UNREAD_ROWS"
    assert "a.csv has what looks like a record in row 1, above its header" in attempt.detail
    dock.change_rules("file: {}", "file: {skip_rows: ^Float}")
    assert (dock.verdict(), dock.bronze("id")) == (ACCEPTED, ["a", "b"])


def test_a_line_that_was_accepted_as_a_record_can_be_skipped_later(dock):
    dock.drop("payment", "1", NOTED)
    dock.sweep()
    dock.change_rules("file: {}", SKIP)
    assert first_rung(dock) == ("EXPLAINED", "RECOUNTED", 3, 2)
    assert dock.bronze("id") == ["a", "b"]
    dock.change_rules(SKIP, "file: {}")
    assert first_rung(dock) == ("PASS", None, 3, 3)


@pytest.mark.parametrize("is_accepted_first", [True, False], ids=["accepted", "still in landing"])
@pytest.mark.parametrize(
    ("name", "content", "options", "records"),
    [
        ("a.csv", NOTED, SKIP, 3),
        (
            "a.xlsx",
            workbook(**{n: [["id", "amount"], [n, 1]] for n in "AB"}),
            "file: {sheet: A}",
            2,
        ),
    ],
    ids=["skip_rows", "sheet"],
)
def test_our_own_count_gives_way_to_new_options(
    dock, name, content, options, records, is_accepted_first
):
    dock.change_rules("file: {}", options)
    deliver(dock, name, content)
    if is_accepted_first:
        dock.sweep()
    dock.change_rules(options, "file: {}")
    dock.sweep()
    assert first_rung(dock) == ("EXPLAINED", "RECOUNTED", records - 1, records)
    assert len(dock.bronze("id")) == records


def test_naming_the_columns_releases_a_file_that_was_held_for_having_no_header(dock):
    deliver(dock, "a.csv", "a,1\nb,2\n")
    assert dock.verdict() == ("held", "SCHEMA_DRIFT")
    dock.change_rules("file: {}", "file: {header: [id, amount]}")
    assert (dock.verdict(), dock.bronze("id")) == (ACCEPTED, ["a", "b"])


def test_a_new_column_that_makes_another_row_the_header_replaces_the_rows(dock):
    deliver(dock, "a.csv", "id,amount,x,y\nref,paid,1,tax\na,1,2,3\n")
    dock.sweep()
    assert dock.bronze("id") == ["ref", "a"]
    renamed = "id: {type: text, from: ref}, amount: {type: money, from: paid}, tax: money"
    dock.change_rules("id: text, amount: money", renamed)
    assert first_rung(dock) == ("EXPLAINED", "RECOUNTED", 2, 1)
    assert dock.bronze("ref", "tax") == [("a", "3")]


def test_a_sheet_without_the_columns_never_replaces_rows_that_have_them(dock):
    deliver(dock, "a.xlsx", workbook(June=[["id", "amount"], ["a", 1]], Notes=[["Read me"]]))
    dock.sweep()
    dock.change_rules("file: {}", "file: {sheet: Notes}")
    assert dock.reread()[0].rereadings[-1].failure.startswith("SCHEMA_DRIFT: a.xlsx#Notes has no")
    assert dock.bronze("id") == ["a"]


@pytest.mark.parametrize(
    ("was", "claimed", "now", "counted"), [(",", "1.25", ".", "1250"), (".", "1250", ",", "1.25")]
)
def test_a_total_that_reads_otherwise_under_new_options_fails_the_first_rung(
    dock, was, claimed, now, counted
):
    dock.change_rules("file: {}", f"file: {{decimal_mark: '{was}'}}")
    totals = [{"column": "amount", "sum": claimed}]
    dock.drop("payment", "1", "id;amount\na;1,250\n", totals=totals)
    assert dock.verdict() == ACCEPTED
    dock.change_rules(f"'{was}'", f"'{now}'")
    _, total, _ = check_accepted("payment", payment(dock), dock.reread(), dock.lake, rehash=False)
    assert (total.cause, total.expected, total.actual) == (
        "TOTAL_MISMATCH",
        Decimal(claimed),
        Decimal(counted),
    )


def test_our_own_count_stands_while_the_rules_do(dock):
    amend_file(dock.drop("payment", "1", GOOD, rows=5), counted_under=counting_rules(payment(dock)))
    assert dock.verdict() == MISCOUNTED


def test_options_that_contradict_a_senders_count_leave_its_rows_as_they_were(dock):
    dock.change_rules("file: {}", SKIP)
    dock.drop("payment", "1", NOTED, rows=2)
    dock.sweep()
    dock.change_rules(SKIP, "file: {}")
    assert first_rung(dock) == ("PASS", None, 2, 2)
    (hold,) = dock.reread()[0].reading.holds
    assert "today's cannot read it (ROW_COUNT_MISMATCH" in hold.detail
    assert "--id NEW --supersedes 1`" in hold.remedy
    dock.change_rules("file: {}", SKIP)
    assert dock.reread()[0].reading.holds == ()


def test_a_resolved_row_that_is_now_skipped_is_no_longer_expected_in_silver(dock):
    dock.drop("payment", "1", NOTED)
    dock.sweep()
    record, total = (SourceRow(file="1.csv", row=row) for row in (3, 4))
    who = {"reason": "why not", "decided_by": "ada", "decided_at": dock.now()}
    both = DeliveryDecision(
        action="resolve", entity="payment", delivery="1", rows=(record, total), **who
    )
    dock.change_rules("file: {}", SKIP)
    (accepted,) = dock.reread()
    assert Batch(dock.now(), (accepted,), (both,)).resolved_rows(accepted) == [record]
