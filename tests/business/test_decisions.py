import pytest

from tests.business.conftest import AS_OF, breaks

pytestmark = pytest.mark.slow

KEYLESS = "their line without a key: s.csv row 13 in s"


def decide(books, *words):
    return books.weir("break", *words, "--reason", "seen on the remittance advice")


def test_one_transfer_can_be_matched_to_two_payments_and_that_survives_a_rebuild(books):
    keys = ("P-overdue", "P-mended", KEYLESS)
    assert "leaves 0.00 GBP" in decide(books, "match", "settled", *keys).out
    (books.root / ".weir/warehouse.duckdb").unlink()
    books.run(*AS_OF, status=1)
    assert breaks(books, *keys) == []
    assert books.value("select count(*) from ops.break_decisions") == 3


def test_what_a_match_leaves_stays_open_under_its_first_key(books):
    decide(books, "match", "settled", "P-overdue", "P-unknown")
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-overdue", "P-unknown") == [("PARTIAL_SETTLEMENT", 8)]


def test_an_accepted_break_is_written_off_until_its_amount_changes(books):
    decide(books, "accept", "settled", "P-partial")
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-partial") == []
    assert "PARTIAL_SETTLEMENT (accepted)" in books.weir("explain", "settled").out

    books.drop(
        "payment", "q", "id,seq,gateway,day,amount,currency\nP-partial,2,a,2026-06-01,500,GBP\n"
    )
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-partial") == [("PARTIAL_SETTLEMENT", 455)]


def test_accepting_every_exception_clears_the_check(books):
    due = {b["item_key"] for b in books.weir("break", "list", "--json").json if b["is_due"]}
    decide(books, "accept", "settled", *due)
    assert books.run(*AS_OF)["rungs"]["business"] == "EXPLAINED"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("accept", "setled", "P-more"), "did you mean 'settled'?"),
        (("accept", "settled", "P-equal"), "has no open break 'P-equal'"),
        (("accept", "settled", "' or ''='"), "has no open break"),
        (("match", "settled", "P-more"), "at least two"),
        (("match", "settled", "P-more", "P-euros"), "currencies are never added together"),
    ],
)
def test_a_decision_that_makes_no_sense_is_refused(built_books, words, message):
    said = decide(built_books, *words)
    assert (said.status, message in said.err) == (2, True)


def test_the_list_can_be_narrowed_by_cause_and_day(built_books):
    words = ("break", "list", "settled", "--cause", "settlement_overdue", "--day", "2026-06-02")
    assert [b["item_key"] for b in built_books.weir(*words, "--json").json] == ["P-small"]
