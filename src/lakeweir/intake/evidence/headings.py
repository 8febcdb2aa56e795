"""A currency that a file names where Bronze keeps no trace: by a sign in a header, or a title."""

import re
from collections.abc import Iterator, Sequence

from lakeweir.intake import remedies
from lakeweir.intake.binding import bound_columns
from lakeweir.intake.causes import Cause
from lakeweir.intake.holds import Hold
from lakeweir.intake.readers import Chunk
from lakeweir.project.currencies import FAMILIAR, HEADER_WORDS, meant_by
from lakeweir.project.headers import normalise
from lakeweir.project.rules import Entity

_SIGN = re.compile("R[$]|[£€$¥₹₩₺₪]")
_SIGN_OR_CODE = re.compile(rf"{_SIGN.pattern}|\b(?:{'|'.join(sorted(FAMILIAR))})\b")
_AS_A_UNIT = re.compile(rf"(?:\b(?i:in|en|em) |[(\[])(?:{_SIGN_OR_CODE.pattern})(?: *[.)\]]|$)")


def headed_otherwise(entity: Entity, source: str, chunk: Chunk) -> Iterator[Hold]:
    codes = {
        name: currency.code
        for name in entity.read_columns
        if (currency := entity.currency_of(name)) and currency.code
    }

    def hold(name: str, what: str, row: int | None = None) -> Hold:
        detail = f"{source}: {what}, and the rules book {name} in {codes[name]}"
        remedy = remedies.other_currency(name)
        return Hold(cause=Cause.OTHER_CURRENCY, detail=detail, remedy=remedy, file=source, row=row)

    for header in chunk.headers:
        meant = _meant(_SIGN.findall(header))
        for name, code in codes.items() if meant else ():
            if code not in meant and bound_columns(entity, name, [normalise(header)]):
                yield hold(name, f"the header is {header[:100]!r}")
    for section in chunk.sections if codes and not entity.currency_columns else ():
        titles = [(row, " ".join(cells).strip()[:200]) for row, cells in section.titles]
        stated = [(row, text) for row, text in titles if _states_a_currency(text)]
        named = _meant([sign for _, text in stated for sign in _SIGN_OR_CODE.findall(text)])
        if named and named.isdisjoint(codes.values()):
            row, text = stated[0]
            yield hold(next(iter(codes)), f"row {row} says {text!r}", row)


def _states_a_currency(title: str) -> bool:
    """As `Currency: EUR` and `All amounts in €` do, and a rate or a firm's name does not."""
    is_labelled = HEADER_WORDS.search(normalise(title)) and not re.search("[0-9][.,][0-9]", title)
    return bool(_AS_A_UNIT.search(title) or (is_labelled and _SIGN_OR_CODE.search(title)))


def _meant(signs: Sequence[str]) -> set[str]:
    return {code for sign in signs for code in meant_by(sign)}
