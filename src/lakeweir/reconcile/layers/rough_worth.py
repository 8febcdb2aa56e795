"""Estimates an unreadable amount from its text, to judge how much money is in quarantine."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns
from lakeweir.project.rules.entities import NUMBERS, Entity
from lakeweir.project.rules.expressions import inputs

_ANY_NUMBER = re.compile(r"(\d(?:[\d,.' ]*\d)?)(?:[Ee]\+?(\d\d?)\b| ?(?i:(k|m|mio|bn))\b)?")
_ZEROS = {"k": 3, "m": 6, "mio": 6, "bn": 9}
_STARTS = r'(?:(?<=":)|(?<![\w.:/]))'
_WITH_PENCE = re.compile(_STARTS + r"(?:\d{1,3}(?:[,.' ]\d{3})+|\d+)[.,]\d\d(?![\d./:])")


def rough_worth(entity: Entity, unread: Iterable[str], raw: str, reason: str) -> Decimal | None:
    """Estimate a row's unreadable amounts. None if a cell is ####, which may hide any amount."""
    if reason == Cause.MALFORMED_ROW:
        numbers = _WITH_PENCE.findall(raw[:10_000])
        return max((_value(number, entity) for number in numbers), default=Decimal(0))
    record, worth = json.loads(raw or "{}"), Decimal(0)
    for name in unread:
        compute = entity.columns[name].compute
        read = entity.read_columns.keys() & (inputs(entity, compute) if compute else [name])
        texts = {n: _text(entity, n, record) for n in read if entity.types[n] in NUMBERS}
        if any(text.startswith("###") for text in texts.values()):
            return None
        parts = [part for n, text in texts.items() if (part := _number(entity, n, text))]
        worth += math.prod(parts) if parts and "*" in (compute or "") else sum(parts)
    return worth


def _text(entity: Entity, name: str, record: Mapping[str, str | None]) -> str:
    return "".join(record[column] or "" for column in bound_columns(entity, name, record))


def _number(entity: Entity, name: str, text: str) -> Decimal:
    if not (found := _ANY_NUMBER.search(text)):
        return Decimal(0)
    zeros = _ZEROS[found[3].lower()] if found[3] else int(found[2] or 0)
    places = zeros - 2 * entity.columns[name].minor_units
    return _value(found[1], entity).scaleb(places)


def _value(number: str, entity: Entity) -> Decimal:
    """Parse a number loosely. A point or comma before the last one or two digits is decimal."""
    pence = re.search(r"[.,](?=\d\d?$)", number)
    if pence:
        whole, fraction = number[: pence.start()], number[pence.end() :]
    else:
        whole, _, fraction = number.partition(entity.file.decimal_mark)
    return Decimal(".".join(re.sub(r"\D", "", part)[:20] for part in (whole, fraction)))
