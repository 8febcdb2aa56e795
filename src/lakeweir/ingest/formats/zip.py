"""Reads a zip archive member by member, each as a file of any format."""

import hashlib
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import BinaryIO, cast

from lakeweir.core import limits
from lakeweir.core.causes import Cause
from lakeweir.ingest.checksums import Checksums
from lakeweir.ingest.formats import read_file
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import UnreadableError, is_our_fault
from lakeweir.ingest.readers.zipped import members, open_member
from lakeweir.ingest.status import NotAcceptedError

_OF_OTHER_PROGRAMS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "Index/Document.iwa"}
"""Members that mark a workbook or a document, which are zip archives too."""
_LITTER = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^./]|~\$|thumbs\.db$|desktop\.ini$)")
_NO_RECORDS = re.compile(
    r"(?i)(\.(md5|sha\d*|sig|sign|xsd|xslt?|css)|(^|/)(md5|sha\d*)sums(\.txt)?)$"
)
_DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|rtf|png|jpe?g|gif|tiff?)$")
_NOTE = re.compile(r"(?i)(\.(txt|md)|(^|/)[^./]+)$")
_README = re.compile(r"(?i)read_?me|licen[cs]e|lies_?mich|lisez|l[eé]ame|leggimi|leesmij|leia_?me")
_LIKE_A_RECORD = re.compile(rb"(?=.*\d)(?=.*([,;|\t<]|(?<![\d.])\d+\.\d\d(?![.\d]))).*[^.?!:]")
"""Matches a line that looks like data: a digit, fields or an amount, and no sentence ending."""
_END, _LONGEST_END = b"PK\x05\x06", 22 + 2**16
_LONGEST_NOTE, _LONGEST_LINE = 2**16, 1000


def _is_zip(file: File) -> bool:
    is_empty = file.head.startswith(_END)
    return is_empty or bool(file.members and file.members.isdisjoint(_OF_OTHER_PROGRAMS))


def _read(file: File) -> Iterator[Chunk]:
    try:
        archive = zipfile.ZipFile(file.copy)
        wanted = [each for each in members(archive) if _is_wanted(each.filename, file)]
        _require_whole_index(archive, file.copy)
        # `zipfile` unpacks no more than a member claims, so the ratio is known beforehand.
        file.growth.add(limits.UNPACKED, sum(each.file_size for each in wanted))
        documents = [each.filename for each in wanted if _DOCUMENT.search(each.filename)]
        tables = [e for e in wanted if e.filename not in documents and not _is_a_note(archive, e)]
        if not tables:
            names = ", ".join(each.filename for each in wanted[:10]) or "nothing"
            raise UnreadableError(f"has no member with records; it holds {names}")
        _require_checksums(archive, set(tables), file)
        holds = tuple(_unread(documents, [each.filename for each in tables]))
        for member in sorted(tables, key=lambda each: each.filename):
            for chunk in _read_member(archive, member, file):
                yield replace(chunk, holds=(*chunk.holds, *holds))
                holds = ()
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        if is_our_fault(error):
            raise
        raise UnreadableError(f"is not a whole zip archive ({error})") from error


def _unpack(file: File) -> Iterator[File]:
    archive = zipfile.ZipFile(file.copy)
    for member in members(archive):
        if _is_wanted(member.filename, file) and not _is_a_note(archive, member):
            with open_member(archive, member) as source:
                yield file.holding(member.filename, cast(BinaryIO, source))


def _require_whole_index(archive: zipfile.ZipFile, content: BinaryIO) -> None:
    """Check the archive's index, which has no checksum. Damage there could hide a member."""
    content.seek(max(0, content.seek(0, io.SEEK_END) - _LONGEST_END))
    stated = content.read().rpartition(_END)[2][6:8]
    if stated != b"\xff\xff" and int.from_bytes(stated, "little") != len(archive.infolist()):
        raise zipfile.BadZipFile("its index lacks a member")
    for member in archive.infolist():
        with suppress(RuntimeError):  # Opening checks the name. Passwords are refused later.
            archive.open(member).close()


