"""Erase values from the rows that closes keep. No figure changes, and no row goes."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lakeweir.core.ports import Store
from lakeweir.erasure.cells import GONE, Found
from lakeweir.erasure.mentions import Mentions, pattern_of
from lakeweir.erasure.scope import Scope, Spot
from lakeweir.periods import (
    BREAKS_KEPT,
    Books,
    Close,
    PeriodTable,
    read_pins,
    replace_kept,
    table_file,
    verified_copy,
)

_LINEAGE = ("_delivery", "_source_file", "_source_row")


@dataclass(frozen=True)
class KeptRows:
    scope: Scope
    found: Found
    lake: Store
    purged: frozenset[tuple[str, str]] = frozenset()
    """The entity and id of each delivery that is being purged."""

    def erased(self, close: Close, *, dry_run: bool = False) -> Close:
        """Write anew each file of a close that has something to erase. Return its new record."""
        pins, renames = read_pins(self.lake, close), self.scope.project.renames
        today = Books(tables={}, decided={}, renames=renames)
        for name, table in [*pins.tables.items(), (BREAKS_KEPT, None)]:
            if table and not self._personal(today.name_of(name), table):
                continue
            with verified_copy(self.lake, close, table_file(name)) as file:
                source, is_changed = pq.ParquetFile(file), False
                with pq.ParquetWriter(new := io.BytesIO(), source.schema_arrow) as writer:
                    for batch in source.iter_batches():
                        old = pa.Table.from_batches([batch])
                        rows = (
                            self._rows(old, today.name_of(name), table)
                            if table
                            else self._breaks(old)
                        )
                        is_changed |= rows is not old
                        writer.write_table(rows)
            if is_changed and dry_run:
                return close.changed(files={})
            if is_changed:
                close = replace_kept(self.lake, close, table_file(name), new.getvalue())
        return close

    def _breaks(self, rows: pa.Table) -> pa.Table:
        old = rows.to_pylist()
        new = Mentions(self.scope, self.found).scrub(old)
        return rows if new == old else pa.Table.from_pylist(new, rows.schema)

    def _personal(self, name: str, table: PeriodTable) -> list[str]:
        """Return the columns to look at. Of a table that is gone since, any may be personal."""
        scope, is_gone = self.scope, name not in self.scope.known.shapes
        # The SQL of the figures' currencies and date, which quotes the columns that it reads.
        deciding = " ".join([*table.amounts.values(), table.dating.time if table.dating else ""])
        needed = {*_LINEAGE, *table.amounts, *re.findall(r'["`](.+?)["`]', deciding)}
        needed |= {c for c in table.columns if scope.is_needed(scope.source_of(name, c))}
        personal = (c for c in table.columns if is_gone or scope.is_personal(name, c))
        return [column for column in personal if column not in needed]

    def _rows(self, rows: pa.Table, name: str, table: PeriodTable) -> pa.Table:
        is_known = name in self.scope.known.shapes
        selectors = list(self._selectors(rows, name, table)) if is_known else []
        for column in self._personal(name, table):
            cells, spot = rows[column], self.scope.source_of(name, column)
            if spot and spot[1] in self.scope.columns[spot[0]].by_value:
                new = _mapped(cells, self.found.tokens.get(spot, {}))
            elif selectors or (pa.types.is_string(cells.type) and self._may_mention(spot)):
                is_theirs = reduce(pc.or_, selectors) if selectors else self._mentions(cells)
                gone = pa.scalar(GONE if pa.types.is_string(cells.type) else None, cells.type)
                new = pc.if_else(pc.and_(is_theirs, pc.is_valid(cells)), gone, cells)
            else:
                continue
            if not new.equals(cells):
                rows = rows.set_column(rows.column_names.index(column), rows.field(column), new)
        return rows

    def _may_mention(self, spot: Spot | None) -> bool:
        """A copy of a column is as its entity is. If nothing was erased there, it stays too."""
        return spot is None or bool(self.found.cells[spot])

    def _selectors(self, rows: pa.Table, name: str, table: PeriodTable) -> Iterator[pa.Array]:
        """Yield each way to tell the person's rows: by their lineage, or by a column that joins."""
        place = tuple(table.lineage) or _LINEAGE
        if table.origin and set(place) <= set(rows.column_names):
            entity = self.scope.project.renames.get(table.origin.entity, table.origin.entity)
            if places := self.found.places.get(entity):
                yield _among(rows, place, [" ".join(map(str, each)) for each in places])
            if purged := [delivery for owner, delivery in self.purged if owner == entity]:
                yield _among(rows, place[:1], purged)
        copies = {self.scope.source_of(name, column): column for column in table.columns}
        for spots, values in self.found.names.items():
            if all(spot in copies for spot in spots):
                yield _among(rows, tuple(copies[spot] for spot in spots), list(values))

    def _mentions(self, cells: pa.ChunkedArray) -> pa.Array:
        found = pc.is_in(cells, pa.array(list(self.found.expired), cells.type))
        if pattern := pattern_of(self.found.words):
            found = pc.or_(found, pc.match_substring_regex(cells, pattern, ignore_case=True))
        return pc.fill_null(found, False)


def _among(rows: pa.Table, columns: tuple[str, ...], values: list[str]) -> pa.Array:
    joined = pc.binary_join_element_wise(*(rows[each].cast(pa.string()) for each in columns), " ")
    return pc.is_in(joined, pa.array(values, pa.string()))


def _mapped(cells: pa.ChunkedArray, tokens: dict[str, str]) -> pa.ChunkedArray:
    if not tokens:
        return cells
    texts = cells.cast(pa.string())
    new = pa.array(list(tokens.values())).take(pc.index_in(texts, pa.array(list(tokens))))
    try:
        return pc.coalesce(new, texts).cast(cells.type)
    except pa.ArrowInvalid:  # A model has cast the column to a type that is too narrow for a token.
        return pc.if_else(pc.is_valid(new), pa.scalar(None, cells.type), cells)
