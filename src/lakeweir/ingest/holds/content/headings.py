"""Detect another currency or unit that a file names in a header, a title or a footer."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.table.labels import Role
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import normalise
from lakeweir.project.values.currencies import FAMILIAR, HEADER_WORDS, meant_by

_SIGN = re.compile("R[$]|[£€$¥₹₩₺₪]")
_SIGN_OR_CODE = re.compile(rf"{_SIGN.pattern}|\b(?:{'|'.join(sorted(FAMILIAR))})\b")
_AS_A_UNIT = re.compile(rf"(?:\b(?i:in|en|em) |[(\[])(?:{_SIGN_OR_CODE.pattern})(?: *[.)\]]|$)")
_ACCOUNT = "(?i:account|konto|compte|cuenta|conta|conto|rekening)"
_AS_A_NAME = re.compile(rf"(?:{_ACCOUNT} )?(?:{_SIGN_OR_CODE.pattern})(?:[- ]{_ACCOUNT}\b.*)?")
_BEFORE_A_FIGURE = re.compile(rf"({_SIGN_OR_CODE.pattern})[):]* +[-−(]?[0-9]")
_FIGURE = re.compile(r"[.,][0-9]{2}(?![.,]?[0-9])")
_SUMS = (Role.TOTAL, Role.OPENING, Role.CLOSING, Role.BALANCE)
_MULTIPLES = re.compile(
    rf"(?:{_SIGN_OR_CODE.pattern}) ?(?:['’]?000s?|k|mn?|bn)\b(?![.,]?[0-9])"
    r"|(?<![0-9])['’]000\b|\b000['’]?s\b|\b[TkM](?:EUR|CHF|USD|GBP|SEK)\b|\b[TkM]€"
    rf"|\b(?:{'|'.join(sorted(FAMILIAR))})000s?\b"
    r"|(?<![0-9,百千])(?:千|百万|万)[円元]"
    r"|(?i:(?:\b(?:in|en|em) |\()"
    r"(?:thousands|millions|tausend|tsd|mio|millionen|milliers|miles de|milhares|migliaia)\b)"
)
_MINOR_UNITS = re.compile(r"(?i)(?:\b(?:in|en|em) |\()(?:pence|cents?|centimes|centavos)\b")


def heading_holds(entity: Entity, source: str, chunk: Chunk) -> Iterator[Hold]:
    yield from _other_currency(entity, source, chunk)
    yield from _other_unit(entity, source, chunk)


def _other_unit(entity: Entity, source: str, chunk: Chunk) -> Iterator[Hold]:
    # Computed money is not checked, since `compute` may scale it already.
    if not entity.money_columns or not set(entity.money_columns) <= entity.read_columns.keys():
        return
    name = entity.money_columns[0]
    for row, text in chain.from_iterable(_remarks(chunk)):
        if _MULTIPLES.search(text):
            remedy = (
                f"If all of this entity's files are written so, read {name} as a decimal under "
                "another name, and `compute` the money. If not, have it exported like the others."
            )
        elif _MINOR_UNITS.search(text) and not entity.columns[name].minor_units:
            remedy = remedies.other_unit(entity, name)
        else:
            continue
        detail = f"{source}: {_said(row, text)}, and the rules read {name} in another unit"
        yield Hold(
            cause=Cause.OTHER_UNIT, detail=detail, remedy=remedy, file=source, row=row or None
        )


def _other_currency(entity: Entity, source: str, chunk: Chunk) -> Iterator[Hold]:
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
    if not codes or entity.currency_columns:
        return
    for line in (line for line in chunk.skipped_rows if line.kind in _SUMS):
        # A further figure may be of a column that is not read, and the currency too.
        is_of_ours = len(_FIGURE.findall(line.text)) <= len(codes)
        named = _meant(_BEFORE_A_FIGURE.findall(line.text))
        if is_of_ours and named and named.isdisjoint(codes.values()):
            yield hold(next(iter(codes)), f"row {line.row} says {line.text!r}", line.row)
    for lines in _remarks(chunk):
        stated = [(row, text) for row, text in lines if _states_a_currency(text)]
        named = _meant([sign for _, text in stated for sign in _SIGN_OR_CODE.findall(text)])
        if named and named.isdisjoint(codes.values()):
            row, text = stated[0]
            yield hold(next(iter(codes)), _said(row, text), row or None)


def _said(row: int, text: str) -> str:
    # The text around the array of a JSON file has no row.
    return f"{f'row {row}' if row else 'the file'} says {text!r}"


def _remarks(chunk: Chunk) -> Iterator[list[tuple[int, str]]]:
    """Yield the titles of each section, and then the footer."""
    for section in chunk.sections:
        yield [(row, " ".join(cells).strip()[:200]) for row, cells in section.titles]
    yield [(line.row, line.text) for line in chunk.skipped_rows if line.kind == Role.NOTE]


def _states_a_currency(title: str) -> bool:
    """Whether a title is like `Currency: EUR` or `All amounts in €`, and not a rate or a name."""
    is_labelled = HEADER_WORDS.search(normalise(title)) and not re.search("[0-9][.,][0-9]", title)
    is_plain = _AS_A_UNIT.search(title) or _AS_A_NAME.fullmatch(title)
    return bool(is_plain or (is_labelled and _SIGN_OR_CODE.search(title)))


def _meant(signs: Sequence[str]) -> set[str]:
    return {code for sign in signs for code in meant_by(sign)}
