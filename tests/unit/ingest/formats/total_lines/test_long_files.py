"""Totals and balances in files that are read in several blocks."""

import pytest

from lakeweir.ingest.formats import csv as delimited
from lakeweir.ingest.readers.total_lines import record_sums
from tests.unit.ingest.formats.total_lines.samples import DOUBTFUL, HEAD, WRONG
from tests.unit.ingest.tables import LINES, Read, as_csv


@pytest.mark.parametrize("block", [3_000, 2**23])
@pytest.mark.parametrize("size", [3, 700])
@pytest.mark.parametrize("lost", [0, 1])
def test_groups_are_added_up_wherever_a_block_ends(block, size, lost, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    monkeypatch.setattr(record_sums, "_IN_MEMORY", 20_000)
    groups = 2100 // size
    group = [*(["2026-06-01", "Oak", "1.25"] for _ in range(size)), ["", "", f"{1.25 * size}"]]
    rows = [HEAD.split(","), *group * groups, ["", "Iomlán", "2625.00"]]
    del rows[1002 : 1002 + lost]
    assert Read(LINES, *as_csv(rows)).outcome == (WRONG if lost else (2100, 2625))


@pytest.mark.parametrize("block", [9_000, 2**23])
@pytest.mark.parametrize(("last", "outcome"), [("9000.00", DOUBTFUL), ("8000.00", (3001, 17000))])
def test_a_dated_sum_is_doubted_however_long_the_file(block, last, outcome, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    rows = [["2026-06-01", "Oak", f"{n % 5 + 1}.00"] for n in range(3000)]
    assert (
        Read(LINES, *as_csv([HEAD.split(","), *rows, ["2026-06-30", "Yew", last]])).outcome
        == outcome
    )


@pytest.mark.parametrize("block", [9_000, 2**23])
@pytest.mark.parametrize(("lost", "outcome"), [(0, (2400, 3000)), (1, WRONG)])
def test_daily_balances_in_no_list_are_checked_to_the_end(block, lost, outcome, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", block)
    rows, balance = [HEAD.split(",")], 1000
    for day in range(600):
        amounts = [1.25 + (day % 2 - 0.5) * n for n in range(4)]
        balance += sum(amounts)
        rows += [["2026-06-01", "Oak", f"{amount:.2f}"] for amount in amounts]
        rows += [["2026-06-01", "Iarmhéid", f"{balance:.2f}"]]
    del rows[2502 : 2502 + lost]
    assert Read(LINES, *as_csv(rows)).outcome == outcome


def test_a_long_file_in_which_many_rows_have_no_date_loads_whole():
    rows = [["" if n % 3 else "2026-06-01", "Oak", f"{n * 7 % 5 + 1}.00"] for n in range(6000)]
    assert Read(LINES, *as_csv([HEAD.split(","), *rows])).outcome == (6000, 18000)
