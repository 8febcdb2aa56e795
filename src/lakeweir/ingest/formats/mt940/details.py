"""Parses MT940's field 86, an entry's description: free text, or one of two structures."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lakeweir.ingest.formats._bank_text import reference, tidy

_LINE, _SUBFIELD = 65, 27

_NUMBERED = re.compile(r"\s*(?:\w{3,4}([?~<>^])|(\?))\d\d")
_PURPOSE = frozenset(map(str, (*range(20, 30), *range(60, 66))))
_SEPA_LABEL = re.compile(r"(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE|COAM|OAMT|PURP|IBAN|BIC)\+")

_LABEL = re.compile(
    "/(ACCW|ADDR|BBAN|BENM|BIC|CHGS|CNTP|CSID|EREF|EXCH|IBAN|ID|IREF|ISDT|KREF|MARF|MREF|NAME"
    "|OCMT|ORDP|PREF|PURP|REMI|RTRN|SVCL|SWOC|TRCD|TRTP|ULTB|ULTC|ULTD)/"
)
_PARTIES = ("ORDP", "BENM", "ULTB", "ULTC", "ULTD")
_KIND_OF_REMITTANCE = re.compile(r"^(?:USTD/|STRD/\w*/)")


class Details(NamedTuple):
    text: str
    reference: str | None = None
    counterparty: str | None = None
    account: str | None = None


def details_of(lines: Sequence[str], *, is_out: bool) -> Details:
    joined = "".join(lines)
    if found := _NUMBERED.match(joined):
        return _numbered(joined, found[1] or found[2])
    if _LABEL.match(joined.lstrip("0123456789 ")):
        details = _labelled(joined, is_out=is_out)
        return details if "/REMI/" in joined else details._replace(text=_plain(lines))
    return Details(_plain(lines))


def _plain(lines: Sequence[str]) -> str:
    return tidy(_unwrapped(lines, _LINE))


def _numbered(text: str, mark: str) -> Details:
    """Parse numbered subfields, as in Germany, Austria and Poland: `166?20SVWZ+Rent?32Name`."""
    subfields = list(_pairs(re.split(rf"\{mark}(\d\d)", text)))
    parts = dict(subfields)
    purpose = _unwrapped((part for number, part in subfields if number in _PURPOSE), _SUBFIELD)
    pieces = _SEPA_LABEL.split(purpose)
    words, sepa = pieces[:1], {}
    for label, value in _pairs(pieces):
        sepa[label], _, rest = value.partition("\n")
        words.append(value if label == "SVWZ" else rest)
    # Triodos, which writes `>`, has the holder's own account in 31.
    accounts = (parts.get("10"),) if mark == ">" else (parts.get("38"), parts.get("31"))
    return Details(
        text=tidy(" ".join(words)) or tidy(parts.get("00", "")),
        reference=reference(sepa.get("EREF"), sepa.get("KREF")),
        counterparty=tidy(_unwrapped((parts.get("32", ""), parts.get("33", "")), _SUBFIELD)),
        account=reference(*accounts, sepa.get("IBAN")),
    )


def _labelled(text: str, *, is_out: bool) -> Details:
    """Parse labelled subfields, as Dutch and international banks write: `/NAME/A/REMI/Rent`."""
    parts: dict[str, str] = {}
    names: dict[str, str] = {}
    party = ""
    for label, value in _pairs(_LABEL.split(text)):
        parts.setdefault(label, value)
        party = label if label in _PARTIES else party
        if label == "NAME" or (label == party and "/" not in value):
            names[party] = value
    account, _, name, *_ = *parts.get("CNTP", "").split("/"), "", ""
    # Where both parties are named, the other one is at the far end of the payment.
    sides = ("BENM", "", "ORDP") if is_out else ("ORDP", "", "BENM")
    name = name or next((names[side] for side in sides if names.get(side)), "")
    references = (parts.get(label, "").strip("/") for label in ("EREF", "KREF", "PREF"))
    return Details(
        text=tidy(_KIND_OF_REMITTANCE.sub("", parts.get("REMI", ""))).strip("/ "),
        reference=reference(*references),
        counterparty=tidy(name).strip("/ "),
        account=(account or parts.get("IBAN") or parts.get("BBAN", "")).strip("/ "),
    )


def _unwrapped(lines: Iterable[str], width: int) -> str:
    """Join wrapped lines. A full line continues on the next, and a shorter one has ended."""
    return "".join(line if len(line) == width else f"{line}\n" for line in lines)


def _pairs(pieces: Sequence[str]) -> Iterator[tuple[str, str]]:
    return zip(pieces[1::2], pieces[2::2], strict=True)
