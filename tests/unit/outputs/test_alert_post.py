"""The outbox: who gets what, once, whatever another channel does."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.enforcement.state import Switch, Teardowns
from lakeweir.outputs.alerts.alert import Alert
from lakeweir.outputs.alerts.outbox import Outbox
from lakeweir.outputs.alerts.post import LOG, BusyError, Post, Route, names_for
from lakeweir.project.settings.environments import Environment

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)


def alert(key, topic="pipeline", at=NOW):
    return Alert(key=key, at=at, kind="problem", topic=topic, title=key, subject=key)


class Office:
    def __init__(self, *keys):
        self.now, self.outbox = NOW, Outbox().plus(map(alert, keys))
        self.errors, self.tried = {}, []

    def send(self, *names, **wait):
        """Gives each attempt. The outbox is stored as JSON in between."""
        self.now += timedelta(**wait)
        post = Post([Route(name, self._sender(name)) for name in names], lambda: self.now)
        self.tried = []
        self.trouble = post.send(self.outbox, self._store)
        return self.tried

    def _store(self, outbox):
        self.outbox = Outbox.model_validate_json(outbox.model_dump_json())

    def _sender(self, name):
        def send(alert):
            self.tried.append(f"{name} {alert.key}")
            if name in self.errors:
                raise self.errors[name]

        return send


def test_a_dead_channel_neither_repeats_nor_holds_up_another_and_catches_up_in_order():
    office = Office("1", "2")
    office.errors["a"] = ServiceError("It is gone.")
    assert (office.send("a", "b"), office.trouble) == (["a 1", "b 1", "b 2"], {"a": "It is gone."})
    office.outbox = office.outbox.plus([alert("3"), alert("1")])
    assert office.send("a", "b") == ["b 3", "a 1"]
    office.errors.clear()
    assert (office.send("a", "b"), office.trouble) == (["a 1", "a 2", "a 3"], {})
    assert office.outbox == Outbox(taken=dict.fromkeys("123", NOW))


def test_a_channel_that_asks_for_a_pause_gets_it_and_is_trouble_only_after_an_hour():
    office = Office("1")
    office.errors["a"] = BusyError("Too many.", timedelta(minutes=40))
    assert [office.send("a", minutes=each) for each in (0, 39, 1)] == [["a 1"], [], ["a 1"]]
    assert office.trouble == {}
    assert (office.send("a", minutes=20), office.trouble) == ([], {"a": "Too many."})


def test_a_channel_that_is_removed_keeps_nothing_waiting():
    office = Office("1")
    office.errors["a"] = ServiceError("It is gone.")
    office.send("a", "b")
    assert (office.send("b"), office.outbox.unsent, office.outbox.failures) == ([], (), {})


def test_a_crash_repeats_only_the_message_that_was_under_way():
    office = Office("1", "2")
    office.errors["b"] = MemoryError()
    with pytest.raises(MemoryError):
        office.send("a", "b")
    office.errors.clear()
    assert office.send("a", "b") == ["b 1", "b 2"]


@pytest.mark.parametrize(
    ("topics", "topic", "takers"),
    [
        ({"finance": ["breaks"], "ops": ["rest"]}, "breaks", {"finance"}),
        ({"finance": ["breaks"], "ops": ["rest"]}, "spend", {"ops"}),
        ({"finance": ["breaks"], "all": []}, "breaks", {"finance", "all"}),
        ({"finance": ["breaks"], "all": []}, "spend", {"all"}),
        ({"finance": ["breaks"], "desk": ["deliveries"]}, "spend", {"finance", "desk"}),
    ],
)
def test_each_alert_goes_to_those_who_ask_for_it_or_else_to_all(topics, topic, takers):
    routes = [Route(name, None, each) for name, each in ({LOG: []} | topics).items()]
    assert names_for(alert("1", topic), routes) == {LOG, *takers}


def test_the_recipients_get_everything_until_a_channel_routes_them():
    given = {"recipients": "a@example.com", "mail": {"host": "h", "sender": "b@example.com"}}
    finance = {"finance": {"type": "mail", "to": "c@example.com", "topics": "breaks"}}
    for more, topics in (({}, ()), ({"ops": {"type": "mail", "topics": "rest"}}, ("rest",))):
        channels = Environment(**given, channels=finance | more).all_channels
        assert [each.topics for each in channels.values() if not each.to] == [topics]


@pytest.mark.parametrize("kind", [Switch, Teardowns])
def test_what_the_last_release_had_not_mailed_is_sent_and_nothing_else(kind):
    at = "2026-06-10T02:15:00Z"
    unsent = {"kind": "kill", "key": "new", "at": at, "reason": "ada asked", "threshold": None}
    stored = {"format_version": 1, "outbox": {"taken": {"old": at, "new": at}, "unsent": [unsent]}}
    office = Office()
    office.outbox = kind.model_validate_json(json.dumps(stored)).outbox.plus([alert("old")])
    assert [each.title for each in office.outbox.unsent] == ["Compute is stopped: ada asked"]
    assert office.send("mail") == ["mail new"]
