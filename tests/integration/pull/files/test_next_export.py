"""A sender that writes each export over the last loses none of them."""

import pytest

LINES = "files_overlap: true, columns: {id: text, at: timestamp}"


@pytest.fixture
def bank(local):
    local.declare(entity="line")
    local.pulling.change_rules(
        LINES,
        "files_overlap: true, currency: {code: EUR}, "
        "columns: {id: {type: text, from: text}, booking_date: date, amount: money}",
    )
    return local


def statement(opened, closed, opening, *amounts, account="1"):
    entries = "".join(f":61:26060{closed}C{n},00NTRFNONREF\n:86:paid {n}\n" for n in amounts)
    return (
        f":20:1\n:25:{account}\n:28C:1\n:60F:C26060{opened}EUR{opening},00\n{entries}"
        f":62F:C26060{closed}EUR{opening + sum(amounts)},00\n"
    )


def fate(sender, name, old, new):
    for content in (old, new):
        sender.put(name, content)
        sender.pull()
    if sender.problems:
        assert "`replaced: next`" in sender.problems[0]
        return "asked"
    sender.pulling.sweep()
    accepted = list(sender.pulling.ledger.accepted())
    assert len(accepted) == 2
    return "correction" if any(each.manifest.supersedes for each in accepted) else "next"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        pytest.param(statement(2, 2, 106, 4), "next", id="later that day"),
        pytest.param(statement(3, 3, 106, 4), "next", id="the next day"),
        pytest.param(statement(2, 3, 106, 4), "next", id="opening on the day before"),
        pytest.param(statement(3, 3, 106), "next", id="a day without entries"),
        pytest.param(statement(4, 4, 120, 4), "next", id="after one that was missed"),
        pytest.param(statement(2, 2, 100, 1, 2, 4), "correction", id="one entry fixed"),
        pytest.param(statement(2, 2, 90, 1, 2, 3), "correction", id="its balances fixed"),
        pytest.param(statement(2, 2, 100, 1, 2, 3, 4), "correction", id="with a later entry"),
        pytest.param(statement(3, 3, 100, 1, 2, 3), "asked", id="its day fixed"),
        pytest.param(statement(2, 2, 106, 7, account="2"), "asked", id="another account"),
    ],
)
def test_a_statements_balances_say_whether_it_is_the_next(bank, new, expected):
    assert fate(bank, "statement.sta", statement(2, 2, 100, 1, 2, 3), new) == expected


def test_a_days_second_statement_counts_beside_its_first_under_a_dated_name(bank):
    bank.declare(entity="line", as_of="name")
    bank.pulling.change_rules(LINES, "files_overlap: true, columns: {booking_date: date}")
    assert fate(bank, "20260602.sta", statement(2, 2, 0, 3), statement(2, 2, 3, 4)) == "next"


@pytest.mark.parametrize(
    ("new", "expected"), [("xyz", "asked"), ("cxy", "asked"), ("abx", "correction")]
)
def test_mostly_other_lines_of_the_same_day_are_asked_about(local, new, expected):
    local.declare(entity="line")
    local.pulling.change_rules("id: text, at: timestamp", "id: text, at: date")
    files = ("id,at\n" + "".join(f"{one},2026-06-01\n" for one in ids) for ids in ("abc", new))
    assert fate(local, "till.csv", *files) == expected