def _require_checksums(archive: zipfile.ZipFile, tables: set[zipfile.ZipInfo], file: File) -> None:
    """Verify any checksum files. Only they show that a member was cut short before packing."""
    folders: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
    for member in members(archive):
        if not _is_left_out(member.filename, file):
            folder, _, name = member.filename.rpartition("/")
            folders[folder][name] = member
    for beside in folders.values():
        try:
            _verify_folder(archive, beside, tables, file)
        except NotAcceptedError as error:
            raise UnreadableError(f"fails a checksum in it: {error.detail}") from error


def _verify_folder(
    archive: zipfile.ZipFile,
    beside: dict[str, zipfile.ZipInfo],
    tables: set[zipfile.ZipInfo],
    file: File,
) -> None:
    def opened(name: str) -> BinaryIO:
        file.growth.add(limits.UNPACKED, beside[name].file_size)
        return cast(BinaryIO, open_member(archive, beside[name]))

    checksums = Checksums(beside, opened)
    for name, member in beside.items():
        if member in tables and checksums.stated(name):
            with open_member(archive, member) as source:
                digest = hashlib.file_digest(cast(io.BufferedIOBase, source), "sha256")
            checksums.verify(name, digest.hexdigest())


def _is_wanted(name: str, file: File) -> bool:
    path = name.replace("\\", "/")
    return not (_is_left_out(name, file) or _LITTER.search(path) or _NO_RECORDS.search(path))


def _is_left_out(name: str, file: File) -> bool:
    path = name.replace("\\", "/").casefold()
    patterns = [each.strip().casefold() for each in file.entity.file.leave_out]
    forms = (path, path.rpartition("/")[2])
    return any(f == each or fnmatchcase(f, each) for f in forms for each in patterns)


def _is_a_note(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Whether a member is a short note, such as a readme, and not a file of records."""
    if not _NOTE.search(member.filename) or member.file_size > _LONGEST_NOTE:
        return False
    with open_member(archive, member) as source:
        lines = [
            line.strip()[:_LONGEST_LINE] for line in source.read(_LONGEST_NOTE + 1).splitlines()
        ]
    if _README.search(PurePosixPath(member.filename).name):
        return 2 * sum(bool(_LIKE_A_RECORD.fullmatch(line)) for line in lines) < max(1, len(lines))
    return not any(_LIKE_A_RECORD.fullmatch(line) or b"\0" in line for line in lines)


def _unread(documents: Sequence[str], tables: Sequence[str]) -> Iterator[Hold]:
    """Hold the zip for an unread document such as `july.pdf`, unless it also has `july.csv`."""
    stems = {PurePosixPath(name.casefold()).stem for name in tables}
    for name in documents:
        path = PurePosixPath(name.casefold())
        if path.stem not in stems and not _README.search(path.name):
            yield Hold(
                cause=Cause.UNREAD_ROWS,
                detail=f"comes with {name}, which is not read and may hold records",
                remedy="If it is a copy of the others or holds no records, list it in "
                f'file.leave_out, as in `leave_out: ["*{path.suffix}"]`.',
            )
            return


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, file: File) -> Iterator[Chunk]:
    name = member.filename
    try:
        with open_member(archive, member) as source:
            for chunk in read_file(file.holding(name, cast(BinaryIO, source))):
                yield replace(chunk, sheet=_in(name, chunk.sheet), member=_in(name, chunk.member))
    except UnreadableError as error:
        raise UnreadableError(
            f"has a member, {name}, that {error}. If it holds no records, list it in file.leave_out"
        ) from error


def _in(member: str, part: str | None) -> str:
    return f"{member}#{part}" if part else member


FORMAT = Format(
    name="zip",
    endings=(".zip",),
    signature=_is_zip,
    read=_read,
    unpack=_unpack,
    most_in_a_function=20 * 2**20,
)
