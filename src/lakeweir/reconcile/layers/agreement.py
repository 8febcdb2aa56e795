"""Checks each fact against the Silver table that it mirrors, and each summary against its facts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import QueryError, Row
from lakeweir.project.meta import EXCHANGE_RATE, Mirror, Model, Sum
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import Queries, at_one_scale, scale_of
from lakeweir.reconcile.results import Result, Rung
from lakeweir.reconcile.totals import Measure, Totals


@dataclass(frozen=True)
class Rows:
    """One side of a comparison: a model, or its source table. All fields but `table` are SQL."""

    table: str
    groups: list[str]
    amounts: list[str]
    currency: str
    place: str
    rows: str = "1"
    where: str | None = None


@dataclass(frozen=True)
class Agreement:
    """The check of one `mirrors` or `sums` declaration, for its amounts that share a currency."""

    gold: Gold
    model: Model
    declared: Mirror | Sum
    amounts: dict[str, str]
    counts_rows: bool

    @property
    def rung(self) -> Rung:
        return Rung.SILVER_TO_GOLD if self.model.mirrors else Rung.GOLD_TO_REPORT

    @property
    def source(self) -> str:
        return self.model.upstream[self.declared.table]

    @property
    def rows_check(self) -> str:
        """The name of the row count check. With several `sums`, each is named by its column."""
        is_one_of_many = isinstance(self.declared, Sum) and len(self.model.sums) > 1
        return f"{self.model.name}.{(is_one_of_many and self._rows_column) or 'rows'}"

    @property
    def measures(self) -> dict[str, str]:
        """A map from each check's name to its figure in the queries, such as `amount_0`."""
        has_rows = self.counts_rows and (self.model.mirrors or self._rows_column)
        rows = {self.rows_check: "records"} if has_rows else {}
        amounts = enumerate(self.amounts)
        return rows | {f"{self.model.name}.{name}": f"amount_{at}" for at, name in amounts}

    def cause(self, of_mirror: str) -> str:
        return of_mirror if self.model.mirrors else Cause.REPORT_MISMATCH

    def check(self, totals: Totals) -> Iterator[Result]:
        tables = self.gold.queries.tables
        if not self.counts_rows and not {self.source, self.model.table} <= tables.keys():
            return
        if self.source not in tables:
            yield Result.not_checked(self.rung, self.rows_check, f"{self.source} is not built")
        elif self.model.table not in tables:
            why = f"{self.model.table} does not exist"
            yield Result.failed(self.rung, self.rows_check, self.cause(Cause.MISSING_IN_GOLD), why)
        else:
            found = self._agreeing_totals(totals) or self.query("compare")
            found.sort(key=lambda row: row["currency"] or "")
            yield from self._currency_result(found)
            for name, measure in self.measures.items():
                if measure == "records":
                    yield self._rows_result(found)
                else:
                    yield from (self._amount_result(name, measure, row) for row in found)

    def query(self, template: str, *, traced: bool = False, **context: object) -> list[Row]:
        expected, actual = self._sides
        texts = (f"coalesce(cast(group_{n} as string), 'null')" for n in range(len(actual.groups)))
        return self.gold.queries.run(
            template,
            expected=expected,
            actual=actual,
            group_names=actual.groups,
            group_text=f"concat_ws(', ', {', '.join(texts) or repr('all')})",
            measures=["records", *(f"amount_{n}" for n in range(len(self.amounts)))],
            traced=traced,
            **context,
        )

    @cached_property
    def _sides(self) -> tuple[Rows, Rows]:
        gold, declared, table = self.gold, self.declared, self.model.table
        quote = gold.queries.sql.quote
        groups = declared.key if isinstance(declared, Mirror) else declared.by
        amount = next(iter(self.amounts), None)
        theirs = _their_currency(gold, self.model, declared, amount)
        ours = gold.currency(table, amount)
        by_currency = isinstance(declared, Sum) and gold.currency_column(table, amount) is not None
        gold.queries.types_of(self.source, self.amounts.values())  # In one statement.
        amounts = [
            at_one_scale(gold.queries, (self.source, sql), (table, quote(column)))
            for column, sql in self.amounts.items()
        ]
        expected = Rows(
            self.source,
            [*groups.values(), *[theirs] * by_currency],
            [sql for sql, _ in amounts],
            theirs,
            gold.place(self.source),
            where=declared.where,
        )
        actual = Rows(
            table,
            [*map(quote, groups), *[ours] * by_currency],
            [sql for _, sql in amounts],
            ours,
            "cast(null as string)",
            rows=quote(self._rows_column) if self._rows_column else "1",
        )
        return expected, actual

    def _agreeing_totals(self, totals: Totals) -> list[Row]:
        """Return the rows of `compare.sql` cheaply if control totals agree, or else no rows.

        A mirror's group is one row, so a hash of each row will do. A summary's sums are weighted
        by a hash of their group.
        """
        is_mirror, measures = isinstance(self.declared, Mirror), []
        with suppress(QueryError):  # As when a weighted amount overflows.
            for side in _of_one_type(self.gold.queries, self._sides):
                sums = {"records": f"sum({side.rows})"} if is_mirror or self._rows_column else {}
                for n, amount in enumerate(side.amounts):
                    sums[f"amount_{n}"] = f"coalesce(sum({amount}), 0)"
                if is_mirror:
                    sums["checksum"] = self.gold.queries.checksum(side.groups, side.amounts)
                measure = Measure(
                    table=side.table,
                    slice=self.gold.slice_of(side.table),
                    by={"currency": side.currency},
                    sums=sums,
                    where=side.where,
                    groups=() if is_mirror else tuple(side.groups),
                )
                measures.append(measure)
            found = [{row["currency"]: row for row in rows} for rows in totals.of(*measures)]
            if found and found[0] == found[1]:
                return [
                    dict.fromkeys(("missing", "extra", "mixed", *row), 0)
                    | {f"{side}_{n}": row[n] for side in ("expected", "actual") for n in row}
                    | {"currency": currency}
                    for currency, row in found[0].items()
                ]
        totals.forget(measures.__contains__)
        return []

    @property
    def _rows_column(self) -> str | None:
        return self.declared.rows if isinstance(self.declared, Sum) else None

    def _currency_result(self, found: list[Row]) -> Iterator[Result]:
        amount = next(iter(self.amounts), None)
        if amount and len(found) > 1 and not self.gold.currency_column(self.model.table, amount):
            name, cause = f"{self.model.name}.currency", self.cause(Cause.VALUE_MISMATCH)
            why = "has amounts in several currencies, and no column to tell them apart"
            yield Result.failed(self.rung, name, cause, why)

    def _rows_result(self, found: list[Row]) -> Result:
        expected, actual = (sum(r[f"{s}_records"] for r in found) for s in ("expected", "actual"))
        result = Result.of(self.rung, self.rows_check, (expected, actual))
        if any(row["missing"] for row in found):
            what = "missing" if self.model.mirrors else "short of rows"
            return self._failing(result, self.cause(Cause.MISSING_IN_GOLD), found, "missing", what)
        if any(row["extra"] for row in found):
            what = "extra or repeated" if self.model.mirrors else "over in rows"
            return self._failing(result, self.cause(Cause.EXTRA_IN_GOLD), found, "extra", what)
        return result

    def _amount_result(self, name: str, measure: str, row: Row) -> Result:
        cause = self.cause(Cause.VALUE_MISMATCH)
        figures = row[f"expected_{measure}"], row[f"actual_{measure}"]
        if any(isinstance(figure, float) for figure in figures):
            inexact = Result(rung=self.rung, check_name=name, currency=row["currency"])
            return inexact.failing(cause, [f"{name} is a float; keep money in decimals"])
        result = Result.of(self.rung, name, figures, row["currency"])
        if row["mixed"]:
            what = "in another currency" if self.model.mirrors else "in several currencies"
            return self._failing(result, cause, [row], "mixed", what)
        if row["missing"] or row["extra"]:
            cause = self.cause(Cause.MISSING_IN_GOLD if row["missing"] else Cause.EXTRA_IN_GOLD)
        return self._failing(result, cause, [row], measure, "different") if row[measure] else result

    def _failing(
        self, result: Result, cause: str, found: list[Row], measure: str, what: str
    ) -> Result:
        count = sum(row[measure] for row in found)
        example = min(row[f"{measure}_example"] for row in found if row[measure])
        noun = ("key" if self.model.mirrors else "group") + (" is" if count == 1 else "s are")
        said = f"{count:,} {noun} {what}, e.g."
        failed = result.failing(cause, [f"{said} ({example})"])
        return failed.changed(masked_detail=f"{said} {MASKED}")


