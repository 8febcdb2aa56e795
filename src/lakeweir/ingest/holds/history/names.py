"""Check the names of files and sheets: for another currency, and for a new unread sheet."""

import re
from collections import Counter
from collections.abc import Sequence

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns, money_in_files
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.profile import Findings
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.currencies import FAMILIAR, meant_by, named_in

_WORD = re.compile(r"[^\W\d_]+|[£€$¥₹₩₺₪]")


def currency_in_name(entity: Entity, deliveries: Sequence[Accepted]) -> Findings:
    """Hold a file named `EUR`, or `EUR sales` beside `GBP sales`, but not `CAD licences`."""
    name = next(iter(money_in_files(entity)), None)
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


def new_sheets(deliveries: Sequence[Accepted]) -> Findings:
    """Hold the first workbook with a new sheet of records that `file.sheet` leaves unread."""
    workbooks = [each for each in deliveries if any("#" in s.name for s in each.reading.sources)]
    found = [
        (each.delivery, title)
        for each in workbooks
        for title in sorted({t for source in each.reading.sources for t in source.sheets_left_out})
    ]
    times = Counter(title for _, title in found)
    for delivery, title in found:
        if times.pop(title, len(workbooks)) < len(workbooks):
            detail = f"its sheet {title} has the header and records, and other deliveries lack it"
            remedy = remedies.UNLISTED_SHEET
            yield delivery, Hold(cause=Cause.UNREAD_ROWS, detail=detail, remedy=remedy)
