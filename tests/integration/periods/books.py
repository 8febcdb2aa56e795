"""A small firm's books: invoices with lines, a bank account, and balances. It needs no dbt."""

from decimal import Decimal

from tests.lakehouse import Lakehouse

SETTINGS = "name: firm\ntimezone: America/New_York"
RULES = """
source: firm
entities:
  invoice:
    key: [id]
    version: edit
    deleted_when: total = 0
    currency: {column: currency}
    max_quarantined_percent: 100
    columns: {id: text, edit: integer, issued_at: timestamp, currency: text, total: money}
  fee:
    key: [id]
    currency: {code: USD}
    max_quarantined_percent: 100
    parents: [{entity: invoice, columns: [invoice]}]
    columns: {id: text, invoice: text, amount: money}
  bank:
    kind: lines
    files_overlap: false
    currency: {code: USD}
    max_shrink_percent: 100
    columns: {day: date, reference: text, amount: money}
  balance:
    kind: snapshot
    key: [account]
    currency: {code: USD}
    max_shrink_percent: 100
    columns: {account: text, owed: money}
"""
HEADERS = {
    "invoice": "id,edit,issued_at,currency,total",
    "fee": "id,invoice,amount",
    "bank": "day,reference,amount",
    "balance": "account,owed",
}
MODELS = {
    "dbt/models/fct_invoice.sql": """
        select id as invoice_id, {{ weir_business_day('issued_at') }} as day, currency, total
        from {{ ref('invoice') }}
    """,
    "dbt/models/daily.sql": """
        select day, currency, count(*) as invoices, sum(total) as billed
        from {{ ref('fct_invoice') }} where total < 5000 group by day, currency
    """,
    "dbt/models/monthly.sql": """
        select substr(cast(day as string), 1, 7) as month, currency, sum(billed) as billed
        from {{ ref('daily') }} group by 1, 2
    """,
    "dbt/models/models.yml": """
        models:
          - name: fct_invoice
            config:
              materialized: table
              meta:
                grain: [invoice_id]
                table_reason: test
                mirrors: {table: invoice, key: {invoice_id: id}, amounts: [total]}
          - name: daily
            config:
              materialized: table
              meta:
                grain: [day, currency]
                table_reason: test
                sums:
                  table: fct_invoice
                  where: total < 5000
                  by: [day]
                  rows: invoices
                  amounts: {billed: total}
          - name: monthly
            config:
              materialized: table
              meta:
                grain: [month, currency]
                table_reason: test
                period: month
                sums:
                  table: daily
                  by: {month: "substr(cast(day as string), 1, 7)"}
                  amounts: [billed]
    """,
}


def csv_of(entity, *rows):
    return "\n".join([HEADERS[entity], *rows, ""])


def parts_of(figures, table, column, currency=None):
    """One figure of a bridge, as (reported, amounts by cause, now)."""
    name = table, column, currency
    (figure,) = (f for f in figures if (f["table"], f["column"], f["currency"]) == name)
    return figure["reported"], {p["cause"]: p["amount"] for p in figure["parts"]}, figure["now"]


class Firm(Lakehouse):
    def send(self, entity, delivery, *rows, **fields):
        return self.drop(entity, delivery, csv_of(entity, *rows), **fields)

    def ok(self, *arguments):
        said = self.weir(*arguments, "--json", "--debug")
        assert said.status == 0, said.err + said.out
        return said.json

    def changed(self):
        """Runs, and gives the periods that the run says have changed."""
        problems = self.weir("run", "--json", "--debug").json["problems"]
        assert {each["cause"] for each in problems} <= {"PERIOD_CHANGED"}, problems
        return [each["subject"][:7] for each in problems]

    def bridge(self, period="2026-01"):
        figures = self.ok("changes", period)["figures"]
        for each in figures:
            parts = sum(Decimal(part["amount"]) for part in each["parts"])
            assert Decimal(each["reported"]) + parts == Decimal(each["now"])
        return figures


def open_firm(root):
    """January and a little of February, loaded. New York's January ends at 05:00 UTC."""
    firm = Firm(root, RULES, SETTINGS)
    firm.send(
        *("invoice", "jan", "1,1,2026-01-05T12:00:00Z,USD,100", "2,1,2026-01-20T12:00:00Z,USD,200"),
        *("3,1,2026-02-01T04:59:59Z,USD,30", "4,1,2026-02-01T05:00:00Z,USD,4000"),
        *("5,1,2026-01-01T04:59:59Z,USD,700", "6,1,2026-01-09T12:00:00Z,EUR,60"),
    )
    firm.send("invoice", "more", "7,1,2026-01-10T12:00:00Z,USD,7")
    firm.send("fee", "jan", "a,1,1.10", "b,4,4.40")
    firm.send("bank", "jan", "2026-01-06,x,5", "2026-01-06,x,5", "2026-01-31,y,9", "2026-02-01,z,1")
    firm.send("balance", "jan", "cash,10", "loan,20", as_of="2026-01-31T20:00:00Z")
    firm.send("balance", "feb", "cash,11", "loan,22", as_of="2026-02-03T20:00:00Z")
    return firm
