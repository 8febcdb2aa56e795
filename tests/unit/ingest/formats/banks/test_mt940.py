"""SWIFT's statements, as banks write them."""

from decimal import Decimal

import pytest

from lakeweir.ingest.holds.history.statements import Dated, gaps
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.dock import Dock
from tests.unit.ingest.files import chunks
from tests.unit.ingest.formats.banks.swift_files import (
    amounts_in,
    entries_in,
    green_total,
    holds_on,
    mt940,
    mutations,
    notes_on,
)

RENT = ":61:2603020303D30,25NTRFLEASE 4//B17"
SALE = ":61:260304C10,NMSCNONREF"
TOTALS = ":90D:1EUR30,25\n:90C:1EUR10,\n"


def statement(*lines, opening="F:C260301EUR100,00", closing="F:C260304EUR79,75", account="ONE"):
    body = "".join(f"{line}\n" for line in lines or (RENT, SALE))
    return f":20:REF\n:25:{account}\n:28C:7/1\n:60{opening}\n{body}:62{closing}\n"


def interim(*lines, end=TOTALS):
    body = "".join(f"{line}\n" for line in lines or (RENT, SALE))
    return f":20:REF\n:25:ONE\n:28C:7/1\n:34F:EUR0,\n:13D:2603041200+0100\n{body}{end}"


def only_entry(*lines):
    (entry,) = entries_in(statement(*lines))
    return entry


WHOLE = statement()
FIRST_PAGE = statement(RENT, closing="M:C260303EUR69,75")
LAST_PAGE = statement(SALE, opening="M:C260303EUR69,75")


def test_an_entry_gives_the_common_columns():
    assert entries_in(statement(RENT, ":86:March rent", SALE, account="ONE EUR"))[0] == {
        "account": "ONE",
        "booking_date": "2026-03-03",
        "value_date": "2026-03-02",
        "amount": "-30.25",
        "currency": "EUR",
        "bank_reference": "B17",
        "reference": "LEASE 4",
        "text": "March rent",
        "code": "NTRF",
        "balance": "69.75",
    }


@pytest.mark.parametrize(
    "content",
    [
        WHOLE.rstrip(),
        WHOLE.replace("\n", "\r\n"),
        WHOLE.replace("\n", "\r"),
        WHOLE.replace("\n", "@@"),
        WHOLE.replace("\n", "  \n\n "),
        WHOLE.replace(",", "."),
        f"\ufeff{WHOLE}-\n\x1a",
        f":940:\n{WHOLE}",
        f"TESTNL2A\n940\nTESTNL2A\n{WHOLE}:64:C260304EUR79,75\n:86:Thank you\n-XXX",
        f"\x01{{1:F01TESTNL2AXXXX0000000000}}{{2:I940TESTNL2AXXXXN}}{{4:\n{WHOLE}-}}{{5:}}\x03",
        f"{{1:F01TESTNL2AXXXX0000000000}}{{2:I950TESTNL2AXXXXN}}{{4:{WHOLE}-}}",
        FIRST_PAGE + LAST_PAGE,
        FIRST_PAGE + "-}{5:}{1:F01TEST}{4:" + LAST_PAGE,
        FIRST_PAGE + LAST_PAGE.partition("ONE\n")[2],
        interim(),
        interim(end="-\n"),
    ],
)
def test_envelopes_pages_and_line_ends_change_no_entry(content):
    assert amounts_in(content) == ["-30.25", "10"]
    assert {(each["account"], each["currency"]) for each in entries_in(content)} == {("ONE", "EUR")}


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("C5,NTRF", "5"),
        ("CR5,5NTRF", "5.5"),
        ("DR000005,50NTRF", "-5.50"),
        ("DD5,NTRF", "-5"),
        ("CD5,NTRF", "5"),
        ("RC5,NTRF", "-5"),
        ("RD5,NTRF", "5"),
        ("RCR5,NTRF", "-5"),
        ("RDD5,NTRF", "5"),
        ("    D5,125 N051", "-5.125"),
        ("D5,NONREF", "-5"),
        ("D5,//B1", "-5"),
        ("D0,00NCHG", "0.00"),
        ("C123456789012345678901234567890,12NTRF", "123456789012345678901234567890.12"),
    ],
)
def test_the_mark_gives_the_sign_whatever_the_funds_code(written, amount):
    assert only_entry(f":61:260302{written}")["amount"] == amount


