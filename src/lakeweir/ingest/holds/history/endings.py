"""A statement that has lost its last balance, which is the very line that would show a cut."""

from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted, SourceFile
from lakeweir.ingest.readers.table.labels import Role, role_of

_PAIR = {Role.OPENING, Role.CLOSING}


def lost_endings(deliveries: Sequence[Accepted]) -> Iterator[tuple[str, Hold]]:
    """Where half or more of the statements that start with that balance end with the other."""
    found = [(each, s, _balances(s)) for each in deliveries for s in each.reading.sources]
    for first in sorted(_PAIR):
        alike = [entry for entry in found if entry[2][:1] == [first]]
        whole = [each.delivery for each, _, roles in alike if {*roles} >= _PAIR]
        for each, source, roles in alike if 2 * len(whole) >= len(alike) else ():
            # A sender's own manifest vouches for the file.
            if len(roles) == 1 and all(file.counted_under for file in each.manifest.files):
                (last,) = _PAIR - {first}
                hold = Hold(
                    cause=Cause.CUT_SHORT,
                    detail=f"{source.name} has its {first} and no {last}, unlike {whole[0]}",
                    remedy="Fetch the file again, and deliver that.",
                    file=source.name,
                )
                yield each.delivery, hold


def _balances(source: SourceFile) -> list[Role | None]:
    lines = (line for line in source.skipped_rows if line.kind in (*_PAIR, Role.BALANCE))
    return [role_of(line.text)[0] for line in lines]
