"""Rungs 4 and 5: facts against the Silver that they mirror, and summaries against their facts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import Row
from lakeweir.project.meta import Mirror, Model, Sum
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.layers.checksums import Rows, alike
from lakeweir.reconcile.results import Result, Rung
from lakeweir.reconcile.scales import at_one_scale
from lakeweir.reconcile.totals import Totals


@dataclass(frozen=True)
class Agreement:
    """One `mirrors`, or one of a model's `sums`: those of its amounts that share a currency."""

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
        """A summary with several sums has a row count for each, and they go by their columns."""
        is_one_of_many = isinstance(self.declared, Sum) and len(self.model.sums) > 1
        return f"{self.model.name}.{(is_one_of_many and self._rows_column) or 'rows'}"

    @property
    def measures(self) -> dict[str, str]:
        """Each check's name, and what the queries call its figure."""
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
            result = Result(rung=self.rung, check_name=self.rows_check)
            yield result.failing(
                self.cause(Cause.MISSING_IN_GOLD), [f"{self.model.table} does not exist"]
            )
        else:
            found = self._found_alike(totals) or self.query("compare")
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

    def _found_alike(self, totals: Totals) -> list[Row] | None:
        """The comparison, where control totals show that no group differs."""
        is_mirror = isinstance(self.declared, Mirror)
        counts = is_mirror or bool(self._rows_column)
        rows = alike(self.gold, totals, self._sides, by_row=is_mirror, counts=counts)
        return rows and [
            dict.fromkeys(("missing", "extra", "mixed", *row), 0)
            | {f"{side}_{name}": row[name] for side in ("expected", "actual") for name in row}
            | {"currency": row["currency"]}
            for row in rows
        ]

    @property
    def _rows_column(self) -> str | None:
        return self.declared.rows if isinstance(self.declared, Sum) else None

    def _currency_result(self, found: list[Row]) -> Iterator[Result]:
        amount = next(iter(self.amounts), None)
        if amount and len(found) > 1 and not self.gold.currency_column(self.model.table, amount):
            result = Result(rung=self.rung, check_name=f"{self.model.name}.currency")
            why = "has amounts in several currencies, and no column to tell them apart"
            yield result.failing(self.cause(Cause.VALUE_MISMATCH), [why])

    def _rows_result(self, found: list[Row]) -> Result:
        expected, actual = (sum(r[f"{s}_records"] for r in found) for s in ("expected", "actual"))
        result = Result.of(self.rung, self.rows_check, (expected, actual))
        for measure, cause, what in (
            (
                "missing",
                Cause.MISSING_IN_GOLD,
                "missing" if self.model.mirrors else "short of rows",
            ),
            (
                "extra",
                Cause.EXTRA_IN_GOLD,
                "extra or repeated" if self.model.mirrors else "over in rows",
            ),
        ):
            if any(row[measure] for row in found):
                return self._failing(result, self.cause(cause), found, measure, what)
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
    """SQL for the currency of what an amount is made of: `GBP+USD` on a row where that is two."""
    source = model.upstream[declared.table]
    named = (f"upper({sql})" for sql in gold.shared(model, declared).values())
    shared = next(named, gold.currency(source))
    read = gold.amounts_in(source, declared.amounts.get(amount or "", ""))
    each = (gold.currency(source, a) if gold.own_currency(source, a) else shared for a in read)
    first, *others = dict.fromkeys(each) or [shared]
    differing = (f"nullif({other}, {first})" for other in others)
    return f"concat_ws('+', {first}, {', '.join(differing)})" if others else first


def check_money_is_declared(gold: Gold) -> Iterator[Result]:
    """A decimal on a fact is a mirrored amount or a declared rate, and never money from a join."""
    for model in gold.models.values():
        if model.mirrors and (columns := gold.queries.tables.get(model.table)):
            decimals = {
                name for name, kind in columns.items() if kind.startswith(("decimal", "double"))
            }
            strays = sorted(decimals - {*model.amounts, *model.not_money})
            yield Result(rung=Rung.SILVER_TO_GOLD, check_name=f"{model.name}.money").failing(
                Cause.EXTRA_IN_GOLD,
                [f"{name} is under neither mirrors.amounts nor not_money" for name in strays],
            )
