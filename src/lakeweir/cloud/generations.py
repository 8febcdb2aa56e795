"""Recording and numbering an environment's successive workspaces."""

from contextlib import suppress
from datetime import datetime

from lakeweir.core.ports import ChangedError, Store
from lakeweir.core.records import read_records, read_version, replace_version
from lakeweir.guard.enforcement import TEARDOWNS, FinalTotals, Order, save_final_totals
from lakeweir.guard.generation import GENERATION, Generation, read_generation
from lakeweir.guard.storage import InLake


def has_had_a_workspace(lake: Store) -> bool:
    return bool(read_generation(lake) or _last_final_totals(lake))


def record_generation(lake: Store, found: Generation, now: datetime) -> Generation:
    """Save the generation record of the workspace `found`, retrying after a concurrent write."""
    while True:
        seen, recorded = read_version(lake, GENERATION, Generation)
        generation = _after(lake, recorded, found.changed(guarded_since=now), now)
        with suppress(ChangedError):
            if generation != recorded:
                replace_version(lake, GENERATION, generation, seen)
            return generation


def admin_names(environment: str, guard: str | None, second_line: str | None) -> dict[str, str]:
    """Return {client id: name} for the guard and any second line, which are workspace admins."""
    ids = {"guard": guard, "second-line": second_line}
    return {id_: f"lakeweir-{environment}-{name}" for name, id_ in ids.items() if id_}


def _after(
    lake: Store, recorded: Generation | None, found: Generation, now: datetime
) -> Generation:
    """Return `found` with its generation number: the recorded one for the same URL, or the next."""
    if recorded and recorded.workspace_url == found.workspace_url:
        kept = found if found.has_job else found.with_job_of(recorded)
        since = recorded.guarded_since or now
        return kept.changed(number=recorded.number, replaces=recorded.replaces, guarded_since=since)
    if last := _save_totals_of(lake, recorded, now) if recorded else _last_final_totals(lake):
        return found.changed(number=last.order.generation.number + 1, replaces=last.path)
    return found.changed(number=1)


def _save_totals_of(lake: Store, gone: Generation, now: datetime) -> FinalTotals:
    order = Order(generation=gone, cause="person", reason="it was found replaced", at=now)
    return save_final_totals(InLake(lake), order)


def _last_final_totals(lake: Store) -> FinalTotals | None:
    all_totals = read_records(lake, TEARDOWNS, FinalTotals)
    return max(all_totals, key=lambda f: (f.order.generation.number, f.order.at), default=None)
