import itertools
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from databricks.sdk import config

from jobs.sign_in import borrow, lend


@pytest.fixture
def lent(monkeypatch):
    """Task and run in one process. Like a child, the run has its own ends of the pipes."""
    monkeypatch.setattr(config, "DefaultCredentials", config.DefaultCredentials)
    monkeypatch.setattr(config.Config, "_resolve_host_metadata", lambda self: None)

    @contextmanager
    def by(authenticate):
        with lend("http://127.0.0.1:1", authenticate) as loan:
            own = ",".join(str(os.dup(pipe)) for pipe in loan.pipes)
            for name, value in (loan.settings | {"WEIR_SIGN_IN_PIPES": own}).items():
                monkeypatch.setenv(name, value)
            yield loan

    return by


def test_each_request_of_each_thread_gets_the_token_of_that_moment_through_a_pipe(lent):
    tokens = itertools.count()
    with lent(lambda: {"Authorization": f"Bearer {next(tokens)}"}) as loan:
        assert all(stat.S_ISFIFO(os.fstat(pipe).st_mode) for pipe in loan.pipes)
        borrow()
        as_dbt_does = config.Config(token="from-the-profile")
        with ThreadPoolExecutor(4) as threads:
            got = list(threads.map(lambda _: as_dbt_does.authenticate(), range(200)))
    assert {each["Authorization"] for each in got} == {f"Bearer {n}" for n in range(200)}


def test_a_failure_to_sign_in_reaches_the_run_and_the_next_request_works(lent):
    answers = [{"Authorization": "Bearer made-up"}]
    with lent(lambda: answers.pop()):
        borrow()
        client = config.Config()
        answers.append(client.authenticate())
        client.authenticate()
        with pytest.raises(OSError, match="could not lend its sign-in: pop from empty list"):
            client.authenticate()
        answers.append({"Authorization": "Bearer next"})
        assert client.authenticate() == {"Authorization": "Bearer next"}


def test_a_client_that_missed_the_loan_does_not_settle_for_a_token_that_will_expire(lent):
    with lent(dict), pytest.raises(ValueError, match="cannot configure default credentials"):
        config.Config(token="from-the-profile")
