import pytest

from tests.integration.pull.files.sender import Sender
from tests.standins.sshd import Sshd


@pytest.fixture(scope="session")
def sshd():
    with Sshd.started() as server:
        yield server


@pytest.fixture
def local(pulling, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outbox")
    return Sender(pulling, folder, {"kind": "folder", "folder": str(folder)})


@pytest.fixture
def remote(pulling, tmp_path_factory, sshd, monkeypatch):
    monkeypatch.setenv("SFTP_KEY", sshd.text("client"))
    folder = tmp_path_factory.mktemp("outbox")
    return Sender(pulling, folder, sshd.pull(folder))


@pytest.fixture(params=["local", "remote"])
def sender(request):
    return request.getfixturevalue(request.param)
