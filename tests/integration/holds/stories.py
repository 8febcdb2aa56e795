"""Clean deliveries, and the mishaps that befall them. Each story has a year to itself."""

import csv
import io
import json
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

import openpyxl

RULES = """
source: books
entities:
  invoice:
    key: id
    version: day
    where: state <> 'void'
    currency: {code: EUR}
    file: {date_order: dmy}
    columns:
      id: text
      day: date
      state: text
      amount: {type: money, required: true}
  sale: &lines
    kind: lines
    files_overlap: false
    currency: {code: EUR}
    file: {date_order: dmy}
    columns: {day: date, text: text, amount: money}
  bank: {<<: *lines, files_overlap: true}
  stock: {kind: snapshot, key: id, currency: {code: EUR}, columns: {id: text, amount: money}}
"""
COLUMNS = {
    "invoice": ["id", "day", "state", "amount"],
    "sale": ["day", "text", "amount"],
    "bank": ["day", "text", "amount"],
    "stock": ["id", "amount"],
}
WORDS = [
    "Total Fuels",
    "Müller, Söhne",
    'The "Anchor"',
    "Summe GmbH",
    "Åre",
    "東京商事",
    "Rent",
]
TOTALS = ["Total", "Gesamt", "Razem", "合計", "Итого", ""]
BALANCES = [("Opening", "Closing"), ("Alter Saldo", "Neuer Saldo"), ("期首", "期末")]


@dataclass(frozen=True)
class Sent:
    rows: list
    """Dictionaries by column, or lists that are written as they are."""
    columns: list
    form: str = ","
    """A delimiter, xlsx or jsonl."""
    options: dict = field(default_factory=dict)
    damage: object = None

    @property
    def ending(self):
        return self.form if len(self.form) > 1 else "csv"

    def content(self):
        table = [
            r if isinstance(r, list) else [_text(r.get(c)) for c in self.columns] for r in self.rows
        ]
        if self.form == "jsonl":
            records = (dict(zip(self.columns, row, strict=True)) for row in table)
            return "".join(f"{json.dumps(record)}\n" for record in records).encode()
        if self.form == "xlsx":
            book, file = openpyxl.Workbook(), io.BytesIO()
            for row in (self.columns, *table):
                book.active.append(row)
            book.save(file)
            return file.getvalue()
        text = io.StringIO()
        csv.writer(text, delimiter=self.form).writerows([self.columns, *table])
        return (self.damage or str)(text.getvalue()).encode()


def _text(value):
    return f"{value:%d/%m/%Y}" if isinstance(value, date) else "" if value is None else str(value)


def total(rows):
    return sum(row["amount"] for row in rows)


