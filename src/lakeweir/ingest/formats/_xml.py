"""A streaming XML parser for the bank formats. It refuses DOCTYPEs, and so custom XML entities."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from xml.parsers import expat

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File
from lakeweir.ingest.readers.limits import Growth, UnreadableError, require

BLOCK = 2**20


class Element:
    """An XML element. A path such as `Acct/Id` leads through the first child with each tag."""

    __slots__ = ("attributes", "children", "parent", "tag", "value")

    def __init__(self, tag: str, attributes: Mapping[str, str], parent: "Element | None") -> None:
        self.tag, self.attributes, self.parent = tag, attributes, parent
        self.children: dict[str, list[Element]] = {}
        self.value = ""

    def all(self, path: str) -> Sequence["Element"]:
        found: Sequence[Element] = (self,)
        for tag in path.split("/"):
            if not (found := found[0].children.get(tag, ())):
                break
        return found

    def first(self, path: str) -> "Element | None":
        return found[0] if (found := self.all(path)) else None

    def text(self, *paths: str) -> str | None:
        """Return the first non-empty text at any of these paths."""
        for path in paths:
            if (found := self.all(path)) and (text := found[0].value.strip()):
                return text
        return None

    def above(self, tags: Collection[str]) -> "Element | None":
        element = self.parent
        while element and element.tag not in tags:
            element = element.parent
        return element


class Tree:
    """Builds XML elements, handing out each finished record instead of keeping it in the tree.

    So memory holds only the open elements, and the limits on a record apply to those.
    """

    def __init__(self, records: Collection[str], growth: Growth) -> None:
        self.current = Element("", {}, None)
        self._records, self._growth = records, growth
        self._ended: list[Element] = []
        self._sizes_before: list[tuple[int, int]] = []
        self._characters = self._values = self._tags = 0

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        self._sizes_before.append((self._characters, self._values))
        require(limits.XML_DEPTH, len(self._sizes_before))
        self._characters += len(name)
        self._values += 1
        self._tags += 1
        if attributes:
            self._characters += sum(map(len, chain(attributes, attributes.values())))
            self._values += len(attributes)
        element = Element(name.rpartition(":")[2], attributes, self.current)
        if element.tag not in self._records:
            self.current.children.setdefault(element.tag, []).append(element)
        self.current = element

    def add_text(self, text: str) -> None:
        if not self.current.children and (self.current.value or not text.isspace()):
            self.current.value += text
            self._characters += len(text)

    def end(self, _: str = "") -> None:
        element, before = self.current, self._sizes_before.pop()
        self.current = element.parent or element
        if element.tag in self._records:
            self._require_small()
            self._characters, self._values = before
            self._ended.append(element)

    def take(self) -> Iterator[Element]:
        """Return the records that have ended since the last call."""
        self._require_small()
        self._growth.add(limits.UNPACKED, self._tags * limits.BYTES_FOR_A_TAG)
        ended, self._ended, self._tags = self._ended, [], 0
        return iter(ended)

    def _require_small(self) -> None:
        require(limits.RECORD, self._characters)
        require(limits.JSON_VALUES, self._values)


def read_xml(file: File, records: Collection[str]) -> Iterator[Element]:
    """Yield the elements with these tags, inner ones first. Tags lose their namespace prefix."""
    tree, parser = Tree(records, file.growth), expat.ParserCreate(intern=None)
    parser.buffer_text, parser.buffer_size = True, BLOCK
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = tree.add_text
    parser.StartDoctypeDeclHandler = refuse_doctype
    block, fed = file.stream.read(BLOCK).lstrip(), 0
    while True:
        try:
            parser.Parse(block, not block)
        except expat.ExpatError as error:
            fault = "is not well-formed XML" if block else "is XML that was cut short"
            raise UnreadableError(f"{fault} ({error})") from error
        except (LookupError, ValueError) as error:
            raise UnreadableError(f"is XML in an encoding that is not read ({error})") from error
        fed += len(block)
        # The parser keeps a tag or a comment to itself until that ends.
        require(limits.RECORD, fed - parser.CurrentByteIndex)
        yield from tree.take()
        if not block:
            return
        block = file.stream.read(BLOCK)


def refuse_doctype(*_: object) -> None:
    raise UnreadableError("has a DOCTYPE, which no bank's file needs and which is not read")


def markup(file: File) -> str:
    """Return the file's first bytes as ASCII, so that format detection sees tags even in UTF-16."""
    return file.head.decode("ascii", "ignore").replace("\0", "").lstrip()
