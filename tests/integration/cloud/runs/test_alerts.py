"""One message for each problem."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from lakeweir.app import functions
from lakeweir.cloud.monitoring.alerts import send_alerts
from lakeweir.cloud.monitoring.overdue import refresh_overdue
from lakeweir.guard.rule.actions import Action
from tests.unit.ingest.dock import GOOD

REJECTED = "[test dev] payment 1 is rejected (ROW_COUNT_MISMATCH)"


def mail_after(cloud, **wait):
    cloud.wait(**wait)
    refresh_overdue(cloud.project, cloud.environment)
    send_alerts(cloud.environment, cloud.routes)
    return cloud.mailbox.subjects()


def test_a_rejected_delivery_is_mailed_once_with_what_to_do(cloud):
    cloud.deliver("payment", "1", GOOD, rows=9)
    for _ in range(3):
        functions.launch(cloud.root, "invocation")
    (message,) = cloud.mailbox.messages
    assert message["Subject"] == REJECTED
    assert message.recipients == ["books@example.com", "ops@example.com"]
    assert "1.csv has 2 records, and its manifest says 9" in message.get_content()
    assert "`weir delivery retire --env dev`" in message.get_content()
    assert "Runbook: runbooks/rejected-or-missing-delivery.md" in message.get_content()


def test_a_problem_that_comes_back_is_news_again(cloud):
    cloud.deliver("payment", "1", GOOD, rows=9)
    assert mail_after(cloud) == [REJECTED]
    assert cloud.dev("delivery", "retire", "1", "--reason", "a test").status == 0
    assert [mail_after(cloud), mail_after(cloud)] == [[REJECTED.replace("] ", "] Resolved: ")], []]
    cloud.deliver("payment", "1", GOOD, rows=9)
    assert mail_after(cloud) == [REJECTED]


def test_a_file_has_an_hour_to_follow_its_manifest(cloud):
    _, manifest = cloud.prepare("payment", "1", GOOD).items()
    cloud.handle(cloud.upload(*manifest))
    assert [len(mail_after(cloud, minutes=minutes)) for minutes in (0, 58, 2, 600)] == [0, 0, 1, 0]


def test_a_message_that_could_not_be_sent_is_sent_later(cloud, monkeypatch, caplog):
    cloud.deliver("payment", "1", GOOD, rows=9)
    with monkeypatch.context() as patch:
        patch.setenv("WEIR_SMTP_PASSWORD", "wrong")
        assert mail_after(cloud) == []
    assert re.search(r'"mail_failed".*Mail through 127\.0\.0\.1.*535', caplog.text)
    cloud.mailbox.is_full = True
    assert mail_after(cloud, hours=2) + mail_after(cloud, hours=2) == []
    assert re.search(r'"mail_failed".*452', caplog.text)
    assert "MAIL_FAILED" in cloud.causes()
    cloud.mailbox.is_full = False
    assert (mail_after(cloud), cloud.causes()) == ([REJECTED], ["ROW_COUNT_MISMATCH"])


def test_a_second_faulty_sending_is_news(cloud):
    for rows in (9, 8):
        cloud.deliver("payment", "1", GOOD, rows=rows)
        assert mail_after(cloud) == [REJECTED]


def test_a_file_that_never_gets_a_manifest_is_mailed_once(cloud):
    cloud.upload("payment/june.csv", GOOD)
    assert [len(mail_after(cloud, hours=hours)) for hours in (5, 2, 99)] == [0, 1, 0]


@pytest.mark.parametrize(
    "name", ["é 日本", "a\u2028Bcc: x@example.com", "=?utf-8?q?a=0D=0ABcc:_x@example.com?="]
)
def test_a_senders_name_for_a_delivery_stays_text(cloud, name):
    cloud.deliver("payment", name, {"a.csv": GOOD}, rows=9, folder="a")
    functions.launch(cloud.root, "invocation")
    (message,) = cloud.mailbox.messages
    assert name.replace(".com", "[.]com") in message.get_content()
    assert name[-3:] in message["Subject"]
    assert (message["Bcc"], len(message.recipients)) == (None, 2)


def test_each_day_without_a_delivery_is_mailed_once_and_starts_no_job(cloud):
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    expected = f"expected: {{every: day, grace_hours: 0, since: {yesterday}}}"
    cloud.edit("rules/rules.yml", "file: {}", expected)
    (subject,) = mail_after(cloud, days=1)
    assert "payment.expected (DELIVERY_MISSING)" in subject
    assert [mail_after(cloud), mail_after(cloud, days=1)] == [[], [subject]]
    assert cloud.jobs.runs == []


def test_the_guards_messages_name_their_runbooks(guarded):
    guarded.configure(teardown=True)
    guarded.arm.set_sku("trial")
    guarded.change_generation(trial_ends_at=guarded.now + timedelta(days=3))
    guarded.charge(120)
    guarded.tick()
    guarded.guarding.guard.kill("a test")
    guarded.tear()
    guarded.tear(days=2)
    last_lines = [message.get_content().splitlines()[-1] for message in guarded.mailbox.messages]
    pages = ("budget-alert", "kill-switch-fired", "trial-ending", "teardown")
    assert last_lines == [f"Runbook: runbooks/{page}.md" for page in pages]


def test_an_action_that_was_stored_without_a_runbook_gets_its_kinds():
    stored = '{"kind": "alert", "key": "1", "at": "2026-06-10T12:00:00Z", "reason": "spend"}'
    assert Action.model_validate_json(stored).runbook == "budget-alert"


def test_a_hold_is_mailed_with_its_place_and_stake_and_a_release_lets_it_in(cloud):
    cloud.deliver("payment", "1", "id,amount\nlovelace,10.00\nb,2.50\nTotal,99.00\n")
    functions.launch(cloud.root, "invocation")
    (message,) = cloud.mailbox.messages
    assert cloud.mailbox.subjects() == ["[test dev] payment 1 is held (DOUBTFUL_ROW)"]
    body = message.get_content()
    assert "See 1.csv, row 4." in body
    assert "At stake: 3 rows, with 111.50 GBP of amount." in body
    assert "`weir delivery release payment 1 --reason TEXT --env dev`" in body
    assert ("lovelace" in body, "99.00" in body) == (False, False)

    assert cloud.dev("delivery", "release", "1", "--reason", "Total is a customer").status == 0
    cloud.sweep()
    assert sorted(cloud.bronze("id")) == ["Total", "b", "lovelace"]
    assert mail_after(cloud) == ["[test dev] Resolved: payment 1 is held (DOUBTFUL_ROW)"]
