from itertools import permutations

import pytest

from tests.lakehouse import Lakehouse

ORDERS = {f"order_{''.join(map(str, order))}": order for order in permutations(range(3))}
STORY = {
    1: "steady,1\nfilled,\nleaves,1\nreturns,1\ngarbled,1\nunsure,1\ndoubled,1\n",
    2: "steady,1\nfilled,5\ngarbled,x\nunsure,1\ndoubled,2\ndoubled,3\n",
    3: "steady,1\nsteady,1.0\nfilled,5\nreturns,1\n,9\ngarbled,x\ndoubled,x\n",
}


def snapshot(house, entity, day, rows, delivery=None):
    house.drop(entity, delivery or str(day), "id,size\n" + rows, as_of=f"2026-06-0{day}T00:00:00Z")


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    entity = "{kind: snapshot, key: id, columns: {id: text, size: integer}}"
    names = (*ORDERS, "story", "emptied", "twice")
    rules = "source: s\nentities:\n" + "".join(f"  {name}: {entity}\n" for name in names)
    for name in ("story", "emptied"):
        rules = rules.replace(f"{name}: {{", f"{name}: {{max_shrink_percent: 100, ")
    house = Lakehouse(tmp_path_factory.mktemp("snapshots"), rules)
    for turn in range(3):
        for name, order in ORDERS.items():
            snapshot(house, name, order[turn] + 1, ["a,1\n", "a,2\n", "a,1\n"][order[turn]])
        snapshot(house, "story", turn + 1, STORY[turn + 1])
        snapshot(house, "emptied", turn + 1, "" if turn else "a,1\n")
        rows = "a,1\nb,2\n" if turn else "b,2.0\na,1\n"
        snapshot(house, "twice", 1, rows + "c,x\n", f"copy-{turn}")
        house.run_dirty()
    return house


def history(house, entity, key):
    return house.rows(
        f"select size, day(_valid_from), day(_valid_to), _is_stale from silver.{entity}_history "
        f"where id = '{key}' order by _valid_from"
    )


@pytest.mark.parametrize("entity", ORDERS)
def test_snapshots_a_b_a_give_three_intervals_in_any_order_of_arrival(house, entity):
    assert history(house, entity, "a") == [(1, 1, 2, False), (2, 2, 3, False), (1, 3, None, False)]
    assert house.rows(f"select size, _delivery from silver.{entity}") == [(1, "3")]


@pytest.mark.parametrize(
    ("key", "intervals"),
    [
        pytest.param("steady", [(1, 1, None, False)], id="unchanged values are one interval"),
        pytest.param("filled", [(None, 1, 2, False), (5, 2, None, False)], id="null to a value"),
        pytest.param("leaves", [(1, 1, 2, False)], id="an absent key is closed"),
        pytest.param("returns", [(1, 1, 2, False), (1, 3, None, False)], id="a gap is kept"),
        pytest.param("garbled", [(1, 1, None, True)], id="a quarantined key stays, stale"),
        pytest.param("doubled", [(1, 1, None, True)], id="so does a conflicting one"),
        pytest.param("unsure", [(1, 1, None, True)], id="an unreadable key closes nothing"),
    ],
)
def test_history_follows_the_snapshots(house, key, intervals):
    assert history(house, "story", key) == intervals


def test_the_latest_table_holds_exactly_the_open_intervals(house):
    latest = house.rows("select id, size, _is_stale from silver.story order by id")
    open_ones = "select id, size, _is_stale from silver.story_history where _valid_to is null"
    assert len(latest) == 6
    assert latest == house.rows(f"{open_ones} order by id")


def test_an_empty_snapshot_closes_every_key_where_the_rules_allow_one(house):
    assert history(house, "emptied", "a") == [(1, 1, 2, False)]
    assert house.rows("select _disposition from set_aside.emptied") == [("deleted",)]


def test_the_same_snapshot_under_several_ids_counts_once(house):
    assert house.rows("select id, _delivery from silver.twice order by id") == [
        ("a", "copy-0"),
        ("b", "copy-0"),
    ]


def test_two_different_snapshots_at_one_time_fail_a_gate_until_one_is_retired(house, tmp_path):
    house = house.copy_to(tmp_path / "rival")
    snapshot(house, "twice", 1, "a,1\n", "rival")
    failed = [p["subject"] for p in house.run(status=1)["problems"] if p["kind"] == "gate"]
    assert failed == ["twice failed the gate one_snapshot_per_time"]
    assert house.value("select count(*) from silver.twice") == 2

    house.weir("delivery", "retire", "rival", "--reason", "sent by mistake")
    house.run_dirty()


@pytest.fixture(scope="module")
def resolved(house, tmp_path_factory):
    house = house.copy_to(tmp_path_factory.mktemp("resolved") / "copy")
    house.weir("quarantine", "resolve", "story", "--cause", "MISSING_KEY", "--reason", "a test")
    house.weir("quarantine", "resolve", "twice", "--delivery", "copy-1", "--reason", "a test")
    return house, house.run_dirty()


def test_resolving_a_row_without_a_key_closes_no_other_key(resolved):
    house, run = resolved
    assert "MISSING_KEY" not in run["quarantine"]["story"]
    assert history(house, "story", "unsure") == [(1, 1, None, True)]
    (check,) = (each for each in run["checks"] if each["check_name"] == "quarantine:story")
    assert any("from an earlier snapshot" in place for place in check["differences"])


def test_resolving_a_row_in_one_copy_of_a_snapshot_does_not_make_the_copies_differ(resolved):
    _, run = resolved
    assert run["quarantine"]["twice"] == {"BAD_VALUE": 2}
    assert {problem["cause"] for problem in run["problems"]} == {"MUCH_QUARANTINED"}
