"""Read a date, and perhaps a time, from a file's name."""

import re
from contextlib import suppress
from datetime import datetime

from lakeweir.project.load import Project
from lakeweir.project.parsing import in_utc, read_time
from lakeweir.project.values.day_patterns import FIELDS, NAME, day_pattern

_YEAR_FIRST = re.compile(
    r"(?<!\d)((?:19|20|21)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
    r"(?:[T_ -]?([01]\d|2[0-3])[-_.:]?([0-5]\d)[-_.:]?([0-5]\d)(Z)?"
    r"|T(\d\d)[-_.:]?(\d\d)(Z)?)?(?!\d)"
)


def time_in_name(name: str, zone: str, pattern: str | None = None) -> datetime:
    """Return the time in a name in UTC, or raise `ValueError`. A date alone means its midnight.

    Without a pattern the year must come first, since 03-04-2026 is two different days.
    """
    found = _by_pattern(name, pattern) if pattern else _year_first(name)
    if len(found) > 1:
        raise ValueError(f"{name} has several dates in its name")
    if not found:
        raise ValueError(f"{name} has no date such as {pattern or '2026-06-09'} in its name")
    return in_utc(read_time(found.pop()), zone)


def as_of_by_name(project: Project, entity: str, name: str, how: str | None) -> datetime | None:
    """Return a file's as-of time, from its name. `how` is `name` or a pattern.

    Without `how`, the name is read only if the entity needs an as-of time or has `expected`.
    """
    rules = project.entities[entity]
    if not (how or rules.needs_as_of or rules.expected):
        return None
    try:
        return time_in_name(name, project.timezone_of(entity), None if how == NAME else how)
    except ValueError:
        if how or rules.needs_as_of:
            raise
        return None


def _year_first(name: str) -> set[datetime]:
    found = set()
    for match in _YEAR_FIRST.finditer(name):
        year, month, day, *time = filter(None, match.groups())
        clock = ":".join(time).replace(":Z", "Z") or "00:00"
        with suppress(ValueError):
            found.add(datetime.fromisoformat(f"{year}-{month}-{day}T{clock}"))
    return found


def _by_pattern(name: str, pattern: str) -> set[datetime]:
    pieces = re.split("(%.)", day_pattern(pattern))
    text = "".join(FIELDS.get(piece) or re.escape(piece) for piece in pieces)
    before = r"(?<!\d)" if pattern.startswith("%") else ""
    found = set()
    for match in re.findall(before + text, name, re.IGNORECASE):
        with suppress(ValueError):
            found.add(datetime.strptime(match, pattern))  # noqa: DTZ007
    return found
