"""Mail and logs name deliveries, files and checks, and quote no row."""

import logging

import pytest

from lakeweir.app import functions
from lakeweir.cloud.monitoring.alerts import send_alerts
from lakeweir.cloud.runs.launches import LAUNCHES, Launches
from lakeweir.core.causes import Cause
from lakeweir.core.records import replace_record
from lakeweir.pipeline.state.history import CURRENT_STATE, CurrentState
from lakeweir.project.meta import GateResult
from lakeweir.reconcile.results import Result, Rung
from lakeweir.transform.results import Step
from tests.integration.cloud.harness import event
from tests.standins.mailbox import PASSWORD

NAME = "lovelace"


@pytest.fixture
def alerts(cloud, caplog):
    def sent():
        caplog.set_level(logging.INFO, "lakeweir")
        for _ in ("at once", "when a retry has had its time"):
            send_alerts(cloud.environment, cloud.routes)
            cloud.wait(minutes=61)
        mail = [f"{each['Subject']}\n{each.get_content()}" for each in cloud.mailbox.messages]
        assert caplog.text.count('"alert"') == len(mail)
        for private in (NAME, PASSWORD):
            assert private not in "".join(mail) + caplog.text
        return mail

    return sent


def test_a_record_that_is_taken_for_a_header_is_not_mailed(cloud, alerts):
    cloud.deliver("payment", "1", f"{NAME},10.00\nb,1.00\n")
    (mail,) = alerts()
    assert "payment 1 is held (SCHEMA_DRIFT)" in mail
    assert NAME in cloud.dev("status").out


@pytest.mark.parametrize("is_halted", [False, True])
def test_what_a_run_found_is_mailed_without_its_examples(cloud, alerts, is_halted):
    gate = {"model": "payment", "name": "unique_grain", "severity": "error"}
    step = {"step": "daily", "status": "error", "started_at": cloud.clock(), "seconds": 0}
    current_state = CurrentState(
        error=f"Could not convert string '{NAME}'",
        gates=(GateResult(**gate, failing=1200, detail=f"e.g. id {NAME}, day 1"),),
        unbuilt=(Step(**step, detail=f"Could not convert string '{NAME}'"),),
        ladder=(
            Result.of(Rung.SILVER_TO_GOLD, "f.amount", (1, 2), "GBP").failing("EXTRA", [NAME]),
            Result.of(Rung.BUSINESS, "bank", (1, 2), NAME).failing("DELIVERY_MISSING", [NAME]),
            Result.not_checked(Rung.BUSINESS, "till", NAME, Cause.QUERY_FAILED),
        ),
    )
    replace_record(cloud.lake, CURRENT_STATE, current_state)
    replace_record(cloud.lake, LAUNCHES, Launches(generation=1, failures=3 * is_halted))
    mail = "".join(alerts())
    for part in ("1,200 failing", "daily did not build", "the last run", "f.amount GBP (EXTRA)"):
        assert part in mail
    assert "business bank (DELIVERY_MISSING)" in mail
    assert "business till (QUERY_FAILED)" in mail
    assert ("LOADING_HALTED" in mail) == is_halted


def test_a_files_name_starts_no_line_of_a_mail_and_holds_no_control_character(cloud, alerts):
    functions.on_poison(cloud.root, event("a\r\nBcc: x@example.com\n\x1b\u202e.csv"), "1")
    (message,) = cloud.mailbox.messages
    shown = r"a\r\nBcc: x@example[.]com\n\x1b\u202e.csv"
    assert shown in message["Subject"]
    assert shown in message.get_content().splitlines()[0]
    assert len(message.recipients) == 2