def agreements(gold: Gold) -> list[Agreement]:
    return [
        Agreement(gold, model, declared, amounts, counts_rows=position == 0)
        for model in gold.models.values()
        for declared in model.declared
        for position, amounts in enumerate(_by_currency(gold, model, declared) or [{}])
    ]


def _by_currency(gold: Gold, model: Model, declared: Mirror | Sum) -> list[dict[str, str]]:
    grouped: dict[tuple[str, str], dict[str, str]] = {}
    for amount, sql in declared.amounts.items():
        sides = _their_currency(gold, model, declared, amount), gold.currency(model.table, amount)
        grouped.setdefault(sides, {})[amount] = sql
    return list(grouped.values())


def _their_currency(gold: Gold, model: Model, declared: Mirror | Sum, amount: str | None) -> str:
    """Return SQL for an amount's currency in its source table, such as `GBP+USD` if mixed."""
    source = model.upstream[declared.table]
    named = (f"upper({sql})" for sql in gold.shared(model, declared).values())
    shared = next(named, gold.currency(source))
    read = gold.amounts_in(source, declared.amounts.get(amount or "", ""))
    each = (gold.currency(source, a) if gold.own_currency(source, a) else shared for a in read)
    first, *others = dict.fromkeys(each) or [shared]
    differing = (f"nullif({other}, {first})" for other in others)
    return f"concat_ws('+', {first}, {', '.join(differing)})" if others else first


