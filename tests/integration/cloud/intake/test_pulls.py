"""The timer pulls what is due, with secrets from Key Vault, and its failures are mailed."""

import logging

import pytest

from lakeweir.app import functions
from lakeweir.cli.session import CloudSession
from lakeweir.project.settings.environments import Environment
from tests.integration.cloud.scheduled import hourly_pull
from tests.integration.pull.pulling import rules_with
from tests.standins.api import SECRETS
from tests.standins.azure.identity import MadeUpCredential
from tests.standins.sshd import Sshd
from tests.unit.ingest.interference import Crash


@pytest.fixture
def source(cloud, services, monkeypatch):
    monkeypatch.setattr("lakeweir.app.bootstrap.azure.now", cloud.clock)
    with hourly_pull(cloud, services.certificate) as servers:
        yield servers


def tick(cloud, **wait):
    cloud.wait(**wait)
    functions.pull(cloud.root, "pull")


def test_a_source_is_pulled_as_often_as_its_environment_says(cloud, source):
    api, _ = source
    requests = []
    for minutes in (0, 55, 4, 5):
        tick(cloud, minutes=minutes)
        requests.append(len(api.requests))
    assert requests == [1, 1, 2, 2]
    cloud.sweep()
    assert set(cloud.bronze("id")) == {"a", "b"}
    cloud.configure(pulls={})
    tick(cloud, hours=2)
    assert len(api.requests) == 2


def test_a_failure_is_mailed_once_without_its_secret_and_a_rotation_fixes_it(cloud, source, caplog):
    _, vault = source
    vault.secrets["api-token"] = "hush"
    with caplog.at_level(logging.DEBUG):
        for _ in range(2):
            tick(cloud, minutes=30)
            functions.launch(cloud.root, "launch")
    (message,) = cloud.mailbox.messages
    assert message["Subject"] == "[test dev] shop could not be pulled (PULL_FAILED)"
    for part in ("answered HTTP 401", "`weir pull shop --env dev`", "runbooks/failed-pull.md"):
        assert part in message.get_content()
    assert caplog.text.count("pull_failed") == 2
    assert "hush" not in message.get_content() + caplog.text
    vault.secrets["api-token"] = SECRETS["API_TOKEN"]
    tick(cloud, minutes=30)
    cloud.sweep()
    assert cloud.causes() == []


def test_a_pull_that_keeps_running_out_of_time_is_a_problem(cloud, source, monkeypatch):
    def die(*_):
        raise Crash

    monkeypatch.setattr("lakeweir.ingest.pull.puller.deliver", die)
    for _ in range(2):
        with pytest.raises(Crash):
            tick(cloud, minutes=30)
    assert cloud.causes() == ["PULL_FAILED"]


def test_the_timer_waits_for_a_person_who_is_pulling(cloud, source):
    api, _ = source
    with cloud.environment.leases.hold("pull-shop"):
        tick(cloud)
    assert (api.requests, cloud.causes()) == ([], [])
    tick(cloud, minutes=5)
    assert len(api.requests) == 1


def test_a_person_pulls_with_the_vaults_secrets_and_never_the_shells(cloud, source, monkeypatch):
    _, vault = source
    monkeypatch.setattr(CloudSession, "credential", MadeUpCredential())
    monkeypatch.setenv("API_TOKEN", SECRETS["API_TOKEN"])
    assert cloud.dev("pull").status == 0
    vault.secrets.clear()
    said = cloud.dev("pull")
    assert (said.status, "has no secret api-token" in said.err) == (2, True)
    vault.fail("secrets", 403)
    assert "needs the role Key Vault Secrets User" in cloud.dev("pull").err
    cloud.configure(pulls={}, real_data=False)
    assert "has `real_data: false`" in cloud.dev("pull").err


def test_the_vault_is_the_one_that_terraform_names():
    environment = Environment(storage="booksprod")
    assert environment.vault_url == f"https://{environment.names.key_vault}.vault.azure.net"


def test_the_timer_takes_files_from_sftp_with_a_key_from_the_vault(cloud, source, tmp_path_factory):
    _, vault = source
    outbox = tmp_path_factory.mktemp("outbox")
    with Sshd.started() as sshd:
        vault.secrets["sftp-key"] = sshd.text("client")
        cloud.write("rules/rules.yml", rules_with(sshd.pull(outbox) | {"settle_seconds": 0}))
        for name in "ab":
            (outbox / f"{name}.csv").write_text(f"id,amount\n{name},1.00\n")
            tick(cloud, hours=1)
            cloud.sweep()
    assert cloud.bronze("id") == ["a", "b"]
