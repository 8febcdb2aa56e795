"""Write the SQL that leads from a fact's or a summary's figures back to delivered rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lakeweir.periods.tables import IN_PERIOD, Dating, PeriodTable, Rates, Step
from lakeweir.project.meta import EXCHANGE_RATE, Model, Sum, names_in
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import Queries

NO_CURRENCY = "cast(null as string)"
_LINEAGE = ("_delivery", "_source_file", "_source_row")
_CARRIED = {f"_line{c}": f"_line{c}" for c in (*_LINEAGE, "_label", "_rate", "_quote")}
_RATE_DAY = "exchange_rate_day"
Trace = tuple[Step, ...]


def is_time(kind: str | None) -> bool:
    return kind is not None and kind.startswith(("date", "timestamp"))


def day_sql(value: str, kind: str) -> str:
    """Return SQL for the day of a date, of a time that is only a label, or of text like 2026-01."""
    if is_time(kind):
        return value if kind == "date" else f"cast({value} as date)"
    return f"try_cast(concat(substr(cast({value} as string), 1, 7), '-01') as date)"


def lookup(
    queries: Queries,
    alias: str,
    table: str,
    join: str,
    key: Mapping[str, str],
    wanted: Mapping[str, str],
    where: str | None,
) -> str:
    """Return a join that adds the `wanted` values of another table's row, and no other column."""
    given = {"table": table, "join": join, "key": key, "wanted": wanted, "where": where}
    return Queries(queries.warehouse, __package__).render("lookup", alias=alias, **given).strip()


def with_traces(tables: Mapping[str, PeriodTable], gold: Gold) -> dict[str, PeriodTable]:
    tracer = _Tracer(dict(tables), gold)
    for table in tables:
        tracer.add_lineage(table)
    for table in tables:
        tracer.add_traces(table)
    return tracer.tables


