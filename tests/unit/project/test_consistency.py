"""Rules that are well formed, and make no sense together."""

import json

import pytest

COLUMNS = {"id": "text", "shop": "text", "at": "timestamp", "qty": "integer"}
SHOP = {"key": ["id", "shop"], "columns": {"id": "text", "shop": "text"}}
LINES = {"kind": "lines", "key": [], "files_overlap": False}
PIN = {"entity": "sale", "url": "http://localhost/a.csv", "bytes": 1, "sha256": "0" * 64}
GBP, USD = {"code": "GBP"}, {"code": "USD"}
LONDON = "name: test\ntimezone: Europe/London"


def rules(columns=None, others=None, pull=(), **fields):
    sale = {"key": "id", "columns": COLUMNS | (columns or {})} | fields
    entities = {"sale": sale, "shop": SHOP} | (others or {})
    return json.dumps({"source": "s", "entities": entities, "pull": pull})


def column(kind, **options):
    return rules({"x": {"type": kind, **options}})


def with_fee(compute):
    money = {"gross": "money", "fee": {"type": "money", "currency": USD}, "rate": "decimal"}
    return rules(money | {"net": {"type": "money", "compute": compute}}, currency=GBP)


def balance(**fields):
    money = {"left": "money", "paid": "money", "fee": {"type": "money", "currency": USD}}
    return rules(money, currency=GBP, balance={"column": "left", "amount": "paid"} | fields)


def parent(entity, *columns, **fields):
    return rules(parents=[{"entity": entity, "columns": columns}], **fields)


def check(expect, severity="quarantine"):
    return {"name": "rule", "expect": expect, "severity": severity}


