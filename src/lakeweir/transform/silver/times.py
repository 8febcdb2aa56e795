"""SQL that reads a date or a time from text, by first rewriting it as ISO 8601."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakeweir.core.dialect import Dialect, Rewrite
from lakeweir.project.rules.file_options import FileOptions
from lakeweir.transform.silver.fragments import Branch, among, case, hang
from lakeweir.transform.silver.numbers import exact_number

_MONTH = "(?:0?[1-9]|1[0-2])[-/.]"
_EITHER_ORDER = f"{_MONTH}{_MONTH}[0-9]{{2}}(?:[0-9]{{2}})?(?:[ T,].*)?"
_SHORT_YEAR = "[0-9]{1,2}[-/. ](?:[0-9]{1,2}|[A-Za-z]+)[-/. ][0-9]{2}(?:[ T,].*)?"
_YEAR_LAST = "[0-9]{2}[-/.][0-9]{2}[-/.][1-9][0-9]{3}"
# Seconds since 1970 of the years 1000 to 9999. Milliseconds that are read as seconds lie outside.
_FIRST_SECOND, _LAST_SECOND = -30_610_224_000, 253_402_300_799
# How many decimal places of each unit make a microsecond.
_EPOCH_PLACES = {"s": 6, "ms": 3, "us": 0}

_CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_WEEKDAY = "(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*"
_REMARK = f" *[(][^:]*[)]| +{_WEEKDAY}| +[A-Z][A-Z ]{{3,}}:? [0-9]+[-/.][-/.0-9]+"
_MONTHS = (
    *("JAN(?:UARY)?", "FEB(?:RUARY)?", "MAR(?:CH)?", "APR(?:IL)?", "MAY", "JUNE?", "JULY?"),
    *("AUG(?:UST)?", "SEP(?:T|TEMBER)?", "OCT(?:OBER)?", "NOV(?:EMBER)?", "DEC(?:EMBER)?"),
)

_WORDS: list[Rewrite] = [
    (f"^{_WEEKDAY},? +", ""),
    (f"^([^:(]*?[0-9]{{2}}[.日]?)(?:{_REMARK})$", "$1"),
    ("^([0-9]{1,2})(?:ST|ND|RD|TH)?[-/. ]*([A-Z]{3,})[-/., ]*([0-9]{4})", "$3-$2-$1"),
    ("^([A-Z]{3,})[-/. ]+([0-9]{1,2})(?:ST|ND|RD|TH)?[-/, ]+([0-9]{4})", "$3-$1-$2"),
    ("^([0-9]{4})年([0-9]{1,2})月([0-9]{1,2})日", "$1-$2-$3"),
    (" *(?:UTC|GMT)([+-])", "$1"),
    (" *(?:UTC|GMT|Z)$", "Z"),
    (" 12:([0-9:.]+) *AM", " 00:$1"),
    (" (0?[1-9]|1[01]):([0-9:.]+) *AM", " $1:$2"),
    *((f"^([0-9]{{4}})[-/ ]{name}[-/ ]", f"$1-{n}-") for n, name in enumerate(_MONTHS, start=1)),
    *((f" 0?{hour}:([0-9:.]+) *PM", f" {hour % 12 + 12}:$1") for hour in range(1, 13)),
]
"""Rewrites for weekdays, a remark after a date, month names, UTC, AM and PM."""

_DIGITS: list[Rewrite] = [
    ("^([0-9]{4})[/.]([0-9]{1,2})[/.]", "$1-$2-"),
    ("^([0-9]{4}-[0-9]{1,2}-[0-9]{1,2})[.]($| )", "$1$2"),
    ("^([0-9]{4})([0-9]{2})([0-9]{2})($|[ T])", "$1-$2-$3$4"),
    ("^([0-9]{4})-([0-9])-", "$1-0$2-"),
    ("^([0-9]{4}-[0-9]{2})-([0-9])($|[^0-9])", "$1-0$2$3"),
    ("^([-0-9]{10})(?:T|,? +)", "$1 "),
    (" ([0-9]):", " 0$1:"),
    ("( [0-9]{2}:[0-9]{2})($|[^:])", "$1:00$2"),
    ("([.][0-9]{6})0+($|[^0-9])", "$1$2"),
    ("(:[0-9.]+) ?([+-][0-9]{2})$", "$1$2:00"),
    ("(:[0-9.]+) *([+-][0-9]{2}):?([0-9]{2})$", "$1$2:$3"),
]
"""Rewrites for separators, leading zeros, seconds and offsets."""


@dataclass(frozen=True)
class TimeText:
    """Builds the SQL that reads dates and times from a text column, by way of ISO 8601."""

    sql: Dialect
    text: str
    plain: str
    file: FileOptions

    def as_iso(self) -> str:
        """Return SQL for the text as ISO 8601, or '' if unreadable. Common formats go first."""
        sql, text, file = self.sql, self.text, self.file
        declared = [*_century_rules(file.date_order, file.century), *_zone_rules(file.zones)]
        dated = sql.rewrite(f"upper({text})", declared)
        has_no_words = sql.matches(text, "[-+0-9/.,: TZ]*")
        in_digits = case((has_no_words, dated), otherwise=sql.rewrite(dated, _WORDS))
        rewritten = sql.rewrite(in_digits, [*_order_rules(file.date_order), *_DIGITS])
        checked = hang(f"regexp_extract(\n{rewritten},\n'^{_iso(30)}$', 0") + "\n)"
        is_iso = sql.matches(text, _iso(6))
        return case((is_iso, text), *self._in_declared_order(), (f"{text} is not null", checked))

    def _in_declared_order(self) -> Iterator[Branch]:
        """Yield fast branches for `09/06/2026`, `09.06.2026 14:05` and `06-09-2026 14:05:00`."""
        if places := {"dmy": (4, 1), "mdy": (1, 4)}.get(self.file.date_order or ""):
            text, minutes = self.text, f"{_YEAR_LAST} {_CLOCK}"
            month, day = (f"substr({text}, {place}, 2)" for place in places)
            iso = f"concat(substr({text}, 7, 4), '-', {month}, '-', {day}, substr({text}, 11))"
            yield self.sql.matches(text, f"{_YEAR_LAST}|{minutes}:[0-5][0-9]"), iso
            yield self.sql.matches(text, minutes), f"{iso} || ':00'"

    def date(self) -> str:
        plain = self.plain
        is_midnight = self.sql.matches(plain, ".{11}00:00:00(?:[.]0+)?(?:[Z+-].*)?")
        return case(
            (f"length({plain}) = 10", f"try_cast({plain} as date)"),
            (is_midnight, f"try_cast(left({plain}, 10) as date)"),
        )

    def timestamp(self, zone: str) -> str:
        """Return SQL for the time in UTC. DuckDB's cast drops an offset, so it is applied here."""
        sql, plain, local = self.sql, self.plain, self._local
        sign = f"substr({plain}, -6, 1)"
        offset = hang(
            f"(cast(substr({plain}, -5, 2) as int) * 60 + cast(right({plain}, 2) as int))\n"
            f"* case when {sign} = '+' then -1 else 1 end"
        )
        clock = f"try_cast(left({plain}, length({plain}) - 6) as timestamp)"
        branches = [
            (f"length({plain}) > 26 and {self._is_too_fine}", "null"),
            (f"length({plain}) > 24 and {sign} in ('+', '-')", sql.add_minutes(clock, offset)),
        ]
        if zone == "UTC":
            return case(*branches, otherwise=local)
        earlier, now, later = (
            sql.to_utc(time, sql.text(zone))
            for time in (sql.add_minutes(local, -180), local, sql.add_minutes(local, 180))
        )
        is_far_from_a_change = f"{later}\n= {sql.add_minutes(earlier, 360)}"
        return case(
            *branches,
            (f"right({plain}, 1) = 'Z'", local),
            (is_far_from_a_change, now),
            (f"{self._moments_showing(zone)} = 1", now),
        )

    def reasons(self, zone: str | None) -> tuple[list[Branch], str]:
        """Return SQL for why a time is unreadable: (branches, default). A date has no `zone`."""
        sql, text, plain, file = self.sql, self.text, self.plain, self.file
        zone_name = f"regexp_extract(upper({text}), ':[0-9.]+ *(?:[AP]M +)?([A-Z]{{1,6}})$', 1)"
        is_known = among(sql, zone_name, ("", "AM", "PM", "Z", "UTC", "GMT", *file.zones))
        reasons = []
        if not file.date_order:
            is_either = f"{plain} = '' and {sql.matches(text, _EITHER_ORDER)}"
            reasons.append((is_either, "'AMBIGUOUS_ORDER'"))
        if not file.century:
            reasons.append((sql.matches(text, _SHORT_YEAR), "'AMBIGUOUS_CENTURY'"))
        reasons.append((f"not {is_known}", "'AMBIGUOUS_ZONE'"))
        reasons.append((f"try_cast(left({plain}, 10) as date) is null", "'BAD_VALUE'"))
        if zone is None:
            return reasons, "'LOST_PRECISION'"
        reasons.append((self._is_too_fine, "'LOST_PRECISION'"))
        if zone != "UTC":
            reasons.append((f"{self._moments_showing(zone)} > 1", "'AMBIGUOUS_HOUR'"))
        return reasons, "'BAD_VALUE'"

    def is_serial_day(self) -> str:
        """Return SQL for whether the text is a spreadsheet's day number, such as 46182."""
        return self.sql.matches(self.text, "[0-9]{5}(?:[.,][0-9]+)?")

    def from_epoch(self, unit: str) -> str:
        places = _EPOCH_PLACES[unit]
        exact = exact_number(self.plain, "decimal(24, 6)", places)
        count = f"cast({exact} * {10**places} as bigint)"
        return case((self.is_epoch(unit), self.sql.from_microseconds(count)))

    def is_epoch(self, unit: str) -> str:
        per_second = 10 ** (6 - _EPOCH_PLACES[unit])
        bounds = f"{_FIRST_SECOND * per_second} and {_LAST_SECOND * per_second}"
        return f"try_cast({self.plain} as decimal(24, 6)) between {bounds}"

    @property
    def _local(self) -> str:
        return f"try_cast({self.plain} as timestamp)"

    @property
    def _is_too_fine(self) -> str:
        return self.sql.matches(self.plain, ".*[.][0-9]{7}.*")

    def _moments_showing(self, zone: str) -> str:
        """Return SQL for how often a local time occurs: 0 or 2 when the clocks change, else 1."""
        sql, local = self.sql, self._local
        utc = sql.to_utc(local, sql.text(zone))
        nearby = (sql.add_minutes(utc, minutes) for minutes in (-120, -60, -30, 0, 30, 60, 120))
        shows = (f"cast({sql.from_utc(each, sql.text(zone))} = {local} as int)" for each in nearby)
        return hang("(\n" + "\n+ ".join(shows)) + "\n)"


