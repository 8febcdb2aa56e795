"""Work out from the rules and the models which date puts each table's rows in a period."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lakeweir.core.records import digest
from lakeweir.periods.tables import ROWS, Dating, Origin, PeriodTable
from lakeweir.periods.tracing import NO_CURRENCY, day_sql, lookup, with_traces
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.project.rules.entities import AS_OF, Entity
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import scale_of

_CHANGE_NO_ROW = {
    *("expected", "without_manifest", "balance", "renamed_from", "retention"),
    *("max_quarantined_percent", "max_shrink_percent", "allow_card_numbers"),
}


def period_tables(
    project: Project, gold: Gold, dated_by: Mapping[str, str | None]
) -> dict[str, PeriodTable]:
    """Describe each table that a close keeps, among those that are built.

    `dated_by` is what the last close went by. It stays the default when an entity gains a date.
    """
    dater, tables = _Dater(project, gold, dated_by), dict[str, PeriodTable]()
    for name in project.entities:
        if f"silver.{name}" in gold.queries.tables:
            tables |= {each.table: each for each in dater.entity_tables(name)}
    compared = {table for model in gold.models.values() for table in model.upstream.values()}
    for table, model in gold.models.items():
        is_wanted = table.startswith(("silver.", "gold.")) or table in compared or model.declared
        if is_wanted and table in gold.queries.tables:
            tables[table] = dater.model_table(model)
    return with_traces(tables, gold)


@dataclass(frozen=True)
class _Dater:
    project: Project
    gold: Gold
    dated_by: Mapping[str, str | None]
    _known: dict[str, Dating | None] = field(default_factory=dict)

    def entity_tables(self, name: str) -> list[PeriodTable]:
        entity, table = self.project.entities[name], f"silver.{name}"
        dating, zone = self._of(table), self.project.settings.timezone
        version = AS_OF if entity.kind == "snapshot" else entity.version
        origin = Origin(
            entity=name,
            key=entity.key,
            columns=tuple(entity.columns),
            version=version,
            is_snapshot=entity.kind == "snapshot",
            may_overlap=entity.may_overlap,
            dating=dating,
        )
        own = self._described(table, dating, [name]).changed(origin=origin)
        history = f"{table}_history"
        if self._date_of(name) != AS_OF or history not in self.gold.queries.tables:
            return [own]
        held = Dating(by=AS_OF, time="_valid_from", until="_valid_to", zone=zone)
        origin = origin.changed(dating=held.changed(time=AS_OF))
        at_end = self._described(history, held, [name], amounts_of=table)
        return [own, at_end.changed(origin=origin)]

    def model_table(self, model: Model) -> PeriodTable:
        described = self._described(model.table, self._of(model.table), model.entities)
        amounts = {c: sql for c, sql in described.amounts.items() if c != ROWS or model.mirrors}
        return described.changed(amounts=amounts, models=model.version)

    def _described(
        self,
        table: str,
        dating: Dating | None,
        entities: tuple[str, ...] | list[str],
        amounts_of: str | None = None,
    ) -> PeriodTable:
        gold, types = self.gold, self.gold.queries.tables[table]
        sums = gold.summable(amounts_of or table).items()
        exact = {name: sql for name, sql in sums if scale_of(types.get(name, "")) is not None}
        return PeriodTable(
            table=table,
            columns=tuple(types),
            dating=dating,
            amounts={ROWS: NO_CURRENCY} | exact if dating else {},
            slice=gold.slice_of(table),
            rules=digest([self._rules_of(name) for name in entities], dating and dating.zone),
        )

    def _rules_of(self, name: str) -> list[object]:
        """Return the rules that decide an entity's rows, with those of its parents."""
        entity = self.project.entities[name]
        own = entity.model_dump(exclude=_CHANGE_NO_ROW, exclude_defaults=True)
        parents = [self._rules_of(parent.entity) for parent in entity.parents]
        return [own, self.project.timezone_of(name), parents]

    def _of(self, table: str) -> Dating | None:
        if table not in self._known and table in self.gold.queries.tables:
            schema, _, name = table.partition(".")
            if model := self.gold.models.get(table):
                self._known[table] = self._of_model(model)
            elif schema == "silver" and (entity := self.project.entities.get(name)):
                self._known[table] = self._of_entity(name) if entity.has_period else None
        return self._known.get(table)

    def _date_of(self, name: str) -> str | None:
        entity, before = self.project.entities[name], self.dated_by.get(f"silver.{name}")
        if entity.period is not None:
            return entity.period or None
        if len(entity.dates) > 1:
            return before if before in entity.dates else None
        is_balance = entity.kind == "snapshot" and entity.has_period
        return next(iter(entity.dates), AS_OF if is_balance else None)

    def _of_entity(self, name: str) -> Dating | None:
        entity, column = self.project.entities[name], self._date_of(name)
        if column and column != AS_OF:
            return self._by_column(f"silver.{name}", column)
        return None if column or entity.dates or entity.period == "" else self._inherited(entity)

    def _inherited(self, entity: Entity) -> Dating | None:
        """Date an entity that has no date by its parent, as invoice lines are by their invoice."""
        quote, found = self.gold.queries.sql.quote, []
        for parent in entity.parents:
            theirs, table = self.project.entities[parent.entity], f"silver.{parent.entity}"
            if table in self.gold.queries.tables and (dating := self._of_entity(parent.entity)):
                key = dict(zip(parent.columns, map(quote, theirs.key), strict=True))
                found.append((theirs.has_period, self._borrowed(table, dating, key)))
        # A product's launch date is no date of a sale. So of several parents, only money decides.
        with_money = [dating for has_money, dating in found if has_money]
        candidates = with_money or [dating for _, dating in found]
        return candidates[0] if len(candidates) == 1 else None

    def _of_model(self, model: Model) -> Dating | None:
        types = self.gold.queries.tables[model.table]
        if model.period is not None:
            return self._by_column(model.table, model.period, is_group=bool(model.sums))
        source = self._of(model.compared_with or "") if model.mirrors else None
        if source and not source.join and _is_time(types.get(source.by)):
            return self._by_column(model.table, source.by)
        if model.days:
            return self._by_column(model.table, model.days.column)
        if source and model.mirrors and model.compared_with:
            mirror = model.mirrors
            return self._borrowed(model.compared_with, source, mirror.key, mirror.where)
        grouped = {column for each in model.sums for column in each.by}
        dates = [c for c in (grouped if model.sums else types) if _is_time(types.get(c))]
        if len(dates) == 1 and model.amounts and not self._is_of_no_period(model):
            return self._by_column(model.table, dates[0], is_group=bool(model.sums))
        return None

    def _is_of_no_period(self, model: Model) -> bool:
        """Whether it is a fact of an entity that is not cut by a date of its own."""
        return bool(model.mirrors) and model.compared_with not in self.gold.models

    def _by_column(self, table: str, column: str, *, is_group: bool = False) -> Dating | None:
        """Date by a column. A summary's time is a label, such as a month's first midnight."""
        kind, name = (
            self.gold.queries.tables[table].get(column),
            self.gold.queries.sql.quote(column),
        )
        if kind is None:
            return None
        if kind.startswith("timestamp") and not is_group:
            return Dating(by=column, time=name, zone=self.project.settings.timezone)
        return Dating(by=column, time=day_sql(name, kind))

    def _borrowed(
        self, table: str, dating: Dating, key: Mapping[str, str], where: str | None = None
    ) -> Dating:
        wanted = {"_dated_at": dating.time}
        join = lookup(self.gold.queries, "_dated", table, dating.join, key, wanted, where)
        by = dating.by if dating.join else f"{table.partition('.')[2]}.{dating.by}"
        return dating.changed(by=by, time="_dated_at", join=join)


def _is_time(kind: str | None) -> bool:
    return kind is not None and kind.startswith(("date", "timestamp"))
