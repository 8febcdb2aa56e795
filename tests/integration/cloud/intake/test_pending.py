"""The timers' work follows what is pending, and they still miss nothing."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.intake.pending import pending_paths
from lakeweir.cloud.monitoring.overdue import read_overdue
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.pipeline.state.loaded import LOADED
from tests.integration.cloud.counting import CountedSite
from tests.unit.ingest.dock import GOOD
from tests.unit.ingest.interference import Crash, Fuse, Watched


def with_history(root, deliveries):
    environment = CountedSite(root)
    environment.send(deliveries)
    environment.load()
    return environment


@pytest.fixture
def environment(tmp_path):
    return with_history(tmp_path, 2)


def waiting(environment):
    backlog = Backlog.glance(environment.lake)
    assert backlog == Backlog.read(environment.lake)
    return [accepted.delivery for accepted in backlog.deliveries]


def test_storage_calls_do_not_grow_with_history(tmp_path):
    short, long = (with_history(tmp_path / str(n), n).costs(pending=2) for n in (1, 6))
    assert long == short
    assert long["launch timer"]["landing list"] == long["sweep timer"]["landing list"] == 1


def test_a_delivery_is_pending_until_it_is_loaded(environment):
    environment.send(1)
    environment.verify()
    environment.retire("1")
    assert (waiting(environment), len(Backlog.glance(environment.lake).decisions)) == (["3"], 1)
    environment.load()
    assert (waiting(environment), Backlog.glance(environment.lake).since) == ([], None)
    assert pending_paths(environment.lake) == []


def test_a_crash_at_any_write_hides_no_accepted_delivery(environment):
    for writes in count():
        environment.send(1)
        failing = replace(environment.environment, lake=Watched(environment.lake, Fuse(writes)))
        with suppress(Crash):
            Handler(environment.project, failing, "handler").sweep()
            break
        waiting(environment)
        environment.load()
    assert len(waiting(environment)) == 1


def test_all_is_pending_again_in_a_new_workspace_however_many_batches_that_takes(environment):
    environment.replace_workspace(2)
    assert waiting(environment) == ["1", "2"]
    batch = environment.environment.settings.batch.model_copy(update={"max_rows": 1})
    environment.environment = replace(
        environment.environment,
        settings=environment.environment.settings.model_copy(update={"batch": batch}),
    )
    environment.load()
    assert waiting(environment) == ["2"]


def test_all_is_pending_again_once_the_record_of_what_is_loaded_is_gone(environment):
    environment.lake.delete(environment.lake.stat(LOADED))
    assert waiting(environment) == ["1", "2"]


def test_what_is_overdue_follows_loaded_pending_and_retired_deliveries(environment):
    def missing():
        environment.verify()
        environment.sweep_timer()
        (result,) = read_overdue(environment.lake).results
        return list(result.differences)

    assert missing() == []
    environment.drop("payment", "early", GOOD, as_of="2026-06-05T12:00:00Z")
    assert missing() == ["nothing for 2026-06-06"]
    environment.drop("payment", "moved", GOOD, as_of="2026-06-06T12:00:00Z", supersedes="2")
    assert missing() == ["nothing for 2026-06-07"]
    environment.retire("early")
    environment.retire("moved")
    environment.drop("payment", "late", GOOD, as_of="2026-06-07T12:00:00Z")
    assert missing() == []
    environment.load()
    environment.drop("payment", "again", GOOD, as_of="2026-06-05T12:00:00Z")
    assert missing() == ["nothing for 2026-06-06"]
