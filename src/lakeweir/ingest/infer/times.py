"""Join date, time and zone columns, and choose the date order, century and time zone options."""

import re

from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason, guess
from lakeweir.ingest.infer.interview import Interview, Question
from lakeweir.project.values.shapes import CLOCK, MOMENT, MONTH, share

# Winter and summer together, since a sample shows one season. CST and IST mean several zones.
_SEASONS = (
    {"PST": "-08:00", "PDT": "-07:00"},
    {"MST": "-07:00", "MDT": "-06:00"},
    {"EST": "-05:00", "EDT": "-04:00"},
    {"BST": "+01:00"},
    {"WET": "+00:00", "WEST": "+01:00"},
    {"CET": "+01:00", "CEST": "+02:00"},
    {"MEZ": "+01:00", "MESZ": "+02:00"},
    {"EET": "+02:00", "EEST": "+03:00"},
    {"JST": "+09:00"},
    {"AEST": "+10:00", "AEDT": "+11:00"},
)
_MONTHS = re.findall("[a-z]{3}", MONTH)
_ROWS_IN_ORDER = 200
_ZONE_COLUMN = re.compile("zone$|(^|_)tz$|offset$")
_ZONE = re.compile(r"[A-Za-z]{1,5}|[-+]\d\d:?\d\d")
OFFSET = "[-+](0[0-9]|1[0-4]):[0-5][0-9]"


def join_times(draft: Draft) -> None:
    """Merge a date column with the time column after it, and local times with a zone column."""
    for date, clock in list(zip(draft.columns, draft.columns[1:], strict=False)):
        if date.type == "date" and share(clock.values, CLOCK.fullmatch) > 0.9:
            _join(date, clock)
            draft.columns.remove(clock)
            date.name = draft.free_name(f"{date.name}_time")
    zone = next(filter(_holds_zones, draft.columns), None)
    local = [column for column in draft.of_type("timestamp") if _is_local(column)]
    if zone and local:
        for column in local:
            _join(column, zone)
        draft.columns.remove(zone)


def choose_time_options(draft: Draft, interview: Interview, project_zone: str) -> None:
    moments = [found for c in draft.of_type("date", "timestamp") for found in _moments(c)]
    if "date_order" not in draft.file:
        _choose_order(draft, [found for found in moments if found["first"]], interview)
    if any(len(found["year"] or found["year_in_words"] or "") == 2 for found in moments):
        draft.file["century"] = Choice(2000, guess("for years of two digits"))
    _choose_zones(draft, {found["zone"].upper() for found in moments if found["zone"]}, interview)
    if "timezone" not in draft.file and any(map(_is_local, draft.of_type("timestamp"))):
        reason = guess("its times have no offset, and this is the project's zone")
        draft.file["timezone"] = Choice(project_zone, reason)


def runs_in_time(draft: Draft) -> set[int]:
    """Return the directions in which any date column is sorted: 1 ascending, -1 descending."""
    order = str(draft.file.get("date_order", Choice("dmy")).value)
    ways = set()
    for column in draft.of_type("date", "timestamp"):
        days = [_day(value, order) for value in column.filled[:_ROWS_IN_ORDER]]
        ways |= {way for way in (1, -1) if days and days[::way] == sorted(days)}
    return ways


def _day(text: str, order: str) -> list[int]:
    """Return a sort key for a date's text, usually [year, month, day]."""
    parts = [int(part) for part in re.findall(r"\d+", text)[:3]]
    if named := re.search(MONTH, text, re.IGNORECASE):
        month = _MONTHS.index(named[0][:3].lower())
        return [max(parts[:2], default=0), month, min(parts[:2], default=0)]
    found = MOMENT.fullmatch(text)
    return [parts[order.index(part)] for part in "ymd"] if found and found["first"] else parts


def _moments(column: DraftColumn) -> list[re.Match[str]]:
    return list(filter(None, map(MOMENT.fullmatch, dict.fromkeys(column.filled))))


def _is_local(column: DraftColumn) -> bool:
    return any(not found["zone"] for found in _moments(column))


def _holds_zones(column: DraftColumn) -> bool:
    return bool(_ZONE_COLUMN.search(column.name)) and share(column.values, _ZONE.fullmatch) > 0.9


def _join(column: DraftColumn, part: DraftColumn) -> None:
    joined = column.options.get("join")
    if not isinstance(joined, list):
        joined = [column.header]
        column.reasons.append(guess("one time in several columns"))
    column.options.pop("from", None)
    column.options["join"] = [*joined, part.header]
    column.type = "timestamp"
    pairs = zip(column.values, part.values, strict=True)
    column.values = [first and f"{first} {second or ''}".strip() for first, second in pairs]


def _choose_order(draft: Draft, dates: list[re.Match[str]], interview: Interview) -> None:
    # With years of two digits, even 25/06/26 could be 2025.
    full = [found for found in dates if len(found["year"]) == 4]
    shown = {"dmy" for found in full if int(found["first"]) > 12}
    shown |= {"mdy" for found in full if int(found["second"]) > 12}
    if len(shown) == 1:
        draft.file["date_order"] = Choice(shown.pop(), Reason("a day above 12 shows it"))
    elif dates:
        example = next((found for found in dates if found["first"] != found["second"]), dates[0])
        orders = ("dmy", "mdy") if full else ("dmy", "mdy", "ymd")
        day = example.string[example.start("first") : example.end("year")]
        text = f"In which order are day, month and year in {day}? [{' or '.join(orders)}]"
        flags = " or ".join(f"--date-order {order}" for order in orders)
        question = Question("date_order", text, "|".join(orders), "dmy", flags)
        draft.file["date_order"] = Choice(interview.answer(question).lower())


def _choose_zones(draft: Draft, seen: set[str], interview: Interview) -> None:
    names = {name for name in seen if name.isalpha()} - {"Z", "UTC", "GMT"}
    usual = {name: at for zone in _SEASONS if names & zone.keys() for name, at in zone.items()}
    given = {t.removeprefix("zone "): at for t, at in interview.given.items() if t[:5] == "zone "}
    for name in sorted(names - usual.keys()):
        text = f"How far from UTC is {name}? [as -06:00]"
        question = Question(f"zone {name}", text, OFFSET, "+00:00", f"--zone {name}=-06:00")
        given[name] = interview.answer(question)
    if usual or given:
        reason = guess("their usual meaning") if usual.keys() - given.keys() else None
        draft.file["zones"] = Choice(usual | given, reason)
