"""Writes open items as a project of invoices and a bank statement."""

from tests.lakehouse import Lakehouse

_RULES = r"""
source: shop
entities:
  invoice:
    key: id
    currency: {code: GBP}
    columns: {id: text, text: text, day: date, amount: money}
  bank:
    key: id
    currency: {code: GBP}
    columns: {id: integer, text: text, day: date, amount: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: id, amount: amount, currency: GBP, day: day, show: text}
    theirs:
      from: silver.bank
      key: {column: text, extract: 'INV-\d+'}
      amount: amount
      currency: GBP
      day: day
"""


def write_project(root, breaks):
    project = Lakehouse(root, _RULES)
    rows = {"invoice": [], "bank": []}
    for number, each in enumerate(breaks):
        (line,) = each.lines
        entity, key = ("invoice", each.item_key) if line.is_ours else ("bank", number)
        rows[entity].append(f"{key},{line.texts['text']},{line.day},{line.amount:.2f}\n")
    for entity, lines in rows.items():
        project.drop(entity, entity, "id,text,day,amount\n" + "".join(lines))
    return project
