"""A snapshot that arrives in order is compared with the current rows, and with no others."""

import random

from lakeweir.transform.silver.build import Builder
from tests.lakehouse import Lakehouse

NAMES = [f"story_{seed}" for seed in range(6)]
ENTITY = "{kind: snapshot, key: id, max_shrink_percent: 100, columns: {id: text, size: integer}}"
DAYS = range(1, 7)


def rows(chance):
    """Keys come, go and change. Some are unreadable, doubled or without a key."""
    keys = [key for key in "abcde" for _ in range(chance.choice((0, 1, 1, 1, 1, 2)))]
    keys += [""] * (chance.random() < 0.2)
    return "id,size\n" + "".join(f"{key},{chance.choice('1112x')}\n" for key in keys)


def test_snapshots_in_order_read_only_the_new_one_and_equal_a_full_rebuild(tmp_path, monkeypatch):
    house = Lakehouse(
        tmp_path, "source: s\nentities:\n" + "".join(f"  {n}: {ENTITY}\n" for n in NAMES)
    )
    build_entity, read = Builder.build_entity, []

    def noting(builder, increment):
        read.append("all" if increment.is_whole else increment.deliveries)
        return build_entity(builder, increment)

    monkeypatch.setattr(Builder, "build_entity", noting)
    for day in DAYS:
        for name in NAMES:
            content, as_of = rows(random.Random(f"{name} {day}")), f"2026-06-0{day}T00:00:00Z"
            house.release_in_advance(house.drop(name, str(day), content, as_of=as_of))
        house.run_dirty()
    assert set(read) == {"all", *((str(day),) for day in DAYS[1:])}
    assert read.count("all") == len(NAMES)

    step_by_step = house.contents("silver", "set_aside")
    assert house.weir("run", "--full-refresh").status == 1
    assert house.contents("silver", "set_aside") == step_by_step
