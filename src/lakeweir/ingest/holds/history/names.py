"""Files and sheets whose names give another currency than the rules book their amounts in."""

import re
from collections.abc import Iterator, Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.currencies import FAMILIAR, meant_by, named_in

_WORD = re.compile(r"[^\W\d_]+|[£€$¥₹₩₺₪]")


def named_otherwise(entity: Entity, deliveries: Sequence[Accepted]) -> Iterator[tuple[str, Hold]]:
    """`CAD licences` names none. `EUR` does, and so does `EUR sales` beside `GBP sales`."""
    name = next((name for name in entity.money_columns if name in entity.read_columns), None)
    currency = entity.currency_of(name) if name else None
    if not (name and currency and currency.code):
        return
    sources = [(a.delivery, s, *_parts(s.name)) for a in deliveries for s in a.reading.sources]
    at_home = {rest for _, _, codes, rest in sources if currency.code in codes}
    for delivery, source, codes, rest in sources:
        is_foreign = codes and currency.code not in codes and (not rest or rest in at_home)
        if is_foreign and source.rows:
            headers = bound_columns(entity, name, source.columns)
            if not any(currency.code in named_in(header) for header in headers):
                hold = Hold(
                    cause=Cause.OTHER_CURRENCY,
                    detail=f"{source.name} is named after another currency, "
                    f"and the rules book {name} in {currency.code}",
                    remedy=remedies.other_currency(name)
                    + " `file.sheet` says which sheets an entity reads." * ("#" in source.name),
                    file=source.name,
                )
                yield delivery, hold


def _parts(source: str) -> tuple[set[str], tuple[str, ...]]:
    """The currencies in a sheet's name, or else in its file's, and that name's other words."""
    path, _, sheet = source.partition("#")
    for name in (sheet, path.rpartition("/")[2].partition(".")[0]):
        words = _WORD.findall(name.upper())
        signs = [word for word in words if word in FAMILIAR or not word.isalpha()]
        if signs:
            codes = {code for sign in signs for code in meant_by(sign)}
            return codes, tuple(word for word in words if word not in signs)
    return set(), ()
