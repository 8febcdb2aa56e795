"""Formats that are known and not read. Taken for CSV, they would give junk."""

import re
from itertools import chain

from lakeweir.ingest.formats._format import File

_BINARY = {
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a damaged zip archive or workbook",
    rb"\xd0\xcf\x11\xe0": "an office document, or a damaged xls workbook",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb".{257}ustar": "a tar archive",
    rb"Obj\x01": "an Avro file",
    rb"ORC[\x00-\x1f]": "an ORC file",
    rb"ARROW1\x00": "an Arrow file",
    rb"SQLite format 3\x00": "a SQLite database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
}
_TEXT = {
    r"(?i)(<\?xml.*?\?>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body|meta|table|div)\b": (
        "a web page"
    ),
    r"<\?xml|<[\w:.-]+(\s+[\w:.-]+=|>\s*<)": "XML",
    r"(?i)!(type:|account\b|option:)": "a QIF file",
    r"\{\\rtf": "an RTF document",
    r"-----BEGIN PGP": "a PGP message",
    r"UNA:\+|UNB\+": "an EDIFACT message",
    r"ISA\*\d\d\*": "an X12 message",
    r"00000\d{9}05[^\n]{112}\r?\n1": "a CODA statement",
    r"11\d{30}[12]\d{17}[^\n]*\n22": "a Norma 43 statement",
    r"101[ \d]\d{9}.{21}094101": "a NACHA file",
}

_ENDINGS = (".pdf", ".doc", ".docx", ".htm", ".html", ".xml", ".numbers", ".qif")


def foreign(file: File, *, may_go_by_name: bool) -> str | None:
    """What the file is, to follow "is"."""
    if file.members:  # A whole zip archive that no format claims.
        return "an xlsb workbook" if "xl/workbook.bin" in file.members else "an office document"
    text = file.opening.lstrip()
    named = (what for start, what in _BINARY.items() if re.match(start, file.head, re.DOTALL))
    written = (what for start, what in _TEXT.items() if re.match(start, text, re.DOTALL))
    ended = (f"a {end} file" for end in _ENDINGS if file.name.lower().endswith(end))
    return next(chain(named, written, ended if may_go_by_name else ()), None)