def _of_one_type(queries: Queries, sides: Sequence[Rows]) -> list[Rows]:
    """Cast both sides to the same types, so that they hash alike. Empty if an amount is a float."""
    types = [queries.types_of(side.table, [*side.groups, *side.amounts]) for side in sides]
    pairs, groups = list(zip(*types, strict=True)), len(sides[0].groups)
    scales = [scale_of(kind) for pair in pairs[groups:] for kind in pair]
    if None in scales:
        return []
    common = [*["string"] * groups, *(f"decimal(38, {scale})" for scale in scales[::2])]
    unified = []
    for side in sides:
        each = zip((*side.groups, *side.amounts), pairs, common, strict=True)
        cast = [sql if a == b else f"cast({sql} as {kind})" for sql, (a, b), kind in each]
        unified.append(replace(side, groups=cast[:groups], amounts=cast[groups:]))
    return unified


def check_money_is_declared(gold: Gold) -> Iterator[Result]:
    """Check that each decimal on a fact is declared, so that no money comes in through a join."""
    for model in gold.models.values():
        if model.mirrors and (columns := gold.queries.tables.get(model.table)):
            decimals = {c for c, kind in columns.items() if kind.startswith(("decimal", "double"))}
            rate = [EXCHANGE_RATE] if model.converts else []
            strays = sorted(decimals - {*model.amounts, *model.not_money, *rate})
            why = [f"{name} is under neither mirrors.amounts nor not_money" for name in strays]
            result = Result(rung=Rung.SILVER_TO_GOLD, check_name=f"{model.name}.money")
            yield result.failing(Cause.EXTRA_IN_GOLD, why)
