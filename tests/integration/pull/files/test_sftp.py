"""Only the pinned server is signed in to, and only with what the rules name."""

import asyncio
import logging
import socket
from threading import Thread

import asyncssh
import pytest

from tests.integration.pull.files.sender import rows
from tests.standins.postgres import free_port
from tests.standins.sshd import HOST_KEYS, PASSPHRASE

PASSWORD = "made up pass"
BY_PASSWORD = {"private_key": None, "password": {"secret": "SFTP_PASSWORD"}}


@pytest.mark.parametrize("kind", HOST_KEYS)
@pytest.mark.parametrize("form", ["fingerprint", "public key"])
def test_any_of_the_servers_keys_may_be_pinned(remote, sshd, kind, form):
    pin = sshd.fingerprint(kind) if form == "fingerprint" else sshd.text(f"{kind}.pub")
    remote.declare(host_key=[sshd.fingerprint("client"), pin])
    remote.put("one.csv", rows("a"))
    assert remote.pull() == ["one.csv"]


def test_another_key_is_refused_before_anyone_tries_to_sign_in(remote, sshd):
    remote.declare(host_key=sshd.fingerprint("client"), user="unheard-of")
    remote.pull()
    (problem,) = remote.problems
    assert all(sshd.fingerprint(kind).split()[1] in problem for kind in HOST_KEYS)
    assert "ssh-keyscan" in problem
    assert "unheard-of" not in sshd.text("log")
    remote.declare(user="unheard-of")
    remote.pull()
    assert "does not let unheard-of in" in remote.problems[0]
    assert "unheard-of" in sshd.text("log")


def test_a_key_may_have_a_passphrase(remote, sshd, monkeypatch, caplog):
    monkeypatch.setenv("SFTP_KEY", sshd.text("locked"))
    monkeypatch.setenv("PHRASE", PASSPHRASE)
    remote.put("one.csv", rows("a"))
    remote.pull()
    assert "SFTP_KEY is no private key that can be read" in remote.problems[0]
    remote.declare(passphrase={"secret": "PHRASE"})
    with caplog.at_level(logging.DEBUG):
        assert remote.pull() == ["one.csv"]
    assert PASSPHRASE not in caplog.text
    assert sshd.text("locked").splitlines()[2] not in caplog.text


def test_neither_the_home_folder_nor_an_agent_is_consulted(remote, sshd, monkeypatch, tmp_path):
    (home := tmp_path / "home/.ssh").mkdir(parents=True)
    (home / "id_ed25519").write_text(sshd.text("client"))
    (home / "known_hosts").write_text(f"[127.0.0.1]:{sshd.port} {sshd.text('ed25519.pub')}")
    (home / "config").write_text("Port not-a-number\n")
    monkeypatch.setenv("HOME", str(home.parent))
    monkeypatch.setenv("SFTP_PASSWORD", PASSWORD)
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind("agent")
        agent.listen()
        agent.setblocking(False)
        said = []
        for changes in (BY_PASSWORD, {"host_key": sshd.fingerprint("client")}, {}):
            remote.declare(**changes)
            remote.pull()
            said += remote.problems
        with pytest.raises(BlockingIOError):
            agent.accept()
    assert ["does not let" in said[0], "shows another key" in said[1], said[2:]] == [True, True, []]


def test_a_server_that_is_down_or_silent_ends_the_pull(remote, monkeypatch):
    monkeypatch.setattr("lakeweir.ingest.pull.files.sftp.TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port, why in (
            (free_port(), "could not be reached"),
            (silent.getsockname()[1], "did not answer"),
        ):
            remote.declare(port=port)
            remote.pull()
            assert why in remote.problems[0]


class Picky(asyncssh.SFTPServer):
    def open(self, path, *flags):
        if path.endswith(b"forbidden.csv"):
            raise PermissionError(13, "Permission denied")
        if path.endswith(b"fatal.csv"):
            self.channel.get_connection().abort()
        return super().open(path, *flags)


@pytest.fixture
def by_password(remote, sshd, monkeypatch):
    """OpenSSH checks a password only as root, so this is asyncssh. Gives those that it heard."""
    heard, loop = [], asyncio.new_event_loop()

    class Doorman(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            heard.append(password)
            return password == PASSWORD

    async def listen():
        options = {"server_host_keys": [sshd.home / "ed25519"], "sftp_factory": Picky}
        return await asyncssh.listen("127.0.0.1", 0, server_factory=Doorman, **options)

    (thread := Thread(target=loop.run_forever)).start()
    server = asyncio.run_coroutine_threadsafe(listen(), loop).result()
    monkeypatch.setenv("SFTP_PASSWORD", PASSWORD)
    remote.base |= BY_PASSWORD | {"port": server.get_port()}
    remote.declare()
    yield heard
    for step in (server.close, loop.stop):
        loop.call_soon_threadsafe(step)
    thread.join()
    loop.close()


def test_a_password_goes_only_to_the_pinned_server_and_into_no_log(
    remote, sshd, by_password, caplog
):
    remote.put("one.csv", rows("a"))
    remote.declare(host_key=sshd.fingerprint("client"))
    assert (remote.pull(), by_password) == ([], [])
    remote.declare()
    with caplog.at_level(logging.DEBUG):
        assert (remote.pull(), by_password) == (["one.csv"], [PASSWORD])
    assert PASSWORD not in caplog.text


def test_a_forbidden_file_stops_no_other_and_a_lost_line_keeps_what_came(remote, by_password):
    for name in ("forbidden", "one", "fatal", "two"):
        remote.put(f"{name}.csv", rows([name]))
    assert remote.pull() == ["one.csv"]
    assert "forbidden.csv cannot be read (Permission denied)" in remote.problems[0]
    assert "The next pull goes on from here" in remote.problems[1]
    remote.rename("fatal.csv", "fixed.csv")
    assert (remote.pull(), len(remote.problems)) == (["fixed.csv", "two.csv"], 1)
    assert "one.csv" not in remote.reads
