"""OFX and QFX downloads."""

import random
import re
from contextlib import suppress

import pytest

from lakeweir.core import limits
from lakeweir.ingest.readers import UnreadableError
from tests.unit.ingest.files import chunks, read
from tests.unit.ingest.formats.banks.xml_files import (
    SGML,
    download,
    ofx,
    ofx_statement,
    outcome,
    tag,
    transaction,
)

DOUBT = ["DOUBTFUL_ROW"]
XML = '<?xml version="1.0" encoding="UTF-8"?>\n<?OFX OFXHEADER="200" VERSION="220"?>\n'


def of(*lines, **options):
    return download(ofx_statement(*lines, **options))


def trade(kind, total, units=""):
    inside = tag("INVTRAN", "<FITID>7<DTTRADE>20260601") + f"<UNITS>{units}<TOTAL>{total}"
    return tag(kind, inside)


PLAIN = of(
    transaction(
        "-12.50",
        "CHECK",
        day="20260601233000.000[-5:EST]",
        fitid="0007",
        more="<DTAVAIL>20260603\n<CHECKNUM>0042\n<NAME>Café A&amp;B\n<MEMO>1 < 2 & 3\n",
    ),
    transaction("+100.00", fitid="0007"),
    more=tag("LEDGERBAL", "<BALAMT>9999.99\n<DTASOF>20260705\n"),
)
CLOSED = re.sub(r"<([A-Z]+)>([^<\n].*)\n", r"<\1>\2</\1>\n", PLAIN)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "").encode("cp1252"),
        PLAIN.replace("\n", "\r\n").replace("1252", "ISO-8859-1").encode("latin-1"),
        PLAIN.replace("USASCII", "UTF-8").replace("1252", "NONE"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace(SGML, ""),
        PLAIN.replace(SGML, XML),
        CLOSED.replace(SGML, XML),
        CLOSED.replace(SGML, XML).replace("Café A&amp;B", "<![CDATA[Café A&B]]><!-- <TRNAMT>1 -->"),
        CLOSED.replace(SGML, XML).replace("<NAME>", "<CURRENCY/><STATUS>Posted<NAME>"),
        PLAIN.replace("é", "&#233;").replace("12.50", "12,50"),
        PLAIN.replace("</STMTTRN>", "").replace("</BANKTRANLIST>", "").encode("cp1252"),
        PLAIN.replace("<NAME>", "<SIC>\n<NAME>").replace("STMTRS", "CCSTMTRS").encode("cp1252"),
    ],
    ids=lambda _: "",
)
def test_both_versions_give_the_common_columns_however_they_are_written(content):
    shared = {"account": "1001", "booking_date": "2026-06-01", "currency": "USD"}
    shared["bank_reference"] = "0007"
    cheque = {"value_date": "2026-06-03", "reference": "0042", "counterparty": "Café A&B"}
    assert read(content, "a.csv") == {
        1: shared | cheque | {"amount": "-12.50", "text": "1 < 2 & 3", "code": "CHECK"},
        2: shared | {"amount": "100.00", "code": "CREDIT"},
    }
    assert outcome(content)[1] == []


def test_the_header_names_the_code_page():
    content = of(transaction(1, more="<NAME>Ёлка")).replace("1252", "1251").encode("cp1251")
    assert read(content)[1]["counterparty"] == "Ёлка"


def test_each_statement_has_its_own_account():
    card = ofx_statement(transaction(-2), kind="CCSTMTRS", account="4000")
    payee = tag("BANKACCTTO", "<ACCTID>555")
    rows = read(download(ofx_statement(transaction(1, more=payee)), ofx_statement(), card)).values()
    found = [(row["account"], row.get("counterparty_account")) for row in rows]
    assert found == [("1001", "555"), ("4000", None)]


@pytest.mark.parametrize(
    ("written", "amount"),
    [("-1,234.50", "-1234.50"), ("1.234,50", "1234.50"), ("-.5", "-0.5"), ("+0007", "7")],
)
def test_amounts_keep_their_digits(written, amount):
    assert outcome(of(transaction(written))) == ([amount], [])


@pytest.mark.parametrize(("group", "currency"), [("CURRENCY", "EUR"), ("ORIGCURRENCY", "USD")])
def test_a_foreign_amount_is_in_its_own_currency_unless_it_was_converted(group, currency):
    row = read(of(transaction(-5, more=tag(group, "<CURRATE>1.1<CURSYM>EUR"))))[1]
    assert (row["amount"], row["currency"]) == ("-5", currency)


@pytest.mark.parametrize(
    ("lines", "kind", "amounts", "holds"),
    [
        ({"DEBIT": 5, "POS": 6, "PAYMENT": 7, "CREDIT": 8}, "STMTRS", "-5 -6 -7 8", []),
        ({"DEBIT": 5, "CREDIT": -8}, "CCSTMTRS", "-5 8", []),
        ({"DEBIT": -5, "POS": 6, "FEE": 1, "CREDIT": 8}, "STMTRS", "-5 6 1 8", []),
        ({"POS": -5, "DEBIT": 6}, "STMTRS", "-5 6", []),
        ({"PAYMENT": 5, "POS": 6}, "CCSTMTRS", "5 6", []),
        ({"DEBIT": 5, "XFER": 6}, "STMTRS", "-5 6", DOUBT),
        ({"POS": -5, "DEBIT": 6, "CREDIT": 8}, "STMTRS", "-5 6 8", DOUBT),
        ({"POS": 5, "ATM": 6}, "STMTRS", "5 6", DOUBT),
    ],
)
def test_the_type_gives_the_sign_only_where_no_payment_has_one(lines, kind, amounts, holds):
    content = of(*(transaction(amount, code) for code, amount in lines.items()), kind=kind)
    assert outcome(content) == (amounts.split(), holds)


