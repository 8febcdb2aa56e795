"""CAMT statements, reports and advices."""

import gzip
import random
import re
from decimal import Decimal

import pytest

from lakeweir.core import limits
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks, read
from tests.unit.ingest.formats.banks.xml_files import (
    IBAN,
    amt,
    balance,
    camt,
    document,
    entry,
    outcome,
    page,
    signed,
    statement,
    tag,
)

MISMATCH = ["FILE_TOTAL_MISMATCH"]
PARTIES = tag(
    "RltdPties",
    tag("Dbtr/Nm", "Payer"),
    tag("DbtrAcct/Id/IBAN", "FR76"),
    tag("Cdtr/Pty/Nm", "Payee"),
    tag("CdtrAcct/Id/Othr/Id", "0042"),
)
PLAIN = document(statement(entry("-30.50"), entry("5"), opening="10.00", closing="-15.50"))


def of(*parts, kind=53, **options):
    return document(statement(*parts, kind=kind, **options), kind=kind)


def charge(amount):
    return tag("Chrgs/Rcrd", signed(amount))


def test_an_entry_gives_the_common_columns():
    detail = (
        tag("Refs/EndToEndId", "INV-7")
        + PARTIES
        + tag("RmtInf", tag("Ustrd", "Rent &amp; heat"), tag("Ustrd", "June"))
    )
    more = (
        tag("ValDt/DtTm", "2026-06-02T23:30:00-05:00")
        + tag("AcctSvcrRef", "007")
        + tag("BkTxCd/Domn", tag("Cd", "PMNT"), tag("Fmly/Cd", "ICDT"))
    )
    assert read(of(entry("-30.50", detail, more=more), opening="10.00", closing="-20.50")) == {
        1: {
            "account": IBAN,
            "booking_date": "2026-06-01",
            "value_date": "2026-06-02",
            "amount": "-30.50",
            "currency": "EUR",
            "bank_reference": "007",
            "reference": "INV-7",
            "counterparty": "Payee",
            "counterparty_account": "0042",
            "text": "Rent & heat June",
            "code": "PMNT/ICDT",
            "balance": "-20.50",
        }
    }


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("001.02", "001.13").replace("<Sts>BOOK", "<Sts><Cd>BOOK</Cd>"),
        re.sub(r"<(/?)(?=\w)", r"<\1ns2:", PLAIN).replace("xmlns=", "xmlns:ns2="),
        tag("Envelope", tag("Rpt", "daily"), tag("Body", PLAIN.partition("\n")[2])),
        "\r\n" + PLAIN.replace("><", ">\r\n  <"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("UTF-8", "UTF-16").encode("utf-16"),
        PLAIN.replace("UTF-8", "windows-1252").replace("S1", "€1").encode("cp1252"),
        PLAIN.replace("OPBD", "PRCD"),
        PLAIN.replace(">30.50", ">-30.50"),
        gzip.compress(PLAIN.encode()),
    ],
)
def test_versions_prefixes_envelopes_and_encodings_read_alike(content):
    assert read(content, "a.xml") == read(PLAIN)
    assert outcome(content) == (["-30.50", "5"], [])


def test_each_statement_has_its_own_account_and_balances():
    first = statement(entry("1.00"), opening="0", closing="1.00")
    second = statement(entry("-2.00"), opening="-5", closing="-7", account="NL91")
    rows = read(document(first, statement(opening="1", closing="1"), second)).values()
    assert [(row["account"], row["balance"]) for row in rows] == [(IBAN, "1.00"), ("NL91", "-7.00")]


def test_each_currency_of_an_account_is_checked_by_itself():
    dollars = balance("OPBD", 1, currency="USD"), balance("CLBD", 3, currency="USD")
    content = of(*dollars, entry(2, currency="USD"), entry(5), opening=0, closing=5)
    assert outcome(content) == (["5", "2"], [])


