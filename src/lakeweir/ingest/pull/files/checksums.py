"""The checksum files in a sender's folder. One is fetched only when it has something to say."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import BinaryIO

from lakeweir.core import limits
from lakeweir.ingest.checksums import Checksums, is_checksum_file
from lakeweir.ingest.pull.files.outbox import Listed, NotReadError, Outbox
from lakeweir.ingest.status import NotAcceptedError


class OutboxChecksums:
    def __init__(
        self, outbox: Outbox, listed: Mapping[str, Listed], checked: Mapping[str, str]
    ) -> None:
        """`checked` has the versions that the files which were taken have been held against."""
        self._outbox, self._listed = outbox, listed
        self._fetched: dict[str, bytes] = {}
        files = (each for each in listed.values() if not each.is_link)
        self.versions = {each.name: each.version for each in files if is_checksum_file(each.name)}
        self.all = self._among(self.versions)
        self._new = self._among(name for name, _ in self.versions.items() - checked.items())

    def speak_of(self, name: str, *, anew: bool = False) -> bool:
        try:
            return bool((self._new if anew else self.all).stated(name))
        except (NotAcceptedError, NotReadError):
            return True  # Verifying the file then says what is wrong.

    def _among(self, names: Iterable[str]) -> Checksums:
        data = (name for name in self._listed if not is_checksum_file(name))
        return Checksums([*data, *names], self._open)

    def _open(self, name: str) -> BinaryIO:
        if name not in self._fetched:
            file = self._listed[name]
            enough = replace(file, size=min(file.size, limits.CHECKSUM_BYTES.most + 1))
            self._fetched[name] = b"".join(self._outbox.read(enough))
        return io.BytesIO(self._fetched[name])