@dataclass(frozen=True)
class _Tracer:
    tables: dict[str, PeriodTable]
    gold: Gold

    def add_lineage(self, table: str) -> PeriodTable:
        """Give a fact the origin of the table that it mirrors, and its lineage if it has none."""
        own, model = self.tables[table], self.gold.models.get(table)
        if own.origin or not (model and model.mirrors) or model.compared_with not in self.tables:
            return own
        source = self.add_lineage(str(model.compared_with))
        own = own.changed(origin=source.origin)
        if source.origin and not set(_LINEAGE) <= set(own.columns):
            wanted = dict(zip(map("_traced".__add__, _LINEAGE), _place(source), strict=True))
            given = source.table, source.lineage_join, model.mirrors.key, wanted
            join = lookup(self.gold.queries, "_traced", *given, model.mirrors.where)
            own = own.changed(lineage={name: name for name in wanted}, lineage_join=join)
        self.tables[table] = own
        return own

    def add_traces(self, table: str) -> None:
        own = self.tables[table]
        if not (own.dating and own.amounts):
            return
        traces = self._traces(table, {own.dating.by, *own.amounts})
        origins = [self.tables[trace[0].table].origin for trace in traces]
        origin = origins[0] if origins.count(origins[0]) == len(origins) else None
        self.tables[table] = own.changed(
            traces=tuple(traces), origin=origin, converted=tuple(self._converted(table))
        )
        for first, *steps in traces:
            if steps and (source := self.tables[first.table]).dating:
                by, kind = own.dating.by, self.gold.queries.tables[table][own.dating.by]
                time = day_sql(f"({self._made_by(steps, by)})", kind)
                also = Dating(by=by, time=time, where=steps[0].where)
                self.tables[source.table] = source.changed(also_kept=(*source.also_kept, also))

    def _made_by(self, steps: Sequence[Step], column: str) -> str:
        """Return SQL for a column of the last step, over the rows that the first step reads."""
        sql = steps[-1].columns[column]
        for step in reversed(steps[:-1]):
            sql = _substituted(sql, step.columns, self.gold.queries.sql.engine)
        return sql

    def _traces(self, table: str, needed: Collection[str]) -> list[Trace]:
        """Undo a summary's grouping, if its `sums` say how each needed column is made."""
        own, sums = self.tables[table], list(self._sums(table))
        wanted = [column for column in own.columns if column in needed]
        added = {*self.gold.amounts(table), *(declared.rows for declared, _ in sums)}
        if not sums or any(c not in added and c not in d.by for c in wanted for d, _ in sums):
            return [(self._own_rows(own),)]
        traces = []
        for declared, source in sums:
            made = declared.by | declared.amounts | ({declared.rows: "1"} if declared.rows else {})
            columns = {column: made.get(column, "0") for column in wanted}
            read = names_in(" ".join([*columns.values(), declared.where or ""]))
            theirs = self.gold.summable(source.table)
            for column in self.gold.summable(table).keys() & wanted:
                named = (each for each in theirs if each in names_in(columns[column]))
                amount = next(named, next(iter(theirs), None))
                read |= {amount} if amount else set()
                currency = self.gold.queries.sql.quote(f"_currency_{amount}")
                columns[f"_currency_{column}"] = currency if amount else NO_CURRENCY
            step = Step(table=source.table, columns=_CARRIED | columns, where=declared.where)
            traces += [(*trace, step) for trace in self._traces(source.table, read)]
        return traces

    def _own_rows(self, own: PeriodTable) -> Step:
        quote, model = self.gold.queries.sql.quote, self.gold.models.get(own.table)
        grain = (f"cast({quote(column)} as string)" for column in (model.grain if model else ()))
        is_traced = own.origin and not (model and model.sums)
        label = NO_CURRENCY if is_traced else f"concat_ws('/', {', '.join(grain) or 'null'})"
        place = _place(own) if is_traced else (NO_CURRENCY, NO_CURRENCY, "cast(null as bigint)")
        rate = f"cast({EXCHANGE_RATE if model and model.converts else 'null'} as decimal(38, 14))"
        quoted = NO_CURRENCY
        if model and model.converts and model.rate_for and _RATE_DAY in own.columns:
            quoted = _rate_name(quote(model.rate_for.currency), _RATE_DAY)
        amounts = own.amounts | self.gold.summable(own.table)
        columns = (
            {column: quote(column) for column in (*own.columns, IN_PERIOD)}
            | dict(zip(_CARRIED, (*place, label, rate, quoted), strict=True))
            | {f"_currency_{column}": currency for column, currency in amounts.items()}
        )
        return Step(table=own.table, columns=columns)

    def _sums(self, table: str) -> Iterator[tuple[Sum, PeriodTable]]:
        model = self.gold.models.get(table)
        if model and all(source in self.tables for source in model.upstream.values()):
            for declared in model.sums:
                source = self.tables[model.upstream[declared.table]]
                # A summary is also grouped by its currency, whether or not `by` says so.
                ours, theirs = map(self.gold.currency_column, (table, source.table))
                by = {ours: self.gold.queries.sql.name(theirs)} if ours and theirs else {}
                yield declared.model_copy(update={"by": by | declared.by}), source

    def _converted(self, table: str) -> Iterator[str]:
        model = self.gold.models.get(table)
        yield from model.converts if model else ()
        for declared, source in self._sums(table):
            theirs = set(self._converted(source.table))
            yield from (ours for ours, sql in declared.amounts.items() if names_in(sql) & theirs)


def _substituted(sql: str, columns: Mapping[str, str], engine: str) -> str:
    """Put each column's own SQL in place of its name. Only a parser tells a column from a unit."""
    from sqlglot import exp, parse_one

    found = parse_one(sql, read=engine).find_all(exp.Column)
    for column in sorted(found, key=lambda each: -each.this.meta["start"]):
        if made := columns.get(column.name.lower()):
            start, end = column.parts[0].meta["start"], column.this.meta["end"]
            sql = f"{sql[:start]}({made}){sql[end + 1 :]}"
    return sql


def rates_of(model: Model, queries: Queries) -> Rates | None:
    if not (given := model.reporting_currency):
        return None
    name = _rate_name(queries.sql.quote(given.currency), queries.sql.quote(given.day))
    return Rates(table=f"silver.{given.rates}", quote=name)


def _rate_name(currency: str, day: str) -> str:
    return f"upper({currency}) || ' ' || cast({day} as string)"


def _place(table: PeriodTable) -> tuple[str, ...]:
    return tuple(table.lineage) or _LINEAGE
