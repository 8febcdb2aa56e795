"""When a run starts, and how it is followed. The job itself is only played here."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from lakeweir.adapters.databricks import sign_in
from lakeweir.app import functions
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.cloud.runs.launches import RECEIPT, Order, Receipt, read_launches
from lakeweir.core.errors import ServiceError
from lakeweir.core.records import replace_record
from lakeweir.guard.generation import GENERATION
from lakeweir.pipeline.state.history import CURRENT_STATE, CurrentState
from lakeweir.pipeline.state.loaded import LOADED, Loaded
from tests.integration.adapters.store_contract import get, put
from tests.standins.databricks.jobs import GET_RUN, RUN_NOW
from tests.unit.ingest.dock import GOOD, OTHER
from tests.unit.ingest.interference import Crash, Fuse, Watched


@pytest.fixture
def due(cloud, monkeypatch):
    """With a batch that is large enough."""
    monkeypatch.setattr(sign_in, "_RETRY_SECONDS", 2)
    cloud.configure(batch={"rows": 2})
    cloud.deliver("payment", "1", GOOD)
    return cloud


def runs_after_tick(cloud, **wait):
    cloud.wait(**wait)
    cloud.launcher().tick()
    return len(cloud.jobs.runs)


def succeed(cloud, run):
    records = {accepted.path for accepted in cloud.ledger.accepted()}
    replace_record(cloud.lake, LOADED, Loaded(generation=cloud.generation.number, records=records))
    replace_record(cloud.lake, RECEIPT, Receipt(token=run.parameters["token"]))
    run.end()


def test_with_nothing_to_load_the_workspace_is_not_even_asked(cloud):
    assert (runs_after_tick(cloud, days=9), cloud.server.requests) == (0, [])


def test_a_batch_starts_once_it_is_large_enough(cloud):
    cloud.configure(batch={"rows": 3})
    cloud.deliver("payment", "1", GOOD)
    assert runs_after_tick(cloud) == 0
    cloud.deliver("payment", "2", OTHER)
    assert runs_after_tick(cloud) == 1


def test_a_batch_starts_once_its_oldest_delivery_is_old_enough(cloud):
    cloud.configure(batch={"minutes": 60})
    cloud.deliver("payment", "1", GOOD)
    assert [runs_after_tick(cloud, minutes=minutes) for minutes in (58, 2)] == [0, 1]


def test_a_decision_is_loaded_like_a_delivery(due):
    runs_after_tick(due)
    succeed(due, due.jobs.runs[0])
    assert runs_after_tick(due, days=1) == 1
    assert due.dev("delivery", "retire", "1", "--reason", "a test").status == 0
    assert runs_after_tick(due) == 2


def test_one_run_at_a_time_and_what_came_meanwhile_is_next(due):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: due.launcher().tick(), range(6)))
    (run,) = due.jobs.runs
    for run.state in ("QUEUED", "RUNNING", "A_STATE_OF_NEXT_YEAR", "TERMINATING"):
        assert runs_after_tick(due, hours=1) == 1
    succeed(due, run)
    due.deliver("payment", "2", GOOD)
    assert runs_after_tick(due) == 2


def test_a_503_after_the_run_has_started_makes_one_run(due):
    due.server.fail(RUN_NOW, after_acting=True)
    assert (runs_after_tick(due), len(due.server.calls(RUN_NOW))) == (1, 2)
    assert read_launches(due.lake).current.run_id == due.jobs.runs[0].id


@pytest.mark.parametrize("call", [RUN_NOW, GET_RUN])
@pytest.mark.parametrize("status", [500, 403, 400])
def test_an_outage_makes_one_run_and_is_reported_while_it_lasts(due, call, status):
    due.server.fail(call, status, times=99, after_acting=True)
    assert (runs_after_tick(due), due.causes()) == (1, [])
    assert (runs_after_tick(due, hours=1), due.causes()) == (1, ["WORKSPACE_SILENT"])
    due.server.recover()
    assert (runs_after_tick(due), due.causes()) == (1, [])


def test_a_crash_at_any_write_makes_one_run(due):
    for writes in count():
        due.change_generation(number=writes)
        due.jobs.runs.clear()
        failing = replace(due.environment, lake=Watched(due.lake, Fuse(writes)))
        with suppress(Crash):
            replace(due.launcher(), environment=failing).tick()
            break
        assert runs_after_tick(due) == 1
    assert writes == 2


def test_a_failed_run_does_not_cut_off_an_analyst(due):
    due.jobs.add_query("analyst@example.com", "RUNNING")
    due.jobs.on_start = lambda run: run.end("RUN_EXECUTION_ERROR", "Out of memory.")
    runs_after_tick(due)
    assert (read_launches(due.lake).failures, due.jobs.stops) == (1, 0)


def test_a_failed_run_is_tried_again_with_a_new_token_and_only_so_often(due):
    due.jobs.on_start = lambda run: run.end("RUN_EXECUTION_ERROR", "Out of memory.")
    waits = (0, 9, 1, 19, 1, 9999)
    assert [runs_after_tick(due, minutes=minutes) for minutes in waits] == [1, 1, 2, 2, 3, 3]
    assert len({run.token for run in due.jobs.runs}) == due.jobs.stops == 3
    for _ in range(2):
        functions.launch(due.root, "invocation")
    (message,) = due.mailbox.messages
    assert "loading has stopped after attempt 3" in message["Subject"]
    assert "Run 102 failed. RUN_EXECUTION_ERROR: Out of memory." in message.get_content()

    due.jobs.on_start = lambda run: succeed(due, run)
    assert due.launcher().carry_out(Order(), lambda: None).token == due.jobs.runs[3].token
    assert due.causes() == []


@pytest.mark.parametrize(
    ("outcome", "runs", "causes"),
    [
        ("finishes", 1, []),
        ("dies", 3, ["LOADING_HALTED", "UNFINISHED"]),
        ("only says that it finished", 3, ["LOADING_HALTED", "UNFINISHED"]),
    ],
)
def test_a_run_that_did_not_finish_is_taken_up_again_and_only_so_often(
    cloud, outcome, runs, causes
):
    def play(run):
        if outcome == "finishes":
            replace_record(cloud.lake, CURRENT_STATE, CurrentState())
        run.end("RUN_EXECUTION_ERROR") if outcome == "dies" else succeed(cloud, run)

    cloud.jobs.on_start = play
    replace_record(cloud.lake, CURRENT_STATE, CurrentState(error="it was interrupted"))
    started = [runs_after_tick(cloud, hours=1) for _ in range(5)]
    assert (started[0], started[-1], cloud.causes()) == (1, runs, causes)


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (lambda run: run.end(), "ended without loading"),
        (lambda run: run.end("MAX_CONCURRENT_RUNS_EXCEEDED"), "MAX_CONCURRENT_RUNS_EXCEEDED"),
        (lambda run: vars(run).update(is_deleted=True), "does not exist"),
    ],
    ids=["a success with no receipt", "skipped", "deleted"],
)
def test_a_run_id_does_not_mean_loaded(due, mishap, said):
    due.jobs.on_start = mishap
    with pytest.raises(ServiceError, match=said):
        due.launcher().carry_out(Order(), lambda: None)
    assert (read_launches(due.lake).failures, Backlog.read(due.lake).rows) == (1, 2)


def test_a_person_waits_for_the_run_that_is_under_way(due):
    runs_after_tick(due)
    receipt = due.launcher().carry_out(Order(), lambda: succeed(due, due.jobs.runs[-1]))
    assert [(run.ending["code"], run.token == receipt.token) for run in due.jobs.runs] == [
        ("SUCCESS", False),
        ("SUCCESS", True),
    ]


def test_a_new_workspace_loads_everything_again(due):
    runs_after_tick(due)
    succeed(due, due.jobs.runs[0])
    assert runs_after_tick(due) == 1
    due.change_generation(number=2)
    assert runs_after_tick(due) == 2


def test_without_a_workspace_deliveries_are_kept_and_that_is_said(due):
    due.lake.delete(due.lake.stat(GENERATION))
    functions.launch(due.root, "invocation")
    due.wait(hours=5)
    assert (due.jobs.runs, due.causes(), due.bronze("id")) == ([], ["NO_WORKSPACE"], ["a", "b"])


def test_a_batch_that_nothing_starts_is_said_to_be_late(due):
    due.wait(hours=5)
    assert due.causes() == ["NOT_LAUNCHED"]


def test_a_run_that_never_ends_and_a_retry_that_never_comes_are_reported(due):
    runs_after_tick(due)
    assert (runs_after_tick(due, hours=7), due.causes()) == (1, ["RUN_STUCK"])
    due.jobs.runs[0].end("USER_CANCELED")
    assert (runs_after_tick(due), due.causes()) == (1, ["RUN_FAILED"])
    due.wait(hours=1)
    assert due.causes() == ["NOT_LAUNCHED"]


def test_a_slip_in_the_generation_record_is_mailed_by_its_name(due):
    put(
        due.lake, GENERATION, b"\xef\xbb\xbf" + get(due.lake, GENERATION).replace(b"job_id", b"job")
    )
    with pytest.raises(ServiceError):
        functions.launch(due.root, "invocation")
    (message,) = due.mailbox.messages
    assert "generation.json is damaged (job_id: Field required)" in message.get_content()
