"""An index of unloaded deliveries, so that the timers need not scan the ledger.

pending/<record>       written before a delivery is accepted, and deleted once it is loaded
state/caught-up.json   the job's word that each delivery was either loaded or had such a note
"""

from lakeweir.cloud.intake.ledger_summary import refresh_ledger_summary
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, create_record, read_record, replace_record
from lakeweir.guard.generation import read_generation
from lakeweir.ingest.ledger import LEDGER, Accepted
from lakeweir.pipeline.state import LOADED, Loaded

_PENDING = "pending"
_CAUGHT_UP = "state/caught-up.json"


class CaughtUp(Record):
    loaded: str
    """The etag of the `Loaded` record at the time. If that changes, this record is void."""
    generation: int | None
    decisions: frozenset[str]
    """The paths of the decisions that are loaded."""


def note_pending(lake: Store, accepted: Accepted) -> None:
    create_record(lake, f"{_PENDING}/{accepted.path}", Record())


def pending_paths(lake: Store) -> list[str]:
    """Return the ledger paths noted as unloaded. After a crash, some may be absent or loaded."""
    return sorted(entry.path.removeprefix(f"{_PENDING}/") for entry in lake.list(_PENDING))


def read_caught_up(lake: Store) -> CaughtUp | None:
    """Return the record that the pending notes are complete, or None if it is out of date."""
    caught_up, loaded = read_record(lake, _CAUGHT_UP, CaughtUp), lake.stat(LOADED)
    if caught_up is None or loaded is None or caught_up.loaded != loaded.etag:
        return None
    generation = read_generation(lake)
    return None if generation and generation.number != caught_up.generation else caught_up


def catch_up(lake: Store, loaded: Loaded) -> None:
    """Delete the pending notes of loaded deliveries. Call it once `loaded` has been stored."""
    # The ledger is listed first, since a note is older than its record.
    unloaded = refresh_ledger_summary(lake).headings.keys() - loaded.records
    for note in list(lake.list(_PENDING)):
        path = note.path.removeprefix(f"{_PENDING}/")
        unloaded.discard(path)
        if path in loaded.records:
            lake.delete(note)
    if not unloaded and (entry := lake.stat(LOADED)):
        decisions = frozenset(p for p in loaded.records if not p.startswith(f"{LEDGER}/"))
        caught_up = CaughtUp(loaded=entry.etag, generation=loaded.generation, decisions=decisions)
        replace_record(lake, _CAUGHT_UP, caught_up)
