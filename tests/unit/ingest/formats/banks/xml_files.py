"""CAMT and OFX files, from their parts or of any size."""

from datetime import date, timedelta
from decimal import Decimal

from tests.unit.ingest.files import chunks

IBAN = "DE00123456780000000001"
_KINDS = {53: ("Stmt", "Stmt"), 52: ("AcctRpt", "Rpt"), 54: ("DbtCdtNtfctn", "Ntfctn")}
SGML = "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\nENCODING:USASCII\nCHARSET:1252\n\n"


def tag(path, *inside):
    text = "".join(map(str, inside))
    for name in reversed(path.split("/")):
        text = f"<{name}>{text}</{name}>"
    return text


def amt(amount, currency="EUR", name="Amt"):
    return f'<{name} Ccy="{currency}">{amount}</{name}>'


def signed(amount, currency="EUR"):
    side = "DBIT" if str(amount).startswith("-") else "CRDT"
    return amt(str(amount).lstrip("-"), currency) + tag("CdtDbtInd", side)


def balance(kind, amount, day="2026-06-01", currency="EUR"):
    return tag("Bal", tag("Tp/CdOrPrtry/Cd", kind), signed(amount, currency), tag("Dt/Dt", day))


def entry(amount, *details, day="2026-06-01", status="BOOK", currency="EUR", more="", batch=""):
    inside = batch + "".join(tag("TxDtls", each) for each in details)
    return tag(
        "Ntry",
        signed(amount, currency),
        tag("Sts", status),
        tag("BookgDt/Dt", day),
        more,
        inside and tag("NtryDtls", inside),
    )


def statement(*parts, opening=None, closing=None, day="2026-06-01", account=IBAN, kind=53):
    ends = {"OPBD": opening, "CLBD": closing}
    return tag(
        _KINDS[kind][1],
        tag("Id", "S1"),
        tag("Acct/Id/IBAN", account),
        *(balance(name, amount, day) for name, amount in ends.items() if amount is not None),
        *parts,
    )


def page(number, is_last, *parts):
    paging = tag("StmtPgntn", tag("PgNb", number), tag("LastPgInd", str(is_last).lower()))
    return statement(paging, *parts)


def document(*statements, kind=53, version="02", header=""):
    message = tag(f"BkToCstmr{_KINDS[kind][0]}", tag("GrpHdr", header), *statements)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.0{kind}.001.{version}">'
        f"{message}</Document>\n"
    )


def transaction(amount, kind=None, *, day="20260601", fitid="1", more=""):
    kind = kind or ("DEBIT" if str(amount).startswith("-") else "CREDIT")
    return (
        f"<STMTTRN>\n<TRNTYPE>{kind}\n<DTPOSTED>{day}\n<TRNAMT>{amount}\n<FITID>{fitid}\n"
        f"{more}</STMTTRN>\n"
    )


def ofx_statement(*lines, kind="STMTRS", account="1001", days=("20260601", "20260630"), more=""):
    period = f"<DTSTART>{days[0]}\n<DTEND>{days[1]}\n"
    listed = tag("INVTRANLIST" if kind == "INVSTMTRS" else "BANKTRANLIST", period, *lines)
    return tag(kind, "\n<CURDEF>USD\n", tag("BANKACCTFROM", f"<ACCTID>{account}\n"), listed, more)


def download(*statements, header=SGML, made="20260705"):
    status = tag("STATUS", "<CODE>0\n<SEVERITY>INFO\n")
    signon = tag("SIGNONMSGSRSV1/SONRS", status, f"<DTSERVER>{made}\n")
    return header + tag("OFX", signon, tag("BANKMSGSRSV1/STMTTRNRS", *statements)) + "\n"


def outcome(content):
    """The amounts, and the cause of each hold."""
    read = chunks(content, "a.txt")
    amounts = [amount for chunk in read for amount in chunk.rows["amount"].to_pylist()]
    return amounts, [hold.cause for chunk in read for hold in chunk.holds]


def _lines(count):
    for number in range(count):
        cents = number * 7919 % 99_999 + 1
        day = date(2026, 1, 1) + timedelta(days=number * 365 // max(count, 365))
        yield number, Decimal(cents if number % 3 == 0 else -cents).scaleb(-2), day


def camt(entries: int) -> bytes:
    """One statement that adds up."""
    parts, closing, day = [], Decimal("1000.00"), date(2026, 1, 1)
    for number, amount, day in _lines(entries):
        role = "Cdtr" if amount < 0 else "Dbtr"
        detail = (
            tag("Refs/EndToEndId", f"E2E-{number}")
            + tag("AmtDtls/TxAmt", amt(abs(amount)))
            + tag("RltdPties", tag(f"{role}/Nm", f"Müller {number % 97}"))
            + tag("RmtInf/Ustrd", f"Invoice {number}")
        )
        more = tag("ValDt/Dt", day) + tag("AcctSvcrRef", f"B{number:09}")
        parts.append(entry(amount, detail, day=day, more=more) + "\n")
        closing += amount
    ends = balance("OPBD", "1000.00", "2026-01-01"), balance("CLBD", closing, day)
    return document(statement(*ends, *parts)).encode()


def ofx(entries: int) -> bytes:
    """One statement, in SGML."""
    lines = (
        transaction(
            amount,
            day=f"{day:%Y%m%d}120000",
            fitid=f"B{number:09}",
            more=f"<NAME>Café {number % 97}\n<MEMO>Invoice {number}\n",
        )
        for number, amount, day in _lines(entries)
    )
    return download(ofx_statement(*lines, days=("20260101", "20261231"))).encode("cp1252")
