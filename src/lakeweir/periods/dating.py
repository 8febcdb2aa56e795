"""Work out from the rules and the models which date puts each table's rows in a period."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lakeweir.core.records import digest
from lakeweir.periods.records import Close
from lakeweir.periods.summaries import Summary
from lakeweir.periods.tables import ROWS, Dating, Origin, Parent, PeriodTable
from lakeweir.periods.tracing import NO_CURRENCY, day_sql, is_time, lookup, rates_of, with_traces
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.project.rules.entities import AS_OF, Entity, Parent as DeclaredParent
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import scale_of

_CHANGE_NO_ROW = {
    *("expected", "without_manifest", "balance", "renamed_from", "retention"),
    *("max_quarantined_percent", "max_shrink_percent", "allow_card_numbers"),
}


def dates_of(closes: Iterable[Close]) -> dict[str, str | None]:
    """Return the date that each table had at the last close that gave it one."""
    in_order = sorted(closes, key=lambda close: close.decided_at)
    return {table: date for close in in_order for table, date in close.dated_by.items() if date}


def period_tables(
    project: Project, gold: Gold, dated_by: Mapping[str, str | None], *, is_closing: bool = False
) -> dict[str, PeriodTable]:
    """Describe each table that a close keeps, among those that are built.

    `dated_by` is what closes went by. It stays the default when an entity gains a date, and for a
    summary until the next close, which judges the summary afresh.
    """
    dater, tables = _Dater(project, gold, dated_by, is_closing), dict[str, PeriodTable]()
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
    is_closing: bool
    _known: dict[str, Dating | None] = field(default_factory=dict)

    def entity_tables(self, name: str) -> list[PeriodTable]:
        table, zone = f"silver.{name}", self.project.settings.timezone
        dating = self._of(table)
        origin = self._origin(name, dating)
        own = self._described(table, dating, [name]).changed(origin=origin)
        history = f"{table}_history"
        if self._date_of(name) != AS_OF or history not in self.gold.queries.tables:
            return [own]
        held = Dating(by=AS_OF, time="_valid_from", until="_valid_to", zone=zone)
        origin = origin.changed(dating=held.changed(time=AS_OF))
        at_end = self._described(history, held, [name], amounts_of=table)
        return [own, at_end.changed(origin=origin)]

    def _origin(self, name: str, dating: Dating | None) -> Origin:
        entity, parents = self.project.entities[name], []
        dated_by = self._dating_parent(entity) if dating and dating.join else None
        for parent in entity.parents:
            is_built = f"silver.{parent.entity}" in self.gold.queries.tables
            if is_built and (parent is dated_by or parent.missing == "quarantine"):
                theirs = self._of_entity(parent.entity) if parent is dated_by else None
                origin = self._origin(parent.entity, theirs)
                parents.append(Parent(columns=parent.columns, origin=origin))
        return Origin(
            entity=name,
            key=entity.key,
            columns=tuple(entity.columns),
            version=AS_OF if entity.kind == "snapshot" else entity.version,
            is_snapshot=entity.kind == "snapshot",
            may_overlap=entity.may_overlap,
            dating=dating,
            parents=tuple(parents),
        )

    def model_table(self, model: Model) -> PeriodTable:
        described = self._described(model.table, self._of(model.table), model.entities)
        amounts = {c: sql for c, sql in described.amounts.items() if c != ROWS or model.mirrors}
        rates = rates_of(model, self.gold.queries)
        return described.changed(amounts=amounts, models=model.version, rates=rates)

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
        parent = self._dating_parent(entity)
        if not (parent and (dating := self._of_entity(parent.entity))):
            return None
        theirs = map(self.gold.queries.sql.quote, self.project.entities[parent.entity].key)
        key = dict(zip(parent.columns, theirs, strict=True))
        return self._borrowed(f"silver.{parent.entity}", dating, key)

    def _dating_parent(self, entity: Entity) -> DeclaredParent | None:
        built = (p for p in entity.parents if f"silver.{p.entity}" in self.gold.queries.tables)
        dated = [parent for parent in built if self._of_entity(parent.entity)]
        # A product's launch date is no date of a sale. So of several parents, only money decides.
        candidates = [p for p in dated if self.project.entities[p.entity].has_period] or dated
        return candidates[0] if len(candidates) == 1 else None

    def _of_model(self, model: Model) -> Dating | None:
        types = self.gold.queries.tables[model.table]
        if model.period is not None:
            return self._by_column(model.table, model.period, is_group=bool(model.sums))
        if model.sums:
            return self._of_summary(model)
        source = self._of(model.compared_with or "") if model.mirrors else None
        if source and not source.join and is_time(types.get(source.by)):
            return self._by_column(model.table, source.by)
        if model.days:
            return self._by_column(model.table, model.days.column)
        if source and model.mirrors and model.compared_with:
            mirror = model.mirrors
            return self._borrowed(model.compared_with, source, mirror.key, mirror.where)
        dates = [column for column, kind in types.items() if is_time(kind)]
        if len(dates) == 1 and model.amounts and not self._is_of_no_period(model):
            return self._by_column(model.table, dates[0])
        return None

    def _of_summary(self, model: Model) -> Dating | None:
        summary, before = Summary(model, self.gold, self._of), self.dated_by.get(model.table)
        if self.is_closing:
            column = summary.choose_date() if model.amounts or model.days else None
        else:
            column = summary.date_after(before) if before else None
        return self._by_column(model.table, column, is_group=True) if column else None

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