@pytest.mark.parametrize(
    ("details", "more", "amounts"),
    [
        ([amt(60), amt(40)], "", ["-60", "-40"]),
        ([tag("AmtDtls/TxAmt", amt(n)) for n in (60, 40)], "", ["-60", "-40"]),
        ([signed(-130), signed(30)], "", ["-130", "30"]),
        ([amt(60) + charge(-1), amt(40)], "", ["-60", "-40"]),
        ([amt(59) + charge(-1), amt(40)], "", ["-60", "-40"]),
        ([amt(59) + tag("Chrgs", amt(1)), amt(40)], "", ["-60", "-40"]),
        ([amt(58), amt(40)], charge(-2), ["-58", "-40", "-2"]),
        ([amt(70, "USD") + tag("AmtDtls/CntrValAmt", amt(60)), amt(40)], "", ["-60", "-40"]),
        ([amt(60, "USD"), amt(40)], "", ["-100"]),
        ([amt(60), amt(39)], "", ["-100"]),
        ([amt(100), ""], "", ["-100"]),
        ([tag("AmtDtls/InstdAmt", amt(117, "USD"))], "", ["-100"]),
    ],
)
def test_a_batch_is_split_only_where_its_transactions_add_up(details, more, amounts):
    assert outcome(of(entry(-100, *details, more=more), opening=100, closing=0)) == (amounts, [])


@pytest.mark.parametrize(
    ("count", "total", "details", "holds"),
    [
        (2, 100, [60, 40], []),
        (2, 100, [], []),
        (2, 100, [100], []),
        (2, 99, [60, 39], []),
        (3, 100, [60, 40], MISMATCH),
        (2, 90, [60, 40], MISMATCH),
    ],
)
def test_a_batch_that_lists_its_transactions_must_match_its_header(count, total, details, holds):
    header = tag("Btch", tag("NbOfTxs", count), amt(total, name="TtlAmt"))
    assert outcome(of(entry(100, *map(amt, details), batch=header)))[1] == holds


@pytest.mark.parametrize(
    ("amount", "detail", "more", "name"),
    [
        ("9", PARTIES, "", "Payer"),
        ("-9", PARTIES, "", "Payee"),
        ("9", PARTIES, tag("RvslInd", "true"), "Payee"),
        ("-9", PARTIES + tag("RtrInf/Rsn/Cd", "AM04"), "", "Payer"),
        ("-9", PARTIES.replace("FR76", IBAN), tag("RvslInd", "true"), "Payee"),
        ("-9", tag("RltdPties/Dbtr/Nm", "Ourselves"), "", None),
        ("9", tag("RltdPties/Dbtr/Nm", "NOTPROVIDED"), "", None),
    ],
)
def test_the_counterparty_is_the_other_side_and_a_reversal_keeps_its_sign(
    amount, detail, more, name
):
    (row,) = read(of(entry(amount, detail, more=more))).values()
    assert (row["amount"], row.get("counterparty")) == (amount, name)


def test_a_creditors_reference_stands_in_for_one_that_is_not_provided():
    detail = tag("Refs/EndToEndId", "NOTPROVIDED") + tag("RmtInf/Strd/CdtrRefInf/Ref", "RF18")
    assert read(of(entry(1, detail)))[1]["reference"] == "RF18"


@pytest.mark.parametrize("status", ["PDNG", "INFO", tag("Cd", "FUTR")])
def test_an_entry_that_is_not_booked_is_a_note(status):
    content = of(entry(5), entry(-7, status=status), opening=0, closing=5, kind=52)
    assert outcome(content) == (["5"], [])
    assert [note.kind for note in chunks(content)[0].skipped_rows] == ["pending"]


@pytest.mark.parametrize(
    ("balances", "after", "holds"),
    [
        ([("OPBD", -10), ("CLBD", -5), ("CLAV", 99)], "-5", []),
        ([("PRCD", 10), ("ITBD", 15)], "15", []),
        ([("ITBD", 10), ("ITBD", 15)], "15", []),
        ([("OPBD", 10), ("ITBD", 12), ("CLBD", 15)], "15", []),
        ([("ITBD", 15)], "15", []),
        ([("ITAV", 15)], None, []),
        ([("OPBD", -10), ("CLBD", 5)], "-5", MISMATCH),
        ([("OPBD", 10), ("ITBD", 16)], "15", MISMATCH),
    ],
)
def test_booked_balances_are_checked_with_their_signs(balances, after, holds):
    content = of(*(balance(*each) for each in balances), entry(5), kind=52)
    assert (read(content)[1].get("balance"), outcome(content)[1]) == (after, holds)


def test_a_statement_that_opens_must_close():
    assert outcome(of(entry(5), opening=1))[1] == ["CUT_SHORT"]


