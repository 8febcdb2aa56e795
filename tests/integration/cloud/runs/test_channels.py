"""The Functions tell every channel, with addresses from Key Vault."""

import json
from contextlib import closing

import pytest

from lakeweir.app import functions
from lakeweir.app.session.azure import AzureSession
from tests.integration.adapters.store_contract import get
from tests.standins.azure.identity import MadeUpCredential
from tests.standins.azure.vault import Vault
from tests.standins.chat import TOKEN, Webhooks
from tests.unit.ingest.dock import GOOD

KILLED = "Compute is stopped: a test"


@pytest.fixture
def hooks(guarded, services):
    with closing(Webhooks(services.certificate)) as server:
        secrets = {f"{kind}-url": server.address(kind, kind) for kind in ("slack", "teams")}
        with closing(Vault(services.certificate, secrets)) as vault:
            channels = {
                "desk": {"type": "teams", "url": {"secret": "TEAMS_URL"}, "topics": "deliveries"},
                "ops": {"type": "slack", "url": {"secret": "SLACK_URL"}, "topics": "rest"},
            }
            guarded.configure(vault=vault.url, channels=channels)
            yield server


def logged(caplog, event):
    lines = (json.loads(each.message) for each in caplog.records if each.name == "lakeweir")
    return [line for line in lines if line["event"] == event]


def test_a_dead_channel_is_logged_for_azure_monitor_and_holds_up_no_other(guarded, hooks, caplog):
    hooks.replies["teams"] = [(410, {})] * 2
    guarded.deliver("payment", "1", GOOD, rows=9)
    for _ in range(4):
        functions.launch(guarded.root, "invocation")
    told = ["payment 1 is rejected (ROW_COUNT_MISMATCH)"]
    assert (guarded.mail(), hooks.titles("teams"), hooks.titles("slack")) == (told, told, [])
    assert [line["channel"] for line in logged(caplog, "mail_failed")] == ["desk", "desk"]
    assert (len(logged(caplog, "alert")), TOKEN in caplog.text) == (1, False)


def test_each_outage_that_was_told_of_has_one_recovery_on_each_channel(guarded, hooks, caplog):
    lines = guarded.bill.lines

    def outage(*hours):
        guarded.bill.lines = []
        for each in hours:
            guarded.tick(hours=each)
        guarded.bill.lines = lines

    outage(1, 1)
    assert guarded.tick(hours=1) == []
    hooks.replies["slack"] = [(503, {})] * 2
    for _ in range(2):
        outage(1, 6)
        guarded.wait(hours=1)
        turn = guarded.guarding.guard.tick()
        *_, warned, _ = turn.facts.switch.outbox.taken
        assert [action.alert.resolves for action in turn.actions] == [(warned,)]
        assert guarded.tick(hours=1) == []
    told = ["The bill cannot be read", "Resolved: the bill cannot be read"] * 2
    assert (guarded.mail(), hooks.titles("slack")) == (told, told)
    assert [line["kind"] for line in logged(caplog, "guard")] == ["warning", "resolved"] * 2


def test_a_kill_reaches_slack_once_while_mail_is_down(guarded, hooks, caplog):
    guarded.start_everything()
    guarded.mailbox.is_full = True
    assert list(guarded.guarding.guard.kill("a test").unsent_because) == ["mail"]
    guarded.tick()
    assert (guarded.running(), hooks.titles("slack").count(KILLED)) == (set(), 1)
    assert [line["kind"] for line in logged(caplog, "guard")].count("kill") == 1
    assert "Alerts cannot be sent to mail" in guarded.dev("guard", "status").out
    assert TOKEN.encode() not in get(guarded.lake, "guard/switch.json")
    guarded.mailbox.is_full = False
    guarded.tick()
    assert (guarded.mail().count(KILLED), hooks.titles("slack")) == (1, [])


def test_the_doctor_tries_the_vaults_addresses_and_mail(guarded, hooks, monkeypatch):
    monkeypatch.setattr(AzureSession, "credential", MadeUpCredential())
    assert guarded.dev("doctor", "--test-alerts").status == 0
    arrived = guarded.mail(), hooks.titles("teams"), hooks.titles("slack")
    assert arrived == (["A test message"],) * 3
