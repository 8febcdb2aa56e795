"""Four months of made-up trade, sent into landing/ as a careless sender would send it.

    python sample.py            March to June, with May sent twice and June cut short
    python sample.py --repair   June again, whole

Each file repeats the last days of the month before, and April's has a few bad rows.
"""

import argparse
import csv
import hashlib
import io
import json
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

LANDING = Path(__file__).resolve().parent / "landing"
SEED = 2011
FIRST_DAY, LAST_DAY = date(2011, 3, 1), date(2011, 6, 30)
OVERLAP = timedelta(days=3)
HEADER = "Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country"
UK = "United Kingdom"
PRODUCTS = (
    ("10101", "HERON TEA TOWEL", Decimal("2.95")),
    ("10102", "ENAMEL MUG, RIVER BLUE", Decimal("3.75")),
    ("10103A", "PAPER LANTERN, AMBER", Decimal("1.65")),
    ("10103a", "PAPER LANTERN, AMBER", Decimal("1.65")),
    ("10104", 'WILLOW BASKET 12"', Decimal("8.50")),
    ("10105", "OTTER DOORSTOP", Decimal("12.75")),
    ("10106", "BEESWAX CANDLE PAIR", Decimal("4.25")),
    ("10107", "KINGFISHER GIFT TAGS", Decimal("0.42")),
)


class Line(NamedTuple):
    invoice: str
    stock_code: str
    description: str
    quantity: int | str
    invoiced_at: str
    price: Decimal
    customer_id: int | None
    country: str


# Good lines of the kinds that trip people up.
ODDITIES = (
    # Customer 20999 moves to Ireland and back. The second order is on 10 April in UTC.
    Line("800001", *PRODUCTS[0][:2], 12, "2011-03-08 10:15:00", Decimal("2.95"), 20999, UK),
    Line("800002", *PRODUCTS[0][:2], 6, "2011-04-11 00:30:00", Decimal("2.95"), 20999, "EIRE"),
    Line("800003", *PRODUCTS[0][:2], 6, "2011-06-14 16:40:00", Decimal("2.95"), 20999, UK),
    Line("800004", "10105", "dropped", -3, "2011-03-17 09:05:00", Decimal("0"), None, UK),
    Line("A800005", "B", "Bad debt", 1, "2011-05-12 14:50:00", Decimal("-310.40"), None, UK),
    Line("800006", "10108", "SPARE WICK", 1, "2011-05-19 11:20:00", Decimal("0.001"), 20001, UK),
)
BAD_ROWS = (
    Line("900001", "", "NO STOCK CODE", 2, "2011-04-05 10:00:00", Decimal("3.75"), 20001, UK),
    Line("900002", "10102", "NO SUCH DAY", 2, "2011-04-31 10:00:00", Decimal("3.75"), 20001, UK),
    Line("900003", "10102", "HALF A MUG", "1.5", "2011-04-07 10:00:00", Decimal("3.75"), None, UK),
    Line("Q900004", "10102", "A QUOTE", 40, "2011-04-08 10:00:00", Decimal("3.75"), 20002, UK),
)


def trade() -> list[Line]:
    """Every good line once, in order of time: what Silver should end up with."""
    random, invoices = Random(SEED), count(700001)
    lines = list(ODDITIES)
    for age in range((LAST_DAY - FIRST_DAY).days + 1):
        for _ in range(random.randint(2, 6)):
            clock = time(random.randint(8, 17), random.randrange(60))
            moment = datetime.combine(FIRST_DAY + timedelta(days=age), clock)
            # The pool of customers grows by one a day, so that each month has a cohort.
            customer = None if random.random() < 0.2 else 20001 + random.randrange(40 + age)
            lines += _invoice(random, next(invoices), moment, customer)
    return sorted(lines, key=lambda line: line.invoiced_at)


def _invoice(random: Random, number: int, at: datetime, customer: int | None) -> Iterator[Line]:
    country = {7: "France", 8: "Germany"}.get((customer or 0) % 10, UK)
    invoice, sign = (f"C{number}", -1) if random.random() < 0.06 else (str(number), 1)
    for code, description, price in random.sample(PRODUCTS, random.randint(1, 5)):
        quantity = sign * random.choice((1, 2, 4, 6, 12, 24))
        line = Line(invoice, code, description, quantity, str(at), price, customer, country)
        is_scanned_twice = random.random() < 0.01
        yield from [line] * (2 if is_scanned_twice else 1)
    if country != UK:
        yield Line(invoice, "POST", "POSTAGE", sign, str(at), Decimal("18.00"), customer, country)


def extract(month: int) -> list[Line]:
    """A month's lines, and the last days of the month before once more."""
    start, end = date(2011, month, 1) - OVERLAP, date(2011, month + 1, 1)
    return [line for line in trade() if str(start) <= line.invoiced_at < str(end)]


def send(delivery: str, lines: list[Line], *, folder: str = "", cut: bool = False) -> None:
    """Writes the file, and then the manifest, which always describes the whole file."""
    text = io.StringIO()
    csv.writer(text).writerows([HEADER.split(","), *lines])
    content = text.getvalue().encode()
    file = LANDING / folder / f"lines-{delivery}.csv"
    manifest = {
        "manifest_version": 1,
        "entity": "transaction_line",
        "delivery": delivery,
        "files": [
            {
                "path": file.name,
                "bytes": len(content),
                "sha256": hashlib.sha256(content).hexdigest(),
                "rows": len(lines),
            }
        ],
        "totals": [
            {"column": "price", "currency": "GBP", "sum": str(sum(line.price for line in lines))}
        ],
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content[: len(content) * 2 // 3] if cut else content)
    file.with_suffix(".manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    print(f"Sent {file.relative_to(LANDING)}: {len(lines)} lines{', cut short' if cut else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Send made-up invoice lines into landing/.")
    parser.add_argument("--repair", action="store_true", help="send the cut file again, whole")
    if parser.parse_args().repair:
        send("2011-06", extract(6))
        return
    send("2011-03", extract(3))
    send("2011-04", [*extract(4), *BAD_ROWS])
    send("2011-05", extract(5))
    send("2011-05", extract(5), folder="sent-again")
    send("2011-06", extract(6), cut=True)


if __name__ == "__main__":
    main()
