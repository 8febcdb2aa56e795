"""How a file spells its keys: `A1001`, `a1001` and `'A1001` are three keys to Silver."""

from collections.abc import Iterator, Sequence
from typing import Literal

from lakeweir.intake.evidence.witness import Seen, stretches
from lakeweir.intake.profile import Keys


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


def _spelling(seen: Seen) -> tuple[Literal["upper", "lower", "mixed"] | None, str]:
    text = seen.text
    punctuation = "".join(sorted({each for each in text if not each.isalnum()}))
    if text.upper() == text.lower():
        return None, punctuation
    return "upper" if text.isupper() else "lower" if text.islower() else "mixed", punctuation
