"""Control totals, cached by delivery or day, so that a run adds up only the slices it wrote."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain

from pydantic import Field

from lakeweir.core.ports import QueryError, Row
from lakeweir.core.records import Value, digest
from lakeweir.project.meta import reads_beyond_its_row
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.changes import Changes, Slices
from lakeweir.reconcile.queries import Queries, grouped

_IN_ONE_STATEMENT = 40
Texts = tuple[str | None, ...]


class Measure(Value):
    """A query of control totals: the `sums` of a table grouped `by`, both as SQL by name."""

    table: str
    slice: str | None
    """The delivery or day column by which builds replace part of the table, if any."""
    by: dict[str, str] = Field(default_factory=dict)
    sums: dict[str, str]
    join: str = ""
    where: str | None = None
    groups: tuple[str, ...] = ()
    """SQL for groups. Each sum gets a `weighted_` twin, which shows money moved between groups."""

    @property
    def can_be_kept(self) -> bool:
        sql = self.where, self.join, *self.by.values(), *self.sums.values(), *self.groups
        return not reads_beyond_its_row(*sql)

    @property
    def row_count(self) -> "Measure | None":
        """A measure of the rows in each slice, to detect unexpected writes. None for Bronze."""
        if self.slice is None or self.table.startswith(("bronze.", "staging.")):
            return None
        return Measure(table=self.table, slice=self.slice, sums={"rows": "count(*)"})

    @property
    def figures(self) -> list[str]:
        weighted = (f"weighted_{name}" for name in self.sums if self.groups)
        return [*self.sums, *weighted]


class Measured(Value):
    measure: Measure
    slices: dict[str, list[Texts]] = Field(default_factory=dict)

    def outside(self, written: Slices) -> dict[str, list[Texts]]:
        return {name: rows for name, rows in self.slices.items() if name not in written}


class Totals:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._known: dict[str, Measured] = {}
        self._unasked: set[str] = set()

    def update(self, kept: Collection[Measured], changes: Changes) -> None:
        """Load the last run's cached totals, and query again only the slices that changed."""
        kept = [each for each in kept if each.measure.table in self._queries.tables]
        stale = [each for each in kept if changes.touch([each.measure.table])]
        self._known |= {_key(m.measure): m for m in kept if not changes.touch([m.measure.table])}
        counts = [each for each in stale if each.measure == each.measure.row_count]
        others = [each for each in stale if each.measure != each.measure.row_count]
        self._unasked.update(_key(each.measure) for each in others)
        with suppress(QueryError):  # Each then fails, or not, for the check that needs it.
            suspect = self._changed_elsewhere(counts, changes)
            self._read([(each, _written(each.measure, changes, suspect)) for each in others])

    def of(self, *measures: Measure) -> list[list[Row]]:
        """Return each measure's rows: one for each value of its `by`, which comes back as text."""
        keys = list(map(_key, measures))
        self._unasked.difference_update(keys)
        unknown = {k: m for k, m in zip(keys, measures, strict=True) if k not in self._known}
        counts = {_key(c): c for m in unknown.values() if (c := m.row_count)}
        unknown |= {key: count for key, count in counts.items() if key not in self._known}
        self._read([(Measured(measure=measure), None) for measure in unknown.values()])
        return [_added_up(self._known[key]) for key in keys]

    def forget(self, is_suspect: Callable[[Measure], bool]) -> None:
        self._known = {key: m for key, m in self._known.items() if not is_suspect(m.measure)}

    def to_keep(self, *, unasked: bool) -> tuple[Measured, ...]:
        """Return the totals to cache. Changed ones that no check used stay only if `unasked`."""
        return tuple(
            m
            for key, m in self._known.items()
            if (unasked or key not in self._unasked) and m.measure.can_be_kept
        )

    def _changed_elsewhere(self, counts: Sequence[Measured], changes: Changes) -> set[str]:
        """Return the tables that gained or lost rows in slices that the build did not write."""
        self._read([(each, None) for each in counts])
        return {
            each.measure.table
            for each in counts
            if (written := changes.tables.get(each.measure.table))
            and each.outside(written) != self._known[_key(each.measure)].outside(written)
        }

    def _read(self, wanted: Sequence[tuple[Measured, Slices | None]]) -> None:
        for at in range(0, len(wanted), _IN_ONE_STATEMENT):
            self._read_at_once(wanted[at : at + _IN_ONE_STATEMENT])

    def _read_at_once(self, wanted: Sequence[tuple[Measured, Slices | None]]) -> None:
        sql = self._queries.sql
        parts = [(each.measure, written and written.condition(sql)) for each, written in wanted]
        widths = [len(measure.by) + len(measure.figures) for measure, _ in parts]
        found: list[dict[str, list[Texts]]] = [defaultdict(list) for _ in wanted]
        for row in self._queries.run("totals", parts=parts, width=max(widths)):
            nth, slice_, *texts = row.values()
            found[nth][slice_ or ""].append(tuple(texts[: widths[nth]]))
        for (each, written), slices in zip(wanted, found, strict=True):
            others = each.outside(written) if written else {}
            self._known[_key(each.measure)] = each.changed(slices=others | slices)


def _written(measure: Measure, changes: Changes, suspect: Collection[str]) -> Slices | None:
    written = None if measure.table in suspect else changes.tables.get(measure.table)
    return written if written and written.column == measure.slice else None


def _key(measure: Measure) -> str:
    return digest(measure.model_dump_json())


def _added_up(measured: Measured) -> list[Row]:
    measure, width = measured.measure, len(measured.measure.by)
    alike = grouped(chain.from_iterable(measured.slices.values()), lambda row: row[:width])
    names = [*measure.by, *measure.figures]
    return [
        dict(zip(names, (*labels, *map(_sum, [*zip(*rows, strict=True)][width:])), strict=True))
        for labels, rows in alike.items()
    ]


def _sum(texts: Texts) -> Decimal | None:
    """Add up numbers given as text. As in SQL, nulls alone add up to null."""
    amounts = [Decimal(text) for text in texts if text is not None]
    return exact_sum(amounts) if amounts else None
