"""Each problem is told once, and so is its end, but only when it has really ended."""

import json
from datetime import UTC, datetime

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.cloud.monitoring.news import Found, tell
from lakeweir.cloud.monitoring.raised import RAISED
from lakeweir.core.causes import Cause
from lakeweir.outputs.alerts.post import Post, Route
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.state.history import CurrentState
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.reconcile.results import Result, Rung
from tests.integration.adapters.store_contract import put

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)
BREAK = Result.of(Rung.BUSINESS, "bank", (1, 2), "GBP").failing("MISSING", ["a key"])
TITLE = "business bank GBP (MISSING)"


@pytest.fixture
def lake(tmp_path):
    return FolderStore(tmp_path)


def health_with(*things):
    ladder = tuple(each for each in things if isinstance(each, Result))
    others = tuple(each for each in things if isinstance(each, OpenProblem))
    return Health(CurrentState(), lambda: 0, (), ladder, is_behind=False, hosting=others)


def told(lake, *things):
    sent, health = [], health_with(*things)
    found = [Found.of(each) for each in health.problems]
    tell(lake, Post([Route("all", sent.append)], lambda: NOW), found, health)
    return sent


def titles(lake, *things):
    return [alert.title for alert in told(lake, *things)]


def problem(kind, subject, cause):
    about = subject.partition(" is ")[0] if kind == "delivery" else None
    return OpenProblem(
        kind=kind, subject=subject, cause=cause, detail="", next_step="", about=about
    )


def test_a_break_and_its_end_are_each_told_once_and_again_if_it_comes_back(lake):
    for _ in range(2):
        (first,), again, (last,) = told(lake, BREAK), told(lake, BREAK), told(lake)
        assert (first.title, again, last.title) == (TITLE, [], f"Resolved: {TITLE}")
        assert (first.topic, last.topic, last.resolves) == ("breaks", "breaks", (first.key,))
        assert told(lake) == []


@pytest.mark.parametrize(
    "meanwhile",
    [
        Result.not_checked(Rung.BUSINESS, "backlog", "more batches wait"),
        Result.not_checked(Rung.BUSINESS, "bank", "silver.payment is not up to date"),
        Result.not_checked(Rung.BUSINESS, "bank", "out of memory", Cause.QUERY_FAILED),
        problem("hosting", "nothing can load", "RECORD_DAMAGED"),
    ],
)
def test_a_check_that_was_not_made_has_neither_ended_nor_come_back(lake, meanwhile):
    told(lake, BREAK)
    later = [*told(lake, meanwhile), *told(lake, BREAK)]
    assert [alert for alert in later if alert.topic == "breaks"] == []
    assert titles(lake) == [f"Resolved: {TITLE}"]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (
            ("delivery", "payment 1 is held", "SCHEMA_DRIFT"),
            ("payment 1 is rejected", "BAD_MANIFEST"),
        ),
        (("hosting", "a run has not ended", "RUN_STUCK"), ("it stopped", "LOADING_HALTED")),
    ],
)
def test_a_problem_that_turns_into_another_has_not_ended(lake, first, then):
    told(lake, problem(*first))
    title = "{} ({})".format(*then)
    assert titles(lake, problem(first[0], *then)) == [title]
    assert titles(lake) == [f"Resolved: {title}"]


def test_a_lake_of_the_last_release_repeats_nothing_and_loses_nothing(lake):
    gate = problem("gate", "payment failed the gate unique", "GATE_FAILED")
    (unsent,), (sent,) = (Found(each).keys for each in health_with(gate, BREAK).problems)
    seen = dict.fromkeys((sent, unsent), "2026-06-10T02:15:00Z")
    stored = {"format_version": 1, "first_seen": seen, "sent": [sent], "failure": "452"}
    put(lake, RAISED, json.dumps(stored).encode())
    assert titles(lake, gate, BREAK) == ["payment failed the gate unique (GATE_FAILED)"]
    assert titles(lake, gate) == [f"Resolved: {TITLE}"]
