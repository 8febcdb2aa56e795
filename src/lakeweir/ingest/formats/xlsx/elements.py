"""XML cut at its tags without being parsed, so that Arrow can search millions of them."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import require

_MAY_HAVE_PREFIXES = re.compile(rb":(?:sheetData|row|c|v|f|is|sst|si)[\s>/]")
_PREFIX = re.compile(rb"(</?)[^\s<>:]+:")
_ENDS_A_NAME = np.isin(np.arange(256), [*b" \t\r\n>/"])


def whole_elements(blocks: Iterator[bytes], name: bytes, parent: bytes) -> Iterator[bytes]:
    """Up to the parent's end, in pieces that cut none of them, and without namespaces."""
    rest = b""
    for block in blocks:
        xml = rest + block
        xml = _PREFIX.sub(rb"\1", xml) if _MAY_HAVE_PREFIXES.search(xml) else xml
        if (end := xml.rfind(b"</" + parent)) >= 0:
            rest = xml[:end]
            break
        cut = max(0, xml.rfind(b"<" + name))
        yield xml[:cut]
        rest = xml[cut:]
        require(limits.RECORD, len(rest))
    yield rest
    for _ in blocks:  # The checksum is at the end.
        pass


def cut_at(xml: bytes, *names: bytes) -> pa.Array:
    """From each tag with one of these names to the next."""
    data = np.frombuffer(xml + bytes(10), np.uint8)
    tags = np.flatnonzero(data == ord("<"))
    found = [np.array([len(xml)])]
    for name in names:
        starts = tags
        for at, letter in enumerate(name, start=1):
            starts = starts[data[at:][starts] == letter]
        found.append(starts[_ENDS_A_NAME[data[len(name) + 1 :][starts]]])
    offsets = np.sort(np.concatenate(found), kind="stable").astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(xml)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)
