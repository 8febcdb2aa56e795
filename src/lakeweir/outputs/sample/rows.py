"""Reading one entity's valid rows, masked, as the text that its rules expect."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from lakeweir.core.ports import Row
from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.ledger import Accepted, SourceFile
from lakeweir.outputs.sample.families import Families, Ties
from lakeweir.outputs.sample.masks import Mask
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.expressions import inputs
from lakeweir.reconcile.queries import Queries


@dataclass(frozen=True)
class EntityRows:
    name: str
    entity: Entity
    masks: Mapping[str, Mask]
    ties: Sequence[str]
    queries: Queries

    def all_ties(self, accepted: Accepted) -> Iterator[Ties]:
        for source in accepted.reading.sources:
            yield from map(self._ties, self._query("sample_valid", accepted, source, typed=()))

    def table(self, accepted: Accepted, source: SourceFile, families: Families | None) -> pa.Table:
        """Return a file's declared columns, masked. Masks use the typed value, not the raw text."""
        # Where two columns read one header, the one that a delete marker needs has the last word.
        readers = {
            header: name
            for name in sorted(self.entity.read_columns, key=self._in_a_delete.__contains__)
            for header in bound_columns(self.entity, name, source.columns)
        }
        headers = [header for header, name in readers.items() if name not in self.masks]
        typed = list(self.masks)
        rows = self._query("sample_rows", accepted, source, typed=typed, headers=headers)
        rows = [row for row in rows if families is None or families.keeps(self._ties(row))]
        columns = {}
        for header, name in readers.items():
            mask = self.masks.get(name)
            field = f"_typed_{typed.index(name)}" if mask else f"_text_{headers.index(header)}"
            is_validated = name in self._in_a_delete
            texts = [row[field] if is_validated or not row["_is_delete"] else None for row in rows]
            columns[header] = [text and mask(text) for text in texts] if mask else texts
        return pa.table(columns, pa.schema((header, pa.string()) for header in columns))

    @cached_property
    def _in_a_delete(self) -> set[str]:
        """The columns that a delete marker needs, and so the only ones validated in such a row."""
        entity = self.entity
        names = [name for name in entity.columns if name in (*entity.key, entity.version)]
        read = (entity.deleted_when, entity.where, *(entity.columns[n].compute for n in names))
        return {*names, *(name for sql in filter(None, read) for name in inputs(entity, sql))}

    def _query(
        self, template: str, accepted: Accepted, source: SourceFile, **columns: Sequence[str]
    ) -> list[Row]:
        place = {"entity": self.name, "delivery": accepted.delivery, "file": source.name}
        return self.queries.run(template, ties=self.ties, **place, **columns) if source.rows else []

    def _ties(self, row: Row) -> Ties:
        return [tie for at in range(len(self.ties)) if (tie := row[f"_tie_{at}"])]
