"""Finds the break that a filled-in row is about, and checks that it is still as the row shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.errors import UsageError
from lakeweir.outputs.workbook.cells import could_be_amount, could_be_key, letters
from lakeweir.outputs.workbook.desk import Desk
from lakeweir.outputs.workbook.row_id import RowId, figures_digest
from lakeweir.outputs.workbook.rows import TAG
from lakeweir.reconcile.matching import Break, Item

AGAIN = "Clear or delete the row, and decide it in a new export."


@dataclass(frozen=True)
class Entry:
    """One row of a filled-in workbook."""

    number: int
    cells: Mapping[str, str]
    row_id: RowId
    item: Item | None
    """None if the lake knows no such item, open or decided."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass
class Finder:
    desk: Desk

    def open_break(self, entry: Entry) -> Break:
        """Return a row's break. Raise if it has closed or changed, or the row is mixed up."""
        if not (found := entry.item and self.desk.breaks.get(entry.item)):
            raise UsageError(
                "Its break is no longer open, or belongs to another project or environment. "
                "Clear or delete the row."
            )
        if figures_digest(found) != entry.row_id.figures:
            raise UsageError(
                f"{found.item_key!r} has changed since the export. It is now {found.ours:,f} "
                f"against {found.theirs:,f} {found.currency}, on {found.business_day}. {AGAIN}"
            )
        key, difference = entry["item_key"], entry["difference"]
        is_tagged = entry.row_id.item[:TAG] in key.lower()
        if not (is_tagged or could_be_key(key, found.item_key, self._keys)):
            raise _mixed_up("item_key", key, found.item_key)
        if difference and not could_be_amount(difference, found.amount):
            raise _mixed_up("difference", difference, f"{found.amount:f}")
        return found

    @cached_property
    def _keys(self) -> set[str]:
        return {letters(each.item_key) for each in self.desk.breaks.values()}


def _mixed_up(column: str, found: str, expected: str) -> UsageError:
    return UsageError(
        f"Its {column} is {found!r}, but its row_id belongs to {expected!r}. Either the cell was "
        "edited, or only some columns were sorted. Undo that, or start from a new export."
    )
