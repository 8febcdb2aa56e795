"""Decodes a file as text, and refuses one that is not in the declared encoding."""

import codecs
import io
from typing import Any, BinaryIO, TextIO

from lakeweir.core import limits
from lakeweir.ingest.readers.limits import UnreadableError, require


def next_line(text: TextIO, start: str = "") -> str:
    """Read a line of limited length, with its line break. `start` is the part already read."""
    line = start + text.readline(limits.RECORD.most + len("\r\n"))
    if len(line) > limits.RECORD.most:
        require(limits.RECORD, len(line.rstrip("\r\n")))
    return line


def decoded(stream: BinaryIO, encoding: str) -> io.TextIOWrapper:
    checked = io.BufferedReader(_Checked(stream, encoding), 2**20)
    return io.TextIOWrapper(checked, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")


class _Checked(io.RawIOBase):
    """A stream that refuses a UTF-8 file declared as another encoding, which would garble `é`."""

    def __init__(self, source: BinaryIO, encoding: str) -> None:
        self._source = source
        self._encoding = encoding
        self._as_utf8 = codecs.getincrementaldecoder("utf-8")()
        self._is_suspect = not encoding.startswith("utf-8")
        self._is_ascii = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        if self._is_suspect:
            self._require_not_utf8(data)
        buffer[: len(data)] = data
        return len(data)

    def _require_not_utf8(self, data: bytes) -> None:
        try:
            self._as_utf8.decode(data, final=not data)
        except UnicodeDecodeError:
            self._is_suspect = False
            return
        self._is_ascii &= data.isascii()
        if data.startswith(codecs.BOM_UTF8) or not (data or self._is_ascii):
            raise UnreadableError(
                f"is UTF-8 text, which {self._encoding} would garble; set file.encoding to utf-8"
            )
