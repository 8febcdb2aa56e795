"""Generates open invoices and receipts with sloppy references, and the key to their true pairs."""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import product

from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching import Break, Line

_SIDE = {"from": "silver.any", "key": "id", "amount": "amount", "currency": "GBP", "day": "day"}
CHECKS = {"paid": BusinessCheck.model_validate({"ours": _SIDE, "theirs": _SIDE})}
_STARTS = "Ash Oak Elm Black White Green Brad Stan Mill Nor Sut West Hart King Lang Whit Red Cold"
_ENDS = "ford ley ton wood field well by ham worth bury croft dale more stead wick bridge"
_TRADES = (
    "Bakery Builders Dental Design Farms Florists Garage Joinery Lettings Logistics Media Motors "
    "Opticians Plumbing Printing Roofing Salon Studio Tailors Travel Vets Wines Catering Cleaning"
)
_PLANS = (Decimal("29.00"), Decimal("49.00"), Decimal("99.00"))
_CASES = {"one": 55, "plan": 10, "fee": 6, "batch": 6, "instalments": 5, "unpaid": 10, "stray": 8}


def item(key, amount, text="", day=0, **fields):
    """An open break: ours if its key starts with INV, and else theirs."""
    is_ours, amount, zero = key.startswith("INV"), Decimal(amount), Decimal(0)
    day = date(2026, 1, 1) + timedelta(day)
    texts = {"text": text, "status": "booked"}
    usual = {
        "check_name": "paid",
        "item_key": key,
        "business_day": day,
        "cause": "ONLY_OURS" if is_ours else "ONLY_THEIRS",
        "amount": amount if is_ours else -amount,
        "currency": "GBP",
        "is_due": True,
        "ours": amount if is_ours else zero,
        "theirs": zero if is_ours else amount,
        "lines": (Line(is_ours, "silver.any", day, amount, None, {}, texts),),
    }
    return Break(**dict.fromkeys(("age_days", "counterparty", "note")) | usual | fields)


def receipt(number, amount, text="", day=3, **fields):
    return item(f"their line without a key: {number}", amount, text, day, **fields)


@dataclass
class Books:
    breaks: list[Break] = field(default_factory=list)
    answers: list[frozenset[str]] = field(default_factory=list)
    """The keys of each true match."""

    def score(self, suggestions):
        """Count true pairs of an invoice and a receipt. A match is right only if it is whole."""
        answers = set(self.answers)
        right = [each for each in suggestions if frozenset(each.keys) in answers]
        sure = sum(each.sure for each in suggestions)
        return {
            "pairs": sum(len(each) - 1 for each in answers),
            "found": sum(len(each.keys) - 1 for each in right),
            "suggested": len(suggestions),
            "wrong": len(suggestions) - len(right),
            "sure": sure,
            "wrong_and_sure": sure - sum(each.sure for each in right),
        }


def generate(size, seed, *, all_equal=False):
    """Return books of about `size` open items. With `all_equal`, each is for 49.00."""
    writer = _Writer(size, random.Random(seed), all_equal)
    cases = {
        k: n for k, n in _CASES.items() if not all_equal or k in ("one", "plan", "unpaid", "stray")
    }
    while len(writer.books.breaks) < size:
        (case,) = writer.random.choices(list(cases), list(cases.values()))
        getattr(writer, case)(writer.random.choice(writer.customers), writer.random.randrange(90))
    writer.random.shuffle(writer.books.breaks)
    return writer.books


