"""Arrival order, batching, holds and failed gates change nothing: incremental equals a rebuild."""

import random
from itertools import pairwise

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: s
entities:
  shop:
    kind: snapshot
    key: id
    columns: {id: text, size: integer}
  slip:
    key: id
    version: seq
    deleted_when: op = 'D'
    where: coalesce(op, '') <> 'test'
    currency: {column: currency}
    columns: {id: text, seq: integer, op: text, shop_id: text, amount: money, currency: text}
    parents: [{entity: shop, columns: shop_id}]
    checks: [{name: not_poisoned, expect: amount <> 666, severity: error}]
  leg:
    key: [slip_id, number]
    columns: {slip_id: text, number: integer, odds: decimal}
    parents: [{entity: slip, columns: slip_id}]
  line:
    kind: lines
    files_overlap: true
    columns: {slip_id: text, qty: integer}
    parents: [{entity: slip, columns: slip_id}]
  note:
    kind: lines
    files_overlap: false
    columns: {shop_id: text, qty: integer, serial: integer}
    parents: [{entity: shop, columns: shop_id}]
"""
SHOPS, SLIPS = [*"ABCDE"], [*"abcdefghijklmnop", ""]
COLUMNS = {
    "shop": {"id": SHOPS, "size": ["1", "1", "2", "", "x"]},
    "slip": {
        "id": SLIPS,
        "seq": ["1", "2", "3", "4", "5", "x"],
        "op": [*[""] * 8, "D", "test"],
        "shop_id": ["A", "B", "E", *[""] * 5],
        "amount": ["1", "1.0", "1.00", "2.50", "x"],
        "currency": ["GBP", "GBP", "GBP", "EUR"],
    },
    "leg": {"slip_id": SLIPS, "number": ["1", "2"], "odds": ["1.5", "1.50", "1.5", "2", "1.555"]},
    "line": {"slip_id": SLIPS[:6], "qty": ["1", "1.0", "2", "x"]},
    "note": {"shop_id": SHOPS, "qty": ["1", "x"], "serial": [*map(str, range(10_000))]},
}
SCHEMAS = ("bronze", "silver", "set_aside")
HOLDS = ("SUPERSEDES_UNKNOWN", "BAD_REPLACEMENT", "SHORT_SNAPSHOT", "CONFLICTING_EXPORT")


def dirty_deliveries(chance):
    for entity, columns in COLUMNS.items():
        for number in range(6):
            count = chance.randint(0, 4 if entity == "shop" else 20)
            rows = [[chance.choice(values) for values in columns.values()] for _ in range(count)]
            fields = {"as_of": f"2026-06-0{number + 1}"}
            if number and chance.random() < 0.3:
                fields["supersedes"] = f"d{chance.randrange(number)}"
            yield (
                entity,
                f"d{number}",
                "".join(",".join(r) + "\n" for r in [columns, *rows]),
                fields,
            )
    # Between the arrival of this one and of its correction, a gate fails.
    header = ",".join(COLUMNS["slip"])
    yield "slip", "poison", f"{header}\na,9,,,666,GBP\nb,9,,,1,GBP\nq,1,,,1,GBP\n", {}
    yield "slip", "antidote", f"{header}\nb,8,,,2,GBP\nq,1,,,1,GBP\n", {"supersedes": "poison"}


def drop_all(house, deliveries):
    for entity, delivery, text, fields in deliveries:
        house.drop(entity, delivery, text, **fields)


@pytest.mark.parametrize("seed", range(4))
def test_any_order_and_batching_of_the_same_deliveries_equals_a_full_rebuild(tmp_path, seed):
    chance = random.Random(seed)
    deliveries = list(dirty_deliveries(chance))
    at_once = Lakehouse(tmp_path / "at_once", RULES)
    drop_all(at_once, deliveries)
    at_once.run_dirty(*HOLDS)

    arrivals = deliveries + chance.sample(deliveries, 3)
    chance.shuffle(arrivals)
    cuts = [0, *sorted(chance.sample(range(1, len(arrivals)), 6)), len(arrivals)]
    piecemeal, seen = Lakehouse(tmp_path / "piecemeal", RULES), set()
    for start, end in pairwise(cuts):
        drop_all(piecemeal, arrivals[start:end])
        seen |= {delivery for _, delivery, _, _ in arrivals[start:end]}
        is_poisoned = "poison" in seen and "antidote" not in seen
        said = piecemeal.run_dirty(*HOLDS, *("GATE_FAILED", "NOT_LOADED_TO_SILVER") * is_poisoned)
        assert any(problem["kind"] == "gate" for problem in said["problems"]) == is_poisoned

    expected = at_once.contents(*SCHEMAS)
    assert piecemeal.contents(*SCHEMAS) == expected
    assert any("held" in row for table in expected.values() for row in table)
    assert len(expected["silver.slip"]) > 3
    assert len(at_once.rows("select distinct reason from silver.quarantine")) > 4
