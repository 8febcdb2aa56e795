"""An outbox on an SFTP server."""

import asyncio
import os
import posixpath
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import Thread
from typing import TypeVar, cast

import asyncssh
from asyncssh import constants

from lakeweir.core.errors import ServiceError
from lakeweir.ingest.pull.files.outbox import Listed, NotReadError
from lakeweir.ingest.pull.files.ssh import SignIn
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.ingest.pull.transient import TIMEOUT_SECONDS
from lakeweir.project.pulls.files import Sftp

_BLOCK = 2**20
_FILES = (constants.FILEXFER_TYPE_REGULAR, constants.FILEXFER_TYPE_UNKNOWN)
_LOST = (asyncssh.SFTPConnectionLost, asyncssh.SFTPNoConnection)
T = TypeVar("T")


class _Line:
    """asyncssh runs in a thread, so that it answers the server while a file is being counted."""

    def __init__(self, host: str) -> None:
        self._host, self._loop = host, asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def ask(self, call: Callable[[], Awaitable[T]]) -> T:
        """What the server says of one file or folder is left to the caller, as an `SFTPError`."""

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
    line: _Line
    client: asyncssh.SFTPClient

    def list(self) -> list[Listed]:
        try:
            # As bytes, since one name that is not UTF-8 would fail the whole listing.
            found = self.line.ask(lambda: self.client.readdir(self.pull.folder.encode()))
        except asyncssh.SFTPError as error:
            raise ServiceError(
                f"{self.pull.folder} on {self.pull.host} cannot be listed ({error.reason}). "
                "Check `folder`."
            ) from error
        listed = (_listed(os.fsencode(each.filename), each.attrs) for each in found)
        return [file for file in listed if file and b"/" not in file.raw_name]

    def look(self, file: Listed) -> Listed | None:
        try:
            attributes = self.line.ask(lambda: self.client.lstat(self._path(file)))
        except asyncssh.SFTPNoSuchFile:
            return None
        except asyncssh.SFTPError as error:
            raise NotReadError(file, error.reason) from error
        return _listed(file.raw_name, attributes)

    def read(self, file: Listed) -> Generator[bytes]:
        try:
            source = self.line.ask(lambda: self.client.open(self._path(file), "rb"))
            try:
                left = file.size
                while left and (block := self._block(source, min(left, _BLOCK))):
                    left -= len(block)
                    yield block
            finally:
                self.line.ask(source.close)
        except asyncssh.SFTPError as error:
            raise NotReadError(file, error.reason) from error

    def _block(self, source: asyncssh.SFTPClientFile, size: int) -> bytes:
        return cast(bytes, self.line.ask(lambda: source.read(size)))

    def _path(self, file: Listed) -> bytes:
        return posixpath.join(self.pull.folder.encode(), file.raw_name)


@contextmanager
def sftp_outbox(pull: Sftp, secrets: Secrets) -> Iterator[SftpOutbox]:
    sign_in = SignIn(pull, secrets)
    with closing(_Line(f"{pull.host}:{pull.port}")) as line:
        connection = line.ask(sign_in.connect)
        try:
            yield SftpOutbox(pull, line, line.ask(connection.start_sftp_client))
        finally:
            line.ask(lambda: _hang_up(connection))


async def _hang_up(connection: asyncssh.SSHClientConnection) -> None:
    connection.close()
    await connection.wait_closed()


def _listed(name: bytes, attributes: asyncssh.SFTPAttrs) -> Listed | None:
    is_link = attributes.type == constants.FILEXFER_TYPE_SYMLINK
    if not (is_link or attributes.type in _FILES):
        return None
    return Listed(name, attributes.size or 0, attributes.mtime or 0, is_link=is_link)
