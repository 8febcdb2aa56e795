"""A lenient parser for the tags of both versions of OFX.

Version 1 is SGML, whose values need no end tag. Many files of version 2 leave them out too, or
write a bare `&`, and an XML parser would refuse those.
"""

import codecs
import html
import re
from collections.abc import Collection, Iterator

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File
from lakeweir.ingest.formats._xml import BLOCK, Element, Tree, markup, refuse_doctype
from lakeweir.ingest.readers.limits import UnreadableError, require

_TOKEN = re.compile(
    r"<(?:(?P<end>/?)(?P<tag>[A-Za-z][\w.]{0,63})\s{0,9}(?:xmlns[^<>]{0,999})?(?P<empty>/?)>"
    r"|!--.*?(?:-->|\Z)|!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|(?P<doctype>!DOCTYPE))",
    re.DOTALL | re.ASCII,
)
_ENTITY = re.compile(r"&(amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[\da-f]{1,6});", re.I | re.ASCII)
_UNICODE = re.compile(r"ENCODING\W+(UTF|UNICODE)|CHARSET\W+UTF")
_CHARSET = re.compile(
    r"""(?:CHARSET:|ENCODING=) *["']?[A-Z_-]*"""
    r"(?:(?P<page>125[0-8]|437|85[02]|866|874|93[26]|949|950)|8859[_-](?P<part>1[013-6]|[1-9]))?"
)
"""Matches a header's code page or ISO 8859 part. Banks that say ASCII or NONE send cp1252."""


def read_tags(file: File, groups: Collection[str], records: Collection[str]) -> Iterator[Element]:
    """Yield each element whose tag is in `records`. Only `groups` and `records` have children.

    A tag without text may be a group or an empty value, and nothing in SGML says which.
    """
    tree, holders = Tree(records, file.growth), {"OFX", *groups, *records}
    open_tags: list[str] = []
    is_ended = False
    for tokens in _tokens(file):
        for is_end, tag, text in tokens:
            if tag not in holders or (not is_end and text.strip()):
                if open_tags and not is_end:
                    tree.start(tag, {})
                    tree.add_text(text)
                    tree.end()
                continue
            if tag == "OFX" and open_tags and not is_end:
                raise UnreadableError("starts again before its </OFX>, so a part was cut short")
            # A group never nests in itself, so its start also ends one that was left open.
            while tag in open_tags:
                open_tags.pop()
                tree.end()
            if not is_end:
                open_tags.append(tag)
                tree.start(tag, {})
            is_ended = is_end and tag == "OFX"
        yield from tree.take()
    if not is_ended:
        raise UnreadableError("does not end with </OFX>, so it was cut short or is not OFX")


def _tokens(file: File) -> Iterator[list[tuple[bool, str, str]]]:
    """Yield each block's tags: whether it is an end tag, its name, and the text after it."""
    decoder, rest, is_last = codecs.getincrementaldecoder(_encoding(file))("replace"), "", False
    while not is_last:
        block = file.stream.read(BLOCK)
        is_last, text = not block, rest + decoder.decode(block, final=not block)
        tags: list[tuple[re.Match[str], list[str]]] = []
        at = 0
        for token in _TOKEN.finditer(text):
            if token["doctype"]:
                refuse_doctype()
            if tags:
                tags[-1][1].extend((_unescaped(text[at : token.start()]), token["cdata"] or ""))
            if token["tag"]:
                tags.append((token, []))
            at = token.end()
        if not is_last:  # The last tag's text may go on in the next block.
            rest = text[tags.pop()[0].start() if tags else 0 :]
            require(limits.RECORD, len(rest))
        yield [(bool(t["end"] or t["empty"]), t["tag"].upper(), "".join(own)) for t, own in tags]


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda found: html.unescape(found[0].lower()), text) if "&" in text else text


def _encoding(file: File) -> str:
    if file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    header = markup(file).upper().partition("<OFX>")[0]
    if file.head.startswith(codecs.BOM_UTF8) or _UNICODE.search(header):
        return "utf-8"
    if not (charset := _CHARSET.search(header)):
        return "utf-8"
    page, part = charset["page"], charset["part"]
    return f"cp{page}" if page else f"iso8859-{part}" if part else "cp1252"