class _Writer:
    """Has a method for each of `_CASES`, which adds one such case to the books."""

    def __init__(self, size, chance, all_equal):
        self.books, self.random, self.all_equal = Books(), chance, all_equal
        parts = product(_STARTS.split(), _ENDS.split(), _TRADES.split())
        names = [f"{start}{end} {trade}" for start, end, trade in parts]
        chance.shuffle(names)
        customers = min(size // 6 + 1, len(names) * 3 // 4)
        self.customers, self.strangers = names[:customers], names[customers:]
        self.number = 10_000

    def one(self, name, day):
        invoice = self._invoice(name, day, self._amount())
        self._pay(name, [invoice], [invoice.amount])

    def plan(self, name, day):
        """A subscription, with some months unpaid."""
        amount = _PLANS[1] if self.all_equal else self.random.choice(_PLANS)
        for month in range(3):
            invoice = self._invoice(name, day % 30 + 30 * month, amount)
            if self.random.random() < 0.85:
                self._pay(name, [invoice], [amount])

    def fee(self, name, day):
        invoice = self._invoice(name, day, self._amount())
        fee = round(invoice.amount * Decimal("0.014") + Decimal("0.20"), 2)
        self._pay(name, [invoice], [invoice.amount - (15 if invoice.amount > 500 else fee)])

    def batch(self, name, day):
        days = sorted(day + self.random.randrange(20) for _ in range(self.random.randint(2, 4)))
        invoices = [self._invoice(name, each, self._amount()) for each in days]
        self._pay(name, invoices, [sum(each.amount for each in invoices)])

    def instalments(self, name, day):
        invoice, parts = self._invoice(name, day, self._amount()), self.random.randint(2, 3)
        part = round(invoice.amount / parts, 2)
        self._pay(name, [invoice], [part] * (parts - 1) + [invoice.amount - part * (parts - 1)])

    def unpaid(self, name, day):
        self._invoice(name, day, self._amount())

    def stray(self, name, day):
        """A receipt for no open invoice, often beside an unpaid one of the same amount."""
        amount, roll = self._amount(), self.random.random()
        if roll < 0.4:
            self._invoice(name, day, amount)
        payer = name if roll > 0.8 else self.random.choice(self.strangers)
        quoted = self.random.choice(["", str(self.random.randrange(1_000, 999_999))])
        self._receipt(amount, self._text(payer, quoted), day + self.random.randrange(10))

    def _amount(self):
        roll = self.random.random()
        if self.all_equal:
            return _PLANS[1]
        if roll < 0.25:
            return (
                self.random.choice(_PLANS)
                if roll < 0.1
                else Decimal(50 * self.random.randint(1, 20))
            )
        return Decimal(1_000 + int(self.random.lognormvariate(10, 1))).scaleb(-2)

    def _invoice(self, name, day, amount):
        self.number += self.random.choice((1, 1, 1, 2, 5))  # The others were paid under their keys.
        self.books.breaks.append(item(f"INV-{self.number}", amount, f"{name} Ltd", day))
        return self.books.breaks[-1]

    def _receipt(self, amount, text, day):
        self.books.breaks.append(receipt(len(self.books.breaks), amount, text, day))
        return self.books.breaks[-1]

    def _pay(self, name, invoices, amounts):
        day, receipts = (invoices[-1].business_day - date(2026, 1, 1)).days, []
        for amount in amounts:
            day += int(self.random.triangular(0, 35, 5))
            is_quoted, is_named = self.random.random() < 0.75, self.random.random() < 0.92
            quoted = " ".join(self._quote(each.item_key[4:]) for each in invoices if is_quoted)
            receipts.append(self._receipt(amount, self._text(name * is_named, quoted), day))
        self.books.answers.append(frozenset(each.item_key for each in (*invoices, *receipts)))

    def _quote(self, number):
        at, roll = self.random.randrange(len(number) - 1), self.random.random()
        if roll < 0.1:
            number = number[:at] + number[at + 1] + number[at] + number[at + 2 :]
        elif roll < 0.2:
            slip = self.random.choice(["", str(self.random.randrange(10))])
            number = number[: at + 1] + slip + number[at + 2 :]
        return self.random.choice(["INV ", "INV", "inv.", "", "#", "REF 00"]) + number

    def _text(self, name, quoted):
        """As a bank gives it: in capitals, with the name and the whole cut short."""
        if name and self.random.random() < 0.08:
            at = self.random.randrange(1, len(name))
            name = name[:at] + name[at + 1 :]
        name = f"{name} Ltd"[: self.random.choice((12, 18, 30))] if name else ""
        return f"{self.random.choice(['FPI', 'BGC', 'TFR'])} {name} {quoted}".upper()[:50]
