"""`weir run` tells the channels of `environments.local`."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from lakeweir.app.local_alerts import alerting, failing_channels
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.state.history import CurrentState
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_settings
from tests.e2e.api.test_schedules import RULES as BOOKS
from tests.lakehouse import Lakehouse
from tests.standins.chat import TOKEN
from tests.unit.ingest.dock import GOOD, RULES

SETTINGS = """
name: test
environments:
  local:
    channels:
      desk: {type: teams, url: {secret: TEAMS}, topics: deliveries}
      ops: {type: slack, url: {secret: SLACK}, topics: rest}
"""
REJECTED, CRASHED = "payment 1 is rejected (ROW_COUNT_MISMATCH)", "the last run (UNFINISHED)"


@pytest.fixture
def house(tmp_path, hooks):
    return Lakehouse(tmp_path, RULES, SETTINGS)


def causes(document):
    return [problem["cause"] for problem in document["problems"]]


def well():
    return Health(CurrentState(), lambda: 0, (), (), is_behind=False)


def test_a_run_tells_once_and_shows_a_channel_that_fails_until_it_has_caught_up(house, hooks):
    house.drop("payment", "1", GOOD, rows=9)
    house.weir("run", "--dry-run")
    assert hooks.requests == []
    hooks.replies["teams"] = [(404, {})]
    assert causes(house.run(status=1)) == ["CHANNEL_FAILED", "ROW_COUNT_MISMATCH"]
    assert "It answered HTTP 404." in house.weir("status").out
    stored = b"".join(f.read_bytes() for f in (house.root / ".weir/lake").rglob("*") if f.is_file())
    assert TOKEN.encode() not in stored
    for expected in ([REJECTED], []):
        assert causes(house.run(status=1)) == ["ROW_COUNT_MISMATCH"]
        assert hooks.titles("teams") == expected
    assert house.weir("delivery", "retire", "1", "--reason", "a test").status == 0
    house.run()
    assert (hooks.titles("teams"), hooks.titles("slack")) == ([f"Resolved: {REJECTED}"], [])


def test_a_check_that_fails_already_tells_of_each_further_day_once(tmp_path, hooks):
    books = Lakehouse(tmp_path, BOOKS, SETTINGS)

    def told(entity, row):
        books.drop(entity, row[0], f"id,day,amount\n{row}\n")
        books.weir("run")
        return hooks.titles("slack")

    books.drop("payment", "0", "id,day,amount\n")
    (title,) = told("invoice", "a,2026-06-01,10")
    assert told("invoice", "b,2026-06-02,20") == [title]
    assert "over the limit on 2 days" in str(hooks.requests[-1].body)
    assert told("payment", "b,2026-06-03,20") == []
    assert told("payment", "a,2026-06-03,10") == [f"Resolved: {title}"]


def test_a_run_that_cannot_start_tells_once_and_keeps_its_own_error(house, hooks):
    house.write("rules/rules.yml", "entities: [lovelace")
    assert [house.weir("run").status for _ in range(2)] == [2, 2]
    assert "lovelace" not in json.dumps(hooks.posted)
    assert hooks.titles("slack") == [CRASHED]


def test_a_run_that_was_killed_is_told_of_before_the_next_and_one_under_way_is_not(house, hooks):
    layout = Layout(house.root)
    with alerting(layout, well):
        with pytest.raises(OSError, match="busy"), alerting(layout, well):
            raise OSError("busy")
        killed = Layout(house.copy_to(house.root.with_name(f"{house.root.name}-killed")).root)
    assert hooks.requests == []
    with alerting(killed, well):
        assert hooks.titles("slack") == [CRASHED]
    assert hooks.titles("slack") == [f"Resolved: {CRASHED}"]


def test_the_others_hear_of_a_channel_that_has_been_dead_for_an_hour(house, hooks, monkeypatch):
    def run(minutes):
        def health():
            return Health(CurrentState(), lambda: 0, (), (), False, tuple(failing_channels(layout)))

        with alerting(layout, health, lambda: datetime.now(UTC) + timedelta(minutes=minutes)):
            return

    layout, dead = Layout(house.root), "alerts cannot be sent to ops (CHANNEL_FAILED)"
    with monkeypatch.context() as patch:
        patch.delenv("SLACK")
        house.write("rules/rules.yml", "[")
        house.weir("run")
        for minutes, expected in ((0, []), (61, [dead]), (200, [])):
            run(minutes)
            assert hooks.titles("teams") == expected
    run(300)
    run(305)
    assert hooks.titles("slack") == [CRASHED, f"Resolved: {CRASHED}"]
    assert hooks.titles("teams") == [f"Resolved: {dead}"]


def test_a_failed_pull_and_faulty_files_are_told_without_a_row(house, hooks):
    pull = "pull: {kind: folder, folder: outbox, entity: payment, settle_seconds: 0}\n"
    house.write("rules/rules.yml", RULES + pull)
    house.write("outbox/a.csv", "lovelace,10.00\nb,1.00\n")
    house.write("outbox/b.csv", "id,amount\nlovelace,1.00,lovelace\nb,lovelace\n")
    house.write("outbox/c.csv", "id,amount\nlovelace,1.00\n")
    house.weir("run", "--pull")
    house.write("outbox/c.csv", "id,amount\nlovelace2,20.00\n")
    house.weir("run", "--pull")
    assert "lovelace" not in json.dumps(hooks.posted)
    assert hooks.titles("slack") == ["shop could not be pulled (PULL_FAILED)"]
    assert len(hooks.titles("teams")) >= 2


def test_channels_on_this_machine_add_nothing_to_the_sum_of_the_budgets(house):
    house.write("weir.yml", f"{SETTINGS}  prod: {{}}\nbudget: {{monthly: 200}}")
    assert list(load_settings(Layout(house.root)).budgets) == ["prod"]


def test_the_doctor_tries_each_channel_only_when_asked(house, hooks):
    house.weir("doctor")
    assert hooks.requests == []
    hooks.replies["teams"] = [(401, {})]
    said = house.weir("doctor", "--test-alerts", "--json")
    found = {each["check"]: each["status"] for each in said.json["checks"]}
    assert (said.status, found) == (2, {"channel desk": "FAIL", "channel ops": "PASS"})
    assert (hooks.titles("slack"), TOKEN in said.out) == (["A test message"], False)
    house.write("weir.yml", "name: test")
    assert "no channel" in house.weir("doctor", "--test-alerts").out