@pytest.mark.parametrize(
    ("summary", "holds"),
    [
        (tag("TtlNtries", tag("NbOfNtries", 2), tag("Sum", "12.00")), []),
        (tag("TtlNtries", tag("NbOfNtries", 3), tag("Sum", "13")), []),
        (tag("TtlNtries", tag("TtlNetNtryAmt", 2), tag("CdtDbtInd", "DBIT")), []),
        (tag("TtlDbtNtries", tag("NbOfNtries", 1), tag("Sum", "-7")), []),
        (tag("TtlNtries/NbOfNtries", 4), MISMATCH),
        (tag("TtlNtries/TtlNetNtry", tag("Amt", 2), tag("CdtDbtInd", "CRDT")), MISMATCH),
        (tag("TtlCdtNtries/Sum", "5.01"), MISMATCH),
    ],
)
def test_the_summary_is_checked_with_or_without_pending_entries(summary, holds):
    entries = entry(5), entry(-7), entry(1, status="PDNG")
    assert outcome(of(tag("TxsSummry", summary), *entries, kind=54))[1] == holds


def test_pages_in_one_file_are_one_statement():
    first = page(1, False, balance("OPBD", 1), entry(2))
    content = document(first, page(2, False, entry(3)), page(3, True, balance("CLBD", 9), entry(3)))
    assert [row["balance"] for row in read(content).values()] == ["3", "6", "9"]
    assert not any(chunk.holds or chunk.extents for chunk in chunks(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN[:-30], "is XML that was cut short"),
        (PLAIN + PLAIN, "is not well-formed XML"),
        (PLAIN.replace("\n", '\n<!DOCTYPE d [<!ENTITY e "1">]>', 1), "has a DOCTYPE"),
        (PLAIN.replace("S1", "&e;"), "undefined entity"),
        (PLAIN.replace("UTF-8", "klingon"), "in an encoding that is not read"),
        (PLAIN.replace("30.50", "30,50"), "<Ntry> in statement S1 that has '30,50' for a number"),
        (PLAIN.replace("30.50", "3e1"), "for a number"),
        (PLAIN.replace("<CdtDbtInd>DBIT</CdtDbtInd>", ""), "lacks its Amt or its CdtDbtInd"),
        (PLAIN.replace("06-01", "06-31"), "for a date"),
        (PLAIN.replace("BOOK", "MAYBE"), "does not say whether it is booked"),
        (document(entry(1)), "entries that belong to no account's statement"),
        (document(), "is CAMT without a statement"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_its_fault(content, message):
    with pytest.raises(UnreadableError, match=message):
        read(content, "a.xml")


@pytest.mark.parametrize(
    ("inside", "limit"),
    [
        (lambda: "<a>" * 101, limits.XML_DEPTH),
        (lambda: "<a/>" * 1_000_001, limits.JSON_VALUES),
        (lambda: tag("AddtlNtryInf", "x" * 10_000_001), limits.VALUE),
        (lambda: tag("a", "x" * 20_000_001), limits.RECORD),
        (lambda: "<!--" + "x" * 22_000_000, limits.RECORD),
    ],
)
def test_xml_has_the_limits_of_other_formats(inside, limit):
    with pytest.raises(UnreadableError, match=str(limit)):
        read(of(entry(1, more=inside())))


def test_a_file_of_many_blocks_is_read_whole():
    amounts, holds = outcome(camt(3_000))
    assert (len(amounts), holds) == (3_000, [])


def test_no_damage_to_a_balanced_file_changes_its_total_unheld():
    parts = entry("-30.50", amt("20.25"), amt("10.25")), entry("7.10"), entry(3, status="PDNG")
    content, chance = of(*parts, opening="10.00", closing="-13.40"), random.Random(53)
    kinds = (r"<(Ntry|Bal)>.*?</\1>", r"<(\w+)[^>]*>[^<]*</\1>", r'(?<=[>"])[\w.-]+', r"\d")
    pieces = [found.span() for kind in kinds for found in re.finditer(kind, content)]
    for _ in range(600):
        (start, end), (first, last) = chance.choice(pieces), chance.choice(pieces)
        put = chance.choice(["", "9", "DBIT", "BOOK", content[start:end] * 2, content[first:last]])
        try:
            amounts, holds = outcome(content[:start] + put + content[end:])
        except UnreadableError:
            continue
        assert holds or sum(map(Decimal, amounts)) == Decimal("-23.40")
