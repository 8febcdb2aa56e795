"""What each channel is sent, and what becomes of its refusals."""

import json
import logging
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from lakeweir.adapters.local.variables import Variables
from lakeweir.core.errors import ServiceError
from lakeweir.outputs.alerts.alert import Alert
from lakeweir.outputs.alerts.channels import Channels
from lakeweir.outputs.alerts.message import inert
from lakeweir.outputs.alerts.post import BusyError
from lakeweir.project.settings.environments import Environment
from tests.lakehouse import Lakehouse
from tests.standins.chat import TOKEN

KINDS = ("slack", "teams", "webhook")
NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)
ACTIVE = (
    "<!channel> <@U1> <at>Ada</at> [pay](https://example.com/a) www.example.org "
    "{{DATE(2026-01-01T00:00:00Z)}} *bold* :tada:"
)


def send(kind, vault=Variables, **text):
    settings = Environment(channels={"ops": {"type": kind, "url": {"secret": kind.upper()}}})
    usual = {"title": "It broke", "subject": "it", "runbook": "runbooks/failed-gate.md"}
    (route,) = Channels("books", "prod", settings, vault).routes
    route.send(Alert(key="1", at=NOW, kind="problem", topic="pipeline", **usual | text))


def test_a_webhook_gets_the_documented_fields(hooks):
    send("webhook", cause="GATE_FAILED", detail="2 failing.", next_step="`weir run` again.")
    (document,) = hooks.posted["webhook"]
    assert len(document.pop("id")) == 20
    assert document == {
        "version": 1,
        "resolves": [],
        "at": "2026-06-10T12:00:00+00:00",
        "project": "books",
        "environment": "prod",
        "kind": "problem",
        "topic": "pipeline",
        "cause": "GATE_FAILED",
        "title": "It broke",
        "detail": "2 failing.",
        "next_step": "`weir run --env prod` again.",
        "runbook": "runbooks/failed-gate.md",
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_senders_text_holds_no_mention_link_or_function(hooks, kind):
    send(kind, title=ACTIVE, detail=ACTIVE, next_step=ACTIVE)
    sent = json.dumps(hooks.posted[kind]).replace("http://adaptivecards.io", "")
    for active in ("<!", "<@", "<at>", "://", "www.", "example.com", "example.org", "{{"):
        assert active not in sent
    assert "runbooks/failed-gate.md" in sent


def test_text_goes_only_where_slack_and_teams_read_no_markup(hooks):
    for kind in ("slack", "teams"):
        send(kind, title=ACTIVE, detail=ACTIVE)
    (slack,), (teams,) = hooks.posted["slack"], hooks.posted["teams"]
    texts = {(block["text"]["type"], block["text"]["emoji"]) for block in slack["blocks"]}
    assert (texts, slack["mrkdwn"], "<" in slack["text"]) == ({("plain_text", False)}, False, False)
    body = teams["attachments"][0]["content"]["body"]
    kinds = {(block["type"], run["type"]) for block in body for run in block["inlines"]}
    assert kinds == {("RichTextBlock", "TextRun")}


@pytest.mark.parametrize(
    "text",
    [
        "payment/june.csv.gz has 2 records, and silver.payment 1,200.50 GBP < 3.",
        "source_to_file payment.expected. See runbooks/guard-silent.md.",
        "/subscriptions/1/providers/Microsoft.Databricks/workspaces/weir",
    ],
)
def test_ordinary_words_stay_as_they_are(text):
    assert inert(text) == text


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("piece", ["😀", '"', "a\n", '"' * 100 + "\n", "\udcff"], ids=ascii)
def test_a_long_alert_is_cut_to_the_channels_limits(hooks, kind, piece):
    send(kind, **dict.fromkeys(("title", "detail", "next_step"), piece * 9000))
    assert "runbooks/failed-gate.md" in json.dumps(hooks.posted[kind])


@pytest.mark.parametrize("status", [301, 302, 307, 308, 403, 500])
def test_no_redirect_is_followed_and_no_failure_names_the_address(hooks, caplog, status):
    caplog.set_level(logging.DEBUG)
    hooks.replies["slack"] = [(status, {"Location": hooks.address("slack", "other")})]
    with pytest.raises(ServiceError, match=f"HTTP {status}") as failure:
        send("slack")
    assert (len(hooks.requests), TOKEN in f"{failure.value}{caplog.text}") == (1, False)


@pytest.mark.parametrize(
    "spoil",
    [lambda a: a.replace("https", "http"), lambda a: f"{a} x", lambda a: f"https://[{TOKEN}"],
)
def test_an_address_that_is_not_https_is_neither_used_nor_quoted(hooks, monkeypatch, spoil):
    monkeypatch.setenv("SLACK", spoil(hooks.address("slack", "slack")))
    with pytest.raises(ServiceError) as failure:
        send("slack")
    assert (hooks.requests, TOKEN in str(failure.value)) == ([], False)


def test_a_port_that_is_too_high_does_not_wrap_round_to_another(hooks, monkeypatch):
    address, port = hooks.address("slack", "slack"), int(hooks.url.rpartition(":")[2])
    monkeypatch.setenv("SLACK", address.replace(f":{port}/", f":{port + 2**16}/"))
    with pytest.raises(ServiceError, match="no address"):
        send("slack")
    assert hooks.requests == []


def test_a_certificate_that_is_not_trusted_gets_nothing(hooks, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(ServiceError, match="SSLCertVerificationError"):
        send("teams")
    assert hooks.requests == []


def test_a_short_pause_is_waited_for_and_a_long_one_is_handed_on(hooks):
    hooks.replies["slack"] = [(429, {"Retry-After": 0})]
    send("slack")
    assert hooks.titles("slack") == ["It broke"]
    in_an_hour = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    for asked, minutes in (("600", 10), (in_an_hour, 60), ("soon", 1), ("9" * 30, 360)):
        hooks.replies["slack"] = [(429, {"Retry-After": asked})]
        with pytest.raises(BusyError) as busy:
            send("slack")
        assert round(busy.value.pause / timedelta(minutes=1)) == minutes


def test_a_channel_that_never_answers_is_given_up(monkeypatch):
    class Stuck:
        def read(self, name):
            release.wait()
            return "nothing"

    release = threading.Event()
    monkeypatch.setattr("lakeweir.outputs.alerts.channels._MOST_SECONDS", 0.01)
    with pytest.raises(ServiceError, match="had not answered"):
        send("slack", Stuck)
    release.set()


@pytest.mark.parametrize(
    ("channel", "fault"),
    [
        (f"'https://example.com/{TOKEN}'", "never the address"),
        (f"{{type: slack, url: 'https://example.com/{TOKEN}'}}", "never the value"),
        ("{type: slak, url: {secret: A}}", "did you mean 'slack'?"),
        ("{type: teams}", "teams takes `url"),
        ("{type: mail, to: a@example.com}", "needs `mail`"),
        ("{type: slack, url: {secret: A}, topics: brakes}", "'breaks'"),
    ],
)
def test_a_slip_in_a_channel_is_named_without_its_address(tmp_path, channel, fault):
    settings = f"name: test\nenvironments: {{local: {{channels: {{ops: {channel}}}}}}}"
    said = Lakehouse(tmp_path, "", settings).weir("check")
    assert (said.status, fault in said.err, TOKEN in said.err) == (2, True, False), said.err
