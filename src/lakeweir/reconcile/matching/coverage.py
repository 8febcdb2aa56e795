"""Finds the lines of a table that no business check takes, or that two take, through `where`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.business import by_currency
from lakeweir.reconcile.matching.sides import SideSql, sides_of
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.results import Result, Rung
from lakeweir.reconcile.totals import Measure, Totals


def coverage_of(
    checks: Mapping[str, BusinessCheck], declared: Mapping[str, Mapping[str, str]], gold: Gold
) -> list["Coverage"]:
    """Return one for each built table that the checks' filters could leave gaps or overlaps in."""
    sides = (side for check in checks.values() for side in sides_of(check, gold))
    tables = (
        Coverage(table, own, declared.get(table, {}), gold)
        for table, own in grouped(sides, lambda side: side.table).items()
        if table in gold.queries.tables
    )
    return [each for each in tables if len(each.filters) > each.is_taken_whole]


@dataclass(frozen=True)
class Coverage:
    table: str
    sides: Sequence[SideSql]
    declared: Mapping[str, str]
    """The lines that the rules expect in no check or in several, as SQL by name."""
    gold: Gold

    @property
    def check_name(self) -> str:
        return f"{self.table.partition('.')[2]}.coverage"

    @property
    def filters(self) -> list[str]:
        """Each `where` once. Holding the same lines against two systems is no overlap."""
        return list({" ".join(s.where.split()): s.where for s in self.sides if s.where}.values())

    @property
    def is_taken_whole(self) -> bool:
        return not all(side.where for side in self.sides)

    @property
    def measure(self) -> Measure:
        sql, amounts = self.gold.queries.sql, self._amounts
        takers = " + ".join(f"case when ({each}) then 1 else 0 end" for each in self.filters)
        names = (f"when ({where}) then {sql.literal(n)}" for n, where in self.declared.items())
        has_money = " or ".join(f"({amount}) <> 0" for amount in amounts.values())
        return Measure(
            table=self.table,
            slice=self.gold.slice_of(self.table),
            by={
                "currency": self.sides[0].currency,
                "takers": f"least({takers}, 2)",
                "name": f"case {' '.join(names)} else '' end" if self.declared else "''",
            },
            sums={"lines": "count(*)"}
            | {f"gross_{n}": f"sum(abs({amount}))" for n, amount in enumerate(amounts.values())},
            where=f"{takers} {'>' if self.is_taken_whole else '<>'} 1 and ({has_money})",
        )

    def check(self, totals: Totals) -> Iterator[Result]:
        (found,) = totals.of(self.measure)
        for currency, rows in by_currency(found):
            rows = sorted(rows, key=lambda row: (row["name"], row["takers"]))
            if unexplained := [row for row in rows if not row["name"]]:
                yield self._failure(currency, unexplained)
            else:
                detail = "; ".join(f"{row['name']}: {self._describe(row)}" for row in rows)
                passed = Result.of(Rung.BUSINESS, self.check_name, (0, 0), currency)
                yield passed.changed(detail=detail)

    @property
    def _amounts(self) -> dict[str, str]:
        """The table's own money. A side's `amount` may be empty on the very lines it leaves out."""
        gold, table = self.gold, self.table
        others = gold.balances(table)
        own = (
            n for n in gold.amounts(table) if n not in others and not gold.own_currency(table, n)
        )
        return {name: gold.queries.sql.quote(name) for name in own} or {"": self.sides[0].amount}

    def _failure(self, currency: str | None, rows: Sequence[Row]) -> Result:
        measure, place = self.measure, self.gold.place(self.table)
        context = {"measure": measure, "place": place, "currency": currency}
        (first,) = self.gold.queries.run("first_uncovered", **context)
        example = f"; the first is {first['place']}" if first["place"] else ""
        detail = "; ".join(map(self._describe, rows)) + example
        money = exact_sum(max(self._gross(row).values()) for row in rows)
        cause = Cause.IN_NO_CHECK if rows[0]["takers"] == "0" else Cause.IN_TWO_CHECKS
        result = Result.of(Rung.BUSINESS, self.check_name, (money, 0), currency)
        return result.failing(cause, [detail]).changed(masked_detail=detail)

    def _describe(self, row: Row) -> str:
        lines = "1 line is" if row["lines"] == 1 else f"{row['lines']:,} lines are"
        money = (f"{gross:,f}{name and ' of '}{name}" for name, gross in self._gross(row).items())
        where = "no check" if row["takers"] == "0" else "more than one check"
        return f"{lines} in {where}, with {' and '.join(money)}"

    def _gross(self, row: Row) -> dict[str, Decimal]:
        sums = ((name, row[f"gross_{n}"]) for n, name in enumerate(self._amounts))
        return {name: gross for name, gross in sums if gross}
