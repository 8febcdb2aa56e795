"""Reads zip members and XML within the size limits, for zip archives and workbooks."""

import zipfile
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from lakeweir.core import limits
from lakeweir.ingest.readers.limits import Growth, UnreadableError, require

_BLOCK = 2**20
_ENCRYPTED = 0b1


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    require(limits.MEMBERS, len(archive.infolist()))
    found: dict[str, zipfile.ZipInfo] = {}
    for member in (each for each in archive.infolist() if not each.filename.endswith("/")):
        if found.setdefault(member.filename.casefold(), member) is not member:
            raise UnreadableError(f"has two members named {member.filename}")
    return [*found.values()]


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise needs_a_password()
    # `zipfile` unpacks the others whole, whatever size they claim.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("is packed in another way than deflate, which is the usual one")
    return archive.open(member)


def xml_blocks(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, growth: Growth
) -> Iterator[bytes]:
    with open_member(archive, member) as source:
        yield from counted_xml(source, growth)


def counted_xml(source: IO[bytes], growth: Growth) -> Iterator[bytes]:
    while block := source.read(_BLOCK):
        growth.add(limits.UNPACKED, len(block) + limits.BYTES_FOR_A_TAG * block.count(b"<"))
        yield block


def elements(blocks: Iterable[bytes]) -> Iterator[Element]:
    """Parse XML, and yield each element when it ends."""
    builder = _Builder()
    parser = XMLParser(target=builder)
    for block in blocks:
        parser.feed(block)
        yield from builder.take()
    parser.close()
    yield from builder.take()


class _Builder(TreeBuilder):
    def __init__(self) -> None:
        super().__init__()
        self._ended: list[Element] = []
        self._depth = 0

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        self._depth += 1
        require(limits.XML_DEPTH, self._depth)
        return super().start(tag, attrs)

    def end(self, tag: str) -> Element:
        self._depth -= 1
        self._ended.append(element := super().end(tag))
        return element

    def doctype(self, *_: object) -> None:
        raise UnreadableError("has a DOCTYPE, which no workbook needs and which is not read")

    def take(self) -> list[Element]:
        ended, self._ended = self._ended, []
        return ended


def needs_a_password() -> UnreadableError:
    return UnreadableError("is protected by a password; have it sent without one")