class Story:
    """Two deliveries: a sound one, and then one that a mishap may change."""

    def __init__(self, chance, entity, year):
        self.chance, self.entity, self.year = chance, entity, year
        count = 14 if entity == "stock" else chance.choice([8, 14, 40])
        rows = [self._row(number, 20 * number // count) for number in range(2 * count)]
        self.old, self.new = rows[:count], rows[count:]
        self.right = total(rows)
        if entity == "bank":
            self.new = rows[count - 3 :]
        elif entity == "stock":
            self.old, self.new = rows[1:], rows[:-1]
            self.right = total(self.new)
        columns = chance.sample(COLUMNS[entity], len(COLUMNS[entity]))
        self.first = Sent(self.old, columns)
        self.second = Sent(self.new, columns, chance.choice([",", ";", "\t", "xlsx", "jsonl"]))

    def _row(self, number, day):
        return {
            "id": f"{'S' if self.entity == 'stock' else self.year}-{number}",
            "day": date(self.year, 3, 1) + timedelta(days=day),
            "state": "open",
            "text": f"{self.chance.choice(WORDS)} {number}",
            "amount": Decimal(self.chance.randrange(1_000, 900_000)).scaleb(-2),
        }

    def sends(self, rows=None, *, forms=(), **changes):
        form = self.second.form if not forms or self.second.form in forms else forms[0]
        rows = self.new if rows is None else rows
        self.second = replace(self.second, rows=rows, form=form, **changes)

    def labelled(self, label, amount):
        return {"id": label, "text": label, "amount": amount}

    def rewrites(self, column, spell):
        self.sends([row | {column: spell(row[column])} for row in self.new])


TEXT, TABLES = (",", ";", "\t"), (",", ";", "\t", "xlsx")
MISHAPS = {}


def mishap(*entities):
    def register(function):
        MISHAPS[function.__name__] = (function, entities or tuple(COLUMNS))
        return function

    return register


@mishap("invoice", "sale", "bank")
def a_total(story):
    story.sends([*story.new, story.labelled(story.chance.choice(TOTALS), total(story.new))])


@mishap("invoice", "sale", "bank")
def subtotals(story):
    label, halves = story.chance.choice(TOTALS), (story.new[:4], story.new[4:])
    rows = [row for half in halves for row in (*half, story.labelled(label, total(half)))]
    story.sends([*rows, story.labelled(label, total(story.new))])


@mishap("invoice", "sale", "bank")
def a_line_lost_above_its_total(story):
    story.sends([*story.new[:-1], story.labelled(story.chance.choice(TOTALS), total(story.new))])


@mishap("sale", "bank")
def balances(story):
    (opening, closing), start = story.chance.choice(BALANCES), Decimal("25000.00")
    first = story.labelled(opening, start) | {"day": story.new[0]["day"]}
    last = story.labelled(closing, start + total(story.new)) | {"day": story.new[-1]["day"]}
    story.sends([first, *story.new, last])


@mishap()
def a_second_header_in_another_order(story):
    turned = story.second.columns[::-1]
    below = [[_text(row[column]) for column in turned] for row in story.new[4:]]
    story.sends([*story.new[:4], turned, *below], forms=TABLES)


@mishap()
def cut_inside_the_last_amount(story):
    columns = sorted(story.second.columns, key="amount".__eq__)
    story.sends(forms=TEXT, columns=columns, damage=lambda text: text.rstrip()[:-4])


@mishap("sale")
def stray_quotes(story):
    rows = [row | {"text": "?" if at in (1, 5) else "x"} for at, row in enumerate(story.new)]
    story.sends(rows, forms=TEXT, damage=lambda text: text.replace("?", '"'))


@mishap()
def sorted_with_its_header(story):
    def sink_header(text):
        lines = text.splitlines(keepends=True)
        return "".join([*lines[1:4], lines[0], *lines[4:]])

    story.sends(forms=TEXT, damage=sink_header)


@mishap("invoice", "sale", "bank")
def month_first(story):
    story.rewrites("day", lambda day: f"{day:%m/%d/%Y}")


@mishap()
def decimal_commas(story):
    story.rewrites("amount", lambda amount: f"{amount:,}".translate(str.maketrans(".,", ",.")))


@mishap()
def cents_for_euros(story):
    story.rewrites("amount", lambda amount: int(amount * 100))


@mishap()
def a_column_of_other_currencies(story):
    header, code = story.chance.choice([("Währung", "JPY"), ("ccy", "usd"), ("x", "CHF")])
    rows = [row | {header: code if at % 2 else "EUR"} for at, row in enumerate(story.new)]
    story.sends(rows, columns=[*story.second.columns, header])
    story.right = None


@mishap("invoice")
def no_column_for_where(story):
    story.sends(columns=[column for column in story.second.columns if column != "state"])


@mishap("invoice")
def voided_later(story):
    voided = story.old[0] | {"state": "void", "day": story.new[-1]["day"]}
    story.sends([*story.new, voided])
    story.right -= voided["amount"]


@mishap("sale")
def sent_again(story):
    story.sends(story.chance.sample(story.old, len(story.old)))
    story.right = total(story.old)


@mishap("sale")
def some_days_again(story):
    story.sends([*story.old[story.chance.choice([0, -4]) :], *story.new])


@mishap("bank")
def a_line_changes(story):
    line = story.new[1]
    change = story.chance.choice([{"text": "CARD"}, {"day": story.new[-1]["day"]}])
    story.sends([story.new[0], line | change, *story.new[2:]])


@mishap("invoice", "sale")
def supersedes_a_mistyped_id(story):
    corrected = [row | {"amount": row["amount"] + 1} for row in story.old]
    story.sends(corrected, options={"--supersedes": f"{story.year}-frist"})
    story.right = total(corrected)


@mishap("invoice", "sale")
def an_unreadable_correction(story):
    rows = [row | {"amount": "tbc"} for row in story.old]
    story.sends(rows, options={"--supersedes": f"{story.year}-first"})
    story.right = None


@mishap("stock")
def ends_early(story):
    story.sends(story.new[: story.chance.choice([0, len(story.new) // 2])], forms=TABLES)


@mishap()
def one_amount_unreadable(story):
    story.sends([*story.new[:-1], story.new[-1] | {"amount": "n/a"}])
