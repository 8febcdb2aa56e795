"""Rungs 4 and 5: facts against the Silver that they mirror, and summaries against their facts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakeweir.ports import Row
from lakeweir.project.meta import Mirror, Model, Sum
from lakeweir.project.rules import Entity
from lakeweir.reconcile.measures import currency_sql
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung

REPORT_MISMATCH = "REPORT_MISMATCH"
_UNKNOWN = "cast(null as string)"


@dataclass(frozen=True)
class _Side:
    table: str
    groups: list[str]
    amounts: list[str]
    currency: str
    rows: str = "1"
    where: str | None = None


@dataclass(frozen=True)
class Gold:
    """The project's hand-written models, by `schema.table`."""

    models: Mapping[str, Model]
    entities: Mapping[str, Entity]
    queries: Queries

    def currency_column(self, table: str) -> str | None:
        declared = self.models[table].declared if table in self.models else None
        if declared and declared.currency:
            return next(iter(declared.currency))
        if entity := self._entity(table):
            return entity.currency_column
        inherited = (
            self.currency_column(self.models[table].compared_with or "") if declared else None
        )
        columns = self.queries.tables.get(table, ())
        return next((name for name in (inherited, "currency") if name in columns), None)

    def currency(self, table: str) -> str:
        """SQL for the currency of a table's rows: its own column, or a code fixed upstream."""
        if entity := self._entity(table):
            return currency_sql(entity, self.queries)
        if column := self.currency_column(table):
            return f"upper({self.queries.warehouse.quote(column)})"
        upstream = self.models[table].compared_with if table in self.models else None
        return (
            self.currency(upstream) if upstream and not self.currency_column(upstream) else _UNKNOWN
        )

    def has_lost_currency(self, table: str) -> bool:
        """Its amounts came with a currency column, and it has none: they cannot be added up."""
        upstream = self.models[table].compared_with if table in self.models else None
        if upstream is None or self.currency_column(table):
            return False
        return bool(self.currency_column(upstream)) or self.has_lost_currency(upstream)

    def check(self, model: Model) -> Iterator[Result]:
        declared, source = model.declared, model.compared_with
        assert declared is not None
        assert source is not None
        rung = rung_of(model)
        if absent := [t for t in (source, model.table) if t not in self.queries.tables]:
            result = Result(rung=rung, check_name=f"{model.name}.rows")
            if source in absent:
                yield Result.not_checked(rung, result.check_name, f"{source} has not been built")
            else:
                yield result.failing(
                    _cause(model, "MISSING_IN_GOLD"), [f"{absent[0]} does not exist"]
                )
            return
        found = self._compare(model, declared, source)
        if isinstance(declared, Mirror) or declared.rows:
            yield _rows_result(model, found)
        if declared.amounts and len(found) > 1 and not self.currency_column(model.table):
            result = Result(rung=rung, check_name=f"{model.name}.currency")
            why = "has amounts in several currencies, and no column to tell them apart"
            yield result.failing(_cause(model, "VALUE_MISMATCH"), [why])
        for row in sorted(found, key=lambda row: row["currency"] or ""):
            for index, amount in enumerate(declared.amounts):
                yield self._amount_result(model, amount, f"amount_{index}", row)

    def _compare(self, model: Model, declared: Mirror | Sum, source: str) -> list[Row]:
        quote = self.queries.warehouse.quote
        groups = declared.key if isinstance(declared, Mirror) else declared.by
        theirs = next(
            (f"upper({sql})" for sql in declared.currency.values()), self.currency(source)
        )
        ours = self.currency(model.table)
        expected = _Side(
            source, [*groups.values()], [*declared.amounts.values()], theirs, where=declared.where
        )
        rows = quote(declared.rows) if isinstance(declared, Sum) and declared.rows else "1"
        actual = _Side(
            model.table, [*map(quote, groups)], [*map(quote, declared.amounts)], ours, rows
        )
        names = list(groups)
        if isinstance(declared, Sum) and self.currency_column(model.table):
            expected.groups.append(theirs)
            actual.groups.append(ours)
            names.append("currency")
        measures = ["records", *(f"amount_{index}" for index in range(len(declared.amounts)))]
        return self.queries.run(
            "compare", expected=expected, actual=actual, group_names=names, measures=measures
        )

    def _amount_result(self, model: Model, amount: str, measure: str, row: Row) -> Result:
        check_name, mismatch = f"{model.name}.{amount}", _cause(model, "VALUE_MISMATCH")
        figures = row[f"expected_{measure}"], row[f"actual_{measure}"]
        if any(isinstance(figure, float) for figure in figures):
            inexact = Result(rung=rung_of(model), check_name=check_name, currency=row["currency"])
            return inexact.failing(mismatch, [f"{amount} is a float; keep money in decimals"])
        result = Result.of(rung_of(model), check_name, figures, row["currency"])
        if row["mixed"]:
            return result.failing(
                mismatch,
                [
                    _places(
                        model,
                        [row],
                        "mixed",
                        "in another currency" if model.mirrors else "in several currencies",
                    )
                ],
            )
        if not row[measure]:
            return result
        cause = (
            "MISSING_IN_GOLD" if row["missing"] else "EXTRA_IN_GOLD" if row["extra"] else mismatch
        )
        return result.failing(_cause(model, cause), [_places(model, [row], measure, "different")])

    def _entity(self, table: str) -> Entity | None:
        schema, _, name = table.partition(".")
        return self.entities.get(name) if schema == "silver" else None


def rung_of(model: Model) -> Rung:
    return Rung.SILVER_TO_GOLD if model.mirrors else Rung.GOLD_TO_REPORT


def _rows_result(model: Model, found: list[Row]) -> Result:
    expected, actual = (sum(r[f"{s}_records"] for r in found) for s in ("expected", "actual"))
    result = Result.of(rung_of(model), f"{model.name}.rows", (expected, actual))
    for measure, cause, what in (
        ("missing", "MISSING_IN_GOLD", "short of rows" if model.sums else "missing"),
        ("extra", "EXTRA_IN_GOLD", "over in rows" if model.sums else "extra or repeated"),
    ):
        if any(row[measure] for row in found):
            return result.failing(_cause(model, cause), [_places(model, found, measure, what)])
    return result


def _cause(model: Model, of_mirror: str) -> str:
    return of_mirror if model.mirrors else REPORT_MISMATCH


def _places(model: Model, found: list[Row], measure: str, what: str) -> str:
    count = sum(row[measure] for row in found)
    example = min(row[f"{measure}_example"] for row in found if row[measure])
    noun = ("key" if model.mirrors else "group") + (" is" if count == 1 else "s are")
    return f"{count:,} {noun} {what}, e.g. ({example})"
