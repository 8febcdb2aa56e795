"""Text as it is delivered, and what Silver must make of it. Each key is an entity's one column."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal


@dataclass(frozen=True)
class Refused:
    reason: str
    advice: str = ""


BAD, LOST, NOT_ALLOWED = Refused("BAD_VALUE"), Refused("LOST_PRECISION"), Refused("NOT_ALLOWED")
at = datetime.fromisoformat
JUNE_9 = date(2026, 6, 9)

# name: (the column's rules, the entity's file options, [(text, result)])
CASES = {
    "whole": (
        "integer",
        "{}",
        [
            ("17850.0", 17850),
            ("1.5", LOST),
            ("1_000", BAD),
            ("0x1F", BAD),
            ("1e3", BAD),
            ("1,000", 1000),
            ("+007", 7),
            ("(3)", -3),
            ("£3", BAD),
            ("9223372036854775807", 2**63 - 1),
            ("9223372036854775808", LOST),
            ("", None),
        ],
    ),
    "pounds": (
        "money",
        "{}",
        [
            ("12.3400", Decimal("12.34")),
            ("12.345", LOST),
            ("NaN", BAD),
            ("Infinity", BAD),
            ("1,234.50", Decimal("1234.50")),
            ("12,34", Refused("BAD_VALUE", "decimal_mark")),
            ("0,123", BAD),
            ("1,234,56.00", BAD),
            ("1,234 567.00", BAD),
            ("1 234 567.5", Decimal("1234567.5")),
            ("1'234.50", Decimal("1234.50")),
            ("(5.00)", Decimal(-5)),
            ("5.00-", Decimal(-5)),
            ("−5.00", Decimal(-5)),
            ("-(5.00)", BAD),
            ("--5", BAD),
            ("(5.00", BAD),
            ("-", BAD),
            (".", BAD),
            (".5", Decimal("0.5")),
            ("100.", Decimal(100)),
            ("$5.00", Refused("BAD_VALUE", "currency")),
            ("5.00 EUR", BAD),
            ("£5.00 EUR", BAD),
            ("-£1,000", Decimal(-1000)),
            ("£-5.10", Decimal("-5.10")),
            ("(£5)", Decimal(-5)),
            ("GBP 5", Decimal(5)),
            ("  5.00\u00a0", Decimal(5)),
            ("883406386745030.3", Decimal("883406386745030.30")),
            ("12345678901234567", LOST),
        ],
    ),
    "comma_decimals": (
        "{type: decimal, scale: 3}",
        '{decimal_mark: ","}',
        [
            ("-1.234,56", Decimal("-1234.56")),
            ("12,34", Decimal("12.34")),
            ("1.234", Decimal(1234)),
            ("12.34", Refused("BAD_VALUE", "decimal_mark")),
            ("0,0005", LOST),
        ],
    ),
    "bounded": (
        "{type: decimal, min: 0.1, max: 10, required: true}",
        "{}",
        [
            ("0.10", Decimal("0.1")),
            ("10", Decimal(10)),
            ("0.09", NOT_ALLOWED),
            ("10.01", NOT_ALLOWED),
            (" ", Refused("MISSING_REQUIRED")),
        ],
    ),
    "london": (
        "timestamp",
        "{timezone: Europe/London}",
        [
            ("2026-01-01T10:00:00+02:00", at("2026-01-01 08:00")),
            ("2026-01-01 10:00:00.5 -0330", at("2026-01-01 13:30:00.5")),
            ("2026-01-01 10:00+02", at("2026-01-01 08:00")),
            ("2026-06-09T10:00:00Z", at("2026-06-09 10:00")),
            ("2026-06-09 10:00:00 UTC", at("2026-06-09 10:00")),
            ("2026-06-09 10:00:00", at("2026-06-09 09:00")),
            ("2026-06-09", at("2026-06-08 23:00")),
            ("2026-10-25 00:59:59", at("2026-10-24 23:59:59")),
            ("2026-10-25 01:30:00", Refused("AMBIGUOUS_VALUE", "offset")),
            ("2026-10-25 01:30:00+01:00", at("2026-10-25 00:30")),
            ("2026-10-25 02:00:00", at("2026-10-25 02:00")),
            ("2026-03-29 01:30:00", BAD),
            ("2026-03-29 02:00:00", at("2026-03-29 01:00")),
            ("9 June 2026 14:05", at("2026-06-09 13:05")),
            ("Tue, 09 Jun 2026 14:05:00 GMT", at("2026-06-09 14:05")),
            ("Jan 9, 2026 12:05 AM", at("2026-01-09 00:05")),
            ("1/19/2026 12:05:07 PM", at("2026-01-19 12:05:07")),
            ("2026/1/9 9:05 pm", at("2026-01-09 21:05")),
            ("2026-01-09 13:05 PM", BAD),
            ("2026-01-01 24:00:00", BAD),
            ("2026-02-30 10:00:00", BAD),
            ("2026-01-01 10:00:00 PST", BAD),
            ("2026-01-01T10:00:00.123456000Z", at("2026-01-01 10:00:00.123456")),
            ("2026-01-01T10:00:00.1234567Z", LOST),
            ("1767261600", BAD),
            ("epoch", BAD),
        ],
    ),
    "utc": (
        "{type: timestamp, min: 2026-01-01}",
        "{}",
        [
            ("2026-01-01T10:00:00+02:00", at("2026-01-01 08:00")),
            ("2026-10-25 01:30:00", at("2026-10-25 01:30")),
            ("2026-01-01T10:00:00.25Z", at("2026-01-01 10:00:00.25")),
            ("2025-12-31 23:59:59", NOT_ALLOWED),
        ],
    ),
    "any_order": (
        "date",
        "{}",
        [
            ("03/04/2026", Refused("AMBIGUOUS_VALUE", "date_order")),
            ("25/12/2026", date(2026, 12, 25)),
            ("12/25/2026", date(2026, 12, 25)),
            ("25/13/2026", BAD),
            ("9-Jun-26", Refused("AMBIGUOUS_VALUE", "century")),
            *((text, JUNE_9) for text in ("2026/06/09", "2026.6.9", "20260609", "9 Jun 2026")),
            *((text, JUNE_9) for text in ("9th June 2026", "June 9, 2026", "09-JUN-2026")),
            ("2026-06-09 00:00:00", JUNE_9),
            ("2026-06-09 10:00:00", LOST),
            ("9 Juneteenth 2026", BAD),
            ("2026", BAD),
        ],
    ),
    "day_first": (
        "date",
        "{date_order: dmy, century: 2000}",
        [
            ("03/04/2026", date(2026, 4, 3)),
            ("3.4.26", date(2026, 4, 3)),
            ("9-Jun-26", JUNE_9),
            ("2026-06-09", JUNE_9),
            ("12/25/2026", Refused("BAD_VALUE", "date_order")),
        ],
    ),
    "month_first": ("date", "{date_order: mdy}", [("03/04/2026", date(2026, 3, 4))]),
    "flag": (
        "boolean",
        "{}",
        [("TRUE", True), ("no", False), ("1", True), ("2", BAD), ("maybe", BAD)],
    ),
    "words": (
        "text",
        "{}",
        [
            *((text, text) for text in ("007", "NA", "null", "NO", "=1+1", "<script>", "{{ 1 }}")),
            *((text, text) for text in ("'; drop table x; --", '12" rule, steel', "a\nb", "c:\\")),
            ("\u00a0 padded\t", "padded"),
        ],
    ),
    "listed": (
        """{type: text, allowed: [NO, 007, "it's", '{{ 1 }}', 'a\\b']}""",
        "{}",
        [
            ("no", "NO"),
            ("007", "007"),
            ("7", NOT_ALLOWED),
            ("IT'S", "it's"),
            ("{{ 1 }}", "{{ 1 }}"),
            ("1", NOT_ALLOWED),
            ("A\\B", "a\\b"),
        ],
    ),
    "patterned": (
        r"{type: text, pattern: 'P-\d{2}|Q'}",
        "{}",
        [("P-12", "P-12"), ("P-123", NOT_ALLOWED), ("xQ", NOT_ALLOWED)],
    ),
}