@pytest.mark.parametrize(
    ("written", "value", "booked"),
    [
        ("2512310102", "2025-12-31", "2026-01-02"),
        ("2601021230", "2026-01-02", "2025-12-30"),
        ("2602300302", "2026-02-28", "2026-03-02"),
        ("2403010230", "2024-03-01", "2024-02-29"),
        ("991231", "1999-12-31", "1999-12-31"),
    ],
)
def test_the_booking_date_is_the_one_nearest_to_the_value_date(written, value, booked):
    entry = only_entry(f":61:{written}D1,NTRF")
    assert (entry["value_date"], entry["booking_date"]) == (value, booked)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            "Paid at 14\n:20:05 in\n:25:\n-\nthe shop",
            {"text": "Paid at 14 :20:05 in :25: - the shop"},
        ),
        ("x" * 62 + "INV\nOICE\n:86:seven", {"text": "x" * 62 + "INVOICE seven"}),
        (
            "166?00GUTSCHRIFT?20EREF+E-1?21MREF+M-2?22SVWZ+Miete fuer die Werksta?2\n3tt?24Maerz"
            "?30TESTDEFF?31DE001?32Gesellschaft fuer Holzverar?33beitung",
            {
                "text": "Miete fuer die Werkstatt Maerz",
                "reference": "E-1",
                "counterparty": "Gesellschaft fuer Holzverarbeitung",
                "counterparty_account": "DE001",
            },
        ),
        ("805?00ENTGELT?20EREF+NOTPROVIDED", {"text": "ENTGELT"}),
        ("159?20EREF+E-1?21Konto erloschen", {"text": "Konto erloschen", "reference": "E-1"}),
        (
            "020~00X~20Faktura 5~3100~32Sklep~38PL001",
            {"text": "Faktura 5", "counterparty": "Sklep", "counterparty_account": "PL001"},
        ),
        ("000>10555>20Huur>31ONE", {"text": "Huur", "counterparty_account": "555"}),
        (
            "/TRTP/SEPA/IBAN/NL001/NA\nME/Hout en/of Zoon/REMI/Factuur 1/2/EREF/E-1",
            {
                "text": "Factuur 1/2",
                "reference": "E-1",
                "counterparty": "Hout en/of Zoon",
                "counterparty_account": "NL001",
            },
        ),
        (
            "/EREF/NOTPROVIDED//CNTP/NL001/TESTNL2A/Bakker///REMI/USTD//Brood/",
            {"text": "Brood", "counterparty": "Bakker", "counterparty_account": "NL001"},
        ),
        (
            "/ULTD//NAME/Agent/BENM//NAME/Us/ORDP//NAME/Them/REMI/STRD/CUR/42/",
            {"text": "42", "counterparty": "Them"},
        ),
        ("/OCMT/USD11,/ Order 9", {"text": "/OCMT/USD11,/ Order 9"}),
    ],
)
def test_details_give_the_text_the_reference_and_the_counterparty(written, expected):
    entry = only_entry(SALE, f":86:{written}")
    told = ("text", "reference", "counterparty", "counterparty_account")
    assert {name: entry[name] for name in told if name in entry} == expected


def test_an_entrys_second_line_is_an_account_or_more_text():
    assert only_entry(SALE, "NL00TEST0000000002")["counterparty_account"] == "NL00TEST0000000002"
    assert only_entry(SALE, "Till 3", ":86:Takings")["text"] == "Takings Till 3"


def test_each_account_has_its_own_pages_and_balance():
    other = statement(SALE, opening="F:D260301USD4,", closing="F:C260304USD6,", account="TWO")
    content = FIRST_PAGE + other + LAST_PAGE
    assert holds_on(content) == []
    assert [(e["account"], e["currency"], e["balance"]) for e in entries_in(content)] == [
        ("ONE", "EUR", "69.75"),
        ("TWO", "USD", "6"),
        ("ONE", "EUR", "79.75"),
    ]


@pytest.mark.parametrize(
    ("content", "hold"),
    [
        (statement(RENT), "FILE_TOTAL_MISMATCH gives 79.75 as the closing balance"),
        (FIRST_PAGE, "CUT_SHORT lacks the last page"),
        (LAST_PAGE, "CUT_SHORT lacks the first page"),
        (
            FIRST_PAGE + statement(SALE, opening="M:C260303EUR1,", closing="F:C260304EUR11,"),
            "FILE_TOTAL_MISMATCH gives 1 as the opening balance",
        ),
        (WHOLE + WHOLE, "REPEATED_ROWS"),
        (WHOLE + LAST_PAGE.replace(":60M", ":60F"), "REPEATED_ROWS"),
        (interim() + WHOLE, "REPEATED_ROWS has an interim report"),
        (interim(RENT, end="-\n") + interim(), "REPEATED_ROWS"),
        (interim(RENT), "FILE_TOTAL_MISMATCH gives 10 as the total of the credits"),
        (interim().replace(":90D:1", ":90D:2"), "FILE_TOTAL_MISMATCH gives 2 as the number of"),
    ],
)
def test_a_file_that_contradicts_itself_is_held(content, hold):
    (found,) = holds_on(content)
    assert found.startswith(hold)


