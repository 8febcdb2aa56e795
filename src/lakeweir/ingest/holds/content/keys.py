"""How a file spells its keys: `A1001`, `a1001` and `'A1001` are three keys to Silver."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from lakeweir.ingest.holds.content.detector import Seen, stretches
from lakeweir.ingest.holds.profile import Dashed, Keys
from lakeweir.project.values.shapes import MOMENT, MONTH

_LIKE_A_DATE = re.compile("[0-9]{1,4}[-/][0-9]{1,4}")
_MONTH_IN_WORDS = re.compile(f"(?i)[0-9]{{1,2}}-{MONTH}|{MONTH}-[0-9]{{2}}")


def spellings(source: str, name: str, sample: Sequence[Seen]) -> Iterator[Keys]:
    """Nothing for keys that have no one spelling, as random ones and names have not."""
    for part in stretches(sample, _spelling):
        found = set(map(_spelling, part))
        if len(found) == 1:
            ((case, punctuation),) = found
            bare = ["".join(filter(str.isalnum, seen.text)).lower() for seen in part]
            yield Keys(
                file=source,
                column=name,
                row=part[0].row,
                count=len(part),
                case=case,
                punctuation=punctuation,
                least=min(bare, key=Keys.rank),
                greatest=max(bare, key=Keys.rank),
            )


def dashed(source: str, name: str, sample: Sequence[Seen]) -> Iterator[Dashed]:
    for are_dates, patterns in ((False, [_LIKE_A_DATE]), (True, [MOMENT, _MONTH_IN_WORDS])):
        if rows := [s.row for s in sample if any(each.fullmatch(s.text) for each in patterns)]:
            yield Dashed(
                file=source, column=name, row=rows[0], count=len(rows), are_dates=are_dates
            )


def _spelling(seen: Seen) -> tuple[Literal["upper", "lower", "mixed"] | None, str]:
    text = seen.text
    punctuation = "".join(sorted({each for each in text if not each.isalnum()}))
    if text.upper() == text.lower():
        return None, punctuation
    return "upper" if text.isupper() else "lower" if text.islower() else "mixed", punctuation
