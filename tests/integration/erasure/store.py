"""A shop with customers, where Ada has asked to be forgotten. It needs no dbt."""

from tests.integration.periods.books import Firm

RULES = """
source: shop
entities:
  customer:
    key: [customer_id]
    version: edit
    max_quarantined_percent: 100
    columns:
      customer_id: {type: text, pattern: 'C-[0-9A-Z]+'}
      edit: integer
      name: {type: text, required: true}
      email: {type: text, pattern: '.+@.+'}
      born: date
    checks: [{name: has_two_names, expect: "name like '% %'"}]
  invoice:
    key: [invoice_no]
    currency: {code: GBP}
    max_quarantined_percent: 100
    parents: [{entity: customer, columns: [customer_id]}, {entity: clerk, columns: [clerk_id]}]
    columns:
      {invoice_no: text, customer_id: text, clerk_id: integer, day: date,
       ship_to: text, total: money}
  clerk:
    kind: snapshot
    key: [clerk_id]
    columns: {clerk_id: {type: integer, max: 99}, name: text}
  gift:
    kind: lines
    files_overlap: true
    parents: [{entity: invoice, columns: [invoice_no]}]
    columns: {invoice_no: text, message: text}
  receipt:
    key: [id]
    currency: {code: GBP}
    columns: {id: text, customer_id: text, day: date, narrative: text, amount: money}
business_checks:
  paid:
    ours: {from: silver.invoice, key: [invoice_no], amount: total, currency: GBP, day: day}
    theirs:
      from: silver.receipt
      key: [{column: narrative, extract: 'INV-[0-9]+'}]
      amount: amount
      currency: GBP
      day: day
    per: customer_id
    due: {days: 0}
"""
CATALOG = """
entities:
  customer:
    columns:
      customer_id: {personal: pseudonym}
      name: {personal: direct}
      email: {personal: direct}
      born: {personal: direct}
  invoice:
    columns:
      invoice_no: {personal: none}
      customer_id: {personal: pseudonym}
      clerk_id: {personal: pseudonym}
      ship_to: {personal: direct}
  clerk:
    columns: {clerk_id: {personal: pseudonym}, name: {personal: direct}}
  gift:
    columns: {invoice_no: {personal: none}, message: {personal: direct}}
  receipt:
    columns:
      id: {personal: none}
      customer_id: {personal: pseudonym}
      narrative: {personal: direct}
"""
MODELS = {
    "dbt/models/fct_invoice.sql": """
        select invoice_no, day, total, upper(name) as payer, ship_to
        from {{ ref('invoice') }} left join {{ ref('customer') }} using (customer_id)
    """,
    "dbt/models/dim_customer.sql": """
        select customer_id, name || ' <' || coalesce(email, '') || '>' as label
        from {{ ref('customer') }}
    """,
    "dbt/models/models.yml": """
        models:
          - name: fct_invoice
            config:
              materialized: table
              meta:
                grain: [invoice_no]
                table_reason: test
                mirrors: {table: invoice, key: [invoice_no], amounts: [total]}
          - name: dim_customer
            config: {materialized: table, meta: {grain: [customer_id], table_reason: test}}
    """,
}
CUSTOMERS = """customer_id,edit,name,email,born,phone
C-7QX9,1,Ada Quillfeather,ada.q7@example.com,1984-03-09,07700 900461
C-2,1,Bo Larch,bo@example.com,1990-01-01,07700 900002
"""
EDITS = """customer_id,edit,name,email,born
C-7QX9,2,Ada Vexworth,not-an-address-zq,1984-03-09
C-7QX9,3,Ada Vexworth,,
C-7QX9,4,Mononymzq,,
C-7QX9,5,Ada Brokenrow,x,1984-03-09,one,too many
"""
INVOICES = """invoice_no,customer_id,clerk_id,day,ship_to,total
INV-1,C-7QX9,1,2026-01-05,9 Wyvernhatch Lane,100
INV-2,C-7QX9,1,2026-01-06,9 Wyvernhatch Lane,20
INV-3,C-2,1,2026-01-07,1 Larch Row,3
"""
ADA = (
    *("C-7QX9", "Quillfeather", "ada.q7", "1984-03-09", "900461", "Vexworth", "not-an-address-zq"),
    *("Mononymzq", "Brokenrow", "Wyvernhatch", "Snugglebadger"),
)
ERASE = "erase", "customer", "--where", "email=ADA.Q7@example.com", "--reason", "request 17"


def open_store(root, models=None):
    store = Firm(root, RULES)
    for path, text in {"catalog/shop.yml": CATALOG, **(models or {})}.items():
        store.write(path, text)
    store.drop("customer", "first", CUSTOMERS)
    store.drop("customer", "edits", EDITS)
    store.drop("clerk", "staff", "clerk_id,name\n1,Cy Tallyman\n", as_of="2026-01-01T00:00:00Z")
    store.drop("invoice", "january", INVOICES)
    store.drop("gift", "gifts", "invoice_no,message\nINV-1,To Snugglebadger\nINV-3,To Mum\n")
    receipts = "R1,C-7QX9,2026-01-05,QUILLFEATHER INV-1,100\nR2,C-2,2026-01-07,LARCH INV-3,3\n"
    store.drop("receipt", "bank", f"id,customer_id,day,narrative,amount\n{receipts}")
    return store


def figures(store):
    """Every check of the ladder, with all that it counted."""
    checks = store.weir("reconcile", "--json").json["checks"]
    said = ("rung", "check_name", "currency", "status", "expected", "actual", "terms")
    return [[check[name] for name in said] for check in checks]
