"""A project with every kind of entity and model, and four runs in its life."""

from random import Random

RULES = """
source: shop
entities:
  shop:
    kind: snapshot
    key: id
    columns: {id: text, region: text}
  sale:
    key: id
    version: seq
    deleted_when: is_void
    currency: {code: GBP}
    columns: {id: text, seq: integer, day: date, shop: text, amount: money, is_void: boolean}
    parents: [{entity: shop, columns: shop}]
  banked:
    kind: lines
    files_overlap: true
    currency: {code: GBP}
    columns: {sale: text, day: date, amount: money}
business_checks:
  sales_vs_bank:
    ours: {from: gold.fct_sale, key: id, amount: amount, currency: "'GBP'", day: day}
    theirs: {from: silver.banked, key: sale, amount: amount, currency: "'GBP'", day: day}
"""
_MODELS = {
    "fct_sale": """
        {{ config(materialized='incremental', meta={
            'grain': 'id', 'table_reason': 'a test',
            'days': {'column': 'day', 'follows': {'sale': 'day'}},
            'mirrors': {'table': 'sale', 'key': 'id', 'amounts': 'amount'},
        }) }}
        select id, day, shop, amount from {{ ref('sale') }}
    """,
    "daily": """
        {{ config(materialized='incremental', meta={
            'grain': ['day', 'shop'], 'table_reason': 'a test', 'days': {'column': 'day'},
            'sums': {'table': 'fct_sale', 'by': ['day', 'shop'], 'amounts': 'amount'},
        }) }}
        select day, shop, sum(amount) as amount from {{ ref('fct_sale') }} group by day, shop
    """,
}


def _trade(books, week):
    """Corrections move sales to other days. Some are void, bad, or of a shop that is to come."""
    random, sales, banked = Random(week), [], []
    for number in random.sample(range(3000), 2000):
        day, shop = f"2026-06-{random.randint(1, 9) + 5 * week:02}", random.randint(0, week + 3)
        amount = f"{random.randint(1, 9999) / 100:.2f}" if random.random() < 0.98 else "n/a"
        sales.append(f"s{number},{week},{day},{shop},{amount},{random.random() < 0.05}\n")
        banked.append(f"s{number},{day},{amount}\n")
    for part in range(4):
        books.drop(
            "sale", f"{week}-{part}", "id,seq,day,shop,amount,is_void\n" + _part(sales, part)
        )
        books.drop("banked", f"{week}-{part}", "sale,day,amount\n" + _part(banked, part))
    shops = "".join(f"{shop},{random.choice('NS')}\n" for shop in range(week + 3))
    books.drop("shop", str(week), f"id,region\n{shops}", as_of=f"2026-06-0{week + 1}T00:00Z")


def _part(lines, number):
    """Each overlaps the next."""
    return "".join(lines[number * 500 : number * 500 + 520])


def first_load(books):
    for name, model in _MODELS.items():
        books.write(f"dbt/models/{name}.sql", model)
    _trade(books, 0)


def next_week(books):
    _trade(books, 1)


def corrections(books):
    _trade(books, 2)
    books.drop("banked", "again", "sale,day,amount\ns1,2026-06-01,1.00\n", supersedes="0-1")
    assert books.weir("delivery", "retire", "sale", "1-2", "--reason", "a test").status == 0


def changed_rules(books):
    """The archive is read again, and the tables are built anew."""
    books.edit(
        "rules/rules.yml", "    version: seq\n", "    version: seq\n    file: {nulls: n/a}\n"
    )
    _trade(books, 3)


EPISODES = (first_load, next_week, corrections, changed_rules)
