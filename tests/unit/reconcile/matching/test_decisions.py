import pytest

from tests.unit.reconcile.matching.conftest import AS_OF, KEYLESS, breaks


def decide(books, *words):
    return books.weir("break", *words, "--reason", "seen on the remittance advice")


def test_one_transfer_can_be_matched_to_two_payments_and_that_survives_a_rebuild(books):
    keys = ("P-overdue", "P-fixed", KEYLESS)
    assert "leaves 0.00 GBP" in decide(books, "match", "settled", *keys).out
    (books.root / ".weir/warehouse.duckdb").unlink()
    books.run(*AS_OF, status=1)
    assert breaks(books, *keys) == []
    query = "select item_key, counterparty, amount, currency from ops.break_decisions"
    assert set(books.rows(query)) == {
        (key, "a", amount, "GBP") for key, amount in zip(keys, (11, 13, -24), strict=True)
    }
    told = books.weir("explain", "settled").out
    assert "MATCHED, 1 item" in told
    assert f"P-overdue + P-fixed + {KEYLESS} matched by " in told
    assert "seen on the remittance advice" in told


def test_what_a_match_leaves_stays_open_under_its_first_key(books):
    decide(books, "match", "settled", "P-overdue", "P-unknown")
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-overdue", "P-unknown") == [("PARTIAL_SETTLEMENT", 8)]


def test_an_accepted_break_is_written_off_until_its_amount_changes(books):
    decide(books, "accept", "settled", "P-partial")
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-partial") == []
    assert "PARTIAL_SETTLEMENT (accepted)" in books.weir("explain", "settled").out
    assert books.rows("select amount, currency from ops.break_decisions") == [(5, "GBP")]

    books.drop(
        "payment", "q", "id,seq,gateway,day,amount,currency\nP-partial,2,a,2026-06-01,500,GBP\n"
    )
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-partial") == [("PARTIAL_SETTLEMENT", 455)]


def test_accepting_every_exception_clears_the_check(books):
    due = {b["item_key"] for b in books.weir("break", "list", "--json").json if b["is_due"]}
    decide(books, "accept", "settled", *due)
    said = books.run(*AS_OF, status=1)
    assert said["rungs"]["business"] == "EXPLAINED"
    assert {problem["cause"] for problem in said["problems"]} == {"MUCH_QUARANTINED"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("accept", "setled", "P-more"), "did you mean 'settled'?"),
        (("accept", "settled", "P-equal"), "has no open break 'P-equal'"),
        (("accept", "settled", "' or ''='"), "has no open break"),
        (("match", "settled", "P-more"), "at least two"),
        (("match", "settled", "P-more", "P-euros"), "currencies are never added together"),
        (("match", "settled", "P-small", "P-unknown"), "These are under 'a' and 'b'"),
        (("accept", "settled", "P-small", "--counterparty", "a"), "'P-small' under 'a'"),
    ],
)
def test_a_decision_that_makes_no_sense_is_refused(built_books, words, message):
    said = decide(built_books, *words)
    assert (said.status, message in said.err) == (2, True)


def test_the_list_can_be_narrowed_by_cause_and_day(built_books):
    words = ("break", "list", "settled", "--cause", "settlement_overdue", "--day", "2026-06-02")
    assert [b["item_key"] for b in built_books.weir(*words, "--json").json] == ["P-small"]


def test_the_list_shows_the_counterparty_and_refuses_an_unknown_cause(built_books):
    header, row = built_books.weir("break", "list", "--counterparty", "b").out.splitlines()
    assert (header.split()[2], row.split()[1:3]) == ("Counterparty", ["P-small", "b"])
    said = built_books.weir("break", "list", "--cause", "SETTLEMENT_OVERDO")
    assert (said.status, "did you mean 'SETTLEMENT_OVERDUE'?" in said.err) == (2, True)
    assert built_books.weir("break", "list", "--cause", "FUTURE_DATE").out == "No open breaks.\n"


def test_writing_off_what_is_not_due_yet_says_so(built_books):
    assert "not due yet" in decide(built_books, "accept", "settled", "P-young", "--dry-run").err
    assert decide(built_books, "accept", "settled", "P-more", "--dry-run").err == ""


def test_a_key_that_is_open_under_two_counterparties_needs_one_named(books):
    books.damage("update ops.reconciliation_breaks set item_key = 'P-more' where amount = 999")
    assert "Pick one with --counterparty" in decide(books, "accept", "settled", "P-more").err
    said = decide(books, "accept", "settled", "P-more", "--counterparty", "b", "--json")
    assert [each["write_off"]["amount"] for each in said.json["decisions"]] == ["999.00"]
