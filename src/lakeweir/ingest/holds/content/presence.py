"""Detect columns that vanish partway through a file, as JSON keys can, and profile blanks."""

from collections import defaultdict
from collections.abc import Iterator
from math import comb

import pyarrow as pa

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import (
    condition_columns,
    is_of_markers,
    marker_columns,
    needed_columns,
    source_columns,
    undeclared_columns,
)
from lakeweir.ingest.holds.conditions import Outcome, drops_rows_without, is_flag, outcome
from lakeweir.ingest.holds.content.detector import Detector, Page, Seen, together
from lakeweir.ingest.holds.profile import Filled, Filling
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.verify.drift import ALIKE, likeness, renaming
from lakeweir.project.rules.entities import NUMBERS

_RARE = 1000
"""A pattern counts as real if chance would give it in only one of this many files."""
_VALUES_TRIED = 20
_NOT_DELETED = (Outcome.FALSE, Outcome.NULL)


class Presence(Detector):
    def start(self) -> None:
        entity = self.entity
        self._tested = condition_columns(entity)
        self._decisive = list(entity.read_columns) if entity.may_overlap else self._tested
        needed = needed_columns(entity) if self.is_json else ()
        self._watched = [n for n in entity.read_columns if n in self._decisive or n in needed]
        of_money = source_columns(entity, entity.money_columns)
        self._filled = {name: 0 for name in of_money if not entity.is_required(name)}
        self._paid: set[str] = set()
        self._declared: dict[str, Seen] = defaultdict(Seen)
        self._undeclared: dict[str, Seen] = defaultdict(Seen)
        self._ordinary: set[str] = set()
        self._no_marker: int | None = None
        self._columns: dict[str, None] = {}

    def add(self, page: Page) -> None:
        self._columns |= dict.fromkeys(page.columns)
        for name in self._filled:
            cells = page.declared(name)
            self._filled[name] += cells.filled
            if name not in self._paid and cells.any_matches(self._not_zero(name)):
                self._paid.add(name)
        for name in self._watched:
            cells = page.declared(name)
            self._declared[name] = together([self._declared[name], cells.seen()])
            if name in self._tested and name not in self._ordinary:
                texts = list(dict.fromkeys(seen.text for seen in cells.sample))[:_VALUES_TRIED]
                if not all(is_flag(self.entity, name, text) for text in texts):
                    self._ordinary.add(name)
        for column, cells in page.undeclared.items() if self.is_json else ():
            self._undeclared[column] = together([self._undeclared[column], cells.seen()])
        if self._no_marker is None and self._lacks_what_records_need():
            self._no_marker = self._first_record(page)

    def holds(self) -> Iterator[Hold]:
        if self._no_marker is not None and self._lacks_what_records_need():
            lacked = sorted(needed_columns(self.entity) - marker_columns(self.entity))
            detail = f"it is no delete marker, and the file has no column for {', '.join(lacked)}"
            remedy = "Have the file exported with all of its columns."
            yield self.hold(Cause.SCHEMA_DRIFT, self._no_marker, detail, remedy)
        for name in self._watched if self.is_json else ():
            yield from self._gone(name, self._declared[name])

    def profile(self) -> Iterator[Filling | Filled]:
        filled = {name: self._declared[name].times for name in self._decisive}
        always = (n for n in filled if filled[n] == self.rows.times and not self._is_flag(n))
        if filled:
            never = tuple(name for name in filled if not filled[name])
            yield Filling(file=self.source, rows=self.rows.times, always=tuple(always), never=never)
        row, count = self.rows.row, self.rows.times
        spare = tuple(undeclared_columns(self.entity, self._columns))
        # Rows that are all deleted or excluded need no money.
        if not any(self._is_flag(name) and filled[name] == count for name in self._tested):
            for name, times in self._filled.items():
                yield Filled(
                    file=self.source,
                    column=name,
                    row=row,
                    count=count,
                    filled=times,
                    is_paid=name in self._paid,
                    undeclared=spare,
                )

    def _gone(self, name: str, seen: Seen) -> Iterator[Hold]:
        """Hold a JSON file in which a key is only in the first records, or only in the last."""
        without = self.rows.times - seen.times
        if not seen or not without:
            return
        stops = seen.last < self.rows.last
        row = seen.last + 1 if stops else self.rows.row
        if new := self._successor(name, seen):
            detail = f"the records have {new} in place of {name}"
            remedy = f"{renaming(self.entity, name, new)}."
            yield self.hold(Cause.SCHEMA_DRIFT, self._undeclared[new].row, detail, remedy)
        elif self._is_at_one_end(seen) and self._is_missed(name, seen, stops=stops):
            detail = (
                f"{name} is in {seen.times:,} records in a row, and not in the other {without:,}"
            )
            remedy = f"Have the file exported with {name} in every record."
            yield self.hold(Cause.SCHEMA_DRIFT, row, detail, remedy)

    def _successor(self, name: str, seen: Seen) -> str | None:
        """Find the undeclared JSON key that this one was renamed to, partway through the file."""
        headers = (name, *self.entity.columns[name].headers)
        apart = {c: s for c, s in self._undeclared.items() if s and _are_apart(s, seen)}
        alike = {column: max(likeness(each, column) for each in headers) for column in apart}
        is_relied_on = name in self._ordinary or self._is_all_the_money(name)
        may_differ = is_relied_on or (self.entity.may_overlap and seen.times > 1)
        for column in sorted(apart, key=lambda column: -alike[column]):
            takes_over = apart[column].times + seen.times == self.rows.times
            if _is_like(apart[column], seen) and (
                (alike[column] >= ALIKE and (takes_over or name in self._tested))
                or (takes_over and may_differ)
            ):
                return column
        return None

    def _is_missed(self, name: str, seen: Seen, *, stops: bool) -> bool:
        without = self.rows.times - seen.times
        if name in self._tested and drops_rows_without(self.entity, name):
            return True
        if name in self._tested:
            return stops and name in self._ordinary and seen.times > 1
        is_no_chance = comb(self.rows.times, min(seen.times, without, 10)) >= _RARE
        is_long = min(seen.times, without) > 1 and is_no_chance
        has_no_markers = not self.entity.deleted_when and not self.entity.is_required(name)
        return stops and is_long and has_no_markers and self._is_all_the_money(name)

    def _is_at_one_end(self, seen: Seen) -> bool:
        # Blank and malformed lines have row numbers too, so the numbers have gaps.
        gaps = self.rows.last - self.rows.row + 1 - self.rows.times
        is_unbroken = seen.last - seen.row + 1 <= seen.times + gaps
        return is_unbroken and (seen.row == self.rows.row) != (seen.last == self.rows.last)

    def _is_all_the_money(self, name: str) -> bool:
        """Whether no other amount is filled outside the rows that have this one."""
        own = self._declared[name]
        amounts = (self._declared[n] for n in self.entity.money_columns if n in self._watched)
        return name in self.entity.money_columns and all(
            own.row <= seen.row and seen.last <= own.last for seen in amounts if seen
        )

    def _not_zero(self, name: str) -> str:
        return ".*[1-9].*" if self.entity.columns[name].type in NUMBERS else "(?s:.+)"

    def _is_flag(self, name: str) -> bool:
        return name in self._tested and name not in self._ordinary

    def _lacks_what_records_need(self) -> bool:
        entity = self.entity
        return is_of_markers(entity, list(self._columns)) and not (
            needed_columns(entity) <= marker_columns(entity)
        )

    def _first_record(self, page: Page) -> int | None:
        """Return the first row that is plainly not a delete marker."""
        names = [name for name in self._tested if name in marker_columns(self.entity)]
        texts = {name: page.declared(name).text for name in names}
        groups = pa.table(texts | {"_row": page.rows["_source_row"]}).group_by(names)
        for row in groups.aggregate([("_row", "min")]).sort_by("_row_min")[:1000].to_pylist():
            first = row.pop("_row_min")
            if outcome(self.entity, self.entity.deleted_when or "", row) in _NOT_DELETED:
                return int(first)
        return None


def _are_apart(one: Seen, other: Seen) -> bool:
    return one.last < other.row or other.last < one.row


def _is_like(one: Seen, other: Seen) -> bool:
    """Whether both are numbers, or neither is."""
    return one.text.lstrip("-")[:1].isdecimal() == other.text.lstrip("-")[:1].isdecimal()
