"""The `row_id` cell, which says which break a row is, and how that stood at the export."""

import re
from dataclasses import dataclass
from typing import Self

from lakeweir.core.causes import Cause
from lakeweir.core.records import digest
from lakeweir.outputs.workbook.cells import gist
from lakeweir.reconcile.matching import Break

_FORM = re.compile(r"(w[0-9a-f]{20})-([0-9a-f]{12})-(\d+)-(\d+)-([0-9a-f]{8})-([0-9a-f]{8})")


@dataclass(frozen=True)
class RowId:
    """Written, it begins with a letter, so no spreadsheet takes it for a number or a date."""

    item: str
    figures: str
    decisions: int
    """How many decisions had ever named the item."""
    notes: int
    """How many times its note or assignee had changed."""
    note: str
    assignee: str

    def __str__(self) -> str:
        return "-".join(map(str, vars(self).values()))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = _FORM.fullmatch(text.lower())
        return found and cls(found[1], found[2], int(found[3]), int(found[4]), found[5], found[6])


def figures_digest(item: Break) -> str:
    """Digest what a decision rests on. Age and cause change with time alone, so are left out."""
    amounts = (f"{amount:.18f}" for amount in (item.ours, item.theirs))
    return digest(*amounts, item.business_day, item.cause == Cause.EMPTY_AMOUNT)[:12]


def text_digest(text: str | None) -> str:
    return digest(gist(text))[:8]
