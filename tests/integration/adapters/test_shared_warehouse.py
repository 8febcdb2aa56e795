"""The job, and the launcher for it, stop a warehouse only if nobody else uses it."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from lakeweir.adapters.databricks.jobs import DatabricksWorkspace
from lakeweir.adapters.databricks.sign_in import workspace_client
from lakeweir.core.errors import ServiceError
from tests.standins.azure.identity import MadeUpCredential
from tests.standins.databricks.jobs import HISTORY, JOB, JOB_USER, Jobs
from tests.standins.rest import RestServer

ANALYST = "analyst@example.com"


@pytest.fixture
def server():
    with closing(RestServer()) as server:
        yield server


@pytest.fixture
def jobs(server):
    return Jobs(server, SimpleNamespace(id="ours"))


@pytest.fixture(params=[None, JOB], ids=["job", "launcher"])
def stops(request, server, jobs):
    workspace = DatabricksWorkspace(lambda: workspace_client(server.url, MadeUpCredential(), 1))

    def whether():
        has_stopped = workspace.stop_unshared_warehouse("ours", request.param)
        assert jobs.stops == has_stopped
        return has_stopped

    return whether


def test_queries_of_long_ago_or_on_another_warehouse_do_not_keep_it_up(jobs, stops):
    jobs.add_query(ANALYST, hours_ago=24 * 7)
    jobs.add_query(ANALYST, "RUNNING", warehouse_id="theirs")
    assert stops()


@pytest.mark.parametrize(
    ("user", "status", "hours_ago"),
    [
        (ANALYST, "RUNNING", 0),
        (ANALYST, "QUEUED", 0),
        (ANALYST, "RUNNING", 47),
        (ANALYST, "FINISHED", 7),
        (None, "FINISHED", 0),
    ],
)
def test_someone_elses_query_on_any_page_keeps_it_up(jobs, stops, user, status, hours_ago):
    jobs.add_query(user, status, hours_ago)
    assert not stops()


def test_a_session_that_the_history_does_not_show_yet_keeps_it_up(jobs, stops):
    jobs.sessions = 1
    assert not stops()


def test_the_statement_of_a_killed_run_is_ended_but_not_with_anothers_session(jobs, stops):
    jobs.add_query(JOB_USER, "RUNNING", session_id="left")
    jobs.sessions = 2
    assert not stops()
    jobs.sessions = 1
    assert stops()


def test_an_empty_history_is_a_doubt(jobs, stops):
    jobs.queries.clear()
    assert not stops()


@pytest.mark.parametrize("call", [HISTORY, "warehouses/ours$", "Me$|jobs/get"])
def test_what_cannot_be_read_is_a_doubt(server, jobs, stops, call):
    server.fail(call, 403)
    with pytest.raises(ServiceError):
        stops()
    assert not jobs.stops