@pytest.mark.parametrize(
    ("target", "action", "amounts", "holds"),
    [
        ("a", "REPLACE", ["-2", "-3"], []),
        ("a", "DELETE", ["-2"], []),
        ("earlier", "REPLACE", ["-1", "-2", "-3"], DOUBT),
        ("earlier", "DELETE", ["-1", "-2"], DOUBT),
    ],
)
def test_a_correction_takes_the_place_of_its_line(target, action, amounts, holds):
    correction = transaction(-3, fitid="c", more=f"<CORRECTFITID>{target}<CORRECTACTION>{action}")
    content = of(transaction(-1, fitid="a"), transaction(-2, fitid="b"), correction)
    assert outcome(content) == (amounts, holds)


def test_pending_lines_are_notes():
    pending = tag("BANKTRANLISTP/STMTTRNP", "<TRNTYPE>POS<DTTRAN>20260630<TRNAMT>-9.00")
    content = of(transaction(-1), transaction(-4, "HOLD"), more=pending)
    assert outcome(content) == (["-1"], [])
    assert [note.kind for note in chunks(content)[0].skipped_rows] == ["pending"] * 2


@pytest.mark.parametrize(
    ("last", "amounts", "holds"), [(95, ["-5"], []), (90, ["100", "-5", "90"], DOUBT)]
)
def test_balances_among_the_lines_do_not_count(last, amounts, holds):
    opening = transaction(100, more="<MEMO>Saldo Anterior")
    content = of(opening, transaction(-5), transaction(last, more="<MEMO>Saldo do dia"))
    assert outcome(content) == (amounts, holds)


def test_an_investment_statement_gives_what_each_line_does_to_its_cash():
    lines = {
        tag("INVBANKTRAN", transaction(500)): "500",
        trade("BUYSTOCK", -120, 3): "-120",
        trade("BUYMF", 80, 2): "-80",
        trade("BUYMF", 80, -2): "80",
        trade("SELLSTOCK", 45, -1): "45",
        trade("INCOME", "1.25"): "1.25",
        trade("REINVEST", -7, 1): "0",
        trade("JRNLFUND", 60): "0",
    }
    content = of(*lines, kind="INVSTMTRS", more=tag("INV401KBAL", "<TOTAL>9000"))
    assert outcome(content) == (list(lines.values()), [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN[: PLAIN.index("</STMTRS>")], "does not end with </OFX>"),
        (PLAIN[: PLAIN.index("100.00")] + PLAIN, "starts again before its </OFX>"),
        (PLAIN.replace(">INFO", ">ERROR<MESSAGE>Locked"), r"error from the bank \(0 Locked\)"),
        (PLAIN.replace("<OFX>", "<!DOCTYPE OFX><OFX>"), "has a DOCTYPE"),
        (PLAIN.replace("<TRNAMT>-12.50", ""), "without its <TRNAMT>"),
        (PLAIN.replace("</STMTTRN>\n<STMTTRN>", ""), "with two amounts"),
        (PLAIN.replace("<STMTTRN>", "", 1), "in no known kind of transaction"),
        (PLAIN.replace("-12.50", "1,200"), "whose comma may or may not be decimal"),
        (PLAIN.replace("-12.50", "NaN"), "which is no number"),
        (PLAIN.replace("20260603", "20260631"), "as a date"),
        (of(trade("BUYGOLD", -1), kind="INVSTMTRS"), "in no known kind of transaction"),
        (download(ofx_statement(), tag("LOANSTMTRS", "")), "has a loan statement"),
        (download(), "is OFX without a bank, card or investment statement"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_its_fault(content, message):
    with pytest.raises(UnreadableError, match=message):
        read(content, "a.ofx")


def test_a_value_that_never_ends_meets_the_limit():
    with pytest.raises(UnreadableError, match=str(limits.RECORD)):
        read(of(transaction(1, more="<MEMO>" + "x" * 22_000_000)))


def test_a_block_may_end_anywhere(monkeypatch):
    content = CLOSED.replace(SGML, XML).replace("Café", "<!-- <A> --><![CDATA[Café <B>]]>")
    expected = read(content)
    for size in (1, 7):
        monkeypatch.setattr("lakeweir.ingest.formats.ofx.tags.BLOCK", size)
        assert read(content) == expected


def test_damage_raises_nothing_but_a_refusal():
    content, chance = ofx(3), random.Random(102)
    for _ in range(400):
        start, other = chance.randrange(len(content)), chance.randrange(len(content))
        put = content[other : other + chance.randrange(30)]
        with suppress(UnreadableError):
            amounts, _ = outcome(content[:start] + put + content[start + chance.randrange(9) :])
            assert len(amounts) <= 3
