"""A bank's entries without a running balance, beside the account's other files."""

import pytest

from lakeweir.ingest.holds.history.statements import beside_statements, download_gaps
from tests.unit.ingest.dock import Dock
from tests.unit.ingest.formats.banks.xml_files import (
    balance,
    document,
    download,
    entry,
    ofx_statement,
    page,
    statement,
    tag,
    transaction,
)

RULES = """
source: bank
entities:
  line:
    kind: lines
    files_overlap: true
    currency: {column: currency}
    columns: {account: text, booking_date: date, amount: money, currency: text, balance: money}
"""


def delivered(tmp_path, **deliveries):
    dock = Dock(tmp_path, RULES)
    for name, contents in deliveries.items():
        paths = [tmp_path / f"{name}{at}.txt" for at, _ in enumerate(contents)]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content)
        dock.weir("deliver", "line", *map(str, paths), "--id", name)
    return dock, dock.verdicts()


def found(check, tmp_path, **files):
    dock, verdicts = delivered(tmp_path, **{name: [each] for name, each in files.items()})
    assert verdicts == dict.fromkeys(files, ("accepted", None))
    return [(name, hold.cause, hold.against) for name, hold in check(list(dock.ledger.accepted()))]


@pytest.mark.parametrize(
    ("day", "options", "holds"),
    [
        ("2026-06-01", {}, [("advice", "REPEATED_ROWS", "statement")]),
        ("2026-06-02", {}, []),
        ("2026-06-01", {"account": "NL91"}, []),
    ],
)
def test_an_advice_is_held_beside_its_accounts_statement_of_that_day(tmp_path, day, options, holds):
    parts = entry(60, day=day), entry(40, day=day)
    files = {
        "advice": document(statement(*parts, kind=54, **options), kind=54),
        "statement": document(statement(entry(100), opening=0, closing=100)),
    }
    assert found(beside_statements, tmp_path, **files) == holds


def month(number, ledger, as_of=None, made="20261201"):
    days = (f"2026{number:02}01", f"2026{number:02}28")
    closing = tag("LEDGERBAL", f"<BALAMT>{ledger}<DTASOF>{as_of or days[1]}")
    lines = ofx_statement(transaction(-10, day=days[0]), days=days, more=closing)
    return download(lines, made=made)


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        ({"b": month(2, 80)}, []),
        ({"b": month(2, 75)}, [("b", "STATEMENT_GAP", "a")]),
        ({"c": month(3, 70)}, [("c", "STATEMENT_GAP", "a")]),
        ({"b": month(2, 90)}, []),
        ({"b": month(2, 75, as_of="20261201")}, []),
        ({"b": month(2, 75, made="20260228")}, []),
        ({"b": month(2, 5, as_of="20261201"), "c": month(3, 70)}, []),
    ],
)
def test_downloads_chain_where_their_balances_are_of_their_last_days(tmp_path, later, holds):
    assert found(download_gaps, tmp_path, a=month(1, 90), **later) == holds


def test_the_pages_of_a_statement_go_together_in_one_delivery(tmp_path):
    first = document(page(1, False, balance("OPBD", 1), entry(2), balance("ITBD", 3)))
    last = document(page(2, True, balance("ITBD", 3), entry(4), balance("CLBD", 7)))
    _, verdicts = delivered(tmp_path, first=[first], last=[last], both=[first, last])
    cut = ("held", "CUT_SHORT")
    assert verdicts == {"first": cut, "last": cut, "both": ("accepted", None)}
