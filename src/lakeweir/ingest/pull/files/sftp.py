"""An outbox on an SFTP server, which must show the host key that the rules pin."""

import asyncio
import os
import posixpath
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import Thread
from typing import Any, TypeVar, cast

import asyncssh
from asyncssh import constants

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import RefusedError
from lakeweir.ingest.pull.files.outbox import Listed, NotReadError
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.ingest.pull.transient import TIMEOUT_SECONDS
from lakeweir.project.pulls.files import HOW_TO_PIN, Sftp

_BLOCK = 2**20
_FILES = (constants.FILEXFER_TYPE_REGULAR, constants.FILEXFER_TYPE_UNKNOWN)
_LOST = (asyncssh.SFTPConnectionLost, asyncssh.SFTPNoConnection)
T = TypeVar("T")
_KINDS_OF_HOST_KEY = (
    *("ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521"),
    *("rsa-sha2-512", "rsa-sha2-256"),
)
# Each of these would otherwise be looked for in ~/.ssh, or in the environment.
_ONLY_THE_RULES: dict[str, Any] = {
    "config": None,
    "known_hosts": ([], [], []),
    "x509_trusted_certs": None,
    "x509_trusted_cert_paths": [],
    "agent_path": None,
    "gss_host": None,
}


class _LoopThread:
    """Runs asyncssh in a thread, so that it answers the server while a file is being counted."""

    def __init__(self, host: str) -> None:
        self._host, self._loop = host, asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def ask(self, call: Callable[[], Awaitable[T]]) -> T:
        """Run an async call and wait for it. A timeout or lost link raises `ServiceError`."""

        async def in_time() -> T:
            return await asyncio.wait_for(call(), TIMEOUT_SECONDS)

        try:
            return asyncio.run_coroutine_threadsafe(in_time(), self._loop).result()
        except TimeoutError:
            why = f"did not answer for {TIMEOUT_SECONDS} seconds"
        except OSError as error:
            why = f"could not be reached ({error.strerror or type(error).__name__})"
        except asyncssh.Error as error:
            if isinstance(error, asyncssh.SFTPError) and not isinstance(error, _LOST):
                raise
            why = f"broke off ({error.reason})"
        raise ServiceError(f"{self._host} {why}. The next pull goes on from here.")

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@dataclass(frozen=True)
class SftpOutbox:
    pull: Sftp
    loop: _LoopThread
    client: asyncssh.SFTPClient

    def list(self) -> list[Listed]:
        try:
            # As bytes, since one name that is not UTF-8 would fail the whole listing.
            found = self.loop.ask(lambda: self.client.readdir(self.pull.folder.encode()))
        except asyncssh.SFTPError as error:
            raise ServiceError(
                f"{self.pull.folder} on {self.pull.host} cannot be listed ({error.reason}). "
                "Check `folder`."
            ) from error
        listed = (_listed(os.fsencode(each.filename), each.attrs) for each in found)
        return [file for file in listed if file and b"/" not in file.raw_name]

    def look(self, file: Listed) -> Listed | None:
        try:
            attributes = self.loop.ask(lambda: self.client.lstat(self._path(file)))
        except asyncssh.SFTPNoSuchFile:
            return None
        except asyncssh.SFTPError as error:
            raise NotReadError(file, error.reason) from error
        return _listed(file.raw_name, attributes)

    def read(self, file: Listed) -> Generator[bytes]:
        try:
            source = self.loop.ask(lambda: self.client.open(self._path(file), "rb"))
            try:
                left = file.size
                while left and (block := self._block(source, min(left, _BLOCK))):
                    left -= len(block)
                    yield block
            finally:
                self.loop.ask(source.close)
        except asyncssh.SFTPError as error:
            raise NotReadError(file, error.reason) from error

    def _block(self, source: asyncssh.SFTPClientFile, size: int) -> bytes:
        return cast(bytes, self.loop.ask(lambda: source.read(size)))

    def _path(self, file: Listed) -> bytes:
        return posixpath.join(self.pull.folder.encode(), file.raw_name)


@contextmanager
def sftp_outbox(pull: Sftp, secrets: Secrets) -> Iterator[SftpOutbox]:
    sign_in = _SignIn(pull, secrets)
    with closing(_LoopThread(f"{pull.host}:{pull.port}")) as loop:
        connection = loop.ask(sign_in.connect)
        try:
            yield SftpOutbox(pull, loop, loop.ask(connection.start_sftp_client))
        finally:
            loop.ask(lambda: _hang_up(connection))


async def _hang_up(connection: asyncssh.SSHClientConnection) -> None:
    connection.close()
    await connection.wait_closed()


def _listed(name: bytes, attributes: asyncssh.SFTPAttrs) -> Listed | None:
    is_link = attributes.type == constants.FILEXFER_TYPE_SYMLINK
    if not (is_link or attributes.type in _FILES):
        return None
    return Listed(name, attributes.size or 0, attributes.mtime or 0, is_link=is_link)


class _Pinned(asyncssh.SSHClient):
    def __init__(self, pins: tuple[str, ...], refused: list[asyncssh.SSHKey]) -> None:
        self._pins, self._refused = pins, refused

    def validate_host_public_key(
        self, host: str, addr: str, port: int, key: asyncssh.SSHKey
    ) -> bool:
        if not (is_pinned := key.get_fingerprint("sha256") in self._pins):
            self._refused.append(key)
        return is_pinned


class _SignIn:
    def __init__(self, pull: Sftp, secrets: Secrets) -> None:
        self._pull = pull
        self._password = secrets.reveal(pull.password) if pull.password else None
        self._key = _private_key(pull, secrets)

    async def connect(self) -> asyncssh.SSHClientConnection:
        # A server shows one key at a time, and a fingerprint does not say which kind it is of.
        kinds, refused = list(_KINDS_OF_HOST_KEY), list[asyncssh.SSHKey]()
        while kinds:
            try:
                return await self._connect(kinds, refused)
            except asyncssh.PermissionDenied:
                raise RefusedError(
                    f"{self._pull.host} does not let {self._pull.user} in. Check `user`, and that "
                    "its secret is current."
                ) from None
            except asyncssh.DisconnectError:
                if not refused:
                    raise
                others = [kind for kind in kinds if kind.encode() not in refused[-1].sig_algorithms]
                kinds = others if others != kinds else []
        shown = ", ".join(key.get_fingerprint("sha256") for key in refused)
        raise RefusedError(
            f"{self._pull.host} shows another key than `host_key` pins: {shown}. No credential was "
            f"sent. Its key has changed, or someone is posing as it. {HOW_TO_PIN}."
        )

    async def _connect(
        self, kinds: list[str], refused: list[asyncssh.SSHKey]
    ) -> asyncssh.SSHClientConnection:
        return await asyncssh.connect(
            self._pull.host,
            self._pull.port,
            client_factory=lambda: _Pinned(self._pull.host_key, refused),
            server_host_key_algs=kinds,
            username=self._pull.user,
            password=self._password,
            client_keys=[self._key] if self._key else None,
            **_ONLY_THE_RULES,
        )


def _private_key(pull: Sftp, secrets: Secrets) -> asyncssh.SSHKey | None:
    if pull.private_key is None:
        return None
    passphrase = secrets.reveal(pull.passphrase) if pull.passphrase else None
    try:
        return asyncssh.import_private_key(f"{secrets.reveal(pull.private_key)}\n", passphrase)
    except ValueError:
        raise UsageError(
            f"The secret {pull.private_key.secret} is no private key that can be read. It must "
            "hold the key file's text, with its line breaks, and an encrypted key needs its "
            "`passphrase`."
        ) from None