def _iso(decimals: int) -> str:
    """Return a regex for ISO 8601, from `2026-06-09` to `2026-06-09 14:05:00.5+02:00`."""
    time = f"[ T]{_CLOCK}:[0-5][0-9](?:[.][0-9]{{1,{decimals}}})?"
    offset = "(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])"
    return f"[1-9][0-9]{{3}}-[0-9]{{2}}-[0-9]{{2}}(?:{time}{offset}?)?"


def _century_rules(order: str | None, century: int | None) -> list[Rewrite]:
    if not century:
        return []
    hundreds, middle = century // 100, "[A-Z]+" if order == "ymd" else "(?:[0-9]{1,2}|[A-Z]+)"
    year_last = f"^([0-9]{{1,2}}[-/. ]{middle}[-/. ])([0-9]{{2}})($|[ T,])", f"$1{hundreds}$2$3"
    year_first = "^([0-9]{2}[-/.][0-9]{1,2}[-/.][0-9]{1,2})($|[ T,])", f"{hundreds}$1$2"
    return [year_last, year_first] if order == "ymd" else [year_last]


def _zone_rules(offsets: Mapping[str, str]) -> list[Rewrite]:
    return [(f"(:[0-9.]+ *(?:[AP]M +)?){name}$", f"$1{offset}") for name, offset in offsets.items()]


def _order_rules(order: str | None) -> list[Rewrite]:
    """Return rewrites of 09/06/2026 to year first. Without `order`, the day must be above 12."""
    day = "([0-9]{1,2})" if order else "(1[3-9]|[23][0-9])"
    day_first = f"^{day}[-/.]([0-9]{{1,2}})[-/.]([0-9]{{4}})", "$3-$2-$1"
    month_first = f"^([0-9]{{1,2}})[-/.]{day}[-/.]([0-9]{{4}})", "$3-$1-$2"
    by_order = {"dmy": [day_first], "mdy": [month_first], "ymd": [], None: [day_first, month_first]}
    return by_order[order]
