"""An entity's `retention`: how long its personal columns are kept."""

import re
from datetime import date, timedelta
from typing import Annotated

from pydantic import AfterValidator

from lakeweir.project.parsing.schema import Declared

_LENGTH = re.compile(r"([1-9][0-9]{0,3}) ?(d|days?|months?|y|years?)")


def _length(text: str) -> str:
    if not _LENGTH.fullmatch(text := text.lower()):
        raise ValueError(f"should be a time such as 90 days, 18 months or 7 years; found {text!r}")
    return text


class Retention(Declared):
    after: Annotated[str, AfterValidator(_length)]
    """How long personal columns are kept, such as 18 months."""
    since: str | None = None
    """The date that it counts from. By default, the one that puts a row in a period."""

    def first_day_kept(self, today: date) -> date:
        """Months and years expire by the whole month, so that files are rewritten once a month."""
        number, unit = self._parts
        if unit == "d":
            return today - timedelta(days=number)
        months = 12 * number if unit == "y" else number
        year, month = divmod(12 * today.year + today.month - 1 - months, 12)
        return date(year, month + 1, 1) if year > 1 else date(2, 1, 1)

    def next_change(self, today: date) -> date:
        if self._parts[1] == "d":
            return today + timedelta(days=1)
        return (today.replace(day=1) + timedelta(days=31)).replace(day=1)

    @property
    def _parts(self) -> tuple[int, str]:
        number, unit = _LENGTH.findall(self.after)[0]
        return int(number), unit[0]
