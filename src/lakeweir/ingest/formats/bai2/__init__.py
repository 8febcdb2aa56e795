"""BAI2: a file has groups, a group has accounts, and each ends with a trailer."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

from lakeweir.ingest.formats._bank import BankStatement, as_chunks, mismatch
from lakeweir.ingest.formats._bank_text import damaged
from lakeweir.ingest.formats._format import File, Format, opens_with
from lakeweir.ingest.formats.bai2.account import Account, Group
from lakeweir.ingest.formats.bai2.records import Record, records
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import Chunk, UnreadableError


@dataclass
class _Tally:
    """What a trailer must agree with."""

    records: int
    total: int = 0
    parts: int = 0

    def add(self, part: "_Tally") -> None:
        self.records += part.records
        self.total += part.total
        self.parts += 1

    def close(self, trailer: Record, parts: str = "") -> list[Hold]:
        self.records += trailer.count
        figures = {"control total": self.total}
        if parts:
            figures[f"number of {parts}"] = self.parts
        figures["number of records"] = self.records
        return [
            mismatch(f"the {what} in line {trailer.line:,}", stated, found)
            for what, found in figures.items()
            if (stated := trailer.number() or 0) != found
        ]


_Part = Generator[BankStatement, None, _Tally]


def _read(file: File) -> Iterator[Chunk]:
    return as_chunks(_files(records(file)), file)


def _files(rest: Iterator[Record]) -> Iterator[BankStatement]:
    """Several may have been joined."""
    header: Record | None = _next(rest, "01")
    while header:
        tally = _Tally(header.count)
        while (record := _next(rest, "02", "99")).code == "02":
            tally.add((yield from _group(record, rest)))
        yield BankStatement.of_holds(tally.close(record, "groups"))
        if (header := next(rest, None)) and header.code != "01":
            raise damaged("a record after its last trailer", header.line)


def _group(header: Record, rest: Iterator[Record]) -> _Part:
    group, tally = Group.of(header), _Tally(header.count)
    while (record := _next(rest, "03", "98")).code == "03":
        tally.add((yield from _account(record, group, rest)))
    yield BankStatement.of_holds([*tally.close(record, "accounts"), *group.holds()])
    return tally


def _account(header: Record, group: Group, rest: Iterator[Record]) -> _Part:
    account, tally = Account(header, group), _Tally(header.count)
    while (record := _next(rest, "16", "49")).code == "16":
        account.add(record)
        tally.records += record.count
    tally.total = account.control_total
    yield account.statement(tally.close(record))
    return tally


def _next(rest: Iterator[Record], *codes: str) -> Record:
    if not (record := next(rest, None)):
        raise UnreadableError(f"is cut short: it ends before record {codes[-1]}")
    if record.code not in codes:
        raise damaged(f"record {record.code} where {' or '.join(codes)} must be", record.line)
    return record


FORMAT = Format(
    name="BAI2",
    endings=(".bai", ".bai2"),
    # The group's header tells it from a table whose lines are numbered.
    signature=opens_with(
        r"01,[^,\n]*,[^,\n]*,\d{6},[\d:]*,"
        r"(?:[^\n]{0,200}/\s*(?:$|88,|02,|99,)|[^\n]{0,200}\s+02,[^,\n]*,[^,\n]*,[1-4],\d{6},)"
    ),
    read=_read,
    options=("encoding",),
    has_typed_numbers=True,
    most_in_a_function=10 * 2**20,
)