def test_equal_payments_on_two_pages_both_count():
    first = statement(SALE, closing="M:C260304EUR110,")
    last = statement(SALE, opening="M:C260304EUR110,", closing="F:C260304EUR120,")
    assert amounts_in(first + last) == ["10", "10"]


def test_entries_that_are_not_booked_yet_are_no_records():
    expected = interim(RENT, ":61:260305EC10,NTRF")
    assert amounts_in(expected) == ["-30.25"]
    assert notes_on(expected) == [("pending", "2026-03-05 10")]
    assert amounts_in(WHOLE + interim(":61:260305D1,NTRF", end="-")) == ["-30.25", "10"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE.partition(":62F")[0], "is cut short: the statement that starts in line 1 has no"),
        (
            WHOLE + ":20:NEXT\n:25:ONE\n",
            "no opening balance in the statement that starts in line 8",
        ),
        (WHOLE.partition(":62F")[0] + WHOLE, "starts before the last has ended, in line 9"),
        (interim(end="") + interim(), "starts before the last has ended"),
        (statement(":60F:C260301EUR1,"), "a second :60F: in one statement"),
        (interim(end=""), "is cut short"),
        (WHOLE + SALE, "an entry after the end of its statement, in line 8"),
        (statement(":61:260302D1.030,25NTRF"), "an entry that cannot be read, in line 5"),
        (statement(":61:260302D3x,25NTRF"), "an entry that cannot be read"),
        (statement(":61:"), "an entry that cannot be read"),
        (statement(":61:261302D3,NTRF"), "a day that does not exist"),
        (statement(closing="F:C260304EUR"), "a balance that cannot be read, in line 7"),
        (statement(closing="F:C260304USD79,75"), "in another currency"),
        (":20:REF\n:23B:CRED\n:32A:260302EUR1,\n", "another SWIFT message"),
    ],
)
def test_what_cannot_be_read_is_refused_and_never_skipped(content, message):
    with pytest.raises(UnreadableError, match=message):
        chunks(content)


def test_another_encoding_is_read_once_it_is_declared():
    content = statement(RENT, ":86:Gebühr", SALE).encode("cp1252")
    with pytest.raises(UnreadableError, match=r"set file\.encoding"):
        chunks(content)
    assert entries_in(content, encoding="cp1252")[0]["text"] == "Gebühr"


def test_a_table_with_a_message_in_a_cell_is_a_table():
    assert chunks(f'id,note\na,"{WHOLE}"\n')[0].format == "CSV"


@pytest.mark.parametrize(("opening", "closing", "count"), [("79,75", "89,75", 0), ("5,", "15,", 1)])
def test_a_statement_follows_the_one_whose_closing_day_it_opens_with(opening, closing, count):
    later = statement(
        ":61:260305C10,NTRF", opening=f"F:C260304EUR{opening}", closing=f"F:C260305EUR{closing}"
    )
    stated = [chunks(content)[0].statements[0] for content in (WHOLE, later)]
    sent = [Dated(each.days.first, each.days.last, "d", "f", each) for each in stated]
    assert len(list(gaps(sent))) == count


def test_a_field_has_a_limit():
    assert only_entry(SALE, ":86:" + "a\n" * 10_000)["amount"] == "10"
    with pytest.raises(UnreadableError, match="limit of 10,000 lines in a field"):
        only_entry(SALE, ":86:" + "a\n" * 10_001)


def test_a_long_file_is_read_whole():
    assert len(amounts_in(mt940(2_500))) == 2_500


def test_no_damage_changes_the_total_unnoticed():
    content = statement(RENT, ":86:105?20SVWZ+Rent?32Owner", SALE, ":86:/NAME/A/REMI/B").encode()
    totals = {green_total(each, "a.sta") for each in mutations(content, 500)}
    assert totals == {None, Decimal("-20.25")}


@pytest.mark.parametrize("page", [FIRST_PAGE, LAST_PAGE], ids=["first", "last"])
def test_one_page_of_a_statement_is_held_under_a_senders_own_manifest_too(tmp_path, page):
    entity = "{kind: lines, currency: {code: EUR}, columns: {amount: money}}"
    dock = Dock(tmp_path, f"source: bank\nentities:\n  line: {entity}")
    dock.drop("line", "theirs", {"march.sta": page}, rows=1)
    assert dock.verdicts() == {"theirs": ("held", "CUT_SHORT")}
