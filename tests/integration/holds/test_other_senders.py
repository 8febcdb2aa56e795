"""Two senders of one entity, as far as Silver."""

from tests.lakehouse import Lakehouse
from tests.unit.ingest.ledger.test_senders import declare, send

RULES = """
source: shop
entities:
  payment:
    key: id
    version: v
    deleted_when: op = 'D'
    currency: {code: GBP}
    columns: {id: text, v: integer, op: text, amount: money}
    expected: {every: day, senders: [day-*, bolt/*], since: 2026-06-09, until: 2026-06-09}
"""
SENDERS = {"acme": {"entities": "payment"}, "bolt": {"entities": "payment"}}
DAY = {"as_of": "2026-06-09"}


def rows(*lines):
    return "".join(f"{line}\n" for line in ("id,v,op,amount", *lines))


def problems(said):
    return [(problem["subject"].split()[1], problem["cause"]) for problem in said["problems"]]


def test_a_sender_cannot_close_or_replace_anothers_keys_until_that_is_released(tmp_path):
    shop = Lakehouse(tmp_path, RULES)
    shop.drop("payment", "day-0", rows("old,1,I,5.00"))
    shop.run(status=1)
    declare(shop, SENDERS | {"acme": {"entities": "payment", "earlier_deliveries": "day-*"}})
    send(shop, "acme", "day-1", rows("a,1,I,10.00", "b,1,I,20.00", "old,2,U,6.00"), **DAY)
    send(shop, "bolt", "1", rows("x,1,I,1.00"), **DAY)
    shop.run()

    send(shop, "bolt", "2", rows("y,1,I,2.00", "a,2,D,10.00"))
    send(shop, "bolt", "3", rows("old,9,U,0.01"))
    send(shop, "acme", "4", rows("y,1,I,7.00", "b,2,U,21.00"))
    said = shop.run(status=1)
    assert sorted(problems(said)) == [(f"bolt/{n}", "OTHER_SENDERS_KEYS") for n in (2, 3)]
    assert "acme" not in str(said["problems"])
    silver = "select id, amount::int from silver.payment order by id"
    assert shop.rows(silver) == [("a", 10), ("b", 21), ("old", 6), ("x", 1), ("y", 7)]
    assert shop.rows("select sender, count(*) from ops.deliveries group by 1 order by 1") == [
        ("acme", 2),
        ("bolt", 3),
        (None, 1),
    ]
    shop.weir("report", "--out", tmp_path / "report.html")
    assert "from bolt" in (tmp_path / "report.html").read_text()

    shop.weir("delivery", "retire", "bolt/2", "--reason", "not theirs", "--yes")
    shop.weir("delivery", "release", "bolt/3", "--reason", "agreed", "--yes")
    send(
        shop,
        "acme",
        "day-1b",
        rows("a,1,I,11.00", "b,1,I,20.00", "old,2,U,6.00"),
        supersedes="day-1",
    )
    shop.run()
    assert shop.rows(silver) == [("a", 11), ("b", 21), ("old", 0), ("x", 1), ("y", 7)]
