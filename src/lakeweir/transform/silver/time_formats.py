"""How dates and times may be written, as rules that rewrite each spelling to ISO 8601."""

from collections.abc import Mapping

from lakeweir.core.dialect import Rewrite

CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_WEEKDAY = "(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*"
_REMARK = f" *[(][^:]*[)]| +{_WEEKDAY}| +[A-Z][A-Z ]{{3,}}:? [0-9]+[-/.][-/.0-9]+"
_MONTHS = (
    *("JAN(?:UARY)?", "FEB(?:RUARY)?", "MAR(?:CH)?", "APR(?:IL)?", "MAY", "JUNE?", "JULY?"),
    *("AUG(?:UST)?", "SEP(?:T|TEMBER)?", "OCT(?:OBER)?", "NOV(?:EMBER)?", "DEC(?:EMBER)?"),
)

WORDS: list[Rewrite] = [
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
"""Weekdays, a remark after a date, month names, UTC, AM and PM."""

DIGITS: list[Rewrite] = [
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
"""Separators, leading zeros, seconds and offsets."""


def iso(decimals: int) -> str:
    """`2026-06-09`, then perhaps `14:05:00` with a fraction, then perhaps `Z` or `+02:00`."""
    time = f"[ T]{CLOCK}:[0-5][0-9](?:[.][0-9]{{1,{decimals}}})?"
    return (
        f"[1-9][0-9]{{3}}-[0-9]{{2}}-[0-9]{{2}}(?:{time}(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])?)?"
    )


def centuries(order: str | None, century: int | None) -> list[Rewrite]:
    if not century:
        return []
    hundreds, middle = century // 100, "[A-Z]+" if order == "ymd" else "(?:[0-9]{1,2}|[A-Z]+)"
    year_last = f"^([0-9]{{1,2}}[-/. ]{middle}[-/. ])([0-9]{{2}})($|[ T,])", f"$1{hundreds}$2$3"
    year_first = "^([0-9]{2}[-/.][0-9]{1,2}[-/.][0-9]{1,2})($|[ T,])", f"{hundreds}$1$2"
    return [year_last, year_first] if order == "ymd" else [year_last]


def zones(offsets: Mapping[str, str]) -> list[Rewrite]:
    return [(f"(:[0-9.]+ *(?:[AP]M +)?){name}$", f"$1{offset}") for name, offset in offsets.items()]


def orders(order: str | None) -> list[Rewrite]:
    """Without a declared order, only a number above 12 tells the day from the month."""
    day = "([0-9]{1,2})" if order else "(1[3-9]|[23][0-9])"
    day_first = f"^{day}[-/.]([0-9]{{1,2}})[-/.]([0-9]{{4}})", "$3-$2-$1"
    month_first = f"^([0-9]{{1,2}})[-/.]{day}[-/.]([0-9]{{4}})", "$3-$1-$2"
    by_order = {"dmy": [day_first], "mdy": [month_first], "ymd": [], None: [day_first, month_first]}
    return by_order[order]