FAULTS = [
    (rules(key=[]), "sale: kind events needs a key"),
    (rules(**LINES | {"key": "id"}), "key: lines have no key"),
    (rules(files_overlap=True), "files_overlap: applies only to kind: lines"),
    (rules(kind="snapshot", version="at"), "version: applies only to kind: events"),
    (rules(**LINES, deleted_when="qty = 0"), "deleted_when: applies only to kind: events"),
    (rules(key="idd"), "key: no column 'idd'; did you mean 'id'?"),
    (rules(key=["id", "id"]), "key: names a column twice"),
    (rules(version="shop"), "version: shop must be timestamp or integer or date, not text"),
    (rules(key=["id", "at"], version="at"), "version: is part of the key"),
    (column("money"), "x: money needs a currency"),
    (rules(currency={"column": "qty"}), "column: qty must be text, not integer"),
    (
        rules({"x": {"type": "text", "compute": "'GBP'"}}, currency={"column": "x"}),
        "column: must come from the file",
    ),
    (rules(version="as_of"), "version: no column 'as_of'; did you mean '_as_of'?"),
    (rules(kind="snapshot", version="_as_of"), "sale.version: applies only to kind: events"),
    (column("money", currency={"column": "shpo"}), "x.currency.column: no column 'shpo'"),
    (column("money", currency={"column": "at"}), "x.currency.column: at must be text"),
    (column("money", currency="GBP"), "x.currency: expected `key: value` pairs"),
    (column("decimal", currency=GBP), "currency: applies to money; this column is decimal"),
    (column("integer", minor_units=True), "minor_units: applies to money"),
    (column("money", minor_units=True, currency={"code": "BTC"}), "BTC has no minor unit"),
    (column("money", minor_units=True, currency={"code": "KWD"}), "set scale: 3"),
    (column("money", minor_units=True, currency=GBP, compute="qty"), "this one is computed"),
    (column("date", epoch="s"), "epoch: applies to timestamp"),
    (column("timestamp", epoch="ns"), "epoch: should be 's', 'ms' or 'us'"),
    (column("timestamp", join="Date"), "join: needs two or more headers"),
    (column("timestamp", join=["a", "b"], **{"from": "c"}), "join: lists the headers itself"),
    (with_fee("gross - coalesce(fee, 0)"), "compute: net is in GBP, and fee in USD"),
    (balance(column="lfet"), "balance.column: no column 'lfet'; did you mean 'left'?"),
    (balance(amount="shop"), "balance.amount: shop must be integer or decimal or money"),
    (balance(amount="left"), "balance.amount: is the balance itself"),
    (balance(amount="fee"), "balance.amount: must be in the same currency as left"),
    (balance(per=["shop", "acount"]), "balance.per: no column 'acount'"),
    (balance(per="paid"), "balance.per: names the columns that tell accounts apart"),
    (balance(order_by="shop"), "balance.order_by: shop must be timestamp or integer or date"),
    (column("integer", scale=2), "scale: applies to decimal, money; this column is integer"),
    (column("text", min=1), "min: applies to"),
    (column("date", pattern="a"), "pattern: applies to text"),
    (column("boolean", allowed=["y"]), "allowed: applies to text, integer"),
    (column("text", compute="id", **{"from": "a"}), "from: a column is either computed or read"),
    (column("decimal", min="1,000"), "min: expected a value such as 1234.5, found '1,000'"),
    (column("date", max="09/06/2026"), "max: expected a value such as 2026-06-09"),
    (column("integer", allowed=["one"]), "allowed: expected a value such as"),
    (column("integer", min=10, max=9), "max: is below min (10)"),
    (column("timestamp", min="2026-06-09", max="2026-06-08T22:00Z"), "max: is below min"),
    (column("timestamp", min="2026-10-25 01:30"), "min: the clocks change"),
    (column("text", allowed=["no", "NO"]), "allowed: lists a value twice"),
    (column("text", pattern="(a"), "pattern: is not a regular expression"),
    (column("text", pattern="(?=a)b"), "pattern: (?= is not understood by both engines"),
    (column("text", pattern=r"(a)\1"), r"pattern: \1 is not understood"),
    (column("text", pattern=r"\d++"), "pattern: ++ is not understood"),
    (column("text", compute="qty + 1"), "compute: must give a text value"),
    (column("integer", compute="x + 1"), "compute: no column x"),
    (rules(where="qty"), "where: must give a boolean value, but 'qty' gives number"),
    (rules(deleted_when="gone"), "deleted_when: no column gone"),
    (rules(checks=[check("true"), check("true")]), "checks[1].name: another check is called rule"),
    (rules(checks=[check("_occurrence = 1", "warn")]), "expect: no column _occurrence"),
    (parent("shpo", "id"), "entity: no entity 'shpo'; did you mean 'shop'?"),
    (parent("shop", "id", "shpo"), "columns: no column 'shpo'"),
    (parent("shop", "id"), "columns: must match the key of shop, in order: id text, shop text"),
    (parent("shop", "id", "qty"), "columns: must match the key of shop"),
    (parent("shop", "shop", "id"), "columns: are in another order than the key of shop"),
    (parent("log", "id", others={"log": SHOP | LINES}), "entity: log has no key to refer to"),
    (parent("sale", "shop"), "parents: sale -> sale is a circle"),
    (rules(others={"quarantine": SHOP}), "silver.quarantine has this name"),
    (rules(others={"stg_sale": SHOP}), "the staging model of sale has this name"),
    (rules(kind="snapshot", others={"sale_history": SHOP}), "the history of sale has this name"),
    (rules(pull=[PIN | {"entity": "sales"}]), "no such entity in this file; did you mean 'sale'?"),
    (rules(kind="snapshot", pull=[PIN]), "sale is a snapshot, so give `as_of`"),
    (rules(pull=[PIN | {"as_of": "2026-10-25 01:30"}]), "as_of: the clocks change"),
    (rules(pull=[PIN | {"url": "https://"}]), "url: expected an address such as"),
    (rules(pull=[PIN | {"url": "ftp://localhost/a"}]), "url: expected an address"),
]
SOUND = {
    "a parent": parent("shop", "id", "shop"),
    "only a column's own currency": column("money", currency=GBP, minor_units=True),
    "a conversion": with_fee("gross - round(fee * rate, 2)"),
    "a balance in no order": balance(per="shop", order_by=[]),
    "signs in a class": column("text", pattern=r"[*+?]+\++\(?=\\1"),
    "a chain of computes": rules(
        {"x": {"type": "integer", "compute": "qty * 2"}, "y": {"type": "decimal", "compute": "x"}}
    ),
    "lines that may or may not overlap": rules(kind="lines", key=[]),
    "a gate on repeats": rules(
        **LINES | {"files_overlap": True}, checks=[check("_occurrence = 1", "warn")]
    ),
}


@pytest.mark.parametrize(("text", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_reported_once(problems, text, message):
    (problem,) = problems(text, LONDON)
    assert message in problem


@pytest.mark.parametrize("text", SOUND.values(), ids=SOUND)
def test_sound_rules_have_no_problems(problems, text):
    assert problems(text) == []


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(rules({"id": "txt"}, where="id <> ''"), id="a key column's type"),
        pytest.param(rules(**LINES | {"kind": "line"}), id="the kind"),
        pytest.param(rules({"x": "money"}, currency="GBP"), id="the currency"),
        pytest.param(parent("shop", "id", others={"shop": SHOP | {"kind": "?"}}), id="a parent"),
    ],
)
def test_what_only_follows_from_a_fault_is_not_reported_too(problems, text):
    assert len(problems(text)) == 1
