"""Look up closes, and say what state each closed period is in. Nothing here needs an engine."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import read_entry
from lakeweir.periods.period import Period
from lakeweir.periods.records import Acknowledgement, Close, Restatement


@dataclass(frozen=True)
class ClosedPeriod:
    versions: tuple[Close, ...]
    restatement: Restatement | None
    """How the figures differed from the latest version, when a run last checked."""
    acknowledgement: Acknowledgement | None

    @property
    def close(self) -> Close:
        return self.versions[-1]

    @property
    def state(self) -> Literal["closed", "changed", "acknowledged"]:
        if self.restatement is None:
            return "closed"
        return "acknowledged" if self.acknowledgement else "changed"


def closed_periods(lake: Store, restated: Iterable[Restatement]) -> list[ClosedPeriod]:
    """Return the closed periods in order. `restated` is what the last run found."""
    by_close = {(each.period, each.version): each for each in restated}
    known = {each.restatement.identity: each for each in Acknowledgement.read_all(lake)}
    periods = []
    for period, entries in _listed(lake).items():
        versions = tuple(read_entry(lake, entry, Close) for entry in entries.values())
        found = by_close.get((period, max(entries)))
        periods.append(ClosedPeriod(versions, found, known.get(found.identity) if found else None))
    return periods


def unacknowledged(lake: Store, restated: Collection[Restatement]) -> tuple[Restatement, ...]:
    """Return the changes that nobody has acknowledged, or reported in a new version."""
    if not restated:
        return ()
    given = Acknowledgement.read_all(lake)
    known = {each.restatement.identity for each in given}
    latest = {(period, max(versions)) for period, versions in _listed(lake).items()}
    found = []
    for each in restated:
        if (each.period, each.version) in latest and each.identity not in known:
            last = last_acknowledgement(given, each.period, each.version)
            found.append(each.changed(news=last.news_in(each.changes)) if last else each)
    return tuple(found)


def last_acknowledgement(
    given: Iterable[Acknowledgement], period: str, version: int
) -> Acknowledgement | None:
    own = (a for a in given if (a.restatement.period, a.restatement.version) == (period, version))
    return max(own, key=lambda each: each.decided_at, default=None)


def latest_closes(lake: Store) -> list[Close]:
    return [read_entry(lake, own[max(own)], Close) for own in _listed(lake).values()]


def find_close(lake: Store, name: str) -> Close:
    """Return the latest close of `2026-01`, or the version that `2026-01-v1` names."""
    month, is_numbered, number = name.strip().lower().partition("-v")
    period, listed = Period.parse(month), _listed(lake)
    if period not in listed:
        others = f"The closed periods are {', '.join(listed)}." if listed else "No period is."
        raise UsageError(f"{period} is not closed. {others}")
    versions = {str(version): entry for version, entry in listed[period].items()}
    if is_numbered and number not in versions:
        raise UsageError(f"{period} has no version {number!r}. It has v{', v'.join(versions)}.")
    return read_entry(lake, versions[number or [*versions][-1]], Close)


def _listed(lake: Store) -> dict[Period, dict[int, Entry]]:
    pattern = rf"{Close.folder}/([0-9]{{4}}-[0-9]{{2}})/v([0-9]+)\.json"
    found = {
        (Period(path[1]), int(path[2])): entry
        for entry in lake.list(Close.folder)
        if (path := re.fullmatch(pattern, entry.path))
    }
    listed: dict[Period, dict[int, Entry]] = {}
    for period, version in sorted(found):
        listed.setdefault(period, {})[version] = found[period, version]
    return listed
